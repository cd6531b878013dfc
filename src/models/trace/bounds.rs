//! The traces that a search considers.

use std::ops::RangeInclusive;

use super::Trace;
use super::lasso::is_constant;
use crate::control::error::{Misuse, Result};
use crate::control::hash::IndexSet;
use crate::logic::bounds::Bounds;
use crate::logic::syntax::Relation;

/// Bounds that hold in every state, the relations that vary, and how many states a lasso may have.
#[derive(Clone, Debug)]
pub struct TraceBounds {
    pub(super) bounds: Bounds,
    /// Invariant: each is bound.
    pub(super) varying: IndexSet<Relation>,
    /// Invariant: not empty, and from 1 up.
    pub(super) lengths: RangeInclusive<usize>,
}

impl TraceBounds {
    /// Each of `varying` must be bound. Other relations keep one value through a trace.
    ///
    /// Only the lengths that a search reaches cost anything, so the range may end at `usize::MAX`.
    pub fn new<'a>(
        bounds: &Bounds,
        varying: impl IntoIterator<Item = &'a Relation>,
        lengths: RangeInclusive<usize>,
    ) -> Result<Self> {
        if lengths.is_empty() || *lengths.start() == 0 {
            return Err(Misuse::TraceLengths { lengths }.into());
        }
        let varying = varying.into_iter().map(|relation| bounds.bound(relation).map(|_| relation.clone()));
        Ok(Self { bounds: bounds.clone(), varying: varying.collect::<Result<_>>()?, lengths })
    }

    /// The bounds of each state.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// The relations that may differ from state to state.
    pub fn varying(&self) -> impl ExactSizeIterator<Item = &Relation> {
        self.varying.iter()
    }

    /// The least and the greatest number of states.
    pub fn lengths(&self) -> RangeInclusive<usize> {
        self.lengths.clone()
    }

    /// Whether `trace` has just these relations, within their bounds and varying only where they may.
    pub(super) fn admit(&self, trace: &Trace) -> bool {
        let mut configuration = self.bounds.relations().filter(|&relation| !self.varying.contains(relation));
        trace.states[0].relations().len() == self.bounds.relations().len()
            && trace.states.iter().all(|state| self.bounds.admit(state))
            && configuration.all(|relation| is_constant(&trace.states, relation))
    }
}
