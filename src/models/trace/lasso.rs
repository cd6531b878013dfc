//! An infinite trace, held as some states and the one that follows the last.

use std::fmt;

use crate::control::error::{Error, Misuse, Result};
use crate::logic::bounds::{Instance, TupleSet};
use crate::logic::syntax::{Relation, Variable};

/// An infinite run: its [states](Self::states) in order, then those from the
/// [loop state](Self::loop_state) on, for ever.
///
/// A *time* counts steps from 0 and may lie past the last state. Two traces are equal if they have
/// equal states at all times, however their loops are drawn.
#[derive(Clone)]
pub struct Trace {
    /// Invariant: they have the same relations over the same universe.
    pub(super) states: Vec<Instance>,
    /// Invariant: a position in `states`.
    pub(super) loop_state: usize,
    pub(super) witnesses: Vec<(Variable, TupleSet)>,
}

impl Trace {
    /// The trace that runs through `states` and then returns to the one at `loop_state`.
    pub fn new(states: impl IntoIterator<Item = Instance>, loop_state: usize) -> Result<Self> {
        let states = Vec::from_iter(states);
        let Some(model) = states.get(loop_state) else {
            return Err(Misuse::LoopState { states: states.len(), loop_state }.into());
        };
        for (index, state) in states.iter().enumerate() {
            if state.universe() != model.universe() {
                return Err(Error::ForeignUniverse { what: format!("state {index}") });
            }
            let alike = state.relations().len() == model.relations().len()
                && state.relations().all(|(relation, _)| model.tuples(relation).is_ok())
                && state.integers().eq(model.integers());
            if !alike {
                return Err(Misuse::UnlikeStates { first: index, second: loop_state }.into());
            }
        }
        Ok(Self { states, loop_state, witnesses: Vec::new() })
    }

    /// The states, at least one. Each has every relation, those of the configuration too.
    pub fn states(&self) -> &[Instance] {
        &self.states
    }

    /// The position of the state that follows the last.
    pub fn loop_state(&self) -> usize {
        self.loop_state
    }

    /// The state at any time.
    pub fn state(&self, time: usize) -> &Instance {
        &self.states[self.fold(time, self.loop_state)]
    }

    /// The [witness](Instance::witness) of a variable that is declared under no temporal operator.
    pub fn witness(&self, variable: &Variable) -> Option<&TupleSet> {
        self.witnesses().find(|(candidate, _)| *candidate == variable).map(|(_, value)| value)
    }

    /// Every [witness](Self::witness).
    pub fn witnesses(&self) -> impl ExactSizeIterator<Item = (&Variable, &TupleSet)> {
        self.witnesses.iter().map(|(variable, value)| (variable, value))
    }

    pub(super) fn period(&self) -> usize {
        self.states.len() - self.loop_state
    }

    /// The earliest time that is a whole number of laps before `time`, going back no further than `floor`.
    pub(super) fn fold(&self, time: usize, floor: usize) -> usize {
        time.checked_sub(floor).map_or(time, |beyond| floor + beyond % self.period())
    }

    /// Whether a lasso with this trace's first `length` states and this loop agrees with it before `end`.
    pub(super) fn can_loop(&self, length: usize, loop_state: usize, end: usize) -> bool {
        // Later comparisons repeat earlier ones.
        let end = end.min(length + self.states.len());
        (length..end).all(|time| self.state(time) == self.state(time - (length - loop_state)))
    }

    /// The same trace in as few states as possible, but no fewer than `least`.
    pub(super) fn folded(mut self, least: usize) -> Self {
        let repeats = |&period: &usize| {
            self.period().is_multiple_of(period) && self.can_loop(self.loop_state + period, self.loop_state, usize::MAX)
        };
        let period = (1..self.period()).find(repeats).unwrap_or(self.period());
        let mut length = self.states.len();
        while length > least.max(period) && self.states[length - 1] == self.states[length - 1 - period] {
            length -= 1;
        }
        self.states.truncate(length);
        Self { loop_state: length - period, ..self }
    }
}

impl PartialEq for Trace {
    fn eq(&self, other: &Self) -> bool {
        // Periodic sequences that agree for the sum of their periods agree for ever (Fine and Wilf).
        (0..self.states.len() + other.states.len()).all(|time| self.state(time) == other.state(time))
    }
}

impl Eq for Trace {}

/// Whether `relation` has one value throughout.
pub(super) fn is_constant(states: &[Instance], relation: &Relation) -> bool {
    states.windows(2).all(|pair| pair[0].tuples(relation) == pair[1].tuples(relation))
}

/// A number of states, in words.
pub(super) fn count(states: usize) -> String {
    format!("{states} state{}", if states == 1 { "" } else { "s" })
}

/// Shows once what never changes, and then the rest in each state.
pub(super) fn write_states(
    f: &mut fmt::Formatter<'_>,
    states: &[Instance],
    witnesses: &[(Variable, TupleSet)],
) -> fmt::Result {
    let relations = states.iter().take(1).flat_map(Instance::relations);
    let (constant, changing): (Vec<_>, Vec<_>) = relations.partition(|(relation, _)| is_constant(states, relation));
    for (relation, value) in constant {
        writeln!(f, "{} = {value}", relation.name())?;
    }
    for (variable, value) in witnesses {
        writeln!(f, "witness {} = {value}", variable.name())?;
    }
    for (index, state) in states.iter().enumerate() {
        writeln!(f, "state {index}")?;
        for (relation, value) in
            changing.iter().filter_map(|&(relation, _)| Some((relation, state.tuples(relation).ok()?)))
        {
            writeln!(f, "  {} = {value}", relation.name())?;
        }
    }
    Ok(())
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_states(f, &self.states, &self.witnesses)?;
        write!(f, "back to state {}", self.loop_state)
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
