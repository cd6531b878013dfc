//! Every value of the chosen relations, exactly once.
//!
//! The solver finds one instance of each orbit, under a symmetry predicate. The rest of the orbit
//! comes from permuting it, and the tuples that no clause touches are counted through in binary.

use std::sync::Arc;

use num_bigint::BigUint;

use super::Solver;
use super::agenda::Constraint;
use super::cubes::Cubes;
use super::orbits::{self, Cells, Orbits, Solution};
use super::translation::{Model, Translation, present};
use crate::bounds::{Bounds, Instance, TupleSet};
use crate::circuit::{Built, Lit};
use crate::control::Interrupt;
use crate::error::Result;
use crate::ground::Matrix;
use crate::hash::HashSet;
use crate::lower::{Arena, Ref, RelationId};
use crate::sat::Limits;
use crate::symmetry::{self, Comparison, Partition};
use crate::syntax::{Formula, Relation};
use crate::technique::Technique;

/// A lazy enumeration. If it is stopped it yields that error, and then ends.
pub struct Instances {
    solver: Solver,
    formula: Formula,
    bounds: Bounds,
    arena: Arena,
    translation: Translation,
    reported: HashSet<Ref>,
    /// The relations that vary, and their cells.
    varying: Vec<(RelationId, Arc<Matrix>)>,
    least: Instance,
    capacity: usize,
    predicate: Vec<Comparison>,
    orbits: Orbits,
    cubes: Cubes,
    /// The chosen cells that no clause touches.
    free: Vec<usize>,
    current: Option<Solution>,
    ended: bool,
}

impl Solver {
    /// Every instance: each value of all bound relations, whether or not `formula` mentions them.
    pub fn instances(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<Instances> {
        self.instances_of(bounds.relations(), formula, bounds)
    }

    /// One instance for each value that the `chosen` relations can take together.
    pub fn instances_of<'r>(
        &self,
        chosen: impl IntoIterator<Item = &'r Relation>,
        formula: impl Into<Formula>,
        bounds: &Bounds,
    ) -> Result<Instances> {
        let chosen =
            chosen.into_iter().map(|relation| bounds.position(relation).map(RelationId)).collect::<Result<_>>()?;
        Instances::new(self, formula.into(), bounds, &chosen)
    }

    /// The number of [instances](Self::instances). Tuples that no constraint touches cost no time.
    pub fn count(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<BigUint> {
        self.started().instances(formula, bounds)?.total()
    }
}

impl Instances {
    fn new(solver: &Solver, formula: Formula, bounds: &Bounds, chosen: &HashSet<RelationId>) -> Result<Self> {
        let atoms = bounds.universe().size();
        let (mut arena, mut translation) = (Arena::new(atoms, solver.switchboard), Translation::new(solver));
        let constraints = Constraint::lower_all(&formula, &mut arena, bounds, &mut translation.circuit.pulse)?;
        let mut partition = Partition::of(&arena, bounds, |_| true, &mut translation.circuit.pulse)?;
        if solver.symmetry_breaking && solver.switchboard.allows(Technique::Orbits) {
            orbits::limit_group(&mut partition);
        } else {
            partition.isolate(bounds.universe().ids());
        }
        // Cells come before any gate, so that their indices are small.
        let varying = (0..bounds.relations.len()).filter(|&index| !bounds.relations[index].is_exact()).map(RelationId);
        let varying: Vec<_> = translation
            .ground(&arena, bounds, |grounder| varying.map(|id| Ok((id, grounder.cells(id)?))).collect::<Built<_>>())?;
        let (inputs, capacity) = (translation.circuit.inputs.clone(), translation.circuit.len());
        translation.assert(&arena, bounds, &constraints, Lit::TRUE)?;
        let Translation { circuit, encoder, grounding, .. } = &mut translation;
        // A witness must stay one when a free cell flips, so what it depends on counts as touched.
        for &condition in grounding.witnesses.iter().flat_map(|witness| &witness.conditions) {
            if !circuit.resolve(condition).is_constant() {
                encoder.literal(circuit, condition);
            }
        }
        translation.encode(&arena)?;

        let is_fixed = |translation: &Translation, lit: Lit| translation.circuit.resolve(lit).is_constant();
        let matrices: Vec<_> = varying.iter().map(|(_, cells)| cells.clone()).collect();
        let mut orbits = Orbits::new(&partition, atoms, &matrices, capacity);
        let touched =
            inputs.iter().filter(|&&lit| is_fixed(&translation, lit) || translation.encoder.existing(lit).is_some());
        let touched = orbits.closure(touched.map(|lit| lit.index()));
        let mut tables: Vec<_> = varying.iter().filter(|(id, _)| chosen.contains(id)).map(|(_, cells)| cells).collect();
        tables.sort_by_key(|cells| cells.arity());
        let chosen = tables.iter().flat_map(|cells| cells.lits.iter().copied()).filter(|&lit| lit != Lit::TRUE);
        let (bound, free): (Vec<Lit>, Vec<Lit>) = chosen.partition(|lit| touched.contains(lit.index()));
        orbits.distinguish_by(Cells::new(capacity, bound.iter().map(|lit| lit.index())));

        let tables = tables.iter().map(|cells| (&cells.rows, &cells.lits[..]));
        let predicate = symmetry::comparisons(&partition, atoms, tables, |lit| touched.contains(lit.index()));
        translation
            .ground(&arena, bounds, |grounder| symmetry::assert_ordered(&predicate, Lit::TRUE, grounder.circuit))?;
        let open: Vec<Lit> = bound.into_iter().filter(|&lit| !is_fixed(&translation, lit)).collect();
        let choices =
            open.into_iter().map(|lit| (lit.index(), translation.encoder.literal(&translation.circuit, lit))).collect();
        translation.encode(&arena)?;
        Ok(Self {
            solver: solver.clone(),
            formula,
            bounds: bounds.clone(),
            reported: translation.reported_existentials(&arena, constraints.iter().map(|constraint| constraint.root)),
            cubes: Cubes::new(
                std::mem::take(&mut translation.encoder.output),
                choices,
                translation.circuit.contradictory,
            ),
            arena,
            translation,
            varying,
            least: bounds.least_instance(),
            capacity,
            predicate,
            orbits,
            free: free.into_iter().map(Lit::index).collect(),
            current: None,
            ended: false,
        })
    }

    /// The next solution that differs from all before in a chosen cell that some clause touches.
    fn next_solution(&mut self, interrupt: &Interrupt) -> Result<Option<Solution>> {
        loop {
            if let Some(solution) = self.orbits.next() {
                // The solver could find any member that passes the predicate, and no other.
                let holds = |lit: Lit| solution.cells.contains(lit.index());
                let passes = |comparison: &Comparison| {
                    comparison.iter().find(|&&(a, b)| holds(a) != holds(b)).is_none_or(|&(a, _)| holds(a))
                };
                if self.predicate.iter().all(passes) {
                    self.cubes.block(&solution.cells);
                }
                return Ok(Some(solution));
            }
            let limits = Limits { interrupt: interrupt.clone(), conflicts: self.solver.conflict_budget };
            let Some(backend) = self.cubes.solve(&self.solver, &limits)? else { return Ok(None) };
            let Translation { circuit, encoder, .. } = &self.translation;
            let mut model = Model::read(circuit, encoder, |literal| backend.value(literal));
            let witnesses = self.translation.witnesses(&self.reported, &mut model);
            let cells = circuit.inputs[..self.capacity - 1].iter().filter(|&&input| model.input(input));
            self.orbits
                .start(Solution { cells: Cells::new(self.capacity, cells.map(|input| input.index())), witnesses });
        }
    }

    fn total(mut self) -> Result<BigUint> {
        self.reported.clear();
        let (interrupt, mut solutions) = (self.solver.interrupt(), 0_u64);
        while self.next_solution(&interrupt)?.is_some() {
            solutions += 1;
        }
        Ok(BigUint::from(solutions) << self.free.len())
    }

    fn advance(&mut self) -> Result<Option<Instance>> {
        let interrupt = self.solver.interrupt();
        interrupt.check()?;
        // Adds one to the free cells as a binary number, which starts and ends at zero.
        let carried_out = self.current.as_mut().is_none_or(|Solution { cells, .. }| {
            self.free.iter().all(|&cell| {
                cells.flip(cell);
                !cells.contains(cell)
            })
        });
        if carried_out {
            self.current = self.next_solution(&interrupt)?;
        }
        let Some(Solution { cells, witnesses }) = &self.current else { return Ok(None) };
        let (mut instance, universe) = (self.least.clone(), self.bounds.universe());
        for (relation, matrix) in &self.varying {
            instance.values[relation.0] =
                TupleSet::new(universe, present(matrix, |lit| lit == Lit::TRUE || cells.contains(lit.index())));
        }
        instance.witnesses = witnesses
            .iter()
            .map(|(variable, rows)| (self.arena.variable(*variable).clone(), TupleSet::new(universe, rows.clone())))
            .collect();
        self.solver.confirm(&instance, [&self.formula], &self.bounds)?;
        Ok(Some(instance))
    }
}

impl Iterator for Instances {
    type Item = Result<Instance>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.ended { None } else { self.advance().transpose() };
        self.ended = !matches!(next, Some(Ok(_)));
        next
    }
}

impl std::fmt::Debug for Instances {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Instances").field("ended", &self.ended).finish_non_exhaustive()
    }
}
