//! Narrower bounds to try before the real ones.
//!
//! An instance within narrower upper bounds is an instance of the problem, and most satisfiable
//! problems have a small one. Finding none there proves nothing, so the real bounds come last.

use bitvec::bitvec;

use crate::logic::bounds::{AtomId, Bound, Bounds, TupleSet};
use crate::translate::lower::Arena;
use crate::translate::symmetry::Partition;

/// The atoms of each class in the first scope tried.
const FIRST_SIZE: usize = 2;
/// A scope is worth trying if it has at most this fraction of the real one's choices.
const LEAST_SAVING: usize = 4;

/// Bounds with their symmetries.
#[derive(Clone)]
pub(super) struct Scope {
    pub(super) bounds: Bounds,
    pub(super) partition: Partition,
}

impl Scope {
    pub(super) fn is_far_smaller_than(&self, other: &Self, arena: &Arena) -> bool {
        let choices = |scope: &Self| -> usize {
            arena
                .mentioned()
                .map(|relation| &scope.bounds.relations[relation.0])
                .map(|bound| bound.upper.len() - bound.lower.len())
                .sum()
        };
        choices(self) * LEAST_SAVING <= choices(other) && choices(other) > 0
    }

    /// Keeps ever more atoms of each class that no lower bound needs, until none would be dropped.
    pub(super) fn narrowings(&self, arena: &Arena) -> impl Iterator<Item = Self> {
        let mut required = bitvec![0; self.bounds.universe().size()];
        for atom in arena.mentioned().flat_map(|relation| self.bounds.relations[relation.0].lower.rows().atoms()) {
            required.set(atom.index(), true);
        }
        let optional =
            Vec::from_iter(self.partition.symmetric_classes().filter(|members| !required[members[0].index()]));
        std::iter::successors(Some(FIRST_SIZE), |size| size.checked_mul(2)).map_while(move |size| {
            let dropped: Vec<AtomId> = optional.iter().flat_map(|members| members.iter().skip(size)).copied().collect();
            (!dropped.is_empty()).then(|| self.without(dropped, arena))
        })
    }

    fn without(&self, atoms: Vec<AtomId>, arena: &Arena) -> Self {
        let (mut narrower, mut dropped) = (self.clone(), bitvec![0; self.bounds.universe().size()]);
        atoms.iter().for_each(|atom| dropped.set(atom.index(), true));
        for relation in arena.mentioned() {
            let Bound { lower, upper } = &mut narrower.bounds.relations[relation.0];
            if lower.len() < upper.len() {
                *upper = TupleSet::new(
                    upper.universe(),
                    upper.rows().filter(|row| !row.iter().any(|atom| dropped[atom.index()])),
                );
            }
        }
        narrower.partition.isolate(atoms);
        narrower
    }
}
