//! The one memory account of a job, to which every allocation of size is charged.

use std::cmp;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::error::{Error, Result};
use super::limits::DEFAULT_MEMORY_BUDGET;

/// Any host can spare this much, so a smaller job does not spend time on asking.
const SURELY_SPARE: usize = 16 << 20;

/// About what a term of a formula takes.
pub(crate) const TERM_BYTES: usize = 128;

/// A budget in bytes and what is charged to it. Clones are the same account, on any thread.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    budget: usize,
    ledger: Arc<Ledger>,
}

#[derive(Debug, Default)]
struct Ledger {
    charged: AtomicUsize,
    /// What the host can spare, once that matters.
    spare: OnceLock<usize>,
    /// How many large values other threads are still freeing.
    freeing: AtomicUsize,
}

/// One owner's bytes in an account. Dropping it gives them back.
#[derive(Debug)]
pub(crate) struct Charge {
    account: Account,
    bytes: usize,
}

/// Memory that counts against a solver's [budget](crate::Solver::memory_budget) until this is dropped.
#[derive(Debug)]
#[must_use]
pub struct Reservation {
    charge: Charge,
    what: &'static str,
}

/// A charge would pass this budget.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OverBudget(usize);

impl OverBudget {
    /// The error for a caller, to whom the work is known as `what`.
    pub(crate) fn by(self, what: impl Into<String>) -> Error {
        Error::TooLarge { what: what.into(), limit: self.0, unit: "bytes" }
    }
}

/// The default budget, or half of the host's memory if that is less.
impl Default for Account {
    fn default() -> Self {
        Self { budget: DEFAULT_MEMORY_BUDGET, ledger: Arc::default() }
    }
}

impl Account {
    /// The caller's own budget, which holds whatever the host has.
    pub(crate) fn new(budget: usize) -> Self {
        Self { budget, ledger: Arc::new(Ledger { spare: usize::MAX.into(), ..Ledger::default() }) }
    }

    /// Frees something large of this job's without making the caller wait.
    pub(crate) fn discard(&self, value: impl Send + 'static) {
        struct Freeing(Arc<Ledger>);
        impl Drop for Freeing {
            fn drop(&mut self) {
                self.0.freeing.fetch_sub(1, Ordering::Relaxed);
            }
        }
        self.ledger.freeing.fetch_add(1, Ordering::Relaxed);
        let value = (value, Freeing(self.ledger.clone()));
        // A thread that cannot start drops its closure here.
        drop(std::thread::Builder::new().spawn(move || drop(value)));
    }

    /// Whether something that is no longer charged still takes memory.
    pub(super) fn is_freeing(&self) -> bool {
        self.ledger.freeing.load(Ordering::Relaxed) > 0
    }

    /// The same account, in which charges made through this handle may take only `bytes` more.
    pub(crate) fn allowing(&self, bytes: usize) -> Self {
        let charged = self.ledger.charged.load(Ordering::Relaxed);
        Self { budget: self.budget.min(charged.saturating_add(bytes)), ..self.clone() }
    }

    /// A charge of nothing yet.
    pub(crate) fn open(&self) -> Charge {
        Charge { account: self.clone(), bytes: 0 }
    }

    /// A charge of nothing yet, for work that a refusal calls `what`.
    pub(crate) fn reserve(&self, what: &'static str) -> Reservation {
        Reservation { charge: self.open(), what }
    }
}

impl Charge {
    pub(crate) fn account(&self) -> &Account {
        &self.account
    }

    /// Makes the charge `bytes`, if the account has room for that.
    pub(crate) fn set(&mut self, bytes: usize) -> Result<(), OverBudget> {
        match bytes.cmp(&self.bytes) {
            cmp::Ordering::Equal => return Ok(()),
            cmp::Ordering::Greater => self.afford(bytes)?,
            cmp::Ordering::Less => {}
        }
        self.account.ledger.charged.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
        self.bytes = bytes;
        Ok(())
    }

    /// Adds `bytes` to the charge, if the account has room for that.
    pub(crate) fn grow(&mut self, bytes: usize) -> Result<(), OverBudget> {
        self.set(self.bytes.saturating_add(bytes))
    }

    /// Adds `bytes` for something that only saves time, if that leaves most of the room to other work.
    pub(crate) fn keep(&mut self, bytes: usize) -> bool {
        self.afford(self.bytes.saturating_add(bytes).saturating_mul(4)).is_ok() && self.grow(bytes).is_ok()
    }

    /// Fails unless the charge could be `bytes`.
    pub(crate) fn afford(&self, bytes: usize) -> Result<(), OverBudget> {
        let Account { budget, ledger } = &self.account;
        let total = (ledger.charged.load(Ordering::Relaxed) - self.bytes).saturating_add(bytes);
        let budget = if total > SURELY_SPARE { *budget.min(ledger.spare.get_or_init(half_of_host)) } else { *budget };
        if total > budget { Err(OverBudget(budget)) } else { Ok(()) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.account.ledger.charged.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Reservation {
    /// Reserves `bytes` more, or fails with [`Error::TooLarge`] and stays as it was.
    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        self.charge.grow(bytes).map_err(|refusal| refusal.by(self.what))
    }

    /// Reserves room for `count` more operators or relations in formulas.
    pub fn grow_by_terms(&mut self, count: usize) -> Result<()> {
        self.grow(count.saturating_mul(TERM_BYTES))
    }
}

/// Half of the memory of the container, or else of the machine.
fn half_of_host() -> usize {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let totals = System::new_with_specifics(memory)
        .map(|host| host.cgroup_limits().map_or(host.total_memory(), |container| container.total_memory));
    totals.ok().and_then(|total| usize::try_from(total / 2).ok()).filter(|&half| half > 0).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_budget_is_at_most_half_of_the_host_and_a_stated_one_is_kept() {
        let (half, default) = (half_of_host(), Account::default().open());
        assert!(half < usize::MAX, "the host's memory is known");
        assert!(default.afford(half.min(DEFAULT_MEMORY_BUDGET)).is_ok());
        assert!(default.afford(half.min(DEFAULT_MEMORY_BUDGET) + 1).is_err());
        assert!(Account::new(half + 1).open().afford(half + 1).is_ok());
    }

    #[test]
    fn owners_share_the_budget_until_they_are_dropped() {
        let account = Account::new(100);
        let (mut first, mut second) = (account.open(), account.open());
        assert!(first.grow(60).is_ok() && second.grow(41).is_err() && second.grow(40).is_ok());
        drop(first);
        assert!(second.grow(60).is_ok() && second.grow(1).is_err());
    }
}
