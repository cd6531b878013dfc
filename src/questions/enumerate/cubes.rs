//! Finds solutions that differ from all those blocked, at a cost that does not grow with their number.
//!
//! When too many are blocked, the space is split on the cell that divides them most evenly, and
//! each half gets a fresh back end with its own share. A finished half is forgotten.

use super::orbits::Cells;
use crate::control::error::Result;
use crate::engine::backend_calls::{load, run};
use crate::engine::{Solver, Verdict};
use crate::sat::{Backend, Limits, Literal};
use crate::translate::circuit::Clauses;

/// Blocked solutions that one back end takes, unless the clauses are so many that reloading costs more.
const LEAST_SHARE: usize = 256;
const CLAUSES_PER_SHARE: usize = 64;

/// A cell that tells solutions apart, and its literal.
pub(super) type Choice = (usize, Literal);

struct Split {
    choice: Choice,
    value: bool,
    /// The blocked solutions of the other half, if that is still to do.
    waiting: Option<Vec<Cells>>,
}

pub(super) struct Cubes {
    clauses: Clauses<Literal>,
    choices: Vec<Choice>,
    splits: Vec<Split>,
    blocked: Vec<Cells>,
    /// The back end for the current half, and how many of the blocked solutions it has.
    live: Option<(Box<dyn Backend>, usize)>,
    finished: bool,
}

impl Cubes {
    pub(super) fn new(clauses: Clauses<Literal>, choices: Vec<Choice>) -> Self {
        Self { clauses, choices, splits: Vec::new(), blocked: Vec::new(), live: None, finished: false }
    }

    pub(super) fn block(&mut self, solution: &Cells) {
        match self.splits.iter_mut().find(|split| solution.contains(split.choice.0) != split.value) {
            Some(split) => split.waiting.iter_mut().for_each(|waiting| waiting.push(solution.clone())),
            None => self.blocked.push(solution.clone()),
        }
    }

    /// Adds clauses that hold in every half.
    pub(super) fn constrain(&mut self, clauses: &Clauses<Literal>) {
        for clause in clauses.iter() {
            self.clauses.push(clause.iter().copied());
            self.live.iter_mut().for_each(|(backend, _)| backend.add_clause(clause));
        }
    }

    /// A back end that holds a solution which is not blocked, if there is one.
    pub(super) fn solve(&mut self, solver: &Solver, limits: &Limits) -> Result<Option<&dyn Backend>> {
        while !self.finished {
            while self.blocked.len() > LEAST_SHARE.max(self.clauses.len() / CLAUSES_PER_SHARE) && self.split() {}
            let (mut backend, given) = match self.live.take() {
                Some(live) => live,
                None => (self.fresh_backend(solver, limits)?, 0),
            };
            for solution in &self.blocked[given..] {
                backend.add_clause(&Vec::from_iter(
                    self.choices.iter().map(|&(cell, literal)| literal.negated_if(solution.contains(cell))),
                ));
            }
            if run(&mut *backend, &[], limits)? == Verdict::Sat {
                return Ok(Some(&*self.live.insert((backend, self.blocked.len())).0));
            }
            self.next_half();
        }
        Ok(None)
    }

    fn fresh_backend(&self, solver: &Solver, limits: &Limits) -> Result<Box<dyn Backend>> {
        let mut backend = solver.new_backend()?;
        self.splits.iter().for_each(|split| backend.add_clause(&[split.choice.1.negated_if(!split.value)]));
        load(&mut *backend, &self.clauses, &mut 0, &limits.interrupt)?;
        Ok(backend)
    }

    fn split(&mut self) -> bool {
        let imbalance = |&&(cell, _): &&Choice| {
            (2 * self.blocked.iter().filter(|solution| solution.contains(cell)).count()).abs_diff(self.blocked.len())
        };
        let Some(&choice) =
            self.choices.iter().min_by_key(imbalance).filter(|choice| imbalance(choice) < self.blocked.len())
        else {
            return false;
        };
        let waiting = self.blocked.extract_if(.., |solution| solution.contains(choice.0)).collect();
        self.splits.push(Split { choice, value: false, waiting: Some(waiting) });
        self.live = None;
        true
    }

    fn next_half(&mut self) {
        while let Some(Split { choice, value, waiting }) = self.splits.pop() {
            if let Some(blocked) = waiting {
                self.blocked = blocked;
                return self.splits.push(Split { choice, value: !value, waiting: None });
            }
        }
        self.finished = true;
    }
}
