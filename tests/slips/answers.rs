//! Every answer type follows one convention, and every mistake can be matched.

use relfind::action::{Action, Triple};
use relfind::signature::{self, Model};
use relfind::trace::{TraceBounds, TransitionSystem};
use relfind::{Cancel, CoreOptions, Error, Finding, Formula, Misuse, Relation, Result, Solver, Stop};

use crate::free;

macro_rules! reading {
    ($answer:expr) => {{
        let answer = $answer;
        (answer.is_sat(), answer.is_unsat(), answer.stopped().cloned(), answer.decided().map(|found| found.is_some()))
    }};
}

#[test]
fn every_answer_reads_alike() -> Result<()> {
    let (set, cancel) = (Relation::unary("set"), Cancel::new());
    let bounds = free(3, &[&set]);
    cancel.cancel();
    let stopped = (false, false, Some(Stop::Cancelled), Err(Error::Stopped(Stop::Cancelled)));
    for (solver, sought, expected) in [
        (Solver::new(), set.some(), (true, false, None, Ok(true))),
        (Solver::new(), set.some() & set.no(), (false, true, None, Ok(false))),
        (Solver::new().cancel_with(&cancel), set.some(), stopped),
    ] {
        let system = TransitionSystem::new(&bounds, [&set], true, true)?;
        let triple = Triple::new(true, Action::new("wait"), !&sought);
        let mut model = Model::new();
        let own = model.set("Own");
        model.set_solver(&solver);
        let in_model = Formula::substitute(&sought, &relfind::Substitution::new().relation(&set, &own));
        let readings = [
            reading!(solver.solve(&sought, &bounds)?),
            reading!(solver.diagnose(&sought, &bounds, CoreOptions::new())?),
            reading!(solver.explore(&sought, &bounds).minimal()?),
            reading!(solver.solve_trace(&sought, &TraceBounds::new(&bounds, [&set], 1..=2)?)?),
            reading!(solver.prove_invariant(!&sought, &system, 2)?),
            reading!(triple.check_with(&solver, &bounds, 1)?),
            reading!(model.run_growing(in_model, 1..=2)?),
        ];
        assert!(readings.iter().all(|reading| *reading == expected), "{sought}: {readings:#?}");
    }
    let unproved = reading!(Finding::Unproved(1, Stop::Timeout));
    assert_eq!(unproved, (true, false, Some(Stop::Timeout), Err(Stop::Timeout.into())));
    Ok(())
}

#[test]
fn a_converted_mistake_keeps_its_type() {
    let mut model = Model::new();
    let _twins = [model.set("A"), model.set("A")];
    let Error::Usage(Misuse::Model(mistake)) = model.problem(1).unwrap_err().into() else { panic!("a misuse") };
    assert_eq!(mistake.downcast_ref(), Some(&signature::Error::DuplicateSet { set: "A".into() }));
}
