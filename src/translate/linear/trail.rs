//! A partial assignment, with what the inequalities force and why.
//!
//! Invariant: a literal that is no decision follows from its reason's variables as they were set before it.

use super::inequality::Inequality;
use crate::sat::Literal;

#[derive(Clone, Copy)]
pub(super) enum Reason {
    Decision,
    /// The earlier false literals of the inequality with this index.
    Stated(usize),
    /// The variables of the lemma with this index.
    Lemma(usize),
}

/// Variables whose present values cannot all stay.
pub(super) type Conflict = Vec<usize>;

pub(super) struct Trail {
    pub(super) inequalities: Vec<Inequality>,
    /// For each inequality, by how much it holds if every literal that is not false turns out true.
    slacks: Vec<i128>,
    /// For each variable and value, the inequalities that this takes a weight from.
    losses: Vec<[Vec<(usize, i128)>; 2]>,
    values: Vec<Option<bool>>,
    /// For each variable that has a value, its place in `assigned`.
    places: Vec<usize>,
    assigned: Vec<(Literal, Reason)>,
    /// Inequalities that may force a literal or be broken.
    tight: Vec<usize>,
    /// For each inequality: how many of its first terms have values, if there have been just this many `retreats`.
    scanned: Vec<(usize, usize)>,
    retreats: usize,
    /// Each with the length of `assigned` when it was made.
    lemmas: Vec<(usize, Vec<usize>)>,
    /// Terms visited since this was last taken.
    pub(super) work: usize,
}

impl Trail {
    pub(super) fn new(variables: usize, inequalities: Vec<Inequality>) -> Self {
        let mut trail = Self {
            inequalities: Vec::new(),
            slacks: Vec::new(),
            losses: vec![Default::default(); variables + 1],
            values: vec![None; variables + 1],
            places: vec![0; variables + 1],
            assigned: Vec::new(),
            tight: Vec::new(),
            scanned: Vec::new(),
            retreats: 0,
            lemmas: Vec::new(),
            work: 0,
        };
        inequalities.into_iter().for_each(|inequality| trail.state(inequality));
        trail
    }

    pub(super) fn state(&mut self, inequality: Inequality) {
        let index = self.inequalities.len();
        for &(literal, weight) in &inequality.terms {
            self.losses[literal.variable()][usize::from(!literal.is_positive())].push((index, weight));
        }
        self.slacks.push(self.slack(&inequality));
        self.scanned.push((0, 0));
        self.tight.push(index);
        self.inequalities.push(inequality);
    }

    pub(super) fn len(&self) -> usize {
        self.assigned.len()
    }

    pub(super) fn value(&self, literal: Literal) -> Option<bool> {
        self.values[literal.variable()].map(|value| value == literal.is_positive())
    }

    pub(super) fn place(&self, literal: Literal) -> usize {
        self.places[literal.variable()]
    }

    /// Whether `inequality` holds whatever the open literals turn out to be.
    pub(super) fn satisfies(&self, inequality: &Inequality) -> bool {
        let held = inequality.terms.iter().filter(|term| self.value(term.0) == Some(true));
        held.map(|term| term.1).sum::<i128>() >= inequality.degree
    }

    fn slack(&self, inequality: &Inequality) -> i128 {
        let open = inequality.terms.iter().filter(|term| self.value(term.0) != Some(false));
        open.map(|term| term.1).sum::<i128>() - inequality.degree
    }

    pub(super) fn assign(&mut self, literal: Literal, reason: Reason) {
        let variable = literal.variable();
        (self.values[variable], self.places[variable]) = (Some(literal.is_positive()), self.assigned.len());
        self.assigned.push((literal, reason));
        let losses = &self.losses[variable][usize::from(literal.is_positive())];
        self.work += 1 + losses.len();
        for &(index, weight) in losses {
            self.slacks[index] -= weight;
            if self.slacks[index] < self.inequalities[index].terms[0].1 {
                self.tight.push(index);
            }
        }
    }

    /// Sets `literals`, which follow from the present values of `variables`.
    pub(super) fn infer(&mut self, literals: impl IntoIterator<Item = Literal>, variables: Vec<usize>) {
        self.lemmas.push((self.assigned.len(), variables));
        literals.into_iter().for_each(|literal| self.assign(literal, Reason::Lemma(self.lemmas.len() - 1)));
    }

    /// Takes back all but the first `len` literals.
    pub(super) fn truncate(&mut self, len: usize) {
        for (literal, _) in self.assigned.drain(len..) {
            self.values[literal.variable()] = None;
            for &(index, weight) in &self.losses[literal.variable()][usize::from(literal.is_positive())] {
                self.slacks[index] += weight;
            }
        }
        self.retreats += 1;
        self.lemmas.truncate(self.lemmas.partition_point(|lemma| lemma.0 < len));
    }

    /// Takes back the first decision from `place` on, and all after it.
    pub(super) fn undo_decisions(&mut self, place: usize) {
        let inferred = self.assigned[place..].iter().take_while(|(_, reason)| !matches!(reason, Reason::Decision));
        self.truncate(place + inferred.count());
    }

    /// Sets every literal that a stated inequality cannot do without.
    pub(super) fn propagate(&mut self) -> Result<(), Conflict> {
        while let Some(index) = self.tight.pop() {
            let slack = self.slacks[index];
            if slack < 0 {
                return Err(self.false_before(index, self.len()).collect());
            }
            let (scanned, retreats) = self.scanned[index];
            let start = if retreats == self.retreats { scanned } else { 0 };
            let mut position = start;
            while let Some(&(literal, _)) = self.inequalities[index].terms.get(position).filter(|term| term.1 > slack) {
                if self.value(literal).is_none() {
                    self.assign(literal, Reason::Stated(index));
                }
                position += 1;
            }
            self.scanned[index] = (position, self.retreats);
            self.work += position - start;
        }
        Ok(())
    }

    /// Like [`Self::propagate`], for an inequality that follows from the stated ones and is used once.
    pub(super) fn apply(&mut self, inequality: &Inequality) -> Result<(), Conflict> {
        let slack = self.slack(inequality);
        let open = inequality.terms.iter().filter(|term| self.value(term.0).is_none());
        let forced: Vec<_> = open.take_while(|term| term.1 > slack).filter(|_| slack >= 0).copied().collect();
        // The lightest false literals are no part of the reason, as long as it works without them.
        let mut spare = forced.last().map_or(0, |term| term.1) - slack;
        if spare <= 0 {
            return Ok(());
        }
        let lost = inequality.terms.iter().rev().filter(|term| self.value(term.0) == Some(false));
        let needed = lost.skip_while(|term| {
            spare -= term.1;
            spare > 0
        });
        let variables = needed.map(|term| term.0.variable()).collect();
        if slack < 0 {
            return Err(variables);
        }
        self.infer(forced.into_iter().map(|term| term.0), variables);
        Ok(())
    }

    fn false_before(&self, index: usize, place: usize) -> impl Iterator<Item = usize> {
        let literals = self.inequalities[index].terms.iter().map(|term| term.0);
        literals
            .filter(move |&literal| self.value(literal) == Some(false) && self.place(literal) < place)
            .map(Literal::variable)
    }

    /// The decisions that lead to `conflict`, last first.
    pub(super) fn decisions_behind(&mut self, conflict: Conflict) -> Vec<Literal> {
        let (mut blamed, mut decisions) = (vec![false; self.values.len()], Vec::new());
        conflict.into_iter().for_each(|variable| blamed[variable] = true);
        // A reason that is met again, for an earlier literal, has nothing to add.
        let (mut stated_seen, mut lemma_seen) = (vec![false; self.inequalities.len()], vec![false; self.lemmas.len()]);
        for (place, &(literal, reason)) in self.assigned.iter().enumerate().rev() {
            match reason {
                _ if !blamed[literal.variable()] => {}
                Reason::Decision => decisions.push(literal),
                Reason::Stated(index) if !std::mem::replace(&mut stated_seen[index], true) => {
                    self.false_before(index, place).for_each(|variable| blamed[variable] = true);
                }
                Reason::Lemma(index) if !std::mem::replace(&mut lemma_seen[index], true) => {
                    self.lemmas[index].1.iter().for_each(|&variable| blamed[variable] = true);
                }
                Reason::Stated(_) | Reason::Lemma(_) => {}
            }
        }
        self.work += 2 * self.assigned.len();
        decisions
    }
}
