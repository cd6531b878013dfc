//! Lowers a search's record again once most of what the search holds is no longer needed.
//!
//! That drops what the solver has learnt too, so it waits until the garbage outweighs what is in use.

use super::{Search, Solver};
use crate::control::error::Result;

/// Fewer bytes than this are not worth clearing away.
const LEAST_BYTES: usize = 256 << 10;

/// What has happened since the last clearing.
#[derive(Default)]
pub(super) struct Garbage {
    /// The bytes beyond the base level's that the first answer needed.
    working_bytes: Option<usize>,
    /// Whether a call has answered or a level has gone.
    may_exist: bool,
    /// Whether the budget has been replaced, or taken up by something that was then refused.
    pub(super) is_urgent: bool,
}

impl Garbage {
    /// What one answer needed counts for less with each level that goes, so that a large one is freed in the end.
    pub(super) fn note_pop(&mut self) {
        self.may_exist = true;
        self.working_bytes = self.working_bytes.map(|bytes| bytes - bytes / 256);
    }

    pub(super) fn note_answer(&mut self, bytes: Bytes) {
        self.may_exist = true;
        self.working_bytes.get_or_insert(bytes.rest);
    }

    pub(super) fn has_answered(&self) -> bool {
        self.working_bytes.is_some()
    }
}

pub(super) struct Bytes {
    /// Those that serve the base level.
    base: usize,
    rest: usize,
}

impl Search {
    /// It keeps any solution that the caller may still read, and the work of a question that is under way.
    pub(super) fn clear_garbage(&mut self, solver: &Solver) -> Result<()> {
        let (Bytes { base, rest }, garbage) = (self.bytes(), &self.garbage);
        let tolerated = base + solver.switchboard.threshold(LEAST_BYTES + 2 * garbage.working_bytes.unwrap_or(0));
        let is_due = garbage.may_exist && rest > tolerated || garbage.is_urgent;
        let is_busy = self.record.loan.is_some_and(|loan| loan.has_run) || self.has_instance();
        if is_due && !is_busy { self.start_afresh(solver) } else { Ok(()) }
    }

    pub(super) fn start_afresh(&mut self, solver: &Solver) -> Result<()> {
        self.retire();
        self.spent.techniques.extend(self.lowering.arena.switchboard.used);
        self.lowering.arena.discharge();
        self.lowering = self.lowering.afresh(&self.record, solver)?;
        self.garbage = Garbage::default();
        self.assumed.clear();
        Ok(())
    }

    pub(super) fn bytes(&self) -> Bytes {
        let (base, all) =
            self.live.as_ref().map_or((0, 0), |live| (live.base_bytes, live.translation.circuit.footprint()));
        let base = base + self.lowering.base_bytes;
        Bytes { base, rest: (all + self.lowering.arena.bytes()).saturating_sub(base) }
    }
}
