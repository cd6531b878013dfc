//! Why an instance has a tuple, or lacks it: what would break if that tuple alone were flipped.
//!
//! The reasons form an and-or graph, which is unfolded on demand. An explanation picks one way at
//! each "or" that it meets, and the picks are counted through like an odometer.

use std::fmt;

use super::explorer::{Explorer, Subject};
use super::flip::Flip;
use super::reasons::{Fact, Goal, Step};
use crate::control::Reservation;
use crate::control::error::{Misuse, Result};
use crate::control::hash::{HashSet, IndexMap};
use crate::engine::Solver;
use crate::logic::bounds::{Instance, IntoTuple, Tuple};
use crate::logic::syntax::{Expr, Formula, Op, Relation, Variable};

/// What a goal takes in the graph, while that is regrown.
const GOAL_BYTES: usize = 384;

/// One reason why a tuple cannot be flipped alone. It prints as a few lines for a person.
///
/// No instance within the bounds satisfies the constraint and the premises and has the tuple flipped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The relation that was asked about.
    pub relation: Relation,
    /// The tuple that was asked about.
    pub tuple: Tuple,
    /// Whether the instance has the tuple.
    pub present: bool,
    /// The constraint that the flip breaks, or `None` if a bound fixes the tuple.
    pub constraint: Option<Formula>,
    /// The labels of the constraint and of its parts whose truth the flip changes, outermost first.
    pub labels: Vec<String>,
    /// The values of quantified variables for which the flip matters, outermost first.
    pub bindings: Vec<(Variable, Tuple)>,
    /// Closed formulas that are true with the tuple and without it.
    pub premises: Vec<Formula>,
}

/// A lazy enumeration of explanations, which can be exponentially many. After an error it ends.
pub struct Explanations {
    flip: Flip,
    limits: Solver,
    is_bound: bool,
    /// The constraints that the flip breaks and that are not done with, the current one last.
    broken: Vec<Formula>,
    graph: IndexMap<Goal, Node>,
    /// For each "or" of the next explanation, in the order met: the way to take, and how many there are.
    picks: Vec<(usize, usize)>,
    /// The goals that showed in each explanation of the current constraint.
    given: HashSet<Vec<usize>>,
    reservation: Reservation,
}

struct Node {
    depth: usize,
    step: Option<Step<usize>>,
}

impl Explorer<'_> {
    /// Why `instance` has this tuple in `relation`, or why it has not. There is no explanation just
    /// when flipping the tuple alone gives another instance.
    ///
    /// It reads the bounds, constraints and assumptions, which `instance` must satisfy, and no
    /// clause over propositions.
    pub fn why(self, instance: &Instance, relation: &Relation, keys: impl IntoTuple) -> Result<Explanations> {
        let bounds = self.bounds();
        let (bound, tuple) = (&bounds.relations[bounds.position(relation)?], bounds.universe().tuple(keys)?);
        if !bounds.admit(instance) {
            return Err(Misuse::InstanceOutsideBounds.into());
        }
        let (limits, constraints) = match &self.subject {
            Subject::Problem(solver, _) => (Solver::clone(solver), Vec::new()),
            Subject::Search(search) => (search.solver().clone(), search.constraints().collect()),
        };
        let is_bound = bound.lower.contains(&tuple) || !bound.upper.contains(&tuple);
        let (flip, mut broken) = (Flip::new(limits.started(), instance, relation, tuple)?, Vec::new());
        for constraint in Formula::all(constraints.into_iter().chain(&self.assumptions)).constraints() {
            let truth = flip.truth(&constraint)?;
            bounds.expect_tied(&constraint.0)?;
            if !truth.before {
                return Err(Misuse::FalseInstance { constraint: constraint.0.excerpt() }.into());
            } else if !truth.after && !is_bound {
                broken.push(constraint);
            }
        }
        broken.reverse();
        let (graph, picks, given) = Default::default();
        Ok(Explanations {
            reservation: limits.reserve("explaining a tuple"),
            flip,
            limits,
            is_bound,
            broken,
            graph,
            picks,
            given,
        })
    }
}

impl Explanations {
    fn blank(&self, constraint: Option<Formula>) -> Explanation {
        let (relation, tuple, present) = (self.flip.relation.clone(), self.flip.tuple.clone(), self.flip.present);
        let (labels, bindings, premises) = Default::default();
        Explanation { relation, tuple, present, constraint, labels, bindings, premises }
    }

    fn find(&mut self) -> Result<Option<Explanation>> {
        self.flip.solver = self.limits.started();
        while let Some(constraint) = self.broken.last().cloned() {
            self.flip.solver.interrupt().check()?;
            let (explanation, shown) = self.walk(constraint)?;
            let bytes = GOAL_BYTES + size_of_val(&*shown);
            let is_new = self.given.insert(shown);
            self.reservation.grow(if is_new { bytes } else { 0 })?;
            while self.picks.pop_if(|(way, ways)| *way + 1 == *ways).is_some() {}
            match self.picks.last_mut() {
                Some((way, _)) => *way += 1,
                None => {
                    self.broken.pop();
                    self.given.clear();
                }
            }
            if is_new {
                return Ok(Some(explanation));
            }
        }
        Ok(None)
    }

    /// The explanation that the picks lead to, and the goals that show in it.
    fn walk(&mut self, constraint: Formula) -> Result<(Explanation, Vec<usize>)> {
        let mut pending = vec![self.node(Goal::Fact(Fact::Formula(constraint.0.clone())), 0)];
        let (mut explanation, mut shown) = (self.blank(Some(constraint)), Vec::new());
        let (mut seen, mut forks) = (HashSet::default(), 0);
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            match self.step(node)? {
                Step::All(goals, Some(premise)) => {
                    explanation.premises.push(premise);
                    shown.push(node);
                    if goals.is_empty() {
                        // A label on a premise is not among those that the flip changes.
                        continue;
                    }
                    pending.extend(goals.iter().rev());
                }
                Step::All(goals, None) => pending.extend(goals.iter().rev()),
                Step::Any(goals) => {
                    if forks == self.picks.len() {
                        self.picks.push((0, goals.len()));
                    }
                    pending.push(goals[self.picks[forks].0]);
                    forks += 1;
                }
            }
            match self.goal(node) {
                Goal::Case(binder, tuple) => {
                    let variable = Variable(Expr(binder.operands()[0].clone()));
                    let value = self.flip.tuple_of(&tuple.row()[..variable.arity()]);
                    explanation.bindings.push((variable, value));
                }
                Goal::Fact(Fact::Formula(term)) if let Op::Label(label) = term.op() => {
                    explanation.labels.push(label.to_string());
                }
                _ => continue,
            }
            shown.push(node);
        }
        shown.sort_unstable();
        Ok((explanation, shown))
    }

    fn node(&mut self, goal: Goal, depth: usize) -> usize {
        let entry = self.graph.entry(goal);
        let node = entry.index();
        entry.or_insert(Node { depth, step: None });
        node
    }

    fn goal(&self, node: usize) -> &Goal {
        self.graph.get_index(node).expect("nodes are never removed").0
    }

    fn step(&mut self, node: usize) -> Result<Step<usize>> {
        if let Some(step) = &self.graph[node].step {
            return Ok(step.clone());
        }
        let depth = self.graph[node].depth;
        let step = self.flip.step(self.goal(node), depth)?;
        let (Step::All(goals, _) | Step::Any(goals)) = &step;
        self.reservation.grow(GOAL_BYTES * (1 + goals.len()))?;
        let mut nodes = |goals: Vec<Goal>| goals.into_iter().map(|goal| self.node(goal, depth + 1)).collect();
        let step = match step {
            Step::All(goals, premise) => Step::All(nodes(goals), premise),
            Step::Any(goals) => Step::Any(nodes(goals)),
        };
        Ok(self.graph[node].step.insert(step).clone())
    }
}

impl Iterator for Explanations {
    type Item = Result<Explanation>;

    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::take(&mut self.is_bound) {
            return Some(Ok(self.blank(None)));
        }
        self.find().inspect_err(|_| self.broken.clear()).transpose()
    }
}

impl std::iter::FusedIterator for Explanations {}

impl fmt::Debug for Explanations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Flip { relation, tuple, .. } = &self.flip;
        f.debug_struct("Explanations").field("relation", relation).field("tuple", tuple).finish_non_exhaustive()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, bound, flip) = if self.present {
            ("has", "its lower bound requires it", "removing")
        } else {
            ("lacks", "its upper bound leaves it out", "adding")
        };
        write!(f, "{} {verb} {}, because ", self.relation, self.tuple)?;
        let Some(constraint) = &self.constraint else { return f.write_str(bound) };
        match constraint.label() {
            Some(label) if constraint.denies_its_label() => write!(f, "{flip} it would make {label:?} true")?,
            Some(label) => write!(f, "{flip} it would break {label:?}")?,
            None => write!(f, "{flip} it would break {}", constraint.0.excerpt())?,
        }
        for label in self.labels.iter().skip(usize::from(constraint.label().is_some())) {
            write!(f, "\n  through {label:?}")?;
        }
        for (place, (variable, value)) in self.bindings.iter().enumerate() {
            write!(f, "{}{variable} = {value}", if place == 0 { "\n  for " } else { ", " })?;
        }
        self.premises.iter().try_for_each(|premise| write!(f, "\n  given {premise}"))
    }
}
