//! Answers found by trying everything, with no part of the solver.

use relfind::{Bounds, Formula, Instance, Relation, TupleSet};

/// Every instance within `bounds` that satisfies `formula`, by the evaluator.
pub fn brute_force(formula: &Formula, bounds: &Bounds) -> Vec<Instance> {
    all_instances(bounds).into_iter().filter(|instance| instance.satisfies(formula).unwrap()).collect()
}

/// Every instance within `bounds`.
pub fn all_instances(bounds: &Bounds) -> Vec<Instance> {
    let mut instances = vec![bounds.least_instance()];
    for relation in bounds.relations() {
        let values = values(relation, bounds);
        let with = |instance: &Instance, value| {
            let mut instance = instance.clone();
            instance.set(relation, value).unwrap();
            instance
        };
        instances = instances.iter().flat_map(|instance| values.iter().map(|value| with(instance, value))).collect();
    }
    instances
}

fn values(relation: &Relation, bounds: &Bounds) -> Vec<TupleSet> {
    let (lower, upper) = (bounds.lower(relation).unwrap(), bounds.upper(relation).unwrap());
    let mut values = vec![lower.clone()];
    for tuple in upper.difference(lower).unwrap().iter() {
        let single = upper.filter(|other| *other == tuple);
        values.extend(Vec::from_iter(values.iter().map(|value| value.union(&single).unwrap())));
    }
    values
}

/// Whether swapping some two atoms leaves the bounds as they are, and yet moves a free tuple.
pub fn has_symmetry(bounds: &Bounds) -> bool {
    let universe = bounds.universe();
    let is_tied = |index| bounds.integers().any(|(_, atom)| universe.index_of(atom.clone()) == Some(index));
    let swaps = (0..universe.size()).flat_map(|high| (0..high).map(move |low| (low, high)));
    swaps.filter(|&(low, high)| !is_tied(low) && !is_tied(high)).any(|(low, high)| {
        let moves = |atom| atom == low || atom == high;
        let image = |atom| if moves(atom) { low + high - atom } else { atom };
        let is_fixed = |set: &TupleSet| {
            let images = set.iter().map(|tuple| Vec::from_iter(tuple.indices().map(image)));
            universe.tuples_by_index(set.arity(), images).unwrap() == *set
        };
        let all =
            || bounds.relations().map(|relation| (bounds.lower(relation).unwrap(), bounds.upper(relation).unwrap()));
        all().all(|(lower, upper)| is_fixed(lower) && is_fixed(upper))
            && all().any(|(lower, upper)| upper.difference(lower).unwrap().iter().any(|free| free.indices().any(moves)))
    })
}

/// How many tuples the bounds of these relations leave open.
pub fn free_tuples<'a>(relations: impl IntoIterator<Item = &'a Relation>, bounds: &Bounds) -> usize {
    relations.into_iter().map(|it| bounds.upper(it).unwrap().len() - bounds.lower(it).unwrap().len()).sum()
}
