//! Small random problems, and further terms over the same relations.
//!
//! Invariant: every term is free of mistakes. Its variables are bound, its integers stay small,
//! and a declaration over sets stands only where a witness can replace it.

use relfind::{Bounds, Decl, Expr, Formula, IntExpr, Multiplicity, Relation, Tuple, Variable};

use super::problem::{Described, Problem};
use super::vocabulary::Vocabulary;
use super::{Parts, Random, all_instances, facts, note, rules};

const MOST_FREE: usize = 12;
/// Brute force tries the subsets of no more tuples than this, over all declarations that nest.
const MOST_SUBSET_TUPLES: usize = 5;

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

impl Parts for Generator {
    fn random(&mut self) -> &mut Random {
        &mut self.random
    }
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self::with_most_free(seed, MOST_FREE)
    }

    /// Its bounds leave at most this many tuples free, which must be 6 or more.
    pub fn with_most_free(seed: u64, most_free: usize) -> Self {
        let mut random = Random::new(seed);
        let names = [("x", 1), ("y", 1), ("z", 1), ("w", 1), ("p", 2), ("q", 2), ("v", 3)];
        let vocabulary = random.part(|random| Vocabulary::new(random, most_free)).unwrap();
        note(Described(&vocabulary.bounds));
        Self {
            names_atoms: random.chance(25) && !vocabulary.is_orderable,
            vocabulary,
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
        let bounds = self.bounds().clone();
        // Left to chance, nearly half would have no instance.
        let formula = self.preferring(60, 10, Self::conjunction, |_, formula| {
            all_instances(&bounds).iter().any(|instance| instance.satisfies(formula).unwrap())
        });
        note(format_args!("formula: {formula}"));
        Problem { formula, bounds }
    }

    fn conjunction(&mut self) -> Formula {
        let (narrowing, facts) = match self.vocabulary.is_orderable {
            true => (self.random.pick(&[1, 1, 2, 3]), self.random.pick(&[0, 0, 1])),
            false => (0, self.random.pick(&[0, 0, 1, 1, 2, 2, 3, 4])),
        };
        let mut kinds = vec![Self::narrowing_fact as fn(&mut Self) -> Formula; narrowing];
        kinds.resize(narrowing + facts, Self::fact);
        for _ in 0..self.random.between(usize::from(kinds.is_empty()), if kinds.len() < 2 { 2 } else { 1 }) {
            kinds.insert(self.random.between(0, kinds.len()), Self::formula);
        }
        Formula::all(kinds.into_iter().filter_map(|kind| self.optional(kind)))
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
        let rules =
            if self.vocabulary.is_orderable && self.random.chance(40) { facts::NARROWING } else { facts::FACTS };
        self.apply(rules, Place { depth, polarity: Polarity::Positive, arity: 1 })
    }

    /// A fact that lets the solver look at some labellings of the atoms alone.
    pub fn narrowing_fact(&mut self) -> Formula {
        self.apply(facts::NARROWING, Place { depth: 1, polarity: Polarity::Positive, arity: 1 })
    }

    /// A formula that only some labellings satisfy, which may be asserted or denied.
    pub fn naming_formula(&mut self) -> Formula {
        let was_naming = std::mem::replace(&mut self.names_atoms, true);
        let formula = self.apply(facts::NAMING, Place { depth: 2, polarity: Polarity::Both, arity: 1 });
        self.names_atoms = was_naming;
        formula
    }

    /// A formula to assert after others: it may narrow by symmetry, or break the symmetry that they left.
    pub fn constraint(&mut self) -> Formula {
        let kinds = [Self::formula, Self::fact, Self::narrowing_fact, Self::naming_formula];
        let formula = self.random.pick(&kinds)(self);
        note(format_args!("constraint: {formula}"));
        formula
    }

    /// A tuple that the bounds leave open.
    pub fn free_tuple(&mut self) -> Option<(Relation, Tuple)> {
        let bounds = &self.vocabulary.bounds;
        let tuples = bounds.relations().flat_map(|relation| {
            let free = bounds.upper(relation).unwrap().difference(bounds.lower(relation).unwrap()).unwrap();
            Vec::from_iter(free.iter().map(|tuple| (relation.clone(), tuple)))
        });
        self.random.try_pick(tuples)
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
        let formulas =
            [facts::FACTS, facts::NARROWING, rules::COMPARISONS, rules::CONNECTIVES].into_iter().flat_map(names);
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
        let place = Place { depth: self.random.between(2, 4), polarity, arity: 1 };
        let varies = |this: &mut Self, formula: &Formula| {
            let mut holds = || this.vocabulary.sample(&mut this.random).satisfies(formula).unwrap();
            let first = holds();
            (1..8).any(|_| holds() != first)
        };
        self.preferring(92, 30, |this| this.formula_at(place), varies)
    }

    /// Makes a term again, with this chance and at most so many times, while it is not good.
    fn preferring<T>(
        &mut self,
        percent: usize,
        retries: usize,
        make: impl Fn(&mut Self) -> T,
        is_good: impl Fn(&mut Self, &T) -> bool,
    ) -> T {
        let (start, existentials) = (self.log.len(), self.existentials.len());
        for _ in 0..retries {
            let attempt = self.optional(|this| {
                let (is_choosy, term) = (this.random.chance(percent), this.part(&make));
                (!is_choosy || is_good(this, &term)).then_some(term)
            });
            if let Some(Some(term)) = attempt {
                return term;
            }
            self.log.truncate(start);
            self.existentials.truncate(existentials);
        }
        self.part(make)
    }

    pub(super) fn formula_at(&mut self, place: Place) -> Formula {
        self.part(|this| {
            if place.depth > 1 && this.random.chance(75) {
                this.build(rules::CONNECTIVES, place, place.depth - 1, |this| &mut this.formulas)
            } else {
                this.build(rules::COMPARISONS, place, place.depth.min(2), |this| &mut this.formulas)
            }
        })
    }

    pub(super) fn expr_at(&mut self, place: Place) -> Expr {
        self.part(|this| {
            if place.depth > 0 && this.random.chance(70) {
                this.build(rules::EXPRS, place, place.depth - 1, |this| &mut this.exprs)
            } else {
                this.apply(rules::LEAVES, Place { depth: 0, ..place })
            }
        })
    }

    pub(super) fn integer_at(&mut self, place: Place) -> IntExpr {
        self.part(|this| {
            let rules = if place.depth > 0 && this.random.chance(70) { rules::ARITHMETIC } else { rules::NUMBERS };
            this.build(rules, place, place.depth.saturating_sub(1), |this| &mut this.integers)
        })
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
        let mut tickets = Vec::from_iter(rules.iter().flat_map(|rule| std::iter::repeat_n(rule, rule.1)));
        self.part(|this| {
            loop {
                let ((name, _, build), start) = (this.random.pick(&tickets), this.log.len());
                if let Some(term) = this.part(|this| build(this, place)) {
                    this.log.push(Ingredient::Rule(name));
                    return term;
                }
                this.log.truncate(start);
                tickets.retain(|rule| rule.0 != *name);
            }
        })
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
        let start = self.log.len();
        let body = self.preferring(99, 6, body, |this, _| {
            variables.iter().all(|(variable, _)| this.log[start..].contains(&Ingredient::Variable(variable.clone())))
        });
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
