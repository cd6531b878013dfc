//! The random problems must be worth testing on: varied, symmetric, and neither all true nor all false.

use std::collections::BTreeMap;

use relfind::Technique;

use crate::common::{Generator, Problem, all_instances, brute_force, has_symmetry, shrink};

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

#[test]
fn a_planted_failure_shrinks_to_what_it_needs() {
    let culprit = Technique::ALL[1];
    let reports = (0..).filter_map(|seed| {
        let report = shrink(|| {
            let mut generator = Generator::new(seed);
            let (text, off) = (generator.problem().formula.to_string(), generator.random.techniques_off());
            assert!(!(text.contains('^') && off.contains(&culprit)), "planted");
        })?;
        Some((Problem::from_seed(seed).formula.to_string().len(), report))
    });
    let (mut before, mut after) = (0, 0);
    for (length, report) in reports.take(5) {
        let formula = report.lines().find_map(|line| line.strip_prefix("formula: ")).unwrap();
        assert!(formula.contains('^') && report.ends_with("planted"), "{report}");
        assert!(report.contains(&format!("without: [{culprit:?}]")), "{report}");
        (before, after) = (before + length, after + formula.len());
    }
    assert!(after < before / 3, "from {before} characters to {after}");
}
