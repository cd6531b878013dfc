//! The data of a problem and of its answer: universes, tuple sets, bounds and instances.

mod instance;
mod relation_bounds;
mod rows;
mod tuple;
mod tuple_set;
mod universe;

pub use instance::Instance;
pub(crate) use relation_bounds::IntegerAtoms;
pub use relation_bounds::{Bound, Bounds};
pub(crate) use rows::{AtomId, Row, Rows};
pub use tuple::{IntoTuple, Tuple};
pub use tuple_set::TupleSet;
pub use universe::Universe;
