//! A sum or a cast that can meet no tied atom is an error in every question, and no other is.

use relfind::action::{Action, Triple};
use relfind::signature::{Model, Scope, one};
use relfind::trace::{TraceBounds, TransitionSystem};
use relfind::*;

use crate::common::{Generator, for_seeds};

/// `port` may hold 22, 80 and 443, which are untied. `mixed` may hold 22 and 1, and `next` leads from ports to 1.
fn world(is_tied: bool) -> Result<([Relation; 3], Bounds)> {
    let (port, mixed, next) = (Relation::unary("port"), Relation::unary("mixed"), Relation::binary("next"));
    let universe = Universe::new([22_u16, 80, 443, 1])?;
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&port, universe.range(0..3)?)?.at_most(&mixed, universe.set([22, 1])?)?;
    bounds.at_most(&next, universe.pairs([(22, 1), (80, 1)])?)?;
    if is_tied {
        bounds.tie_integer(1, 1)?;
    }
    Ok(([port, mixed, next], bounds))
}

/// What each question makes of `formula`.
fn questions(solver: &Solver, formula: &Formula, bounds: &Bounds) -> Vec<(&'static str, Result<()>)> {
    let (first, least) = (bounds.relations().next().unwrap(), bounds.least_instance());
    let explore = |formula: Formula| solver.explore(formula, bounds);
    let added_twice = || {
        let mut search = solver.search(bounds);
        search.add(formula).or_else(|_| search.add(formula))?;
        search.solve().map(drop)
    };
    let blame = CoreOptions::new().minimal(true).bounds(true);
    let split = Decomposition::new([first], formula, bounds).unwrap();
    let traces = TraceBounds::new(bounds, [first], 1..=2).unwrap();
    let system = TransitionSystem::new(bounds, [first], true, true).unwrap();
    let triple = Triple::new(true, Action::new("step").requires(formula), false);
    let tight =
        || explore(formula.clone()).tight_bounds()?.decided()?.map(|tight| solver.solve(formula, &tight)).transpose();
    let why = || {
        let Some(instance) = solver.solve(formula, bounds)?.decided()? else { return Ok(()) };
        let atom = bounds.universe().atoms().next().unwrap().clone();
        explore(formula.clone()).why(&instance, first, [atom])?.take(3).try_for_each(|reason| reason.map(drop))
    };
    vec![
        ("solve", solver.solve(formula, bounds).map(drop)),
        ("search", added_twice()),
        ("count", solver.count(formula, bounds).map(drop)),
        ("classes", solver.count_classes(formula, bounds).map(drop)),
        ("core", solver.diagnose(formula, bounds, blame).map(drop)),
        ("minimal", explore(formula.clone()).minimal().map(drop)),
        ("tight", tight().map(drop)),
        ("why", why()),
        ("objective", explore(true.into()).optimal([Objective::greatest(formula.then_int(1, 0))]).map(drop)),
        ("soft", explore(false.into()).optimal([Objective::soft([(formula, 1)])]).map(drop)),
        ("split", solver.solve_decomposed(&split).map(drop)),
        ("trace", solver.solve_trace(formula, &traces).map(drop)),
        ("invariant", solver.prove_invariant(formula, &system, 2).map(drop)),
        ("action", triple.check_with(solver, bounds, 1).map(drop).map_err(Error::from)),
        ("evaluator", least.satisfies(formula).map(drop)),
    ]
}

fn expect_untied(formula: Formula, bounds: &Bounds) {
    for (question, result) in questions(&Solver::new(), &formula, bounds) {
        assert!(matches!(result, Err(Error::Untied { .. })), "{question} of {formula}: {result:?}");
    }
    assert!(solve(&formula, bounds.clone().allow_untied(true)).is_ok());
}

#[test]
fn without_ties_every_reader_of_them_is_an_error() -> Result<()> {
    let ([port, ..], bounds) = world(false)?;
    for formula in
        [port.sum().ge(100), port.count().to_atom().some(), port.count().to_bits(3).some(), Expr::ints().some()]
    {
        expect_untied(formula, &bounds);
    }
    let message = check(port.sum().lt(100), port.one(), &bounds).unwrap_err().to_string();
    assert!(message.contains("sum(port)") && message.contains("tie_integer"), "{message}");
    Ok(())
}

#[test]
fn ties_out_of_reach_are_an_error() -> Result<()> {
    let ([port, mixed, next], bounds) = world(true)?;
    let sets = [
        next.join(&mixed),
        mixed.join(next.transpose()),
        mixed.intersection(&port),
        port.filter(|_| true.into()) - &mixed,
        mixed.some().then_expr(&port, Expr::none(1)),
        next.project([0]),
        Expr::atom(443),
    ];
    sets.iter().for_each(|set| expect_untied(set.sum().gt(0), &bounds));
    expect_untied(port.exists(|p| next.join(p.join(&next)).sum_by(|q| q.sum()).gt(0)), &bounds);
    expect_untied(port.equals(IntExpr::from(443).to_atom()), &bounds);
    expect_untied(port.count().to_bits(1).some(), &bounds);
    let objective = Solver::new().explore(true, &bounds).optimal([Objective::least(port.sum())]);
    assert!(matches!(objective, Err(Error::Untied { .. })));
    Ok(())
}

#[test]
fn a_set_that_may_meet_a_tie_passes_even_where_it_does_not() -> Result<()> {
    let ([port, mixed, next], bounds) = world(true)?;
    let subset = Variable::unary("subset");
    let over_sets = |body| Formula::forall([subset.set_of(&mixed)], body);
    let only_untied = mixed.equals(Expr::atom(22));
    for formula in [
        &only_untied & mixed.sum().equals(0),
        &only_untied & mixed.sum().equals(1),
        port.some() & port.forall(|p| p.join(&next).sum().le(1)),
        mixed.some() & mixed.forall(|m| (m.sum().equals(0) & port.some()).labelled("free")),
        mixed.some() & over_sets(subset.sum().ge(subset.count())),
        mixed.forall(|m| over_sets(subset.sum().le(m.sum() + 1))),
    ] {
        for (question, result) in questions(&Solver::new().verify(true), &formula, &bounds) {
            assert_eq!(result, Ok(()), "{question} of {formula}");
        }
    }
    Ok(())
}

#[test]
fn every_question_agrees_with_the_evaluator_on_what_is_untied() {
    for_seeds(150, |seed| {
        let mut generator = Generator::new(seed);
        let mut bounds = generator.bounds().clone();
        if bounds.allow_untied(false).integers().len() > 0 {
            let set = generator.expr(1);
            let formula = generator.first_order_formula() & set.sum().le(generator.integer());
            let is_untied = |result: &Result<()>| matches!(result, Err(Error::Untied { .. }));
            let results = questions(&generator.random.solver().verify(true), &formula, &bounds);
            assert!(
                results.windows(2).all(|pair| is_untied(&pair[0].1) == is_untied(&pair[1].1)),
                "{formula}: {results:?}"
            );
            if matches!(solve(set.sum().equals(0), &bounds), Err(Error::Untied { .. })) {
                let meets = set.intersection(Expr::ints()).some();
                let is_own = solve(set.some(), &bounds).is_ok();
                assert!(!is_own || solve(meets, &bounds).unwrap().is_unsat(), "{set}");
            }
        }
    });
}

#[test]
fn a_signature_model_needs_integers_in_its_scope() -> Result<()> {
    let mut model = Model::new();
    let node = model.set("Node");
    model.field("weight", &node, one(Expr::ints()));
    assert!(matches!(model.check(node.no(), 3).map_err(Error::from), Err(Error::Untied { .. })));
    assert!(model.check(node.no(), Scope::of(3).integers(0..=1))?.is_sat());
    Ok(())
}

#[test]
fn kodkodi_text_keeps_its_own_rule() -> Result<()> {
    let ([port, ..], bounds) = world(false)?;
    let formula = port.sum().equals(0) & port.count().to_bits(2).no() & Expr::ints().no();
    let text = kodkodi::write(&kodkodi::Problem::new(formula, bounds))?;
    let read = kodkodi::read(&text).next().unwrap().unwrap();
    for (question, result) in questions(&Solver::new().verify(true), &read.formula, &read.bounds) {
        assert_eq!(result, Ok(()), "{question}");
    }
    assert_eq!(Solver::new().count(read.formula, &read.bounds)?, 128_u8.into());
    Ok(())
}
