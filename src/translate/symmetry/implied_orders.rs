//! Finds the relations that the facts show to have no cycle but loops, without saying `acyclic`.
//!
//! A transitive relation with a cycle relates each atom on it to itself, and each two both ways. A
//! closed statement under `all x: d` holds unless `d` is empty, and then so is a relation whose pairs
//! start in `d`.

use crate::control::hash::{HashSet, IndexMap};
use crate::translate::lower::{Arena, Kind, Ref};

/// A fact, or a closed conjunct of its body.
pub(super) struct Evidence {
    pub(super) fact: Ref,
    /// The sets in which the relation's pairs must start for this to count.
    pub(super) starts: Vec<Ref>,
}

#[derive(Default)]
struct Known {
    acyclic: Option<Evidence>,
    transitive: Option<Evidence>,
    one_way: Option<Evidence>,
}

/// Each such relation, with what shows it.
pub(super) fn implied_orders(arena: &Arena, facts: &[Ref]) -> Vec<(Ref, Vec<Evidence>)> {
    let mut known = IndexMap::<Ref, Known>::default();
    for &fact in facts {
        let mut note = |statement: Ref, domain: Option<Ref>| {
            let evidence = |sets: Vec<Ref>| Some(Evidence { fact, starts: sets.into_iter().chain(domain).collect() });
            if let Some(relation) = transitive(arena, statement) {
                known.entry(relation).or_default().transitive = evidence(Vec::new());
            } else if let Some((relation, sets)) = one_way(arena, statement) {
                known.entry(relation).or_default().one_way = evidence(sets);
            } else if let Some([closure, set]) =
                arena.operands_of(statement, Kind::Acyclic).filter(|_| domain.is_some())
            {
                known.entry(arena[closure].operands[0]).or_default().acyclic = evidence(vec![set]);
            }
        };
        note(fact, None);
        if let (Kind::ForAll(..), &[domain, body], false) =
            (arena[fact].kind, &arena[fact].operands[..], fact.is_negated())
        {
            arena.conjuncts(body, &mut HashSet::default(), |part| {
                if arena[part].free.is_empty() && arena[domain].arity == 1 {
                    note(part, Some(domain));
                }
            });
        }
    }
    let shown = |Known { acyclic, transitive, one_way }| {
        acyclic.map(|it| vec![it]).or(transitive.zip(one_way).map(|(a, b)| vec![a, b]))
    };
    known.into_iter().filter_map(|(relation, known)| Some((relation, shown(known)?))).collect()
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
