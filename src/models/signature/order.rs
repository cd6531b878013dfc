//! A total order on a set, and the terms that speak of it.

use crate::logic::syntax::{Expr, Formula, Relation};

/// The order that [`Model::order`](super::Model::order) puts on a set.
#[derive(Clone, Debug)]
pub struct Order {
    pub(super) set: Relation,
    pub(super) next: Relation,
}

impl Order {
    /// Relates each atom to the one after it.
    pub fn next(&self) -> &Relation {
        &self.next
    }

    /// Relates each atom to the one before it.
    pub fn previous(&self) -> Expr {
        self.next.transpose()
    }

    /// The first atom, or none if the set is empty.
    pub fn first(&self) -> Expr {
        &self.set - self.set.join(&self.next)
    }

    /// The last atom, or none if the set is empty.
    pub fn last(&self) -> Expr {
        &self.set - self.next.join(&self.set)
    }

    /// The atoms that come after some of `atoms`.
    #[track_caller]
    pub fn after(&self, atoms: impl Into<Expr>) -> Expr {
        atoms.into().join(self.next.closure())
    }

    /// The atoms that come before some of `atoms`.
    #[track_caller]
    pub fn before(&self, atoms: impl Into<Expr>) -> Expr {
        self.next.closure().join(atoms)
    }

    /// The atom `left` comes before the atom `right`.
    #[track_caller]
    pub fn lt(&self, left: impl Into<Expr>, right: impl Into<Expr>) -> Formula {
        left.into().is_in(self.before(right))
    }

    /// The atom `left` is the atom `right`, or comes before it.
    #[track_caller]
    pub fn le(&self, left: impl Into<Expr>, right: impl Into<Expr>) -> Formula {
        let right = right.into();
        left.into().is_in(self.before(&right) + right)
    }

    /// The first of `atoms`, or none if there are none.
    #[track_caller]
    pub fn min(&self, atoms: impl Into<Expr>) -> Expr {
        let atoms = atoms.into();
        &atoms - self.after(&atoms)
    }

    /// The last of `atoms`, or none if there are none.
    #[track_caller]
    pub fn max(&self, atoms: impl Into<Expr>) -> Expr {
        let atoms = atoms.into();
        &atoms - self.before(&atoms)
    }
}
