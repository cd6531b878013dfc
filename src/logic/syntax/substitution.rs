//! Replaces relations and free variables by expressions, all at once and without capture.
//!
//! A subterm is rebuilt once for each way in which the binders around it hide the variables that
//! matter. That is once, unless it is shared between the inside and the outside of such a binder.

use smallvec::SmallVec;

use super::{Expr, Free, Op, Relation, Term, Variable};
use crate::control::error::{Error, Result};
use crate::control::hash::{HashMap, IndexMap, IndexSet};

/// The most copies of subterms, beyond the first of each, that hidden variables may call for.
const MOST_COPIES: usize = 1 << 20;

/// Expressions to put in the place of relations and of free variables.
///
/// All are replaced at once, so two can swap. A declared variable that is free in a replacement is
/// renamed, and every other keeps its identity and so its witness. Under a temporal operator, a
/// replacement is read in the state where it stands.
///
/// ```
/// use relfind::{Relation, Substitution};
///
/// let (next, extra) = (Relation::binary("next"), Relation::binary("extra"));
/// let grown = Substitution::new().relation(&next, &next + &extra);
/// assert_eq!(next.acyclic().substitute(&grown).to_string(), (&next + &extra).acyclic().to_string());
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Substitution {
    replacements: IndexMap<Expr, Expr>,
    mistake: Option<Error>,
}

/// A subterm, and those of its watched free variables that a binder around it declares.
type Place<'t> = (&'t Term, SmallVec<[usize; 2]>);

impl Substitution {
    /// Replaces nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also replaces `relation`, by an expression of its arity.
    #[track_caller]
    pub fn relation(self, relation: &Relation, replacement: impl Into<Expr>) -> Self {
        self.with(relation, replacement.into())
    }

    /// Also replaces `variable` outside its declarations, by an expression of its arity.
    #[track_caller]
    pub fn variable(self, variable: &Variable, replacement: impl Into<Expr>) -> Self {
        self.with(variable, replacement.into())
    }

    #[track_caller]
    fn with(mut self, leaf: &Expr, replacement: Expr) -> Self {
        let mut checked = leaf.0.validate().and(replacement.0.validate());
        if checked.is_ok() && leaf.arity() != replacement.arity() {
            let operands = [leaf.0.clone(), replacement.0.clone()];
            checked = Term::invalid("a replacement needs the arity of what it replaces", &operands).validate();
        }
        self.mistake = self.mistake.or(checked.err());
        self.replacements.insert(leaf.clone(), replacement);
        self
    }

    fn apply(&self, root: &Term) -> Result<Term> {
        self.mistake.clone().map_or(root.validate(), Err)?;
        // The variables that a binder could capture come first, each with the one that it declares instead.
        let mut watched = IndexSet::default();
        for replacement in self.replacements.values() {
            watched.extend(replacement.0.free_variables()?.into_iter().map(Term::from));
        }
        let renamed = Vec::from_iter(watched.iter().map(|variable: &Term| Term::leaf(variable.op().clone())));
        watched.extend(self.replacements.keys().filter_map(|leaf| Variable::of(&leaf.0)).map(Term::from));
        let mut free = HashMap::<&Term, Free<usize>>::default();
        for term in root.subterms_where(|_| !watched.is_empty()) {
            let used = Free::of(term, || watched.get_index_of(term), |position| &free[&term.operands()[position]])?;
            free.insert(term, used);
        }

        let limit = MOST_COPIES + if watched.is_empty() { usize::MAX / 2 } else { free.len() };
        let mut done: HashMap<Place, Term> = HashMap::default();
        let start: Place = (root, SmallVec::new());
        let mut pending = vec![(start.clone(), false)];
        while let Some((place, operands_are_done)) = pending.pop() {
            let (term, hidden) = &place;
            if done.contains_key(&place) {
                continue;
            }
            let declared = term.operands().first().filter(|_| matches!(term.op(), Op::Bind(_)));
            let declared = declared.and_then(|variable| watched.get_index_of(variable));
            let inner = term.operands().iter().enumerate().map(|(position, operand)| -> Place {
                // A binder's domain, at position 1, lies outside it.
                let is_hidden =
                    |used: &usize| position != 1 && declared == Some(*used) || hidden.binary_search(used).is_ok();
                (
                    operand,
                    free.get(operand).into_iter().flat_map(|used| used.iter().copied()).filter(is_hidden).collect(),
                )
            });
            let result = match (term.operands(), hidden.first()) {
                ([], Some(&variable)) => renamed.get(variable).unwrap_or(term).clone(),
                ([], None) => self.replacements.get(&Expr((*term).clone())).map_or(*term, |new| &new.0).clone(),
                _ if operands_are_done => term.with_operands(inner.map(|operand| done[&operand].clone())),
                _ => {
                    pending.push((place.clone(), true));
                    pending.extend(inner.map(|operand| (operand, false)));
                    continue;
                }
            };
            done.insert(place, result);
            if done.len() > limit {
                return Err(Error::TooLarge {
                    what: format!("substituting in {}", root.excerpt()),
                    limit,
                    unit: "terms",
                });
            }
        }
        Ok(done[&start].clone())
    }
}

impl Term {
    /// This with the replacements made. What they leave alone stays shared.
    #[must_use]
    pub fn substitute(&self, substitution: &Substitution) -> Self {
        substitution.apply(self).unwrap_or_else(|error| Self::leaf(Op::Invalid(Box::new(error))))
    }
}
