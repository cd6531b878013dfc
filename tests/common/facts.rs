//! Constraints in the shapes that real models give them, which the solver recognises and learns from.

use relfind::{Expr, Formula, IntExpr, Multiplicity, Relation, Variable};

use super::generator::{Existential, Generator, Place, Rule};
use super::vocabulary::Field;

pub(super) const FACTS: &[Rule<Formula>] = &[
    ("typing", 6, |g, _| {
        let Field { relation, columns } = g.field(|_| true)?;
        Some(relation.is_in(columns.iter().map(Expr::from).reduce(|left, right| left * right)?))
    }),
    ("domain", 2, |g, _| g.binary().map(|(r, from, _)| r.join(Expr::univ()).is_in(from))),
    ("range", 2, |g, _| g.binary().map(|(r, from, to)| from.forall(|x| x.join(&r).is_in(to)))),
    ("one image", 4, |g, _| g.binary().map(|(r, from, _)| from.forall(|x| x.join(r).one()))),
    ("lone image", 3, |g, _| g.binary().map(|(r, from, _)| from.forall(|x| x.join(r).lone()))),
    ("lone preimage", 2, |g, _| g.binary().map(|(r, _, to)| to.forall(|x| r.join(x).lone()))),
    ("functional field", 4, |g, _| g.binary().map(|(r, from, to)| r.function(from, to))),
    ("partial field", 2, |g, _| g.binary().map(|(r, from, to)| r.partial_function(from, to))),
    ("single", 3, |g, _| g.field(|columns| columns.len() == 1).map(|field| field.relation.one())),
    ("acyclic field", 4, |g, _| g.graph().map(|(r, _)| r.acyclic())),
    ("no loop", 4, |g, _| {
        let ((r, nodes), (s, ..)) = (g.graph()?, g.binary()?);
        let steps = if r == s { r.into() } else { r + s };
        Some(match g.random.below(4) {
            0 => steps.closure().intersection(Expr::iden()).no(),
            1 => !nodes.exists(|x| x.is_in(x.join(steps.closure()))),
            2 => Expr::iden().intersection(&nodes * Expr::univ()).intersection(steps.closure()).no(),
            _ => nodes.forall(|x| !x.is_in(x.join(steps.closure()))),
        })
    }),
    ("reachability", 4, |g, at| {
        let (r, nodes) = g.graph()?;
        let paths = if g.random.chance(50) { r.closure() } else { r.reflexive_closure() };
        let goals = if g.random.chance(50) { Expr::from(&nodes) } else { g.set(at) };
        Some(match g.random.below(4) {
            0 => nodes.exists(|x| goals.is_in(x.join(paths))),
            1 => goals.is_in(g.set(at).join(paths)),
            2 => nodes.forall(|x| goals.forall(|y| y.is_in(x.join(paths)))),
            _ => nodes.forall(|x| goals.is_in(x.join(paths))),
        })
    }),
    ("ordering", 4, |g, _| g.graph().map(|(r, nodes)| r.total_order(nodes))),
    ("ordering with ends", 4, ordering_with_ends),
    ("order in formulas", 4, order_in_formulas),
    ("definition", 4, |g, at| {
        let relation = g.field(|_| true)?.relation;
        Some(relation.equals(g.expr_at(at.with_arity(relation.arity()))))
    }),
    ("size", 4, |g, _| {
        let arity = g.random.between(1, 2);
        let (count, size) = (g.relation(arity)?.count(), g.random.between(1, 3));
        Some(g.random.pick(&[count.le(size), count.le(size), count.ge(size), count.equals(size), count.lt(size)]))
    }),
    ("equal sizes", 2, |g, at| Some(g.field(|_| true)?.relation.count().equals(g.any_expr(at).count()))),
    ("calculation", 8, |g, at| {
        let (left, right) = (g.integer_at(Place { depth: 2, ..at }), g.integer_at(at));
        Some(g.random.pick(&[left.equals(&right), left.le(&right), !left.equals(&right)]))
    }),
    ("equal images", 5, equal_images),
    ("sum of images", 8, |g, at| {
        let (f, from, to) = g.binary().filter(|_| g.has_integers())?;
        let total = if g.random.chance(70) { from.sum_by(|x| x.join(&f).sum()) } else { g.set(at).join(&f).sum() };
        let bound = IntExpr::from(g.random.between(0, 4));
        Some(f.function(from, to) & if g.random.chance(50) { total.le(bound) } else { total.equals(bound) })
    }),
    ("choice for each", 4, choice_for_each),
    ("witnesses", 9, witnesses),
];

/// What the solver may lay along the atoms, keep to the first of them, or try on a few of them.
pub(super) const NARROWING: &[Rule<Formula>] = &[
    ("laid order", 6, |g, _| g.graph().map(|(r, nodes)| r.total_order(nodes))),
    ("laid order with ends", 1, ordering_with_ends),
    ("laid hierarchy", 5, |g, _| g.graph().map(|(r, _)| r.acyclic())),
    ("laid order in formulas", 4, order_in_formulas),
    ("laid forest", 2, |g, _| g.graph().map(|(r, nodes)| r.partial_function(&nodes, &nodes) & r.acyclic())),
    ("mapping", 2, |g, _| g.binary().map(|(r, from, to)| r.function(from, to))),
    ("least size", 2, |g, _| Some(g.relation(1)?.count().ge(g.random.between(1, 4)))),
    ("confined witnesses", 3, witnesses),
    ("witnesses of a step", 3, |g, _| {
        let (r, from, to) = g.binary()?;
        Some(from.exists(|x| (to - x).exists(|y| y.is_in(x.join(r)))))
    }),
];

pub(super) const NAMING: &[Rule<Formula>] = &[
    ("a tuple", 6, |g, _| g.free_tuple().map(|(relation, tuple)| Expr::from(&tuple).is_in(relation))),
    ("not a tuple", 2, |g, _| g.free_tuple().map(|(relation, tuple)| !Expr::from(&tuple).is_in(relation))),
    ("an end", 3, |g, _| {
        let (r, ..) = g.binary()?;
        let atom = Expr::atom(g.random.try_pick(g.vocabulary.bounds.universe().atoms())?.clone());
        Some(g.random.pick(&[atom.join(&r).no(), r.join(&atom).no(), atom.join(&r).some(), r.join(&atom).some()]))
    }),
    ("anything with atoms", 2, |g, at| Some(g.formula_at(at))),
];

/// The laws of an order, or nearly.
fn order_in_formulas(g: &mut Generator, at: Place) -> Option<Formula> {
    let (r, nodes) = g.graph()?;
    let (both_ways, other) = (r.intersection(r.transpose()), g.set(at));
    let laws = [
        g.random.pick(&[r.join(&r).is_in(&r), r.equals(r.closure()), r.closure().is_in(&r), r.is_in(r.join(&r))]),
        g.random.pick(&[
            both_ways.no(),
            both_ways.is_in(Expr::iden()),
            r.intersection(Expr::iden()).no(),
            r.intersection(Expr::iden().intersection(&nodes * &other)).no(),
            r.acyclic(),
            r.some(),
        ]),
    ];
    Some(Formula::all(laws) & g.random.pick(&[r.is_in(&nodes * &nodes), true.into()]))
}

fn ordering_with_ends(g: &mut Generator, at: Place) -> Option<Formula> {
    let (next, nodes) = g.graph()?;
    let mut named = g.vocabulary.fields.clone().into_iter().filter(|field| field.columns == [nodes.clone()]);
    let ends = [&nodes - nodes.join(&next), &nodes - next.join(&nodes)].map(|end| match named.next() {
        Some(field) => field.relation.equals(end),
        None => end.is_in(g.set(at)) | g.formula_at(at),
    });
    Some(next.total_order(&nodes) & Formula::all(ends))
}

/// `x.f = y.g` or its negation, often of fields that are known to be functions.
fn equal_images(g: &mut Generator, _: Place) -> Option<Formula> {
    let ((f, xs, f_range), (h, ys, h_range)) = (g.binary()?, g.binary()?);
    let (x, y) = (Variable::unary("x"), Variable::unary("y"));
    let known = [f.function(&xs, &f_range), h.partial_function(&ys, h_range), xs.forall(|x| x.join(&f).lone())];
    let equal = x.join(&f).equals(y.join(&h));
    let compared = if g.random.chance(50) { equal } else { !equal };
    let (decls, same) = ([x.one_of(xs), y.one_of(ys)], x.equals(&y));
    let statement = if g.random.chance(50) {
        Formula::forall(decls, same | compared)
    } else {
        Formula::exists(decls, !same & compared)
    };
    Some(Formula::all(g.random.some_of(60, known)) & statement)
}

/// An existential under a universal.
fn choice_for_each(g: &mut Generator, at: Place) -> Option<Formula> {
    let inner = g.random.pick(&[Multiplicity::One, Multiplicity::One, Multiplicity::Some, Multiplicity::Set]);
    let declared = [(1, Multiplicity::One), (1, inner), (1, Multiplicity::One)];
    let count = g.random.between(2, 3);
    let (mut decls, body) = g.declaring(at, &declared[..count], |g| g.formula_at(at));
    let chosen = decls.split_off(1);
    Some(Formula::forall(decls, Formula::exists(chosen, body)))
}

/// An outermost existential or a denied universal.
fn witnesses(g: &mut Generator, at: Place) -> Option<Formula> {
    use Multiplicity::{Lone, One, Set};
    let declared = Vec::from_iter((0..g.random.between(1, 3)).map(|index| {
        let variable = Variable::nary(format!("w{}{index}", g.existentials.len()), g.random.pick(&[1, 1, 1, 1, 1, 2]));
        (variable, g.random.pick(&[One, One, One, One, One, One, Lone, Multiplicity::Some, Set]))
    }));
    let is_denied = g.random.chance(40);
    let (domains, body) = g.scoped(at, &declared, |g| {
        let mut body = if is_denied { !g.formula_at(at.negated()) } else { g.formula_at(at) };
        if let [(a, _), (b, _), ..] = &declared[..]
            && a.arity() == b.arity()
            && g.random.chance(50)
        {
            body = body & !a.equals(b);
        }
        body
    });
    let requirements = declared.iter().zip(&domains).map(|((variable, multiplicity), domain)| {
        variable.is_in(domain)
            & match multiplicity {
                One => variable.one(),
                Lone => variable.lone(),
                Multiplicity::Some => variable.some(),
                Set => true.into(),
            }
    });
    g.existentials.push(Existential {
        variables: declared.iter().map(|(variable, _)| variable.clone()).collect(),
        requirement: Formula::all(requirements) & &body,
    });
    let decls = declared.iter().zip(domains).map(|((variable, count), domain)| variable.declare(*count, domain));
    Some(if is_denied { !Formula::forall(decls, !body) } else { Formula::exists(decls, body) })
}

impl Generator {
    fn field(&mut self, wanted: impl Fn(&[Relation]) -> bool) -> Option<Field> {
        self.random.try_pick(self.vocabulary.fields.iter().filter(|field| wanted(&field.columns))).cloned()
    }

    /// A binary field, with its domain and its range.
    fn binary(&mut self) -> Option<(Relation, Relation, Relation)> {
        let Field { relation, columns } = self.field(|columns| columns.len() == 2)?;
        Some((relation, columns[0].clone(), columns[1].clone()))
    }

    /// A field from a set to itself, with that set.
    fn graph(&mut self) -> Option<(Relation, Relation)> {
        let Field { relation, columns } = self.field(|columns| matches!(columns, [from, to] if from == to))?;
        Some((relation, columns[0].clone()))
    }
}
