//! Sorted tuples in one flat array, so that cost follows the tuples held and not atoms^arity.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::ops::Range;

use smallvec::SmallVec;

use crate::control::sort::sort_by;

/// An atom's position in its universe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AtomId(u32);

impl AtomId {
    /// `index` must lie within a universe, which keeps it below `MAX_ATOMS`.
    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The atoms of one tuple.
pub(crate) type Row = SmallVec<[AtomId; 4]>;

/// Invariant: rows ascend strictly, in lexicographic order, and the arity is at least 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rows {
    arity: usize,
    len: usize,
    atoms: Row,
}

impl Rows {
    pub(crate) fn new(arity: usize) -> Self {
        Self::with_capacity(arity, 0)
    }

    pub(crate) fn with_capacity(arity: usize, rows: usize) -> Self {
        Self { arity, len: 0, atoms: Row::with_capacity(arity * rows) }
    }

    /// From rows laid end to end, in any order and with any repeats.
    pub(crate) fn from_unsorted(arity: usize, atoms: &[AtomId]) -> Self {
        let Ok(rows) = Self::sorted::<Infallible>(arity, atoms, &mut |_| Ok(()));
        rows
    }

    /// Like [`Self::from_unsorted`], and tells `poll` of the work as it goes.
    pub(crate) fn sorted<E>(
        arity: usize,
        atoms: &[AtomId],
        poll: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        if atoms.chunks_exact(arity).is_sorted_by(|a, b| a < b) {
            poll(atoms.len())?;
            return Ok(Self { arity, len: atoms.len() / arity, atoms: Row::from_slice(atoms) });
        }
        let bits = atoms.iter().max().map_or(0, |last| u32::BITS - last.0.leading_zeros()) as usize;
        if bits * arity <= u64::BITS as usize {
            // Rows packed into words sort several times faster than slices do.
            let pack = |row: &[AtomId]| row.iter().fold(0, |word, atom| word << bits | u64::from(atom.0));
            let mut words: Vec<u64> = atoms.chunks_exact(arity).map(pack).collect();
            sort_by(&mut words, &Ord::cmp, poll)?;
            words.dedup();
            let unpack =
                |word: u64| (0..arity).rev().map(move |place| AtomId((word >> (place * bits) & !(!0 << bits)) as u32));
            return Ok(Self { arity, len: words.len(), atoms: words.into_iter().flat_map(unpack).collect() });
        }
        let mut rows: Vec<&[AtomId]> = atoms.chunks_exact(arity).collect();
        sort_by(&mut rows, &Ord::cmp, poll)?;
        rows.dedup();
        Ok(Self::from_sorted(arity, rows))
    }

    pub(crate) fn from_sorted(arity: usize, rows: impl IntoIterator<Item = impl AsRef<[AtomId]>>) -> Self {
        let mut all = Self::new(arity);
        rows.into_iter().for_each(|row| all.push(row.as_ref(), &[]));
        all
    }

    /// Appends the row `head` + `tail`, which must come after every row so far.
    #[inline]
    pub(crate) fn push(&mut self, head: &[AtomId], tail: &[AtomId]) {
        // Rows are a few atoms long, so a loop beats a call to `memcpy`.
        head.iter().chain(tail).for_each(|&atom| self.atoms.push(atom));
        self.len += 1;
        debug_assert!(self.atoms.len() == self.len * self.arity);
        debug_assert!(self.len < 2 || self.row(self.len - 2) < self.row(self.len - 1));
    }

    pub(crate) fn arity(&self) -> usize {
        self.arity
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn row(&self, index: usize) -> &[AtomId] {
        &self.atoms[index * self.arity..][..self.arity]
    }

    pub(crate) fn iter(&self) -> std::slice::ChunksExact<'_, AtomId> {
        self.atoms.chunks_exact(self.arity)
    }

    /// All rows end to end.
    pub(crate) fn atoms(&self) -> &[AtomId] {
        &self.atoms
    }

    /// The first index in `within` whose row is not `before` the place sought.
    #[inline]
    fn partition_point(&self, within: Range<usize>, before: impl Fn(&[AtomId]) -> bool) -> usize {
        let (mut low, mut high, atoms) = (within.start, within.end, self.atoms());
        while low < high {
            let middle = low.midpoint(high);
            if before(&atoms[middle * self.arity..][..self.arity]) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    pub(crate) fn position(&self, row: &[AtomId]) -> Option<usize> {
        self.position_from(&mut 0, row)
    }

    /// Like [`Self::position`], and quick when successive calls ask for nearby rows in order.
    #[inline]
    pub(crate) fn position_from(&self, cursor: &mut usize, row: &[AtomId]) -> Option<usize> {
        let found = |index: &usize| *index < self.len && self.row(*index).iter().eq(row);
        let near = [*cursor + 1, *cursor].into_iter().find(found);
        *cursor = near.unwrap_or_else(|| self.partition_point(0..self.len, |other| other < row));
        near.or(Some(*cursor).filter(found))
    }

    pub(crate) fn contains(&self, row: &[AtomId]) -> bool {
        self.position(row).is_some()
    }

    /// The indices of the rows whose first atom is `atom`.
    #[inline]
    pub(crate) fn starting_with(&self, atom: AtomId) -> Range<usize> {
        let start = self.partition_point(0..self.len, |row| row[0] < atom);
        start..self.partition_point(start..self.len, |row| row[0] == atom)
    }

    /// The rows of both in order, each with its index in either.
    #[inline]
    pub(crate) fn merge<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a [AtomId], Option<usize>, Option<usize>)> {
        let (mut left, mut right) = (self.iter().enumerate().peekable(), other.iter().enumerate().peekable());
        std::iter::from_fn(move || {
            let order = match (left.peek(), right.peek()) {
                (Some((_, mine)), Some((_, theirs))) => mine.cmp(theirs),
                (Some(_), None) => Ordering::Less,
                _ => Ordering::Greater,
            };
            let (mine, theirs) = (left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge()));
            Some((mine.or(theirs)?.1, mine.map(|(index, _)| index), theirs.map(|(index, _)| index)))
        })
    }

    /// The rows of either for which `keep(in self, in other)` holds.
    pub(crate) fn combine(&self, other: &Self, keep: impl Fn(bool, bool) -> bool) -> Self {
        let kept = self.merge(other).filter(|(_, left, right)| keep(left.is_some(), right.is_some()));
        Self::from_sorted(self.arity, kept.map(|(row, ..)| row))
    }

    pub(crate) fn filter(&self, mut keep: impl FnMut(&[AtomId]) -> bool) -> Self {
        Self::from_sorted(self.arity, self.iter().filter(|row| keep(row)))
    }

    pub(crate) fn product(&self, other: &Self) -> Self {
        let mut product = Self::with_capacity(self.arity + other.arity, self.len * other.len);
        for head in self.iter() {
            other.iter().for_each(|tail| product.push(head, tail));
        }
        product
    }

    /// The same tuples with every atom replaced by its image.
    pub(crate) fn renamed(&self, image: impl Fn(AtomId) -> AtomId) -> Self {
        Self::from_unsorted(self.arity, &self.atoms.iter().map(|&atom| image(atom)).collect::<Vec<_>>())
    }
}
