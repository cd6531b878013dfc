//! Formulas and their connectives.

use std::hash::{Hash, Hasher};

use super::{Expr, IntExpr, Op, Sort, Term, operator, term_wrapper};

/// A statement that is true or false of an instance.
///
/// `!`, `&` and `|` are not, and, or. `==` compares identity, and two negations of one formula are
/// the same; [`iff`](Self::iff) builds a formula.
#[derive(Clone, Eq)]
pub struct Formula(pub(crate) Term);

term_wrapper!(Formula, Sort::Formula, "a formula");
operator!(BitAnd::bitand => Op::And, Formula, for Formula);
operator!(BitOr::bitor => Op::Or, Formula, for Formula);

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl std::ops::Not for &Formula {
    type Output = Formula;
    fn not(self) -> Formula {
        Formula(Term::new(Op::Not, [self.0.clone()]))
    }
}

impl std::ops::Not for Formula {
    type Output = Self;
    fn not(self) -> Self {
        !&self
    }
}

impl From<bool> for Formula {
    fn from(value: bool) -> Self {
        Self(Term::leaf(if value { Op::And } else { Op::Or }))
    }
}

impl Formula {
    /// The conjunction of any number of formulas; of none, true.
    pub fn all(parts: impl IntoIterator<Item = impl Into<Formula>>) -> Self {
        Self(Term::new(Op::And, parts.into_iter().map(|part| part.into().0)))
    }

    /// The disjunction of any number of formulas; of none, false.
    pub fn any(parts: impl IntoIterator<Item = impl Into<Formula>>) -> Self {
        Self(Term::new(Op::Or, parts.into_iter().map(|part| part.into().0)))
    }

    /// If this holds, so does `consequence`.
    pub fn implies(&self, consequence: impl Into<Formula>) -> Self {
        Self(Term::new(Op::Implies, [self.0.clone(), consequence.into().0]))
    }

    /// Both hold or neither does.
    pub fn iff(&self, other: impl Into<Formula>) -> Self {
        Self(Term::new(Op::Iff, [self.0.clone(), other.into().0]))
    }

    /// The formula `then` if this holds, and `otherwise` if not.
    pub fn then_formula(&self, then: impl Into<Formula>, otherwise: impl Into<Formula>) -> Self {
        Self(self.choose(then.into().0, otherwise.into().0))
    }

    /// The expression `then` if this holds, and `otherwise` if not.
    #[track_caller]
    pub fn then_expr(&self, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
        Expr(self.choose(then.into().0, otherwise.into().0))
    }

    /// The integer `then` if this holds, and `otherwise` if not.
    pub fn then_int(&self, then: impl Into<IntExpr>, otherwise: impl Into<IntExpr>) -> IntExpr {
        IntExpr(self.choose(then.into().0, otherwise.into().0))
    }

    /// [`constraints`](Self::constraints) makes negations, which must be the same at each call.
    fn identity(&self) -> (&Term, bool) {
        if let (Op::Not, [denied]) = (self.0.op(), self.0.operands()) { (denied, true) } else { (&self.0, false) }
    }

    #[track_caller]
    fn choose(&self, then: Term, otherwise: Term) -> Term {
        Term::new(Op::IfElse, [self.0.clone(), then, otherwise])
    }
}
