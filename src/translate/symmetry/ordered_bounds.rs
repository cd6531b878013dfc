//! Lays asserted orders and acyclic relations along the atoms' own order, by narrowing their bounds.
//!
//! Any instance can be permuted so that, within a class, a chain visits the atoms in order, or the
//! edges of an acyclic relation all lead to later atoms. That uses up the class's symmetry, and is
//! sound only for one question about one set of formulas.

use super::{ClassId, Partition};
use crate::logic::bounds::{AtomId, Bound, Bounds, Rows, TupleSet};
use crate::translate::lower::{Arena, Kind, Ref, RelationId};
use crate::translate::technique::{Switchboard, Technique};

/// `facts` are the formulas that every instance satisfies.
pub(crate) fn lay_out_orders(
    arena: &Arena,
    facts: &[Ref],
    bounds: &mut Bounds,
    partition: &mut Partition,
    switchboard: &mut Switchboard,
) {
    let relation = |node: Ref| if let Kind::Relation(relation) = arena[node].kind { Some(relation) } else { None };
    let mut layout = Layout { arena, bounds, partition, switchboard };
    for [_, next, set] in facts.iter().filter_map(|&fact| arena.operands_of(fact, Kind::TotalOrder)) {
        if let Some(next) = relation(next) {
            layout.chain(next, set);
        }
    }
    for [closure, set] in facts.iter().filter_map(|&fact| arena.operands_of(fact, Kind::Acyclic)) {
        let parts = parts(arena, arena[closure].operands[0]);
        // A cycle of these relations would pass through `set`, where the fact forbids it.
        let covered = |&part: &Ref| layout.starts_within(part, set, facts);
        let relations: Vec<RelationId> = parts.into_iter().filter(covered).filter_map(relation).collect();
        layout.narrow(&relations, |_, from, to| from < to);
    }
}

/// The operands of nested unions, to a small depth, or the expression itself.
fn parts(arena: &Arena, expr: Ref) -> Vec<Ref> {
    const MOST_OPENED: usize = 16;
    let mut parts = vec![expr];
    for _ in 0..MOST_OPENED {
        let Some(index) = parts.iter().position(|&part| arena[part].kind == Kind::Union) else { break };
        let union = parts.swap_remove(index);
        parts.extend(&arena[union].operands);
    }
    parts
}

struct Layout<'a> {
    arena: &'a Arena,
    bounds: &'a mut Bounds,
    partition: &'a mut Partition,
    switchboard: &'a mut Switchboard,
}

impl Layout<'_> {
    fn chain(&mut self, next: RelationId, set: Ref) {
        let only_class = self.known_atoms(set).filter(|atoms| {
            atoms.first().is_some_and(|&first| self.partition.members(self.partition.class_of(first)) == *atoms)
        });
        let only_class = only_class.map(|atoms| Rows::from_sorted(2, atoms.windows(2)));
        let are_neighbours = |members: &[AtomId], from, to| {
            members.binary_search(&from).is_ok_and(|index| members.get(index + 1) == Some(&to))
        };
        let narrowed = self.narrow(&[next], are_neighbours);
        let Bound { lower, upper } = &mut self.bounds.relations[next.0];
        if let Some(links) = only_class.filter(|links| narrowed && links.iter().all(|link| upper.rows().contains(link)))
        {
            *lower = TupleSet::new(upper.universe(), lower.rows().combine(&links, |old, new| old || new));
        }
    }

    /// Keeps, of the relations' pairs within any one class, those that `keep(members, from, to)`.
    /// Does nothing, and says so, if a lower bound has such a pair: there is then no instance.
    fn narrow(&mut self, relations: &[RelationId], keep: impl Fn(&[AtomId], AtomId, AtomId) -> bool) -> bool {
        let partition = &*self.partition;
        let class_within = |row: &[AtomId]| {
            Some(partition.class_of(row[0]))
                .filter(|&class| class == partition.class_of(row[1]) && partition.members(class).len() > 1)
        };
        let bounds = || relations.iter().map(|relation| &self.bounds.relations[relation.0]);
        let mut classes: Vec<ClassId> =
            bounds().flat_map(|bound| bound.upper.rows().iter()).filter_map(class_within).collect();
        let required = bounds().flat_map(|bound| bound.lower.rows().iter()).any(|row| class_within(row).is_some());
        if classes.is_empty() || required || !self.switchboard.fire(Technique::OrderedBounds) {
            return false;
        }
        for relation in relations {
            let upper = &mut self.bounds.relations[relation.0].upper;
            let kept = upper
                .rows()
                .filter(|row| class_within(row).is_none_or(|class| keep(partition.members(class), row[0], row[1])));
            *upper = TupleSet::new(upper.universe(), kept);
        }
        classes.sort_unstable();
        classes.dedup();
        let atoms: Vec<AtomId> = classes.into_iter().flat_map(|class| partition.members(class)).copied().collect();
        self.partition.isolate(atoms);
        true
    }

    /// The atoms of a set that is the same in every instance.
    fn known_atoms(&self, set: Ref) -> Option<&[AtomId]> {
        match self.arena[set].kind {
            Kind::Constant(index) => Some(self.arena.constants[index].atoms()),
            Kind::Relation(relation) => Some(&self.bounds.relations[relation.0])
                .filter(|bound| bound.is_exact())
                .map(|bound| bound.upper.rows().atoms()),
            _ => None,
        }
    }

    /// Whether the bounds, or a fact `relation in a -> b`, show that every pair starts in `set`.
    fn starts_within(&self, relation: Ref, set: Ref, facts: &[Ref]) -> bool {
        let arena = self.arena;
        let Kind::Relation(id) = arena[relation].kind else { return false };
        let mut pairs = self.bounds.relations[id.0].upper.rows().iter();
        let set_parts = parts(arena, set);
        let mut types = facts
            .iter()
            .filter_map(|&fact| arena.operands_of(fact, Kind::Subset))
            .filter(|&[part, _]| part == relation);
        self.known_atoms(set).is_some_and(|atoms| pairs.all(|pair| atoms.binary_search(&pair[0]).is_ok()))
            || types.any(|[_, whole]| {
                arena
                    .operands_of(whole, Kind::Product)
                    .is_some_and(|[domain, _]| parts(arena, domain).iter().all(|part| set_parts.contains(part)))
            })
    }
}
