//! Classes of atoms within which any permutation leaves every given tuple set as it is.
//!
//! Hashes only propose how to split a class. Counting confirms the result, so it is never wrong.

use smallvec::SmallVec;

use crate::control::hash::{HashMap, HashSet, hash_of, hash_words};
use crate::control::{Interrupted, Pulse};
use crate::logic::bounds::{AtomId, Bounds, Rows};
use crate::translate::lower::{Arena, RelationId};

/// Times that an irregular set may split classes by signature. A class that it still treats unevenly is dissolved.
const ROUNDS: usize = 3;

const ROWS_BETWEEN_BEATS: usize = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId(u32);

/// For each column, its atom's class and the first column with that same atom.
type Pattern = SmallVec<[(ClassId, u32); 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Partition {
    class_of: Vec<ClassId>,
    sizes: Vec<u32>,
    /// The atoms by class, then ascending. Kept up to date by `regroup`.
    grouped: Vec<AtomId>,
    starts: Vec<u32>,
}

impl Partition {
    /// All atoms in one class.
    pub(crate) fn whole(atoms: usize) -> Self {
        let mut whole = Self {
            class_of: vec![ClassId(0); atoms],
            sizes: vec![atoms as u32],
            grouped: Vec::new(),
            starts: Vec::new(),
        };
        whole.regroup();
        whole
    }

    /// The symmetries of the formulas in `arena`, and of the bounds on the relations that `matters`.
    pub(crate) fn of(
        arena: &Arena,
        bounds: &Bounds,
        matters: impl Fn(RelationId) -> bool,
        pulse: &mut Pulse,
    ) -> Result<Self, Interrupted> {
        let mut partition = Self::whole(bounds.universe().size());
        let relations = (0..bounds.relations.len()).map(RelationId).filter(|&relation| matters(relation));
        partition.respect(bounds, relations, arena.constants.iter(), arena.reads_ties, pulse)?;
        Ok(partition)
    }

    /// Splits classes until they preserve these relations' bounds, these sets, and maybe the ties.
    pub(crate) fn respect<'a>(
        &mut self,
        bounds: &'a Bounds,
        relations: impl Iterator<Item = RelationId>,
        sets: impl Iterator<Item = &'a Rows>,
        ties: bool,
        pulse: &mut Pulse,
    ) -> Result<(), Interrupted> {
        if ties {
            let tied = Rows::from_unsorted(1, &Vec::from_iter(bounds.integers.values().copied()));
            self.split(tied.atoms().iter().map(|&atom| (atom, atom.index() as u64)));
        }
        let bounds = relations.map(|relation| &bounds.relations[relation.0]);
        let sets: Vec<&Rows> = bounds
            .flat_map(|bound| [&bound.upper, &bound.lower].into_iter().take(2 - usize::from(bound.is_exact())))
            .map(|set| set.rows())
            .chain(sets)
            .collect();
        // Products go first: they are cheap, and leave the irregular sets less to tell apart.
        let mut seen = vec![usize::MAX; self.class_of.len()];
        let mut stamps = 0..;
        let mut irregular = Vec::new();
        let result = sets.into_iter().try_for_each(|rows| {
            self.split_by_product(rows, &mut seen, &mut stamps, pulse)
                .map(|done| irregular.extend((!done).then_some(rows)))
        });
        let mut signatures = vec![0; if irregular.is_empty() { 0 } else { self.class_of.len() }];
        let result = result
            .and_then(|()| irregular.iter().try_for_each(|rows| self.split_by_irregular(rows, &mut signatures, pulse)));
        self.regroup();
        result
    }

    /// Makes each of `atoms` a class of its own.
    pub(crate) fn isolate(&mut self, atoms: impl IntoIterator<Item = AtomId>) {
        self.split(atoms.into_iter().map(|atom| (atom, atom.index() as u64)));
        self.regroup();
    }

    pub(crate) fn class_of(&self, atom: AtomId) -> ClassId {
        self.class_of[atom.index()]
    }

    pub(crate) fn members(&self, class: ClassId) -> &[AtomId] {
        &self.grouped[self.starts[class.0 as usize] as usize..][..self.sizes[class.0 as usize] as usize]
    }

    /// The classes of two or more atoms, by their first atom.
    pub(crate) fn symmetric_classes(&self) -> impl Iterator<Item = &[AtomId]> {
        (0..self.sizes.len() as u32).map(|class| self.members(ClassId(class))).filter(|members| members.len() > 1)
    }

    fn is_alone(&self, atom: AtomId) -> bool {
        self.sizes[self.class_of(atom).0 as usize] == 1
    }

    /// Moves each listed atom to a new class, along with those of its class that have its key.
    /// Says whether there are more classes now.
    fn split(&mut self, keyed: impl Iterator<Item = (AtomId, u64)>) -> bool {
        let mut new_classes = HashMap::default();
        let (mut latest, mut emptied) = (None, 0);
        for (atom, key) in keyed {
            let old = self.class_of(atom);
            let new = match latest {
                Some((same, new)) if same == (old, key) => new,
                _ => *new_classes.entry((old, key)).or_insert_with(|| {
                    self.sizes.push(0);
                    ClassId(self.sizes.len() as u32 - 1)
                }),
            };
            latest = Some(((old, key), new));
            self.sizes[old.0 as usize] -= 1;
            self.sizes[new.0 as usize] += 1;
            self.class_of[atom.index()] = new;
            emptied += usize::from(self.sizes[old.0 as usize] == 0);
        }
        new_classes.len() > emptied
    }

    /// Renumbers the classes by their first atom, and lists their members.
    fn regroup(&mut self) {
        let (mut renamed, mut sizes) = (vec![None; self.sizes.len()], Vec::new());
        for class in &mut self.class_of {
            *class = *renamed[class.0 as usize].get_or_insert_with(|| {
                sizes.push(self.sizes[class.0 as usize]);
                ClassId(sizes.len() as u32 - 1)
            });
        }
        self.sizes = sizes;
        self.starts = self.sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect();
        self.grouped.resize(self.class_of.len(), AtomId::new(0));
        let mut next = self.starts.clone();
        for (atom, class) in self.class_of.iter().enumerate() {
            self.grouped[next[class.0 as usize] as usize] = AtomId::new(atom);
            next[class.0 as usize] += 1;
        }
    }

    /// Splits by each column if `rows` is the product of its columns, and says whether it is.
    fn split_by_product(
        &mut self,
        rows: &Rows,
        seen: &mut [usize],
        stamps: &mut impl Iterator<Item = usize>,
        pulse: &mut Pulse,
    ) -> Result<bool, Interrupted> {
        let mut columns = SmallVec::<[SmallVec<[AtomId; 32]>; 3]>::from_elem(SmallVec::new(), rows.arity());
        for ((column, atoms), stamp) in columns.iter_mut().enumerate().zip(stamps) {
            for run in rows.atoms().chunks(ROWS_BETWEEN_BEATS * rows.arity()) {
                pulse.beat(run.len())?;
                let met = run.chunks_exact(rows.arity()).map(|row| row[column]);
                atoms.extend(met.filter(|atom| std::mem::replace(&mut seen[atom.index()], stamp) != stamp));
            }
        }
        let is_product =
            columns.iter().try_fold(1_usize, |size, column| size.checked_mul(column.len())) == Some(rows.len());
        for column in columns.iter().filter(|_| is_product) {
            self.split(column.iter().map(|&atom| (atom, 0)));
        }
        Ok(is_product)
    }

    /// `signatures` has a zero for each atom, and is left so.
    fn split_by_irregular(
        &mut self,
        rows: &Rows,
        signatures: &mut [u64],
        pulse: &mut Pulse,
    ) -> Result<(), Interrupted> {
        for _ in 0..ROUNDS {
            let mut signed = Vec::new();
            for row in rows.iter() {
                pulse.beat(row.len())?;
                for &atom in row.iter().filter(|&&atom| !self.is_alone(atom)) {
                    let signature = &mut signatures[atom.index()];
                    signed.extend((*signature == 0).then_some(atom));
                    *signature = signature.wrapping_add(self.view_from(atom, row)).max(1);
                }
            }
            if !self.split(signed.into_iter().map(|atom| (atom, std::mem::take(&mut signatures[atom.index()])))) {
                break;
            }
        }
        let broken = self.broken_classes(rows, pulse)?;
        if !broken.is_empty() {
            pulse.beat(self.class_of.len())?;
            let atoms = Vec::from_iter(
                (0..self.class_of.len()).map(AtomId::new).filter(|&atom| broken.contains(&self.class_of(atom))),
            );
            self.split(atoms.into_iter().map(|atom| (atom, atom.index() as u64)));
        }
        Ok(())
    }

    /// A hash of `row` as `atom` sees it, which is the same for any atom that can take its place.
    fn view_from(&self, atom: AtomId, row: &[AtomId]) -> u64 {
        let word = |&other: &AtomId| match other {
            _ if other == atom => 1,
            _ if self.class_of(other) == self.class_of(atom) => 2,
            _ => other.index() as u32 + 3,
        };
        // Hashed twice, because sums of a linear hash collide.
        hash_of(hash_words(row.iter().map(word)))
    }

    /// The classes that take part in a pattern of which `rows` holds some tuples but not all.
    fn broken_classes(&self, rows: &Rows, pulse: &mut Pulse) -> Result<HashSet<ClassId>, Interrupted> {
        let mut counts = HashMap::<Pattern, usize>::default();
        for row in rows.iter().filter(|row| !row.iter().all(|&atom| self.is_alone(atom))) {
            pulse.beat(row.len())?;
            let first = |atom: AtomId| row.iter().take_while(|&&other| other != atom).count() as u32;
            *counts.entry(row.iter().map(|&atom| (self.class_of(atom), first(atom))).collect()).or_default() += 1;
        }
        let mut broken = HashSet::default();
        for (pattern, count) in counts {
            let distinct: Pattern = pattern
                .iter()
                .zip(0..)
                .filter(|&(&(_, first), column)| first == column)
                .map(|(&entry, _)| entry)
                .collect();
            let choices = distinct.iter().enumerate().map(|(index, &(class, _))| {
                self.sizes[class.0 as usize] as usize
                    - distinct[..index].iter().filter(|earlier| earlier.0 == class).count()
            });
            if choices.fold(1, usize::saturating_mul) != count {
                broken.extend(distinct.iter().map(|&(class, _)| class));
            }
        }
        Ok(broken)
    }
}
