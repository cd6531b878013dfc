//! The symmetry that the partition cannot hold: that of one sort alone, and that which is left once
//! an acyclic expression is laid along the atoms.
//!
//! Among the permutations of an instance in which every such expression leads only to later atoms,
//! take the greatest in the predicate's order. Swapping two neighbours that no edge joins gives
//! another of them, and so no greater one.

use std::sync::Arc;

use bitvec::bitvec;
use bitvec::vec::BitVec;

use super::sorts::{SortId, Sorts};
use super::{ClassId, Partition};
use crate::control::hash::IndexMap;
use crate::logic::bounds::{AtomId, Bounds};
use crate::translate::lower::{Arena, Kind, Ref};
use crate::translate::technique::{Switchboard, Technique};

/// Nodes of an expression that are read to learn where its edges may lie.
const LARGEST_READ: u32 = 200;

/// Atoms that are interchangeable in the columns of one sort.
#[derive(Clone)]
pub(crate) struct Layer {
    pub(crate) sort: SortId,
    pub(crate) atoms: Vec<AtomId>,
    /// An acyclicity whose edges among these atoms must lead to later ones.
    pub(crate) ascent: Option<Ref>,
}

#[derive(Clone, Default)]
pub(crate) struct Layers {
    pub(crate) sorts: Arc<Sorts>,
    pub(crate) layers: Vec<Layer>,
}

impl Layers {
    pub(crate) fn has_ascent(&self) -> bool {
        self.layers.iter().any(|layer| layer.ascent.is_some())
    }
}

/// The symmetry of each sort, while it is being spent.
pub(super) struct SortedPartition {
    given: Partition,
    spent: IndexMap<SortId, Partition>,
    /// The classes in which several sorts have tuples to choose, with those sorts.
    shared: IndexMap<ClassId, Vec<SortId>>,
    found: Layers,
}

impl SortedPartition {
    pub(super) fn new(arena: &Arena, bounds: &Bounds, partition: &Partition, switchboard: &mut Switchboard) -> Self {
        let mut sorts =
            if switchboard.allows(Technique::Sorts) { Sorts::infer(arena, bounds) } else { Sorts::default() };
        let mut shared = IndexMap::<ClassId, Vec<SortId>>::default();
        for relation in arena.mentioned().filter(|relation| !bounds.relations[relation.0].is_exact()) {
            let rows = bounds.relations[relation.0].upper.rows();
            for column in 0..rows.arity() {
                let (sort, mut latest) = (sorts.of_column(relation, column), None);
                let classes = rows.iter().map(|row| partition.class_of(row[column]));
                for class in classes.filter(|&class| latest.replace(class) != Some(class)) {
                    if partition.members(class).len() > 1 && !shared.entry(class).or_default().contains(&sort) {
                        shared[&class].push(sort);
                    }
                }
            }
        }
        shared.retain(|_, sorts| sorts.len() > 1);
        if shared.is_empty() || !switchboard.fire(Technique::Sorts) {
            sorts = Sorts::default();
        }
        let found = Layers { sorts: sorts.into(), layers: Vec::new() };
        Self { given: partition.clone(), spent: IndexMap::default(), shared, found }
    }

    /// The classes of the sort that a closed expression starts with.
    pub(super) fn of(&mut self, expr: Ref) -> &mut Partition {
        self.spent.entry(self.found.sorts.of_expression(expr)).or_insert_with(|| self.given.clone())
    }

    /// Spends `classes` of the sort of `closure` on the ascent of the acyclicity `fact`.
    pub(super) fn ascend(&mut self, fact: Ref, closure: Ref, classes: &[ClassId]) {
        let (sort, partition) = (self.found.sorts.of_expression(closure), self.of(closure));
        let classes: Vec<Vec<AtomId>> = classes.iter().map(|&class| partition.members(class).to_vec()).collect();
        partition.isolate(classes.concat());
        self.found.layers.extend(classes.into_iter().map(|atoms| Layer { sort, atoms, ascent: Some(fact) }));
    }

    /// Leaves in `partition` what all sorts still share, and returns the rest.
    pub(super) fn finish(mut self, partition: &mut Partition) -> Layers {
        let is_spent = |left: &Partition, atoms: &[AtomId]| left.members(left.class_of(atoms[0])).len() == 1;
        for (class, sorts) in self.shared {
            let atoms = self.given.members(class);
            let free = sorts.into_iter().filter(|sort| !self.spent.get(sort).is_some_and(|left| is_spent(left, atoms)));
            self.found.layers.extend(free.map(|sort| Layer { sort, atoms: atoms.to_vec(), ascent: None }));
        }
        let spent =
            self.given.symmetric_classes().filter(|atoms| self.spent.values().any(|left| is_spent(left, atoms)));
        if !self.spent.is_empty() {
            partition.isolate(spent.flatten().copied());
        }
        self.found
    }
}

/// The classes of two or more atoms within which `edges` may have a pair.
pub(super) fn classes_within(arena: &Arena, bounds: &Bounds, partition: &Partition, edges: Ref) -> Vec<ClassId> {
    let parts = arena.parts(edges).into_iter().filter(|&part| arena[part].size <= LARGEST_READ);
    let ends: Vec<Vec<BitVec>> = parts.map(|part| atoms_by_column(arena, bounds, part)).collect();
    let has_pair =
        |atoms: &&[AtomId]| ends.iter().any(|ends| ends.iter().all(|end| atoms.iter().any(|atom| end[atom.index()])));
    partition.symmetric_classes().filter(has_pair).map(|atoms| partition.class_of(atoms[0])).collect()
}

/// A guess at the atoms in each column of `expr`. No answer rests on it.
fn atoms_by_column(arena: &Arena, bounds: &Bounds, expr: Ref) -> Vec<BitVec> {
    let (node, size) = (&arena[expr], bounds.universe().size());
    let of = |position: usize| atoms_by_column(arena, bounds, node.operands[position]);
    let either = |a: Vec<BitVec>, b: Vec<BitVec>| a.into_iter().zip(b).map(|(a, b)| a | b).collect();
    let listed = |atoms: &[AtomId]| {
        let mut columns = vec![bitvec![0; size]; node.arity];
        atoms.iter().zip((0..node.arity).cycle()).for_each(|(atom, column)| columns[column].set(atom.index(), true));
        columns
    };
    match node.kind {
        Kind::Relation(relation) => listed(bounds.relations[relation.0].upper.rows().atoms()),
        Kind::Constant(index) => listed(arena.constants[index].atoms()),
        Kind::Union | Kind::Override => (1..node.operands.len()).map(of).fold(of(0), either),
        Kind::IfElse if node.arity > 0 => either(of(1), of(2)),
        Kind::Intersection => of(0).into_iter().zip(of(1)).map(|(a, b)| a & b).collect(),
        Kind::Difference | Kind::Closure => of(0),
        Kind::Transpose => of(0).into_iter().rev().collect(),
        Kind::Product | Kind::Comprehension(_) => [of(0), of(1)].concat(),
        Kind::Join => [&of(0)[..arena[node.operands[0]].arity - 1], &of(1)[1..]].concat(),
        _ => vec![bitvec![1; size]; node.arity],
    }
}
