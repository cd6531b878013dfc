//! Races strategies on threads. Each is complete on its own, so the first answer is the answer.

use std::sync::OnceLock;
use std::time::Duration;

use super::one_shot::Question;
use super::{Solver, Statistics};
use crate::control::Cancel;
use crate::control::error::Result;
use crate::logic::bounds::Instance;
use crate::translate::technique::Technique;

/// What each further thread does without. All go straight to the real problem, while the first
/// thread tries the smaller ones.
const RIVALS: [&[Technique]; 3] = [
    &[Technique::Symmetry, Technique::Inlining],
    &[Technique::Inlining],
    &[Technique::NestedWitnesses, Technique::ConfinedWitnesses],
];

/// An answer that comes sooner than this is not kept waiting while a rival frees what it has built.
const HEAD_START: Duration = Duration::from_millis(2);

impl Question {
    pub(super) fn race(&self, solver: &Solver, statistics: &mut Statistics) -> Result<Option<Instance>> {
        if solver.threads == 1 {
            return self.answer(solver, statistics);
        }
        let rivals = &RIVALS[..RIVALS.len().min(solver.threads - 1)];
        let (finished, winner) = (Cancel::new(), OnceLock::new());
        let leader = solver.clone().cancel_with(&finished);
        let run = |solver: &Solver, statistics: &mut Statistics| -> Result<()> {
            let found = self.answer(solver, statistics)?;
            winner.get_or_init(|| (found, statistics.clone()));
            finished.cancel();
            Ok(())
        };
        let led = std::thread::scope(|scope| {
            let start = |without: &[Technique]| {
                let without = without.iter().copied().chain([Technique::SmallScopes]);
                let mut rival = without.fold(leader.clone(), Solver::without);
                rival.observer = None;
                std::thread::Builder::new().spawn_scoped(scope, move || {
                    std::thread::park_timeout(HEAD_START);
                    rival.interrupt().check()?;
                    run(&rival, &mut Statistics::default())
                })
            };
            // A rival that cannot start, or that fails, leaves the answer to the others.
            let started = Vec::from_iter(rivals.iter().copied().flat_map(start));
            let led = run(&leader, statistics);
            started.iter().for_each(|rival| rival.thread().unpark());
            led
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
