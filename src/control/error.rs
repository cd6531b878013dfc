//! Mistakes in a problem, and reasons for stopping without an answer.

use std::panic::Location;

pub use super::misuse::{Misuse, ModelMistake};

/// The result of a call that can find a mistake.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call could not do its job. Formulas quoted in an error are cut short.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message documents each field")]
pub enum Error {
    /// An operator was given operands that it cannot take, such as ones of the wrong arity.
    #[error("{location}: {rule}{}", operands.iter().map(|operand| format!("\n  got {operand}")).collect::<String>())]
    Operands { rule: String, operands: Vec<String>, location: &'static Location<'static> },
    /// A relation has no bounds, or no value in the instance.
    #[error("the relation `{relation}` is not bound, in {within}")]
    UnboundRelation { relation: String, within: String },
    /// A variable is used outside its binder.
    #[error("the variable `{variable}` is used outside its declaration, in {within}")]
    EscapedVariable { variable: String, within: String },
    /// A declaration over sets has no witness, where counterexample-guided search cannot step in.
    #[error("the declaration `{declaration}` ranges over sets and cannot be skolemized, in {within}")]
    HigherOrder { declaration: String, within: String },
    /// A temporal operator was used where there is only one state.
    #[error("a temporal operator needs a trace, in {within}")]
    Temporal { within: String },
    /// A sum or a cast would be 0 or empty in every instance, for want of tied integers.
    #[error(
        "{term} can meet no atom that is tied to an integer: \
         tie atoms with `Bounds::tie_integer`, or use those of `Scope::integers` in a signature model"
    )]
    Untied { term: String },
    /// A key names no atom of the universe.
    #[error("the universe has no atom `{atom}` of type {key_type}")]
    UnknownAtom { atom: String, key_type: &'static str },
    /// A key has the value of several atoms, and the type of none.
    #[error("several atoms have the value `{atom}`, and none has the type {key_type}: write the type that you mean")]
    AmbiguousAtom { atom: String, key_type: &'static str },
    /// An atom's key was asked for in a type that cannot hold it.
    #[error("the atom `{atom}` of type {key_type} is no {wanted}")]
    KeyType { atom: String, key_type: &'static str, wanted: &'static str },
    /// A universe was given the same key twice.
    #[error("the atom `{atom}` is listed twice")]
    DuplicateAtom { atom: String },
    /// A position is past the last atom.
    #[error("there is no atom at index {index} in a universe of {size}")]
    AtomIndex { index: usize, size: usize },
    /// Tuples of two universes met.
    #[error("{what} belongs to another universe")]
    ForeignUniverse { what: String },
    /// Tuples have the wrong number of columns.
    #[error("{what} has arity {found}, where {expected} is needed")]
    TupleArity { what: String, found: usize, expected: usize },
    /// A required tuple is not allowed by the upper bound.
    #[error("the tuple {tuple} is required of `{relation}` but lies outside its upper bound")]
    OutsideUpperBound { relation: String, tuple: String },
    /// A [limit](crate::limits) or the size budget would be passed.
    #[error("{what} passes the limit of {limit} {unit}")]
    TooLarge { what: String, limit: usize, unit: &'static str },
    /// A call makes no sense in the current state, or with these arguments.
    #[error(transparent)]
    Usage(#[from] Misuse),
    /// A call that has no outcome to return was stopped.
    #[error("stopped: {0}")]
    Stopped(#[from] Stop),
    /// An instance failed verification, which is a fault in relfind or in the back end.
    #[error("an instance failed verification: {0}")]
    Unsound(String),
}

/// Why a search ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// The timeout or the deadline passed.
    #[error("out of time")]
    Timeout,
    /// The cancel handle was used.
    #[error("cancelled")]
    Cancelled,
    /// The conflict budget ran out.
    #[error("out of conflicts")]
    Conflicts,
    /// The SAT back end failed.
    #[error("the SAT back end failed: {0}")]
    Backend(String),
}
