//! Tests of incremental search, cores and control, in one binary because linking is slow.

#[path = "../common/mod.rs"]
mod common;

mod blow_ups;
mod control;
mod cores;
mod fixtures;
mod incremental;
mod model;
mod preparation;
mod reuse;
#[cfg(all(feature = "batsat", feature = "cadical"))]
mod threads;
mod workloads;
