//! Problems and back ends that behave in known ways.

use relfind::sat::{Answer, Backend, Cadical, Failure, Limits, Literal};
use relfind::{Bounds, Formula, Relation, Solver, Universe};

/// Bounds that leave each of `relations` free over `atoms` numbered atoms.
pub fn free(atoms: usize, relations: &[&Relation]) -> Bounds {
    let universe = Universe::new(0..atoms).unwrap();
    let mut bounds = Bounds::new(&universe);
    for relation in relations {
        bounds.at_most(relation, universe.all(relation.arity()).unwrap()).unwrap();
    }
    bounds
}

/// One pigeon too many. Without symmetry breaking, 20 holes outlast any test.
pub struct Pigeons {
    pub pigeon: Relation,
    pub hole: Relation,
    pub nest: Relation,
    pub formula: Formula,
    pub bounds: Bounds,
}

pub fn pigeons(holes: usize) -> Pigeons {
    let (pigeon, hole, nest) = (Relation::unary("Pigeon"), Relation::unary("Hole"), Relation::binary("nest"));
    let mut bounds = free(2 * holes + 1, &[]);
    let [all_holes, all_pigeons] = [0..holes, holes..2 * holes + 1].map(|at| bounds.universe().range(at).unwrap());
    bounds.exactly(&pigeon, &all_pigeons).unwrap().exactly(&hole, &all_holes).unwrap();
    bounds.at_most(&nest, all_pigeons.product(&all_holes).unwrap()).unwrap();
    let housed = pigeon.forall(|p| p.join(&nest).intersection(&hole).some()).labelled("housed");
    let alone = hole.forall(|h| nest.join(h).lone()).labelled("alone");
    Pigeons { pigeon, hole, nest, formula: housed & alone, bounds }
}

/// What a back end does in place of solving, if anything.
pub type Interference = Option<Result<Answer, Failure>>;

/// CaDiCaL with only the required methods, so that it blames every assumption. It asks `before` first.
struct Plain<F> {
    inner: Cadical,
    before: F,
}

impl<F: Fn() -> Interference + Send> Backend for Plain<F> {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.inner.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        (self.before)().unwrap_or_else(|| self.inner.solve(assumptions, limits))
    }

    fn value(&self, literal: Literal) -> bool {
        self.inner.value(literal)
    }
}

pub fn plain_solver(before: impl Fn() -> Interference + Clone + Send + Sync + 'static) -> Solver {
    Solver::new().backend(move || Plain { inner: Cadical::default(), before: before.clone() })
}
