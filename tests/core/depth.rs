//! Depth costs heap and not stack, and a DAG costs its nodes and not its paths.

use std::sync::Mutex;

use relfind::{Bounds, Expr, Formula, IntExpr, Relation, Solver, Universe, Variable};

use crate::common::on_small_stack;
use crate::instance_of;

const DEEP: usize = 1_000_000;
/// A DAG that forks at each of these levels has 2^100 paths.
const FORKS: usize = 100;

/// Over the atoms 0 and 1: the free sets `p` and `q`, and the relation that swaps the atoms.
struct World {
    p: Relation,
    q: Relation,
    swap: Relation,
    bounds: Bounds,
}

impl World {
    fn new() -> relfind::Result<Self> {
        let (p, q, swap) = (Relation::unary("p"), Relation::unary("q"), Relation::binary("swap"));
        let universe = Universe::new([0, 1])?;
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&p, universe.all(1)?)?.at_most(&q, universe.all(1)?)?;
        bounds.exactly(&swap, universe.pairs([(0, 1), (1, 0)])?)?;
        Ok(Self { p, q, swap, bounds })
    }
}

/// Solves, evaluates, prints and drops a formula that must mean "`p` is not empty".
fn means_some_p(levels: usize, build: fn(&World) -> Formula) {
    // A deep formula takes a gigabyte or two, so they go one at a time.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    on_small_stack(move || {
        let world = World::new().unwrap();
        let formula = build(&world);
        let mut instance = world.bounds.least_instance();
        assert_eq!(instance.satisfies(&formula), Ok(false));
        instance.set(&world.p, world.bounds.universe().all(1).unwrap()).unwrap();
        assert_eq!(instance.satisfies(&formula), Ok(true));

        let solver = Solver::new().verify(false);
        let found = instance_of(solver.solve(&formula, &world.bounds).unwrap()).expect("an instance");
        assert!(!found.tuples(&world.p).unwrap().is_empty());
        assert_eq!(instance_of(solver.check(world.p.some(), &formula, &world.bounds).unwrap()), None);

        let printed = formula.to_string().len();
        assert!((levels..1000 * levels).contains(&printed), "{printed} bytes for {levels} levels");
    });
}

#[test]
fn a_deep_conjunction() {
    means_some_p(DEEP, |World { p, q, .. }| {
        let weaker = (p + q).some();
        (0..DEEP).fold(p.some(), |formula, level| if level % 2 == 0 { formula & &weaker } else { &weaker & formula })
    });
}

#[test]
fn deep_alternating_connectives() {
    means_some_p(DEEP, |World { p, q, .. }| {
        let (weaker, stronger) = ((p + q).some(), p.intersection(q).some());
        (0..DEEP / 4).fold(p.some(), |formula, _| !(!(formula & &weaker) & !&stronger) | &stronger)
    });
}

#[test]
fn a_deep_equivalence() {
    means_some_p(DEEP, |World { p, q, .. }| {
        let other = q.some();
        (0..DEEP).fold(p.some(), |formula, _| formula.iff(&other))
    });
}

#[test]
fn a_deep_union() {
    means_some_p(DEEP, |World { p, q, .. }| {
        let part = p.intersection(q);
        (0..DEEP).fold(Expr::from(p), |union, _| union + &part).some()
    });
}

#[test]
fn a_deep_join() {
    means_some_p(DEEP, |World { p, swap, .. }| (0..DEEP).fold(Expr::from(p), |set, _| set.join(swap)).some());
}

#[test]
fn a_deep_sum() {
    means_some_p(DEEP, |World { p, .. }| {
        let one = IntExpr::from(1);
        (0..DEEP).fold(p.count(), |sum, _| sum + &one).gt(DEEP)
    });
}

#[test]
fn deep_quantifiers_whose_variables_go_unused() {
    means_some_p(DEEP, |World { p, .. }| {
        let (x, univ) = (Variable::unary("x"), Expr::univ());
        (0..DEEP / 2).fold(p.some(), |body, _| Formula::forall([x.one_of(&univ)], Formula::exists([x.one_of(p)], body)))
    });
}

#[test]
fn deep_quantifiers_with_dependent_domains() {
    means_some_p(DEEP, |World { p, swap, .. }| {
        let x = Variable::unary("x");
        let next = x.join(swap);
        let body = (0..DEEP).fold(x.is_in(p), |body, _| Formula::forall([x.one_of(&next)], body));
        Formula::exists([x.one_of(Expr::univ())], body)
    });
}

#[test]
fn a_dag_of_formulas() {
    means_some_p(FORKS, |World { p, q, .. }| (0..FORKS).fold(p.some(), |f, _| (&f | q.some()) & (&f | q.no())));
}

#[test]
fn a_dag_of_expressions() {
    means_some_p(FORKS, |World { p, q, .. }| {
        (0..FORKS).fold(Expr::from(p), |e, _| (&e - q) + e.intersection(q)).some()
    });
}

#[test]
fn a_dag_of_integers() {
    means_some_p(FORKS, |World { p, .. }| (0..FORKS).fold(p.count(), |n, _| &n + &n).ge(1_u128 << FORKS));
}

#[test]
fn a_dag_under_a_quantifier() {
    means_some_p(FORKS, |World { p, q, .. }| {
        let outside = |x: &Variable| (0..FORKS).fold(!x.is_in(p), |f, _| (&f | x.is_in(q)) & (&f | !x.is_in(q)));
        !Expr::univ().forall(outside)
    });
}

#[test]
fn a_dag_of_quantifiers() {
    means_some_p(FORKS, |World { p, swap, .. }| {
        let x = Variable::unary("x");
        let other = || [x.one_of(x.join(swap))];
        let body = (0..FORKS).fold(x.is_in(p), |f, _| Formula::forall(other(), &f) & Formula::exists(other(), &f));
        Formula::exists([x.one_of(Expr::univ())], body)
    });
}

#[test]
fn a_dag_of_existentials() {
    means_some_p(FORKS, |World { p, q, swap, .. }| {
        let x = Variable::unary("x");
        let step = |f: &Formula, to: Expr| Formula::exists([x.one_of(to)], f);
        let body = (0..FORKS).fold(x.is_in(p), |f, _| step(&f, x.join(swap) + q) | step(&f, &x + q));
        Formula::exists([x.one_of(Expr::univ())], body)
    });
}

/// Each round's answer depends on the last answer and on the opponent's move.
#[test]
fn a_game_of_many_rounds() {
    means_some_p(FORKS, |World { p, q, swap, .. }| {
        let (x, y) = (Variable::unary("x"), Variable::unary("y"));
        let round = |f: Formula| {
            let answer = Formula::exists([x.one_of(&x + x.join(swap) + y.intersection(q))], f);
            Formula::forall([y.one_of(Expr::univ())], answer)
        };
        Formula::exists([x.one_of(Expr::univ())], (0..FORKS).fold(x.is_in(p), |f, _| round(f)))
    });
}

/// A list of the enclosing conditions for each witness would take twenty gigabytes.
#[test]
fn nested_optional_existentials() {
    const LEVELS: usize = 100_000;
    means_some_p(LEVELS, |World { p, q, .. }| {
        let x = Variable::unary("x");
        let level = |f: Formula| (p.some() & q.some()) | Formula::exists([x.one_of(p)], x.is_in(p) & f);
        (0..LEVELS).fold(p.some(), |f, _| level(f))
    });
}
