//! How many atoms each set may have.

use std::fmt;
use std::ops::RangeInclusive;

use crate::control::hash::IndexMap;
use crate::logic::atom::{Atom, Key};
use crate::logic::syntax::Relation;

/// The sizes of a model's sets. A number alone converts to [`Scope::of`] it.
///
/// A later size for the same set replaces the earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Scope {
    pub(super) overall: usize,
    pub(super) sets: IndexMap<Relation, Extent>,
    pub(super) integers: Option<RangeInclusive<i64>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    AtMost(usize),
    Exactly(usize),
    Atoms(Vec<Atom>),
    /// Only a [loosened](super::origin) scope has this. The first atoms have the `keys`.
    Between {
        least: usize,
        most: usize,
        keys: Vec<Atom>,
    },
}

impl Extent {
    pub(super) fn keys(&self) -> Option<&[Atom]> {
        match self {
            Self::Atoms(keys) => Some(keys),
            Self::Between { keys, .. } if !keys.is_empty() => Some(keys),
            Self::AtMost(_) | Self::Exactly(_) | Self::Between { .. } => None,
        }
    }
}

impl Scope {
    /// At most this many atoms in each top-level set that has no size of its own, and exactly this
    /// many if it is ordered. A set gets more if the sets that extend it need them.
    pub fn of(overall: usize) -> Self {
        Self { overall, sets: IndexMap::default(), integers: None }
    }

    /// `set` has at most this many atoms.
    pub fn at_most(self, set: &Relation, atoms: usize) -> Self {
        self.with(set, Extent::AtMost(atoms))
    }

    /// `set` has exactly this many atoms.
    pub fn exactly(self, set: &Relation, atoms: usize) -> Self {
        self.with(set, Extent::Exactly(atoms))
    }

    /// `set` has exactly the atoms with these keys. Those that sets extending it are sure of come first.
    pub fn atoms(self, set: &Relation, keys: impl IntoIterator<Item = impl Key>) -> Self {
        self.with(set, Extent::Atoms(keys.into_iter().map(Atom::new).collect()))
    }

    /// [`Expr::ints`](crate::Expr::ints) has an atom for each of these values, whose key is that `i64`.
    pub fn integers(self, values: RangeInclusive<i64>) -> Self {
        Self { integers: Some(values), ..self }
    }

    /// The overall size.
    pub fn overall(&self) -> usize {
        self.overall
    }

    /// This scope with each overall size from 1 up to its own. The sizes of single sets stay.
    pub fn growing(self) -> impl Iterator<Item = Self> {
        (self.overall.min(1)..=self.overall).map(move |overall| Self { overall, ..self.clone() })
    }

    fn with(mut self, set: &Relation, extent: Extent) -> Self {
        self.sets.insert(set.clone(), extent);
        self
    }
}

impl From<usize> for Scope {
    fn from(overall: usize) -> Self {
        Self::of(overall)
    }
}

impl From<&Scope> for Scope {
    fn from(borrowed: &Scope) -> Self {
        borrowed.clone()
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.overall)?;
        for (set, extent) in &self.sets {
            match extent {
                Extent::AtMost(atoms) => write!(f, ", at most {atoms} {set}")?,
                Extent::Exactly(atoms) => write!(f, ", exactly {atoms} {set}")?,
                Extent::Between { least, most, .. } => write!(f, ", {least} to {most} {set}")?,
                Extent::Atoms(atoms) => write!(f, ", exactly {} {set}", atoms.len())?,
            }
        }
        self.integers.iter().try_for_each(|values| write!(f, ", integers {values:?}"))
    }
}
