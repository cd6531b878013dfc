//! The bounds that a translation works in, and what a technique that narrows them may use.

use super::lower::{Arena, Ref};
use super::symmetry::{Layers, Partition};
use super::technique::Switchboard;
use crate::logic::bounds::Bounds;

/// Bounds, with the symmetries that are left to break in them.
#[derive(Clone)]
pub(crate) struct Scope {
    pub(crate) bounds: Bounds,
    pub(crate) partition: Partition,
    pub(crate) layers: Layers,
    /// A formula that narrows it further, until that is asserted.
    pub(crate) restriction: Option<Ref>,
}

impl Scope {
    pub(crate) fn new(bounds: Bounds, partition: Partition) -> Self {
        Self { bounds, partition, layers: Layers::default(), restriction: None }
    }

    /// Takes in the relations that `wider`, from which this was narrowed, has gained since.
    pub(crate) fn adopt(&mut self, wider: &Bounds) {
        let new = wider.relations[self.bounds.relations.len()..].iter();
        self.bounds.relations.extend(new.map(|(relation, bound)| (relation.clone(), bound.clone())));
    }
}

pub(crate) struct Premises<'a> {
    pub(crate) arena: &'a Arena,
    /// The formulas that every instance satisfies.
    pub(crate) facts: &'a [Ref],
    pub(crate) scope: Scope,
    pub(crate) switchboard: Switchboard,
    /// The facts without which a narrowing would be unsound. A core must hold them.
    pub(crate) relied_on: Vec<Ref>,
}
