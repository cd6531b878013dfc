//! Stops in work other than translating, each of which would otherwise take minutes or more.

use std::time::Duration;

use relfind::{Cancel, Error, Expr, Formula, Outcome, Relation, Result, Solver, Stop, Variable};

use crate::Case;
use crate::questions::{done, fullest};
use crate::walk::in_good_time;

fn expect_timeout(name: &str, ask: impl FnOnce(Solver) -> Result<()> + Send + 'static) {
    let ending = in_good_time(name, || ask(Solver::new().timeout(Duration::from_millis(100))));
    assert_eq!(ending, Err(Stop::Timeout.into()), "{name}");
}

#[test]
fn verification_is_stopped_and_confirms_nothing() {
    let subset = Variable::unary("subset");
    let Case { formula, bounds, .. } = Case::new(1, 20, |free| {
        let cases = (0..200).map(|_| subset.intersection(free).is_in(&subset));
        Formula::forall([subset.set_of(Expr::univ())], Formula::all(cases))
    });
    assert!(Solver::new().verify(false).solve(&formula, &bounds).unwrap().is_sat());
    expect_timeout("verify", move |solver| done(solver.verify(true).solve(formula, &bounds)?.decided()));
}

#[test]
fn one_long_operator_is_stopped() {
    let case @ Case { free, .. } = &Case::new(2, 3000, |_| true.into());
    for expr in [free.join(free), free.closure().difference(free)] {
        let fullest = fullest(case).unwrap();
        expect_timeout("an operator", move |solver| done(solver.evaluator(&fullest).tuples(&expr)));
    }
}

#[test]
fn the_search_for_automorphisms_is_left() {
    let Case { mut bounds, .. } = Case::new(1, 20_000, |_| true.into());
    let couples = bounds.universe().pairs((0..10_000_usize).map(|couple| (2 * couple, 2 * couple + 1))).unwrap();
    bounds.exactly(&Relation::binary("couples"), couples).unwrap();
    expect_timeout("automorphisms", move |solver| done(solver.count_classes(true, &bounds)));
}

#[test]
fn a_large_back_end_that_was_left_has_every_clause_when_asked_again() -> Result<()> {
    let (Case { bounds, free, .. }, cancel) = (Case::new(2, 14, |_| true.into()), Cancel::new());
    let mut search = Solver::new().symmetry_breaking(false).cancel_with(&cancel).search(&bounds);
    let chain = Vec::from_iter((0..150_000).map(|_| search.fresh()));
    chain.windows(2).try_for_each(|link| search.add_clause(&[!link[0], link[1]]))?;
    let nested = Expr::univ().forall(|x| x.join(&free).some() & free.join(x).lone());
    let too_many = search.selector(nested & free.join(Expr::atom(0_usize)).no())?;
    for _ in 0..3 {
        let handle = cancel.clone();
        let canceller = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(150));
            handle.cancel();
        });
        assert_eq!(search.decide(&[too_many]), Err(Stop::Cancelled.into()));
        canceller.join().unwrap();
        cancel.reset();
    }
    search.add_clause(&[chain[0]])?;
    assert_eq!(search.decide(&[]), Ok(relfind::Verdict::Sat));
    assert!(search.holds(chain[chain.len() - 1])?);
    search.add_clause(&[!chain[chain.len() - 1]])?;
    assert_eq!(search.solve()?, Outcome::Unsat);
    Ok(())
}

#[test]
fn a_reservation_shares_the_budget_of_a_started_job() -> Result<()> {
    let Case { formula, bounds, .. } = Case::new(2, 30, |free| free.count().equals(3));
    let job = Solver::new().memory_budget(8 << 20).started();
    let mut reservation = job.reserve("my table");
    reservation.grow(8 << 20)?;
    assert!(matches!(reservation.grow(1), Err(Error::TooLarge { what, .. }) if what == "my table"));
    assert!(matches!(job.solve(&formula, &bounds), Err(Error::TooLarge { .. })));
    drop(reservation);
    assert!(job.solve(&formula, &bounds)?.is_sat());
    Ok(())
}
