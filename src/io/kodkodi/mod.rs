//! Problems as text, in the Kodkodi format that proof assistants produce.
//!
//! ```
//! let text = "univ: u3  bounds r0: [{}, all]  solve ACYCLIC(r0) && #(r0) = 3;";
//! for problem in relfind::kodkodi::read(text) {
//!     assert_eq!(problem?.bounds.universe().size(), 3);
//! }
//! # Ok::<(), relfind::kodkodi::ReadError>(())
//! ```
//!
//! `docs/kodkodi-format.md` describes the format, its extensions and its limits.

mod error;
mod escape;
mod expressions;
mod integers;
mod lexer;
mod operators;
mod ordering;
mod plain_width;

mod reader;
mod scope;
mod set_store;
mod standard;
mod term_writer;
mod tuple_sets;
mod writer;

pub use crate::logic::problem::{Position, Problem};
pub use error::ReadError;
pub use reader::{is_blank, read};
pub use writer::write;
