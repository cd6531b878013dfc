//! Watches one translation as it grows: polls for a stop, charges its memory, and reports progress.

use super::memory::{Account, Charge, OverBudget};
use super::{Interrupt, Interrupted, Observer, Phase, Progress, Pulse};

/// Why building was abandoned.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Halt {
    Interrupted(Interrupted),
    OverBudget(OverBudget),
    /// An integer needs more bits than the limit.
    TooWide,
}

impl From<Interrupted> for Halt {
    fn from(reason: Interrupted) -> Self {
        Self::Interrupted(reason)
    }
}

impl From<OverBudget> for Halt {
    fn from(refusal: OverBudget) -> Self {
        Self::OverBudget(refusal)
    }
}

pub(crate) struct Meter {
    pub(crate) pulse: Pulse,
    /// For the circuit, and the back end's copy.
    pub(crate) charge: Charge,
    /// For the values that grounding remembers.
    pub(crate) remembered: Charge,
    pub(crate) progress: Progress,
    observer: Option<Observer>,
}

impl Meter {
    pub(crate) fn new(interrupt: Interrupt, account: &Account, observer: Option<Observer>) -> Self {
        let progress = Progress { phase: Phase::Grounding, gates: 0, variables: 0, clauses: 0 };
        Self { pulse: Pulse::new(interrupt), charge: account.open(), remembered: account.open(), progress, observer }
    }

    /// Tells the observer, if there is one, that there are this many gates.
    pub(crate) fn report(&self, gates: usize) {
        if let Some(observer) = &self.observer {
            observer(Progress { gates, ..self.progress });
        }
    }
}
