//! Each stage from text to answer, on one problem that is mostly data and one that is mostly search.
//! Run with `cargo bench --bench stages`.
#![allow(missing_docs, reason = "criterion generates undocumented items")]

mod problems;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use relfind::kodkodi::{self, Problem};
use relfind::{Phase, Search, Solver, Technique};

/// The time that one solve spends in `phase`.
fn time_in(phase: Phase, problem: &Problem) -> Duration {
    let changes = Arc::new(Mutex::new(Vec::new()));
    let log = changes.clone();
    let solver = Solver::new()
        .without(Technique::SmallScopes)
        .on_progress(move |progress| log.lock().unwrap().push((progress.phase, Instant::now())));
    solver.solve(&problem.formula, &problem.bounds).unwrap().decided().unwrap();
    let mut changes = changes.lock().unwrap();
    changes.push((phase, Instant::now()));
    changes.windows(2).filter(|pair| pair[0].0 == phase).map(|pair| pair[1].1 - pair[0].1).sum()
}

fn stages(criterion: &mut Criterion) {
    for (name, generate, size) in
        [("packages", problems::packages as fn(_) -> _, 800), ("file moves", problems::file_moves, 12)]
    {
        let problem: Problem = generate(size).unwrap();
        let (Problem { formula, bounds, .. }, text) = (&problem, kodkodi::write(&problem).unwrap());
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).measurement_time(Duration::from_secs(1));
        group.bench_function("build", |bencher| bencher.iter(|| generate(size).unwrap()));
        group.bench_function("write", |bencher| bencher.iter(|| kodkodi::write(&problem).unwrap()));
        group.bench_function("read", |bencher| bencher.iter(|| kodkodi::read(&text).next().unwrap().unwrap()));
        group.bench_function("lower", |bencher| bencher.iter(|| Search::new(bounds).add(formula).unwrap()));
        for (stage, phase) in [("ground", Phase::Grounding), ("encode", Phase::Encoding), ("search", Phase::Solving)] {
            group.bench_function(stage, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| time_in(phase, &problem)).sum())
            });
        }
        let instance =
            relfind::solve(formula, bounds).unwrap().decided().unwrap().unwrap_or_else(|| bounds.least_instance());
        group.bench_function("evaluate", |bencher| bencher.iter(|| instance.satisfies(formula).unwrap()));
    }
}

/// The cost of a thousand instances, early in an enumeration and after a million.
fn enumeration(criterion: &mut Criterion) {
    let Problem { formula, bounds, .. } = problems::partial_orders(8).unwrap();
    let mut group = criterion.benchmark_group("a thousand instances");
    group.sample_size(10).warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_millis(100));
    for (name, solver) in [("with orbits", Solver::new()), ("without symmetry", Solver::new().symmetry_breaking(false))]
    {
        for before in [1_000, 1_000_000] {
            let mut instances = solver.instances(&formula, &bounds).unwrap();
            instances.nth(before - 1).unwrap().unwrap();
            group.bench_function(format!("{name}, after {before}"), |bencher| {
                bencher.iter(|| instances.nth(999).unwrap().unwrap())
            });
        }
    }
}

criterion_group!(benches, stages, enumeration);
criterion_main!(benches);
