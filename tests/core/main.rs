//! Tests of the logic, the evaluator and the solver, in one binary because linking is slow.

#[path = "../common/mod.rs"]
mod common;

mod definitions;
mod depth;
mod evaluator;
mod generator;
