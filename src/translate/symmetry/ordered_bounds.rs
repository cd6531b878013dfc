//! Lays asserted orders and acyclic relations along the atoms' own order, by narrowing their bounds.
//!
//! Any instance can be permuted so that, within a class, a chain visits the atoms in order, or the
//! edges of an acyclic relation all lead to later atoms. That uses up the class's symmetry.

use super::{ClassId, Partition};
use crate::logic::bounds::{AtomId, Bound, Bounds, Rows, TupleSet};
use crate::translate::lower::{Arena, Kind, Ref, RelationId};
use crate::translate::scope::{Premises, Scope};
use crate::translate::technique::{Switchboard, Technique};

pub(crate) fn lay_out_orders(premises: &mut Premises) {
    let Premises { arena, facts, scope: Scope { bounds, partition }, switchboard, relied_on } = premises;
    let relation = |node: Ref| if let Kind::Relation(relation) = arena[node].kind { Some(relation) } else { None };
    let mut layout = Layout { arena, bounds, partition, switchboard };
    for &fact in *facts {
        if let Some([_, next, set]) = arena.operands_of(fact, Kind::TotalOrder)
            && relation(next).is_some_and(|next| layout.chain(next, set))
        {
            relied_on.push(fact);
        }
    }
    for &fact in *facts {
        let Some([closure, set]) = arena.operands_of(fact, Kind::Acyclic) else { continue };
        // A cycle of these relations would pass through `set`, where the fact forbids it.
        let covered = |part: Ref| Some((relation(part)?, layout.starts_within(part, set, facts)?.unwrap_or(fact)));
        let (relations, types): (Vec<RelationId>, Vec<Ref>) =
            parts(arena, arena[closure].operands[0]).into_iter().filter_map(covered).unzip();
        if layout.narrow(&relations, |_, from, to| from < to) {
            relied_on.extend(types.into_iter().chain([fact]));
        }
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
    fn chain(&mut self, next: RelationId, set: Ref) -> bool {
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
        narrowed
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

    /// If every pair is known to start in `set`: the fact `relation in a -> b` that shows it, unless the bounds do.
    fn starts_within(&self, relation: Ref, set: Ref, facts: &[Ref]) -> Option<Option<Ref>> {
        let arena = self.arena;
        let Kind::Relation(id) = arena[relation].kind else { return None };
        let mut pairs = self.bounds.relations[id.0].upper.rows().iter();
        if self.known_atoms(set).is_some_and(|atoms| pairs.all(|pair| atoms.binary_search(&pair[0]).is_ok())) {
            return Some(None);
        }
        let set_parts = parts(arena, set);
        let is_type = |&fact: &Ref| {
            let whole = arena.operands_of(fact, Kind::Subset).filter(|&[part, _]| part == relation);
            let product = whole.and_then(|[_, whole]| arena.operands_of(whole, Kind::Product));
            product.is_some_and(|[domain, _]| parts(arena, domain).iter().all(|part| set_parts.contains(part)))
        };
        facts.iter().copied().find(is_type).map(Some)
    }
}
