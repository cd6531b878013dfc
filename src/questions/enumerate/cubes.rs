//! Finds solutions that differ from all those blocked, at a cost that does not grow with their number.
//!
//! When too many are blocked, the space is split on the cell that divides them most evenly, and
//! each half gets a fresh back end with its own share. A finished half is forgotten.

use super::ENUMERATING;
use super::orbits::Cells;
use crate::control::error::Result;
use crate::control::{Charge, Pulse};
use crate::engine::backend_calls::{load, run};
use crate::engine::{Solver, Verdict};
use crate::sat::{Backend, Limits, Literal};
use crate::translate::circuit::Clauses;

/// Blocked solutions that one back end takes, unless the clauses are so many that reloading costs more.
const LEAST_SHARE: usize = 256;
const CLAUSES_PER_SHARE: usize = 64;
/// What a literal of a blocking clause takes in the back end, which copies it and learns clauses as long.
const LITERAL_BYTES: usize = 48;

/// For each choice, what the allocator holds on to of the back ends that came before.
const TURNOVER_BYTES: usize = 192;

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
    /// For the blocked solutions.
    charge: Charge,
}

impl Cubes {
    pub(super) fn new(clauses: Clauses<Literal>, choices: Vec<Choice>, charge: Charge) -> Self {
        Self { clauses, choices, splits: Vec::new(), blocked: Vec::new(), live: None, finished: false, charge }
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
        let (pulse, share) =
            (&mut Pulse::new(limits.interrupt.clone()), LEAST_SHARE.max(self.clauses.len() / CLAUSES_PER_SHARE));
        while !self.finished {
            // A smaller share costs more loading and less memory.
            while (self.blocked.len() > share || self.charge.afford(self.bytes()).is_err()) && self.split(pulse)? {}
            self.charge.set(self.bytes()).map_err(|refusal| refusal.by(ENUMERATING))?;
            let (mut backend, given) = match self.live.take() {
                Some(live) => live,
                None => (self.fresh_backend(solver, limits)?, 0),
            };
            for solution in &self.blocked[given..] {
                pulse.beat(self.choices.len())?;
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

    fn bytes(&self) -> usize {
        let waiting = self.splits.iter().filter_map(|split| split.waiting.as_ref());
        let kept = waiting.chain([&self.blocked]).map(|all| all.len() * all.first().map_or(0, Cells::bytes));
        let kept = kept.sum::<usize>() + self.choices.len() * TURNOVER_BYTES;
        kept.saturating_add(self.blocked.len().saturating_mul(self.choices.len() * LITERAL_BYTES))
    }

    /// Says whether any cell divides the blocked solutions.
    fn split(&mut self, pulse: &mut Pulse) -> Result<bool> {
        let (mut least_imbalance, mut best) = (self.blocked.len(), None);
        for &choice in &self.choices {
            pulse.beat(self.blocked.len())?;
            let holding = self.blocked.iter().filter(|solution| solution.contains(choice.0)).count();
            let imbalance = (2 * holding).abs_diff(self.blocked.len());
            if imbalance < least_imbalance {
                (least_imbalance, best) = (imbalance, Some(choice));
            }
        }
        let Some(choice) = best else { return Ok(false) };
        let waiting = self.blocked.extract_if(.., |solution| solution.contains(choice.0)).collect();
        self.splits.push(Split { choice, value: false, waiting: Some(waiting) });
        self.live = None;
        Ok(true)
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
