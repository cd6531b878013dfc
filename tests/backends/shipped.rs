//! Each back end of the crate conforms, and gives the solver the answers of brute force.

use relfind::sat::{Backend, conformance};
use relfind::{Formula, Instance, Outcome, Solver};

use crate::common::structures::PARTIAL_ORDERS;
use crate::common::{Generator, Problem, brute_force, for_seeds};

fn expect_answer(outcome: Outcome, expected: &[Instance], problem: &Problem) {
    match outcome.decided().unwrap() {
        Some(instance) => assert!(expected.contains(&instance), "no instance:\n{instance}\n{problem}"),
        None => assert!(expected.is_empty(), "wrongly unsatisfiable:\n{problem}"),
    }
}

/// Counting takes a call for each instance, so it is left out past `most_counted`.
fn agrees_with_brute_force<B: Backend + 'static>(make: fn() -> B, cases: u32, most_counted: usize) {
    let solver = Solver::new().verify(false).backend(make);
    for_seeds(cases, |seed| {
        let mut generator = Generator::new(seed);
        let problem = generator.problem();
        let Problem { formula, bounds } = &problem;
        let expected = brute_force(formula, bounds);
        expect_answer(solver.solve(formula, bounds).unwrap(), &expected, &problem);
        if expected.len() <= most_counted {
            assert_eq!(solver.count(formula, bounds), Ok(expected.len().into()), "{problem}");
        }
        let mut search = solver.search(bounds);
        search.add(formula).unwrap();
        for assumption in [generator.first_order_formula(), generator.first_order_formula(), Formula::from(true)] {
            let left = Vec::from_iter(expected.iter().filter(|one| one.satisfies(&assumption).unwrap()).cloned());
            expect_answer(search.solve_assuming(assumption).unwrap(), &left, &problem);
        }
    });
}

#[test]
fn the_default_solver_has_a_back_end() {
    let (Problem { formula, bounds }, _) = PARTIAL_ORDERS.on(5).unwrap();
    assert_eq!(Solver::new().count(formula, &bounds), Ok(PARTIAL_ORDERS.labelled[4].into()));
}

#[cfg(feature = "cadical")]
#[test]
fn cadical_conforms() {
    assert_eq!(conformance::check(relfind::sat::Cadical::default), Ok(()));
}

#[cfg(feature = "cadical")]
#[test]
fn cadical_agrees_with_brute_force() {
    agrees_with_brute_force(relfind::sat::Cadical::default, 100, usize::MAX);
}

#[cfg(feature = "batsat")]
#[test]
fn batsat_conforms() {
    assert_eq!(conformance::check(relfind::sat::Batsat::default), Ok(()));
}

#[cfg(feature = "batsat")]
#[test]
fn batsat_agrees_with_brute_force() {
    agrees_with_brute_force(relfind::sat::Batsat::default, 400, usize::MAX);
}

#[cfg(feature = "external")]
mod program {
    use relfind::sat::External;

    use super::*;
    use crate::programs::is_installed;

    #[test]
    fn conforms_on_standard_input() {
        if is_installed("cadical") {
            assert_eq!(conformance::check(|| External::new("cadical")), Ok(()));
        }
    }

    #[test]
    fn the_other_documented_solvers_conform() {
        for program in ["minisat", "picosat", "cryptominisat5"].into_iter().filter(|program| is_installed(program)) {
            assert_eq!(conformance::check(move || External::new(program)), Ok(()), "{program}");
        }
    }

    #[test]
    fn conforms_on_a_file() {
        if is_installed("cadical") {
            assert_eq!(conformance::check(|| External::new("cadical").args(["-q"]).file_argument("")), Ok(()));
        }
    }

    #[test]
    fn agrees_with_brute_force_too() {
        if is_installed("cadical") {
            agrees_with_brute_force(|| External::new("cadical"), 80, 10);
        }
    }
}
