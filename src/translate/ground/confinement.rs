//! Keeps the `i`th outermost witness in a class of interchangeable atoms to the first `i` of them.
//!
//! Some permutation of any instance does so: the greatest in a lexicographic order that starts with
//! these witnesses. So any other symmetry breaking must use an order that starts with them too.

use std::sync::Arc;

use super::Matrix;
use crate::control::hash::HashMap;
use crate::logic::bounds::Rows;
use crate::translate::lower::Ref;
use crate::translate::symmetry::{ClassId, Partition};

pub(crate) struct Confinement {
    partition: Partition,
    witnesses_in: HashMap<ClassId, usize>,
    /// The confined witnesses, in order, each with its existential.
    pub(crate) order: Vec<(Ref, Arc<Matrix>)>,
}

impl Confinement {
    pub(crate) fn new(partition: Partition) -> Self {
        Self { partition, witnesses_in: HashMap::default(), order: Vec::new() }
    }

    /// The atoms open to the next witness from `domain`. Classes count whole even where the domain
    /// has only part of one, so that the choice treats their atoms alike.
    pub(super) fn candidates(&mut self, domain: &Rows) -> Rows {
        let mut classes: Vec<ClassId> = domain.atoms().iter().map(|&atom| self.partition.class_of(atom)).collect();
        classes.sort_unstable();
        classes.dedup();
        let mut atoms = Vec::new();
        for class in classes {
            let witnesses = self.witnesses_in.entry(class).or_default();
            *witnesses += 1;
            atoms.extend(self.partition.members(class).iter().take(*witnesses));
        }
        Rows::from_unsorted(1, &atoms)
    }
}
