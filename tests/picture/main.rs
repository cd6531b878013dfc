//! Tables, JSON and DOT, the last as Graphviz draws it.

mod drawing;
#[cfg(feature = "serde")]
mod json;
mod tables;

use relfind::trace::Trace;
use relfind::{Bounds, Formula, Instance, Relation, Universe, Variable};

/// Names that mean something to DOT, XML, JSON or a terminal.
const AWKWARD: [&str; 14] = [
    "say \"hi\"",
    "<b>bold</b>",
    "a&amp;b & c",
    "back\\",
    "\\N\\G\\E\\l\\\\n",
    "\"]; x -> y [label=\"",
    "]]> <!-- -->",
    "{a|b}",
    "two\nlines\r",
    "\0\u{1b}[31m\u{ffff}",
    "日本語 é",
    "node",
    " ",
    "",
];

/// The instance in which each relation has these tuples, over the atoms in order of appearance.
fn instance(values: &[(&Relation, &[&[&str]])]) -> Instance {
    let mut atoms: Vec<String> = Vec::new();
    for &atom in values.iter().flat_map(|(_, tuples)| tuples.iter().copied().flatten()) {
        if !atoms.iter().any(|known| known == atom) {
            atoms.push(atom.to_owned());
        }
    }
    let universe = Universe::new(atoms).unwrap();
    let mut bounds = Bounds::new(&universe);
    for (relation, tuples) in values {
        let tuples = tuples.iter().map(|tuple| Vec::from_iter(tuple.iter().map(ToString::to_string)));
        bounds.exactly(relation, universe.tuples(relation.arity(), tuples).unwrap()).unwrap();
    }
    bounds.least_instance()
}

/// A token that moves from `a` to `b` and stays, beside a link that never changes.
fn moving_token() -> Trace {
    let (link, token) = (Relation::binary("link"), Relation::unary("token"));
    let first = instance(&[(&link, &[&["a", "b"]]), (&token, &[&["a"]])]);
    let mut later = first.clone();
    later.set(&token, first.universe().set(["b"]).unwrap()).unwrap();
    Trace::new([first, later.clone(), later], 1).unwrap()
}

/// An instance whose witness `x` can only be `b`.
fn witnessed() -> (Instance, Variable) {
    let (universe, link, x) = (Universe::new(["a", "b"]).unwrap(), Relation::binary("link"), Variable::unary("x"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&link, universe.pairs([("a", "b")]).unwrap()).unwrap();
    let formula = Formula::exists([x.one_of(relfind::Expr::univ())], link.join(&x).some());
    (relfind::solve(formula, &bounds).unwrap().decided().unwrap().unwrap(), x)
}

/// Who holds a key at each time, where the times run against the universe's order.
struct Keys {
    instance: Instance,
    time: Relation,
    next: Relation,
    holds: Relation,
}

fn keys() -> Keys {
    let (time, next, holds) = (Relation::unary("Time"), Relation::binary("next"), Relation::ternary("holds"));
    let instance = instance(&[
        (&time, &[&["late"], &["early"]]),
        (&next, &[&["early", "late"]]),
        (&Relation::unary("first"), &[&["early"]]),
        (&holds, &[&["ann", "key", "early"], &["bob", "key", "late"]]),
    ]);
    Keys { instance, time, next, holds }
}
