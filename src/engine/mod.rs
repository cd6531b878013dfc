//! Asks questions of a translation: once, incrementally, or for every instance.

mod agenda;
mod backend_calls;
mod cubes;
mod enumerate;
mod export;
mod focus;
mod incremental;
mod leaders;
mod model;
mod one_shot;
mod orbits;
mod outcome;
mod proposition;
mod race;
mod refinement;
mod scopes;
mod solver;
mod translation;

pub(crate) use enumerate::Coverage;
pub use enumerate::Instances;
pub(crate) use export::Encoding;
pub use incremental::Search;
pub use outcome::{Outcome, Statistics, Verdict};
pub use proposition::Proposition;
pub(crate) use refinement::{Draft, Lifetime, Refiner};
pub use solver::Solver;
