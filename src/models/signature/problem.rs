//! A model at one scope: bounds and formulas, which callers may narrow and solve in any way.
//!
//! The declarations leave out what the bounds imply, so the bounds may be narrowed but never widened.

use super::Result;
use crate::control::hash::HashSet;
use crate::engine::{Outcome, Solver};
use crate::logic::bounds::{Bounds, Instance, TupleSet, Universe};
use crate::logic::syntax::{Formula, Relation};

/// What [`Model::problem`](super::Model::problem) makes of a model and a scope.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(super) bounds: Bounds,
    pub(super) declarations: Vec<Formula>,
    pub(super) facts: Formula,
    pub(super) solver: Solver,
}

impl Problem {
    /// The atoms. Those of `Node` have the keys `"Node$0"`, `"Node$1"` and so on, and that of a `one` set its name.
    pub fn universe(&self) -> &Universe {
        self.bounds.universe()
    }

    /// The bounds of every set, field and order.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// The declarations and the facts.
    pub fn formula(&self) -> Formula {
        self.declarations() & self.facts()
    }

    /// What the declarations and the scope demand beyond the bounds: one labelled constraint for each relation.
    pub fn declarations(&self) -> Formula {
        Formula::all(&self.declarations)
    }

    /// The declarations for a trace: those that mention a `varying` relation hold `always`.
    pub fn declarations_over_time<'r>(&self, varying: impl IntoIterator<Item = &'r Relation>) -> Formula {
        let varying: HashSet<&Relation> = varying.into_iter().collect();
        Formula::all(self.declarations.iter().map(|declaration| {
            let varies = declaration.relations().iter().any(|relation| varying.contains(relation));
            match declaration.label() {
                Some(label) if varies => declaration.always().labelled(label),
                _ => declaration.clone(),
            }
        }))
    }

    /// The facts, each under its label.
    pub fn facts(&self) -> Formula {
        self.facts.clone()
    }

    /// Keeps the instances in which `relation` holds all of `tuples`.
    pub fn require(&mut self, relation: &Relation, tuples: impl Into<TupleSet>) -> Result<&mut Self> {
        self.bounds.require(relation, tuples)?;
        Ok(self)
    }

    /// Keeps the instances in which `relation` holds none of `tuples`.
    pub fn forbid(&mut self, relation: &Relation, tuples: impl Into<TupleSet>) -> Result<&mut Self> {
        self.bounds.forbid(relation, tuples)?;
        Ok(self)
    }

    /// Keeps the instances in which `relation` holds just `tuples`, which must lie within its bounds.
    pub fn exactly(&mut self, relation: &Relation, tuples: impl Into<TupleSet>) -> Result<&mut Self> {
        narrow(&mut self.bounds, relation, &tuples.into())?;
        Ok(self)
    }

    /// Keeps the instances that agree with a partial one, over this problem's universe.
    pub fn fix(&mut self, partial: &Instance) -> Result<&mut Self> {
        let mut narrowed = self.bounds.clone();
        partial.relations().try_for_each(|(relation, tuples)| narrow(&mut narrowed, relation, tuples))?;
        self.bounds = narrowed;
        Ok(self)
    }

    /// Looks for an instance in which `goal` holds.
    pub fn run(&self, goal: impl Into<Formula>) -> Result<Outcome> {
        Ok(self.solver.solve(self.formula() & goal, &self.bounds)?)
    }

    /// Looks for an instance in which `claim` fails. [`Outcome::Unsat`] means that it holds at this scope.
    pub fn check(&self, claim: impl Into<Formula>) -> Result<Outcome> {
        self.run(!claim.into())
    }
}

/// Changes nothing unless `tuples` lie within the bounds of `relation`.
fn narrow(bounds: &mut Bounds, relation: &Relation, tuples: &TupleSet) -> crate::Result<()> {
    let old = bounds.bound(relation)?.clone();
    bounds.between(relation, old.lower.union(tuples)?, old.upper.intersection(tuples)?).map(drop)
}
