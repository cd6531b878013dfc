//! Laws about functions have the same answers whether tables are filled in or clauses are solved.

use std::cell::Cell;

use relfind::{Bounds, Expr, Formula, Relation, Solver, Technique, Universe, Variable};

use crate::common::theories::{self, apply};
use crate::common::{Parts, Problem, Random, brute_force, for_seeds, free_tuples, note, solver_without};
use crate::instance_of;

/// Makes laws in many spellings, and now and then something that only looks like one.
struct Laws {
    random: Random,
    bounds: Bounds,
    /// All atoms, and all but the last.
    sets: [Expr; 2],
    functions: Vec<Relation>,
    predicate: Relation,
    facts: Vec<Formula>,
}

impl Laws {
    fn problem(seed: u64, most_atoms: usize) -> Problem {
        let mut random = Random::new(seed);
        let atoms = random.between(2, most_atoms);
        let universe = Universe::new(0..atoms).unwrap();
        let (mut bounds, predicate) = (Bounds::new(&universe), Relation::nary("p", random.between(1, 2)));
        bounds.at_most(&predicate, universe.all(predicate.arity()).unwrap()).unwrap();
        let sets = [Expr::univ(), if random.chance(30) { Expr::atoms(0..atoms - 1) } else { Expr::univ() }];
        let mut laws = Self { random, bounds, sets, functions: Vec::new(), predicate, facts: Vec::new() };
        let first = laws.random.between(1, 2);
        laws.declare(first);
        for _ in 0..laws.random.below(3) {
            let arguments = laws.random.below(2);
            laws.declare(arguments);
        }
        for _ in 0..laws.random.between(1, 3) {
            let law = laws.law();
            laws.facts.push(law);
        }
        let problem = Problem { formula: Formula::all(laws.facts), bounds: laws.bounds };
        note(&problem);
        problem
    }

    fn set(&mut self) -> Expr {
        self.sets[usize::from(self.random.chance(20))].clone()
    }

    fn declare(&mut self, arguments: usize) {
        let function = Relation::nary(format!("f{}", self.functions.len()), arguments + 1);
        let (all, is_uneven) = (self.bounds.universe().all(arguments + 1).unwrap(), self.random.chance(15));
        let upper = all.filter(|_| !is_uneven || !self.random.chance(15));
        let lower = upper.filter(|_| is_uneven && self.random.chance(8));
        self.bounds.between(&function, lower, upper).unwrap();
        let variables = Vec::from_iter((0..arguments).map(|_| Variable::unary("x")));
        let value = variables.iter().fold(Expr::from(&function), |rest, variable| variable.join(rest));
        let decls = Vec::from_iter(variables.iter().map(|variable| variable.one_of(self.set())));
        let declaration = match self.random.below(20) {
            19 => Formula::forall(decls, value.lone()),
            18 => Formula::forall(decls, value.some()),
            10.. if arguments == 1 => function.function(self.set(), self.set()),
            _ => Formula::forall(decls, value.one() & value.is_in(self.set())),
        };
        self.facts.push(declaration);
        self.functions.push(function);
    }

    fn law(&mut self) -> Formula {
        let variables = Vec::from_iter((0..self.random.between(1, 3)).map(|_| Variable::unary("x")));
        let mut body = self.literal(&variables);
        while self.random.chance(25) {
            let other = self.literal(&variables);
            body = self.random.pick(&[&body | &other, &body & &other, body.implies(&other), body.iff(&other)]);
        }
        let is_goal = self.random.chance(25);
        let law = variables.iter().fold(body, |body, variable| {
            let decls = [variable.one_of(self.set())];
            if self.random.chance(10) { Formula::exists(decls, body) } else { Formula::forall(decls, body) }
        });
        if is_goal { !law } else { law }
    }

    fn literal(&mut self, variables: &[Variable]) -> Formula {
        let depths = [self.random.between(1, 3), self.random.below(3)];
        let [left, right] = depths.map(|depth| self.term(variables, depth));
        let literal = match self.random.below(12) {
            11 => left.is_in(self.set()),
            10 if self.predicate.arity() == 1 => left.is_in(&self.predicate),
            10 => left.product(right).is_in(&self.predicate),
            9 if self.predicate.arity() == 2 => right.join(&self.predicate).intersection(left).some(),
            8 if self.functions[0].arity() == 2 => left.is_in(self.functions[0].join(right)),
            7 => left.is_in(right),
            6 => left.intersection(right).some(),
            _ => left.equals(right),
        };
        if self.random.chance(15) { !literal } else { literal }
    }

    fn term(&mut self, variables: &[Variable], depth: usize) -> Expr {
        match self.random.below(30) {
            29 => Expr::atom(0_usize),
            _ if depth == 0 => self.random.pick(variables).into(),
            _ => {
                let function = self.random.pick(&self.functions);
                let deep = self.random.below(2).min(function.arity().saturating_sub(2));
                let depths = Vec::from_iter(
                    (0..function.arity() - 1)
                        .map(|position| if position == deep { depth - 1 } else { self.random.below(depth) }),
                );
                let arguments = Vec::from_iter(depths.into_iter().map(|depth| self.term(variables, depth)));
                apply(&function, &Vec::from_iter(&arguments))
            }
        }
    }
}

/// Holds `cases` problems to their expected verdicts, and needs tables to give a fair share of each.
fn expect_verdicts(cases: u32, most_atoms: usize, expected: impl Fn(&Problem) -> Option<bool>) {
    let decided = [Cell::new(0), Cell::new(0)];
    for_seeds(cases, |seed| {
        let problem = Laws::problem(seed, most_atoms);
        let Some(expected) = expected(&problem) else { return };
        for solver in [solver_without(&[]), Random::new(!seed).part(Random::solver)] {
            let (outcome, statistics) = solver.solve_with_statistics(&problem.formula, &problem.bounds).unwrap();
            let found = instance_of(outcome);
            assert_eq!(found.is_some(), expected);
            assert!(found.is_none_or(|it| problem.bounds.admit(&it) && it.satisfies(&problem.formula) == Ok(true)));
            decided[usize::from(expected)].update(|count| count + u32::from(statistics.used(Technique::Tables)));
        }
    });
    assert!(decided.iter().all(|count| count.get() > cases / 10), "{decided:?}");
}

#[test]
fn laws_have_the_verdict_of_brute_force() {
    expect_verdicts(300, 2, |Problem { formula, bounds }| {
        (free_tuples(bounds.relations(), bounds) <= 12).then(|| !brute_force(formula, bounds).is_empty())
    });
}

#[test]
fn laws_have_the_verdict_of_their_clauses() {
    expect_verdicts(1000, 4, |Problem { formula, bounds }| {
        Some(solver_without(&[Technique::Tables]).solve(formula, bounds).unwrap().is_sat())
    });
}

#[test]
fn counts_are_the_same_without_tables() {
    for_seeds(60, |seed| {
        let Problem { formula, bounds } = Laws::problem(seed, 2);
        assert_eq!(
            Solver::new().count(&formula, &bounds),
            solver_without(&[Technique::Tables]).count(&formula, &bounds)
        );
    });
}

#[test]
fn algebras_exist_at_their_known_orders_and_need_no_clauses_for_their_laws() {
    let families: [(theories::Family, &[usize]); 3] = [
        (theories::noncommutative_group, &[6, 8]),
        (theories::modular_lattice, &[5, 6, 7, 8, 9]),
        (theories::steiner_quasigroup, &[3, 7, 9]),
    ];
    for (generate, expected) in families {
        let exists = |&order: &usize| {
            let Problem { formula, bounds } = generate(order).unwrap();
            let (outcome, statistics) = Solver::new().verify(true).solve_with_statistics(&formula, &bounds).unwrap();
            // Only the witnesses of the claim are left to choose.
            assert!(statistics.inputs <= 3 * order, "{statistics:?}");
            // Short turns make the tables and the back end alternate.
            assert!(order > 6 || Solver::new().eager().solve(&formula, &bounds).unwrap().is_sat() == outcome.is_sat());
            outcome.is_sat()
        };
        assert_eq!(Vec::from_iter((2..=9).filter(exists)), expected);
    }
}
