//! The format's fixed-width arithmetic, built from exact operations and explicit wraps.
//!
//! Invariant: every operand already lies within the width, so only what can leave it is wrapped.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use super::error::Parsed;
use super::lexer::Lexer;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Expr, IntExpr, Op, Term};

/// What the `bit_width` option makes of integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Integers {
    Wrapping { width: usize },
    Exact,
}

impl Integers {
    pub(super) const DEFAULT_WIDTH: usize = 4;
    pub(super) const MAX_WIDTH: usize = 32;

    /// The value of the `bit_width` option.
    pub(super) fn parse(lexer: &mut Lexer) -> Parsed<Self> {
        if lexer.eat("exact") {
            return Ok(Self::Exact);
        }
        Ok(Self::Wrapping { width: lexer.number("`exact` or a bit width", 1..=Self::MAX_WIDTH as i32)? as usize })
    }

    /// The current token, a number, as it is written.
    pub(super) fn number(self, lexer: &mut Lexer) -> Parsed<BigInt> {
        if self != Self::Exact {
            return lexer.number("a number", i32::MIN..=i32::MAX).map(BigInt::from);
        }
        // Conversion takes quadratic time, so the length is checked first.
        let is_short = lexer.text().trim_start_matches(['+', '-', '0']).len() < MAX_INTEGER_BITS;
        let value = is_short.then(|| lexer.text().parse::<BigInt>().ok()).flatten();
        let value = value.filter(|value| (value.bits() as usize) < MAX_INTEGER_BITS);
        let value =
            value.ok_or_else(|| lexer.expected(&format!("a number within the limit of {MAX_INTEGER_BITS} bits")))?;
        lexer.advance();
        Ok(value)
    }

    /// Brings an exact value within the width.
    pub(super) fn wrap(self, value: Term) -> Term {
        let Self::Wrapping { width } = self else { return value };
        match literal(&value).and_then(BigInt::to_i64) {
            Some(number) => Term::leaf(Op::Number(wrapped(number, width).into())),
            None => Term::new(Op::Wrap { width }, [value]),
        }
    }

    /// Applies one of the core's binary integer operators, with the format's meaning.
    pub(super) fn binary(self, op: Op, left: Term, right: Term) -> Term {
        let Self::Wrapping { width } = self else { return Term::new(op, [left, right]) };
        let (left, right) = (IntExpr::from(left), IntExpr::from(right));
        match op {
            Op::Divide if literal(right.term()).is_none_or(BigInt::is_zero) => {
                right.equals(0).then_int((-left.signum()).wrap(width), (&left / &right).wrap(width)).into()
            }
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide => self.wrap(Term::new(op, [left, right])),
            Op::ShiftLeft => shift(right, width, |amount| (&left << amount).wrap(width), 0.into()).into(),
            Op::ShiftRight => (left >> shift(right, width, |amount| amount, (width - 1).into())).into(),
            _ => Term::new(op, [left, right]),
        }
    }

    /// `left >>> right`, which has no meaning without a width.
    pub(super) fn shift_in_zeros(self, left: Term, right: Term) -> Option<Term> {
        let Self::Wrapping { width } = self else { return None };
        // No step leaves the width, so the result can be written at a width of 32 too.
        let within = |amount: IntExpr| {
            let sign_copies = (IntExpr::from(-1_i64 << (width - 1)) >> &amount << 1).wrap(width);
            (IntExpr::from(left) >> amount) & !sign_copies
        };
        Some(shift(right.into(), width, within, 0.into()).into())
    }
}

/// How far the tied integers lie from their wrapped values. Kodkod's `Int[i]` compares `i` with the latter.
pub(super) struct WideTies(BTreeSet<i64>);

impl WideTies {
    /// About the memory of the terms for one distance, in the entries of a tuple set.
    const ENTRIES_EACH: usize = 128;

    pub(super) fn of(bounds: &Bounds, integers: Integers) -> Self {
        let Integers::Wrapping { width } = integers else { return Self(BTreeSet::new()) };
        let ties = bounds.integers().filter_map(|(tie, _)| tie.to_i64());
        Self(ties.map(|tie| tie - wrapped(tie, width)).filter(|&distance| distance != 0).collect())
    }

    /// What one cast costs beyond its text.
    pub(super) fn entries(&self) -> Option<usize> {
        self.0.len().checked_mul(Self::ENTRIES_EACH)
    }

    /// `Int[value]`.
    pub(super) fn atoms_of(&self, value: Term) -> Term {
        let value = IntExpr::from(value);
        if self.0.is_empty() {
            return value.to_atom().into();
        }
        let wide = self.0.iter().map(|&distance| (&value + distance).to_atom());
        Expr::union_of(1, wide.chain([value.to_atom()])).into()
    }
}

fn wrapped(number: i64, width: usize) -> i64 {
    let unused = i64::BITS as usize - width;
    number << unused >> unused
}

fn literal(term: &Term) -> Option<&BigInt> {
    match term.op() {
        Op::Number(value) => Some(value),
        _ => None,
    }
}

/// `within` of the amount if that is below the width, and otherwise `beyond`.
///
/// Amounts are unsigned, and a negative one then reads as at least the width.
fn shift(amount: IntExpr, width: usize, within: impl FnOnce(IntExpr) -> IntExpr, beyond: IntExpr) -> IntExpr {
    match literal(amount.term()).map(BigInt::to_usize) {
        Some(Some(known)) if known < width => within(amount),
        Some(_) => beyond,
        None => {
            // The mask changes no amount below the width, and keeps the exact result's range small.
            let masked = &amount & (width.next_power_of_two() - 1);
            (amount.ge(0) & amount.lt(width)).then_int(within(masked), beyond)
        }
    }
}
