//! A back end that makes every problem look hard, so that small ones meet the techniques for hard ones.

use relfind::sat::{Answer, Backend, Cadical, Failure, Limits, Literal};
use relfind::{Solver, Technique};

use crate::common::solver_without;

/// It gives up at once when it is allowed fewer conflicts than this.
const LEAST_EFFORT: u64 = 800;

#[derive(Default)]
struct Reluctant(Cadical);

impl Backend for Reluctant {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.0.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        match limits.conflicts {
            Some(..LEAST_EFFORT) => Ok(Answer::Unknown),
            _ => self.0.solve(assumptions, limits),
        }
    }

    fn value(&self, literal: Literal) -> bool {
        self.0.value(literal)
    }

    fn failed(&self, assumption: Literal) -> bool {
        self.0.failed(assumption)
    }

    fn conflicts(&self) -> Option<u64> {
        self.0.conflicts()
    }
}

pub fn reluctant_without(off: &[Technique]) -> Solver {
    solver_without(off).backend(Reluctant::default)
}
