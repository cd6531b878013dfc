//! Instances that are minimal or maximal by inclusion.
//!
//! Both are one problem: meet a maximal set of goals, each the absence or each the presence of a
//! tuple. The clause "meet a goal that this instance misses" asks for a better instance, and, once
//! there is none, blocks all that this one beats. It never blocks another extreme instance.

use super::explorer::{Explorer, Subject};
use super::finding::Finding;
use super::session::Session;
use super::sweep::{Probe, Sweep};
use crate::control::error::Result;
use crate::engine::Proposition;
use crate::logic::bounds::{Instance, IntoTuple};
use crate::logic::syntax::{Formula, Relation};
use crate::questions::classes::{Isomorphism, SeenClasses};

#[derive(Clone, Copy)]
enum Direction {
    Shrink,
    Grow,
}

/// A lazy enumeration of minimal or maximal instances, one for each such value of the chosen
/// relations. If it is stopped it yields that error, and then ends.
#[derive(Debug)]
pub struct Extremes<'s> {
    session: Session<'s>,
    goals: Vec<Proposition>,
    classes: Option<OneOfEachClass>,
    ended: bool,
}

/// Symmetry is broken in seeds alone. Every class of extreme instances has a member that may be a
/// seed, and only finding that very member blocks it.
#[derive(Debug)]
struct OneOfEachClass {
    seed: Proposition,
    seen: SeenClasses,
}

impl<'s> Explorer<'s> {
    /// An instance from which no tuples of the chosen relations can be taken, alone or together.
    ///
    /// It need not have the fewest tuples: [`optimal`](Self::optimal) finds that.
    pub fn minimal(self) -> Result<Finding<Instance>> {
        self.extreme(Direction::Shrink)
    }

    /// An instance to which no tuples of the chosen relations can be added, alone or together.
    pub fn maximal(self) -> Result<Finding<Instance>> {
        self.extreme(Direction::Grow)
    }

    /// Every [minimal](Self::minimal) instance.
    pub fn all_minimal(self) -> Result<Extremes<'s>> {
        self.extremes(Direction::Shrink)
    }

    /// Every [maximal](Self::maximal) instance.
    pub fn all_maximal(self) -> Result<Extremes<'s>> {
        self.extremes(Direction::Grow)
    }

    /// One [minimal](Self::minimal) instance of each [isomorphism](Isomorphism) class. A search
    /// with clauses over propositions is refused, as its symmetry is not known.
    pub fn minimal_classes(self) -> Result<Extremes<'s>> {
        self.classes(Direction::Shrink)
    }

    /// The same for [maximal](Self::maximal) instances.
    pub fn maximal_classes(self) -> Result<Extremes<'s>> {
        self.classes(Direction::Grow)
    }

    /// The minimal ones among the instances that have this tuple in `relation`, and all that
    /// `instance` has in the chosen relations.
    pub fn augment(self, instance: &Instance, relation: &Relation, keys: impl IntoTuple) -> Result<Extremes<'s>> {
        let chosen = self.chosen()?;
        let mut extremes = self.all_minimal()?;
        let added = extremes.session.tuple(relation, keys)?;
        extremes.session.add_clause(&[added])?;
        extremes.session.keep_above(instance, &chosen)?;
        Ok(extremes)
    }

    fn extremes(self, direction: Direction) -> Result<Extremes<'s>> {
        let (chosen, mut session) = (self.chosen()?, self.open()?);
        let goals = session.choices(&chosen)?.into_iter().map(|choice| match direction {
            Direction::Shrink => !choice.present,
            Direction::Grow => choice.present,
        });
        Ok(Extremes { goals: goals.collect(), session, classes: None, ended: false })
    }

    fn classes(self, direction: Direction) -> Result<Extremes<'s>> {
        let (chosen, mut extremes) = (self.chosen()?, self.extremes(direction)?);
        let session = &mut extremes.session;
        let seed = session.leading(&chosen)?;
        let (interrupt, formula) = (session.solver().interrupt(), Formula::all(session.constraints()));
        let isomorphism = Isomorphism::within(interrupt.clone(), &formula, session.bounds())?.over(&chosen)?;
        extremes.classes = Some(OneOfEachClass { seed, seen: SeenClasses::new(isomorphism, &interrupt) });
        Ok(extremes)
    }

    fn extreme(mut self, direction: Direction) -> Result<Finding<Instance>> {
        let chosen = self.chosen()?;
        Finding::of(|best| {
            let Subject::Problem(solver, bounds) = &mut self.subject else {
                return self.extremes(direction)?.find(best);
            };
            // A one-shot solve finds a seed sooner than a search does, and all that could beat the
            // seed lies within bounds that are usually far narrower.
            **solver = solver.started();
            *best = solver.solve(Formula::all(&self.assumptions), bounds)?.decided()?;
            let Some(seed) = best else { return Ok(()) };
            for relation in &chosen {
                let (bound, value) = (bounds.relations[relation].clone(), seed.tuples(relation)?);
                match direction {
                    Direction::Shrink => bounds.between(relation, bound.lower, value)?,
                    Direction::Grow => bounds.between(relation, value, bound.upper)?,
                };
            }
            if chosen.iter().all(|relation| bounds.relations[relation].is_exact()) {
                return Ok(());
            }
            let mut extremes = self.extremes(direction)?;
            Climb::new(&extremes.goals).finish(&mut extremes.session, best)
        })
    }
}

impl Extremes<'_> {
    /// Leaves an extreme instance in `best`, if one is left, and blocks it.
    fn find(&mut self, best: &mut Option<Instance>) -> Result<()> {
        let seed = self.classes.as_ref().map(|classes| classes.seed);
        if !self.session.is_satisfiable(seed.as_slice())? {
            return Ok(());
        }
        let mut climb = Climb::new(&self.goals);
        climb.advance(&mut self.session, best)?;
        climb.finish(&mut self.session, best)
    }

    fn find_new(&mut self) -> Result<Option<Instance>> {
        loop {
            let mut best = None;
            self.find(&mut best)?;
            let (Some(instance), Some(classes)) = (&best, &mut self.classes) else { return Ok(best) };
            if classes.seen.insert(instance, &self.session.solver().interrupt())? {
                return Ok(best);
            }
        }
    }
}

impl Iterator for Extremes<'_> {
    type Item = Result<Instance>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        self.session.restart_clock();
        let item = self.find_new().transpose();
        self.ended = !matches!(item, Some(Ok(_)));
        item
    }
}

impl std::iter::FusedIterator for Extremes<'_> {}

/// The way from one instance to an extreme one.
struct Climb<'g> {
    goals: &'g [Proposition],
    /// Whether the best instance meets each goal.
    met: Vec<bool>,
    sweep: Sweep,
}

impl<'g> Climb<'g> {
    /// Starts from an instance that meets no goal.
    fn new(goals: &'g [Proposition]) -> Self {
        Self { goals, met: vec![false; goals.len()], sweep: Sweep::new(goals.to_vec()) }
    }

    /// Moves to the search's instance.
    fn advance(&mut self, session: &mut Session, best: &mut Option<Instance>) -> Result<()> {
        *best = Some(session.found()?);
        for (met, &goal) in self.met.iter_mut().zip(self.goals) {
            *met = session.meets(goal)?;
        }
        self.sweep.harvest(session).map(drop)
    }

    fn goals_where(&self, met: bool) -> Vec<Proposition> {
        self.goals.iter().zip(&self.met).filter(|(_, is_met)| **is_met == met).map(|(&goal, _)| goal).collect()
    }

    /// One clause proves an instance extreme, but may gain a single tuple a round. So each round
    /// also sweeps, through one more failure than the last, which keeps the long clauses few.
    fn finish(mut self, session: &mut Session, best: &mut Option<Instance>) -> Result<()> {
        for failures_allowed in 0_usize.. {
            session.add_clause(&self.goals_where(false))?;
            if !session.is_satisfiable(&self.goals_where(true))? {
                break;
            }
            self.advance(session, best)?;
            let mut failures = 0;
            while failures < failures_allowed && !self.sweep.is_done() {
                match self.sweep.probe(session, &self.goals_where(true))? {
                    Probe::Met => self.advance(session, best)?,
                    _ => failures += 1,
                }
            }
        }
        Ok(())
    }
}
