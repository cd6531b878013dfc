//! Stopping a search, watching it, and running many at once. A stop is never an answer.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use relfind::sat::Answer;
use relfind::{
    Bounds, Cancel, CoreOptions, Diagnosis, Error, Formula, Instances, Outcome, Phase, Relation, Result, Search,
    Solver, Stop, Technique,
};

use crate::common::structures::{PARTIAL_ORDERS, SEMIGROUPS};
use crate::fixtures::{free, pigeons, plain_solver};

/// Asks about too many pigeons in every way.
fn expect_stop(solver: Solver, stop: Stop) {
    let (solver, problem) = (solver.symmetry_breaking(false), pigeons(20));
    let (formula, bounds) = (&problem.formula, &problem.bounds);
    assert_eq!(solver.solve(formula, bounds), Ok(Outcome::Stopped(stop.clone())));
    assert_eq!(solver.search(bounds).solve_assuming(formula), Ok(Outcome::Stopped(stop.clone())));
    assert_eq!(solver.diagnose(formula, bounds, CoreOptions::new()), Ok(Diagnosis::Stopped(stop.clone())));
    assert_eq!(solver.count(formula, bounds), Err(stop.clone().into()));
    assert_eq!(solver.instances(formula, bounds).and_then(|mut all| all.next().transpose()), Err(stop.into()));
}

#[test]
fn every_limit_gives_its_own_stop() {
    expect_stop(Solver::new().timeout(Duration::from_millis(30)), Stop::Timeout);
    expect_stop(Solver::new().timeout(Duration::ZERO), Stop::Timeout);
    expect_stop(Solver::new().deadline(Instant::now() + Duration::from_millis(30)), Stop::Timeout);
    expect_stop(Solver::new().conflict_budget(50).timeout(Duration::MAX), Stop::Conflicts);
    let cancel = Cancel::new();
    cancel.cancel();
    expect_stop(Solver::new().cancel_with(&cancel).cancel_with(&Cancel::new()), Stop::Cancelled);
}

#[test]
fn a_failing_back_end_gives_a_stop() {
    expect_stop(plain_solver(|| Some(Err("out of licences".into()))), Stop::Backend("out of licences".into()));
    expect_stop(plain_solver(|| Some(Ok(Answer::Unknown))), Stop::Backend("it gave up".into()));
    let problem = pigeons(3);
    let (formula, bounds) = (&problem.formula, &problem.bounds);
    let lying = plain_solver(|| Some(Ok(Answer::Sat))).verify(true);
    assert!(matches!(lying.solve(formula, bounds), Err(Error::Unsound(_))));
    assert!(matches!(lying.diagnose(formula, bounds, CoreOptions::new()), Err(Error::Unsound(_))));
    assert!(matches!(plain_solver(|| None).conflict_budget(9).solve(formula, bounds), Err(Error::Usage(_))));
}

#[test]
fn another_thread_cancels_and_the_search_goes_on() -> Result<()> {
    let (problem, cancel, (sender, phases)) = (pigeons(20), Cancel::new(), mpsc::channel());
    let solver = Solver::new().symmetry_breaking(false).cancel_with(&cancel);
    let mut search = solver.on_progress(move |progress| sender.send(progress.phase).unwrap()).search(&problem.bounds);
    search.push();
    search.add(&problem.formula)?;
    let worker = std::thread::spawn(move || (search.solve(), search));
    assert!(phases.iter().any(|phase| phase == Phase::Solving));
    std::thread::sleep(Duration::from_millis(20));
    cancel.cancel();
    let (outcome, mut search) = worker.join().unwrap();
    assert_eq!((outcome?, search.instance()), (Outcome::Stopped(Stop::Cancelled), None));
    cancel.reset();
    search.pop()?;
    assert!(search.solve_assuming(problem.nest.some())?.is_sat());
    Ok(())
}

#[test]
fn small_conflict_budgets_add_up_to_an_answer() -> Result<()> {
    let problem = pigeons(6);
    let mut search = Solver::new().symmetry_breaking(false).conflict_budget(20).search(&problem.bounds);
    search.add(&problem.formula)?;
    let stops = (0..10_000).take_while(|_| search.solve() == Ok(Outcome::Stopped(Stop::Conflicts))).count();
    assert!(stops > 1 && search.solve()?.is_unsat() && search.statistics().conflicts >= 20);
    Ok(())
}

#[test]
fn a_translation_resumes_from_any_interruption() -> Result<()> {
    let (problem, below) = PARTIAL_ORDERS.on(24)?;
    let mut interrupted = Vec::new();
    for report in 0.. {
        let (cancel, reports, phase) = (Cancel::new(), AtomicUsize::new(0), Arc::new(Mutex::new(None)));
        let (handle, noted) = (cancel.clone(), phase.clone());
        let solver = Solver::new().verify(true).cancel_with(&cancel).on_progress(move |progress| {
            if reports.fetch_add(1, Ordering::Relaxed) == report * report {
                *noted.lock().unwrap() = Some(progress.phase);
                handle.cancel();
            }
        });
        let mut search =
            solver.without(Technique::SmallScopes).without(Technique::LinearSearch).search(&problem.bounds);
        search.add(&problem.formula & below.count().ge(30))?;
        let outcome = search.solve()?;
        let Some(phase) = *phase.lock().unwrap() else { break };
        assert_eq!(outcome, Outcome::Stopped(Stop::Cancelled));
        interrupted.push(phase);
        cancel.reset();
        assert!(search.solve()?.is_sat());
        assert!(search.solve_assuming(!below.join(&below).is_in(&below))?.is_unsat());
    }
    assert!(interrupted.contains(&Phase::Grounding) && interrupted.contains(&Phase::Encoding), "{interrupted:?}");
    Ok(())
}

#[test]
fn a_stopped_enumeration_ends_in_an_error() -> Result<()> {
    let ((problem, _), cancel) = (SEMIGROUPS.on(3)?, Cancel::new());
    let mut instances = Solver::new().cancel_with(&cancel).instances(&problem.formula, &problem.bounds)?;
    instances.next().unwrap()?;
    cancel.cancel();
    assert_eq!(Vec::from_iter(instances), [Err(Stop::Cancelled.into())]);

    let broken = Arc::new(AtomicBool::new(false));
    let seen = broken.clone();
    let solver = plain_solver(move || seen.load(Ordering::Relaxed).then(|| Err("gone".into())));
    let mut instances = solver.instances(&problem.formula, &problem.bounds)?;
    instances.next().unwrap()?;
    broken.store(true, Ordering::Relaxed);
    assert_eq!(instances.last(), Some(Err(Stop::Backend("gone".into()).into())));
    Ok(())
}

#[test]
fn progress_follows_the_phases_and_ends_at_the_statistics() -> Result<()> {
    let ((problem, _), (sender, reports)) = (PARTIAL_ORDERS.on(40)?, mpsc::channel());
    let solver = Solver::new().on_progress(move |progress| sender.send(progress).unwrap());
    let mut search = solver
        .symmetry_breaking(false)
        .without(Technique::SmallScopes)
        .without(Technique::OnDemand)
        .search(&problem.bounds);
    assert!(search.solve_assuming(&problem.formula)?.is_sat());
    let (reports, statistics) = (Vec::from_iter(reports.try_iter()), search.statistics());
    let phases = Vec::from_iter(reports.chunk_by(|a, b| a.phase == b.phase).map(|run| run[0].phase));
    assert_eq!(phases, [Phase::Grounding, Phase::Encoding, Phase::Solving]);
    assert!(reports.len() > 3 && reports.is_sorted_by(|a, b| a.gates <= b.gates && a.clauses <= b.clauses));
    let last = reports[reports.len() - 1];
    assert_eq!((last.variables, last.clauses), (statistics.variables, statistics.clauses));
    Ok(())
}

#[test]
fn statistics_say_which_label_costs_most() -> Result<()> {
    let r = Relation::binary("r");
    let formula = r.some().labelled("cheap") & r.join(&r).is_in(&r).labelled("dear") & !r.equals(r.transpose());
    let mut search = Solver::new().without(Technique::SmallScopes).search(&free(8, &[&r]));
    search.add(formula)?;
    assert!(search.solve()?.is_sat());
    let statistics = search.statistics();
    let [(first, most), (second, least)] = &statistics.clauses_by_label[..] else { panic!("{statistics:?}") };
    assert_eq!((first.as_str(), second.as_str(), *least), ("dear", "cheap", 1));
    assert!(*most >= 8 * 7 * 7 && most + least < statistics.clauses, "{statistics:?}");
    Ok(())
}

#[test]
fn threads_share_formulas_and_get_the_same_answers() -> Result<()> {
    fn shared<T: Send + Sync>() {}
    fn sent<T: Send>() {}
    shared::<(Solver, Formula, Bounds, Cancel, Outcome, Diagnosis, Error)>();
    sent::<(Search, Instances)>();

    let ((problem, below), solver) = (PARTIAL_ORDERS.on(4)?, Solver::new());
    let formula = &problem.formula & below.count().equals(7);
    let answers = || (solver.count(&problem.formula, &problem.bounds), solver.solve(&formula, &problem.bounds));
    let expected = (Ok(PARTIAL_ORDERS.labelled[3].into()), answers().1);
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(answers(), expected)));
        }
    });
    Ok(())
}
