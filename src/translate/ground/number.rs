//! The value of an integer expression, with the range that gives it its width.
//!
//! What is linear stays a sum of weighted literals, however it was written, and gets bits only on demand.

use std::borrow::Cow;
use std::sync::OnceLock;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::matrix::Lits;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::translate::circuit::{Built, Circuit, Halt, Lit, Sum};

/// A sum of up to this many terms is always copied into the sums that use it.
const FEW_TERMS: usize = 16;

/// Invariant: the value lies in `low..=high` whenever the assertions hold. It has a sum, bits or both.
#[derive(Clone)]
pub(super) struct Number {
    pub(super) low: BigInt,
    pub(super) high: BigInt,
    /// Merged. A constant has one.
    pub(super) sum: Option<Sum>,
    /// How often some term has been copied on its way into the sum.
    pub(super) copies: usize,
    /// Two's complement, least significant first, as wide as the range needs.
    bits: OnceLock<Lits>,
    /// The sum in steps of its weights' common factor, for all the constants that it is compared with.
    steps: OnceLock<Box<Steps>>,
}

/// A value as `least + step * count`.
#[derive(Clone)]
pub(super) struct Steps {
    pub(super) least: BigInt,
    pub(super) step: BigInt,
    pub(super) count: Number,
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
    fn new(low: BigInt, high: BigInt, sum: Option<Sum>) -> Self {
        Self { low, high, sum, copies: 0, bits: OnceLock::new(), steps: OnceLock::new() }
    }

    pub(super) fn constant(value: BigInt) -> Self {
        Self::new(value.clone(), value.clone(), Some(Sum::of(value)))
    }

    pub(super) fn of(sum: Sum) -> Built<Self> {
        let sum = sum.merged();
        let (low, high) = (sum.least(), sum.greatest());
        width(&low, &high).map(|_| Self::new(low, high, Some(sum)))
    }

    /// A sum that is known to lie in this range, and whose terms have been copied so often.
    pub(super) fn of_copied(sum: Sum, low: BigInt, high: BigInt, copies: usize) -> Built<Self> {
        let sum = sum.merged();
        let low = low.max(sum.least());
        // An empty range means that this value is never the one used.
        let high = high.min(sum.greatest()).max(low.clone());
        width(&low, &high)?;
        Ok(if low == high { Self::constant(low) } else { Self { copies, ..Self::new(low, high, Some(sum)) } })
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
        let sum = (&low + 1 == high).then(|| {
            let mut sum = Sum::of(low.clone());
            sum.add(bits[0].negated_if(low.bit(0)), BigInt::one());
            sum
        });
        Ok(Self { bits: bits.into(), ..Self::new(low, high, sum) })
    }

    pub(super) fn as_constant(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    pub(super) fn bits(&self, circuit: &mut Circuit) -> Built<&[Lit]> {
        if let Some(bits) = self.bits.get() {
            return Ok(bits);
        }
        let bits = circuit.add_up(&self.linear(), width(&self.low, &self.high)?)?;
        Ok(self.bits.get_or_init(|| bits))
    }

    /// The number of terms in its sum, if it has one.
    pub(super) fn terms(&self) -> usize {
        self.sum.as_ref().map_or(0, |sum| sum.terms().len())
    }

    /// Its sum, or else that of its bits.
    pub(super) fn linear(&self) -> Cow<'_, Sum> {
        let of_bits = || Cow::Owned(sum_of_bits(self.bits.get().expect("a number without a sum has bits")));
        self.sum.as_ref().map_or_else(of_bits, Cow::Borrowed)
    }

    /// The literals that it counts, if its weights are all 1 or -1, and its value when none holds.
    pub(super) fn tally(&self) -> Option<(BigInt, Lits)> {
        let sum = self.sum.as_ref()?;
        let lits = sum.gains().map(|(lit, weight)| weight.is_one().then_some(lit)).collect::<Option<_>>()?;
        Some((sum.least(), lits))
    }

    pub(super) fn steps(&self) -> Built<&Steps> {
        if let Some(steps) = self.steps.get() {
            return Ok(steps);
        }
        let sum = self.linear();
        let (least, step) = (sum.least(), sum.step());
        let [low, high] = [&self.low, &self.high].map(|end| (end - &least) / &step);
        let count = Self::of_copied(sum.in_steps(&step), low, high, 0)?;
        Ok(self.steps.get_or_init(|| Box::new(Steps { least, step, count })))
    }

    /// Whether its sum has far more terms than it has bits.
    pub(super) fn is_long(&self) -> bool {
        self.terms() > FEW_TERMS && width(&self.low, &self.high).is_ok_and(|width| self.terms() > 2 * width)
    }

    /// The same value as bits alone. The circuit remembers what they add up to.
    pub(super) fn added_up(&self, circuit: &mut Circuit) -> Built<Self> {
        let is_new = self.bits.get().is_none();
        let bits = circuit.arithmetic(|circuit| self.bits(circuit))?;
        if is_new {
            let mut difference = sum_of_bits(bits);
            difference.add_multiple(&self.linear(), &-BigInt::one());
            circuit.ledger.note_identity(difference.merged());
        }
        Self::within(bits, self.low.clone(), self.high.clone())
    }
}

fn sum_of_bits(bits: &[Lit]) -> Sum {
    let mut sum = Sum::default();
    for (index, &lit) in bits.iter().enumerate() {
        sum.add(lit, BigInt::from(if index == bits.len() - 1 { -1 } else { 1 }) << index);
    }
    sum.merged()
}
