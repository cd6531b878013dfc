//! A whole problem as clauses for someone else to solve, and the way back from a model.
//!
//! Unless symmetry is broken, the models, projected on the optional tuples, are exactly the instances.
//! Those tuples are the first variables, in the order of the bounds, and each is true when its tuple is present.

use crate::control::error::Result;
use crate::engine::{Solver, Whole};
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;
use crate::sat::Literal;
use crate::sat::formula::Cnf;
use crate::translate::circuit::Lit;
use crate::translate::technique::Keep;

pub(crate) struct Encoding {
    pub(crate) cnf: Cnf,
    pub(crate) bounds: Bounds,
    solver: Solver,
    formula: Formula,
    whole: Whole,
    /// For each optional tuple, the encoder's literal.
    tuples: Vec<Literal>,
}

impl Encoding {
    pub(crate) fn new(solver: &Solver, formula: Formula, bounds: &Bounds, break_symmetry: bool) -> Result<Self> {
        let running = solver.started().symmetry_breaking(break_symmetry);
        running.interrupt().check()?;
        let mut search = running.search(bounds);
        search.add(&formula)?;
        let mut whole =
            Whole::new(search, &running, if break_symmetry { Keep::Classes } else { Keep::Everything }, None)?;
        whole.expect_first_order()?;

        // The encoder numbers variables as it meets them, and states the value of any that becomes fixed.
        let mut tuples = Vec::new();
        for (relation, cells) in whole.reader.varying.clone() {
            let bound = &bounds.relations[relation.0];
            for cell in cells.at(&bound.upper.rows().combine(bound.lower.rows(), |_, required| !required)) {
                let circuit = &mut whole.translation().circuit;
                circuit.meter.pulse.beat(1)?;
                // A tuple that the narrower bounds decide keeps its variable.
                let input = if cell.is_constant() { circuit.input() } else { cell };
                tuples.push(whole.literal(input));
                if cell.is_constant() {
                    whole.translation().circuit.assert([input.negated_if(cell == Lit::FALSE)]);
                }
            }
        }
        whole.assert(&running)?;
        whole.break_symmetry()?;

        let mut cnf = Cnf::default();
        for clause in whole.take_clauses()?.iter() {
            whole.translation().circuit.meter.pulse.beat(clause.len())?;
            cnf.clauses.push(clause.iter().map(|&literal| turn(&tuples, literal)));
        }
        cnf.variables = whole.translation().encoder.variables();
        Ok(Self { cnf, bounds: bounds.clone(), solver: solver.clone(), formula, whole, tuples })
    }

    /// The number of optional tuples.
    pub(crate) fn tuples(&self) -> usize {
        self.tuples.len()
    }

    /// The instance of a model of the clauses.
    pub(crate) fn instance(&self, holds: impl Fn(Literal) -> bool) -> Result<Instance> {
        let mut model = self.whole.model(|literal| holds(turn(&self.tuples, literal)));
        let witnesses = self.whole.witnesses(&mut model);
        let instance = self.whole.reader.instance(|lit| model.input(lit), witnesses);
        self.solver.confirm(&instance, [&self.formula], &self.bounds)?;
        Ok(instance)
    }
}

/// Converts either way between the encoder's literals, which may negate a tuple, and the exported ones.
fn turn(tuples: &[Literal], literal: Literal) -> Literal {
    literal.negated_if(tuples.get(literal.variable() - 1).is_some_and(|tuple| !tuple.is_positive()))
}
