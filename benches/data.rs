//! Problems with large exact bounds, at one size and at ten times it. Run with `cargo bench --bench data`.
#![allow(missing_docs, reason = "criterion generates undocumented items")]

mod problems;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use relfind::kodkodi::Problem;
use relfind::{Result, Solver};

type Generator = fn(usize) -> Result<Problem>;

const FAMILIES: [(&str, Generator, usize); 4] = [
    ("firewall", problems::firewall, 600),
    ("roles", problems::roles, 3000),
    ("packages", problems::packages, 800),
    ("network", problems::network, 50),
];

fn scaling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("translate");
    group.sample_size(10).measurement_time(Duration::from_secs(2));
    for (name, generate, size) in FAMILIES {
        for size in [size, 10 * size] {
            let Problem { formula, bounds, .. } = generate(size).unwrap();
            let (outcome, whole) = Solver::new().solve_with_statistics(&formula, &bounds).unwrap();
            println!(
                "{name} {size}: satisfiable {}, {} gates, {} clauses, {:.1?} translating, {:.1?} solving",
                outcome.is_sat(),
                whole.gates,
                whole.clauses,
                whole.translation_time,
                whole.solving_time
            );
            let no_search = Solver::new().conflict_budget(0);
            let translation = || no_search.solve_with_statistics(&formula, &bounds).unwrap().1.translation_time;
            group.bench_function(BenchmarkId::new(name, size), |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| translation()).sum())
            });
        }
    }
}

fn million_tuples(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("million tuples");
    group.sample_size(10).bench_function("bind and join", |bencher| {
        bencher.iter(|| {
            let Problem { formula, bounds, .. } = problems::wide_join(1_000_000).unwrap();
            assert!(relfind::solve(formula, &bounds).unwrap().is_sat());
        });
    });
}

criterion_group!(benches, scaling, million_tuples);
criterion_main!(benches);
