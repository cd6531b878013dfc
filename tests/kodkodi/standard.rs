//! A problem that Kodkodi's own format can say is written without extensions.

use relfind::kodkodi::{self, Problem};
use relfind::{Bounds, Expr, Formula, Relation, Universe, Variable};

use crate::common::{self, for_seeds};
use crate::{holds, instances, problem};

/// The text of `original`, checked against the parts of Kodkodi's grammar that the reader widens.
#[track_caller]
fn standard_text(original: &Problem) -> String {
    let text = kodkodi::write(original).unwrap();
    let after = |keyword| text.split(keyword).skip(1);
    let is_name = |word: &str, initials: &[char]| {
        word.strip_prefix(initials).is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || c == '@'))
    };
    assert!(!text.contains("exact") && !text.contains("WRAP"), "{text}");
    for arguments in after("ACYCLIC(").chain(after("FUNCTION(")) {
        assert!(is_name(arguments.split([',', ')']).next().unwrap(), &['r']), "{text}");
    }
    for arguments in after("TOTAL_ORDERING(") {
        let arguments = Vec::from_iter(arguments.split_once(')').unwrap().0.split(", "));
        let [next, set, first, last] = arguments[..] else { panic!("{text}") };
        assert!(is_name(next, &['r']) && is_name(set, &['s', 'u']), "{text}");
        assert!(is_name(first, &['s', 'A']) && is_name(last, &['s', 'A']), "{text}");
    }
    for (at, _) in text.match_indices(" : ") {
        let variable = text[..at].rsplit([' ', '[']).next().unwrap();
        assert!(is_name(variable, &['S']) || text[at..].starts_with(" : set "), "{text}");
    }
    text
}

#[track_caller]
fn expect_standard(original: &Problem) -> String {
    let text = standard_text(original);
    assert_eq!(instances(&problem(&text)), instances(original), "{text}");
    text
}

#[test]
fn an_order_with_named_ends_keeps_its_predicate() {
    let bounds = "univ: u3 bounds s0, s1: [{}, all] bounds r0: [{}, u3 -> u2@1]";
    for order in ["TOTAL_ORDERING(r0, s0, s1, A2)", "TOTAL_ORDERING(r0, u3@0, A0, s1)"] {
        for formula in [order.to_owned(), format!("!{order} && s0 in u3")] {
            assert!(expect_standard(&problem(&format!("{bounds} solve {formula};"))).contains(order));
        }
    }
    expect_standard(&problem(&format!("{bounds} solve TOTAL_ORDERING(r0, A0, A0, s1);")));
}

#[test]
fn an_order_with_no_ends_reads_back_as_an_order_and_a_near_miss_does_not() {
    let bounds = "univ: u3 bounds s0, s1: [{}, all] bounds r0: [{}, all]";
    let original = problem(&format!("{bounds} solve TOTAL_ORDERING(r0, s0);"));
    assert_eq!(problem(&standard_text(&original)).formula.to_string(), original.formula.to_string());
    for formula in [
        "FUNCTION(r0, s0 -> lone s0) || ACYCLIC(r0) || lone s0 - s0.r0",
        "FUNCTION(r0, s0 -> lone s1) && ACYCLIC(r0) && lone s0 - s0.r0",
        "FUNCTION(r0, s0 -> lone s0) && ACYCLIC(r0) && lone s0 - r0.s0",
    ] {
        assert!(!problem(&format!("{bounds} solve {formula};")).formula.to_string().contains("total_order"));
    }
}

#[test]
fn predicates_of_expressions_and_declarations_of_tuples_are_respelled() {
    for formula in [
        "TOTAL_ORDERING(r0, s0)",
        "!TOTAL_ORDERING(~r0, s0 + A0)",
        "TOTAL_ORDERING(r0, s0 + A0, A0, s0 - r0.s0)",
        "ACYCLIC(r0 - iden)",
        "FUNCTION(~r0, s0 -> one univ) || FUNCTION(r0.r0, s0 -> lone s0)",
        "all [R0: one r0] | some [R0: one r0 - R0] | R0.univ in s0",
        "{[R0: one r0, S0: one s0] | S0 in R0.univ} = r0 -> s0",
        "(sum [M3_0: one s0 -> r0] | #(M3_0.univ & iden)) = 2",
        "all [R0: lone r0] | R0.univ in s0",
        "some [R0: some r0] | R0.univ = s0",
    ] {
        expect_standard(&problem(&format!(
            "univ: u3 bounds s0: [{{}}, all] bounds r0: [{{}}, {{P0 .. P6}}] solve {formula};"
        )));
    }
}

#[test]
fn an_ordered_set_of_scattered_atoms_is_respelled() {
    let (next, universe) = (Relation::binary("next"), Universe::new(0..3).unwrap());
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&next, universe.all(2).unwrap()).unwrap();
    let set = Expr::atoms([0, 2]);
    let ends = [Expr::atom(2).equals(&set - set.join(&next)), Expr::atom(0).equals(&set - next.join(&set))];
    expect_standard(&Problem::new(Formula::all([next.total_order(&set), set.some()].into_iter().chain(ends)), bounds));
}

#[test]
fn wrapping_arithmetic_stays_standard_at_every_width() {
    let operations = ["+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"].map(|op| format!("$i0 {op} $i1"));
    let others = ["-$i0", "abs $i0", "sgn $i0", "#(Bits[$i0])", "sum(Int[$i1])"].map(String::from);
    for width in 1..=32 {
        let (least, most) = (-1_i64 << (width - 1), (1_i64 << (width - 1)) - 1);
        for operation in operations.iter().chain(&others) {
            expect_standard(&problem(&format!(
                "bit_width: {width} univ: u2 bounds s0, s1: [{{}}, {{A0}}] int_bounds: 1: [{{A0}}], 9: [{{A1}}]
                 $i0 := if no s0 then {least} else {most} $i1 := if no s1 then -1 else 1 solve ({operation}) < 1;"
            )));
        }
    }
}

#[test]
fn a_tie_outside_a_wrap_is_not_found_by_its_wrapped_value() {
    let mut bounds = Bounds::new(&Universe::new(["nine"]).unwrap());
    bounds.tie_integer(9, "nine").unwrap();
    let formula = relfind::IntExpr::from(9).wrap(4).to_atom().no();
    assert!(holds(&problem(&standard_text(&Problem::new(formula, bounds)))));
}

#[test]
fn a_nested_quantifier_over_sets_gets_its_skolem_depth() {
    let (set, bounds) = (Variable::unary("set"), Bounds::new(&Universe::new(0..2).unwrap()));
    let formula = Expr::univ().forall(|atom| Formula::exists([set.set_of(Expr::univ())], set.equals(atom)));
    assert!(standard_text(&Problem::new(formula, bounds)).contains("skolem_depth: 1\n"));
}

#[test]
fn random_problems_are_standard_unless_their_integers_are_too_wide() {
    for_seeds(300, |seed| {
        let common::Problem { formula, bounds } = common::Problem::from_seed(seed);
        let original = Problem::new(formula, bounds);
        if !kodkodi::write(&original).unwrap().contains("bit_width: exact") {
            standard_text(&original);
        }
    });
}
