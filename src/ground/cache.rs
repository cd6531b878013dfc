//! Remembers a node's value for the values of its own free variables.

use std::sync::Arc;

use smallvec::SmallVec;

use super::number::Number;
use super::paths::Paths;
use super::{Grounder, Matrix};
use crate::circuit::{Built, Lit};
use crate::hash::HashMap;
use crate::lower::{Ref, Reuse};

/// Past this many entries and matrix cells, what loops have left behind is forgotten.
const MOST_REMEMBERED: usize = 1 << 21;

/// The identities of the values of a node's free variables.
type Key = SmallVec<[u64; 2]>;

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
    /// The earlier entries of nodes that loops come back to.
    earlier: HashMap<(Ref, Key), Entry>,
    earlier_size: usize,
}

impl Cache {
    pub(super) fn clear(&mut self) {
        self.latest.clear();
        self.earlier.clear();
        self.earlier_size = 0;
    }
}

impl Entry {
    fn size(&self) -> usize {
        8 + self.matrix.as_ref().map_or(0, |matrix| matrix.len()) + self.paths.as_ref().map_or(0, |paths| paths.size())
    }
}

impl Grounder<'_> {
    /// The entry of `node` for the current values of its free variables.
    #[inline]
    pub(super) fn entry(&mut self, node: Ref) -> &mut Entry {
        let (free, bindings, cache) = (&self.arena[node].free, &self.state.bindings, &mut self.state.cache);
        let current =
            || free.iter().map(|variable| bindings[variable.index()].as_ref().map_or(0, |binding| binding.identity));
        if cache.latest.len() <= node.index() {
            cache.latest.resize_with(self.arena.len(), Default::default);
        }
        let (key, entry) = &mut cache.latest[node.index()];
        if !key.iter().copied().eq(current()) {
            let old = (std::mem::replace(key, current().collect()), std::mem::take(entry));
            if self.arena[node].reuse == Reuse::Invariant && !old.0.is_empty() {
                if cache.earlier_size > MOST_REMEMBERED {
                    cache.earlier.clear();
                    cache.earlier_size = 0;
                }
                cache.earlier_size += old.1.size();
                cache.earlier.insert((node.positive(), old.0), old.1);
                if let Some(earlier) = cache.earlier.remove(&(node.positive(), key.clone())) {
                    cache.earlier_size = cache.earlier_size.saturating_sub(earlier.size());
                    *entry = earlier;
                }
            }
        }
        entry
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
        Ok(field(self.entry(node)).insert(value).clone())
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
