//! Every value of the chosen relations, exactly once.
//!
//! The first instance, or that there is none, comes from a plain solve. Only a second needs the
//! translation that keeps them all.

mod cubes;
mod orbits;
mod walk;

use num_bigint::BigUint;

use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::engine::{Search, Solver};
use crate::logic::bounds::{Bounds, Instance, Rows};
use crate::logic::syntax::{Formula, Relation};
use crate::translate::lower::RelationId;
use crate::translate::symmetry::Partition;
use walk::Walk;

/// What an error calls the memory that an enumeration takes beside its translation.
const ENUMERATING: &str = "enumerating the instances";

/// Which instances an enumeration yields.
#[derive(Clone)]
pub(crate) enum Coverage {
    Every,
    /// At least one of each orbit under these classes, which must be symmetries of the problem.
    Representatives(Partition),
}

/// A lazy enumeration. If it is stopped it yields that error, and then ends.
pub struct Instances {
    solver: Solver,
    formula: Formula,
    bounds: Bounds,
    chosen: HashSet<RelationId>,
    coverage: Coverage,
    stage: Stage,
}

enum Stage {
    First(Box<Search>),
    /// With the first instance.
    Second(Box<Search>, Instance),
    /// With the first instance, until the walk has passed it.
    Walking(Box<Walk>, Option<Instance>),
    Ended,
}

impl Instances {
    pub(crate) fn new<'r>(
        solver: &Solver,
        chosen: impl IntoIterator<Item = &'r Relation>,
        formula: Formula,
        bounds: &Bounds,
        coverage: Coverage,
    ) -> Result<Self> {
        let chosen =
            chosen.into_iter().map(|relation| bounds.position(relation).map(RelationId)).collect::<Result<_>>()?;
        // Each step confirms its own instance.
        let mut search = Box::new(solver.accounted().verify(false).search(bounds));
        search.add(&formula)?;
        let solver = search.solver().clone().verify(solver.verify);
        Ok(Self { solver, formula, bounds: bounds.clone(), chosen, coverage, stage: Stage::First(search) })
    }

    /// For each chosen relation, tuples that can come and go without making an instance none.
    pub(crate) fn untouched(self) -> Result<Vec<(RelationId, Rows)>> {
        Ok(self.into_walk()?.map_or_else(Vec::new, |(walk, _)| walk.untouched()))
    }

    pub(crate) fn total(self) -> Result<BigUint> {
        self.into_walk()?.map_or(Ok(BigUint::ZERO), |(walk, solver)| walk.total(&solver))
    }

    /// A walk that has not begun, unless there is no instance, and the limits of the job.
    fn into_walk(mut self) -> Result<Option<(Walk, Solver)>> {
        let solver = self.solver.started();
        self.advance(&solver)?;
        let Stage::Second(search, _) = self.stage else { return Ok(None) };
        Ok(Some((Walk::new(*search, &self.chosen, self.coverage, &solver)?, solver)))
    }

    /// The next instance, within the limits of `solver`, which has been started.
    fn advance(&mut self, solver: &Solver) -> Result<Option<Instance>> {
        loop {
            solver.interrupt().check()?;
            if let Stage::Walking(walk, first) = &mut self.stage {
                let Some(instance) = walk.next(solver)? else { return Ok(None) };
                let is_same =
                    |first: &mut Instance| self.chosen.iter().all(|id| first.values[id.0] == instance.values[id.0]);
                if first.take_if(is_same).is_none() {
                    return Ok(Some(instance));
                }
                continue;
            }
            match std::mem::replace(&mut self.stage, Stage::Ended) {
                Stage::First(mut search) => {
                    search.set_limits(solver);
                    let Some(first) = search.solve()?.decided()? else { return Ok(None) };
                    self.stage = Stage::Second(search, first.clone());
                    return Ok(Some(first));
                }
                Stage::Second(search, first) => {
                    let walk = Walk::new(*search, &self.chosen, self.coverage.clone(), solver)?;
                    self.stage = Stage::Walking(Box::new(walk), Some(first));
                }
                Stage::Walking(..) | Stage::Ended => return Ok(None),
            }
        }
    }

    /// The next instance that `keep` accepts, as one step of the iterator.
    pub(crate) fn next_where(&mut self, mut keep: impl FnMut(&Instance) -> Result<bool>) -> Option<Result<Instance>> {
        let mut step = |this: &mut Self| {
            let solver = this.solver.started();
            while let Some(instance) = this.advance(&solver)? {
                if keep(&instance)? {
                    return solver.confirm(&instance, [&this.formula], &this.bounds).map(|()| Some(instance));
                }
            }
            Ok(None)
        };
        let next = if matches!(self.stage, Stage::Ended) { None } else { step(self).transpose() };
        if !matches!(next, Some(Ok(_))) {
            self.stage = Stage::Ended;
        }
        next
    }
}

impl Iterator for Instances {
    type Item = Result<Instance>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_where(|_| Ok(true))
    }
}

impl std::fmt::Debug for Instances {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Instances").field("ended", &matches!(self.stage, Stage::Ended)).finish_non_exhaustive()
    }
}
