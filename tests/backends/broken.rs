//! The conformance suite catches each way of breaking a sound back end, and names the rule.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use relfind::sat::conformance::{self, Violation};
use relfind::sat::{Answer, Backend, Failure, Limits, Literal};

use crate::Builtin;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    Fails,
    Panics,
    Hangs,
    InvertsModel,
    SkipsEmptyClause,
    ShortensTautology,
    IgnoresAssumptions,
    KeepsAssumptions,
    DeniesUnknownVariables,
    BlamesNothing,
    StopMeansUnsat,
    StaysStopped,
    IgnoresConflictLimit,
    LimitsAllCallsTogether,
    KeepsConflictLimit,
    NarrowsConflictLimit,
    CountsLastCallOnly,
}

struct Flawed {
    flaw: Flaw,
    sound: Builtin,
    variables: usize,
    stopped: bool,
    last_limit: Option<u64>,
    earlier_conflicts: u64,
}

impl Flawed {
    fn new(flaw: Flaw) -> Self {
        Self { flaw, sound: Builtin::default(), variables: 0, stopped: false, last_limit: None, earlier_conflicts: 0 }
    }
}

impl Backend for Flawed {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.variables = clause.iter().map(|literal| literal.variable()).fold(self.variables, usize::max);
        match (self.flaw, clause) {
            (Flaw::SkipsEmptyClause, []) => {}
            (Flaw::ShortensTautology, &[a, b]) if a == !b => self.sound.add_clause(&[]),
            _ => self.sound.add_clause(clause),
        }
    }

    fn solve(&mut self, mut assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        let (mut limits, spent) = (limits.clone(), self.sound.conflicts().unwrap());
        match self.flaw {
            Flaw::Fails => return Err("no licence".into()),
            Flaw::Panics => panic!("out of range"),
            Flaw::Hangs => std::thread::sleep(Duration::from_secs(3600)),
            Flaw::IgnoresAssumptions => assumptions = &[],
            Flaw::KeepsAssumptions => assumptions.chunks(1).for_each(|unit| self.sound.add_clause(unit)),
            Flaw::StaysStopped if self.stopped => return Ok(Answer::Unknown),
            Flaw::IgnoresConflictLimit => limits.conflicts = limits.conflicts.map(|most| most.max(1000)),
            Flaw::LimitsAllCallsTogether => limits.conflicts = limits.conflicts.map(|most| most.saturating_sub(spent)),
            Flaw::KeepsConflictLimit => limits.conflicts = limits.conflicts.or(self.last_limit),
            Flaw::NarrowsConflictLimit => limits.conflicts = limits.conflicts.map(|most| u64::from(most as u32)),
            Flaw::CountsLastCallOnly => self.earlier_conflicts = spent,
            _ => {}
        }
        let answer = self.sound.solve(assumptions, &limits)?;
        (self.stopped, self.last_limit) = (answer == Answer::Unknown, limits.conflicts);
        Ok(if self.stopped && self.flaw == Flaw::StopMeansUnsat { Answer::Unsat } else { answer })
    }

    fn value(&self, literal: Literal) -> bool {
        match self.flaw {
            Flaw::InvertsModel => self.sound.value(!literal),
            Flaw::DeniesUnknownVariables if literal.variable() > self.variables => false,
            _ => self.sound.value(literal),
        }
    }

    fn failed(&self, assumption: Literal) -> bool {
        self.flaw != Flaw::BlamesNothing && self.sound.failed(assumption)
    }

    fn conflicts(&self) -> Option<u64> {
        self.sound.conflicts().map(|conflicts| conflicts - self.earlier_conflicts)
    }
}

fn expect(checked: Result<(), Violation>, rule: &str, evidence: &str) {
    let violation = checked.expect_err(evidence);
    assert!(violation.rule.contains(rule) && violation.evidence.contains(evidence), "{violation}\nfor {evidence}");
}

#[test]
fn each_flaw_is_found() {
    for (flaw, rule, evidence) in [
        (Flaw::Fails, "clauses stay", "it failed: no licence"),
        (Flaw::Panics, "clauses stay", "it panicked with \"out of range\""),
        (Flaw::InvertsModel, "clauses stay", "the model falsifies clause"),
        (Flaw::SkipsEmptyClause, "may be empty", "Sat, where Unsat is right"),
        (Flaw::ShortensTautology, "one and its negation", "Unsat, where Sat is right"),
        (Flaw::IgnoresAssumptions, "assumptions hold", "falsifies the assumption"),
        (Flaw::KeepsAssumptions, "one call only", "(call 2; assumptions [2 2]; clauses 1: [-1 -2])"),
        (Flaw::DeniesUnknownVariables, "", "its negation have the same value"),
        (Flaw::BlamesNothing, "failed assumptions", "under which there is a model"),
        (Flaw::StopMeansUnsat, "a cancelled call", "Unsat, where Sat is right"),
        (Flaw::StaysStopped, "later calls work", "Unknown"),
        (Flaw::IgnoresConflictLimit, "limit", "in a call that was limited to 100"),
        (Flaw::LimitsAllCallsTogether, "limit", "in a call that was limited to 100"),
        (Flaw::KeepsConflictLimit, "limit", "although no limit was reached"),
        (Flaw::NarrowsConflictLimit, "limit", "although no limit was reached"),
        (Flaw::CountsLastCallOnly, "", "count of all conflicts so far went from"),
    ] {
        expect(conformance::check(move || Flawed::new(flaw)), rule, evidence);
    }
}

#[test]
fn a_call_that_never_returns_is_found() {
    let checked = conformance::check_with_patience(Duration::from_millis(200), || Flawed::new(Flaw::Hangs));
    expect(checked, "clauses stay", "did not return within 200ms");
}

#[test]
fn a_panic_in_the_factory_is_a_violation() {
    expect(conformance::check(|| -> Builtin { panic!("no {}", 1 + 1) }), "clauses stay", "no 2");
}

/// Keeps its solver in a global variable, which each new back end resets.
struct Shared(Arc<Mutex<Builtin>>);

impl Backend for Shared {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.0.lock().unwrap().add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        self.0.lock().unwrap().solve(assumptions, limits)
    }

    fn value(&self, literal: Literal) -> bool {
        self.0.lock().unwrap().value(literal)
    }
}

#[test]
fn shared_state_is_found() {
    let global = Arc::new(Mutex::new(Builtin::default()));
    let make = move || {
        *global.lock().unwrap() = Builtin::default();
        Shared(global.clone())
    };
    expect(conformance::check(make), "share no state", "Unsat, where Sat is right");
}
