//! Holds work that a caller does itself to a solver's limits.

use crate::control::Reservation;
use crate::control::error::Result;
use crate::engine::Solver;
use crate::logic::bounds::{Bound, Bounds, Instance};
use crate::logic::eval::Evaluator;
use crate::logic::syntax::Expr;

impl Solver {
    /// An evaluator that keeps to these limits. The timeout runs from now, and spans all its calls.
    pub fn evaluator(&self, instance: &Instance) -> Evaluator {
        Evaluator::within(self.interrupt(), instance)
    }

    /// Tuples that `expr` holds in every instance within `bounds`, and ones outside which it holds none.
    ///
    /// They need not be the tightest. A free variable may have any value, and a condition may go either way.
    pub fn envelope(&self, expr: &Expr, bounds: &Bounds) -> Result<Bound> {
        bounds.expect_tied(&expr.0)?;
        bounds.envelope_within(self.interrupt(), expr)
    }

    /// Reserves nothing yet, for something that [`Error::TooLarge`](crate::Error::TooLarge) will call `what`.
    ///
    /// On a [started](Self::started) solver it shares one budget with every call of the job.
    pub fn reserve(&self, what: &'static str) -> Reservation {
        self.account().reserve(what)
    }
}
