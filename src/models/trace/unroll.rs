//! Turns temporal terms into plain ones, for every lasso of one length at once.
//!
//! The encoding is that of Biere et al., "Linear encodings of bounded LTL model checking". A term
//! gets a plain term for each state and lap, in which its free variables stay free. A term that nests
//! `d` past operators repeats from lap `d` on, so it needs no more. Each plain term is an exact
//! definition, valid in both polarities, except that after lap 0 it means nothing outside the loop.
//!
//! A lap ends with one extra state, which stands for the first of the next lap. So a step from the last
//! state looks like any other, and lap 0 depends on the length only where it looks past that state.

use super::copies::{Copies, UNROLLED};
use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::control::{Pulse, Reservation};
use crate::engine::Solver;
use crate::logic::syntax::{Expr, Formula, Op, Sort, Temporal, Term};

/// The lookahead of a term that may read any later state.
const UNBOUNDED: usize = usize::MAX;

struct Timeline {
    /// By lap, then by state.
    laps: Vec<Vec<Term>>,
    /// How many states ahead the term reads.
    lookahead: usize,
}

pub(super) struct Unrolling<'a> {
    copies: &'a Copies,
    length: usize,
    in_loop: Vec<Formula>,
    starts_loop: Vec<Formula>,
    /// A term that is the same at all times has none.
    timelines: HashMap<&'a Term, Timeline>,
    reservation: Reservation,
}

impl<'a> Unrolling<'a> {
    /// Unrolls `root` and all within it. `copies` must reach state `length`.
    pub(super) fn new(root: &'a Formula, copies: &'a Copies, length: usize, solver: &Solver) -> Result<Self> {
        let (in_loop, starts_loop) = (copies.in_loop(length), copies.starts_loop(length));
        let mut unrolling = Self {
            copies,
            length,
            in_loop,
            starts_loop,
            timelines: HashMap::default(),
            reservation: solver.reserve(UNROLLED),
        };
        let mut pulse = Pulse::new(solver.interrupt());
        for term in root.term().subterms() {
            let Some((last_lap, lookahead)) = unrolling.extent(term) else { continue };
            let terms = (last_lap + 1).saturating_mul(length + 1).saturating_mul(term.operands().len() + 1);
            unrolling.reservation.grow_by_terms(terms)?;
            pulse.beat(terms)?;
            let laps = unrolling.unroll(term, last_lap);
            unrolling.timelines.insert(term, Timeline { laps, lookahead });
        }
        Ok(unrolling)
    }

    /// That the flags mark a loop, and that the extra state equals its first.
    pub(super) fn closes(&self) -> Formula {
        let stays = self.in_loop.windows(2).map(|pair| pair[0].implies(&pair[1]));
        let starts = self.starts_loop.iter().enumerate();
        Formula::all(stays.chain(starts.map(|(state, starts)| starts.implies(self.copies.same(self.length, state)))))
    }

    /// `formula` in a state of lap 0.
    pub(super) fn in_state(&self, formula: &Formula, state: usize) -> Formula {
        self.at(formula.term(), 0, state).into()
    }

    /// That `formula` holds all round the loop, in each lap after the first.
    pub(super) fn in_later_laps(&self, formula: &Formula) -> Formula {
        let laps = self.timelines.get(formula.term()).into_iter().flat_map(|timeline| &timeline.laps[1..]);
        let values = laps.flat_map(|lap| self.in_loop.iter().zip(lap));
        Formula::all(values.map(|(in_loop, value)| in_loop.implies(value)))
    }

    /// Whether `formula` has one value at all times, as it reads the configuration alone.
    pub(super) fn is_rigid(&self, formula: &Formula) -> bool {
        !self.timelines.contains_key(formula.term())
    }

    /// How many states ahead `formula` reads.
    pub(super) fn lookahead(&self, formula: &Formula) -> usize {
        self.timelines.get(formula.term()).map_or(0, |timeline| timeline.lookahead)
    }

    fn at(&self, term: &Term, lap: usize, state: usize) -> Term {
        let laps = self.timelines.get(term).map(|timeline| &timeline.laps);
        laps.map_or(term, |laps| &laps[lap.min(laps.len() - 1)][state]).clone()
    }

    /// The last lap and the lookahead of a term that may change with time.
    fn extent(&self, term: &Term) -> Option<(usize, usize)> {
        let operands = term.operands().iter().filter_map(|operand| self.timelines.get(operand));
        let inner = operands.map(|timeline| (timeline.laps.len() - 1, timeline.lookahead));
        let inner = inner.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        let Op::Temporal(operator) = term.op() else { return inner.or(self.copies.of(term).map(|_| (0, 0))) };
        let (last_lap, lookahead) = inner.unwrap_or_default();
        Some(match operator {
            Temporal::Prime | Temporal::After => (last_lap, lookahead.saturating_add(1)),
            Temporal::Always | Temporal::Eventually | Temporal::Until | Temporal::Releases => (last_lap, UNBOUNDED),
            Temporal::Before | Temporal::Historically | Temporal::Once | Temporal::Since | Temporal::Triggered => {
                (last_lap + 1, lookahead)
            }
        })
    }

    fn unroll(&self, term: &Term, last_lap: usize) -> Vec<Vec<Term>> {
        let operands = term.operands();
        let pointwise = |value: &dyn Fn(usize, usize) -> Term| {
            (0..=last_lap).map(|lap| (0..=self.length).map(|state| value(lap, state)).collect()).collect()
        };
        let Op::Temporal(operator) = term.op() else {
            return match self.copies.of(term) {
                Some(copies) => pointwise(&|_, state| copies[state].term().clone()),
                None => pointwise(&|lap, state| {
                    term.with_operands(operands.iter().map(|operand| self.at(operand, lap, state)))
                }),
            };
        };
        let dual =
            matches!(operator, Temporal::Always | Temporal::Releases | Temporal::Historically | Temporal::Triggered);
        let signed = |formula: Formula| if dual { !formula } else { formula };
        let left = |lap, state| signed(self.at(&operands[0], lap, state).into());
        let right = |lap, state| signed(self.at(&operands[1], lap, state).into());
        let laps = match operator {
            Temporal::Prime | Temporal::After => return pointwise(&|lap, state| self.next(&operands[0], lap, state)),
            Temporal::Before => return pointwise(&|lap, state| self.previous(left, lap, state).into()),
            Temporal::Eventually | Temporal::Always => self.eventually(left, last_lap),
            Temporal::Until | Temporal::Releases => self.until(left, right, last_lap),
            Temporal::Once | Temporal::Historically => self.once(left, last_lap),
            Temporal::Since | Temporal::Triggered => self.since(left, right, last_lap),
        };
        laps.into_iter().map(|lap| lap.into_iter().map(|value| signed(value).into()).collect()).collect()
    }

    /// The formula or expression that `value` gives for the state at which the loop starts.
    fn at_loop(&self, value: impl Fn(usize) -> Term) -> Term {
        let cases = self.starts_loop.iter().enumerate().map(|(state, starts)| (starts, value(state)));
        match value(0).sort() {
            Sort::Relation { arity } => {
                Expr::union_of(arity, cases.map(|(starts, value)| starts.then_expr(value, Expr::none(arity)))).into()
            }
            Sort::Formula | Sort::Integer => Formula::any(cases.map(|(starts, value)| starts & value)).into(),
        }
    }

    fn next(&self, term: &Term, lap: usize, state: usize) -> Term {
        if state < self.length {
            self.at(term, lap, state + 1)
        } else {
            self.at_loop(|start| self.at(term, lap + 1, start + 1))
        }
    }

    fn previous(&self, value: impl Fn(usize, usize) -> Formula, lap: usize, state: usize) -> Formula {
        match (lap, state) {
            (0, 0) => false.into(),
            (_, 0) => value(lap - 1, self.length - 1),
            _ if lap == 0 || state == self.length => value(lap, state - 1),
            _ => self.in_loop[state - 1].then_formula(value(lap, state - 1), value(lap - 1, self.length - 1)),
        }
    }

    /// One lap, worked out from `end`, its value in the extra state.
    fn backwards(&self, end: Formula, step: impl Fn(usize, &Formula) -> Formula) -> Vec<Formula> {
        let mut lap = vec![end; self.length + 1];
        for state in (0..self.length).rev() {
            lap[state] = step(state, &lap[state + 1]);
        }
        lap
    }

    fn eventually(&self, goal: impl Fn(usize, usize) -> Formula, last_lap: usize) -> Vec<Vec<Formula>> {
        let within = |lap| Formula::any((0..self.length).map(|state| &self.in_loop[state] & goal(lap, state)));
        let (mut laps, mut end) = (Vec::new(), within(last_lap));
        for lap in (0..=last_lap).rev() {
            if lap + 1 < last_lap {
                end = within(lap + 1) | end;
            }
            laps.push(self.backwards(end.clone(), |state, later| goal(lap, state) | later));
        }
        laps.reverse();
        laps
    }

    fn until(
        &self,
        held: impl Fn(usize, usize) -> Formula,
        goal: impl Fn(usize, usize) -> Formula,
        last_lap: usize,
    ) -> Vec<Vec<Formula>> {
        let run = |lap, end| self.backwards(end, |state, later| goal(lap, state) | held(lap, state) & later);
        // From the start of the last lap, a goal that is ever reached is reached within that lap.
        let mut laps = vec![run(last_lap, false.into())];
        for lap in (0..=last_lap).rev() {
            let following = &laps[laps.len() - 1];
            laps.push(run(lap, self.at_loop(|start| following[start].term().clone()).into()));
        }
        laps.drain(1..).rev().collect()
    }

    fn once(&self, event: impl Fn(usize, usize) -> Formula, last_lap: usize) -> Vec<Vec<Formula>> {
        let mut laps: Vec<Vec<Formula>> = Vec::new();
        for lap in 0..=last_lap {
            let mut seen = laps.last().map_or(false.into(), |earlier| earlier[self.length - 1].clone());
            let values = (0..=self.length).map(|state| {
                // The last lap shows nothing that the one before it did not.
                if lap < last_lap {
                    let in_loop = self.in_loop.get(state).filter(|_| lap > 0);
                    seen = &seen | in_loop.map_or_else(|| event(lap, state), |in_loop| in_loop & event(lap, state));
                }
                seen.clone()
            });
            laps.push(values.collect());
        }
        laps
    }

    fn since(
        &self,
        held: impl Fn(usize, usize) -> Formula,
        start: impl Fn(usize, usize) -> Formula,
        last_lap: usize,
    ) -> Vec<Vec<Formula>> {
        let mut laps: Vec<Vec<Formula>> = vec![Vec::new(); last_lap + 1];
        for lap in 0..=last_lap {
            for state in 0..=self.length {
                let earlier = self.previous(|lap, state| laps[lap][state].clone(), lap, state);
                laps[lap].push(start(lap, state) | held(lap, state) & earlier);
            }
        }
        laps
    }
}
