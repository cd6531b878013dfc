//! The one road from a question to the SAT solver.
//!
//! A [`Search`] keeps a record of what it was told, and that record lowered. A translation of it is
//! only a cache: `preparation` makes one for what a call must keep, and `strategy` replaces it when
//! it no longer serves. `live` keeps it in step with the record, and `garbage` drops what has piled up.

mod agenda;
pub(crate) mod backend_calls;
mod backlog;
mod garbage;
mod live;
mod lowering;
mod model;
mod outcome;
mod preparation;
mod proposition;
mod record;
mod refinement;
mod search;
mod shortcuts;
mod solver;
mod strategy;
mod symmetries;
mod terms;
mod translation;
mod turns;
mod whole;

pub(crate) use model::{Witnesses, present};
pub use outcome::{Outcome, Statistics, Verdict};
pub use record::Proposition;
pub(crate) use refinement::{Draft, Lifetime, Refiner};
pub use search::Search;
pub use solver::Solver;
pub(crate) use terms::Linear;
pub(crate) use translation::Translation;
pub(crate) use whole::Whole;
