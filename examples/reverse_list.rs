//! Bounded verification of code: in-place reversal of a linked list, for every list of a few nodes.
//!
//! ```text
//! previous = null; current = head
//! while current != null:
//!     following = current.next; current.next = previous; previous = current; current = following
//! head = previous
//! ```

use relfind::action::{Program, Triple, Verdict};
use relfind::signature::{Model, lone};
use relfind::{Expr, Relation, Result};

const NODES: usize = 6;

#[derive(Clone, Copy)]
enum Version {
    Correct,
    /// Starts at the second node, and so never cuts the first one's link.
    SkipsTheHead,
}

/// A pointer is a set of at most one node, and null is the empty set.
struct Heap {
    model: Model,
    next: Relation,
    head: Relation,
    previous: Relation,
    current: Relation,
    following: Relation,
}

impl Heap {
    fn new() -> Self {
        let mut model = Model::new();
        let node = model.set("Node");
        let next = model.field("next", &node, lone(&node));
        let [head, previous, current, following] =
            ["head", "previous", "current", "following"].map(|name| model.relation(name, lone(&node)));
        model.fact("no cycle", next.acyclic());
        Self { model, next, head, previous, current, following }
    }

    fn reverse(&self, version: Version) -> Program {
        let Self { next, head, previous, current, following, .. } = self;
        let (behind, start) = match version {
            Version::Correct => (Expr::none(1), head.into()),
            Version::SkipsTheHead => (head.into(), head.join(next)),
        };
        let body = Program::sequence([
            Program::assign(following, current.join(next)),
            Program::assign(next, next - current * Expr::univ() + current * previous),
            Program::assign(previous, current),
            Program::assign(current, following),
        ]);
        Program::sequence([
            Program::assign(previous, behind),
            Program::assign(current, start),
            Program::while_loop(current.some(), body),
            Program::assign(head, previous),
        ])
    }

    /// That the list's links are turned round, that no other link changes, and that the last node becomes the head.
    fn check(&self, version: Version, nodes: usize, iterations: usize) -> Result<Verdict> {
        let Self { next, head, .. } = self;
        let list = head.join(next.reflexive_closure());
        let links = next.intersection(&list * &list);
        let problem = self.model.problem(nodes)?;
        let triple = Triple::new(problem.formula(), self.reverse(version), true)
            .ensures(next.prime().equals(next - &links + links.transpose()))
            .ensures(head.prime().equals(&list - links.join(Expr::univ())));
        Ok(triple.check(problem.bounds(), iterations)?)
    }
}

fn main() -> Result<()> {
    let heap = Heap::new();
    for iterations in [NODES - 1, NODES] {
        let verdict = heap.check(Version::Correct, NODES, iterations)?;
        println!("With {NODES} nodes and {iterations} iterations, the specification {verdict}.");
    }
    println!("If the loop skips the head, it {}", heap.check(Version::SkipsTheHead, NODES, NODES)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_iteration_for_each_node_covers_all_runs() -> Result<()> {
        assert!(matches!(Heap::new().check(Version::Correct, 5, 5)?, Verdict::Holds(_)));
        assert!(matches!(Heap::new().check(Version::Correct, 5, 4)?, Verdict::HoldsUpToBound(_)));
        Ok(())
    }

    #[test]
    fn skipping_the_head_ties_a_list_of_two_into_a_cycle() -> Result<()> {
        let heap = Heap::new();
        let Verdict::Fails(run) = heap.check(Version::SkipsTheHead, NODES, NODES)? else { panic!("no bug found") };
        assert!(run.first().satisfies(&heap.head.join(heap.next.closure()).one())?);
        assert!(!run.last().satisfies(&heap.next.acyclic())?);
        assert_eq!(run.steps().len(), 2 + 4 + 1);
        Ok(())
    }
}
