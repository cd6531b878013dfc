//! What the circuit remembers for linear reasoning: which gates compare sums, and its first clauses.
//!
//! All of it follows from the assertions, which are permanent, so any part may be used at any later time.

use std::ops::Range;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::{Built, Circuit, Clauses, Lit, Sum};
use crate::control::hash::{HashSet, IndexMap};

/// The most literals of encoded clauses that are kept.
const MOST_KEPT: usize = 1 << 15;
const TERM_BYTES: usize = 48;

/// Pairs `(factor, least)`, for each of which `factor * sum >= least`.
type Limits = &'static [(i8, i8)];
const ZERO: Limits = &[(1, 0), (-1, 0)];

/// How a sum stands to zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Negative,
    Zero,
}

/// The weights of the true terms add up to at least `degree`.
///
/// Invariant: all are positive, the weights have no common factor, and their total is below [`Self::LIMIT`].
pub(crate) struct Goal {
    pub(crate) terms: Vec<(Lit, i64)>,
    pub(crate) degree: i64,
}

impl Goal {
    pub(crate) const LIMIT: i64 = 1 << 54;

    /// That `factor * sum >= least`, unless that always holds or the weights are too large.
    fn of(sum: &Sum, factor: i8, least: i8) -> Option<Self> {
        let mut excess = Sum::of(BigInt::from(-least));
        excess.add_multiple(sum, &factor.into());
        let step = excess.step();
        let (degree, excess) = ((-excess.least()).div_ceil(&step), excess.in_steps(&step));
        let total = excess.greatest().to_i64().filter(|&total| total < Self::LIMIT && degree.is_positive())?;
        let terms = excess.gains().map(|(lit, weight)| Some((lit, weight.to_i64()?))).collect::<Option<_>>()?;
        // A degree just past the total is as far out of reach as any.
        Some(Self { terms, degree: degree.min((total + 1).into()).to_i64()? })
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// Literals that hold exactly when a sum has a sign.
    comparisons: IndexMap<Lit, (Sum, Sign)>,
    /// Sums that are always zero.
    identities: Vec<Sum>,
    /// Asserted clauses that the encoder has taken.
    pub(crate) clauses: Clauses,
    /// The literals of comparisons that have been considered for a diagram.
    pub(super) diagrammed: HashSet<Lit>,
    kept: usize,
    terms: usize,
    /// The gates that were built to add and compare those sums, ascending.
    arithmetic: Vec<Range<usize>>,
}

impl Ledger {
    pub(crate) fn is_arithmetic(&self, gate: Lit) -> bool {
        let after = self.arithmetic.partition_point(|range| range.end <= gate.index());
        self.arithmetic.get(after).is_some_and(|range| range.contains(&gate.index()))
    }

    pub(crate) fn arithmetic_gates(&self) -> usize {
        self.arithmetic.iter().map(Range::len).sum()
    }

    pub(crate) fn terms(&self) -> usize {
        self.terms
    }

    pub(super) fn bytes(&self) -> usize {
        self.terms * TERM_BYTES
    }

    /// The literal of each comparison, and its negation.
    pub(crate) fn comparisons(&self) -> Vec<Lit> {
        self.comparisons.keys().flat_map(|&lit| [lit, !lit]).collect()
    }

    /// The sum that `lit` limits, if it is a comparison's and says more than "unequal".
    pub(super) fn claim(&self, lit: Lit) -> Option<(&Sum, Limits)> {
        match (self.comparisons.get(&lit), self.comparisons.get(&!lit)) {
            (Some((sum, Sign::Zero)), _) => Some((sum, ZERO)),
            (Some((sum, Sign::Negative)), _) => Some((sum, &[(-1, 1)])),
            (None, Some((sum, Sign::Negative))) => Some((sum, &[(1, 0)])),
            (None, Some((_, Sign::Zero)) | None) => None,
        }
    }

    pub(crate) fn note_identity(&mut self, sum: Sum) {
        self.terms += sum.terms().len();
        self.identities.push(sum);
    }
}

impl Circuit {
    pub(crate) fn note_comparison(&mut self, lit: Lit, sum: Sum, sign: Sign) {
        if !lit.is_constant() && !self.ledger.comparisons.contains_key(&lit) {
            // It must not be inlined, so that a diagram can be tied to it.
            self.count_use(lit);
            self.ledger.terms += sum.terms().len();
            self.ledger.comparisons.insert(lit, (sum, sign));
        }
    }

    /// What `lit` is known to imply of sums. For true, that is the identities.
    pub(crate) fn goals(&mut self, lit: Lit) -> Built<Vec<Goal>> {
        let (sums, bounds) = match self.ledger.claim(lit) {
            Some((sum, bounds)) => (vec![sum.clone()], bounds),
            None if lit == Lit::TRUE => (self.ledger.identities.clone(), ZERO),
            None => return Ok(Vec::new()),
        };
        let mut goals = Vec::new();
        for sum in sums {
            let sum = sum.by_cases(self)?;
            goals.extend(bounds.iter().filter_map(|&(factor, least)| Goal::of(&sum, factor, least)));
        }
        Ok(goals)
    }

    /// Runs `build`, whose new gates say no more than the sum that the caller then notes.
    pub(crate) fn arithmetic<T>(&mut self, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<T> {
        let start = self.len();
        let built = build(self)?;
        self.ledger.arithmetic.extend(Some(start..self.len()).filter(|range| !range.is_empty()));
        Ok(built)
    }

    /// Drops the asserted clauses, once the encoder has taken them.
    pub(crate) fn retire_asserted(&mut self) {
        let Ledger { clauses, kept, .. } = &mut self.ledger;
        for clause in self.asserted.iter() {
            *kept += clause.len();
            if *kept > MOST_KEPT {
                break;
            }
            clauses.push(clause.iter().copied());
        }
        self.asserted.clear();
    }
}
