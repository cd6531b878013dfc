//! Races strategies on threads. Each is complete on its own, so the first answer is the answer.

use std::sync::OnceLock;

use super::one_shot::Question;
use super::{Solver, Statistics};
use crate::bounds::Instance;
use crate::control::Cancel;
use crate::error::Result;
use crate::technique::Technique;

/// What each further thread does without. All go straight to the real problem, while the first
/// thread tries the smaller ones.
const RIVALS: [&[Technique]; 3] =
    [&[Technique::Inlining], &[Technique::Symmetry], &[Technique::NestedWitnesses, Technique::ConfinedWitnesses]];

impl Question {
    pub(super) fn race(&self, solver: &Solver, statistics: &mut Statistics) -> Result<Option<Instance>> {
        if solver.threads == 1 {
            return self.answer(solver, statistics);
        }
        let rivals = &RIVALS[..RIVALS.len().min(solver.threads - 1)];
        let (finished, winner) = (Cancel::new(), OnceLock::new());
        let leader = solver.clone().cancel_with(&finished).memory_budget(solver.memory_budget / (1 + rivals.len()));
        let run = |solver: &Solver, statistics: &mut Statistics| {
            let found = self.answer(solver, statistics)?;
            winner.get_or_init(|| (found, statistics.clone()));
            finished.cancel();
            Ok(())
        };
        let led: Result<()> = std::thread::scope(|scope| {
            for &without in rivals {
                let mut rival =
                    without.iter().chain(&[Technique::SmallScopes]).copied().fold(leader.clone(), Solver::without);
                rival.observer = None;
                // A rival that cannot start, or that fails, leaves the answer to the others.
                drop(std::thread::Builder::new().spawn_scoped(scope, move || run(&rival, &mut Statistics::default())));
            }
            run(&leader, statistics)
        });
        match winner.into_inner() {
            Some((found, cost)) => {
                *statistics = cost;
                Ok(found)
            }
            None => led.map(|()| unreachable!("a leader that succeeds has set the winner")),
        }
    }
}
