//! The encoding and the evaluator against the definitions of the operators.

use std::cell::RefCell;
use std::collections::BTreeMap;

use relfind::{Expr, Formula};

use crate::common::{Random, for_seeds};
use crate::logic::{Claim, Logic, Reach};
use crate::solver;
use crate::world::{Lasso, World, atoms};

fn random_lasso(random: &mut Random, world: &World) -> Lasso {
    let (length, choices) = (random.between(1, 6), world.states());
    Lasso { states: (0..length).map(|_| random.pick(&choices)).collect(), loop_state: random.below(length) }
}

/// A formula that only this infinite trace satisfies.
fn pinned(world: &World, lasso: &Lasso) -> Formula {
    let later = |steps, expr: Expr| (0..steps).fold(expr, |expr, _| expr.prime());
    Formula::all(world.sets.iter().enumerate().map(|(index, set)| {
        let states = lasso.states.iter().enumerate();
        let values = states.map(|(time, state)| later(time, set.into()).equals(Expr::atoms(atoms(state[index]))));
        let repeats = later(lasso.loop_state, set.into()).equals(later(lasso.states.len(), set.into()));
        Formula::all(values) & repeats.always()
    }))
}

#[test]
fn the_shortest_trace_is_that_of_trying_every_lasso() {
    let lengths = RefCell::new(BTreeMap::<Option<usize>, usize>::new());
    for_seeds(500, |seed| {
        let mut random = Random::new(seed);
        let (world, most) = World::random(&mut random);
        let least = if random.chance(15) { random.between(1, most) } else { 1 };
        let solver = random.solver();
        let mut lassos = world.lassos(least, most);
        // Each conjunct rules out the shortest lasso so far, so that answers grow long and then run out.
        let mut formula = Formula::from(true);
        for _ in 0..12 {
            let claim = Logic::new(&mut random, &world, Reach::Trace).formula(3);
            if lassos.first().is_none_or(|shortest| claim.on(shortest, 0)) {
                continue;
            }
            lassos.retain(|lasso| claim.on(lasso, 0));
            formula = formula & claim.syntax;
            let found = solver.solve_trace(&formula, &world.within(least, most)).unwrap().decided().unwrap();
            let length = found.as_ref().map(|trace| trace.states().len());
            assert_eq!(length, lassos.first().map(|lasso| lasso.states.len()), "{formula}");
            assert!(found.is_none_or(|trace| lassos.contains(&world.lasso(&trace))), "{formula}");
            *lengths.borrow_mut().entry(length).or_default() += 1;
        }
    });
    let lengths = lengths.into_inner();
    let is_common = |length| lengths.get(&length).is_some_and(|&count| count >= 5);
    assert!([None, Some(1), Some(2), Some(3)].into_iter().all(is_common), "{lengths:?}");
}

#[test]
fn the_encoding_gives_each_formula_its_meaning_at_each_time_of_a_lasso() {
    for_seeds(1200, |seed| {
        let (mut random, world) = (Random::new(seed), World::new(0b11, true));
        let lasso = random_lasso(&mut random, &world);
        let claim: Claim = Logic::new(&mut random, &world, Reach::Trace).formula(4);
        let (time, length) = (random.below(2) * random.below(16), lasso.states.len() + random.below(3));
        let formula = (0..time).fold(claim.syntax.clone(), |formula, _| formula.after());
        for (asked, expected) in [(formula.clone(), claim.on(&lasso, time)), (!formula, !claim.on(&lasso, time))] {
            let outcome = random.solver().solve_trace(pinned(&world, &lasso) & &asked, &world.within(length, length));
            let found = outcome.unwrap().decided().unwrap();
            assert_eq!(found, expected.then(|| world.trace(&lasso)), "{asked} on {lasso:?}");
        }
    });
}

#[test]
fn a_trace_evaluates_formulas_sets_and_integers_at_any_time() {
    for_seeds(600, |seed| {
        let (mut random, world) = (Random::new(seed), World::new(0b11, true));
        let lasso = random_lasso(&mut random, &world);
        let (trace, times) = (world.trace(&lasso), [0, random.below(8), random.below(40)]);
        let mut logic = Logic::new(&mut random, &world, Reach::Trace);
        let (claim, set, integer) = (logic.formula(4), logic.set(3), logic.integer(3));
        for time in times {
            assert_eq!(trace.holds(&claim.syntax, time), Ok(claim.on(&lasso, time)), "{}", claim.syntax);
            assert_eq!(trace.tuples(&set.syntax, time), Ok(world.tuples(set.on(&lasso, time))), "{}", set.syntax);
            assert_eq!(trace.integer(&integer.syntax, time), Ok(integer.on(&lasso, time).into()), "{}", integer.syntax);
        }
    });
}

#[test]
fn traces_are_equal_when_their_infinite_runs_are() {
    let world = World::new(0b00, true);
    let lassos = Vec::from_iter(world.lassos(1, 4).into_iter().filter(|lasso| lasso.states.iter().all(|s| s[0] < 2)));
    let traces = Vec::from_iter(lassos.iter().map(|lasso| (lasso.run(), world.trace(lasso))));
    for (run, trace) in &traces {
        assert!(traces.iter().all(|(other_run, other)| (trace == other) == (run == other_run)), "{trace}");
    }
}

/// Random formulas seldom tell one middle lap from the others, and a clock does.
#[test]
fn future_operators_see_what_happens_in_one_lap_only() {
    let world = World::new(0b00, true);
    let at_least = |time| (0..time).fold(Formula::from(true), |formula, _| formula.before());
    for (length, moment, now) in (1..=2).flat_map(|k| (0..5).flat_map(move |m| (0..6).map(move |now| (k, m, now)))) {
        let strikes = at_least(moment) & !at_least(moment + 1);
        for comes in [strikes.eventually(), Formula::from(true).until(&strikes), !(!&strikes).always()] {
            let wrong = (0..now).fold(comes.iff(now > moment), |formula, _| formula.after());
            let outcome = solver().solve_trace(&wrong, &world.within(length, length)).unwrap();
            assert_eq!(outcome.decided(), Ok(None), "{wrong}");
        }
    }
}
