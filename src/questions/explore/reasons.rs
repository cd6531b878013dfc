//! Breaks "this has the truth value that it has after the flip" into smaller goals, down to premises.
//!
//! Invariant: a premise is true in both instances, and in any instance at all, the flip and the
//! goals of a step imply the goal that the step came from.

use std::collections::VecDeque;

use super::flip::{Change, Flip};
use crate::control::error::{Error, Result};
use crate::control::hash::HashMap;
use crate::logic::bounds::{AtomId, Tuple, TupleSet};
use crate::logic::syntax::{Binder, Expr, Formula, Multiplicity, Op, Substitution, Term, Variable};

/// Each level evaluates its parts anew, and nobody follows more, so deeper formulas stay whole.
const DEEPEST: usize = 200;

/// Something closed that is true or false.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    Formula(Term),
    Member(Tuple, Term),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Goal {
    Fact(Fact),
    /// Whether this tuple refutes a universal, witnesses an existential or lies in a comprehension.
    /// The flip changes that.
    Case(Term, Tuple),
    /// Whether both facts hold. The flip changes that.
    Both(Fact, Fact),
}

#[derive(Clone)]
pub(super) enum Step<G> {
    /// All the goals are needed, and the premise if there is one.
    All(Vec<G>, Option<Formula>),
    /// Any one goal is enough.
    Any(Vec<G>),
}

impl Fact {
    fn formula(&self) -> Formula {
        match self {
            Self::Formula(term) => Formula(term.clone()),
            Self::Member(tuple, expr) => Expr::from(tuple).is_in(Expr(expr.clone())),
        }
    }
}

impl Step<Goal> {
    fn facts(facts: impl IntoIterator<Item = Fact>) -> Self {
        Self::All(facts.into_iter().map(Goal::Fact).collect(), None)
    }

    fn restated(formula: Formula) -> Self {
        Self::facts([Fact::Formula(formula.0)])
    }

    fn premise(formula: Formula, truth: bool) -> Self {
        let premise = match (formula.0.op(), truth) {
            (_, true) => formula,
            (Op::Not, false) => Formula(formula.0.operands()[0].clone()),
            (_, false) => !formula,
        };
        Self::All(Vec::new(), Some(premise).filter(|premise| !premise.relations().is_empty()))
    }
}

impl Flip {
    /// How to meet `goal`, which lies `depth` steps below a constraint.
    pub(super) fn step(&self, goal: &Goal, depth: usize) -> Result<Step<Goal>> {
        let fact = match goal {
            Goal::Fact(fact) => fact,
            Goal::Case(binder, tuple) => return self.case(binder, tuple),
            Goal::Both(first, second) => return self.conjunction([(first.clone(), true), (second.clone(), true)]),
        };
        let formula = fact.formula();
        let Change { before, after } = self.truth(&formula)?;
        let step = match fact {
            _ if before == after => return Ok(Step::premise(formula, after)),
            _ if depth >= DEEPEST => Ok(None),
            Fact::Formula(term) => self.formula(term, after),
            Fact::Member(tuple, expr) => self.member(tuple, expr, after),
        };
        match step {
            Ok(None) | Err(Error::TooLarge { .. }) => Ok(Step::premise(self.anticipate(&formula), after)),
            Ok(Some(step)) => Ok(step),
            Err(error) => Err(error),
        }
    }

    /// For a formula that the flip turns to `after`. `None` leaves it whole.
    fn formula(&self, term: &Term, after: bool) -> Result<Option<Step<Goal>>> {
        let fact = |part: &Term| Fact::Formula(part.clone());
        let expr = |part: &Term| Expr(part.clone());
        Ok(Some(match (term.op(), term.operands()) {
            (Op::Not | Op::Label(_) | Op::Iff, parts) => Step::facts(parts.iter().map(fact)),
            (Op::And, parts) => self.conjunction(parts.iter().map(|part| (fact(part), true)))?,
            (Op::Or, parts) => self.conjunction(parts.iter().map(|part| (fact(part), false)))?,
            (Op::Implies, [condition, consequence]) => {
                self.conjunction([(fact(condition), true), (fact(consequence), false)])?
            }
            (Op::IfElse, parts) => self.branch(parts, fact)?,
            (Op::Bind(Binder::ForAll(Multiplicity::One) | Binder::Exists(Multiplicity::One)), _) => self.cases(term)?,
            (Op::No | Op::Some, [set]) => self.emptiness(&expr(set))?,
            (Op::Subset, [left, right]) => self.emptiness(&expr(left).difference(expr(right)))?,
            (Op::Equal, [left, right]) => Step::restated(expr(left).is_in(expr(right)) & expr(right).is_in(expr(left))),
            (Op::One | Op::Lone, [set]) if !after => self.not_single(set)?,
            (Op::Acyclic, [edges]) => self.emptiness(&expr(edges).closure().intersection(Expr::iden()))?,
            (&Op::Function { total }, [relation, domain, range]) if relation.arity() == 2 => {
                let (relation, domain) = (expr(relation), expr(domain));
                let images = domain.forall(|x| if total { x.join(&relation).one() } else { x.join(&relation).lone() });
                Step::restated(relation.is_in(domain * expr(range)) & images)
            }
            _ => return Ok(None),
        }))
    }

    /// For a tuple that the flip brings into `term` (`after`) or takes out. `None` leaves that whole.
    fn member(&self, tuple: &Tuple, term: &Term, after: bool) -> Result<Option<Step<Goal>>> {
        let fact = |part: &Term| Fact::Member(tuple.clone(), part.clone());
        let row = tuple.row();
        Ok(Some(match (term.op(), term.operands()) {
            // No other tuple of a relation changes, so this is the flip itself.
            (Op::Relation { .. }, _) => Step::facts([]),
            (Op::Union, parts) => self.conjunction(parts.iter().map(|part| (fact(part), false)))?,
            (Op::Intersection, parts) => self.conjunction(parts.iter().map(|part| (fact(part), true)))?,
            (Op::Difference, [left, right]) => self.conjunction([(fact(left), true), (fact(right), false)])?,
            (Op::IfElse, parts) => self.branch(parts, fact)?,
            (Op::Transpose, [pairs]) => Step::facts([self.row_in(&[row[1], row[0]], pairs)]),
            (Op::Product, [left, right]) => {
                let (head, tail) = row.split_at(left.arity());
                self.conjunction([(self.row_in(head, left), true), (self.row_in(tail, right), true)])?
            }
            (Op::Override, [old, new]) if row.len() > 1 => {
                let untouched = self.atom(row[0]).join(Expr(new.clone())).no();
                Step::restated(fact(new).formula() | (fact(old).formula() & untouched))
            }
            (Op::Join, [left, right]) => self.join(row, left, right)?,
            (Op::Closure | Op::ReflexiveClosure, [edges]) if after => {
                let path = shortest_path(&self.tuples(&Expr(edges.clone()))?.after, row[0], row[1]);
                Step::facts(path.iter().map(|edge| self.row_in(edge, edges)))
            }
            (Op::Closure | Op::ReflexiveClosure, [edges]) => {
                let (start, edges) = (self.atom(row[0]), Expr(edges.clone()));
                let reached = Expr::from(&self.tuples(&start.join(edges.closure()))?.after);
                Step::restated(start.union(&reached).join(edges).is_in(reached))
            }
            (Op::Bind(Binder::Comprehension), _) => Step::All(vec![Goal::Case(term.clone(), tuple.clone())], None),
            _ => return Ok(None),
        }))
    }

    /// Whether every fact has its paired truth value: all are needed to say yes, and one to say no.
    fn conjunction(&self, parts: impl IntoIterator<Item = (Fact, bool)>) -> Result<Step<Goal>> {
        let (mut agreeing, mut failing) = (Vec::new(), Vec::new());
        for (fact, wanted) in parts {
            let agrees = self.truth(&fact.formula())?.after == wanted;
            if agrees { &mut agreeing } else { &mut failing }.push(Goal::Fact(fact));
        }
        Ok(if failing.is_empty() { Step::All(agreeing, None) } else { Step::Any(failing) })
    }

    fn branch(&self, parts: &[Term], fact: impl Fn(&Term) -> Fact) -> Result<Step<Goal>> {
        let taken = if self.truth(&Formula(parts[0].clone()))?.after { &parts[1] } else { &parts[2] };
        Ok(Step::facts([Fact::Formula(parts[0].clone()), fact(taken)]))
    }

    /// For a set that is empty in just one instance: any tuple that comes, or else every tuple that
    /// goes, with the premise that there are `no_others`.
    fn comings_and_goings(
        &self,
        set: &Expr,
        goal: impl Fn(Tuple) -> Goal,
        no_others: impl FnOnce(Expr) -> Formula,
    ) -> Result<Step<Goal>> {
        let Change { before, after } = self.tuples(set)?;
        if !after.is_empty() {
            return Ok(Step::Any(after.iter().map(goal).collect()));
        }
        // Where a constant confines the set to those tuples, the premise would say nothing.
        let ceilings = match set.0.op() {
            Op::Intersection => set.0.operands(),
            Op::Difference => &set.0.operands()[..1],
            _ => &[],
        };
        let confines = |part: &Term| self.tuples(&Expr(part.clone())).is_ok_and(|part| part.after == before);
        let is_evident = ceilings.iter().any(|part| part.relations().is_empty() && confines(part));
        Ok(Step::All(before.iter().map(goal).collect(), (!is_evident).then(|| no_others(Expr::from(&before)))))
    }

    fn emptiness(&self, set: &Expr) -> Result<Step<Goal>> {
        self.comings_and_goings(set, |tuple| Goal::Fact(Fact::Member(tuple, set.0.clone())), |gone| set.is_in(gone))
    }

    fn not_single(&self, set: &Term) -> Result<Step<Goal>> {
        let Change { before, after } = self.tuples(&Expr(set.clone()))?;
        if after.is_empty() {
            return self.emptiness(&Expr(set.clone()));
        }
        let fact = |tuple| Fact::Member(tuple, set.clone());
        let with_another = |new: Tuple| Some(Goal::Both(fact(after.iter().find(|other| *other != new)?), fact(new)));
        Ok(Step::Any(after.difference(&before)?.iter().filter_map(with_another).collect()))
    }

    fn cases(&self, quantifier: &Term) -> Result<Step<Goal>> {
        let [variable, domain, body] = [0, 1, 2].map(|place| quantifier.operands()[place].clone());
        let (is_universal, body) = (is_universal(quantifier), Formula(body));
        let deciding = if is_universal { !&body } else { body.clone() };
        let deciding = Term::new(Op::Bind(Binder::Comprehension), [variable.clone(), domain.clone(), deciding.0]);
        let no_others = |gone| {
            let others =
                Formula(Term::new(quantifier.op().clone(), [variable, Expr(domain).difference(gone).0, body.0]));
            if is_universal { others } else { !others }
        };
        self.comings_and_goings(&Expr(deciding), |tuple| Goal::Case(quantifier.clone(), tuple), no_others)
    }

    fn case(&self, binder: &Term, tuple: &Tuple) -> Result<Step<Goal>> {
        let [variable, domain, body] = [0, 1, 2].map(|place| &binder.operands()[place]);
        let (value, rest) = tuple.row().split_at(variable.arity());
        let binding = Substitution::new().variable(&Variable(Expr(variable.clone())), &self.tuple_of(value));
        let body = match rest {
            [] => Fact::Formula(Formula(body.clone()).substitute(&binding).0),
            _ => self.row_in(rest, &Expr(body.clone()).substitute(&binding).0),
        };
        self.conjunction([(self.row_in(value, domain), true), (body, !is_universal(binder))])
    }

    fn join(&self, row: &[AtomId], left: &Term, right: &Term) -> Result<Step<Goal>> {
        let (head, tail) = row.split_at(left.arity() - 1);
        let from_head = head.iter().fold(Expr(left.clone()), |rest, &atom| self.atom(atom).join(rest));
        let to_tail = tail.iter().rfold(Expr(right.clone()), |rest, &atom| rest.join(self.atom(atom)));
        let middles = from_head.intersection(to_tail);
        let link = |middle: Tuple| {
            let (first, second) = ([head, middle.row()].concat(), [middle.row(), tail].concat());
            Goal::Both(self.row_in(&first, left), self.row_in(&second, right))
        };
        self.comings_and_goings(&middles, link, |gone| middles.is_in(gone))
    }

    fn row_in(&self, row: &[AtomId], expr: &Term) -> Fact {
        Fact::Member(self.tuple_of(row), expr.clone())
    }

    fn atom(&self, atom: AtomId) -> Expr {
        Expr::from(&self.tuple_of(&[atom]))
    }
}

fn is_universal(binder: &Term) -> bool {
    matches!(binder.op(), Op::Bind(Binder::ForAll(_)))
}

/// The edges of a shortest non-empty path, which must exist.
fn shortest_path(edges: &TupleSet, start: AtomId, end: AtomId) -> Vec<[AtomId; 2]> {
    let (mut parents, mut queue) = (HashMap::default(), VecDeque::from([start]));
    while let Some(from) = queue.pop_front() {
        for to in edges.rows().starting_with(from).map(|edge| edges.rows().row(edge)[1]) {
            parents.entry(to).or_insert_with(|| {
                queue.push_back(to);
                from
            });
        }
    }
    let edge_to = |to: AtomId| parents.get(&to).map(|&from| [from, to]);
    let backwards = std::iter::successors(edge_to(end), |&[from, _]| edge_to(from).filter(|_| from != start));
    Vec::from_iter(backwards).into_iter().rev().collect()
}
