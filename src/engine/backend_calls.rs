//! Calls to a SAT back end, which stop when interrupted and say why they have no answer.

use super::Verdict;
use crate::control::Interrupt;
use crate::control::error::{Error, Result, Stop};
use crate::sat::{Answer, Backend, Limits, Literal};
use crate::translate::circuit::Clauses;

/// Gives `clauses`, from `*given` on, to a back end, as long as nothing interrupts.
pub(crate) fn load(
    backend: &mut dyn Backend,
    clauses: &Clauses<Literal>,
    given: &mut usize,
    interrupt: &Interrupt,
) -> Result<()> {
    const BETWEEN_POLLS: usize = 4096;
    while *given < clauses.len() {
        interrupt.check()?;
        let end = clauses.len().min(*given + BETWEEN_POLLS);
        (*given..end).for_each(|index| backend.add_clause(clauses.get(index)));
        *given = end;
    }
    Ok(())
}

/// Runs a back end, and turns anything but an answer into the reason for it.
pub(crate) fn run(backend: &mut dyn Backend, assumptions: &[Literal], limits: &Limits) -> Result<Verdict> {
    limits.interrupt.check()?;
    match backend.solve(assumptions, limits).map_err(|failure| Stop::Backend(failure.to_string()))? {
        Answer::Sat => Ok(Verdict::Sat),
        Answer::Unsat => Ok(Verdict::Unsat),
        Answer::Unknown => Err(Error::Stopped(match (limits.interrupt.reason(), limits.conflicts) {
            (Some(reason), _) => reason,
            (None, Some(_)) => Stop::Conflicts,
            (None, None) => Stop::Backend("it gave up".into()),
        })),
    }
}
