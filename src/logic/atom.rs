//! Atoms: the caller's own keys with their types erased, so that one universe can mix them.

use std::any::Any;
use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::control::hash::hash_of;

/// A value that can name an atom: a string, a number, an address, an enum of your own.
///
/// Keys of different types name different atoms, except that `&'static str` counts as `String`
/// and an [`Atom`] stands for its own key.
pub trait Key: Any + Debug + Eq + Hash + Send + Sync {}

impl<K: Any + Debug + Eq + Hash + Send + Sync> Key for K {}

trait ErasedKey: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn digest(&self) -> u64;
    fn type_name(&self) -> &'static str;
}

impl<K: Key> ErasedKey for K {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
    fn digest(&self) -> u64 {
        hash_of(self)
    }
    fn type_name(&self) -> &'static str {
        std::any::type_name::<K>()
    }
}

/// An element of a universe. A string key prints as it is, any other by `Debug`.
#[derive(Clone)]
pub struct Atom(Arc<dyn ErasedKey>);

impl Atom {
    /// The atom that `key` names.
    pub fn new(key: impl Key) -> Self {
        let any: &dyn Any = &key;
        if let Some(atom) = any.downcast_ref::<Self>() {
            atom.clone()
        } else if let Some(text) = any.downcast_ref::<&str>() {
            Self(Arc::new(text.to_string()))
        } else {
            Self(Arc::new(key))
        }
    }

    /// The key, if it has type `K`. String keys have type `String`.
    pub fn key<K: Key>(&self) -> Option<&K> {
        self.as_any().downcast_ref()
    }

    pub(crate) fn key_type(&self) -> &'static str {
        (*self.0).type_name()
    }

    fn as_any(&self) -> &dyn Any {
        &*self.0
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(other.as_any())
    }
}

impl Eq for Atom {}

impl Hash for Atom {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64((*self.0).digest());
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key::<String>() {
            Some(text) => f.write_str(text),
            None => write!(f, "{:?}", self.0),
        }
    }
}

impl Debug for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
