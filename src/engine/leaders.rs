//! A symmetry predicate for callers whose clauses name tuples, and who know where it is still sound.

use super::{Proposition, Search};
use crate::control::error::Result;
use crate::logic::syntax::Relation;
use crate::translate::lower::{Arena, RelationId};
use crate::translate::symmetry::{self, Partition};
use crate::translate::technique::Technique;

impl Search {
    /// A proposition that can hold for at least one of each isomorphism class of values of the
    /// `chosen` relations, and for few others. The search must have no clauses over propositions yet.
    pub(crate) fn leading<'r>(&mut self, chosen: impl IntoIterator<Item = &'r Relation>) -> Result<Proposition> {
        let (formula, stated, mut leading) = (self.as_formula()?, self.bounds().clone(), self.fresh());
        // The search's own predicate may follow another order, so it stays off while this is assumed.
        leading.asymmetric = true;
        if !self.solver.symmetry_breaking || !self.solver.switchboard.allows(Technique::Symmetry) {
            return Ok(leading);
        }
        let varying = chosen.into_iter().filter(|relation| stated.lower(relation) != stated.upper(relation));
        let chosen = varying.map(|relation| self.bounds.position(relation).map(RelationId));
        let chosen = chosen.collect::<Result<Vec<_>>>()?;
        self.call(|search| {
            let (atoms, pulse) = (stated.universe().size(), &mut search.translation.circuit.meter.pulse);
            let mut arena = Arena::new(atoms, search.solver.switchboard);
            arena.lower(&formula.0, &stated, pulse)?;
            let partition = Partition::of(&arena, &stated, |_| true, pulse)?;
            search.translation.ground(&search.arena, &search.bounds, |grounder| {
                let cells = chosen.iter().map(|&relation| grounder.cells(relation)).collect::<Result<Vec<_>, _>>()?;
                let tables = cells.iter().map(|cells| (&cells.rows, &cells.lits[..]));
                let comparisons = symmetry::comparisons(&partition, atoms, tables, |_| true);
                symmetry::assert_ordered(&comparisons, leading.lit, grounder.circuit)
            })
        })?;
        Ok(leading)
    }
}
