//! How tightly each operator binds, and what it means for each type of operand.

use super::error::{Offset, Parsed};
use super::integers::Integers;
use super::lexer::Kind;
use crate::logic::syntax::{Op, Sort, Temporal, Term};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Binder,
    Or,
    Iff,
    Implies,
    And,
    Not,
    Comparison,
    Shift,
    Sum,
    Multiple,
    Override,
    Bitwise,
    Product,
    IfEmpty,
    Call,
    Projection,
    Join,
    Prefix,
}

/// The level of an operator that follows its first operand, and the loosest that its second may have.
pub(super) fn infix_levels(symbol: &str) -> Option<(Level, Level)> {
    Some(match symbol {
        "||" => (Level::Or, Level::Iff),
        "<=>" => (Level::Iff, Level::Implies),
        "=>" => (Level::Implies, Level::Implies),
        "&&" => (Level::And, Level::Not),
        "=" | "in" | "<" | "<=" | ">" | ">=" => (Level::Comparison, Level::Shift),
        "<<" | ">>" | ">>>" => (Level::Shift, Level::Sum),
        "+" | "-" => (Level::Sum, Level::Multiple),
        "*" | "/" | "%" => (Level::Multiple, Level::Override),
        "++" => (Level::Override, Level::Override),
        "&" | "|" | "^" => (Level::Bitwise, Level::Product),
        "->" => (Level::Product, Level::IfEmpty),
        "\\" => (Level::IfEmpty, Level::Call),
        "(" => (Level::Call, Level::Binder),
        "[" => (Level::Projection, Level::Binder),
        "." => (Level::Join, Level::Prefix),
        _ => return None,
    })
}

/// The operator of a temporal keyword, with the type and the number of its operands.
pub(super) fn temporal(keyword: &str) -> Option<(Temporal, Kind, usize)> {
    Some(match keyword {
        "PRIME" => (Temporal::Prime, Kind::Relation, 1),
        "AFTER" => (Temporal::After, Kind::Formula, 1),
        "ALWAYS" => (Temporal::Always, Kind::Formula, 1),
        "EVENTUALLY" => (Temporal::Eventually, Kind::Formula, 1),
        "BEFORE" => (Temporal::Before, Kind::Formula, 1),
        "HISTORICALLY" => (Temporal::Historically, Kind::Formula, 1),
        "ONCE" => (Temporal::Once, Kind::Formula, 1),
        "UNTIL" => (Temporal::Until, Kind::Formula, 2),
        "RELEASES" => (Temporal::Releases, Kind::Formula, 2),
        "SINCE" => (Temporal::Since, Kind::Formula, 2),
        "TRIGGERED" => (Temporal::Triggered, Kind::Formula, 2),
        _ => return None,
    })
}

impl Kind {
    pub(super) fn of(term: &Term) -> Self {
        match term.sort() {
            Sort::Formula => Self::Formula,
            Sort::Integer => Self::Integer,
            Sort::Relation { .. } => Self::Relation,
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Formula => "a formula",
            Self::Relation => "a relational expression",
            Self::Integer => "an integer",
        }
    }
}

/// Applies `op` to operands of the right types, and blames `at` if their arities are wrong.
pub(super) fn apply(at: Offset, op: Op, operands: impl IntoIterator<Item = Term>) -> Parsed<Term> {
    let term = Term::new(op, operands);
    at.blame(term.validate()).map(|()| term)
}

fn inapplicable(at: Offset, symbol: &str, operand: &Term) -> Parsed<Term> {
    Err(at.fault(format!("`{symbol}` does not apply to {}", Kind::of(operand).noun())))
}

/// The operator, if a run of `symbol` after an operand of this type makes one node.
pub(super) fn variadic(symbol: &str, kind: Kind) -> Option<Op> {
    match (kind, symbol) {
        (Kind::Formula, "&&") => Some(Op::And),
        (Kind::Formula, "||") => Some(Op::Or),
        (Kind::Relation, "+") => Some(Op::Union),
        _ => None,
    }
}

pub(super) fn prefix(at: Offset, symbol: &str, operand: Term, integers: Integers) -> Parsed<Term> {
    let op = match (Kind::of(&operand), symbol) {
        (Kind::Formula, "!") => Op::Not,
        (Kind::Relation, "no") => Op::No,
        (Kind::Relation, "lone") => Op::Lone,
        (Kind::Relation, "one") => Op::One,
        (Kind::Relation, "some") => Op::Some,
        (Kind::Relation, "^") => Op::Closure,
        (Kind::Relation, "*") => Op::ReflexiveClosure,
        (Kind::Relation, "~") => Op::Transpose,
        (Kind::Relation, "#") => Op::Count,
        (Kind::Relation, "sum") => Op::SumOfAtoms,
        (Kind::Integer, "~") => Op::BitNot,
        (Kind::Integer, "-") => Op::Negate,
        (Kind::Integer, "abs") => Op::Abs,
        (Kind::Integer, "sgn") => Op::Sign,
        _ => return inapplicable(at, symbol, &operand),
    };
    let may_overflow = matches!(op, Op::Count | Op::SumOfAtoms | Op::Negate | Op::Abs);
    apply(at, op, [operand]).map(|term| if may_overflow { integers.wrap(term) } else { term })
}

/// Any infix operator that is not [`variadic`].
pub(super) fn infix(at: Offset, symbol: &str, left: Term, right: Term, integers: Integers) -> Parsed<Term> {
    let (kind, other) = (Kind::of(&left), Kind::of(&right));
    if kind != other {
        return Err(at.fault(format!("`{symbol}` does not apply to {} and {}", kind.noun(), other.noun())));
    }
    let op = match (kind, symbol) {
        (Kind::Formula, "<=>") => Op::Iff,
        (Kind::Formula, "=>") => Op::Implies,
        (Kind::Relation, "=") => Op::Equal,
        (Kind::Relation, "in") => Op::Subset,
        (Kind::Relation, "-") => Op::Difference,
        (Kind::Relation, "++") => Op::Override,
        (Kind::Relation, "&") => Op::Intersection,
        (Kind::Relation, "->") => Op::Product,
        (Kind::Relation, ".") => Op::Join,
        (Kind::Relation, "\\") if left.arity() != right.arity() => {
            return Err(at.fault("`\\` needs operands of one arity"));
        }
        (Kind::Relation, "\\") => return apply(at, Op::IfElse, [Term::new(Op::No, [&left]), right, left]),
        (Kind::Integer, "=") => Op::IntEqual,
        (Kind::Integer, "<") => Op::Less,
        (Kind::Integer, "<=") => Op::LessOrEqual,
        (Kind::Integer, ">") => return apply(at, Op::Less, [right, left]),
        (Kind::Integer, ">=") => return apply(at, Op::LessOrEqual, [right, left]),
        (Kind::Integer, "+") => Op::Add,
        (Kind::Integer, "-") => Op::Subtract,
        (Kind::Integer, "*") => Op::Multiply,
        (Kind::Integer, "/") => Op::Divide,
        (Kind::Integer, "%") => Op::Remainder,
        (Kind::Integer, "&") => Op::BitAnd,
        (Kind::Integer, "|") => Op::BitOr,
        (Kind::Integer, "^") => Op::BitXor,
        (Kind::Integer, "<<") => Op::ShiftLeft,
        (Kind::Integer, ">>") => Op::ShiftRight,
        (Kind::Integer, ">>>") => {
            return integers.shift_in_zeros(left, right).ok_or_else(|| at.fault("`>>>` needs a numeric `bit_width`"));
        }
        _ => return inapplicable(at, symbol, &left),
    };
    if kind == Kind::Integer { Ok(integers.binary(op, left, right)) } else { apply(at, op, [left, right]) }
}
