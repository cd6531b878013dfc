//! Holds work that a caller does itself to a solver's limits.

use crate::control::Reservation;
use crate::engine::Solver;
use crate::logic::bounds::Instance;
use crate::logic::eval::Evaluator;

impl Solver {
    /// An evaluator that keeps to these limits. The timeout runs from now, and spans all its calls.
    pub fn evaluator(&self, instance: &Instance) -> Evaluator {
        Evaluator::within(self.interrupt(), instance)
    }

    /// Reserves nothing yet, for something that [`Error::TooLarge`](crate::Error::TooLarge) will call `what`.
    ///
    /// On a [started](Self::started) solver it shares one budget with every call of the job.
    pub fn reserve(&self, what: &'static str) -> Reservation {
        self.account().reserve(what)
    }
}
