//! Any text is read or refused. What is read can be written and read again, and has one verdict
//! with every optimisation, with none, and after that round trip.
#![no_main]

use std::time::Duration;

use relfind::kodkodi::{self, Problem};
use relfind::{Error, Outcome, Solver, Technique};

/// Whether there is an instance, where that is found out within small limits.
fn verdict(solver: &Solver, problem: &Problem) -> Option<bool> {
    match solver.solve(&problem.formula, &problem.bounds) {
        Err(fault @ (Error::Unsound(_) | Error::Operands { .. } | Error::UnboundRelation { .. })) => panic!("{fault}"),
        Ok(Outcome::Stopped(_)) | Err(_) => None,
        Ok(outcome) => Some(outcome.is_sat()),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for problem in kodkodi::read(text).flatten().filter(|problem| problem.bounds.universe().size() <= 200) {
        let written = kodkodi::write(&problem).expect("what was read can be written");
        let again = kodkodi::read(&written).next().expect("one problem").expect("what was written can be read");
        // The evaluator has no deadline, so it confirms only what is small.
        let tuned = Solver::new().timeout(Duration::from_millis(50)).memory_budget(16 << 20);
        let tuned = tuned.verify(problem.bounds.universe().size() <= 6);
        let plain = Technique::ALL.iter().copied().fold(tuned.clone(), Solver::without);
        let verdicts = [verdict(&tuned, &problem), verdict(&plain, &problem), verdict(&tuned, &again)];
        assert!(!(verdicts.contains(&Some(true)) && verdicts.contains(&Some(false))), "{verdicts:?}");
    }
});
