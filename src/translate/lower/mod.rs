//! Checks a formula against its bounds and interns it in an arena, in a small core of the logic.
//!
//! Nothing here folds constants, so a mistake is found wherever it stands.

mod applications;
mod arena;
mod clauses;
mod closure_patterns;
mod desugar;
mod joins;

mod mistakes;
mod node;
mod recursion;
mod shared_branches;
mod unused_cells;

pub(crate) use arena::Arena;
pub(crate) use node::{Kind, Node, Ref, RelationId, Reuse, VarId};
pub(crate) use recursion::Consequence;
