//! What some instance holds: tuples that can be added, tuples that can vary, and formulas that can be true.
//!
//! Invariant: a tuple is ruled out only by a refutation, so what a stop leaves behind is still sound.

use super::explorer::Explorer;
use super::finding::Finding;
use super::session::{Choice, Session};
use super::sweep::{Probe, Sweep};
use crate::control::error::{Error, Result, Stop};
use crate::control::hash::IndexMap;
use crate::engine::{Outcome, Proposition};
use crate::logic::bounds::{Bounds, Instance, Tuple, TupleSet};
use crate::logic::syntax::{Formula, Relation};

impl Explorer<'_> {
    /// The tuples of the chosen relations that `instance` lacks, and that some instance has along
    /// with all that `instance` has in them. These are the tuples by which it can be [augmented](Self::augment).
    ///
    /// An unproved finding also lists the tuples that were not settled.
    pub fn possible_tuples(self, instance: &Instance) -> Result<Finding<Vec<(Relation, Tuple)>>> {
        Finding::of(|best| {
            let (chosen, mut session) = (self.chosen()?, self.open()?);
            session.keep_above(instance, &chosen)?;
            let mut choices = session.choices(&chosen)?;
            choices.retain(|choice| !instance.tuples(&choice.relation).is_ok_and(|held| held.contains(&choice.tuple)));
            if !session.is_satisfiable(&[])? {
                return Ok(());
            }
            let goals = choices.iter().map(|choice| choice.present).collect();
            let (refuted, ending) = settle(&mut session, goals, |_, _| Ok(()));
            let possible = choices.into_iter().zip(refuted).filter(|(_, refuted)| !refuted);
            *best = Some(possible.map(|(choice, _)| (choice.relation, choice.tuple)).collect());
            ending
        })
    }

    /// The narrowest bounds on the chosen relations that lose no instance: a lower bound has the
    /// tuples that are in every instance, and an upper bound lacks those that are in none.
    ///
    /// An unproved finding loses no instance either, and leaves open the tuples that were not settled.
    pub fn tight_bounds(self) -> Result<Finding<Bounds>> {
        Finding::of(|best| {
            let (chosen, mut session) = (self.chosen()?, self.open()?);
            let choices = session.choices(&chosen)?;
            if !session.is_satisfiable(&[])? {
                return Ok(());
            }
            // Presences stand apart from absences, so that a batch does not contradict itself.
            let presences = choices.iter().map(|choice| choice.present);
            let goals = presences.clone().chain(presences.map(|present| !present)).collect();
            let (refuted, ending) = settle(&mut session, goals, |_, _| Ok(()));
            let (never, always) = refuted.split_at(choices.len());
            let mut bounds = session.bounds().clone();
            narrow(&mut bounds, &choices, never, |bounds, relation, tuples| bounds.forbid(relation, tuples).map(drop))?;
            narrow(&mut bounds, &choices, always, |bounds, relation, tuples| {
                bounds.require(relation, tuples).map(drop)
            })?;
            *best = Some(bounds);
            ending
        })
    }

    /// For each of `formulas`, an instance in which it is true, or that there is none.
    pub fn which_can_hold(self, formulas: impl IntoIterator<Item = impl Into<Formula>>) -> Result<Vec<Outcome>> {
        let formulas: Vec<Formula> = formulas.into_iter().map(Into::into).collect();
        let (mut examples, mut refuted) = (vec![None; formulas.len()], vec![false; formulas.len()]);
        let ending = self.open().and_then(|mut session| {
            let goals = formulas.iter().map(|formula| session.selector(formula)).collect::<Result<_>>()?;
            if !session.is_satisfiable(&[])? {
                return Ok(());
            }
            let ending;
            (refuted, ending) = settle(&mut session, goals, |session, met| {
                let instance = session.found()?;
                session.solver().confirm(&instance, met.iter().map(|&goal| &formulas[goal]), session.bounds())?;
                met.iter().for_each(|&goal| examples[goal] = Some(instance.clone()));
                Ok(())
            });
            ending
        });
        let unsettled = Outcome::of(ending.map(|()| None))?;
        let outcome = |(example, refuted)| match (example, refuted) {
            (Some(instance), _) => Outcome::Sat(instance),
            (None, true) => Outcome::Unsat,
            (None, false) => unsettled.clone(),
        };
        Ok(examples.into_iter().zip(refuted).map(outcome).collect())
    }
}

/// Straight after a satisfiable call: whether each goal is refuted, and why if some were left
/// unsettled. `on_met` sees each instance, with the goals that it is the first to meet.
fn settle(
    session: &mut Session,
    goals: Vec<Proposition>,
    mut on_met: impl FnMut(&mut Session, &[usize]) -> Result<()>,
) -> (Vec<bool>, Result<()>) {
    let (mut refuted, mut sweep) = (vec![false; goals.len()], Sweep::new(goals));
    let mut run = || {
        let (mut probe, mut ending) = (Probe::Met, Ok(()));
        loop {
            match probe {
                Probe::Met => sweep.harvest(session).and_then(|met| on_met(session, &met))?,
                Probe::Refuted(goal) => refuted[goal] = true,
                Probe::Abandoned => ending = Err(Error::Stopped(Stop::Conflicts)),
                Probe::Inconclusive => {}
            }
            if sweep.is_done() {
                return ending;
            }
            probe = sweep.probe(session, &[])?;
        }
    };
    let ending = run();
    (refuted, ending)
}

/// Applies `change` to each relation, with the tuples of its `marked` choices.
fn narrow(
    bounds: &mut Bounds,
    choices: &[Choice],
    marked: &[bool],
    change: impl Fn(&mut Bounds, &Relation, TupleSet) -> Result<()>,
) -> Result<()> {
    let mut tuples = IndexMap::<&Relation, Vec<&Tuple>>::default();
    for (choice, _) in choices.iter().zip(marked).filter(|(_, marked)| **marked) {
        tuples.entry(&choice.relation).or_default().push(&choice.tuple);
    }
    tuples.into_iter().try_for_each(|(relation, tuples)| {
        let tuples = bounds.universe().tuples(relation.arity(), tuples)?;
        change(bounds, relation, tuples)
    })
}
