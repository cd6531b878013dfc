//! Chooses the translation that answers a call.
//!
//! The first call gets one that is prepared with every technique, after the smaller scopes. Later
//! calls keep it, and what its solver has learnt, for as long as it can answer them. Once one has
//! been lost that way, its successors rely on little, and so last. A call that proves hard on a
//! translation made for another gets one of its own, if that would be any better.

use std::ops::ControlFlow::{self, Break, Continue};

use super::live::Live;
use super::preparation::{Plan, Prepared};
use super::record::Proposition;
use super::{Search, Solver, Verdict};
use crate::control::error::{Error, Result, Stop};
use crate::control::hash::HashSet;
use crate::logic::bounds::Bounds;
use crate::translate::scope::Scope;
use crate::translate::small_scopes::{is_far_smaller, small_scope};
use crate::translate::technique::{Keep, Technique};

/// A translation that can only give an instance is given up after this many conflicts.
pub(super) const TRIAL_CONFLICTS: u64 = 1500;
/// A call is hard past this many conflicts, and those of all calls before, and one for so many clauses.
const PATIENCE: u64 = 2000;
const CLAUSES_PER_CONFLICT: usize = 20;
/// After so many losses, not even an order is relied on.
const MOST_LOSSES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) solver: &'a Solver,
    assumptions: &'a [Proposition],
    /// Whether an assumption or a clause tells apart atoms that the formulas treat alike.
    names_tuples: bool,
}

impl Call<'_> {
    fn is_symmetric(self) -> bool {
        self.solver.symmetry_breaking && !self.names_tuples
    }

    fn without_assumptions(self) -> Self {
        Self { assumptions: &[], ..self }
    }

    /// The conflicts for a translation that is only being tried, which may have at `most` so many.
    pub(super) fn limit(self, most: u64) -> u64 {
        self.solver.conflict_budget.map_or(most, |budget| budget.min(most))
    }
}

/// What a call needs when the live translation has not answered it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// A new translation, after the smaller scopes from this rank on.
    Another(usize),
    /// One that relies on every level and assumption.
    Tailored,
}

impl Search {
    pub(super) fn run(&mut self, assumptions: &[Proposition], solver: &Solver) -> Result<Verdict> {
        self.forget_answer();
        let verdict = match self.clear_garbage(solver).and_then(|()| self.answer(assumptions, solver)) {
            Err(Error::TooLarge { .. }) if self.garbage.has_answered() => {
                self.start_afresh(solver).and_then(|()| self.answer(assumptions, solver))
            }
            verdict => verdict,
        };
        if verdict != Ok(Verdict::Unsat) {
            // A translation that was only tried may have been refuted.
            self.failed.clear();
        }
        let verdict = verdict?;
        self.garbage.note_answer(self.bytes());
        self.record.loan.iter_mut().for_each(|loan| loan.has_run = true);
        self.assumed = assumptions.iter().filter_map(|&it| Some(self.lowering.claim(it)?.root)).collect();
        Ok(verdict)
    }

    fn answer(&mut self, assumptions: &[Proposition], solver: &Solver) -> Result<Verdict> {
        solver.interrupt().check()?;
        self.lowering.admit(&self.record, assumptions, solver)?;
        let names_tuples =
            self.record.levels.iter().any(|level| level.asymmetric) || assumptions.iter().any(|it| it.asymmetric);
        if !names_tuples {
            self.lowering.update_symmetries(solver)?;
        }
        let call = Call { solver, assumptions, names_tuples };
        // This ends within three rounds: a new translation is complete, and a tailored one is never replaced.
        loop {
            let need = match self.ask_live(call)? {
                Break(verdict) => return Ok(verdict),
                Continue(need) => need,
            };
            self.retire();
            if let Some(verdict) = self.prepare(call, need)? {
                return Ok(verdict);
            }
            solver.interrupt().check()?;
        }
    }

    fn ask_live(&mut self, call: Call) -> Result<ControlFlow<Verdict, Need>> {
        let Some(live) = &self.live else { return Ok(Continue(Need::Another(0))) };
        if live.is_outdated {
            self.losses += 1;
            return Ok(Continue(Need::Another(0)));
        }
        if self.is_complete(live, call) {
            let patience = self.patience(call);
            return match self.attempt(call, patience) {
                Err(Error::Stopped(Stop::Conflicts)) if patience.is_some() => match self.would_gain(call) {
                    true => Ok(Continue(Need::Tailored)),
                    false => self.attempt(call, None).map(Break),
                },
                decided => decided.map(Break),
            };
        }
        let trial = live.reliance.trial;
        match self.attempt(call, Some(call.limit(TRIAL_CONFLICTS))) {
            Ok(Verdict::Unsat) | Err(Error::Stopped(Stop::Conflicts)) => {}
            Err(Error::TooLarge { .. }) if trial.is_some() => {}
            decided => return decided.map(Break),
        }
        self.losses += usize::from(trial.is_none());
        Ok(Continue(Need::Another(trial.map_or(0, |rank| rank + 1))))
    }

    /// Tries what is cheaper than the real scope. If none of that answers, it opens the real one.
    fn prepare(&mut self, call: Call, need: Need) -> Result<Option<Verdict>> {
        let plan = self.plan_for(call, need);
        let whole = plan.whole(&self.lowering);
        let mut rank = if let Need::Another(rank) = need { rank } else { 0 };
        if rank == 0
            && let Some(verdict) = self.fill_tables(&plan, &whole, call)?
        {
            return Ok(Some(verdict));
        }
        while let Some(trial) = plan.trial(&self.lowering, rank, &whole) {
            self.open(trial, call);
            match self.attempt(call, Some(call.limit(TRIAL_CONFLICTS))) {
                Ok(Verdict::Unsat) => rank += 1,
                Err(Error::Stopped(Stop::Conflicts) | Error::TooLarge { .. }) => break,
                decided => return decided.map(Some),
            }
        }
        let verdict = self.try_cheap_facts(&plan, &whole, call)?;
        if verdict.is_none() {
            self.open(whole, call);
        }
        Ok(verdict)
    }

    /// Decides how much a new translation may rely on.
    fn plan_for(&mut self, call: Call, need: Need) -> Plan {
        let depths = (1..).zip(&self.record.levels);
        let mut filled = depths.filter(|(_, level)| !level.is_empty()).map(|(depth, _)| depth);
        if call.names_tuples {
            self.plan(call, Keep::Everything, 1)
        } else if need == Need::Tailored {
            self.plan(call, Keep::Existence, filled.last().unwrap_or(1))
        } else if self.losses == 0 {
            // A loan's level is sure to go.
            let levels = filled.next().filter(|_| self.record.loan.is_none());
            self.plan(call, Keep::Existence, levels.unwrap_or(1))
        } else {
            let call = call.without_assumptions();
            let keeps_order = self.losses < MOST_LOSSES && self.lays_out(call);
            self.plan(call, if keeps_order { Keep::Classes } else { Keep::Everything }, 1)
        }
    }

    /// Whether the base level or the assumptions would narrow the bounds.
    fn lays_out(&mut self, call: Call) -> bool {
        self.plan(call, Keep::Classes, 1).whole(&self.lowering).is_narrowed()
    }

    /// Whether a translation for `call` alone would know facts, or have bounds, that the live one cannot.
    fn would_gain(&mut self, call: Call) -> bool {
        let Some(live) = &self.live else { return false };
        let used = live.translation.circuit.switchboard.used;
        !self.record.is_empty_past(live.reliance.levels)
            || !used.contains(Technique::OrderedBounds) && !used.contains(Technique::Ascents) && self.lays_out(call)
    }

    fn plan(&mut self, call: Call, keep: Keep, levels: usize) -> Plan {
        let partition = self.lowering.symmetries.partition.clone();
        Plan::new(&mut self.lowering, call.solver, keep, partition, levels, call.assumptions)
    }

    pub(super) fn open(&mut self, prepared: Prepared, call: Call) {
        self.retire();
        let is_bold = prepared.keep != Keep::Everything;
        let live = self.live.insert(prepared.open(call.solver));
        if is_bold && self.record.is_empty_past(live.reliance.levels) {
            live.tailored_to = Some((self.record.version, call.assumptions.to_vec()));
        }
    }

    /// Whether "unsatisfiable" from `live` answers `call`.
    fn is_complete(&self, live: &Live, call: Call) -> bool {
        let (reliance, symmetries) = (&live.reliance, &self.lowering.symmetries);
        let is_as_symmetric = call.is_symmetric() && reliance.refinements == symmetries.refinements;
        let kept = HashSet::from_iter(call.assumptions.iter().filter(|it| reliance.assumptions.contains(it)));
        reliance.trial.is_none()
            && reliance.nodes.is_none_or(|nodes| nodes == symmetries.nodes)
            && (is_as_symmetric || !live.has_lost_instances())
            && kept.len() == reliance.assumptions.len()
    }

    /// The conflicts after which `call` may be worth a translation of its own.
    fn patience(&mut self, call: Call) -> Option<u64> {
        let live = self.live.as_mut()?;
        let is_tailored = live
            .tailored_to
            .as_ref()
            .is_some_and(|(version, assumed)| (*version, &assumed[..]) == (self.record.version, call.assumptions));
        let may_gain = call.is_symmetric() && !is_tailored;
        if !may_gain || call.solver.conflict_budget.is_some() || !live.translation.counts_conflicts(call.solver) {
            return None;
        }
        let size = live.translation.circuit.meter.progress.clauses / CLAUSES_PER_CONFLICT;
        Some(call.solver.switchboard.threshold(PATIENCE).max(size as u64).max(live.translation.conflicts()))
    }

    /// Solves on the live translation until a candidate passes. One limit serves all rounds.
    pub(super) fn attempt(&mut self, call: Call, limit: Option<u64>) -> Result<Verdict> {
        let Self { record, lowering, live: Some(live), failed, .. } = self else { unreachable!("one has been opened") };
        if limit.is_some() && !live.translation.counts_conflicts(call.solver) {
            // With no limit, a trial could take longer than the real problem.
            return Err(Stop::Conflicts.into());
        }
        let mut solver = call.solver.clone();
        solver.conflict_budget = limit.or(solver.conflict_budget);
        live.translation.watch(&solver);
        let breaks_symmetry = call.is_symmetric() && solver.switchboard.allows(Technique::Symmetry);
        loop {
            lowering.lower_lemmas(&solver)?;
            live.catch_up(record, lowering)?;
            let assumed = live.lits(record, lowering, call.assumptions)?;
            let lits = [live.selectors(lowering, breaks_symmetry)?, assumed.clone()].concat();
            let (before, translation) = (live.translation.conflicts(), &mut live.translation);
            if translation.solve(&lowering.arena, &solver, &lits)? == Verdict::Unsat {
                let needed = translation.failed(&lits);
                let needed = call.assumptions.iter().zip(assumed).filter(|(_, lit)| needed.contains(lit));
                *failed = needed.map(|(assumption, _)| assumption).chain(&live.reliance.assumptions).copied().collect();
                return Ok(Verdict::Unsat);
            }
            if lowering.refusal.is_none() {
                return Ok(Verdict::Sat);
            }
            let conflicts = translation.conflicts().saturating_sub(before);
            solver.conflict_budget = solver.conflict_budget.map(|left| left.saturating_sub(conflicts));
            if translation.inspect(lowering, &mut solver)? {
                return Ok(Verdict::Sat);
            }
        }
    }

    /// Bounds that are far narrower than the search's own, in order of size. An instance within them is one of it.
    pub(crate) fn smaller_bounds(&mut self) -> Result<Vec<Bounds>> {
        self.call(|Self { record, lowering, .. }, solver| {
            lowering.update_symmetries(solver)?;
            let (arena, is_on) = (&lowering.arena, solver.switchboard.allows(Technique::SmallScopes));
            let whole = Scope::new(record.bounds.clone(), lowering.symmetries.partition.clone());
            let scopes = (0..).map_while(|rank| {
                small_scope(&whole, arena, rank).filter(|it| is_on && is_far_smaller(it, &whole, arena))
            });
            Ok(scopes.map(|scope| scope.bounds).collect())
        })
    }
}
