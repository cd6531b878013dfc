//! A core is unsatisfiable alone, and a minimal one needs all that it names.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use relfind::{
    Blame, Bounds, Core, CoreOptions, Diagnosis, Error, Expr, Formula, Relation, Search, Solver, Stop, Technique,
};

use crate::common::{Generator, Parts, Problem, Random, all_instances, for_seeds, solver_without};
use crate::fixtures::{free, pigeons, plain_solver};

fn minimal() -> CoreOptions {
    CoreOptions::new().minimal(true)
}

fn core_of(formula: impl Into<Formula>, bounds: &Bounds, options: CoreOptions) -> Core {
    Solver::new().diagnose(formula, bounds, options).unwrap().core().expect("unsatisfiable").clone()
}

/// Mostly constraints that can each hold, so that conflicts take several.
fn random_problem(generator: &mut Generator) -> Problem {
    let bounds = generator.bounds().clone();
    let (mut parts, mut kinds) = (Vec::new(), vec![Generator::formula, Generator::fact, Generator::narrowing_fact]);
    if generator.random.chance(30) {
        kinds.push(Generator::naming_formula);
    }
    for index in 0..generator.random.between(3, 10) {
        let Some(part) = generator.optional(|generator| generator.random.pick(&kinds)(generator)) else { continue };
        if generator.random.chance(5) || is_sat([&part], &bounds) {
            parts.push(if generator.random.chance(70) { part.labelled(format!("c{index}")) } else { part });
        }
    }
    Problem { formula: Formula::all(parts), bounds }
}

/// Some have a back end that does not say which assumptions failed.
pub fn random_solver(random: &mut Random) -> Solver {
    if !random.chance(20) {
        return random.solver();
    }
    let solver = if random.chance(50) { plain_solver(|| None).eager() } else { plain_solver(|| None) };
    random.techniques_off().into_iter().fold(solver.verify(false), Solver::without)
}

/// For bounds too wide for brute force.
fn is_sat<'a>(constraints: impl IntoIterator<Item = &'a Formula>, bounds: &Bounds) -> bool {
    solver_without(Technique::ALL).solve(Formula::all(constraints), bounds).unwrap().decided().unwrap().is_some()
}

pub fn without<T>(items: &[T], index: usize) -> impl Iterator<Item = &T> + Clone {
    items[..index].iter().chain(&items[index + 1..])
}

/// `bounds` with all lifted but those `named`.
fn keeping<'a>(bounds: &Bounds, named: impl Iterator<Item = &'a Blame> + Clone) -> Bounds {
    let (mut kept, universe) = (bounds.clone(), bounds.universe());
    for relation in bounds.relations() {
        let pick = |blame, own: Option<&relfind::TupleSet>, lifted| {
            own.filter(|_| named.clone().any(|it| *it == blame)).cloned().unwrap_or(lifted)
        };
        let lower =
            pick(Blame::Lower(relation.clone()), bounds.lower(relation), universe.none(relation.arity()).unwrap());
        let upper =
            pick(Blame::Upper(relation.clone()), bounds.upper(relation), universe.all(relation.arity()).unwrap());
        kept.between(relation, lower, upper).unwrap();
    }
    kept
}

#[test]
fn random_cores_agree_with_brute_force() {
    let several = Cell::new(0);
    for_seeds(1500, |seed| {
        let mut generator = Generator::with_most_free(seed, 9);
        let (problem, solver) = (random_problem(&mut generator), random_solver(&mut generator.random));
        let (instances, wants_minimal) = (all_instances(&problem.bounds), generator.random.chance(70));
        let can_hold = |formula: Formula| instances.iter().any(|instance| instance.satisfies(&formula).unwrap());
        match solver.diagnose(&problem.formula, &problem.bounds, CoreOptions::new().minimal(wants_minimal)).unwrap() {
            Diagnosis::Sat(found) => {
                assert!(problem.bounds.admit(&found) && found.satisfies(&problem.formula).unwrap())
            }
            Diagnosis::Unsat(core) => {
                let (parts, mut own) = (core.constraints(), problem.formula.constraints().into_iter());
                assert!(parts.iter().all(|part| own.any(|it| it == *part)), "{core}\n{problem}");
                assert!(!can_hold(Formula::all(parts)), "{core}\n{problem}");
                assert_eq!((core.is_minimal(), core.bounds()), (wants_minimal, None));
                for index in (0..parts.len()).filter(|_| wants_minimal) {
                    assert!(can_hold(Formula::all(without(parts, index))), "{core}\n{problem}");
                }
                several.set(several.get() + usize::from(wants_minimal && parts.len() > 1));
            }
            Diagnosis::Stopped(stop) => panic!("{stop}"),
        }
    });
    assert!(several.get() >= 10, "only {} minimal cores had several constraints", several.get());
}

#[test]
fn random_cores_need_just_the_bounds_that_they_name() {
    let (blaming, contradictory) = (Cell::new(0), Cell::new(0));
    for_seeds(150, |seed| {
        let mut generator = Generator::new(seed);
        if generator.bounds().universe().size() > 4 {
            return;
        }
        let (problem, solver) = (random_problem(&mut generator), random_solver(&mut generator.random));
        let diagnosis = solver.diagnose(&problem.formula, &problem.bounds, minimal().bounds(true)).unwrap();
        let Some(core) = diagnosis.core() else { return assert!(is_sat([&problem.formula], &problem.bounds)) };
        let named = Vec::from_iter(core.bounds().unwrap().iter().filter(|&it| *it != Blame::Universe).cloned());
        let (parts, kept) = (core.constraints(), keeping(&problem.bounds, named.iter()));
        assert!(core.is_minimal() && !is_sat(parts, &kept), "{core}\n{problem}");
        assert!((0..parts.len()).all(|index| is_sat(without(parts, index), &kept)), "{core}\n{problem}");
        for index in 0..named.len() {
            assert!(is_sat(parts, &keeping(&problem.bounds, without(&named, index))), "{core}\n{problem}");
        }
        assert_eq!(named.is_empty(), !is_sat([&problem.formula], &keeping(&problem.bounds, [].iter())));
        let tally = if named.is_empty() { &contradictory } else { &blaming };
        tally.set(tally.get() + 1);
    });
    assert!(blaming.get() >= 5 && contradictory.get() >= 5, "{blaming:?} {contradictory:?}");
}

#[test]
fn folding_alone_gives_the_right_core() {
    let (s, empty) = (Relation::unary("s"), Relation::unary("empty"));
    let mut bounds = free(2, &[&s]);
    bounds.exactly(&empty, bounds.universe().none(1).unwrap()).unwrap();
    let solver = plain_solver(|| panic!("no SAT call is needed"));
    for culprit in [empty.some(), Formula::from(false)] {
        let formula = s.some() & empty.no() & &culprit & s.lone();
        let first = solver.diagnose(&formula, &bounds, CoreOptions::new()).unwrap();
        assert_eq!(first.core().unwrap().constraints(), core_of(formula, &bounds, minimal()).constraints());
        assert_eq!(first.core().unwrap().constraints(), [culprit]);
    }
    assert!(matches!(Solver::new().diagnose(true, &bounds, minimal()), Ok(Diagnosis::Sat(_))));
}

#[test]
fn a_small_scope_differs_from_a_contradiction() {
    let mut problem = pigeons(3);
    // The bound of `nest` would do in place of that of `Hole`.
    problem.bounds.at_most(&problem.nest, problem.bounds.universe().all(2).unwrap()).unwrap();
    let core = core_of(&problem.formula, &problem.bounds, minimal().bounds(true));
    let text = "minimal core:\n  housed\n  alone\ngiven:\n  the lower bound of Pigeon\n  the upper bound of Hole";
    assert_eq!(core.to_string(), text);

    let formula = &problem.formula & problem.hole.one() & problem.hole.no().labelled("no holes");
    let core = core_of(formula, &problem.bounds, minimal().bounds(true));
    assert_eq!(core.to_string(), "minimal core:\n  `one Hole`\n  no holes\nwhatever the bounds of the relations");

    let core = core_of(problem.pigeon.count().ge(9), &problem.bounds, minimal().bounds(true));
    assert_eq!(core.bounds(), Some(&[Blame::Universe][..]));
}

#[test]
fn a_bound_too_large_to_lift_is_named_without_proof() {
    let (wide, s) = (Relation::nary("wide", 8), Relation::unary("s"));
    let mut bounds = free(1000, &[&s]);
    bounds.at_most(&wide, bounds.universe().tuples(8, [[0_usize; 8]]).unwrap()).unwrap();
    let core = core_of(s.some() & !wide.lone(), &bounds, minimal().bounds(true));
    assert_eq!((core.bounds(), core.is_minimal()), (Some(&[Blame::Upper(wide.clone())][..]), false));
    let core = core_of(!wide.lone() & s.some() & s.no(), &bounds, minimal().bounds(true));
    assert_eq!((core.bounds(), core.is_minimal(), core.constraints().len()), (Some(&[][..]), true, 2));
}

#[test]
fn a_translation_too_large_when_lifted_keeps_the_first_core() {
    let r = Relation::binary("r");
    let mut bounds = free(200, &[]);
    bounds.at_most(&r, bounds.universe().pairs([(0_usize, 1_usize)]).unwrap()).unwrap();
    let formula = r.join(&r).join(&r).equals(&r) & r.some();
    let diagnosis = Solver::new().memory_budget(1 << 22).diagnose(formula, &bounds, minimal().bounds(true)).unwrap();
    let core = diagnosis.core().unwrap();
    assert_eq!((core.bounds(), core.is_minimal()), (Some(&[Blame::Upper(r)][..]), false));
}

#[test]
fn a_stop_at_any_call_leaves_a_true_core() {
    let problem = pigeons(2);
    let formula = problem.pigeon.some() & &problem.formula;
    for allowed in 0.. {
        let calls = Arc::new(AtomicUsize::new(0));
        let solver =
            plain_solver(move || (calls.fetch_add(1, Ordering::Relaxed) >= allowed).then(|| Err("gone".into())));
        let diagnosis = solver.diagnose(&formula, &problem.bounds, minimal().bounds(true)).unwrap();
        let stop = Stop::Backend("gone".into());
        let Some(core) = diagnosis.core() else {
            assert_eq!((allowed, diagnosis), (0, Diagnosis::Stopped(stop)));
            continue;
        };
        assert!(!is_sat(core.constraints(), &keeping(&problem.bounds, core.bounds().unwrap().iter())), "{core}");
        if core.is_minimal() {
            return assert!(allowed > 3 && core.stopped().is_none());
        }
        assert_eq!(core.stopped(), Some(&stop));
    }
}

#[test]
fn a_small_core_among_many_constraints_takes_few_calls() {
    let s = Relation::unary("s");
    let has = |atom: usize| Expr::atom(atom).is_in(&s);
    let formula = Formula::all((0..500).map(has)) & !(has(123) & has(321)) & Formula::all((500..1000).map(has));
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let solver = plain_solver(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        None
    });
    assert_eq!(solver.diagnose(formula, &free(1000, &[&s]), minimal()).unwrap().core().unwrap().constraints().len(), 3);
    assert!(calls.load(Ordering::Relaxed) < 100, "{calls:?}");
}

#[test]
fn a_live_search_takes_its_constraints_for_granted() {
    let (a, b) = (Relation::unary("a"), Relation::unary("b"));
    let mut search = Search::new(&free(3, &[&a, &b]));
    search.add(a.is_in(&b)).unwrap();
    let question = a.some().labelled("some a") & b.lone().labelled("lone b") & b.no().labelled("no b");
    let diagnosis = search.diagnose(&question, minimal()).unwrap();
    assert_eq!(Vec::from_iter(diagnosis.core().unwrap().labels()), ["some a", "no b"]);
    assert_eq!(search.instance(), None);
    assert!(matches!(search.diagnose(&question, minimal().bounds(true)), Err(Error::Usage(_))));
    assert!(search.solve().unwrap().is_sat());
    search.add(a.some() & b.no()).unwrap();
    assert_eq!(search.diagnose(&question, minimal()).unwrap().to_string(), "unsatisfiable\nminimal core: empty");
}
