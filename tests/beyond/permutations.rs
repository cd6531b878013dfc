//! Isomorphism by trying every permutation, and problems on which that is affordable.

use std::collections::HashSet;

use relfind::{Bounds, Expr, Formula, Instance, Relation, TupleSet, Universe, Variable};

use crate::common::{Problem, Random, structures};

/// A problem, with the permutations of its atoms that preserve it.
pub struct Symmetric {
    pub problem: Problem,
    pub permutations: Vec<Vec<usize>>,
}

fn image(set: &TupleSet, permutation: &[usize]) -> TupleSet {
    let tuples = set.iter().map(|tuple| Vec::from_iter(tuple.indices().map(|atom| permutation[atom])));
    set.universe().tuples_by_index(set.arity(), tuples).unwrap()
}

fn permutations(size: usize) -> Vec<Vec<usize>> {
    (0..size).fold(vec![Vec::new()], |shorter, atom| {
        let with = |order: &Vec<usize>, place| [&order[..place], &[atom], &order[place..]].concat();
        shorter.iter().flat_map(|order| (0..=atom).map(move |place| with(order, place))).collect()
    })
}

impl Symmetric {
    /// `named` are the sets that the formula tells apart, beside the bounds.
    pub fn new(problem: Problem, named: &[TupleSet]) -> Self {
        let bounds = &problem.bounds;
        let limits = bounds.relations().flat_map(|relation| [bounds.lower(relation), bounds.upper(relation)]).flatten();
        let sets = Vec::from_iter(limits.chain(named));
        let mut permutations = permutations(bounds.universe().size());
        permutations.retain(|permutation| sets.iter().all(|set| image(set, permutation) == **set));
        Self { problem, permutations }
    }

    /// Bounds that one random permutation preserves, so that their symmetries are often not made of swaps.
    pub fn random(random: &mut Random) -> Self {
        let size = random.between(2, 5);
        let (universe, turn) = (Universe::new(0..size).unwrap(), random.pick(&permutations(size)));
        let closed = |random: &mut Random, arity, most: usize| loop {
            let (all, percent) = (universe.all(arity).unwrap(), random.pick(&[5, 15, 40, 100]));
            let seeds = all.filter(|_| random.chance(percent));
            let set = (0..6).fold(seeds, |set, _| set.union(&image(&set, &turn)).unwrap());
            if set.len() <= most {
                return set;
            }
        };
        let [fixed, edges] = ["fixed", "edges"].map(Relation::binary);
        let [marked, idle] = ["marked", "idle"].map(Relation::unary);
        let mut bounds = Bounds::new(&universe);
        bounds.exactly(&fixed, closed(random, 2, 25)).unwrap();
        let mut left = 9;
        for relation in [&edges, &marked, &idle].into_iter().cycle().skip(random.below(3)).take(3) {
            let optional = closed(random, relation.arity(), left);
            let required = closed(random, relation.arity(), 2);
            left -= optional.len();
            bounds.between(relation, &required, required.union(&optional).unwrap()).unwrap();
        }
        (0..2).for_each(|atom: usize| drop(bounds.allow_untied(true).tie_integer(atom + 1, atom)));

        let (literal, part, mut named) = (closed(random, 1, size), Variable::unary("part"), Vec::new());
        let formula = Formula::all((0..random.below(3)).map(|_| match random.below(11) {
            0 => edges.acyclic(),
            1 => structures::is_simple_graph(&edges),
            2 => marked.join(&fixed).is_in(&marked),
            3 => marked.forall(|atom| atom.join(&edges).lone()),
            4 => edges.intersection(Expr::iden()).lone(),
            5 => edges.intersection(&fixed).some(),
            6 => Formula::forall([part.some_of(&marked)], !part.join(&edges + &fixed).equals(&part)),
            7 => edges.total_order(&marked),
            8 => marked.exists(|atom| atom.join(&edges).some()),
            9 => {
                named.push(literal.clone());
                Expr::atoms(literal.keys::<usize>().copied()).intersection(&marked).lone()
            }
            _ => {
                named.extend([0..1, 1..2].map(|atom| universe.range(atom).unwrap()));
                marked.sum().lt(3)
            }
        }));
        Self::new(Problem { formula, bounds }, &named)
    }

    /// The values of the `chosen` relations in every image of `instance`.
    pub fn orbit(&self, instance: &Instance, chosen: &[&Relation]) -> HashSet<Vec<TupleSet>> {
        let values = |permutation: &Vec<usize>| {
            chosen.iter().map(|relation| image(instance.tuples(relation).unwrap(), permutation)).collect()
        };
        self.permutations.iter().map(values).collect()
    }

    /// Fails unless `found` has exactly one member of each orbit of `all`, and nothing else.
    pub fn expect_one_of_each(&self, found: &[Instance], all: &[Instance], chosen: &[&Relation]) {
        let mut covered = HashSet::new();
        for values in found.iter().flat_map(|instance| self.orbit(instance, chosen)) {
            assert!(covered.insert(values), "a class came twice in {}", self.problem);
        }
        let values = |instance: &Instance| Vec::from_iter(chosen.iter().map(|r| instance.tuples(r).unwrap().clone()));
        assert_eq!(covered, all.iter().map(values).collect(), "{}", self.problem);
    }
}
