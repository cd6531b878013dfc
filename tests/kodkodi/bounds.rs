//! Options, tuple sets and bounds.

use std::collections::BTreeSet;
use std::time::Duration;

use relfind::kodkodi::{self, Position};

use crate::common::{Random, for_seeds};
use crate::{holds, indices, problem};

/// The numbers of the tuples in the first relation's upper bound.
fn numbers(text: &str) -> Vec<usize> {
    let bounds = problem(&format!("{text} solve true;")).bounds;
    let number = |tuple: Vec<usize>| tuple.iter().fold(0, |number, atom| number * bounds.universe().size() + atom);
    indices(bounds.upper(bounds.relations().next().unwrap()).unwrap()).into_iter().map(number).collect()
}

#[test]
fn tuple_sets_have_their_tuples() {
    let cases: [(&str, &[usize]); _] = [
        ("bounds r0: {P47, [A0, A3], P47}", &[3, 47]),
        ("bounds m3_0: {T3_407, [A1, A2, A3]}", &[123, 407]),
        ("bounds r0: {[A1, A8] .. [A2, A1]}", &[18, 19, 20, 21]),
        ("bounds r0: {[A1, A7] # [A2, A8]}", &[17, 18, 27, 28]),
        ("bounds r0: u2@1 -> {A5} + {P0}", &[0, 15, 25]),
        ("bounds s0: u5 - u4 && u2@1 + {A1}", &[0, 1, 3, 4]),
        ("bounds s0: (all - u8) & u9 + u0@99 + none + {}", &[8]),
        ("bounds s0: {P47, P17}[1] + {P47}[0][0]", &[4, 7]),
        ("$P0 := [A1, A2] $P1 := $P0 $P0 := P3 bounds r0: [{$P0}, {$P0, $P1}]", &[3, 12]),
        ("$a0 := u2 $a1 := $a0 + {A5} $a0 := $a0 - {A0} bounds r0: $a0 -> $a1", &[10, 11, 15]),
    ];
    for (text, expected) in cases {
        assert_eq!(numbers(&format!("univ: u10 {text}")), expected, "{text}");
    }
}

#[test]
fn deferred_set_operations_equal_immediate_ones() {
    for_seeds(300, |seed| {
        let mut random = Random::new(seed);
        let mut text = String::from("univ: u12 $a0 := {} $a1 := {} $a2 := {}");
        let mut registers = [const { BTreeSet::new() }; 3];
        for _ in 0..30 {
            let [(left_text, left), (right_text, right)] = [(); 2].map(|()| {
                let (register, percent) = (random.below(3), random.pick(&[10, 60]));
                let listed = random.some_of(percent, 0..12usize);
                if random.chance(60) {
                    return (format!("$a{register}"), registers[register].clone());
                }
                let atoms = Vec::from_iter(listed.iter().map(|atom| format!("A{atom}")));
                (format!("{{{}}}", atoms.join(",")), BTreeSet::from_iter(listed))
            });
            let choices = [("+", &left | &right), ("+", &left | &right), ("-", &left - &right), ("&&", &left & &right)];
            let ((symbol, value), target) = (random.pick(&choices), random.below(3));
            text += &format!(" $a{target} := {left_text} {symbol} {right_text}");
            registers[target] = value;
        }
        for (register, expected) in registers.into_iter().enumerate() {
            assert_eq!(numbers(&format!("{text} bounds s0: $a{register}")), Vec::from_iter(expected), "{text}");
        }
    });
}

#[test]
fn integers_number_on_across_runs() {
    let read = problem("univ: u4 int_bounds: [{A0}], -2: [{A1}], [], [{A2}, {A3}], 7: [{A1}] solve true;");
    let ties = Vec::from_iter(read.bounds.integers().map(|(value, atom)| format!("{value}={atom}")));
    assert_eq!(ties, ["-2=A1", "-1=A2", "0=A3", "7=A1"]);
}

#[test]
fn each_problem_has_its_own_options() {
    let text = "solver: \"External\", \"a program\", \"\" timeout: 1 timeout: 250 symmetry_breaking: 0 delay: 9
        sharing: 3 flatten: false skolem_depth: -1 steps: 2..5 bit_width: 8
        univ: u1 bounds s1', s0: [{}, {}] bounds s1: {} var: s1 solve true;
        univ: u2\n  solve 7 + 1 < 0;";
    let [first, second] = &kodkodi::read(text).map(Result::unwrap).collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((first.timeout, first.delay), (Some(Duration::from_millis(250)), Duration::from_millis(9)));
    assert_eq!((first.symmetry_breaking, &first.steps, first.varying[0].name()), (false, &Some(2..=5), "s1"));
    assert!(first.bounds.relations().map(|relation| relation.name()).eq(["s1'", "s0", "s1"]));
    assert_eq!((second.timeout, second.symmetry_breaking, &second.steps), (None, true, &None));
    assert_eq!(
        (second.position, second.bounds.universe().index_of("A1")),
        (Some(Position { line: 5, column: 3 }), Some(1))
    );
    assert!(holds(second));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = "univ: u2 // é\n\n/* a\nb */ bounds s0: {A1}\nsolve s0 = A1;\n";
    let saved = problem(&format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    assert_eq!((kodkodi::write(&saved), saved.position), (kodkodi::write(&problem(clean)), problem(clean).position));
}

#[test]
fn a_list_in_any_order_gives_its_tuples() {
    for_seeds(300, |seed| {
        let mut random = Random::new(seed);
        let (size, arity) = (random.pick(&[1, 2, 3, 16, 17, 256]), random.pick(&[3, 4, 8, 9, 16, 17]));
        let distinct = Vec::from_iter((0..12).map(|_| Vec::from_iter((0..arity).map(|_| random.below(size)))));
        let listed = Vec::from_iter((0..20).map(|_| random.pick(&distinct)));
        let spelled =
            Vec::from_iter(listed.iter().map(|tuple| format!("{tuple:?}").replace(' ', "A").replace('[', "[A")));
        let bounds = problem(&format!("univ: u{size} bounds m{arity}_0: {{{}}} solve true;", spelled.join(","))).bounds;
        let found = indices(bounds.upper(bounds.relations().next().unwrap()).unwrap());
        assert_eq!(found, Vec::from_iter(BTreeSet::from_iter(listed)));
    });
}
