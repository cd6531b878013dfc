//! Bad input gets an error, and limits stop the work.

use std::ops::RangeInclusive;
use std::time::Duration;

use relfind::trace::{Invariance, Trace, TraceBounds, TraceOutcome, TransitionSystem};
use relfind::{Cancel, Error, Expr, Formula, Relation, Result, Stop, Variable};

use crate::common::on_small_stack;
use crate::solver;
use crate::world::{Lasso, World};

#[test]
fn bounds_need_lengths_and_bound_relations() {
    let world = World::new(0b11, true);
    for lengths in [0..=3, RangeInclusive::new(3, 2)] {
        assert!(matches!(TraceBounds::new(&world.bounds, [], lengths), Err(Error::Usage(_))));
    }
    let stray = TraceBounds::new(&world.bounds, [&Relation::unary("stray")], 1..=2);
    assert!(matches!(stray, Err(Error::UnboundRelation { .. })));
}

#[test]
fn a_mistake_is_found_even_where_no_trace_would_read_it() {
    let world = World::new(0b11, true);
    let (p, x) = (&world.sets[0], Variable::unary("x"));
    let error = |mistake: Formula| solver().solve_trace(!mistake.before(), &world.within(1, 1)).unwrap_err();
    assert!(matches!(error(Relation::unary("stray").some()), Error::UnboundRelation { .. }));
    assert!(matches!(error(x.is_in(p)), Error::EscapedVariable { .. }));
    assert!(matches!(error(p.prime().is_in(Expr::iden())), Error::Operands { .. }));
}

#[test]
fn a_trace_must_be_a_lasso_and_fit_its_search() -> Result<()> {
    let (world, other) = (World::new(0b11, false), World::new(0b11, false));
    let state = world.bounds.least_instance();
    assert!(Trace::new([], 0).is_err() && Trace::new([state.clone()], 1).is_err());
    assert!(Trace::new([state.clone(), state.retaining(|_| false)], 0).is_err());
    assert!(Trace::new([state, other.bounds.least_instance()], 0).is_err());

    let mut traces = solver().traces(true, &world.within(1, 2))?;
    let changes_configuration = Lasso { states: vec![[0, 0], [0, 1]], loop_state: 0 };
    for trace in [world.trace(&changes_configuration), other.trace(&Lasso { states: vec![[0, 0]], loop_state: 0 })] {
        assert!(matches!(traces.next_path(&trace), Err(Error::Usage(_))));
    }
    let trace = traces.next_trace()?.unwrap();
    assert_eq!(traces.fork(&trace, usize::MAX)?, None);
    assert!(trace.holds(&Formula::from(true).before(), usize::MAX)?);
    assert!(matches!(trace.holds(&other.sets[0].prime().some(), 0), Err(Error::UnboundRelation { .. })));
    Ok(())
}

#[test]
fn a_transition_system_reads_one_step_at_most() -> Result<()> {
    let world = World::new(0b11, true);
    let p = &world.sets[0];
    let (state, step) = (&p.some(), &p.some().after());
    for [initial, step, invariant] in [
        [step, step, state],
        [state, &step.after(), state],
        [state, &state.once(), state],
        [state, step, &state.always()],
    ] {
        let system = TransitionSystem::new(&world.bounds, world.varying(), initial, step)?;
        assert!(matches!(solver().prove_invariant(invariant, &system, 3), Err(Error::Usage(_))));
    }
    Ok(())
}

#[test]
fn limits_end_a_search_without_an_answer() -> Result<()> {
    let (world, cancel) = (World::new(0b11, true), Cancel::new());
    let p = &world.sets[0];
    let (never, endless) = (p.some().always() & p.no().eventually(), world.within(1, usize::MAX));
    let hurried = solver().timeout(Duration::from_millis(30));
    assert_eq!(hurried.solve_trace(&never, &endless)?, TraceOutcome::Stopped(Stop::Timeout));
    assert!(matches!(solver().memory_budget(1 << 20).solve_trace(&never, &endless), Err(Error::TooLarge { .. })));
    let vast = world.within(usize::MAX, usize::MAX);
    assert!(matches!(solver().solve_trace(&never, &vast), Err(Error::TooLarge { .. })));

    cancel.cancel();
    let (cancelled, system) = (solver().cancel_with(&cancel), TransitionSystem::new(&world.bounds, [p], true, true)?);
    assert_eq!(cancelled.solve_trace(&never, &endless)?, TraceOutcome::Stopped(Stop::Cancelled));
    assert_eq!(cancelled.prove_invariant(true, &system, 3)?, Invariance::Stopped(Stop::Cancelled));
    Ok(())
}

#[test]
fn deep_formulas_and_long_traces_cost_no_stack() {
    on_small_stack(|| {
        let world = World::new(0b11, true);
        let [p, q] = &world.sets;
        let deep = (0..5000).fold(p.some(), |formula, _| q.no() | formula.after());
        let doubling = (0..100).fold(p.some(), |formula, _| formula.until(&formula));
        let long = p.no() & p.no().until(p.some() & q.some().once());
        for (formula, length) in [(deep, 2), (doubling, 2), (long, 3000)] {
            let trace = solver().solve_trace(&formula, &world.within(length, length)).unwrap().decided().unwrap();
            assert_eq!(trace.unwrap().holds(&formula, 0), Ok(true));
        }
    });
}
