//! Calls that make no sense in the current state, or with their arguments.

use std::ops::RangeInclusive;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::{error, fmt};

/// What an [`Error::Usage`](crate::Error::Usage) holds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message documents each variant")]
pub enum Misuse {
    #[error("there is no SAT back end: enable a feature for one, or call `Solver::backend`")]
    NoBackend,
    #[error("this SAT back end cannot keep a conflict budget")]
    UncountedConflicts,
    /// A solver's output is malformed, or its model is false.
    #[error("{fault}")]
    SolverOutput { fault: String },

    #[error("`{relation}` already has other bounds in this search: add a constraint instead")]
    Redeclared { relation: String },
    #[error("integers cannot be tied once a search has begun")]
    LateTie,
    #[error("there is no pushed level to pop")]
    NothingToPop,
    #[error("a search with clauses over propositions cannot be enumerated")]
    EnumeratedClauses,
    #[error("the last call found no instance")]
    NoInstance,

    #[error("the proposition belongs to another search")]
    ForeignProposition,
    #[error("a search cannot relax its bounds: use `Solver::diagnose`")]
    BlameInSearch,

    #[error("the bounds of `{}` form a cycle", relations.join("`, `"))]
    CyclicBounds { relations: Vec<String> },
    #[error("the instance to explain does not lie within the bounds")]
    InstanceOutsideBounds,
    #[error("the instance to explain falsifies {constraint}")]
    FalseInstance { constraint: String },

    #[error("the lengths of a trace must be a range from 1 up that is not empty, not {lengths:?}")]
    TraceLengths { lengths: RangeInclusive<usize> },
    #[error("a trace of {states} states has no state {loop_state}")]
    LoopState { states: usize, loop_state: usize },
    #[error("states {first} and {second} differ in which relations or integers they have")]
    UnlikeStates { first: usize, second: usize },
    #[error("the trace does not lie within the bounds of this search")]
    TraceOutsideBounds,
    #[error("the core of a temporal formula cannot name bounds")]
    BlameInTrace,
    #[error("an initial condition, a fact or an invariant may read one state only, in {within}")]
    NotOneState { within: String },
    #[error("a step may read only its own state and the next, in {within}")]
    NotOneStep { within: String },

    #[error("there is no scope to search")]
    NoScope,
    #[error("{0}")]
    Model(ModelMistake),

    #[error("the steps {steps:?} must ascend, and lie from 1 to {most}")]
    UnwritableSteps { steps: RangeInclusive<usize>, most: usize },
    #[error("the picture has no relation or witness {name}")]
    NotPictured { name: String },
    #[error("cannot project over `{set}`: {obstacle}")]
    Projection { set: String, obstacle: &'static str },
    #[error("`{next}` is not a chain through the atoms of `{set}`")]
    NotAChain { next: String, set: String },
}

/// A [`signature::Error`](crate::signature::Error) or an [`action::Error`](crate::action::Error) that `?` converted.
#[derive(Clone, Debug)]
pub struct ModelMistake(pub(crate) Arc<dyn error::Error + Send + Sync + RefUnwindSafe>);

impl ModelMistake {
    /// The mistake, if it has the type `E`.
    pub fn downcast_ref<E: error::Error + 'static>(&self) -> Option<&E> {
        <dyn error::Error>::downcast_ref(&*self.0)
    }
}

impl fmt::Display for ModelMistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// A message gives every field of its mistake.
impl PartialEq for ModelMistake {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for ModelMistake {}
