//! Immutable sets of tuples.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{IntoTuple, Row, Rows, Tuple, Universe};
use crate::control::error::{Error, Result};
use crate::control::limits::{MAX_ARITY, MAX_SET_ENTRIES};
use crate::logic::atom::{Atom, Key};
use crate::logic::syntax::Expr;

/// Tuples of one arity over one [`Universe`], which makes them. Clones are cheap.
#[derive(Clone, PartialEq, Eq)]
pub struct TupleSet {
    universe: Universe,
    rows: Arc<Rows>,
}

/// Fails unless a set of this shape is within the limits. `None` is a length that overflowed.
pub(super) fn check_size(arity: usize, len: Option<usize>) -> Result<()> {
    let what = || format!("a tuple set of arity {arity}");
    if arity == 0 {
        Err(Error::TupleArity { what: "a tuple set".into(), found: 0, expected: 1 })
    } else if arity > MAX_ARITY {
        Err(Error::TooLarge { what: what(), limit: MAX_ARITY, unit: "columns" })
    } else if len.is_none_or(|len| len.saturating_mul(arity) > MAX_SET_ENTRIES) {
        Err(Error::TooLarge { what: what(), limit: MAX_SET_ENTRIES / arity, unit: "tuples" })
    } else {
        Ok(())
    }
}

impl TupleSet {
    pub(crate) fn new(universe: &Universe, rows: Rows) -> Self {
        Self { universe: universe.clone(), rows: Arc::new(rows) }
    }

    /// The universe that the atoms belong to.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The number of columns.
    pub fn arity(&self) -> usize {
        self.rows.arity()
    }

    /// The number of tuples.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no tuples.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The tuples, in the universe's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Tuple> {
        self.rows.iter().map(|row| Tuple::new(&self.universe, row))
    }

    /// For each tuple in order, the positions of its atoms, as [`Universe::tuples_by_index`] takes them.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = usize>> {
        self.rows.iter().map(|row| row.iter().map(|id| id.index()))
    }

    /// The atom's position in this column, counted from 0, of each tuple that has one.
    pub fn column(&self, column: usize) -> impl Iterator<Item = usize> {
        self.rows.iter().filter_map(move |row| Some(row.get(column)?.index()))
    }

    /// The first key of each tuple, where it [is a `K`](Atom::key): for a unary set, its keys.
    pub fn keys<K: Key>(&self) -> impl Iterator<Item = &K> {
        self.rows.iter().filter_map(|row| self.universe.atom(row[0]).key())
    }

    /// The keys of a unary set. Unlike [`keys`](Self::keys) it skips nothing: another arity or type is an error.
    pub fn try_keys<K: Key>(&self) -> Result<Vec<&K>> {
        self.expect_shape(&self.universe, 1, || "the tuple set".into())?;
        let wanted = std::any::type_name::<K>();
        let mismatch = |atom: &Atom| Error::KeyType { atom: atom.to_string(), key_type: atom.key_type(), wanted };
        let atoms = self.rows.iter().map(|row| self.universe.atom(row[0]));
        atoms.map(|atom| atom.key().ok_or_else(|| mismatch(atom))).collect()
    }

    /// The first and last keys of each tuple, where they have these types: for a binary set, its pairs.
    pub fn pairs<A: Key, B: Key>(&self) -> impl Iterator<Item = (&A, &B)> {
        let atom = |id| self.universe.atom(id);
        self.rows.iter().filter_map(move |row| atom(row[0]).key().zip(atom(row[row.len() - 1]).key()))
    }

    /// Whether the tuple with these [keys](Key) is in the set. A key that fits several atoms stands for any.
    pub fn contains(&self, keys: impl IntoTuple) -> bool {
        let keys: SmallVec<[Atom; 4]> = keys.into_atoms().collect();
        let fits = |key: &Atom, id| match self.universe.id(key) {
            Ok(named) => named == id,
            Err(_) => key.value().is_some_and(|value| Some(value) == self.universe.atom(id).value()),
        };
        match keys.iter().map(|key| self.universe.id(key)).collect::<Result<Row>>() {
            _ if keys.len() != self.arity() => false,
            Ok(row) => self.rows.contains(&row),
            Err(Error::AmbiguousAtom { .. }) => {
                self.rows.iter().any(|row| keys.iter().zip(row).all(|(key, &id)| fits(key, id)))
            }
            Err(_) => false,
        }
    }

    /// Like [`contains`](Self::contains), but keys that spell no tuple of this arity and universe are an error.
    pub fn try_contains(&self, keys: impl IntoTuple) -> Result<bool> {
        let tuple = self.universe.tuple(keys)?;
        if tuple.arity() != self.arity() {
            let (found, expected) = (tuple.arity(), self.arity());
            return Err(Error::TupleArity { what: format!("the tuple {tuple}"), found, expected });
        }
        Ok(self.rows.contains(tuple.row()))
    }

    /// Whether `other` is of the same universe and holds every tuple of this.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.difference(other).is_ok_and(|outside| outside.is_empty())
    }

    /// The tuples in either.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(other, |left, right| left || right)
    }

    /// The tuples in both.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(other, |left, right| left && right)
    }

    /// The tuples in this and not in `other`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(other, |left, right| left && !right)
    }

    /// Every tuple of this followed by every tuple of `other`.
    pub fn product(&self, other: &Self) -> Result<Self> {
        self.universe.expect_same(&other.universe, || "the second tuple set".into())?;
        check_size(self.arity() + other.arity(), self.len().checked_mul(other.len()))?;
        Ok(Self::new(&self.universe, self.rows.product(&other.rows)))
    }

    /// The tuples that `keep` accepts.
    pub fn filter(&self, mut keep: impl FnMut(&Tuple) -> bool) -> Self {
        Self::new(&self.universe, self.rows.filter(|row| keep(&Tuple::new(&self.universe, row))))
    }

    pub(crate) fn rows(&self) -> &Rows {
        &self.rows
    }

    /// Fails unless this set, described by `what`, has this universe and arity.
    pub(crate) fn expect_shape(&self, universe: &Universe, arity: usize, what: impl Fn() -> String) -> Result<()> {
        universe.expect_same(&self.universe, &what)?;
        if self.arity() == arity {
            Ok(())
        } else {
            Err(Error::TupleArity { what: what(), found: self.arity(), expected: arity })
        }
    }

    fn combine(&self, other: &Self, keep: impl Fn(bool, bool) -> bool) -> Result<Self> {
        other.expect_shape(&self.universe, self.arity(), || "the second tuple set".into())?;
        if other.is_empty() && keep(true, false) {
            return Ok(self.clone());
        }
        let rows = self.rows.combine(&other.rows, keep);
        check_size(rows.arity(), Some(rows.len()))?;
        Ok(Self::new(&self.universe, rows))
    }
}

impl From<&TupleSet> for TupleSet {
    fn from(borrowed: &TupleSet) -> Self {
        borrowed.clone()
    }
}

/// The expression that holds just these tuples. Those that differ in the last atom alone share one product.
impl From<&TupleSet> for Expr {
    fn from(set: &TupleSet) -> Self {
        let (rows, last) = (Vec::from_iter(set.rows.iter()), set.arity() - 1);
        let atom = |&id| set.universe.atom(id).clone();
        let products = rows.chunk_by(|a, b| a[..last] == b[..last]).map(|run| {
            let ends = Expr::atoms(run.iter().map(|row| atom(&row[last])));
            run[0][..last].iter().rfold(ends, |tail, head| Expr::atom(atom(head)) * tail)
        });
        Expr::union_of(set.arity(), products)
    }
}

impl Hash for TupleSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.rows.hash(state);
    }
}

impl fmt::Display for TupleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl fmt::Debug for TupleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
