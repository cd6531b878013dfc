//! What every stage needs: errors, stops, progress, limits and the one memory account.

pub(crate) mod answer;
pub(crate) mod aside;
pub(crate) mod error;
pub(crate) mod hash;
mod interrupt;
pub mod limits;
mod memory;
mod meter;
mod misuse;
mod progress;
pub(crate) mod sort;
pub(crate) mod stack;

pub use interrupt::{Cancel, Interrupt};
pub(crate) use interrupt::{Interrupted, Pulse};
pub use memory::Reservation;
pub(crate) use memory::{Account, Charge, OverBudget, TERM_BYTES};
pub(crate) use meter::{Halt, Meter};
pub(crate) use progress::Observer;
pub use progress::{Phase, Progress};
