//! The join of two matrices, in time that follows the tuples that match.
//!
//! Each result cell is one gate over all its matching pairs. Where one side is known to offer at
//! most one tuple, that gate is a multiplexer, whose clauses need no auxiliary variable.

use std::ops::Range;
use std::sync::atomic::Ordering;

use super::matrix::{Matrix, afford};
use super::slot;
use crate::logic::bounds::AtomId;
use crate::translate::circuit::{Built, Circuit, Lit, Shape};
use crate::translate::technique::Technique;

/// Shorter matrices are scanned faster than they are indexed.
const LEAST_INDEXED: usize = 64;

/// Pairs of literals gathered by a small key. All buckets are empty between uses.
#[derive(Default)]
pub(super) struct Buckets {
    pairs: Vec<Vec<(Lit, Lit)>>,
    /// Each key in use, with a row of the right operand that has it.
    used: Vec<(usize, usize)>,
}

/// The tuples of `relation` that start with `atom`, less that column.
fn row_of(atom: AtomId, relation: &Matrix) -> Matrix {
    let rows = relation.rows.starting_with(atom);
    let mut image = Matrix::with_capacity(relation.arity() - 1, rows.len());
    rows.for_each(|index| image.push(&relation.rows.row(index)[1..], &[], relation.lits[index]));
    image.known_lone(relation.lone)
}

/// The ascending indices of the rows of `left` whose last atom starts a row of `right`, where an
/// index finds them faster than a scan.
fn matching_rows(left: &Matrix, right: &Matrix, circuit: &mut Circuit) -> Built<Option<Vec<u32>>> {
    let selective = left.arity() > 1 && left.len() >= LEAST_INDEXED && right.len() * 8 <= left.len();
    if !selective || !left.scanned_by_last.swap(true, Ordering::Relaxed) {
        return Ok(None);
    }
    let last = |index: &u32| left.rows.row(*index as usize)[left.arity() - 1];
    let mut order = Vec::from_iter(0..left.by_last.get().map_or(left.len() as u32, |_| 0));
    circuit.sort_by_key(&mut order, last)?;
    let by_last = left.by_last.get_or_init(|| order);
    let (mut matching, mut previous) = (Vec::new(), None);
    for atom in right.rows.iter().map(|row| row[0]).filter(|&atom| previous.replace(atom) != Some(atom)) {
        let start = by_last.partition_point(|index| last(index) < atom);
        matching.extend(by_last[start..].iter().take_while(|index| last(index) == atom));
    }
    circuit.sort_by_key(&mut matching, |&index| index)?;
    Ok(Some(matching))
}

pub(super) fn join(left: &Matrix, right: &Matrix, buckets: &mut Buckets, circuit: &mut Circuit) -> Built<Matrix> {
    if let Some(atom) = left.as_atom() {
        return Ok(row_of(atom, right));
    }
    let mut joined = Matrix::empty(left.arity() + right.arity() - 2);
    if left.is_empty() || right.is_empty() {
        return Ok(joined);
    }
    let matching = matching_rows(left, right, circuit)?;
    let count = matching.as_ref().map_or(left.len(), Vec::len);
    let index_at = |position: usize| matching.as_ref().map_or(position, |matching| matching[position] as usize);
    let split = |position: usize| {
        let (head, last) = left.rows.row(index_at(position)).split_at(left.arity() - 1);
        (head, last[0], left.lits[index_at(position)])
    };
    if let Some(atom) = right.as_atom() {
        circuit.tick(count)?;
        (0..count).map(split).filter(|entry| entry.1 == atom).for_each(|(head, _, lit)| joined.push(head, &[], lit));
        return Ok(joined.known_lone(left.lone));
    }

    let keys = TailKeys::new(right, (0..count).map(|position| split(position).1), circuit)?;
    let (left_is_lone, right_is_lone) = (left.is_lone(circuit), right.is_lone(circuit));
    // Whether each tuple of the left operand has at most one image.
    let mut single_images = left_is_lone;
    let (mut position, mut selectors) = (0, Vec::new());
    while position < count {
        let (head, ..) = split(position);
        selectors.clear();
        while let Some((_, atom, lit)) =
            (position < count).then(|| split(position)).filter(|entry| entry.0.iter().eq(head))
        {
            let rows = right.rows.starting_with(atom);
            circuit.tick(1 + rows.len())?;
            position += 1;
            if !rows.is_empty() {
                selectors.push(lit);
                single_images = single_images && (right_is_lone || circuit.exclusive(&right.lits[rows.clone()]));
                buckets.gather(lit, right, rows, &keys);
            }
        }
        let left_selects = selectors.len() > 1 && (left_is_lone || circuit.exclusive(&selectors));
        let selects =
            (left_selects || right_is_lone && selectors.len() > 1) && circuit.switchboard.fire(Technique::LoneSets);
        buckets.used.sort_unstable();
        for (key, row) in buckets.used.drain(..) {
            let pairs = &mut buckets.pairs[key];
            if selects && !left_selects {
                pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
            }
            let lit = circuit.pairs(if selects { Shape::Select } else { Shape::Products }, pairs);
            joined.push(head, &right.rows.row(row)[1..], lit);
            circuit.tick(pairs.len())?;
            pairs.clear();
        }
        afford(circuit, joined.arity(), joined.len(), true)?;
    }
    Ok(joined.known_lone(single_images || right_is_lone && left.arity() == 1))
}

impl Buckets {
    #[inline]
    fn gather(&mut self, lit: Lit, right: &Matrix, rows: Range<usize>, keys: &TailKeys) {
        for row in rows {
            let key = keys.of(right, row);
            let pairs = slot(&mut self.pairs, key);
            if pairs.is_empty() {
                self.used.push((key, row));
            }
            // A pair of constants settles the cell, and the rest need not be kept.
            if pairs.last() != Some(&(Lit::TRUE, Lit::TRUE)) {
                pairs.push((lit, right.lits[row]));
            }
        }
    }
}

/// Small numbers that ascend with the rows' tails: all atoms but the first.
enum TailKeys {
    /// The tail is empty, or is one atom and so its own key.
    Direct,
    /// For each row that the join can reach, ascending, the rank of its tail.
    Ranked(Vec<(u32, u32)>),
    /// The rank of every row's tail.
    Dense(Vec<u32>),
}

impl TailKeys {
    fn new(right: &Matrix, first_atoms: impl Iterator<Item = AtomId>, circuit: &mut Circuit) -> Built<Self> {
        if right.arity() <= 2 {
            return Ok(Self::Direct);
        }
        let mut atoms: Vec<AtomId> = first_atoms.collect();
        circuit.sort_by_key(&mut atoms, |&atom| atom)?;
        atoms.dedup();
        let mut rows: Vec<u32> =
            atoms.iter().flat_map(|&atom| right.rows.starting_with(atom)).map(|row| row as u32).collect();
        let tail = |row: &u32| &right.rows.row(*row as usize)[1..];
        circuit.sort_by_key(&mut rows, tail)?;
        let ranks = rows
            .chunk_by(|a, b| tail(a) == tail(b))
            .zip(0..)
            .flat_map(|(same, rank)| same.iter().map(move |&row| (row, rank)));
        if rows.len() * 16 >= right.len() {
            let mut dense = vec![0; right.len()];
            ranks.for_each(|(row, rank)| dense[row as usize] = rank);
            return Ok(Self::Dense(dense));
        }
        let mut ranked: Vec<_> = ranks.collect();
        circuit.sort_by_key(&mut ranked, |&(row, _)| row)?;
        Ok(Self::Ranked(ranked))
    }

    #[inline]
    fn of(&self, right: &Matrix, row: usize) -> usize {
        match self {
            Self::Direct => right.rows.row(row).get(1).map_or(0, |atom| atom.index()),
            Self::Ranked(ranked) => ranked[ranked.partition_point(|entry| (entry.0 as usize) < row)].1 as usize,
            Self::Dense(ranks) => ranks[row] as usize,
        }
    }
}
