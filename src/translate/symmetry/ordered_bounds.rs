//! Lays asserted orders and acyclic relations along the atoms' own order, by narrowing their bounds.
//!
//! Any instance can be permuted so that, within a class, a chain visits the atoms in order, or the
//! edges of an acyclic relation all lead to later atoms. That uses up the class's symmetry.

use super::implied_orders::{ImpliedOrder, implied_orders};
use super::layers::{SortedPartition, classes_within};
use super::{ClassId, Partition};
use crate::logic::bounds::{AtomId, Bound, Bounds, Rows, TupleSet};
use crate::translate::lower::{Arena, Kind, Ref, RelationId};
use crate::translate::scope::{Premises, Scope};
use crate::translate::technique::{Switchboard, Technique};

pub(crate) fn lay_out_orders(premises: &mut Premises) {
    let Premises { arena, facts, scope: Scope { bounds, partition, layers, .. }, switchboard, relied_on } = premises;
    if partition.symmetric_classes().next().is_none() {
        return;
    }
    let relation = |node: Ref| if let Kind::Relation(relation) = arena[node].kind { Some(relation) } else { None };
    let mut sorted = SortedPartition::new(arena, bounds, partition, switchboard);
    for &fact in *facts {
        if let Some([_, next, set]) = arena.operands_of(fact, Kind::TotalOrder)
            && let Some(id) = relation(next)
            && (Layout { arena, bounds, partition: sorted.of(next), switchboard }).chain(id, set)
        {
            relied_on.push(fact);
        }
    }
    for ImpliedOrder { relation: order, evidence, starts } in implied_orders(arena, facts) {
        let Some(id) = relation(order) else { continue };
        let mut layout = Layout { arena, bounds, partition: sorted.of(order), switchboard };
        let starts = starts.into_iter().map(|set| layout.starts_within(order, set, facts));
        if let Some(types) = starts.collect::<Option<Vec<_>>>()
            && layout.spend(id, |_, from, to| from <= to)
        {
            relied_on.extend(types.into_iter().flatten().chain(evidence));
        }
    }
    let acyclic = facts.iter().filter_map(|&fact| Some((fact, arena.operands_of(fact, Kind::Acyclic)?)));
    for (fact, [closure, set]) in acyclic.clone() {
        let mut layout = Layout { arena, bounds, partition: sorted.of(closure), switchboard };
        // A cycle of these relations would pass through `set`, where the fact forbids it.
        let covered = |part: Ref| Some((relation(part)?, layout.starts_within(part, set, facts)?.unwrap_or(fact)));
        let (relations, types): (Vec<RelationId>, Vec<Ref>) =
            arena.parts(arena[closure].operands[0]).into_iter().filter_map(covered).unzip();
        let classes = layout.narrow(&relations, |_, from, to| from < to);
        if !classes.is_empty() {
            sorted.ascend(fact, closure, &classes);
            relied_on.extend(types.into_iter().chain([fact]));
        }
    }
    // Any other expression has no bounds to narrow, so grounding asserts its ascent.
    for (fact, [closure, _]) in acyclic {
        let classes = classes_within(arena, bounds, sorted.of(closure), arena[closure].operands[0]);
        if !classes.is_empty() && switchboard.fire(Technique::Ascents) {
            sorted.ascend(fact, closure, &classes);
            relied_on.push(fact);
        }
    }
    *layers = sorted.finish(partition);
}

struct Layout<'a> {
    arena: &'a Arena,
    bounds: &'a mut Bounds,
    partition: &'a mut Partition,
    switchboard: &'a mut Switchboard,
}

impl Layout<'_> {
    fn chain(&mut self, next: RelationId, set: Ref) -> bool {
        let only_class = self.arena.known_atoms(set, self.bounds).filter(|atoms| {
            atoms.first().is_some_and(|&first| self.partition.members(self.partition.class_of(first)) == *atoms)
        });
        let only_class = only_class.map(|atoms| Rows::from_sorted(2, atoms.windows(2)));
        let are_neighbours = |members: &[AtomId], from, to| {
            members.binary_search(&from).is_ok_and(|index| members.get(index + 1) == Some(&to))
        };
        let narrowed = self.spend(next, are_neighbours);
        let Bound { lower, upper } = &mut self.bounds.relations[next.0];
        if let Some(links) = only_class.filter(|links| narrowed && links.iter().all(|link| upper.rows().contains(link)))
        {
            *lower = TupleSet::new(upper.universe(), lower.rows().combine(&links, |old, new| old || new));
        }
        narrowed
    }

    /// Narrows one relation, and leaves no symmetry in the classes where that takes effect. Says whether there are any.
    fn spend(&mut self, relation: RelationId, keep: impl Fn(&[AtomId], AtomId, AtomId) -> bool) -> bool {
        let classes = self.narrow(&[relation], keep);
        let atoms: Vec<AtomId> = classes.iter().flat_map(|&class| self.partition.members(class)).copied().collect();
        self.partition.isolate(atoms);
        !classes.is_empty()
    }

    /// Keeps, of the relations' pairs within any one class, those that `keep(members, from, to)`.
    /// Returns the classes, which are none if a lower bound has such a pair: there is then no instance.
    fn narrow(&mut self, relations: &[RelationId], keep: impl Fn(&[AtomId], AtomId, AtomId) -> bool) -> Vec<ClassId> {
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
            return Vec::new();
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
        classes
    }

    /// If every pair is known to start in `set`: the fact `relation in a -> b` that shows it, unless the bounds do.
    fn starts_within(&self, relation: Ref, set: Ref, facts: &[Ref]) -> Option<Option<Ref>> {
        let arena = self.arena;
        let Kind::Relation(id) = arena[relation].kind else { return None };
        let mut pairs = self.bounds.relations[id.0].upper.rows().iter();
        if arena
            .known_atoms(set, self.bounds)
            .is_some_and(|atoms| pairs.all(|pair| atoms.binary_search(&pair[0]).is_ok()))
        {
            return Some(None);
        }
        let set_parts = arena.parts(set);
        let is_type = |&fact: &Ref| {
            let whole = arena.operands_of(fact, Kind::Subset).filter(|&[part, _]| part == relation);
            let product = whole.and_then(|[_, whole]| arena.operands_of(whole, Kind::Product));
            product.is_some_and(|[domain, _]| arena.parts(domain).iter().all(|part| set_parts.contains(part)))
        };
        facts.iter().copied().find(is_type).map(Some)
    }
}
