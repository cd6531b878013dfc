//! Chooses the translation that answers a call.
//!
//! The first call gets one that is prepared with every technique, after the smaller scopes. Later
//! calls keep it, and what its solver has learnt, for as long as it can answer them. Once one has
//! been lost that way, its successors rely on little, and so last. A call that proves hard on a
//! translation made for another gets one of its own, if that would be any better.

use super::live::Live;
use super::preparation::{Plan, Prepared};
use super::record::Proposition;
use super::{Search, Solver, Verdict};
use crate::control::error::{Error, Result, Stop};
use crate::logic::bounds::Bounds;
use crate::translate::scope::Scope;
use crate::translate::small_scopes::{is_far_smaller, small_scope};
use crate::translate::technique::{Keep, Technique};

/// A translation that can only give an instance is given up after this many conflicts.
const TRIAL_CONFLICTS: u64 = 1500;
/// A call is hard past this many conflicts, and those of all calls before, and one for so many clauses.
const PATIENCE: u64 = 2000;
const CLAUSES_PER_CONFLICT: usize = 20;
/// After so many losses, not even an order is relied on.
const MOST_LOSSES: usize = 3;
/// Fewer bytes than this are not worth clearing away.
const LEAST_GARBAGE: usize = 256 << 10;

/// What a search has learnt about how it is used.
#[derive(Default)]
pub(super) struct Habits {
    /// How many translations were lost because something that they relied on went away.
    losses: usize,

    /// The bytes beyond the base level's that the first call since the last clearing needed.
    working_bytes: Option<usize>,
    has_popped: bool,
    /// Whether all that it holds is charged to an account that has been replaced.
    pub(super) has_new_budget: bool,
}

impl Habits {
    /// What one call needed counts for less with each level that goes, so that a large one is freed in the end.
    pub(super) fn note_pop(&mut self) {
        self.has_popped = true;
        self.working_bytes = self.working_bytes.map(|bytes| bytes - bytes / 256);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) solver: &'a Solver,
    assumptions: &'a [Proposition],
    /// Whether nothing in it tells apart the atoms that the formulas treat alike.
    is_symmetric: bool,
}

impl Search {
    pub(super) fn run(&mut self, assumptions: &[Proposition], solver: &Solver) -> Result<Verdict> {
        self.forget_answer();
        let verdict = match self.clear_garbage(solver).and_then(|()| self.answer(assumptions, solver)) {
            Err(Error::TooLarge { .. }) if self.habits.working_bytes.is_some() => {
                self.start_afresh(solver).and_then(|()| self.answer(assumptions, solver))
            }
            verdict => verdict,
        }?;
        self.habits.working_bytes = self.habits.working_bytes.or(Some(self.bytes().1));
        self.loan.iter_mut().for_each(|loan| loan.has_run = true);
        self.assumed = assumptions.iter().filter_map(|&it| Some(self.lowering.claim(it)?.root)).collect();
        Ok(verdict)
    }

    /// Lowers the record again once most of what the search holds is not needed. It keeps any
    /// solution that the caller may still read, and the work of a question that is under way.
    pub(super) fn clear_garbage(&mut self, solver: &Solver) -> Result<()> {
        let ((base, rest), working) = (self.bytes(), self.habits.working_bytes);
        let is_busy = self.loan.is_some_and(|loan| loan.has_run) || self.has_instance();
        let is_used = working.is_some() || self.habits.has_popped;
        let is_due = is_used && rest > solver.switchboard.threshold(LEAST_GARBAGE + 2 * working.unwrap_or(0)) + base;
        if !is_busy && (is_due || self.habits.has_new_budget) {
            self.start_afresh(solver)?;
        }
        Ok(())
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

    /// Drops the translation, and keeps its cost.
    pub(super) fn retire(&mut self) {
        if let Some(live) = self.live.take() {
            self.spent.supersede(live.translation.finish());
        }
    }

    /// The bytes that serve the base level, and the rest.
    fn bytes(&self) -> (usize, usize) {
        let (base, all) =
            self.live.as_ref().map_or((0, 0), |live| (live.base_bytes, live.translation.circuit.footprint()));
        let base = base + self.lowering.base_bytes;
        (base, (all + self.lowering.arena.bytes()).saturating_sub(base))
    }

    fn start_afresh(&mut self, solver: &Solver) -> Result<()> {
        self.retire();
        self.spent.techniques.extend(self.lowering.arena.switchboard.used);
        self.lowering = self.lowering.afresh(&self.record, self.lifetime_of_propositions(), solver)?;
        self.habits = Habits { losses: self.habits.losses, ..Habits::default() };
        self.assumed.clear();
        Ok(())
    }

    fn answer(&mut self, assumptions: &[Proposition], solver: &Solver) -> Result<Verdict> {
        solver.interrupt().check()?;
        self.lowering.admit(&self.record, assumptions, self.lifetime_of_propositions(), solver)?;
        let names_tuples =
            self.record.levels.iter().any(|level| level.asymmetric) || assumptions.iter().any(|it| it.asymmetric);
        let call = Call { solver, assumptions, is_symmetric: solver.symmetry_breaking && !names_tuples };
        if !names_tuples {
            self.lowering.update_symmetries(solver)?;
        }
        let (mut is_hard, mut rank) = (false, 0);
        if self.live.as_ref().is_some_and(|live| live.is_outdated) {
            self.habits.losses += 1;
        } else if let Some(live) = &self.live {
            let (trial, is_complete) = (live.reliance.trial, self.is_complete(live, call));
            let limit = if is_complete { self.patience(call) } else { Some(trial_conflicts(solver)) };
            match self.attempt(call, limit) {
                Ok(Verdict::Unsat) if !is_complete => {}
                Err(Error::Stopped(Stop::Conflicts)) if limit.is_some() && !is_complete => {}
                Err(Error::Stopped(Stop::Conflicts)) if limit.is_some() && self.would_gain(call) => is_hard = true,
                Err(Error::Stopped(Stop::Conflicts)) if limit.is_some() => return self.attempt(call, None),
                Err(Error::TooLarge { .. }) if trial.is_some() => {}
                decided => return decided,
            }
            self.habits.losses += usize::from(!is_complete && trial.is_none());
            rank = trial.map_or(0, |rank| rank + 1);
        }
        self.retire();
        self.prepare(call, names_tuples, is_hard, rank)
    }

    /// Answers on a new translation, after the smaller scopes from `rank` on.
    fn prepare(&mut self, call: Call, names_tuples: bool, is_hard: bool, mut rank: usize) -> Result<Verdict> {
        let (solver, is_first) = (call.solver, self.habits.losses == 0);
        let mut filled =
            (1..).zip(&self.record.levels).filter(|(_, level)| !level.is_empty()).map(|(levels, _)| levels);
        let levels = match () {
            () if is_hard => filled.last(),
            () if is_first && !names_tuples && self.loan.is_none() => filled.next(),
            () => None,
        };
        let mut keeps_order = || self.habits.losses < MOST_LOSSES && self.lays_out(Call { assumptions: &[], ..call });
        let is_bold = !names_tuples && (is_hard || is_first || keeps_order());
        let relied = if is_hard || is_first { call } else { Call { assumptions: &[], ..call } };
        let keep = match () {
            () if !is_bold => Keep::Everything,
            () if is_hard || is_first => Keep::Existence,
            () => Keep::Classes,
        };
        let plan = self.plan(relied, keep, levels.unwrap_or(1));
        let whole = plan.whole(&self.lowering);
        if rank == 0
            && let Some(verdict) = self.fill_tables(&plan, &whole, call)?
        {
            return Ok(verdict);
        }
        while let Some(trial) = plan.trial(&self.lowering, rank, &whole) {
            self.open(trial, call, is_bold);
            match self.attempt(call, Some(trial_conflicts(solver))) {
                Ok(Verdict::Unsat) => rank += 1,
                Err(Error::Stopped(Stop::Conflicts) | Error::TooLarge { .. }) => break,
                decided => return decided,
            }
        }
        if let Some(verdict) = self.try_cheap_facts(&plan, &whole, call)? {
            return Ok(verdict);
        }
        self.open(whole, call, is_bold);
        // The call goes on as any later one would, so that it too can prove hard.
        self.answer(call.assumptions, solver)
    }

    /// Whether the base level or the assumptions would narrow the bounds.
    fn lays_out(&mut self, call: Call) -> bool {
        self.plan(call, Keep::Classes, 1).whole(&self.lowering).is_narrowed()
    }

    /// Whether a translation for `call` alone would know facts, or have bounds, that the live one cannot.
    fn would_gain(&mut self, call: Call) -> bool {
        let Some(live) = &self.live else { return false };
        let is_guarded = self.record.levels[live.reliance.levels..].iter().any(|level| !level.is_empty());
        let used = live.translation.circuit.switchboard.used;
        is_guarded
            || !used.contains(Technique::OrderedBounds) && !used.contains(Technique::Ascents) && self.lays_out(call)
    }

    fn plan(&mut self, call: Call, keep: Keep, levels: usize) -> Plan {
        let partition = self.lowering.symmetries.partition.clone();
        Plan::new(&mut self.lowering, call.solver, keep, partition, levels, call.assumptions)
    }

    pub(super) fn open(&mut self, prepared: Prepared, call: Call, is_bold: bool) {
        self.retire();
        let live = self.live.insert(prepared.open(call.solver));
        if is_bold && self.record.levels[live.reliance.levels..].iter().all(|level| level.is_empty()) {
            live.tailored_to = Some((self.record.version, call.assumptions.to_vec()));
        }
    }

    /// Whether "unsatisfiable" from `live` answers `call`.
    fn is_complete(&self, live: &Live, call: Call) -> bool {
        let is_as_symmetric = call.is_symmetric && live.reliance.refinements == self.lowering.symmetries.refinements;
        live.reliance.trial.is_none()
            && live.reliance.nodes.is_none_or(|nodes| nodes == self.lowering.arena.len())
            && (is_as_symmetric || !live.has_lost_instances())
            && live.reliance.assumptions.iter().all(|relied| call.assumptions.contains(relied))
    }

    /// The conflicts after which `call` may be worth a translation of its own.
    fn patience(&mut self, call: Call) -> Option<u64> {
        let live = self.live.as_mut()?;
        let is_tailored = live
            .tailored_to
            .as_ref()
            .is_some_and(|(version, assumed)| (*version, &assumed[..]) == (self.record.version, call.assumptions));
        let may_gain = call.is_symmetric && !is_tailored;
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
        let breaks_symmetry = call.is_symmetric && solver.switchboard.allows(Technique::Symmetry);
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
}

pub(super) fn trial_conflicts(solver: &Solver) -> u64 {
    solver.conflict_budget.map_or(TRIAL_CONFLICTS, |budget| budget.min(TRIAL_CONFLICTS))
}
