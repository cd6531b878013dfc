//! Solves the parts of a problem on several threads, while another tries the whole.
//!
//! "Unsatisfiable" needs a refutation of the whole, or of every part. A part that is stopped or
//! refused leaves the others running, as one of them may still have an instance.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use super::{Decomposition, Parts};

use crate::control::error::{Error, Result};
use crate::engine::{Outcome, Race, Solver};
use crate::logic::bounds::Instance;
use crate::logic::problem::Problem;

/// More threads than this are not started, whatever the settings ask for.
const MOST_THREADS: usize = 1024;

struct Work {
    race: Race<Option<Instance>>,
    /// The first reason why the parts cannot prove the problem unsatisfiable.
    gap: OnceLock<Error>,
}

impl Solver {
    /// Solves the [parts](Self::split) of a problem until one has an instance.
    ///
    /// With several [threads](Self::threads), one of them solves the undivided problem, and the first
    /// answer wins. A timeout is for the whole call, and a conflict budget for each part.
    pub fn solve_decomposed(&self, decomposition: &Decomposition) -> Result<Outcome> {
        let (work, threads) = (Work { race: Race::new(self), gap: OnceLock::new() }, self.threads.min(MOST_THREADS));
        thread::scope(|scope| {
            if threads > 1 {
                work.race
                    .enter(scope, || work.solve(&decomposition.whole()).into_iter().for_each(|it| work.race.end(it)));
            }
            work.solve_parts(decomposition, threads.saturating_sub(2));
        });
        Outcome::of(match (work.race.answer(), work.gap.into_inner()) {
            (None, Some(gap)) => Err(gap),
            (answer, _) => Ok(answer.flatten()),
        })
    }
}

impl Work {
    fn solve(&self, problem: &Problem) -> Result<Option<Instance>> {
        self.race.solver.solve(&problem.formula, &problem.bounds)?.decided()
    }

    /// Works on this thread and on `helpers` more.
    fn solve_parts(&self, decomposition: &Decomposition, helpers: usize) {
        match self.race.solver.split(decomposition).map(Mutex::new) {
            Ok(parts) => thread::scope(|scope| {
                for _ in 0..helpers {
                    self.race.enter(scope, || self.work(&parts));
                }
                self.work(&parts);
            }),
            Err(error) => self.leave_gap(error),
        }
        if self.gap.get().is_none() {
            self.race.end(None);
        }
    }

    fn work(&self, parts: &Mutex<Parts>) {
        let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
        while let Some(part) = next() {
            match part.and_then(|part| self.solve(&part)) {
                Ok(None) => {}
                Ok(found) => return self.race.end(found),
                Err(error) => self.leave_gap(error),
            }
        }
    }

    fn leave_gap(&self, error: Error) {
        self.gap.get_or_init(|| error);
    }
}
