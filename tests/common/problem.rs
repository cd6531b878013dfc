//! A formula with its bounds, and how a failing test shows them.

use std::fmt;

use relfind::{Bounds, Formula};

use super::Generator;

#[derive(Clone)]
pub struct Problem {
    pub formula: Formula,
    pub bounds: Bounds,
}

impl Problem {
    pub fn from_seed(seed: u64) -> Self {
        Generator::new(seed).problem()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "formula: {}\n{}", self.formula, Described(&self.bounds))
    }
}

pub(super) struct Described<'a>(pub &'a Bounds);

impl fmt::Display for Described<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "universe: {:?}", self.0.universe())?;
        for relation in self.0.relations() {
            let (lower, upper) = (self.0.lower(relation).unwrap(), self.0.upper(relation).unwrap());
            writeln!(f, "{relation}: from {lower} to {upper}")?;
        }
        write!(f, "integers: {:?}", Vec::from_iter(self.0.integers()))
    }
}
