//! Permutes one instance into all that are isomorphic to it, which is far cheaper than solving for them.
//!
//! The permutations leave the bounds and the formula as they are, so every image is an instance.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::control::hash::HashSet;
use crate::engine::Witnesses;
use crate::logic::bounds::{AtomId, Row, Rows};
use crate::logic::syntax::Variable;
use crate::translate::circuit::Lit;
use crate::translate::ground::Matrix;
use crate::translate::symmetry::Partition;

/// The most permutations in use, which bounds the memory that an orbit takes.
const LARGEST_GROUP: usize = 50_000;

/// A set of cells, each named by the index of its input.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Cells(SmallVec<[u64; 4]>);

impl Cells {
    pub(super) fn new(capacity: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut words = SmallVec::from_elem(0, capacity.div_ceil(64));
        members.into_iter().for_each(|cell| words[cell / 64] |= 1 << (cell % 64));
        Self(words)
    }

    #[inline]
    pub(super) fn contains(&self, cell: usize) -> bool {
        self.0[cell / 64] >> (cell % 64) & 1 == 1
    }

    pub(super) fn flip(&mut self, cell: usize) {
        self.0[cell / 64] ^= 1 << (cell % 64);
    }

    pub(super) fn within(&self, mask: &Self) -> Self {
        Self(self.0.iter().zip(&mask.0).map(|(word, mask)| word & mask).collect())
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0);
            rests.map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }
}

/// An instance as its true cells, with its witnesses.
#[derive(Clone)]
pub(super) struct Solution {
    pub(super) cells: Cells,
    pub(super) witnesses: Witnesses,
}

struct Generator {
    atoms: Vec<AtomId>,
    cells: Vec<u32>,
}

/// A group of permutations, and the orbit that it is walking.
pub(super) struct Orbits {
    generators: Vec<Generator>,
    capacity: usize,
    /// The cells that tell solutions apart.
    chosen: Cells,
    seen: HashSet<Cells>,
    queue: VecDeque<Solution>,
}

/// Isolates atoms until the group is small enough, keeping most from the largest classes.
pub(super) fn limit_group(partition: &mut Partition) {
    let mut classes: Vec<&[AtomId]> = partition.symmetric_classes().collect();
    classes.sort_by_key(|members| std::cmp::Reverse(members.len()));
    let (mut order, mut isolated) = (1, Vec::new());
    for members in classes {
        let mut kept = 1;
        while kept < members.len() && order * (kept + 1) <= LARGEST_GROUP {
            kept += 1;
            order *= kept;
        }
        isolated.extend(&members[kept..]);
    }
    partition.isolate(isolated);
}

impl Orbits {
    /// `relations` are the matrices of inputs, whose indices lie below `capacity`.
    pub(super) fn new(partition: &Partition, atoms: usize, relations: &[Arc<Matrix>], capacity: usize) -> Self {
        // A swap and a rotation generate every permutation of a class.
        let cycles = partition
            .symmetric_classes()
            .flat_map(|members| [members, &members[..2]].into_iter().take(members.len() - 1));
        let generators = cycles.map(|cycle| {
            let mut atoms: Vec<AtomId> = (0..atoms).map(AtomId::new).collect();
            cycle.iter().zip(cycle.iter().cycle().skip(1)).for_each(|(from, &to)| atoms[from.index()] = to);
            let mut cells = vec![0; capacity];
            for matrix in relations {
                for (row, lit) in matrix.iter().filter(|&(_, lit)| lit != Lit::TRUE) {
                    cells[lit.index()] =
                        matrix.get(&row.iter().map(|atom| atoms[atom.index()]).collect::<Row>()).index() as u32;
                }
            }
            Generator { atoms, cells }
        });
        Self {
            generators: generators.collect(),
            capacity,
            chosen: Cells::new(capacity, []),
            seen: HashSet::default(),
            queue: VecDeque::new(),
        }
    }

    /// `cells` and all their images.
    pub(super) fn closure(&self, cells: Vec<usize>) -> Cells {
        let (mut closed, mut pending) = (Cells::new(self.capacity, []), cells);
        while let Some(cell) = pending.pop() {
            if !closed.contains(cell) {
                closed.flip(cell);
                pending.extend(self.generators.iter().map(|generator| generator.cells[cell] as usize));
            }
        }
        closed
    }

    /// Says which cells tell solutions apart. The group must map them onto themselves.
    pub(super) fn distinguish_by(&mut self, chosen: Cells) {
        self.chosen = chosen;
    }

    pub(super) fn start(&mut self, seed: Solution) {
        self.seen.clear();
        self.seen.insert(seed.cells.within(&self.chosen));
        self.queue.push_back(seed);
    }

    /// The next member of the orbit, the seed first.
    pub(super) fn next(&mut self) -> Option<Solution> {
        let solution = self.queue.pop_front()?;
        for generator in &self.generators {
            let cells = Cells::new(self.capacity, solution.cells.iter().map(|cell| generator.cells[cell] as usize));
            if self.seen.insert(cells.within(&self.chosen)) {
                let renamed = |(variable, rows): &(Variable, Rows)| {
                    (variable.clone(), rows.renamed(|atom| generator.atoms[atom.index()]))
                };
                self.queue.push_back(Solution { cells, witnesses: solution.witnesses.iter().map(renamed).collect() });
            }
        }
        Some(solution)
    }
}
