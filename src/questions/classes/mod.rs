//! Instances up to isomorphism: one of each class, and their number.
//!
//! The solver enumerates under a symmetry predicate, which keeps at least one instance of each
//! class, and canonical forms drop the rest.

mod burnside;
mod count;
mod graph;
mod isomorphism;
mod seen;

pub use isomorphism::{CanonicalForm, Isomorphism};
pub(crate) use seen::SeenClasses;

use crate::control::error::Result;
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::{Formula, Relation};
use crate::questions::enumerate::{Coverage, Instances};

/// A lazy enumeration of one instance for each [isomorphism](Isomorphism) class.
///
/// It remembers a form for each class. If it is stopped it yields that error, and then ends.
#[derive(Debug)]
pub struct Classes {
    candidates: Instances,
    seen: SeenClasses,
    solver: Solver,
}

impl Solver {
    /// Exactly one instance of each [isomorphism](Isomorphism) class.
    pub fn classes(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<Classes> {
        self.classes_of(bounds.relations(), formula, bounds)
    }

    /// One instance for each value that the `chosen` relations can take together, up to isomorphism.
    pub fn classes_of<'r>(
        &self,
        chosen: impl IntoIterator<Item = &'r Relation>,
        formula: impl Into<Formula>,
        bounds: &Bounds,
    ) -> Result<Classes> {
        let formula = formula.into();
        let isomorphism = Isomorphism::within(self.interrupt(), &formula, bounds)?.over(chosen)?;
        Classes::new(self, isomorphism, formula, bounds)
    }
}

impl Classes {
    /// The permutations of `isomorphism` must preserve `formula` and `bounds`.
    pub(crate) fn new(solver: &Solver, isomorphism: Isomorphism, formula: Formula, bounds: &Bounds) -> Result<Self> {
        let (solver, coverage) = (solver.accounted(), Coverage::Representatives(isomorphism.twins.clone()));
        let candidates = Instances::new(&solver, &isomorphism.chosen, formula, bounds, coverage)?;
        Ok(Self { candidates, seen: SeenClasses::new(isomorphism, &solver.interrupt()), solver })
    }
}

impl Iterator for Classes {
    type Item = Result<Instance>;

    fn next(&mut self) -> Option<Self::Item> {
        let interrupt = self.solver.interrupt();
        self.candidates.next_where(|instance| self.seen.insert(instance, &interrupt))
    }
}
