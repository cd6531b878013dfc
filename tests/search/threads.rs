//! Hard calls that are split among threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use relfind::sat::{Batsat, Cadical};
use relfind::{Cancel, CoreOptions, Outcome, Result, Solver, Stop, Technique};

use crate::common::{Problem, brute_force, for_seeds};
use crate::fixtures::pigeons;

#[test]
fn threads_agree_with_brute_force() {
    for_seeds(150, |seed| {
        let (Problem { formula, bounds }, solver) =
            (Problem::from_seed(seed), Solver::new().eager().threads(2 + seed as usize % 3));
        let (found, expected) =
            (solver.solve(&formula, &bounds).unwrap().decided().unwrap(), brute_force(&formula, &bounds));
        assert!(found.map_or(expected.is_empty(), |instance| expected.contains(&instance)));
        assert_eq!(solver.count(&formula, &bounds).unwrap(), expected.len().into());
    });
}

#[test]
fn cubes_cover_a_refutation_its_core_and_the_instances_beside_it() -> Result<()> {
    let (problem, made) = (pigeons(6), Arc::new(AtomicUsize::new(0)));
    let (formula, counter) = (&problem.formula & problem.nest.some().labelled("idle"), made.clone());
    let cadical = Solver::new().backend(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        Cadical::default()
    });
    for solver in [cadical, Solver::new().backend(Batsat::default)] {
        let solver = solver.symmetry_breaking(false).without(Technique::SmallScopes).eager().threads(4);
        let diagnosis = solver.diagnose(&formula, &problem.bounds, CoreOptions::new().minimal(true))?;
        assert_eq!(Vec::from_iter(diagnosis.core().expect("a pigeon is left over").labels()), ["housed", "alone"]);
        let stopped = solver.conflict_budget(20).solve(&formula, &problem.bounds)?;
        assert_eq!(stopped, Outcome::Stopped(Stop::Conflicts));
    }
    assert!(made.load(Ordering::Relaxed) >= 8, "each of the two questions has a back end for each thread");
    Ok(())
}

#[test]
fn a_cancelled_team_is_a_stop() {
    let (Problem { formula, bounds }, cancel) = (Problem::from_seed(1), Cancel::new());
    cancel.cancel();
    assert_eq!(
        Solver::new().threads(2).cancel_with(&cancel).solve(formula, &bounds),
        Ok(Outcome::Stopped(Stop::Cancelled))
    );
}
