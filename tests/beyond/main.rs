//! Tests of isomorphism classes, quantifiers over sets and decomposed solving.

#[path = "../common/mod.rs"]
mod common;

mod classes;
mod combinations;
mod decompose;
mod higher_order;
mod permutations;
mod quantified;

use std::collections::HashSet;

use relfind::{Instance, Result};

/// Fails on an error or a repeat.
fn set_of(instances: impl IntoIterator<Item = Result<Instance>>) -> HashSet<Instance> {
    let mut all = HashSet::new();
    for instance in instances {
        assert!(all.insert(instance.unwrap()), "an instance came twice");
    }
    all
}
