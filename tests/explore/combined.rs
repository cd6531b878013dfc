//! Extreme and optimal instances together with isomorphism classes and quantifiers over sets.

use std::collections::HashSet;

use relfind::{BigInt, Expr, Formula, Instance, Isomorphism, Objective, Solver, Substitution, Variable};

use crate::common::structures::{ACYCLIC_DIGRAPHS, SIMPLE_GRAPHS, TREES, is_connected};
use crate::common::{Random, all_instances, brute_force, for_seeds};
use crate::extreme::{listed, unbeaten};
use crate::workloads::cliques;
use crate::{Case, has};

#[test]
fn one_extreme_instance_a_class_agrees_with_brute_force() {
    for_seeds(200, |seed| {
        let mut case = Case::new(seed);
        let isomorphism = Isomorphism::new(&case.problem.formula & &case.assumption, &case.problem.bounds).unwrap();
        let isomorphism = isomorphism.over(&case.chosen).unwrap();
        let form = |instance: &Instance| isomorphism.canonical_form(instance).unwrap();
        let minimal = unbeaten(&case, &case.instances, |a, b| case.is_below(a, b));
        let maximal = unbeaten(&case, &case.instances, |a, b| case.is_below(b, a));
        let found = [listed(case.explore().minimal_classes()), listed(case.explore().maximal_classes())];
        for (found, expected) in found.iter().zip([minimal, maximal]) {
            let expected: HashSet<_> = expected.iter().map(form).collect();
            assert_eq!(found.len(), expected.len(), "{}", case.problem);
            assert_eq!(HashSet::from_iter(found.iter().map(form)), expected, "{}", case.problem);
        }
    });
}

#[test]
fn the_classes_are_the_unlabelled_trees_and_the_one_total_order() {
    for n in 1..=7 {
        let (graphs, edges) = SIMPLE_GRAPHS.on(n).unwrap();
        let connected = Solver::new().explore(graphs.formula & is_connected(&Expr::univ(), &edges), &graphs.bounds);
        assert_eq!(listed(connected.minimal_classes()).len() as u64, TREES.unlabelled[n - 1]);
        let (digraphs, _) = ACYCLIC_DIGRAPHS.on(n.min(6)).unwrap();
        assert_eq!(listed(Solver::new().explore(digraphs.formula, &digraphs.bounds).maximal_classes()).len(), 1);
    }
}

#[test]
fn the_nearest_maximum_clique_agrees_with_brute_force() {
    for_seeds(15, |seed| {
        let ((problem, clique), rival) = (cliques(7, seed).unwrap(), Variable::unary("rival"));
        let rival_is_clique = problem.formula.substitute(&Substitution::new().relation(&clique, &rival));
        let none_larger =
            Formula::forall([rival.set_of(Expr::univ())], rival_is_clique.implies(rival.count().le(clique.count())));
        let target = Random::new(seed).pick(&all_instances(&problem.bounds));
        let atoms = problem.bounds.universe().all(1).unwrap();
        let distance = |other: &Instance| {
            atoms.iter().filter(|atom| has(other, &clique, atom) != has(&target, &clique, atom)).count()
        };
        let all = brute_force(&problem.formula, &problem.bounds);
        let size = |instance: &Instance| instance.tuples(&clique).unwrap().len();
        let largest = all.iter().map(size).max().unwrap();
        let least = all.iter().filter(|other| size(other) == largest).map(distance).min().unwrap();

        let explorer = Solver::new().explore(&problem.formula & none_larger, &problem.bounds);
        let nearest = explorer.optimal([Objective::nearest(&target)]).unwrap().proved().unwrap().unwrap();
        assert_eq!((size(&nearest.instance), nearest.values), (largest, vec![BigInt::from(least)]));
    });
}

#[test]
fn universals_over_sets_work_in_every_question() {
    for_seeds(60, |seed| {
        let mut case = Case::new(seed);
        let (domain, subset) = (case.generator.expr(1), Variable::unary("subset"));
        let (inside, outside) = (case.generator.expr(1), case.generator.expr(1));
        let body = subset.intersection(inside).count().le(subset.difference(outside).count() + 1);
        let universal = Formula::forall([subset.set_of(domain)], body);
        let holds = |instance: &Instance| instance.satisfies(&universal).unwrap();

        let outcomes = case.explore().which_can_hold([universal.clone(), !&universal]).unwrap();
        for (outcome, truth) in outcomes.iter().zip([true, false]) {
            assert_eq!(outcome.is_sat(), case.instances.iter().any(|instance| holds(instance) == truth));
        }
        let soft = case.explore().optimal([Objective::soft([(&universal, 1)])]).unwrap().proved().unwrap();
        let least = case.instances.iter().map(|instance| BigInt::from(u8::from(!holds(instance)))).min();
        assert_eq!(soft.map(|mut soft| soft.values.remove(0)), least);

        case.instances.retain(holds);
        case.assumption = &case.assumption & &universal;
        let minimal = unbeaten(&case, &case.instances, |a, b| case.is_below(a, b));
        assert_eq!(listed(case.explore().all_minimal()).len(), minimal.len());
        let first = case.explore().minimal().unwrap().proved().unwrap();
        let first = first.map(|first| first.retaining(|relation| case.chosen.contains(relation)));
        assert!(first.map_or(minimal.is_empty(), |first| minimal.contains(&first)));
    });
}
