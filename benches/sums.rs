//! Capacities and budgets, at the tightest budget and just below it. Run with `cargo bench --bench sums`.
#![allow(missing_docs, reason = "criterion's macros write public functions")]

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/sums/workloads.rs"]
mod workloads;

use criterion::{Criterion, criterion_group, criterion_main};
use relfind::{Objective, Solver};

use workloads::{Placement, placement};

fn budgets(criterion: &mut Criterion) {
    for services in [20, 30, 40] {
        let [tight, roomy] = [115, 160].map(|percent| placement(services, percent, 1).unwrap());
        for (name, total, Placement { bounds, fits, .. }) in
            [("cost", &tight.cost, &tight), ("rent", &roomy.rent, &roomy)]
        {
            let least = || {
                let best = Solver::new().explore(fits, bounds).optimal([Objective::least(total)]).unwrap();
                best.proved().unwrap().unwrap().values.remove(0)
            };
            criterion.bench_function(&format!("least {name}/{services}"), |bencher| bencher.iter(least));
            let budget = least();
            for (side, formula) in [("at", total.le(budget.clone())), ("below", total.lt(budget))] {
                criterion.bench_function(&format!("{side} the least {name}/{services}"), |bencher| {
                    bencher
                        .iter(|| assert_eq!(relfind::solve(fits & &formula, bounds).unwrap().is_sat(), side == "at"));
                });
            }
        }
    }
}

fn overfull(criterion: &mut Criterion) {
    for services in [25, 60, 150] {
        let Placement { bounds, fits, .. } = placement(services, 99, 1).unwrap();
        criterion.bench_function(&format!("overfull/{services}"), |bencher| {
            bencher.iter(|| assert!(relfind::solve(&fits, &bounds).unwrap().is_unsat()));
        });
    }
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = budgets, overfull }
criterion_main!(benches);
