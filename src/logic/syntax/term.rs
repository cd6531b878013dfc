//! The one untyped node under formulas, expressions and integers.
//!
//! Terms form a DAG of any depth, so nothing here recurses, and equality is identity.

use std::hash::{Hash, Hasher};
use std::panic::Location;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Op, Sort};
use crate::control::error::{Error, Result};
use crate::control::hash::HashSet;

#[derive(Clone)]
pub(crate) struct Term(Arc<Node>);

struct Node {
    op: Op,
    operands: SmallVec<[Term; 2]>,
    sort: Sort,
    height: u32,
}

impl Term {
    /// Applies `op`. A mistake, here or in an operand, gives an invalid term.
    #[track_caller]
    pub(crate) fn new(op: Op, operands: impl IntoIterator<Item = Term>) -> Self {
        let operands: SmallVec<[Term; 2]> = operands.into_iter().collect();
        if let Some(invalid) = operands.iter().find(|term| matches!(term.op(), Op::Invalid(_))) {
            return invalid.clone();
        }
        let sorts: SmallVec<[Sort; 4]> = operands.iter().map(Term::sort).collect();
        match op.sort(&sorts) {
            Ok(sort) => {
                let height = operands.iter().map(|term| term.height().saturating_add(1)).max().unwrap_or(0);
                Self(Arc::new(Node { op, operands, sort, height }))
            }
            Err(rule) => Self::invalid(rule, &operands),
        }
    }

    #[track_caller]
    pub(crate) fn leaf(op: Op) -> Self {
        Self::new(op, [])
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

    pub(crate) fn op(&self) -> &Op {
        &self.0.op
    }

    pub(crate) fn operands(&self) -> &[Term] {
        &self.0.operands
    }

    pub(crate) fn sort(&self) -> Sort {
        self.0.sort
    }

    /// The number of columns, or 0 for anything but a valid expression.
    pub(crate) fn arity(&self) -> usize {
        match self.sort() {
            Sort::Relation { arity } => arity,
            _ => 0,
        }
    }

    /// The length of the longest path to a leaf.
    pub(crate) fn height(&self) -> u32 {
        self.0.height
    }

    /// The first mistake made while building this term, if there was one.
    pub(crate) fn validate(&self) -> Result<()> {
        match self.op() {
            Op::Invalid(error) => Err((**error).clone()),
            _ => Ok(()),
        }
    }

    /// Each distinct subterm once, operands before their users, ending with this term.
    pub(crate) fn subterms(&self) -> Vec<&Term> {
        self.subterms_where(|_| true)
    }

    /// Like [`Self::subterms`], but leaves out, and does not look inside, what is not `wanted`.
    pub(crate) fn subterms_where(&self, mut wanted: impl FnMut(&Term) -> bool) -> Vec<&Term> {
        let (mut order, mut seen) = (Vec::new(), HashSet::default());
        let mut path = Vec::from_iter(wanted(self).then(|| (self, self.operands().iter())));
        while let Some((term, operands)) = path.last_mut() {
            match operands.next() {
                Some(next) if wanted(next) && (!next.is_shared() || seen.insert(next)) => {
                    path.push((next, next.operands().iter()));
                }
                Some(_) => {}
                None => {
                    order.push(*term);
                    path.pop();
                }
            }
        }
        order
    }

    /// The same operator on these operands: this very term, if they are its own.
    pub(crate) fn with_operands(&self, operands: impl IntoIterator<Item = Term>) -> Self {
        let operands: SmallVec<[Term; 2]> = operands.into_iter().collect();
        if *operands == *self.operands() { self.clone() } else { Self::new(self.op().clone(), operands) }
    }

    /// False only if a single owner holds this term, so that a walk meets it once.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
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
