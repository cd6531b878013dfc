//! Stopping a search from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::Account;
use crate::control::error::Stop;

/// A handle that stops searches from any thread. Clones share one flag, which stays set until reset.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle that is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every search that was given this handle.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets searches run again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether the handle is set.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The deadline and the cancel handles of one call, for a back end to poll. The default never fires.
#[derive(Clone, Debug, Default)]
pub struct Interrupt {
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancels: Vec<Cancel>,
    /// Whatever polls for a stop charges its memory here.
    pub(crate) account: Account,
}

impl Interrupt {
    /// Why the call should stop now, if it should.
    pub fn reason(&self) -> Option<Stop> {
        self.check().err().map(Stop::from)
    }

    /// Waits until what the job has discarded is freed, before something takes its place.
    pub(crate) fn wait_for_room(&self) -> Result<(), Interrupted> {
        while self.account.is_freeing() {
            self.check()?;
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Ok(())
    }

    /// Whether anything could stop the call.
    pub(crate) fn can_fire(&self) -> bool {
        self.deadline.is_some() || !self.cancels.is_empty()
    }

    pub(crate) fn check(&self) -> Result<(), Interrupted> {
        if self.cancels.iter().any(Cancel::is_cancelled) {
            Err(Interrupted::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Interrupted::Timeout)
        } else {
            Ok(())
        }
    }
}

/// A [`Stop`] small enough to return from inner loops.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Interrupted {
    Timeout,
    Cancelled,
}

impl From<Interrupted> for Stop {
    fn from(reason: Interrupted) -> Self {
        match reason {
            Interrupted::Timeout => Self::Timeout,
            Interrupted::Cancelled => Self::Cancelled,
        }
    }
}

impl From<Interrupted> for crate::control::error::Error {
    fn from(reason: Interrupted) -> Self {
        Self::Stopped(reason.into())
    }
}

/// Polls an [`Interrupt`] once in a few thousand units of work, each well under a microsecond.
#[derive(Debug, Default)]
pub(crate) struct Pulse {
    pub(crate) interrupt: Interrupt,
    work: usize,
}

impl Pulse {
    const WORK_BETWEEN_POLLS: usize = 1 << 13;

    pub(crate) fn new(interrupt: Interrupt) -> Self {
        Self { interrupt, work: 0 }
    }

    /// For work that only needs to know whether to stop.
    pub(crate) fn poll(&mut self) -> impl FnMut(usize) -> Result<(), Interrupted> {
        |work| self.beat(work).map(drop)
    }

    /// Counts `work`, and says whether it polled.
    #[inline]
    pub(crate) fn beat(&mut self, work: usize) -> Result<bool, Interrupted> {
        self.work += work;
        if self.work < Self::WORK_BETWEEN_POLLS {
            return Ok(false);
        }
        self.work = 0;
        self.interrupt.check().map(|()| true)
    }
}
