//! Random formulas with quantifiers over sets in every place, small enough for the evaluator.

use relfind::{Decl, Expr, Formula, IntExpr, Multiplicity, Relation, Variable};

use crate::common::Generator;

const MULTIPLICITIES: [Multiplicity; 5] =
    [Multiplicity::Set, Multiplicity::Set, Multiplicity::Some, Multiplicity::Lone, Multiplicity::One];

pub struct Quantified<'a> {
    generator: &'a mut Generator,
    /// Few, so that declarations hide each other.
    variables: [Variable; 4],
    scope: Vec<Variable>,
}

impl Quantified<'_> {
    pub fn formula(generator: &mut Generator) -> Formula {
        let variables = [("s", 1), ("t", 1), ("u", 1), ("r", 2)].map(|(name, arity)| Variable::nary(name, arity));
        let (depth, mut this) =
            (generator.random.between(2, 4), Quantified { generator, variables, scope: Vec::new() });
        if this.generator.random.chance(50) { this.binder(depth) } else { this.compound(depth) }
    }

    fn compound(&mut self, depth: usize) -> Formula {
        let Some(depth) = depth.checked_sub(1) else { return self.comparison() };
        match self.generator.random.below(13) {
            0 => !self.binder(depth),
            1 => self.binder(depth) & self.compound(depth),
            2 => self.binder(depth) | self.comparison(),
            3 => self.binder(depth).implies(self.compound(depth)),
            4 => self.comparison().implies(self.binder(depth).labelled("inner")),
            5 => self.binder(depth).iff(self.comparison()),
            6 => self.binder(depth).then_formula(self.comparison(), self.binder(depth)),
            7 => {
                let (decl, body) = self.declare(Multiplicity::One, |this| this.binder(depth));
                Expr::comprehension([decl], body).lone()
            }
            8 => {
                let (decl, body) = self.declare(Multiplicity::One, |this| this.binder(depth));
                IntExpr::sum_over([decl], body.then_int(2, 1)).gt(self.set(1).count())
            }
            9 => {
                let (condition, domain) = (self.binder(depth), self.domain(1));
                let (variable, domain) = (self.variables[0].clone(), condition.then_expr(domain, Expr::none(1)));
                Formula::forall([variable.some_of(domain)], !variable.equals(self.set(1)))
            }
            _ => self.binder(depth + 1),
        }
    }

    fn binder(&mut self, depth: usize) -> Formula {
        if depth == 0 || self.scope.len() >= 3 {
            return self.comparison();
        }
        let multiplicity = self.generator.random.pick(&MULTIPLICITIES);
        let (decl, body) = self.declare(multiplicity, |this| this.compound(depth - 1));
        if self.generator.random.chance(60) { Formula::forall([decl], body) } else { Formula::exists([decl], body) }
    }

    fn declare(&mut self, multiplicity: Multiplicity, body: impl FnOnce(&mut Self) -> Formula) -> (Decl, Formula) {
        let variable = self.generator.random.pick(&self.variables);
        let decl = variable.declare(multiplicity, self.domain(variable.arity()));
        self.scope.push(variable);
        let body = body(self);
        self.scope.pop();
        (decl, body)
    }

    /// It holds at most four tuples.
    fn domain(&mut self, arity: usize) -> Expr {
        let bounds = self.generator.bounds().clone();
        let small = bounds.relations().filter(|r| r.arity() == arity && bounds.upper(r).unwrap().len() <= 4);
        let small = self.generator.random.try_pick(small).map(Expr::from).unwrap_or_else(|| {
            let atoms = Expr::atoms(bounds.universe().atoms().take(2).cloned());
            if arity == 1 { atoms } else { &atoms * &atoms }
        });
        match self.generator.random.below(5) {
            0 => small.intersection(self.set(arity)),
            1 => small - self.set(arity),
            2 => self.generator.expr(arity).intersection(small),
            _ => small,
        }
    }

    fn comparison(&mut self) -> Formula {
        let arity = self.scope.last().map_or(1, |variable| variable.arity());
        let own = self.scope.last().map(Expr::from).unwrap_or_else(|| self.set(arity));
        let other = self.set(arity);
        match self.generator.random.below(7) {
            0 => own.is_in(other),
            1 => !own.equals(other),
            2 => own.intersection(other).lone(),
            3 => own.count().le(other.count()),
            4 => own.equals(other - self.set(arity)),
            5 => own.is_in(other) | self.comparison(),
            _ => (other - own).some(),
        }
    }

    fn set(&mut self, arity: usize) -> Expr {
        let variable = self.generator.random.try_pick(self.scope.iter().rev().skip(1).filter(|v| v.arity() == arity));
        let relations = Vec::from_iter(self.generator.bounds().relations().filter(|r| r.arity() == arity).cloned());
        match (self.generator.random.below(5), variable, self.generator.random.try_pick::<Relation>(relations)) {
            (0 | 1, Some(variable), _) => variable.into(),
            (0..4, _, Some(relation)) => relation.into(),
            _ => self.generator.expr(arity),
        }
    }
}
