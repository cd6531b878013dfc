//! The operators of the logic, and the rule that gives each application its sort.

use std::sync::Arc;

use num_bigint::BigInt;

use crate::control::error::Error;
use crate::control::limits::{MAX_ARITY, MAX_INTEGER_BITS};
use crate::logic::atom::Atom;

/// How many tuples a declared variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Multiplicity {
    /// Exactly one.
    One,
    /// At most one.
    Lone,
    /// At least one.
    Some,
    /// Any number.
    Set,
}

impl std::fmt::Display for Multiplicity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::One => "one",
            Self::Lone => "lone",
            Self::Some => "some",
            Self::Set => "set",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Formula,
    Integer,
    Relation { arity: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binder {
    ForAll(Multiplicity),
    Exists(Multiplicity),
    Sum,
    /// The body is a formula, or an expression for the columns that follow the variable's:
    /// `{x: a, y: b | f}` is `{x: a | {y: b | f}}`.
    Comprehension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Temporal {
    /// Applies to an expression; the rest apply to formulas.
    Prime,
    After,
    Always,
    Eventually,
    Until,
    Releases,
    Before,
    Historically,
    Once,
    Since,
    Triggered,
}

/// Operands are listed where their order is not that of the notation.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// A mistake. It replaces every term built from it, so it is only ever a root.
    Invalid(Box<Error>),
    /// `[variable, domain, body]`. The variable is bound in the body alone.
    Bind(Binder),
    /// `[condition, then, else]`, of any sort.
    IfElse,
    Temporal(Temporal),

    Relation {
        name: Box<str>,
        arity: usize,
    },
    Variable {
        name: Box<str>,
        arity: usize,
    },
    Atoms(Arc<[Atom]>),
    Univ,
    Iden,
    Ints,
    None {
        arity: usize,
    },
    /// One or more operands.
    Union,
    Intersection,
    Difference,
    Override,
    Join,
    Product,
    Transpose,
    Closure,
    ReflexiveClosure,
    /// `[relation, column...]`.
    Project,
    IntToAtom,
    IntToBits {
        width: usize,
    },

    /// Any number of operands: with none, true.
    And,
    /// Any number of operands: with none, false.
    Or,
    Not,
    Implies,
    Iff,
    Label(Box<str>),
    Subset,
    Equal,
    No,
    Lone,
    One,
    Some,
    Acyclic,
    /// `[relation, domain, range]`.
    Function {
        total: bool,
    },
    /// `[successor, set]`.
    TotalOrder,
    IntEqual,
    Less,
    LessOrEqual,

    Number(BigInt),
    Count,
    SumOfAtoms,
    /// Any number of operands.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    Abs,
    Sign,
    BitNot,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Wrap {
        width: usize,
    },
}

impl Op {
    /// The sort of an application, or the rule that it breaks. The typed API has already kept
    /// formulas, expressions and integers apart, so only arities and sizes are left to check.
    pub(super) fn sort(&self, sorts: &[Sort]) -> Result<Sort, String> {
        let arity_of = |operand: usize| match sorts[operand] {
            Sort::Relation { arity } => arity,
            _ => 0,
        };
        let relation = |arity| {
            if (1..=MAX_ARITY).contains(&arity) {
                Ok(Sort::Relation { arity })
            } else {
                Err(format!("an arity must lie between 1 and {MAX_ARITY}, not be {arity}"))
            }
        };
        let need = |met: bool, what: &str| {
            if met { Ok(()) } else { Err(format!("`{}` needs {what}", self.symbol())) }
        };
        let alike = |sorts: &[Sort]| need(sorts.iter().all(|&sort| sort == sorts[0]), "operands of one arity");
        let arities = |arities: &[usize], what| need((0..sorts.len()).map(arity_of).eq(arities.iter().copied()), what);
        let fits = |width: usize| {
            if (1..=MAX_INTEGER_BITS).contains(&width) {
                Ok(())
            } else {
                Err(format!("a width must lie between 1 and {MAX_INTEGER_BITS} bits, not be {width}"))
            }
        };
        match self {
            Self::Invalid(_) => Ok(Sort::Formula),
            Self::Bind(binder) => {
                need(sorts[0] == sorts[1], "a variable and a domain of one arity")?;
                match binder {
                    Binder::ForAll(_) | Binder::Exists(_) => Ok(Sort::Formula),
                    Binder::Sum => Ok(Sort::Integer),
                    Binder::Comprehension => relation(arity_of(0) + arity_of(2)),
                }
            }
            Self::IfElse => alike(&sorts[1..]).map(|()| sorts[1]),
            Self::Temporal(_) => Ok(sorts[0]),

            Self::Relation { arity, .. } | Self::Variable { arity, .. } | Self::None { arity } => relation(*arity),
            Self::Atoms(_) | Self::Univ | Self::Ints | Self::IntToAtom => relation(1),
            Self::Iden => relation(2),
            Self::IntToBits { width } => fits(*width).and(relation(1)),
            Self::Union | Self::Intersection | Self::Difference | Self::Override => alike(sorts).map(|()| sorts[0]),
            Self::Join => {
                need(arity_of(0) + arity_of(1) > 2, "an operand of arity 2 or more")?;
                relation(arity_of(0) + arity_of(1) - 2)
            }
            Self::Product => relation(arity_of(0) + arity_of(1)),
            Self::Transpose | Self::Closure | Self::ReflexiveClosure => {
                arities(&[2], "a binary operand").and(relation(2))
            }
            Self::Project => relation(sorts.len() - 1),

            Self::Subset | Self::Equal => alike(sorts).and(Ok(Sort::Formula)),
            Self::Acyclic => arities(&[2], "a binary operand").and(Ok(Sort::Formula)),
            Self::Function { .. } => arities(&[2, 1, 1], "a binary relation and two sets").and(Ok(Sort::Formula)),
            Self::TotalOrder => arities(&[2, 1], "a binary relation and a set").and(Ok(Sort::Formula)),
            Self::And
            | Self::Or
            | Self::Not
            | Self::Implies
            | Self::Iff
            | Self::Label(_)
            | Self::No
            | Self::Lone
            | Self::One
            | Self::Some
            | Self::IntEqual
            | Self::Less
            | Self::LessOrEqual => Ok(Sort::Formula),

            Self::Number(value) => fits(value.bits() as usize + 1).and(Ok(Sort::Integer)),
            Self::Wrap { width } => fits(*width).and(Ok(Sort::Integer)),
            Self::SumOfAtoms => arities(&[1], "a unary operand").and(Ok(Sort::Integer)),
            Self::Count
            | Self::Add
            | Self::Subtract
            | Self::Multiply
            | Self::Divide
            | Self::Remainder
            | Self::Negate
            | Self::Abs
            | Self::Sign
            | Self::BitNot
            | Self::BitAnd
            | Self::BitOr
            | Self::BitXor
            | Self::ShiftLeft
            | Self::ShiftRight => Ok(Sort::Integer),
        }
    }

    /// How the operator is written.
    pub(crate) fn symbol(&self) -> &str {
        match self {
            Self::Invalid(_) => "invalid",
            Self::Relation { name, .. } | Self::Variable { name, .. } | Self::Label(name) => name,
            Self::Bind(Binder::ForAll(_)) => "all",
            Self::Bind(Binder::Exists(_)) | Self::Some => "some",
            Self::Bind(Binder::Sum) | Self::SumOfAtoms => "sum",
            Self::Bind(Binder::Comprehension) => "comprehension",
            Self::IfElse => "if",
            Self::Temporal(Temporal::Prime) => "prime",
            Self::Temporal(Temporal::After) => "after",
            Self::Temporal(Temporal::Always) => "always",
            Self::Temporal(Temporal::Eventually) => "eventually",
            Self::Temporal(Temporal::Until) => "until",
            Self::Temporal(Temporal::Releases) => "releases",
            Self::Temporal(Temporal::Before) => "before",
            Self::Temporal(Temporal::Historically) => "historically",
            Self::Temporal(Temporal::Once) => "once",
            Self::Temporal(Temporal::Since) => "since",
            Self::Temporal(Temporal::Triggered) => "triggered",
            Self::Atoms(_) => "atoms",
            Self::Univ => "univ",
            Self::Iden => "iden",
            Self::Ints => "ints",
            Self::None { .. } => "none",
            Self::Union | Self::Add => "+",
            Self::Intersection | Self::BitAnd => "&",
            Self::Difference | Self::Subtract | Self::Negate => "-",
            Self::Override => "++",
            Self::Join => ".",
            Self::Product => "->",
            Self::Transpose | Self::BitNot => "~",
            Self::Closure | Self::BitXor => "^",
            Self::ReflexiveClosure | Self::Multiply => "*",
            Self::Project => "project",
            Self::IntToAtom => "atom",
            Self::IntToBits { .. } => "bits",
            Self::And => "&&",
            Self::Or => "||",
            Self::Not => "!",
            Self::Implies => "=>",
            Self::Iff => "<=>",
            Self::Subset => "in",
            Self::Equal | Self::IntEqual => "=",
            Self::No => "no",
            Self::Lone => "lone",
            Self::One => "one",
            Self::Acyclic => "acyclic",
            Self::Function { total: true } => "function",
            Self::Function { total: false } => "partial_function",
            Self::TotalOrder => "total_order",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Number(_) => "number",
            Self::Count => "#",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Abs => "abs",
            Self::Sign => "sgn",
            Self::BitOr => "|",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Wrap { .. } => "wrap",
        }
    }
}
