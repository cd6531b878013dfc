//! No slip passes for a proof, and no technique loses a label or a witness.

#[path = "../common/mod.rs"]
mod common;

mod answers;
mod keys;
mod labels;
mod scopes;
mod ties;
mod witnesses;

use relfind::{Bounds, Relation, Universe};

/// Bounds that leave each of `relations` free over `atoms` numbered atoms.
fn free(atoms: usize, relations: &[&Relation]) -> Bounds {
    let universe = Universe::new(0..atoms).unwrap();
    let mut bounds = Bounds::new(&universe);
    for relation in relations {
        bounds.at_most(relation, universe.all(relation.arity()).unwrap()).unwrap();
    }
    bounds
}
