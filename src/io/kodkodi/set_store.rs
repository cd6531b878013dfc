//! The tuple sets that one problem computes, within a budget.
//!
//! Unions and differences wait until their tuples are needed, so that a long run of small
//! changes to a large set costs one sort, not a copy for each.

use super::error::{Offset, Parsed};
use crate::control::limits::{MAX_COMPUTED_ENTRIES, MAX_SET_ENTRIES};
use crate::logic::bounds::TupleSet;

/// How many entries a problem has computed, as against listed in its text.
#[derive(Default)]
pub(super) struct Budget(usize);

impl Budget {
    /// Pays for a set before it is built. `None` is a count of tuples that overflowed.
    pub(super) fn spend(&mut self, at: Offset, arity: usize, tuples: Option<usize>) -> Parsed<()> {
        let most = MAX_SET_ENTRIES / arity;
        let Some(tuples) = tuples.filter(|&tuples| tuples <= most) else {
            return Err(at.fault(format!("a tuple set of arity {arity} passes the limit of {most} tuples")));
        };
        self.0 += tuples * arity;
        if self.0 > MAX_COMPUTED_ENTRIES {
            let limit = MAX_COMPUTED_ENTRIES;
            return Err(at.fault(format!("the problem's tuple sets together pass the limit of {limit} entries")));
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct SetId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Add,
    Remove,
}

enum Stored {
    Built(TupleSet),
    /// `base` after a change by `tuples`. `weight` counts the rows that building it goes through.
    Pending {
        base: SetId,
        change: Change,
        tuples: TupleSet,
        weight: usize,
    },
}

#[derive(Default)]
pub(super) struct SetStore {
    sets: Vec<Stored>,
    pub(super) budget: Budget,
}

impl SetStore {
    pub(super) fn insert(&mut self, set: TupleSet) -> SetId {
        self.push(Stored::Built(set))
    }

    pub(super) fn arity(&self, set: SetId) -> usize {
        let (Stored::Built(tuples) | Stored::Pending { tuples, .. }) = &self.sets[set.0];
        tuples.arity()
    }

    pub(super) fn union(&mut self, at: Offset, left: SetId, right: SetId) -> Parsed<SetId> {
        let (light, heavy) = self.by_weight(left, right);
        self.defer(at, heavy, Change::Add, light)
    }

    pub(super) fn difference(&mut self, at: Offset, left: SetId, right: SetId) -> Parsed<SetId> {
        if self.weight(left) < self.weight(right) {
            self.filter(at, left, right, false)
        } else {
            self.defer(at, left, Change::Remove, right)
        }
    }

    pub(super) fn intersection(&mut self, at: Offset, left: SetId, right: SetId) -> Parsed<SetId> {
        let (light, heavy) = self.by_weight(left, right);
        self.filter(at, light, heavy, true)
    }

    pub(super) fn product(&mut self, at: Offset, left: SetId, right: SetId) -> Parsed<SetId> {
        let (left, right) = (self.build(at, left)?, self.build(at, right)?);
        self.budget.spend(at, left.arity() + right.arity(), left.len().checked_mul(right.len()))?;
        Ok(self.insert(at.blame(left.product(&right))?))
    }

    pub(super) fn column(&mut self, at: Offset, set: SetId, column: usize) -> Parsed<SetId> {
        let set = self.build(at, set)?;
        self.budget.spend(at, 1, Some(set.len()))?;
        Ok(self.insert(at.blame(set.universe().tuples_by_index(1, set.column(column).map(|atom| [atom])))?))
    }

    /// The tuples of `set`, with every pending change applied.
    pub(super) fn build(&mut self, at: Offset, set: SetId) -> Parsed<TupleSet> {
        if let Stored::Built(built) = &self.sets[set.0] {
            return Ok(built.clone());
        }
        self.budget.spend(at, self.arity(set), Some(self.weight(set)))?;
        let (mut atoms, mut changes, mut earlier) = (Vec::new(), Vec::new(), set);
        let base = loop {
            match &self.sets[earlier.0] {
                Stored::Built(base) => break base,
                Stored::Pending { base, change, tuples, .. } => {
                    atoms.extend(tuples.indices().flatten());
                    changes.extend(std::iter::repeat_n(*change, tuples.len()));
                    earlier = *base;
                }
            }
        };
        // The sort is stable, so the latest change to each row comes first, and is the one kept.
        let mut changes = Vec::from_iter(atoms.chunks(base.arity()).zip(changes));
        changes.sort_by_key(|&(row, _)| row);
        changes.dedup_by_key(|&mut (row, _)| row);
        let [added, removed] = [Change::Add, Change::Remove].map(|kind| {
            let rows = changes.iter().filter(|(_, change)| *change == kind).map(|(row, _)| row.iter().copied());
            at.blame(base.universe().tuples_by_index(base.arity(), rows))
        });
        let built = at.blame(at.blame(base.difference(&removed?))?.union(&added?))?;
        self.sets[set.0] = Stored::Built(built.clone());
        Ok(built)
    }

    fn push(&mut self, set: Stored) -> SetId {
        self.sets.push(set);
        SetId(self.sets.len() - 1)
    }

    fn weight(&self, set: SetId) -> usize {
        match &self.sets[set.0] {
            Stored::Built(tuples) => tuples.len(),
            Stored::Pending { weight, .. } => *weight,
        }
    }

    fn by_weight(&self, left: SetId, right: SetId) -> (SetId, SetId) {
        if self.weight(left) < self.weight(right) { (left, right) } else { (right, left) }
    }

    fn defer(&mut self, at: Offset, base: SetId, change: Change, by: SetId) -> Parsed<SetId> {
        let tuples = self.build(at, by)?;
        if tuples.is_empty() {
            return Ok(base);
        }
        let weight = self.weight(base).saturating_add(tuples.len());
        Ok(self.push(Stored::Pending { base, change, tuples, weight }))
    }

    /// The tuples of `set` that are `inside` `other`, or those that are not.
    fn filter(&mut self, at: Offset, set: SetId, other: SetId, inside: bool) -> Parsed<SetId> {
        let (set, other) = (self.build(at, set)?, self.build(at, other)?);
        self.budget.spend(at, set.arity(), Some(set.len()))?;
        Ok(self.insert(set.filter(|tuple| other.contains(tuple) == inside)))
    }
}
