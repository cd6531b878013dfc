//! Tests of extreme and optimal instances and of explanations, against brute force.

#[path = "../common/mod.rs"]
mod common;

mod combined;
mod extreme;
mod limits;
mod optimal;
mod possible;
mod why;
mod workloads;

use common::{Generator, Problem, brute_force, note};
use relfind::{Bounds, Explorer, Formula, Instance, Relation, Search, Solver, Tuple, Universe};

/// A random question, with its instances by brute force.
struct Case {
    generator: Generator,
    problem: Problem,
    solver: Solver,
    assumption: Formula,
    chosen: Vec<Relation>,
    /// Those of the problem and the assumption together.
    instances: Vec<Instance>,
    /// A search of the problem, for the cases that ask one.
    search: Option<Search>,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut generator = Generator::with_most_free(seed, 10);
        let (problem, solver) = (generator.problem(), generator.random.solver());
        let assumption = if generator.random.chance(40) { generator.constraint() } else { true.into() };
        let share = generator.random.pick(&[60, 100]);
        let chosen = generator.random.some_of(share, problem.bounds.relations().cloned());
        let search = generator.random.chance(50).then(|| {
            let mut search = solver.search(&problem.bounds);
            search.add(&problem.formula).unwrap();
            // Whatever this relies on must not narrow the question that follows.
            if generator.random.chance(70) {
                note("in a search that has solved");
                search.solve().unwrap().decided().unwrap();
            }
            search
        });
        note(format_args!("over {chosen:?}, in a search: {}", search.is_some()));
        let instances = brute_force(&(&problem.formula & &assumption), &problem.bounds);
        Self { generator, problem, solver, assumption, chosen, instances, search }
    }

    fn explore(&mut self) -> Explorer<'_> {
        let explorer = match &mut self.search {
            Some(search) => search.explore(),
            None => self.solver.explore(&self.problem.formula, &self.problem.bounds),
        };
        explorer.over(&self.chosen).assuming(&self.assumption)
    }

    /// Whether `high` has all that `low` has in the chosen relations.
    fn is_below(&self, low: &Instance, high: &Instance) -> bool {
        self.chosen.iter().all(|relation| low.tuples(relation).unwrap().is_subset(high.tuples(relation).unwrap()))
    }

    /// Each tuple of the upper bounds of the chosen relations.
    fn tuples(&self) -> Vec<(Relation, Tuple)> {
        let upper = |relation| self.problem.bounds.upper(relation).unwrap().iter();
        self.chosen.iter().flat_map(|relation| upper(relation).map(|tuple| (relation.clone(), tuple))).collect()
    }
}

fn has(instance: &Instance, relation: &Relation, tuple: &Tuple) -> bool {
    instance.tuples(relation).unwrap().contains(tuple)
}

/// Unary relations that are free over the atoms `0..atoms`.
fn free_sets<const N: usize>(names: [&str; N], atoms: usize) -> ([Relation; N], Bounds) {
    let (universe, sets) = (Universe::new(0..atoms).unwrap(), names.map(Relation::unary));
    let mut bounds = Bounds::new(&universe);
    for set in &sets {
        bounds.at_most(set, universe.all(1).unwrap()).unwrap();
    }
    (sets, bounds)
}
