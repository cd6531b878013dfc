//! A search's record in an arena, with first-order stand-ins for what the translator cannot take.

use super::record::{Definition, DefinitionId, Proposition, Record};
use super::refinement::{Draft, Lifetime, Refiner};
use super::symmetries::Symmetries;
use super::{Solver, Statistics};
use crate::control::Pulse;
use crate::control::error::{Error, Result};
use crate::control::hash::HashMap;
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;
use crate::translate::ground::Polarity;
use crate::translate::lower::{Arena, Ref};
use crate::translate::symmetry::Partition;

/// A formula that has been checked and lowered.
#[derive(Clone)]
pub(super) struct Constraint {
    pub(super) formula: Formula,
    pub(super) root: Ref,
    /// Whether this is the caller's own formula. A stand-in or a lemma need not share its symmetries.
    pub(super) is_stated: bool,
}

pub(super) struct Lowering {
    pub(super) arena: Arena,
    /// The caller's relations and the refiner's.
    pub(super) bounds: Bounds,
    /// How many of the arena's bytes the base level brought.
    pub(super) base_bytes: usize,
    /// The constraints and lemmas of each level.
    pub(super) levels: Vec<Vec<Constraint>>,
    /// The definitions that have been admitted, each with its formula if it has one.
    pub(super) roots: HashMap<DefinitionId, Option<Constraint>>,
    pub(super) symmetries: Symmetries,
    /// Why the refiner was first needed, if it has been.
    pub(super) refusal: Option<Error>,
    /// What the refiner's own searches have cost.
    pub(super) cost: Statistics,
    refiner: Box<dyn Refiner>,
    lemmas: Vec<(Lifetime, Formula)>,
}

impl Lowering {
    pub(super) fn new(solver: &Solver, bounds: &Bounds, refiner: Box<dyn Refiner>) -> Self {
        let atoms = bounds.universe().size();
        Self {
            arena: Arena::new(atoms, solver.switchboard),
            bounds: bounds.clone(),
            base_bytes: 0,
            levels: vec![Vec::new()],
            roots: HashMap::default(),
            symmetries: Symmetries::new(atoms),
            refusal: None,
            cost: Statistics::default(),
            refiner,
            lemmas: Vec::new(),
        }
    }

    /// `record` lowered again, without all that it has taken back or no longer uses.
    pub(super) fn afresh(&self, record: &Record, solver: &Solver) -> Result<Self> {
        let mut fresh = Self::new(solver, &record.bounds, self.refiner.restarted());
        fresh.cost = self.cost.clone();
        fresh.levels.resize(record.levels.len(), Vec::new());
        for (depth, level) in record.levels.iter().enumerate() {
            fresh.levels[depth] = fresh.lower_all(&level.formulas, Lifetime(depth), solver)?;
            level.clauses.iter().try_for_each(|clause| fresh.admit(record, clause, solver))?;
        }
        // A stand-in has its meaning only in instances that were found with its lemmas. A selector can do without.
        let is_exact = |id| !matches!(record.definition(id), Definition::Formula(_, Polarity::Positive));
        let is_needed = |&id: &DefinitionId| self.is_relaxed(id) && is_exact(id) && !fresh.roots.contains_key(&id);
        let mut relaxed = Vec::from_iter(self.roots.keys().copied().filter(is_needed));
        relaxed.sort_unstable();
        relaxed.into_iter().try_for_each(|id| fresh.define(record, id, solver))?;
        Ok(fresh)
    }

    pub(super) fn lower_all(
        &mut self,
        formulas: &[Formula],
        life: Lifetime,
        solver: &Solver,
    ) -> Result<Vec<Constraint>> {
        let (pulse, before) = (&mut Pulse::new(solver.interrupt()), self.arena.bytes());
        let lowered =
            formulas.iter().map(|it| self.lower(it, Polarity::Positive, life, solver, pulse)).collect::<Result<_>>()?;
        self.base_bytes += if life == Lifetime(0) { self.arena.bytes() - before } else { 0 };
        Ok(lowered)
    }

    /// Lowers what `propositions` rest on.
    pub(super) fn admit(&mut self, record: &Record, propositions: &[Proposition], solver: &Solver) -> Result<()> {
        let needed = record.needs(propositions, |id| self.roots.contains_key(&id));
        needed.into_iter().try_for_each(|id| self.define(record, id, solver))
    }

    /// The `e` of `some e`.
    pub(super) fn lower_set(&mut self, some: &Formula, life: Lifetime, solver: &Solver) -> Result<Constraint> {
        let pulse = &mut Pulse::new(solver.interrupt());
        let some = self.lower(some, Polarity::Both, life, solver, pulse)?;
        Ok(Constraint { root: self.arena.lower(&some.formula.0.operands()[0], &self.bounds, pulse)?, ..some })
    }

    /// The formula or expression of a definition that has one, and has been admitted.
    pub(super) fn root(&self, id: DefinitionId) -> &Constraint {
        self.roots[&id].as_ref().expect("the definition has a formula")
    }

    /// Whether an admitted definition has a stand-in for its formula.
    pub(super) fn is_relaxed(&self, id: DefinitionId) -> bool {
        self.roots[&id].as_ref().is_some_and(|root| !root.is_stated)
    }

    /// The formula that holds whenever `proposition` does, if it stands for one.
    pub(super) fn claim(&self, proposition: Proposition) -> Option<&Constraint> {
        let root = self.roots.get(&proposition.definition)?.as_ref()?;
        (!proposition.negated && self.arena[root.root].arity == 0).then_some(root)
    }

    pub(super) fn pop(&mut self) {
        self.levels.pop();
        let kept = Lifetime(self.levels.len() - 1);
        self.lemmas.retain(|&(lifetime, _)| lifetime <= kept);
        self.refiner.retire(kept);
    }

    /// Moves the refiner's new lemmas to their levels.
    pub(super) fn lower_lemmas(&mut self, solver: &Solver) -> Result<()> {
        while let Some((Lifetime(level), lemma)) = self.lemmas.last().cloned() {
            let lemma = self.lower_derived(lemma, &mut Pulse::new(solver.interrupt()))?;
            self.levels[level].push(lemma);
            self.lemmas.pop();
        }
        Ok(())
    }

    /// Whether the refiner passes `candidate`. If not, there are new lemmas.
    pub(super) fn passes(&mut self, candidate: &Instance, solver: &mut Solver) -> Result<bool> {
        let mut draft = Draft { bounds: &mut self.bounds, lemmas: &mut self.lemmas, solver, cost: &mut self.cost };
        self.refiner.inspect(candidate, &mut draft)?;
        // A refuted candidate counts as a conflict, so that a budget ends even a loop of easy rounds.
        solver.spend(u64::from(!self.lemmas.is_empty()))?;
        Ok(self.lemmas.is_empty())
    }

    pub(super) fn update_symmetries(&mut self, solver: &Solver) -> Result<()> {
        self.symmetries.update(&self.arena, &self.bounds, &mut Pulse::new(solver.interrupt()))
    }

    /// The symmetries of the formulas that are also those of all `stated` bounds, mentioned or not.
    pub(super) fn symmetries_within(&mut self, stated: &Bounds, solver: &Solver) -> Result<Partition> {
        self.update_symmetries(solver)?;
        let (mut partition, pulse) = (self.symmetries.partition.clone(), &mut Pulse::new(solver.interrupt()));
        let sets = stated.relations.values().flat_map(|bound| [bound.upper.rows(), bound.lower.rows()]);
        partition.respect(stated, [].into_iter(), sets, false, pulse)?;
        Ok(partition)
    }

    fn define(&mut self, record: &Record, id: DefinitionId, solver: &Solver) -> Result<()> {
        let life = record.lifetime_of(id);
        let root = match record.definition(id) {
            Definition::Formula(formula, polarity) => {
                Some(self.lower(formula, *polarity, life, solver, &mut Pulse::new(solver.interrupt()))?)
            }
            Definition::Members(some, _) => Some(self.lower_set(some, life, solver)?),
            _ => None,
        };
        self.roots.insert(id, root);
        Ok(())
    }

    fn lower(
        &mut self,
        formula: &Formula,
        polarity: Polarity,
        lifetime: Lifetime,
        solver: &Solver,
        pulse: &mut Pulse,
    ) -> Result<Constraint> {
        let root = self.arena.lower(&formula.0, &self.bounds, pulse)?;
        self.symmetries.pending.push(root);
        let signs = &[root, !root][..if polarity == Polarity::Both { 2 } else { 1 }];
        let Some(&refused) = signs.iter().find(|&&sign| !self.arena.is_first_order(sign)) else {
            return Ok(Constraint { formula: formula.clone(), root, is_stated: true });
        };
        if self.refusal.is_none() {
            self.refusal = self.arena.check_first_order(refused, &formula.0).err();
        }
        let solver = &mut solver.clone();
        let mut draft = Draft { bounds: &mut self.bounds, lemmas: &mut self.lemmas, solver, cost: &mut self.cost };
        let stand_in = self.refiner.relax(formula, polarity, lifetime, &mut draft)?;
        self.lower_derived(stand_in, pulse)
    }

    fn lower_derived(&mut self, formula: Formula, pulse: &mut Pulse) -> Result<Constraint> {
        let root = self.arena.lower(&formula.0, &self.bounds.lenient(), pulse)?;
        self.arena.check_first_order(root, &formula.0)?;
        Ok(Constraint { formula, root, is_stated: false })
    }
}
