//! Decides what the circuit's sums allow by linear reasoning, which SAT solvers lack.
//!
//! Soundness: [`relaxation`] reads inequalities that hold of the circuit's values in every solution.
//! [`search`] refutes them only by exact integer arithmetic: floating point picks the multipliers of
//! a sum of inequalities, and any that are not negative give a true one. Values that satisfy the
//! inequalities are only a candidate, for the SAT solver to complete or reject.

mod branching;
mod inequality;
mod program;
mod relaxation;
mod search;
mod simplex;
mod trail;

pub(crate) use search::{Finding, LinearSearch};
