//! A back end under test, beside a copy of its clauses by which every answer is judged.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use crate::sat::formula::{Cnf, excerpt};
use crate::sat::{Answer, Backend, Limits, Literal};

/// A message spells out the clauses if there are at most this many.
const CLAUSES_SHOWN: usize = 60;

pub(super) type Factory = Arc<dyn Fn() -> Box<dyn Backend> + Send + Sync>;

/// An error says what the back end did wrong.
pub(super) type Checked<T = ()> = Result<T, String>;

pub(super) struct Bench {
    pub(super) make: Factory,
    /// Takes a description of each call.
    pub(super) reports: Sender<String>,
}

pub(super) struct Subject<'a> {
    bench: &'a Bench,
    pub(super) backend: Box<dyn Backend>,
    pub(super) cnf: Cnf,
    calls: usize,
}

impl Bench {
    pub(super) fn subject(&self) -> Subject<'_> {
        Subject { bench: self, backend: (self.make)(), cnf: Cnf::default(), calls: 0 }
    }
}

pub(super) fn literals(numbers: &[i32]) -> Vec<Literal> {
    numbers.iter().copied().filter_map(Literal::from_dimacs).collect()
}

pub(super) fn require(holds: bool, problem: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Subject<'_> {
    pub(super) fn add(&mut self, clause: &[i32]) {
        let clause = literals(clause);
        self.cnf.add(&clause);
        self.backend.add_clause(&clause);
    }

    pub(super) fn add_all(&mut self, clauses: &[Vec<i32>]) {
        clauses.iter().for_each(|clause| self.add(clause));
    }

    /// Solves without limits, and demands the `right` answer.
    pub(super) fn expect(&mut self, assumptions: &[i32], right: Answer) -> Checked {
        self.expect_within(assumptions, &Limits::default(), right)
    }

    /// Solves under limits that are out of reach, and demands the `right` answer.
    pub(super) fn expect_within(&mut self, assumptions: &[i32], limits: &Limits, right: Answer) -> Checked {
        let answer = self.attempt(assumptions, limits, right)?;
        require(answer == right, || "it answered Unknown, although no limit was reached".into())
    }

    /// Solves, and demands the `right` answer or none.
    pub(super) fn attempt(&mut self, assumptions: &[i32], limits: &Limits, right: Answer) -> Checked<Answer> {
        let assumptions = literals(assumptions);
        self.calls += 1;
        self.bench.reports.send(self.describe(&assumptions)).map_err(|_| "the suite has stopped waiting")?;
        let before = self.backend.conflicts();
        let answer = self.backend.solve(&assumptions, limits).map_err(|failure| format!("it failed: {failure}"))?;
        require(answer == right || answer == Answer::Unknown, || {
            format!("it answered {answer:?}, where {right:?} is right")
        })?;
        if answer == Answer::Sat {
            self.check_model(&assumptions)?;
        }
        let after = self.backend.conflicts();
        require(before.is_some() == after.is_some() && before <= after, || {
            format!("its count of all conflicts so far went from {before:?} to {after:?}")
        })?;
        Ok(answer)
    }

    fn check_model(&self, assumptions: &[Literal]) -> Checked {
        let query = self.cnf.assuming(assumptions);
        // The last few were never mentioned.
        for variable in (1..=query.variables() + 3).map(Literal::of_variable) {
            require(self.backend.value(variable) != self.backend.value(!variable), || {
                format!("variable {} and its negation have the same value", variable.dimacs())
            })?;
        }
        if let Some(broken) = assumptions.iter().find(|&&assumption| !self.backend.value(assumption)) {
            return Err(format!("the model falsifies the assumption {}", broken.dimacs()));
        }
        query.check_model(|literal| self.backend.value(literal))
    }

    fn describe(&self, assumptions: &[Literal]) -> String {
        let clauses = match self.cnf.clauses.len() {
            count @ 1..=CLAUSES_SHOWN => {
                format!("{count}: {}", Vec::from_iter(self.cnf.clauses.iter().map(excerpt)).join(" "))
            }
            count => count.to_string(),
        };
        format!("call {}; assumptions {}; clauses {clauses}", self.calls, excerpt(assumptions))
    }
}
