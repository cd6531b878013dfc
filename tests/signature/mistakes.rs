//! Each mistake in a declaration or a scope is its own error.

use relfind::signature::{Error, Model, Scope, Set, lone, one, set};
use relfind::{Expr, Relation};

use crate::common::on_small_stack;

/// The error of a model with a set `A` and its subset `Part`, after `declare`.
fn error_of(declare: impl FnOnce(&mut Model, &Relation, &Relation) -> Scope) -> Error {
    let mut model = Model::new();
    let a = model.set("A");
    let part = model.set(Set::new("Part").subset_of(&a));
    let scope = declare(&mut model, &a, &part);
    model.run(true, scope).unwrap_err()
}

fn error_of_set(set: impl FnOnce(&Relation, &Relation) -> Set) -> Error {
    error_of(|model, a, part| {
        model.set(set(a, part));
        Scope::of(2)
    })
}

fn error_of_type(of: impl FnOnce(&Relation) -> Expr) -> Error {
    error_of(|model, a, _| {
        model.field("f", a, one(of(a)));
        Scope::of(2)
    })
}

#[test]
fn a_hierarchy_must_be_a_forest_of_this_models_sets() {
    let rule = |error| if let Error::Hierarchy { rule, .. } = error { rule } else { panic!("{error}") };
    assert_eq!(rule(error_of_set(|_, part| Set::new("B").extends(part))), "extends a subset");
    assert_eq!(rule(error_of_set(|a, _| Set::new("B").extends(a).extends(a))), "extends more than one set");
    assert!(rule(error_of_set(|a, _| Set::new("B").extends(a).subset_of(a))).contains("both"));
    assert!(rule(error_of_set(|a, _| Set::new_abstract("B").subset_of(a))).contains("abstract"));
    assert_eq!(error_of_set(|_, _| Set::new("A")), Error::DuplicateSet { set: "A".into() });

    let foreign = Relation::unary("A");
    assert!(matches!(error_of_set(|_, _| Set::new("B").extends(&foreign)), Error::UnknownSet { .. }));
    assert!(matches!(error_of(|_, _, _| Scope::of(1).exactly(&foreign, 1)), Error::UnknownSet { .. }));
    let ordered = error_of(|model, _, _| {
        model.order(&foreign);
        Scope::of(1)
    });
    assert_eq!(ordered.to_string(), "`A` is not a set of this model, in an order");
}

#[test]
fn a_type_must_be_made_of_declarations() {
    assert!(matches!(error_of_type(|_| Relation::unary("Foreign").into()), Error::ColumnType { .. }));
    let foreign_condition = error_of_type(|a| a.filter(|x| x.is_in(Relation::unary("Foreign"))));
    assert!(matches!(foreign_condition, Error::ColumnType { .. }));
    assert!(matches!(error_of_type(|a| a.join(a)), Error::Core(relfind::Error::Operands { .. })));
}

#[test]
fn a_scope_must_leave_each_set_a_size() {
    let crowded = error_of(|model, _, _| {
        let (colour, _) = model.enumeration("Colour", ["Red", "Green", "Blue"]);
        Scope::of(5).at_most(&colour, 2)
    });
    assert_eq!(crowded, Error::Size { set: "Colour".into(), least: 3, most: 2 });
    let large_part = error_of(|_, _, part| Scope::of(2).exactly(part, 3));
    assert_eq!(large_part, Error::Size { set: "Part".into(), least: 3, most: 2 });
    assert!(matches!(error_of(|_, _, part| Scope::of(2).atoms(part, ["p"])), Error::NamedAtoms { .. }));
    let named_twice = error_of(|model, a, _| {
        let b = model.set(Set::new("B").extends(a));
        Scope::of(2).atoms(a, ["a", "b"]).atoms(&b, ["b"])
    });
    assert_eq!(named_twice, Error::NamedAtoms { set: "B".into(), parent: "A".into() });
    assert!(Model::new().run_growing(true, Vec::<Scope>::new()).is_err());
}

#[test]
fn huge_scopes_are_refused() {
    let is_too_large = |error| matches!(error, Error::Core(relfind::Error::TooLarge { .. }));
    assert!(is_too_large(error_of(|_, _, _| Scope::of(usize::MAX))));
    assert!(is_too_large(error_of(|_, a, _| Scope::of(1).exactly(a, usize::MAX))));
    assert!(is_too_large(error_of(|_, _, _| Scope::of(1).integers(i64::MIN..=i64::MAX))));
    assert!(is_too_large(error_of(|model, a, _| {
        model.field("f", a, set(a).to(set(a)).to(lone(a)));
        Scope::of(1000)
    })));
}

#[test]
fn a_deep_hierarchy_costs_no_stack() {
    on_small_stack(|| {
        let mut model = Model::new();
        let top = model.set("Top");
        let bottom = (0..20_000).fold(top.clone(), |set, level| model.set(Set::new(format!("S{level}")).extends(&set)));
        assert!(model.check(bottom.is_in(&top), 2).unwrap().is_unsat());
    });
}
