//! What can be asked of a problem. Every question reaches the SAT solver through the engine.

pub(crate) mod classes;
pub(crate) mod cores;
pub(crate) mod decompose;
pub(crate) mod enumerate;
pub(crate) mod explore;
pub(crate) mod export;
pub(crate) mod higher_order;
mod own_work;
pub(crate) mod solve;
