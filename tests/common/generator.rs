//! Small random problems, and further terms over the same relations.
//!
//! Invariant: every term is free of mistakes. Its variables are bound, its integers stay small,
//! and a declaration over sets stands only where a witness can replace it.

use std::fmt;

use relfind::{Bounds, Decl, Expr, Formula, IntExpr, Multiplicity, Relation, Variable};

use super::vocabulary::Vocabulary;
use super::{Random, all_instances, facts, rules};

/// Brute force tries the subsets of no more tuples than this, over all declarations that nest.
const MOST_SUBSET_TUPLES: usize = 5;

#[derive(Clone)]
pub struct Problem {
    pub formula: Formula,
    pub bounds: Bounds,
}

impl Problem {
    pub fn from_seed(seed: u64) -> Self {
        Generator::new(seed).problem()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "formula: {}\nuniverse: {:?}", self.formula, self.bounds.universe())?;
        for relation in self.bounds.relations() {
            let (lower, upper) = (self.bounds.lower(relation).unwrap(), self.bounds.upper(relation).unwrap());
            writeln!(f, "{relation}: from {lower} to {upper}")?;
        }
        write!(f, "integers: {:?}", Vec::from_iter(self.bounds.integers()))
    }
}

/// A conjunct that needs witnesses, for variables that nothing else declares.
#[derive(Clone)]
pub struct Existential {
    pub variables: Vec<Variable>,
    /// What the witnesses must satisfy: their declarations and the body.
    pub requirement: Formula,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Polarity {
    Positive,
    Negative,
    Both,
}

/// Where a term is wanted.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The levels left below it.
    pub depth: usize,
    /// Matters for formulas alone.
    pub polarity: Polarity,
    /// Matters for expressions alone.
    pub arity: usize,
}

impl Place {
    pub fn negated(self) -> Self {
        let polarity = match self.polarity {
            Polarity::Positive => Polarity::Negative,
            Polarity::Negative => Polarity::Positive,
            Polarity::Both => Polarity::Both,
        };
        Self { polarity, ..self }
    }

    pub fn both(self) -> Self {
        Self { polarity: Polarity::Both, ..self }
    }

    pub fn with_arity(self, arity: usize) -> Self {
        Self { arity, ..self }
    }
}

/// A name, a weight, and a way to build a term, which declines where it does not fit.
pub(super) type Rule<T> = (&'static str, usize, fn(&mut Generator, Place) -> Option<T>);

/// What went into a term.
#[derive(Clone, PartialEq)]
enum Ingredient {
    Rule(&'static str),
    Variable(Variable),
    SetDeclaration,
}

/// A term that may be used again wherever its variables are in scope.
#[derive(Clone)]
struct Built<T> {
    term: T,
    place: Place,
    needs: Vec<Variable>,
    ingredients: Vec<Ingredient>,
}

pub struct Generator {
    pub random: Random,
    /// Those of the problems made so far.
    pub existentials: Vec<Existential>,
    pub(super) vocabulary: Vocabulary,
    /// Literals destroy symmetry, so most problems have none.
    pub(super) names_atoms: bool,
    pub(super) scope: Vec<Variable>,
    /// Few, so that declarations hide each other and share subterms.
    variables: Vec<Variable>,
    subset_tuples: usize,
    log: Vec<Ingredient>,
    formulas: Vec<Built<Formula>>,
    exprs: Vec<Built<Expr>>,
    integers: Vec<Built<IntExpr>>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let names = [("x", 1), ("y", 1), ("z", 1), ("w", 1), ("p", 2), ("q", 2), ("v", 3)];
        Self {
            vocabulary: Vocabulary::new(&mut random).unwrap(),
            names_atoms: random.chance(25),
            random,
            existentials: Vec::new(),
            scope: Vec::new(),
            variables: names.map(|(name, arity)| Variable::nary(name, arity)).into(),
            subset_tuples: 0,
            log: Vec::new(),
            formulas: Vec::new(),
            exprs: Vec::new(),
            integers: Vec::new(),
        }
    }

    pub fn bounds(&self) -> &Bounds {
        &self.vocabulary.bounds
    }

    /// A conjunction of facts such as models have and of arbitrary formulas.
    pub fn problem(&mut self) -> Problem {
        let (start, existentials) = (self.log.len(), self.existentials.len());
        loop {
            let (formula, bounds) = (self.conjunction(), self.bounds().clone());
            // Left to chance, nearly half would have no instance.
            if self.random.chance(40)
                || all_instances(&bounds).iter().any(|instance| instance.satisfies(&formula).unwrap())
            {
                return Problem { formula, bounds };
            }
            self.log.truncate(start);
            self.existentials.truncate(existentials);
        }
    }

    fn conjunction(&mut self) -> Formula {
        let facts = self.random.pick(&[0, 0, 1, 1, 2, 2, 3, 4]);
        let mut conjuncts = Vec::from_iter((0..facts).map(|_| self.fact()));
        for _ in 0..self.random.between(usize::from(facts == 0), if facts < 2 { 2 } else { 1 }) {
            let position = self.random.between(0, conjuncts.len());
            conjuncts.insert(position, self.formula());
        }
        Formula::all(conjuncts)
    }

    /// A formula to assert. Its negation may need a universal over sets.
    pub fn formula(&mut self) -> Formula {
        self.contingent(Polarity::Positive)
    }

    /// A formula to deny, as `check` does.
    pub fn claim(&mut self) -> Formula {
        self.contingent(Polarity::Negative)
    }

    /// A formula without declarations over sets, which may be asserted or denied.
    pub fn first_order_formula(&mut self) -> Formula {
        self.contingent(Polarity::Both)
    }

    /// A constraint of a kind that models often have, to assert.
    pub fn fact(&mut self) -> Formula {
        let depth = self.random.between(1, 2);
        self.apply(facts::FACTS, Place { depth, polarity: Polarity::Positive, arity: 1 })
    }

    /// `arity` is at most 3.
    pub fn expr(&mut self, arity: usize) -> Expr {
        let depth = self.random.between(1, 3);
        self.expr_at(Place { depth, polarity: Polarity::Both, arity })
    }

    pub fn integer(&mut self) -> IntExpr {
        let depth = self.random.between(1, 3);
        self.integer_at(Place { depth, polarity: Polarity::Both, arity: 1 })
    }

    /// The name of every way to build a term.
    pub fn rules() -> impl Iterator<Item = &'static str> {
        fn names<T>(rules: &'static [Rule<T>]) -> impl Iterator<Item = &'static str> {
            rules.iter().map(|rule| rule.0)
        }
        let formulas = [facts::FACTS, rules::COMPARISONS, rules::CONNECTIVES].into_iter().flat_map(names);
        let exprs = [rules::LEAVES, rules::EXPRS].into_iter().flat_map(names);
        formulas.chain(exprs).chain([rules::NUMBERS, rules::ARITHMETIC].into_iter().flat_map(names))
    }

    /// The [`Self::rules`] that built the terms returned so far, with repeats.
    pub fn rules_used(&self) -> impl Iterator<Item = &'static str> {
        self.log
            .iter()
            .filter_map(|ingredient| if let Ingredient::Rule(name) = ingredient { Some(*name) } else { None })
    }

    /// Most random formulas are constant, and test little, so this prefers one that varies.
    fn contingent(&mut self, polarity: Polarity) -> Formula {
        let samples = Vec::from_iter((0..8).map(|_| self.vocabulary.sample(&mut self.random)));
        let (start, depth) = (self.log.len(), self.random.between(2, 4));
        loop {
            let formula = self.formula_at(Place { depth, polarity, arity: 1 });
            let holding = samples.iter().filter(|sample| sample.satisfies(&formula).unwrap()).count();
            if (1..samples.len()).contains(&holding) || self.random.chance(8) {
                return formula;
            }
            self.log.truncate(start);
        }
    }

    pub(super) fn formula_at(&mut self, place: Place) -> Formula {
        if place.depth <= 1 || self.random.chance(25) {
            self.build(rules::COMPARISONS, place, place.depth.min(2), |this| &mut this.formulas)
        } else {
            self.build(rules::CONNECTIVES, place, place.depth - 1, |this| &mut this.formulas)
        }
    }

    pub(super) fn expr_at(&mut self, place: Place) -> Expr {
        if place.depth == 0 || self.random.chance(30) {
            self.apply(rules::LEAVES, Place { depth: 0, ..place })
        } else {
            self.build(rules::EXPRS, place, place.depth - 1, |this| &mut this.exprs)
        }
    }

    pub(super) fn integer_at(&mut self, place: Place) -> IntExpr {
        let rules = if place.depth == 0 || self.random.chance(30) { rules::NUMBERS } else { rules::ARITHMETIC };
        self.build(rules, place, place.depth.saturating_sub(1), |this| &mut this.integers)
    }

    /// Reuses a term from `pool`, or adds one whose operands have this depth.
    fn build<T: Clone>(
        &mut self,
        rules: &[Rule<T>],
        place: Place,
        depth: usize,
        pool: fn(&mut Self) -> &mut Vec<Built<T>>,
    ) -> T {
        if self.random.chance(15) {
            let (scope, among_subsets) = (self.scope.clone(), self.subset_tuples > 0);
            let fitting = pool(self).iter().filter(|built| {
                let may_stand = built.place.polarity == place.polarity && !among_subsets;
                built.place.arity == place.arity
                    && built.place.depth <= place.depth + 1
                    && built.needs.iter().all(|variable| scope.contains(variable))
                    && (may_stand || !built.ingredients.contains(&Ingredient::SetDeclaration))
            });
            // Recent ones are likely to be in the same formula.
            let recent = Vec::from_iter(fitting.rev().take(4).cloned());
            if let Some(built) = self.random.try_pick(recent) {
                self.log.extend(built.ingredients);
                return built.term;
            }
        }
        let start = self.log.len();
        let term = self.apply(rules, Place { depth, ..place });
        let ingredients = self.log[start..].to_vec();
        let needs = self.scope.iter().filter(|&variable| ingredients.contains(&Ingredient::Variable(variable.clone())));
        let built = Built { term: term.clone(), place, needs: needs.cloned().collect(), ingredients };
        pool(self).push(built);
        term
    }

    fn apply<T>(&mut self, rules: &[Rule<T>], place: Place) -> T {
        loop {
            let ticket = self.random.below(rules.iter().map(|rule| rule.1).sum());
            let mut tickets = rules.iter().flat_map(|rule| std::iter::repeat_n(rule, rule.1));
            let ((name, _, build), start) = (tickets.nth(ticket).unwrap(), self.log.len());
            if let Some(term) = build(self, place) {
                self.log.push(Ingredient::Rule(name));
                return term;
            }
            self.log.truncate(start);
        }
    }

    pub(super) fn relation(&mut self, arity: usize) -> Option<Relation> {
        let Vocabulary { bounds, fields, .. } = &self.vocabulary;
        let all = bounds.relations().chain(fields.iter().map(|field| &field.relation));
        self.random.try_pick(all.filter(|relation| relation.arity() == arity)).cloned()
    }

    pub(super) fn variable_in_scope(&mut self, arity: usize) -> Option<Variable> {
        let variable = self.random.try_pick(self.scope.iter().filter(|variable| variable.arity() == arity))?.clone();
        self.log.push(Ingredient::Variable(variable.clone()));
        Some(variable)
    }

    /// Declares one variable of each arity, and builds `body` in their scope.
    pub(super) fn declaring<T>(
        &mut self,
        place: Place,
        declared: &[(usize, Multiplicity)],
        body: impl Fn(&mut Self) -> T,
    ) -> (Vec<Decl>, T) {
        let variables = Vec::from_iter(declared.iter().map(|&(arity, multiplicity)| {
            let variable = self.random.try_pick(self.variables.iter().filter(|variable| variable.arity() == arity));
            (variable.unwrap().clone(), multiplicity)
        }));
        let (domains, body) = self.scoped(place, &variables, body);
        (
            variables.iter().zip(domains).map(|((variable, count), domain)| variable.declare(*count, domain)).collect(),
            body,
        )
    }

    /// A domain for each variable, and `body` built in their scope.
    pub(super) fn scoped<T>(
        &mut self,
        place: Place,
        variables: &[(Variable, Multiplicity)],
        body: impl Fn(&mut Self) -> T,
    ) -> (Vec<Expr>, T) {
        let (outer_scope, outer_tuples) = (self.scope.len(), self.subset_tuples);
        let domains = Vec::from_iter(variables.iter().map(|(variable, multiplicity)| {
            let place = Place { depth: self.random.pick(&[0, 0, 1]), ..place.with_arity(variable.arity()) };
            let domain = match multiplicity {
                Multiplicity::One => match self.relation(place.arity).filter(|_| self.random.chance(50)) {
                    Some(relation) => relation.into(),
                    None => self.expr_at(place),
                },
                _ => self.small_domain(place),
            };
            self.scope.push(variable.clone());
            domain
        }));
        // Most random bodies ignore a variable, so a few are tried.
        let (start, mut attempts) = (self.log.len(), 0..6);
        let body = loop {
            let body = body(self);
            let is_used = |variable: &Variable| self.log[start..].contains(&Ingredient::Variable(variable.clone()));
            if variables.iter().all(|(variable, _)| is_used(variable)) || attempts.next().is_none() {
                break body;
            }
            self.log.truncate(start);
        };
        self.scope.truncate(outer_scope);
        self.subset_tuples = outer_tuples;
        (domains, body)
    }

    fn small_domain(&mut self, place: Place) -> Expr {
        self.log.push(Ingredient::SetDeclaration);
        let size = |relation: &Relation| self.vocabulary.upper(relation).len();
        let small = self.vocabulary.bounds.relations().filter(|relation| {
            relation.arity() == place.arity && self.subset_tuples + size(relation) <= MOST_SUBSET_TUPLES
        });
        let Some(relation) = self.random.try_pick(small).cloned() else {
            let any = self.expr_at(place);
            return any.lone().then_expr(&any, Expr::none(place.arity));
        };
        self.subset_tuples += size(&relation);
        match self.random.below(4) {
            0 => relation.intersection(self.expr_at(place)),
            1 => relation - self.expr_at(place),
            _ => relation.into(),
        }
    }
}
