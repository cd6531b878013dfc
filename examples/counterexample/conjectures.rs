//! Plausible conjectures, each with a version that is true.

use crate::term::{List, Prop, Term};

pub struct Pair {
    pub title: &'static str,
    pub mistaken: Prop,
    pub corrected: Prop,
    /// The largest size to try.
    pub largest: usize,
}

const X: Term = Term::Named("x");
const Y: Term = Term::Named("y");
const Z: Term = Term::Named("z");
const UNIT: Term = Term::Named("e");
const XS: List = List::Named("xs");
const YS: List = List::Named("ys");

pub fn groups() -> Pair {
    let mul = |left, right| Term::Apply("mul", vec![left, right]);
    let associative = Prop::for_all(&["x", "y", "z"], mul(mul(X, Y), Z).equals(mul(X, mul(Y, Z))));
    let inverse = Term::Apply("inv", vec![X]);
    let unit_and_inverse = Prop::for_all(&["x"], mul(UNIT, X).equals(X).and(mul(inverse, X).equals(UNIT)));
    let (group, commutes) = (associative.and(unit_and_inverse), mul(X, Y).equals(mul(Y, X)));
    let self_inverse = Prop::for_all(&["x"], mul(X, X).equals(UNIT));
    Pair {
        title: "Every group is commutative",
        mistaken: group.clone().implies(commutes.clone()),
        corrected: group.and(self_inverse).implies(commutes),
        largest: 6,
    }
}

pub fn reversal() -> Pair {
    Pair {
        title: "Reversal distributes over appending",
        mistaken: XS.append(YS).rev().equals(XS.rev().append(YS.rev())),
        corrected: XS.append(YS).rev().equals(YS.rev().append(XS.rev())),
        largest: 4,
    }
}

pub fn mapping() -> Pair {
    let mapped = X.cons(XS).map("f").rev();
    Pair {
        title: "The head of a mapped list ends its reversal",
        mistaken: mapped.clone().equals(XS.rev().map("f").append(X.cons(List::Nil))),
        corrected: mapped.equals(XS.rev().map("f").append(X.cons(List::Nil).map("f"))),
        largest: 4,
    }
}

pub fn relations() -> Pair {
    let related = |left, right| Prop::Holds("R", vec![left, right]);
    let symmetric = Prop::for_all(&["x", "y"], related(X, Y).implies(related(Y, X)));
    let transitive = Prop::for_all(&["x", "y", "z"], related(X, Y).and(related(Y, Z)).implies(related(X, Z)));
    let serial = Prop::for_all(&["x"], Prop::Exists("y", related(X, Y).into()));
    let not_empty = Prop::Not(Prop::for_all(&["x", "y"], Prop::Not(related(X, Y).into())).into());
    let both = symmetric.and(transitive);
    Pair {
        title: "A symmetric, transitive relation that is not empty is reflexive",
        mistaken: both.clone().and(not_empty).implies(related(X, X)),
        corrected: both.and(serial).implies(related(X, X)),
        largest: 6,
    }
}
