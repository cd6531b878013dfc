//! The cache's triple at growing sizes, its nested loop, and the size of its formula.
#![allow(missing_docs, reason = "criterion's macros declare public functions")]

#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../examples/cache/model.rs"]
mod model;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use model::{Cache, any_mix};
use relfind::action::{Program, Proof};
use relfind::{Error, Solver, Stop};

fn prove(cache: &Cache, program: Program, iterations: usize) -> Proof {
    cache.keeps(program).check(&cache.bounds, iterations).unwrap().proof().expect("the invariant holds").clone()
}

fn elements_and_iterations(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("cache");
    group.sample_size(10);
    for (elements, iterations) in [(3, 3), (6, 4), (8, 8), (10, 10)] {
        let cache = Cache::new(elements).unwrap();
        group.bench_function(format!("{elements} elements, {iterations} iterations"), |bencher| {
            bencher.iter(|| prove(&cache, any_mix(&cache.write, &cache.flush), iterations));
        });
    }
}

fn nested_loop(criterion: &mut Criterion) {
    let (cache, iterations) = (Cache::new(6).unwrap(), 4);
    let flushes = Program::from(&cache.flush).repeat();
    let mut group = criterion.benchmark_group("nested");
    group.sample_size(10);
    group.bench_function("unrolled", |bencher| {
        bencher.iter(|| prove(&cache, any_mix(&cache.write, &flushes), iterations))
    });
    group.bench_function("by its triple", |bencher| {
        bencher.iter(|| {
            let inner = prove(&cache, flushes.clone(), iterations).as_action("Flush*");
            prove(&cache, any_mix(&cache.write, inner), iterations)
        });
    });
}

/// Translates, and stops at the first conflict. Each benchmark's name has its count of clauses.
fn clauses_by_bound(criterion: &mut Criterion) {
    let cache = Cache::new(6).unwrap();
    let triple = cache.keeps(any_mix(&cache.write, &cache.flush));
    let clauses = |iterations| {
        let (formula, bounds) = triple.violation(&cache.bounds, iterations).unwrap();
        let mut search = Solver::new().conflict_budget(1).search(&bounds);
        search.add(formula).unwrap();
        assert!(matches!(search.solve().unwrap().decided(), Ok(None) | Err(Error::Stopped(Stop::Conflicts))));
        search.statistics().clauses
    };
    let mut group = criterion.benchmark_group("translation");
    group.sample_size(10);
    for iterations in [4, 8, 16, 32, 64] {
        let count = clauses(iterations);
        group.throughput(Throughput::Elements(count as u64));
        let id = BenchmarkId::new(format!("{iterations} iterations"), format!("{count} clauses"));
        group.bench_function(id, |bencher| bencher.iter(|| clauses(iterations)));
    }
}

criterion_group!(benches, elements_and_iterations, nested_loop, clauses_by_bound);
criterion_main!(benches);
