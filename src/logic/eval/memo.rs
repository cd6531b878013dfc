//! The values of the variables, and the results already computed under them.
//!
//! Invariant: a result is given back only when each free variable of its node has the value that
//! it had then. Equal tags mean equal values, so forgetting either table costs time alone.

use std::rc::Rc;

use smallvec::SmallVec;

use super::plan::NodeId;
use super::run::{Computed, Value};
use super::set::Set;
use super::watch::Watch;
use crate::control::hash::HashMap;
use crate::control::limits::MAX_ATOMS;
use crate::logic::bounds::Rows;

/// The tables are emptied when they hold about this many atoms.
const CAPACITY: usize = 1 << 24;
/// What an entry costs beside its contents, in atoms.
const OVERHEAD: usize = 32;

/// Stands for a variable's value. A single atom's tag is its index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tag(u64);

/// A node with the values of its free variables.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Question(NodeId, SmallVec<[Tag; 2]>);

#[derive(Clone)]
pub(super) struct Binding(Set, Tag);

pub(super) struct Memo {
    bindings: Vec<Option<Binding>>,
    /// The results of nodes without free variables, which are never forgotten.
    closed: HashMap<NodeId, Computed<Value>>,
    open: HashMap<Question, Computed<Value>>,
    tags: HashMap<Rows, Tag>,
    last_tag: u64,
    load: usize,
    watch: Rc<Watch>,
}

impl Memo {
    pub(super) fn new(nodes: usize, watch: Rc<Watch>) -> Self {
        Self {
            bindings: vec![None; nodes],
            closed: HashMap::default(),
            open: HashMap::default(),
            tags: HashMap::default(),
            last_tag: MAX_ATOMS as u64,
            load: 0,
            watch,
        }
    }

    /// Returns the binding that this one hides, for [`Self::restore`].
    pub(super) fn bind(&mut self, variable: NodeId, value: Rows) -> Option<Binding> {
        let tag = match value.atoms() {
            [atom] => Tag(atom.index() as u64),
            _ => self.tag(&value),
        };
        self.bindings[variable.index()].replace(Binding(Set::listed(value, &self.watch), tag))
    }

    pub(super) fn restore(&mut self, variable: NodeId, hidden: Option<Binding>) {
        self.bindings[variable.index()] = hidden;
    }

    pub(super) fn value_of(&self, variable: NodeId) -> Set {
        self.binding(variable).0.clone()
    }

    pub(super) fn question(&self, node: NodeId, free: &[NodeId]) -> Question {
        Question(node, free.iter().map(|&variable| self.binding(variable).1).collect())
    }

    pub(super) fn recall(&self, question: &Question) -> Option<&Computed<Value>> {
        if question.1.is_empty() { self.closed.get(&question.0) } else { self.open.get(question) }
    }

    pub(super) fn remember(&mut self, question: Question, result: Computed<Value>) {
        if question.1.is_empty() {
            self.closed.insert(question.0, result);
        } else {
            self.make_room(2 * question.1.len() + result.as_ref().map_or(0, footprint));
            self.open.insert(question, result);
        }
    }

    fn binding(&self, variable: NodeId) -> &Binding {
        self.bindings[variable.index()].as_ref().expect("the plan has found every escaped variable")
    }

    fn tag(&mut self, value: &Rows) -> Tag {
        self.tags.get(value).copied().unwrap_or_else(|| {
            self.make_room(value.atoms().len());
            self.last_tag += 1;
            self.tags.insert(value.clone(), Tag(self.last_tag));
            Tag(self.last_tag)
        })
    }

    fn make_room(&mut self, atoms: usize) {
        // The tables give way long before the work itself would be refused.
        if self.load > CAPACITY || self.watch.afford(1, self.load).is_err() {
            (self.open, self.tags, self.load) = Default::default();
        }
        self.load = self.load.saturating_add(atoms).saturating_add(OVERHEAD);
    }
}

/// About how much memory `value` holds, in atoms.
fn footprint(value: &Value) -> usize {
    match value {
        Value::Truth(_) => 0,
        Value::Integer(value) => value.bits() as usize / 32,
        Value::Set(set) => match set.plain() {
            Some(rows) => rows.atoms().len(),
            // It may be listed later, though a huge one seldom is.
            None => set.most().saturating_mul(set.arity()).min(CAPACITY >> 10),
        },
    }
}
