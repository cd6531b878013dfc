//! A copy of each varying relation for each state, and the flags that say where the loop starts.
//!
//! Copies have their original's bounds, and flags tell no atoms apart that the bounds do not. So a
//! symmetry of the caller's bounds is one of these too, and acts on all states at once.

use super::TraceBounds;
use crate::control::Reservation;
use crate::control::error::Result;
use crate::control::hash::IndexMap;
use crate::control::limits::MAX_ARITY;
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, Instance, TupleSet};
use crate::logic::syntax::{Formula, Relation, Term};

/// What an error calls the copies and the terms over them.
pub(super) const UNROLLED: &str = "the unrolled trace";

/// What a copy takes, with its places in the bounds and the tables of a search.
const COPY_BYTES: usize = 1024;

pub(super) struct Copies {
    original: Bounds,
    /// The copies of each varying relation whose bounds leave it a choice, by state.
    copies: IndexMap<Relation, Vec<Relation>>,
    /// For each state, a relation that is not empty if the state is in the loop.
    flags: Vec<Relation>,
    flag_bound: TupleSet,
    /// The configuration, the copies and the flags.
    pub(super) bounds: Bounds,
    reservation: Reservation,
}

impl Copies {
    /// No states yet.
    pub(super) fn new(trace_bounds: &TraceBounds, solver: &Solver) -> Result<Self> {
        let original = trace_bounds.bounds.clone();
        let free =
            trace_bounds.varying().filter(|&relation| original.bound(relation).is_ok_and(|bound| !bound.is_exact()));
        let copies: IndexMap<_, _> = free.map(|relation| (relation.clone(), Vec::new())).collect();
        let bounds = original.retaining(|relation| !copies.contains_key(relation));
        Ok(Self {
            flag_bound: flag_bound(&original)?,
            original,
            copies,
            flags: Vec::new(),
            bounds,
            reservation: solver.reserve(UNROLLED),
        })
    }

    /// Makes sure of the states up to and including `last`.
    pub(super) fn reach(&mut self, last: usize, solver: &Solver) -> Result<()> {
        let states = last.saturating_add(1).saturating_sub(self.flags.len());
        self.reservation.grow(states.saturating_mul((self.copies.len() + 1) * COPY_BYTES))?;
        let interrupt = solver.interrupt();
        while self.flags.len() <= last {
            interrupt.check()?;
            for (relation, copies) in &mut self.copies {
                let copy = Relation::nary(relation.name(), relation.arity());
                let bound = self.original.bound(relation)?;
                self.bounds.between(&copy, &bound.lower, &bound.upper)?;
                copies.push(copy);
            }
            let flag = Relation::nary("in loop", self.flag_bound.arity());
            self.bounds.at_most(&flag, &self.flag_bound)?;
            self.flags.push(flag);
        }
        Ok(())
    }

    /// The copies of `term`, if it is a relation that has them.
    pub(super) fn of(&self, term: &Term) -> Option<&[Relation]> {
        self.copies.get(&Relation::of(term)?).map(Vec::as_slice)
    }

    pub(super) fn same(&self, state: usize, other: usize) -> Formula {
        Formula::all(self.copies.values().map(|copies| copies[state].equals(&copies[other])))
    }

    /// What stands for `relation` in a state.
    pub(super) fn in_state<'a>(&'a self, relation: &'a Relation, state: usize) -> &'a Relation {
        self.copies.get(relation).map_or(relation, |copies| &copies[state])
    }

    /// For each state of a lasso of this length, that it lies in the loop. The last always does.
    pub(super) fn in_loop(&self, length: usize) -> Vec<Formula> {
        self.flags[..length - 1].iter().map(|flag| flag.some()).chain([true.into()]).collect()
    }

    /// For each state of a lasso of this length, that the loop starts there.
    pub(super) fn starts_loop(&self, length: usize) -> Vec<Formula> {
        let in_loop = self.in_loop(length);
        std::iter::once(in_loop[0].clone()).chain(in_loop.windows(2).map(|pair| !&pair[0] & &pair[1])).collect()
    }

    /// The first state whose flag is set in `solution`, or the last of `length`.
    pub(super) fn loop_state(&self, solution: &Instance, length: usize) -> usize {
        let is_set = |flag| solution.tuples(flag).is_ok_and(|tuples| !tuples.is_empty());
        self.flags[..length - 1].iter().position(is_set).unwrap_or(length - 1)
    }

    /// The first states of `solution`, over the caller's relations.
    pub(super) fn states(&self, solution: &Instance, length: usize) -> Result<Vec<Instance>> {
        let least = self.original.least_instance();
        let state = |state| {
            let mut instance = least.clone();
            for relation in self.original.relations() {
                instance.set(relation, solution.tuples(self.in_state(relation, state))?)?;
            }
            Ok(instance)
        };
        (0..length).map(state).collect()
    }
}

/// The diagonal over few atoms that every symmetry of `bounds` keeps together. It is wider than any
/// relation, because symmetry breaking looks at the widest last and flags would only dilute it.
fn flag_bound(bounds: &Bounds) -> Result<TupleSet> {
    let sets = || {
        bounds.relations().flat_map(|relation| bounds.bound(relation)).flat_map(|bound| [&bound.lower, &bound.upper])
    };
    let arity = sets().map(|set| set.arity() + 1).max().unwrap_or(1).min(MAX_ARITY);
    // With no tuple anywhere all states are equal, and a flag that is never set loses no trace.
    let smallest = sets().filter(|set| !set.is_empty()).min_by_key(|set| set.len());
    let mut atoms = Vec::from_iter(smallest.iter().flat_map(|set| set.column(0)));
    atoms.dedup();
    bounds.universe().tuples_by_index(arity, atoms.into_iter().map(|atom| vec![atom; arity]))
}
