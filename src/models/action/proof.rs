//! A triple that has been checked, and what follows from it.

use std::sync::Arc;

use super::{Action, Error, Result, Run};
use crate::control::hash::{HashSet, IndexSet};
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Formula, Relation};

/// Evidence that a [`Triple`](super::Triple) holds within some bounds. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Proof(pub(super) Arc<Established>);

#[derive(Clone, Debug)]
pub(super) struct Established {
    pub(super) pre: Formula,
    pub(super) post: Formula,
    /// Relates the first state to the last.
    pub(super) effect: Formula,
    pub(super) changed: IndexSet<Relation>,
    pub(super) bounds: Bounds,
    pub(super) cut: Option<Run>,
}

impl Proof {
    /// A run that was not followed to its end, if there is one: it takes a loop once more than the
    /// bound allows. It may come from the check of a triple that the program uses as an action.
    pub fn cut(&self) -> Option<&Run> {
        self.0.cut.as_ref()
    }

    /// One step that does all that the program may do, and perhaps more.
    ///
    /// From a state that meets the precondition it leads to any that meets the postcondition. From
    /// any other it may do anything to the relations that the program changes, so that a use
    /// outside the precondition shows as a counterexample. It serves within these bounds or narrower ones.
    pub fn as_action(&self, name: impl Into<String>) -> Action {
        let Established { pre, post, effect, changed, .. } = &*self.0;
        let mut action = Action::new(name).ensures(pre.implies(post.after() & effect)).changes(changed);
        action.proof = Some(self.clone());
        action
    }

    /// From `{inv} body {inv}`, the proof of `{inv} body.repeat() {inv}` for any number of iterations.
    ///
    /// Each [constraint](Formula::constraints) of the precondition must be one of the postcondition.
    pub fn repeated(&self) -> Result<Self> {
        let restored: HashSet<Formula> = self.0.post.constraints().into_iter().collect();
        if let Some(lost) = self.0.pre.constraints().iter().find(|constraint| !restored.contains(constraint)) {
            return Err(Error::NotInvariant { constraint: lost.term().excerpt() });
        }
        Ok(Self(Arc::new(Established { post: self.0.pre.clone(), effect: true.into(), ..(*self.0).clone() })))
    }

    /// Whether each state within `bounds` was considered.
    pub(super) fn covers(&self, bounds: &Bounds) -> bool {
        let checked = &self.0.bounds;
        checked.universe() == bounds.universe()
            && checked.integers().eq(bounds.integers())
            && checked.relations().all(|relation| {
                let (Ok(wide), Ok(narrow)) = (checked.bound(relation), bounds.bound(relation)) else { return true };
                wide.lower.is_subset(&narrow.lower) && narrow.upper.is_subset(&wide.upper)
            })
    }
}
