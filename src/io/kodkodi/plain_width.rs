//! Finds a bit width at which the format's wrapping arithmetic can say a formula's exact one.
//!
//! It can if the tied integers fit the width, and so does every integer that is used by anything but a wrap.

use std::ops::RangeInclusive;

use num_traits::ToPrimitive;

use super::integers::Integers;
use crate::control::hash::HashMap;
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Binder, Op, Sort, Term};

/// The least and the greatest value. Operands fit 32 bits, so only counts and sums can saturate.
#[derive(Clone, Copy)]
struct Span(i128, i128);

impl Span {
    fn of_width(width: usize) -> Self {
        Self(-1 << (width - 1), (1 << (width - 1)) - 1)
    }

    fn width(self) -> usize {
        let bits = |value: i128| (i128::BITS + 1 - value.max(!value).leading_zeros()) as usize;
        bits(self.0).max(bits(self.1))
    }

    fn magnitude(self) -> i128 {
        self.0.abs().max(self.1.abs())
    }

    fn values(self) -> RangeInclusive<i128> {
        self.0..=self.1
    }

    /// The span of an operation that is monotone in each operand.
    fn corners(self, other: Self, operation: fn(i128, i128) -> i128) -> Self {
        let mut corners =
            [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)].map(|(a, b)| operation(a, b));
        corners.sort_unstable();
        Self(corners[0], corners[3])
    }
}

/// A width, and what each integer of the formula can be.
pub(super) struct PlainWidth<'t> {
    pub(super) bits: usize,
    spans: HashMap<&'t Term, Span>,
}

impl PlainWidth<'_> {
    pub(super) fn values(&self, integer: &Term) -> RangeInclusive<i128> {
        self.spans[integer].values()
    }
}

/// The width, if one is found, for a formula with these `subterms`, operands first.
pub(super) fn plain_width<'t>(subterms: &[&'t Term], bounds: &Bounds) -> Option<PlainWidth<'t>> {
    let ties: Vec<i128> = bounds.integers().map(|(value, _)| value.to_i32().map(i128::from)).collect::<Option<_>>()?;
    let tie_sums = Span(ties.iter().filter(|&&tie| tie < 0).sum(), ties.iter().filter(|&&tie| tie > 0).sum());
    let most_tuples = |expr: &Term| (bounds.universe().size() as i128).saturating_pow(expr.arity() as u32);
    let mut spans: HashMap<&Term, Span> = HashMap::default();
    let (mut needed, mut stated) = (ties.iter().map(|&tie| Span(tie, tie).width()).fold(1, usize::max), None);
    for &term in subterms {
        let operands: Vec<Span> = term.operands().iter().filter_map(|operand| spans.get(operand).copied()).collect();
        if let &(Op::Wrap { width } | Op::IntToBits { width }) = term.op() {
            (needed, stated) = (needed.max(width), stated.max(Some(width)));
        }
        if !matches!(term.op(), Op::Wrap { .. }) {
            needed = operands.iter().map(|span| span.width()).fold(needed, usize::max);
        }
        if needed > Integers::MAX_WIDTH {
            return None;
        }
        let span = match (term.op(), &operands[..]) {
            _ if term.sort() != Sort::Integer => continue,
            (Op::Count, _) => Span(0, most_tuples(&term.operands()[0])),
            (Op::SumOfAtoms, _) => tie_sums,
            (Op::Bind(Binder::Sum), [each]) => {
                each.corners(Span(0, most_tuples(&term.operands()[1])), i128::saturating_mul)
            }
            (op, operands) => arithmetic(op, operands)?,
        };
        spans.insert(term, span);
    }
    Some(PlainWidth { bits: needed.max(stated.unwrap_or(Integers::DEFAULT_WIDTH)), spans })
}

/// A shift to the left, cut short where the result is either settled or far too wide.
fn shifted(value: i128, amount: i128) -> i128 {
    let distance = amount.abs().min(64);
    if amount < 0 { value >> distance } else { value << distance }
}

fn arithmetic(op: &Op, operands: &[Span]) -> Option<Span> {
    Some(match (op, operands) {
        (Op::Number(value), _) => value.to_i32().map(|value| Span(value.into(), value.into()))?,
        (Op::Add, _) => operands.iter().fold(Span(0, 0), |sum, next| Span(sum.0 + next.0, sum.1 + next.1)),
        (Op::Wrap { width }, [a]) if a.width() <= *width => *a,
        (Op::Wrap { width }, _) => Span::of_width(*width),
        (Op::Negate, [a]) => Span(-a.1, -a.0),
        (Op::BitNot, [a]) => Span(!a.1, !a.0),
        (Op::Abs, [a]) => Span(0, a.magnitude()),
        (Op::Sign, [a]) => Span(a.0.signum(), a.1.signum()),
        (Op::IfElse, [a, b]) => Span(a.0.min(b.0), a.1.max(b.1)),
        (Op::Subtract, [a, b]) => Span(a.0 - b.1, a.1 - b.0),
        (Op::Multiply, [a, b]) => a.corners(*b, |a, b| a * b),
        (Op::Divide, [a, b]) if !b.values().contains(&0) => a.corners(*b, |a, b| a / b),
        (Op::Divide, [a, _]) => Span(-a.magnitude(), a.magnitude()),
        (Op::Remainder, [a, _]) => Span(a.0.min(0), a.1.max(0)),
        (Op::ShiftLeft, [a, b]) => a.corners(*b, shifted),
        (Op::ShiftRight, [a, b]) => a.corners(*b, |a, b| shifted(a, -b)),
        (Op::BitAnd, [_, mask]) if mask.0 >= 0 => Span(0, mask.1),
        (Op::BitAnd | Op::BitOr | Op::BitXor, [a, b]) => Span::of_width(a.width().max(b.width())),
        // With no span there is no width, and exact integers say the same.
        _ => return None,
    })
}
