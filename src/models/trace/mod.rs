//! Behaviour over time: temporal formulas, the traces that satisfy them, and invariants that always hold.
//!
//! Some relations vary from state to state, and the rest are the *configuration*. A [`Trace`] is an
//! infinite run in the form of a lasso, and a formula is read in its first state.
//!
//! ```
//! use relfind::trace::TraceBounds;
//! use relfind::{Bounds, Relation, Solver, Universe};
//!
//! let (universe, lit) = (Universe::new(["lamp"])?, Relation::unary("lit"));
//! let mut bounds = Bounds::new(&universe);
//! bounds.at_most(&lit, universe.all(1)?)?;
//! let bounds = TraceBounds::new(&bounds, [&lit], 1..=10)?;
//!
//! let blinks = lit.no() & lit.some().iff(lit.prime().no()).always();
//! let trace = Solver::new().solve_trace(&blinks, &bounds)?.decided()?.expect("a lamp can blink");
//! assert_eq!((trace.states().len(), trace.loop_state()), (2, 0));
//! assert!(trace.holds(&lit.some(), 7)?);
//! # Ok::<(), relfind::Error>(())
//! ```

mod bounds;
mod copies;
mod diagnose;
mod evaluate;
mod explore;
mod induction;
mod lasso;
mod rules;
mod search;
mod solve;
mod unroll;

pub use bounds::TraceBounds;
pub use explore::Traces;
pub use induction::{Invariance, Proof, TransitionSystem};
pub use lasso::Trace;
pub use solve::TraceOutcome;
