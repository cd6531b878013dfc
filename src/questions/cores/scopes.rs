//! Finds the parts of a scope that a conflict needs, by solving the model at looser scopes.
//!
//! Lifting bounds would not do: a model's declarations leave out what its bounds imply, and its
//! universe has no atoms to spare.

use super::Blame;
use super::relaxation::has_instance_soon;
use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, Limit, Loosening, Origin};
use crate::logic::syntax::Formula;

const LOOSENINGS: [Loosening; 4] = [Loosening::More(1), Loosening::More(4), Loosening::Fewer, Loosening::More(16)];

/// The origin of `bounds`, unless they have since gained relations or integers.
pub(super) fn origin_of(bounds: &Bounds) -> Option<&dyn Origin> {
    let is_intact = |given: &Bounds| {
        given.universe() == bounds.universe()
            && given.relations().eq(bounds.relations())
            && given.integers == bounds.integers
    };
    bounds.origin.as_deref().filter(|origin| is_intact(&origin.frame().bounds))
}

/// All that may be to blame.
pub(super) fn suspects(origin: &dyn Origin, bounds: &Bounds) -> Vec<Blame> {
    narrowings(origin, bounds).into_iter().chain(origin.limits().into_iter().map(blame)).collect()
}

/// What is to blame for the conflict of `core` within `bounds`.
pub(super) fn culprits(solver: &Solver, origin: &dyn Origin, bounds: &Bounds, core: &[Formula]) -> Result<Vec<Blame>> {
    let frame = origin.frame();
    let declared: HashSet<Formula> = frame.declarations.constraints().into_iter().collect();
    let own = Formula::all(core.iter().filter(|constraint| !declared.contains(constraint)));
    let narrowed = narrowings(origin, bounds);
    let fits_without = |undone: &[Blame]| {
        let mut bounds = bounds.lenient();
        for blame in undone {
            match blame {
                Blame::Lower(it) => bounds.relations[it].lower = frame.bounds.relations[it].lower.clone(),
                Blame::Upper(it) => bounds.relations[it].upper = frame.bounds.relations[it].upper.clone(),
                Blame::Universe | Blame::Scope(_) | Blame::Integers => {}
            }
        }
        has_instance_soon(solver, &frame.declarations & &own, &bounds)
    };
    if let Some(found) = remedies(narrowed, fits_without)? {
        return Ok(found);
    }
    for loosening in LOOSENINGS {
        let fits_loosened = |limits: &[Limit]| match origin.loosened(limits, loosening) {
            Some(frame) => has_instance_soon(solver, frame.declarations & &own, &frame.bounds.lenient()),
            None => Ok(false),
        };
        if let Some(found) = remedies(origin.limits(), fits_loosened)? {
            return Ok(found.into_iter().map(blame).collect());
        }
    }
    Ok(Vec::new())
}

/// Each of `all` that `helps` alone, or else some that help together and need each other.
fn remedies<T: Clone>(mut all: Vec<T>, helps: impl Fn(&[T]) -> Result<bool>) -> Result<Option<Vec<T>>> {
    if all.is_empty() || !helps(&all)? {
        return Ok(None);
    }
    let mut alone = Vec::new();
    for one in all.chunks(1) {
        alone.extend(helps(one)?.then(|| one[0].clone()));
    }
    if !alone.is_empty() {
        return Ok(Some(alone));
    }
    for index in (0..all.len()).rev() {
        let needed = all.remove(index);
        if !helps(&all)? {
            all.insert(index, needed);
        }
    }
    Ok(Some(all))
}

/// The bounds that the caller has narrowed.
fn narrowings(origin: &dyn Origin, bounds: &Bounds) -> Vec<Blame> {
    let mut found = Vec::new();
    for ((relation, bound), given) in bounds.relations.iter().zip(origin.frame().bounds.relations.values()) {
        found.extend((bound.lower.len() > given.lower.len()).then(|| Blame::Lower(relation.clone())));
        found.extend((bound.upper.len() < given.upper.len()).then(|| Blame::Upper(relation.clone())));
    }
    found
}

fn blame(limit: Limit) -> Blame {
    match limit {
        Limit::Set(set) => Blame::Scope(set),
        Limit::Integers => Blame::Integers,
    }
}
