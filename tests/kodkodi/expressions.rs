//! What expressions mean, and how they group.

use crate::{holds, problem, reread};

const SETTING: &str = "bit_width: 8 univ: u4 bounds s0: u2 bounds s1: u2@1 bounds s2: {}
    bounds r0: {[A0, A1], [A1, A2]} bounds r1: {[A0, A3]} bounds m3_0: {[A0, A1, A2]}
    int_bounds: 1: [{A1}, {A2}], -128: [{A3}]";

/// Checks a verdict, also after writing the problem and reading it back.
#[track_caller]
fn expect(verdict: bool, text: &str) {
    let read = problem(text);
    assert_eq!((holds(&read), holds(&reread(&read))), (verdict, verdict), "{text}");
}

#[test]
fn operators_group_by_their_levels() {
    for formula in [
        "true || false <=> false",
        "!(false <=> false => true)",
        "false => false => false",
        "false && false => false",
        "!(!false && false)",
        "! 1 = 2",
        "no s0 - s0 + s2",
        "1 << 1 + 1 = 4",
        "7 - 2 - 1 = 4",
        "1 + 2 * 3 = 7",
        "12 / 2 * 3 = 18",
        "2 * 3 & 1 = 2",
        "1 | 2 & 2 = 2",
        "- 1 & 3 = 3",
        "-#(s0) & 3 = 2",
        "s0 + s1 & s2 = s0",
        "r0 + r0 ++ r1 = r0 + r1",
        "r0 ++ r1 & r0 = r0",
        "r0 & s0 -> s1 = r0",
        "A0 -> s2 \\ s1 = A0 -> s1",
        "s0 \\ r0(A1) = s0",
        "~r0.r0 = A1 -> A1 + A2 -> A2",
        "r0.r0[1] = A2",
        "m3_0[2, 0](A2) = A0",
        "if true then true else false && false",
        "all [S0 : one s2] | false && false",
        "nos2&&A0ins0",
    ] {
        expect(true, &format!("{SETTING} solve {formula};"));
    }
}

#[test]
fn each_form_has_its_meaning() {
    for (formula, verdict) in [
        ("m3_0(A0, A1) = A2", true),
        ("A0.^r0 = s1 && A0.*r0 = u3 && univ = u4 && #(iden) = 4", true),
        ("no r0[2] && r0[#(s0) - 1] = s1", true),
        ("ints = u3@1 && sum(s1) = 3 && Int[2] = A2 && no Int[3] && Bits[-127] = A1 + A3", true),
        ("(sum [S0 : one s0, S1 : one s1] | 40) = -96", true),
        ("{[S0 : one s0, S1 : one S0.r0] | true} = r0", true),
        ("some [R0 : set r0] | #(R0) = 2", true),
        ("some [S0 : lone s0] | no S0", true),
        ("some [S0 : some s0] | no S0", false),
        ("some [] | false", false),
        ("ACYCLIC(r0) && !ACYCLIC(r0 + ~r0)", true),
        ("FUNCTION(r0, s0 -> one s1) && FUNCTION(r0, s0 + s1 -> lone s1)", true),
        ("FUNCTION(r0, u3 -> one s1)", false),
        ("TOTAL_ORDERING(r0, u3, A0, A2)", true),
        ("TOTAL_ORDERING(r0, u3, A0, A1) || TOTAL_ORDERING(r0, u3, A1, A2) || TOTAL_ORDERING(r0, s0, A0, A1)", false),
        ("TOTAL_ORDERING(s2 -> s2, s2, s2, s2)", false),
        ("TOTAL_ORDERING(s2 -> s2, s2)", true),
        ("WRAP(5, 3) = -3 && Bits[3, 2] = A1", true),
    ] {
        expect(verdict, &format!("{SETTING} solve {formula};"));
    }
}

#[test]
fn registers_are_values_that_binders_capture() {
    for ending in [
        "$f0 := false; $f1 := $f0 $f0 := !$f0 solve $f0 && !$f1;",
        "$i0 := 1 $i1 := 2 solve (let [$i0 := $i1, $i1 := $i0] | $i0 - $i1) = 1 && $i0 = 1;",
        "$i0 := 1 solve (let [$i0 := 2, $i0 := 3] | $i0) = 3 && $i0 = 1;",
        "$e0 := S0 solve all [S0 : one s0] | $e0 in s0 && (all [S0 : one A3] | $e0 = A3);",
        "solve all [S0 : one A0] | let [$e0 := S0] | some [S0 : one A1] | $e0 = A1;",
        "$f0 := s9 = S9 solve true;",
    ] {
        expect(true, &format!("{SETTING} {ending}"));
    }
}

#[test]
fn exact_integers_never_wrap() {
    expect(true, "bit_width: exact univ: u1 solve 1 << 70 = 1180591620717411303424 && 5 / 0 = 0 && 8 << -1 = 4;");
}

fn wrap(value: i128, width: u32) -> i128 {
    value << (128 - width) >> (128 - width)
}

/// Checks every operator on these operands, both as literals and as values that the reader cannot see.
fn check_arithmetic(width: u32, a: i128, b: i128) {
    let unsigned = |value: i128| value & ((1 << width) - 1);
    let amount = unsigned(b).min(width.into());
    let results = [
        ("$i0 + $i1", a + b),
        ("$i0 - $i1", a - b),
        ("$i0 * $i1", a * b),
        ("$i0 / $i1", a.checked_div(b).unwrap_or(-a.signum())),
        ("$i0 % $i1", a.checked_rem(b).unwrap_or(a)),
        ("$i0 & $i1", a & b),
        ("$i0 | $i1", a | b),
        ("$i0 ^ $i1", a ^ b),
        ("$i0 << $i1", a << amount),
        ("$i0 >> $i1", a >> amount),
        ("$i0 >>> $i1", unsigned(a) >> amount),
        ("- $i0", -a),
        ("~ $i0", !a),
        ("abs $i0", a.abs()),
        ("sgn $i0", a.signum()),
        ("if $i0 < $i1 then -1 else 0", -i128::from(a < b)),
        ("if $i0 <= $i1 then -1 else 0", -i128::from(a <= b)),
        ("if $i0 > $i1 then -1 else 0", -i128::from(a > b)),
        ("if $i0 >= $i1 then -1 else 0", -i128::from(a >= b)),
    ];
    for hidden in ["", "if no univ then 0 else "] {
        for (operation, result) in results {
            let (registers, result) = (format!("$i0 := {hidden}{a} $i1 := {hidden}{b}"), wrap(result, width));
            expect(true, &format!("bit_width: {width} univ: u1 {registers} solve ({operation}) = {result};"));
        }
    }
}

#[test]
fn arithmetic_wraps_at_every_small_width() {
    for width in 1..=5 {
        let values = -1 << (width - 1)..1 << (width - 1);
        values.clone().for_each(|a| values.clone().for_each(|b| check_arithmetic(width, a, b)));
    }
}

#[test]
fn arithmetic_wraps_at_the_greatest_width() {
    let values = [i32::MIN, -33, -1, 0, 1, 31, 32, 33, i32::MAX].map(i128::from);
    values.iter().for_each(|&a| values.iter().for_each(|&b| check_arithmetic(32, a, b)));
}

#[test]
fn literals_counts_and_sums_wrap() {
    expect(true, "univ: u19 int_bounds: 6: [{A0}, {A1}] solve #(univ) = 3 && 9 < 0 && +09 = -7 && sum(u2) = -3;");
}

#[test]
fn a_cast_wraps_the_tied_integers_but_bits_do_not() {
    let ties = "univ: u4 int_bounds: 1: [{A0}], 8: [{A1}, {A2}], 17: [{A3}]";
    for formula in ["Int[9] = A2", "Int[-7] = A2", "Int[1] = A0 + A3", "no Int[2]", "Bits[-1] = A0", "sum(A2) = -7"] {
        expect(true, &format!("{ties} solve {formula};"));
    }
    expect(true, &format!("bit_width: exact {ties} solve Int[9] = A2 && no Int[-7] && Int[1] = A0;"));
}
