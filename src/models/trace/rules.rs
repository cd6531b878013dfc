//! Splits a temporal formula into rules that hold at first or always, and unrolls those.
//!
//! Where a rule reads only states that have copies, it says the same of every length. Such instances
//! are *settled*: true of the first states of every trace, so a search can assert them for good.

use std::ops::Range;

use super::unroll::Unrolling;
use crate::control::error::Result;
use crate::control::hash::{HashMap, HashSet};
use crate::engine::Solver;
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Formula, Op, Substitution, Temporal, Term, Variable};

pub(super) struct Rule {
    pub(super) body: Formula,
    always: bool,
}

impl Rule {
    /// Rules whose conjunction is `formula`. Each keeps the outermost label around it.
    pub(super) fn split(formula: &Formula) -> Vec<Self> {
        let (mut rules, mut seen) = (Vec::new(), HashSet::default());
        let mut pending = vec![(formula.term(), true, false, None)];
        while let Some((term, holds, always, label)) = pending.pop() {
            let operands = term.operands();
            match (term.op(), holds) {
                _ if !seen.insert((term, holds, always)) => {}
                (Op::Label(own), _) => pending.push((&operands[0], holds, always, label.or(Some(&**own)))),
                (Op::Not, _) => pending.push((&operands[0], !holds, always, label)),
                (Op::And, true) | (Op::Or, false) => {
                    pending.extend(operands.iter().rev().map(|operand| (operand, holds, always, label)));
                }
                (Op::Implies, false) => {
                    pending.extend([(&operands[1], false, always, label), (&operands[0], true, always, label)]);
                }
                (Op::Temporal(Temporal::Always), true) | (Op::Temporal(Temporal::Eventually), false) => {
                    pending.push((&operands[0], holds, true, label));
                }
                _ => {
                    let body = if holds { Formula::from(term) } else { !Formula::from(term) };
                    rules.push(Self { body: label.map_or(body.clone(), |label| body.labelled(label)), always });
                }
            }
        }
        rules
    }

    /// The rule in the states that `length` settles and `known`, a smaller length, does not.
    pub(super) fn settled(&self, unrolling: &Unrolling, known: Option<usize>, length: usize) -> Formula {
        let start = known.map_or(0, |known| self.settled_states(unrolling, known));
        self.in_states(unrolling, start..self.settled_states(unrolling, length))
    }

    /// The rest of the rule, for lassos of this length.
    pub(super) fn unsettled(&self, unrolling: &Unrolling, length: usize) -> Formula {
        let start = self.settled_states(unrolling, length);
        if self.always {
            self.in_states(unrolling, start..length) & unrolling.in_later_laps(&self.body)
        } else {
            self.in_states(unrolling, start..1)
        }
    }

    fn settled_states(&self, unrolling: &Unrolling, length: usize) -> usize {
        let states = (length + 1).saturating_sub(unrolling.lookahead(&self.body));
        if self.always { states } else { states.min(1) }
    }

    fn in_states(&self, unrolling: &Unrolling, states: Range<usize>) -> Formula {
        Formula::all(states.map(|state| unrolling.in_state(&self.body, state)))
    }
}

/// Finds the mistakes in `formula`, even in parts that a short trace never reads.
pub(super) fn check(formula: &Formula, bounds: &Bounds, solver: &Solver) -> Result<()> {
    // Each temporal operator keeps the polarity of its operands, as these stand-ins do.
    let timeless = formula.term().rewrite(|term| match term.op() {
        Op::Temporal(Temporal::Prime) => Some(Term::new(Op::Union, term.operands())),
        Op::Temporal(_) => Some(Term::new(Op::And, term.operands())),
        _ => None,
    });
    solver.search(bounds).add(timeless)
}

/// The variables declared under a temporal operator, whose witnesses differ from state to state.
pub(super) fn transient_variables(formula: &Formula) -> HashSet<Variable> {
    let (mut under_operator, mut variables) = (HashSet::default(), HashSet::default());
    for term in formula.term().subterms().into_iter().rev() {
        if matches!(term.op(), Op::Temporal(_)) || under_operator.contains(term) {
            under_operator.extend(term.operands());
            if let Op::Bind(_) = term.op() {
                variables.extend(Variable::of(&term.operands()[0]));
            }
        }
    }
    variables
}

/// `formula`, in which no variable is declared both under a temporal operator and outside all of them.
/// The inner declarations are renamed, so that the outer one keeps its witness.
pub(super) fn with_transients_apart(formula: Formula) -> Formula {
    let (transient, is_temporal) = (transient_variables(&formula), |term: &Term| matches!(term.op(), Op::Temporal(_)));
    let declared = |term: &Term| matches!(term.op(), Op::Bind(_)).then(|| Variable::of(&term.operands()[0])).flatten();
    let outer = formula.term().subterms_where(|term| !is_temporal(term)).into_iter().filter_map(declared);
    let twin = |variable: Variable| (variable.clone(), Variable::nary(variable.name(), variable.arity()));
    let twins: HashMap<Variable, Variable> = outer.filter(|variable| transient.contains(variable)).map(twin).collect();
    if twins.is_empty() {
        return formula;
    }
    let [outside, _] = formula.term().fold(|term, operands: &[[Term; 2]]| {
        let [outside, mut inside] = [0, 1].map(|place| term.with_operands(operands.iter().map(|both| &both[place])));
        if let Some((variable, twin)) = declared(term).and_then(|variable| twins.get_key_value(&variable)) {
            let ([_, domain], [_, body]) = (&operands[1], &operands[2]);
            let body = body.substitute(&Substitution::new().variable(variable, twin));
            inside = term.with_operands([twin.term(), domain, &body]);
        }
        [if is_temporal(term) { inside.clone() } else { outside }, inside]
    });
    outside.into()
}
