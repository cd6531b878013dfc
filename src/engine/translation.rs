//! One circuit, its clauses, and the live SAT solver that holds them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::agenda::{self, Constraint, Stage};
use super::backend_calls::{load, run};
use super::model::{Model, present};
use super::{Solver, Statistics, Verdict};
use crate::control::error::{Result, Stop};
use crate::control::hash::{HashSet, IndexMap};
use crate::control::{Meter, Phase};
use crate::logic::bounds::{Bounds, Instance, Rows, TupleSet};
use crate::sat::{Backend, Limits, Literal};
use crate::translate::circuit::{Built, Circuit, Lit};
use crate::translate::cnf::Encoder;
use crate::translate::ground::{Grounder, Grounding, Matrix, Witness};
use crate::translate::lower::{Arena, Ref, RelationId, VarId};
use crate::translate::symmetry::{self, Partition};
use crate::translate::technique::Technique;

pub(super) struct Translation {
    pub(super) circuit: Circuit,
    pub(super) grounding: Grounding,
    pub(super) encoder: Encoder,
    backend: Option<Box<dyn Backend>>,
    /// How many of the encoder's clauses the back end has.
    given: usize,
    /// Runs of asserted clauses, each with its end and its place among `clauses_by_label`.
    owners: VecDeque<(usize, Option<usize>)>,
    clauses_by_label: IndexMap<String, usize>,
    /// The runs of asserted clauses that speak of outermost witnesses, until they are encoded.
    pub(super) goals: Vec<Range<usize>>,
    statistics: Statistics,
    /// The last solution, if the last call found one.
    pub(super) model: Option<Model>,
    /// Whether the last call was refuted by the back end, which then knows the failed assumptions.
    refuted_by_backend: bool,
}

impl Translation {
    pub(super) fn new(solver: &Solver) -> Self {
        let meter = Meter::new(solver.interrupt(), &solver.account(), solver.observer.clone());
        let circuit = Circuit::new(solver.switchboard, meter);
        Self {
            circuit,
            grounding: Grounding::default(),
            encoder: Encoder::default(),
            backend: None,
            given: 0,
            owners: VecDeque::new(),
            clauses_by_label: IndexMap::default(),
            goals: Vec::new(),
            statistics: Statistics::default(),
            model: None,
            refuted_by_backend: false,
        }
    }

    /// Runs `work` on the circuit. After a failure, what it asserted stays, and it may be run again.
    pub(super) fn ground<T>(
        &mut self,
        arena: &Arena,
        bounds: &Bounds,
        work: impl FnOnce(&mut Grounder) -> Built<T>,
    ) -> Result<T> {
        self.enter(Phase::Grounding);
        let (witnesses, footprint) = (self.grounding.witnesses.len(), self.circuit.footprint());
        let (circuit, state) = (&mut self.circuit, &mut self.grounding);
        let result = work(&mut Grounder { arena, bounds, circuit, state, copies: Default::default() });
        let result = result.and_then(|value| self.circuit.charge().map(|()| value));
        result.map_err(|halt| {
            self.grounding.witnesses.truncate(witnesses);
            self.circuit.abandon(footprint);
            self.grounding.explain(halt, arena)
        })
    }

    /// Each relation that has optional tuples, in order, with its cells.
    pub(super) fn varying_cells(&mut self, arena: &Arena, bounds: &Bounds) -> Result<Vec<(RelationId, Arc<Matrix>)>> {
        let varying = (0..bounds.relations.len()).filter(|&index| !bounds.relations[index].is_exact()).map(RelationId);
        self.ground(arena, bounds, |grounder| varying.map(|id| Ok((id, grounder.cells(id)?))).collect())
    }

    /// Asserts `constraints` for whenever `selector` holds.
    pub(super) fn assert(
        &mut self,
        arena: &Arena,
        bounds: &Bounds,
        constraints: &[Constraint],
        selector: Lit,
    ) -> Result<()> {
        let staged = selector == Lit::TRUE && self.circuit.switchboard.allows(Technique::FactsFirst);
        let stage = |formula| if staged { agenda::stage(arena, bounds, formula) } else { Stage::Rest };
        let mut conjuncts: Vec<_> = agenda::conjuncts(arena, constraints)
            .into_iter()
            .map(|conjunct| (stage(conjunct.formula), conjunct))
            .collect();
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
                let before = (self.circuit.asserted.len(), self.grounding.witnesses.len());
                self.ground(arena, bounds, |grounder| grounder.assert(conjunct.formula, selector))?;
                if self.grounding.witnesses.len() > before.1 {
                    self.goals.push(before.0..self.circuit.asserted.len());
                }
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

    /// Asserts the symmetry predicate, over the confined witnesses and then the relations met so far.
    pub(super) fn break_symmetry(
        &mut self,
        arena: &Arena,
        bounds: &Bounds,
        partition: &Partition,
        selector: Lit,
    ) -> Result<()> {
        let varying = (0..bounds.relations.len())
            .filter(|&index| arena.mentions(RelationId(index)) && !bounds.relations[index].is_exact());
        let mut relations: Vec<_> = varying.filter_map(|index| self.grounding.cells(RelationId(index))).collect();
        relations.sort_by_key(|cells| cells.arity());
        let witnesses = self.grounding.confinement.iter().flat_map(|confinement| &confinement.order);
        let tables = witnesses.chain(relations).map(|matrix| (&matrix.rows, &matrix.lits[..]));
        let mut comparisons = symmetry::comparisons(partition, bounds.universe().size(), tables, |_| true);
        // Any of them may be left out, so they never take the last of the budget.
        let mut pairs = 0;
        comparisons.retain(|comparison| {
            pairs += comparison.len();
            self.circuit.afford_gates(8 * pairs).is_ok()
        });
        self.ground(arena, bounds, |grounder| symmetry::assert_ordered(&comparisons, selector, grounder.circuit))
    }

    /// Turns all that is asserted, and every literal that the encoder has been asked for, into clauses.
    pub(super) fn encode(&mut self, arena: &Arena) -> Result<()> {
        self.enter(Phase::Encoding);
        self.owners.push_back((self.circuit.asserted.len(), None));
        while let Some(&(end, label)) = self.owners.front() {
            let before = self.encoder.output.len();
            let result = self.encoder.encode(&mut self.circuit, end);
            self.circuit.meter.progress.variables = self.encoder.variables();
            self.circuit.meter.progress.clauses += self.encoder.output.len() - before;
            if let Some(label) = label {
                self.clauses_by_label[label] += self.encoder.output.len() - before;
            }
            result.map_err(|halt| self.grounding.explain(halt, arena))?;
            self.owners.pop_front();
        }
        self.goals.clear();
        self.encoder.forget_taken(&mut self.circuit);
        Ok(())
    }

    /// Whether the assertions and `assumptions` can all hold.
    pub(super) fn solve(
        &mut self,
        arena: &Arena,
        solver: &Solver,
        assumptions: &[Lit],
        conflicts: Option<u64>,
    ) -> Result<Verdict> {
        (self.model, self.refuted_by_backend) = (None, false);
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

    /// Like [`Self::solve`], but leaves out the asserted clauses that are marked `later`. They are
    /// encoded by the next call, and no more may be asserted.
    pub(super) fn solve_part(
        &mut self,
        arena: &Arena,
        solver: &Solver,
        later: Vec<bool>,
        conflicts: u64,
    ) -> Result<Verdict> {
        let owners = self.owners.clone();
        self.encoder.skipped = later;
        let verdict = self.solve(arena, solver, &[], Some(conflicts));
        self.encoder.skipped.iter_mut().for_each(|skipped| *skipped = !*skipped);
        self.owners = owners;
        verdict
    }

    fn call_backend(&mut self, solver: &Solver, assumptions: &[Literal], conflicts: Option<u64>) -> Result<Verdict> {
        let backend = match &mut self.backend {
            Some(backend) => backend,
            missing => missing.insert(solver.new_backend()?),
        };
        if conflicts.is_some() && backend.conflicts().is_none() {
            // Only a trial gets here, and one without a limit could take longer than the real problem.
            return Err(Stop::Conflicts.into());
        }
        let limits = Limits { interrupt: self.circuit.meter.pulse.interrupt.clone(), conflicts };
        load(&mut **backend, &self.encoder.output, &mut self.given, &limits.interrupt)?;
        self.encoder.output.clear();
        self.given = 0;
        self.statistics.sat_calls += 1;
        let verdict = run(&mut **backend, assumptions, &limits);
        self.statistics.conflicts = backend.conflicts().unwrap_or(0);
        if verdict == Ok(Verdict::Sat) {
            self.model = Some(Model::read(&self.circuit, &self.encoder, |literal| backend.value(literal)));
        }
        verdict
    }

    /// Straight after an unsatisfiable call: those of its `assumptions` that the refutation needs.
    pub(super) fn failed(&self, assumptions: &[Lit]) -> Vec<Lit> {
        let Some(backend) = self.backend.as_ref().filter(|_| self.refuted_by_backend) else {
            let folded =
                assumptions.iter().find(|&&lit| !self.circuit.contradictory && self.circuit.resolve(lit) == Lit::FALSE);
            return Vec::from_iter(folded.copied());
        };
        let needed = |&lit: &Lit| {
            !self.circuit.resolve(lit).is_constant()
                && self.encoder.existing(lit).is_some_and(|literal| backend.failed(literal))
        };
        assumptions.iter().copied().filter(needed).collect()
    }

    /// The instance of the last solution, with the witnesses of the formulas `roots`.
    pub(super) fn instance(
        &mut self,
        arena: &Arena,
        bounds: &Bounds,
        roots: impl IntoIterator<Item = Ref>,
    ) -> Option<Instance> {
        let (mut model, universe) = (self.model.take()?, bounds.universe());
        let values = bounds.relations.values().enumerate().map(|(index, bound)| {
            match self.grounding.cells(RelationId(index)).filter(|_| !bound.is_exact()) {
                Some(cells) => TupleSet::new(universe, present(cells, |lit| model.input(lit))),
                None => bound.lower.clone(),
            }
        });
        let mut instance = Instance::new(bounds, values);
        let reported = self.reported_existentials(arena, roots);
        let witnesses = self.witnesses(&reported, &mut model).into_iter();
        instance.witnesses = witnesses
            .map(|(variable, rows)| (arena.variable(variable).clone(), TupleSet::new(universe, rows)))
            .collect();
        self.model = Some(model);
        Some(instance)
    }

    pub(super) fn reported_existentials(&self, arena: &Arena, roots: impl IntoIterator<Item = Ref>) -> HashSet<Ref> {
        if self.grounding.witnesses.is_empty() { HashSet::default() } else { arena.outer_existentials(roots) }
    }

    /// For each variable of the `reported` existentials, the first witness that does its job in `model`.
    pub(super) fn witnesses(&self, reported: &HashSet<Ref>, model: &mut Model) -> Vec<(VarId, Rows)> {
        let (mut found, all) =
            (IndexMap::default(), if reported.is_empty() { &[] } else { &*self.grounding.witnesses });
        for witness in Witness::working(all, |lit| model.holds(&self.circuit, lit)) {
            if reported.contains(&witness.existential) {
                found.entry(witness.variable).or_insert_with(|| present(&witness.value, |lit| model.input(lit)));
            }
        }
        found.into_iter().collect()
    }

    /// Frees the back end, which can take as long as loading it did.
    pub(super) fn release_backend(&mut self) {
        let start = Instant::now();
        self.backend = None;
        self.statistics.solving_time += start.elapsed();
    }

    /// The sizes and the back end's share of the time.
    pub(super) fn statistics(&self, arena: &Arena) -> Statistics {
        let mut clauses_by_label = Vec::from_iter(self.clauses_by_label.clone());
        clauses_by_label.sort_by_key(|&(_, clauses)| std::cmp::Reverse(clauses));
        let mut techniques = self.circuit.switchboard.used;
        techniques.extend(arena.switchboard.used);
        Statistics {
            inputs: self.circuit.inputs.len(),
            gates: self.circuit.len() - 1 - self.circuit.inputs.len(),
            variables: self.encoder.variables(),
            clauses: self.circuit.meter.progress.clauses,
            clauses_by_label,
            techniques,
            ..self.statistics.clone()
        }
    }

    fn enter(&mut self, phase: Phase) {
        if std::mem::replace(&mut self.circuit.meter.progress.phase, phase) != phase || self.circuit.len() == 1 {
            self.circuit.meter.report(self.circuit.len());
        }
    }
}
