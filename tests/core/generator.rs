//! The random problems must be worth testing on: varied, symmetric, and neither all true nor all false.

use std::collections::BTreeMap;

use crate::common::{Generator, Problem, all_instances, brute_force, has_symmetry};

const PROBLEMS: usize = 800;

fn problems() -> impl Iterator<Item = Problem> {
    (0..PROBLEMS as u64).map(Problem::from_seed)
}

#[test]
fn both_verdicts_are_common_and_most_formulas_matter() {
    let (mut unsatisfiable, mut contingent) = (0, 0);
    for Problem { formula, bounds } in problems() {
        let (found, all) = (brute_force(&formula, &bounds).len(), all_instances(&bounds).len());
        assert!(all <= 1 << 12);
        unsatisfiable += usize::from(found == 0);
        contingent += usize::from(0 < found && found < all);
    }
    assert!(unsatisfiable > PROBLEMS / 8, "{unsatisfiable} are unsatisfiable");
    assert!(contingent > PROBLEMS / 2, "{contingent} have some instances but not all");
}

#[test]
fn bounds_with_and_without_symmetry_are_common() {
    let symmetric = problems().filter(|problem| has_symmetry(&problem.bounds)).count();
    assert!((PROBLEMS / 2..PROBLEMS * 7 / 8).contains(&symmetric), "{symmetric} are symmetric");
}

#[test]
fn every_operator_and_kind_of_fact_occurs() {
    let mut uses = BTreeMap::from_iter(Generator::rules().map(|rule| (rule, 0)));
    assert_eq!(uses.len(), Generator::rules().count(), "two rules share a name");
    for seed in 0..PROBLEMS as u64 {
        let mut generator = Generator::new(seed);
        generator.problem();
        generator.rules_used().for_each(|rule| *uses.get_mut(rule).unwrap() += 1);
    }
    uses.retain(|_, uses| *uses < 3);
    assert!(uses.is_empty(), "too rare: {uses:?}");
}

#[test]
fn a_seed_always_gives_the_same_problem() {
    assert!(problems().zip(problems()).all(|(first, again)| first.to_string() == again.to_string()));
}
