//! Evaluates terms on an instance with set operations. It shares no logic with the translation,
//! so that each can be checked against the other.

mod binder;
mod envelope;
mod graph;
mod integer;
mod join;
mod meaning;
mod memo;
mod plan;
mod relation;
mod run;
mod set;
mod watch;

use num_bigint::BigInt;

use crate::control::Interrupt;
use crate::control::error::Result;
use crate::control::hash::IndexMap;
use crate::logic::bounds::{Instance, TupleSet};
use crate::logic::syntax::{Expr, Formula, IntExpr, Term, Variable};
use plan::{NodeId, Plan};
use run::{Computed, Run};

/// Gives the values of formulas, expressions and integers in one instance, without a solver.
///
/// A mistake in a term is an error wherever it stands. A value past a [limit](crate::limits) is an
/// error only if the answer needs it.
///
/// ```
/// use relfind::{Bounds, Evaluator, Relation, Universe, Variable};
///
/// let universe = Universe::new(["a", "b", "c"])?;
/// let (next, start) = (Relation::binary("next"), Variable::unary("start"));
/// let instance = Bounds::new(&universe).exactly(&next, universe.pairs([("a", "b"), ("b", "c")])?)?.least_instance();
///
/// let mut evaluator = Evaluator::new(&instance);
/// assert!(evaluator.holds(&next.acyclic())?);
/// evaluator.bind(&start, universe.set(["a"])?)?;
/// assert_eq!(evaluator.tuples(&start.join(next.closure()))?, universe.set(["b", "c"])?);
/// # Ok::<(), relfind::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Evaluator {
    instance: Instance,
    bindings: IndexMap<Variable, TupleSet>,
    interrupt: Interrupt,
}

impl Evaluator {
    /// The most tuples whose subsets are tried, over all `some` and `set` declarations that nest.
    ///
    /// A declaration that the instance's [witness](Instance::witness) settles does not count.
    pub const MAX_SUBSET_TUPLES: usize = 20;

    /// An evaluator for `instance`, with no variable bound, no time limit and the default memory budget.
    /// [`Solver::evaluator`](crate::Solver::evaluator) gives one with other limits.
    pub fn new(instance: &Instance) -> Self {
        Self::within(Interrupt::default(), instance)
    }

    pub(crate) fn within(interrupt: Interrupt, instance: &Instance) -> Self {
        Self { instance: instance.clone(), bindings: IndexMap::default(), interrupt }
    }

    /// Gives `variable` this value wherever it is used outside a declaration of its own.
    pub fn bind(&mut self, variable: &Variable, value: impl Into<TupleSet>) -> Result<&mut Self> {
        let value = value.into();
        variable.term().validate()?;
        value.expect_shape(self.instance.universe(), variable.arity(), || format!("the value of `{variable}`"))?;
        self.bindings.insert(variable.clone(), value);
        Ok(self)
    }

    /// Whether `formula` is true.
    pub fn holds(&self, formula: &Formula) -> Result<bool> {
        self.evaluate(&formula.0, |run, root| run.truth(root))
    }

    /// The value of `expr`.
    pub fn tuples(&self, expr: &Expr) -> Result<TupleSet> {
        self.evaluate(&expr.0, |run, root| {
            let rows = run.set(root)?.rows().map_err(|why| run.refused(root, why))?.clone();
            Ok(TupleSet::new(self.instance.universe(), rows))
        })
    }

    /// The value of `integer`.
    pub fn integer(&self, integer: &IntExpr) -> Result<BigInt> {
        self.evaluate(&integer.0, |run, root| run.integer(root))
    }

    fn evaluate<T>(&self, term: &Term, read: impl FnOnce(&mut Run, NodeId) -> Computed<T>) -> Result<T> {
        let value_of = |variable: &Term| self.bindings.get(&Variable::of(variable)?);
        self.interrupt.check()?;
        let plan = Plan::new(term, &self.instance, |variable| value_of(variable).is_some(), &self.interrupt)?;
        let mut run = Run::new(&plan, &self.instance, &self.interrupt);
        for &variable in plan[plan.root()].free.iter() {
            if let Some(value) = value_of(plan[variable].term) {
                run.memo.bind(variable, value.rows().clone());
            }
        }
        read(&mut run, plan.root()).map_err(std::rc::Rc::unwrap_or_clone)
    }
}

impl Instance {
    /// Whether `formula` is true here: short for [`Evaluator::holds`].
    pub fn satisfies(&self, formula: &Formula) -> Result<bool> {
        Evaluator::new(self).holds(formula)
    }
}
