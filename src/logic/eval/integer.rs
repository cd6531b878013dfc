//! Gives the integer operators the values of their operands, and holds their results to the limit.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use smallvec::SmallVec;

use super::plan::NodeId;
use super::run::{Computed, Run, Value};
use super::set::Set;
use super::watch::Fits;
use crate::control::hash::HashMap;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::logic::bounds::AtomId;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn comparison(&mut self, id: NodeId, holds: fn(Ordering) -> bool) -> Computed<Value> {
        let operands = &self.plan[id].operands;
        Ok(Value::Truth(holds(self.integer(operands[0])?.cmp(&self.integer(operands[1])?))))
    }

    #[inline(never)]
    pub(super) fn of_integers(&mut self, id: NodeId, rule: &dyn Fn(&[BigInt]) -> BigInt) -> Computed<Value> {
        let mut values = SmallVec::<[BigInt; 2]>::new();
        for &operand in &self.plan[id].operands {
            values.push(self.integer(operand)?);
        }
        self.within_limit(id, rule(&values)).map(Value::Integer)
    }

    #[inline(never)]
    pub(super) fn measure(&mut self, id: NodeId, rule: fn(&Self, &Set) -> Fits<BigInt>) -> Computed<Value> {
        let set = self.set(self.plan[id].operands[0])?;
        self.within_limit(id, rule(self, &set).map_err(|why| self.refused(id, why))?).map(Value::Integer)
    }

    pub(super) fn within_limit(&self, id: NodeId, value: BigInt) -> Computed<BigInt> {
        let fits = |value: &BigInt| value.bits() < MAX_INTEGER_BITS as u64;
        // The least value of a width has a magnitude one bit longer than the rest.
        if fits(&value) || value.is_negative() && fits(&!&value) {
            Ok(value)
        } else {
            Err(self.too_large(id, MAX_INTEGER_BITS, "bits"))
        }
    }

    pub(super) fn weights(&self) -> &HashMap<AtomId, BigInt> {
        self.weights.get_or_init(|| {
            let mut weights = HashMap::<AtomId, BigInt>::default();
            self.instance.integers.iter().for_each(|(value, &atom)| *weights.entry(atom).or_default() += value);
            weights
        })
    }
}

/// The weight of each 1 among the low `width` bits of `value`, in two's complement.
pub(super) fn bit_weights(value: &BigInt, width: usize) -> impl Iterator<Item = BigInt> {
    let ones = (0..width).filter(|&bit| value.bit(bit as u64));
    ones.map(move |bit| BigInt::from(if bit + 1 == width { -1 } else { 1 }) << bit)
}

pub(super) fn shift_left(value: &BigInt, amount: &BigInt) -> BigInt {
    // A longer shift ends as this one does: at 0, at -1 or past the limit.
    let distance = amount.magnitude().to_usize().unwrap_or(usize::MAX).min(MAX_INTEGER_BITS + 1);
    if amount.is_negative() { value >> distance } else { value << distance }
}
