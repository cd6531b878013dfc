//! Reuse of proofs, printing, size, limits and mistakes.

use relfind::action::{Action, Error, Program, Triple, Verdict};
use relfind::{Bounds, Cancel, Expr, Relation, Solver, Stop, Universe, Variable};

use crate::common::on_small_stack;
use crate::machine::Machine;

type Tested = Result<(), Error>;

#[test]
fn a_counterexample_prints_its_steps_and_what_they_change() -> Tested {
    let Machine { sets: [p, q, r], bounds, .. } = Machine::new(true);
    let (x, stray) = (Variable::unary("x"), Variable::unary("stray"));
    let shift = Action::new("shift").parameter(x.one_of(&p)).assign(&p, &p - &x);
    let post = relfind::Formula::forall([stray.one_of(&q)], stray.is_in(&r));
    let pre = p.equals(Expr::atom(1usize)) & (&q + &r).no();
    let verdict = Triple::new(pre, Program::assign(&q, &p).then(shift), post).check(&bounds, 0)?;
    let expected = "fails\nstart\n    p = {1}\n    q = {}\n    r = {}\n1. q := p\n    q = {1}\n\
                    2. shift(x = {1})\n    p = {}\nwitness stray = {1}";
    assert_eq!(verdict.to_string(), expected);
    assert_eq!(verdict.counterexample().unwrap().steps()[1].argument(&x).unwrap().len(), 1);
    Ok(())
}

#[test]
fn a_proof_passes_on_its_limits() -> Tested {
    let machine = Machine::new(true);
    let ([p, q, _], bounds) = (&machine.sets, &machine.bounds);
    let (shift, apart) = (Program::from(machine.action(0)), p.intersection(q).no());
    let step = Triple::new(&apart, &shift, &apart).check(bounds, 0)?.proof().unwrap().clone();
    let bounded = Triple::new(&apart, shift.repeat(), &apart).check(bounds, 1)?.proof().unwrap().clone();
    let using = |action| Triple::new(&apart, action, &apart);
    assert!(matches!(using(step.repeated()?.as_action("all")).check(bounds, 0)?, Verdict::Holds(_)));
    assert!(matches!(using(bounded.as_action("few")).check(bounds, 5)?, Verdict::HoldsUpToBound(_)));

    let misused = Triple::new(!&apart, step.as_action("shift"), &apart).check(bounds, 0)?;
    assert!(misused.counterexample().unwrap().steps()[0].is_summary());

    let mut narrower = bounds.clone();
    narrower.forbid(q, bounds.universe().set([0usize])?)?;
    assert!(using(step.as_action("shift")).check(&narrower, 0)?.proof().is_some());
    let narrow = Triple::new(&apart, &shift, &apart).check(&narrower, 0)?.proof().unwrap().as_action("shift");
    assert_eq!(using(narrow).check(bounds, 0).unwrap_err(), Error::ProofBounds { action: "shift".into() });

    let once = Triple::new(p.some(), &shift, q.some()).check(bounds, 0)?;
    assert!(matches!(once.proof().unwrap().repeated(), Err(Error::NotInvariant { .. })));
    Ok(())
}

#[test]
fn a_set_argument_may_be_large() -> Tested {
    let (universe, set, part) = (Universe::new(0..40)?, Relation::unary("set"), Variable::unary("part"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&set, universe.all(1)?)?;
    let drop = Action::new("drop").parameter(part.set_of(&set)).assign(&set, &set - &part);
    let verdict = Triple::new(Expr::univ().is_in(&set), drop, set.some()).check(&bounds, 0)?;
    assert_eq!(verdict.counterexample().unwrap().steps()[0].argument(&part).unwrap().len(), 40);
    Ok(())
}

#[test]
fn clauses_grow_linearly_in_the_bound() -> Tested {
    let machine = Machine::new(true);
    let body = Program::choice([0, 1, 2].map(|which| machine.action(which)));
    let triple = Triple::new(machine.condition(4), body.repeat(), machine.condition(6));
    let clauses = |iterations| -> Result<usize, Error> {
        let (formula, bounds) = triple.violation(&machine.bounds, iterations)?;
        let mut search = Solver::new().symmetry_breaking(false).search(&bounds);
        search.add(formula)?;
        assert!(search.solve()?.is_sat());
        Ok(search.statistics().clauses)
    };
    let [few, more, most] = [clauses(10)?, clauses(20)?, clauses(30)?];
    assert!(few < more && most - more == more - few, "{few} {more} {most}");
    Ok(())
}

#[test]
fn depth_costs_no_stack_and_size_has_a_limit() {
    on_small_stack(|| {
        let Machine { sets: [p, ..], bounds, .. } = Machine::new(true);
        let deep = (0..30_000).fold(Program::assign(&p, Expr::none(1)), |program, _| program.then(Program::skip()));
        assert!(matches!(Triple::new(true, &deep, p.no()).check(&bounds, 0), Ok(Verdict::Holds(_))));
        assert!(matches!(Triple::new(true, &deep, p.some()).check(&bounds, 0), Ok(Verdict::Fails(_))));
        let doubled = (0..100).fold(Program::skip(), |program, _| program.then(&program));
        for (program, iterations) in [(doubled, 0), (Program::skip().repeat(), usize::MAX)] {
            let refused = Triple::new(true, program, true).check(&bounds, iterations);
            assert!(matches!(refused, Err(Error::Core(relfind::Error::TooLarge { .. }))));
        }
    });
}

#[test]
fn a_stop_is_no_proof() -> Tested {
    let (machine, cancel) = (Machine::new(true), Cancel::new());
    cancel.cancel();
    let triple = Triple::new(true, machine.action(0), true);
    let verdict = triple.check_with(&Solver::new().cancel_with(&cancel), &machine.bounds, 1)?;
    assert!(matches!(verdict, Verdict::Stopped(Stop::Cancelled)));
    Ok(())
}

#[test]
fn mistakes_are_errors_even_where_no_run_goes() -> Tested {
    let Machine { sets: [p, q, r], mut bounds, .. } = Machine::new(true);
    bounds.exactly(&r, bounds.universe().none(1)?)?;
    let error = |program: Program| Triple::new(false, program.repeat_up_to(0), true).check(&bounds, 0).unwrap_err();
    let (action, x) = (|| Action::new("act"), Variable::unary("x"));
    for program in [
        action().requires(p.prime().some()).into(),
        action().parameter(x.one_of(p.prime())).into(),
        action().ensures(p.prime().prime().some()).into(),
        action().ensures(p.some().always()).into(),
        Program::test(p.some().after()),
    ] {
        assert!(matches!(error(program), Error::Temporal { .. }));
    }
    let twice = action().parameter(x.one_of(&p)).parameter(x.one_of(&q));
    assert!(matches!(error(twice.into()), Error::DuplicateParameter { .. }));
    assert!(matches!(error(Program::assign(&r, &p)), Error::ExactBounds { .. }));
    assert!(matches!(error(Program::assign(&p, &p * &q)), Error::Core(relfind::Error::Operands { .. })));
    let unbound = Program::assign(&Relation::unary("other"), &p);
    assert!(matches!(error(unbound), Error::Core(relfind::Error::UnboundRelation { .. })));
    let primed = Triple::new(true, Program::skip(), p.prime().some()).check(&bounds, 0);
    assert!(matches!(primed, Err(Error::Temporal { .. })));
    Ok(())
}

#[test]
fn a_run_may_sum_a_later_value_that_holds_no_integer() {
    let (universe, cell) = (Universe::new(["one", "blank"]).unwrap(), Relation::unary("cell"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&cell, universe.all(1).unwrap()).unwrap().tie_integer(1, "one").unwrap();
    let wipe = Program::assign(&cell, Expr::atom("blank"));
    let verdict = Triple::new(true, wipe, cell.sum().equals(1)).check(&bounds, 1).unwrap();
    assert_eq!(verdict.counterexample().unwrap().last().tuples(&cell), Ok(&universe.set(["blank"]).unwrap()));
}
