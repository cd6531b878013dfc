//! Strategies that race on several threads.

use std::thread::{self, ThreadId};
use std::time::Duration;

use relfind::sat::{Answer, Backend, Cadical, Failure, Limits, Literal};
use relfind::{Cancel, Outcome, Solver, Stop};

use crate::common::{Problem, brute_force, for_seeds};

/// CaDiCaL, except that on one thread it waits to be interrupted, so that a rival must win.
struct StuckOn(ThreadId, Cadical);

impl Backend for StuckOn {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.1.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        if thread::current().id() != self.0 {
            return self.1.solve(assumptions, limits);
        }
        while limits.interrupt.reason().is_none() {
            thread::sleep(Duration::from_micros(100));
        }
        Ok(Answer::Unknown)
    }

    fn value(&self, literal: Literal) -> bool {
        self.1.value(literal)
    }
}

#[test]
fn a_rival_gives_the_right_answer_and_stops_the_leader() {
    for_seeds(150, |seed| {
        let (Problem { formula, bounds }, leader) = (Problem::from_seed(seed), thread::current().id());
        let solver = Solver::new().backend(move || StuckOn(leader, Cadical::default()));
        let solver = solver.threads(2 + seed as usize % 4).timeout(Duration::from_secs(60));
        let (found, expected) =
            (solver.solve(&formula, &bounds).unwrap().decided().unwrap(), brute_force(&formula, &bounds));
        assert!(found.map_or(expected.is_empty(), |instance| expected.contains(&instance)));
    });
}

#[test]
fn a_cancelled_race_is_a_stop() {
    let (Problem { formula, bounds }, cancel) = (Problem::from_seed(1), Cancel::new());
    cancel.cancel();
    assert_eq!(
        Solver::new().threads(2).cancel_with(&cancel).solve(formula, &bounds),
        Ok(Outcome::Stopped(Stop::Cancelled))
    );
}
