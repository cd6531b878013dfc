//! Runs and checks a model at one scope, or at one scope after another.

use super::{Error, Model, Problem, Result, Scope};
use crate::control::error::Misuse;
use crate::engine::{Outcome, Solver};
use crate::logic::syntax::Formula;

/// Where a search through growing scopes ended.
#[derive(Clone, Debug)]
#[must_use]
pub struct Growth {
    /// The first outcome that is not [`Outcome::Unsat`], or that one if there is no other.
    pub outcome: Outcome,
    /// The scope of that outcome. All scopes before it have no instance.
    pub scope: Scope,
}

/// A growth has the methods of its outcome.
impl std::ops::Deref for Growth {
    type Target = Outcome;
    fn deref(&self) -> &Outcome {
        &self.outcome
    }
}

impl Growth {
    /// [`Outcome::decided`] of the outcome.
    pub fn decided(self) -> crate::Result<Option<crate::Instance>> {
        self.outcome.decided()
    }
}

impl Model {
    /// Looks for an instance in which `goal` holds.
    pub fn run(&self, goal: impl Into<Formula>, scope: impl Into<Scope>) -> Result<Outcome> {
        self.run_within(&self.solver.started(), goal.into(), &scope.into())
    }

    /// Looks for an instance in which `claim` fails. [`Outcome::Unsat`] means that it holds at this scope.
    pub fn check(&self, claim: impl Into<Formula>, scope: impl Into<Scope>) -> Result<Outcome> {
        self.run(!claim.into(), scope)
    }

    /// Runs at each of `scopes`, such as `1..=6` or [`Scope::growing`], until one has an instance.
    ///
    /// The solver's timeout covers them all.
    pub fn run_growing(
        &self,
        goal: impl Into<Formula>,
        scopes: impl IntoIterator<Item = impl Into<Scope>>,
    ) -> Result<Growth> {
        let (goal, solver, mut last) = (goal.into(), self.solver.started(), None);
        for scope in scopes.into_iter().map(Into::into) {
            let outcome = self.run_within(&solver, goal.clone(), &scope)?;
            if !last.insert(Growth { outcome, scope }).outcome.is_unsat() {
                break;
            }
        }
        Ok(last.ok_or(crate::Error::Usage(Misuse::NoScope))?)
    }

    /// Checks at each of `scopes`, until one has a counterexample.
    pub fn check_growing(
        &self,
        claim: impl Into<Formula>,
        scopes: impl IntoIterator<Item = impl Into<Scope>>,
    ) -> Result<Growth> {
        self.run_growing(!claim.into(), scopes)
    }

    /// Lays the scope out and solves it, both within the limits of one `job`.
    fn run_within(&self, job: &Solver, goal: Formula, scope: &Scope) -> Result<Outcome> {
        match self.lay_out(scope, job) {
            Ok((problem, _reservation)) => Problem { solver: job.clone(), ..problem }.run(goal),
            Err(Error::Core(crate::Error::Stopped(reason))) => Ok(Outcome::Stopped(reason)),
            Err(error) => Err(error),
        }
    }
}
