//! The front door: solve a formula, or check a claim.

use crate::bounds::Bounds;
use crate::error::Result;
use crate::search::{Outcome, Solver, Statistics};
use crate::syntax::Formula;

/// Looks for an instance of `formula` within `bounds`, with the default [`Solver`].
pub fn solve(formula: impl Into<Formula>, bounds: &Bounds) -> Result<Outcome> {
    Solver::new().solve(formula, bounds)
}

/// Looks for a counterexample to `claim` among the instances of `facts`, with the default [`Solver`].
///
/// [`Outcome::Unsat`] means that the claim holds within the bounds.
pub fn check(claim: impl Into<Formula>, facts: impl Into<Formula>, bounds: &Bounds) -> Result<Outcome> {
    Solver::new().check(claim, facts, bounds)
}

impl Solver {
    /// Looks for an instance of `formula` within `bounds`.
    pub fn solve(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<Outcome> {
        self.solve_with_statistics(formula, bounds).map(|(outcome, _)| outcome)
    }

    /// Looks for a counterexample to `claim` among the instances of `facts`.
    pub fn check(&self, claim: impl Into<Formula>, facts: impl Into<Formula>, bounds: &Bounds) -> Result<Outcome> {
        self.solve(facts.into() & !claim.into(), bounds)
    }

    /// Like [`solve`](Self::solve), and says what it cost.
    pub fn solve_with_statistics(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<(Outcome, Statistics)> {
        self.solve_first_order(&formula.into(), bounds)
    }
}
