//! Counts isomorphism classes, without enumerating the tuples that no constraint touches.
//!
//! Those tuples form a set that every permutation preserves. So a class is a class of the rest,
//! together with a subset of them up to the automorphisms of that rest.

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::burnside::subsets_up_to_symmetry;
use super::{Classes, Isomorphism};
use crate::control::Pulse;
use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::engine::Solver;
use crate::logic::bounds::{AtomId, Bounds, Rows, TupleSet};
use crate::logic::syntax::{Formula, Relation};

impl Solver {
    /// The number of [classes](Self::classes). Tuples that no constraint touches are counted by
    /// Burnside's lemma, unless their symmetries are too many to sum over.
    pub fn count_classes(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Result<BigUint> {
        self.count_classes_of(bounds.relations(), formula, bounds)
    }

    /// The number of [classes of the `chosen` relations](Self::classes_of).
    pub fn count_classes_of<'r>(
        &self,
        chosen: impl IntoIterator<Item = &'r Relation>,
        formula: impl Into<Formula>,
        bounds: &Bounds,
    ) -> Result<BigUint> {
        let (solver, formula) = (self.started().verify(false), formula.into());
        let isomorphism = Isomorphism::within(solver.interrupt(), &formula, bounds)?.over(chosen)?;
        if let Some(count) = count_by_parts(&solver, &isomorphism, &formula)? {
            return Ok(count);
        }
        Classes::new(&solver, isomorphism, formula, bounds)?
            .try_fold(BigUint::ZERO, |count, class| Ok(class.map(|_| count)? + 1_u8))
    }
}

/// `None` if every tuple is touched, or Burnside's sum is too long.
fn count_by_parts(solver: &Solver, isomorphism: &Isomorphism, formula: &Formula) -> Result<Option<BigUint>> {
    let (mut rest, mut free, mut pulse) = (isomorphism.bounds.clone(), Vec::new(), Pulse::new(solver.interrupt()));
    let whole = solver.clone().symmetry_breaking(false).instances_of(&isomorphism.chosen, formula, &rest)?;
    for (relation, untouched) in whole.untouched()?.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        let bound = &mut rest.relations[relation.0];
        // A permutation keeps each atom's orbit, and which columns are equal.
        let pattern = |row: &[AtomId]| {
            let first = |atom: AtomId| row.iter().position(|&other| other == atom);
            SmallVec::<[_; 4]>::from_iter(row.iter().map(|&atom| (isomorphism.orbits.class_of(atom), first(atom))))
        };
        let tuples = || bound.upper.rows().merge(&untouched).map(|(row, _, untouched)| (row, untouched.is_some()));
        let mut touched = HashSet::default();
        for (row, is_untouched) in tuples() {
            pulse.beat(row.len())?;
            touched.extend((!is_untouched && !bound.lower.rows().contains(row)).then(|| pattern(row)));
        }
        let (mut kept, mut freed) = (Rows::new(untouched.arity()), Rows::new(untouched.arity()));
        for (row, is_untouched) in tuples() {
            pulse.beat(row.len())?;
            if is_untouched && !touched.contains(&pattern(row)) { &mut freed } else { &mut kept }.push(row, &[]);
        }
        bound.upper = TupleSet::new(bound.upper.universe(), kept);
        free.push(freed);
    }

    if free.iter().all(Rows::is_empty) {
        return Ok(None);
    }
    let mut total = BigUint::ZERO;
    for class in Classes::new(solver, isomorphism.clone(), formula.clone(), &rest)? {
        match subsets_up_to_symmetry(&free, isomorphism, &class?, &mut pulse)? {
            Some(subsets) => total += subsets,
            None => return Ok(None),
        }
    }
    Ok(Some(total))
}
