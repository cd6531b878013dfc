//! Tests of incremental search, cores and control, in one binary because linking is slow.

#[path = "../common/mod.rs"]
mod common;

mod cores;
mod fixtures;
