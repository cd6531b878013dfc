//! What to ask of a core, and what comes back.

use std::fmt;

use crate::control::answer::answer_methods;
use crate::control::error::{Error, Result, Stop};
use crate::logic::bounds::Instance;
use crate::logic::syntax::{Formula, Relation};

/// How much work to put into a [`Core`]. The default takes the first one found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct CoreOptions {
    pub(super) minimal: bool,
    pub(super) bounds: bool,
}

impl CoreOptions {
    /// The first core found, with no word on the bounds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to shrink the core until it needs each of its constraints.
    pub fn minimal(self, on: bool) -> Self {
        Self { minimal: on, ..self }
    }

    /// Whether to name the [bounds that matter](Core::bounds). A core that needs none is preferred.
    pub fn bounds(self, on: bool) -> Self {
        Self { bounds: on, ..self }
    }
}

/// An [`Outcome`](crate::Outcome) that gives the reason for "unsatisfiable".
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Diagnosis {
    /// This instance lies within the bounds and satisfies the formula.
    Sat(Instance),
    /// No instance within the bounds satisfies even this part of the formula.
    Unsat(Core),
    /// The search ended without finding out.
    Stopped(Stop),
}

answer_methods!(Diagnosis, found "an instance", instance: Instance = Self::Sat(instance), none: Self::Unsat(_));

impl Diagnosis {
    /// The core, if the formula is proved unsatisfiable.
    pub fn core(&self) -> Option<&Core> {
        match self {
            Self::Unsat(core) => Some(core),
            _ => None,
        }
    }

    /// A stop is a diagnosis, and other errors stay errors.
    pub(super) fn of(found: Result<Self>) -> Result<Self> {
        match found {
            Err(Error::Stopped(stop)) => Ok(Self::Stopped(stop)),
            other => other,
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sat(instance) => write!(f, "satisfiable\n{instance}"),
            Self::Unsat(core) => write!(f, "unsatisfiable\n{core}"),
            Self::Stopped(stop) => write!(f, "stopped: {stop}"),
        }
    }
}

/// A bound that takes part in a conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blame {
    /// The tuples that this relation must hold.
    Lower(Relation),
    /// The tuples that this relation may hold.
    Upper(Relation),
    /// The number of atoms: no relation's bound matters, but more atoms allow an instance.
    Universe,
    /// The scope of this set of a [signature model](crate::signature).
    Scope(Relation),
    /// The [integers](crate::signature::Scope::integers) of a signature model's scope.
    Integers,
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lower(relation) => write!(f, "the lower bound of {relation}"),
            Self::Upper(relation) => write!(f, "the upper bound of {relation}"),
            Self::Scope(set) => write!(f, "the scope of {set}"),
            Self::Integers => f.write_str("the range of the integers"),
            Self::Universe => f.write_str("the size of the universe"),
        }
    }
}

/// Constraints that cannot hold together. It prints one a line, by label where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Core {
    pub(super) constraints: Vec<Formula>,
    pub(super) bounds: Option<Vec<Blame>>,
    pub(super) minimal: bool,
    pub(super) stop: Option<Stop>,
}

impl Core {
    /// Some of the formula's own [constraints](Formula::constraints), in their order.
    pub fn constraints(&self) -> &[Formula] {
        &self.constraints
    }

    /// The [labels](Formula::labels) of the constraints, also those under a negation or another operator.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.constraints.iter().flat_map(Formula::labels)
    }

    /// The bounds that matter, if [asked for](CoreOptions::bounds): the constraints conflict even with
    /// all other lower bounds empty and upper bounds full. An empty list means a contradiction.
    pub fn bounds(&self) -> Option<&[Blame]> {
        self.bounds.as_deref()
    }

    /// The same core with each constraint replaced, for a layer above to speak in its own users' terms.
    #[must_use]
    pub fn map(self, original: impl FnMut(Formula) -> Formula) -> Self {
        Self { constraints: self.constraints.into_iter().map(original).collect(), ..self }
    }

    /// Whether dropping any one constraint, or any named bound, is proved to end the conflict.
    pub fn is_minimal(&self) -> bool {
        self.minimal
    }

    /// Why the work on this core ended early, if it was stopped.
    pub fn stopped(&self) -> Option<&Stop> {
        self.stop.as_ref()
    }
}

impl fmt::Display for Core {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.stop {
            Some(stop) => write!(f, "core (maybe not minimal: {stop}):")?,
            None if self.minimal => f.write_str("minimal core:")?,
            None => f.write_str("core (maybe not minimal):")?,
        }
        if self.constraints.is_empty() {
            f.write_str(" empty")?;
        }
        for constraint in &self.constraints {
            match constraint.label() {
                Some(label) if constraint.denies_its_label() => write!(f, "\n  not: {label}")?,
                Some(label) => write!(f, "\n  {label}")?,
                None => write!(f, "\n  {}", constraint.0.excerpt())?,
            }
        }
        match self.bounds() {
            None => Ok(()),
            Some([]) => f.write_str("\nwhatever the bounds of the relations"),
            Some(bounds) => {
                f.write_str("\ngiven:")?;
                bounds.iter().try_for_each(|bound| write!(f, "\n  {bound}"))
            }
        }
    }
}
