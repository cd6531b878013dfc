//! Holds back the clauses of a universal for each atom until a solution breaks one of them.
//!
//! A claim about some atom of a set often follows from the facts about that atom, and not the rest of the
//! set. Part of the clauses that is unsatisfiable refutes the whole, and a solution counts only once it
//! satisfies all that are held back.

use std::ops::Range;

use super::model::Model;
use crate::control::hash::{HashSet, IndexMap, IndexSet};
use crate::logic::bounds::AtomId;
use crate::translate::circuit::{Circuit, Clauses};
use crate::translate::ground::{Grounding, Instantiation, Witness};
use crate::translate::technique::Switchboard;

/// Holding back fewer bytes of circuit than this saves too little.
const LEAST_BYTES: usize = 4 << 20;
/// Giving the back end so many bytes costs about as much as a conflict.
const BYTES_PER_CONFLICT: usize = 4096;
/// The most solutions to try, each of which costs a pass over the circuit.
const MOST_ROUNDS: usize = 24;

/// A place among the labels of the constraints.
pub(super) type Label = Option<usize>;

#[derive(Default)]
pub(super) struct Backlog {
    clauses: Clauses,
    waiting: IndexMap<AtomId, Runs>,
    /// The atoms whose clauses go to the back end at once.
    wanted: HashSet<AtomId>,
    /// The bytes that are held back, and those that the back end has had to take after all.
    bytes: usize,
    released_bytes: usize,
    rounds: usize,
    conflicts: u64,
    /// Whether holding back has been found not to pay.
    is_closed: bool,
}

#[derive(Default)]
struct Runs {
    bytes: usize,
    runs: Vec<(Range<usize>, Label)>,
}

impl Backlog {
    /// Those of the new instantiations that are worth holding back: for an atom that a witness may or may not be.
    pub(super) fn choose(&self, grounding: &mut Grounding, switchboard: Switchboard) -> Vec<Instantiation> {
        let mut chosen = std::mem::take(&mut grounding.instantiations);
        let pays = |chosen: &[Instantiation]| {
            !self.is_closed
                && self.bytes + chosen.iter().map(|it| it.bytes).sum::<usize>() > switchboard.threshold(LEAST_BYTES)
        };
        if !chosen.is_empty() && pays(&chosen) {
            let domains = grounding.witnesses.iter().flat_map(|witness| witness.domain.rows.atoms());
            let candidates = HashSet::from_iter(domains.filter(|atom| !self.wanted.contains(atom)));
            chosen.retain(|it| candidates.contains(&it.atom));
        }
        if pays(&chosen) { chosen } else { Vec::new() }
    }

    /// Takes over the clauses of `instantiation`.
    pub(super) fn hold(&mut self, instantiation: &Instantiation, label: Label, circuit: &Circuit) {
        let start = self.clauses.len();
        let clauses = instantiation.clauses.clone().map(|index| circuit.asserted.get(index));
        clauses.filter(|clause| clause.len() > 1).for_each(|clause| self.clauses.push(clause.iter().copied()));
        let waiting = self.waiting.entry(instantiation.atom).or_default();
        waiting.runs.push((start..self.clauses.len(), label));
        waiting.bytes += instantiation.bytes;
        self.bytes += instantiation.bytes;
    }

    /// The conflicts that it is still worth spending without the clauses, if there are any.
    pub(super) fn patience(&self) -> Option<u64> {
        (!self.waiting.is_empty())
            .then(|| ((self.bytes.max(LEAST_BYTES) / BYTES_PER_CONFLICT) as u64).saturating_sub(self.conflicts))
    }

    /// Asserts again the clauses that `model` calls for, or all if there is no model, and gives the end
    /// of each run of them with its label. The atoms of `witnesses` go before any other.
    pub(super) fn release(
        &mut self,
        model: Option<&mut Model>,
        witnesses: &[Witness],
        conflicts: u64,
        circuit: &mut Circuit,
    ) -> Vec<(usize, Label)> {
        (self.rounds, self.conflicts) = (self.rounds + 1, self.conflicts + conflicts);
        let mut atoms = Vec::new();
        if let Some(model) = model {
            let values = witnesses.iter().flat_map(|witness| witness.value.iter()).filter(|&(_, lit)| model.input(lit));
            let named = IndexSet::from_iter(values.flat_map(|(row, _)| row).copied());
            atoms = self.broken(named.into_iter(), model, circuit);
            if atoms.is_empty() {
                atoms = self.broken(self.waiting.keys().copied(), model, circuit);
            }
            if atoms.is_empty() {
                return Vec::new();
            }
        }
        let bytes: usize = atoms.iter().map(|atom| self.waiting[atom].bytes).sum();
        (self.bytes, self.released_bytes) = (self.bytes - bytes, self.released_bytes + bytes);
        if atoms.is_empty() || self.rounds >= MOST_ROUNDS || self.released_bytes > self.bytes {
            (atoms, self.is_closed) = (self.waiting.keys().copied().collect(), true);
        }
        let mut runs =
            Vec::from_iter(atoms.iter().flat_map(|atom| self.waiting.swap_remove(atom)).flat_map(|it| it.runs));
        runs.sort_by_key(|(run, _)| run.start);
        self.wanted.extend(atoms);
        let assert = |(run, label): (Range<usize>, Label)| {
            run.for_each(|index| circuit.asserted.push(self.clauses.get(index).iter().copied()));
            (circuit.asserted.len(), label)
        };
        let ends = runs.into_iter().map(assert).collect();
        if self.is_closed {
            self.clauses = Clauses::default();
        }
        ends
    }

    /// Those of `atoms` for which `model` breaks a clause that is held back.
    fn broken(&self, atoms: impl Iterator<Item = AtomId>, model: &mut Model, circuit: &Circuit) -> Vec<AtomId> {
        let is_broken = |atom: &AtomId| {
            let runs = self.waiting.get(atom).into_iter().flat_map(|waiting| &waiting.runs);
            let mut clauses = runs.flat_map(|(run, _)| run.clone()).map(|index| self.clauses.get(index));
            clauses.any(|clause| !clause.iter().any(|&lit| model.holds(circuit, lit)))
        };
        atoms.filter(is_broken).collect()
    }
}
