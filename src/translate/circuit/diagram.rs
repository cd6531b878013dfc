//! A bound on a sum as a reduced decision diagram, on which unit propagation finds every forced term.
//!
//! A node says that the terms from some position on reach a degree. It is built once for the whole
//! interval of degrees that mean the same there (Abío and others, 2012). Diagrams are far larger than
//! adders, so they are added only to a problem that proves hard. That is sound because a diagram is
//! exact in both polarities, and so follows from the comparison that it is asserted to follow from.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::{Built, Circuit, Goal, Lit, Shape};
use crate::translate::technique::Technique;

/// A diagram may have this many nodes for each full adder of its sum.
const NODES_PER_ADDER: usize = 100;
/// Adders propagate well enough on a sum that has up to this many bits in a column, on average.
const FEW_PER_COLUMN: u64 = 3;

/// A node, and the degrees that it stands for.
#[derive(Clone, Copy)]
struct Span {
    node: usize,
    least: i128,
    most: i128,
}

const REACHED: usize = 0;
const MISSED: usize = 1;

struct Diagram {
    /// After the two leaves, children first: a term, and the nodes for when it is false and true.
    nodes: Vec<(Lit, [usize; 2])>,
    root: usize,
}

impl Diagram {
    /// None, if it takes more than `most_nodes`.
    fn plan(Goal { mut terms, degree }: Goal, most_nodes: usize) -> Option<Self> {
        terms.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
        let mut rest: i128 = terms.iter().map(|term| i128::from(term.1)).sum();
        // For each position, its spans by their greatest degrees.
        let mut levels = Vec::new();
        for weight in terms.iter().map(|term| term.1).chain([0]) {
            let reached = Span { node: REACHED, least: i128::MIN, most: 0 };
            let missed = Span { node: MISSED, least: rest + 1, most: i128::MAX };
            levels.push(BTreeMap::from([reached, missed].map(|span| (span.most, span))));
            rest -= i128::from(weight);
        }
        let find = |level: &BTreeMap<i128, Span>, degree: i128| {
            level.range(degree..).next().map(|(_, &span)| span).filter(|span| span.least <= degree)
        };
        let (mut nodes, mut pending) = (vec![(Lit::TRUE, [REACHED; 2]); 2], Vec::new());
        pending.extend(find(&levels[0], degree.into()).is_none().then_some((0, i128::from(degree))));
        while let Some(&(position, degree)) = pending.last() {
            let (lit, weight) = (terms[position].0, i128::from(terms[position].1));
            match [degree, degree - weight].map(|degree| find(&levels[position + 1], degree).ok_or(degree)) {
                [Err(unknown), _] | [_, Err(unknown)] => pending.push((position + 1, unknown)),
                [Ok(without), Ok(with)] => {
                    let least = without.least.max(with.least.saturating_add(weight));
                    let most = without.most.min(with.most.saturating_add(weight));
                    levels[position].insert(most, Span { node: nodes.len(), least, most });
                    nodes.push((lit, [without.node, with.node]));
                    pending.pop();
                }
            }
            if nodes.len() > most_nodes {
                return None;
            }
        }
        Some(Self { nodes, root: find(&levels[0], degree.into())?.node })
    }

    fn build(&self, circuit: &mut Circuit) -> Built<Lit> {
        let mut gates = vec![Lit::TRUE, Lit::FALSE];
        for &(lit, [without, with]) in &self.nodes[gates.len()..] {
            circuit.tick(2)?;
            let (without, with) = (gates[without], gates[with]);
            gates.push(if without == with {
                with
            } else {
                circuit.pairs(Shape::Staircase, &[(Lit::TRUE, without), (lit, with)])
            });
        }
        Ok(gates[self.root])
    }
}

impl Circuit {
    /// Asserts a small diagram for each comparison that is asserted or `is_needed`, with up to `room`
    /// nodes in all. Says whether another is waiting for more room.
    pub(crate) fn add_diagrams(&mut self, mut room: usize, is_needed: impl Fn(Lit) -> bool) -> Built<bool> {
        let mut is_waiting = false;
        for lit in self.ledger.comparisons() {
            let matters = self.resolve(lit) == Lit::TRUE || self.resolve(lit) == lit && is_needed(lit);
            if !matters || !self.switchboard.allows(Technique::Diagrams) || self.ledger.diagrammed.contains(&lit) {
                continue;
            }
            let Some((sum, _)) = self.ledger.claim(lit) else { continue };
            let weights = || sum.terms().iter().map(|term| term.1.magnitude());
            let (adders, columns) =
                (weights().map(BigUint::count_ones).sum::<u64>(), weights().map(BigUint::bits).max());
            let most_nodes = NODES_PER_ADDER.saturating_mul(adders as usize);
            self.tick(adders as usize)?;
            if adders <= FEW_PER_COLUMN * columns.unwrap_or(0)
                || self.afford_gates(most_nodes.saturating_mul(8)).is_err()
            {
                continue;
            }
            if most_nodes > room {
                is_waiting = true;
                continue;
            }
            self.ledger.diagrammed.insert(lit);
            for goal in self.goals(lit)? {
                let diagram = Diagram::plan(goal, most_nodes);
                let planned = diagram.as_ref().map_or(most_nodes, |diagram| diagram.nodes.len());
                room = room.saturating_sub(planned);
                self.tick(planned)?;
                if let Some(diagram) = diagram {
                    self.switchboard.used.insert(Technique::Diagrams);
                    let root = self.arithmetic(|circuit| diagram.build(circuit))?;
                    self.assert([!lit, root]);
                }
            }
        }
        self.charge().map(|()| is_waiting)
    }
}
