//! Picks the facts that cost little to translate, to be refuted before the rest is built.
//!
//! If some of the facts have no instance, neither have all. A datatype that cannot fit its scope
//! often shows that in its smallest definitions, and the solver then drags the largest along.

use super::lower::{Arena, Kind, Ref};
use super::technique::Switchboard;

/// A smaller problem is translated whole, in gates.
const LEAST_COST: f32 = 1e5;
/// The cheap facts cost at most this fraction of all.
const SHARE: f32 = 1.0 / 8.0;

pub(crate) fn cheap_facts(arena: &Arena, facts: &[Ref], switchboard: Switchboard) -> Option<Vec<Ref>> {
    let costs = costs(arena);
    let total: f32 = facts.iter().map(|fact| costs[fact.index()]).sum();
    if !(switchboard.threshold(LEAST_COST)..f32::MAX).contains(&total) {
        return None;
    }
    let mut ascending = Vec::from_iter(facts.iter().map(|fact| costs[fact.index()]));
    ascending.sort_by(f32::total_cmp);
    let mut left = total * SHARE;
    let too_dear = ascending.into_iter().find(|cost| {
        left -= cost;
        left < 0.0
    })?;
    Some(facts.iter().copied().filter(|fact| costs[fact.index()] < too_dear).collect())
}

/// For each node, a guess at the gates that one grounding of it takes, were nothing shared.
fn costs(arena: &Arena) -> Vec<f32> {
    let mut costs: Vec<f32> = Vec::with_capacity(arena.len());
    for node in arena.nodes().map(|node| &arena[node]) {
        let parts = node.operands.iter().map(|operand| costs[operand.index()]);
        let extents = node.operands.iter().map(|&operand| arena[operand].extent);
        let is_variable = |&operand: &Ref| matches!(arena[operand].kind, Kind::Variable(_));
        costs.push(match node.operands[..] {
            [domain, body] if node.kind.bound_variable().is_some() => {
                costs[domain.index()] + arena[domain].extent * costs[body.index()]
            }
            // Looking up a row takes no gate.
            _ if node.kind == Kind::Join && node.operands.iter().any(is_variable) => parts.sum(),
            _ => parts.chain(extents).sum(),
        });
    }
    costs
}
