//! The finite, ordered set of atoms that a problem is about.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashTable;

use super::tuple_set::check_size;
use super::{AtomId, IntoTuple, Rows, Tuple, TupleSet};
use crate::control::error::{Error, Result};
use crate::control::hash::{IndexSet, hash_of};
use crate::control::limits::MAX_ATOMS;
use crate::logic::atom::{Atom, Key};

/// The atoms of a problem, in order. Clones are cheap and are the same universe.
///
/// To mix key types, wrap each key with [`Atom::new`].
#[derive(Clone)]
pub struct Universe(Arc<Atoms>);

struct Atoms {
    atoms: IndexSet<Atom>,
    /// The atoms that are integers or texts, by the hashes of their values.
    by_value: HashTable<AtomId>,
}

impl Universe {
    /// A universe with one atom for each key. Keys must differ.
    pub fn new(keys: impl IntoIterator<Item = impl Key>) -> Result<Self> {
        let too_many = || Error::TooLarge { what: "the universe".into(), limit: MAX_ATOMS, unit: "atoms" };
        let keys = keys.into_iter();
        if keys.size_hint().0 > MAX_ATOMS {
            return Err(too_many());
        }
        let mut atoms = IndexSet::default();
        for key in keys {
            if let (index, false) = atoms.insert_full(Atom::new(key)) {
                return Err(Error::DuplicateAtom { atom: atoms[index].to_string() });
            }
            if atoms.len() > MAX_ATOMS {
                return Err(too_many());
            }
        }
        let hash = |id: &AtomId| atoms[id.index()].value().map(|value| hash_of(&value));
        let mut by_value = HashTable::with_capacity(atoms.len());
        for (id, key) in (0..atoms.len()).map(AtomId::new).filter_map(|id| Some((id, hash(&id)?))) {
            by_value.insert_unique(key, id, |id| hash(id).unwrap_or(0));
        }
        Ok(Self(Arc::new(Atoms { atoms, by_value })))
    }

    /// The number of atoms.
    pub fn size(&self) -> usize {
        self.0.atoms.len()
    }

    /// The atoms, in order.
    pub fn atoms(&self) -> impl ExactSizeIterator<Item = &Atom> {
        self.0.atoms.iter()
    }

    /// The position of the atom that this [key](Key) names, if there is just one.
    pub fn index_of(&self, key: impl Key) -> Option<usize> {
        self.id(&Atom::new(key)).ok().map(AtomId::index)
    }

    /// The tuple with these keys: `("a", 1)`, `["a", "b"]` or a `Vec`.
    pub fn tuple(&self, keys: impl IntoTuple) -> Result<Tuple> {
        keys.within(self)
    }

    /// The unary set of the atoms with these keys.
    pub fn set(&self, keys: impl IntoIterator<Item = impl Key>) -> Result<TupleSet> {
        self.tuples(1, keys.into_iter().map(|key| [key]))
    }

    /// The binary set of these pairs of keys.
    pub fn pairs(&self, pairs: impl IntoIterator<Item = (impl Key, impl Key)>) -> Result<TupleSet> {
        self.tuples(2, pairs)
    }

    /// The set of these tuples, each of this arity.
    pub fn tuples(&self, arity: usize, tuples: impl IntoIterator<Item = impl IntoTuple>) -> Result<TupleSet> {
        self.collect(arity, tuples.into_iter().map(|keys| keys.into_atoms().map(|atom| self.id(&atom))))
    }

    /// The set of these tuples, each given by the positions of its atoms.
    pub fn tuples_by_index(
        &self,
        arity: usize,
        tuples: impl IntoIterator<Item = impl IntoIterator<Item = usize>>,
    ) -> Result<TupleSet> {
        self.collect(arity, tuples.into_iter().map(|indices| indices.into_iter().map(|index| self.id_at(index))))
    }

    /// The unary set of the atoms at these positions.
    pub fn range(&self, positions: Range<usize>) -> Result<TupleSet> {
        self.tuples_by_index(1, positions.map(|index| [index]))
    }

    /// The empty set of this arity.
    pub fn none(&self, arity: usize) -> Result<TupleSet> {
        check_size(arity, Some(0))?;
        Ok(TupleSet::new(self, Rows::new(arity)))
    }

    /// Every tuple of this arity.
    pub fn all(&self, arity: usize) -> Result<TupleSet> {
        check_size(arity, u32::try_from(arity).ok().and_then(|arity| self.size().checked_pow(arity)))?;
        let atoms = self.range(0..self.size())?;
        (1..arity).try_fold(atoms.clone(), |tuples, _| tuples.product(&atoms))
    }

    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = AtomId> + use<> {
        (0..self.size()).map(AtomId::new)
    }

    pub(crate) fn atom(&self, id: AtomId) -> &Atom {
        &self.0.atoms[id.index()]
    }

    pub(crate) fn id(&self, atom: &Atom) -> Result<AtomId> {
        if let Some(index) = self.0.atoms.get_index_of(atom) {
            return Ok(AtomId::new(index));
        }
        let value = atom.value();
        let alike = value.iter().flat_map(|value| self.0.by_value.iter_hash(hash_of(value)));
        let mut equal = alike.copied().filter(|&id| self.atom(id).value() == value);
        match (equal.next(), equal.next()) {
            (Some(id), None) => Ok(id),
            (Some(_), Some(_)) => Err(Error::AmbiguousAtom { atom: atom.to_string(), key_type: atom.key_type() }),
            (None, _) => Err(Error::UnknownAtom { atom: atom.to_string(), key_type: atom.key_type() }),
        }
    }

    /// Fails unless `other`, the universe of `what`, is this one.
    pub(crate) fn expect_same(&self, other: &Self, what: impl FnOnce() -> String) -> Result<()> {
        if self == other { Ok(()) } else { Err(Error::ForeignUniverse { what: what() }) }
    }

    fn id_at(&self, index: usize) -> Result<AtomId> {
        if index < self.size() { Ok(AtomId::new(index)) } else { Err(Error::AtomIndex { index, size: self.size() }) }
    }

    fn collect(
        &self,
        arity: usize,
        tuples: impl Iterator<Item = impl Iterator<Item = Result<AtomId>>>,
    ) -> Result<TupleSet> {
        check_size(arity, Some(0))?;
        let mut atoms = Vec::new();
        for (index, tuple) in tuples.enumerate() {
            check_size(arity, Some(index + 1))?;
            for atom in tuple {
                atoms.push(atom?);
            }
            let found = atoms.len() - index * arity;
            if found != arity {
                return Err(Error::TupleArity { what: format!("the tuple at index {index}"), found, expected: arity });
            }
        }
        Ok(TupleSet::new(self, Rows::from_unsorted(arity, &atoms)))
    }
}

/// Identity: two universes made from the same keys are still two.
impl PartialEq for Universe {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Universe {}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.atoms()).finish()
    }
}
