//! One question about one formula, which allows what an incremental search may not do: narrowing
//! bounds by symmetry, confining witnesses, and trying smaller problems first.

use std::time::Instant;

use super::agenda::{self, Constraint};
use super::scopes::Scope;
use super::translation::Translation;
use super::{Outcome, Solver, Statistics, Verdict, focus};
use crate::control::Pulse;
use crate::control::error::{Error, Result, Stop};
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;
use crate::translate::circuit::Lit;
use crate::translate::ground::Confinement;
use crate::translate::lower::{Arena, Ref};
use crate::translate::symmetry::{Partition, lay_out_orders};
use crate::translate::technique::Technique;

/// A smaller problem that needs more conflicts than this is given up, as it may prove nothing.
const TRIAL_CONFLICTS: u64 = 1500;
/// So is one whose translation takes more memory than this.
const TRIAL_BYTES: usize = 256 << 20;

/// A problem that is ready to be translated, by any number of threads.
pub(super) struct Question {
    arena: Arena,
    constraints: Vec<Constraint>,
    /// The formulas that every instance satisfies.
    facts: Vec<Ref>,
    given: Scope,
}

impl Solver {
    /// Solves a formula whose quantifiers over sets all have witnesses.
    pub(crate) fn solve_first_order(&self, formula: &Formula, bounds: &Bounds) -> Result<(Outcome, Statistics)> {
        let (start, solver, mut statistics) = (Instant::now(), self.started(), Statistics::default());
        let found =
            Question::new(&solver, formula, bounds).and_then(|question| question.race(&solver, &mut statistics));
        statistics.translation_time = start.elapsed().saturating_sub(statistics.solving_time);
        if let Ok(Some(instance)) = &found {
            self.confirm(instance, [formula], bounds)?;
        }
        Ok((Outcome::of(found)?, statistics))
    }
}

impl Question {
    fn new(solver: &Solver, formula: &Formula, bounds: &Bounds) -> Result<Self> {
        let mut arena = Arena::new(bounds.universe().size(), solver.switchboard);
        let mut pulse = Pulse::new(solver.interrupt());
        let constraints = Constraint::lower_all(formula, &mut arena, bounds, &mut pulse)?;
        let partition = Partition::of(&arena, bounds, |relation| arena.mentions(relation), &mut pulse)?;
        let facts = agenda::conjuncts(&arena, &constraints).iter().map(|conjunct| conjunct.formula).collect();
        Ok(Self { arena, constraints, facts, given: Scope { bounds: bounds.clone(), partition } })
    }

    /// Answers on this thread, with the techniques that `solver` allows.
    pub(super) fn answer(&self, solver: &Solver, statistics: &mut Statistics) -> Result<Option<Instance>> {
        let mut switchboard = solver.switchboard;
        let mut lay_out = |mut scope: Scope| {
            if solver.symmetry_breaking {
                lay_out_orders(&self.arena, &self.facts, &mut scope.bounds, &mut scope.partition, &mut switchboard);
            }
            (scope, switchboard.used)
        };
        let (full, used) = lay_out(self.given.clone());
        statistics.techniques.extend(used);
        if solver.switchboard.allows(Technique::SmallScopes) {
            let frugal = solver.allowing(TRIAL_BYTES);
            let scopes = self.given.narrowings(&self.arena).map(|scope| lay_out(scope).0);
            for scope in scopes.take_while(|scope| scope.is_far_smaller_than(&full, &self.arena)) {
                statistics.techniques.insert(Technique::SmallScopes);
                match self.attempt(&frugal, &scope, statistics, |translation| {
                    translation.solve(&self.arena, solver, &[], Some(trial_conflicts(solver)))
                }) {
                    Ok(None) => {}
                    Err(Error::Stopped(Stop::Conflicts) | Error::TooLarge { .. }) => break,
                    decided => return decided,
                }
            }
        }
        self.attempt(solver, &full, statistics, |translation| {
            if solver.switchboard.allows(Technique::Focus)
                && let Some(distant) = focus::distant_clauses(translation, &self.arena)
            {
                translation.circuit.switchboard.used.insert(Technique::Focus);
                match translation.solve_part(&self.arena, solver, distant, trial_conflicts(solver)) {
                    Ok(Verdict::Sat) | Err(Error::Stopped(Stop::Conflicts)) => {}
                    decided => return decided,
                }
            }
            translation.solve(&self.arena, solver, &[], solver.conflict_budget)
        })
    }

    /// Translates the problem within `scope`, and has `solve` decide it.
    fn attempt(
        &self,
        solver: &Solver,
        scope: &Scope,
        statistics: &mut Statistics,
        solve: impl FnOnce(&mut Translation) -> Result<Verdict>,
    ) -> Result<Option<Instance>> {
        let mut translation = Translation::new(solver);
        let verdict = self.translate(solver, scope, &mut translation).and_then(|()| solve(&mut translation));
        let roots = self.constraints.iter().map(|constraint| constraint.root);
        let found = verdict.map(|_| translation.instance(&self.arena, &scope.bounds, roots));
        translation.release_backend();
        statistics.supersede(translation.statistics(&self.arena));
        found
    }

    fn translate(&self, solver: &Solver, scope: &Scope, translation: &mut Translation) -> Result<()> {
        let allows = |technique| solver.symmetry_breaking && solver.switchboard.allows(technique);
        if allows(Technique::ConfinedWitnesses) {
            translation.grounding.confinement = Some(Confinement::new(scope.partition.clone()));
        }
        translation.assert(&self.arena, &scope.bounds, &self.constraints, Lit::TRUE)?;
        if allows(Technique::Symmetry) && !translation.circuit.contradictory {
            translation.break_symmetry(&self.arena, &scope.bounds, &scope.partition, Lit::TRUE)?;
        }
        Ok(())
    }
}

fn trial_conflicts(solver: &Solver) -> u64 {
    solver.conflict_budget.map_or(TRIAL_CONFLICTS, |budget| budget.min(TRIAL_CONFLICTS))
}
