//! Translations that would exhaust the host are refused. Each runs in a process with capped memory.

use std::process::Command;
use std::time::Duration;

use relfind::{Bounds, CoreOptions, Error, Expr, Formula, Relation, Solver, Technique, Variable};

use crate::fixtures::free;

const CAP_KIB: usize = 1 << 20;
const SMALL_BUDGET: usize = 8 << 20;

/// Runs `test` in a copy of this process that has 1 GiB of address space, where the system can cap it.
fn capped(test: impl FnOnce()) {
    const MARK: &str = "RELFIND_TEST_CAPPED";
    if std::env::var_os(MARK).is_some() || cfg!(not(target_os = "linux")) {
        return test();
    }
    let output = Command::new("sh")
        .args(["-c", &format!("ulimit -v {CAP_KIB} && exec \"$0\" --exact \"$1\"")])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().expect("the harness names the thread after the test"))
        .env(MARK, "1")
        .output()
        .unwrap();
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && out.contains(" 1 passed"), "{}\n{out}\n{err}", output.status);
}

/// Every way of asking must refuse, and quote `culprit`. The timeout turns a hang into a failure.
fn expect_refusal(budget: Option<usize>, formula: Formula, bounds: &Bounds, culprit: &str) {
    let solver = budget.into_iter().fold(Solver::new(), Solver::memory_budget).timeout(Duration::from_secs(60));
    // Under a small budget, a smaller scope may have an instance, and then nothing is refused.
    let solver = if budget.is_none() { solver } else { solver.without(Technique::SmallScopes) };
    let mut search = solver.search(bounds);
    for result in [
        solver.solve(&formula, bounds).map(drop),
        search.solve_assuming(&formula).map(drop),
        solver.instances(&formula, bounds).and_then(|mut all| all.next().transpose()).map(drop),
        solver.diagnose(&formula, bounds, CoreOptions::new()).map(drop),
    ] {
        assert!(matches!(&result, Err(Error::TooLarge { what, .. }) if what.contains(culprit)), "{result:?}");
    }
    assert!(search.solve().unwrap().is_sat(), "a refusal leaves the search usable");
}

#[test]
fn a_product_of_a_trillion_cells_is_refused_by_default() {
    capped(|| {
        let [a, b, c] = ["a", "b", "c"].map(Relation::unary);
        let (bounds, product) = (free(10_000, &[&a, &b, &c]), &a * &b * &c);
        let formula = product.project([2, 0, 1]).count().gt(1_000_000_000);
        expect_refusal(None, formula, &bounds, "a -> b");
    });
}

#[test]
fn a_huge_constant_product_is_refused_by_default() {
    capped(|| {
        let s = Relation::unary("s");
        let product = Expr::univ() * Expr::univ() * Expr::univ();
        let formula = product.project([2, 0, 1]).count().equals(s.count());
        expect_refusal(None, formula, &free(10_000, &[&s]), "univ");
    });
}

#[test]
fn a_deep_nest_of_quantifiers_is_refused() {
    capped(|| {
        let variables = Vec::from_iter((0..8).map(|_| Variable::unary("x")));
        let pairs = variables.iter().enumerate().flat_map(|(at, x)| variables[..at].iter().map(move |y| x * y));
        let pairs = Vec::from_iter(pairs.map(|pair| (pair, Relation::binary("edge"))));
        let body = Formula::any(pairs.iter().map(|(pair, edge)| pair.is_in(edge)));
        let nest = Formula::forall(variables.iter().map(|x| x.one_of(Expr::univ())), body);
        let bounds = free(12, &Vec::from_iter(pairs.iter().map(|(_, edge)| edge)));
        expect_refusal(Some(SMALL_BUDGET / 2), nest, &bounds, "x");
    });
}

#[test]
fn a_huge_closure_is_refused() {
    capped(|| {
        let (r, s) = (Relation::binary("edge"), Relation::binary("path"));
        expect_refusal(Some(SMALL_BUDGET), r.closure().equals(&s), &free(100, &[&r, &s]), "edge");
    });
}

#[test]
fn the_closure_of_a_long_constant_chain_is_refused() {
    capped(|| {
        let (next, mut bounds) = (Relation::binary("next"), free(10_000, &[]));
        bounds.exactly(&next, bounds.universe().pairs((1..10_000_usize).map(|to| (to - 1, to))).unwrap()).unwrap();
        expect_refusal(Some(SMALL_BUDGET), next.closure().count().gt(5), &bounds, "next");
    });
}

#[test]
fn a_huge_comprehension_is_refused() {
    capped(|| {
        let (s, [x, y, z]) = (Relation::unary("member"), ["x", "y", "z"].map(Variable::unary));
        let triples = Expr::comprehension([&x, &y, &z].map(|it| it.one_of(Expr::univ())), x.is_in(&s));
        expect_refusal(Some(SMALL_BUDGET), triples.count().gt(5), &free(2000, &[&s]), "member");
    });
}

#[test]
fn a_huge_join_is_refused() {
    capped(|| {
        let (inward, outward) = (Relation::binary("inward"), Relation::binary("outward"));
        let mut bounds = free(10_000, &[]);
        let (all, hub) = (bounds.universe().all(1).unwrap(), bounds.universe().range(0..1).unwrap());
        bounds.at_most(&inward, all.product(&hub).unwrap()).unwrap();
        bounds.at_most(&outward, hub.product(&all).unwrap()).unwrap();
        let joined = inward.join(&outward);
        expect_refusal(Some(SMALL_BUDGET), joined.count().gt(5), &bounds, &joined.to_string());
    });
}
