//! The data of a problem and of its answer: universes, tuple sets, bounds and instances.

mod instance;
mod origin;
mod relation_bounds;
mod rows;
mod ties;
mod tuple;
mod tuple_set;
mod universe;

pub use instance::Instance;
pub use origin::{Frame, Limit, Loosening, Origin};
pub use relation_bounds::{Bound, Bounds};
pub(crate) use rows::{AtomId, Row, Rows};
use ties::Ties;
pub use tuple::{IntoTuple, Tuple};
pub use tuple_set::TupleSet;
pub use universe::Universe;
