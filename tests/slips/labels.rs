//! A label is reported however its formula is asserted.

use std::collections::BTreeSet;

use relfind::trace::{TraceBounds, TransitionSystem};
use relfind::{CoreOptions, Formula, Relation, Result, Solver};

use crate::common::{Generator, brute_force, for_seeds};
use crate::free;

/// Ways to say that `a` and `b` hold, each with its label.
fn spellings(a: &Formula, b: &Formula) -> [Formula; 6] {
    let (yes, no) = (|it: &Formula, label| it.labelled(label), |it: &Formula, label| (!it).labelled(label));
    [
        yes(a, "a") & yes(b, "b"),
        yes(a, "a") & !no(b, "b"),
        !(no(a, "a") | no(b, "b")),
        !yes(a, "a").implies(no(b, "b")),
        !!(yes(a, "a") & !!yes(b, "b")),
        !(!yes(a, "a") | Formula::any([no(b, "b"), false.into()])),
    ]
}

#[test]
fn a_minimal_core_has_the_labels_that_it_needs_under_any_techniques() {
    for_seeds(120, |seed| {
        let mut generator = Generator::new(seed);
        let (a, b) = (generator.first_order_formula(), generator.first_order_formula());
        let b = if generator.random.chance(50) { b & !&a } else { b };
        let (solver, bounds) = (generator.random.solver(), generator.bounds());
        let fails = |formula: &Formula| brute_force(formula, bounds).is_empty();
        let expected: &[&[&str]] = match (fails(&a), fails(&b)) {
            (true, true) => &[&["a"], &["b"]],
            (true, false) => &[&["a"]],
            (false, true) => &[&["b"]],
            (false, false) if fails(&(&a & &b)) => &[&["a", "b"]],
            (false, false) => return,
        };
        for formula in spellings(&a, &b) {
            let diagnosis = solver.diagnose(&formula, bounds, CoreOptions::new().minimal(true)).unwrap();
            let core = diagnosis.core().unwrap();
            assert!(expected.contains(&&Vec::from_iter(core.labels())[..]), "{core}");
            assert!(core.constraints().iter().all(|constraint| formula.constraints().contains(constraint)));
        }
    });
}

#[test]
fn statistics_explanations_and_trace_cores_have_every_label() -> Result<()> {
    let (set, solver) = (Relation::unary("set"), Solver::new());
    let bounds = free(3, &[&set]);
    for formula in spellings(&set.some(), &set.lone()) {
        let (outcome, statistics) = solver.solve_with_statistics(&formula, &bounds)?;
        assert_eq!(BTreeSet::from_iter(statistics.clauses_by_label.iter().map(|entry| &*entry.0)), ["a", "b"].into());
        let instance = outcome.decided()?.unwrap();
        let member = instance.tuples(&set)?.iter().next().unwrap();
        let reason = solver.explore(&formula, &bounds).why(&instance, &set, member)?.next().unwrap()?;
        assert_eq!(reason.labels, ["a"]);
        assert!(reason.to_string().contains("\"a\""), "{reason}");
    }
    let traces = TraceBounds::new(&bounds, [&set], 1..=2)?;
    for formula in spellings(&set.some().always(), &set.no().eventually()) {
        for formula in [formula.always(), formula] {
            let core = solver.trace_core(formula, &traces, CoreOptions::new())?.unwrap();
            assert_eq!(Vec::from_iter(core.labels()), ["a", "b"]);
        }
    }
    Ok(())
}

#[test]
fn a_labelled_negation_of_an_initial_state_binds_no_later_one() -> Result<()> {
    let set = Relation::unary("set");
    let initial = !(set.some().labelled("taken") | false);
    let system = TransitionSystem::new(&free(1, &[&set]), [&set], initial, true)?;
    assert!(Solver::new().prove_invariant(set.no(), &system, 3)?.is_sat());
    Ok(())
}

#[test]
fn a_core_prints_a_denial_and_lists_inner_labels() -> Result<()> {
    let set = Relation::unary("set");
    let (bounds, options) = (free(2, &[&set]), CoreOptions::new().minimal(true));
    let (axiom, goal) = (set.one().labelled("axiom"), set.some().labelled("goal"));
    let denied = Solver::new().diagnose(&axiom & !&goal, &bounds, options)?;
    assert_eq!(denied.core().unwrap().to_string(), "minimal core:\n  axiom\n  not: goal");
    let both = Solver::new().diagnose(axiom & !(goal & set.lone().labelled("other")), &bounds, options)?;
    assert_eq!(Vec::from_iter(both.core().unwrap().labels()), ["axiom", "goal", "other"]);
    assert_eq!((!(set.some() | set.lone())).constraints().len(), 1);
    Ok(())
}
