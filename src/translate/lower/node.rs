//! The core language that the translator sees.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::logic::syntax::{Multiplicity, Term};

/// A node with a sign: the negation of a formula or an integer costs no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ref(u32);

impl Ref {
    pub(super) fn new(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    pub(crate) fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    pub(crate) fn positive(self) -> Self {
        Self(self.0 & !1)
    }
}

impl std::ops::Not for Ref {
    type Output = Self;
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// A relation's position in its bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RelationId(pub(crate) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VarId(pub(super) u32);

impl VarId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Operators are those of the syntax unless noted. Binders have the operands `[domain, body]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Relation(RelationId),
    Variable(VarId),
    /// An index into the arena's constant sets.
    Constant(usize),
    Iden,
    Union,
    Intersection,
    Difference,
    Override,
    Join,
    Product,
    Transpose,
    Closure,
    Project,
    /// Of expressions or of integers.
    IfElse,
    Comprehension(VarId),
    IntToAtom,
    IntToBits {
        width: usize,
    },

    /// Negated, a disjunction.
    And,
    Iff,
    /// Negated, an existential.
    ForAll(VarId, Multiplicity),
    Subset,
    Equal,
    No,
    Lone,
    /// `[closure, set]`: no atom of the set lies on a cycle.
    Acyclic,
    /// `[definition, successor, set]`. It means its definition; the rest is for symmetry breaking.
    TotalOrder,
    /// `[shortcut, quantifier]`, which mean the same. The quantifier is grounded only for its witness.
    Shortcut,
    Less,
    IntEqual,

    /// An index into the arena's numbers.
    Number(usize),
    Count,
    SumOfAtoms,
    Sum(VarId),
    Add,
    Multiply,
    Divide,
    Remainder,
    Abs,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Wrap {
        width: usize,
    },
}

impl Kind {
    pub(crate) fn bound_variable(self) -> Option<VarId> {
        match self {
            Self::ForAll(variable, _) | Self::Comprehension(variable) | Self::Sum(variable) => Some(variable),
            _ => None,
        }
    }
}

/// How often grounding meets a node with the same values of its free variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reuse {
    Unused,
    Once,
    /// Several times in a row: it has several users.
    Shared,
    /// Again and again: it stands in a loop over a variable that it does not use, or in several loops.
    Invariant,
}

pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) operands: SmallVec<[Ref; 4]>,
    /// 0 for formulas and integers.
    pub(crate) arity: usize,
    pub(crate) height: u32,
    /// The nodes of its tree, saturating.
    pub(crate) size: u32,
    /// Ascending.
    pub(crate) free: Arc<[VarId]>,
    /// A rough guess at the tuples in an expression's matrix, for choosing between plans.
    pub(crate) extent: f32,
    /// Whether a quantifier can be reached through connectives alone.
    pub(crate) quantified: bool,
    /// Whether asking if one tuple is in this expression is far cheaper than listing them all.
    pub(crate) implicit: bool,
    /// A declaration over sets that has no witness if this node is asserted, and one if it is denied.
    pub(super) higher_order: [Option<Ref>; 2],
    pub(crate) reuse: Reuse,
    /// The innermost binder around its first use.
    pub(super) home: Option<Ref>,
    /// The caller's term that first gave rise to this node, for error messages.
    pub(crate) source: Term,
}

impl Node {
    pub(crate) fn uses(&self, variable: VarId) -> bool {
        self.free.binary_search(&variable).is_ok()
    }
}
