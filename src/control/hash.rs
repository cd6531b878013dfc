//! The crate's hash function, named here alone so that it can be swapped.
//!
//! Unordered maps serve look-ups only: iterating one would make runs differ.

use std::hash::{BuildHasher, BuildHasherDefault, Hash};

/// FxHash with its well-mixed high bits rotated down to where tables read them.
#[derive(Default)]
pub(crate) struct Hasher(fxhash::FxHasher64);

impl std::hash::Hasher for Hasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.0.finish().rotate_left(26)
    }
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }
    #[inline]
    fn write_u8(&mut self, word: u8) {
        self.0.write_u8(word);
    }
    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.0.write_u32(word);
    }
    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0.write_u64(word);
    }
    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.0.write_usize(word);
    }
}

type State = BuildHasherDefault<Hasher>;

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, State>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, State>;
/// Iterates in insertion order.
pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, State>;
/// Iterates in insertion order.
pub(crate) type IndexSet<K> = indexmap::IndexSet<K, State>;

#[inline]
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    State::default().hash_one(value)
}

/// Hashes word by word, which mixes better than hashing the words' bytes.
#[inline]
pub(crate) fn hash_words(words: impl Iterator<Item = u32>) -> u64 {
    use std::hash::Hasher as _;
    let mut hasher = Hasher::default();
    words.for_each(|word| hasher.write_u32(word));
    hasher.finish()
}
