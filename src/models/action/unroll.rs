//! Unrolls a program into a formula, and keeps its outline so that a run can be read off an instance.
//!
//! Each action and test is copied once for each iteration of the loops around it, and never for a choice.

use super::atomic::Atomic;
use super::program::Kind;
use super::states::{State, States};
use super::{Error, Program, Result};
use crate::control::stack::descend;
use crate::control::{Interrupt, Reservation};
use crate::logic::syntax::Formula;

/// The terms and claims that tie a piece into the one around it, beside one for each changed relation.
const GLUE_TERMS: usize = 8;

/// A position among the [`Unrolling::claims`].
#[derive(Clone, Copy)]
pub(super) struct ClaimId(pub(super) usize);

/// A statement about some states of a run.
pub(super) struct Claim<'p> {
    pub(super) formula: Formula,
    pub(super) outline: Outline<'p>,
}

pub(super) enum Outline<'p> {
    Condition,
    Step {
        action: &'p Atomic,
        after: State,
    },
    /// In the order in which they run.
    All(Vec<ClaimId>),
    Any(Vec<ClaimId>),
}

/// A program, started in some state.
pub(super) struct Piece {
    /// That it runs to its end.
    pub(super) completes: ClaimId,
    /// That it runs a loop once more than the bound allows, if that is sought and there is one.
    pub(super) overruns: Option<ClaimId>,
    pub(super) end: State,
}

pub(super) struct Unrolling<'p> {
    pub(super) states: States,
    /// Parts come before their wholes.
    pub(super) claims: Vec<Claim<'p>>,
    pub(super) iterations: usize,
    pub(super) seeks_overrun: bool,
    pub(super) interrupt: Interrupt,
    pub(super) reservation: Reservation,
}

impl<'p> Unrolling<'p> {
    pub(super) fn piece(&mut self, Program(node): &'p Program, start: &State) -> Result<Piece> {
        self.interrupt.check().map_err(crate::Error::from)?;
        let own = match &node.kind {
            Kind::Act(action) => {
                action.as_ref().as_ref().map_or(0, |action| action.transition.formula.term().subterms().len())
            }
            Kind::Test(condition) => condition.term().subterms().len(),
            Kind::Sequence | Kind::Choice | Kind::Repeat { .. } => 0,
        };
        self.reservation.grow_by_terms(own + GLUE_TERMS + self.states.width())?;
        descend(node.height, || match &node.kind {
            Kind::Act(action) => self.step(action.as_ref().as_ref().map_err(Error::clone)?, start),
            Kind::Test(condition) => {
                let completes = self.condition(self.states.holds_in(condition, start));
                Ok(Piece { completes, overruns: None, end: start.clone() })
            }
            Kind::Sequence => self.sequence(&node.parts, start),
            Kind::Choice => self.choice(&node.parts, start),
            Kind::Repeat { most } => self.repeat(&node.parts[0], *most, start),
        })
    }

    pub(super) fn condition(&mut self, formula: Formula) -> ClaimId {
        self.add(formula, Outline::Condition)
    }

    pub(super) fn all(&mut self, parts: Vec<ClaimId>) -> ClaimId {
        self.add(Formula::all(parts.iter().map(|part| &self.claims[part.0].formula)), Outline::All(parts))
    }

    fn any(&mut self, parts: Vec<ClaimId>) -> ClaimId {
        self.add(Formula::any(parts.iter().map(|part| &self.claims[part.0].formula)), Outline::Any(parts))
    }

    fn add(&mut self, formula: Formula, outline: Outline<'p>) -> ClaimId {
        self.claims.push(Claim { formula, outline });
        ClaimId(self.claims.len() - 1)
    }

    fn step(&mut self, action: &'p Atomic, start: &State) -> Result<Piece> {
        let end = self.states.advance(start, action.changed.iter())?;
        let formula = self.states.holds_between(&action.transition, start, &end);
        Ok(Piece { completes: self.add(formula, Outline::Step { action, after: end.clone() }), overruns: None, end })
    }

    fn sequence(&mut self, parts: &'p [Program], start: &State) -> Result<Piece> {
        let (pieces, end) = self.chain(parts.iter(), start)?;
        let completes = self.all(pieces.iter().map(|piece| piece.completes).collect());
        Ok(Piece { completes, overruns: self.overrun(&pieces, None), end })
    }

    fn choice(&mut self, parts: &'p [Program], start: &State) -> Result<Piece> {
        let pieces = parts.iter().map(|part| self.piece(part, start)).collect::<Result<Vec<_>>>()?;
        let end = pieces.iter().fold(start.clone(), |end, piece| end.merge(&piece.end));
        let branches = pieces.iter().map(|piece| {
            let catches_up = self.condition(self.states.copy(&piece.end, &end));
            self.all(vec![piece.completes, catches_up])
        });
        let branches = branches.collect();
        let overruns = self.any_of_some(pieces.iter().map(|piece| piece.overruns));
        Ok(Piece { completes: self.any(branches), overruns, end })
    }

    /// A loop that has stopped never resumes, so a run has one way through it.
    fn repeat(&mut self, body: &'p Program, most: Option<usize>, start: &State) -> Result<Piece> {
        let (laps, end) = self.chain(std::iter::repeat_n(body, most.unwrap_or(self.iterations)), start)?;
        let mut completes = self.all(Vec::new());
        for (done, lap) in laps.iter().enumerate().rev() {
            let before = done.checked_sub(1).map_or(start, |previous| &laps[previous].end);
            let stops = self.condition(self.states.copy(before, &end));
            let goes_on = self.all(vec![lap.completes, completes]);
            completes = self.any(vec![stops, goes_on]);
        }
        let mut goes_past = None;
        if self.seeks_overrun && most.is_none() {
            let extra = self.piece(body, &end)?;
            goes_past = self.any_of_some([Some(extra.completes), extra.overruns]);
        }
        Ok(Piece { completes, overruns: self.overrun(&laps, goes_past), end })
    }

    /// Starts each part where the one before ends.
    fn chain(&mut self, parts: impl Iterator<Item = &'p Program>, start: &State) -> Result<(Vec<Piece>, State)> {
        let (mut pieces, mut end) = (Vec::new(), start.clone());
        for part in parts {
            let piece = self.piece(part, &end)?;
            end = piece.end.clone();
            pieces.push(piece);
        }
        Ok((pieces, end))
    }

    /// That one of the chained `pieces` overruns, or that all complete and `afterwards` holds.
    fn overrun(&mut self, pieces: &[Piece], afterwards: Option<ClaimId>) -> Option<ClaimId> {
        pieces.iter().rev().fold(afterwards, |later, piece| {
            let later = later.map(|later| self.all(vec![piece.completes, later]));
            self.any_of_some([piece.overruns, later])
        })
    }

    fn any_of_some(&mut self, parts: impl IntoIterator<Item = Option<ClaimId>>) -> Option<ClaimId> {
        let parts = Vec::from_iter(parts.into_iter().flatten());
        if parts.len() > 1 { Some(self.any(parts)) } else { parts.first().copied() }
    }
}
