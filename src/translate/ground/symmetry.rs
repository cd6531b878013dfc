//! Asserts the symmetry predicate, and the ascent of the acyclic expressions that are laid out.
//!
//! Every comparison follows one order: the confined witnesses, then the relations by arity. A
//! witness counts only with its atoms that the partition still finds interchangeable.

use std::sync::Arc;

use super::{Grounder, Matrix};
use crate::translate::circuit::{Built, Lit};
use crate::translate::lower::{Ref, RelationId};
use crate::translate::symmetry::{self, Comparison, Layer, Partition, Table};

impl Grounder<'_> {
    /// Asserts the predicate over those of `relations` that have been met, for whenever `selector` holds.
    pub(crate) fn break_symmetry(
        &mut self,
        partition: &Partition,
        witnesses: &[(Ref, Arc<Matrix>)],
        relations: &[RelationId],
        selector: Lit,
    ) -> Built {
        let varying = relations.iter().filter(|id| !self.bounds.relations[id.0].is_exact());
        let mut relations: Vec<_> = varying.filter_map(|&id| Some((id, self.state.cells(id)?.clone()))).collect();
        relations.sort_by_key(|(id, cells)| (cells.arity(), id.0));
        let atoms = self.bounds.universe().size();
        let cells = witnesses.iter().map(|(_, cells)| cells).chain(relations.iter().map(|(_, cells)| cells));
        let tables = cells.map(|cells| (&cells.rows, &cells.lits[..]));
        let mut pairs = 0;
        for comparison in symmetry::comparisons(partition, atoms, tables, |_| true, &mut self.circuit.meter.pulse)? {
            self.compare(comparison, selector, &mut pairs)?;
        }

        let layers = self.state.layers.clone();
        for layer in &layers.layers {
            let joined = self.ascend(layer)?;
            let is_shared = partition.members(partition.class_of(layer.atoms[0])).len() > 1;
            let witnesses = witnesses.iter().filter(|(of, _)| is_shared && layers.sorts.of_variable(*of) == layer.sort);
            let relations = relations
                .iter()
                .map(|(id, cells)| table(cells, |column| layers.sorts.of_column(*id, column) == layer.sort));
            let tables = witnesses.map(|(_, cells)| table(cells, |_| true)).chain(relations);
            let comparisons =
                symmetry::swaps([&layer.atoms[..]], atoms, tables, |_| true, &mut self.circuit.meter.pulse)?;
            for (comparison, joined) in comparisons.into_iter().zip(joined) {
                let swappable = self.circuit.and2(selector, !joined);
                self.compare(comparison, swappable, &mut pairs)?;
            }
        }
        Ok(())
    }

    /// Asserts the ascents of the acyclicity `fact`, which leave its closure little to do.
    pub(super) fn lay_out(&mut self, fact: Ref) -> Built {
        let layers = self.state.layers.layers.iter().filter(|layer| layer.ascent == Some(fact));
        Vec::from_iter(layers.cloned()).iter().try_for_each(|layer| self.ascend(layer).map(drop))
    }

    /// Asserts that edges lead to later atoms. Gives for each atom whether one leads to the next.
    fn ascend(&mut self, layer: &Layer) -> Built<Vec<Lit>> {
        let mut joined = vec![Lit::FALSE; layer.atoms.len()];
        let Some(fact) = layer.ascent else { return Ok(joined) };
        let (closure, set) = (self.arena[fact].operands[0], self.arena[fact].operands[1]);
        let (edges, set) = (self.matrix(self.arena[closure].operands[0])?, self.matrix(set)?);
        for (from, &atom) in layer.atoms.iter().enumerate() {
            for edge in edges.rows.starting_with(atom) {
                self.circuit.tick(1)?;
                let Ok(to) = layer.atoms.binary_search(&edges.rows.row(edge)[1]) else { continue };
                if to <= from {
                    self.circuit.assert([!edges.lits[edge], !set.get(&[atom])]);
                } else if to == from + 1 {
                    joined[from] = self.circuit.and2(edges.lits[edge], set.get(&[atom]));
                }
            }
        }
        Ok(joined)
    }

    /// Any comparison may be left out, so they never take the last of the budget.
    fn compare(&mut self, comparison: Comparison, selector: Lit, pairs: &mut usize) -> Built {
        *pairs += comparison.len();
        if !comparison.is_empty() && self.circuit.afford_gates(8 * *pairs).is_ok() {
            symmetry::assert_ordered(&[comparison], selector, self.circuit)?;
        }
        Ok(())
    }
}

fn table(cells: &Arc<Matrix>, moves: impl Fn(usize) -> bool) -> Table<'_> {
    Table { rows: &cells.rows, lits: &cells.lits, moves: (0..cells.arity()).map(moves).collect() }
}
