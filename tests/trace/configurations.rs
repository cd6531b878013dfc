//! Traces over random bounds, often symmetric, whose orders and witnesses may be fixed or vary.
//! The evaluator judges each state, and the definitions of the operators judge each lasso.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use relfind::trace::{Invariance, Trace, TraceBounds, TransitionSystem};
use relfind::{CoreOptions, Formula, Instance, Relation, Solver};

use crate::common::{Generator, Parts, all_instances, for_seeds, free_tuples, note};

/// The first states of an infinite trace, as positions among all states. They tell any two small lassos apart.
type Run = [usize; 10];

struct Claim {
    syntax: Formula,
    holds: Rc<dyn Fn(&Run) -> bool>,
}

struct Case {
    generator: Generator,
    solver: Solver,
    varying: Vec<Relation>,
    states: Vec<Instance>,
    /// For each state, the first that agrees with it on the relations that do not vary.
    configurations: Vec<usize>,
    most_states: usize,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut generator = Generator::with_most_free(seed, 8);
        let (bounds, mut varying) = (generator.bounds().clone(), Vec::new());
        for relation in generator.random.some_of(60, bounds.relations()) {
            if free_tuples(varying.iter().chain([relation]), &bounds) <= 6 {
                varying.push(relation.clone());
            }
        }
        let (states, most_states) = (all_instances(&bounds), if free_tuples(&varying, &bounds) < 3 { 3 } else { 2 });
        let fixed = Vec::from_iter(states.iter().map(|state| state.retaining(|relation| !varying.contains(relation))));
        let configurations = fixed.iter().map(|own| fixed.iter().position(|other| other == own).unwrap()).collect();
        note(format_args!("varying: {varying:?}, up to {most_states} states"));
        Self { solver: generator.random.solver(), generator, varying, states, configurations, most_states }
    }

    fn bounds(&self) -> TraceBounds {
        TraceBounds::new(self.generator.bounds(), &self.varying, 1..=self.most_states).unwrap()
    }

    fn truths(&self, formula: &Formula) -> Vec<bool> {
        self.states.iter().map(|state| state.satisfies(formula).unwrap()).collect()
    }

    fn position(&self, state: &Instance) -> usize {
        self.states.iter().position(|other| other == state).expect("a state within the bounds")
    }

    fn run(&self, trace: &Trace) -> Run {
        std::array::from_fn(|time| self.position(trace.state(time)))
    }

    /// Each lasso that satisfies `claims`, with its length, the shortest first.
    fn lassos<'a>(&self, claims: impl IntoIterator<Item = &'a Claim> + Clone) -> Vec<(usize, Run)> {
        let (mut paths, mut lassos) = (Vec::from_iter((0..self.states.len()).map(|state| vec![state])), Vec::new());
        for length in 1..=self.most_states {
            if length > 1 {
                let longer =
                    |path: &Vec<usize>| Vec::from_iter(self.alike(path[0]).map(|it| [&path[..], &[it]].concat()));
                paths = paths.iter().flat_map(longer).collect();
            }
            for (path, back) in paths.iter().flat_map(|path| (0..length).map(move |back| (path, back))) {
                let run = std::array::from_fn(|t| path[if t < back { t } else { back + (t - back) % (length - back) }]);
                if claims.clone().into_iter().all(|claim| (claim.holds)(&run)) {
                    lassos.push((length, run));
                }
            }
        }
        lassos
    }

    /// The states with the configuration of this one.
    fn alike(&self, state: usize) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(move |&other| self.configurations[other] == self.configurations[state])
    }

    /// First come facts that narrow by symmetry, and then claims that may need the labellings that those drop.
    fn claims(&mut self) -> (Formula, Vec<Claim>) {
        let (mut claims, count) = (Vec::new(), self.generator.random.between(2, 4));
        for index in 0..count {
            let kinds = [Generator::first_order_formula, Generator::narrowing_fact, Generator::constraint];
            let made = self.generator.optional(|generator| {
                let kind = if index == 0 { Generator::narrowing_fact } else { generator.random.pick(&kinds) };
                (kind(generator), generator.random.below(if index == 0 { 2 } else { 6 }))
            });
            let Some((formula, when)) = made else { continue };
            let truths = self.truths(&formula);
            let (syntax, judge): (_, fn([bool; 10]) -> bool) = match when {
                0 => (formula, |at| at[0]),
                1 => (formula.always(), |at| !at.contains(&false)),
                2 => (formula.after(), |at| at[1]),
                3 => (formula.eventually(), |at| at.contains(&true)),
                4 => (formula.eventually().always(), |at| at[3..].contains(&true)),
                _ => (!&formula & formula.after(), |at| !at[0] && at[1]),
            };
            claims.push(Claim { syntax, holds: Rc::new(move |run| judge(run.map(|state| truths[state]))) });
        }
        if self.generator.random.chance(50) {
            let stays = Formula::all(self.varying.iter().map(|relation| relation.prime().equals(relation)));
            claims.push(Claim { syntax: !stays, holds: Rc::new(|run| run[0] != run[1]) });
        }
        for (index, claim) in claims.iter_mut().enumerate() {
            note(format_args!("claim {index}: {}", claim.syntax));
            claim.syntax = claim.syntax.labelled(index.to_string());
        }
        (Formula::all(claims.iter().map(|claim| &claim.syntax)), claims)
    }
}

#[test]
fn a_shortest_trace_or_a_minimal_core_is_found() {
    let (longer, several) = (Cell::new(0), Cell::new(0));
    for_seeds(300, |seed| {
        let mut case = Case::new(seed);
        let (formula, claims) = case.claims();
        let lassos = case.lassos(&claims);
        let found = case.solver.solve_trace(&formula, &case.bounds()).unwrap().decided().unwrap();
        let core = case.solver.trace_core(&formula, &case.bounds(), CoreOptions::new().minimal(true)).unwrap();
        assert_eq!((found.is_none(), core.is_some()), (lassos.is_empty(), lassos.is_empty()));
        if let Some(trace) = found {
            assert!(
                lassos.contains(&(lassos[0].0, case.run(&trace))) && trace.states().len() == lassos[0].0,
                "{trace}"
            );
            longer.update(|count| count + usize::from(lassos[0].0 > 1));
        }
        if let Some(core) = core {
            let blamed = Vec::from_iter(claims.iter().filter(|claim| core.constraints().contains(&claim.syntax)));
            assert!(core.is_minimal() && case.lassos(blamed.clone()).is_empty(), "{core}");
            for index in 0..blamed.len() {
                assert!(!case.lassos([&blamed[..index], &blamed[index + 1..]].concat()).is_empty(), "{core}");
            }
            several.update(|count| count + usize::from(blamed.len() > 1));
        }
    });
    assert!(longer.get() > 20 && several.get() > 10, "{longer:?} {several:?}");
}

#[test]
fn stepping_reaches_every_configuration_and_every_path_of_one() {
    for_seeds(200, |seed| {
        let mut case = Case::new(seed);
        let (formula, claims) = case.claims();
        let mut runs = BTreeSet::from_iter(case.lassos(&claims).into_iter().map(|(_, run)| run));
        let mut configurations = BTreeSet::from_iter(runs.iter().map(|run| case.configurations[run[0]]));
        let (mut traces, mut given) = (case.solver.traces(&formula, &case.bounds()).unwrap(), Vec::new());
        while let Some(trace) = traces.next_configuration().unwrap() {
            let run = case.run(&trace);
            assert!(runs.remove(&run) && configurations.remove(&case.configurations[run[0]]), "{trace}");
            given.push(trace);
        }
        assert!(configurations.is_empty(), "missing, such as:\n{}", case.states[*configurations.first().unwrap()]);
        let Some(base) = case.generator.random.try_pick(given) else { return };
        let configuration = case.configurations[case.run(&base)[0]];
        runs.retain(|run| case.configurations[run[0]] == configuration);
        for _ in 0..40 {
            let Some(trace) = traces.next_path(&base).unwrap() else { return assert_eq!(runs.len(), 0) };
            assert!(runs.remove(&case.run(&trace)), "{trace}");
        }
    });
}

#[test]
fn an_invariant_is_broken_as_soon_as_a_reachable_state_breaks_it() {
    let (later, proved) = (Cell::new(0), Cell::new(0));
    for_seeds(300, |seed| {
        let mut case = Case::new(seed);
        let generator = &mut case.generator;
        let facts = if generator.random.chance(60) { generator.narrowing_fact() } else { true.into() };
        let invariant =
            if generator.random.chance(40) { generator.naming_formula() } else { generator.first_order_formula() };
        let initial =
            generator.narrowing_fact() & if generator.random.chance(80) { invariant.clone() } else { true.into() };
        let (guard, most) = (generator.first_order_formula(), generator.random.between(1, 4));
        // Where the guard holds, a step adds or takes at most one tuple of each relation.
        let changes = case.varying.iter().map(|it| ((it.prime() - it) + (it - it.prime())).lone());
        let step = &guard & Formula::all(changes);
        note(format_args!("facts: {facts}\ninitial: {initial}\nguard: {guard}\ninvariant: {invariant}"));
        let [allowed, first, open, safe] = [&facts, &initial, &guard, &invariant].map(|formula| case.truths(formula));
        let steps = |from: usize, to: usize| {
            let is_near = |relation| {
                let [old, new] = [from, to].map(|state| case.states[state].tuples(relation).unwrap());
                old.difference(new).unwrap().len() + new.difference(old).unwrap().len() <= 1
            };
            open[from]
                && allowed[to]
                && case.configurations[from] == case.configurations[to]
                && case.varying.iter().all(is_near)
        };
        let mut layer = Vec::from_iter((0..case.states.len()).filter(|&state| allowed[state] && first[state]));
        let (mut reached, mut length) = (BTreeSet::from_iter(layer.clone()), 1);
        while !layer.is_empty() && layer.iter().all(|&state| safe[state]) {
            let onward = layer.iter().flat_map(|&from| case.alike(from).map(move |to| (from, to)));
            layer = onward.filter(|&(from, to)| steps(from, to) && reached.insert(to)).map(|(_, to)| to).collect();
            length += 1;
        }
        let shortest = (!layer.is_empty()).then_some(length);

        let system = TransitionSystem::new(case.generator.bounds(), &case.varying, &initial, step).unwrap();
        match case.solver.prove_invariant(&invariant, &system.assuming(&facts), most).unwrap() {
            Invariance::Broken(run) => {
                let run = Vec::from_iter(run.iter().map(|state| case.position(state)));
                assert!(Some(run.len()) == shortest && allowed[run[0]] && first[run[0]] && !safe[run[run.len() - 1]]);
                assert!(run.windows(2).all(|pair| steps(pair[0], pair[1])));
                later.update(|count| count + usize::from(run.len() > 1));
            }
            Invariance::HoldsFor(length) => assert!(length == most && shortest.is_none_or(|length| length > most)),
            Invariance::HoldsAlways(proof) => {
                assert_eq!(shortest, None, "{proof:?}");
                proved.update(|count| count + 1);
            }
            Invariance::Stopped(reason) => panic!("{reason}"),
        }
    });
    assert!(later.get() > 10 && proved.get() > 30, "{later:?} {proved:?}");
}
