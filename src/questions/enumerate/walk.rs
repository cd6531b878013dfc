//! Walks through the instances of a translation.
//!
//! The solver finds one instance of each orbit, under a symmetry predicate. The rest of the orbit
//! comes from permuting it, and the tuples that no clause touches are counted through in binary.

use num_bigint::BigUint;

use super::Coverage;
use super::cubes::Cubes;
use super::orbits::{self, Cells, Orbits, Solution};
use crate::control::Pulse;
use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::engine::{Search, Solver, Whole, present};
use crate::logic::bounds::{Instance, Rows};
use crate::sat::Limits;
use crate::translate::circuit::Lit;
use crate::translate::lower::RelationId;
use crate::translate::symmetry::{self, Comparison, Partition};
use crate::translate::technique::{Keep, Technique};

pub(super) struct Walk {
    whole: Whole,
    /// The cells are the inputs below this index.
    capacity: usize,
    predicate: Vec<Comparison>,
    orbits: Orbits,
    cubes: Cubes,
    /// The chosen cells that no clause touches.
    free: Vec<usize>,
    current: Option<Solution>,
}

impl Walk {
    pub(super) fn new(
        search: Search,
        chosen: &HashSet<RelationId>,
        coverage: Coverage,
        solver: &Solver,
    ) -> Result<Self> {
        let (atoms, walks_orbits) = (search.bounds().universe().size(), matches!(coverage, Coverage::Every));
        let given = match coverage {
            Coverage::Every => None,
            Coverage::Representatives(partition) => Some(partition),
        };
        // A laid-out order would leave far more instances of each class than the predicate below does.
        let mut whole = Whole::new(search, solver, Keep::Everything, given)?;
        let (capacity, mut partition) =
            (whole.translation().circuit.len(), whole.translation().scope.partition.clone());
        if !solver.symmetry_breaking || !solver.switchboard.allows(Technique::Orbits) {
            partition = Partition::whole(0);
        } else if walks_orbits {
            orbits::limit_group(&mut partition, capacity, &solver.account());
        }
        whole.assert(solver)?;

        let (varying, pulse) = (whole.reader.varying.clone(), &mut Pulse::new(solver.interrupt()));
        let matrices = Vec::from_iter(varying.iter().map(|(_, cells)| cells.clone()));
        let group = if walks_orbits { &partition } else { &Partition::whole(0) };
        let mut orbits = Orbits::new(group, atoms, &matrices, capacity, pulse)?;
        let touched = orbits
            .closure(if walks_orbits { touched(&mut whole, pulse)? } else { Vec::from_iter(1..capacity) }, pulse)?;

        let mut tables = Vec::from_iter(varying.iter().filter(|(id, _)| chosen.contains(id)).map(|(_, cells)| cells));
        tables.sort_by_key(|cells| cells.arity());
        let chosen = tables.iter().flat_map(|cells| cells.lits.iter().copied()).filter(|&lit| lit != Lit::TRUE);
        let (mut bound, mut free) = (Vec::new(), Vec::new());
        for lit in chosen {
            pulse.beat(1)?;
            if touched.contains(lit.index()) { bound.push(lit) } else { free.push(lit.index()) }
        }
        orbits.distinguish_by(Cells::new(capacity, bound.iter().map(|lit| lit.index())));
        let tables = tables.iter().map(|cells| (&cells.rows, &cells.lits[..]));
        let predicate = symmetry::comparisons(&partition, atoms, tables, |lit| touched.contains(lit.index()), pulse)?;
        whole.ground(|grounder| symmetry::assert_ordered(&predicate, Lit::TRUE, grounder.circuit))?;

        let mut choices = Vec::new();
        for lit in bound {
            pulse.beat(1)?;
            if !whole.translation().circuit.resolve(lit).is_constant() {
                choices.push((lit.index(), whole.literal(lit)));
            }
        }
        let cubes = Cubes::new(whole.take_clauses()?, choices, solver.account().open());
        Ok(Self { whole, capacity, predicate, orbits, cubes, free, current: None })
    }

    /// For each relation that varies, chosen tuples that can come and go without making an instance none.
    pub(super) fn untouched(&self) -> Vec<(RelationId, Rows)> {
        let free = Cells::new(self.capacity, self.free.iter().copied());
        let varying = self.whole.reader.varying.iter();
        varying.map(|(relation, cells)| (*relation, present(cells, |lit| free.contains(lit.index())))).collect()
    }

    pub(super) fn total(mut self, solver: &Solver) -> Result<BigUint> {
        let (mut solutions, pulse) = (0_u64, &mut Pulse::new(solver.interrupt()));
        while self.next_solution(solver, false, pulse)?.is_some() {
            solutions += 1;
        }
        Ok(BigUint::from(solutions) << self.free.len())
    }

    pub(super) fn next(&mut self, solver: &Solver) -> Result<Option<Instance>> {
        // Adds one to the free cells as a binary number, which starts and ends at zero.
        let carried_out = self.current.as_mut().is_none_or(|Solution { cells, .. }| {
            self.free.iter().all(|&cell| {
                cells.flip(cell);
                !cells.contains(cell)
            })
        });
        if carried_out {
            self.current = self.next_solution(solver, true, &mut Pulse::new(solver.interrupt()))?;
        }
        let read = |Solution { cells, witnesses }: &Solution| {
            self.whole.reader.instance(|lit| cells.contains(lit.index()), witnesses.clone())
        };
        Ok(self.current.as_ref().map(read))
    }

    /// The next solution that differs from all before in a chosen cell that some clause touches.
    fn next_solution(&mut self, solver: &Solver, with_witnesses: bool, pulse: &mut Pulse) -> Result<Option<Solution>> {
        let mut spending = None;
        loop {
            if let Some(solution) = self.orbits.next(pulse)? {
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
            let solver: &mut Solver = spending.get_or_insert_with(|| solver.clone());
            let limits = Limits { interrupt: solver.interrupt(), conflicts: solver.conflict_budget, longest_lesson: 0 };
            let Some(backend) = self.cubes.solve(solver, &limits)? else { return Ok(None) };
            let mut model = self.whole.model(|literal| backend.value(literal));
            if !self.whole.passes(&model, solver)? {
                self.cubes.constrain(&self.whole.take_clauses()?);
                continue;
            }
            let witnesses = if with_witnesses { self.whole.witnesses(&mut model) } else { Vec::new() };
            let cells = self.whole.translation().circuit.inputs[..self.capacity - 1].iter();
            let cells = cells.filter(|&&input| model.input(input)).map(|input| input.index());
            self.orbits.start(Solution { cells: Cells::new(self.capacity, cells), witnesses });
        }
    }
}

/// The cells that some clause touches, or that a lemma to come may.
fn touched(whole: &mut Whole, pulse: &mut Pulse) -> Result<Vec<usize>> {
    // A witness must stay one when a free cell flips, so what it depends on counts as touched.
    let translation = whole.translation();
    for witness in &translation.grounding.witnesses {
        if !translation.circuit.resolve(witness.condition).is_constant() {
            translation.encoder.literal(&translation.circuit, witness.condition);
        }
    }
    whole.encode()?;
    let mut touched = Vec::new();
    for (relation, cells) in whole.reader.varying.clone() {
        let (is_read, translation) = (whole.may_refine(relation), &*whole.translation());
        let is_used =
            |lit| translation.circuit.resolve(lit).is_constant() || translation.encoder.existing(lit).is_some();
        for &lit in &cells.lits {
            pulse.beat(1)?;
            touched.extend((lit != Lit::TRUE && (is_read || is_used(lit))).then_some(lit.index()));
        }
    }
    Ok(touched)
}
