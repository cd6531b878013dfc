//! A whole problem as clauses for someone else to solve, and the way back from a model.
//!
//! Bounds are not narrowed and witnesses are not confined, so without the symmetry predicate the
//! models, projected on the optional tuples, are exactly the instances. Those tuples are the first
//! variables, in the order of the bounds, and each is true when its tuple is present.

use std::sync::Arc;

use super::Solver;
use super::agenda::Constraint;
use super::model::{Model, present};
use super::translation::Translation;
use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::logic::bounds::{Bounds, Instance, TupleSet};
use crate::logic::syntax::Formula;
use crate::sat::Literal;
use crate::sat::formula::Cnf;
use crate::translate::circuit::Lit;
use crate::translate::ground::Matrix;
use crate::translate::lower::{Arena, Ref, RelationId};
use crate::translate::symmetry::Partition;

pub(crate) struct Encoding {
    pub(crate) cnf: Cnf,
    pub(crate) bounds: Bounds,
    solver: Solver,
    formula: Formula,
    arena: Arena,
    translation: Translation,
    reported: HashSet<Ref>,
    /// The relations that have optional tuples, and their cells.
    varying: Vec<(RelationId, Arc<Matrix>)>,
    /// For each optional tuple, the encoder's literal.
    tuples: Vec<Literal>,
}

impl Encoding {
    pub(crate) fn new(solver: &Solver, formula: Formula, bounds: &Bounds, break_symmetry: bool) -> Result<Self> {
        let mut arena = Arena::new(bounds.universe().size(), solver.switchboard);
        let mut translation = Translation::new(solver);
        translation.circuit.meter.pulse.interrupt.check()?;
        let constraints = Constraint::lower_all(&formula, &mut arena, bounds, &mut translation.circuit.meter.pulse)?;
        let varying = translation.varying_cells(&arena, bounds)?;
        // The encoder numbers variables as it meets them, and states the value of any that becomes fixed.
        let optional = varying.iter().flat_map(|(_, cells)| cells.lits.iter()).filter(|&&lit| lit != Lit::TRUE);
        let tuples: Vec<_> = optional.map(|&lit| translation.encoder.literal(&translation.circuit, lit)).collect();
        translation.assert(&arena, bounds, &constraints, Lit::TRUE)?;
        if break_symmetry && !translation.circuit.contradictory {
            let partition = Partition::of(&arena, bounds, |_| true, &mut translation.circuit.meter.pulse)?;
            translation.break_symmetry(&arena, bounds, &partition, Lit::TRUE)?;
        }
        let mut cnf = Cnf { variables: tuples.len(), ..Cnf::default() };
        if translation.circuit.contradictory {
            cnf.add(&[]);
        } else {
            translation.encode(&arena)?;
            cnf.variables = translation.encoder.variables();
            for clause in std::mem::take(&mut translation.encoder.output).iter() {
                translation.circuit.meter.pulse.beat(clause.len())?;
                cnf.clauses.push(clause.iter().map(|&literal| turn(&tuples, literal)));
            }
        }
        let reported = translation.reported_existentials(&arena, constraints.iter().map(|constraint| constraint.root));
        let (solver, bounds) = (solver.clone(), bounds.clone());
        Ok(Self { cnf, bounds, solver, formula, arena, translation, reported, varying, tuples })
    }

    /// The number of optional tuples.
    pub(crate) fn tuples(&self) -> usize {
        self.tuples.len()
    }

    /// The instance of a model of the clauses.
    pub(crate) fn instance(&self, holds: impl Fn(Literal) -> bool) -> Result<Instance> {
        let Translation { circuit, encoder, .. } = &self.translation;
        let mut model = Model::read(circuit, encoder, |literal| holds(turn(&self.tuples, literal)));
        let set = |rows| TupleSet::new(self.bounds.universe(), rows);
        let mut instance = self.bounds.least_instance();
        for (RelationId(index), cells) in &self.varying {
            instance.values[*index] = set(present(cells, |lit| model.input(lit)));
        }
        for (variable, rows) in self.translation.witnesses(&self.reported, &mut model) {
            instance.witnesses.push((self.arena.variable(variable).clone(), set(rows)));
        }
        self.solver.confirm(&instance, [&self.formula], &self.bounds)?;
        Ok(instance)
    }
}

/// Converts either way between the encoder's literals, which may negate a tuple, and the exported ones.
fn turn(tuples: &[Literal], literal: Literal) -> Literal {
    literal.negated_if(tuples.get(literal.variable() - 1).is_some_and(|tuple| !tuple.is_positive()))
}
