//! Every question keeps to a deadline, a cancel handle and a memory budget.

mod own_work;
#[cfg(target_os = "linux")]
mod peak;
mod questions;
mod walk;

use relfind::{Bounds, Expr, Formula, Relation, Universe, Variable};

/// What each question is asked about.
struct Case {
    formula: Formula,
    bounds: Bounds,
    /// Free over all tuples of its arity.
    free: Relation,
}

impl Case {
    fn new(arity: usize, atoms: usize, formula: impl FnOnce(&Relation) -> Formula) -> Self {
        let (free, universe) = (Relation::nary("free", arity), Universe::new(0..atoms).unwrap());
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&free, universe.all(arity).unwrap()).unwrap();
        Self { formula: formula(&free), bounds, free }
    }
}

/// True, but on 30 atoms it takes days to translate or to evaluate, in little memory.
fn endless() -> Formula {
    let variables = Vec::from_iter((0..9).map(|_| Variable::unary("x")));
    let body = Expr::union_of(1, &variables).count().gt(0);
    Formula::forall(variables.iter().map(|x| x.one_of(Expr::univ())), body)
}
