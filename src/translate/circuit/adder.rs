//! The bits of a sum, by full adders down each column. Exact in both polarities.
//!
//! Of terms that exclude each other at most one adds to a column, so their disjunction stands for them.

use std::collections::VecDeque;

use num_bigint::BigInt;
use num_traits::Signed;
use smallvec::SmallVec;

use super::{Built, Circuit, Lit, Sum};
use crate::control::hash::IndexMap;
use crate::translate::technique::Technique;

/// Literals to add up, by their powers of two, and a constant. Those past the last column are dropped.
pub(crate) struct Columns {
    columns: Vec<VecDeque<Lit>>,
    constant: BigInt,
}

impl Columns {
    pub(crate) fn new(width: usize, constant: BigInt) -> Self {
        Self { columns: vec![VecDeque::new(); width], constant }
    }

    /// Adds or subtracts 2^`column` if `lit` holds. To subtract is to add the negation, less a constant.
    pub(crate) fn add(&mut self, lit: Lit, column: usize, subtract: bool) {
        let (lit, weight) = (lit.negated_if(subtract), || BigInt::from(1) << column);
        if subtract {
            self.constant -= weight();
        }
        match (lit, self.columns.get_mut(column)) {
            (Lit::FALSE, _) | (_, None) => {}
            (Lit::TRUE, _) => self.constant += weight(),
            (_, Some(column)) => column.push_back(lit),
        }
    }

    /// The low bits of the total, one for each column.
    pub(crate) fn bits(self, circuit: &mut Circuit) -> Built<SmallVec<[Lit; 8]>> {
        let (mut bits, mut carries) = (SmallVec::new(), Vec::new());
        for (index, mut column) in self.columns.into_iter().enumerate() {
            column.extend(carries.drain(..));
            if self.constant.bit(index as u64) {
                column.push_front(Lit::TRUE);
            }
            while column.len() > 1 {
                circuit.tick(4)?;
                let [a, b, c] = [(); 3].map(|()| column.pop_front().unwrap_or(Lit::FALSE));
                let odd = circuit.xor(a, b);
                column.push_back(circuit.xor(odd, c));
                carries.push(circuit.majority(a, b, c));
            }
            bits.push(column.pop_front().unwrap_or(Lit::FALSE));
        }
        Ok(bits)
    }
}

impl Circuit {
    /// The low `width` bits of a merged sum, in two's complement.
    pub(crate) fn add_up(&mut self, sum: &Sum, width: usize) -> Built<SmallVec<[Lit; 8]>> {
        let (mut columns, mut exclusive) =
            (Columns::new(width, sum.constant.clone()), IndexMap::<_, Vec<_>>::default());
        for (lit, weight) in sum.terms() {
            let (magnitude, subtract) = (weight.magnitude(), weight.is_negative());
            self.tick(magnitude.bits() as usize)?;
            for column in (0..magnitude.bits() as usize).filter(|&column| magnitude.bit(column as u64)) {
                match self.groups(*lit).next() {
                    Some(group) => exclusive.entry((group, column, subtract)).or_default().push(*lit),
                    None => columns.add(*lit, column, subtract),
                }
            }
        }
        for ((_, column, subtract), lits) in exclusive {
            if lits.len() > 1 {
                self.switchboard.used.insert(Technique::LoneSets);
            }
            columns.add(self.or(lits), column, subtract);
        }
        columns.bits(self)
    }
}
