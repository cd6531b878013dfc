//! Explanations: that they prove what they claim, and read well.

use std::cell::Cell;

use relfind::{Bounds, Explanation, Expr, Formula, Instance, Relation, Solver, Universe, Variable};

use crate::common::{all_instances, for_seeds, on_small_stack};
use crate::{Case, free_sets, has};

#[test]
fn explanations_prove_that_the_flip_fails() {
    let with_premises = Cell::new(0);
    for_seeds(100, |seed| {
        let mut case = Case::new(seed);
        let Some(instance) = case.generator.random.try_pick(case.instances.clone()) else { return };
        let everything = all_instances(&case.problem.bounds);
        for (relation, tuple) in case.tuples() {
            let (present, mut flipped) = (has(&instance, &relation, &tuple), instance.clone());
            let upper = case.problem.bounds.upper(&relation).unwrap();
            flipped
                .set(&relation, upper.filter(|other| has(&instance, &relation, other) != (*other == tuple)))
                .unwrap();
            let explanations = case.explore().why(&instance, &relation, &tuple).unwrap();
            let explanations = Vec::from_iter(explanations.take(4).map(Result::unwrap));
            assert_eq!(explanations.is_empty(), case.instances.contains(&flipped), "{}", case.problem);
            for explanation in explanations {
                assert_eq!(explanation.present, present);
                assert_eq!(explanation.constraint.is_none(), !case.problem.bounds.admit(&flipped));
                let premises = Formula::all(&explanation.premises);
                assert!(
                    instance.satisfies(&premises).unwrap() && flipped.satisfies(&premises).unwrap(),
                    "{explanation}"
                );
                let claim = premises & Formula::all(&explanation.constraint);
                let mut others = everything.iter().filter(|other| has(other, &relation, &tuple) != present);
                assert!(!others.any(|other| other.satisfies(&claim).unwrap()), "{explanation}\n{}", case.problem);
                with_premises.update(|count| count + usize::from(!explanation.premises.is_empty()));
            }
        }
    });
    assert!(with_premises.get() > 40, "{with_premises:?}");
}

fn explain(
    formula: &Formula,
    bounds: &Bounds,
    instance: &Instance,
    relation: &Relation,
    atoms: &[usize],
) -> Vec<Explanation> {
    let explanations = Solver::new().explore(formula, bounds).why(instance, relation, atoms.to_vec());
    explanations.unwrap().take(100).map(Result::unwrap).collect()
}

#[test]
fn a_forbidden_edge_is_explained_by_the_path_that_it_would_close() {
    let (universe, next) = (Universe::new(0..3_usize).unwrap(), Relation::binary("next"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&next, universe.all(2).unwrap()).unwrap();
    let mut path = bounds.least_instance();
    path.set(&next, universe.pairs([(0_usize, 1_usize), (1, 2)]).unwrap()).unwrap();
    let explanations = explain(&next.acyclic().labelled("no cycles"), &bounds, &path, &next, &[2, 0]);
    let expected = "next lacks 2->0, because adding it would break \"no cycles\"
  given {0} -> {1} in next
  given {1} -> {2} in next";
    assert_eq!(Vec::from_iter(explanations.iter().map(ToString::to_string)), [expected]);
}

#[test]
fn labels_and_bindings_lead_to_the_part_that_fails() {
    let ([p, q], bounds) = free_sets(["P", "Q"], 2);
    let formula = p.forall(|x| x.is_in(&q).labelled("covered") & x.one().labelled("single")).labelled("rules");
    let full = Solver::new().explore(&formula, &bounds).maximal().unwrap().proved().unwrap().unwrap();
    let [explanation] = &explain(&formula, &bounds, &full, &q, &[1])[..] else { panic!("one reason") };
    let expected = "Q has 1, because removing it would break \"rules\"
  through \"covered\"
  for p = 1
  given {1} in P";
    assert_eq!(explanation.to_string(), expected);
}

#[test]
fn exponentially_many_explanations_come_lazily() {
    let ([p, q, r], bounds) = free_sets(["P", "Q", "R"], 40);
    let mut instance = bounds.least_instance();
    for set in [&p, &q, &r] {
        instance.set(set, bounds.universe().all(1).unwrap()).unwrap();
    }
    // Without the tuple each disjunct fails, and for either of two reasons.
    let needs = |atom: usize, set: &Relation| Expr::atoms([0, atom]).is_in(&p) | !Expr::atom(atom).is_in(set);
    let formula = Formula::any((1..40).map(|atom| needs(atom, &q) & needs(atom, &r)));
    let texts = Vec::from_iter(explain(&formula, &bounds, &instance, &p, &[0]).iter().map(ToString::to_string));
    assert_eq!(std::collections::HashSet::<&String>::from_iter(&texts).len(), 100);
}

#[test]
fn a_quantifier_over_many_sets_is_left_to_the_solver() {
    let (([p], bounds), half) = (free_sets(["P"], 30), Variable::unary("half"));
    let formula = Formula::exists([half.set_of(&p)], half.count().equals(25));
    let least = Solver::new().explore(&formula, &bounds).minimal().unwrap().proved().unwrap().unwrap();
    let atom = *least.tuples(&p).unwrap().keys::<usize>().next().unwrap();
    assert_eq!(explain(&formula, &bounds, &least, &p, &[atom]).len(), 1);
}

#[test]
fn deep_and_shared_formulas_cost_their_nodes() {
    on_small_stack(|| {
        let ([p], bounds) = free_sets(["P"], 1);
        let deep = (0..3000).fold(p.no(), |formula, _| &formula | &formula);
        assert_eq!(explain(&deep, &bounds, &bounds.least_instance(), &p, &[0]).len(), 1);
    });
}
