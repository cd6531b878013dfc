//! Stops, which never pass for answers, and mistakes, which get errors.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use relfind::sat::{Answer, Backend, Cadical, Failure, Limits, Literal};
use relfind::{Cancel, Error, Finding, Objective, Outcome, Phase, Relation, Search, Solver, Stop, Target};

use crate::common::structures::SIMPLE_GRAPHS;
use crate::common::{brute_force, for_seeds};
use crate::{Case, free_sets};

/// A solver that is cancelled as it starts to solve for the time after `calls`.
fn stopping_after(calls: usize) -> Solver {
    let (cancel, seen) = (Cancel::new(), AtomicUsize::new(0));
    Solver::new().cancel_with(&cancel).on_progress(move |progress| {
        if progress.phase == Phase::Solving && seen.fetch_add(1, Ordering::Relaxed) == calls {
            cancel.cancel();
        }
    })
}

#[test]
fn what_a_stop_leaves_is_sound() {
    let unproved = AtomicUsize::new(0);
    for_seeds(60, |seed| {
        let case = Case::new(seed);
        let instances = brute_force(&case.problem.formula, &case.problem.bounds);
        let explore = || stopping_after(seed as usize % 3).explore(&case.problem.formula, &case.problem.bounds);
        match explore().tight_bounds().unwrap() {
            Finding::Proved(tight) | Finding::Unproved(tight, _) => assert!(instances.iter().all(|i| tight.admit(i))),
            Finding::Unsat => assert!(instances.is_empty()),
            Finding::Stopped(reason) => assert_eq!(reason, Stop::Cancelled),
        }
        match explore().maximal().unwrap() {
            Finding::Unproved(instance, _) => {
                assert!(instances.contains(&instance));
                unproved.fetch_add(1, Ordering::Relaxed);
            }
            Finding::Unsat => assert!(instances.is_empty()),
            _ => {}
        }
        let outcome = explore().which_can_hold([true]).unwrap().remove(0);
        assert!(outcome == Outcome::Stopped(Stop::Cancelled) || outcome.is_unsat() == instances.is_empty());
    });
    assert!(unproved.into_inner() > 2);
}

#[test]
fn a_stopped_optimiser_gives_its_best_so_far() {
    let (graphs, edges) = SIMPLE_GRAPHS.on(24).unwrap();
    let formula = graphs.formula & edges.join(&edges).intersection(&edges).no();
    let limits = [(stopping_after(3), Stop::Cancelled), (Solver::new().conflict_budget(20), Stop::Conflicts)];
    for (solver, expected) in limits {
        let finding = solver.explore(&formula, &graphs.bounds).optimal([Objective::greatest(edges.count())]).unwrap();
        assert_eq!(finding.clone().proved(), Err(Error::Stopped(expected)));
        let best = finding.best().unwrap().unwrap();
        assert!(best.instance.satisfies(&(&formula & edges.count().equals(best.values[0].clone()))).unwrap());
    }
}

/// Each call is far shorter than the timeout, and all together are far longer.
#[test]
fn one_timeout_spans_the_question_and_then_starts_afresh() {
    let ([set], bounds) = free_sets(["S"], 200);
    let slow = Solver::new().on_progress(|_| std::thread::sleep(Duration::from_millis(5)));
    let mut search = slow.timeout(Duration::from_millis(500)).search(&bounds);
    let finding = search.explore().assuming(set.one()).tight_bounds().unwrap();
    assert_eq!(finding.proved().unwrap_err(), Error::Stopped(Stop::Timeout));
    assert!(search.solve_assuming(false).unwrap().is_unsat());
}

#[test]
fn a_stopped_enumeration_says_so_and_the_search_goes_on() {
    let (([set], bounds), cancel) = (free_sets(["S"], 3), Cancel::new());
    let mut search = Solver::new().cancel_with(&cancel).search(&bounds);
    let mut minimal = search.explore().assuming(set.some()).all_minimal().unwrap();
    assert!(minimal.next().unwrap().is_ok());
    cancel.cancel();
    assert_eq!(minimal.next(), Some(Err(Error::Stopped(Stop::Cancelled))));
    assert_eq!(minimal.next(), None);
    drop(minimal);
    cancel.reset();
    assert!(search.solve_assuming(set.no()).unwrap().is_sat());
}

/// A back end with only the methods that all must have: no cores, and no count of conflicts.
#[derive(Default)]
struct Plain(Cadical);

impl Backend for Plain {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.0.add_clause(clause);
    }
    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        self.0.solve(assumptions, limits)
    }
    fn value(&self, literal: Literal) -> bool {
        self.0.value(literal)
    }
}

#[test]
fn a_plain_back_end_optimises_too() {
    let ([set], bounds) = free_sets(["S"], 8);
    let explorer = Solver::new().backend(Plain::default).explore(set.count().le(5), &bounds);
    assert_eq!(
        explorer.optimal([Objective::greatest(set.count())]).unwrap().proved().unwrap().unwrap().values,
        [5.into()]
    );
}

#[test]
fn mistakes_are_errors_and_leave_the_search_alone() {
    let (([set], bounds), stranger) = (free_sets(["S"], 2), Relation::unary("stranger"));
    let (empty, foreign) = (bounds.least_instance(), free_sets(["S"], 3).1.least_instance());
    let mut search = Search::new(&bounds);
    let unbound = |error: Error| assert!(matches!(error, Error::UnboundRelation { .. }), "{error}");
    unbound(search.explore().over([&stranger]).minimal().unwrap_err());
    unbound(search.explore().assuming(stranger.no()).tight_bounds().unwrap_err());
    unbound(search.explore().assuming(false).optimal([Objective::least(stranger.count())]).unwrap_err());
    unbound(search.explore().assuming(false).which_can_hold([stranger.no()]).unwrap_err());
    unbound(search.explore().optimal([Objective::nearest(Target::new(&empty).weigh(&stranger, 2))]).unwrap_err());
    unbound(search.explore().why(&empty, &stranger, [0_usize]).unwrap_err());
    assert!(matches!(search.explore().possible_tuples(&foreign), Err(Error::ForeignUniverse { .. })));
    assert!(matches!(search.explore().optimal([Objective::nearest(&foreign)]), Err(Error::ForeignUniverse { .. })));
    assert!(matches!(search.explore().augment(&empty, &set, [0_usize, 1]), Err(Error::TupleArity { .. })));
    assert!(matches!(search.explore().why(&empty, &set, [0_usize, 1]), Err(Error::TupleArity { .. })));
    assert!(matches!(search.explore().why(&empty, &set, ["nobody"]), Err(Error::UnknownAtom { .. })));
    assert!(matches!(search.explore().assuming(set.some()).why(&empty, &set, [0_usize]), Err(Error::Usage(_))));
    assert_eq!(search.instances().unwrap().count(), 4);
}
