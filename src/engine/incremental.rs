//! A search that keeps its translation and what its solver has learnt from one question to the next.
//!
//! A pushed level and the symmetry predicate each sit behind a selector that every call assumes.
//! The predicate is replaced whenever a formula or a bound tells more atoms apart.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::agenda::Constraint;
use super::refinement::{Host, Lifetime, Refinement, Refiner};
use super::translation::Translation;
use super::{Outcome, Proposition, Solver, Statistics, Verdict};
use crate::control::error::{Misuse, Result};
use crate::control::hash::HashSet;
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;
use crate::translate::circuit::Lit;
use crate::translate::ground::Polarity;
use crate::translate::lower::{Arena, Ref, RelationId};
use crate::translate::symmetry::Partition;
use crate::translate::technique::Technique;

/// Tells searches apart, so that one can refuse another's propositions. It affects no answer.
static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);

/// Constraints that are translated once and then questioned many times.
///
/// It stays usable after "unsatisfiable", a stop or an error. Each method starts the solver's
/// timeout afresh.
pub struct Search {
    pub(super) identity: u64,
    pub(super) solver: Solver,
    /// The caller's relations and the refiner's.
    pub(super) bounds: Bounds,
    pub(super) arena: Arena,
    pub(super) translation: Translation,
    /// The base, then each pushed level.
    pub(super) levels: Vec<Level>,
    symmetry: Symmetry,
    refinement: Refinement,
    /// Kept apart from when the refiner is first needed.
    stated: Option<Stated>,
    /// The formulas that the last call assumed.
    assumed: Vec<Ref>,
    /// The assumptions that the last call needed to be unsatisfiable.
    pub(super) failed: HashSet<Lit>,
    /// How many times something was added for good: by now, and by the last solving.
    pub(super) additions: usize,
    pub(super) additions_solved: usize,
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

/// The caller's own part of a search, without the refiner's relations and lemmas.
struct Stated {
    arena: Arena,
    bounds: Bounds,
}

struct Symmetry {
    partition: Partition,
    /// How many of the arena's relations and constants the partition respects, and whether its ties.
    respected: (usize, usize, bool),
    selector: Option<Lit>,
}

impl Search {
    pub(crate) fn with_refiner(solver: &Solver, bounds: &Bounds, refiner: Box<dyn Refiner>) -> Self {
        let (atoms, solver) = (bounds.universe().size(), &solver.accounted());
        Self {
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
            solver: solver.clone(),
            bounds: bounds.clone(),
            arena: Arena::new(atoms, solver.switchboard),
            translation: Translation::new(solver),
            levels: vec![Level::new(Lit::TRUE)],
            symmetry: Symmetry { partition: Partition::whole(atoms), respected: (0, 0, false), selector: None },
            refinement: Refinement::new(refiner),
            stated: None,
            assumed: Vec::new(),
            failed: HashSet::default(),
            additions: 0,
            additions_solved: 0,
            time: Duration::ZERO,
        }
    }

    /// Adds a constraint to the current level. It is checked now, and translated when next needed.
    pub fn add(&mut self, formula: impl Into<Formula>) -> Result<()> {
        self.call(|search| {
            let (parts, lifetime) = (formula.into().constraints().into_iter(), search.lifetime());
            let constraints = parts.map(|formula| {
                Ok(Constraint { root: search.lower(formula.clone(), Polarity::Positive, lifetime)?.root, formula })
            });
            let constraints = constraints.collect::<Result<Vec<_>>>()?;
            search.extend_top().constraints.extend(constraints);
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
            return Err(Misuse::Redeclared { relation: relation.to_string() }.into());
        }
        if more.integers.iter().any(|(value, atom)| self.bounds.integers.get(value) != Some(atom)) {
            return Err(Misuse::LateTie.into());
        }
        self.bounds.relations.extend(more.relations.clone());
        if let Some(stated) = &mut self.stated {
            stated.bounds.relations.extend(more.relations.clone());
        }
        Ok(())
    }

    /// Opens a level, whose constraints [`pop`](Self::pop) takes back.
    pub fn push(&mut self) {
        self.levels.push(Level::new(self.translation.circuit.input()));
    }

    /// Takes back what was added since the matching [`push`](Self::push). Relations stay.
    pub fn pop(&mut self) -> Result<()> {
        let level = self.levels.pop_if(|level| level.selector != Lit::TRUE);
        let level = level.ok_or(Misuse::NothingToPop)?;
        self.translation.circuit.assert([!level.selector]);
        self.refinement.retire(self.lifetime());
        Ok(())
    }

    /// Solves the constraints of all levels.
    pub fn solve(&mut self) -> Result<Outcome> {
        self.solve_assuming(true)
    }

    /// Solves them together with `assumption`, which holds for this call only.
    pub fn solve_assuming(&mut self, assumption: impl Into<Formula>) -> Result<Outcome> {
        let (assumption, lifetime) = (assumption.into(), self.lifetime());
        let found = self.call(|search| {
            let selectors = assumption
                .constraints()
                .into_iter()
                .map(|formula| search.select(formula, Lifetime(lifetime.0 + 1)))
                .collect::<Result<Vec<_>>>()?;
            search.run(&selectors).map(drop)?;
            let Some(instance) = search.instance() else { return Ok(None) };
            search.solver.confirm(&instance, search.constraints().chain([&assumption]), search.bounds())?;
            Ok(Some(instance))
        });
        self.refinement.retire(lifetime);
        Outcome::of(found)
    }

    /// The constraints of all levels as one formula, if they are all that the search holds.
    pub(crate) fn as_formula(&self) -> Result<Formula> {
        if self.levels.iter().any(|level| level.has_clauses) {
            return Err(Misuse::EnumeratedClauses.into());
        }
        Ok(Formula::all(self.constraints()))
    }

    /// The instance that the last call found, if it found one.
    pub fn instance(&mut self) -> Option<Instance> {
        let roots = self.levels.iter().flat_map(|level| &level.constraints).map(|constraint| constraint.root);
        let instance =
            self.translation.instance(&self.arena, &self.bounds, roots.chain(self.assumed.iter().copied()))?;
        Some(match &self.stated {
            Some(stated) => instance.retaining(|relation| stated.bounds.relations.contains_key(relation)),
            None => instance,
        })
    }

    /// The constraints of all levels.
    pub fn constraints(&self) -> impl Iterator<Item = &Formula> {
        self.levels.iter().flat_map(|level| &level.constraints).map(|constraint| &constraint.formula)
    }

    /// The bounds, with every declared relation.
    pub fn bounds(&self) -> &Bounds {
        self.stated.as_ref().map_or(&self.bounds, |stated| &stated.bounds)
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
        let mut statistics = self.refinement.cost.clone();
        statistics.supersede(self.translation.statistics(&self.arena));
        Statistics { translation_time: self.time.saturating_sub(statistics.solving_time), ..statistics }
    }

    /// The current level, which the caller adds to.
    pub(super) fn extend_top(&mut self) -> &mut Level {
        self.additions += usize::from(self.levels.len() == 1);
        self.levels.last_mut().expect("the base level is never popped")
    }

    /// Runs one public call: under fresh limits, and on the clock.
    pub(super) fn call<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        self.translation.circuit.meter.pulse.interrupt = self.solver.interrupt();
        let result = work(self);
        self.time += start.elapsed();
        result
    }

    fn lifetime(&self) -> Lifetime {
        Lifetime(self.levels.len() - 1)
    }

    /// The settings, with the deadline of the call under way.
    fn running(&self) -> Solver {
        let deadline = self.translation.circuit.meter.pulse.interrupt.deadline;
        deadline.into_iter().fold(self.solver.started(), Solver::deadline)
    }

    fn refining(&mut self) -> (&mut Refinement, Host<'_>) {
        let Self { refinement, arena, bounds, translation, .. } = self;
        (refinement, Host { arena, bounds, translation })
    }

    /// Checks and lowers a formula of the caller's, or a stand-in where the translator cannot take it.
    pub(super) fn lower(&mut self, formula: Formula, polarity: Polarity, lifetime: Lifetime) -> Result<Constraint> {
        let pulse = &mut self.translation.circuit.meter.pulse;
        if let Some(stated) = &mut self.stated {
            stated.arena.lower(&formula.0, &self.bounds, pulse)?;
        }
        let root = self.arena.lower(&formula.0, &self.bounds, pulse)?;
        let is_first_order = |root| self.arena.check_first_order(root, &formula.0).is_ok();
        if is_first_order(root) && (polarity == Polarity::Positive || is_first_order(!root)) {
            return Ok(Constraint { formula, root });
        }
        if self.stated.is_none() {
            self.update_partition()?;
            let arena = Arena::new(self.bounds.universe().size(), self.solver.switchboard);
            self.stated = Some(Stated { arena, bounds: self.bounds.clone() });
            self.symmetry.respected = (0, 0, false);
        }
        if polarity == Polarity::Both {
            // The last solution cannot tell whether this formula holds.
            self.translation.model = None;
        }
        let mut solver = self.running();
        let (refinement, host) = self.refining();
        refinement.relax(&formula, polarity, lifetime, &mut solver, host)
    }

    pub(super) fn translate_pending(&mut self) -> Result<()> {
        let (refinement, host) = self.refining();
        refinement.translate_lemmas(host)?;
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
        self.additions_solved = self.additions;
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
        let verdict = match self.stated {
            Some(_) => self.solve_refining(&lits)?,
            None => self.translation.solve(&self.arena, &self.solver, &lits, self.solver.conflict_budget)?,
        };
        if verdict == Verdict::Unsat {
            self.failed.extend(self.translation.failed(&lits));
        }
        Ok(verdict)
    }

    /// Solves until a candidate passes. One conflict budget serves all rounds.
    fn solve_refining(&mut self, lits: &[Lit]) -> Result<Verdict> {
        let mut solver = self.running();
        loop {
            let before = self.translation.statistics(&self.arena).conflicts;
            if self.translation.solve(&self.arena, &solver, lits, solver.conflict_budget)? == Verdict::Unsat {
                return Ok(Verdict::Unsat);
            }
            let conflicts = self.translation.statistics(&self.arena).conflicts.saturating_sub(before);
            solver.conflict_budget = solver.conflict_budget.map(|left| left.saturating_sub(conflicts));
            let (refinement, host) = self.refining();
            if refinement.passes(&mut solver, host)? {
                return Ok(Verdict::Sat);
            }
        }
    }

    /// Makes the partition respect every formula of the caller's, and drops a predicate that is then stale.
    fn update_partition(&mut self) -> Result<()> {
        let arena = self.stated.as_ref().map_or(&self.arena, |stated| &stated.arena);
        let (symmetry, circuit) = (&mut self.symmetry, &mut self.translation.circuit);
        let seen = (arena.mentioned().len(), arena.constants.len(), arena.reads_ties);
        if symmetry.respected != seen && symmetry.partition.symmetric_classes().next().is_some() {
            let mut finer = symmetry.partition.clone();
            let relations: Vec<RelationId> = arena.mentioned().skip(symmetry.respected.0).collect();
            let constants = arena.constants.iter().skip(symmetry.respected.1);
            finer.respect(
                &self.bounds,
                relations.iter().copied(),
                constants,
                arena.reads_ties,
                &mut circuit.meter.pulse,
            )?;
            if (finer != symmetry.partition || !relations.is_empty())
                && let Some(stale) = symmetry.selector.take()
            {
                circuit.assert([!stale]);
            }
            (symmetry.partition, symmetry.respected) = (finer, seen);
        }
        Ok(())
    }

    /// The selector of a predicate that is sound for every formula seen so far.
    fn symmetry_selector(&mut self) -> Result<Lit> {
        self.update_partition()?;
        if let Some(selector) = self.symmetry.selector {
            return Ok(selector);
        }
        // The predicate passes over exact relations, and must pass over the refiner's.
        let mut bounds = self.bounds.clone();
        for (relation, bound) in &mut bounds.relations {
            if !self.bounds().relations.contains_key(relation) {
                bound.upper = bound.lower.clone();
            }
        }
        let selector = self.translation.circuit.input();
        self.translation.break_symmetry(&self.arena, &bounds, &self.symmetry.partition, selector)?;
        Ok(*self.symmetry.selector.insert(selector))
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
