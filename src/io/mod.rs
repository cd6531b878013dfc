//! Text in and out, built only on what an embedder can use.

pub mod dimacs;
pub mod kodkodi;
pub mod picture;
