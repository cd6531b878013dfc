//! One circuit, its clauses, and the live SAT solver that holds them.

use std::collections::VecDeque;
use std::time::Instant;

use super::agenda::{self, Conjunct, Stage};
use super::backend_calls::{load, run};
use super::backlog::{Backlog, Label};
use super::lowering::{Constraint, Lowering};
use super::model::{Model, Reader, Witnesses, present};
use super::{Solver, Statistics, Verdict};
use crate::control::error::{Error, Result, Stop};
use crate::control::hash::{HashSet, IndexMap};
use crate::control::{Halt, Meter, Phase};
use crate::logic::bounds::{Bounds, Instance};
use crate::sat::{Backend, Limits, Literal};
use crate::translate::circuit::{Built, Circuit, Lit};
use crate::translate::cnf::Encoder;
use crate::translate::ground::{Confinement, Grounder, Grounding, Witness};
use crate::translate::lower::{Arena, Ref, RelationId};
use crate::translate::scope::Scope;
use crate::translate::symmetry::Partition;
use crate::translate::technique::{Switchboard, Technique};

pub(crate) struct Translation {
    pub(crate) scope: Scope,
    pub(crate) circuit: Circuit,
    pub(crate) grounding: Grounding,
    pub(crate) encoder: Encoder,
    /// Present until the symmetry predicate is made, whose order must start with the confined witnesses.
    pub(super) confinement: Option<Confinement>,
    /// Whether grounding was abandoned halfway, which leaves this of no use.
    pub(super) is_broken: bool,
    backend: Option<Box<dyn Backend>>,
    /// How many of the encoder's clauses the back end has.
    given: usize,
    /// Runs of asserted clauses, each with its end and its place among `clauses_by_label`.
    owners: VecDeque<(usize, Label)>,
    backlog: Backlog,
    clauses_by_label: IndexMap<String, usize>,
    pub(super) statistics: Statistics,
    /// The last solution, if the last call found one.
    pub(super) model: Option<Model>,
    /// Whether the last call was refuted by the back end, which then knows the failed assumptions.
    refuted_by_backend: bool,
    /// The failed assumptions, if the linear search refuted the last call.
    pub(super) linear_core: Option<HashSet<Lit>>,
}

impl Translation {
    pub(super) fn new(solver: &Solver, scope: Scope, switchboard: Switchboard) -> Self {
        let meter = Meter::new(solver.interrupt(), &solver.account(), solver.observer.clone());
        Self {
            confinement: switchboard
                .allows(Technique::ConfinedWitnesses)
                .then(|| Confinement::new(scope.partition.clone())),
            grounding: Grounding::new(scope.layers.clone()),
            scope,
            circuit: Circuit::new(switchboard, meter),
            encoder: Encoder::default(),
            is_broken: false,
            backend: None,
            given: 0,
            owners: VecDeque::new(),
            backlog: Backlog::default(),
            clauses_by_label: IndexMap::default(),
            statistics: Statistics::default(),
            model: None,
            refuted_by_backend: false,
            linear_core: None,
        }
    }

    /// Stops from now on when `solver` says so.
    pub(super) fn watch(&mut self, solver: &Solver) {
        self.circuit.meter.pulse.interrupt = solver.interrupt();
    }

    pub(super) fn ground<T>(&mut self, arena: &Arena, work: impl FnOnce(&mut Grounder) -> Built<T>) -> Result<T> {
        self.enter(Phase::Grounding);
        let (bounds, circuit, state) = (&self.scope.bounds, &mut self.circuit, &mut self.grounding);
        let result = work(&mut Grounder { arena, bounds, circuit, state, copies: Default::default() });
        result.and_then(|value| self.circuit.charge().map(|()| value)).map_err(|halt| {
            self.is_broken = true;
            self.grounding.explain(halt, arena)
        })
    }

    /// Like [`Self::ground`], and confines the witnesses if the formula `is_symmetric`.
    pub(super) fn ground_confining<T>(
        &mut self,
        arena: &Arena,
        is_symmetric: bool,
        work: impl FnOnce(&mut Grounder) -> Built<T>,
    ) -> Result<T> {
        self.grounding.confinement = self.confinement.take_if(|_| is_symmetric);
        let result = self.ground(arena, work);
        self.confinement = self.grounding.confinement.take().or(self.confinement.take());
        result
    }

    /// Asserts `constraints` for whenever `selector` holds.
    pub(super) fn assert(&mut self, arena: &Arena, constraints: &[&Constraint], selector: Lit) -> Result<()> {
        if let Some(restriction) = self.scope.restriction.take() {
            self.ground(arena, |grounder| grounder.assert(restriction, Lit::TRUE))?;
        }
        if constraints.is_empty() {
            return Ok(());
        }
        let staged = selector == Lit::TRUE && self.circuit.switchboard.allows(Technique::FactsFirst);
        let stage = |formula| if staged { agenda::stage(arena, &self.scope.bounds, formula) } else { Stage::Rest };
        // Behind a selector nothing is learnt from a conjunct, and a shared conjunction is best left one literal.
        let whole = || constraints.iter().enumerate().map(|(owner, it)| Conjunct { formula: it.root, owner }).collect();
        let conjuncts =
            if selector == Lit::TRUE { agenda::conjuncts(arena, constraints.iter().copied()) } else { whole() };
        let mut conjuncts: Vec<_> = conjuncts.into_iter().map(|conjunct| (stage(conjunct.formula), conjunct)).collect();
        conjuncts.sort_by_key(|&(stage, _)| stage);
        let mut decided = self.circuit.fixed_inputs;
        self.owners.push_back((self.circuit.asserted.len(), None));
        for alike in conjuncts.chunk_by(|a, b| a.0 == b.0) {
            if std::mem::replace(&mut decided, self.circuit.fixed_inputs) != decided
                && self.circuit.switchboard.fire(Technique::FactsFirst)
            {
                self.grounding.refresh();
            }
            for (_, conjunct) in alike {
                if self.circuit.contradictory {
                    return Ok(());
                }
                let is_stated = constraints[conjunct.owner].is_stated;
                self.ground_confining(arena, is_stated, |grounder| grounder.assert(conjunct.formula, selector))?;
                let label = constraints[conjunct.owner].formula.label().map(|label| {
                    let entry = self.clauses_by_label.entry(label.to_owned());
                    let place = entry.index();
                    entry.or_default();
                    place
                });
                self.owners.push_back((self.circuit.asserted.len(), label));
            }
        }
        Ok(())
    }

    /// Asserts the symmetry predicate of `partition`, or of the scope's, over the confined witnesses and then `relations`.
    pub(super) fn break_symmetry(
        &mut self,
        arena: &Arena,
        relations: &[RelationId],
        partition: Option<&Partition>,
        selector: Lit,
    ) -> Result<()> {
        if self.circuit.contradictory {
            return Ok(());
        }
        let witnesses = self.confinement.as_ref().map_or(Vec::new(), |confinement| confinement.order.clone());
        let partition = partition.unwrap_or(&self.scope.partition).clone();
        self.ground(arena, |grounder| grounder.break_symmetry(&partition, &witnesses, relations, selector))
    }

    /// Turns all that is asserted, and every literal that the encoder has been asked for, into clauses.
    pub(super) fn encode(&mut self, arena: &Arena) -> Result<()> {
        self.enter(Phase::Encoding);
        self.grounding.instantiations.clear();
        self.owners.push_back((self.circuit.asserted.len(), None));
        while let Some(&(end, label)) = self.owners.front() {
            let before = self.encoder.output.len();
            let result = self.encoder.encode(&mut self.circuit, end);
            self.circuit.meter.progress.variables = self.encoder.variables();
            self.circuit.meter.progress.clauses += self.encoder.output.len() - before;
            if let Some(label) = label {
                self.clauses_by_label[label] += self.encoder.output.len() - before;
            }
            self.is_broken |= matches!(result, Err(Halt::OverBudget(_)));
            result.map_err(|halt| self.grounding.explain(halt, arena))?;
            self.owners.pop_front();
        }

        self.encoder.forget_taken(&mut self.circuit);
        Ok(())
    }

    /// Whether the assertions and `assumptions` can all hold, by the SAT solver alone.
    pub(super) fn solve_clauses(&mut self, arena: &Arena, solver: &Solver, assumptions: &[Lit]) -> Result<Verdict> {
        self.hold_back(solver);
        let mut budget = solver.conflict_budget;
        while let Some(patience) = self.backlog.patience() {
            let (before, is_ours) = (self.conflicts(), budget.is_none_or(|budget| patience < budget));
            match self.solve_encoded(arena, solver, assumptions, if is_ours { Some(patience) } else { budget }) {
                Ok(Verdict::Sat) => {}
                Err(Error::Stopped(Stop::Conflicts)) if is_ours => {}
                decided => return decided,
            }
            let conflicts = self.conflicts() - before;
            let released =
                self.backlog.release(self.model.as_mut(), &self.grounding.witnesses, conflicts, &mut self.circuit);
            if released.is_empty() {
                return Ok(Verdict::Sat);
            }
            self.owners.extend(released);
            budget = budget.map(|budget| budget.saturating_sub(conflicts));
        }
        self.solve_encoded(arena, solver, assumptions, budget)
    }

    fn hold_back(&mut self, solver: &Solver) {
        let chosen = self.backlog.choose(&mut self.grounding, self.circuit.switchboard);
        if chosen.is_empty() || self.circuit.contradictory || !self.counts_conflicts(solver) {
            return;
        }
        self.circuit.switchboard.used.insert(Technique::OnDemand);
        for instantiation in chosen {
            let owner = self.owners.get(self.owners.partition_point(|&(end, _)| end <= instantiation.clauses.start));
            self.backlog.hold(&instantiation, owner.and_then(|&(_, label)| label), &self.circuit);
            self.encoder.held_back.push_back(instantiation.clauses);
        }
    }

    /// The same, of the assertions that are not held back.
    fn solve_encoded(
        &mut self,
        arena: &Arena,
        solver: &Solver,
        assumptions: &[Lit],
        conflicts: Option<u64>,
    ) -> Result<Verdict> {
        (self.model, self.refuted_by_backend, self.linear_core) = (None, false, None);
        self.circuit.meter.pulse.interrupt.check()?;
        let assumptions = assumptions.iter().map(|&lit| self.circuit.resolve(lit)).filter(|&lit| lit != Lit::TRUE);
        if self.circuit.contradictory || assumptions.clone().any(|lit| lit == Lit::FALSE) {
            return Ok(Verdict::Unsat);
        }
        let assumptions: Vec<Literal> = assumptions.map(|lit| self.encoder.literal(&self.circuit, lit)).collect();
        self.encode(arena)?;
        if self.circuit.meter.progress.clauses == 0 && assumptions.is_empty() {
            self.model = Some(Model::read(&self.circuit, &self.encoder, |_| false));
            return Ok(Verdict::Sat);
        }
        self.enter(Phase::Solving);
        let start = Instant::now();
        let verdict = self.call_backend(solver, &assumptions, conflicts);
        self.statistics.solving_time += start.elapsed();
        self.refuted_by_backend = verdict == Ok(Verdict::Unsat);
        verdict
    }

    /// Whether the back end, which this makes if need be, can keep to a number of conflicts.
    pub(super) fn counts_conflicts(&mut self, solver: &Solver) -> bool {
        let start = Instant::now();
        self.backend = self.backend.take().or_else(|| solver.new_backend().ok());
        self.statistics.solving_time += start.elapsed();
        self.backend.as_ref().is_some_and(|backend| backend.conflicts().is_some())
    }

    pub(super) fn conflicts(&self) -> u64 {
        self.statistics.conflicts
    }

    fn call_backend(&mut self, solver: &Solver, assumptions: &[Literal], conflicts: Option<u64>) -> Result<Verdict> {
        let backend = match &mut self.backend {
            Some(backend) => backend,
            missing => missing.insert(solver.new_backend()?),
        };
        solver.expect_limits_kept(&**backend)?;
        let limits = Limits { interrupt: self.circuit.meter.pulse.interrupt.clone(), conflicts, longest_lesson: 0 };
        load(&mut **backend, &self.encoder.output, &mut self.given, &limits.interrupt)?;
        self.encoder.output.clear();
        self.given = 0;
        self.statistics.sat_calls += 1;
        let before = backend.conflicts().unwrap_or(0);
        let verdict = run(&mut **backend, assumptions, &limits);
        self.statistics.conflicts += backend.conflicts().unwrap_or(0).saturating_sub(before);
        if verdict == Ok(Verdict::Sat) {
            self.model = Some(Model::read(&self.circuit, &self.encoder, |literal| backend.value(literal)));
        }
        verdict
    }

    /// Straight after an unsatisfiable call: those of its `assumptions` that the refutation needs.
    pub(super) fn failed(&self, assumptions: &[Lit]) -> HashSet<Lit> {
        if let Some(core) = &self.linear_core {
            return core.clone();
        }
        let Some(backend) = self.backend.as_ref().filter(|_| self.refuted_by_backend) else {
            let folded =
                assumptions.iter().find(|&&lit| !self.circuit.contradictory && self.circuit.resolve(lit) == Lit::FALSE);
            return HashSet::from_iter(folded.copied());
        };
        let needed = |&lit: &Lit| {
            !self.circuit.resolve(lit).is_constant()
                && self.encoder.existing(lit).is_some_and(|literal| backend.failed(literal))
        };
        assumptions.iter().copied().filter(needed).collect()
    }

    /// The value of `lit` in the last solution, if the last call found one.
    pub(super) fn holds(&mut self, lit: Lit) -> Option<bool> {
        Some(self.model.as_mut()?.holds(&self.circuit, lit))
    }

    /// For instances over the relations of `bounds`.
    pub(super) fn reader(&self, bounds: &Bounds) -> Reader {
        let mut varying = Vec::new();
        let least = bounds.relations.iter().enumerate().map(|(place, (relation, given))| {
            let Some((position, _, bound)) = self.scope.bounds.relations.get_full(relation) else {
                return given.lower.clone();
            };
            let cells = self.grounding.cells(RelationId(position)).filter(|_| !given.is_exact());
            varying.extend(cells.map(|cells| (RelationId(place), cells.clone())));
            bound.lower.clone()
        });
        Reader { least: Instance::new(bounds, least), varying }
    }

    /// The instance of the last solution over `bounds`, with the witnesses of the formulas `roots`.
    pub(super) fn instance(
        &mut self,
        arena: &Arena,
        bounds: &Bounds,
        roots: impl Iterator<Item = Ref>,
    ) -> Option<Instance> {
        let mut model = self.model.take()?;
        let reported = arena.outer_existentials(roots.take_while(|_| !self.grounding.witnesses.is_empty()));
        let witnesses = self.witnesses(arena, &reported, &mut model);
        let instance = self.reader(bounds).instance(|lit| model.input(lit), witnesses);
        self.model = Some(model);
        Some(instance)
    }

    /// Whether the refiner passes `model`. If not, `lowering` has new lemmas.
    pub(super) fn passes(&self, model: &Model, lowering: &mut Lowering, solver: &mut Solver) -> Result<bool> {
        let candidate = self.reader(&lowering.bounds).instance(|lit| model.input(lit), Vec::new());
        lowering.passes(&candidate, solver)
    }

    /// Whether the refiner passes the last solution, which is dropped unless it does.
    pub(super) fn inspect(&mut self, lowering: &mut Lowering, solver: &mut Solver) -> Result<bool> {
        let Some(model) = self.model.take() else { return Ok(false) };
        self.model = self.passes(&model, lowering, solver)?.then_some(model);
        Ok(self.model.is_some())
    }

    /// For each variable of the `reported` existentials, the first witness that does its job in `model`.
    pub(super) fn witnesses(&self, arena: &Arena, reported: &HashSet<Ref>, model: &mut Model) -> Witnesses {
        let (mut found, all) =
            (IndexMap::default(), if reported.is_empty() { &[] } else { &*self.grounding.witnesses });
        for witness in Witness::working(all, |lit| model.holds(&self.circuit, lit)) {
            if reported.contains(&witness.existential) {
                found.entry(witness.variable).or_insert_with(|| present(&witness.value, |lit| model.input(lit)));
            }
        }
        found.into_iter().map(|(variable, rows)| (arena.variable(variable).clone(), rows)).collect()
    }

    /// Frees the back end, which can take as long as loading it did, and says what all this cost.
    pub(super) fn finish(mut self) -> Statistics {
        let start = Instant::now();
        self.backend = None;
        self.statistics.solving_time += start.elapsed();
        self.statistics()
    }

    /// The sizes and the back end's share of the time.
    pub(super) fn statistics(&self) -> Statistics {
        let mut clauses_by_label = Vec::from_iter(self.clauses_by_label.clone());
        clauses_by_label.sort_by_key(|&(_, clauses)| std::cmp::Reverse(clauses));

        Statistics {
            inputs: self.circuit.inputs.len(),
            gates: self.circuit.len() - 1 - self.circuit.inputs.len(),
            variables: self.encoder.variables(),
            clauses: self.circuit.meter.progress.clauses,
            clauses_by_label,
            techniques: self.circuit.switchboard.used,
            ..self.statistics.clone()
        }
    }

    pub(super) fn enter(&mut self, phase: Phase) {
        if std::mem::replace(&mut self.circuit.meter.progress.phase, phase) != phase || self.circuit.len() == 1 {
            self.circuit.meter.report(self.circuit.len());
        }
    }
}
