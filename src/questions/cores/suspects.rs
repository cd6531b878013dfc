//! Shrinks a set of formulas that cannot hold together, each behind its own selector.
//!
//! Invariant: once a conflict is found, the suspects that remain conflict.

use crate::control::error::{Error, Result, Stop};
use crate::engine::{Proposition, Search, Verdict};
use crate::logic::syntax::Formula;

/// Formulas that may be to blame, each known to the caller by a `T`.
pub(super) struct Suspects<'s, T> {
    search: &'s mut Search,
    remaining: Vec<(T, Proposition)>,
}

impl<'s, T> Suspects<'s, T> {
    pub(super) fn new(search: &'s mut Search, formulas: impl IntoIterator<Item = (T, Formula)>) -> Result<Self> {
        let selected = formulas.into_iter().map(|(name, formula)| Ok((name, search.selector(formula)?)));
        let remaining = selected.collect::<Result<_>>()?;

        Ok(Self { search, remaining })
    }

    /// Whether they conflict. If so, only those that the refutation needs remain.
    pub(super) fn conflict(&mut self) -> Result<bool> {
        self.conflict_without(0..0)
    }

    /// Drops suspects until each is needed, or gives the reason for stopping short.
    pub(super) fn minimise(&mut self) -> Result<Option<Stop>> {
        match self.drop_needless() {
            Ok(()) => Ok(None),
            Err(Error::Stopped(stop)) => Ok(Some(stop)),
            Err(error) => Err(error),
        }
    }

    pub(super) fn remaining(self) -> Vec<T> {
        // Leaves the search without the instance of some subset.
        self.search.forget_answer();
        self.remaining.into_iter().map(|(name, _)| name).collect()
    }

    /// Tries runs that double while they can go, so that a small core takes few calls even from a
    /// back end that blames every assumption. The needed suspects stay first: every conflict has them.
    fn drop_needless(&mut self) -> Result<()> {
        let (mut needed, mut run) = (0, 1);
        while needed < self.remaining.len() {
            run = run.min(self.remaining.len() - needed);
            if self.conflict_without(needed..needed + run)? {
                run *= 2;
            } else if run > 1 {
                run /= 2;
            } else {
                needed += 1;
            }
        }
        Ok(())
    }

    fn conflict_without(&mut self, left_out: std::ops::Range<usize>) -> Result<bool> {
        let others = self.remaining[..left_out.start].iter().chain(&self.remaining[left_out.end..]);
        let conflict = self.search.decide(&Vec::from_iter(others.map(|&(_, selector)| selector)))? == Verdict::Unsat;
        if conflict {
            self.remaining.drain(left_out);
            self.remaining.retain(|&(_, selector)| self.search.failed(selector));
        }
        Ok(conflict)
    }
}
