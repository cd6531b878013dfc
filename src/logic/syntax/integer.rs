//! Integer expressions.

use num_bigint::BigInt;

use super::{Expr, Formula, Op, Sort, Term, operator, term_wrapper};
use crate::control::limits::MAX_INTEGER_BITS;

/// An expression whose value is an integer. It never overflows unless you [`wrap`](Self::wrap) it.
///
/// `/` and `%` truncate as Rust's do, with `x / 0 = 0` and `x % 0 = x`. `& | ^ !` work on two's
/// complement of unbounded width. `<<` multiplies and `>>` floor-divides by a power of two, and a
/// negative amount shifts the other way. Every Rust integer converts to a literal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IntExpr(pub(crate) Term);

term_wrapper!(IntExpr, Sort::Integer, "an integer");
operator!(Add::add => Op::Add, IntExpr, for IntExpr);
operator!(Sub::sub => Op::Subtract, IntExpr, for IntExpr);
operator!(Mul::mul => Op::Multiply, IntExpr, for IntExpr);
operator!(Div::div => Op::Divide, IntExpr, for IntExpr);
operator!(Rem::rem => Op::Remainder, IntExpr, for IntExpr);
operator!(BitAnd::bitand => Op::BitAnd, IntExpr, for IntExpr);
operator!(BitOr::bitor => Op::BitOr, IntExpr, for IntExpr);
operator!(BitXor::bitxor => Op::BitXor, IntExpr, for IntExpr);
operator!(Shl::shl => Op::ShiftLeft, IntExpr, for IntExpr);
operator!(Shr::shr => Op::ShiftRight, IntExpr, for IntExpr);

macro_rules! prefix_operator {
    ($trait:ident::$method:ident => $op:expr, for $($operand:ty),+) => {$(
        impl std::ops::$trait for $operand {
            type Output = IntExpr;
            fn $method(self) -> IntExpr {
                IntExpr(self.under($op))
            }
        }
    )+};
}

prefix_operator!(Neg::neg => Op::Negate, for IntExpr, &IntExpr);
prefix_operator!(Not::not => Op::BitNot, for IntExpr, &IntExpr);

macro_rules! literals {
    ($($number:ty),+) => {$(
        impl From<$number> for IntExpr {
            #[track_caller]
            fn from(value: $number) -> Self {
                Self(Term::leaf(Op::Number(value.into())))
            }
        }
    )+};
}

literals!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, BigInt);

impl IntExpr {
    /// The sum of any number of integers; of none, 0.
    pub fn sum_of(terms: impl IntoIterator<Item = impl Into<IntExpr>>) -> Self {
        Self(Term::new(Op::Add, terms.into_iter().map(|term| term.into().0)))
    }

    /// The magnitude.
    pub fn abs(&self) -> Self {
        Self(self.under(Op::Abs))
    }

    /// -1, 0 or 1, by the sign.
    pub fn signum(&self) -> Self {
        Self(self.under(Op::Sign))
    }

    /// The quotient rounded down; 0 for a divisor of 0.
    pub fn div_floor(&self, divisor: impl Into<IntExpr>) -> Self {
        let divisor = divisor.into();
        self / &divisor - self.truncates_upward(&divisor).then_int(1, 0)
    }

    /// The remainder of [`div_floor`](Self::div_floor), which has the divisor's sign.
    pub fn rem_floor(&self, divisor: impl Into<IntExpr>) -> Self {
        let divisor = divisor.into();
        self % &divisor + self.truncates_upward(&divisor).then_int(&divisor, 0)
    }

    /// The quotient that leaves a remainder of 0 or more; 0 for a divisor of 0.
    pub fn div_euclid(&self, divisor: impl Into<IntExpr>) -> Self {
        let divisor = divisor.into();
        self / &divisor - (self % &divisor).lt(0).then_int(divisor.signum(), 0)
    }

    /// The remainder of [`div_euclid`](Self::div_euclid).
    pub fn rem_euclid(&self, divisor: impl Into<IntExpr>) -> Self {
        let divisor = divisor.into();
        let remainder = self % &divisor;
        &remainder + remainder.lt(0).then_int(divisor.abs(), 0)
    }

    /// The two's complement reading of the low `width` bits.
    #[track_caller]
    pub fn wrap(&self, width: usize) -> Self {
        Self(self.under(Op::Wrap { width }))
    }

    /// Shifts a word of `width` bits right, filling with zeros, and reads it as two's complement.
    #[track_caller]
    pub fn shr_zero_fill(&self, amount: impl Into<IntExpr>, width: usize) -> Self {
        // A width past the limit is reported by `wrap`, and must not be allocated first.
        let mask = (BigInt::from(1) << width.min(MAX_INTEGER_BITS - 1)) - 1;
        ((self.wrap(width) & mask) >> amount).wrap(width)
    }

    /// Both have the same value.
    pub fn equals(&self, other: impl Into<IntExpr>) -> Formula {
        Formula(Term::new(Op::IntEqual, [self.0.clone(), other.into().0]))
    }

    /// This is less than `other`.
    pub fn lt(&self, other: impl Into<IntExpr>) -> Formula {
        Formula(Term::new(Op::Less, [self.0.clone(), other.into().0]))
    }

    /// This is at most `other`.
    pub fn le(&self, other: impl Into<IntExpr>) -> Formula {
        Formula(Term::new(Op::LessOrEqual, [self.0.clone(), other.into().0]))
    }

    /// This is greater than `other`.
    pub fn gt(&self, other: impl Into<IntExpr>) -> Formula {
        other.into().lt(self)
    }

    /// This is at least `other`.
    pub fn ge(&self, other: impl Into<IntExpr>) -> Formula {
        other.into().le(self)
    }

    /// The atom tied to this value, or the empty set if there is none.
    pub fn to_atom(&self) -> Expr {
        Expr(self.under(Op::IntToAtom))
    }

    /// For each 1 among the low `width` bits, the atom tied to its weight, where there is one.
    ///
    /// The weights are 1, 2, 4 and so on, and the last is negative, as in two's complement.
    #[track_caller]
    pub fn to_bits(&self, width: usize) -> Expr {
        Expr(self.under(Op::IntToBits { width }))
    }

    fn truncates_upward(&self, divisor: &Self) -> Formula {
        let remainder = self % divisor;
        remainder.lt(0) & divisor.gt(0) | remainder.gt(0) & divisor.lt(0)
    }

    #[track_caller]
    fn under(&self, op: Op) -> Term {
        Term::new(op, [self.0.clone()])
    }
}
