//! Ways to state a problem, built only on what an embedder can use.

pub mod action;
pub mod signature;
pub mod trace;
