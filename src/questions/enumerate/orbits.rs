//! Permutes one instance into all that are isomorphic to it, which is far cheaper than solving for them.
//!
//! The permutations leave the bounds and the formula as they are, so every image is an instance.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use super::ENUMERATING;
use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::control::{Account, Pulse, Reservation};
use crate::engine::Witnesses;
use crate::logic::bounds::{AtomId, Row, Rows};
use crate::logic::syntax::Variable;
use crate::translate::circuit::Lit;
use crate::translate::ground::Matrix;
use crate::translate::symmetry::Partition;

/// The most permutations in use, which bounds the memory that an orbit takes.
const LARGEST_GROUP: usize = 50_000;

/// A member of an orbit is seen, queued, and perhaps blocked before the next call of the back end.
const COPIES: usize = 3;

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

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.0)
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
    account: Account,
    /// For the members of this orbit.
    members: Reservation,
    _generators: Reservation,
}

/// Isolates atoms until the group is small enough, keeping most from the largest classes. An orbit of
/// solutions with this `capacity` may take a quarter of the room in `account`.
pub(super) fn limit_group(partition: &mut Partition, capacity: usize, account: &Account) {
    let member = COPIES * Cells::new(capacity, []).bytes();
    let fits = |order: usize| order <= LARGEST_GROUP && account.open().keep(order.saturating_mul(member));
    let mut classes: Vec<&[AtomId]> = partition.symmetric_classes().collect();
    classes.sort_by_key(|members| std::cmp::Reverse(members.len()));
    let (mut order, mut isolated) = (1, Vec::new());
    for members in classes {
        let mut kept = 1;
        while kept < members.len() && fits(order * (kept + 1)) {
            kept += 1;
            order *= kept;
        }
        isolated.extend(&members[kept..]);
    }
    partition.isolate(isolated);
}

impl Orbits {
    /// `relations` are the matrices of inputs, whose indices lie below `capacity`.
    pub(super) fn new(
        partition: &Partition,
        atoms: usize,
        relations: &[Arc<Matrix>],
        capacity: usize,
        pulse: &mut Pulse,
    ) -> Result<Self> {
        let account = pulse.interrupt.account.clone();
        let mut reservation = account.reserve(ENUMERATING);
        // A swap and a rotation generate every permutation of a class.
        let cycles = partition
            .symmetric_classes()
            .flat_map(|members| [members, &members[..2]].into_iter().take(members.len() - 1));
        let generators = cycles.map(|cycle| {
            reservation.grow((atoms + capacity) * size_of::<u32>())?;
            let mut atoms: Vec<AtomId> = (0..atoms).map(AtomId::new).collect();
            cycle.iter().zip(cycle.iter().cycle().skip(1)).for_each(|(from, &to)| atoms[from.index()] = to);
            let mut cells = vec![0; capacity];
            for matrix in relations {
                for (row, lit) in matrix.iter().filter(|&(_, lit)| lit != Lit::TRUE) {
                    pulse.beat(row.len())?;
                    let image = Row::from_iter(row.iter().map(|atom| atoms[atom.index()]));
                    cells[lit.index()] = if *image == *row { lit } else { matrix.get(&image) }.index() as u32;
                }
            }
            Ok(Generator { atoms, cells })
        });
        Ok(Self {
            generators: generators.collect::<Result<_>>()?,
            capacity,
            chosen: Cells::new(capacity, []),
            seen: HashSet::default(),
            queue: VecDeque::new(),
            members: account.reserve(ENUMERATING),
            account,
            _generators: reservation,
        })
    }

    /// `cells` and all their images.
    pub(super) fn closure(&self, cells: Vec<usize>, pulse: &mut Pulse) -> Result<Cells> {
        let (mut closed, mut pending) = (Cells::new(self.capacity, cells.iter().copied()), cells);
        while let Some(cell) = pending.pop() {
            pulse.beat(self.generators.len())?;
            for image in self.generators.iter().map(|generator| generator.cells[cell] as usize) {
                if !closed.contains(image) {
                    closed.flip(image);
                    pending.push(image);
                }
            }
        }
        Ok(closed)
    }

    /// Says which cells tell solutions apart. The group must map them onto themselves.
    pub(super) fn distinguish_by(&mut self, chosen: Cells) {
        self.chosen = chosen;
    }

    pub(super) fn start(&mut self, seed: Solution) {
        self.seen.clear();
        self.members = self.account.reserve(ENUMERATING);
        self.seen.insert(seed.cells.within(&self.chosen));
        self.queue.push_back(seed);
    }

    /// The next member of the orbit, the seed first.
    pub(super) fn next(&mut self, pulse: &mut Pulse) -> Result<Option<Solution>> {
        let Some(solution) = self.queue.pop_front() else { return Ok(None) };
        let witnesses: usize = solution.witnesses.iter().map(|it| size_of_val(it) + size_of_val(it.1.atoms())).sum();
        for generator in &self.generators {
            pulse.beat(self.capacity + witnesses)?;
            let cells = Cells::new(self.capacity, solution.cells.iter().map(|cell| generator.cells[cell] as usize));
            if self.seen.insert(cells.within(&self.chosen)) {
                self.members.grow(COPIES * cells.bytes() + witnesses)?;
                let renamed = |(variable, rows): &(Variable, Rows)| {
                    (variable.clone(), rows.renamed(|atom| generator.atoms[atom.index()]))
                };
                self.queue.push_back(Solution { cells, witnesses: solution.witnesses.iter().map(renamed).collect() });
            }
        }
        Ok(Some(solution))
    }
}
