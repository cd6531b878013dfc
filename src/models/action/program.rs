//! Programs: immutable, shared, and of any depth.

use std::fmt;
use std::sync::Arc;

use super::atomic::Atomic;
use super::{Action, Result};
use crate::logic::syntax::{Expr, Formula, Relation};

/// Actions and tests, combined by sequence, choice and iteration. Clones are cheap.
///
/// A program may have many runs from one state, or none.
#[derive(Clone)]
#[must_use]
pub struct Program(pub(super) Arc<Node>);

pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) parts: Vec<Program>,
    pub(super) height: u32,
}

#[derive(Debug)]
pub(super) enum Kind {
    Act(Box<Result<Atomic>>),
    Test(Formula),
    Sequence,
    Choice,
    /// Has one part. With no count of its own, the check's bound limits it.
    Repeat {
        most: Option<usize>,
    },
}

impl Program {
    /// Does nothing.
    pub fn skip() -> Self {
        Self::new(Kind::Sequence, Vec::new())
    }

    /// Does nothing where `condition` holds, and blocks elsewhere.
    pub fn test(condition: impl Into<Formula>) -> Self {
        Self::new(Kind::Test(condition.into()), Vec::new())
    }

    /// The action, named `relation := value`, that [assigns](Action::assign) and does nothing else.
    #[track_caller]
    pub fn assign(relation: &Relation, value: impl Into<Expr>) -> Self {
        let value = value.into();
        Action::new(format!("{relation} := {}", value.term().excerpt().trim_matches('`')))
            .assign(relation, value)
            .into()
    }

    /// Runs all of `parts`, in order.
    pub fn sequence(parts: impl IntoIterator<Item = impl Into<Program>>) -> Self {
        Self::new(Kind::Sequence, parts.into_iter().map(Into::into).collect())
    }

    /// Runs any one of `parts`. With none, it blocks.
    pub fn choice(parts: impl IntoIterator<Item = impl Into<Program>>) -> Self {
        Self::new(Kind::Choice, parts.into_iter().map(Into::into).collect())
    }

    /// Runs `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn if_else(condition: impl Into<Formula>, then: impl Into<Program>, otherwise: impl Into<Program>) -> Self {
        let condition = condition.into();
        Self::test(&condition).then(then).or(Self::test(!condition).then(otherwise))
    }

    /// Runs `body` for as long as `condition` holds.
    pub fn while_loop(condition: impl Into<Formula>, body: impl Into<Program>) -> Self {
        let condition = condition.into();
        Self::test(&condition).then(body).repeat().then(Self::test(!condition))
    }

    /// Runs this and then `next`.
    pub fn then(&self, next: impl Into<Program>) -> Self {
        Self::sequence([self.clone(), next.into()])
    }

    /// Runs this or `other`.
    pub fn or(&self, other: impl Into<Program>) -> Self {
        Self::choice([self.clone(), other.into()])
    }

    /// Runs this any number of times, perhaps none.
    pub fn repeat(&self) -> Self {
        Self::new(Kind::Repeat { most: None }, vec![self.clone()])
    }

    /// Runs this at most so many times, perhaps none, whatever the bound of the check.
    pub fn repeat_up_to(&self, times: usize) -> Self {
        Self::new(Kind::Repeat { most: Some(times) }, vec![self.clone()])
    }

    fn new(kind: Kind, parts: Vec<Program>) -> Self {
        let height = parts.iter().map(|part| part.0.height.saturating_add(1)).max().unwrap_or(0);
        Self(Arc::new(Node { kind, parts, height }))
    }
}

impl From<Action> for Program {
    fn from(action: Action) -> Self {
        Self::new(Kind::Act(Box::new(Atomic::new(action))), Vec::new())
    }
}

impl From<&Action> for Program {
    fn from(action: &Action) -> Self {
        action.clone().into()
    }
}

impl From<&Program> for Program {
    fn from(borrowed: &Program) -> Self {
        borrowed.clone()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("kind", &self.0.kind).field("parts", &self.0.parts.len()).finish()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        while let Some(Program(part)) = self.parts.pop() {
            self.parts.extend(Arc::into_inner(part).iter_mut().flat_map(|part| part.parts.drain(..)));
        }
    }
}
