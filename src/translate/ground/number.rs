//! The value of an integer expression, with the range that gives it its width, and sums of them.

use std::collections::VecDeque;
use std::sync::OnceLock;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::matrix::Lits;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::translate::circuit::{Built, Circuit, Halt, Lit};

/// A longer sum is added up, or a chain of sums would copy it again and again.
const LONGEST_SUMMED_TALLY: usize = 512;

/// Invariant: the value lies in `low..=high` whenever the assertions hold.
#[derive(Clone)]
pub(super) struct Number {
    pub(super) low: BigInt,
    pub(super) high: BigInt,
    /// If present, the value is `low` plus how many of these hold. A constant has an empty tally.
    pub(super) tally: Option<Lits>,
    /// Two's complement, least significant first, as wide as the range needs. A tally may have none yet.
    bits: OnceLock<Lits>,
}

/// The bits that two's complement needs for every value in the range.
pub(super) fn width(low: &BigInt, high: &BigInt) -> Built<usize> {
    let needed = |value: &BigInt| 1 + if value.is_negative() { (!value).bits() } else { value.bits() } as usize;
    Some(needed(low).max(needed(high))).filter(|&width| width <= MAX_INTEGER_BITS).ok_or(Halt::TooWide)
}

/// Bit `index` of a two's complement number, whose sign repeats for ever.
pub(super) fn bit(bits: &[Lit], index: usize) -> Lit {
    bits[index.min(bits.len() - 1)]
}

impl Number {
    pub(super) fn constant(value: BigInt) -> Self {
        Self { low: value.clone(), high: value, tally: Some(Lits::new()), bits: OnceLock::new() }
    }

    /// `offset` plus how many of `lits` hold.
    pub(super) fn count(offset: BigInt, lits: impl IntoIterator<Item = Lit>) -> Self {
        let mut certain = 0_usize;
        let tally: Lits = lits
            .into_iter()
            .inspect(|&lit| certain += usize::from(lit == Lit::TRUE))
            .filter(|lit| !lit.is_constant())
            .collect();
        let low = offset + certain;
        Self { high: &low + tally.len(), low, tally: Some(tally), bits: OnceLock::new() }
    }

    /// From two's complement bits, with the range that the constant ones among them leave.
    pub(super) fn from_bits(bits: &[Lit]) -> Built<Self> {
        let extreme = |most: bool| {
            let mut value = BigInt::zero();
            let is_set = |lit: Lit, if_open: bool| if lit.is_constant() { lit == Lit::TRUE } else { if_open };
            let sign = bits.len() - 1;
            (0..sign)
                .rev()
                .filter(|&index| is_set(bits[index], most))
                .for_each(|index| value.set_bit(index as u64, true));
            if is_set(bits[sign], !most) { value - (BigInt::from(1) << sign) } else { value }
        };
        Self::within(bits, extreme(false), extreme(true))
    }

    /// From the low bits of a value known to lie in this range. Missing bits repeat the last.
    pub(super) fn within(bits: &[Lit], low: BigInt, high: BigInt) -> Built<Self> {
        let mut bits: Lits = (0..width(&low, &high)?).map(|index| bit(bits, index)).collect();
        if low == high {
            return Ok(Self::constant(low));
        }
        if let Some(sign) = bits.last_mut().filter(|_| low.is_negative() == high.is_negative()) {
            *sign = Lit::from(low.is_negative());
        }
        // Two neighbouring values differ in their lowest bit.
        let tally = (&low + 1 == high).then(|| Lits::from_slice(&[bits[0].negated_if(low.bit(0))]));
        Ok(Self { low, high, tally, bits: bits.into() })
    }

    pub(super) fn as_constant(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    pub(super) fn bits(&self, circuit: &mut Circuit) -> Built<&[Lit]> {
        if let Some(bits) = self.bits.get() {
            return Ok(bits);
        }
        let mut sum = Sum::default();
        sum.add(self, false, circuit)?;
        let bits = sum.bits(width(&self.low, &self.high)?, circuit)?;
        Ok(self.bits.get_or_init(|| bits))
    }
}

/// A sum of literals, each weighted by a power of two, and a constant.
#[derive(Default)]
pub(super) struct Sum {
    columns: Vec<VecDeque<Lit>>,
    pub(super) constant: BigInt,
}

impl Sum {
    /// Adds or subtracts 2^`column` if `lit` holds. To subtract is to add the negation, less a constant.
    pub(super) fn add_bit(&mut self, lit: Lit, column: usize, subtract: bool) {
        let weight = || BigInt::from(1) << column;
        match (lit, subtract) {
            (Lit::FALSE, _) => {}
            (Lit::TRUE, false) => self.constant += weight(),
            (_, false) => super::slot(&mut self.columns, column).push_back(lit),
            (_, true) => {
                self.constant -= weight();
                self.add_bit(!lit, column, false);
            }
        }
    }

    /// Adds `weight` if `lit` holds.
    pub(super) fn add_weighted(&mut self, lit: Lit, weight: &BigInt) {
        let magnitude = weight.magnitude();
        for column in (0..magnitude.bits()).filter(|&column| magnitude.bit(column)) {
            self.add_bit(lit, column as usize, weight.is_negative());
        }
    }

    pub(super) fn add(&mut self, number: &Number, subtract: bool, circuit: &mut Circuit) -> Built {
        if let Some(tally) = &number.tally {
            if subtract {
                self.constant -= &number.low
            } else {
                self.constant += &number.low
            }
            tally.iter().for_each(|&lit| self.add_bit(lit, 0, subtract));
            return circuit.tick(tally.len());
        }
        let bits = number.bits(circuit)?;
        for (column, &lit) in bits.iter().enumerate() {
            self.add_bit(lit, column, subtract != (column == bits.len() - 1));
        }
        circuit.tick(bits.len())
    }

    /// The total, which must lie in this range. A short one of ones alone stays a tally.
    pub(super) fn total(self, low: BigInt, high: BigInt, circuit: &mut Circuit) -> Built<Number> {
        let width = width(&low, &high)?;
        if self.columns.len() <= 1 && self.columns.iter().all(|ones| ones.len() <= LONGEST_SUMMED_TALLY) {
            return Ok(Number::count(self.constant, self.columns.into_iter().flatten()));
        }
        Number::within(&self.bits(width, circuit)?, low, high)
    }

    /// The low `width` bits of the total, by full adders down each column.
    pub(super) fn bits(mut self, width: usize, circuit: &mut Circuit) -> Built<Lits> {
        self.columns.resize_with(width + 1, VecDeque::new);
        let mut bits = Lits::new();
        for index in 0..width {
            let mut column = std::mem::take(&mut self.columns[index]);
            if self.constant.bit(index as u64) {
                column.push_front(Lit::TRUE);
            }
            while column.len() > 1 {
                circuit.tick(4)?;
                let [a, b, c] = [(); 3].map(|()| column.pop_front().unwrap_or(Lit::FALSE));
                let odd = circuit.xor(a, b);
                column.push_back(circuit.xor(odd, c));
                self.columns[index + 1].push_back(circuit.majority(a, b, c));
            }
            bits.push(column.pop_front().unwrap_or(Lit::FALSE));
        }
        Ok(bits)
    }
}
