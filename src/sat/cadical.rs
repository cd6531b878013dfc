//! CaDiCaL, compiled into the crate.

use super::{Answer, Backend, Failure, Interrupt, Limits, Literal};

/// A variable in no clause. Assuming it keeps CaDiCaL from first trying its "lucky" assignments,
/// which often put every tuple in the instance.
const SPARE: i32 = 1;

/// CaDiCaL's name for `literal`.
fn number(literal: Literal) -> i32 {
    literal.dimacs().saturating_add(SPARE * literal.dimacs().signum())
}

/// The default back end: CaDiCaL 1.9.5.
#[derive(Default)]
pub struct Cadical {
    solver: cadical::Solver<Watcher>,
    conflicts: u64,
}

#[derive(Default)]
struct Watcher {
    interrupt: Interrupt,
    learnt: u64,
}

impl cadical::Callbacks for Watcher {
    fn terminate(&mut self) -> bool {
        self.interrupt.check().is_err()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    /// CaDiCaL exposes no statistics, but learns one clause for nearly every conflict.
    fn learn(&mut self, _clause: &[i32]) {
        self.learnt += 1;
    }
}

impl Backend for Cadical {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.solver.add_clause(clause.iter().copied().map(number));
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        self.solver.set_callbacks(Some(Watcher { interrupt: limits.interrupt.clone(), learnt: 0 }));
        if let Some(conflicts) = limits.conflicts.and_then(|conflicts| i32::try_from(conflicts).ok()) {
            self.solver.set_limit("conflicts", conflicts).map_err(|error| error.to_string())?;
        }
        let answer = self.solver.solve_with(assumptions.iter().copied().map(number).chain([SPARE]));
        self.conflicts += self.solver.get_callbacks().map_or(0, |watcher| watcher.learnt);
        Ok(match answer {
            Some(true) => Answer::Sat,
            Some(false) => Answer::Unsat,
            None => Answer::Unknown,
        })
    }

    // CaDiCaL aborts the process when asked in the wrong state, hence the checks of its status.
    fn value(&self, literal: Literal) -> bool {
        let variable = number(literal).abs();
        (self.solver.status() == Some(true) && self.solver.value(variable) == Some(true)) == literal.is_positive()
    }

    fn failed(&self, assumption: Literal) -> bool {
        self.solver.status() != Some(false) || self.solver.failed(number(assumption))
    }

    fn conflicts(&self) -> Option<u64> {
        Some(self.conflicts)
    }
}
