//! Narrower bounds to try before the real ones.
//!
//! An instance within narrower upper bounds is an instance of the problem, and most satisfiable
//! problems have a small one. Finding none there proves nothing, so the real bounds come last.

use bitvec::bitvec;

use super::lower::Arena;
use super::scope::Scope;
use crate::logic::bounds::{AtomId, Bound, TupleSet};

/// The atoms of each class in the first scope tried.
const FIRST_SIZE: usize = 2;
/// A scope is worth trying if it has at most this fraction of the real one's choices.
const LEAST_SAVING: usize = 4;

pub(crate) fn is_far_smaller(scope: &Scope, other: &Scope, arena: &Arena) -> bool {
    let choices = |scope: &Scope| -> usize {
        let bounds = arena.mentioned().filter_map(|relation| scope.bounds.relations.get_index(relation.0));
        bounds.map(|(_, bound)| bound.upper.len() - bound.lower.len()).sum()
    };
    choices(scope) * LEAST_SAVING <= choices(other) && choices(other) > 0
}

/// Keeps, of each class that no lower bound needs, twice as many atoms for each `rank`. `None` if that is all of them.
pub(crate) fn small_scope(scope: &Scope, arena: &Arena, rank: usize) -> Option<Scope> {
    let (atoms, known) = (scope.bounds.universe().size(), scope.bounds.relations.len());
    let mentioned = || arena.mentioned().map(|relation| relation.0).filter(|&position| position < known);
    let (mut required, mut is_dropped) = (bitvec![0; atoms], bitvec![0; atoms]);
    for atom in mentioned().flat_map(|position| scope.bounds.relations[position].lower.rows().atoms()) {
        required.set(atom.index(), true);
    }
    let optional = scope.partition.symmetric_classes().filter(|members| !required[members[0].index()]);
    let dropped: Vec<AtomId> = optional.flat_map(|members| members.iter().skip(FIRST_SIZE << rank)).copied().collect();
    dropped.iter().for_each(|atom| is_dropped.set(atom.index(), true));
    let mut narrower = (!dropped.is_empty()).then(|| scope.clone())?;
    for position in mentioned() {
        let Bound { lower, upper } = &mut narrower.bounds.relations[position];
        if lower.len() < upper.len() {
            let kept = upper.rows().filter(|row| !row.iter().any(|atom| is_dropped[atom.index()]));
            *upper = TupleSet::new(upper.universe(), kept);
        }
    }
    narrower.partition.isolate(dropped);
    Some(narrower)
}
