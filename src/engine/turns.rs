//! Lets the linear search and the SAT solver take turns of doubling length on a problem with sums.
//!
//! Nothing tells beforehand which will decide. Turns are counted in work and conflicts, so that runs
//! repeat. The two get about equal time where the circuit is all arithmetic, and the linear search
//! less where it is not. Sums that outlast the SAT solver's first turns get decision diagrams.

use std::ops::Range;
use std::time::Instant;

use super::translation::Translation;
use super::{Solver, Verdict};
use crate::control::error::{Error, Result, Stop};
use crate::translate::circuit::Lit;
use crate::translate::linear::{Finding, LinearSearch};
use crate::translate::lower::Arena;
use crate::translate::technique::Technique;

/// A circuit with a smaller share of arithmetic is left to the SAT solver.
const LEAST_SHARE: f64 = 0.05;
/// In the SAT solver's conflicts.
const FIRST_TURN: u64 = 200;
/// The turns that begin with new diagrams, and how many nodes those may have for each of its conflicts.
const DIAGRAM_TURNS: Range<u64> = 800..10_000;
const NODES_PER_CONFLICT: u64 = 15;
/// The work that one conflict is worth for each gate, of up to so many.
const WORK_PER_GATE: f64 = 30.;
const MOST_GATES: usize = 30_000;
/// With this many gates of arithmetic, a turn of this length comes before the SAT solver is even loaded.
const LEADING_GATES: usize = 1000;
const LEADING_TURN: u64 = 1000;
/// A turn ends once the SAT solver has rejected this many candidates.
const MOST_REJECTIONS: usize = 8;

/// One call, and the count of conflicts at which it must stop.
#[derive(Clone, Copy)]
struct Call<'a> {
    arena: &'a Arena,
    solver: &'a Solver,
    assumptions: &'a [Lit],
    end: Option<u64>,
}

impl Translation {
    /// Whether the assertions and `assumptions` can all hold.
    pub(super) fn solve(&mut self, arena: &Arena, solver: &Solver, assumptions: &[Lit]) -> Result<Verdict> {
        let gates = self.circuit.ledger.arithmetic_gates();
        let share = gates as f64 / self.circuit.len() as f64;
        if share < LEAST_SHARE || solver.conflict_budget == Some(0) {
            return self.solve_clauses(arena, solver, assumptions);
        }
        (self.model, self.linear_core) = (None, None);
        self.circuit.meter.pulse.interrupt.check()?;
        let end = solver.conflict_budget.map(|budget| self.conflicts().saturating_add(budget));
        let call = Call { arena, solver, assumptions, end };
        let can_pause = self.counts_conflicts(solver);
        let is_unloaded = self.circuit.meter.progress.clauses == 0 || !can_pause;
        let is_mostly_sums = gates >= self.circuit.switchboard.threshold(LEADING_GATES) && share > 0.5;
        let leads = is_unloaded && is_mostly_sums && (can_pause || end.is_none());
        let (mut linear, mut length) = (None, FIRST_TURN);
        loop {
            if (leads || length > FIRST_TURN)
                && let Some(linear) = match &mut linear {
                    Some(made) => made,
                    None => linear.insert(self.linear_search(call)?),
                }
            {
                let turn = if length == FIRST_TURN { LEADING_TURN } else { length };
                let work = turn as f64 * WORK_PER_GATE * gates.min(MOST_GATES) as f64 * share;
                if let Some(verdict) = self.linear_turn(linear, call, work as usize, can_pause.then_some(turn))? {
                    return Ok(verdict);
                }
            }
            // A SAT solver loses by every pause, so it gets none once nothing else is left to try.
            let is_alone = !self.add_diagrams(arena, length)? && matches!(linear, Some(None));
            let is_last = is_alone || !can_pause || self.conflicts_left(call).is_some_and(|left| left <= length);
            match self.clause_turn(call, assumptions, (!is_last).then_some(length)) {
                Err(Error::Stopped(Stop::Conflicts)) if !is_last => length = length.saturating_mul(2),
                decided => return decided,
            }
        }
    }

    /// Before a turn of this `length`. Says whether a later turn may bring more.
    fn add_diagrams(&mut self, arena: &Arena, length: u64) -> Result<bool> {
        if length == FIRST_TURN || length >= DIAGRAM_TURNS.end {
            return Ok(length == FIRST_TURN);
        }
        let room = if DIAGRAM_TURNS.contains(&length) { length * NODES_PER_CONFLICT } else { 0 };
        let added = self.circuit.add_diagrams(room as usize, |lit| self.encoder.is_needed(lit));
        added.map_err(|halt| self.grounding.explain(halt, arena))
    }

    fn conflicts_left(&self, call: Call) -> Option<u64> {
        call.end.map(|end| end.saturating_sub(self.conflicts()))
    }

    fn clause_turn(&mut self, call: Call, assumptions: &[Lit], length: Option<u64>) -> Result<Verdict> {
        let mut solver = call.solver.clone();
        solver.conflict_budget = length.into_iter().chain(self.conflicts_left(call)).min();
        self.solve_clauses(call.arena, &solver, assumptions)
    }

    fn linear_search(&mut self, call: Call) -> Result<Option<LinearSearch>> {
        if !self.circuit.switchboard.allows(Technique::LinearSearch) {
            return Ok(None);
        }
        let search = LinearSearch::new(&mut self.circuit, call.assumptions, call.solver.account().open());
        search.map_err(|halt| self.grounding.explain(halt, call.arena))
    }

    /// Gives the linear search this much `work`, and the SAT solver `length` conflicts for each candidate.
    fn linear_turn(
        &mut self,
        linear: &mut LinearSearch,
        call: Call,
        work: usize,
        length: Option<u64>,
    ) -> Result<Option<Verdict>> {
        self.circuit.switchboard.used.insert(Technique::LinearSearch);
        let work = linear.work().saturating_add(work);
        for _ in 0..MOST_REJECTIONS {
            self.enter(crate::control::Phase::Solving);
            let (before, start) = (linear.conflicts(), Instant::now());
            let conflicts = self.conflicts_left(call).map_or(u64::MAX, |left| left.saturating_add(before));
            let found = linear.run(work, conflicts, &mut self.circuit);
            self.statistics.conflicts += linear.conflicts() - before;
            self.statistics.solving_time += start.elapsed();
            let candidate = match found.map_err(|halt| self.grounding.explain(halt, call.arena))? {
                Some(Finding::Candidate(values)) => [call.assumptions, &values].concat(),
                Some(Finding::Refuted(core)) => {
                    self.linear_core = Some(core);
                    return Ok(Some(Verdict::Unsat));
                }
                None => break,
            };
            match self.clause_turn(call, &candidate, length) {
                Ok(Verdict::Unsat) => {
                    let failed = self.failed(&candidate);
                    linear.reject(candidate.into_iter().filter(|lit| failed.contains(lit)));
                }
                Err(Error::Stopped(Stop::Conflicts)) => break,
                decided => return decided.map(Some),
            }
        }
        Ok(None)
    }
}
