//! The result of a question that is answered step by step, and so can be stopped halfway.

use crate::control::answer::answer_methods;
use crate::control::error::{Error, Result, Stop};

/// What an [`Explorer`](crate::Explorer) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Finding<T> {
    /// The answer.
    Proved(T),
    /// The best so far when the search was stopped. An instance in it satisfies the constraints,
    /// but a better one may exist.
    Unproved(T, Stop),
    /// The constraints have no instance within the bounds.
    Unsat,
    /// The search was stopped before it found any instance.
    Stopped(Stop),
}

answer_methods!(
    Finding<T>,
    found "an answer", best: T = Self::Proved(best),
    none: Self::Unsat,
    found but stopped, stop: Self::Unproved(_, stop)
);

impl<T> Finding<T> {
    /// The same as [`decided`](Self::decided), under the name that contrasts with [`best`](Self::best).
    pub fn proved(self) -> Result<Option<T>> {
        self.decided()
    }

    /// Like [`proved`](Self::proved), but settles for the best so far.
    pub fn best(self) -> Result<Option<T>> {
        match self {
            Self::Proved(best) | Self::Unproved(best, _) => Ok(Some(best)),
            Self::Unsat => Ok(None),
            Self::Stopped(reason) => Err(reason.into()),
        }
    }

    /// Runs `work`, which keeps its best so far in the slot, and leaves that empty if there is no instance.
    pub(super) fn of(work: impl FnOnce(&mut Option<T>) -> Result<()>) -> Result<Self> {
        let mut best = None;
        match (work(&mut best), best) {
            (Ok(()), best) => Ok(best.map_or(Self::Unsat, Self::Proved)),
            (Err(Error::Stopped(reason)), Some(best)) => Ok(Self::Unproved(best, reason)),
            (Err(Error::Stopped(reason)), None) => Ok(Self::Stopped(reason)),
            (Err(error), _) => Err(error),
        }
    }
}
