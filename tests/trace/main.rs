//! Tests of traces, stepping and invariants, in one binary because linking is slow.

#[path = "../common/mod.rs"]
mod common;

mod configurations;
mod cores;
mod induction;
mod logic;
mod mistakes;
mod properties;
mod solving;
mod stepping;
mod world;

use relfind::Solver;

/// Confirms each trace with the library's evaluator, in every profile.
fn solver() -> Solver {
    Solver::new().verify(true)
}
