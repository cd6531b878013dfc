//! The one untyped node under formulas, expressions and integers.
//!
//! Terms form a DAG of any depth, so nothing here recurses, and equality is identity.

use std::hash::{Hash, Hasher};
use std::panic::Location;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Op, Sort};
use crate::control::error::{Error, Result};

/// A formula, an expression or an integer, seen as an operator and its operands.
///
/// Clones are cheap, and `==` compares identity. `From` converts to and from the three typed forms, and
/// a term of the wrong sort converts to a mistake.
#[derive(Clone)]
pub struct Term(Arc<Node>);

struct Node {
    op: Op,
    operands: SmallVec<[Term; 2]>,
    sort: Sort,
    height: u32,
    reads_ties: bool,
}

impl Term {
    /// Applies `op`. Operands that it cannot take, or a mistake in one, give a [mistake](Op::Invalid).
    ///
    /// Each call with [`Op::Relation`] or [`Op::Variable`] makes a new relation or variable.
    #[track_caller]
    pub fn new(op: Op, operands: impl IntoIterator<Item = impl Into<Term>>) -> Self {
        Self::apply(op, operands.into_iter().map(Into::into).collect())
    }

    /// Applies an operator that takes no operand.
    #[track_caller]
    pub fn leaf(op: Op) -> Self {
        Self::apply(op, SmallVec::new())
    }

    #[track_caller]
    fn apply(op: Op, operands: SmallVec<[Term; 2]>) -> Self {
        if let Some(invalid) = operands.iter().find(|term| matches!(term.op(), Op::Invalid(_))) {
            return invalid.clone();
        }
        match op.sort(&operands) {
            Ok(sort) => {
                let height = operands.iter().map(|term| term.height().saturating_add(1)).max().unwrap_or(0);
                let reads_ties = op.reads_ties() || operands.iter().any(Term::reads_ties);
                Self(Arc::new(Node { op, operands, sort, height, reads_ties }))
            }
            Err(rule) => Self::invalid(rule, &operands),
        }
    }

    /// The term that stands for `operands` breaking `rule` at the caller's location.
    #[track_caller]
    pub(crate) fn invalid(rule: impl Into<String>, operands: &[Term]) -> Self {
        const MOST_QUOTED: usize = 8;
        let quote = |term: &Term| match term.sort() {
            Sort::Relation { arity } => format!("{} (arity {arity})", term.excerpt()),
            _ => term.excerpt(),
        };
        Self::leaf(Op::Invalid(Box::new(Error::Operands {
            rule: rule.into(),
            operands: operands.iter().take(MOST_QUOTED).map(quote).collect(),
            location: Location::caller(),
        })))
    }

    /// The operator.
    pub fn op(&self) -> &Op {
        &self.0.op
    }

    /// The operands, as many as the operator takes and of its sorts.
    pub fn operands(&self) -> &[Term] {
        &self.0.operands
    }

    /// The kind of value. A mistake counts as a formula.
    pub fn sort(&self) -> Sort {
        self.0.sort
    }

    /// The number of columns, or 0 for anything but a valid expression.
    pub fn arity(&self) -> usize {
        match self.sort() {
            Sort::Relation { arity } => arity,
            _ => 0,
        }
    }

    /// The length of the longest path to a leaf.
    pub fn height(&self) -> u32 {
        self.0.height
    }

    /// The first mistake made while building this term, if there was one.
    pub fn validate(&self) -> Result<()> {
        match self.op() {
            Op::Invalid(error) => Err((**error).clone()),
            _ => Ok(()),
        }
    }

    /// The same operator on these operands: this very term, if they are its own.
    #[must_use]
    #[track_caller]
    pub fn with_operands(&self, operands: impl IntoIterator<Item = impl Into<Term>>) -> Self {
        let operands: SmallVec<[Term; 2]> = operands.into_iter().map(Into::into).collect();
        if *operands == *self.operands() { self.clone() } else { Self::apply(self.op().clone(), operands) }
    }

    /// Whether the value depends on which atoms are tied to integers.
    pub(crate) fn reads_ties(&self) -> bool {
        self.0.reads_ties
    }

    /// False only if a single owner holds this term, so that a walk meets it once.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl From<&Term> for Term {
    fn from(borrowed: &Term) -> Self {
        borrowed.clone()
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(Arc::as_ptr(&self.0).addr());
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.operands);
        while let Some(Term(orphan)) = orphans.pop() {
            if let Some(mut node) = Arc::into_inner(orphan) {
                orphans.append(&mut node.operands);
            }
        }
    }
}
