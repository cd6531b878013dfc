//! Decides laws about total functions by filling in their tables, cell by cell, with no clauses.
//!
//! As clauses, a law costs a factor of the domain's size for each nested application. Here it costs
//! one evaluation for each value of its variables. Facts that are not such laws are left out, so a
//! refutation is final, and a solution is only a scope to try.

mod cells;
mod declarations;
mod injectivity;
mod propagation;
mod reading;
mod search;
mod theory;

pub(crate) use search::{Filling, TableSearch};
