//! Test inputs from a specification (Jackson, ETAPS 2002): all red-black trees of n nodes, each shape
//! and colouring once.

use relfind::signature::{Model, Scope, Set, lone};
use relfind::{Evaluator, Expr, Instance, Relation, Result, Solver};

const MOST_NODES: usize = 7;

struct Trees {
    model: Model,
    node: Relation,
    red: Relation,
    root: Relation,
    left: Relation,
    right: Relation,
}

impl Trees {
    fn new() -> Self {
        let mut model = Model::new();
        let node = model.set("Node");
        let red = model.set(Set::new("Red").subset_of(&node));
        let root = model.relation("root", lone(&node - &red));
        let [left, right] = ["left", "right"].map(|name| model.field(name, lone(&node), lone(&node)));
        let child = &left + &right;

        model.fact("no cycle", child.acyclic());
        model.fact("only the root has no parent", root.equals(&node - node.join(&child)));
        model.fact("no child is on both sides", node.join(&left).intersection(node.join(&right)).no());
        model.fact("no red node has a red child", red.join(&child).intersection(&red).no());
        let black_height = |n: &Expr| (child.reflexive_closure().join(n) - &red).count();
        let ends = &node - left.join(&node).intersection(right.join(&node));
        model.fact("equal black heights", ends.forall(|a| ends.forall(|b| black_height(a).equals(black_height(b)))));
        Self { model, node, red, root, left, right }
    }

    /// Each tree as text: `B(R(- -) -)` is a black root with a red child on its left.
    fn with_nodes(&self, nodes: usize) -> Result<Vec<String>> {
        let problem = self.model.problem(Scope::of(0).exactly(&self.node, nodes))?;
        let write = |tree: Instance| self.write(&Evaluator::new(&tree), &self.root);
        Solver::new().classes(problem.formula(), problem.bounds())?.map(|tree| write(tree?)).collect()
    }

    fn write(&self, tree: &Evaluator, top: &Expr) -> Result<String> {
        if tree.holds(&top.no())? {
            return Ok("-".into());
        }
        let colour = if tree.holds(&top.is_in(&self.red))? { 'R' } else { 'B' };
        let [left, right] = [&self.left, &self.right].map(|side| self.write(tree, &top.join(side)));
        Ok(format!("{colour}({} {})", left?, right?))
    }
}

fn main() -> Result<()> {
    let trees = Trees::new();
    for nodes in 1..=MOST_NODES {
        let all = trees.with_nodes(nodes)?;
        println!("Trees of size {nodes}: {}\n    {}", all.len(), all.join("\n    "));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The trees of this size and black height, built from their subtrees.
    fn built(nodes: usize, height: usize, may_be_red: bool) -> Vec<String> {
        if nodes == 0 {
            return Vec::from_iter((height == 0).then(|| "-".into()));
        }
        let tops = [height.checked_sub(1).map(|below| ('B', below)), may_be_red.then_some(('R', height))];
        let mut trees = Vec::new();
        for (colour, below) in tops.into_iter().flatten() {
            for on_left in 0..nodes {
                let [lefts, rights] = [on_left, nodes - 1 - on_left].map(|size| built(size, below, colour == 'B'));
                for left in lefts {
                    trees.extend(rights.iter().map(|right| format!("{colour}({left} {right})")));
                }
            }
        }
        trees
    }

    #[test]
    fn each_tree_comes_once() -> Result<()> {
        let trees = Trees::new();
        for nodes in 0..=MOST_NODES {
            let mut found = trees.with_nodes(nodes)?;
            let mut expected = Vec::from_iter((0..=nodes).flat_map(|height| built(nodes, height, false)));
            found.sort();
            expected.sort();
            assert!(!found.is_empty());
            assert_eq!(found, expected);
        }
        Ok(())
    }
}
