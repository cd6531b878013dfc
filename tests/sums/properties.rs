//! On random sums, and with any techniques switched off, every question agrees with brute force.

use std::cell::RefCell;

use relfind::{BigInt, Evaluator, Formula, Objective, Solver, Statistics, Technique, Verdict};

use crate::common::{Problem, Random, brute_force, for_seeds, solver_without};
use crate::generator::Sums;
use crate::reluctant::reluctant_without;

fn solver(random: &mut Random) -> Solver {
    let off = random.techniques_off();
    if random.chance(80) { reluctant_without(&off) } else { solver_without(&off) }
}

/// The statistics of each call, and whether it found an instance.
#[derive(Default)]
struct Calls(RefCell<Vec<(Statistics, bool)>>);

impl Calls {
    #[track_caller]
    fn expect_both_verdicts_with(&self, technique: Technique, least: usize) {
        for verdict in [false, true] {
            let fired = self.0.borrow().iter().filter(|call| call.0.used(technique) && call.1 == verdict).count();
            assert!(fired >= least, "{technique:?} fired in {fired} calls with the verdict {verdict}");
        }
    }
}

#[test]
fn verdicts_and_instances() {
    let calls = Calls::default();
    for_seeds(150, |seed| {
        let mut sums = Sums::new(seed);
        let constraints = Vec::from_iter((0..sums.random.between(1, 6)).map(|_| sums.constraint()));
        let mut others = sums.random.techniques_off();
        others.retain(|other| ![Technique::LinearSearch, Technique::Diagrams].contains(other));
        let (formula, expected) = (&sums.facts & Formula::all(&constraints), sums.solutions(&constraints));
        for off in [&[][..], &[Technique::LinearSearch], &[Technique::LinearSearch, Technique::Diagrams]] {
            let solver = reluctant_without(&[off, &others].concat());
            let (outcome, statistics) = solver.solve_with_statistics(&formula, &sums.bounds).unwrap();
            let found = outcome.decided().unwrap();
            assert!(found.as_ref().map_or(expected.is_empty(), |found| expected.contains(&found)), "without {off:?}");
            assert!(!off.iter().any(|&technique| statistics.used(technique)));
            calls.0.borrow_mut().push((statistics, found.is_some()));
        }
    });
    calls.expect_both_verdicts_with(Technique::LinearSearch, 15);
    calls.expect_both_verdicts_with(Technique::Diagrams, 5);
}

#[test]
fn general_problems_keep_their_verdicts_when_they_look_hard() {
    let calls = Calls::default();
    for_seeds(400, |seed| {
        let Problem { formula, bounds } = Problem::from_seed(seed);
        let (outcome, statistics) = reluctant_without(&[]).solve_with_statistics(&formula, &bounds).unwrap();
        let found = outcome.decided().unwrap();
        match &found {
            Some(instance) => assert_eq!(instance.satisfies(&formula), Ok(true)),
            None => assert!(brute_force(&formula, &bounds).is_empty()),
        }
        calls.0.borrow_mut().push((statistics, found.is_some()));
    });
    assert!(calls.0.borrow().iter().any(|call| call.0.used(Technique::LinearSearch)));
}

#[test]
fn counts() {
    for_seeds(60, |seed| {
        let mut sums = Sums::new(seed);
        let constraint = sums.constraint();
        let count = solver(&mut sums.random).count(&sums.facts & &constraint, &sums.bounds);
        assert_eq!(count, Ok(sums.solutions(&[constraint]).len().into()));
    });
}

#[test]
fn failed_assumptions_are_a_core_as_constraints_come_and_go() {
    let calls = Calls::default();
    for_seeds(60, |seed| {
        let mut sums = Sums::new(seed);
        let mut search = solver(&mut sums.random).search(&sums.bounds);
        search.add(&sums.facts).unwrap();
        let mut levels = vec![Vec::new()];
        for _ in 0..6 {
            match sums.random.below(5) {
                0 => {
                    search.push();
                    levels.push(Vec::new());
                }
                1 if levels.len() > 1 => {
                    search.pop().unwrap();
                    levels.pop();
                }
                2 => {
                    let constraint = sums.constraint();
                    search.add(&constraint).unwrap();
                    levels.last_mut().unwrap().push(constraint);
                }
                _ => {}
            }
            let assumed = Vec::from_iter((0..sums.random.between(1, 4)).map(|_| {
                let formula = if sums.random.chance(30) { sums.choice() } else { sums.constraint() };
                let is_exact = sums.random.chance(50);
                (if is_exact { search.proposition(&formula) } else { search.selector(&formula) }.unwrap(), formula)
            }));
            let verdict = search.decide(&Vec::from_iter(assumed.iter().map(|it| it.0))).unwrap();
            let needed = assumed.iter().filter(|it| verdict == Verdict::Sat || search.failed(it.0));
            let needed = Vec::from_iter(needed.map(|it| it.1.clone()).chain(levels.concat()));
            match search.instance() {
                Some(instance) => assert!(verdict == Verdict::Sat && sums.solutions(&needed).contains(&&instance)),
                None => assert!(verdict == Verdict::Unsat && sums.solutions(&needed).is_empty()),
            }
            calls.0.borrow_mut().push((search.statistics(), verdict == Verdict::Sat));
        }
    });
    calls.expect_both_verdicts_with(Technique::LinearSearch, 30);
}

#[test]
fn optima() {
    for_seeds(60, |seed| {
        let mut sums = Sums::new(seed);
        let (constraint, costs) = (sums.constraint(), [sums.integer(), sums.integer()]);
        let explorer = solver(&mut sums.random).explore(&sums.facts & &constraint, &sums.bounds);
        let found = explorer.optimal(costs.iter().map(Objective::least)).unwrap().proved().unwrap();
        let values =
            |instance| Vec::<BigInt>::from_iter(costs.iter().map(|it| Evaluator::new(instance).integer(it).unwrap()));
        assert_eq!(found.map(|found| found.values), sums.solutions(&[constraint]).into_iter().map(values).min());
    });
}
