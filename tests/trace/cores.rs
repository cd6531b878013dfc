//! Cores of temporal formulas, against a list of every lasso.

use relfind::{CoreOptions, Error, Formula};

use crate::common::{Random, for_seeds};
use crate::logic::{Claim, Logic, Reach};
use crate::solver;
use crate::world::World;

#[test]
fn a_minimal_core_has_no_trace_and_needs_each_constraint() {
    let largest = std::cell::Cell::new(0);
    for_seeds(100, |seed| {
        let mut random = Random::new(seed);
        let (world, most) = World::random(&mut random);
        let claims = Vec::from_iter((0..5).map(|index| {
            let mut claim = Logic::new(&mut random, &world, Reach::Trace).formula(2);
            claim.syntax = claim.syntax.labelled(index.to_string());
            claim
        }));
        let lassos = world.lassos(1, most);
        let has_trace = |claims: &[&Claim]| lassos.iter().any(|lasso| claims.iter().all(|claim| claim.on(lasso, 0)));
        let formula = Formula::all(claims.iter().map(|claim| &claim.syntax));
        let core =
            random.solver().trace_core(&formula, &world.within(1, most), CoreOptions::new().minimal(true)).unwrap();
        let Some(core) = core else { return assert!(has_trace(&Vec::from_iter(&claims))) };

        let blamed = Vec::from_iter(claims.iter().filter(|claim| core.constraints().contains(&claim.syntax)));
        assert!(core.is_minimal() && blamed.len() == core.constraints().len() && !has_trace(&blamed), "{core}");
        assert!((0..blamed.len()).all(|index| has_trace(&[&blamed[..index], &blamed[index + 1..]].concat())), "{core}");
        largest.set(largest.get().max(blamed.len()));
    });
    assert!(largest.get() >= 2);
}

#[test]
fn bounds_cannot_be_blamed() {
    let core = solver().trace_core(false, &World::new(0b11, true).within(1, 2), CoreOptions::new().bounds(true));
    assert!(matches!(core, Err(Error::Usage(_))));
}
