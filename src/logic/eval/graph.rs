//! A binary relation as a directed graph, for reachability and cycles.
//!
//! Vertices are the atoms that the relation mentions, numbered in the universe's order.

use std::cell::RefCell;
use std::rc::Rc;

use bitvec::bitvec;

use super::watch::{Fits, Watch};
use crate::control::hash::HashMap;
use crate::logic::bounds::{AtomId, Rows};

/// The answers kept for single sources are forgotten when they hold this many atoms.
const MOST_REMEMBERED: usize = 1 << 24;

pub(super) struct Graph {
    atoms: Vec<AtomId>,
    /// The successors of vertex `v` are `targets[starts[v]..starts[v + 1]]`.
    starts: Vec<usize>,
    targets: Vec<u32>,
    remembered: RefCell<Remembered>,
    watch: Rc<Watch>,
}

#[derive(Default)]
struct Remembered {
    by_source: HashMap<AtomId, Rc<[AtomId]>>,
    atoms: usize,
}

impl Graph {
    pub(super) fn new(pairs: &Rows, watch: &Rc<Watch>) -> Fits<Self> {
        watch.afford(2, pairs.len())?;
        let atoms = watch.sorted(1, pairs.atoms())?.atoms().to_vec();
        let starts = atoms.iter().map(|&atom| watch.beat(1).map(|()| pairs.starting_with(atom).start));
        let starts = starts.chain([Ok(pairs.len())]).collect::<Fits<_>>()?;
        let targets =
            pairs.iter().map(|pair| watch.beat(1).map(|()| atoms.partition_point(|&atom| atom < pair[1]) as u32));
        let targets = targets.collect::<Fits<_>>()?;
        Ok(Self { atoms, starts, targets, remembered: RefCell::default(), watch: watch.clone() })
    }

    pub(super) fn atoms(&self) -> &[AtomId] {
        &self.atoms
    }

    /// The atoms one or more steps from any of `sources`, ascending.
    pub(super) fn reached_from(&self, sources: &[AtomId]) -> Fits<Rc<[AtomId]>> {
        let &[source] = sources else { return self.search(sources) };
        let remembered = &mut *self.remembered.borrow_mut();
        if let Some(reached) = remembered.by_source.get(&source) {
            return Ok(reached.clone());
        }
        if remembered.atoms > MOST_REMEMBERED || self.watch.afford(1, remembered.atoms).is_err() {
            *remembered = Remembered::default();
        }
        let reached = self.search(sources)?;
        remembered.atoms += reached.len();
        remembered.by_source.insert(source, reached.clone());
        Ok(reached)
    }

    /// Removes vertices without predecessors until none is left, which only a cycle prevents.
    pub(super) fn is_acyclic(&self) -> Fits<bool> {
        let mut predecessors = vec![0_usize; self.atoms.len()];
        self.targets.iter().for_each(|&target| predecessors[target as usize] += 1);
        let mut removable: Vec<usize> = (0..self.atoms.len()).filter(|&vertex| predecessors[vertex] == 0).collect();
        while let Some(vertex) = removable.pop() {
            for target in self.successors(vertex)? {
                predecessors[target] -= 1;
                if predecessors[target] == 0 {
                    removable.push(target);
                }
            }
        }
        Ok(predecessors.iter().all(|&left| left == 0))
    }

    fn search(&self, sources: &[AtomId]) -> Fits<Rc<[AtomId]>> {
        let mut pending: Vec<usize> = sources.iter().filter_map(|atom| self.atoms.binary_search(atom).ok()).collect();
        let mut reached = bitvec![0; self.atoms.len()];
        while let Some(vertex) = pending.pop() {
            pending.extend(self.successors(vertex)?.filter(|&target| !reached.replace(target, true)));
        }
        self.watch.beat(self.atoms.len() / 64)?;
        Ok(reached.iter_ones().map(|vertex| self.atoms[vertex]).collect())
    }

    fn successors(&self, vertex: usize) -> Fits<impl Iterator<Item = usize>> {
        let targets = &self.targets[self.starts[vertex]..self.starts[vertex + 1]];
        self.watch.beat(1 + targets.len()).map(|()| targets.iter().map(|&target| target as usize))
    }
}
