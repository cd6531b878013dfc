//! Threads that work on one question, of which the first to answer it stops the others.

use std::sync::OnceLock;
use std::thread::{Builder, Scope};

use super::Solver;
use crate::control::Cancel;

pub(crate) struct Race<T> {
    /// For one thread, and cancelled once there is an answer.
    pub(crate) solver: Solver,
    finish: Cancel,
    answer: OnceLock<T>,
}

impl<T> Race<T> {
    pub(crate) fn new(solver: &Solver) -> Self {
        let finish = Cancel::new();
        Self { solver: solver.started().threads(1).cancel_with(&finish), finish, answer: OnceLock::new() }
    }

    /// Starts `work` on a thread. Where none can be had, the answer is left to the others.
    pub(crate) fn enter<'scope>(&self, scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) {
        Builder::new().spawn_scoped(scope, work).ok();
    }

    pub(crate) fn end(&self, answer: T) {
        self.answer.get_or_init(|| answer);
        self.finish.cancel();
    }

    pub(crate) fn answer(self) -> Option<T> {
        self.answer.into_inner()
    }
}
