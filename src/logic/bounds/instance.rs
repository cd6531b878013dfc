//! A value for each relation: the answer to a satisfiable problem.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;

use super::{Bounds, Ties, TupleSet, Universe};
use crate::control::error::{Error, Result};
use crate::control::hash::{IndexSet, hash_of};
use crate::logic::atom::Atom;
use crate::logic::syntax::{Relation, Term, Variable};

/// The tuples of each relation, and witnesses for the formula's outermost existentials.
///
/// Two instances are equal if their relations are: witnesses make no difference.
#[derive(Clone)]
pub struct Instance {
    universe: Universe,
    /// Shared among the instances of one enumeration.
    relations: Arc<IndexSet<Relation>>,
    /// One for each relation, in order.
    pub(crate) values: Vec<TupleSet>,
    pub(crate) integers: Ties,
    pub(crate) witnesses: Vec<(Variable, TupleSet)>,
}

impl Instance {
    /// `values` has one set for each relation of `bounds`, in order.
    pub(crate) fn new(bounds: &Bounds, values: impl IntoIterator<Item = TupleSet>) -> Self {
        Self {
            universe: bounds.universe().clone(),
            relations: Arc::new(bounds.relations().cloned().collect()),
            values: values.into_iter().collect(),
            integers: bounds.integers.clone(),
            witnesses: Vec::new(),
        }
    }

    /// Fails if a sum or a cast in `root` can meet no tied atom, here or within the bounds that this came from.
    pub(crate) fn expect_tied(&self, root: &Term) -> Result<()> {
        self.integers.check(root, &self.universe, &|relation| self.tuples(relation).ok())
    }

    /// The universe.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The value of `relation`.
    pub fn tuples(&self, relation: &Relation) -> Result<&TupleSet> {
        let unbound = || Error::UnboundRelation { relation: relation.to_string(), within: "the instance".into() };
        self.relations.get_index_of(relation).map(|index| &self.values[index]).ok_or_else(unbound)
    }

    /// Each relation with its value, in the order of the bounds.
    pub fn relations(&self) -> impl ExactSizeIterator<Item = (&Relation, &TupleSet)> {
        self.relations.iter().zip(&self.values)
    }

    /// The tied integers, ascending, each with its atom.
    pub fn integers(&self) -> impl ExactSizeIterator<Item = (&BigInt, &Atom)> {
        self.integers.iter().map(|(value, &atom)| (value, self.universe.atom(atom)))
    }

    /// The value that makes an existential over `variable`, or a denied universal, hold.
    ///
    /// There is none under a universal quantifier or an `iff`, or inside an expression. A branch of an
    /// "or" that the solver did not take may have none.
    pub fn witness(&self, variable: &Variable) -> Option<&TupleSet> {
        self.witnesses().find(|(candidate, _)| *candidate == variable).map(|(_, value)| value)
    }

    /// Every [witness](Self::witness).
    pub fn witnesses(&self) -> impl ExactSizeIterator<Item = (&Variable, &TupleSet)> {
        self.witnesses.iter().map(|(variable, value)| (variable, value))
    }

    /// Gives `relation` this value, adding it if it is new. The witnesses no longer apply, and go.
    pub fn set(&mut self, relation: &Relation, tuples: impl Into<TupleSet>) -> Result<&mut Self> {
        let tuples = tuples.into();
        relation.term().validate()?;
        tuples.expect_shape(&self.universe, relation.arity(), || format!("the value of `{relation}`"))?;
        match self.relations.get_index_of(relation) {
            Some(index) => self.values[index] = tuples,
            None => {
                Arc::make_mut(&mut self.relations).insert(relation.clone());
                self.values.push(tuples);
            }
        }
        self.witnesses.clear();
        Ok(self)
    }

    /// Replaces the witnesses. The [evaluator](crate::Evaluator) tries them first, and checks them like any value.
    pub fn set_witnesses<'a>(
        &mut self,
        witnesses: impl IntoIterator<Item = (&'a Variable, &'a TupleSet)>,
    ) -> Result<&mut Self> {
        let checked = witnesses.into_iter().map(|(variable, value)| {
            value.expect_shape(&self.universe, variable.arity(), || format!("the witness of `{variable}`"))?;
            Ok((variable.clone(), value.clone()))
        });
        self.witnesses = checked.collect::<Result<_>>()?;
        Ok(self)
    }

    /// The partial instance of the relations that `keep` accepts, with the same witnesses.
    pub fn retaining(&self, mut keep: impl FnMut(&Relation) -> bool) -> Self {
        let kept = self.relations().filter(|(relation, _)| keep(relation));
        let (relations, values) = kept.map(|(relation, value)| (relation.clone(), value.clone())).unzip();
        Self { relations: Arc::new(relations), values, ..self.clone() }
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        self.values.len() == other.values.len()
            && self.relations().all(|(relation, value)| other.tuples(relation) == Ok(value))
    }
}

impl Eq for Instance {}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A sum, because equality ignores the order of the relations.
        state.write_u64(self.relations().map(hash_of).fold(0, u64::wrapping_add));
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relations = self.relations().map(|(relation, value)| ("", relation.name(), value));
        let witnesses = self.witnesses().map(|(variable, value)| ("witness ", variable.name(), value));
        for (line, (kind, name, value)) in relations.chain(witnesses).enumerate() {
            write!(f, "{}{kind}{name} = {value}", if line == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
