//! Remembers a node's value for the values of its own free variables.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::number::Number;
use super::paths::Paths;
use super::{Grounder, Matrix};
use crate::control::hash::HashMap;
use crate::translate::circuit::{Built, Lit};
use crate::translate::lower::{Ref, Reuse};

/// Past this many matrix cells, what loops have left behind is forgotten.
const MOST_REMEMBERED: usize = 1 << 23;

/// The matrix cells that take as much memory as an entry.
const ENTRY_CELLS: usize = 16;

const CELL_BYTES: usize = 16;

/// Cells are charged so many at a time.
const LEAST_CHARGED: usize = 1 << 12;

/// The identities of the values of a node's free variables.
#[derive(Clone, Default, Eq)]
struct Key(SmallVec<[u64; 2]>);

// Word by word: for so few, the slice versions spend their time calling out.
impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().eq(&other.0)
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|&identity| state.write_u64(identity));
    }
}

/// What has been worked out for a node.
#[derive(Clone, Default)]
pub(super) struct Entry {
    /// Literals that imply the formula, that imply its negation, and that equal it.
    pub(super) lits: [Option<Lit>; 3],
    pub(super) matrix: Option<Arc<Matrix>>,
    pub(super) number: Option<Arc<Number>>,
    pub(super) paths: Option<Arc<Paths>>,
}

#[derive(Default)]
pub(super) struct Cache {
    /// For each node, the entry for the latest values.
    latest: Vec<(Key, Entry)>,
    /// All the entries of the nodes that loops come back to.
    recurring: HashMap<(Ref, Key), Entry>,
    recurring_size: usize,
    /// The cells held for closed nodes, which are never forgotten.
    closed_size: usize,
}

impl Cache {
    pub(super) fn clear(&mut self) {
        self.latest.clear();
        self.closed_size = 0;
        self.recurring.clear();
        self.recurring_size = 0;
    }
}

impl Entry {
    fn size(&self) -> usize {
        self.matrix.as_ref().map_or(0, |matrix| matrix.len()) + self.paths.as_ref().map_or(0, |paths| paths.size())
    }
}

impl Grounder<'_> {
    #[inline]
    fn recurs(&self, node: Ref) -> bool {
        self.arena[node].reuse == Reuse::Invariant && !self.arena[node].free.is_empty()
    }

    /// The entry of `node` for the current values of its free variables.
    #[inline]
    pub(super) fn entry(&mut self, node: Ref) -> &mut Entry {
        let mut key = Key::default();
        for variable in self.arena[node].free.iter() {
            key.0.push(self.state.bindings[variable.index()].as_ref().map_or(0, |binding| binding.identity));
        }
        let (recurs, cache) = (self.recurs(node), &mut self.state.cache);
        if recurs {
            return cache.recurring.entry((node.positive(), key)).or_default();
        }
        if cache.latest.len() <= node.index() {
            cache.latest.resize_with(self.arena.len(), Default::default);
        }
        let latest = &mut cache.latest[node.index()];
        if latest.0 != key {
            *latest = (key, Entry::default());
        }
        &mut latest.1
    }

    /// The value that `field` picks from the entry of `node`, found by `work` if it is not there.
    #[inline]
    pub(super) fn remembered<T: Clone>(
        &mut self,
        node: Ref,
        field: impl Fn(&mut Entry) -> &mut Option<T>,
        work: impl FnOnce(&mut Self) -> Built<T>,
    ) -> Built<T> {
        if let Some(known) = field(self.entry(node)) {
            return Ok(known.clone());
        }
        let value = self.visit(node, work)?;
        let cache = &mut self.state.cache;
        let mut recurring = cache.recurring_size.max(ENTRY_CELLS * cache.recurring.len());
        if recurring > MOST_REMEMBERED
            || recurring > LEAST_CHARGED && self.circuit.afford(2 * recurring * CELL_BYTES).is_err()
        {
            (cache.recurring, cache.recurring_size, recurring) = Default::default();
        }
        let entry = self.entry(node);
        *field(entry) = Some(value.clone());
        let size = entry.size();
        if self.recurs(node) {
            self.state.cache.recurring_size += size;
        } else if self.arena[node].free.is_empty() {
            self.state.cache.closed_size += size;
        }
        let cells = self.state.cache.closed_size + recurring;
        self.circuit.meter.remembered.set((cells - cells % LEAST_CHARGED).saturating_mul(CELL_BYTES))?;
        Ok(value)
    }

    /// Like [`Self::remembered`], but stores nothing for a node that is met only once.
    #[inline]
    pub(super) fn cached<T: Clone>(
        &mut self,
        node: Ref,
        field: impl Fn(&mut Entry) -> &mut Option<T>,
        work: impl FnOnce(&mut Self) -> Built<T>,
    ) -> Built<T> {
        if self.arena[node].reuse <= Reuse::Once { self.visit(node, work) } else { self.remembered(node, field, work) }
    }
}
