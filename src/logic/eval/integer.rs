//! Integer operators, on integers of any size up to the limit.

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::plan::NodeId;
use super::run::{Computed, Run};
use crate::control::hash::HashMap;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::logic::bounds::AtomId;
use crate::logic::syntax::Op;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn comparison(&mut self, id: NodeId) -> Computed<bool> {
        let node = &self.plan[id];
        let order = self.integer(node.operands[0])?.cmp(&self.integer(node.operands[1])?);
        Ok(match node.term.op() {
            Op::IntEqual => order.is_eq(),
            Op::Less => order.is_lt(),
            _ => order.is_le(),
        })
    }

    #[inline(never)]
    pub(super) fn arithmetic(&mut self, id: NodeId) -> Computed<BigInt> {
        let node = &self.plan[id];
        let value = match (node.term.op(), &node.operands[..]) {
            (Op::Number(value), _) => value.clone(),
            (Op::Count, &[set]) => self.set(set)?.count().map_err(|why| self.refused(id, why))?,
            (Op::SumOfAtoms, &[set]) => {
                let set = self.set(set)?;
                let atoms = set.rows().map_err(|why| self.refused(id, why))?.atoms();
                self.watch.beat(atoms.len()).map_err(|why| self.refused(id, why))?;
                atoms.iter().filter_map(|atom| self.weights().get(atom)).sum()
            }
            (Op::Add, terms) => {
                let mut total = BigInt::ZERO;
                for &term in terms {
                    total += self.integer(term)?;
                }
                total
            }
            (op, &[operand]) => unary(op, self.integer(operand)?),
            (op, operands) => binary(op, self.integer(operands[0])?, self.integer(operands[1])?),
        };
        self.within_limit(id, value)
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

    fn weights(&self) -> &HashMap<AtomId, BigInt> {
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

#[inline(never)]
fn unary(op: &Op, value: BigInt) -> BigInt {
    match op {
        Op::Negate => -value,
        Op::Abs => value.abs(),
        Op::Sign => value.signum(),
        Op::BitNot => !value,
        Op::Wrap { width } => {
            let half = BigInt::one() << (width - 1);
            ((value + &half) & (&half * 2 - 1)) - half
        }
        _ => unreachable!("`{}` takes no single integer", op.symbol()),
    }
}

#[inline(never)]
fn binary(op: &Op, left: BigInt, right: BigInt) -> BigInt {
    match op {
        Op::Subtract => left - right,
        Op::Multiply => left * right,
        Op::Divide if right.is_zero() => right,
        Op::Divide => left / right,
        Op::Remainder if right.is_zero() => left,
        Op::Remainder => left % right,
        Op::BitAnd => left & right,
        Op::BitOr => left | right,
        Op::BitXor => left ^ right,
        Op::ShiftLeft => shift_left(left, right),
        Op::ShiftRight => shift_left(left, -right),
        _ => unreachable!("`{}` takes no two integers", op.symbol()),
    }
}

fn shift_left(value: BigInt, amount: BigInt) -> BigInt {
    // A longer shift ends as this one does: at 0, at -1 or past the limit.
    let distance = amount.magnitude().to_usize().unwrap_or(usize::MAX).min(MAX_INTEGER_BITS + 1);
    if amount.is_negative() { value >> distance } else { value << distance }
}
