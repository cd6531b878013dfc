//! The one memory account of a job, to which every allocation of size is charged.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::error::Error;

/// A budget in bytes and what is charged to it. Clones are the same account, on any thread.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    budget: usize,
    charged: Arc<AtomicUsize>,
}

/// One owner's bytes in an account. Dropping it gives them back.
#[derive(Debug)]
pub(crate) struct Charge {
    account: Account,
    bytes: usize,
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

impl Account {
    pub(crate) fn new(budget: usize) -> Self {
        Self { budget, charged: Arc::default() }
    }

    /// The same account, in which charges made through this handle may take only `bytes` more.
    pub(crate) fn allowing(&self, bytes: usize) -> Self {
        let charged = self.charged.load(Ordering::Relaxed);
        Self { budget: self.budget.min(charged.saturating_add(bytes)), ..self.clone() }
    }

    /// A charge of nothing yet.
    pub(crate) fn open(&self) -> Charge {
        Charge { account: self.clone(), bytes: 0 }
    }
}

impl Charge {
    /// Makes the charge `bytes`, if the account has room for that.
    pub(crate) fn set(&mut self, bytes: usize) -> Result<(), OverBudget> {
        if bytes > self.bytes {
            self.afford(bytes)?;
        }
        self.account.charged.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
        self.bytes = bytes;
        Ok(())
    }

    /// Fails unless the charge could be `bytes`.
    pub(crate) fn afford(&self, bytes: usize) -> Result<(), OverBudget> {
        let Account { budget, charged } = &self.account;
        let others = charged.load(Ordering::Relaxed) - self.bytes;
        if others.saturating_add(bytes) > *budget { Err(OverBudget(*budget)) } else { Ok(()) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.account.charged.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
