//! Finds a shortest trace of a formula, or a shortest counterexample to a claim.

use std::fmt;
use std::time::Instant;

use super::search::LassoSearch;
use super::{Trace, TraceBounds, lasso};
use crate::control::answer::answer_methods;
use crate::control::error::{Error, Result, Stop};
use crate::engine::{Solver, Statistics};
use crate::logic::syntax::Formula;

/// The answer to a temporal problem.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum TraceOutcome {
    /// This trace satisfies the formula, and none within the bounds does so in fewer states.
    Sat(Trace),
    /// No lasso of up to this many states satisfies the formula. A longer one may.
    NoneWithin(usize),
    /// The search ended without finding out.
    Stopped(Stop),
}

answer_methods!(TraceOutcome, found "a trace", trace: Trace = Self::Sat(trace), none: Self::NoneWithin(_));

impl fmt::Display for TraceOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sat(trace) => write!(f, "satisfiable\n{trace}"),
            Self::NoneWithin(states) => write!(f, "unsatisfiable within {}", lasso::count(*states)),
            Self::Stopped(reason) => write!(f, "stopped: {reason}"),
        }
    }
}

impl Solver {
    /// Looks for a shortest trace within `bounds` in whose first state `formula` holds.
    pub fn solve_trace(&self, formula: impl Into<Formula>, bounds: &TraceBounds) -> Result<TraceOutcome> {
        self.solve_trace_with_statistics(formula, bounds).map(|(outcome, _)| outcome)
    }

    /// Looks for a shortest counterexample to `claim` among the traces of `facts`.
    pub fn check_trace(
        &self,
        claim: impl Into<Formula>,
        facts: impl Into<Formula>,
        bounds: &TraceBounds,
    ) -> Result<TraceOutcome> {
        self.solve_trace(facts.into() & !claim.into(), bounds)
    }

    /// Like [`solve_trace`](Self::solve_trace), and says what it cost.
    pub fn solve_trace_with_statistics(
        &self,
        formula: impl Into<Formula>,
        bounds: &TraceBounds,
    ) -> Result<(TraceOutcome, Statistics)> {
        let (start, mut statistics) = (Instant::now(), Statistics::default());
        let found = LassoSearch::new(formula.into(), bounds, &self.started()).and_then(|mut lassos| {
            let found = lassos.shortest(|_, _| Ok(Vec::new()));
            statistics = lassos.statistics(start);
            found
        });
        let outcome = match found {
            Ok(Some(trace)) => TraceOutcome::Sat(trace),
            Ok(None) => TraceOutcome::NoneWithin(*bounds.lengths.end()),
            Err(Error::Stopped(reason)) => TraceOutcome::Stopped(reason),
            Err(error) => return Err(error),
        };
        Ok((outcome, statistics))
    }
}
