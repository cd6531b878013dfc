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

use common::Generator;
use relfind::{Bounds, Instance, Result};

/// A generator whose bounds leave at most this many tuples free.
fn small_generator(seed: u64, most_free: usize) -> Generator {
    let free = |bounds: &Bounds| -> usize {
        bounds.relations().map(|r| bounds.upper(r).unwrap().len() - bounds.lower(r).unwrap().len()).sum()
    };
    (0..).map(|step| Generator::new(seed.wrapping_add(step))).find(|found| free(found.bounds()) <= most_free).unwrap()
}

/// Fails on an error or a repeat.
fn set_of(instances: impl IntoIterator<Item = Result<Instance>>) -> HashSet<Instance> {
    let mut all = HashSet::new();
    for instance in instances {
        assert!(all.insert(instance.unwrap()), "an instance came twice");
    }
    all
}
