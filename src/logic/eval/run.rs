//! One evaluation: walks a plan, keeps what will be asked for again, and decides the connectives.
//!
//! The only failures left after planning are limits. A connective that another operand decides
//! ignores them, so a branch that the solver did not take cannot hide the one that it did.

use std::cell::OnceCell;
use std::rc::Rc;

use num_bigint::BigInt;

use super::memo::Memo;
use super::plan::{NodeId, Plan};
use super::set::Set;
use super::watch::{Refusal, Watch};
use crate::control::Interrupt;
use crate::control::error::Error;
use crate::control::hash::HashMap;
use crate::control::limits::MAX_SET_ENTRIES;
use crate::control::stack::descend;
use crate::logic::bounds::{AtomId, Instance, Rows, TupleSet};
use crate::logic::syntax::{Op, Term};

/// Errors are shared, because they are kept as values are.
pub(super) type Computed<T> = Result<T, Rc<Error>>;

#[derive(Clone)]
pub(super) enum Value {
    Truth(bool),
    Set(Set),
    Integer(BigInt),
}

pub(super) struct Run<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) instance: &'a Instance,
    pub(super) memo: Memo,
    pub(super) watch: Rc<Watch>,
    /// The tuples whose subsets the enclosing quantifiers are trying.
    pub(super) subset_tuples: usize,
    pub(super) univ: OnceCell<Set>,
    pub(super) iden: OnceCell<Set>,
    pub(super) ints: OnceCell<Set>,
    /// For each atom with integers tied to it, their sum.
    pub(super) weights: OnceCell<HashMap<AtomId, BigInt>>,
    pub(super) witnesses: HashMap<&'a Term, Vec<&'a TupleSet>>,
}

impl<'a> Run<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, instance: &'a Instance, interrupt: &Interrupt) -> Self {
        let watch = Rc::new(Watch::new(interrupt));
        let memo = Memo::new(plan.len(), watch.clone());
        let mut witnesses = HashMap::<_, Vec<_>>::default();
        for (variable, value) in instance.witnesses() {
            witnesses.entry(variable.term()).or_default().push(value);
        }
        let (univ, iden, ints, weights) = Default::default();
        Self { plan, instance, memo, watch, subset_tuples: 0, univ, iden, ints, weights, witnesses }
    }

    pub(super) fn truth(&mut self, id: NodeId) -> Computed<bool> {
        match self.value(id)? {
            Value::Truth(truth) => Ok(truth),
            _ => unreachable!("the operator's rule puts a formula here"),
        }
    }

    pub(super) fn set(&mut self, id: NodeId) -> Computed<Set> {
        match self.value(id)? {
            Value::Set(set) => Ok(set),
            _ => unreachable!("the operator's rule puts an expression here"),
        }
    }

    pub(super) fn integer(&mut self, id: NodeId) -> Computed<BigInt> {
        match self.value(id)? {
            Value::Integer(integer) => Ok(integer),
            _ => unreachable!("the operator's rule puts an integer here"),
        }
    }

    #[cold]
    pub(super) fn too_large(&self, id: NodeId, limit: usize, unit: &'static str) -> Rc<Error> {
        Rc::new(Error::TooLarge { what: format!("evaluating {}", self.plan[id].term.excerpt()), limit, unit })
    }

    #[cold]
    pub(super) fn refused(&self, id: NodeId, why: Refusal) -> Rc<Error> {
        match why {
            Refusal::TooManyTuples => self.too_large(id, MAX_SET_ENTRIES, "entries in a set"),
            Refusal::OverBudget(refusal) => Rc::new(refusal.by(format!("evaluating {}", self.plan[id].term.excerpt()))),
            Refusal::Interrupted(reason) => Rc::new(reason.into()),
        }
    }

    pub(super) fn listed(&self, rows: Rows) -> Set {
        Set::listed(rows, &self.watch)
    }

    pub(super) fn value(&mut self, id: NodeId) -> Computed<Value> {
        let node = &self.plan[id];
        self.watch.beat(1).map_err(|why| self.refused(id, why))?;
        match node.term.op() {
            Op::Variable { .. } => Ok(Value::Set(self.memo.value_of(id))),
            _ if node.kept => self.recall_or_compute(id),
            _ => self.compute(id),
        }
    }

    #[inline(never)]
    fn recall_or_compute(&mut self, id: NodeId) -> Computed<Value> {
        let question = self.memo.question(id, &self.plan[id].free);
        self.memo.recall(&question).cloned().unwrap_or_else(|| {
            let result = self.compute(id);
            self.memo.remember(question, result.clone());
            result
        })
    }

    fn compute(&mut self, id: NodeId) -> Computed<Value> {
        descend(self.plan[id].term.height(), || self.meaning(id))
    }

    /// Whether some formula has the truth value that it is paired with.
    #[inline(never)]
    pub(super) fn any_is(&mut self, cases: impl IntoIterator<Item = (NodeId, bool)>) -> Computed<bool> {
        let mut failure = None;
        for (formula, sought) in cases {
            match self.truth(formula) {
                Ok(truth) if truth == sought => return Ok(true),
                Ok(_) => {}
                Err(stop) if matches!(*stop, Error::Stopped(_)) => return Err(stop),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(false), Err)
    }
}
