//! What a question is about: a problem or a live search, chosen relations, and assumptions.

use super::session::Session;
use crate::control::error::Result;
use crate::control::hash::IndexSet;
use crate::engine::{Search, Solver};
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Formula, Relation};

/// One question about the instances of some constraints, from [`Solver::explore`] or [`Search::explore`].
///
/// The solver's timeout spans the whole question, or one step of an enumeration.
///
/// ```
/// use relfind::{Bounds, Relation, Solver, Universe};
///
/// let (universe, chosen) = (Universe::new(["a", "b", "c"])?, Relation::unary("chosen"));
/// let mut bounds = Bounds::new(&universe);
/// bounds.at_most(&chosen, universe.all(1)?)?;
///
/// assert_eq!(Solver::new().explore(chosen.some(), &bounds).all_minimal()?.count(), 3);
/// # Ok::<(), relfind::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Explorer<'s> {
    pub(super) subject: Subject<'s>,
    pub(super) assumptions: Vec<Formula>,
    chosen: Option<IndexSet<Relation>>,
}

#[derive(Debug)]
pub(super) enum Subject<'s> {
    /// The formula is the first of the assumptions.
    Problem(Box<Solver>, Bounds),
    Search(&'s mut Search),
}

impl Solver {
    /// Starts one question about the instances of `formula` within `bounds`.
    pub fn explore(&self, formula: impl Into<Formula>, bounds: &Bounds) -> Explorer<'static> {
        Explorer::new(Subject::Problem(self.accounted().into(), bounds.clone())).assuming(formula)
    }
}

impl Search {
    /// Starts one question about the constraints as they stand. It leaves them, the levels and
    /// the limits as they were, and later questions gain from what the solver learns.
    pub fn explore(&mut self) -> Explorer<'_> {
        Explorer::new(Subject::Search(self))
    }
}

impl<'s> Explorer<'s> {
    fn new(subject: Subject<'s>) -> Self {
        Self { subject, assumptions: Vec::new(), chosen: None }
    }

    /// Compares instances by these relations alone, where the default is all. The others may take any value.
    pub fn over<'r>(mut self, relations: impl IntoIterator<Item = &'r Relation>) -> Self {
        self.chosen.get_or_insert_default().extend(relations.into_iter().cloned());
        self
    }

    /// Considers only the instances that also satisfy `assumption`.
    pub fn assuming(mut self, assumption: impl Into<Formula>) -> Self {
        self.assumptions.push(assumption.into());
        self
    }

    pub(super) fn bounds(&self) -> &Bounds {
        match &self.subject {
            Subject::Problem(_, bounds) => bounds,
            Subject::Search(search) => search.bounds(),
        }
    }

    /// The relations by which instances are compared, all of them bound.
    pub(super) fn chosen(&self) -> Result<IndexSet<Relation>> {
        let chosen = self.chosen.clone().unwrap_or_else(|| self.bounds().relations().cloned().collect());
        chosen.iter().try_for_each(|relation| self.bounds().position(relation).map(drop))?;
        Ok(chosen)
    }

    /// Starts the clock, and gives a search that holds the assumptions.
    pub(super) fn open(self) -> Result<Session<'s>> {
        let mut session = match self.subject {
            Subject::Problem(solver, bounds) => Session::owning(solver.search(&bounds)),
            Subject::Search(search) => Session::borrowing(search),
        };
        session.add(Formula::all(self.assumptions))?;
        Ok(session)
    }
}
