//! What the names of relations and variables stand for, and whether they may stand where they do.
//!
//! A name in a register's value is judged only if the solved formula uses that value, because a
//! binder around the use can still capture a variable.

use super::error::{Fault, Offset, Parsed};
use crate::control::hash::{HashMap, IndexMap};
use crate::logic::syntax::{Op, Relation, Term};

pub(super) struct Scope<'t> {
    relations: HashMap<&'t str, Relation>,
    /// The one variable of each name, and how many open binders declare it.
    variables: HashMap<&'t str, (Term, usize)>,
    /// Relations without bounds and variables without binders, each where it was first met.
    unbounded: IndexMap<&'t str, (Term, Offset)>,
    undeclared: IndexMap<&'t str, Offset>,
    /// How many register values are being read.
    pub(super) open_assignments: usize,
}

impl<'t> Scope<'t> {
    pub(super) fn new(relations: HashMap<&'t str, Relation>) -> Self {
        let (variables, unbounded, undeclared) = Default::default();
        Self { relations, variables, unbounded, undeclared, open_assignments: 0 }
    }

    pub(super) fn relation(&mut self, at: Offset, name: &'t str, arity: usize) -> Parsed<Term> {
        if let Some(relation) = self.relations.get(name) {
            Ok(relation.term().clone())
        } else if self.open_assignments == 0 {
            Err(unbounded(at, name))
        } else {
            let first_use = || (Term::leaf(Op::Relation { name: name.into(), arity }), at);
            Ok(self.unbounded.entry(name).or_insert_with(first_use).0.clone())
        }
    }

    pub(super) fn variable(&mut self, at: Offset, name: &'t str, arity: usize) -> Parsed<Term> {
        let (variable, binders) = self.entry(name, arity).clone();
        if binders == 0 {
            if self.open_assignments == 0 {
                return Err(undeclared(at, name));
            }
            self.undeclared.entry(name).or_insert(at);
        }
        Ok(variable)
    }

    pub(super) fn declare(&mut self, name: &'t str, arity: usize) -> Term {
        let (variable, binders) = self.entry(name, arity);
        *binders += 1;
        variable.clone()
    }

    pub(super) fn undeclare(&mut self, name: &'t str) {
        self.variables.entry(name).and_modify(|(_, binders)| *binders -= 1);
    }

    /// Judges the names that reached the `formula` of this `solve` through registers.
    pub(super) fn check(&self, solve: Offset, formula: &Term) -> Parsed<()> {
        if !self.unbounded.is_empty() {
            for term in formula.subterms() {
                if let Op::Relation { name, .. } = term.op()
                    && let Some((_, at)) = self.unbounded.get(&**name)
                {
                    return Err(unbounded(*at, name));
                }
            }
        }
        let free = if self.undeclared.is_empty() { Vec::new() } else { solve.blame(formula.free_variables())? };
        let escapes = free.iter().filter_map(|variable| Some((self.undeclared.get(variable.name())?, variable.name())));
        escapes.min().map_or(Ok(()), |(at, name)| Err(undeclared(*at, name)))
    }

    fn entry(&mut self, name: &'t str, arity: usize) -> &mut (Term, usize) {
        self.variables.entry(name).or_insert_with(|| (Term::leaf(Op::Variable { name: name.into(), arity }), 0))
    }
}

fn unbounded(at: Offset, name: &str) -> Fault {
    at.fault(format!("the relation `{name}` has no bounds"))
}

fn undeclared(at: Offset, name: &str) -> Fault {
    at.fault(format!("the variable `{name}` is used outside its declaration"))
}
