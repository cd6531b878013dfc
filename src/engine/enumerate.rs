//! Every value of the chosen relations, exactly once.
//!
//! The solver finds one instance of each orbit, under a symmetry predicate. The rest of the orbit
//! comes from permuting it, and the tuples that no clause touches are counted through in binary.

use std::sync::Arc;

use num_bigint::BigUint;

use super::Solver;
use super::agenda::Constraint;
use super::cubes::Cubes;
use super::model::{Model, present};
use super::orbits::{self, Cells, Orbits, Solution};
use super::refinement::{Host, Lifetime, Refinement, Refiner};
use super::translation::Translation;
use crate::control::error::{Error, Result};
use crate::control::hash::HashSet;
use crate::logic::bounds::{Bounds, Instance, Rows, TupleSet};
use crate::logic::syntax::{Formula, Relation};
use crate::sat::Limits;
use crate::translate::circuit::Lit;
use crate::translate::ground::{Matrix, Polarity};
use crate::translate::lower::{Arena, Ref, RelationId};
use crate::translate::symmetry::{self, Comparison, Partition};
use crate::translate::technique::Technique;

/// Which instances an enumeration yields.
pub(crate) enum Coverage {
    Every,
    /// At least one of each orbit under these classes, which must be symmetries of the problem.
    Representatives(Partition),
}

/// A lazy enumeration. If it is stopped it yields that error, and then ends.
pub struct Instances {
    solver: Solver,
    formula: Formula,
    bounds: Bounds,
    arena: Arena,
    translation: Translation,
    /// Present if candidates need inspection, with bounds that hold the refiner's relations too.
    refinement: Option<(Refinement, Bounds)>,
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

impl Instances {
    pub(crate) fn new<'r>(
        solver: &Solver,
        chosen: impl IntoIterator<Item = &'r Relation>,
        formula: Formula,
        bounds: &Bounds,
        coverage: Coverage,
        refiner: Box<dyn Refiner>,
    ) -> Result<Self> {
        let chosen: HashSet<RelationId> =
            chosen.into_iter().map(|relation| bounds.position(relation).map(RelationId)).collect::<Result<_>>()?;
        let (atoms, mut running) = (bounds.universe().size(), solver.started());
        let (mut arena, mut translation) = (Arena::new(atoms, solver.switchboard), Translation::new(&running));
        let pulse = &mut translation.circuit.meter.pulse;
        let first_order = match Constraint::lower_all(&formula, &mut arena, bounds, pulse) {
            Err(Error::HigherOrder { .. }) => arena.lower(&formula.0, bounds, pulse).map(|_| None)?,
            lowered => Some(lowered?),
        };
        let walks_orbits = matches!(coverage, Coverage::Every);
        let mut partition = match coverage {
            Coverage::Every => Partition::of(&arena, bounds, |_| true, pulse)?,
            Coverage::Representatives(partition) => partition,
        };
        if !solver.symmetry_breaking || !solver.switchboard.allows(Technique::Orbits) {
            partition.isolate(bounds.universe().ids());
        } else if walks_orbits {
            orbits::limit_group(&mut partition);
        }
        // Cells come before any gate, so that their indices are small.
        let varying = translation.varying_cells(&arena, bounds)?;
        let (inputs, capacity) = (translation.circuit.inputs.clone(), translation.circuit.len());
        let (constraints, refinement) = match first_order {
            Some(constraints) => (constraints, None),
            None => {
                let (mut refinement, mut extended) = (Refinement::new(refiner), bounds.clone());
                let host = Host { arena: &mut arena, bounds: &mut extended, translation: &mut translation };
                let relaxed = refinement.relax(&formula, Polarity::Positive, Lifetime::FOREVER, &mut running, host)?;
                let host = Host { arena: &mut arena, bounds: &mut extended, translation: &mut translation };
                refinement.translate_lemmas(host)?;
                (vec![relaxed], Some((refinement, extended)))
            }
        };
        let extended = refinement.as_ref().map_or(bounds, |(_, extended)| extended);
        translation.assert(&arena, extended, &constraints, Lit::TRUE)?;
        let Translation { circuit, encoder, grounding, .. } = &mut translation;
        // A witness must stay one when a free cell flips, so what it depends on counts as touched.
        for condition in grounding.witnesses.iter().map(|witness| witness.condition) {
            if !circuit.resolve(condition).is_constant() {
                encoder.literal(circuit, condition);
            }
        }
        translation.encode(&arena)?;

        let is_fixed = |translation: &Translation, lit: Lit| translation.circuit.resolve(lit).is_constant();
        let matrices: Vec<_> = varying.iter().map(|(_, cells)| cells.clone()).collect();
        let group = if walks_orbits { &partition } else { &Partition::whole(0) };
        let mut orbits = Orbits::new(group, atoms, &matrices, capacity);
        // Lemmas to come may touch any cell of a relation that the formula mentions.
        let read = varying.iter().filter(|&&(id, _)| refinement.is_some() && arena.mentions(id));
        let read = read.flat_map(|(_, cells)| &cells.lits).filter(|&&lit| lit != Lit::TRUE);
        let touched = inputs.iter().filter(|&&lit| {
            !walks_orbits || is_fixed(&translation, lit) || translation.encoder.existing(lit).is_some()
        });
        let touched = orbits.closure(touched.chain(read).map(|lit| lit.index()));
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
            refinement,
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

    /// For each chosen relation, tuples that can come and go without making an instance none.
    pub(crate) fn untouched(&self) -> impl Iterator<Item = (RelationId, Rows)> {
        let free = Cells::new(self.capacity, self.free.iter().copied());
        self.varying.iter().map(move |(relation, cells)| (*relation, present(cells, |lit| free.contains(lit.index()))))
    }

    /// The next solution that differs from all before in a chosen cell that some clause touches.
    fn next_solution(&mut self, solver: &Solver) -> Result<Option<Solution>> {
        let mut refining = self.refinement.as_ref().map(|_| solver.clone());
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
            let conflicts = refining.as_ref().unwrap_or(solver).conflict_budget;
            let limits = Limits { interrupt: solver.interrupt(), conflicts };
            let Some(backend) = self.cubes.solve(solver, &limits)? else { return Ok(None) };
            let Translation { circuit, encoder, model, .. } = &mut self.translation;
            *model = Some(Model::read(circuit, encoder, |literal| backend.value(literal)));
            if let (Some((refinement, bounds)), Some(solver)) = (&mut self.refinement, &mut refining) {
                circuit.meter.pulse.interrupt = limits.interrupt;
                let host = Host { arena: &mut self.arena, bounds, translation: &mut self.translation };
                if !refinement.passes(solver, host)? {
                    self.translation.encode(&self.arena)?;
                    let lemmas = std::mem::take(&mut self.translation.encoder.output);
                    self.cubes.constrain(&lemmas, self.translation.circuit.contradictory);
                }
            }
            let Some(mut model) = self.translation.model.take() else { continue };
            let (witnesses, circuit) =
                (self.translation.witnesses(&self.reported, &mut model), &self.translation.circuit);
            let cells = circuit.inputs[..self.capacity - 1].iter().filter(|&&input| model.input(input));
            self.orbits
                .start(Solution { cells: Cells::new(self.capacity, cells.map(|input| input.index())), witnesses });
        }
    }

    pub(crate) fn total(mut self) -> Result<BigUint> {
        self.reported.clear();
        let (solver, mut solutions) = (self.solver.started(), 0_u64);
        while self.next_solution(&solver)?.is_some() {
            solutions += 1;
        }
        Ok(BigUint::from(solutions) << self.free.len())
    }

    /// The next instance, within the limits of `solver`, which has been started.
    fn advance(&mut self, solver: &Solver) -> Result<Option<Instance>> {
        solver.interrupt().check()?;
        // Adds one to the free cells as a binary number, which starts and ends at zero.
        let carried_out = self.current.as_mut().is_none_or(|Solution { cells, .. }| {
            self.free.iter().all(|&cell| {
                cells.flip(cell);
                !cells.contains(cell)
            })
        });
        if carried_out {
            self.current = self.next_solution(solver)?;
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
        Ok(Some(instance))
    }

    /// The next instance that `keep` accepts, as one step of the iterator.
    pub(crate) fn next_where(&mut self, mut keep: impl FnMut(&Instance) -> Result<bool>) -> Option<Result<Instance>> {
        let mut step = |this: &mut Self| {
            let solver = this.solver.started();
            while let Some(instance) = this.advance(&solver)? {
                if keep(&instance)? {
                    return solver.confirm(&instance, [&this.formula], &this.bounds).map(|()| Some(instance));
                }
            }
            Ok(None)
        };
        let next = if self.ended { None } else { step(self).transpose() };
        self.ended = !matches!(next, Some(Ok(_)));
        next
    }
}

impl Iterator for Instances {
    type Item = Result<Instance>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_where(|_| Ok(true))
    }
}

impl std::fmt::Debug for Instances {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Instances").field("ended", &self.ended).finish_non_exhaustive()
    }
}
