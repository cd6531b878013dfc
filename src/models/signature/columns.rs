//! The types and multiplicities of a field's columns, and the constraints and bound that they give.

use super::{Error, Result};
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, TupleSet};
use crate::logic::syntax::{Expr, Formula, Multiplicity, Relation, Variable};

/// Types side by side, each with a multiplicity: how many of its tuples go with each choice from all the others.
///
/// A type is a set, or any expression over earlier sets and fields. On its own it converts to [`set`] of it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Columns(Vec<(Multiplicity, Expr)>);

/// Exactly one tuple of `of`.
pub fn one(of: impl Into<Expr>) -> Columns {
    Columns::new(Multiplicity::One, of)
}

/// At most one tuple of `of`.
pub fn lone(of: impl Into<Expr>) -> Columns {
    Columns::new(Multiplicity::Lone, of)
}

/// At least one tuple of `of`.
pub fn some(of: impl Into<Expr>) -> Columns {
    Columns::new(Multiplicity::Some, of)
}

/// Any tuples of `of`.
pub fn set(of: impl Into<Expr>) -> Columns {
    Columns::new(Multiplicity::Set, of)
}

impl<E: Into<Expr>> From<E> for Columns {
    fn from(of: E) -> Self {
        set(of)
    }
}

impl Columns {
    /// Tuples of `of`, with a multiplicity that is chosen at run time.
    pub fn new(multiplicity: Multiplicity, of: impl Into<Expr>) -> Self {
        Self(vec![(multiplicity, of.into())])
    }

    /// These columns and then `more`: `set(&key).to(one(&value))` is a function.
    pub fn to(mut self, more: Columns) -> Self {
        self.0.extend(more.0);
        self
    }

    #[track_caller]
    pub(super) fn product(&self) -> Expr {
        let mut product = self.0[0].1.clone();
        for (_, of) in &self.0[1..] {
            product = product * of;
        }
        product
    }

    /// The typing of `field`, and then one formula for each multiplicity.
    pub(super) fn constraints(&self, field: &Relation) -> Formula {
        let multiplicities = (0..self.0.len()).filter_map(|counted| self.multiplicity(field, counted));
        Formula::all(std::iter::once(field.is_in(self.product())).chain(multiplicities))
    }

    fn multiplicity(&self, field: &Relation, counted: usize) -> Option<Formula> {
        let count = match self.0[counted].0 {
            Multiplicity::One => Expr::one,
            Multiplicity::Lone => Expr::lone,
            Multiplicity::Some => Expr::some,
            Multiplicity::Set => return None,
        };
        let mut decls = Vec::new();
        let mut choose = |(_, of): &(Multiplicity, Expr)| {
            // A variable for each atom, since only atoms can be joined.
            let mut atoms: Vec<Variable> = Vec::new();
            while atoms.len() < of.arity() {
                let rest = atoms.iter().fold(of.clone(), |rest, atom| atom.join(rest));
                let atom = Variable::unary(format!("x{}", decls.len()));
                decls.push(atom.one_of((1..rest.arity()).fold(rest, |rest, _| rest.join(Expr::univ()))));
                atoms.push(atom);
            }
            atoms
        };
        let before: Vec<Variable> = self.0[..counted].iter().flat_map(&mut choose).collect();
        let after: Vec<Variable> = self.0[counted + 1..].iter().flat_map(&mut choose).collect();
        let image = before.iter().fold(Expr::from(field), |image, atom| atom.join(image));
        Some(Formula::forall(decls, count(&after.iter().rev().fold(image, |image, atom| image.join(atom)))))
    }

    /// All that `field` could hold, given the `bounds` of the earlier declarations.
    pub(super) fn upper(&self, field: &Relation, bounds: &Bounds, solver: &Solver) -> Result<TupleSet> {
        let product = self.product();
        match product.relations().iter().find(|relation| bounds.upper(relation).is_none()) {
            Some(foreign) => Err(Error::ColumnType { field: field.to_string(), part: foreign.term().excerpt() }),
            None => Ok(solver.envelope(&product, bounds)?.upper),
        }
    }
}
