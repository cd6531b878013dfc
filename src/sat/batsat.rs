//! BatSat, a descendant of MiniSat that is written in Rust.
//!
//! BatSat tries a variable false first and the encoder counts on true, so every literal is negated
//! on its way in and out.

use batsat::{ClauseKind, Lit, SolverInterface, Var, lbool};

use super::{Answer, Backend, Failure, Limits, Literal};

/// A back end that needs no C++ compiler. It is the default where the `cadical` feature is off.
#[derive(Default)]
pub struct Batsat {
    solver: batsat::Solver<Watcher>,
    clause: Vec<Lit>,
    /// The negations of the last call's failed assumptions, sorted.
    final_conflict: Vec<Lit>,
}

/// The limits of one call. BatSat's own conflict budget cannot be set from outside.
#[derive(Default)]
struct Watcher {
    limits: Limits,
    learnt: u64,
    lessons: Vec<Vec<Literal>>,
}

impl batsat::Callbacks for Watcher {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.learnt += 1;
            let literal = |lit: &Lit| Literal::of_variable(lit.var().idx() as usize + 1).negated_if(lit.sign());
            self.lessons.extend(
                (1..=self.limits.longest_lesson).contains(&clause.len()).then(|| clause.iter().map(literal).collect()),
            );
        }
    }

    fn stop(&self) -> bool {
        self.limits.conflicts.is_some_and(|most| self.learnt >= most) || self.limits.interrupt.check().is_err()
    }
}

fn lit(literal: Literal) -> Lit {
    Lit::new(Var::unsafe_from_idx(literal.variable() as u32 - 1), !literal.is_positive())
}

impl Batsat {
    /// Puts `literals` in `self.clause`, and makes their variables.
    fn mention(&mut self, literals: &[Literal]) {
        self.clause.clear();
        for lit in literals.iter().copied().map(lit) {
            self.solver.var_of_int(lit.var().idx());
            self.clause.push(lit);
        }
    }
}

impl Backend for Batsat {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.mention(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        self.mention(assumptions);
        *self.solver.cb_mut() = Watcher { limits: limits.clone(), ..Watcher::default() };
        let answer = self.solver.solve_limited(&self.clause);
        self.final_conflict = self.solver.unsat_core().to_vec();
        self.final_conflict.sort_unstable();
        Ok(if answer == lbool::TRUE {
            Answer::Sat
        } else if answer == lbool::FALSE {
            Answer::Unsat
        } else {
            Answer::Unknown
        })
    }

    fn value(&self, literal: Literal) -> bool {
        let lit = lit(literal);
        (self.solver.value_var(lit.var()) == lbool::TRUE) == lit.sign()
    }

    fn failed(&self, assumption: Literal) -> bool {
        self.final_conflict.binary_search(&lit(!assumption)).is_ok()
    }

    fn conflicts(&self) -> Option<u64> {
        Some(self.solver.num_conflicts())
    }

    fn lessons(&mut self) -> Vec<Vec<Literal>> {
        std::mem::take(&mut self.solver.cb_mut().lessons)
    }
}
