//! The value of an expression: the tuples that it may hold, each with the literal that says it does.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use smallvec::SmallVec;

use crate::logic::bounds::{AtomId, Rows};
use crate::translate::circuit::{Built, Circuit, Lit};

pub(crate) type Lits = SmallVec<[Lit; 8]>;

/// Invariant: one literal for each row, and none is false. A constant tuple has the literal true.
pub(crate) struct Matrix {
    pub(crate) rows: Rows,
    pub(crate) lits: Lits,
    /// Whether the assertions are known to let at most one tuple be present.
    pub(super) lone: bool,
    /// The rows' indices ordered by last atom, built for the second join that wants them.
    pub(super) by_last: OnceLock<Vec<u32>>,
    pub(super) scanned_by_last: AtomicBool,
}

/// Matrices in use are not added up, so each must leave room for this many of its size.
const MATRICES_IN_USE: usize = 8;

/// Fails unless a matrix of this shape fits the budget, with a gate for each entry unless it is constant.
pub(super) fn afford(circuit: &Circuit, arity: usize, entries: usize, constant: bool) -> Built {
    circuit.afford(entries.saturating_mul(MATRICES_IN_USE * (arity + 1) * size_of::<Lit>()))?;
    circuit.afford_gates(if constant { 0 } else { entries })
}

impl Matrix {
    pub(super) fn new(rows: Rows, lits: Lits) -> Self {
        Self { rows, lits, lone: false, by_last: OnceLock::new(), scanned_by_last: AtomicBool::new(false) }
    }

    pub(super) fn empty(arity: usize) -> Self {
        Self::with_capacity(arity, 0)
    }

    pub(super) fn with_capacity(arity: usize, entries: usize) -> Self {
        Self::new(Rows::with_capacity(arity, entries), Lits::with_capacity(entries))
    }

    pub(super) fn constant(rows: Rows) -> Self {
        let lits = Lits::from_elem(Lit::TRUE, rows.len());
        Self::new(rows, lits)
    }

    pub(super) fn single(row: &[AtomId]) -> Self {
        Self::constant(Rows::from_sorted(row.len(), [row]))
    }

    /// From rows laid end to end in any order. A row given twice is there if either literal holds.
    pub(super) fn from_unsorted(arity: usize, atoms: &[AtomId], lits: &[Lit], circuit: &mut Circuit) -> Built<Self> {
        let row = |index: &u32| &atoms[*index as usize * arity..][..arity];
        let mut order: Vec<u32> = (0..lits.len() as u32).collect();
        circuit.sort_by_key(&mut order, row)?;
        let mut matrix = Self::with_capacity(arity, lits.len());
        for same in order.chunk_by(|a, b| row(a) == row(b)) {
            circuit.tick(same.len())?;
            let lit = match same {
                [only] => lits[*only as usize],
                _ => circuit.or(same.iter().map(|&index| lits[index as usize])),
            };
            matrix.push(row(&same[0]), &[], lit);
        }
        Ok(matrix)
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn arity(&self) -> usize {
        self.rows.arity()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[AtomId], Lit)> {
        self.rows.iter().zip(self.lits.iter().copied())
    }

    pub(crate) fn get(&self, row: &[AtomId]) -> Lit {
        self.lit(self.rows.position(row))
    }

    /// The literal of each of `rows`.
    pub(crate) fn at(&self, rows: &Rows) -> impl Iterator<Item = Lit> {
        let mut cursor = 0;
        rows.iter().map(move |row| self.lit(self.rows.position_from(&mut cursor, row)))
    }

    #[inline]
    pub(super) fn lit(&self, index: Option<usize>) -> Lit {
        index.map_or(Lit::FALSE, |index| self.lits[index])
    }

    /// Appends the tuple `head` + `tail`, which must come last in order, unless it cannot be there.
    #[inline]
    pub(super) fn push(&mut self, head: &[AtomId], tail: &[AtomId], lit: Lit) {
        if lit != Lit::FALSE {
            self.rows.push(head, tail);
            self.lits.push(lit);
        }
    }

    /// The atom, if this is a constant set of one.
    #[inline]
    pub(super) fn as_atom(&self) -> Option<AtomId> {
        (self.rows.atoms().len() == 1 && self.lits[0] == Lit::TRUE).then(|| self.rows.atoms()[0])
    }

    pub(super) fn is_constant(&self) -> bool {
        self.lits.iter().all(|&lit| lit == Lit::TRUE)
    }

    #[inline]
    pub(super) fn is_lone(&self, circuit: &Circuit) -> bool {
        self.lone || circuit.exclusive(&self.lits)
    }

    pub(super) fn known_lone(self, lone: bool) -> Self {
        Self { lone, ..self }
    }

    /// The same rows with new literals, given each one's index and old literal.
    pub(super) fn map(&self, mut new: impl FnMut(usize, Lit) -> Lit) -> Self {
        let mut mapped = Self::with_capacity(self.arity(), self.len());
        self.iter().enumerate().for_each(|(index, (row, lit))| mapped.push(row, &[], new(index, lit)));
        mapped
    }

    /// The rows of either, each with the literal that `gate` makes of its two.
    pub(super) fn combine(
        &self,
        other: &Self,
        circuit: &mut Circuit,
        mut gate: impl FnMut(&mut Circuit, Lit, Lit) -> Lit,
    ) -> Built<Self> {
        let mut combined = Self::with_capacity(self.arity(), self.len().max(other.len()));
        for (row, left, right) in self.rows.merge(&other.rows) {
            circuit.tick(1)?;
            combined.push(row, &[], gate(circuit, self.lit(left), other.lit(right)));
        }
        Ok(combined)
    }

    /// The caller has checked the size against the budget.
    pub(super) fn product(&self, other: &Self, circuit: &mut Circuit) -> Built<Self> {
        let mut product = Self::with_capacity(self.arity() + other.arity(), self.len() * other.len());
        for (head, left) in self.iter() {
            for (tail, right) in other.iter() {
                circuit.tick(1)?;
                product.push(head, tail, circuit.and2(left, right));
            }
        }
        Ok(product.known_lone(self.is_lone(circuit) && other.is_lone(circuit)))
    }

    pub(super) fn transpose(&self, circuit: &mut Circuit) -> Built<Self> {
        let atoms: Vec<AtomId> = self.rows.iter().flat_map(|row| [row[1], row[0]]).collect();
        Self::from_unsorted(2, &atoms, &self.lits, circuit)
    }

    pub(super) fn overridden_by(&self, update: &Self, circuit: &mut Circuit) -> Built<Self> {
        let mut updated: Option<(AtomId, Lit)> = None;
        let mut result = Self::with_capacity(self.arity(), self.len());
        for (row, old, new) in self.rows.merge(&update.rows) {
            circuit.tick(1)?;
            let replaced = match updated {
                Some((key, replaced)) if key == row[0] => replaced,
                _ => {
                    updated
                        .insert((row[0], circuit.or(update.lits[update.rows.starting_with(row[0])].iter().copied())))
                        .1
                }
            };
            let kept = circuit.and2(self.lit(old), !replaced);
            result.push(row, &[], circuit.or2(kept, update.lit(new)));
        }
        Ok(result)
    }
}
