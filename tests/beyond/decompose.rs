//! Symbolic bounds, the parts of a problem, and solving them in parallel.

use std::collections::HashSet;
use std::time::Duration;

use relfind::{
    Bounds, Decomposition, Error, Expr, Outcome, Relation, Result, Solver, Stop, SymbolicBounds, Universe, kodkodi,
};

use crate::common::structures::{SIMPLE_GRAPHS, is_connected};
use crate::common::{Generator, Problem, Random, all_instances, brute_force, for_seeds};
use crate::permutations::Symmetric;
use crate::set_of;

#[test]
fn the_parts_hold_each_class_of_configurations_once() {
    for_seeds(150, |seed| {
        let random = &mut Random::new(seed);
        let symmetric = Symmetric::random(random);
        let Problem { formula, bounds } = &symmetric.problem;
        let (chosen, every) = (random.some_of(50, bounds.relations()), Vec::from_iter(bounds.relations()));
        let decomposition = Decomposition::new(chosen.clone(), formula, bounds).unwrap();
        let parts = random.solver().split(&decomposition).unwrap().map(Result::unwrap);
        let parts = Vec::from_iter(parts.map(|part| brute_force(&part.formula, &part.bounds)));
        let (all, firsts) = (brute_force(formula, bounds), parts.iter().filter_map(|part| part.first().cloned()));
        symmetric.expect_one_of_each(&Vec::from_iter(firsts), &all, &chosen);
        let orbits = |instances: &[_]| -> HashSet<_> {
            instances.iter().flat_map(|instance| symmetric.orbit(instance, &every)).collect()
        };
        assert_eq!(orbits(&parts.concat()), orbits(&all), "{}", symmetric.problem);
    });
}

#[test]
fn symbolic_bounds_and_every_way_to_solve_agree_with_brute_force() {
    for_seeds(200, |seed| {
        let mut generator = Generator::with_most_free(seed, 6);
        let Problem { formula, bounds } = generator.problem();
        let (derived, copy) = (Relation::unary("derived"), Relation::unary("copy"));
        let few = Expr::atoms(bounds.universe().atoms().take(3).cloned());
        let (upper, other) = (generator.expr(1).intersection(few), generator.expr(1));
        let lower = generator.expr(1).intersection(if generator.random.chance(70) { &upper } else { &other });
        let mut symbolic = SymbolicBounds::from(&bounds);
        symbolic.exactly(&copy, &other - &derived).unwrap().between(&derived, &lower, &upper).unwrap();
        let formula = formula & (derived.lone() | copy.some());

        let mut wide = bounds.clone();
        wide.at_most(&derived, bounds.universe().range(0..bounds.universe().size().min(3)).unwrap()).unwrap();
        let mut expected = all_instances(&wide);
        expected.retain_mut(|instance| {
            let value = relfind::Evaluator::new(instance).tuples(&(&other - &derived)).unwrap();
            let holds = lower.is_in(&derived) & derived.is_in(&upper) & &formula;
            instance.set(&copy, value).unwrap().satisfies(&holds).unwrap()
        });
        let solver = generator.random.solver();
        let (within, plain) = symbolic.resolve().unwrap();
        let (problem, expected) = (Problem { formula: &formula & within, bounds: plain }, HashSet::from_iter(expected));
        assert_eq!(set_of(solver.instances(&problem.formula, &problem.bounds).unwrap()), expected, "{problem}");

        let chosen = generator.random.some_of(40, problem.bounds.relations());
        let decomposition = Decomposition::new(chosen, &formula, &symbolic).unwrap();
        for threads in [1, 3] {
            let found = solver.clone().threads(threads).solve_decomposed(&decomposition).unwrap().decided().unwrap();
            assert!(found.map_or(expected.is_empty(), |instance| expected.contains(&instance)), "{problem}");
        }
        let texts = solver.split(&decomposition).unwrap().map(|part| kodkodi::write(&part.unwrap()).unwrap());
        let mut parts = texts.map(|text| kodkodi::read(&text).next().unwrap().unwrap());
        let some_is_sat = parts.any(|part| relfind::solve(&part.formula, &part.bounds).unwrap().is_sat());
        assert_eq!(some_is_sat, !expected.is_empty(), "{problem}");
    });
}

#[test]
fn a_configuration_narrows_the_bounds_that_depend_on_it() -> Result<()> {
    let ((Problem { formula, bounds }, edges), used) = (SIMPLE_GRAPHS.on(4)?, Relation::binary("used"));
    let mut symbolic = SymbolicBounds::from(&bounds);
    symbolic.at_most(&used, &edges)?;
    let decomposition = Decomposition::new([&edges], formula & is_connected(&Expr::univ(), &used), symbolic)?;
    let parts = Solver::new().split(&decomposition)?.collect::<Result<Vec<_>>>()?;
    assert!(parts.iter().all(|part| part.bounds.upper(&used) == part.bounds.lower(&edges)));
    let connected = parts.iter().filter(|part| relfind::solve(&part.formula, &part.bounds).unwrap().is_sat());
    assert_eq!((parts.len(), connected.count()), (11, 6));
    Ok(())
}

#[test]
fn the_whole_problem_ends_a_race_that_the_parts_cannot() -> Result<()> {
    let ((Problem { formula, mut bounds }, edges), set) = (SIMPLE_GRAPHS.on(20)?, Relation::unary("set"));
    bounds.at_most(&set, bounds.universe().all(1)?)?;
    let decomposition = Decomposition::new([&edges], formula & set.no() & set.some(), &bounds)?;
    assert_eq!(Solver::new().threads(2).solve_decomposed(&decomposition)?, Outcome::Unsat);
    let alone = Solver::new().timeout(Duration::from_millis(50));
    assert_eq!(alone.solve_decomposed(&decomposition)?, Outcome::Stopped(Stop::Timeout));
    Ok(())
}

#[test]
fn a_stopped_part_is_never_taken_for_unsatisfiable() -> Result<()> {
    let (universe, mode, hole) = (Universe::new(0..9)?, Relation::unary("mode"), Relation::binary("hole"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&mode, universe.range(0..1)?)?.at_most(&hole, universe.all(2)?)?;
    let crowded = hole.function(Expr::univ(), Expr::atoms(1..9)) & Expr::univ().forall(|h| hole.join(h).lone());
    for threads in [1, 3] {
        let solver = Solver::new().symmetry_breaking(false).conflict_budget(5).threads(threads);
        let solve = |formula| solver.solve_decomposed(&Decomposition::new([&mode], formula, &bounds)?);
        assert_eq!(solve(crowded.clone())?, Outcome::Stopped(Stop::Conflicts));
        assert!(solve(&crowded | mode.some())?.is_sat() && solve(&crowded | mode.no())?.is_sat());
    }
    Ok(())
}

#[test]
fn cycles_and_other_mistakes_are_errors() -> Result<()> {
    let ([a, b, c], plain) = (["a", "b", "c"].map(Relation::unary), Bounds::new(&Universe::new(0..2)?));
    let mut symbolic = SymbolicBounds::from(&plain);
    assert!(matches!(symbolic.at_most(&a, Expr::iden()), Err(Error::Operands { .. })));
    symbolic.at_most(&a, &b)?.at_most(&b, Expr::univ() - &c)?;
    assert!(matches!(symbolic.resolve(), Err(Error::UnboundRelation { .. })));
    let cycle = symbolic.between(&c, &b, Expr::univ())?.resolve().unwrap_err();
    assert_eq!(cycle.to_string(), "the bounds of `b`, `c` form a cycle");
    assert!(matches!(Decomposition::new([&a], true, &plain), Err(Error::UnboundRelation { .. })));
    let unbound = Solver::new().threads(2).solve_decomposed(&Decomposition::new([], a.some(), &plain)?);
    assert!(matches!(unbound, Err(Error::UnboundRelation { .. })));
    Ok(())
}
