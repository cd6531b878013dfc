//! Classes and quantifiers over sets, together with minimal and nearest instances.

use relfind::{Expr, Instance, Isomorphism, Objective, Result, Solver};

use crate::common::structures::{SIMPLE_GRAPHS, TREES, is_connected};
use crate::common::{Generator, Problem, Random, all_instances, brute_force, for_seeds};
use crate::permutations::Symmetric;
use crate::quantified::Quantified;

/// The tuples that `instance` holds and `other` does not.
fn surplus(instance: &Instance, other: &Instance) -> usize {
    instance.relations().map(|(relation, value)| value.difference(other.tuples(relation).unwrap()).unwrap().len()).sum()
}

#[test]
fn one_minimal_instance_of_each_class() {
    for_seeds(100, |seed| {
        let random = &mut Random::new(seed);
        let symmetric = Symmetric::random(random);
        let Problem { formula, bounds } = &symmetric.problem;
        let formula = formula & Expr::union_of(1, bounds.relations().filter(|r| r.arity() == 1)).some();
        let all = brute_force(&formula, bounds);
        let mut minimal = all.clone();
        minimal.retain(|instance| all.iter().all(|other| surplus(other, instance) > 0 || other == instance));
        let listed = random.solver().explore(&formula, bounds).all_minimal().unwrap();
        let found = Vec::from_iter(Isomorphism::new(&formula, bounds).unwrap().distinct(listed).map(Result::unwrap));
        symmetric.expect_one_of_each(&found, &minimal, &Vec::from_iter(bounds.relations()));
    });
}

#[test]
fn the_minimal_connected_graphs_up_to_isomorphism_are_the_trees() -> Result<()> {
    let (Problem { formula, bounds }, edges) = SIMPLE_GRAPHS.on(5)?;
    let connected = formula & is_connected(&Expr::univ(), &edges);
    let minimal =
        Isomorphism::new(&connected, &bounds)?.distinct(Solver::new().explore(&connected, &bounds).all_minimal()?);
    assert_eq!(minimal.collect::<Result<Vec<_>>>()?.len() as u64, TREES.unlabelled[4]);
    Ok(())
}

#[test]
fn the_nearest_instance_of_a_higher_order_formula() {
    for_seeds(150, |seed| {
        let mut generator = Generator::with_most_free(seed, 7);
        let problem = Problem { formula: Quantified::formula(&mut generator), bounds: generator.bounds().clone() };
        let target = generator.random.pick(&all_instances(&problem.bounds));
        let distance = |instance: &Instance| surplus(instance, &target) + surplus(&target, instance);
        let all = brute_force(&problem.formula, &problem.bounds);
        let found =
            generator.random.solver().explore(&problem.formula, &problem.bounds).optimal([Objective::nearest(&target)]);
        let found = found.unwrap().proved().unwrap().map(|optimum| optimum.instance);
        assert!(found.iter().all(|instance| all.contains(instance)), "{problem}");
        assert_eq!(found.as_ref().map(distance), all.iter().map(distance).min(), "{problem}");
    });
}
