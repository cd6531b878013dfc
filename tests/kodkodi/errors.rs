//! Mistakes are reported where they stand, with their cause.

use relfind::kodkodi;

use crate::common::{Random, for_seeds};
use crate::error;

/// `¦` marks the place that the error must name.
#[track_caller]
fn expect(marked: &str, cause: &str) {
    let (before, found) = (marked.split_once('¦').unwrap().0, error(&marked.replace('¦', "")));
    let lines = Vec::from_iter(before.split('\n'));
    assert_eq!(
        (found.line, found.column),
        (lines.len(), lines[lines.len() - 1].chars().count() + 1),
        "{marked}: {found}"
    );
    assert!(found.cause.contains(cause) && !found.cause.contains(".rs"), "{marked}: {found}");
}

#[test]
fn mistakes_before_the_formula() {
    for (marked, cause) in [
        ("¦", "found the end"),
        ("// nothing\n¦", "found the end"),
        ("bit_width: ¦33 univ: u1", "from 1 to 32"),
        ("steps: 3 .. ¦2", "from 3 to"),
        ("solver: ¦\"Mini\nSat\"", "does not end"),
        ("univ: u1 ¦/* open", "never ends"),
        ("/* é */ univ: u1 ¦é", "not a word"),
        ("univ: ¦u4000000000", "limit"),
        ("univ: u2 bounds ¦s01: {}", "leading zero"),
        ("univ: u2 bounds ¦m2_0: {}", "3 or more"),
        ("univ: u2 bounds ¦m9999_0: {}", "limit"),
        ("univ: u2 bounds s0: {¦A2}", "no atom A2"),
        ("univ: u0 bounds r0: {¦P0}", "no tuple P0"),
        ("univ: u2 bounds r0: {¦P18446744073709551616}", "64 bits"),
        ("univ: u2 bounds s0: ¦u2@1", "no atom A2"),
        ("univ: u2 bounds s0: {A0, ¦P0}", "arity 2"),
        ("univ: u2 bounds r0: ¦all -> all", "arity 4"),
        ("univ: u2 bounds r0: all ¦+ u1", "arity 1"),
        ("univ: u2 bounds s0: {A1 ¦.. A0}", "descends"),
        ("univ: u2 bounds r0: {P1 ¦# P2}", "descends"),
        ("univ: u2 bounds s0: {P1}[¦2]", "from 0 to 1"),
        ("univ: u2 bounds s0: ¦$a0", "not set"),
        ("univ: u2 bounds ¦s0: [u2, u1]", "outside its upper bound"),
        ("univ: u2 bounds s0: u1\nbounds ¦s0: u1", "twice"),
        ("univ: u2 int_bounds: [¦u2]", "exactly one atom"),
        ("univ: u2 var: ¦s0", "has bounds"),
        ("univ: u999 bounds m9_0: ¦all", "limit"),
        ("univ: u999 bounds m3_0: {T3_0 ¦.. T3_900000000}", "limit"),
        ("univ: u20000 bounds r0: u20000 ¦-> u20000", "limit"),
    ] {
        expect(marked, cause);
    }
}

#[test]
fn mistakes_in_the_formula() {
    for (marked, cause) in [
        ("solve 3¦-1 = 2;", "found `-1`"),
        ("solve ¦2147483648 = 2;", "2147483647"),
        ("solve ¦s0;", "expected a formula"),
        ("solve true¦", "expected `;`"),
        ("solve true; ¦x", "not a word"),
        ("solve true ¦= true;", "does not apply"),
        ("solve s0 ¦= 1;", "does not apply"),
        ("solve no s0 + s0\r\n ¦+ r0;", "one arity"),
        ("solve no s0¦.s0;", "arity 2 or more"),
        ("solve no ¦^s0;", "binary"),
        ("solve no ¦s1;", "`s1` has no bounds"),
        ("$f0 := no ¦s1 solve $f0;", "`s1` has no bounds"),
        ("solve (all [S0 : one s0] | no S0) && no ¦S0;", "`S0` is used outside"),
        ("solve all [S0 : one ¦S0] | true;", "`S0` is used outside"),
        ("$f0 := no ¦S0 solve (all [S0 : one s0] | $f0) && $f0;", "`S0` is used outside"),
        ("solve (let [$f0 := true] | $f0) && ¦$f0;", "not set"),
        ("$f0 := ¦s0 solve true;", "expected a formula"),
        ("solve true && ¦all [] | true;", "parentheses"),
        ("solve no r0[0]¦.r0;", "parentheses"),
        ("solve all [¦S0 : one r0] | true;", "arity 2"),
        ("solve all [S0 : ¦no s0] | true;", "`set`"),
        ("solve no {[S0 : ¦set s0] | true};", "expected `one`"),
        ("solve no {[¦] | true};", "a variable"),
        ("solve FUNCTION(r0, s0 -> s0¦);", "`->`"),
        ("solve ¦TOTAL_ORDERING(r0, s0, r0, s0);", "arity"),
        ("solve LABEL(¦\"\\n\", true);", "backslash"),
    ] {
        expect(&format!("univ: u2 bounds s0: u1 bounds r0: all\n{marked}"), cause);
    }
}

#[test]
fn problems_before_an_error_are_read_and_those_after_are_not() {
    let outcomes = kodkodi::read("univ: u1 solve true; ? univ: u1 solve true;").map(|outcome| outcome.is_ok());
    assert_eq!(Vec::from_iter(outcomes), [true, false]);
}

#[test]
fn a_damaged_text_is_refused_within_its_length_or_can_be_written() {
    let text = "bit_width: 3 univ: u3 $P0 := P1 bounds r0: [{$P0}, {P0 .. P8} - u1->u1] int_bounds: 1: [{A1}] $i0 := #(r0) \
        solve let [$e0 := {[S0: one u2@1] | no S0.^r0}] | FUNCTION(r0, $e0 -> one Bits[$i0 >>> 1]) || LABEL(\"é\", no r0[1]);";
    let characters = Vec::from_iter(text.chars());
    for_seeds(3000, |seed| {
        let (mut random, mut damaged) = (Random::new(seed), characters.clone());
        let place = random.below(damaged.len());
        let replacement = random.chance(70).then(|| random.pick(&characters));
        damaged.splice(place..=place, replacement);
        for outcome in kodkodi::read(&String::from_iter(damaged)) {
            match outcome {
                Ok(problem) => assert_eq!(crate::holds(&problem), crate::holds(&crate::reread(&problem))),
                Err(error) => assert!(error.line == 1 && error.column <= characters.len() + 1, "{error}"),
            }
        }
    });
}
