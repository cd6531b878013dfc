//! Where the clauses of a formula go.
//!
//! Every formula is grounded as clauses. At the top they are asserted, and cost no gate; inside
//! [`Grounder::conjunction`] they become one literal. Each clause also gets the current guard: the
//! literals, any of which excuses it, from the disjunctions and quantifier domains around it.

use super::Grounder;
use crate::translate::circuit::{Built, Lit};

/// A longer guard becomes one gate, so that it is not copied into every clause.
const LONGEST_GUARD: usize = 3;

#[derive(Default)]
pub(super) struct Sink {
    guards: Vec<Lit>,
    /// Where the current guard starts among `guards`.
    guard_start: usize,
    conjuncts: Vec<Lit>,
    /// Whether clauses go to `conjuncts`.
    nested: bool,
    /// Whether one of the current conjuncts is false.
    refuted: bool,
}

impl Grounder<'_> {
    #[inline]
    pub(super) fn emit(&mut self, clause: &[Lit]) -> Built {
        if !clause.contains(&Lit::TRUE) {
            let sink = &mut self.state.sink;
            let clause = sink.guards[sink.guard_start..].iter().chain(clause).copied();
            if sink.nested {
                let conjunct = self.circuit.or(clause);
                sink.refuted |= conjunct == Lit::FALSE;
                sink.conjuncts.push(conjunct);
            } else {
                self.circuit.assert(clause);
            }
        }
        self.circuit.tick(1)
    }

    /// The literal that holds exactly when all the clauses that `work` emits do.
    #[inline]
    pub(super) fn conjunction(&mut self, work: impl FnOnce(&mut Self) -> Built) -> Built<Lit> {
        let sink = &mut self.state.sink;
        let (outer, start) = ((sink.guard_start, sink.nested, sink.refuted), sink.conjuncts.len());
        (sink.guard_start, sink.nested, sink.refuted) = (sink.guards.len(), true, false);
        work(self)?;
        let sink = &mut self.state.sink;
        (sink.guard_start, sink.nested, sink.refuted) = outer;
        Ok(match sink.conjuncts[start..] {
            [only] => {
                sink.conjuncts.pop();
                only
            }
            _ => self.circuit.and(sink.conjuncts.drain(start..)),
        })
    }

    /// Runs `work` with `excuses` added to the guard, unless one of them is true.
    #[inline]
    pub(super) fn unless(&mut self, excuses: &[Lit], work: impl FnOnce(&mut Self) -> Built) -> Built {
        if excuses.iter().any(|&excuse| self.circuit.resolve(excuse) == Lit::TRUE) {
            return Ok(());
        }
        let sink = &mut self.state.sink;
        let outer = (sink.guard_start, sink.guards.len());
        sink.guards.extend(excuses.iter().filter(|&&excuse| self.circuit.resolve(excuse) != Lit::FALSE));
        if sink.guards.len() - sink.guard_start > LONGEST_GUARD {
            let any = self.circuit.or(sink.guards[sink.guard_start..].iter().copied());
            sink.guard_start = sink.guards.len();
            sink.guards.push(any);
        }
        work(self)?;
        self.state.sink.guard_start = outer.0;
        self.state.sink.guards.truncate(outer.1);
        Ok(())
    }

    /// Whether further clauses can make no difference.
    #[inline]
    pub(super) fn is_refuted(&self) -> bool {
        self.state.sink.refuted || self.circuit.contradictory
    }

    /// Whether what is emitted now is asserted, under the current guard.
    pub(super) fn is_asserting(&self) -> bool {
        !self.state.sink.nested
    }

    /// Whether what is emitted now is asserted outright.
    #[inline]
    pub(super) fn is_unconditional(&self) -> bool {
        let sink = &self.state.sink;
        !sink.nested && sink.guards.len() == sink.guard_start
    }

    /// Whether what is emitted now is asserted outright whenever one of `lits` holds.
    pub(super) fn is_unconditional_given(&mut self, lits: &[Lit]) -> bool {
        let sink = &self.state.sink;
        let guard = &sink.guards[sink.guard_start..];
        !sink.nested && guard.iter().all(|&excuse| lits.iter().all(|&lit| self.circuit.implies(lit, !excuse)))
    }
}
