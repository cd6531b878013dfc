//! Splits constraints into conjuncts, and puts first those that make the rest smaller.
//!
//! Order cannot change a conjunction. It matters because the circuit simplifies by what has already
//! been asserted: decided tuples, the types of fields, and their multiplicities.

use super::lowering::Constraint;
use crate::control::hash::HashSet;
use crate::logic::bounds::Bounds;
use crate::translate::lower::{Arena, Kind, Ref};

/// What a conjunct may teach, most useful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// It has no quantifier and names one unknown, so it likely decides tuples.
    Tuples,
    /// It puts a relation inside something.
    Types,
    /// It is universals around a `lone`.
    Multiplicities,
    Rest,
}

pub(super) struct Conjunct {
    pub(super) formula: Ref,
    /// The position of the constraint that it comes from.
    pub(super) owner: usize,
}

pub(super) fn conjuncts<'c>(arena: &Arena, constraints: impl Iterator<Item = &'c Constraint>) -> Vec<Conjunct> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    for (owner, constraint) in constraints.enumerate() {
        arena.conjuncts(constraint.root, &mut seen, |formula| found.push(Conjunct { formula, owner }));
    }
    found
}

/// Nodes looked at to classify a conjunct. The declarations sought are small.
const MOST_INSPECTED: usize = 48;

pub(super) fn stage(arena: &Arena, bounds: &Bounds, conjunct: Ref) -> Stage {
    let (mut unknowns, mut binders, mut lones, mut pending) =
        (0, 0, 0, smallvec::SmallVec::<[Ref; 32]>::from_slice(&[conjunct]));
    for _ in 0..MOST_INSPECTED {
        let Some(node) = pending.pop() else { break };
        match arena[node].kind {
            Kind::Relation(relation) => unknowns += usize::from(!bounds.relations[relation.0].is_exact()),
            Kind::Lone => lones += 1,
            kind => binders += usize::from(kind.bound_variable().is_some()),
        }
        pending.extend(arena[node].operands.iter().take(MOST_INSPECTED).copied());
    }
    let is_relation = |[part, _]: [Ref; 2]| matches!(arena[part].kind, Kind::Relation(_));
    match () {
        () if pending.is_empty() && binders == 0 && unknowns <= 1 => Stage::Tuples,
        () if arena.operands_of(conjunct, Kind::Subset).is_some_and(is_relation) && binders == 0 => Stage::Types,
        () if lones > 0 && !conjunct.is_negated() => Stage::Multiplicities,
        () => Stage::Rest,
    }
}
