//! Declares sets, fields, orders and facts, and turns them into bounds and formulas at a scope.
//!
//! Every declaration gives an ordinary [`Relation`](crate::Relation), and a [`Problem`] holds
//! ordinary [`Bounds`](crate::Bounds) and [`Formula`](crate::Formula)s, so all the rest of the crate applies.
//!
//! ```
//! use relfind::signature::{Model, lone};
//!
//! let mut model = Model::new();
//! let node = model.set("Node");
//! let next = model.field("next", &node, lone(&node));
//! model.fact("no cycle", next.acyclic());
//!
//! let has_end = node.some().implies(node.exists(|n| n.join(&next).no()));
//! assert!(model.check(has_end, 5)?.is_unsat());
//! # Ok::<(), relfind::signature::Error>(())
//! ```

mod columns;
mod error;
mod layout;
mod model;
mod order;
mod origin;
mod problem;
mod scope;
mod sets;
mod sizes;
mod solve;

pub use columns::{Columns, lone, one, set, some};
pub use error::Error;
pub use model::Model;
pub use order::Order;
pub use problem::Problem;
pub use scope::Scope;
pub use sets::Set;
pub use solve::Growth;

type Result<T> = std::result::Result<T, Error>;
