//! Formulas to an arena, to a circuit, to clauses; and the symmetries of a problem.

pub(crate) mod cheap_facts;
pub(crate) mod circuit;
pub(crate) mod cnf;
pub(crate) mod ground;
pub(crate) mod linear;
pub(crate) mod lower;
pub(crate) mod scope;
pub(crate) mod small_scopes;
pub(crate) mod symmetry;
pub(crate) mod tables;
pub(crate) mod technique;
