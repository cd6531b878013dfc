//! Declarations of sets, and the forest that they make.
//!
//! Invariant: a set comes after its parents, so one pass goes down the forest and one goes up.

use super::{Error, Result};
use crate::control::hash::{HashSet, IndexMap};
use crate::logic::syntax::{Expr, Multiplicity, Relation};

/// What to declare with [`Model::set`](super::Model::set). A name alone converts to a top-level set.
#[derive(Clone, Debug)]
#[must_use]
pub struct Set {
    pub(super) name: String,
    is_abstract: bool,
    multiplicity: Multiplicity,
    extends: Vec<Relation>,
    subset_of: Vec<Relation>,
}

impl Set {
    /// A top-level set of any size, which shares no atom with another top-level set.
    pub fn new(name: impl Into<String>) -> Self {
        let (extends, subset_of) = (Vec::new(), Vec::new());
        Self { name: name.into(), is_abstract: false, multiplicity: Multiplicity::Set, extends, subset_of }
    }

    /// An abstract set: if other sets extend it, it has no atoms but theirs.
    pub fn new_abstract(name: impl Into<String>) -> Self {
        Self { is_abstract: true, ..Self::new(name) }
    }

    /// Lies within `parent`, and shares no atom with the other sets that extend it.
    pub fn extends(mut self, parent: &Relation) -> Self {
        self.extends.push(parent.clone());
        self
    }

    /// Lies within `parent`, and may overlap anything there. With several parents, it lies within their union.
    pub fn subset_of(mut self, parent: &Relation) -> Self {
        self.subset_of.push(parent.clone());
        self
    }

    /// Has exactly one atom.
    pub fn one(self) -> Self {
        Self { multiplicity: Multiplicity::One, ..self }
    }

    /// Has at most one atom.
    pub fn lone(self) -> Self {
        Self { multiplicity: Multiplicity::Lone, ..self }
    }

    /// Has at least one atom.
    pub fn some(self) -> Self {
        Self { multiplicity: Multiplicity::Some, ..self }
    }
}

impl<N: Into<String>> From<N> for Set {
    fn from(name: N) -> Self {
        Self::new(name)
    }
}

/// Where a set stands. Sets are named by their positions in the [`Forest`].
#[derive(Clone, Debug)]
pub(super) enum Place {
    Top,
    Extends(usize),
    Subset(Vec<usize>),
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) place: Place,
    pub(super) multiplicity: Multiplicity,
    pub(super) extensions: Vec<usize>,
    pub(super) is_ordered: bool,
    is_abstract: bool,
}

impl Node {
    /// Whether it is the union of its extensions.
    pub(super) fn is_covered(&self) -> bool {
        self.is_abstract && !self.extensions.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Forest {
    pub(super) nodes: IndexMap<Relation, Node>,
    names: HashSet<String>,
}

impl Forest {
    pub(super) fn add(&mut self, relation: &Relation, set: Set) -> Result<()> {
        let broken = |rule| Err(Error::Hierarchy { set: set.name.clone(), rule });
        let position = |parent| self.position(parent, || format!("the declaration of `{relation}`"));
        let place = match (&set.extends[..], &set.subset_of[..]) {
            ([], []) => Place::Top,
            ([], _) if set.is_abstract => return broken("is a subset, and so cannot be abstract"),
            ([], parents) => Place::Subset(parents.iter().map(position).collect::<Result<_>>()?),
            ([parent], []) => match position(parent)? {
                parent if matches!(self.nodes[parent].place, Place::Subset(_)) => return broken("extends a subset"),
                parent => Place::Extends(parent),
            },
            (_, []) => return broken("extends more than one set"),
            _ => return broken("is both an extension and a subset"),
        };
        if !self.names.insert(set.name.clone()) {
            return Err(Error::DuplicateSet { set: set.name });
        }
        if let Place::Extends(parent) = place {
            let position = self.nodes.len();
            self.nodes[parent].extensions.push(position);
        }
        let Set { multiplicity, is_abstract, .. } = set;
        let node = Node { place, multiplicity, is_abstract, extensions: Vec::new(), is_ordered: false };
        self.nodes.insert(relation.clone(), node);
        Ok(())
    }

    pub(super) fn position(&self, set: &Relation, within: impl FnOnce() -> String) -> Result<usize> {
        self.nodes.get_index_of(set).ok_or_else(|| Error::UnknownSet { relation: set.to_string(), within: within() })
    }

    pub(super) fn relation(&self, set: usize) -> &Relation {
        self.nodes.get_index(set).expect("positions come from this forest").0
    }

    pub(super) fn union(&self, sets: &[usize]) -> Expr {
        match sets {
            &[only] => self.relation(only).into(),
            _ => Expr::union_of(1, sets.iter().map(|&set| self.relation(set))),
        }
    }
}
