//! Isomorphism classes, quantifiers over sets and decomposed solving, small and large.
#![allow(missing_docs, reason = "criterion's macros write public functions")]

#[path = "../tests/common/mod.rs"]
mod common;
#[allow(dead_code, reason = "only the cliques are needed here")]
#[path = "../tests/explore/workloads.rs"]
mod workloads;

use criterion::{Criterion, criterion_group, criterion_main};
use relfind::{Decomposition, Expr, Formula, Objective, Relation, Solver, Substitution, Variable};

use common::Problem;
use common::structures::{BINARY_RELATIONS, PARTIAL_ORDERS, SIMPLE_GRAPHS};

fn classes(criterion: &mut Criterion) {
    for (structure, points) in [(SIMPLE_GRAPHS, 5), (SIMPLE_GRAPHS, 8), (PARTIAL_ORDERS, 4), (PARTIAL_ORDERS, 7)] {
        let (Problem { formula, bounds }, _) = structure.on(points).unwrap();
        criterion.bench_function(&format!("classes of {}/{points}", structure.name), |bencher| {
            bencher.iter(|| {
                let found = Solver::new().classes(&formula, &bounds).unwrap().map(Result::unwrap).count();
                assert_eq!(found as u64, structure.unlabelled[points - 1]);
            });
        });
    }
    for points in [4, 30] {
        let (Problem { formula, bounds }, _) = BINARY_RELATIONS.on(points).unwrap();
        criterion.bench_function(&format!("count classes of binary relations/{points}"), |bencher| {
            bencher.iter(|| Solver::new().count_classes(&formula, &bounds).unwrap());
        });
    }
}

fn higher_order(criterion: &mut Criterion) {
    for nodes in [20, 50, 100] {
        let ((Problem { formula, bounds }, clique), rival) =
            (workloads::cliques(nodes, 1).unwrap(), Variable::unary("rival"));
        let larger =
            formula.substitute(&Substitution::new().relation(&clique, &rival)) & rival.count().gt(clique.count());
        let maximum = &formula & !Formula::exists([rival.set_of(Expr::univ())], larger);
        let size =
            || relfind::solve(&maximum, &bounds).unwrap().decided().unwrap().unwrap().tuples(&clique).unwrap().len();
        criterion.bench_function(&format!("no larger clique/{nodes}"), |bencher| {
            let best = Solver::new().explore(&formula, &bounds).optimal([Objective::greatest(clique.count())]);
            let expected = best.unwrap().proved().unwrap().unwrap().instance.tuples(&clique).unwrap().len();
            bencher.iter(|| assert_eq!(size(), expected));
        });
    }
}

/// The degrees within a subgraph never have an odd sum, so every part is refuted.
fn decomposed(criterion: &mut Criterion) {
    for (nodes, threads) in [(4, 1), (6, 1), (6, 2)] {
        let ((Problem { formula, mut bounds }, edges), side) =
            (SIMPLE_GRAPHS.on(nodes).unwrap(), Relation::unary("side"));
        bounds.at_most(&side, bounds.universe().all(1).unwrap()).unwrap();
        let odd_degrees = (edges.intersection(&side * &side).count() % 2).equals(1);
        let decomposition = Decomposition::new([&edges], formula & odd_degrees, &bounds).unwrap();
        criterion.bench_function(&format!("decomposed handshakes/{nodes} nodes, {threads} threads"), |bencher| {
            bencher
                .iter(|| assert!(Solver::new().threads(threads).solve_decomposed(&decomposition).unwrap().is_unsat()));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = classes, higher_order, decomposed
}
criterion_main!(benches);
