//! Splits a problem by the values of some relations, its configuration, into independent parts.
//!
//! Invariant: every instance is isomorphic to an instance of exactly one part, and every instance of
//! a part is one of the problem. So configurations are compared under the whole problem's symmetry.

mod parallel;
mod symbolic;

pub use symbolic::SymbolicBounds;

use crate::control::error::Result;
use crate::control::hash::IndexSet;
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::problem::Problem;
use crate::logic::syntax::{Formula, Relation};
use crate::questions::classes::{Classes, Isomorphism};

/// A problem, and the relations by whose values to [split](Solver::split) it.
#[derive(Clone, Debug)]
pub struct Decomposition {
    /// With the constraints that the symbolic bounds stand for.
    formula: Formula,
    bounds: Bounds,
    symbolic: SymbolicBounds,
    configuration: IndexSet<Relation>,
}

/// The parts of a [`Decomposition`], lazily. If it is stopped it yields that error, and then ends.
#[derive(Debug)]
pub struct Parts {
    decomposition: Decomposition,
    /// None once an error has been yielded.
    configurations: Option<Classes>,
    solver: Solver,
}

impl Decomposition {
    /// `bounds` are a [`Bounds`] or a [`SymbolicBounds`].
    ///
    /// The conjuncts of `formula` that mention only `configuration` and exact relations decide which
    /// configurations there are.
    pub fn new<'r>(
        configuration: impl IntoIterator<Item = &'r Relation>,
        formula: impl Into<Formula>,
        bounds: impl Into<SymbolicBounds>,
    ) -> Result<Self> {
        let symbolic = bounds.into();
        let (within, bounds) = symbolic.resolve()?;
        let configuration =
            configuration.into_iter().map(|relation| bounds.position(relation).map(|_| relation.clone()));
        Ok(Self {
            formula: formula.into() & within,
            configuration: configuration.collect::<Result<_>>()?,
            bounds,
            symbolic,
        })
    }

    /// The undivided problem, with plain bounds.
    pub fn whole(&self) -> Problem {
        Problem::new(self.formula.clone(), self.bounds.clone())
    }

    fn part(&self, configuration: &Instance, solver: &Solver) -> Result<Problem> {
        let mut part = self.whole();
        part.bounds.fix(&configuration.retaining(|relation| self.configuration.contains(relation)))?;
        self.symbolic.narrow(&mut part.bounds, |relation| !self.configuration.contains(relation), solver)?;
        Ok(part)
    }
}

impl Solver {
    /// One problem for each configuration up to [isomorphism](Isomorphism), with that as exact bounds.
    ///
    /// The whole has an instance exactly if some part has. Each can be [written](crate::kodkodi::write)
    /// to a file and solved anywhere.
    pub fn split(&self, decomposition: &Decomposition) -> Result<Parts> {
        let Decomposition { formula, bounds, configuration, .. } = decomposition;
        let solver = self.accounted();
        let isomorphism = Isomorphism::within(solver.interrupt(), formula, bounds)?.over(configuration)?;
        let is_known = |relation: &Relation| configuration.contains(relation) || bounds.relations[relation].is_exact();
        let own = formula.constraints().into_iter().filter(|constraint| constraint.relations().iter().all(is_known));
        let mut known = bounds.clone();
        known.relations.retain(|relation, _| is_known(relation));
        let configurations = Some(Classes::new(&solver, isomorphism, Formula::all(own), &known)?);
        Ok(Parts { decomposition: decomposition.clone(), configurations, solver })
    }
}

impl Iterator for Parts {
    type Item = Result<Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        let (solver, configuration) = (self.solver.started(), self.configurations.as_mut()?.next()?);
        let part = configuration.and_then(|configuration| self.decomposition.part(&configuration, &solver));
        Some(part.inspect_err(|_| self.configurations = None))
    }
}
