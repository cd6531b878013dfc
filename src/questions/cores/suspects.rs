//! Shrinks a set of formulas that cannot hold together, each behind its own selector.
//!
//! Invariant: once a conflict is found, the suspects that remain conflict.

use crate::control::error::{Error, Result, Stop};
use crate::engine::{Proposition, Search, Verdict};
use crate::logic::bounds::Instance;
use crate::logic::syntax::Formula;

/// Among so few, to learn which a refutation used is worth less than to have them all as facts.
const FEW: usize = 16;

/// Formulas that may be to blame, each known to the caller by a `T`.
pub(super) struct Suspects<'s, T> {
    search: &'s mut Search,
    remaining: Vec<(T, Formula, Proposition)>,
    /// With no more suspects than this, each subset is a plain solve .
    most_afresh: usize,

    /// The instance of the last subset, if a plain solve found one.
    found: Option<Instance>,
}

impl<'s, T> Suspects<'s, T> {
    pub(super) fn new(search: &'s mut Search, formulas: impl IntoIterator<Item = (T, Formula)>) -> Result<Self> {
        let selected =
            formulas.into_iter().map(|(name, formula)| Ok((name, formula.clone(), search.selector(formula)?)));
        let remaining = selected.collect::<Result<_>>()?;
        Ok(Self { search, remaining, most_afresh: 0, found: None })
    }

    /// Lets a few suspects be solved apart from the search, which must hold nothing else.
    pub(super) fn solve_few_afresh(&mut self) {
        self.most_afresh = FEW;
    }

    /// Straight after they are found not to conflict.
    pub(super) fn instance(self) -> Result<Instance> {
        let Self { search, remaining, found, .. } = self;
        let instance = found.or_else(|| search.instance()).expect("the last call was satisfiable");
        let formulas = search.constraints().chain(remaining.iter().map(|(_, formula, _)| formula));
        search.solver().confirm(&instance, formulas, search.bounds())?;
        Ok(instance)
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
        self.remaining.into_iter().map(|(name, ..)| name).collect()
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
        if (1..=self.most_afresh).contains(&self.remaining.len()) {
            let subset = Formula::all(others.map(|(_, formula, _)| formula));
            self.found = self.search.solver().solve(subset, self.search.bounds())?.decided()?;
            self.remaining.drain(if self.found.is_none() { left_out } else { 0..0 });
            return Ok(self.found.is_none());
        }
        let conflict = self.search.decide(&Vec::from_iter(others.map(|&(.., selector)| selector)))? == Verdict::Unsat;
        if conflict {
            self.remaining.drain(left_out);
            self.remaining.retain(|&(.., selector)| self.search.failed(selector));
        }
        Ok(conflict)
    }
}
