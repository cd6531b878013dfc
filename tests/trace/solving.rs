//! Problems with known answers: long traces, witnesses, symmetry, size and printing.

use relfind::trace::{TraceBounds, TraceOutcome};
use relfind::{Bounds, Expr, Formula, Relation, Result, Technique, Universe, Variable};

use crate::solver;
use crate::world::World;

/// A set that starts empty and takes in at most one atom a step.
fn growing(atoms: usize, most: usize) -> Result<(Relation, Formula, TraceBounds)> {
    let (universe, set) = (Universe::new(0..atoms)?, Relation::unary("set"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&set, universe.all(1)?)?;
    let grows = set.no() & (set.is_in(set.prime()) & (set.prime() - &set).lone()).always();
    let bounds = TraceBounds::new(&bounds, [&set], 1..=most)?;
    Ok((set, grows, bounds))
}

#[test]
fn the_shortest_length_is_found_wherever_it_lies_in_the_range() -> Result<()> {
    for atoms in 1..=7 {
        for most in [atoms, atoms + 1, 20, usize::MAX] {
            let (set, grows, bounds) = growing(atoms, most)?;
            match solver().solve_trace(grows & set.equals(Expr::univ()).eventually(), &bounds)? {
                TraceOutcome::Sat(trace) => assert_eq!((trace.states().len(), trace.loop_state()), (atoms + 1, atoms)),
                other => assert_eq!((other, most), (TraceOutcome::NoneWithin(atoms), atoms)),
            }
        }
    }
    Ok(())
}

#[test]
fn symmetry_is_broken_across_states() -> Result<()> {
    let (set, grows, bounds) = growing(8, 8)?;
    let (outcome, statistics) =
        solver().solve_trace_with_statistics(grows & set.equals(Expr::univ()).eventually(), &bounds)?;
    assert_eq!(outcome, TraceOutcome::NoneWithin(8));
    assert!(statistics.used(Technique::Symmetry));
    Ok(())
}

#[test]
fn a_counterexample_names_its_culprit_but_not_what_differs_by_state() -> Result<()> {
    let (set, grows, bounds) = growing(3, 5)?;
    let (culprit, member) = (Variable::unary("culprit"), Variable::unary("member"));
    let fills = Formula::exists([member.one_of(&set)], true).after();
    let stays_out = Formula::forall([culprit.one_of(Expr::univ())], (!culprit.is_in(&set)).always());
    let trace = solver().check_trace(stays_out, grows & fills, &bounds)?.decided()?.unwrap();
    assert_eq!(trace.witness(&culprit), Some(trace.state(1).tuples(&set)?));
    assert_eq!(trace.witness(&member), None);
    Ok(())
}

#[test]
fn an_existential_over_sets_has_its_own_value_in_each_state() -> Result<()> {
    let (set, grows, bounds) = growing(3, 6)?;
    let old = Variable::unary("old");
    let comes_to_grow =
        Formula::exists([old.set_of(Expr::univ())], old.equals(&set) & (!old.equals(&set)).eventually());
    let until_full = comes_to_grow.until(set.equals(Expr::univ()));
    assert_eq!(solver().solve_trace(&grows & until_full, &bounds)?.decided()?.unwrap().states().len(), 4);
    assert_eq!(solver().solve_trace(grows & comes_to_grow.always(), &bounds)?, TraceOutcome::NoneWithin(6));
    Ok(())
}

#[test]
fn clauses_grow_linearly_with_the_length() -> Result<()> {
    let world = World::new(0b11, true);
    let [p, q] = &world.sets;
    let served = p.forall(|x| x.is_in(p).until(x.is_in(q) & x.is_in(q.prime()).since(p.one()).before()));
    let formula = served.always() & p.some().eventually().always();
    let clauses = |length| {
        let solved = solver().solve_trace_with_statistics(&formula, &world.within(length, length));
        solved.map(|(_, statistics)| statistics.clauses)
    };
    let (short, long) = (clauses(20)?, clauses(80)?);
    assert!(short > 100 && long < 5 * short, "{short} and {long} clauses");
    Ok(())
}

#[test]
fn nothing_need_vary() -> Result<()> {
    let (universe, set) = (Universe::new(["a"])?, Relation::unary("set"));
    let mut bounds = Bounds::new(&universe);
    let trace = solver().solve_trace(true, &TraceBounds::new(&bounds, [], 3..=5)?)?.decided()?.unwrap();
    assert_eq!(trace.states().len(), 3);
    let bounds = TraceBounds::new(bounds.at_most(&set, universe.all(1)?)?, [], 1..=5)?;
    assert_eq!(solver().solve_trace(set.no() & set.some().eventually(), &bounds)?, TraceOutcome::NoneWithin(5));
    Ok(())
}

#[test]
fn a_trace_prints_what_is_constant_once() -> Result<()> {
    let world = World::new(0b01, false);
    let [p, q] = &world.sets;
    let formula = q.some() & p.no() & p.equals(q).always().after();
    let outcome = solver().solve_trace(formula, &world.within(1, 4))?;
    assert_eq!(outcome.to_string(), "satisfiable\nQ = {0}\nstate 0\n  P = {}\nstate 1\n  P = {0}\nback to state 1");
    assert_eq!(TraceOutcome::NoneWithin(4).to_string(), "unsatisfiable within 4 states");
    Ok(())
}

#[test]
fn a_quantifier_over_sets_needs_no_witness() -> Result<()> {
    let (set, grows, bounds) = growing(3, 6)?;
    let part = Variable::unary("part");
    // These say `lone set'` and `#set >= 2`.
    let stays_small = Formula::forall([part.some_of(set.prime())], part.one());
    let large = Formula::forall([part.set_of(Expr::univ())], set.is_in(&part).implies(part.count().ge(2)));
    let states = |formula| -> Result<_> {
        Ok(solver().solve_trace(formula, &bounds)?.decided()?.map(|trace| trace.states().len()))
    };
    assert_eq!(states(&grows & large.eventually())?, Some(3));
    assert_eq!(states(&grows & stays_small.always() & set.some().eventually())?, Some(2));
    assert_eq!(states(&grows & stays_small.always() & large.eventually())?, None);
    Ok(())
}
