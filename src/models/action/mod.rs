//! Programs over relations, and checks of `{pre} program {post}` within bounds.
//!
//! A state is an instance within the bounds. [`Action`]s change states, a [`Program`] combines
//! actions, and a [`Triple`] claims what holds when a program ends.
//!
//! ```
//! use relfind::action::{Action, Program, Triple, Verdict};
//! use relfind::{Bounds, Relation, Universe, Variable};
//!
//! let (todo, job) = (Relation::unary("todo"), Variable::unary("job"));
//! let finish = Action::new("finish").parameter(job.one_of(&todo)).assign(&todo, &todo - &job);
//! let triple = Triple::new(true, Program::while_loop(todo.some(), finish), todo.no());
//!
//! let universe = Universe::new(["a", "b", "c"])?;
//! let mut bounds = Bounds::new(&universe);
//! bounds.at_most(&todo, universe.all(1)?)?;
//! assert!(matches!(triple.check(&bounds, 2)?, Verdict::HoldsUpToBound(_)));
//! assert!(matches!(triple.check(&bounds, 3)?, Verdict::Holds(_)));
//! # Ok::<(), relfind::Error>(())
//! ```

mod atomic;
mod error;
mod program;
mod proof;
mod replay;
mod run;
mod states;
mod survey;
mod transition;
mod triple;
mod unroll;

pub use atomic::Action;
pub use error::Error;
pub use program::Program;
pub use proof::Proof;
pub use run::{Run, Step};
pub use survey::MAX_UNROLLED;
pub use triple::{Triple, Verdict};

type Result<T> = std::result::Result<T, Error>;
