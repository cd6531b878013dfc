//! Possible tuples, tight bounds, and which formulas can be true.

use relfind::{Outcome, Search};

use crate::common::for_seeds;
use crate::{Case, free_sets, has};

#[test]
fn possible_tuples_agree_with_brute_force() {
    for_seeds(250, |seed| {
        let mut case = Case::new(seed);
        let start = case.generator.random.try_pick(case.instances.clone()).filter(|_| case.generator.random.chance(75));
        let start = start.unwrap_or_else(|| case.problem.bounds.least_instance());
        let above = Vec::from_iter(case.instances.iter().filter(|other| case.is_below(&start, other)));
        let mut expected = case.tuples();
        expected.retain(|(r, tuple)| !has(&start, r, tuple) && above.iter().any(|other| has(other, r, tuple)));
        let expected = (!above.is_empty()).then_some(expected);
        assert_eq!(case.explore().possible_tuples(&start).unwrap().proved().unwrap(), expected, "{}", case.problem);
    });
}

#[test]
fn tight_bounds_agree_with_brute_force() {
    for_seeds(250, |seed| {
        let mut case = Case::new(seed);
        let tight = case.explore().tight_bounds().unwrap().proved().unwrap();
        assert_eq!(tight.is_none(), case.instances.is_empty());
        let (Some(tight), bounds) = (tight, &case.problem.bounds) else { return };
        for relation in bounds.relations() {
            let (mut lower, mut upper) =
                (bounds.lower(relation).unwrap().clone(), bounds.upper(relation).unwrap().clone());
            if case.chosen.contains(relation) {
                lower = upper.filter(|tuple| case.instances.iter().all(|instance| has(instance, relation, tuple)));
                upper = upper.filter(|tuple| case.instances.iter().any(|instance| has(instance, relation, tuple)));
            }
            assert_eq!(
                (tight.lower(relation), tight.upper(relation)),
                (Some(&lower), Some(&upper)),
                "{}",
                case.problem
            );
        }
    });
}

#[test]
fn which_formulas_can_hold_agrees_with_brute_force() {
    for_seeds(250, |seed| {
        let mut case = Case::new(seed);
        let formulas = Vec::from_iter((0..case.generator.random.below(7)).map(|_| case.generator.constraint()));
        let outcomes = case.explore().which_can_hold(&formulas).unwrap();
        assert_eq!(outcomes.len(), formulas.len());
        for (formula, outcome) in formulas.iter().zip(outcomes) {
            match outcome {
                Outcome::Sat(example) => {
                    assert!(case.instances.contains(&example) && example.satisfies(formula).unwrap())
                }
                Outcome::Unsat => assert!(!case.instances.iter().any(|other| other.satisfies(formula).unwrap())),
                Outcome::Stopped(reason) => panic!("stopped: {reason}"),
            }
        }
    });
}

#[test]
fn symmetry_hides_no_possible_tuple() {
    let ([q], bounds) = free_sets(["Q"], 2);
    let mut search = Search::new(&bounds);
    search.add(q.lone()).unwrap();
    let empty = search.explore().minimal().unwrap().proved().unwrap().unwrap();
    assert_eq!(search.explore().possible_tuples(&empty).unwrap().proved().unwrap().unwrap().len(), 2);
}
