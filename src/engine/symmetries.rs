//! The permutations of atoms that leave alone every formula of the caller's so far.

use bitvec::vec::BitVec;

use crate::control::Pulse;
use crate::control::error::Result;
use crate::logic::bounds::Bounds;
use crate::translate::lower::{Arena, Kind, Ref, RelationId};
use crate::translate::symmetry::Partition;

pub(super) struct Symmetries {
    pub(super) partition: Partition,
    /// How many times the partition has become finer.
    pub(super) refinements: usize,
    /// How many of the arena's nodes are in the formulas.
    pub(super) nodes: usize,
    /// The relations that the formulas mention.
    pub(super) relations: Vec<RelationId>,
    /// Formulas that are still to be looked into.
    pub(super) pending: Vec<Ref>,
    seen: BitVec,
    /// How many of the relations the partition respects, and the constant sets that it does not yet.
    respected: usize,
    constants: Vec<usize>,
    is_stale: bool,
}

impl Symmetries {
    pub(super) fn new(atoms: usize) -> Self {
        let (relations, pending, seen, constants) = Default::default();
        let partition = Partition::whole(atoms);
        Self { partition, refinements: 0, nodes: 0, relations, pending, seen, respected: 0, constants, is_stale: false }
    }

    /// Takes in the pending formulas. The arena holds others too, such as lemmas, which do not count.
    pub(super) fn update(&mut self, arena: &Arena, bounds: &Bounds, pulse: &mut Pulse) -> Result<()> {
        self.seen.resize(arena.len(), false);
        while let Some(node) = self.pending.pop() {
            if !self.seen.replace(node.index(), true) {
                (self.nodes, self.is_stale) = (self.nodes + 1, true);
                self.pending.extend(&arena[node].operands);
                match arena[node].kind {
                    Kind::Relation(relation) => self.relations.push(relation),
                    Kind::Constant(index) => self.constants.push(index),
                    _ => {}
                }
            }
        }
        let is_told_more = self.respected < self.relations.len() || !self.constants.is_empty() || arena.reads_ties;
        if self.is_stale && is_told_more && self.exist() {
            let (mut finer, relations) = (self.partition.clone(), self.relations[self.respected..].iter().copied());
            let constants = self.constants.iter().map(|&index| &arena.constants[index]);
            finer.respect(bounds, relations, constants, arena.reads_ties, pulse)?;
            self.refinements += usize::from(finer != self.partition);
            self.partition = finer;
        }
        (self.respected, self.is_stale) = (self.relations.len(), false);
        self.constants.clear();
        Ok(())
    }

    /// Whether any two atoms are interchangeable.
    pub(super) fn exist(&self) -> bool {
        self.partition.symmetric_classes().next().is_some()
    }
}
