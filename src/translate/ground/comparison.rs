//! Comparisons of integers: by range if that decides, in unary for small counts, else bit by bit.
//! A sum that is compared with a constant first loses the common factor of its weights.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::matrix::Lits;
use super::number::{Number, Steps, bit};
use crate::translate::circuit::{Built, Circuit, Lit, Sign};
use crate::translate::technique::Technique;

/// A totalizer costs its inputs times its cutoff, and adders take over past this cutoff.
const LARGEST_CUTOFF: usize = 40;
/// A shorter sum is left to the SAT solver.
const FEWEST_NOTED_TERMS: usize = 3;

/// Whether `left - right` has this sign. The circuit remembers what a comparison of sums says.
pub(super) fn compare(left: &Number, right: &Number, sign: Sign, circuit: &mut Circuit) -> Built<Lit> {
    let build = |circuit: &mut Circuit| match (sign, left.as_constant(), right.as_constant()) {
        (Sign::Negative, _, Some(bound)) if left.terms() > 1 => below(left.steps()?, bound, circuit),
        (Sign::Negative, Some(bound), _) if right.terms() > 1 => Ok(!below(right.steps()?, &(bound + 1), circuit)?),
        (Sign::Negative, ..) => less(left, right, circuit),
        (Sign::Zero, _, Some(value)) if left.terms() > 1 => exactly(left.steps()?, value, circuit),
        (Sign::Zero, Some(value), _) if right.terms() > 1 => exactly(right.steps()?, value, circuit),
        (Sign::Zero, ..) => equal(left, right, circuit),
    };
    if left.terms() + right.terms() < FEWEST_NOTED_TERMS {
        return build(circuit);
    }
    let lit = circuit.arithmetic(build)?;
    let mut difference = left.linear().into_owned();
    difference.add_multiple(&right.linear(), &BigInt::from(-1));
    circuit.tick(difference.terms().len())?;
    circuit.note_comparison(lit, difference.merged(), sign);
    Ok(lit)
}

fn below(Steps { least, step, count }: &Steps, bound: &BigInt, circuit: &mut Circuit) -> Built<Lit> {
    less(count, &Number::constant((bound - least).div_ceil(step)), circuit)
}

fn exactly(Steps { least, step, count }: &Steps, value: &BigInt, circuit: &mut Circuit) -> Built<Lit> {
    let (steps, rest) = (value - least).div_rem(step);
    if rest.is_zero() { equal(count, &Number::constant(steps), circuit) } else { Ok(Lit::FALSE) }
}

pub(super) fn less(left: &Number, right: &Number, circuit: &mut Circuit) -> Built<Lit> {
    if left.high < right.low || left.low >= right.high {
        return Ok(Lit::from(left.high < right.low));
    }
    if let Some(lit) = less_in_unary(left, right, circuit)? {
        return Ok(lit);
    }
    let (left, right) = (left.bits(circuit)?, right.bits(circuit)?);
    let width = left.len().max(right.len());
    circuit.tick(width)?;
    Ok((0..width).fold(Lit::FALSE, |less_below, index| {
        let is_sign = index == width - 1;
        circuit.majority(bit(left, index).negated_if(!is_sign), bit(right, index).negated_if(is_sign), less_below)
    }))
}

pub(super) fn equal(left: &Number, right: &Number, circuit: &mut Circuit) -> Built<Lit> {
    if left.high < right.low || right.high < left.low {
        return Ok(Lit::FALSE);
    }
    if left.as_constant().and(right.as_constant()).is_some() {
        return Ok(Lit::TRUE);
    }
    if let Some(below) = less_in_unary(left, right, circuit)?
        && let Some(above) = less_in_unary(right, left, circuit)?
    {
        return Ok(circuit.and2(!below, !above));
    }
    let (left, right) = (left.bits(circuit)?, right.bits(circuit)?);
    let same: Lits =
        (0..left.len().max(right.len())).map(|index| circuit.iff(bit(left, index), bit(right, index))).collect();
    circuit.tick(same.len())?;
    Ok(circuit.and(same))
}

/// `left < right`, if both are tallies that a totalizer serves. Their ranges must overlap.
fn less_in_unary(left: &Number, right: &Number, circuit: &mut Circuit) -> Built<Option<Lit>> {
    let (Some((my_least, mine)), Some((their_least, theirs))) = (left.tally(), right.tally()) else { return Ok(None) };
    let (mine, theirs, Some(lead)) = (&mine, &theirs, (their_least - my_least).to_isize()) else { return Ok(None) };
    // Counting what is false turns the comparison round, and may need a lower cutoff.
    let flipped_lead = lead + theirs.len() as isize - mine.len() as isize;
    let direct = cutoffs(mine.len(), theirs.len(), lead);
    let flipped = cutoffs(theirs.len(), mine.len(), flipped_lead);
    let cutoff = |cutoffs: [usize; 2]| cutoffs[0].max(cutoffs[1]);
    if cutoff(direct).min(cutoff(flipped)) > LARGEST_CUTOFF || !circuit.switchboard.fire(Technique::Totalizer) {
        return Ok(None);
    }
    let negated = |lits: &Lits| lits.iter().map(|&lit| !lit).collect::<Lits>();
    // A tie or a near one goes to the direct count, which other comparisons share.
    if cutoff(direct) <= (2 * cutoff(flipped)).clamp(LARGEST_CUTOFF / 2, LARGEST_CUTOFF) {
        fewer(mine, theirs, lead, circuit).map(Some)
    } else {
        fewer(&negated(theirs), &negated(mine), flipped_lead, circuit).map(Some)
    }
}

/// How far [`fewer`] must count on each side.
fn cutoffs(mine: usize, theirs: usize, lead: isize) -> [usize; 2] {
    [
        (theirs as isize + lead).clamp(0, mine as isize) as usize,
        (mine as isize - lead + 1).clamp(0, theirs as isize) as usize,
    ]
}

/// `#mine < #theirs + lead`: for each `k`, if `#mine >= k` then `#theirs >= k - lead + 1`.
fn fewer(mine: &[Lit], theirs: &[Lit], lead: isize, circuit: &mut Circuit) -> Built<Lit> {
    let [my_cutoff, their_cutoff] = cutoffs(mine.len(), theirs.len(), lead);
    let (mine, theirs) = (circuit.unary_count(mine, my_cutoff)?, circuit.unary_count(theirs, their_cutoff)?);
    let at_least = |count: &[Lit], k: isize| {
        usize::try_from(k - 1).map_or(Lit::TRUE, |index| *count.get(index).unwrap_or(&Lit::FALSE))
    };
    let steps: Lits =
        (0..=my_cutoff as isize).map(|k| circuit.or2(!at_least(&mine, k), at_least(&theirs, k - lead + 1))).collect();
    Ok(circuit.and(steps))
}
