//! Every integer operator against Rust's own arithmetic, on all small operands and on wide ones.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use relfind::{BigInt, Bounds, Evaluator, Formula, Instance, IntExpr, Relation, Solver, Universe};

use crate::instance_of;

/// A name, the operator, and its value in Rust, which is `None` if that overflows.
pub type Operator = (&'static str, fn(&IntExpr, &IntExpr) -> IntExpr, fn(i128, i128) -> Option<i128>);
pub type Comparison = (&'static str, fn(&IntExpr, &IntExpr) -> Formula, fn(&i128, &i128) -> bool);

pub const OPERATORS: &[Operator] = &[
    ("+", |a, b| a + b, i128::checked_add),
    ("sum_of", |a, b| IntExpr::sum_of([a, b, a]), |a, b| a.checked_add(b)?.checked_add(a)),
    ("-", |a, b| a - b, i128::checked_sub),
    ("*", |a, b| a * b, i128::checked_mul),
    ("/", |a, b| a / b, |a, b| if b == 0 { Some(0) } else { a.checked_div(b) }),
    ("%", |a, b| a % b, |a, b| if b == 0 { Some(a) } else { a.checked_rem(b) }),
    ("div_euclid", |a, b| a.div_euclid(b), |a, b| if b == 0 { Some(0) } else { a.checked_div_euclid(b) }),
    ("rem_euclid", |a, b| a.rem_euclid(b), |a, b| if b == 0 { Some(a) } else { a.checked_rem_euclid(b) }),
    ("div_floor", |a, b| a.div_floor(b), div_floor),
    ("rem_floor", |a, b| a.rem_floor(b), |a, b| a.checked_sub(div_floor(a, b)?.checked_mul(b)?)),
    ("negation", |a, _| -a, |a, _| a.checked_neg()),
    ("abs", |a, _| a.abs(), |a, _| a.checked_abs()),
    ("signum", |a, _| a.signum(), |a, _| Some(a.signum())),
    ("!", |a, _| !a, |a, _| Some(!a)),
    ("&", |a, b| a & b, |a, b| Some(a & b)),
    ("|", |a, b| a | b, |a, b| Some(a | b)),
    ("^", |a, b| a ^ b, |a, b| Some(a ^ b)),
    ("wrap to 1", |a, _| a.wrap(1), |a, _| Some(-(a & 1))),
    ("wrap to 3", |a, b| (a + b).wrap(3), |a, b| Some(a.wrapping_add(b) << 125 >> 125)),
    ("wrap to 128", |a, b| (a * b).wrap(128), |a, b| Some(a.wrapping_mul(b))),
    ("if", |a, b| a.lt(b).then_int(a, b), |a, b| Some(a.min(b))),
];

/// Apart from the rest, because a wide amount gives a range past the limit.
pub const SHIFTS: &[Operator] = &[
    ("<<", |a, b| a << b, |a, b| Some(shift_left(a, b))),
    (">>", |a, b| a >> b, |a, b| Some(shift_left(a, -b))),
    ("shr_zero_fill", |a, b| a.shr_zero_fill(b, 8), |a, b| Some((shift_left((a as u8).into(), -b) as i8).into())),
];

pub const COMPARISONS: &[Comparison] = &[
    ("=", |a, b| a.equals(b), i128::eq),
    ("<", |a, b| a.lt(b), i128::lt),
    ("<=", |a, b| a.le(b), i128::le),
    (">", |a, b| a.gt(b), i128::gt),
    (">=", |a, b| a.ge(b), i128::ge),
];

const SMALL: RangeInclusive<i128> = -8..=7;
/// Enough for any operator on small operands.
const RESULT_WIDTH: usize = 14;
const WIDE: [i128; 7] = [i128::MIN, -(1 << 100) - 12345, -3, 0, u64::MAX as i128, 0x2001_0db8 << 96 | 1, i128::MAX];

fn div_floor(a: i128, b: i128) -> Option<i128> {
    match b {
        0 => Some(0),
        1.. => a.checked_div_euclid(b),
        _ => a.checked_neg()?.checked_div_euclid(b.checked_neg()?),
    }
}

fn shift_left(a: i128, b: i128) -> i128 {
    if b < 0 { a >> -b } else { a << b }
}

/// The weights of the bits of a two's complement word.
fn weights(width: usize) -> Vec<i128> {
    (0..width - 1).map(|bit| 1 << bit).chain([-1 << (width - 1)]).collect()
}

/// How an operand comes to vary. Each kind takes its own path through the solver.
#[derive(Clone, Copy, Debug)]
enum Encoding {
    Bits { width: usize },
    Count,
    OneAtom,
    Literal(i128),
}

const VARYING: [Encoding; 3] = [Encoding::Bits { width: 4 }, Encoding::Count, Encoding::OneAtom];

struct Operand {
    encoding: Encoding,
    relation: Relation,
    integer: IntExpr,
    fact: Formula,
    values: RangeInclusive<i128>,
}

impl Operand {
    fn new(encoding: Encoding, bounds: &mut Bounds) -> Self {
        let relation = Relation::unary("operand");
        let (atoms, integer, values) = match encoding {
            Encoding::Bits { width } => (weights(width), relation.sum(), -1 << (width - 1)..=!(-1 << (width - 1))),
            Encoding::Count => (vec![0, 1, 2, 3], relation.count(), 0..=4),
            Encoding::OneAtom => ((-4..=4).collect(), relation.sum(), -4..=4),
            Encoding::Literal(value) => (vec![], value.into(), value..=value),
        };
        bounds.at_most(&relation, bounds.universe().set(atoms).unwrap()).unwrap();
        let fact = if matches!(encoding, Encoding::OneAtom) { relation.one() } else { true.into() };
        Self { encoding, relation, integer, fact, values }
    }

    /// Read from the tuples, without the evaluator.
    fn value(&self, instance: &Instance) -> i128 {
        let tuples = instance.tuples(&self.relation).unwrap();
        match self.encoding {
            Encoding::Bits { .. } | Encoding::OneAtom => tuples.keys::<i128>().sum(),
            Encoding::Count => tuples.len() as i128,
            Encoding::Literal(value) => value,
        }
    }
}

/// Bounds in which each of these integers is an atom, tied to itself.
fn tied(values: impl IntoIterator<Item = i128>) -> Bounds {
    let values = BTreeSet::from_iter(values);
    let mut bounds = Bounds::new(&Universe::new(values.clone()).unwrap());
    for value in values {
        bounds.tie_integer(value, value).unwrap();
    }
    bounds
}

/// Each pair of encodings that is not constant.
fn operand_pairs() -> impl Iterator<Item = (Operand, Operand, Bounds)> {
    let literals = SMALL.map(Encoding::Literal).flat_map(|fixed| VARYING.map(|free| [(free, fixed), (fixed, free)]));
    VARYING.into_iter().flat_map(|left| VARYING.map(|right| (left, right))).chain(literals.flatten()).map(
        |(left, right)| {
            let mut bounds = tied(SMALL.chain(weights(RESULT_WIDTH)));
            (Operand::new(left, &mut bounds), Operand::new(right, &mut bounds), bounds)
        },
    )
}

fn value_pairs(left: RangeInclusive<i128>, right: RangeInclusive<i128>) -> impl Iterator<Item = (i128, i128)> {
    left.flat_map(move |a| right.clone().map(move |b| (a, b)))
}

fn instances(formula: Formula, bounds: &Bounds) -> Vec<Instance> {
    Solver::new().verify(false).instances(&formula, bounds).unwrap().map(Result::unwrap).collect()
}

#[test]
fn the_evaluator_agrees_with_rust() {
    let evaluator = Evaluator::new(&tied([0]).least_instance());
    let expect = |operators: &[Operator], a: i128, b: i128| {
        for (name, build, model) in operators {
            if let Some(expected) = model(a, b) {
                assert_eq!(evaluator.integer(&build(&a.into(), &b.into())), Ok(expected.into()), "{name} of {a}, {b}");
            }
        }
        for (name, build, model) in COMPARISONS {
            assert_eq!(evaluator.holds(&build(&a.into(), &b.into())), Ok(model(&a, &b)), "{a} {name} {b}");
        }
    };
    value_pairs(-17..=17, -17..=17).for_each(|(a, b)| expect(&[OPERATORS, SHIFTS].concat(), a, b));
    WIDE.into_iter().for_each(|a| WIDE.into_iter().for_each(|b| expect(OPERATORS, a, b)));
}

#[test]
fn the_solver_agrees_with_rust_on_each_operator() {
    for (x, y, mut bounds) in operand_pairs() {
        let result = Operand::new(Encoding::Bits { width: RESULT_WIDTH }, &mut bounds);
        for (name, build, model) in OPERATORS.iter().chain(SHIFTS) {
            let formula = &x.fact & &y.fact & result.integer.equals(build(&x.integer, &y.integer));
            let found =
                instances(formula, &bounds).into_iter().map(|at| (x.value(&at), y.value(&at), result.value(&at)));
            let expected = value_pairs(x.values.clone(), y.values.clone()).map(|(a, b)| (a, b, model(a, b).unwrap()));
            let (found, expected) = (BTreeSet::from_iter(found), BTreeSet::from_iter(expected));
            assert_eq!(found, expected, "{name} of {:?}, {:?}", x.encoding, y.encoding);
        }
    }
}

#[test]
fn the_solver_agrees_with_rust_on_each_comparison_asserted_or_denied() {
    for (x, y, bounds) in operand_pairs() {
        for ((name, build, model), truth) in COMPARISONS.iter().flat_map(|each| [(each, true), (each, false)]) {
            let compared = build(&x.integer, &y.integer);
            let formula = &x.fact & &y.fact & if truth { compared } else { !compared };
            let found = instances(formula, &bounds).into_iter().map(|at| (x.value(&at), y.value(&at)));
            let expected = value_pairs(x.values.clone(), y.values.clone()).filter(|(a, b)| model(a, b) == truth);
            let (found, expected) = (BTreeSet::from_iter(found), BTreeSet::from_iter(expected));
            assert_eq!(found, expected, "{:?} {name} {:?} is {truth}", x.encoding, y.encoding);
        }
    }
}

#[test]
fn casts_give_the_atoms_that_are_tied() {
    // Neither -4 nor 6 has an atom, so that some casts come up short.
    let atoms = || SMALL.filter(|value| ![-4, 6].contains(value));
    let mut bounds = tied(atoms());
    let (x, cast) = (Operand::new(Encoding::Bits { width: 4 }, &mut bounds), Relation::unary("cast"));
    bounds.at_most(&cast, bounds.universe().all(1).unwrap()).unwrap();
    for width in [None, Some(1), Some(2), Some(3), Some(4), Some(6)] {
        let expr = width.map_or(x.integer.to_atom(), |width| x.integer.to_bits(width));
        let found = instances(cast.equals(&expr), &bounds);
        assert_eq!(found.len(), SMALL.count());
        for instance in found {
            let value = x.value(&instance);
            let ones = |width| weights(width).into_iter().enumerate().filter(|(bit, _)| value >> bit & 1 == 1);
            let wanted = width.map_or(vec![value], |width| ones(width).map(|(_, weight)| weight).collect());
            let expected = bounds.universe().set(atoms().filter(|atom| wanted.contains(atom))).unwrap();
            assert_eq!(instance.tuples(&cast), Ok(&expected), "{value} at width {width:?}");
            assert_eq!(Evaluator::new(&instance).tuples(&expr), Ok(expected), "{value} at width {width:?}");
        }
    }
}

#[test]
fn the_solver_agrees_with_rust_at_128_bits() {
    let mut bounds = tied(weights(128));
    let [x, y, result] = [(); 3].map(|()| Operand::new(Encoding::Bits { width: 128 }, &mut bounds));
    let pairs = [(WIDE[5], WIDE[4]), (WIDE[1], WIDE[2]), (i128::MIN, i128::MAX)];
    for (name, build, model) in OPERATORS {
        for (a, b, expected) in pairs.into_iter().filter_map(|(a, b)| Some((a, b, model(a, b)?))) {
            let formula =
                x.integer.equals(a) & y.integer.equals(b) & result.integer.equals(build(&x.integer, &y.integer));
            let instance = instance_of(Solver::new().verify(false).solve(&formula, &bounds).unwrap());
            assert_eq!(instance.map(|instance| result.value(&instance)), Some(expected), "{name} of {a}, {b}");
        }
    }
}

#[test]
fn nothing_wraps_unasked() {
    let mut bounds = tied(weights(128));
    let x = Operand::new(Encoding::Bits { width: 128 }, &mut bounds);
    let solve = |formula| instance_of(relfind::solve(&formula, &bounds).unwrap()).map(|instance| x.value(&instance));
    assert_eq!(solve((&x.integer + 1).le(&x.integer)), None);
    assert_eq!(solve((&x.integer + 1).wrap(128).le(&x.integer)), Some(i128::MAX));
    assert_eq!(solve((&x.integer << 100).equals(BigInt::from(i128::MIN) << 100)), Some(i128::MIN));
    assert_eq!(solve(x.relation.count().equals(3) & x.relation.count().ge(19)), None);
}

#[test]
fn a_sum_adds_each_integer_tied_to_an_atom_of_the_set() {
    let (universe, set) = (Universe::new(["twice", "untied"]).unwrap(), Relation::unary("set"));
    let mut bounds = Bounds::new(&universe);
    bounds
        .at_most(&set, universe.all(1).unwrap())
        .unwrap()
        .tie_integer(2, "twice")
        .unwrap()
        .tie_integer(5, "twice")
        .unwrap();
    for (total, has_atom) in [(0, false), (7, true)] {
        let found = instances(set.sum().equals(total), &bounds);
        assert_eq!(found.len(), 2);
        for instance in found {
            assert_eq!(instance.tuples(&set).unwrap().contains(["twice"]), has_atom);
            assert_eq!(Evaluator::new(&instance).integer(&set.sum()), Ok(total.into()));
        }
    }
}
