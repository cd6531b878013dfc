//! Leader election as the ring and the trace grow: liveness, a proof for all lengths, and stepping.
#![allow(missing_docs, reason = "criterion generates a public function")]

#[allow(unused, reason = "the example's own `main` and tests do not run here")]
#[path = "../examples/leader_election.rs"]
mod leader_election;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use leader_election::Ring;
use relfind::Solver;
use relfind::trace::{Invariance, TraceOutcome};

fn liveness(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("liveness");
    for (nodes, states) in [(3, 10), (3, 20), (3, 40), (4, 12), (5, 12)] {
        let ring = Ring::new(nodes).unwrap();
        let (facts, bounds) = (ring.protocol() & ring.fairness(), ring.within(states).unwrap());
        group.bench_function(BenchmarkId::new(format!("{nodes} nodes"), states), |bencher| {
            bencher.iter(|| {
                let outcome = Solver::new().check_trace(ring.a_leader_emerges(), &facts, &bounds);
                assert_eq!(outcome, Ok(TraceOutcome::NoneWithin(states)));
            });
        });
    }
}

fn invariant(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("invariant");
    for nodes in [3, 4] {
        let ring = Ring::new(nodes).unwrap();
        let system = ring.system().unwrap();
        group.bench_function(BenchmarkId::from_parameter(nodes), |bencher| {
            bencher.iter(|| {
                let verdict = Solver::new().prove_invariant(ring.only_the_greatest_leads(), &system, 20);
                assert!(matches!(verdict, Ok(Invariance::HoldsAlways(_))));
            });
        });
    }
}

fn stepping(criterion: &mut Criterion) {
    let ring = Ring::new(4).unwrap();
    let (formula, bounds) = (ring.protocol() & ring.fairness(), ring.within(12).unwrap());
    criterion.bench_function("100 traces", |bencher| {
        bencher.iter(|| {
            let mut traces = Solver::new().traces(&formula, &bounds).unwrap();
            assert!((0..100).all(|_| traces.next_trace().unwrap().is_some()));
        });
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = liveness, invariant, stepping
}
criterion_main!(benches);
