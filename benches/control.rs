//! The delay from a cancel or a deadline to the return of a big solve, with all that it built freed.
//!
//! The worst case matters here and not the mean, so this stops each problem at moments spread over
//! its run, and prints the longest delay for each phase. An argument picks problems by name.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use relfind::{Bounds, Cancel, Expr, Formula, Outcome, Relation, Result, Solver, Technique, Universe};

/// The moments of stopping, in milliseconds from the start.
const MOMENTS: [u64; 9] = [10, 25, 60, 150, 300, 600, 1200, 2400, 4800];

type Build = fn() -> Result<(Formula, Bounds)>;

const PROBLEMS: [(&str, Build); 6] = [
    ("long formula", long_formula),
    ("large bounds", large_bounds),
    ("quantifiers", || graph(130, |r, all| all.forall(|a| all.forall(|b| a.join(r).intersection(b.join(r)).one())))),
    ("join", || graph(150, |r, _| r.join(r).equals(r.transpose()) & r.some())),
    ("closure", || graph(120, |r, all| r.closure().count().equals(all.count() * 7))),
    ("pigeons", pigeons),
];

fn graph(atoms: usize, formula: fn(&Expr, &Expr) -> Formula) -> Result<(Formula, Bounds)> {
    let (r, universe) = (Relation::binary("r"), Universe::new(0..atoms)?);
    Ok((formula(&r, &Expr::univ()), Bounds::new(&universe).at_most(&r, universe.all(2)?)?.clone()))
}

/// Most of the work is in checking and lowering the formula.
fn long_formula() -> Result<(Formula, Bounds)> {
    let (s, universe) = (Relation::unary("s"), Universe::new(0..1000_usize)?);
    let has = |atom: usize| Expr::atom(atom % 1000).is_in(&s);
    let clauses = (0..200_000).map(|index| has(index) | !has(index / 1000) | has(index / 7));
    Ok((Formula::all(clauses), Bounds::new(&universe).at_most(&s, universe.all(1)?)?.clone()))
}

/// Most of the work is in finding and breaking symmetry.
fn large_bounds() -> Result<(Formula, Bounds)> {
    graph(1500, |r, _| r.some())
}

/// Few clauses, and a search that does not end.
fn pigeons() -> Result<(Formula, Bounds)> {
    graph(30, |r, all| {
        let alone = all.forall(|hole| r.join(hole).lone()) & r.join(Expr::atom(0_usize)).no();
        all.forall(|pigeon| pigeon.join(r).some()) & alone
    })
}

/// The phase in which the stop fell and the delay, unless the solve had ended by then.
fn delay(
    solver: Solver,
    problem: &(Formula, Bounds),
    after: Duration,
    by_deadline: bool,
) -> Option<(String, Duration)> {
    let (cancel, reports, due) = (Cancel::new(), Arc::new(Mutex::new(Vec::new())), Instant::now() + after);
    let log = reports.clone();
    let solver = solver.on_progress(move |progress| log.lock().unwrap().push((Instant::now(), progress)));
    let solver = if by_deadline { solver.deadline(due) } else { solver.cancel_with(&cancel) };
    let (stopped, (outcome, returned)) = std::thread::scope(|scope| {
        let worker = scope.spawn(|| (solver.solve(&problem.0, &problem.1).unwrap(), Instant::now()));
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let stopped = if by_deadline { due } else { Instant::now() };
        cancel.cancel();
        (stopped, worker.join().unwrap())
    });
    let last = reports.lock().unwrap().iter().rfind(|(time, _)| *time <= stopped).map(|&(_, progress)| progress);
    let phase = last.map_or("Preparing".into(), |progress| format!("{:?}", progress.phase));
    (matches!(outcome, Outcome::Stopped(_)) || returned > stopped).then(|| (phase, returned - stopped))
}

fn main() -> Result<()> {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let measuring = std::env::args().any(|it| it == "--bench") && !std::env::args().any(|it| it == "--test");
    for (name, build) in PROBLEMS.into_iter().filter(|(name, _)| name.contains(&filter)) {
        let (problem, mut worst) = (build()?, BTreeMap::<String, Duration>::new());
        // Either shortcut would end the solve before it could be stopped.
        let solver = Solver::new().without(Technique::SmallScopes).symmetry_breaking(name != "pigeons");
        for (index, moment) in MOMENTS.into_iter().enumerate().take(if measuring { MOMENTS.len() } else { 1 }) {
            let Some((phase, late)) = delay(solver.clone(), &problem, Duration::from_millis(moment), index % 2 == 0)
            else {
                break;
            };
            let longest = worst.entry(phase).or_default();
            *longest = late.max(*longest);
        }
        for (phase, late) in worst {
            println!("{name:<14}{phase:<11}{:>8.1} ms", late.as_secs_f64() * 1e3);
        }
    }
    Ok(())
}
