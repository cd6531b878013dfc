//! Finds interchangeable atoms, and keeps the search from trying them in every order.

mod implied_orders;
mod layers;
mod ordered_bounds;
mod partition;
mod predicate;
mod sorts;

pub(crate) use layers::{Layer, Layers};
pub(crate) use ordered_bounds::lay_out_orders;
pub(crate) use partition::{ClassId, Partition};
pub(crate) use predicate::{Comparison, Table, assert_ordered, comparisons, swaps};
