//! Tests of the SAT back ends, their conformance suite and the DIMACS export.
#![cfg(any(feature = "cadical", feature = "batsat"))]

#[path = "../common/mod.rs"]
mod common;

mod broken;
mod dimacs;
#[cfg(all(feature = "external", unix))]
mod external;
#[cfg(feature = "external")]
mod programs;
mod shipped;

#[cfg(all(feature = "batsat", not(feature = "cadical")))]
use relfind::sat::Batsat as Builtin;
#[cfg(feature = "cadical")]
use relfind::sat::Cadical as Builtin;
