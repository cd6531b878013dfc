//! The scope that some bounds were laid out from, so that a core can blame what the caller wrote.

use std::fmt::Debug;
use std::sync::Arc;

use super::Bounds;
use crate::logic::syntax::{Formula, Relation};

/// One part of a scope.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The size of this set.
    Set(Relation),
    /// The range of the tied integers.
    Integers,
}

/// A way to relax a [`Limit`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Loosening {
    /// Up to this many more atoms.
    More(usize),
    /// Any number of atoms up to the present one.
    Fewer,
}

/// Bounds, and the declarations that hold with them.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The bounds.
    pub bounds: Bounds,
    /// What must hold beyond them.
    pub declarations: Formula,
}

/// A scope that can be laid out again. Loosening more limits, or by more, must lose no instance.
pub trait Origin: Debug + Send + Sync {
    /// What the scope gave, before the caller narrowed it.
    fn frame(&self) -> &Frame;

    /// The parts of the scope that may be blamed.
    fn limits(&self) -> Vec<Limit>;

    /// What the scope gives with these limits loosened, or `None` if that is too large.
    fn loosened(&self, limits: &[Limit], loosening: Loosening) -> Option<Frame>;
}

impl Bounds {
    /// Lets a core blame the scope that these bounds were laid out from, while they have the universe,
    /// the relations and the integers of its [frame](Origin::frame).
    pub fn set_origin(&mut self, origin: impl Origin + 'static) -> &mut Self {
        self.origin = Some(Arc::new(origin));
        self
    }
}
