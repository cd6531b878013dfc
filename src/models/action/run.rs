//! A run of a program: its states, and the actions between them.

use std::fmt;

use crate::logic::bounds::{Instance, TupleSet};
use crate::logic::syntax::Variable;

/// States, and one step between each and the next. It prints the first state and then what each step changes.
#[derive(Clone, Debug)]
pub struct Run {
    pub(super) states: Vec<Instance>,
    pub(super) steps: Vec<Step>,
}

/// One action of a [`Run`], with its arguments.
#[derive(Clone, Debug)]
pub struct Step {
    pub(super) action: String,
    pub(super) arguments: Vec<(Variable, TupleSet)>,
    pub(super) is_summary: bool,
}

impl Run {
    /// The states, one more than the steps.
    pub fn states(&self) -> &[Instance] {
        &self.states
    }

    /// The steps: the one at position `n` leads from state `n` to state `n + 1`.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The state in which it starts.
    pub fn first(&self) -> &Instance {
        &self.states[0]
    }

    /// The state in which it ends. In a counterexample, it has the witnesses against the postcondition.
    pub fn last(&self) -> &Instance {
        &self.states[self.steps.len()]
    }
}

impl Step {
    /// The action's name.
    pub fn action(&self) -> &str {
        &self.action
    }

    /// Each parameter with its value, in order.
    pub fn arguments(&self) -> &[(Variable, TupleSet)] {
        &self.arguments
    }

    /// The value of `parameter`, if the action has it.
    pub fn argument(&self, parameter: &Variable) -> Option<&TupleSet> {
        self.arguments.iter().find(|(candidate, _)| candidate == parameter).map(|(_, value)| value)
    }

    /// Whether it stands for a [checked triple](super::Proof::as_action), whose program may be unable to take it.
    pub fn is_summary(&self) -> bool {
        self.is_summary
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments =
            Vec::from_iter(self.arguments.iter().map(|(parameter, value)| format!("{parameter} = {value}")));
        match (self.is_summary, arguments.is_empty()) {
            (true, _) => write!(f, "{}, by its triple", self.action),
            (_, true) => f.write_str(&self.action),
            _ => write!(f, "{}({})", self.action, arguments.join(", ")),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("start")?;
        self.first().relations().try_for_each(|(relation, value)| write!(f, "\n    {relation} = {value}"))?;
        for (number, (step, states)) in (1..).zip(self.steps.iter().zip(self.states.windows(2))) {
            write!(f, "\n{number}. {step}")?;
            let mut changes =
                states[1].relations().filter(|&(relation, value)| states[0].tuples(relation) != Ok(value));
            changes.try_for_each(|(relation, value)| write!(f, "\n    {relation} = {value}"))?;
        }
        self.last().witnesses().try_for_each(|(variable, value)| write!(f, "\nwitness {variable} = {value}"))
    }
}
