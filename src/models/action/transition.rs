//! Formulas about two states, with each primed relation replaced by a stand-in.

use super::{Error, Result};
use crate::control::hash::{HashMap, IndexMap};
use crate::logic::syntax::{Formula, Op, Relation, Temporal, Term};

/// Invariant: the formula has no temporal operator.
#[derive(Debug)]
pub(super) struct Transition {
    pub(super) formula: Formula,
    /// The relation that each stand-in is the later value of.
    pub(super) primed: IndexMap<Relation, Relation>,
}

impl Transition {
    pub(super) fn new(formula: &Formula, within: impl Fn() -> String) -> Result<Self> {
        let mut stand_ins = HashMap::default();
        // Each subterm as read in the earlier state, and in the later.
        let [earlier, _] = formula.term().fold(|term, operands: &[[Term; 2]]| {
            let read = |state: usize| term.with_operands(operands.iter().map(|readings| &readings[state]));
            match (Relation::of(term), term.op()) {
                (Some(relation), op) => {
                    let stand_in = Term::leaf(op.clone());
                    stand_ins.insert(stand_in.clone(), relation);
                    [term.clone(), stand_in]
                }
                (_, Op::Temporal(Temporal::Prime | Temporal::After)) => [operands[0][1].clone(), read(1)],
                _ => [read(0), read(1)],
            }
        });
        let formula = Formula::from(earlier);
        expect_one_state(&formula, within)?;
        let original = |stand_in: Relation| stand_ins.remove(stand_in.term()).map(|relation| (stand_in, relation));
        Ok(Self { primed: formula.relations().into_iter().filter_map(original).collect(), formula })
    }
}

/// Fails if `formula` has a mistake or a temporal operator.
pub(super) fn expect_one_state(formula: &Formula, within: impl Fn() -> String) -> Result<()> {
    formula.term().validate()?;
    let temporal = formula.term().subterms().into_iter().find(|term| matches!(term.op(), Op::Temporal(_)));
    temporal.map_or(Ok(()), |term| Err(Error::Temporal { part: term.excerpt(), within: within() }))
}
