//! Solves the parts of a problem on several threads, while another tries the whole.
//!
//! "Unsatisfiable" needs a refutation of the whole, or of every part. A part that is stopped or
//! refused leaves the others running, as one of them may still have an instance.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use super::{Decomposition, Parts};
use crate::control::Cancel;
use crate::control::error::{Error, Result};
use crate::engine::{Outcome, Solver};
use crate::logic::bounds::Instance;
use crate::logic::problem::Problem;

struct Race {
    /// For one thread, and cancelled once there is an answer.
    solver: Solver,
    finish: Cancel,
    answer: OnceLock<Option<Instance>>,
    /// The first reason why the parts cannot prove the problem unsatisfiable.
    gap: OnceLock<Error>,
}

impl Solver {
    /// Solves the [parts](Self::split) of a problem until one has an instance.
    ///
    /// With several [threads](Self::threads), one of them solves the undivided problem, and the first
    /// answer wins. A timeout is for the whole call, and a conflict budget for each part.
    pub fn solve_decomposed(&self, decomposition: &Decomposition) -> Result<Outcome> {
        let finish = Cancel::new();
        let solver = self.started().threads(1).cancel_with(&finish);
        let race = Race { solver, finish, answer: OnceLock::new(), gap: OnceLock::new() };
        let threads = self.threads;
        thread::scope(|scope| {
            if threads > 1 {
                // Where a thread cannot be had, the others do its work.
                let _ = thread::Builder::new().spawn_scoped(scope, || {
                    race.solve(&decomposition.whole()).into_iter().for_each(|answer| race.end(answer));
                });
            }
            race.solve_parts(decomposition, threads.saturating_sub(2));
        });
        Outcome::of(match (race.answer.into_inner(), race.gap.into_inner()) {
            (None, Some(gap)) => Err(gap),
            (answer, _) => Ok(answer.flatten()),
        })
    }
}

impl Race {
    fn solve(&self, problem: &Problem) -> Result<Option<Instance>> {
        self.solver.solve(&problem.formula, &problem.bounds)?.decided()
    }

    fn end(&self, answer: Option<Instance>) {
        self.answer.get_or_init(|| answer);
        self.finish.cancel();
    }

    /// Works on this thread and on `helpers` more.
    fn solve_parts(&self, decomposition: &Decomposition, helpers: usize) {
        match self.solver.split(decomposition).map(Mutex::new) {
            Ok(parts) => thread::scope(|scope| {
                for _ in 0..helpers {
                    let _ = thread::Builder::new().spawn_scoped(scope, || self.work(&parts));
                }
                self.work(&parts);
            }),
            Err(error) => self.leave_gap(error),
        }
        if self.gap.get().is_none() {
            self.end(None);
        }
    }

    fn work(&self, parts: &Mutex<Parts>) {
        let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
        while let Some(part) = next() {
            match part.and_then(|part| self.solve(&part)) {
                Ok(None) => {}
                Ok(found) => return self.end(found),
                Err(error) => self.leave_gap(error),
            }
        }
    }

    fn leave_gap(&self, error: Error) {
        self.gap.get_or_init(|| error);
    }
}
