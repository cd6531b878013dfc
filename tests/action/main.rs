//! Tests of actions and programs, in one binary because linking is slow.

#[path = "../common/mod.rs"]
mod common;

mod interpreter;
mod machine;
mod properties;
mod usage;
