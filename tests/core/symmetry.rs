//! Breaking symmetry never changes an answer, in the cases where careless breaking would.

use relfind::{Bounds, Expr, Formula, Relation, Result, Solver, Technique, TupleSet, Universe, Variable};

use crate::common::{Problem, all_instances, brute_force};
use crate::instance_of;

/// Solves with everything on, and with each technique off, and returns brute force's verdict.
fn is_satisfiable(formula: &Formula, bounds: &Bounds) -> bool {
    let expected = brute_force(formula, bounds);
    for off in [None].into_iter().chain(Technique::ALL.iter().map(Some)) {
        let solver = off.into_iter().fold(Solver::new().verify(false), |solver, &technique| solver.without(technique));
        let found = instance_of(solver.solve(formula, bounds).unwrap());
        let is_right = found.as_ref().map_or(expected.is_empty(), |instance| expected.contains(instance));
        assert!(
            is_right,
            "without {off:?}: {found:?}\n{}",
            Problem { formula: formula.clone(), bounds: bounds.clone() }
        );
    }
    !expected.is_empty()
}

fn count(formula: &Formula, bounds: &Bounds) -> usize {
    Solver::new().count(formula, bounds).unwrap().try_into().unwrap()
}

/// A relation `r` and a set `nodes` over three atoms.
fn graph(lower_nodes: usize, lower_steps: &[(i32, i32)]) -> Result<(Relation, Relation, Bounds)> {
    let (r, nodes, universe) = (Relation::binary("r"), Relation::unary("Node"), Universe::new(0..3)?);
    let mut bounds = Bounds::new(&universe);
    bounds.between(&nodes, universe.range(0..lower_nodes)?, universe.all(1)?)?;
    bounds.between(&r, universe.pairs(lower_steps.iter().copied())?, universe.all(2)?)?;
    Ok((r, nodes, bounds))
}

#[test]
fn one_witness_inside_a_set_and_one_outside_it_are_found_in_either_order() -> Result<()> {
    let (s, universe) = (Relation::unary("S"), Universe::new(["a", "b"])?);
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&s, universe.all(1)?)?;
    let (x, y, univ) = (Variable::unary("x"), Variable::unary("y"), Expr::univ());
    let inside = Formula::exists([x.one_of(&univ)], x.is_in(&s));
    let outside = Formula::exists([y.one_of(&univ)], !y.is_in(&s));
    let formulas = [
        &inside & &outside,
        &outside & &inside,
        Formula::exists([x.one_of(&univ), y.one_of(&univ)], x.is_in(&s) & !y.is_in(&s)),
        Formula::exists([y.one_of(&univ - &s), x.one_of(&s)], true),
        !Formula::forall([x.one_of(&s), y.one_of(&univ)], y.is_in(&s)),
    ];
    for formula in formulas {
        assert!(is_satisfiable(&formula, &bounds));
        let instance = instance_of(relfind::solve(&formula, &bounds)?).expect("an instance");
        let members = instance.tuples(&s)?;
        assert_eq!(instance.witness(&x), Some(members), "{formula}");
        assert_eq!(instance.witness(&y), Some(&universe.all(1)?.difference(members)?), "{formula}");
        assert_eq!(count(&formula, &bounds), 2);
    }
    Ok(())
}

#[test]
fn a_witness_can_stand_anywhere_in_an_order_or_a_hierarchy() -> Result<()> {
    let (r, nodes, bounds) = graph(3, &[])?;
    for shape in [r.total_order(&nodes), r.acyclic()] {
        for (before, after) in [(0, 2), (1, 1), (2, 0), (2, 1)] {
            let placed = nodes
                .exists(|x| r.closure().join(x).count().equals(before) & x.join(r.closure()).count().equals(after));
            assert_eq!(is_satisfiable(&(&shape & placed), &bounds), before + after == 2);
        }
    }
    Ok(())
}

#[test]
fn orders_and_hierarchies_keep_their_lower_bounds() -> Result<()> {
    let cases: [(&[_], _, _); 5] = [
        (&[], 6, 25),
        (&[(2, 0)], 2, 8),
        (&[(2, 1), (1, 0)], 1, 2),
        (&[(1, 0), (2, 0)], 0, 3),
        (&[(0, 1), (1, 0)], 0, 0),
    ];
    for (steps, orders, hierarchies) in cases {
        let (r, nodes, bounds) = graph(3, steps)?;
        for (formula, expected) in [(r.total_order(&nodes), orders), (r.acyclic(), hierarchies)] {
            assert_eq!(is_satisfiable(&formula, &bounds), expected > 0, "{formula} holding {steps:?}");
            assert_eq!(count(&formula, &bounds), expected, "{formula} holding {steps:?}");
        }
    }
    Ok(())
}

#[test]
fn an_order_on_an_optional_set_can_have_any_size() -> Result<()> {
    for required in 0..=3 {
        let (r, nodes, bounds) = graph(required, &[])?;
        for size in 0..=4 {
            let formula = r.total_order(&nodes) & nodes.count().equals(size);
            assert_eq!(is_satisfiable(&formula, &bounds), (required..=3).contains(&size));
        }
        assert_eq!(count(&r.total_order(&nodes), &bounds), [16, 11, 8, 6][required]);
    }
    Ok(())
}

#[test]
fn an_optional_set_can_lie_at_either_end_of_a_hierarchy() -> Result<()> {
    let (r, nodes, bounds) = graph(0, &[])?;
    let (univ, chain) = (Expr::univ(), r.acyclic() & r.join(&r).some());
    for end in [&univ - univ.join(&r), &univ - r.join(&univ)] {
        assert!(is_satisfiable(&(&chain & nodes.equals(&end)), &bounds));
        assert!(is_satisfiable(&(r.total_order(&univ) & nodes.equals(&end)), &bounds));
    }
    Ok(())
}

#[test]
fn two_orders_on_one_set_can_run_against_each_other() -> Result<()> {
    let (r, nodes, mut bounds) = graph(3, &[])?;
    let (s, steps) =
        (Relation::binary("s"), bounds.universe().all(2)?.filter(|pair| pair.key::<i32>(0) != pair.key(1)));
    bounds.at_most(&r, &steps)?.at_most(&s, &steps)?;
    for second in [s.total_order(&nodes), s.acyclic()] {
        assert!(is_satisfiable(&(r.total_order(&nodes) & second & s.equals(r.transpose())), &bounds));
    }
    Ok(())
}

#[test]
fn a_predicate_that_need_not_hold_narrows_nothing() -> Result<()> {
    let (r, nodes, bounds) = graph(3, &[])?;
    let ring = Expr::iden().is_in(r.closure());
    for predicate in [r.total_order(&nodes), r.acyclic()] {
        assert!(is_satisfiable(&((&predicate | r.some()) & &ring), &bounds));
        assert!(is_satisfiable(&(!&predicate & &ring), &bounds));
        assert!(is_satisfiable(&((&nodes - &nodes).forall(|_| predicate.clone()) & &ring), &bounds));
    }
    Ok(())
}

#[test]
fn each_labelled_hierarchy_can_be_asked_for_by_its_atoms() -> Result<()> {
    let (r, _, bounds) = graph(3, &[])?;
    let literal = |pairs: &TupleSet| Expr::union_of(2, pairs.iter().map(|pair| Expr::from(&pair)));
    for instance in all_instances(&bounds) {
        let formula = r.acyclic() & r.equals(literal(instance.tuples(&r)?));
        let expected = instance.satisfies(&r.acyclic())?.then_some(instance);
        assert_eq!(instance_of(relfind::solve(&formula, &bounds)?), expected);
    }
    Ok(())
}

#[test]
fn atoms_tied_to_integers_are_not_interchangeable() -> Result<()> {
    let (r, nodes, mut bounds) = graph(0, &[])?;
    bounds.at_most(&r, bounds.universe().none(2)?)?.tie_integer(1, 0)?.tie_integer(2, 1)?.tie_integer(4, 2)?;
    for total in 0..=8 {
        assert_eq!(is_satisfiable(&nodes.sum().equals(total), &bounds), total < 8);
    }
    Ok(())
}

#[test]
fn an_order_is_laid_out_however_it_is_spelled() -> Result<()> {
    let (r, nodes, bounds) = graph(0, &[])?;
    let (typed, both_ways) = (r.is_in(&nodes * &nodes), r.intersection(r.transpose()));
    for order in [
        r.join(&r).is_in(&r) & both_ways.is_in(Expr::iden()),
        r.equals(r.closure()) & r.intersection(Expr::iden()).no(),
        &typed & Expr::iden().intersection(&nodes * Expr::univ()).intersection(r.closure()).no(),
        &typed & r.closure().is_in(&r) & r.intersection(Expr::iden().intersection(&nodes * Expr::univ())).no(),
    ] {
        assert!(Solver::new().solve_with_statistics(&order, &bounds)?.1.used(Technique::OrderedBounds), "{order}");
        assert!(is_satisfiable(&(&order & r.some()), &bounds));
    }
    // Only the nodes are said to have no loop, so a relation that is not typed may have a cycle.
    let loopless = r.intersection(Expr::iden().intersection(&nodes * Expr::univ())).no();
    assert!(is_satisfiable(&(r.join(&r).is_in(&r) & loopless & (both_ways - Expr::iden()).some()), &bounds));
    Ok(())
}
