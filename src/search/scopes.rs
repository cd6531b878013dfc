//! Narrower bounds to try before the real ones.
//!
//! An instance within narrower upper bounds is an instance of the problem, and most satisfiable
//! problems have a small one. Finding none there proves nothing, so the real bounds come last.

use bitvec::bitvec;

use crate::bounds::{AtomId, Bound, Bounds, TupleSet};
use crate::lower::{Arena, RelationId};
use crate::symmetry::Partition;

/// The atoms of each class in the first scope tried.
const FIRST_SIZE: usize = 2;
/// A scope is worth trying if it has at most this fraction of the real one's choices.
const LEAST_SAVING: usize = 4;

pub(super) struct Scope {
    pub(super) bounds: Bounds,
    pub(super) partition: Partition,
}

/// Keeps ever more atoms of each class that no lower bound needs, while that is still far smaller.
pub(super) fn smaller<'a>(arena: &'a Arena, full: &'a Scope) -> impl Iterator<Item = Scope> + 'a {
    let mentioned = |index: &usize| arena.mentions(RelationId(*index));
    let relations = move || (0..full.bounds.relations.len()).filter(mentioned);
    let atoms = full.bounds.universe().size();
    let mut required = bitvec![0; atoms];
    for atom in relations().flat_map(|index| full.bounds.relations[index].lower.rows().atoms()) {
        required.set(atom.index(), true);
    }
    let optional: Vec<&[AtomId]> =
        full.partition.symmetric_classes().filter(|members| !required[members[0].index()]).collect();
    let choices = move |bounds: &Bounds| {
        relations()
            .map(|index| bounds.relations[index].upper.len() - bounds.relations[index].lower.len())
            .sum::<usize>()
    };
    let sizes = std::iter::successors(Some(FIRST_SIZE), |size| size.checked_mul(2));
    sizes.map_while(move |size| {
        let dropped: Vec<AtomId> = optional.iter().flat_map(|members| members.iter().skip(size)).copied().collect();
        if dropped.is_empty() {
            return None;
        }
        let mut is_dropped = bitvec![0; atoms];
        dropped.iter().for_each(|atom| is_dropped.set(atom.index(), true));
        let mut bounds = full.bounds.clone();
        for index in relations() {
            let Bound { lower, upper } = &mut bounds.relations[index];
            if lower.len() < upper.len() {
                *upper = TupleSet::new(
                    upper.universe(),
                    upper.rows().filter(|row| !row.iter().any(|atom| is_dropped[atom.index()])),
                );
            }
        }
        (choices(&bounds) * LEAST_SAVING <= choices(&full.bounds)).then(|| {
            let mut partition = full.partition.clone();
            partition.isolate(dropped);
            Scope { bounds, partition }
        })
    })
}
