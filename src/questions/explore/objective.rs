//! What to optimise. Every objective is an integer expression, so the evaluator can judge them all.

use std::collections::BTreeMap;

use crate::control::Pulse;
use crate::control::error::{Error, Result};
use crate::control::hash::{IndexMap, IndexSet};
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, Instance, Tuple, TupleSet};
use crate::logic::syntax::{Expr, Formula, IntExpr, Relation};

/// A number for [`Explorer::optimal`](crate::Explorer::optimal) to make as small, or as large, as it can be.
#[derive(Clone, Debug)]
pub struct Objective {
    measure: Measure,
    pub(super) maximise: bool,
}

#[derive(Clone, Debug)]
enum Measure {
    Integer(IntExpr),
    Distance(Box<Target>),
}

impl Objective {
    /// The least value of `integer`.
    pub fn least(integer: impl Into<IntExpr>) -> Self {
        Self { measure: Measure::Integer(integer.into()), maximise: false }
    }

    /// The greatest value of `integer`.
    pub fn greatest(integer: impl Into<IntExpr>) -> Self {
        Self { maximise: true, ..Self::least(integer) }
    }

    /// The least distance from `target`: a [`Target`], or an instance whose tuples all weigh 1.
    pub fn nearest(target: impl Into<Target>) -> Self {
        Self { measure: Measure::Distance(Box::new(target.into())), maximise: false }
    }

    /// The greatest distance from `target`.
    pub fn farthest(target: impl Into<Target>) -> Self {
        Self { maximise: true, ..Self::nearest(target) }
    }

    /// The least total weight of the `constraints` that are false.
    pub fn soft(constraints: impl IntoIterator<Item = (impl Into<Formula>, u64)>) -> Self {
        let penalties = constraints.into_iter().map(|(formula, weight)| formula.into().then_int(0, weight));
        Self::least(IntExpr::sum_of(penalties))
    }

    /// The number, where distances count the `chosen` relations alone.
    pub(super) fn measure(&self, bounds: &Bounds, chosen: &IndexSet<Relation>, solver: &Solver) -> Result<IntExpr> {
        match &self.measure {
            Measure::Integer(integer) => Ok(integer.clone()),
            Measure::Distance(target) => target.distance(bounds, chosen, solver),
        }
    }
}

/// An instance to measure distance from. It may be partial, break the constraints, or lie outside the bounds.
///
/// The distance is the total weight of the tuples by which the target's relations differ, added or removed.
#[derive(Clone, Debug)]
#[must_use]
pub struct Target {
    instance: Instance,
    weights: IndexMap<Relation, Weights>,
}

#[derive(Clone, Debug)]
struct Weights {
    usual: u64,
    /// Where these overlap, the last wins.
    special: Vec<(TupleSet, u64)>,
}

impl Default for Weights {
    fn default() -> Self {
        Self { usual: 1, special: Vec::new() }
    }
}

impl From<&Instance> for Target {
    fn from(instance: &Instance) -> Self {
        Self::new(instance)
    }
}

impl From<&Target> for Target {
    fn from(borrowed: &Target) -> Self {
        borrowed.clone()
    }
}

impl Target {
    /// A target in which every tuple weighs 1.
    pub fn new(instance: &Instance) -> Self {
        Self { instance: instance.clone(), weights: IndexMap::default() }
    }

    /// Gives this weight to the tuples of `relation` that have none of their own.
    pub fn weigh(mut self, relation: &Relation, weight: u64) -> Self {
        self.weights.entry(relation.clone()).or_default().usual = weight;
        self
    }

    /// Gives these tuples of `relation` a weight of their own, whether the target has them or not.
    pub fn weigh_tuples(mut self, relation: &Relation, tuples: impl Into<TupleSet>, weight: u64) -> Self {
        self.weights.entry(relation.clone()).or_default().special.push((tuples.into(), weight));
        self
    }

    fn distance(&self, bounds: &Bounds, chosen: &IndexSet<Relation>, solver: &Solver) -> Result<IntExpr> {
        bounds.universe().expect_same(self.instance.universe(), || "the target".into())?;
        if let Some(relation) = self.weights.keys().find(|relation| self.instance.tuples(relation).is_err()) {
            return Err(Error::UnboundRelation { relation: relation.to_string(), within: "the target".into() });
        }
        let (mut terms, unweighted) = (Vec::new(), Weights::default());
        let (mut reservation, mut pulse) = (solver.reserve("the distance to a target"), Pulse::new(solver.interrupt()));
        for (relation, wanted) in self.instance.relations() {
            let bound = &bounds.relations[bounds.position(relation)?];
            if !chosen.contains(relation) || bound.is_exact() && bound.upper == *wanted {
                continue;
            }
            reservation.grow_by_terms(bound.upper.len() + wanted.len())?;
            let weights = self.weights.get(relation).unwrap_or(&unweighted);
            let mut special = IndexMap::default();
            for (tuples, weight) in &weights.special {
                tuples
                    .expect_shape(bounds.universe(), relation.arity(), || format!("a weighted set of `{relation}`"))?;
                special.extend(tuples.iter().map(|tuple| (tuple, *weight)));
            }
            // For each weight, the tuples that cost it by their absence and by their presence.
            let mut groups = BTreeMap::<u64, [Vec<Tuple>; 2]>::new();
            for (side, tuples) in [wanted, &bound.upper.difference(wanted)?].into_iter().enumerate() {
                for tuple in tuples.iter() {
                    pulse.beat(4)?;
                    groups.entry(*special.get(&tuple).unwrap_or(&weights.usual)).or_default()[side].push(tuple);
                }
            }
            for (weight, sides) in groups {
                let [wanted, unwanted] = sides.map(|tuples| bounds.universe().tuples(relation.arity(), tuples));
                let (wanted, unwanted) = (Expr::from(&wanted?), Expr::from(&unwanted?));
                terms.push((wanted.difference(relation).count() + unwanted.intersection(relation).count()) * weight);
            }
        }
        Ok(IntExpr::sum_of(terms))
    }
}
