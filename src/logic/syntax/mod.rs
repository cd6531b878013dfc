//! Formulas, expressions and integers: immutable, shared, and independent of any universe.

mod binder;
mod expr;
mod formula;
mod free;
mod integer;
mod leaf;
mod op;
mod print;
mod substitution;
mod temporal;
mod term;

pub use binder::Decl;
pub use expr::Expr;
pub use formula::Formula;
pub(crate) use free::FreeVariables;
pub use integer::IntExpr;
pub use leaf::{Relation, Variable};
pub use op::Multiplicity;
pub(crate) use op::{Binder, Op, Sort, Temporal};
pub use substitution::Substitution;
pub(crate) use term::Term;

/// Gives a typed wrapper of [`Term`] its conversion from a reference and its printing.
macro_rules! term_wrapper {
    ($name:ident) => {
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
