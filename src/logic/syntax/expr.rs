//! Relational expressions, and the formulas and integers that they give rise to.

use super::{Formula, IntExpr, Op, Relation, Sort, Term, Variable, operator, term_wrapper};
use crate::logic::atom::{Atom, Key};

/// An expression whose value is a set of tuples of one arity.
///
/// `+` is union, `-` is difference and `*` is product. Operands of the wrong arity give an
/// expression that remembers the mistake and its source line, and solving returns that as an
/// [error](crate::Error::Operands). `==` compares identity; [`equals`](Self::equals) builds a formula.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expr(pub(crate) Term);

term_wrapper!(Expr, Sort::Relation { .. }, "an expression");
operator!(Add::add => Op::Union, Expr, for Expr, Relation, Variable);
operator!(Sub::sub => Op::Difference, Expr, for Expr, Relation, Variable);
operator!(Mul::mul => Op::Product, Expr, for Expr, Relation, Variable);

impl Expr {
    /// Every atom of the universe.
    pub fn univ() -> Self {
        Self(Term::leaf(Op::Univ))
    }

    /// Every atom of the universe paired with itself.
    pub fn iden() -> Self {
        Self(Term::leaf(Op::Iden))
    }

    /// The atoms that the bounds tie to integers.
    pub fn ints() -> Self {
        Self(Term::leaf(Op::Ints))
    }

    /// The empty relation of this arity.
    #[track_caller]
    pub fn none(arity: usize) -> Self {
        Self(Term::leaf(Op::None { arity }))
    }

    /// The set that holds just the atom with this key.
    pub fn atom(key: impl Key) -> Self {
        Self::atoms([key])
    }

    /// The set of the atoms with these keys.
    pub fn atoms(keys: impl IntoIterator<Item = impl Key>) -> Self {
        Self(Term::leaf(Op::Atoms(keys.into_iter().map(Atom::new).collect())))
    }

    /// The union of any number of expressions of this arity.
    #[track_caller]
    pub fn union_of(arity: usize, parts: impl IntoIterator<Item = impl Into<Expr>>) -> Self {
        let mut parts: Vec<Term> = parts.into_iter().map(|part| part.into().0).collect();
        if parts.first().is_none_or(|first| first.arity() != arity) {
            parts.push(Self::none(arity).0);
        }
        Self(Term::new(Op::Union, parts))
    }

    /// The number of columns, or 0 if a mistake was made in building the expression.
    pub fn arity(&self) -> usize {
        self.0.arity()
    }

    /// The tuples in either.
    #[track_caller]
    pub fn union(&self, other: impl Into<Expr>) -> Self {
        self + other
    }

    /// The tuples in both.
    #[track_caller]
    pub fn intersection(&self, other: impl Into<Expr>) -> Self {
        Self(self.with(Op::Intersection, other))
    }

    /// The tuples in this and not in `other`.
    #[track_caller]
    pub fn difference(&self, other: impl Into<Expr>) -> Self {
        self - other
    }

    /// `other`, and the tuples of this whose first atom starts no tuple of `other`.
    #[track_caller]
    pub fn override_with(&self, other: impl Into<Expr>) -> Self {
        Self(self.with(Op::Override, other))
    }

    /// Matches the last column of this with the first of `other`, and drops both.
    #[track_caller]
    pub fn join(&self, other: impl Into<Expr>) -> Self {
        Self(self.with(Op::Join, other))
    }

    /// Every tuple of this followed by every tuple of `other`.
    #[track_caller]
    pub fn product(&self, other: impl Into<Expr>) -> Self {
        self * other
    }

    /// Every pair reversed.
    #[track_caller]
    pub fn transpose(&self) -> Self {
        Self(self.under(Op::Transpose))
    }

    /// The pairs joined by a path of one or more steps.
    #[track_caller]
    pub fn closure(&self) -> Self {
        Self(self.under(Op::Closure))
    }

    /// The [closure](Self::closure) together with [`iden`](Self::iden), which spans the universe.
    #[track_caller]
    pub fn reflexive_closure(&self) -> Self {
        Self(self.under(Op::ReflexiveClosure))
    }

    /// The given columns, counted from 0. They may repeat or vary; one out of range gives no tuples.
    #[track_caller]
    pub fn project(&self, columns: impl IntoIterator<Item = impl Into<IntExpr>>) -> Self {
        let columns = columns.into_iter().map(|column| column.into().0);
        Self(Term::new(Op::Project, std::iter::once(self.0.clone()).chain(columns)))
    }

    /// Every tuple of this is in `other`.
    #[track_caller]
    pub fn is_in(&self, other: impl Into<Expr>) -> Formula {
        Formula(self.with(Op::Subset, other))
    }

    /// Both hold the same tuples.
    #[track_caller]
    pub fn equals(&self, other: impl Into<Expr>) -> Formula {
        Formula(self.with(Op::Equal, other))
    }

    /// There is no tuple.
    pub fn no(&self) -> Formula {
        Formula(self.under(Op::No))
    }

    /// There is at most one tuple.
    pub fn lone(&self) -> Formula {
        Formula(self.under(Op::Lone))
    }

    /// There is exactly one tuple.
    pub fn one(&self) -> Formula {
        Formula(self.under(Op::One))
    }

    /// There is at least one tuple.
    pub fn some(&self) -> Formula {
        Formula(self.under(Op::Some))
    }

    /// No atom reaches itself through this binary relation.
    #[track_caller]
    pub fn acyclic(&self) -> Formula {
        Formula(self.under(Op::Acyclic))
    }

    /// This lies within `domain * range`, and gives each atom of `domain` exactly one image.
    #[track_caller]
    pub fn function(&self, domain: impl Into<Expr>, range: impl Into<Expr>) -> Formula {
        let operands = [self.0.clone(), domain.into().0, range.into().0];
        Formula(Term::new(Op::Function { total: true }, operands))
    }

    /// This lies within `domain * range`, and gives each atom at most one image.
    #[track_caller]
    pub fn partial_function(&self, domain: impl Into<Expr>, range: impl Into<Expr>) -> Formula {
        let operands = [self.0.clone(), domain.into().0, range.into().0];
        Formula(Term::new(Op::Function { total: false }, operands))
    }

    /// This is the successor relation of a chain through exactly `set`, which may be empty.
    ///
    /// The chain starts at `set - set.join(self)` and ends at `set - self.join(set)`.
    #[track_caller]
    pub fn total_order(&self, set: impl Into<Expr>) -> Formula {
        Formula(self.with(Op::TotalOrder, set))
    }

    /// The number of tuples.
    pub fn count(&self) -> IntExpr {
        IntExpr(self.under(Op::Count))
    }

    /// The sum of the integers that are tied to the atoms of this set.
    #[track_caller]
    pub fn sum(&self) -> IntExpr {
        IntExpr(self.under(Op::SumOfAtoms))
    }

    #[track_caller]
    pub(super) fn under(&self, op: Op) -> Term {
        Term::new(op, [self.0.clone()])
    }

    #[track_caller]
    fn with(&self, op: Op, other: impl Into<Expr>) -> Term {
        Term::new(op, [self.0.clone(), other.into().0])
    }
}
