//! The least and the most atoms of each set, from its scope, its multiplicity and its extensions.

use super::scope::Extent;
use super::sets::{Forest, Node, Place};
use super::{Error, Result, Scope};
use crate::logic::syntax::Multiplicity;

/// The `most` of a set that only its parents limit.
const UNLIMITED: usize = usize::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub(super) least: usize,
    pub(super) most: usize,
    /// The atoms that it holds in every instance: all if its size is exact, and otherwise its extensions'.
    pub(super) sure: usize,
    /// `least`, `most` and `sure`, summed over its extensions.
    pub(super) below: Totals,
    /// The atoms that a parent with no size of its own makes room for.
    wanted: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub(super) least: usize,
    pub(super) most: usize,
    pub(super) sure: usize,
}

impl Size {
    pub(super) fn is_exact(&self) -> bool {
        self.least == self.most
    }
}

/// One for each set of `forest`, in order.
pub(super) fn sizes(forest: &Forest, scope: &Scope) -> Result<Vec<Size>> {
    for set in scope.sets.keys() {
        forest.position(set, || "the scope".into())?;
    }
    let mut sizes = vec![Size::default(); forest.nodes.len()];
    for (position, (set, node)) in forest.nodes.iter().enumerate().rev() {
        let total = |part: fn(&Size) -> usize| {
            node.extensions.iter().map(|&extension| part(&sizes[extension])).fold(0, usize::saturating_add)
        };
        let below =
            Totals { least: total(|size| size.least), most: total(|size| size.most), sure: total(|size| size.sure) };
        let (own_least, own_most) = declared(node, scope.sets.get(set));
        let mut least = own_least.max(below.least);
        let mut most = if node.is_covered() { own_most.min(below.most) } else { own_most };
        let wanted = if most == UNLIMITED { least.max(total(|size| size.wanted)) } else { most };
        if matches!(node.place, Place::Top) && most == UNLIMITED {
            most = scope.overall.max(wanted);
            least = if node.is_ordered { most } else { least };
        }
        if least > most {
            return Err(Error::Size { set: set.to_string(), least, most });
        }
        sizes[position] = Size { least, most, sure: if least == most { most } else { below.sure }, below, wanted };
    }
    Ok(sizes)
}

fn declared(node: &Node, extent: Option<&Extent>) -> (usize, usize) {
    let (least, most) = match extent {
        None => (0, UNLIMITED),
        Some(&Extent::AtMost(atoms)) => (0, atoms.min(UNLIMITED - 1)),
        Some(&Extent::Exactly(atoms)) => (atoms, atoms),
        Some(&Extent::Between { least, most, .. }) => (least, most.min(UNLIMITED - 1)),
        Some(Extent::Atoms(atoms)) => (atoms.len(), atoms.len()),
    };
    match node.multiplicity {
        Multiplicity::One => (least.max(1), most.min(1)),
        Multiplicity::Lone => (least, most.min(1)),
        Multiplicity::Some => (least.max(1), most),
        Multiplicity::Set => (least, most),
    }
}
