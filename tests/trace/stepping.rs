//! Stepping from trace to trace, against a list of every lasso.

use std::collections::BTreeSet;

use relfind::trace::Trace;
use relfind::{Cancel, Error, Stop};

use crate::common::{Random, for_seeds};
use crate::logic::{Logic, Reach};
use crate::solver;
use crate::world::{Lasso, World};

#[test]
fn every_infinite_trace_comes_exactly_once_and_the_shortest_first() {
    for_seeds(60, |seed| {
        let mut random = Random::new(seed);
        let (upper, varies, most) = random.pick(&[(0b01, true, 2), (0b11, false, 2), (0b00, true, 3)]);
        let world = World::new(upper, varies);
        let claim = Logic::new(&mut random, &world, Reach::Trace).formula(3);
        let lassos = world.lassos(1, most).into_iter().filter(|lasso| claim.on(lasso, 0));
        let mut expected = BTreeSet::from_iter(lassos.map(|lasso| lasso.run()));
        let (mut traces, mut length) = (random.solver().traces(&claim.syntax, &world.within(1, most)).unwrap(), 1);
        while let Some(trace) = traces.next_trace().unwrap() {
            assert!(expected.remove(&world.lasso(&trace).run()), "{trace}\nof {}", claim.syntax);
            assert!(std::mem::replace(&mut length, trace.states().len()) <= length);
        }
        assert!(expected.is_empty(), "{}", claim.syntax);
    });
}

#[test]
fn each_step_gives_a_shortest_new_trace_that_meets_its_condition() {
    for_seeds(120, |seed| {
        let mut random = Random::new(seed);
        let (world, most) = World::random(&mut random);
        let (least, claim) = (random.between(1, 2), Logic::new(&mut random, &world, Reach::Trace).formula(2));
        let all = world.lassos(least, most);
        let solutions = Vec::from_iter(all.iter().filter(|lasso| claim.on(lasso, 0)));
        let agree = |a: &Lasso, b: &Lasso, end| {
            world.may_follow(a.states[0], b.states[0]) && (0..end).all(|time| a.at(time) == b.at(time))
        };
        let (mut traces, mut seen) =
            (random.solver().traces(&claim.syntax, &world.within(least, most)).unwrap(), Vec::new());
        for _ in 0..12 {
            // At times the base is a trace that the search has not given, and maybe no solution.
            let base: Lasso = if seen.is_empty() || random.chance(20) { random.pick(&all) } else { random.pick(&seen) };
            let (trace, time): (Trace, _) = (world.trace(&base), random.below(most + 3));
            let (found, kept, differs_by) = match random.below(5) {
                0 => (traces.next_trace(), None, 24),
                1 => (traces.next_configuration(), None, 0),
                2 => (traces.next_path(&trace), Some(0), 24),
                _ => (traces.fork(&trace, time), Some(time), time + 1),
            };
            seen.extend(kept.map(|_| base.clone()));
            let fits = |lasso: &Lasso| {
                kept.is_none_or(|end| agree(lasso, &base, end)) && !seen.iter().any(|old| agree(lasso, old, differs_by))
            };
            let found = found.unwrap().map(|trace| world.lasso(&trace));
            let shortest = solutions.iter().find(|lasso| fits(lasso)).map(|lasso| lasso.states.len());
            assert_eq!(found.as_ref().map(|lasso| lasso.states.len()), shortest, "{}", claim.syntax);
            assert!(found.as_ref().is_none_or(|lasso| fits(lasso) && claim.on(lasso, 0)), "{}", claim.syntax);
            seen.extend(found);
        }
    });
}

#[test]
fn a_stop_is_not_the_end_and_loses_no_trace() {
    let (world, cancel) = (World::new(0b00, true), Cancel::new());
    let mut traces = solver().cancel_with(&cancel).traces(true, &world.within(1, 2)).unwrap();
    let mut count = 0;
    loop {
        cancel.cancel();
        assert_eq!(traces.next_trace(), Err(Error::Stopped(Stop::Cancelled)));
        cancel.reset();
        if traces.next_trace().unwrap().is_none() {
            break;
        }
        count += 1;
    }
    // Four constant traces, and two loops for each ordered pair of distinct states.
    assert_eq!(count, 4 + 2 * 12);
}
