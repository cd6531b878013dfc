//! On random problems, and with any optimisations switched off, the solver agrees with brute force.

use std::collections::HashSet;

use relfind::{Evaluator, Formula, Instance, Solver, Technique};

use crate::common::{Generator, Problem, brute_force, for_seeds, note, solver_without};
use crate::instance_of;

/// A random problem, and the techniques to go without.
struct Case {
    seed: u64,
    generator: Generator,
    problem: Problem,
    off: Vec<Technique>,
    is_eager: bool,
}

/// Runs `property` on random cases.
fn for_cases(cases: u32, property: impl Fn(&mut Case)) {
    for_seeds(cases, |seed| {
        let mut generator = Generator::new(seed);
        let problem = generator.problem();
        let off = generator.random.techniques_off();
        let is_eager = generator.random.chance(50);
        property(&mut Case { seed, generator, problem, off, is_eager });
    });
}

impl Case {
    fn solver(&self) -> Solver {
        let solver = solver_without(&self.off);
        if self.is_eager { solver.eager() } else { solver }
    }

    fn expected(&self) -> Vec<Instance> {
        brute_force(&self.problem.formula, &self.problem.bounds)
    }

    fn solve(&self) -> Option<Instance> {
        instance_of(self.solver().solve(&self.problem.formula, &self.problem.bounds).unwrap())
    }

    fn instances(&self) -> Vec<Instance> {
        listed(self.solver().instances(&self.problem.formula, &self.problem.bounds).unwrap())
    }

    fn expect_answer(&self, found: Option<Instance>, expected: &[Instance]) {
        match found {
            Some(instance) => {
                assert!(self.problem.bounds.admit(&instance), "outside the bounds:\n{instance}");
                assert!(expected.contains(&instance), "no instance of the formula:\n{instance}");
                assert_eq!(instance.satisfies(&self.problem.formula), Ok(true), "{instance}");
            }
            None => assert!(expected.is_empty(), "unsatisfiable, and yet this is an instance:\n{}", expected[0]),
        }
    }

    fn expect_witnesses(&self, instance: &Instance) {
        for existential in &self.generator.existentials {
            let mut evaluator = Evaluator::new(instance);
            for variable in &existential.variables {
                let witness =
                    instance.witness(variable).unwrap_or_else(|| panic!("no witness for {variable}:\n{instance}"));
                evaluator.bind(variable, witness).unwrap();
            }
            assert_eq!(evaluator.holds(&existential.requirement), Ok(true), "wrong witnesses:\n{instance}");
        }
    }
}

fn listed(instances: impl Iterator<Item = relfind::Result<Instance>>) -> Vec<Instance> {
    // More than any random problem has, so that an endless enumeration fails instead of hanging.
    instances.take(1 << 14).collect::<Result<_, _>>().unwrap()
}

fn expect_each_once(found: &[Instance], expected: &[Instance]) {
    let mut missing: HashSet<&Instance> = expected.iter().collect();
    for instance in found {
        assert!(missing.remove(instance), "wrong or repeated:\n{instance}");
    }
    if let Some(instance) = expected.iter().find(|instance| missing.contains(instance)) {
        panic!("{} are missing, such as:\n{instance}", missing.len());
    }
}

#[test]
fn solving_gives_the_right_verdict_and_a_true_instance() {
    for_cases(800, |case| {
        let expected = case.expected();
        for off in [case.off.clone(), vec![], vec![case.generator.random.pick(Technique::ALL)], Technique::ALL.to_vec()]
        {
            note(format_args!("now without: {off:?}"));
            case.off = off;
            case.expect_answer(case.solve(), &expected);
        }
    });
}

#[test]
fn the_verdict_is_the_same_without_symmetry_breaking() {
    for_cases(300, |case| {
        let outcome = case.solver().symmetry_breaking(false).solve(&case.problem.formula, &case.problem.bounds);
        case.expect_answer(instance_of(outcome.unwrap()), &case.expected());
    });
}

#[test]
fn witnesses_satisfy_their_declarations_and_bodies() {
    for_cases(1000, |case| {
        if !case.generator.existentials.is_empty() {
            case.solve().iter().for_each(|instance| case.expect_witnesses(instance));
        }
    });
}

#[test]
fn checking_finds_a_counterexample_if_there_is_one() {
    for_cases(300, |case| {
        let (facts, claim) = (case.problem.formula.clone(), case.generator.claim());
        note(format_args!("claim: {claim}"));
        case.problem.formula = Formula::all([&facts, &!&claim]);
        let outcome = case.solver().check(&claim, &facts, &case.problem.bounds);
        case.expect_answer(instance_of(outcome.unwrap()), &case.expected());
    });
}

#[test]
fn enumeration_yields_each_instance_once() {
    for_cases(500, |case| expect_each_once(&case.instances(), &case.expected()));
}

#[test]
fn projected_enumeration_yields_each_value_of_the_chosen_relations_once() {
    for_cases(400, |case| {
        let Problem { formula, bounds } = &case.problem;
        let chosen = &case.generator.random.some_of(50, bounds.relations().cloned());
        note(format_args!("chosen: {chosen:?}"));
        let (found, expected) = (listed(case.solver().instances_of(chosen, formula, bounds).unwrap()), case.expected());
        for instance in &found {
            assert!(bounds.admit(instance) && instance.satisfies(formula) == Ok(true), "no instance:\n{instance}");
        }
        let projected = |instances: &[Instance]| {
            Vec::from_iter(instances.iter().map(|instance| instance.retaining(|relation| chosen.contains(relation))))
        };
        expect_each_once(&projected(&found), &projected(&expected));
    });
}

#[test]
fn counting_gives_the_number_of_instances() {
    for_cases(400, |case| {
        assert_eq!(case.solver().count(&case.problem.formula, &case.problem.bounds), Ok(case.expected().len().into()));
    });
}

#[test]
fn runs_repeat() {
    for_cases(150, |case| {
        // Built anew, so that every node has another address.
        let again = Problem::from_seed(case.seed);
        let answers = |Problem { formula, bounds }: &Problem| {
            let first = instance_of(case.solver().solve(formula, bounds).unwrap());
            let some = listed(case.solver().instances(formula, bounds).unwrap().take(50));
            format!("{first:?}\n{some:?}")
        };
        assert_eq!(answers(&case.problem), answers(&again));
    });
}

#[test]
fn random_problems_trigger_every_technique_that_is_not_switched_off() {
    // Statistics come from solving alone, and these techniques serve enumeration.
    let enumerating = [Technique::Orbits];
    // These have generators of their own, in `laws`, `datatypes` and `sums`.
    let tested_apart = [
        Technique::Tables,
        Technique::Recursion,
        Technique::UnusedCells,
        Technique::CheapFacts,
        Technique::SharedBranches,
        Technique::Diagrams,
        Technique::LinearSearch,
    ];
    let is_due = |technique: &Technique| !enumerating.contains(technique) && !tested_apart.contains(technique);
    let mut idle = Vec::from_iter(Technique::ALL.iter().copied().filter(is_due));
    for seed in 0..1000 {
        let Problem { formula, bounds } = Problem::from_seed(seed);
        let statistics = |solver: Solver| solver.eager().solve_with_statistics(&formula, &bounds).unwrap().1;
        let by_default = statistics(Solver::new());
        for technique in idle.extract_if(.., |technique| by_default.used(*technique)) {
            assert!(!statistics(Solver::new().without(technique)).used(technique), "{technique:?} stays on");
        }
        if idle.is_empty() {
            return;
        }
    }
    panic!("never used: {idle:?}");
}
