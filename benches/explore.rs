//! Minimal instances, repairs and cliques, small and large.
#![allow(missing_docs, reason = "criterion's macros write public functions")]

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/explore/workloads.rs"]
mod workloads;

use criterion::{Criterion, criterion_group, criterion_main};
use relfind::{Explorer, Expr, Objective, Solver};

use common::Problem;
use common::structures::{SIMPLE_GRAPHS, is_connected};

fn explore(problem: &Problem) -> Explorer<'static> {
    Solver::new().explore(&problem.formula, &problem.bounds)
}

fn minimal(criterion: &mut Criterion) {
    for packages in [100, 2000] {
        let (problem, _) = workloads::broken_selection(packages, 0, 1).unwrap();
        criterion.bench_function(&format!("any selection/{packages}"), |bencher| {
            bencher.iter(|| relfind::solve(&problem.formula, &problem.bounds).unwrap().decided().unwrap().unwrap());
        });
        criterion.bench_function(&format!("minimal selection/{packages}"), |bencher| {
            bencher.iter(|| explore(&problem).minimal().unwrap().proved().unwrap().unwrap());
        });
    }
    for nodes in [4, 6] {
        let (graphs, edges) = SIMPLE_GRAPHS.on(nodes).unwrap();
        let connected = is_connected(&Expr::univ(), &edges);
        criterion.bench_function(&format!("all minimal connected graphs/{nodes}"), |bencher| {
            bencher.iter(|| explore(&graphs).assuming(&connected).all_minimal().unwrap().map(Result::unwrap).count());
        });
    }
}

fn optimal(criterion: &mut Criterion) {
    let mut bench = |name: String, problem: Problem, objective: Objective| {
        criterion.bench_function(&name, |bencher| {
            bencher.iter(|| explore(&problem).optimal([objective.clone()]).unwrap().proved().unwrap().unwrap());
        });
    };
    for packages in [100, 2000] {
        let (problem, broken) = workloads::broken_selection(packages, 10, 1).unwrap();
        bench(format!("nearest repair/{packages}"), problem, Objective::nearest(&broken));
    }
    for nodes in [20, 50, 100] {
        let (problem, clique) = workloads::cliques(nodes, 1).unwrap();
        bench(format!("maximum clique/{nodes}"), problem, Objective::greatest(clique.count()));
    }
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = minimal, optimal }
criterion_main!(benches);
