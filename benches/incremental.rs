//! "Can this rule ever fire?" for each rule of a 1,000-rule list: by one search, and each afresh.
#![allow(missing_docs, reason = "criterion's macros write public functions")]

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/search/workloads.rs"]
mod workloads;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use relfind::Solver;
use workloads::{RuleList, Style};

fn rules(criterion: &mut Criterion) {
    for style in [Style::Formulas, Style::Relations] {
        let (list, solver) = (RuleList::new(1000, style).unwrap(), Solver::new());
        let mut group = criterion.benchmark_group(format!("1000 rules as {style:?}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.bench_function("incremental", |bencher| bencher.iter(|| list.ask_incrementally(&solver).unwrap()));
        group.bench_function("afresh", |bencher| bencher.iter(|| list.ask_afresh(&solver).unwrap()));
    }
}

criterion_group!(benches, rules);
criterion_main!(benches);
