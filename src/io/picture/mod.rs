//! Shows an instance or a trace as a text table, as Graphviz DOT or, with the `serde` feature, as JSON.
//!
//! ```
//! use relfind::{Bounds, Relation, Universe, picture::Picture};
//!
//! let (universe, next) = (Universe::new(["a", "b"])?, Relation::binary("next"));
//! let mut bounds = Bounds::new(&universe);
//! bounds.exactly(&next, universe.pairs([("a", "b")])?)?;
//!
//! let picture = Picture::new(&bounds.least_instance());
//! assert_eq!(picture.table().to_string(), "relation  tuple\nnext      a -> b\n");
//! assert!(picture.dot().to_string().starts_with("digraph"));
//! # Ok::<(), relfind::Error>(())
//! ```
//!
//! `docs/pictures.md` says how to read and to tidy each form.

mod dot;
#[cfg(feature = "serde")]
mod json;
mod projection;
mod scene;
mod table;
mod text;

use crate::control::error::{Error, Misuse, Result};
use crate::logic::bounds::{Instance, Tuple, TupleSet, Universe};
use crate::logic::syntax::{Expr, Variable};
use crate::models::trace::Trace;

/// The relations and witnesses of one or more states, and how to show them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Picture {
    universe: Universe,
    subjects: Vec<Subject>,
    timeline: Timeline,
}

/// What tells the states of a picture apart.
#[derive(Clone, Debug)]
enum Timeline {
    Single,
    Steps {
        states: usize,
        loop_state: Option<usize>,
    },
    /// A state for each of the atoms at these positions.
    Atoms(Vec<usize>),
}

/// A relation or a witness.
#[derive(Clone, Debug)]
struct Subject {
    leaf: Expr,
    name: String,
    is_witness: bool,
    style: Style,
    /// One for each state, or one for all.
    values: Vec<TupleSet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// Arrows, or for a set a line in each member's box.
    Plain,
    /// A line in the box of each tuple's first atom.
    Label,
    /// A set of states: a line in their titles.
    Title,
}

/// How a tuple stands to the state before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Kept,
    Added,
    Removed,
}

impl Picture {
    /// One instance, with its witnesses.
    pub fn new(instance: &Instance) -> Self {
        Self::of(instance, &[], instance.witnesses(), Timeline::Single)
    }

    /// The states of a trace, with its loop and its witnesses.
    pub fn of_trace(trace: &Trace) -> Self {
        let timeline = Timeline::Steps { states: trace.states().len(), loop_state: Some(trace.loop_state()) };
        Self::of(trace.state(0), &trace.states()[1..], trace.witnesses(), timeline)
    }

    /// States that end, such as those of a [run](crate::action::Run), with the witnesses of the first.
    /// There must be at least one, and all must have the same relations over the same universe.
    pub fn of_states(states: &[Instance]) -> Result<Self> {
        let trace = Trace::new(states.iter().cloned(), 0)?;
        let timeline = Timeline::Steps { states: states.len(), loop_state: None };
        Ok(Self::of(trace.state(0), &states[1..], states[0].witnesses(), timeline))
    }

    /// Each of `later` has the relations of `first`.
    fn of<'a>(
        first: &Instance,
        later: &[Instance],
        witnesses: impl Iterator<Item = (&'a Variable, &'a TupleSet)>,
        timeline: Timeline,
    ) -> Self {
        let relations = first.relations().map(|(relation, value)| {
            let values = std::iter::once(value).chain(later.iter().flat_map(|state| state.tuples(relation)));
            Subject::new(relation.into(), relation.name(), values.cloned().collect())
        });
        let witnesses = witnesses.map(|(variable, value)| Subject {
            is_witness: true,
            ..Subject::new(variable.into(), variable.name(), vec![value.clone()])
        });
        Self { universe: first.universe().clone(), subjects: relations.chain(witnesses).collect(), timeline }
    }

    /// Leaves a relation, or a variable's witness, out. An atom that nothing else mentions goes too.
    pub fn hide(mut self, leaf: &Expr) -> Result<Self> {
        self.subject(leaf)?;
        self.subjects.retain(|subject| subject.leaf != *leaf);
        Ok(self)
    }

    /// Draws each tuple of a relation or a witness as a line in its first atom's box, in place of an arrow.
    pub fn label(mut self, leaf: &Expr) -> Result<Self> {
        self.subject(leaf)?;
        let chosen = self.subjects.iter_mut().filter(|subject| subject.leaf == *leaf && subject.style == Style::Plain);
        chosen.for_each(|subject| subject.style = Style::Label);
        Ok(self)
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        match &self.timeline {
            Timeline::Single => 1,
            Timeline::Steps { states, .. } => *states,
            Timeline::Atoms(atoms) => atoms.len(),
        }
    }

    fn subject(&self, leaf: &Expr) -> Result<&Subject> {
        let missing = || Error::Usage(Misuse::NotPictured { name: leaf.term().excerpt() });
        self.subjects.iter().find(|subject| subject.leaf == *leaf).ok_or_else(missing)
    }

    fn loop_state(&self) -> Option<usize> {
        if let Timeline::Steps { loop_state, .. } = self.timeline { loop_state } else { None }
    }

    fn atom_name(&self, position: usize) -> String {
        self.universe.atoms().nth(position).map(ToString::to_string).unwrap_or_default()
    }
}

impl Subject {
    fn new(leaf: Expr, name: &str, mut values: Vec<TupleSet>) -> Self {
        if values.windows(2).all(|pair| pair[0] == pair[1]) {
            values.truncate(1);
        }
        Self { leaf, name: name.to_owned(), is_witness: false, style: Style::Plain, values }
    }

    fn varies(&self) -> bool {
        self.values.len() > 1
    }

    fn value(&self, state: usize) -> &TupleSet {
        &self.values[if self.varies() { state } else { 0 }]
    }

    /// The tuples of a state, and then those that it lost.
    fn changes(&self, state: usize) -> impl Iterator<Item = (Tuple, Change)> {
        let (before, now) = (self.value(state.saturating_sub(1)), self.value(state));
        let present = now.iter().map(move |tuple| {
            let change = if before.contains(&tuple) { Change::Kept } else { Change::Added };
            (tuple, change)
        });
        present.chain(before.iter().filter(move |tuple| !now.contains(tuple)).map(|tuple| (tuple, Change::Removed)))
    }
}
