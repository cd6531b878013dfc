//! Minimal and maximal instances, and augmenting.

use std::cell::Cell;
use std::collections::HashSet;

use relfind::{Extremes, Instance, Search, Solver};

use crate::common::structures::{ACYCLIC_DIGRAPHS, SIMPLE_GRAPHS, TREES, is_connected};
use crate::common::{all_instances, brute_force, for_seeds, has_symmetry};
use crate::{Case, free_sets, has};

fn project(case: &Case, instance: &Instance) -> Instance {
    instance.retaining(|relation| case.chosen.contains(relation))
}

/// The values of the chosen relations that no other of `instances` beats.
pub fn unbeaten(
    case: &Case,
    instances: &[Instance],
    beats: impl Fn(&Instance, &Instance) -> bool,
) -> HashSet<Instance> {
    let mut front: Vec<Instance> = Vec::new();
    for value in instances.iter().map(|instance| project(case, instance)) {
        if !front.iter().any(|other| beats(other, &value)) {
            front.retain(|other| !beats(&value, other));
            front.push(value);
        }
    }
    front.into_iter().collect()
}

pub fn listed(extremes: relfind::Result<Extremes>) -> Vec<Instance> {
    extremes.unwrap().map(Result::unwrap).collect()
}

fn assert_lists(case: &Case, found: &[Instance], expected: &HashSet<Instance>) {
    assert!(found.iter().all(|instance| case.instances.contains(instance)), "{}", case.problem);
    assert_eq!(found.len(), expected.len(), "{}", case.problem);
    assert_eq!(&HashSet::from_iter(found.iter().map(|instance| project(case, instance))), expected, "{}", case.problem);
}

#[test]
fn extreme_instances_agree_with_brute_force() {
    let symmetric_with_several = Cell::new(0);
    for_seeds(300, |seed| {
        let mut case = Case::new(seed);
        let minimal = unbeaten(&case, &case.instances, |a, b| case.is_below(a, b));
        let maximal = unbeaten(&case, &case.instances, |a, b| case.is_below(b, a));
        let firsts = [(case.explore().minimal(), &minimal), (case.explore().maximal(), &maximal)];
        for (first, expected) in firsts {
            match first.unwrap().proved().unwrap() {
                Some(first) => assert!(case.instances.contains(&first) && expected.contains(&project(&case, &first))),
                None => assert!(expected.is_empty()),
            }
        }
        let found = listed(case.explore().all_minimal());
        assert_lists(&case, &found, &minimal);
        let found = listed(case.explore().all_maximal());
        assert_lists(&case, &found, &maximal);
        symmetric_with_several.update(|n| n + usize::from(has_symmetry(&case.problem.bounds) && minimal.len() > 1));
    });
    assert!(symmetric_with_several.get() >= 4, "{symmetric_with_several:?}");
}

#[test]
fn augmenting_agrees_with_brute_force() {
    for_seeds(200, |seed| {
        let mut case = Case::new(seed);
        let tuples = case.tuples();
        let Some((relation, tuple)) = case.generator.random.try_pick(tuples) else { return };
        let start = case.generator.random.try_pick(case.instances.clone());
        let start = start.unwrap_or_else(|| case.problem.bounds.least_instance());
        let above = case.instances.iter().filter(|other| case.is_below(&start, other) && has(other, &relation, &tuple));
        let expected = unbeaten(&case, &Vec::from_iter(above.cloned()), |a, b| case.is_below(a, b));
        let found = listed(case.explore().augment(&start, &relation, &tuple));
        assert_lists(&case, &found, &expected);
    });
}

#[test]
fn a_search_is_left_as_it_was() {
    for_seeds(100, |seed| {
        let mut case = Case::new(seed);
        if case.search.is_none() {
            return;
        }
        drop(case.explore().all_minimal().unwrap().next());
        drop(case.explore().maximal().unwrap());
        drop(case.explore().tight_bounds().unwrap());
        let (problem, search) = (case.problem, case.search.as_mut().unwrap());
        let expected = brute_force(&problem.formula, &problem.bounds);
        assert_eq!(search.solve().unwrap().is_sat(), !expected.is_empty());
        assert_eq!(search.instances().unwrap().count(), expected.len());
        for instance in case.generator.random.some_of(5, all_instances(&problem.bounds)) {
            let mut exactly = Vec::new();
            for relation in problem.bounds.relations() {
                let open = search.optional_tuples(relation).unwrap().into_iter();
                exactly.extend(open.map(|(tuple, held)| if has(&instance, relation, &tuple) { held } else { !held }));
            }
            assert_eq!(search.decide(&exactly).unwrap() == relfind::Verdict::Sat, expected.contains(&instance));
        }
        assert!(search.pop().is_err());
    });
}

#[test]
fn symmetry_keeps_no_needless_tuple() {
    let ([p, q], bounds) = free_sets(["P", "Q"], 2);
    let mut search = Search::new(&bounds);
    search.add(q.one() & (p.some() | p.no())).unwrap();
    assert!(search.solve().unwrap().is_sat());
    let minimal = listed(search.explore().all_minimal());
    assert_eq!(minimal.len(), 2);
    assert!(minimal.iter().all(|instance| instance.tuples(&p).unwrap().is_empty()));
}

#[test]
fn tuples_leave_in_groups() {
    let ([p], bounds) = free_sets(["P"], 4);
    let all_or_none = p.no() | p.count().equals(4);
    let size = |finding: relfind::Finding<Instance>| finding.proved().unwrap().unwrap().tuples(&p).unwrap().len();
    assert_eq!(size(Solver::new().explore(&all_or_none, &bounds).minimal().unwrap()), 0);
    assert_eq!(size(Solver::new().explore(&all_or_none, &bounds).maximal().unwrap()), 4);
}

#[test]
fn the_minimal_connected_graphs_are_the_trees() {
    for n in 1..=5 {
        let (graphs, edges) = SIMPLE_GRAPHS.on(n).unwrap();
        let connected = is_connected(&relfind::Expr::univ(), &edges);
        let minimal = listed(Solver::new().explore(graphs.formula, &graphs.bounds).assuming(connected).all_minimal());
        assert_eq!(minimal.len() as u64, TREES.labelled[n - 1]);
        assert!(minimal.iter().all(|tree| tree.tuples(&edges).unwrap().len() == 2 * (n - 1)));
    }
}

#[test]
fn the_maximal_acyclic_digraphs_are_the_total_orders() {
    for n in 1..=5 {
        let (digraphs, _) = ACYCLIC_DIGRAPHS.on(n).unwrap();
        let maximal = listed(Solver::new().explore(digraphs.formula, &digraphs.bounds).all_maximal());
        assert_eq!(maximal.len(), (1..=n).product());
    }
}

#[test]
fn free_tuples_are_added_in_batches() {
    let ([p], bounds) = free_sets(["P"], 5000);
    let mut search = Search::new(&bounds);
    let maximal = search.explore().maximal().unwrap().proved().unwrap().unwrap();
    assert_eq!(maximal.tuples(&p).unwrap().len(), 5000);
    assert!(search.statistics().sat_calls < 50, "{:?}", search.statistics());
}
