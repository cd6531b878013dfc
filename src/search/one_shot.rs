//! One question about one formula, which allows what an incremental search may not do: narrowing
//! bounds by symmetry, confining witnesses, and trying smaller scopes.

use std::time::Instant;

use super::agenda::{self, Constraint};
use super::scopes::{self, Scope};
use super::translation::Translation;
use super::{Outcome, Solver, Statistics};
use crate::bounds::{Bounds, Instance};
use crate::circuit::Lit;
use crate::control::Pulse;
use crate::error::{Error, Result, Stop};
use crate::ground::Confinement;
use crate::lower::Arena;
use crate::symmetry::{Partition, lay_out_orders};
use crate::syntax::Formula;
use crate::technique::Technique;

/// A smaller scope that needs more conflicts than this is given up, with all larger ones.
const SMALL_SCOPE_CONFLICTS: u64 = 1000;

struct Question<'a> {
    solver: &'a Solver,
    arena: &'a Arena,
    constraints: &'a [Constraint],
}

impl Solver {
    /// Solves a formula whose quantifiers over sets all have witnesses.
    pub(crate) fn solve_first_order(&self, formula: &Formula, bounds: &Bounds) -> Result<(Outcome, Statistics)> {
        let (start, mut statistics) = (Instant::now(), Statistics::default());
        let found = self.started().find(formula, bounds, &mut statistics);
        statistics.translation_time = start.elapsed().saturating_sub(statistics.solving_time);
        if let Ok(Some(instance)) = &found {
            self.confirm(instance, [formula], bounds)?;
        }
        Ok((Outcome::of(found)?, statistics))
    }

    fn find(&self, formula: &Formula, bounds: &Bounds, statistics: &mut Statistics) -> Result<Option<Instance>> {
        let (mut arena, mut pulse) =
            (Arena::new(bounds.universe().size(), self.switchboard), Pulse::new(self.interrupt()));
        let constraints = Constraint::lower_all(formula, &mut arena, bounds, &mut pulse)?;
        let partition = Partition::of(&arena, bounds, |relation| arena.mentions(relation), &mut pulse)?;
        let mut full = Scope { bounds: bounds.clone(), partition };
        if self.symmetry_breaking {
            let facts: Vec<_> =
                agenda::conjuncts(&arena, &constraints).iter().map(|conjunct| conjunct.formula).collect();
            let mut switchboard = arena.switchboard;
            lay_out_orders(&arena, &facts, &mut full.bounds, &mut full.partition, &mut switchboard);
            arena.switchboard = switchboard;
        }
        let question = Question { solver: self, arena: &arena, constraints: &constraints };
        if self.switchboard.allows(Technique::SmallScopes) {
            for scope in scopes::smaller(&arena, &full) {
                statistics.techniques.insert(Technique::SmallScopes);
                let conflicts = self.conflict_budget.unwrap_or(u64::MAX).min(SMALL_SCOPE_CONFLICTS);
                match question.attempt(&scope, Some(conflicts), statistics) {
                    Ok(None) => {}
                    Err(Error::Stopped(Stop::Conflicts)) => break,
                    decided => return decided,
                }
            }
        }
        question.attempt(&full, self.conflict_budget, statistics)
    }
}

impl Question<'_> {
    fn attempt(&self, scope: &Scope, conflicts: Option<u64>, statistics: &mut Statistics) -> Result<Option<Instance>> {
        let mut translation = Translation::new(self.solver);
        let found = self.translate(&mut translation, scope).and_then(|()| {
            translation.solve(self.arena, self.solver, &[], conflicts).map(drop)?;
            Ok(translation.instance(
                self.arena,
                &scope.bounds,
                self.constraints.iter().map(|constraint| constraint.root),
            ))
        });
        translation.release_backend();
        statistics.supersede(translation.statistics(self.arena));
        found
    }

    fn translate(&self, translation: &mut Translation, scope: &Scope) -> Result<()> {
        let allows = |technique| self.solver.symmetry_breaking && self.solver.switchboard.allows(technique);
        if allows(Technique::ConfinedWitnesses) {
            translation.grounding.confinement = Some(Confinement::new(scope.partition.clone()));
        }
        translation.assert(self.arena, &scope.bounds, self.constraints, Lit::TRUE)?;
        if allows(Technique::Symmetry) && !translation.circuit.contradictory {
            translation.break_symmetry(self.arena, &scope.bounds, &scope.partition, Lit::TRUE)?;
        }
        Ok(())
    }
}
