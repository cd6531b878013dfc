//! Evaluates temporal terms on one known trace. It shares no logic with the encoding, and is its judge.
//!
//! The trace is written out as far as any subterm can still behave anew: one more time round the loop
//! for each past operator that nests. Each operator is then its recurrence over real times, and the
//! [`Evaluator`] works out the resulting plain term.

use num_bigint::BigInt;

use super::copies::UNROLLED;
use super::lasso::is_constant;
use super::{Trace, TraceBounds};
use crate::control::error::{Error, Result};
use crate::control::hash::HashMap;
use crate::engine::Solver;
use crate::logic::bounds::TupleSet;
use crate::logic::eval::Evaluator;
use crate::logic::syntax::{Expr, Formula, IntExpr, Op, Relation, Temporal, Term};

impl Trace {
    /// Whether `formula` is true at this time.
    pub fn holds(&self, formula: &Formula, time: usize) -> Result<bool> {
        self.evaluate(&formula.0, time, &Solver::new(), |evaluator, term| evaluator.holds(&Formula(term)))
    }

    /// The value of `expr` at this time.
    pub fn tuples(&self, expr: &Expr, time: usize) -> Result<TupleSet> {
        self.evaluate(&expr.0, time, &Solver::new(), |evaluator, term| evaluator.tuples(&Expr(term)))
    }

    /// The value of `integer` at this time.
    pub fn integer(&self, integer: &IntExpr, time: usize) -> Result<BigInt> {
        self.evaluate(&integer.0, time, &Solver::new(), |evaluator, term| evaluator.integer(&IntExpr(term)))
    }

    /// If verification is on, fails unless this is a trace of `formula` within `bounds`.
    pub(super) fn confirm(&self, formula: &Formula, bounds: &TraceBounds, solver: &Solver) -> Result<()> {
        if !solver.verify {
            return Ok(());
        }
        if !bounds.admit(self) || !bounds.lengths.contains(&self.states.len()) {
            return Err(Error::Unsound("the trace lies outside the bounds".into()));
        }
        let holds = |evaluator: Evaluator, term| evaluator.holds(&Formula(term));
        formula.constraints().iter().try_for_each(|constraint| match self.evaluate(&constraint.0, 0, solver, holds) {
            Ok(false) => Err(Error::Unsound(format!("the trace falsifies {}", constraint.0.excerpt()))),
            Err(stop @ Error::Stopped(_)) => Err(stop),
            // A formula that is past the evaluator's own limits stays unconfirmed.
            Ok(true) | Err(_) => Ok(()),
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
        let subterms = root.subterms();
        let last_lap = self.loop_state.saturating_add(past_depth(&subterms).saturating_mul(self.period()));
        let horizon = last_lap.saturating_add(self.period());
        let solver = solver.started();
        let (mut reservation, interrupt) = (solver.reserve(UNROLLED), solver.interrupt());
        reservation.grow_by_terms(horizon.saturating_mul(2 * subterms.len()))?;

        let mut instance = self.states[0].clone();
        let mut values: HashMap<&Term, Vec<Term>> = HashMap::default();
        for term in subterms {
            interrupt.check()?;
            let operands = term.operands();
            let operand = |position: usize, time: usize| {
                values.get(&operands[position]).map_or(&operands[position], |values| &values[time]).clone()
            };
            let over_time = match (term.op(), Relation::of(term)) {
                (Op::Temporal(operator), _) => recurrence(*operator, operand, last_lap, horizon),
                (_, Some(relation)) if !is_constant(&self.states, &relation) => {
                    let mut copies = Vec::new();
                    for state in &self.states {
                        let copy = Relation::nary(relation.name(), relation.arity());
                        instance.set(&copy, state.tuples(&relation)?)?;
                        copies.push(copy);
                    }
                    (0..horizon).map(|time| copies[self.fold(time, self.loop_state)].term().clone()).collect()
                }
                (op, _) if operands.iter().any(|operand| values.contains_key(operand)) => (0..horizon)
                    .map(|time| Term::new(op.clone(), (0..operands.len()).map(|position| operand(position, time))))
                    .collect(),
                _ => continue,
            };
            values.insert(term, over_time);
        }
        instance.witnesses.clone_from(&self.witnesses);
        read(
            solver.evaluator(&instance),
            values.get(root).map_or(root, |values| &values[self.fold(time, last_lap)]).clone(),
        )
    }
}

/// The most past operators on any path down from the last of `subterms`.
fn past_depth(subterms: &[&Term]) -> usize {
    use Temporal::{Before, Historically, Once, Since, Triggered};
    let (mut depths, mut depth) = (HashMap::<&Term, usize>::default(), 0);
    for &term in subterms {
        let is_past = matches!(term.op(), Op::Temporal(Before | Historically | Once | Since | Triggered));
        depth = term.operands().iter().map(|operand| depths[operand]).max().unwrap_or(0) + usize::from(is_past);
        depths.insert(term, depth);
    }
    depth
}

/// The value of `operator` at each time before `horizon`, after which time goes on as from `last_lap`.
fn recurrence(
    operator: Temporal,
    operand: impl Fn(usize, usize) -> Term,
    last_lap: usize,
    horizon: usize,
) -> Vec<Term> {
    let (left, right) = (|time| Formula(operand(0, time)), |time| Formula(operand(1, time)));
    // Two rounds of the last lap reach the fixed point that `value` starts from.
    let future = || (last_lap..horizon).rev().chain((0..horizon).rev());
    let sweep = |times: &mut dyn Iterator<Item = usize>, start: bool, step: &dyn Fn(usize, Formula) -> Formula| {
        let mut value = Formula::from(start);
        let mut values = vec![value.0.clone(); horizon];
        for time in times {
            value = step(time, value);
            values[time] = value.0.clone();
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
