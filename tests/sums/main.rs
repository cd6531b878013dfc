//! Sums, however they are written: their encodings, and linear reasoning about them.
#![cfg(feature = "cadical")]

#[path = "../common/mod.rs"]
mod common;

mod generator;
mod properties;
mod reluctant;
mod scale;
mod tables;
mod workloads;
