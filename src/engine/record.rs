//! What a search has been told: its levels, and what each of its propositions means.
//!
//! Nothing here depends on a translation, so any translation can be dropped and made again.

use super::refinement::Lifetime;
use crate::control::hash::{HashSet, IndexSet};
use crate::logic::bounds::{Bounds, Rows};
use crate::logic::syntax::{Formula, Relation};
use crate::sat::clauses::Clauses;
use crate::translate::ground::Polarity;
use crate::translate::symmetry::Partition;

/// A truth value within one [`Search`](crate::Search): a formula, a tuple or a free choice.
///
/// `!` negates it. It outlives the level in which it was made. Equal propositions have the same
/// value in every instance, and unequal ones may too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Proposition {
    pub(super) search: u64,
    pub(super) definition: DefinitionId,
    /// Which of its definition's truth values it is.
    pub(super) item: u32,
    pub(super) negated: bool,
    /// Whether it depends on a tuple, so that symmetry cannot be broken while it is in play.
    pub(super) asymmetric: bool,
}

impl std::ops::Not for Proposition {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

/// A definition comes after those of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct DefinitionId(pub(super) u32);

/// One truth value, or a list of them.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Definition {
    /// A free choice, told from others by the number.
    Fresh(usize),
    /// For each tuple of the upper bound, that the relation holds it.
    Tuples(Relation),
    Formula(Formula, Polarity),
    /// For each of the rows, that it is in the `e` of this `some e`.
    Members(Formula, Box<Rows>),
    All(Box<[Proposition]>),
    /// For each `k` below the cutoff, that more than `k` of the parts hold.
    Tally(Box<[Proposition]>, usize),
    /// It can hold for the greatest value of the relations under these permutations, and for few others.
    Leading(Box<[Relation]>, Box<Partition>),
}

#[derive(Default)]
pub(super) struct Level {
    pub(super) formulas: Vec<Formula>,
    pub(super) clauses: Clauses<Proposition>,
    /// Whether a clause names a tuple.
    pub(super) asymmetric: bool,
}

impl Level {
    pub(super) fn is_empty(&self) -> bool {
        self.formulas.is_empty() && self.clauses.len() == 0
    }
}

/// A question of the crate's own has the search, and takes back even its propositions at the end.
#[derive(Clone, Copy)]
pub(super) struct Loan {
    pub(super) level: Lifetime,
    pub(super) first_definition: DefinitionId,
    pub(super) has_run: bool,
}

pub(super) struct Record {
    pub(super) bounds: Bounds,
    /// The base, then each pushed level.
    pub(super) levels: Vec<Level>,
    pub(super) definitions: IndexSet<Definition>,
    /// How many times the levels have changed.
    pub(super) version: u64,
    pub(super) loan: Option<Loan>,
}

impl Record {
    pub(super) fn new(bounds: &Bounds) -> Self {
        Self {
            bounds: bounds.clone(),
            levels: vec![Level::default()],
            definitions: IndexSet::default(),
            version: 0,
            loan: None,
        }
    }

    /// The current level, which the caller changes.
    pub(super) fn top(&mut self) -> &mut Level {
        self.version += 1;
        self.levels.last_mut().expect("the base level is never popped")
    }

    pub(super) fn is_empty_past(&self, levels: usize) -> bool {
        self.levels[levels..].iter().all(Level::is_empty)
    }

    pub(super) fn next_definition(&self) -> DefinitionId {
        DefinitionId(self.definitions.len() as u32)
    }

    /// A definition lasts for good, unless it is a loan's.
    pub(super) fn lifetime_of(&self, id: DefinitionId) -> Lifetime {
        self.loan.filter(|loan| loan.first_definition <= id).map_or(Lifetime(0), |loan| loan.level)
    }

    pub(super) fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0 as usize]
    }

    /// The definitions that `propositions` rest on, parts first, less those that are `known`.
    pub(super) fn needs(
        &self,
        propositions: &[Proposition],
        known: impl Fn(DefinitionId) -> bool,
    ) -> Vec<DefinitionId> {
        let (mut needed, mut seen) = (Vec::new(), HashSet::default());
        let (mut parts, mut next) = (propositions, 0);
        loop {
            needed.extend(parts.iter().map(|part| part.definition).filter(|&id| !known(id) && seen.insert(id)));
            let Some(&id) = needed.get(next) else { break };
            next += 1;
            parts = match self.definition(id) {
                Definition::All(parts) | Definition::Tally(parts, _) => parts,
                _ => &[],
            };
        }
        needed.sort_unstable();
        needed
    }
}
