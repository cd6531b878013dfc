//! The evaluator judges the solver, so it is itself checked against the definitions, written
//! here on lists of tuples with no shortcut.

use std::collections::BTreeSet;

use relfind::{Bounds, Evaluator, Expr, Formula, Relation, Universe, Variable};

use crate::common::{Random, for_seeds};

type Tuples = BTreeSet<Vec<usize>>;

const MOST_ARITY: usize = 3;

/// Builds random expressions together with the values that they must have.
struct Builder {
    random: Random,
    bounds: Bounds,
}

fn pairs<'a>(left: &'a Tuples, right: &'a Tuples) -> impl Iterator<Item = (&'a [usize], &'a [usize])> {
    left.iter().flat_map(move |a| right.iter().map(move |b| (&a[..], &b[..])))
}

fn product(left: &Tuples, right: &Tuples) -> Tuples {
    pairs(left, right).map(|(a, b)| [a, b].concat()).collect()
}

fn join(left: &Tuples, right: &Tuples) -> Tuples {
    let meeting = pairs(left, right).filter(|(a, b)| a.last() == b.first());
    meeting.map(|(a, b)| [&a[..a.len() - 1], &b[1..]].concat()).collect()
}

fn closure(steps: &Tuples) -> Tuples {
    let longer = steps | &join(steps, steps);
    if longer == *steps { longer } else { closure(&longer) }
}

/// The successor relation of each order of `rest` that comes after `last`.
fn chains(last: Option<usize>, rest: &Tuples) -> Vec<Tuples> {
    let from = |next: &Vec<usize>| {
        let step = Tuples::from_iter(last.map(|last| vec![last, next[0]]));
        chains(Some(next[0]), &(rest - &Tuples::from([next.clone()]))).into_iter().map(move |chain| &chain | &step)
    };
    if rest.is_empty() { vec![Tuples::new()] } else { rest.iter().flat_map(from).collect() }
}

impl Builder {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let universe = Universe::new(0..random.between(1, 4)).unwrap();
        Self { random, bounds: Bounds::new(&universe) }
    }

    fn all(&self, arity: usize) -> Tuples {
        self.bounds.universe().all(arity).unwrap().iter().map(|tuple| tuple.indices().collect()).collect()
    }

    fn iden(&self) -> Tuples {
        self.all(1).iter().map(|atom| atom.repeat(2)).collect()
    }

    fn relation(&mut self, arity: usize) -> (Expr, Tuples) {
        let (all, percent) = (self.all(arity), self.random.pick(&[15, 30, 60, 90]));
        let tuples = Tuples::from_iter(self.random.some_of(percent, all));
        let relation = Relation::nary(format!("r{}", self.bounds.relations().len()), arity);
        let value = self.bounds.universe().tuples_by_index(arity, tuples.clone()).unwrap();
        self.bounds.exactly(&relation, value).unwrap();
        (relation.into(), tuples)
    }

    fn expr(&mut self, arity: usize, depth: usize) -> (Expr, Tuples) {
        let Some(depth) = depth.checked_sub(1) else { return self.relation(arity) };
        match self.random.below(16) {
            choice @ 0..5 => {
                let ((a, x), (b, y)) = (self.expr(arity, depth), self.expr(arity, depth));
                let kept = x.iter().filter(|old| y.iter().all(|new| new[0] != old[0])).cloned().collect();
                match choice {
                    0 => (a.intersection(b), &x & &y),
                    1 => (a.override_with(b), &y | &kept),
                    2 => (a - b, &x - &y),
                    _ => (a + b, &x | &y),
                }
            }
            5..8 if arity > 1 => {
                let left = self.random.between(1, arity - 1);
                let ((a, x), (b, y)) = (self.expr(left, depth), self.expr(arity - left, depth));
                (a * b, product(&x, &y))
            }
            5..11 => {
                let left = self.random.between((arity + 2 - MOST_ARITY).max(1), MOST_ARITY.min(arity + 1));
                let ((a, x), (b, y)) = (self.expr(left, depth), self.expr(arity + 2 - left, depth));
                (a.join(b), join(&x, &y))
            }
            choice @ 11..14 if arity == 2 => {
                let (a, x) = self.expr(2, depth);
                match choice {
                    11 => (a.transpose(), x.iter().map(|pair| vec![pair[1], pair[0]]).collect()),
                    12 => (a.closure(), closure(&x)),
                    _ => (a.reflexive_closure(), &closure(&x) | &self.iden()),
                }
            }
            14 => {
                let width = self.random.between(1, MOST_ARITY);
                let (a, x) = self.expr(width, depth);
                let columns = Vec::from_iter((0..arity).map(|_| self.random.below(width)));
                let tuples = x.iter().map(|tuple| columns.iter().map(|&column| tuple[column]).collect()).collect();
                (a.project(columns), tuples)
            }
            _ => self.relation(arity),
        }
    }

    fn any_expr(&mut self, arity: usize) -> (Expr, Tuples) {
        let depth = self.random.below(5);
        self.expr(arity, depth)
    }

    fn expect_tuples(&self, expr: &Expr, expected: &Tuples) {
        let instance = self.bounds.least_instance();
        let found = Evaluator::new(&instance).tuples(expr).unwrap();
        let found = Vec::from_iter(found.iter().map(|tuple| Vec::from_iter(tuple.indices())));
        assert_eq!(found, Vec::from_iter(expected.clone()), "{expr}\n{instance}");
    }

    fn expect(&self, formula: Formula, expected: bool) {
        let instance = self.bounds.least_instance();
        assert_eq!(instance.satisfies(&formula), Ok(expected), "{formula}\n{instance}");
    }
}

#[test]
fn expressions_and_comparisons_mean_their_definitions() {
    for_seeds(4000, |seed| {
        let mut builder = Builder::new(seed);
        let arity = builder.random.pick(&[1, 2, 2, 3]);
        let ((a, x), (b, y)) = (builder.any_expr(arity), builder.any_expr(arity));
        builder.expect_tuples(&a, &x);
        builder.expect(a.is_in(&b), x.is_subset(&y));
        builder.expect(a.equals(&b), x == y);
        builder.expect(a.count().equals(x.len()), true);
        builder.expect(a.no(), x.is_empty());
        builder.expect(a.lone(), x.len() <= 1);
        builder.expect(a.one(), x.len() == 1);
        builder.expect(a.some(), !x.is_empty());
    });
}

#[test]
fn predicates_mean_their_definitions() {
    for_seeds(4000, |seed| {
        let mut builder = Builder::new(seed);
        let ((r, steps), (a, domain), (b, range)) = (builder.any_expr(2), builder.any_expr(1), builder.any_expr(1));
        let images = |atom: &Vec<usize>| steps.iter().filter(|pair| pair[0] == atom[0]).count();
        let typed = steps.is_subset(&product(&domain, &range));
        builder.expect(r.acyclic(), closure(&steps).is_disjoint(&builder.iden()));
        builder.expect(r.function(&a, &b), typed && domain.iter().all(|atom| images(atom) == 1));
        builder.expect(r.partial_function(&a, &b), typed && domain.iter().all(|atom| images(atom) <= 1));
        builder.expect(r.total_order(&a), chains(None, &domain).contains(&steps));
    });
}

#[test]
fn binders_mean_their_definitions() {
    for_seeds(2000, |seed| {
        let mut builder = Builder::new(seed);
        let ((r, steps), (a, starts), (b, goals)) = (builder.any_expr(2), builder.any_expr(1), builder.any_expr(1));
        let (x, y) = (Variable::unary("x"), Variable::unary("y"));
        let paths = &steps & &product(&starts, &goals);
        let leaving = &steps & &product(&starts, &builder.all(1));
        let decls = [x.one_of(&a), y.one_of(x.join(&r))];
        builder.expect_tuples(&Expr::comprehension(decls.clone(), y.is_in(&b)), &paths);
        builder.expect(Formula::exists(decls.clone(), y.is_in(&b)), !paths.is_empty());
        builder.expect(Formula::forall(decls, y.is_in(&b)), paths == leaving);
        builder.expect(a.sum_by(|x| x.join(&r).count()).equals(leaving.len()), true);

        // One subterm under two declarations of its variable, and again after the inner one ends.
        let arrived = x.is_in(&b);
        let enters = !&arrived & Formula::exists([x.one_of(x.join(&r))], &arrived) & !&arrived;
        builder.expect_tuples(&Expr::comprehension([x.one_of(&a)], enters), &(&join(&paths, &goals) - &goals));

        let sizes = [(x.lone_of(&a), 0..=1), (x.some_of(&a), 1..=4), (x.set_of(&a), 0..=4)];
        for (decl, sizes) in sizes {
            let possible = goals.is_subset(&starts) && sizes.contains(&goals.len());
            builder.expect(Formula::exists([decl.clone()], x.equals(&b)), possible);
            builder.expect(Formula::forall([decl.clone()], !x.equals(&b)), !possible);
            builder.expect(Formula::exists([decl], true), *sizes.start() <= starts.len());
        }
    });
}
