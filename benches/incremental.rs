//! "Can this rule ever fire?" for each rule of a 1,000-rule list: by one search, and each afresh.
#![allow(missing_docs, reason = "criterion's macros write public functions")]

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/search/workloads.rs"]
mod workloads;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use relfind::Solver;

fn rules(criterion: &mut Criterion) {
    let (list, solver) = (workloads::RuleList::new(1000).unwrap(), Solver::new());
    let mut group = criterion.benchmark_group("1000 rules");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("incremental", |bencher| bencher.iter(|| list.ask_incrementally(&solver).unwrap()));
    group.bench_function("afresh", |bencher| bencher.iter(|| list.ask_afresh(&solver).unwrap()));
    group.finish();
}

criterion_group!(benches, rules);
criterion_main!(benches);
