//! What a problem and an answer are, and the evaluator that judges them.

pub(crate) mod atom;
pub(crate) mod bounds;
pub(crate) mod eval;
mod key_value;
pub(crate) mod problem;
pub(crate) mod syntax;
