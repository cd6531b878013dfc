//! A search's constraints translated once, for a question that takes the clauses away.

use super::live::Live;
use super::lowering::Lowering;
use super::model::{Model, Reader, Witnesses};
use super::preparation::Plan;
use super::record::Record;
use super::{Search, Solver, Translation};
use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::sat::Literal;
use crate::sat::clauses::Clauses;
use crate::translate::circuit::{Built, Lit};
use crate::translate::ground::Grounder;
use crate::translate::lower::{Ref, RelationId};
use crate::translate::symmetry::Partition;
use crate::translate::technique::Keep;

pub(crate) struct Whole {
    record: Record,
    lowering: Lowering,
    live: Live,
    /// It has every relation that varies, and their cells are the first inputs.
    pub(crate) reader: Reader,
    reported: HashSet<Ref>,
}

impl Whole {
    /// Prepares to keep this much under `partition`, or else under every symmetry. It asserts nothing yet.
    pub(crate) fn new(mut search: Search, solver: &Solver, keep: Keep, partition: Option<Partition>) -> Result<Self> {
        search.retire();
        solver.interrupt().wait_for_room()?;
        let Search { record, mut lowering, .. } = search;
        lowering.update_symmetries(solver)?;
        let partition = partition.map_or_else(|| lowering.symmetries_within(&record.bounds, solver), Ok)?;
        let plan = Plan::new(&mut lowering, solver, keep, partition, record.levels.len(), &[]);
        let mut live = plan.whole(&lowering).open(solver);
        let varying = record.bounds.relations.values().enumerate().filter(|(_, bound)| !bound.is_exact());
        live.translation.ground(&lowering.arena, |grounder| {
            varying.into_iter().try_for_each(|(position, _)| grounder.cells(RelationId(position)).map(drop))
        })?;
        let reader = live.translation.reader(&record.bounds);
        let reported = lowering.arena.outer_existentials(lowering.levels.iter().flatten().map(|it| it.root));
        Ok(Self { record, lowering, live, reader, reported })
    }

    pub(crate) fn translation(&mut self) -> &mut Translation {
        &mut self.live.translation
    }

    /// Fails if a solution of the clauses may still need [inspection](Self::passes).
    pub(crate) fn expect_first_order(&self) -> Result<()> {
        self.lowering.refusal.clone().map_or(Ok(()), Err)
    }

    /// Whether lemmas that are still to come may read `relation`.
    pub(crate) fn may_refine(&self, relation: RelationId) -> bool {
        self.lowering.refusal.is_some() && self.lowering.arena.mentions(relation)
    }

    /// Asserts the constraints, and the lemmas so far.
    pub(crate) fn assert(&mut self, solver: &Solver) -> Result<()> {
        self.live.translation.watch(solver);
        self.lowering.lower_lemmas(solver)?;
        self.live.catch_up(&self.record, &self.lowering)
    }

    /// Asserts the engine's symmetry predicate, if what must be kept allows one.
    pub(crate) fn break_symmetry(&mut self) -> Result<()> {
        self.live.selectors(&self.lowering, false).map(drop)
    }

    pub(crate) fn ground<T>(&mut self, work: impl FnOnce(&mut Grounder) -> Built<T>) -> Result<T> {
        self.live.translation.ground(&self.lowering.arena, work)
    }

    /// The SAT literal of `lit`, whose clauses come with the next that are taken.
    pub(crate) fn literal(&mut self, lit: Lit) -> Literal {
        let Translation { circuit, encoder, .. } = &mut self.live.translation;
        encoder.literal(circuit, lit)
    }

    pub(crate) fn encode(&mut self) -> Result<()> {
        self.live.translation.encode(&self.lowering.arena)
    }

    /// The clauses that have not been taken yet.
    pub(crate) fn take_clauses(&mut self) -> Result<Clauses<Literal>> {
        let mut clauses = Clauses::default();
        if self.live.translation.circuit.contradictory {
            clauses.push([]);
        } else {
            self.encode()?;
            clauses = std::mem::take(&mut self.live.translation.encoder.output);
        }
        Ok(clauses)
    }

    pub(crate) fn model(&self, value: impl Fn(Literal) -> bool) -> Model {
        Model::read(&self.live.translation.circuit, &self.live.translation.encoder, value)
    }

    pub(crate) fn witnesses(&self, model: &mut Model) -> Witnesses {
        self.live.translation.witnesses(&self.lowering.arena, &self.reported, model)
    }

    /// Whether `model` is an instance. If not, there are new clauses to take.
    pub(crate) fn passes(&mut self, model: &Model, solver: &mut Solver) -> Result<bool> {
        if self.lowering.refusal.is_none() || self.live.translation.passes(model, &mut self.lowering, solver)? {
            return Ok(true);
        }
        self.assert(solver).map(|()| false)
    }
}
