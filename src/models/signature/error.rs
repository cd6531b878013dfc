//! Mistakes in declarations and scopes.

/// Why a model has no problem at a scope, or why solving it failed.
///
/// It converts to the crate's [`Error`](crate::Error), so `?` serves in a function that returns that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message documents each field")]
pub enum Error {
    /// A parent, an order or a scope names something that [`Model::set`](super::Model::set) did not give.
    #[error("`{relation}` is not a set of this model, in {within}")]
    UnknownSet { relation: String, within: String },
    /// Atoms are named after their sets, so the sets' names must differ.
    #[error("two sets are named `{set}`")]
    DuplicateSet { set: String },
    /// A set has two parents to extend, extends a subset, or is a subset that is abstract or extends.
    #[error("the set `{set}` {rule}")]
    Hierarchy { set: String, rule: &'static str },
    /// A column's type uses a relation that is not an earlier declaration.
    #[error("{part} cannot stand in the type of `{field}`")]
    ColumnType { field: String, part: String },
    /// A set's scope, its multiplicity and its extensions leave it no size.
    #[error("the set `{set}` must have at least {least} atoms, and can have at most {most}")]
    Size { set: String, least: usize, most: usize },
    /// A scope gives atoms of their own to a subset, or to a set and also to one that extends it.
    #[error("the atoms of `{set}` cannot be named: it takes them from `{parent}`")]
    NamedAtoms { set: String, parent: String },
    /// A mistake in a formula, or a size past a limit.
    #[error(transparent)]
    Core(#[from] crate::Error),
}
