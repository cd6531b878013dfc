//! Mistakes in actions, programs and triples.

/// Why a triple could not be checked.
///
/// It converts to the crate's [`Error`](crate::Error), so `?` serves in a function that returns that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message documents each field")]
pub enum Error {
    /// A prime stands where there is one state, or another temporal operator stands anywhere.
    #[error("{part} speaks of a state that {within} does not have")]
    Temporal { part: String, within: String },
    /// An action declares one variable twice.
    #[error("the action `{action}` has the parameter `{parameter}` twice")]
    DuplicateParameter { action: String, parameter: String },
    /// Bounds hold in every state, so exact ones would silently block the action.
    #[error(
        "the action `{action}` changes `{relation}`, whose bounds are exact: \
         give its first value in the precondition, or list what the action changes"
    )]
    ExactBounds { action: String, relation: String },
    /// A proof says nothing of states outside the bounds that it was checked in.
    #[error("the action `{action}` stands for a triple that was checked within other or narrower bounds")]
    ProofBounds { action: String },
    /// Only a triple that restores its precondition can be repeated.
    #[error("the postcondition does not include {constraint} of the precondition")]
    NotInvariant { constraint: String },
    /// A mistake in a formula, or a size past a limit.
    #[error(transparent)]
    Core(#[from] crate::Error),
}
