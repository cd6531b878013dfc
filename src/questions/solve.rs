//! The front door: solve, check, search and enumerate, with quantifiers over sets plugged in.

use num_bigint::BigUint;

use super::enumerate::{Coverage, Instances};
use crate::control::error::Result;
use crate::engine::{Outcome, Search, Solver, Statistics};
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Formula, Relation};
use crate::questions::higher_order::Quantifiers;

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
        let mut search = self.started().search(bounds);
        let outcome = Outcome::of(search.add(formula).and_then(|()| search.solve()?.decided()))?;
        Ok((outcome, search.finish()))
    }

    /// An incremental search within `bounds`, with no constraints yet.
    pub fn search(&self, bounds: &Bounds) -> Search {
        Search::with_refiner(self, bounds, Quantifiers::outermost())
    }

    /// Every instance: each value of all bound relations, whether or not `formula` mentions them.
    pub fn instances(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<Instances> {
        self.instances_of(bounds.relations(), formula, bounds)
    }

    /// One instance for each value that the `chosen` relations can take together.
    pub fn instances_of<'r>(
        &self,
        chosen: impl IntoIterator<Item = &'r Relation>,
        formula: impl Into<Formula>,
        bounds: &Bounds,
    ) -> Result<Instances> {
        Instances::new(self, chosen, formula.into(), bounds, Coverage::Every)
    }

    /// The number of [instances](Self::instances). Tuples that no constraint touches cost no time.
    pub fn count(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<BigUint> {
        self.started().instances(formula, bounds)?.total()
    }
}

impl Search {
    /// A search with the default [`Solver`].
    pub fn new(bounds: &Bounds) -> Self {
        Solver::new().search(bounds)
    }

    /// Every instance of the constraints as they stand. The search can go on independently.
    pub fn instances(&self) -> Result<Instances> {
        self.solver().instances(self.as_formula()?, self.bounds())
    }
}
