//! Keeps one translation in step with a search's record.
//!
//! A level that the translation does not rely on sits behind a selector, which every call assumes.
//! So does the symmetry predicate of a translation that must keep every instance, and that
//! predicate is replaced whenever a formula tells more atoms apart.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::lowering::{Constraint, Lowering};
use super::preparation::Reliance;
use super::record::{Definition, DefinitionId, Proposition, Record};
use super::translation::Translation;
use crate::control::error::{Misuse, Result};
use crate::control::hash::HashMap;
use crate::translate::circuit::{Built, Lit};
use crate::translate::ground::{Grounder, Polarity};
use crate::translate::lower::RelationId;
use crate::translate::symmetry;
use crate::translate::technique::Technique;

/// The truth values of one definition.
type Values = SmallVec<[Lit; 2]>;

pub(super) struct Live {
    pub(super) translation: Translation,
    pub(super) reliance: Reliance,
    /// The version of the record and the assumptions that it was prepared for, if it relies on all of them.
    pub(super) tailored_to: Option<(u64, Vec<Proposition>)>,
    /// Whether a level or an assumption that it relies on is gone for good.
    pub(super) is_outdated: bool,
    /// About how many of its bytes serve the base level.
    pub(super) base_bytes: usize,
    levels: Vec<Translated>,
    values: HashMap<DefinitionId, Values>,
    /// For selectors that no call has used: literals that hold only where their formulas do.
    readings: HashMap<DefinitionId, Lit>,
    predicate: Predicate,
}

/// How much of a level is in the circuit.
struct Translated {
    selector: Lit,
    constraints: usize,
    clauses: usize,
}

#[derive(Clone, Copy)]
enum Predicate {
    Missing,
    Permanent,
    /// With the refinements and the number of relations that it was made for.
    Behind(Lit, [usize; 2]),
}

impl Live {
    pub(super) fn new(translation: Translation, reliance: Reliance) -> Self {
        let relied = (0..reliance.levels).map(|_| Translated { selector: Lit::TRUE, constraints: 0, clauses: 0 });
        let (values, readings) = Default::default();
        let (levels, predicate) = (relied.collect(), Predicate::Missing);
        Self {
            translation,
            reliance,
            tailored_to: None,
            is_outdated: false,
            base_bytes: 0,
            levels,
            values,
            readings,
            predicate,
        }
    }

    /// Translates what the levels have gained.
    pub(super) fn catch_up(&mut self, record: &Record, lowering: &Lowering) -> Result<()> {
        self.translation.scope.adopt(&lowering.bounds);
        while self.levels.len() < record.levels.len() {
            self.levels.push(Translated { selector: self.translation.circuit.input(), constraints: 0, clauses: 0 });
        }
        // The levels that are asserted outright go together, so that the facts of all come first.
        let outright = self.reliance.levels;
        for depths in std::iter::once(0..outright).chain((outright..self.levels.len()).map(|depth| depth..depth + 1)) {
            let (selector, before) = (self.levels[depths.start].selector, self.translation.circuit.footprint());
            let new = depths.clone().flat_map(|depth| &lowering.levels[depth][self.levels[depth].constraints..]);
            self.translation.assert(&lowering.arena, &Vec::from_iter(new), selector)?;
            for depth in depths {
                self.levels[depth].constraints = lowering.levels[depth].len();
                let clauses = &record.levels[depth].clauses;
                while self.levels[depth].clauses < clauses.len() {
                    let lits = self.lits(record, lowering, clauses.get(self.levels[depth].clauses))?;
                    self.translation.circuit.assert(lits.into_iter().chain([!selector]));
                    self.levels[depth].clauses += 1;
                }
            }
            if selector == Lit::TRUE {
                self.base_bytes += self.translation.circuit.footprint() - before;
            }
        }
        Ok(())
    }

    /// Takes back the levels past the first `kept`. If it relies on one, only its last solution is of any use.
    pub(super) fn truncate(&mut self, kept: usize) {
        self.is_outdated |= kept < self.reliance.levels;
        for level in self.levels.drain(kept.min(self.levels.len())..).filter(|level| level.selector != Lit::TRUE) {
            self.translation.circuit.assert([!level.selector]);
        }
    }

    /// Forgets the last definitions, whose numbers will be used again.
    pub(super) fn forget(&mut self, Range { start, end }: Range<DefinitionId>) {
        self.is_outdated |= self.reliance.assumptions.iter().any(|it| it.definition >= start);
        for id in (start.0..end.0).map(DefinitionId) {
            self.values.remove(&id);
            self.readings.remove(&id);
        }
    }

    /// What a call must assume besides its propositions, which must have their literals by now.
    /// A predicate behind a selector is among them if the call `is_symmetric`.
    pub(super) fn selectors(&mut self, lowering: &Lowering, is_symmetric: bool) -> Result<Vec<Lit>> {
        let before = self.translation.circuit.footprint();
        // A permanent predicate cannot wait, as it must know the confined witnesses.
        let predicate = if is_symmetric || self.is_predicate_due() { self.predicate(lowering)? } else { Lit::TRUE };
        self.base_bytes += self.translation.circuit.footprint() - before;
        self.translation.confinement = None;
        Ok(self.levels.iter().map(|level| level.selector).chain([predicate]).collect())
    }

    fn predicate(&mut self, Lowering { arena, symmetries, refusal, .. }: &Lowering) -> Result<Lit> {
        let is_due = self.is_predicate_due();
        let (translation, made_for) = (&mut self.translation, [symmetries.refinements, symmetries.relations.len()]);
        if refusal.is_some() {
            // A relation that only the refiner reads needs cells too.
            translation.ground(arena, |grounder| {
                symmetries.relations.iter().try_for_each(|&it| grounder.cells(it).map(drop))
            })?;
        }
        match self.predicate {
            Predicate::Permanent => return Ok(Lit::TRUE),
            Predicate::Behind(selector, same) if same == made_for => return Ok(selector),
            Predicate::Behind(stale, _) if stale != Lit::TRUE => translation.circuit.assert([!stale]),
            Predicate::Missing if is_due => {
                self.predicate = Predicate::Permanent;
                translation.break_symmetry(arena, &symmetries.relations, None, Lit::TRUE)?;
                return Ok(Lit::TRUE);
            }
            Predicate::Missing | Predicate::Behind(..) => {}
        }
        let selector = if symmetries.exist() { translation.circuit.input() } else { Lit::TRUE };
        translation.break_symmetry(arena, &symmetries.relations, Some(&symmetries.partition), selector)?;
        self.predicate = Predicate::Behind(selector, made_for);
        Ok(selector)
    }

    /// Whether a technique has ruled out instances, or is about to.
    pub(super) fn has_lost_instances(&self) -> bool {
        let Translation { circuit, confinement, .. } = &self.translation;
        let has_assumed = !self.reliance.assumptions.is_empty();
        has_assumed || circuit.switchboard.has_lost_instances() || confinement.is_some() || self.is_predicate_due()
    }

    fn is_predicate_due(&self) -> bool {
        matches!(self.predicate, Predicate::Missing) && self.translation.circuit.switchboard.allows(Technique::Symmetry)
    }

    pub(super) fn lits(
        &mut self,
        record: &Record,
        lowering: &Lowering,
        propositions: &[Proposition],
    ) -> Result<Vec<Lit>> {
        for id in record.needs(propositions, |id| self.values.contains_key(&id)) {
            self.define(record, lowering, id)?;
        }
        Ok(propositions.iter().map(|proposition| lit(&self.values, proposition)).collect())
    }

    /// The value of `proposition` in the last solution, if that takes no translating.
    pub(super) fn known_value(&mut self, proposition: Proposition) -> Option<bool> {
        let lit = self.values.get(&proposition.definition).map(|values| values[proposition.item as usize]);
        let lit = lit.or_else(|| self.readings.get(&proposition.definition).copied())?;
        Some(self.translation.holds(lit)? != proposition.negated)
    }

    /// The value of `proposition` in the last solution.
    pub(super) fn value(&mut self, record: &Record, lowering: &Lowering, proposition: Proposition) -> Result<bool> {
        self.translation.scope.adopt(&lowering.bounds);
        // For each compound that has no literals: how many of its parts hold, and how many its first value needs.
        let mut counts = HashMap::<DefinitionId, [usize; 2]>::default();
        let value =
            |this: &mut Self, counts: &HashMap<_, [usize; 2]>, part: Proposition| match counts.get(&part.definition) {
                Some(&[held, needed]) => Ok((held >= needed + part.item as usize) != part.negated),
                None => this.known_value(part).ok_or(Misuse::NoInstance),
            };
        for id in record.needs(&[proposition], |id| self.values.contains_key(&id) || self.readings.contains_key(&id)) {
            match record.definition(id) {
                compound @ (Definition::All(parts) | Definition::Tally(parts, _)) => {
                    let held =
                        parts.iter().map(|&part| value(self, &counts, part).map(usize::from)).sum::<Result<_, _>>()?;
                    counts.insert(id, [held, if matches!(compound, Definition::All(_)) { parts.len() } else { 1 }]);
                }
                // The solution has no values for the witnesses that its own literal would need, and may
                // break the lemmas of a stand-in. A selector may always be false.
                Definition::Formula(_, Polarity::Positive) => {
                    let (arena, &Constraint { root, is_stated, .. }) = (&lowering.arena, lowering.root(id));
                    let reading = match is_stated && arena.is_first_order(!root) {
                        true => self.translation.ground(arena, |grounder| grounder.literal(root, Polarity::Both))?,
                        false => Lit::FALSE,
                    };
                    self.readings.insert(id, reading);
                }
                _ => self.define(record, lowering, id)?,
            }
        }
        Ok(value(self, &counts, proposition)?)
    }

    fn define(&mut self, record: &Record, lowering: &Lowering, id: DefinitionId) -> Result<()> {
        let (constraint, known) = (lowering.roots[&id].as_ref(), &self.values);
        let root = || lowering.root(id).root;
        let cells = |grounder: &mut Grounder, relation| {
            grounder.cells(RelationId(lowering.bounds.position(relation).expect("relations are never taken back")))
        };
        let work = |grounder: &mut Grounder| -> Built<Values> {
            Ok(match record.definition(id) {
                Definition::Fresh(_) => smallvec![grounder.circuit.input()],
                Definition::Tuples(relation) => {
                    cells(grounder, relation)?.at(record.bounds.relations[relation].upper.rows()).collect()
                }
                Definition::Formula(_, polarity) => smallvec![grounder.literal(root(), *polarity)?],
                Definition::Members(_, rows) => grounder.matrix(root())?.at(rows).collect(),
                Definition::All(parts) => smallvec![grounder.circuit.and(parts.iter().map(|part| lit(known, part)))],
                Definition::Tally(parts, cutoff) => {
                    let parts = Vec::from_iter(parts.iter().map(|part| lit(known, part)));
                    grounder.circuit.unary_count(&parts, *cutoff)?.into_iter().collect()
                }
                Definition::Leading(relations, partition) => {
                    let cells =
                        relations.iter().map(|relation| cells(grounder, relation)).collect::<Built<Vec<_>>>()?;
                    let tables = cells.iter().map(|cells| (&cells.rows, &cells.lits[..]));
                    let comparisons = symmetry::comparisons(
                        partition,
                        record.bounds.universe().size(),
                        tables,
                        |_| true,
                        &mut grounder.circuit.meter.pulse,
                    )?;
                    let leading = grounder.circuit.input();
                    symmetry::assert_ordered(&comparisons, leading, grounder.circuit)?;
                    smallvec![leading]
                }
            })
        };
        let values =
            self.translation.ground_confining(&lowering.arena, constraint.is_some_and(|it| it.is_stated), work)?;
        self.values.insert(id, values);
        Ok(())
    }
}

fn lit(values: &HashMap<DefinitionId, Values>, proposition: &Proposition) -> Lit {
    values[&proposition.definition][proposition.item as usize].negated_if(proposition.negated)
}
