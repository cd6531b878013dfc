//! CaDiCaL, compiled into the crate.
//!
//! On many clauses it goes a second or more without polling, and takes as long to be freed. So a large
//! one loads and solves on a thread that a stopped caller can leave, and is freed on another.

use super::{Answer, Backend, Failure, Interrupt, Limits, Literal};
use crate::control::aside::Aside;
use crate::control::{Account, Cancel, Pulse};

/// A variable in no clause. Assuming it keeps CaDiCaL from first trying its "lucky" assignments,
/// which often put every tuple in the instance.
const SPARE: i32 = 1;

/// With fewer literals than this, no step of CaDiCaL's takes more than some tens of milliseconds.
const LARGE: u64 = 200_000;

/// CaDiCaL's name for `literal`.
fn number(literal: Literal) -> i32 {
    literal.dimacs().saturating_add(SPARE * literal.dimacs().signum())
}

/// The default back end: CaDiCaL 1.9.5.
#[derive(Default)]
pub struct Cadical {
    /// Missing before the first call, and while a call that was left has it.
    core: Option<Core>,
    left: Option<Aside<(Core, Result<Answer, Failure>)>>,
    /// The clauses added since the last call, each ended by 0.
    added: Vec<i32>,
    /// The literals of all clauses so far.
    literals: u64,
    conflicts: u64,
    /// That of the job which last used it.
    account: Option<Account>,
}

#[derive(Default)]
struct Core {
    solver: cadical::Solver<Watcher>,
    /// The clauses that the solver does not have yet, each ended by 0.
    backlog: Vec<i32>,
    conflicts: u64,
}

#[derive(Default)]
struct Watcher {
    interrupt: Interrupt,
    learnt: u64,
    longest_lesson: usize,
    lessons: Vec<Vec<Literal>>,
}

impl cadical::Callbacks for Watcher {
    fn terminate(&mut self) -> bool {
        self.interrupt.check().is_err()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    /// CaDiCaL exposes no statistics, but learns one clause for nearly every conflict.
    fn learn(&mut self, clause: &[i32]) {
        self.learnt += 1;
        if (1..=self.longest_lesson).contains(&clause.len()) {
            let literals = clause.iter().map(|&number| Literal::from_dimacs(number - SPARE * number.signum()));
            self.lessons.extend(literals.collect::<Option<_>>());
        }
    }
}

impl Core {
    fn solve(&mut self, assumptions: &[Literal], limits: Limits) -> Result<Answer, Failure> {
        let (backlog, mut loaded) = (std::mem::take(&mut self.backlog), 0);
        let mut pulse = Pulse::new(limits.interrupt);
        // Tables that grow by themselves double, and so take up to twice the memory.
        self.solver.reserve(backlog.iter().map(|number| number.abs()).fold(SPARE, i32::max));
        for clause in backlog.split_inclusive(|&number| number == 0) {
            if pulse.beat(clause.len()).is_err() {
                self.backlog = backlog[loaded..].to_vec();
                return Ok(Answer::Unknown);
            }
            self.solver.add_clause(clause[..clause.len() - 1].iter().copied());
            loaded += clause.len();
        }
        drop(backlog);
        let (interrupt, longest_lesson) = (pulse.interrupt, limits.longest_lesson);
        self.solver.set_callbacks(Some(Watcher { interrupt, longest_lesson, ..Watcher::default() }));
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
}

impl Cadical {
    /// What it has learnt counts too.
    fn is_large(&self) -> bool {
        self.literals + self.conflicts > LARGE
    }

    /// The solver, if its last call ended in this `status`. It aborts the process when asked in another.
    fn after(&self, status: bool) -> Option<&cadical::Solver<Watcher>> {
        self.core.as_ref().map(|core| &core.solver).filter(|solver| solver.status() == Some(status))
    }
}

impl Backend for Cadical {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.added.extend(clause.iter().copied().map(number).chain([0]));
        self.literals += clause.len() as u64;
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        self.account = Some(limits.interrupt.account.clone());
        if self.is_large() && limits.interrupt.wait_for_room().is_err() {
            return Ok(Answer::Unknown);
        }
        if let Some(left) = &mut self.left {
            let Ok((core, _)) = left.wait(&limits.interrupt) else { return Ok(Answer::Unknown) };
            (self.core, self.left) = (Some(core), None);
        }
        let (mut core, added) = (self.core.take().unwrap_or_default(), std::mem::take(&mut self.added));
        core.backlog = if core.backlog.is_empty() { added } else { [core.backlog, added].concat() };
        let answer;
        if self.is_large() && limits.interrupt.can_fire() {
            // The caller's own handles may be reset before the solver sees them.
            let (abandon, mut own_limits, assumptions) = (Cancel::new(), limits.clone(), assumptions.to_vec());
            own_limits.interrupt.cancels.push(abandon.clone());
            let mut call = Aside::start(move || {
                let answer = core.solve(&assumptions, own_limits);
                (core, answer)
            });
            let Ok(ended) = call.wait(&limits.interrupt) else {
                abandon.cancel();
                self.left = Some(call);
                return Ok(Answer::Unknown);
            };
            (core, answer) = ended;
        } else {
            answer = core.solve(assumptions, limits.clone());
        }
        self.conflicts = self.core.insert(core).conflicts;
        answer
    }

    fn value(&self, literal: Literal) -> bool {
        let variable = number(literal).abs();
        self.after(true).is_some_and(|solver| solver.value(variable) == Some(true)) == literal.is_positive()
    }

    fn failed(&self, assumption: Literal) -> bool {
        self.after(false).is_none_or(|solver| solver.failed(number(assumption)))
    }

    fn conflicts(&self) -> Option<u64> {
        Some(self.conflicts)
    }

    fn lessons(&mut self) -> Vec<Vec<Literal>> {
        let watcher = self.core.as_mut().and_then(|core| core.solver.get_callbacks());
        watcher.map_or_else(Vec::new, |watcher| std::mem::take(&mut watcher.lessons))
    }
}

impl Drop for Cadical {
    fn drop(&mut self) {
        if let Some(account) = self.account.as_ref().filter(|_| self.is_large()) {
            account.discard((self.core.take(), self.left.take()));
        }
    }
}
