//! The scope that some bounds were laid out from, so that a core can blame what the caller wrote.

use std::fmt::Debug;

use super::Bounds;
use crate::logic::syntax::{Formula, Relation};

/// One part of a scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Set(Relation),
    Integers,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Loosening {
    /// Up to this many more atoms.
    More(usize),
    /// Any number of atoms up to the present one.
    Fewer,
}

/// Bounds, and the declarations that hold with them.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) bounds: Bounds,
    pub(crate) declarations: Formula,
}

/// Invariant: loosening more limits, or by more, loses no instance.
pub(crate) trait Origin: Debug + Send + Sync {
    /// What the scope gave, before the caller narrowed it.
    fn frame(&self) -> &Frame;

    fn limits(&self) -> Vec<Limit>;

    /// `None` if that is too large.
    fn loosened(&self, limits: &[Limit], loosening: Loosening) -> Option<Frame>;
}
