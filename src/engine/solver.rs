//! The settings that every kind of search shares.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::control::error::{Error, Misuse, Result};
use crate::control::{Account, Cancel, Interrupt, Observer, Progress};
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::eval::Evaluator;
use crate::logic::syntax::Formula;
use crate::sat::team::Team;
use crate::sat::{Backend, Factory};
use crate::translate::circuit::LARGEST_BUDGET;
use crate::translate::technique::{Switchboard, Technique};

const MOST_THREADS: usize = 1024;

/// Settings for solving. It holds no problem, is cheap to clone, and can serve many threads at once.
#[derive(Clone)]
#[must_use]
pub struct Solver {
    backend: Option<Factory>,
    timeout: Option<Duration>,
    interrupt: Interrupt,
    pub(crate) verify: bool,
    pub(crate) conflict_budget: Option<u64>,
    pub(super) memory_budget: Option<usize>,
    /// The account of the job under way, which all of its parts share.
    account: Option<Account>,
    pub(crate) observer: Option<Observer>,
    pub(crate) symmetry_breaking: bool,
    pub(crate) threads: usize,
    pub(crate) switchboard: Switchboard,
}

impl Default for Solver {
    fn default() -> Self {
        let solver = Self {
            backend: None,
            timeout: None,
            interrupt: Interrupt::default(),
            verify: cfg!(debug_assertions),
            conflict_budget: None,
            memory_budget: None,
            account: None,
            observer: None,
            symmetry_breaking: true,
            threads: 1,
            switchboard: Switchboard::default(),
        };
        #[cfg(feature = "cadical")]
        let solver = solver.backend(crate::sat::Cadical::default);
        #[cfg(all(feature = "batsat", not(feature = "cadical")))]
        let solver = solver.backend(crate::sat::Batsat::default);
        solver
    }
}

impl Solver {
    /// The defaults: CaDiCaL, one thread, symmetry breaking, and no limit but that on memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Solves with the back ends that `make` gives. One search may ask for several.
    pub fn backend<B: Backend + 'static>(self, make: impl Fn() -> B + Send + Sync + 'static) -> Self {
        Self { backend: Some(Arc::new(move || Box::new(make()))), ..self }
    }

    /// Stops each call, and each step of an enumeration, this long after it starts.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops every call at this moment.
    pub fn deadline(mut self, deadline: Instant) -> Self {
        self.interrupt.deadline = Some(deadline);
        self
    }

    /// Stops every call while `handle`, or any handle given before, is cancelled.
    pub fn cancel_with(mut self, handle: &Cancel) -> Self {
        self.interrupt.cancels.push(handle.clone());
        self
    }

    /// Stops a SAT search after this many conflicts. Unlike a timeout, it stops every run alike.
    pub fn conflict_budget(self, conflicts: u64) -> Self {
        Self { conflict_budget: Some(conflicts), ..self }
    }

    /// Refuses, with [`Error::TooLarge`], a job that would take more than about this many
    /// bytes here and in the back end. What the back end learns while it searches is not counted.
    pub fn memory_budget(self, bytes: usize) -> Self {
        Self { memory_budget: Some(bytes.min(LARGEST_BUDGET)), account: None, ..self }
    }

    /// Calls `observer` at each change of phase, and every millisecond or so while translating.
    pub fn on_progress(self, observer: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Whether to exploit interchangeable atoms. It changes speed, and never an answer.
    pub fn symmetry_breaking(self, on: bool) -> Self {
        Self { symmetry_breaking: on, ..self }
    }

    /// Lets every question split a hard SAT search among this many threads, up to 1,024. With more than one,
    /// runs may give different instances.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, MOST_THREADS), ..self }
    }

    /// Whether to confirm each instance with the [evaluator](crate::Evaluator). Debug builds do by default.
    pub fn verify(self, on: bool) -> Self {
        Self { verify: on, ..self }
    }

    /// Switches an optimisation off.
    #[doc(hidden)]
    pub fn without(mut self, technique: Technique) -> Self {
        self.switchboard.off.insert(technique);
        self
    }

    /// Does at any size what is otherwise worth doing only for large problems and long searches.
    #[doc(hidden)]
    pub fn eager(mut self) -> Self {
        self.switchboard.is_eager = true;
        self
    }

    /// These settings with the timeout running from now and one memory budget, for a job that is made of many calls.
    pub fn started(&self) -> Self {
        Self { interrupt: self.interrupt(), timeout: None, ..self.accounted() }
    }

    /// These settings with one memory account, for something that outlives a call.
    pub(crate) fn accounted(&self) -> Self {
        Self { account: Some(self.account()), ..self.clone() }
    }

    /// The same job, for a part of it that is not worth more than `bytes` of its memory.
    pub(crate) fn allowing(&self, bytes: usize) -> Self {
        Self { account: Some(self.account().allowing(bytes)), ..self.clone() }
    }

    /// The account of the job under way, or else a new one.
    pub(crate) fn account(&self) -> Account {
        self.account.clone().unwrap_or_else(|| self.memory_budget.map_or_else(Account::default, Account::new))
    }

    /// The techniques that are on. Without symmetry breaking, only a smaller scope leaves instances out.
    pub(super) fn techniques(&self) -> Switchboard {
        if self.symmetry_breaking { self.switchboard } else { self.switchboard.without_symmetry() }
    }

    /// Whether answers are to be [confirmed](Self::verify), for a layer above that has answers of its own.
    pub fn verifies(&self) -> bool {
        self.verify
    }

    /// What interrupts a call that starts now, for a layer above to poll in its own work.
    pub fn interrupt(&self) -> Interrupt {
        let timeout = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let deadline = timeout.into_iter().chain(self.interrupt.deadline).min();
        Interrupt { deadline, cancels: self.interrupt.cancels.clone(), account: self.account() }
    }

    pub(crate) fn new_backend(&self) -> Result<Box<dyn Backend>> {
        let missing = || Error::Usage(Misuse::NoBackend);
        let make = self.backend.clone().ok_or_else(missing)?;
        let backend = make();
        self.expect_limits_kept(&*backend)?;
        let is_team = self.threads > 1 && backend.conflicts().is_some();
        Ok(if is_team { Box::new(Team::new(backend, make, self.threads, self.switchboard.is_eager)) } else { backend })
    }

    pub(super) fn expect_limits_kept(&self, backend: &dyn Backend) -> Result<()> {
        if self.conflict_budget.is_some() && backend.conflicts().is_none() {
            return Err(Misuse::UncountedConflicts.into());
        }
        Ok(())
    }

    /// These settings, with the limits and the use of symmetry of `other`. The memory budget stays unless `other` sets one.
    pub fn with_limits_of(&self, other: &Self) -> Self {
        let Self { timeout, conflict_budget, symmetry_breaking, .. } = *other;
        let new =
            Self { timeout, interrupt: other.interrupt.clone(), conflict_budget, symmetry_breaking, ..self.clone() };
        let budget = other.memory_budget.filter(|&bytes| self.memory_budget != Some(bytes));
        budget.into_iter().fold(new, |new, bytes| new.memory_budget(bytes).accounted())
    }

    /// If verification is on, fails unless `instance` is one of `formulas` within `bounds`.
    pub(crate) fn confirm<'a>(
        &self,
        instance: &Instance,
        formulas: impl IntoIterator<Item = &'a Formula>,
        bounds: &Bounds,
    ) -> Result<()> {
        if !self.verify {
            return Ok(());
        }
        if !bounds.admit(instance) {
            return Err(Error::Unsound("it lies outside the bounds".into()));
        }
        let evaluator = Evaluator::within(self.interrupt(), instance);
        formulas.into_iter().try_for_each(|formula| match evaluator.holds(formula) {
            Ok(false) => Err(Error::Unsound(format!("it falsifies {}", formula.0.excerpt()))),
            Err(stop @ Error::Stopped(_)) => Err(stop),
            // A formula that is past the evaluator's own limits stays unconfirmed.
            Ok(true) | Err(_) => Ok(()),
        })
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("timeout", &self.timeout)
            .field("conflict_budget", &self.conflict_budget)
            .field("memory_budget", &self.memory_budget)
            .field("symmetry_breaking", &self.symmetry_breaking)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
