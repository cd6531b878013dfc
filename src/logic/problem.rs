//! A formula with its bounds and options: what one `solve` in a text stands for.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Formula, Relation};

/// One problem of a Kodkodi text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// What must hold. The wrapping of its integers is explicit, so no bit width goes with it.
    pub formula: Formula,
    /// The bounds. Those of a text have the `String` keys `A0`, `A1` and so on as atoms.
    pub bounds: Bounds,
    /// The time allowed for solving.
    pub timeout: Option<Duration>,
    /// Whether symmetry may be broken.
    pub symmetry_breaking: bool,
    /// How long a run that this problem's instance ends should wait for other problems.
    pub delay: Duration,
    /// The least and the greatest number of states, if the problem asks for a trace.
    pub steps: Option<RangeInclusive<usize>>,
    /// The relations that may differ from state to state.
    pub varying: Vec<Relation>,
    /// Where the `solve` keyword stands, if the problem was read from a text.
    pub position: Option<Position>,
}

impl Problem {
    /// A problem over one state, with symmetry breaking and no timeout.
    pub fn new(formula: Formula, bounds: Bounds) -> Self {
        Self {
            formula,
            bounds,
            timeout: None,
            symmetry_breaking: true,
            delay: Duration::ZERO,
            steps: None,
            varying: Vec::new(),
            position: None,
        }
    }
}

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line, counted from 1.
    pub line: usize,
    /// The character within the line, counted from 1.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}
