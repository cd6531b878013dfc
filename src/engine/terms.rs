//! An integer as a sum of weighted propositions, as grounding flattens it.
//!
//! Propositions outlive translations, so the gates under the terms are spelled again as conjunctions of tuples.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::proposition::nth;
use super::{Proposition, Search};
use crate::control::Pulse;
use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::logic::syntax::IntExpr;
use crate::translate::circuit::{Built, Circuit, Lit, Shape, Sum};
use crate::translate::lower::RelationId;

/// `least`, plus the weight of each penalty that holds.
///
/// Invariant: weights are positive, and no penalty is the negation of another.
pub(crate) struct Linear {
    pub(crate) least: BigInt,
    pub(crate) penalties: Vec<(Proposition, BigInt)>,
}

impl Search {
    /// None, unless `integer` is a sum, and quantifies over no sets.
    pub(crate) fn linear(&mut self, integer: &IntExpr) -> Result<Option<Linear>> {
        let relations =
            Vec::from_iter(self.bounds().relations.iter().map(|(it, bound)| (it.clone(), bound.upper.clone())));
        let (lowered, read) = self.read_operand(&integer.lt(0), |grounder, root| {
            let Some(sum) = grounder.linear(root)? else { return Ok(None) };
            let cells = Vec::from_iter((0..relations.len()).map(|id| grounder.state.cells(RelationId(id)).cloned()));
            Ok(Some((gates_under(&sum, grounder.circuit)?, sum, cells)))
        })?;
        let Some((gates, sum, cells)) = read.filter(|_| lowered.is_stated) else { return Ok(None) };
        let mut known = HashMap::default();
        for ((relation, upper), cells) in relations.iter().zip(cells) {
            if let Some(cells) = cells.filter(|cells| !cells.lits.iter().all(|lit| lit.is_constant())) {
                let first = self.tuples(relation)?;
                known.extend(cells.at(upper.rows()).enumerate().map(|(position, lit)| (lit, nth(first, position))));
            }
        }
        known.insert(Lit::TRUE, self.all(&[])?);
        let find = |known: &HashMap<Lit, Proposition>, lit: Lit| {
            if lit.is_negated() { !known[&!lit] } else { known[&lit] }
        };
        let mut pulse = Pulse::new(self.solver().interrupt());
        for (gate, (shape, operands)) in gates {
            pulse.beat(4 + operands.len())?;
            let operands = Vec::from_iter(operands.into_iter().map(|operand| find(&known, operand)));
            let proposition = match shape {
                Shape::Input => continue,
                Shape::And => self.all(&operands)?,
                Shape::Products | Shape::Select | Shape::Staircase => {
                    let denials = operands.chunks(2).map(|pair| Ok(!self.all(pair)?)).collect::<Result<Vec<_>>>()?;
                    !self.all(&denials)?
                }
            };
            known.insert(gate, proposition);
        }
        let penalties = sum.gains().map(|(lit, weight)| (find(&known, lit), weight)).collect();
        Ok(Some(Linear { least: sum.least(), penalties }))
    }
}

/// With their operands, which come before them.
fn gates_under(sum: &Sum, circuit: &mut Circuit) -> Built<BTreeMap<Lit, (Shape, Vec<Lit>)>> {
    let (mut gates, mut pending) = (BTreeMap::new(), Vec::from_iter(sum.terms().iter().map(|term| term.0)));
    while let Some(gate) = pending.pop().map(Lit::positive) {
        circuit.tick(1)?;
        gates.entry(gate).or_insert_with(|| {
            pending.extend(circuit.operands(gate));
            (circuit.shape(gate), circuit.operands(gate).to_vec())
        });
    }
    Ok(gates)
}
