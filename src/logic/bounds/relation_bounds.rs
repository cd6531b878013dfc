//! What each relation must and may hold, and which atoms stand for integers.

use std::sync::Arc;

use num_bigint::BigInt;

use super::{Instance, Origin, Rows, Ties, TupleSet, Universe};
use crate::control::error::{Error, Result};
use crate::control::hash::IndexMap;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::logic::atom::{Atom, Key};
use crate::logic::syntax::Relation;

/// The least and the most that a relation or an expression can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bound {
    /// The tuples that it must hold.
    pub lower: TupleSet,
    /// The tuples that it may hold, which include those.
    pub upper: TupleSet,
}

impl Bound {
    /// Whether it leaves only one value.
    pub fn is_exact(&self) -> bool {
        self.lower.len() == self.upper.len()
    }
}

/// For each relation, the tuples that it must hold and those that it may.
///
/// Relations keep the order in which they were first bound. Binding one again replaces its bounds.
#[derive(Clone, Debug)]
pub struct Bounds {
    universe: Universe,
    pub(crate) relations: IndexMap<Relation, Bound>,
    pub(crate) integers: Ties,
    pub(crate) origin: Option<Arc<dyn Origin>>,
}

impl Bounds {
    /// Bounds on nothing yet.
    pub fn new(universe: &Universe) -> Self {
        Self { universe: universe.clone(), relations: IndexMap::default(), integers: Ties::default(), origin: None }
    }

    /// `relation` holds all of `lower` and nothing outside `upper`.
    pub fn between(
        &mut self,
        relation: &Relation,
        lower: impl Into<TupleSet>,
        upper: impl Into<TupleSet>,
    ) -> Result<&mut Self> {
        let (lower, upper) = (lower.into(), upper.into());
        relation.term().validate()?;
        for set in [&upper, &lower] {
            set.expect_shape(&self.universe, relation.arity(), || format!("the bound of `{relation}`"))?;
        }
        if !lower.is_empty()
            && lower != upper
            && let Some(tuple) = lower.difference(&upper)?.iter().next()
        {
            return Err(Error::OutsideUpperBound { relation: relation.to_string(), tuple: tuple.to_string() });
        }
        self.integers.note_upper(relation, &upper);
        self.relations.insert(relation.clone(), Bound { lower, upper });
        Ok(self)
    }

    /// `relation` holds any subset of `upper`.
    pub fn at_most(&mut self, relation: &Relation, upper: impl Into<TupleSet>) -> Result<&mut Self> {
        let upper = upper.into();
        self.between(relation, TupleSet::new(&self.universe, Rows::new(upper.arity())), upper)
    }

    /// `relation` holds just these tuples.
    pub fn exactly(&mut self, relation: &Relation, tuples: impl Into<TupleSet>) -> Result<&mut Self> {
        let tuples = tuples.into();
        self.between(relation, &tuples, &tuples)
    }

    /// Adds `tuples` to the lower bound of a relation that is already bound.
    pub fn require(&mut self, relation: &Relation, tuples: impl Into<TupleSet>) -> Result<&mut Self> {
        let Bound { lower, upper } = self.bound(relation)?.clone();
        self.between(relation, lower.union(&tuples.into())?, upper)
    }

    /// Takes `tuples` out of the upper bound of a relation that is already bound.
    pub fn forbid(&mut self, relation: &Relation, tuples: impl Into<TupleSet>) -> Result<&mut Self> {
        let Bound { lower, upper } = self.bound(relation)?.clone();
        self.between(relation, lower, upper.difference(&tuples.into())?)
    }

    /// Binds every relation of a (partial) instance exactly to its value there.
    pub fn fix(&mut self, instance: &Instance) -> Result<&mut Self> {
        for (relation, tuples) in instance.relations() {
            self.exactly(relation, tuples)?;
        }
        Ok(self)
    }

    /// Makes the atom with this key stand for `value`, in sums and casts.
    pub fn tie_integer(&mut self, value: impl Into<BigInt>, key: impl Key) -> Result<&mut Self> {
        let (value, atom) = (value.into(), self.universe.id(&Atom::new(key))?);
        if value.bits() as usize >= MAX_INTEGER_BITS {
            return Err(Error::TooLarge { what: "the tied integer".into(), limit: MAX_INTEGER_BITS, unit: "bits" });
        }
        Arc::make_mut(&mut self.integers.atoms).insert(value, atom);
        Ok(self)
    }

    /// The universe.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The bound relations, in order.
    pub fn relations(&self) -> impl ExactSizeIterator<Item = &Relation> {
        self.relations.keys()
    }

    /// Both bounds of `relation`. It is an error if it has none.
    pub fn bound(&self, relation: &Relation) -> Result<&Bound> {
        Ok(&self.relations[self.position(relation)?])
    }

    /// The bounds of the relations that `keep` accepts, with the same integers.
    #[must_use]
    pub fn retaining(&self, mut keep: impl FnMut(&Relation) -> bool) -> Self {
        let mut kept = self.clone();
        kept.relations.retain(|relation, _| keep(relation));
        kept
    }

    /// The tuples that `relation` must hold, if it is bound.
    pub fn lower(&self, relation: &Relation) -> Option<&TupleSet> {
        self.relations.get(relation).map(|bound| &bound.lower)
    }

    /// The tuples that `relation` may hold, if it is bound.
    pub fn upper(&self, relation: &Relation) -> Option<&TupleSet> {
        self.relations.get(relation).map(|bound| &bound.upper)
    }

    /// The tied integers, ascending, each with its atom.
    pub fn integers(&self) -> impl ExactSizeIterator<Item = (&BigInt, &Atom)> {
        self.integers.iter().map(|(value, &atom)| (value, self.universe.atom(atom)))
    }

    /// The instance in which each relation has its lower bound, from which others can be built.
    pub fn least_instance(&self) -> Instance {
        Instance::new(self, self.relations.values().map(|bound| bound.lower.clone()))
    }

    /// Whether `instance` gives every bound relation a value within its bounds.
    pub fn admit(&self, instance: &Instance) -> bool {
        self.relations.iter().all(|(relation, Bound { lower, upper })| {
            instance.tuples(relation).is_ok_and(|value| lower.is_subset(value) && value.is_subset(upper))
        })
    }

    /// Where `relation` stands among the bound ones.
    pub(crate) fn position(&self, relation: &Relation) -> Result<usize> {
        let unbound = || Error::UnboundRelation { relation: relation.to_string(), within: "the bounds".into() };
        self.relations.get_index_of(relation).ok_or_else(unbound)
    }
}
