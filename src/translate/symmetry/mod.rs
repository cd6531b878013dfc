//! Finds interchangeable atoms, and keeps the search from trying them in every order.

mod ordered_bounds;
mod partition;
mod predicate;

pub(crate) use ordered_bounds::lay_out_orders;
pub(crate) use partition::{ClassId, Partition};
pub(crate) use predicate::{Comparison, assert_ordered, comparisons};
