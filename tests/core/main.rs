//! Tests of the logic, the evaluator and the solver, in one binary because linking is slow.

#[path = "../common/mod.rs"]
mod common;

mod counts;
mod datatypes;
mod definitions;
mod depth;
mod encodings;
mod evaluator;
mod generator;
mod instances;
mod integers;
mod larger;
mod laws;
mod mistakes;
mod properties;
mod symmetry;

use relfind::{Instance, Outcome};

/// The instance, or `None` for "unsatisfiable". No test here sets a reason to stop.
fn instance_of(outcome: Outcome) -> Option<Instance> {
    match outcome {
        Outcome::Sat(instance) => Some(instance),
        Outcome::Unsat => None,
        Outcome::Stopped(stop) => panic!("stopped: {stop}"),
    }
}
