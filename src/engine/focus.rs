//! Picks the clauses that are about the witnesses, to be solved before the rest is even encoded.
//!
//! A valid claim about a few atoms often follows from the facts about those atoms alone. If part of
//! the clauses is unsatisfiable then so is the whole; any other answer is not used.

use std::ops::Range;

use super::translation::Translation;
use crate::translate::circuit::{Circuit, Lit, Shape};
use crate::translate::lower::Arena;

/// A part is worth solving first if it is at most this fraction of the clauses.
const LEAST_SAVING: usize = 3;

/// For each asserted clause, whether it is about other inputs than those under the witnesses'
/// clauses, what these imply directly, and the members of sets. `None` if too few are.
pub(super) fn distant_clauses(translation: &Translation, arena: &Arena) -> Option<Vec<bool>> {
    let (circuit, goals) = (&translation.circuit, &translation.goals);
    let about_goals: usize = goals.iter().map(Range::len).sum();
    if goals.is_empty() || circuit.contradictory || about_goals * LEAST_SAVING > circuit.asserted.len() {
        return None;
    }
    let sets = arena
        .mentioned()
        .filter_map(|relation| translation.grounding.cells(relation))
        .filter(|cells| cells.arity() == 1);
    let memberships = sets.flat_map(|cells| cells.lits.iter().copied());
    let asserted = &circuit.asserted;
    let mut near = vec![false; circuit.len()];
    let goal_lits = goals.iter().flat_map(Range::clone).flat_map(|index| asserted.get(index)).copied();
    goal_lits.for_each(|lit| near[lit.index()] = true);
    mark_operands(circuit, &mut near);
    let is_near_input =
        |near: &[bool], lit: Lit| near[lit.index()] && lit.is_negated() && circuit.shape(lit) == Shape::Input;
    let implied: Vec<Lit> = asserted
        .iter()
        .filter_map(|clause| match *clause {
            [a, b] | [b, a] if is_near_input(&near, a) && !b.is_negated() && circuit.shape(b) == Shape::Input => {
                Some(b)
            }
            _ => None,
        })
        .collect();
    implied.into_iter().chain(memberships).for_each(|lit: Lit| near[lit.index()] = true);
    for gate in circuit.gates() {
        let decided = circuit.resolve(gate).is_constant();
        let of_near =
            circuit.shape(gate) != Shape::Input && circuit.operands(gate).iter().all(|operand| near[operand.index()]);
        near[gate.index()] |= decided || of_near;
    }
    let distant: Vec<bool> = asserted.iter().map(|clause| !clause.iter().all(|lit| near[lit.index()])).collect();
    (distant.iter().filter(|&&distant| !distant).count() * LEAST_SAVING <= distant.len()).then_some(distant)
}

fn mark_operands(circuit: &Circuit, marked: &mut [bool]) {
    for gate in circuit.gates().rev() {
        if marked[gate.index()] {
            circuit.operands(gate).iter().for_each(|operand| marked[operand.index()] = true);
        }
    }
}
