//! A search that keeps its translation and what its solver has learnt from one question to the next.
//!
//! A pushed level and the symmetry predicate each sit behind a selector that every call assumes.
//! The predicate is replaced whenever a formula or a bound tells more atoms apart.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::agenda::Constraint;
use super::translation::Translation;
use super::{Instances, Outcome, Proposition, Solver, Statistics, Verdict};
use crate::bounds::{Bounds, Instance};
use crate::circuit::Lit;
use crate::error::{Error, Result};
use crate::hash::HashSet;
use crate::lower::{Arena, Ref, RelationId};
use crate::symmetry::Partition;
use crate::syntax::Formula;
use crate::technique::Technique;

/// Tells searches apart, so that one can refuse another's propositions. It affects no answer.
static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);

/// Constraints that are translated once and then questioned many times.
///
/// It stays usable after "unsatisfiable", a stop or an error. Each method starts the solver's
/// timeout afresh.
pub struct Search {
    pub(super) identity: u64,
    pub(super) solver: Solver,
    pub(super) bounds: Bounds,
    pub(super) arena: Arena,
    pub(super) translation: Translation,
    /// The base, then each pushed level.
    pub(super) levels: Vec<Level>,
    symmetry: Symmetry,
    /// The formulas that the last call assumed.
    assumed: Vec<Ref>,
    /// The assumptions that the last call needed to be unsatisfiable.
    pub(super) failed: HashSet<Lit>,
    time: Duration,
}

pub(super) struct Level {
    pub(super) selector: Lit,
    constraints: Vec<Constraint>,
    /// How many of the constraints have been translated.
    translated: usize,
    /// Whether a clause of this level names a tuple.
    pub(super) asymmetric: bool,
    pub(super) has_clauses: bool,
}

impl Level {
    fn new(selector: Lit) -> Self {
        Self { selector, constraints: Vec::new(), translated: 0, asymmetric: false, has_clauses: false }
    }
}

struct Symmetry {
    partition: Partition,
    /// How many of the arena's relations and constants the partition respects, and whether its ties.
    respected: (usize, usize, bool),
    selector: Option<Lit>,
}

impl Solver {
    /// An incremental search within `bounds`, with no constraints yet.
    pub fn search(&self, bounds: &Bounds) -> Search {
        let atoms = bounds.universe().size();
        Search {
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
            solver: self.clone(),
            bounds: bounds.clone(),
            arena: Arena::new(atoms, self.switchboard),
            translation: Translation::new(self),
            levels: vec![Level::new(Lit::TRUE)],
            symmetry: Symmetry { partition: Partition::whole(atoms), respected: (0, 0, false), selector: None },
            assumed: Vec::new(),
            failed: HashSet::default(),
            time: Duration::ZERO,
        }
    }
}

impl Search {
    /// A search with the default [`Solver`].
    pub fn new(bounds: &Bounds) -> Self {
        Solver::new().search(bounds)
    }

    /// Adds a constraint to the current level. It is checked now, and translated when next needed.
    pub fn add(&mut self, formula: impl Into<Formula>) -> Result<()> {
        self.call(|search| {
            let pulse = &mut search.translation.circuit.pulse;
            let constraints = Constraint::lower_all(&formula.into(), &mut search.arena, &search.bounds, pulse)?;
            search.top().constraints.extend(constraints);
            Ok(())
        })
    }

    /// Adds the relations of `more`, for good. One that is already here must have the same bounds,
    /// and so must a tied integer.
    pub fn declare(&mut self, more: &Bounds) -> Result<()> {
        self.bounds.universe().expect_same(more.universe(), || "the new bounds".into())?;
        let known = &self.bounds.relations;
        if let Some((relation, _)) =
            more.relations.iter().find(|&(relation, new)| known.get(relation).is_some_and(|old| old != new))
        {
            return Err(Error::Usage(format!(
                "`{relation}` already has other bounds in this search: add a constraint instead"
            )));
        }
        if more.integers.iter().any(|(value, atom)| self.bounds.integers.get(value) != Some(atom)) {
            return Err(Error::Usage("integers cannot be tied once a search has begun".into()));
        }
        self.bounds.relations.extend(more.relations.clone());
        Ok(())
    }

    /// Opens a level, whose constraints [`pop`](Self::pop) takes back.
    pub fn push(&mut self) {
        self.levels.push(Level::new(self.translation.circuit.input()));
    }

    /// Takes back what was added since the matching [`push`](Self::push). Relations stay.
    pub fn pop(&mut self) -> Result<()> {
        let level = self.levels.pop_if(|level| level.selector != Lit::TRUE);
        let level = level.ok_or_else(|| Error::Usage("there is no pushed level to pop".into()))?;
        self.translation.circuit.assert([!level.selector]);
        Ok(())
    }

    /// Solves the constraints of all levels.
    pub fn solve(&mut self) -> Result<Outcome> {
        self.solve_assuming(true)
    }

    /// Solves them together with `assumption`, which holds for this call only.
    pub fn solve_assuming(&mut self, assumption: impl Into<Formula>) -> Result<Outcome> {
        let assumption = assumption.into();
        Outcome::of(self.call(|search| {
            let selectors = assumption
                .constraints()
                .into_iter()
                .map(|formula| search.select(formula))
                .collect::<Result<Vec<_>>>()?;
            search.run(&selectors).map(drop)?;
            let Some(instance) = search.instance() else { return Ok(None) };
            search.solver.confirm(&instance, search.constraints().chain([&assumption]), &search.bounds)?;
            Ok(Some(instance))
        }))
    }

    /// Every instance of the constraints as they stand. The search can go on independently.
    pub fn instances(&self) -> Result<Instances> {
        if self.levels.iter().any(|level| level.has_clauses) {
            return Err(Error::Usage("a search with clauses over propositions cannot be enumerated".into()));
        }
        self.solver.instances(Formula::all(self.constraints()), &self.bounds)
    }

    /// The instance that the last call found, if it found one.
    pub fn instance(&mut self) -> Option<Instance> {
        let roots = self.levels.iter().flat_map(|level| &level.constraints).map(|constraint| constraint.root);
        self.translation.instance(&self.arena, &self.bounds, roots.chain(self.assumed.iter().copied()))
    }

    /// The constraints of all levels.
    pub fn constraints(&self) -> impl Iterator<Item = &Formula> {
        self.levels.iter().flat_map(|level| &level.constraints).map(|constraint| &constraint.formula)
    }

    /// The bounds, with every declared relation.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// The settings.
    pub fn solver(&self) -> &Solver {
        &self.solver
    }

    /// Gives later calls the timeout, deadline, cancel handles, conflict budget and use of symmetry of `solver`.
    pub fn set_limits(&mut self, solver: &Solver) {
        self.solver = solver.clone();
    }

    /// The cost of all calls so far.
    pub fn statistics(&self) -> Statistics {
        let statistics = self.translation.statistics(&self.arena);
        Statistics { translation_time: self.time.saturating_sub(statistics.solving_time), ..statistics }
    }

    pub(super) fn top(&mut self) -> &mut Level {
        self.levels.last_mut().expect("the base level is never popped")
    }

    /// Runs one public call: under fresh limits, and on the clock.
    pub(super) fn call<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        self.translation.circuit.pulse.interrupt = self.solver.interrupt();
        let result = work(self);
        self.time += start.elapsed();
        result
    }

    pub(super) fn translate_pending(&mut self) -> Result<()> {
        for level in self.levels.iter_mut().filter(|level| level.translated < level.constraints.len()) {
            self.translation.assert(
                &self.arena,
                &self.bounds,
                &level.constraints[level.translated..],
                level.selector,
            )?;
            level.translated = level.constraints.len();
        }
        Ok(())
    }

    pub(super) fn run(&mut self, assumptions: &[Proposition]) -> Result<Verdict> {
        self.translation.model = None;
        self.failed.clear();
        self.translate_pending()?;
        let mut lits: Vec<Lit> = self.levels.iter().map(|level| level.selector).collect();
        if self.solver.symmetry_breaking
            && self.solver.switchboard.allows(Technique::Symmetry)
            && !self.levels.iter().any(|level| level.asymmetric)
            && !assumptions.iter().any(|assumption| assumption.asymmetric)
        {
            lits.push(self.symmetry_selector()?);
        }
        lits.extend(assumptions.iter().map(|assumption| assumption.lit));
        self.assumed = assumptions.iter().filter_map(|assumption| assumption.formula).collect();
        let verdict = self.translation.solve(&self.arena, &self.solver, &lits, self.solver.conflict_budget)?;
        if verdict == Verdict::Unsat {
            self.failed.extend(self.translation.failed(&lits));
        }
        Ok(verdict)
    }

    /// The selector of a predicate that is sound for every formula seen so far.
    fn symmetry_selector(&mut self) -> Result<Lit> {
        let (arena, symmetry, circuit) = (&self.arena, &mut self.symmetry, &mut self.translation.circuit);
        let seen = (arena.mentioned().len(), arena.constants.len(), arena.reads_ties);
        if symmetry.respected != seen && symmetry.partition.symmetric_classes().next().is_some() {
            let mut finer = symmetry.partition.clone();
            let relations: Vec<RelationId> = arena.mentioned().skip(symmetry.respected.0).collect();
            let constants = arena.constants.iter().skip(symmetry.respected.1);
            finer.respect(&self.bounds, relations.iter().copied(), constants, arena.reads_ties, &mut circuit.pulse)?;
            if (finer != symmetry.partition || !relations.is_empty())
                && let Some(stale) = symmetry.selector.take()
            {
                circuit.assert([!stale]);
            }
            (symmetry.partition, symmetry.respected) = (finer, seen);
        }
        if let Some(selector) = symmetry.selector {
            return Ok(selector);
        }
        let selector = circuit.input();
        self.translation.break_symmetry(arena, &self.bounds, &symmetry.partition, selector)?;
        Ok(*symmetry.selector.insert(selector))
    }
}

impl std::fmt::Debug for Search {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Search")
            .field("levels", &self.levels.len())
            .field("constraints", &self.constraints().count())
            .finish_non_exhaustive()
    }
}
