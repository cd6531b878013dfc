//! Formulas, expressions and integers: immutable, shared, and independent of any universe.

mod binder;
mod constraints;
mod expr;
mod formula;
mod free;
mod integer;
mod leaf;
mod op;
mod print;
mod sort;
mod substitution;
mod temporal;
mod term;
mod walk;

pub use binder::Decl;
pub use expr::Expr;
pub use formula::Formula;
pub(crate) use free::Free;
pub use integer::IntExpr;
pub use leaf::{Relation, Variable};
pub use op::{Binder, Multiplicity, Op, Temporal};
pub(crate) use op::{formula_op, integer_op};
pub use sort::Sort;
pub use substitution::Substitution;
pub use term::Term;

/// Gives a wrapper of [`Term`] its conversions and its printing. One that stands for a whole sort gets more.
macro_rules! term_wrapper {
    ($name:ident, $sort:pat, $noun:literal) => {
        term_wrapper!($name);

        impl $name {
            /// This as an operator and its operands, to [read or rebuild](crate::view).
            pub fn term(&self) -> &Term {
                &self.0
            }

            /// The relations that this mentions, each once, from left to right.
            pub fn relations(&self) -> Vec<super::Relation> {
                self.0.relations()
            }

            /// This with the replacements made. What they leave alone stays shared.
            pub fn substitute(&self, substitution: &super::Substitution) -> Self {
                Self(self.0.substitute(substitution))
            }
        }

        impl From<Term> for $name {
            #[track_caller]
            fn from(term: Term) -> Self {
                let fits = matches!(term.sort(), $sort) || matches!(term.op(), Op::Invalid(_));
                Self(if fits { term } else { Term::invalid(concat!($noun, " is needed"), &[term]) })
            }
        }

        impl From<&Term> for $name {
            #[track_caller]
            fn from(term: &Term) -> Self {
                Self::from(term.clone())
            }
        }
    };
    ($name:ident) => {
        impl From<$name> for Term {
            fn from(typed: $name) -> Self {
                typed.0.into()
            }
        }

        impl From<&$name> for Term {
            fn from(typed: &$name) -> Self {
                typed.term().clone()
            }
        }

        impl From<&$name> for $name {
            fn from(borrowed: &$name) -> Self {
                borrowed.clone()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }
    };
}
use term_wrapper;

/// Implements a binary operator with each listed type, owned or borrowed, on its left.
macro_rules! operator {
    ($trait:ident::$method:ident => $op:expr, $output:ident, for $($left:ty),+) => {$(
        $crate::logic::syntax::operator!(@one $trait, $method, $op, $output, $left);
        $crate::logic::syntax::operator!(@one $trait, $method, $op, $output, &$left);
    )+};
    (@one $trait:ident, $method:ident, $op:expr, $output:ident, $left:ty) => {
        impl<R: Into<$output>> std::ops::$trait<R> for $left {
            type Output = $output;
            #[track_caller]
            fn $method(self, right: R) -> $output {
                $output(Term::new($op, [$output::from(self).0, right.into().0]))
            }
        }
    };
}
use operator;
