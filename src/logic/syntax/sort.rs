//! What kind of value a term has, and the rule that gives each application its sort.
//!
//! Invariant: every term keeps to the rule of its operator, so its readers need check nothing.

use super::{Binder, Op, Temporal, Term};
use crate::control::limits::{MAX_ARITY, MAX_INTEGER_BITS};

/// The kind of a term's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// True or false.
    Formula,
    /// An integer.
    Integer,
    /// A set of tuples.
    Relation {
        /// The number of columns.
        arity: usize,
    },
}

/// A sort, or the rule that is broken.
type Ruling = Result<Sort, String>;

fn relation(arity: usize) -> Ruling {
    if (1..=MAX_ARITY).contains(&arity) {
        Ok(Sort::Relation { arity })
    } else {
        Err(format!("an arity must lie between 1 and {MAX_ARITY}, not be {arity}"))
    }
}

fn fits(width: usize) -> Ruling {
    if (1..=MAX_INTEGER_BITS).contains(&width) {
        Ok(Sort::Integer)
    } else {
        Err(format!("a width must lie between 1 and {MAX_INTEGER_BITS} bits, not be {width}"))
    }
}

impl Op {
    /// The sort of this applied to `operands`.
    pub(super) fn sort(&self, operands: &[Term]) -> Ruling {
        use Sort::{Formula, Integer};
        use Temporal::*;
        let (count, sorts) = (operands.len(), || operands.iter().map(Term::sort));
        let arity = |position: usize| operands.get(position).map_or(0, Term::arity);
        let need = |met: bool, what: &str| met.then_some(()).ok_or_else(|| format!("`{}` needs {what}", self.symbol()));
        let takes = |wanted: &[Sort], what| need(sorts().eq(wanted.iter().copied()), what);
        let arities = |wanted: &[usize], what| need((0..count).map(arity).eq(wanted.iter().copied()), what);
        let leaf = || need(count == 0, "no operand");
        let one_expression = || need(count == 1 && arity(0) > 0, "one expression");
        let two_expressions = || need(count == 2 && arity(0) > 0 && arity(1) > 0, "two expressions");
        let alike = |from: usize| {
            let first = operands[from].sort();
            need(sorts().skip(from).all(|sort| sort == first), "operands of one arity").and(Ok(first))
        };
        match self {
            Self::Invalid(_) => leaf().and(Ok(Formula)),
            Self::Bind(binder) => {
                let declares = matches!(operands, [variable, _, _] if matches!(variable.op(), Self::Variable { .. }));
                need(declares, "a variable, a domain and a body")?;
                need(arity(0) == arity(1), "a variable and a domain of one arity")?;
                let body = operands[2].sort();
                match binder {
                    Binder::ForAll(_) | Binder::Exists(_) => {
                        need(body == Formula, "a formula as its body").and(Ok(body))
                    }
                    Binder::Sum => need(body == Integer, "an integer as its body").and(Ok(body)),
                    Binder::Comprehension => need(body != Integer, "a formula or an expression as its body")
                        .and(relation(arity(0) + arity(2))),
                }
            }
            Self::IfElse => {
                need(count == 3 && operands[0].sort() == Formula, "a formula and two branches")?;
                need(operands[1].sort() == operands[2].sort() || arity(1).min(arity(2)) > 0, "branches of one sort")?;
                alike(1)
            }

            Self::Relation { arity, .. } | Self::Variable { arity, .. } | Self::None { arity } => {
                leaf().and(relation(*arity))
            }
            Self::Atoms(_) | Self::Univ | Self::Ints => leaf().and(relation(1)),
            Self::Iden => leaf().and(relation(2)),
            Self::Temporal(Prime) => one_expression().and_then(|()| alike(0)),
            Self::Union => need(arity(0) > 0, "one or more expressions").and_then(|()| alike(0)),
            Self::Intersection | Self::Difference | Self::Override => two_expressions().and_then(|()| alike(0)),
            Self::Join => {
                two_expressions().and(need(arity(0) + arity(1) > 2, "an operand of arity 2 or more"))?;
                relation(arity(0) + arity(1) - 2)
            }
            Self::Product => two_expressions().and(relation(arity(0) + arity(1))),
            Self::Transpose | Self::Closure | Self::ReflexiveClosure => {
                arities(&[2], "a binary operand").and(relation(2))
            }
            Self::Project => {
                need(arity(0) > 0 && sorts().skip(1).all(|sort| sort == Integer), "an expression and integers")?;
                relation(count - 1)
            }
            Self::IntToAtom => takes(&[Integer], "one integer").and(relation(1)),
            Self::IntToBits { width } => takes(&[Integer], "one integer").and(fits(*width)).and(relation(1)),

            Self::And | Self::Or => need(sorts().all(|sort| sort == Formula), "formulas").and(Ok(Formula)),
            Self::Not | Self::Label(_) | Self::Temporal(After | Always | Eventually | Before | Historically | Once) => {
                takes(&[Formula], "one formula").and(Ok(Formula))
            }
            Self::Implies | Self::Iff | Self::Temporal(Until | Releases | Since | Triggered) => {
                takes(&[Formula; 2], "two formulas").and(Ok(Formula))
            }
            Self::Subset | Self::Equal => two_expressions().and_then(|()| alike(0)).and(Ok(Formula)),
            Self::No | Self::Lone | Self::One | Self::Some => one_expression().and(Ok(Formula)),
            Self::Acyclic => arities(&[2], "a binary operand").and(Ok(Formula)),
            Self::Function { .. } => arities(&[2, 1, 1], "a binary relation and two sets").and(Ok(Formula)),
            Self::TotalOrder => arities(&[2, 1], "a binary relation and a set").and(Ok(Formula)),
            Self::IntEqual | Self::Less | Self::LessOrEqual => takes(&[Integer; 2], "two integers").and(Ok(Formula)),

            Self::Number(value) => leaf().and(fits(value.bits() as usize + 1)),
            Self::Count => one_expression().and(Ok(Integer)),
            Self::SumOfAtoms => arities(&[1], "a unary operand").and(Ok(Integer)),
            Self::Add => need(sorts().all(|sort| sort == Integer), "integers").and(Ok(Integer)),
            Self::Negate | Self::Abs | Self::Sign | Self::BitNot => takes(&[Integer], "one integer").and(Ok(Integer)),
            Self::Wrap { width } => takes(&[Integer], "one integer").and(fits(*width)),
            Self::Subtract
            | Self::Multiply
            | Self::Divide
            | Self::Remainder
            | Self::BitAnd
            | Self::BitOr
            | Self::BitXor
            | Self::ShiftLeft
            | Self::ShiftRight => takes(&[Integer; 2], "two integers").and(Ok(Integer)),
        }
    }
}
