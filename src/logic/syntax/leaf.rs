//! Relations and variables: the named leaves, told apart by identity and not by name.

use std::ops::Deref;

use super::{Expr, Op, Term, term_wrapper};

/// An unknown whose value the solver finds, within its bounds.
///
/// It dereferences to [`Expr`]. Clones are the same relation; two made with one name are not.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Relation(pub(crate) Expr);

/// A name that a quantifier, a comprehension or a sum binds.
///
/// It dereferences to [`Expr`]. Where binders of one variable nest, the innermost wins.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variable(pub(crate) Expr);

macro_rules! named_leaf {
    ($name:ident) => {
        term_wrapper!($name);

        impl $name {
            /// A new one whose value is a set of atoms.
            pub fn unary(name: impl Into<String>) -> Self {
                Self::nary(name, 1)
            }

            /// A new one whose value is a set of pairs.
            pub fn binary(name: impl Into<String>) -> Self {
                Self::nary(name, 2)
            }

            /// A new one whose value is a set of triples.
            pub fn ternary(name: impl Into<String>) -> Self {
                Self::nary(name, 3)
            }

            /// A new one with `arity` columns, at least one.
            #[track_caller]
            pub fn nary(name: impl Into<String>, arity: usize) -> Self {
                let name = name.into().into();
                Self(Expr(Term::leaf(Op::$name { name, arity })))
            }

            /// The name, which serves for printing only.
            pub fn name(&self) -> &str {
                self.term().op().symbol()
            }

            /// The leaf that `term` is, if it is of this kind.
            pub fn of(term: &Term) -> Option<Self> {
                matches!(term.op(), Op::$name { .. }).then(|| Self(Expr(term.clone())))
            }
        }

        impl Deref for $name {
            type Target = Expr;
            fn deref(&self) -> &Expr {
                &self.0
            }
        }

        impl From<$name> for Expr {
            fn from(leaf: $name) -> Self {
                leaf.0
            }
        }

        impl From<&$name> for Expr {
            fn from(leaf: &$name) -> Self {
                leaf.0.clone()
            }
        }
    };
}

named_leaf!(Relation);
named_leaf!(Variable);
