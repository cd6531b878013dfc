//! Constraints in levels, to be questioned any number of times.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::garbage::Garbage;
use super::live::Live;
use super::lowering::Lowering;
use super::record::{DefinitionId, Level, Loan, Record};
use super::refinement::{Lifetime, Refiner};
use super::{Outcome, Proposition, Solver, Statistics};
use crate::control::error::{Error, Misuse, Result};
use crate::control::hash::HashSet;
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;
use crate::translate::lower::Ref;

/// Tells searches apart, so that one can refuse another's propositions. It affects no answer.
static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);

/// Constraints that are questioned many times, by a solver that keeps what it has learnt.
///
/// It stays usable after "unsatisfiable", a stop or an error. Each method starts the solver's
/// timeout afresh.
pub struct Search {
    pub(super) identity: u64,
    solver: Solver,
    pub(super) record: Record,
    pub(super) lowering: Lowering,
    pub(super) live: Option<Live>,
    /// How many translations were lost because something that they relied on went away.
    pub(super) losses: usize,
    pub(super) garbage: Garbage,
    /// The formulas that the last call assumed.
    pub(super) assumed: Vec<Ref>,
    /// The assumptions that the last call needed to be unsatisfiable.
    pub(super) failed: HashSet<Proposition>,
    /// The cost of the translations that have been dropped.
    pub(super) spent: Statistics,
    time: Duration,
}

impl Search {
    pub(crate) fn with_refiner(solver: &Solver, bounds: &Bounds, refiner: Box<dyn Refiner>) -> Self {
        let solver = solver.accounted();
        Self {
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
            record: Record::new(bounds),
            lowering: Lowering::new(&solver, bounds, refiner),
            solver,
            live: None,
            losses: 0,
            garbage: Garbage::default(),
            assumed: Vec::new(),
            failed: HashSet::default(),
            spent: Statistics::default(),
            time: Duration::ZERO,
        }
    }

    /// Adds a constraint to the current level. It is checked now, and translated when next needed.
    pub fn add(&mut self, formula: impl Into<Formula>) -> Result<()> {
        self.call(|search, solver| search.extend(&formula.into(), solver))
    }

    /// Adds the relations of `more`, for good. One that is already here must have the same bounds,
    /// and so must a tied integer.
    pub fn declare(&mut self, more: &Bounds) -> Result<()> {
        self.bounds().universe().expect_same(more.universe(), || "the new bounds".into())?;
        let known = &self.bounds().relations;
        if let Some((relation, _)) =
            more.relations.iter().find(|&(relation, new)| known.get(relation).is_some_and(|old| old != new))
        {
            return Err(Misuse::Redeclared { relation: relation.to_string() }.into());
        }
        if more.integers.iter().any(|(value, atom)| self.bounds().integers.get(value) != Some(atom)) {
            return Err(Misuse::LateTie.into());
        }
        self.record.bounds.relations.extend(more.relations.clone());
        self.lowering.bounds.relations.extend(more.relations.clone());
        Ok(())
    }

    /// Opens a level, whose constraints [`pop`](Self::pop) takes back.
    pub fn push(&mut self) {
        self.record.levels.push(Level::default());
        self.lowering.levels.push(Vec::new());
    }

    /// Takes back what was added since the matching [`push`](Self::push). Relations stay.
    pub fn pop(&mut self) -> Result<()> {
        let kept = Some(self.record.levels.len() - 1).filter(|&kept| kept > 0).ok_or(Misuse::NothingToPop)?;
        self.record.version += 1;
        self.record.levels.pop();
        self.lowering.pop();
        self.garbage.note_pop();
        self.live.iter_mut().for_each(|live| live.truncate(kept));
        Ok(())
    }

    /// Solves the constraints of all levels.
    pub fn solve(&mut self) -> Result<Outcome> {
        Outcome::of(self.call(Self::find))
    }

    /// Solves them together with `assumption`, which holds for this call only.
    pub fn solve_assuming(&mut self, assumption: impl Into<Formula>) -> Result<Outcome> {
        self.forget_answer();
        self.push();
        let found = self.call(|search, solver| {
            search.extend(&assumption.into(), solver)?;
            let found = search.find(solver)?;
            search.assumed.extend(search.lowering.levels.last().into_iter().flatten().map(|it| it.root));
            Ok(found)
        });
        self.pop()?;
        Outcome::of(found)
    }

    /// The instance that the last call found, if it found one.
    pub fn instance(&mut self) -> Option<Instance> {
        let roots = self.lowering.levels.iter().flatten().map(|it| it.root).chain(self.assumed.iter().copied());
        self.live.as_mut()?.translation.instance(&self.lowering.arena, &self.record.bounds, roots)
    }

    /// The constraints of all levels.
    pub fn constraints(&self) -> impl Iterator<Item = &Formula> {
        self.record.levels.iter().flat_map(|level| &level.formulas)
    }

    /// The bounds, with every declared relation.
    pub fn bounds(&self) -> &Bounds {
        &self.record.bounds
    }

    /// The settings.
    pub fn solver(&self) -> &Solver {
        &self.solver
    }

    /// Gives later calls the timeout, deadline, cancel handles, conflict budget and use of symmetry of
    /// `solver`, and its memory budget if it sets one. The back end and the other settings stay.
    pub fn set_limits(&mut self, solver: &Solver) {
        let new = self.solver.with_limits_of(solver);
        self.garbage.is_urgent |= new.memory_budget != self.solver.memory_budget;
        self.solver = new;
    }

    /// The cost of all calls so far.
    pub fn statistics(&self) -> Statistics {
        let mut statistics = self.lowering.cost.clone();
        statistics.supersede(self.spent.clone());
        self.live.iter().for_each(|live| statistics.supersede(live.translation.statistics()));
        statistics.techniques.extend(self.lowering.arena.switchboard.used);
        Statistics { translation_time: self.time.saturating_sub(statistics.solving_time), ..statistics }
    }

    /// Frees the translation, and gives the cost of all calls and of that.
    pub(crate) fn finish(mut self) -> Statistics {
        let start = Instant::now();
        self.retire();
        self.time += start.elapsed();
        self.statistics()
    }

    /// The constraints of all levels as one formula, if they are all that the search holds.
    pub(crate) fn as_formula(&self) -> Result<Formula> {
        if self.record.levels.iter().any(|level| level.clauses.len() > 0) {
            return Err(Misuse::EnumeratedClauses.into());
        }
        Ok(Formula::all(self.constraints()))
    }

    /// Opens a level that [`Self::take_back`] closes, and with it every proposition made meanwhile.
    pub(crate) fn lend(&mut self) {
        self.push();
        let (level, first_definition) = (Lifetime(self.record.levels.len() - 1), self.record.next_definition());
        self.record.loan = Some(Loan { level, first_definition, has_run: false });
    }

    pub(crate) fn take_back(&mut self) {
        let Some(Loan { first_definition: first, .. }) = self.record.loan.take() else { return };
        let end = self.record.next_definition();
        self.record.definitions.truncate(first.0 as usize);
        (first.0..end.0).for_each(|id| _ = self.lowering.roots.remove(&DefinitionId(id)));
        self.live.iter_mut().for_each(|live| live.forget(first..end));
        self.failed.retain(|assumption| assumption.definition < first);
        self.pop().expect("lending pushed a level");
    }

    /// Leaves the search as if no call had answered.
    pub(crate) fn forget_answer(&mut self) {
        self.live.iter_mut().for_each(|live| live.translation.model = None);
        self.assumed.clear();
        self.failed = HashSet::default();
    }

    pub(super) fn has_instance(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.translation.model.is_some())
    }

    /// Runs one public call: under fresh limits, and on the clock.
    pub(super) fn call<T>(&mut self, work: impl FnOnce(&mut Self, &Solver) -> Result<T>) -> Result<T> {
        let (start, solver) = (Instant::now(), self.solver.started());
        self.live.iter_mut().for_each(|live| live.translation.watch(&solver));
        let result = work(self, &solver);
        if self.live.as_ref().is_some_and(|live| live.translation.is_broken) {
            self.retire();
        }
        if matches!(result, Err(Error::TooLarge { .. })) {
            self.forget_answer();
            self.garbage.is_urgent = true;
        }
        self.time += start.elapsed();
        result
    }

    /// Drops the translation, and keeps its cost.
    pub(super) fn retire(&mut self) {
        if let Some(live) = self.live.take() {
            self.spent.supersede(live.translation.finish());
        }
    }

    fn extend(&mut self, formula: &Formula, solver: &Solver) -> Result<()> {
        self.clear_garbage(solver)?;
        let (formulas, depth) = (formula.constraints(), self.record.levels.len() - 1);
        let constraints = self.lowering.lower_all(&formulas, Lifetime(depth), solver)?;
        self.lowering.levels[depth].extend(constraints);
        self.record.top().formulas.extend(formulas);
        Ok(())
    }

    fn find(&mut self, solver: &Solver) -> Result<Option<Instance>> {
        self.run(&[], solver).map(drop)?;
        let Some(instance) = self.instance() else { return Ok(None) };
        solver.confirm(&instance, self.constraints(), self.bounds())?;
        Ok(Some(instance))
    }
}

impl std::fmt::Debug for Search {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Search")
            .field("levels", &self.record.levels.len())
            .field("constraints", &self.constraints().count())
            .finish_non_exhaustive()
    }
}
