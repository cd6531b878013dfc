//! Finds the relations that the facts show to have no cycle but loops, without saying `acyclic`.
//!
//! A transitive relation with a cycle relates each atom on it to itself, and each two both ways.

use crate::control::hash::HashMap;
use crate::translate::lower::{Arena, Kind, Ref};

pub(super) struct ImpliedOrder {
    pub(super) relation: Ref,
    /// The facts that show it.
    pub(super) evidence: [Ref; 2],
    /// The sets in which the relation's pairs must start for them to count.
    pub(super) starts: Vec<Ref>,
}

pub(super) fn implied_orders(arena: &Arena, facts: &[Ref]) -> Vec<ImpliedOrder> {
    let closed = HashMap::from_iter(facts.iter().filter_map(|&fact| Some((transitive(arena, fact)?, fact))));
    let order = |&fact: &Ref| {
        let (relation, starts) = one_way(arena, fact)?;
        Some(ImpliedOrder { relation, evidence: [*closed.get(&relation)?, fact], starts })
    };
    if closed.is_empty() { Vec::new() } else { facts.iter().filter_map(order).collect() }
}

/// The `r` of `r.r in r`, `^r in r` or `r = ^r`.
fn transitive(arena: &Arena, statement: Ref) -> Option<Ref> {
    let holds_paths = |[paths, relation]: [Ref; 2]| {
        let is_paths = arena.operands_of(paths, Kind::Join) == Some([relation; 2])
            || arena.operands_of(paths, Kind::Closure) == Some([relation]);
        is_paths.then_some(relation)
    };
    let either_way = |[a, b]: [Ref; 2]| holds_paths([a, b]).or(holds_paths([b, a]));
    arena
        .operands_of(statement, Kind::Subset)
        .and_then(holds_paths)
        .or(arena.operands_of(statement, Kind::Equal).and_then(either_way))
}

/// The `r` of `no r & iden`, `no r & ~r` or `r & ~r in iden`, with the sets within which that is said.
fn one_way(arena: &Arena, statement: Ref) -> Option<(Ref, Vec<Ref>)> {
    let both_ways = |common: Ref| {
        let [a, b] = arena.operands_of(common, Kind::Intersection)?;
        let is_reverse = |[relation, other]: &[Ref; 2]| arena.operands_of(*other, Kind::Transpose) == Some([*relation]);
        [[a, b], [b, a]].into_iter().find(is_reverse).map(|[relation, _]| (relation, Vec::new()))
    };
    if let Some([common]) = arena.operands_of(statement, Kind::No) {
        return both_ways(common).or_else(|| arena.as_loops(common));
    }
    let [common, loops] = arena.operands_of(statement, Kind::Subset)?;
    let is_iden = |expr: Ref| arena[expr].kind == Kind::Iden;
    let has_iden =
        arena.operands_of::<2>(loops, Kind::Intersection).is_some_and(|parts| parts.into_iter().any(is_iden));
    both_ways(common).filter(|_| is_iden(loops) || has_iden)
}
