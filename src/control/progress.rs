//! Watching a search.

use std::sync::Arc;

/// What a search is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Turning formulas into a boolean circuit.
    Grounding,
    /// Turning the circuit into clauses.
    Encoding,
    /// Waiting for the SAT back end.
    Solving,
}

/// A report to the [progress callback](crate::Solver::on_progress).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What the search is doing.
    pub phase: Phase,
    /// The gates and inputs of the circuit so far.
    pub gates: usize,
    /// The SAT variables so far.
    pub variables: usize,
    /// The clauses so far.
    pub clauses: usize,
}

pub(crate) type Observer = Arc<dyn Fn(Progress) + Send + Sync>;
