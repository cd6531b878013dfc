//! Ways to answer a call that spare most of its translation.
//!
//! They work on the call's facts, which may be only some of its constraints. So a refutation stands,
//! and relies on every fact, while a solution is only a scope to try.

use super::lowering::Constraint;
use super::preparation::{Plan, Prepared};
use super::strategy::{Call, TRIAL_CONFLICTS};
use super::{Search, Verdict};
use crate::control::Pulse;
use crate::control::error::{Error, Result, Stop};
use crate::translate::cheap_facts::cheap_facts;
use crate::translate::circuit::Lit;
use crate::translate::tables::{Filling, TableSearch};
use crate::translate::technique::Technique;

/// The first turn of the tables, in look-ups: this many, and so many for each clause that they save.
/// That takes about as long as building and loading the clauses would.
const FIRST_WORK: usize = 1 << 20;
const WORK_PER_CLAUSE: usize = 100;
/// Laws that leave out some facts are less likely to decide, and get one part in this many.
const PARTIAL_SHARE: usize = 16;
/// A conflict of the back end takes about as long as this many look-ups, and one for so many clauses.
const WORK_PER_CONFLICT: usize = 3000;
const CLAUSES_PER_WORK: usize = 20;
/// The cheap facts are given up after this many conflicts, which are cheap too.
const CHEAP_CONFLICTS: u64 = 6000;

impl Search {
    /// Fills in the tables of the functions, if the facts are laws about them. While neither has an
    /// answer, the tables and the back end take turns that grow, the back end's twice as long.
    pub(super) fn fill_tables(&mut self, plan: &Plan, whole: &Prepared, call: Call) -> Result<Option<Verdict>> {
        let (arena, solver) = (&self.lowering.arena, call.solver);
        let tables = plan
            .switchboard
            .allows(Technique::Tables)
            .then(|| TableSearch::new(arena, &plan.facts, &plan.given, &solver.account()));
        let Some(mut tables) = tables.flatten() else { return Ok(None) };
        self.spent.techniques.insert(Technique::Tables);
        let per_conflict = WORK_PER_CONFLICT + tables.saving() / CLAUSES_PER_WORK;
        let allowed =
            solver.conflict_budget.map(|budget| per_conflict.saturating_mul(budget.try_into().unwrap_or(usize::MAX)));
        let first = tables.saving().saturating_mul(WORK_PER_CLAUSE).saturating_add(FIRST_WORK);
        let first = if tables.is_complete() { first } else { first / PARTIAL_SHARE };
        let mut work = plan.switchboard.threshold(first).max(WORK_PER_CONFLICT).min(allowed.unwrap_or(usize::MAX));
        let mut pulse = Pulse::new(solver.interrupt());
        loop {
            match tables.run(work, &mut pulse)? {
                Filling::Impossible => return self.refute(plan, call).map(Some),
                Filling::Found => break,
                Filling::Undecided if allowed.is_some() || !tables.is_complete() => return Ok(None),
                Filling::Undecided => {}
            }
            if self.live.is_none() {
                self.open(whole.clone(), call);
            }
            if !self.live.as_mut().is_some_and(|live| live.translation.counts_conflicts(solver)) {
                return Ok(None);
            }
            match self.attempt(call, Some(2 * (work / per_conflict) as u64)) {
                Err(Error::Stopped(Stop::Conflicts)) => work = work.saturating_add(work / 4),
                decided => return decided.map(Some),
            }
        }
        let limit = (!tables.is_complete()).then(|| call.limit(TRIAL_CONFLICTS));
        let trial = plan.guess(Technique::Tables, |scope| tables.impose(scope));
        drop(tables);
        self.open(trial, call);
        match self.attempt(call, limit) {
            Ok(Verdict::Unsat) | Err(Error::Stopped(Stop::Conflicts) | Error::TooLarge { .. }) => Ok(None),
            decided => decided.map(Some),
        }
    }

    /// Tries to refute the facts that cost little, where an acyclicity has been laid out.
    pub(super) fn try_cheap_facts(&mut self, plan: &Plan, whole: &Prepared, call: Call) -> Result<Option<Verdict>> {
        let applies = plan.switchboard.allows(Technique::CheapFacts) && whole.scope.layers.has_ascent();
        let Some(facts) = applies.then(|| cheap_facts(&self.lowering.arena, &plan.facts, plan.switchboard)).flatten()
        else {
            return Ok(None);
        };
        self.retire();
        let (lowering, mut solver, mut live) = (&self.lowering, call.solver.clone(), whole.clone().open(call.solver));
        if !live.translation.counts_conflicts(&solver) {
            return Ok(None);
        }
        solver.conflict_budget = Some(call.limit(CHEAP_CONFLICTS));
        let facts =
            Vec::from_iter(facts.into_iter().map(|root| Constraint { formula: true.into(), root, is_stated: true }));
        let verdict = live.translation.assert(&lowering.arena, &Vec::from_iter(&facts), Lit::TRUE).and_then(|()| {
            let selectors = live.selectors(lowering, false)?;
            live.translation.solve(&lowering.arena, &solver, &selectors)
        });
        self.spent.supersede(live.translation.finish());
        self.spent.techniques.insert(Technique::CheapFacts);
        match verdict {
            Ok(Verdict::Unsat) => self.refute(plan, call).map(Some),
            Ok(Verdict::Sat) | Err(Error::Stopped(Stop::Conflicts) | Error::TooLarge { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Answers with a translation that holds nothing but the contradiction of the facts.
    fn refute(&mut self, plan: &Plan, call: Call) -> Result<Verdict> {
        self.open(plan.relying_on_all(), call);
        self.live.iter_mut().for_each(|live| live.translation.circuit.assert([]));
        self.attempt(call, None)
    }
}
