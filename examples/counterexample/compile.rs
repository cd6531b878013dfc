//! Turns a conjecture into a model and a formula, with one relation for each free name.
//!
//! A function or a predicate is its table, and a list relates the positions from 0 to its elements.
//! Only free lists are bounded in length. Every scope has positions enough for the lists made from
//! them, so nothing is cut short and every counterexample is genuine.

use std::collections::BTreeMap;

use relfind::signature::{Columns, Model, Scope, lone, one, set};
use relfind::{Expr, Formula, IntExpr, Relation, Variable};

use crate::term::{List, Name, Prop, Term};

/// A free name, with its number of arguments. A constant is a function of none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    Function(Name, usize),
    Predicate(Name, usize),
    List(Name),
}

pub struct Compiler {
    pub model: Model,
    pub symbols: BTreeMap<Symbol, Relation>,
    element: Relation,
    boolean: Relation,
    truth: Relation,
    /// The quantified variables in scope, innermost last.
    bound: Vec<(Name, Variable)>,
    /// Each list that the conjecture compares.
    compared: Vec<List>,
}

impl Compiler {
    pub fn new() -> Self {
        let mut model = Model::new();
        let element = model.set("Element");
        let (boolean, [_, truth]) = model.enumeration("Boolean", ["false", "true"]);
        Self { model, symbols: BTreeMap::new(), element, boolean, truth, bound: Vec::new(), compared: Vec::new() }
    }

    /// The elements are `0..size`, and no free list is longer than `size`.
    pub fn scope(&self, size: usize) -> Scope {
        let positions = self.compared.iter().map(|list| longest(list, size)).max().unwrap_or(0);
        Scope::of(size).atoms(&self.element, 0..size).integers(0..=positions as i64 - 1)
    }

    pub fn prop(&mut self, prop: &Prop) -> Formula {
        match prop {
            Prop::Holds(name, arguments) => {
                self.apply(Symbol::Predicate(name, arguments.len()), arguments).equals(&self.truth)
            }
            Prop::Equal(left, right) => self.term(left).equals(self.term(right)),
            Prop::EqualLists(left, right) => {
                self.compared.extend([left.clone(), right.clone()]);
                self.list(left).equals(self.list(right))
            }
            Prop::Not(denied) => !self.prop(denied),
            Prop::And(left, right) => self.prop(left) & self.prop(right),
            Prop::Implies(premise, conclusion) => self.prop(premise).implies(self.prop(conclusion)),
            Prop::ForAll(name, body) => self.element.clone().forall(|variable| self.binding(name, variable, body)),
            Prop::Exists(name, body) => self.element.clone().exists(|variable| self.binding(name, variable, body)),
        }
    }

    fn binding(&mut self, name: Name, variable: &Variable, body: &Prop) -> Formula {
        self.bound.push((name, variable.clone()));
        let body = self.prop(body);
        self.bound.pop();
        body
    }

    fn term(&mut self, term: &Term) -> Expr {
        match term {
            Term::Named(name) => match self.bound.iter().rfind(|(bound, _)| bound == name) {
                Some((_, variable)) => variable.into(),
                None => self.relation(Symbol::Function(name, 0)),
            },
            Term::Apply(name, arguments) => self.apply(Symbol::Function(name, arguments.len()), arguments),
        }
    }

    fn apply(&mut self, symbol: Symbol, arguments: &[Term]) -> Expr {
        let table = self.relation(symbol);
        arguments.iter().fold(table, |table, argument| self.term(argument).join(table))
    }

    fn list(&mut self, list: &List) -> Expr {
        match list {
            List::Named(name) => self.relation(Symbol::List(name)),
            List::Nil => Expr::none(2),
            List::Cons(head, tail) => append(&(IntExpr::from(0).to_atom() * self.term(head)), &self.list(tail)),
            List::Append(front, back) => append(&self.list(front), &self.list(back)),
            List::Rev(list) => {
                let list = self.list(list);
                moved(&list, |position| list.count() - 1 - position)
            }
            List::Map(function, list) => self.list(list).join(self.relation(Symbol::Function(function, 1))),
        }
    }

    fn relation(&mut self, symbol: Symbol) -> Expr {
        let Self { model, element, boolean, symbols, .. } = self;
        let element = &*element;
        let table =
            |arity, result: &Relation| -> Columns { (0..arity).fold(one(result), |rest, _| set(element).to(rest)) };
        let relation = symbols.entry(symbol).or_insert_with(|| match symbol {
            Symbol::Function(name, arity) => model.relation(name, table(arity, element)),
            Symbol::Predicate(name, arity) => model.relation(name, table(arity, boolean)),
            Symbol::List(name) => {
                let list = model.relation(name, set(Expr::ints()).to(lone(element)));
                let has_no_gap = list.join(element).forall(|position| position.sum().lt(list.count()));
                model.fact(format!("{name} is a short list"), has_no_gap & list.count().le(element.count()));
                list
            }
        });
        Expr::from(&*relation)
    }
}

/// `list` with each element at the position that `target` computes from its own.
fn moved(list: &Expr, target: impl FnOnce(IntExpr) -> IntExpr) -> Expr {
    let (to, from) = (Variable::unary("to"), Variable::unary("from"));
    let positions = [to.one_of(Expr::ints()), from.one_of(Expr::ints())];
    Expr::comprehension(positions, to.sum().equals(target(from.sum()))).join(list)
}

fn append(front: &Expr, back: &Expr) -> Expr {
    front + moved(back, |position| position + front.count())
}

/// The length of `list` if each free list has this one.
fn longest(list: &List, free: usize) -> usize {
    match list {
        List::Named(_) => free,
        List::Nil => 0,
        List::Cons(_, tail) => 1 + longest(tail, free),
        List::Append(front, back) => longest(front, free) + longest(back, free),
        List::Rev(list) | List::Map(_, list) => longest(list, free),
    }
}
