//! An export means what its problem means, and only a true model is read back.

use std::cell::RefCell;
use std::collections::HashSet;

use relfind::dimacs::{Export, Fate, Symmetry};
use relfind::sat::{Answer, Backend, Limits, Literal};
use relfind::{Bounds, Cancel, Error, Evaluator, Expr, Instance, Misuse, Outcome, Relation, Solver, Stop, Universe};

use crate::Builtin;
use crate::common::structures::SIMPLE_GRAPHS;
use crate::common::{Generator, Problem, brute_force, for_seeds};

fn export(problem: &Problem, symmetry: Symmetry) -> Export {
    Solver::new().verify(false).dimacs(&problem.formula, &problem.bounds, symmetry).unwrap()
}

fn text_of(export: &Export) -> String {
    let mut bytes = Vec::new();
    export.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn is_subset(found: &[Instance], expected: &[Instance]) -> bool {
    let expected: HashSet<&Instance> = expected.iter().collect();
    found.iter().all(|instance| expected.contains(instance))
}

/// Solves the written file for each value of the tuples' variables, and reads each model back.
fn projected_models(export: &Export) -> Vec<Instance> {
    let (mut backend, text) = (Builtin::default(), text_of(export));
    for line in text.lines().filter(|line| !line.starts_with(['c', 'p'])) {
        backend.add_clause(&Vec::from_iter(line.split(' ').filter_map(|n| Literal::from_dimacs(n.parse().unwrap()))));
    }
    let mut instances = Vec::new();
    while backend.solve(&[], &Limits::default()).unwrap() == Answer::Sat {
        let variables = (1..=export.variables() as i32).filter_map(Literal::from_dimacs);
        let model = Vec::from_iter(variables.map(|literal| if backend.value(literal) { literal } else { !literal }));
        let values = String::from_iter(model.iter().map(|literal| format!("{} ", literal.dimacs())));
        let outcome = export.read_outcome(format!("s SATISFIABLE\nv {values}0\n").as_bytes());
        let instance = outcome.unwrap().decided().unwrap().unwrap();
        for entry in export.entries() {
            assert_eq!(instance.tuples(&entry.relation).unwrap().contains(&entry.tuple), backend.value(entry.literal));
        }
        backend.add_clause(&Vec::from_iter(model[..export.entries().count()].iter().map(|&literal| !literal)));
        instances.push(instance);
    }
    instances
}

/// `s` must hold `a`, `b` or `c`, and not `d`. `t` is unconstrained.
fn small() -> relfind::Result<Problem> {
    let (s, t, universe) = (Relation::unary("s"), Relation::unary("t"), Universe::new(["a", "b", "c", "d"])?);
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&s, universe.all(1)?)?.between(&t, universe.set(["a"])?, universe.set(["a", "b"])?)?;
    let has = |atom| Expr::atom(atom).is_in(&s);
    Ok(Problem { formula: has("a") & (has("b") | has("c")) & !has("d"), bounds })
}

#[test]
fn without_the_predicate_the_projected_models_are_the_instances() {
    let fates = RefCell::new(Vec::new());
    for_seeds(200, |seed| {
        let mut generator = Generator::with_most_free(seed, 9);
        let problem = generator.problem();
        let export = generator.random.solver().dimacs(&problem.formula, &problem.bounds, Symmetry::Kept).unwrap();
        let (found, expected) = (projected_models(&export), brute_force(&problem.formula, &problem.bounds));
        assert_eq!(found.len(), expected.len(), "{problem}");
        assert!(is_subset(&found, &expected), "{problem}");
        for entry in export.entries() {
            let holders = found.iter().filter(|one| one.tuples(&entry.relation).unwrap().contains(&entry.tuple));
            match entry.fate {
                Fate::Fixed(present) => assert_eq!(holders.count(), found.len() * usize::from(present), "{problem}"),
                Fate::Free => assert_eq!(holders.count() * 2, found.len(), "{problem}"),
                fate => assert_eq!(fate, Fate::Mapped),
            }
            fates.borrow_mut().push(entry.fate);
        }
        for (instance, existential) in found.iter().flat_map(|one| generator.existentials.iter().map(move |e| (one, e)))
        {
            let mut evaluator = Evaluator::new(instance);
            for variable in &existential.variables {
                evaluator.bind(variable, instance.witness(variable).unwrap()).unwrap();
            }
            assert_eq!(evaluator.holds(&existential.requirement), Ok(true), "{problem}");
        }
    });
    let all = [Fate::Mapped, Fate::Free, Fate::Fixed(true), Fate::Fixed(false)];
    assert!(std::env::var_os("RELFIND_SEED").is_some() || all.iter().all(|fate| fates.borrow().contains(fate)));
}

#[test]
fn the_predicate_keeps_the_verdict() {
    for_seeds(300, |seed| {
        let mut generator = Generator::with_most_free(seed, 9);
        let (problem, solver) = (generator.problem(), generator.random.solver());
        let found = projected_models(&solver.dimacs(&problem.formula, &problem.bounds, Symmetry::Broken).unwrap());
        let expected = brute_force(&problem.formula, &problem.bounds);
        assert_eq!(found.is_empty(), expected.is_empty(), "{problem}");
        assert!(is_subset(&found, &expected), "{problem}");
    });
}

#[test]
fn only_the_export_without_the_predicate_is_offered_for_counting() {
    let (graphs, _) = SIMPLE_GRAPHS.on(4).unwrap();
    let (kept, broken) = (export(&graphs, Symmetry::Kept), export(&graphs, Symmetry::Broken));
    assert_eq!(projected_models(&kept).len(), 64);
    assert!((11..64).contains(&projected_models(&broken).len()));
    assert!(text_of(&kept).contains("c p show") && !text_of(&broken).contains("c p show"));
    assert_eq!(text_of(&broken), text_of(&export(&SIMPLE_GRAPHS.on(4).unwrap().0, Symmetry::Broken)));
}

#[test]
fn comments_give_each_optional_tuple_a_fate() {
    let text = text_of(&export(&small().unwrap(), Symmetry::Kept));
    let map = "c symmetry kept\nc tuple 1 present \"s\" \"a\"\nc tuple 2 mapped \"s\" \"b\"\n\
        c tuple 3 mapped \"s\" \"c\"\nc tuple 4 absent \"s\" \"d\"\nc tuple 5 free \"t\" \"b\"\np cnf 5 ";
    assert!(text.starts_with(map) && text.contains("\nc p show 1 2 3 4 5 0\n"), "{text}");
}

#[test]
fn names_stay_text() {
    let (relation, universe) = (Relation::unary("r\n0\r\np cnf 0 0"), Universe::new(["é \"\\\u{2028}\0"]).unwrap());
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&relation, universe.all(1).unwrap()).unwrap();
    let text = text_of(&export(&Problem { formula: relation.some(), bounds }, Symmetry::Kept));
    assert_eq!(text.lines().nth(1), Some(r#"c tuple 1 present "r\n0\r\np cnf 0 0" "é \"\\\u{2028}\0""#));
}

#[test]
fn saved_output_reads_like_clean_output() {
    let export = export(&small().unwrap(), Symmetry::Kept);
    let read = |text: &str| export.read_outcome(text.as_bytes());
    let clean = read("s SATISFIABLE\nv 1 2 -3 -4 -5 0\n");
    assert_eq!(clean.as_ref().unwrap().to_string(), "satisfiable\ns = {a, b}\nt = {a}");
    for text in [
        "\u{feff}s SATISFIABLE\r\n\r\nv 1 2\r\nv -3 -4 -5 0\r\n",
        "c old line ends\rs SATISFIABLE\rv 1 2 -3 -4 -5 0\r",
        "  s\tSATISFIABLE \n v  2\t1 0",
    ] {
        assert_eq!(read(text), clean, "{text:?}");
    }
    assert_eq!(read("s UNSATISFIABLE"), Ok(Outcome::Unsat));
    assert!(matches!(read("s UNKNOWN"), Ok(Outcome::Stopped(Stop::Backend(_)))));
    let wide = String::from_iter("s UNSATISFIABLE".chars().flat_map(|c| [c, '\0']));
    for (text, cause) in [("", "no status"), ("s SATISFIABLE\nv 1 0", "falsifies clause"), (&wide, "UTF-16")] {
        assert!(
            matches!(read(text), Err(Error::Usage(Misuse::SolverOutput { fault })) if fault.contains(cause)),
            "{text:?}"
        );
    }
}

#[test]
fn an_export_obeys_the_solver_limits() {
    let ((Problem { formula, bounds }, _), cancel) = (SIMPLE_GRAPHS.on(50).unwrap(), Cancel::new());
    cancel.cancel();
    let error = |solver: Solver| solver.dimacs(&formula, &bounds, Symmetry::Kept).unwrap_err();
    assert_eq!(error(Solver::new().cancel_with(&cancel)), Error::Stopped(Stop::Cancelled));
    assert!(matches!(error(Solver::new().memory_budget(1000)), Error::TooLarge { .. }));
}

#[cfg(feature = "external")]
#[test]
fn cadical_reads_the_file_and_its_output_is_read_back() {
    if !crate::programs::is_installed("cadical") {
        return;
    }
    for_seeds(40, |seed| {
        let (problem, file) = (Problem::from_seed(seed), tempfile::NamedTempFile::new().unwrap());
        let export = export(&problem, if seed % 2 == 0 { Symmetry::Kept } else { Symmetry::Broken });
        export.write(&file).unwrap();
        let output = std::process::Command::new("cadical").arg(file.path()).output().unwrap();
        let expected = brute_force(&problem.formula, &problem.bounds);
        let found = export.read_outcome(&output.stdout[..]).unwrap().decided().unwrap();
        assert!(found.map_or(expected.is_empty(), |instance| expected.contains(&instance)), "{problem}");
    });
}
