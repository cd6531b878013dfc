//! The limits of one evaluation: polls for a stop, and charges the lists that its sets hold.
//!
//! Invariant: once a stop has been seen every later poll fails, so no connective can outlast it.

use std::cell::{Cell, RefCell};

use crate::control::limits::MAX_SET_ENTRIES;
use crate::control::{Charge, Interrupt, Interrupted, OverBudget, Pulse};
use crate::logic::bounds::{AtomId, Rows};

/// A list under construction may take this many times its size, as it is sorted or regrown.
const WORKING_ROOM: usize = 3;

/// Why a set could not be worked out.
pub(super) enum Refusal {
    /// A list of tuples would pass `MAX_SET_ENTRIES`.
    TooManyTuples,
    OverBudget(OverBudget),
    Interrupted(Interrupted),
}

pub(super) type Fits<T> = Result<T, Refusal>;

pub(super) struct Watch {
    pulse: RefCell<Pulse>,
    stop: Cell<Option<Interrupted>>,
    charge: RefCell<Charge>,
    /// The bytes in use, which the charge follows at each poll.
    held: Cell<usize>,
}

impl Watch {
    pub(super) fn new(interrupt: &Interrupt) -> Self {
        let (pulse, charge) = (Pulse::new(interrupt.clone()).into(), interrupt.account.open().into());
        Self { pulse, stop: Cell::new(None), charge, held: Cell::new(0) }
    }

    /// Accounts for `work` done. Every loop whose length the caller controls must call this.
    #[inline]
    pub(super) fn beat(&self, work: usize) -> Fits<()> {
        match self.stop.get().map_or_else(|| self.pulse.borrow_mut().beat(work), Err) {
            Ok(false) => Ok(()),
            Ok(true) => self.charge.borrow_mut().set(self.held.get()).map_err(Refusal::OverBudget),
            Err(reason) => {
                self.stop.set(Some(reason));
                Err(Refusal::Interrupted(reason))
            }
        }
    }

    pub(super) fn hold(&self, bytes: usize) {
        self.held.set(self.held.get() + bytes);
    }

    pub(super) fn release(&self, bytes: usize) {
        self.held.set(self.held.get() - bytes);
    }

    /// Fails unless a new list of this shape keeps to the limits.
    #[inline]
    pub(super) fn afford(&self, arity: usize, len: usize) -> Fits<()> {
        let entries = len.saturating_mul(arity);
        if entries > MAX_SET_ENTRIES {
            return Err(Refusal::TooManyTuples);
        }
        let bytes = self.held.get() + entries * WORKING_ROOM * size_of::<AtomId>();
        self.charge.borrow().afford(bytes).map_err(Refusal::OverBudget)
    }

    /// The ascending `rows` that `keep` accepts.
    pub(super) fn filter<'r>(
        &self,
        arity: usize,
        rows: impl Iterator<Item = &'r [AtomId]>,
        mut keep: impl FnMut(&[AtomId]) -> Fits<bool>,
    ) -> Fits<Rows> {
        let mut kept = Rows::new(arity);
        for row in rows {
            self.beat(arity)?;
            if keep(row)? {
                kept.push(row, &[]);
                self.afford(arity, kept.len())?;
            }
        }
        Ok(kept)
    }

    /// Whether `holds` is true of all `rows`.
    pub(super) fn all(&self, rows: &Rows, mut holds: impl FnMut(&[AtomId]) -> Fits<bool>) -> Fits<bool> {
        for row in rows.iter() {
            self.beat(1)?;
            if !holds(row)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// These `columns` of each of `rows`.
    pub(super) fn project(&self, rows: &Rows, columns: &[usize]) -> Fits<Rows> {
        self.afford(columns.len(), rows.len())?;
        let mut atoms = Vec::with_capacity(columns.len() * rows.len());
        for row in rows.iter() {
            self.beat(columns.len())?;
            atoms.extend(columns.iter().map(|&column| row[column]));
        }
        self.sorted(columns.len(), &atoms)
    }

    /// From rows laid end to end, in any order and with any repeats.
    pub(super) fn sorted(&self, arity: usize, atoms: &[AtomId]) -> Fits<Rows> {
        Rows::sorted(arity, atoms, &mut |work| self.beat(work))
    }
}
