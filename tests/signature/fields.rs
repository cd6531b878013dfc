//! Random fields take just the values that their types and multiplicities allow.

use std::collections::{BTreeSet, HashSet};

use relfind::signature::{Columns, Model, Scope, Set};
use relfind::{Evaluator, Expr, Instance, Multiplicity, Relation, Solver, TupleSet};

use crate::common::{Random, for_seeds};

/// Brute force tries the subsets of no more tuples than this.
const MOST_TUPLES: usize = 8;

type Rows = BTreeSet<Vec<usize>>;

fn rows(tuples: &TupleSet) -> Rows {
    tuples.iter().map(|tuple| tuple.indices().collect()).collect()
}

#[test]
fn a_type_may_depend_on_a_condition() {
    let mut model = Model::new();
    let node = model.set("Node");
    let next = model.field("next", &node, relfind::signature::lone(&node));
    let end = model.relation("end", relfind::signature::one(node.filter(|n| n.join(&next).no())));
    assert!(model.run(node.count().equals(3) & next.some(), 3).unwrap().is_sat());
    assert!(model.check(end.join(&next).no(), 3).unwrap().is_unsat());
}

/// Each way to pick one tuple of every type.
fn choices(types: &[Rows]) -> Vec<Vec<Vec<usize>>> {
    types.iter().fold(vec![Vec::new()], |heads, tuples| {
        heads
            .iter()
            .flat_map(|head| tuples.iter().map(move |tuple| [&head[..], std::slice::from_ref(tuple)].concat()))
            .collect()
    })
}

fn respects(value: &Rows, multiplicities: &[Multiplicity], types: &[Rows]) -> bool {
    multiplicities.iter().enumerate().all(|(counted, multiplicity)| {
        let mut others = types.to_vec();
        others[counted] = Rows::from([Vec::new()]);
        choices(&others).into_iter().all(|mut choice| {
            let completes = |tuple: &&Vec<usize>| {
                choice[counted].clone_from(tuple);
                value.contains(&choice.concat())
            };
            matches!(
                (multiplicity, types[counted].iter().filter(completes).count()),
                (Multiplicity::Set, _) | (_, 1) | (Multiplicity::Lone, 0) | (Multiplicity::Some, 2..)
            )
        })
    })
}

/// Every way to give `field` an allowed value in `context`, unless there are too many to try.
fn completions(context: &Instance, field: &Relation, columns: &[(Multiplicity, Expr)]) -> Option<Vec<Instance>> {
    let types = Vec::from_iter(columns.iter().map(|(_, of)| rows(&Evaluator::new(context).tuples(of).unwrap())));
    let multiplicities = Vec::from_iter(columns.iter().map(|&(multiplicity, _)| multiplicity));
    let tuples = Some(choices(&types)).filter(|tuples| tuples.len() <= MOST_TUPLES)?;
    let subset =
        |bits: usize| (0..tuples.len()).filter(|at| bits >> at & 1 == 1).map(|at| tuples[at].concat()).collect();
    let values = (0..1 << tuples.len()).map(subset).filter(|value| respects(value, &multiplicities, &types));
    let complete = |value: Rows| {
        let value = context.universe().tuples_by_index(field.arity(), value).unwrap();
        context.clone().set(field, value).unwrap().clone()
    };
    Some(values.map(complete).collect())
}

#[test]
fn instances_are_the_allowed_values() {
    let solver = Solver::new().verify(false);
    for_seeds(200, |seed| {
        let (random, mut model) = (&mut Random::new(seed), Model::new());
        let (a, b) = (model.set("A"), model.set("B"));
        let part = model.set(Set::new("Part").extends(&a));
        let link = model.field("link", &a, relfind::signature::lone(&b));
        let scope = Scope::of(random.between(1, 2));
        let scope = random
            .some_of(50, [(&a, 2), (&b, 2), (&part, 1)])
            .into_iter()
            .fold(scope, |scope, (set, size)| scope.exactly(set, size));
        let before = model.problem(&scope).unwrap();

        let types =
            [Expr::from(&a), (&b).into(), &a - &part, &part + &b, (&link).into(), link.transpose(), part.join(&link)];
        let multiplicities = [Multiplicity::One, Multiplicity::Lone, Multiplicity::Some, Multiplicity::Set];
        let columns = (0..random.between(1, 3)).map(|_| (random.pick(&multiplicities), random.pick(&types)));
        let columns = Vec::from_iter(columns);
        let declared = columns.iter().map(|(multiplicity, of)| Columns::new(*multiplicity, of)).reduce(Columns::to);
        let field = model.relation("field", declared.unwrap());
        let problem = model.problem(&scope).unwrap();

        let mut expected = HashSet::new();
        for old in solver.instances(before.formula(), before.bounds()).unwrap() {
            let mut context = problem.bounds().least_instance();
            for (relation, tuples) in old.unwrap().relations() {
                context.set(relation, problem.universe().tuples(relation.arity(), tuples.iter()).unwrap()).unwrap();
            }
            let Some(completed) = completions(&context, &field, &columns) else { return };
            expected.extend(completed);
        }
        let found = solver.instances(problem.formula(), problem.bounds()).unwrap().map(Result::unwrap);
        assert!(HashSet::from_iter(found) == expected, "{columns:?} at {scope}");
    });
}
