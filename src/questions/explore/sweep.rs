//! Finds out, for each of many propositions, whether it can hold, in far fewer calls than one each.
//!
//! Every instance settles all the goals that hold in it. Goals are also assumed in batches, which
//! double after a success and halve after a failure. Where goals exclude each other neither helps,
//! so each is tried ever less often while it fails.

use super::session::Session;
use crate::control::error::{Error, Result, Stop};
use crate::engine::Proposition;

pub(super) struct Sweep {
    goals: Vec<Proposition>,
    /// The positions of the unsettled goals, the next to be tried last.
    open: Vec<usize>,
    batch: usize,
    /// How many goals, at the end of `open`, the last probe assumed.
    assumed: usize,
    batching: Backoff,
    harvesting: Backoff,
}

/// Waits twice as many turns after each failure in a row.
#[derive(Default)]
struct Backoff {
    wait: usize,
    left: usize,
}

impl Backoff {
    fn is_due(&mut self) -> bool {
        self.left = self.left.saturating_sub(1);
        self.left == 0
    }

    fn note(&mut self, has_paid: bool) {
        self.wait = if has_paid { 0 } else { 2 * self.wait + 1 };
        self.left = self.wait;
    }
}

pub(super) enum Probe {
    /// The search holds an instance that meets open goals, to be [harvested](Sweep::harvest).
    Met,
    /// The goal at this position cannot hold.
    Refuted(usize),
    /// The conflict budget ran out on one goal, which is left unsettled and not tried again.
    Abandoned,
    /// A batch failed as a whole.
    Inconclusive,
}

impl Sweep {
    pub(super) fn new(goals: Vec<Proposition>) -> Self {
        Self {
            open: (0..goals.len()).rev().collect(),
            goals,
            batch: 1,
            assumed: 0,
            batching: Backoff::default(),
            harvesting: Backoff::default(),
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.open.is_empty()
    }

    /// Settles open goals that hold in the search's instance, and gives their positions.
    pub(super) fn harvest(&mut self, session: &mut Session) -> Result<Vec<usize>> {
        let mut met = self.open.split_off(self.open.len() - std::mem::take(&mut self.assumed));
        if !self.harvesting.is_due() {
            return Ok(met);
        }
        let mut open = Vec::new();
        for &goal in &self.open {
            if session.meets(self.goals[goal])? { &mut met } else { &mut open }.push(goal);
        }
        self.harvesting.note(open.len() < self.open.len());
        self.open = open;
        Ok(met)
    }

    /// Tries the next batch together with `given`, which must be satisfiable alone.
    pub(super) fn probe(&mut self, session: &mut Session, given: &[Proposition]) -> Result<Probe> {
        let start = self.open.len().saturating_sub(self.batch);
        let batch = start..self.open.len();
        let goal = |place: usize| self.goals[self.open[place]];
        let assumptions: Vec<_> = given.iter().copied().chain(batch.clone().map(goal)).collect();
        self.batch = batch.len().div_ceil(2);
        match session.is_satisfiable(&assumptions) {
            Ok(true) => {
                if batch.len() > 1 {
                    self.batching.note(true);
                }
                (self.assumed, self.batch) = (batch.len(), if self.batching.is_due() { batch.len() * 2 } else { 1 });
                Ok(Probe::Met)
            }
            Ok(false) => {
                if batch.len() == 2 {
                    self.batching.note(false);
                }
                let to_blame = |&place: &usize| batch.len() == 1 || session.failed(goal(place));
                Ok(match Vec::from_iter(batch.clone().filter(to_blame))[..] {
                    [place] => Probe::Refuted(self.open.remove(place)),
                    _ => Probe::Inconclusive,
                })
            }
            Err(Error::Stopped(Stop::Conflicts)) if batch.len() == 1 => {
                self.open.pop();
                Ok(Probe::Abandoned)
            }
            Err(Error::Stopped(Stop::Conflicts)) => Ok(Probe::Inconclusive),
            Err(error) => Err(error),
        }
    }
}
