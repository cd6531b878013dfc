//! A written problem reads back with the same meaning.

use std::cell::Cell;
use std::time::Duration;

use relfind::kodkodi::{self, Problem};
use relfind::{BigInt, Bounds, Error, Evaluator, Expr, Formula, IntExpr, Relation, Universe, Variable};

use crate::common::{self, Random, for_seeds};
use crate::{holds, indices, instances, problem, reread};

fn graph(name: &str) -> (Relation, Bounds) {
    let (edge, universe) = (Relation::binary(name), Universe::new(["a", "b", "c"]).unwrap());
    let mut bounds = Bounds::new(&universe);
    bounds.between(&edge, universe.pairs([("a", "b")]).unwrap(), universe.all(2).unwrap()).unwrap();
    (edge, bounds)
}

#[test]
fn a_problem_that_needs_no_extension_is_plain() {
    let (edge, bounds) = graph("edge");
    let formula =
        edge.acyclic() & edge.count().equals(2) & Expr::atoms(["b", "a"]).forall(|node| node.join(&edge).one());
    let expected = "solver: \"DefaultSAT4J\"
bit_width: 5
univ: u3
// A0 is a
// A1 is b
// A2 is c
bounds r0: [{[A0, A1]}, {[A0, A0] # [A2, A2]}]  // edge
solve ((ACYCLIC(r0)) && ((#(r0)) = 2))
   && (all [S0 : one (u2@0)] | one (S0 . r0));
";
    assert_eq!(kodkodi::write(&Problem::new(formula, bounds)).unwrap(), expected);
}

#[test]
fn names_and_labels_stay_text() {
    let name = "é */ \"\\u{41}\r\nsolve false; /*";
    let (relation, universe) = (Relation::unary(name), Universe::new([name]).unwrap());
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&relation, universe.all(1).unwrap()).unwrap();
    let read = reread(&Problem::new(relation.some().labelled(name), bounds));
    assert_eq!((read.formula.label(), holds(&read)), (Some(name), true));
}

#[test]
fn relations_and_variables_with_one_name_stay_apart() {
    let ((first, mut bounds), second) = (graph("r0"), Relation::binary("r0"));
    let upper = bounds.upper(&first).unwrap().clone();
    bounds.at_most(&second, &upper).unwrap();
    let (x, y) = (Variable::unary("x"), Variable::unary("x"));
    let differ = Formula::exists([x.one_of(Expr::univ()), y.one_of(Expr::univ())], !x.equals(&y));
    let read = reread(&Problem::new(first.some() & second.no() & differ, bounds));
    assert!(holds(&read));
    assert!(read.bounds.relations().all(|relation| indices(read.bounds.upper(relation).unwrap()) == indices(&upper)));
}

#[test]
fn large_integers_and_an_empty_universe_survive() {
    let (large, (_, mut bounds)) = (BigInt::from(-1) << 200usize, graph("edge"));
    bounds.tie_integer(large.clone(), "c").unwrap();
    assert!(holds(&reread(&Problem::new(IntExpr::from(large).to_atom().equals(Expr::atom("c")), bounds))));
    assert!(holds(&reread(&Problem::new(Expr::univ().no(), Bounds::new(&Universe::new([0; 0]).unwrap())))));
}

#[test]
fn options_and_temporal_operators_survive() {
    let (edge, bounds) = graph("r0");
    let (f, g) = (edge.prime().no(), edge.one());
    let future = f.after().always().eventually().until(&g).releases(&f);
    let mut original = Problem::new(future.before().historically().once().since(&g).triggered(&f), bounds);
    (original.steps, original.varying, original.symmetry_breaking) = (Some(2..=9), vec![edge], false);
    (original.timeout, original.delay) = (Some(Duration::from_micros(1500)), Duration::from_secs(1));
    let read = reread(&original);
    assert_eq!(read.formula.to_string(), original.formula.to_string());
    assert_eq!((read.steps, read.varying[0].name(), read.symmetry_breaking), (Some(2..=9), "r0", false));
    assert_eq!((read.timeout, read.delay), (Some(Duration::from_millis(2)), original.delay));
    let spelled = problem("univ: u1 solve UNTIL(ONCE(true), no PRIME(univ));").formula;
    assert_eq!(spelled.to_string(), Formula::from(true).once().until(Expr::univ().prime().no()).to_string());
}

#[test]
fn a_faulty_problem_is_not_written() {
    let (edge, bounds) = graph("edge");
    let refusal = |formula| kodkodi::write(&Problem::new(formula, bounds.clone())).unwrap_err();
    assert!(matches!(refusal(Relation::unary("other").no()), Error::UnboundRelation { .. }));
    assert!(matches!(refusal(Variable::unary("x").no()), Error::EscapedVariable { .. }));
    assert!(matches!(refusal(Expr::atom("z").no()), Error::UnknownAtom { .. }));
    assert!(matches!(refusal(edge.equals(Expr::univ())), Error::Operands { .. }));
}

fn random_integer(random: &mut Random, depth: usize, width: usize) -> IntExpr {
    if depth == 0 {
        let [a, b] = [(); 2].map(|()| IntExpr::from(random.between(0, 12) as i32 - 4));
        let hidden = Formula::from(random.chance(50)).then_int(&a, b);
        return random.pick(&[a, hidden, Expr::iden().count(), Expr::univ().sum()]);
    }
    let [a, b] = [depth - 1, random.below(depth)].map(|depth| random_integer(random, depth, width));
    let arithmetic = [&a + &b, &a - &b, &a * &b, &a / &b, &a % &b, -&a, a.abs(), a.signum()];
    let bitwise =
        [&a & &b, &a | &b, &a ^ &b, !&a, &a << (&b % 9), &a >> (&b % 9), &a << (&b & 3), &a >> (&b & 7), a.wrap(width)];
    let others = [Expr::univ().sum_by(|_| a.clone()), a.to_atom().sum(), a.to_bits(width).sum(), a.wrap(2)];
    let value = random.pick(&[&arithmetic[..], &bitwise, &others].concat());
    if random.chance(20) { value.wrap(width) } else { value }
}

#[test]
fn a_chosen_bit_width_changes_no_integer() {
    let (_, mut bounds) = graph("edge");
    bounds.allow_untied(true).tie_integer(-2, "a").unwrap().tie_integer(1, "b").unwrap().tie_integer(4, "c").unwrap();
    let (instance, plain) = (bounds.least_instance(), Cell::new(0));
    for_seeds(4000, |seed| {
        let mut random = Random::new(seed);
        let (depth, width) = (random.between(1, 3), random.between(3, 7));
        let integer = random_integer(&mut random, depth, width);
        let value = Evaluator::new(&instance).integer(&integer).unwrap();
        // Only an inequality notices a value that wrapped when its literal did too.
        let is_value = integer.equals(value.clone()) & integer.lt(0).iff(value < BigInt::ZERO);
        let text = kodkodi::write(&Problem::new(is_value, bounds.clone())).unwrap();
        assert!(holds(&problem(&text)), "{text}");
        plain.set(plain.get() + usize::from(!text.contains("exact")));
    });
    assert!(plain.get() > 3900, "only {} were written with a numeric width", plain.get());
}

#[test]
fn a_random_problem_keeps_its_instances() {
    for_seeds(1000, |seed| {
        let common::Problem { formula, bounds } = common::Problem::from_seed(seed);
        let original = Problem::new(formula, bounds);
        assert_eq!(instances(&reread(&original)), instances(&original), "{}", kodkodi::write(&original).unwrap());
    });
}
