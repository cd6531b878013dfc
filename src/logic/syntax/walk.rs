//! Walks over a term that meet each distinct subterm once, and keep their path on the heap.

use std::convert::Infallible;

use super::{Relation, Term};
use crate::control::hash::{HashMap, HashSet};

impl Term {
    /// Works out a value for each distinct subterm, from those of its operands, and returns this term's.
    ///
    /// `step` runs once for each, in the order of [`subterms`](Self::subterms). A shared one's value is cloned.
    pub fn fold<'t, T: Clone>(&'t self, mut step: impl FnMut(&'t Term, &[T]) -> T) -> T {
        let Ok(value) = self.try_fold(|term, operands| Ok::<T, Infallible>(step(term, operands)));
        value
    }

    /// Like [`fold`](Self::fold), and ends at the first error.
    pub fn try_fold<'t, T: Clone, E>(&'t self, mut step: impl FnMut(&'t Term, &[T]) -> Result<T, E>) -> Result<T, E> {
        let (mut values, mut shared) = (Vec::new(), HashMap::<&Term, T>::default());
        let mut path = vec![(self, self.operands().iter())];
        while let Some((term, operands)) = path.last_mut() {
            match operands.next().map(|next| (next, shared.get(next))) {
                Some((_, Some(known))) => values.push(known.clone()),
                Some((next, None)) => path.push((next, next.operands().iter())),
                None => {
                    let (first, is_shared) = (values.len() - term.operands().len(), term.is_shared());
                    let value = step(term, &values[first..])?;
                    shared.extend(is_shared.then(|| (*term, value.clone())));
                    values.truncate(first);
                    values.push(value);
                    path.pop();
                }
            }
        }
        Ok(values.swap_remove(0))
    }

    /// Rebuilds this from the leaves up. `rule` sees each subterm with its operands already rewritten, and
    /// gives a replacement, or `None` to keep it. What stays the same stays shared.
    #[must_use]
    pub fn rewrite(&self, mut rule: impl FnMut(&Term) -> Option<Term>) -> Term {
        self.fold(|term, operands| {
            let rebuilt = term.with_operands(operands);
            rule(&rebuilt).unwrap_or(rebuilt)
        })
    }

    /// Each distinct subterm once, operands before their users, ending with this term.
    pub fn subterms(&self) -> Vec<&Term> {
        self.subterms_where(|_| true)
    }

    /// Like [`subterms`](Self::subterms), but leaves out, and does not look inside, what is not `wanted`.
    pub fn subterms_where(&self, mut wanted: impl FnMut(&Term) -> bool) -> Vec<&Term> {
        let (mut order, mut seen) = (Vec::new(), HashSet::default());
        let mut path = Vec::from_iter(wanted(self).then(|| (self, self.operands().iter())));
        while let Some((term, operands)) = path.last_mut() {
            match operands.next() {
                Some(next) if wanted(next) && (!next.is_shared() || seen.insert(next)) => {
                    path.push((next, next.operands().iter()));
                }
                Some(_) => {}
                None => {
                    order.push(*term);
                    path.pop();
                }
            }
        }
        order
    }

    /// The relations that this mentions, each once, from left to right.
    pub fn relations(&self) -> Vec<Relation> {
        self.subterms().into_iter().filter_map(Relation::of).collect()
    }
}
