//! What a search finds, and what it cost.

use std::fmt;
use std::time::Duration;

use crate::control::answer::answer_methods;
use crate::control::error::{Error, Result, Stop};
use crate::logic::bounds::Instance;
use crate::translate::technique::{Technique, Techniques};

/// The answer to a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// This instance lies within the bounds and satisfies the formula.
    Sat(Instance),
    /// No instance within the bounds satisfies the formula.
    Unsat,
    /// The search ended without finding out.
    Stopped(Stop),
}

answer_methods!(Outcome, found "an instance", instance: Instance = Self::Sat(instance), none: Self::Unsat);

impl Outcome {
    /// The inverse of [`Self::decided`]: a stop is an outcome, and other errors stay errors.
    pub(crate) fn of(found: Result<Option<Instance>>) -> Result<Self> {
        match found {
            Ok(instance) => Ok(instance.map_or(Self::Unsat, Self::Sat)),
            Err(Error::Stopped(reason)) => Ok(Self::Stopped(reason)),
            Err(error) => Err(error),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sat(instance) => write!(f, "satisfiable\n{instance}"),
            Self::Unsat => f.write_str("unsatisfiable"),
            Self::Stopped(reason) => write!(f, "stopped: {reason}"),
        }
    }
}

/// Whether propositions can hold together. A stop is an [`Error::Stopped`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    /// They can, and the search holds an instance.
    Sat,
    /// They cannot.
    Unsat,
}

impl Verdict {
    /// Whether an instance was found.
    pub fn is_sat(&self) -> bool {
        *self == Self::Sat
    }

    /// Whether an instance is proved not to exist within the bounds.
    pub fn is_unsat(&self) -> bool {
        *self == Self::Unsat
    }
}

/// The cost of a search. Where several translations were tried, sizes are those of the last.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// The time spent outside the SAT back end.
    pub translation_time: Duration,
    /// The time spent in the back end's calls, including those that add clauses.
    pub solving_time: Duration,
    /// The tuples of relations and witnesses that were left to choose.
    pub inputs: usize,
    /// The gates of the circuit.
    pub gates: usize,
    /// The SAT variables.
    pub variables: usize,
    /// The clauses given to the back end.
    pub clauses: usize,
    /// The times that the back end was asked to solve.
    pub sat_calls: usize,
    /// The back end's conflicts, if it counts them.
    pub conflicts: u64,
    /// Each labelled constraint's clauses, most first. Shared clauses go to the first that needs them.
    pub clauses_by_label: Vec<(String, usize)>,
    pub(crate) techniques: Techniques,
}

impl Statistics {
    /// Whether this optimisation fired.
    #[doc(hidden)]
    pub fn used(&self, technique: Technique) -> bool {
        self.techniques.contains(technique)
    }

    /// Takes in a later translation of the same problem.
    pub(super) fn supersede(&mut self, mut later: Self) {
        later.translation_time += self.translation_time;
        later.solving_time += self.solving_time;
        later.sat_calls += self.sat_calls;
        later.conflicts += self.conflicts;
        later.techniques.extend(self.techniques);
        *self = later;
    }
}
