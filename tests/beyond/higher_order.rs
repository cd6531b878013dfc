//! Quantifiers over sets, through every way of solving.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::Duration;

use relfind::limits::MAX_ALTERNATIONS;
use relfind::{
    Bounds, Cancel, Error, Expr, Formula, Outcome, Relation, Result, Search, Solver, Stop, Universe, Variable, Verdict,
};

use crate::common::{Generator, Problem, brute_force, for_seeds, has_symmetry, on_small_stack};
use crate::quantified::Quantified;
use crate::set_of;

#[test]
fn solving_enumerating_and_counting_agree_with_brute_force() {
    let (symmetric, contingent, refined) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_seeds(800, |seed| {
        let mut generator = Generator::with_most_free(seed, 7);
        let mut formula = Quantified::formula(&mut generator);
        if generator.random.chance(50) {
            formula = formula & if generator.random.chance(70) { generator.narrowing_fact() } else { generator.fact() };
        }
        let (bounds, solver) = (generator.bounds().clone(), generator.random.solver());
        let problem = Problem { formula: formula.clone(), bounds: bounds.clone() };
        let expected = HashSet::from_iter(brute_force(&formula, &bounds));
        let (outcome, statistics) = solver.solve_with_statistics(&formula, &bounds).unwrap();
        let found = outcome.decided().unwrap();
        assert!(found.map_or(expected.is_empty(), |instance| expected.contains(&instance)), "{problem}");
        assert_eq!(set_of(solver.instances(&formula, &bounds).unwrap()), expected, "{problem}");
        assert_eq!(solver.count(&formula, &bounds).unwrap(), expected.len().into(), "{problem}");

        let chosen = generator.random.some_of(50, bounds.relations());
        let part = |instance: &relfind::Instance| instance.retaining(|relation| chosen.contains(&relation));
        let parts = solver.instances_of(chosen.clone(), &formula, &bounds).unwrap().map(|found| Ok(part(&found?)));
        assert_eq!(set_of(parts), expected.iter().map(part).collect(), "{problem}");

        let varies = !expected.is_empty() && solver.count(true, &bounds).unwrap() != expected.len().into();
        symmetric.update(|count| count + usize::from(has_symmetry(&bounds)));
        contingent.update(|count| count + usize::from(varies));
        refined.update(|count| count + usize::from(statistics.sat_calls > 2));
    });
    assert!(
        symmetric.get() > 80 && contingent.get() > 80 && refined.get() > 40,
        "{symmetric:?} {contingent:?} {refined:?}"
    );
}

#[test]
fn an_incremental_search_agrees_with_brute_force() {
    for_seeds(150, |seed| {
        let mut generator = Generator::with_most_free(seed, 6);
        let bounds = generator.bounds().clone();
        let (mut search, mut levels) = (generator.random.solver().search(&bounds), vec![Formula::from(true)]);
        if generator.random.chance(40) {
            levels[0] = generator.narrowing_fact();
            search.add(&levels[0]).unwrap();
        }
        for _ in 0..7 {
            let formula =
                if generator.random.chance(60) { Quantified::formula(&mut generator) } else { generator.constraint() };
            let (held, mut asked) = (Formula::all(&levels), Formula::from(true));
            let found = match generator.random.below(6) {
                0 if levels.len() > 1 => {
                    levels.pop();
                    search.pop().and_then(|()| search.solve()?.decided())
                }
                0 | 1 => {
                    search.push();
                    levels.push(formula.clone());
                    search.add(formula).and_then(|()| search.solve()?.decided())
                }
                2 => {
                    asked = formula;
                    search.solve_assuming(&asked).and_then(Outcome::decided)
                }
                3 => {
                    let proposition = search.proposition(&formula).unwrap();
                    if search.decide(&[]).unwrap() == Verdict::Sat {
                        let instance = search.instance().unwrap();
                        assert_eq!(search.holds(proposition), instance.satisfies(&formula), "{held}\n{formula}");
                    }
                    asked = !formula;
                    search.decide(&[!proposition]).map(|_| search.instance())
                }
                _ => {
                    let mut assumptions = vec![search.selector(&formula).unwrap()];
                    asked = formula;
                    let relation = generator.random.try_pick(bounds.relations()).unwrap();
                    for (tuple, holds) in generator.random.some_of(30, search.optional_tuples(relation).unwrap()) {
                        asked = asked & !Expr::from(&tuple).is_in(relation);
                        assumptions.push(!holds);
                    }
                    search.decide(&assumptions).map(|_| search.instance())
                }
            };
            let problem = Problem { formula: Formula::all(&levels) & asked, bounds: bounds.clone() };
            let expected = brute_force(&problem.formula, &bounds);
            assert!(found.unwrap().map_or(expected.is_empty(), |instance| expected.contains(&instance)), "{problem}");
            assert!(search.bounds().relations().eq(bounds.relations()));
        }
    });
}

/// `size` atoms, a free set, and that no set is larger.
fn largest_set(size: usize) -> Result<(Relation, Formula, Bounds)> {
    let (universe, set, other) = (Universe::new(0..size)?, Relation::unary("set"), Variable::unary("other"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&set, universe.all(1)?)?;
    Ok((set.clone(), Formula::forall([other.set_of(Expr::univ())], other.count().le(set.count())), bounds))
}

#[test]
fn an_existential_around_a_universal_has_a_witness() -> Result<()> {
    let (best, other) = (Variable::unary("best"), Variable::unary("other"));
    let bounds = Bounds::new(&Universe::new(0..30)?);
    let largest = Formula::forall([other.set_of(Expr::atoms(0..25))], other.count().le(best.count()));
    let formula = Formula::exists([best.set_of(Expr::atoms(5..30))], largest);
    let instance = relfind::solve(formula, &bounds)?.decided()?.unwrap();
    assert_eq!(instance.witness(&best), Some(&bounds.universe().range(5..30)?));
    assert_eq!((instance.witnesses().len(), instance.relations().len()), (1, 0));
    Ok(())
}

#[test]
fn the_members_of_an_expression_may_depend_on_a_universal() -> Result<()> {
    let ((set, _, bounds), part) = (largest_set(3)?, Variable::unary("part"));
    let outside = Expr::univ().filter(|atom| Formula::forall([part.set_of(&set)], !atom.is_in(&part)));
    let mut search = Search::new(&bounds);
    let members = search.members(outside)?;
    assert_eq!(search.decide(&[members[0].1, !members[1].1, !members[2].1])?, Verdict::Sat);
    assert_eq!(search.instance().unwrap().tuples(&set)?, &bounds.universe().range(1..3)?);
    Ok(())
}

#[test]
fn an_empty_universe_has_the_empty_set_alone() -> Result<()> {
    let (bounds, set) = (Bounds::new(&Universe::new(0..0)?), Variable::unary("set"));
    assert!(relfind::solve(Formula::forall([set.set_of(Expr::univ())], set.some()), &bounds)?.is_unsat());
    assert!(relfind::solve(Formula::forall([set.some_of(Expr::univ())], false), &bounds)?.is_sat());
    Ok(())
}

#[test]
fn a_relation_declared_later_can_be_quantified_over() -> Result<()> {
    let (set, largest, bounds) = largest_set(3)?;
    let (mut search, late, part) = (Search::new(&bounds), Relation::unary("late"), Variable::unary("part"));
    search.add(largest)?;
    search.declare(Bounds::new(bounds.universe()).at_most(&late, bounds.universe().all(1)?)?)?;
    search.add(Formula::forall([part.some_of(&late)], part.one()))?;
    assert!(search.bounds().relations().eq([&set, &late]));
    assert_eq!(search.instances()?.count(), 4);
    Ok(())
}

#[test]
fn every_stop_ends_the_loop_and_leaves_the_search_usable() -> Result<()> {
    // Each lemma rules out one value of `set`, and there are 2^40.
    let ((set, _, bounds), other) = (largest_set(40)?, Variable::unary("other"));
    let endless = Formula::forall([other.set_of(Expr::univ())], !other.equals(&set));
    // The symmetry predicate outlasts the lemmas, and leaves 41.
    assert!(Solver::new().conflict_budget(10_000).solve(&endless, &bounds)?.is_unsat());
    let (cancel, plain) = (Cancel::new(), Solver::new().symmetry_breaking(false));
    let (handle, calls) = (cancel.clone(), std::sync::atomic::AtomicUsize::new(0));
    let cancelling = plain.clone().cancel_with(&cancel).on_progress(move |_| {
        if calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 100 {
            handle.cancel();
        }
    });
    let timed = plain.clone().timeout(Duration::from_millis(50));
    for (solver, stop) in
        [(timed, Stop::Timeout), (plain.clone().conflict_budget(50), Stop::Conflicts), (cancelling, Stop::Cancelled)]
    {
        assert_eq!(solver.solve(&endless, &bounds)?, Outcome::Stopped(stop.clone()));
        assert_eq!(solver.count(&endless, &bounds), Err(stop.clone().into()));
        assert_eq!(solver.count_classes(&endless, &bounds).err(), Some(stop.clone().into()));
        let mut search = solver.search(&bounds);
        assert_eq!(search.solve_assuming(&endless)?, Outcome::Stopped(stop));
        assert_eq!(search.instance(), None);
        search.set_limits(&plain);
        assert!(search.solve_assuming(set.one())?.is_sat());
    }
    let cramped = plain.memory_budget(200_000).solve(&endless, &bounds);
    assert!(matches!(cramped, Err(Error::TooLarge { .. })), "{cramped:?}");
    Ok(())
}

#[test]
fn a_declaration_under_too_many_alternations_is_named() {
    on_small_stack(|| {
        let sets = Vec::from_iter((0..MAX_ALTERNATIONS + 1).map(|index| Variable::unary(format!("s{index}"))));
        let nested = sets
            .iter()
            .rev()
            .fold(Expr::union_of(1, &sets).some(), |body, set| !Formula::exists([set.set_of(Expr::univ())], body));
        let error = relfind::solve(nested, &Bounds::new(&Universe::new(0..1).unwrap())).unwrap_err();
        let Error::HigherOrder { declaration, .. } = &error else { panic!("{error}") };
        assert_eq!(*declaration, format!("s{MAX_ALTERNATIONS}: set univ"));
    });
}

#[test]
fn a_universal_under_a_deep_formula_costs_no_stack() {
    on_small_stack(|| {
        let (set, largest, bounds) = largest_set(3).unwrap();
        let deep = (0..20_000).fold(largest, |inner, _| !(!inner | set.no()));
        let instance = relfind::solve(deep, &bounds).unwrap().decided().unwrap().unwrap();
        assert_eq!(instance.tuples(&set).unwrap().len(), 3);
    });
}
