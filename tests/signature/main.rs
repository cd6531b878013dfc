//! Tests of signatures and scopes, in one binary because linking is slow.

#[path = "../common/mod.rs"]
mod common;

mod fields;
mod hierarchy;
mod mistakes;
mod usage;
