//! A back end to which small problems are hard, so that they take the paths that follow a spent conflict limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use relfind::Solver;
use relfind::sat::{Answer, Backend, Cadical, Failure, Limits, Literal};

/// No call needs more, or a question that raises its limit in turns might never end.
const ENOUGH_CONFLICTS: u64 = 50_000;

struct Labouring {
    inner: Cadical,
    /// A bit for each of eight calls with a limit, over and over: whether it uses that up.
    gives_up: u8,
    /// The calls with a limit to all back ends of one solver.
    calls: Arc<AtomicUsize>,
    wasted: u64,
}

impl Backend for Labouring {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.inner.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        if let Some(limit) = limits.conflicts.filter(|&limit| limit < ENOUGH_CONFLICTS)
            && self.gives_up >> (self.calls.fetch_add(1, Ordering::Relaxed) % 8) & 1 == 1
        {
            self.wasted += limit;
            return Ok(Answer::Unknown);
        }
        self.inner.solve(assumptions, limits)
    }

    fn value(&self, literal: Literal) -> bool {
        self.inner.value(literal)
    }

    fn failed(&self, assumption: Literal) -> bool {
        self.inner.failed(assumption)
    }

    fn conflicts(&self) -> Option<u64> {
        Some(self.inner.conflicts()? + self.wasted)
    }
}

pub fn labouring(solver: Solver, gives_up: u8) -> Solver {
    let calls = Arc::new(AtomicUsize::new(0));
    solver.backend(move || Labouring { inner: Cadical::default(), gives_up, calls: calls.clone(), wasted: 0 })
}
