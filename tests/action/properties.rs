//! Checks of random triples agree with the interpreter.

use std::cell::Cell;

use relfind::action::{Action, Program, Run, Triple, Verdict};
use relfind::{Evaluator, Instance};

use crate::common::{Generator, Random, brute_force, for_seeds, note};
use crate::interpreter::{Code, Interpreter, Points};
use crate::machine::{CONDITIONS, Machine, State, bits, holds, moves};

#[derive(Debug)]
struct Case {
    pre: usize,
    code: Code,
    post: usize,
    /// Whether it also claims that `q` gains nothing but atoms of `p`.
    has_effect: bool,
}

impl Case {
    fn random(random: &mut Random) -> Self {
        let (pre, code) = (random.below(CONDITIONS), Code::random(random, 3));
        Self {
            pre,
            code,
            post: if random.chance(60) { pre } else { random.below(CONDITIONS) },
            has_effect: random.chance(30),
        }
    }

    fn triple(&self, machine: &Machine) -> Triple {
        let triple = Triple::new(machine.condition(self.pre), self.code.program(machine), machine.condition(self.post));
        let [p, q, _] = &machine.sets;
        if self.has_effect { triple.ensures(q.prime().is_in(p + q)) } else { triple }
    }

    fn is_broken_by(&self, [p, q, _]: State, last: State) -> bool {
        !holds(self.post, last) || self.has_effect && last[1] & !(p | q) != 0
    }

    /// Whether some run breaks it, and whether some run is cut short.
    fn explore(&self, machine: &Machine, iterations: usize) -> (bool, bool) {
        let act = |which, first, state| {
            let states = moves(which, state).into_iter().map(|(_, state)| state);
            states.filter(|&state| machine.admits(state)).map(|state| (first, state)).collect()
        };
        let starts = machine.states().filter(|&state| holds(self.pre, state)).map(|state| (state, state));
        let mut interpreter = Interpreter { iterations, act, overruns: Points::new() };
        let ends = interpreter.run(&self.code, starts.collect());
        (ends.into_iter().any(|(first, last)| self.is_broken_by(first, last)), !interpreter.overruns.is_empty())
    }

    /// Whether the program can take just the steps of `run` and end, and whether it can overrun with them.
    fn follow(&self, machine: &Machine, iterations: usize, run: &Run) -> (bool, bool) {
        assert!(run.states().iter().all(|state| machine.bounds.admit(state)));
        let states = Vec::from_iter(run.states().iter().map(|state| machine.read(state)));
        assert!(holds(self.pre, states[0]));
        let act = |which: usize, done: usize, state| {
            let step = run.steps().get(done).filter(|step| step.action() == which.to_string());
            let taken =
                step.map(|step| (step.arguments().iter().map(|(_, value)| bits(value)).collect(), states[done + 1]));
            Points::from_iter(
                taken.filter(|taken| moves(which, state).contains(taken)).map(|(_, next)| (done + 1, next)),
            )
        };
        let mut interpreter = Interpreter { iterations, act, overruns: Points::new() };
        let end = (run.steps().len(), machine.read(run.last()));
        (
            interpreter.run(&self.code, Points::from([(0, states[0])])).contains(&end),
            interpreter.overruns.contains(&end),
        )
    }
}

#[test]
fn verdicts_and_runs_are_the_interpreters() {
    let seen = Cell::new([0; 3]);
    for_seeds(600, |seed| {
        let random = &mut Random::new(seed);
        let (machine, case, iterations) = (Machine::new(random.chance(50)), Case::random(random), random.below(4));
        let (is_broken, is_cut) = case.explore(&machine, iterations);
        let kind = match case.triple(&machine).check_with(&random.solver(), &machine.bounds, iterations).unwrap() {
            Verdict::Holds(proof) => {
                assert!(!is_broken && !is_cut && proof.cut().is_none(), "{case:?}");
                0
            }
            Verdict::HoldsUpToBound(proof) => {
                assert!(!is_broken && case.follow(&machine, iterations, proof.cut().unwrap()).1, "{case:?}");
                1
            }
            Verdict::Fails(run) => {
                let least = (0..=iterations).find(|&bound| case.explore(&machine, bound).0).expect("it is broken");
                assert!(case.follow(&machine, least, &run).0, "{case:?}\n{run}");
                assert!(case.is_broken_by(machine.read(run.first()), machine.read(run.last())), "{case:?}\n{run}");
                2
            }
            Verdict::Stopped(reason) => panic!("{reason}"),
        };
        seen.set(std::array::from_fn(|other| seen.get()[other] + usize::from(other == kind)));
    });
    assert!(seen.get().iter().all(|&cases| cases > 30), "{seen:?}");
}

#[test]
fn a_checked_triple_hides_no_failure_of_its_program() {
    let confirmed = Cell::new(0);
    for_seeds(400, |seed| {
        let random = &mut Random::new(seed);
        let (machine, inner) = (Machine::new(false), Case::random(random));
        let solver = random.solver();
        let verdict = inner.triple(&machine).check_with(&solver, &machine.bounds, 2).unwrap();
        let Some(proof) = verdict.proof() else { return };
        let (before, pre) = (Code::random(random, 1), random.pick(&[inner.pre, inner.pre, 5]));
        let program: Program = before.program(&machine).then(proof.as_action("inner"));
        let outer = Case { pre, code: Code::Sequence(vec![before, inner.code]), ..inner };
        let triple = Triple::new(machine.condition(pre), program, machine.condition(outer.post));
        let (is_broken, _) = Case { has_effect: false, ..outer }.explore(&machine, 2);
        let verdict = triple.check_with(&solver, &machine.bounds, 2).unwrap();
        assert!(verdict.proof().is_none() || !is_broken);
        assert!(!matches!(verdict, Verdict::Holds(_)) || proof.cut().is_none());
        confirmed.set(confirmed.get() + usize::from(verdict.proof().is_some()));
    });
    assert!(confirmed.get() > 50, "{confirmed:?}");
}

/// The first state is often symmetric and ordered, and what follows may reorder it or name its atoms.
#[test]
fn assignments_to_random_relations_agree_with_the_evaluator() {
    let seen = Cell::new([0; 2]);
    for_seeds(400, |seed| {
        let mut generator = Generator::with_most_free(seed, 9);
        let (bounds, pre) = (generator.bounds().clone(), generator.narrowing_fact());
        let Some((changed, _)) = generator.free_tuple() else { return };
        let value = match generator.expr(changed.arity()) {
            _ if changed.arity() == 2 && generator.random.chance(25) => changed.transpose(),
            other if generator.random.chance(50) => &changed - other,
            other => other,
        };
        let post =
            if generator.random.chance(40) { generator.naming_formula() } else { generator.first_order_formula() };
        let times = generator.random.between(1, 2);
        note(format_args!("from {pre}\n{times} times {changed} := {value}\nto {post}"));
        let breaks = |first: &Instance| {
            let last = (0..times).try_fold(first.clone(), |mut state, _| {
                let next = Evaluator::new(&state).tuples(&value).unwrap();
                bounds.admit(state.set(&changed, next).unwrap()).then_some(state)
            });
            last.is_some_and(|last| !last.satisfies(&post).unwrap())
        };
        let action = Program::from(Action::new("assign").assign(&changed, &value));
        let program = if times == 1 { action } else { action.clone().then(action) };
        let verdict = Triple::new(&pre, program, &post).check_with(&generator.random.solver(), &bounds, 0).unwrap();
        let starts = brute_force(&pre, &bounds);
        match verdict.counterexample() {
            Some(run) => assert!(starts.contains(run.first()) && breaks(run.first()), "{run}"),
            None => assert!(matches!(verdict, Verdict::Holds(_)) && !starts.iter().any(breaks)),
        }
        let kind = usize::from(verdict.counterexample().is_some());
        seen.set(std::array::from_fn(|other| seen.get()[other] + usize::from(other == kind)));
    });
    assert!(seen.get().iter().all(|&cases| cases > 40), "{seen:?}");
}
