//! The evaluator on large instances, at its limits, and with variables bound by the caller.

use relfind::{BigInt, Bounds, Error, Evaluator, Expr, Formula, Instance, IntExpr, Relation, Universe, Variable};

/// A chain through all atoms.
fn chain(size: usize) -> (Relation, Instance) {
    let (next, universe) = (Relation::binary("next"), Universe::new(0..size).unwrap());
    let steps = universe.pairs((1..size).map(|atom| (atom - 1, atom))).unwrap();
    let instance = Bounds::new(&universe).exactly(&next, steps).unwrap().least_instance();
    (next, instance)
}

fn is_too_large<T>(result: relfind::Result<T>) -> bool {
    matches!(result, Err(Error::TooLarge { .. }))
}

#[test]
fn products_and_closures_past_the_limit_need_no_listing() {
    let (size, univ) = (50_000_usize, Expr::univ());
    let (next, instance) = chain(size);
    let (first, last, square) = (Expr::atom(0_usize), Expr::atom(size - 1), &univ * &univ);
    let facts = [
        next.is_in(&square - Expr::iden()),
        !next.equals(&square),
        square.intersection(&next).equals(&next),
        first.join(&square * &univ).equals(&square),
        (&square * &square).count().equals(BigInt::from(size).pow(4)),
        (&square - &next).count().equals(size * size - (size - 1)),
        first.join(next.reflexive_closure()).equals(&univ),
        next.closure().join(&last).equals(&univ - &last),
        (&first * &last).is_in(next.closure()),
        next.total_order(&univ) & next.acyclic() & next.function(&univ - &last, &univ),
        univ.forall(|x| x.join(&next).lone() & next.join(x).lone() & x.is_in(first.join(next.reflexive_closure()))),
    ];
    for fact in facts {
        assert_eq!(instance.satisfies(&fact), Ok(true), "{fact}");
    }
    assert!(is_too_large(Evaluator::new(&instance).tuples(&square)));
    assert!(is_too_large(instance.satisfies(&square.forall(|pair| pair.some()))));
}

#[test]
fn reachability_is_decided_for_each_of_thousands_of_atoms() {
    let (next, instance) = chain(3000);
    assert_eq!(instance.satisfies(&Expr::univ().forall(|x| !x.is_in(x.join(next.closure())))), Ok(true));
}

#[test]
fn quantifiers_along_every_path_of_a_graph_cost_its_atoms() {
    let (_, instance) = chain(3);
    let others = |x: &Variable| Expr::univ() - x;
    let mut x = Variable::unary("x");
    let mut body = x.one();
    for _ in 0..100 {
        let outer = Variable::unary("x");
        (body, x) = (Formula::forall([x.one_of(others(&outer))], body), outer);
    }
    assert_eq!(instance.satisfies(&Formula::forall([x.one_of(Expr::univ())], body)), Ok(true));
}

#[test]
fn a_bound_variable_is_hidden_by_a_declaration() {
    let (next, instance) = chain(4);
    let (x, universe) = (Variable::unary("x"), instance.universe());
    let mut evaluator = Evaluator::new(&instance);
    evaluator.bind(&x, universe.range(0..2).unwrap()).unwrap();
    let after = x.join(&next);
    let both = Expr::comprehension([x.one_of(&after)], after.equals(Expr::atom(3_usize))) * &after;
    assert_eq!(evaluator.tuples(&both), universe.pairs([(2_usize, 1_usize), (2, 2)]));
    evaluator.bind(&x, universe.range(3..4).unwrap()).unwrap();
    assert_eq!(evaluator.holds(&after.no()), Ok(true));
}

#[test]
fn subsets_past_the_limit_are_refused_unless_the_answer_does_without() {
    let (_, instance) = chain(Evaluator::MAX_SUBSET_TUPLES + 1);
    let (s, t) = (Variable::unary("s"), Variable::unary("t"));
    let hard = Formula::exists([s.set_of(Expr::univ())], s.count().equals(2));
    assert!(is_too_large(instance.satisfies(&hard)));
    assert!(is_too_large(instance.satisfies(&(&hard & true))));
    assert_eq!(instance.satisfies(&(&hard | true)), Ok(true));
    assert_eq!(instance.satisfies(&(&hard & false)), Ok(false));

    let most = Expr::univ() - Expr::atom(0_usize);
    assert_eq!(instance.satisfies(&Formula::exists([s.set_of(&most)], s.count().equals(2))), Ok(true));
    assert!(is_too_large(instance.satisfies(&Formula::forall([s.set_of(&most), t.set_of(&most)], s.is_in(&s + &t)))));
}

#[test]
fn integers_past_the_limit_are_refused() {
    let (_, instance) = chain(1);
    let evaluator = Evaluator::new(&instance);
    let (one, top) = (IntExpr::from(1), relfind::limits::MAX_INTEGER_BITS - 1);
    assert_eq!(evaluator.integer(&(-&one << top)), Ok(BigInt::from(-1) << top));
    assert!(is_too_large(evaluator.integer(&(&one << top))));
    assert!(is_too_large(evaluator.integer(&(&one << u128::MAX))));
    assert!(is_too_large(evaluator.integer(&(0..100).fold(IntExpr::from(3), |power, _| &power * &power))));
    assert_eq!(evaluator.integer(&(IntExpr::from(0) << u128::MAX)), Ok(0.into()));
    assert_eq!(evaluator.integer(&(-one >> u128::MAX)), Ok((-1).into()));
}
