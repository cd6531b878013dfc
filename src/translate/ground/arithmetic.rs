//! Exact arithmetic on numbers. Each result is as wide as its range needs.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::comparison::{equal, less};
use super::matrix::Lits;
use super::number::{Number, bit, width};
use crate::control::limits::MAX_INTEGER_BITS;
use crate::translate::circuit::{Built, Circuit, Columns, Halt, Lit, Sum};

fn hull(values: [BigInt; 4]) -> (BigInt, BigInt) {
    let [low, .., high] = {
        let mut values = values;
        values.sort();
        values
    };
    (low, high)
}

fn zero() -> Number {
    Number::constant(BigInt::zero())
}

/// Adds up numbers, each subtracted if its flag is set.
pub(super) fn sum<'a>(terms: impl IntoIterator<Item = (&'a Number, bool)>, circuit: &mut Circuit) -> Built<Number> {
    let (mut total, mut low, mut high, mut copies) = (Sum::default(), BigInt::zero(), BigInt::zero(), 0);
    for (term, subtract) in terms {
        let linear = term.linear();
        circuit.tick(linear.terms().len())?;
        total.add_multiple(&linear, &BigInt::from(if subtract { -1 } else { 1 }));
        circuit.afford_gates(total.terms().len())?;
        (low, high) =
            if subtract { (low - &term.high, high - &term.low) } else { (low + &term.low, high + &term.high) };
        copies = copies.max(term.copies + 1);
    }
    Number::of_copied(total, low, high, copies)
}

/// `number` if `condition` holds and else the constant `otherwise`, as a sum with the condition in every term.
fn guarded(condition: Lit, number: &Number, otherwise: &BigInt, circuit: &mut Circuit) -> Built<Number> {
    let (linear, mut sum) = (number.linear(), Sum::of(otherwise.clone()));
    sum.add(condition, linear.least() - otherwise);
    for (lit, weight) in linear.gains() {
        circuit.tick(1)?;
        sum.add(circuit.and2(condition, lit), weight);
    }
    Number::of_copied(sum, otherwise.min(&number.low).clone(), otherwise.max(&number.high).clone(), number.copies + 2)
}

pub(super) fn choose(condition: Lit, then: &Number, otherwise: &Number, circuit: &mut Circuit) -> Built<Number> {
    if condition.is_constant() {
        return Ok(if condition == Lit::TRUE { then } else { otherwise }.clone());
    }
    for (condition, number, other) in [(condition, then, otherwise), (!condition, otherwise, then)] {
        // A chain of choices between constants is a table, whose bits are cheaper than its sum.
        if let Some(other) = other.as_constant()
            && number.sum.is_some()
            && (number.terms() != 1 || other.is_zero())
        {
            return guarded(condition, number, other, circuit);
        }
    }
    let (low, high) = ((&then.low).min(&otherwise.low).clone(), (&then.high).max(&otherwise.high).clone());
    let (then, otherwise) = (then.bits(circuit)?, otherwise.bits(circuit)?);
    let bits: Lits =
        (0..width(&low, &high)?).map(|index| circuit.ite(condition, bit(then, index), bit(otherwise, index))).collect();
    circuit.tick(bits.len())?;
    Number::within(&bits, low, high)
}

fn is_negative(number: &Number, circuit: &mut Circuit) -> Built<Lit> {
    less(number, &zero(), circuit)
}

fn negated_if(condition: Lit, number: &Number, circuit: &mut Circuit) -> Built<Number> {
    if condition == Lit::FALSE {
        return Ok(number.clone());
    }
    choose(condition, &sum([(number, true)], circuit)?, number, circuit)
}

/// The same value, known to lie in this range too.
fn narrowed(number: &Number, low: BigInt, high: BigInt, circuit: &mut Circuit) -> Built<Number> {
    let (low, high) = (low.max(number.low.clone()), high.min(number.high.clone()));
    // An empty range means that this value is never the one used.
    Number::within(number.bits(circuit)?, low.clone(), high.max(low))
}

pub(super) fn abs(number: &Number, circuit: &mut Circuit) -> Built<Number> {
    let magnitude = negated_if(is_negative(number, circuit)?, number, circuit)?;
    if magnitude.low.is_negative() {
        narrowed(&magnitude, BigInt::zero(), magnitude.high.clone(), circuit)
    } else {
        Ok(magnitude)
    }
}

pub(super) fn multiply(left: &Number, right: &Number, circuit: &mut Circuit) -> Built<Number> {
    let (low, high) =
        hull([&left.low * &right.low, &left.low * &right.high, &left.high * &right.low, &left.high * &right.high]);
    let width = width(&low, &high)?;
    for (number, other) in [(left, right), (right, left)] {
        if let Some(factor) = other.as_constant() {
            let mut multiple = Sum::default();
            multiple.add_multiple(&number.linear(), factor);
            circuit.tick(multiple.terms().len())?;
            return Number::of_copied(multiple, low, high, number.copies + 1);
        }
    }
    let (left, right, mut product) = (left.bits(circuit)?, right.bits(circuit)?, Columns::new(width, BigInt::zero()));
    for (i, &a) in left.iter().enumerate() {
        circuit.tick(right.len())?;
        for (j, &b) in right.iter().enumerate() {
            product.add(circuit.and2(a, b), i + j, (i == left.len() - 1) != (j == right.len() - 1));
        }
    }
    Number::within(&product.bits(circuit)?, low, high)
}

/// The truncated quotient and the remainder, which are 0 and the dividend for a divisor of 0.
pub(super) fn divide(dividend: &Number, divisor: &Number, circuit: &mut Circuit) -> Built<[Number; 2]> {
    match (dividend.as_constant(), divisor.as_constant()) {
        (_, Some(divisor)) if divisor.is_zero() => return Ok([zero(), dividend.clone()]),
        (Some(dividend), Some(divisor)) => return Ok([dividend / divisor, dividend % divisor].map(Number::constant)),
        _ => {}
    }
    let (top, bottom) = (abs(dividend, circuit)?, abs(divisor, circuit)?);
    // Long division of the magnitudes. What it gives for a divisor of 0 is replaced below.
    let (mut quotient, mut remainder) = (Lits::from_slice(&[Lit::FALSE]), zero());
    for &next in top.bits(circuit)?.iter().rev().skip(1) {
        let shifted: Lits = [next].iter().chain(remainder.bits(circuit)?).copied().collect();
        let trial = Number::within(&shifted, BigInt::zero(), 2 * &remainder.high + 1)?;
        let fits = !less(&trial, &bottom, circuit)?;
        let reduced = choose(fits, &sum([(&trial, false), (&bottom, true)], circuit)?, &trial, circuit)?;
        remainder = narrowed(&reduced, BigInt::zero(), &bottom.high - 1, circuit)?;
        quotient.insert(0, fits);
    }
    let quotient = Number::within(&quotient, BigInt::zero(), &top.high / bottom.low.clone().max(1.into()))?;
    let (negative, by_zero) = (is_negative(dividend, circuit)?, equal(divisor, &zero(), circuit)?);
    let signs_differ = is_negative(divisor, circuit).map(|divisor_negative| circuit.xor(negative, divisor_negative))?;
    Ok([
        choose(by_zero, &zero(), &negated_if(signs_differ, &quotient, circuit)?, circuit)?,
        choose(by_zero, dividend, &negated_if(negative, &remainder, circuit)?, circuit)?,
    ])
}

pub(super) fn bitwise(
    left: &Number,
    right: &Number,
    gate: fn(&mut Circuit, Lit, Lit) -> Lit,
    circuit: &mut Circuit,
) -> Built<Number> {
    let (left, right) = (left.bits(circuit)?, right.bits(circuit)?);
    let bits: Lits =
        (0..left.len().max(right.len())).map(|index| gate(circuit, bit(left, index), bit(right, index))).collect();
    circuit.tick(bits.len())?;
    Number::from_bits(&bits)
}

/// A wrap that the range shows to do nothing leaves the number, and so a sum, as it is.
pub(super) fn wrap(number: &Number, to_width: usize, circuit: &mut Circuit) -> Built<Number> {
    if width(&number.low, &number.high)? <= to_width {
        Ok(number.clone())
    } else {
        Number::from_bits(&number.bits(circuit)?[..to_width])
    }
}

/// Shifts left or right, and the other way by a negative amount.
pub(super) fn shift(value: &Number, amount: &Number, left: bool, circuit: &mut Circuit) -> Built<Number> {
    let (reversed, distance) = (is_negative(amount, circuit)?, abs(amount, circuit)?);
    let mut by_at_most = |most: BigInt, left: bool| {
        let distance = narrowed(&distance, BigInt::zero(), most, circuit)?;
        barrel_shift(value, &distance, left, circuit)
    };
    let back = if reversed == Lit::FALSE { zero() } else { by_at_most(-&amount.low, !left)? };
    let forth = if reversed == Lit::TRUE { zero() } else { by_at_most(amount.high.clone(), left)? };
    choose(reversed, &back, &forth, circuit)
}

fn barrel_shift(value: &Number, distance: &Number, left: bool, circuit: &mut Circuit) -> Built<Number> {
    if value.as_constant().is_some_and(Zero::is_zero) {
        return Ok(zero());
    }
    let [least, most] =
        [&distance.low, &distance.high].map(|end| end.to_usize().unwrap_or(usize::MAX).min(MAX_INTEGER_BITS));
    if left && most == MAX_INTEGER_BITS {
        return Err(Halt::TooWide);
    }
    let shifted = |value: &BigInt, by: usize| if left { value << by } else { value >> by };
    let (low, high) = hull([
        shifted(&value.low, least),
        shifted(&value.low, most),
        shifted(&value.high, least),
        shifted(&value.high, most),
    ]);
    let (start, stages) = (value.bits(circuit)?, distance.bits(circuit)?);
    let mut bits: Lits = (0..width(&low, &high)?.max(start.len())).map(|index| bit(start, index)).collect();
    for (stage, &taken) in stages[..stages.len() - 1].iter().enumerate() {
        circuit.tick(bits.len())?;
        let step = 1_usize << stage.min(MAX_INTEGER_BITS.ilog2() as usize);
        let moved = |index: usize| {
            if left { index.checked_sub(step).map_or(Lit::FALSE, |from| bits[from]) } else { bit(&bits, index + step) }
        };
        bits = (0..bits.len()).map(|index| circuit.ite(taken, moved(index), bits[index])).collect();
    }
    Number::within(&bits, low, high)
}
