//! Single tuples, and the Rust values that can spell one.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::tuple_set::check_size;
use super::{AtomId, Row, Universe};
use crate::control::error::Result;
use crate::logic::atom::{Atom, Key};
use crate::logic::syntax::Expr;

/// A sequence of atoms of one universe.
#[derive(Clone, PartialEq, Eq)]
pub struct Tuple {
    universe: Universe,
    row: Row,
}

impl Tuple {
    pub(crate) fn new(universe: &Universe, row: &[AtomId]) -> Self {
        Self { universe: universe.clone(), row: Row::from_slice(row) }
    }

    /// The number of atoms.
    pub fn arity(&self) -> usize {
        self.row.len()
    }

    /// The atoms, in order.
    pub fn atoms(&self) -> impl ExactSizeIterator<Item = &Atom> {
        self.row.iter().map(|&id| self.universe.atom(id))
    }

    /// The positions of the atoms in their universe.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> {
        self.row.iter().map(|id| id.index())
    }

    /// The key in this column, counted from 0, if there is one and it [is a `K`](Atom::key).
    pub fn key<K: Key>(&self, column: usize) -> Option<&K> {
        self.universe.atom(*self.row.get(column)?).key()
    }

    pub(crate) fn row(&self) -> &[AtomId] {
        &self.row
    }
}

/// The expression that holds just this tuple.
impl From<&Tuple> for Expr {
    fn from(tuple: &Tuple) -> Self {
        let atoms = tuple.atoms().cloned().map(Expr::atom);
        atoms.reduce(|head, atom| head * atom).unwrap_or_else(|| Expr::none(1))
    }
}

impl Hash for Tuple {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.row.hash(state);
    }
}

impl fmt::Display for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (column, atom) in self.atoms().enumerate() {
            write!(f, "{}{atom}", if column == 0 { "" } else { "->" })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Keys that spell a tuple: an array, a `Vec`, a Rust tuple of up to six, or a [`Tuple`].
pub trait IntoTuple {
    /// The atoms, in order.
    fn into_atoms(self) -> impl Iterator<Item = Atom>;

    /// What [`Universe::tuple`] gives. A tuple of that universe need not look its atoms up.
    fn within(self, universe: &Universe) -> Result<Tuple>
    where
        Self: Sized,
    {
        let row = self.into_atoms().map(|atom| universe.id(&atom)).collect::<Result<Row>>()?;
        check_size(row.len(), Some(1))?;
        Ok(Tuple { universe: universe.clone(), row })
    }
}

impl<K: Key, const N: usize> IntoTuple for [K; N] {
    fn into_atoms(self) -> impl Iterator<Item = Atom> {
        self.into_iter().map(Atom::new)
    }
}

impl<K: Key> IntoTuple for Vec<K> {
    fn into_atoms(self) -> impl Iterator<Item = Atom> {
        self.into_iter().map(Atom::new)
    }
}

impl IntoTuple for &Tuple {
    fn into_atoms(self) -> impl Iterator<Item = Atom> {
        self.atoms().cloned()
    }

    fn within(self, universe: &Universe) -> Result<Tuple> {
        if self.universe == *universe { Ok(self.clone()) } else { self.clone().within(universe) }
    }
}

impl IntoTuple for Tuple {
    fn into_atoms(self) -> impl Iterator<Item = Atom> {
        self.row.into_iter().map(move |id| self.universe.atom(id).clone())
    }
}

macro_rules! mixed_keys {
    ($(($($key:ident $column:tt),+))+) => {$(
        impl<$($key: Key),+> IntoTuple for ($($key,)+) {
            fn into_atoms(self) -> impl Iterator<Item = Atom> {
                [$(Atom::new(self.$column)),+].into_iter()
            }
        }
    )+};
}

mixed_keys! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}
