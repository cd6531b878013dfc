//! The front door: solve, check, search and enumerate, with quantifiers over sets plugged in.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::enumerate::{Coverage, Instances};
use crate::control::error::Result;
use crate::engine::{Outcome, Race, Search, Solver, Statistics};
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::{Formula, Relation};
use crate::questions::higher_order::Quantifiers;
use crate::translate::technique::Technique;

/// What each further thread does without. All go straight to the real problem, while the first
/// thread tries the smaller ones.
const RIVALS: [&[Technique]; 3] = [
    &[Technique::Symmetry, Technique::Inlining],
    &[Technique::Inlining],
    &[Technique::NestedWitnesses, Technique::ConfinedWitnesses],
];

/// An answer that comes sooner than this is not kept waiting while a rival frees what it has built.
const HEAD_START: Duration = Duration::from_millis(1);

type Answered = (Result<Option<Instance>>, Statistics);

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
        let (formula, start) = (formula.into(), Instant::now());
        let (found, statistics) =
            if self.threads == 1 { self.started().answer(&formula, bounds) } else { self.race(&formula, bounds) };
        let translation_time = start.elapsed().saturating_sub(statistics.solving_time);
        Ok((Outcome::of(found)?, Statistics { translation_time, ..statistics }))
    }

    fn answer(&self, formula: &Formula, bounds: &Bounds) -> Answered {
        let mut search = self.search(bounds);
        (search.add(formula).and_then(|()| search.solve()?.decided()), search.finish())
    }

    /// Each strategy is complete on its own, so the first answer is the answer.
    fn race(&self, formula: &Formula, bounds: &Bounds) -> Answered {
        let race = Race::new(self);
        let run = |solver: &Solver| {
            let answered = solver.answer(formula, bounds);
            answered.0.iter().for_each(|found| race.end((Ok(found.clone()), answered.1.clone())));
            answered
        };
        let led = std::thread::scope(|scope| {
            for without in RIVALS.iter().take(self.threads - 1) {
                let mut rival =
                    without.iter().copied().chain([Technique::SmallScopes]).fold(race.solver.clone(), Solver::without);
                rival.observer = None;
                race.enter(scope, move || {
                    std::thread::sleep(HEAD_START);
                    drop(run(&rival));
                });
            }
            run(&race.solver)
        });
        race.answer().unwrap_or(led)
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
