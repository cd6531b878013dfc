//! The operators of the logic.

use std::sync::Arc;

use num_bigint::BigInt;

use crate::control::error::Error;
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

/// What a declaration of a variable makes of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binder {
    /// The body holds for every value.
    ForAll(Multiplicity),
    /// The body holds for some value.
    Exists(Multiplicity),
    /// The sum of the body over every value.
    Sum,
    /// The values for which the body holds. If the body is an expression, each value followed by each of
    /// its tuples: `{x: a, y: b | f}` is `{x: a | {y: b | f}}`.
    Comprehension,
}

impl Binder {
    /// How many tuples the variable holds.
    pub fn multiplicity(self) -> Multiplicity {
        match self {
            Self::ForAll(multiplicity) | Self::Exists(multiplicity) => multiplicity,
            Self::Sum | Self::Comprehension => Multiplicity::One,
        }
    }
}

/// A temporal operator. `Prime` applies to an expression, and the rest to formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the method of its name")]
pub enum Temporal {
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

/// What a [`Term`](super::Term) does with its operands, which stand in the order of the method that builds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the rest are the methods and the operators of their names")]
pub enum Op {
    /// A mistake. It replaces every term built from it, so it is only ever a root.
    Invalid(Box<Error>),
    /// `[variable, domain, body]`. The variable is bound in the body alone.
    Bind(Binder),
    /// `[condition, then, else]`, of any sort.
    IfElse,
    Temporal(Temporal),

    /// The term is its identity, which [`Relation::of`](super::Relation::of) gives back.
    Relation {
        name: Box<str>,
        arity: usize,
    },
    /// The term is its identity, which [`Variable::of`](super::Variable::of) gives back.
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
    /// [`is_in`](super::Expr::is_in).
    Subset,
    /// Of expressions.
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
    /// Also `gt`, with its operands swapped.
    Less,
    /// Also `ge`, with its operands swapped.
    LessOrEqual,

    Number(BigInt),
    Count,
    /// [`Expr::sum`](super::Expr::sum).
    SumOfAtoms,
    /// Any number of operands: with none, 0.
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

/// The pattern of the operators that only ever make a formula, so that a match needs no catch-all arm.
#[rustfmt::skip]
macro_rules! formula_op {
    () => {
        Op::And | Op::Or | Op::Not | Op::Implies | Op::Iff | Op::Label(_)
            | Op::Subset | Op::Equal | Op::No | Op::Lone | Op::One | Op::Some
            | Op::Acyclic | Op::Function { .. } | Op::TotalOrder
            | Op::IntEqual | Op::Less | Op::LessOrEqual
    };
}

/// The same for integers.
#[rustfmt::skip]
macro_rules! integer_op {
    () => {
        Op::Number(_) | Op::Count | Op::SumOfAtoms | Op::Wrap { .. }
            | Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder | Op::Negate | Op::Abs | Op::Sign
            | Op::BitNot | Op::BitAnd | Op::BitOr | Op::BitXor | Op::ShiftLeft | Op::ShiftRight
    };
}

pub(crate) use {formula_op, integer_op};

impl Op {
    pub(crate) fn reads_ties(&self) -> bool {
        matches!(self, Self::Ints | Self::SumOfAtoms | Self::IntToAtom | Self::IntToBits { .. })
    }

    /// How the operator is printed. For a relation, a variable or a label, its name.
    pub fn symbol(&self) -> &str {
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
