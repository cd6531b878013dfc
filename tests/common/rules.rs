//! A rule for each operator of the logic. Each builds its operands at the place that it is given.

use relfind::{Decl, Expr, Formula, IntExpr, Multiplicity};

use super::generator::{Generator, Place, Polarity, Rule};

const MOST_ARITY: usize = 3;
/// No further binder opens once so many variables are in scope, which keeps brute force quick.
const MOST_IN_SCOPE: usize = 3;

pub(super) const CONNECTIVES: &[Rule<Formula>] = &[
    ("not", 6, |g, at| Some(!g.formula_at(at.negated()))),
    ("and", 5, |g, at| Some(g.formula_at(at) & g.formula_at(at))),
    ("or", 6, |g, at| Some(g.formula_at(at) | g.formula_at(at))),
    ("all of", 1, |g, at| Some(Formula::all(g.several(|g| g.formula_at(at))))),
    ("any of", 1, |g, at| Some(Formula::any(g.several(|g| g.formula_at(at))))),
    ("implies", 4, |g, at| Some(g.formula_at(at.negated()).implies(g.formula_at(at)))),
    ("iff", 3, |g, at| Some(g.formula_at(at.both()).iff(g.formula_at(at.both())))),
    ("if, of formulas", 2, |g, at| Some(g.formula_at(at.both()).then_formula(g.formula_at(at), g.formula_at(at)))),
    ("label", 1, |g, at| Some(g.formula_at(at).labelled("label"))),
    ("both polarities", 2, |g, at| {
        let shared = g.formula_at(at.both());
        Some(shared.implies(g.formula_at(at)) & (&shared | g.formula_at(at)))
    }),
    ("forall", 12, |g, at| g.quantified(at, Multiplicity::One).map(|(decls, body)| Formula::forall(decls, body))),
    ("exists", 10, |g, at| g.quantified(at, Multiplicity::One).map(|(decls, body)| Formula::exists(decls, body))),
    ("lone declaration", 3, |g, at| g.over_sets(at, Multiplicity::Lone)),
    ("some declaration", 3, |g, at| g.over_sets(at, Multiplicity::Some)),
    ("set declaration", 3, |g, at| g.over_sets(at, Multiplicity::Set)),
];

pub(super) const COMPARISONS: &[Rule<Formula>] = &[
    ("constant", 1, |g, _| Some(g.random.chance(50).into())),
    ("subset", 14, |g, at| Some(g.two_exprs(at, |a, b| a.is_in(b)))),
    ("equal", 9, |g, at| Some(g.two_exprs(at, |a, b| a.equals(b)))),
    ("member", 16, |g, at| {
        let arity = g.random.pick(&[1, 1, 1, 2]);
        Some(g.variable_in_scope(arity)?.is_in(g.expr_at(at.with_arity(arity))))
    }),
    ("no", 4, |g, at| Some(g.any_expr(at).no())),
    ("lone", 4, |g, at| Some(g.any_expr(at).lone())),
    ("one", 4, |g, at| Some(g.any_expr(at).one())),
    ("some", 4, |g, at| Some(g.any_expr(at).some())),
    ("acyclic", 2, |g, at| Some(g.pairs(at).acyclic())),
    ("function", 2, |g, at| Some(g.pairs(at).function(g.set(at), g.set(at)))),
    ("partial function", 2, |g, at| Some(g.pairs(at).partial_function(g.set(at), g.set(at)))),
    ("total order", 2, |g, at| Some(g.pairs(at).total_order(g.set(at)))),
    ("integer =", 4, |g, at| Some(g.integer_at(at).equals(g.integer_at(at)))),
    ("<", 2, |g, at| Some(g.integer_at(at).lt(g.integer_at(at)))),
    ("<=", 2, |g, at| Some(g.integer_at(at).le(g.integer_at(at)))),
    (">", 1, |g, at| Some(g.integer_at(at).gt(g.integer_at(at)))),
    (">=", 1, |g, at| Some(g.integer_at(at).ge(g.integer_at(at)))),
];

pub(super) const LEAVES: &[Rule<Expr>] = &[
    ("relation", 24, |g, at| g.relation(at.arity).map(Expr::from)),
    ("variable", 30, |g, at| g.variable_in_scope(at.arity).map(Expr::from)),
    ("image", 14, |g, at| Some(g.variable_in_scope(1)?.join(g.relation(at.arity + 1)?))),
    ("preimage", 5, |g, at| Some(g.relation(at.arity + 1)?.join(g.variable_in_scope(1)?))),
    ("column", 3, |g, at| Some(g.relation(1)?.join(g.relation(at.arity + 1)?))),
    ("product of leaves", 3, product),
    ("univ", 2, |_, at| (at.arity == 1).then(Expr::univ)),
    ("iden", 2, |_, at| (at.arity == 2).then(Expr::iden)),
    ("ints", 2, |g, at| (at.arity == 1 && g.has_integers()).then(Expr::ints)),
    ("none", 1, |_, at| Some(Expr::none(at.arity))),
    ("atoms", 8, |g, at| {
        let atoms = g.bounds().universe().clone();
        let chosen = if g.random.chance(60) {
            vec![g.random.try_pick(atoms.atoms())?]
        } else {
            g.random.some_of(50, atoms.atoms())
        };
        (at.arity == 1 && g.names_atoms).then(|| Expr::atoms(chosen.into_iter().cloned()))
    }),
];

pub(super) const EXPRS: &[Rule<Expr>] = &[
    ("union", 6, |g, at| Some(g.expr_at(at) + g.expr_at(at))),
    ("union of", 1, |g, at| Some(Expr::union_of(at.arity, g.several(|g| g.expr_at(at))))),
    ("intersection", 5, |g, at| Some(g.expr_at(at).intersection(g.expr_at(at)))),
    ("difference", 6, |g, at| Some(g.expr_at(at) - g.expr_at(at))),
    ("override", 3, |g, at| Some(g.expr_at(at).override_with(g.expr_at(at)))),
    ("join", 16, |g, at| {
        let left = g.random.pick(&[1, 1, 2, 2, 2, 3]);
        let right = (at.arity + 2).checked_sub(left).filter(|right| (1..=MOST_ARITY).contains(right))?;
        Some(g.expr_at(at.with_arity(left)).join(g.expr_at(at.with_arity(right))))
    }),
    ("product", 6, product),
    ("transpose", 5, |g, at| (at.arity == 2).then(|| g.pairs(at).transpose())),
    ("closure", 7, |g, at| (at.arity == 2).then(|| g.pairs(at).closure())),
    ("reflexive closure", 4, |g, at| (at.arity == 2).then(|| g.pairs(at).reflexive_closure())),
    ("reachable", 3, |g, at| (at.arity == 1).then(|| g.set(at).join(g.pairs(at).closure()))),
    ("if, of expressions", 3, |g, at| Some(g.condition(at).then_expr(g.expr_at(at), g.expr_at(at)))),
    ("comprehension", 4, |g, at| {
        let first = g.random.between(1, at.arity);
        let declared = [(first, Multiplicity::One), (at.arity - first, Multiplicity::One)];
        let (decls, body) =
            g.room()?.declaring(at, &declared[..if first < at.arity { 2 } else { 1 }], |g| g.condition(at));
        Some(Expr::comprehension(decls, body))
    }),
    ("projection", 2, |g, at| {
        let source = g.any_expr(at);
        Some(source.project(Vec::from_iter((0..at.arity).map(|_| g.random.below(source.arity())))))
    }),
    ("varying projection", 1, |g, at| {
        let source = g.any_expr(at);
        let column = |g: &mut Generator| match g.random.below(3) {
            0 => g.integer_at(at),
            1 => g.integer_at(at) % source.arity(),
            _ => g.condition(at).then_int(0, source.arity() - 1),
        };
        Some(source.project(Vec::from_iter((0..at.arity).map(|_| column(g)))))
    }),
    ("to atom", 5, |g, at| (at.arity == 1 && g.has_integers()).then(|| g.integer_at(at).to_atom())),
    ("to bits", 4, |g, at| (at.arity == 1 && g.has_integers()).then(|| g.integer_at(at).to_bits(g.width()))),
];

pub(super) const NUMBERS: &[Rule<IntExpr>] = &[
    ("literal", 5, |g, _| Some(g.random.pick(&[-5, -2, -1, 0, 0, 1, 1, 2, 2, 3, 4, 7]).into())),
    ("count", 8, |g, at| Some(g.any_expr(at).count())),
    ("sum of atoms", 8, |g, at| g.has_integers().then(|| g.set(at).sum())),
];

pub(super) const ARITHMETIC: &[Rule<IntExpr>] = &[
    ("+", 5, |g, at| Some(g.integer_at(at) + g.integer_at(at))),
    ("sum of", 1, |g, at| Some(IntExpr::sum_of(g.several(|g| g.integer_at(at))))),
    ("-", 4, |g, at| Some(g.integer_at(at) - g.integer_at(at))),
    ("*", 3, |g, at| Some(g.integer_at(at) * g.integer_at(at))),
    ("/", 2, |g, at| Some(g.integer_at(at) / g.integer_at(at))),
    ("%", 2, |g, at| Some(g.integer_at(at) % g.integer_at(at))),
    ("div_floor", 1, |g, at| Some(g.integer_at(at).div_floor(g.integer_at(at)))),
    ("rem_floor", 1, |g, at| Some(g.integer_at(at).rem_floor(g.integer_at(at)))),
    ("div_euclid", 1, |g, at| Some(g.integer_at(at).div_euclid(g.integer_at(at)))),
    ("rem_euclid", 1, |g, at| Some(g.integer_at(at).rem_euclid(g.integer_at(at)))),
    ("negation", 2, |g, at| Some(-g.integer_at(at))),
    ("abs", 1, |g, at| Some(g.integer_at(at).abs())),
    ("signum", 1, |g, at| Some(g.integer_at(at).signum())),
    ("bitwise not", 1, |g, at| Some(!g.integer_at(at))),
    ("bitwise and", 1, |g, at| Some(g.integer_at(at) & g.integer_at(at))),
    ("bitwise or", 1, |g, at| Some(g.integer_at(at) | g.integer_at(at))),
    ("bitwise xor", 1, |g, at| Some(g.integer_at(at) ^ g.integer_at(at))),
    ("<<", 1, |g, at| Some(g.integer_at(at) << g.shift(at))),
    (">>", 1, |g, at| Some(g.integer_at(at) >> g.shift(at))),
    ("zero-filling shift", 1, |g, at| Some(g.integer_at(at).shr_zero_fill(g.shift(at), g.width()))),
    ("wrap", 4, |g, at| Some(g.integer_at(at).wrap(g.width()))),
    ("if, of integers", 3, |g, at| Some(g.condition(at).then_int(g.integer_at(at), g.integer_at(at)))),
    ("sum over", 5, |g, at| {
        let declared = g.declarations(Multiplicity::One);
        let (decls, term) = g.room()?.declaring(at, &declared, |g| g.integer_at(at));
        Some(IntExpr::sum_over(decls, term))
    }),
];

fn product(g: &mut Generator, at: Place) -> Option<Expr> {
    let left = g.random.try_pick(1..at.arity)?;
    Some(g.expr_at(at.with_arity(left)) * g.expr_at(at.with_arity(at.arity - left)))
}

impl Generator {
    pub(super) fn set(&mut self, at: Place) -> Expr {
        self.expr_at(at.with_arity(1))
    }

    pub(super) fn any_expr(&mut self, at: Place) -> Expr {
        let arity = self.arity();
        self.expr_at(at.with_arity(arity))
    }

    pub(super) fn has_integers(&self) -> bool {
        self.bounds().integers().len() > 0
    }

    fn pairs(&mut self, at: Place) -> Expr {
        self.expr_at(at.with_arity(2))
    }

    fn two_exprs(&mut self, at: Place, compare: fn(Expr, Expr) -> Formula) -> Formula {
        let at = at.with_arity(self.arity());
        compare(self.expr_at(at), self.expr_at(at))
    }

    fn condition(&mut self, at: Place) -> Formula {
        self.formula_at(at.both().with_arity(1))
    }

    fn several<T>(&mut self, mut build: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.random.pick(&[0, 1, 3, 3, 3, 4])).map(|_| build(self)).collect()
    }

    fn arity(&mut self) -> usize {
        self.random.pick(&[1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3])
    }

    fn width(&mut self) -> usize {
        self.random.between(1, 4)
    }

    fn shift(&mut self, at: Place) -> IntExpr {
        self.integer_at(at).wrap(3)
    }

    fn room(&mut self) -> Option<&mut Self> {
        (self.scope.len() < MOST_IN_SCOPE).then_some(self)
    }

    fn declarations(&mut self, first: Multiplicity) -> Vec<(usize, Multiplicity)> {
        let arities: &[usize] = self.random.pick(&[&[1][..], &[1], &[1], &[1], &[1, 1], &[1, 1], &[2]]);
        arities.iter().copied().zip([first, Multiplicity::One]).collect()
    }

    fn quantified(&mut self, at: Place, first: Multiplicity) -> Option<(Vec<Decl>, Formula)> {
        let declared = self.declarations(first);
        Some(self.room()?.declaring(at, &declared, |g| g.formula_at(at)))
    }

    fn over_sets(&mut self, at: Place, first: Multiplicity) -> Option<Formula> {
        match at.polarity {
            Polarity::Positive => self.quantified(at, first).map(|(decls, body)| Formula::exists(decls, body)),
            Polarity::Negative => self.quantified(at, first).map(|(decls, body)| Formula::forall(decls, body)),
            Polarity::Both => None,
        }
    }
}
