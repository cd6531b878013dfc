//! Branch and bound on the terms of the sums, which can be left and taken up again.
//!
//! The assumptions are the first decisions. A conflict is traced to the decisions behind it, and the
//! last of those is reversed for as long as the others stand. If that is an assumption, they are a core.

use super::branching::Branching;
use super::inequality::Inequality;
use super::program::{MOST_ROWS, Program};
use super::relaxation::Relaxation;
use super::trail::{Conflict, Reason, Trail};
use crate::control::hash::HashSet;
use crate::control::{Charge, Halt};
use crate::sat::Literal;
use crate::translate::circuit::{Built, Circuit, Lit, Shape};

/// A value this near to 0 or 1 is taken for it.
const WHOLE: f64 = 1e-6;
/// A term with at least this value is tried true first, which forces far more than false does.
const LEAST_RAISED: f64 = 0.2;
/// The conflicts before the first restart. A later run has half as many as all before it.
const FIRST_RUN: u64 = 100;
/// The most terms whose values are tried out at one node.
const MOST_PROBED: usize = 8;

pub(crate) enum Finding {
    /// These assumptions cannot all hold.
    Refuted(HashSet<Lit>),
    /// These values, with the assumptions, satisfy every sum that was read.
    Candidate(Vec<Lit>),
}

/// Why the work on a node ended early.
enum Break {
    Conflict(Conflict),
    Halt(Halt),
}

impl From<Conflict> for Break {
    fn from(conflict: Conflict) -> Self {
        Self::Conflict(conflict)
    }
}

pub(crate) struct LinearSearch {
    relaxation: Relaxation,
    assumptions: Vec<Literal>,
    /// How many of the assumptions hold on the trail, and its length after them.
    assumed: usize,
    root: usize,
    trail: Trail,
    branching: Branching,
    /// Made afresh for each run, which also clears its rounding errors.
    program: Option<Program>,
    restarts: usize,
    /// The last decision, with its value and the margin before it, until its effect is noted.
    trial: Option<(Literal, f64, f64)>,
    conflicts: u64,
    next_restart: u64,
    work: usize,
    _charge: Charge,
}

impl LinearSearch {
    /// None, if no sum is in force, the answer is plain, or the account of `charge` has no room.
    pub(crate) fn new(circuit: &mut Circuit, assumptions: &[Lit], mut charge: Charge) -> Built<Option<Self>> {
        let open = Vec::from_iter(assumptions.iter().copied().filter(|&lit| circuit.resolve(lit) != Lit::TRUE));
        if circuit.contradictory || open.iter().any(|&lit| circuit.resolve(lit) == Lit::FALSE) {
            return Ok(None);
        }
        let Some((mut relaxation, assumptions)) = Relaxation::of(circuit, &open, &mut charge)? else { return Ok(None) };
        let inequalities = std::mem::take(&mut relaxation.inequalities);
        let branching = Branching::new(relaxation.variables(), &inequalities);
        let inverse = size_of::<f64>() * inequalities.len().min(MOST_ROWS).pow(2);
        if branching.terms.is_empty() || charge.set(relaxation.bytes() + inverse).is_err() {
            return Ok(None);
        }
        Ok(Some(Self {
            trail: Trail::new(relaxation.variables(), inequalities),
            relaxation,
            assumptions,
            assumed: 0,
            root: 0,
            branching,
            program: None,
            restarts: 0,
            trial: None,
            conflicts: 0,
            next_restart: FIRST_RUN,
            work: 0,
            _charge: charge,
        }))
    }

    pub(crate) fn conflicts(&self) -> u64 {
        self.conflicts
    }

    /// In steps of arithmetic.
    pub(crate) fn work(&self) -> usize {
        self.work
    }

    /// Records that these of the assumptions and the last candidate's literals cannot all hold.
    pub(crate) fn reject(&mut self, lits: impl Iterator<Item = Lit>) {
        // An assumption with no variable is always true.
        self.trail.state(Inequality::clause(lits.filter_map(|lit| self.relaxation.literal(!lit))));
    }

    /// Searches until it finds something, or its work or its conflicts reach these totals.
    pub(crate) fn run(&mut self, work: usize, conflicts: u64, circuit: &mut Circuit) -> Built<Option<Finding>> {
        while self.work < work && self.conflicts < conflicts {
            let step = self.assume().map_err(Break::Conflict).and_then(|()| self.branch(circuit));
            let done = std::mem::take(&mut self.trail.work) + self.branching.terms.len();
            self.work += 8 * done;
            circuit.tick(done)?;
            let finding = match step {
                Ok(is_complete) => is_complete.then(|| Finding::Candidate(self.candidate(circuit))),
                Err(Break::Conflict(conflict)) => self.backtrack(conflict).map(Finding::Refuted),
                Err(Break::Halt(halt)) => return Err(halt),
            };
            if finding.is_some() {
                return Ok(finding);
            }
        }
        Ok(None)
    }

    /// Decides the assumptions that are not on the trail, and propagates. One that is false there is marked to blame.
    fn assume(&mut self) -> Result<(), Conflict> {
        while let Some(&assumption) = self.assumptions.get(self.assumed) {
            self.trail.propagate()?;
            match self.trail.value(assumption) {
                Some(false) => return Err(vec![assumption.variable()]),
                Some(true) => {}
                None => self.trail.assign(assumption, Reason::Decision),
            }
            (self.assumed, self.root) = (self.assumed + 1, self.trail.len());
        }
        self.trail.propagate()
    }

    /// Solves the program under the trail, and infers what that shows.
    fn bound(&mut self, circuit: &mut Circuit) -> Result<&Program, Break> {
        let Self { relaxation, branching, trail, .. } = self;
        // Inner gates are left to propagation.
        let usable = |literal| branching.is_term(literal) || circuit.shape(relaxation.lit(literal)) == Shape::Input;
        let program =
            self.program.get_or_insert_with(|| Program::new(relaxation.variables(), trail, usable, self.restarts));
        if let Some(implied) = program.solve(trail, &mut self.work, circuit).map_err(Break::Halt)? {
            trail.apply(&implied)?;
            trail.propagate()?;
        }
        if let Some((literal, value, margin)) = self.trial.take() {
            branching.note(literal, value, margin - program.margin());
        }
        Ok(program)
    }

    /// Bounds the present node, and decides or infers at least one term. Says whether all have values.
    fn branch(&mut self, circuit: &mut Circuit) -> Result<bool, Break> {
        let before = self.trail.len();
        let margin = self.bound(circuit)?.margin();
        let point =
            self.program.iter().flat_map(|program| self.branching.terms.iter().map(|&it| (it, program.value(it))));
        let point = Vec::from_iter(
            point.filter(|&(term, _)| self.trail.value(term).is_none() || self.trail.place(term) >= before),
        );
        let is_refuted = |&(term, value): &(Literal, f64)| {
            self.trail.value(term).is_some_and(|known| (f64::from(u8::from(known)) - value).abs() > WHOLE)
        };
        if point.iter().any(is_refuted) {
            return Ok(false);
        }
        let doubtful = Vec::from_iter(point.iter().copied().filter(|&(_, value)| value.min(1. - value) > WHOLE));
        let Some(&heaviest) = doubtful.first() else { return Ok(self.follow(&point)?) };
        let is_informed = self.restarts > 0;
        let (term, value) =
            if is_informed { self.most_promising(&doubtful, margin, circuit)?.unwrap_or(heaviest) } else { heaviest };
        self.decide(if value < LEAST_RAISED { (!term, 1. - value) } else { (term, value) }, margin)?;
        Ok(false)
    }

    fn decide(&mut self, (literal, value): (Literal, f64), margin: f64) -> Result<(), Conflict> {
        self.trial = Some((literal, value, margin));
        self.trail.assign(literal, Reason::Decision);
        self.trail.propagate()
    }

    /// First tries out the values that nothing is known of.
    fn most_promising(
        &mut self,
        doubtful: &[(Literal, f64)],
        margin: f64,
        circuit: &mut Circuit,
    ) -> Result<Option<(Literal, f64)>, Break> {
        let sides = doubtful.iter().flat_map(|&(term, value)| [(term, value), (!term, 1. - value)]);
        for side in Vec::from_iter(sides.filter(|side| self.branching.is_untried(side.0)).take(2 * MOST_PROBED)) {
            let len = self.trail.len();
            self.decide(side, margin)?;
            self.bound(circuit)?;
            self.trail.truncate(len);
        }
        let promise = |&(term, value): &(Literal, f64)| self.branching.promise(term, value);
        Ok(doubtful.iter().copied().max_by(|a, b| promise(a).total_cmp(&promise(b))))
    }

    /// Decides the values of a whole `point` for as long as propagation agrees. Says whether it always did.
    fn follow(&mut self, point: &[(Literal, f64)]) -> Result<bool, Conflict> {
        // True terms go first: they force the most.
        let (present, absent): (Vec<_>, Vec<_>) = point.iter().partition(|&&(_, value)| value > 0.5);
        for literal in
            present.iter().map(|&(term, _)| term).chain(absent.iter().map(|&(term, _): &(Literal, f64)| !term))
        {
            match self.trail.value(literal) {
                Some(false) => return Ok(false),
                Some(true) => {}
                None => {
                    self.trail.assign(literal, Reason::Decision);
                    self.trail.propagate()?;
                }
            }
        }
        Ok(true)
    }

    /// The values of the inputs among the terms, and of the gates that something needs.
    fn candidate(&self, circuit: &Circuit) -> Vec<Lit> {
        let values =
            self.branching.terms.iter().map(|&literal| literal.negated_if(self.trail.value(literal) == Some(false)));
        let matters = |&literal: &Literal| {
            self.relaxation.is_wanted(literal) || circuit.shape(self.relaxation.lit(literal)) == Shape::Input
        };
        values.filter(matters).map(|literal| self.relaxation.lit(literal)).collect()
    }

    /// Reverses the last decision behind `conflict`, or gives the assumptions behind it if there is no other.
    fn backtrack(&mut self, conflict: Conflict) -> Option<HashSet<Lit>> {
        self.conflicts += 1;
        if let Some((literal, value, margin)) = self.trial.take() {
            self.branching.note(literal, value, margin);
        }
        let mut decisions = self.trail.decisions_behind(conflict);
        let Some(&last) = decisions.first().filter(|&&last| self.trail.place(last) >= self.root) else {
            let denied = self.assumptions.get(self.assumed).filter(|&&next| self.trail.value(next) == Some(false));
            decisions.extend(denied);
            return Some(decisions.into_iter().map(|literal| self.relaxation.lit(literal)).collect());
        };
        self.trail.truncate(self.trail.place(last));
        self.trail.infer([!last], decisions[1..].iter().map(|decision| decision.variable()).collect());
        if self.conflicts >= self.next_restart {
            self.next_restart += FIRST_RUN.max(self.conflicts / 2);
            self.trail.undo_decisions(self.root);
            (self.program, self.restarts) = (None, self.restarts + 1);
        }
        None
    }
}
