//! Atoms: the caller's own keys with their types erased, so that one universe can mix them.

use std::any::Any;
use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::key_value::{KeyValue, view};
use crate::control::hash::hash_of;

/// A value that can name an atom: a string, a number, an address, an enum of your own.
///
/// Keys of different types name different atoms, except that `&'static str` counts as `String`, a
/// reference stands for its target, and an [`Atom`] for its own key. Where a universe has no atom of
/// a key's own type, an integer or a text finds the atom of the same value: `22` finds `22_u16`.
pub trait Key: Any + Debug + Eq + Hash + Send + Sync {}

impl<K: Any + Debug + Eq + Hash + Send + Sync> Key for K {}

trait ErasedKey: Send + Sync {
    fn as_any(&self) -> &dyn Any;
    fn as_debug(&self) -> &dyn Debug;
    fn equals(&self, other: &dyn Any) -> bool;
    fn digest(&self) -> u64;
    fn type_name(&self) -> &'static str;
    fn respelling(&self) -> &OnceLock<Arc<dyn ErasedKey>>;
}

struct Spelling<K> {
    key: K,
    /// The same value in the next type that a caller has asked for, kept so that it can be borrowed.
    respelling: OnceLock<Arc<dyn ErasedKey>>,
}

fn erased(key: impl Key) -> Arc<dyn ErasedKey> {
    Arc::new(Spelling { key, respelling: OnceLock::new() })
}

impl<K: Key> ErasedKey for Spelling<K> {
    fn as_any(&self) -> &dyn Any {
        &self.key
    }
    fn as_debug(&self) -> &dyn Debug {
        &self.key
    }
    fn equals(&self, other: &dyn Any) -> bool {
        view(other) == Some(&self.key)
    }
    fn digest(&self) -> u64 {
        hash_of(&self.key)
    }
    fn type_name(&self) -> &'static str {
        std::any::type_name::<K>()
    }
    fn respelling(&self) -> &OnceLock<Arc<dyn ErasedKey>> {
        &self.respelling
    }
}

/// An element of a universe. A string key prints as it is, any other by `Debug`.
#[derive(Clone)]
pub struct Atom(Arc<dyn ErasedKey>);

impl Atom {
    /// The atom that `key` names.
    pub fn new(key: impl Key) -> Self {
        if let Some(atom) = view::<Self>(&key) {
            atom.clone()
        } else if let Some(&text) = view::<&str>(&key) {
            Self(Arc::new(Spelling { key: text.to_owned(), respelling: erased(text).into() }))
        } else {
            Self(erased(key))
        }
    }

    /// The key as a `K`: if it has that type, or is an integer or a text that a `K` can hold.
    ///
    /// Prefer `String` to `&'static str`, for which a key that was no literal is copied and never freed.
    pub fn key<K: Key>(&self) -> Option<&K> {
        let mut spelling = &*self.0;
        loop {
            if let Some(key) = view(spelling.as_any()) {
                return Some(key);
            }
            let next = spelling.respelling();
            spelling = &**match next.get() {
                Some(known) => known,
                None => {
                    let key: K = self.value()?.spelled()?;
                    next.get_or_init(|| erased(key))
                }
            };
        }
    }

    pub(crate) fn value(&self) -> Option<KeyValue> {
        KeyValue::of(self.0.as_any())
    }

    pub(crate) fn key_type(&self) -> &'static str {
        self.0.type_name()
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.0.as_any()) || other.0.equals(self.0.as_any())
    }
}

impl Eq for Atom {}

impl Hash for Atom {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.digest());
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key::<String>() {
            Some(text) => f.write_str(text),
            None => write!(f, "{:?}", self.0.as_debug()),
        }
    }
}

impl Debug for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
