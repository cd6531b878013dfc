//! Questions beyond "is there an instance?": extreme and optimal instances, and explanations.
//!
//! Each is a small loop on a [`Search`](crate::Search), which breaks no symmetry while an
//! assumption or a clause names a tuple.

mod core_guided;
mod explorer;
mod extreme;
mod finding;
mod flip;
mod improving;

mod objective;
mod optimal;
mod possible;
mod reasons;
mod session;
mod sweep;
mod why;

pub use explorer::Explorer;
pub use extreme::Extremes;
pub use finding::Finding;
pub use objective::{Objective, Target};
pub use optimal::Optimum;
pub use why::{Explanation, Explanations};
