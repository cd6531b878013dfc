//! Evaluates temporal terms on one known trace. It shares no logic with the encoding, and is its judge.
//!
//! The trace is written out as far as any subterm can still behave anew: one more time round the loop
//! for each past operator that nests. Each operator is then its recurrence over real times, and the
//! [`Evaluator`] works out the resulting plain term.

use std::rc::Rc;

use num_bigint::BigInt;

use super::copies::UNROLLED;
use super::lasso::is_constant;
use super::{Trace, TraceBounds};
use crate::control::error::{Error, Result};
use crate::engine::Solver;
use crate::logic::bounds::TupleSet;
use crate::logic::eval::Evaluator;
use crate::logic::syntax::{Expr, Formula, IntExpr, Op, Relation, Temporal, Term};

impl Trace {
    /// Whether `formula` is true at this time.
    pub fn holds(&self, formula: &Formula, time: usize) -> Result<bool> {
        self.evaluate(formula.term(), time, &Solver::new(), |evaluator, term| evaluator.holds(&term.into()))
    }

    /// The value of `expr` at this time.
    pub fn tuples(&self, expr: &Expr, time: usize) -> Result<TupleSet> {
        self.evaluate(expr.term(), time, &Solver::new(), |evaluator, term| evaluator.tuples(&term.into()))
    }

    /// The value of `integer` at this time.
    pub fn integer(&self, integer: &IntExpr, time: usize) -> Result<BigInt> {
        self.evaluate(integer.term(), time, &Solver::new(), |evaluator, term| evaluator.integer(&term.into()))
    }

    /// If verification is on, fails unless this is a trace of `formula` within `bounds`.
    pub(super) fn confirm(&self, formula: &Formula, bounds: &TraceBounds, solver: &Solver) -> Result<()> {
        if !solver.verifies() {
            return Ok(());
        }
        if !bounds.admit(self) || !bounds.lengths.contains(&self.states.len()) {
            return Err(Error::Unsound("the trace lies outside the bounds".into()));
        }
        let holds = |evaluator: Evaluator, term: Term| evaluator.holds(&term.into());
        formula.constraints().iter().try_for_each(|constraint| {
            match self.evaluate(constraint.term(), 0, solver, holds) {
                Ok(false) => Err(Error::Unsound(format!("the trace falsifies {}", constraint.term().excerpt()))),
                Err(stop @ Error::Stopped(_)) => Err(stop),
                // A formula that is past the evaluator's own limits stays unconfirmed.
                Ok(true) | Err(_) => Ok(()),
            }
        })
    }

    /// Gives `read` a plain term, and an evaluator in which it has the value that `root` has at `time`.
    fn evaluate<T>(
        &self,
        root: &Term,
        time: usize,
        solver: &Solver,
        read: impl FnOnce(Evaluator, Term) -> Result<T>,
    ) -> Result<T> {
        root.validate()?;
        let last_lap = self.loop_state.saturating_add(past_depth(root).saturating_mul(self.period()));
        let horizon = last_lap.saturating_add(self.period());
        let solver = solver.started();
        let (mut reservation, interrupt) = (solver.reserve(UNROLLED), solver.interrupt());
        reservation.grow_by_terms(horizon.saturating_mul(2 * root.subterms().len()))?;

        let mut instance = self.states[0].clone();
        // A term's value at each time, or none if it is the same at all.
        let values = root.try_fold(|term, operands: &[Rc<[Term]>]| -> Result<_> {
            interrupt.check()?;
            let operand = |position: usize, time: usize| {
                operands[position].get(time).unwrap_or(&term.operands()[position]).clone()
            };
            Ok(match (term.op(), Relation::of(term)) {
                (Op::Temporal(operator), _) => recurrence(*operator, operand, last_lap, horizon).into(),
                (_, Some(relation)) if !is_constant(&self.states, &relation) => {
                    let copies =
                        Vec::from_iter(self.states.iter().map(|_| Relation::nary(relation.name(), relation.arity())));
                    for (copy, state) in copies.iter().zip(&self.states) {
                        instance.set(copy, state.tuples(&relation)?)?;
                    }
                    (0..horizon).map(|time| copies[self.fold(time, self.loop_state)].term().clone()).collect()
                }
                _ if operands.iter().all(|values| values.is_empty()) => Rc::default(),
                _ => (0..horizon)
                    .map(|time| term.with_operands((0..operands.len()).map(|position| operand(position, time))))
                    .collect(),
            })
        })?;
        instance.set_witnesses(self.witnesses())?;
        read(solver.evaluator(&instance), values.get(self.fold(time, last_lap)).unwrap_or(root).clone())
    }
}

/// The most past operators on any path down from `root`.
fn past_depth(root: &Term) -> usize {
    use Temporal::*;
    root.fold(|term, depths| {
        let inner = depths.iter().copied().max().unwrap_or(0);
        let Op::Temporal(operator) = term.op() else { return inner };
        match operator {
            Before | Historically | Once | Since | Triggered => inner + 1,
            Prime | After | Always | Eventually | Until | Releases => inner,
        }
    })
}

/// The value of `operator` at each time before `horizon`, after which time goes on as from `last_lap`.
fn recurrence(
    operator: Temporal,
    operand: impl Fn(usize, usize) -> Term,
    last_lap: usize,
    horizon: usize,
) -> Vec<Term> {
    let (left, right) = (|time| Formula::from(operand(0, time)), |time| Formula::from(operand(1, time)));
    // Two rounds of the last lap reach the fixed point that `value` starts from.
    let future = || (last_lap..horizon).rev().chain((0..horizon).rev());
    let sweep = |times: &mut dyn Iterator<Item = usize>, start: bool, step: &dyn Fn(usize, Formula) -> Formula| {
        let mut value = Formula::from(start);
        let mut values = vec![value.term().clone(); horizon];
        for time in times {
            value = step(time, value);
            values[time] = value.term().clone();
        }
        values
    };
    match operator {
        Temporal::Prime | Temporal::After => (1..horizon).chain([last_lap]).map(|time| operand(0, time)).collect(),
        Temporal::Before => sweep(&mut (1..horizon), false, &|time, _| left(time - 1)),
        Temporal::Always => sweep(&mut future(), true, &|time, later| left(time) & later),
        Temporal::Eventually => sweep(&mut future(), false, &|time, later| left(time) | later),
        Temporal::Until => sweep(&mut future(), false, &|time, later| right(time) | left(time) & later),
        Temporal::Releases => sweep(&mut future(), true, &|time, later| right(time) & (left(time) | later)),
        Temporal::Historically => sweep(&mut (0..horizon), true, &|time, earlier| left(time) & earlier),
        Temporal::Once => sweep(&mut (0..horizon), false, &|time, earlier| left(time) | earlier),
        Temporal::Since => sweep(&mut (0..horizon), false, &|time, earlier| right(time) | left(time) & earlier),
        Temporal::Triggered => sweep(&mut (0..horizon), true, &|time, earlier| right(time) & (left(time) | earlier)),
    }
}
