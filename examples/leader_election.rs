//! Leader election on a ring (Chang and Roberts): each node sends its name round the ring, and passes
//! on only greater names than its own. A node whose name comes back is the leader.

use relfind::trace::{TraceBounds, TraceOutcome, TransitionSystem};
use relfind::{Bounds, Expr, Formula, Relation, Result, Solver, Universe};

const NODES: usize = 4;

/// The protocol on every ring of up to some number of nodes. A node is its own name.
pub struct Ring {
    nodes: Relation,
    successor: Relation,
    /// From each name to the greater ones.
    greater: Relation,
    /// Node -> the names that it has yet to send.
    outbox: Relation,
    elected: Relation,
    bounds: Bounds,
}

impl Ring {
    /// Rings of up to `size` nodes, in any order.
    pub fn new(size: usize) -> Result<Self> {
        let [nodes, elected] = ["Node", "elected"].map(Relation::unary);
        let [successor, greater, outbox] = ["successor", "greater", "outbox"].map(Relation::binary);
        let universe = Universe::new(0..size)?;
        let mut bounds = Bounds::new(&universe);
        bounds.exactly(
            &greater,
            universe.pairs((0..size).flat_map(|low| (low + 1..size).map(move |high| (low, high))))?,
        )?;
        for relation in [&nodes, &successor, &outbox, &elected] {
            bounds.at_most(relation, universe.all(relation.arity())?)?;
        }
        Ok(Self { nodes, successor, greater, outbox, elected, bounds })
    }

    /// Lassos of up to `most` states.
    pub fn within(&self, most: usize) -> Result<TraceBounds> {
        TraceBounds::new(&self.bounds, [&self.outbox, &self.elected], 1..=most)
    }

    fn initial(&self) -> Formula {
        let Self { nodes, successor, .. } = self;
        let is_ring = successor.function(nodes, nodes) & (nodes * nodes).is_in(successor.closure());
        nodes.some() & is_ring & self.outbox.equals((nodes * nodes).intersection(Expr::iden())) & self.elected.no()
    }

    fn sends(&self, node: &Expr) -> Formula {
        let Self { outbox, elected, .. } = self;
        let receiver = node.join(&self.successor);
        node.join(outbox).exists(|name| {
            let passed_on = name.intersection(receiver.join(&self.greater));
            outbox.prime().equals(outbox - node * name + &receiver * passed_on)
                & elected.prime().equals(elected + name.intersection(&receiver))
        })
    }

    fn step(&self) -> Formula {
        let waits = self.outbox.prime().equals(&self.outbox) & self.elected.prime().equals(&self.elected);
        waits | self.nodes.exists(|node| self.sends(node))
    }

    /// Every run, however lazy its nodes.
    pub fn protocol(&self) -> Formula {
        self.initial() & self.step().always()
    }

    /// No node sits on a name for ever.
    pub fn fairness(&self) -> Formula {
        self.nodes.forall(|node| node.join(&self.outbox).some().implies(self.sends(node).eventually()).always())
    }

    /// The liveness claim.
    pub fn a_leader_emerges(&self) -> Formula {
        self.elected.one().always().eventually()
    }

    /// The safety claim.
    pub fn only_the_greatest_leads(&self) -> Formula {
        self.elected.join(&self.greater).intersection(&self.nodes).no()
    }

    /// The protocol, for proofs about runs of every length.
    pub fn system(&self) -> Result<TransitionSystem> {
        TransitionSystem::new(&self.bounds, [&self.outbox, &self.elected], self.initial(), self.step())
    }

    fn full_election(&self) -> Formula {
        self.protocol() & self.nodes.equals(Expr::univ()) & self.elected.some().eventually()
    }
}

fn report(question: &str, outcome: TraceOutcome) {
    match outcome {
        TraceOutcome::Sat(trace) => println!("{question} Yes:\n{trace}\n"),
        TraceOutcome::NoneWithin(states) => println!("{question} Not within {states} states.\n"),
        TraceOutcome::Stopped(reason) => println!("{question} Unknown: {reason}.\n"),
    }
}

fn main() -> Result<()> {
    let (ring, solver) = (Ring::new(NODES)?, Solver::new());
    let (bounds, live) = (ring.within(12)?, ring.a_leader_emerges());
    report("Can a full ring elect a leader?", solver.solve_trace(ring.full_election(), &bounds)?);
    report("Can a ring stay without one?", solver.check_trace(&live, ring.protocol(), &bounds)?);
    report("Even if it is fair?", solver.check_trace(&live, ring.protocol() & ring.fairness(), &bounds)?);
    let safety = solver.prove_invariant(ring.only_the_greatest_leads(), &ring.system()?, 20)?;
    println!("That only the greatest node leads {safety}.");
    Ok(())
}

#[cfg(test)]
mod tests {
    use relfind::trace::Invariance;

    use super::*;

    #[test]
    fn the_quickest_election_sends_one_name_once_round() -> Result<()> {
        let ring = Ring::new(NODES)?;
        let trace =
            Solver::new().solve_trace(ring.full_election(), &ring.within(12)?)?.decided()?.expect("an election");
        assert_eq!(trace.states().len(), NODES + 1);
        assert!(trace.state(NODES).tuples(&ring.elected)?.contains([NODES - 1]));
        Ok(())
    }

    #[test]
    fn a_leader_emerges_only_with_fairness() -> Result<()> {
        let (ring, solver) = (Ring::new(NODES)?, Solver::new());
        let (bounds, fair) = (ring.within(12)?, ring.protocol() & ring.fairness());
        let stall = solver.check_trace(ring.a_leader_emerges(), ring.protocol(), &bounds)?.decided()?.expect("a stall");
        assert!(!stall.holds(&ring.fairness(), 0)?);
        assert_eq!(solver.check_trace(ring.a_leader_emerges(), fair, &bounds)?, TraceOutcome::NoneWithin(12));
        // The bound leaves room for fair runs of the full ring, so the claim is not empty.
        assert!(solver.solve_trace(ring.full_election() & ring.fairness(), &bounds)?.decided()?.is_some());
        Ok(())
    }

    #[test]
    fn only_the_greatest_leads_in_runs_of_any_length() -> Result<()> {
        let ring = Ring::new(NODES)?;
        let verdict = Solver::new().prove_invariant(ring.only_the_greatest_leads(), &ring.system()?, 20)?;
        assert!(matches!(verdict, Invariance::HoldsAlways(_)), "{verdict}");
        Ok(())
    }
}
