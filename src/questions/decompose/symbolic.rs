//! Bounds that are expressions over other relations.
//!
//! Invariant: each relation that such a bound mentions is bound before it is resolved.

use crate::control::error::{Misuse, Result};
use crate::control::hash::{IndexMap, IndexSet};
use crate::engine::{Search, Solver};
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Expr, Formula, Relation};

/// [`Bounds`], and further relations whose bounds are expressions over other relations.
///
/// They may be given in any order. Binding a relation again, or one that has plain bounds, replaces its bounds.
#[derive(Clone, Debug)]
pub struct SymbolicBounds {
    plain: Bounds,
    /// The lower and the upper bound.
    dependent: IndexMap<Relation, [Expr; 2]>,
}

impl From<&Bounds> for SymbolicBounds {
    fn from(plain: &Bounds) -> Self {
        Self { plain: plain.clone(), dependent: IndexMap::default() }
    }
}

impl From<&SymbolicBounds> for SymbolicBounds {
    fn from(borrowed: &SymbolicBounds) -> Self {
        borrowed.clone()
    }
}

impl SymbolicBounds {
    /// In each instance, `relation` holds all of `lower` and nothing outside `upper`.
    #[track_caller]
    pub fn between(
        &mut self,
        relation: &Relation,
        lower: impl Into<Expr>,
        upper: impl Into<Expr>,
    ) -> Result<&mut Self> {
        let (lower, upper) = (lower.into(), upper.into());
        (relation.is_in(&upper) & lower.is_in(relation)).0.validate()?;
        self.dependent.insert(relation.clone(), [lower, upper]);
        Ok(self)
    }

    /// `relation` holds any subset of `upper`.
    #[track_caller]
    pub fn at_most(&mut self, relation: &Relation, upper: impl Into<Expr>) -> Result<&mut Self> {
        self.between(relation, Expr::none(relation.arity()), upper)
    }

    /// `relation` equals `value`.
    #[track_caller]
    pub fn exactly(&mut self, relation: &Relation, value: impl Into<Expr>) -> Result<&mut Self> {
        let value = value.into();
        self.between(relation, &value, &value)
    }

    /// A formula and plain bounds that together allow the same instances. Bounds in a cycle are an error.
    pub fn resolve(&self) -> Result<(Formula, Bounds)> {
        let mut bounds = self.plain.clone();
        for relation in self.dependent.keys() {
            bounds.exactly(relation, self.plain.universe().none(relation.arity())?)?;
        }
        let constraints = self.dependent.iter().map(|(relation, [lower, upper])| {
            (lower.is_in(relation) & relation.is_in(upper)).labelled(format!("the bounds of {relation}"))
        });
        let formula = Formula::all(constraints);
        // Adding checks a formula for mistakes, and translates nothing.
        Search::new(&bounds).add(&formula)?;
        self.narrow(&mut bounds, |_| true, &Solver::new())?;
        Ok((formula, bounds))
    }

    /// Gives each dependent relation that `is_open` the plain bounds that follow from the others.
    pub(super) fn narrow(
        &self,
        bounds: &mut Bounds,
        is_open: impl Fn(&Relation) -> bool,
        solver: &Solver,
    ) -> Result<()> {
        for relation in self.in_order()?.into_iter().filter(|relation| is_open(relation)) {
            let [lower, upper] = &self.dependent[&relation];
            let (lower, upper) = (
                bounds.envelope_within(solver.interrupt(), lower)?.lower,
                bounds.envelope_within(solver.interrupt(), upper)?.upper,
            );
            // A required tuple that is not allowed falsifies the formula, and needs no place here.
            bounds.between(&relation, lower.intersection(&upper)?, upper)?;
        }
        Ok(())
    }

    /// The dependent relations, each after those that its bounds mention.
    fn in_order(&self) -> Result<IndexSet<Relation>> {
        let (mut done, mut path) = (IndexSet::default(), IndexSet::<Relation>::default());
        let mut pending = Vec::from_iter(self.dependent.keys().rev().cloned().map(Some));
        // `None` marks the end of the needs of the last relation on the path.
        while let Some(next) = pending.pop() {
            let Some(relation) = next else {
                done.extend(path.pop());
                continue;
            };
            let Some(bounds) = self.dependent.get(&relation).filter(|_| !done.contains(&relation)) else { continue };
            if let (start, false) = path.insert_full(relation) {
                let relations = Vec::from_iter(path[start..].iter().map(Relation::to_string));
                return Err(Misuse::CyclicBounds { relations }.into());
            }
            pending.push(None);
            pending.extend(bounds.iter().flat_map(Expr::relations).map(Some));
        }
        Ok(done)
    }
}
