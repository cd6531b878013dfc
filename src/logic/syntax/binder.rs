//! Quantifiers, comprehensions and sums, over explicit declarations or closures.

use super::{Binder, Expr, Formula, IntExpr, Multiplicity, Op, Term, Variable};

/// A variable with the values that it ranges over. The domain may use earlier variables.
#[derive(Clone, Debug)]
pub struct Decl {
    variable: Variable,
    multiplicity: Multiplicity,
    domain: Expr,
}

impl Decl {
    /// The declared variable.
    pub fn variable(&self) -> &Variable {
        &self.variable
    }
}

impl Variable {
    /// Ranges over the subsets of `domain` that have this multiplicity.
    pub fn declare(&self, multiplicity: Multiplicity, domain: impl Into<Expr>) -> Decl {
        Decl { variable: self.clone(), multiplicity, domain: domain.into() }
    }

    /// Ranges over the single tuples of `domain`.
    pub fn one_of(&self, domain: impl Into<Expr>) -> Decl {
        self.declare(Multiplicity::One, domain)
    }

    /// Ranges over the single tuples of `domain` and the empty set.
    pub fn lone_of(&self, domain: impl Into<Expr>) -> Decl {
        self.declare(Multiplicity::Lone, domain)
    }

    /// Ranges over the non-empty subsets of `domain`.
    pub fn some_of(&self, domain: impl Into<Expr>) -> Decl {
        self.declare(Multiplicity::Some, domain)
    }

    /// Ranges over all subsets of `domain`.
    pub fn set_of(&self, domain: impl Into<Expr>) -> Decl {
        self.declare(Multiplicity::Set, domain)
    }
}

/// Nests one binder for each declaration around `body`, the first outermost.
#[track_caller]
fn bind(
    decls: impl IntoIterator<Item = Decl>,
    mut body: Term,
    binder: impl Fn(Multiplicity) -> Option<Binder>,
) -> Term {
    for decl in Vec::from_iter(decls).into_iter().rev() {
        let operands = [decl.variable.0.0, decl.domain.0, body];
        body = match binder(decl.multiplicity) {
            Some(binder) => Term::new(Op::Bind(binder), operands),
            None => Term::invalid("sums and comprehensions need `one` declarations", &operands[..2]),
        };
    }
    body
}

impl Formula {
    /// `body` holds for every value of the declared variables.
    #[track_caller]
    pub fn forall(decls: impl IntoIterator<Item = Decl>, body: impl Into<Formula>) -> Self {
        Self(bind(decls, body.into().0, |m| Some(Binder::ForAll(m))))
    }

    /// `body` holds for some value of the declared variables, which
    /// [`Instance::witness`](crate::Instance::witness) gives back.
    #[track_caller]
    pub fn exists(decls: impl IntoIterator<Item = Decl>, body: impl Into<Formula>) -> Self {
        Self(bind(decls, body.into().0, |m| Some(Binder::Exists(m))))
    }
}

impl IntExpr {
    /// The sum of `term` over every value of the variables, all declared `one`.
    #[track_caller]
    pub fn sum_over(decls: impl IntoIterator<Item = Decl>, term: impl Into<IntExpr>) -> Self {
        Self(bind(decls, term.into().0, |m| (m == Multiplicity::One).then_some(Binder::Sum)))
    }
}

impl Expr {
    /// The values of the variables, all declared `one`, for which `condition` holds, side by side.
    #[track_caller]
    pub fn comprehension(decls: impl IntoIterator<Item = Decl>, condition: impl Into<Formula>) -> Self {
        let mut decls = decls.into_iter().peekable();
        if decls.peek().is_none() {
            return Self(Term::invalid("a comprehension needs a declaration", &[]));
        }
        Self(bind(decls, condition.into().0, |m| (m == Multiplicity::One).then_some(Binder::Comprehension)))
    }

    /// `body` holds of every single tuple of this.
    pub fn forall(&self, body: impl FnOnce(&Variable) -> Formula) -> Formula {
        let member = self.member();
        Formula::forall([member.one_of(self)], body(&member))
    }

    /// `body` holds of some single tuple of this.
    pub fn exists(&self, body: impl FnOnce(&Variable) -> Formula) -> Formula {
        let member = self.member();
        Formula::exists([member.one_of(self)], body(&member))
    }

    /// The tuples of this for which `condition` holds.
    pub fn filter(&self, condition: impl FnOnce(&Variable) -> Formula) -> Self {
        let member = self.member();
        Self::comprehension([member.one_of(self)], condition(&member))
    }

    /// The sum of `term` over the single tuples of this.
    pub fn sum_by(&self, term: impl FnOnce(&Variable) -> IntExpr) -> IntExpr {
        let member = self.member();
        IntExpr::sum_over([member.one_of(self)], term(&member))
    }

    /// A variable for one tuple of this, named by a relation's initial so that it prints well.
    fn member(&self) -> Variable {
        let initial = match self.0.op() {
            Op::Relation { name, .. } => name.chars().next().filter(|c| c.is_alphabetic()),
            _ => None,
        };
        Variable::nary(initial.unwrap_or('x').to_lowercase().to_string(), self.arity().max(1))
    }
}
