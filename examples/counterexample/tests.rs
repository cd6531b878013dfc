//! Counterexamples are judged by a plain interpreter of conjectures, and their absence by brute force.

#[allow(dead_code, reason = "it is shared with the library's tests")]
#[path = "../../tests/common/random.rs"]
mod random;

use crate::compile::{Compiler, Symbol};
use crate::conjectures::{self, Pair};
use crate::refute::{Counterexample, refute};
use crate::term::{List, Name, Prop, Term};
use random::{Random, for_seeds};

struct Interpreter<'w> {
    world: &'w Counterexample,
    bound: Vec<(Name, usize)>,
}

impl Interpreter<'_> {
    fn look_up(&self, symbol: Symbol, arguments: &[Term]) -> usize {
        self.world.values[&symbol]
            [arguments.iter().fold(0, |row, argument| row * self.world.size + self.term(argument))]
    }

    fn term(&self, term: &Term) -> usize {
        match term {
            Term::Named(name) => match self.bound.iter().rfind(|(bound, _)| bound == name) {
                Some((_, value)) => *value,
                None => self.look_up(Symbol::Function(name, 0), &[]),
            },
            Term::Apply(name, arguments) => self.look_up(Symbol::Function(name, arguments.len()), arguments),
        }
    }

    fn list(&self, list: &List) -> Vec<usize> {
        match list {
            List::Named(name) => self.world.values[&Symbol::List(name)].clone(),
            List::Nil => Vec::new(),
            List::Cons(head, tail) => [vec![self.term(head)], self.list(tail)].concat(),
            List::Append(front, back) => [self.list(front), self.list(back)].concat(),
            List::Rev(list) => self.list(list).into_iter().rev().collect(),
            List::Map(f, list) => {
                self.list(list).iter().map(|&x| self.world.values[&Symbol::Function(f, 1)][x]).collect()
            }
        }
    }

    fn holds(&self, prop: &Prop) -> bool {
        let with = |name, value| Interpreter { world: self.world, bound: [&self.bound[..], &[(name, value)]].concat() };
        match prop {
            Prop::Holds(name, arguments) => self.look_up(Symbol::Predicate(name, arguments.len()), arguments) == 1,
            Prop::Equal(left, right) => self.term(left) == self.term(right),
            Prop::EqualLists(left, right) => self.list(left) == self.list(right),
            Prop::Not(denied) => !self.holds(denied),
            Prop::And(left, right) => self.holds(left) && self.holds(right),
            Prop::Implies(premise, conclusion) => !self.holds(premise) || self.holds(conclusion),
            Prop::ForAll(name, body) => (0..self.world.size).all(|value| with(*name, value).holds(body)),
            Prop::Exists(name, body) => (0..self.world.size).any(|value| with(*name, value).holds(body)),
        }
    }
}

fn falsifies(world: &Counterexample, conjecture: &Prop) -> bool {
    !Interpreter { world, bound: Vec::new() }.holds(conjecture)
}

/// The counterexample to the mistaken version, having checked it and that the corrected one has none.
fn settled(pair: &Pair) -> Counterexample {
    assert!(refute(&pair.corrected, pair.largest).unwrap().is_none());
    let found = refute(&pair.mistaken, pair.largest).unwrap().unwrap();
    assert!(falsifies(&found, &pair.mistaken));
    found
}

#[test]
fn the_least_group_that_is_not_commutative_has_order_six() {
    assert_eq!(settled(&conjectures::groups()).size, 6);
}

#[test]
fn two_elements_refute_the_others() {
    for pair in [conjectures::reversal(), conjectures::mapping(), conjectures::relations()] {
        assert_eq!(settled(&pair).size, 2, "{}", pair.title);
    }
}

#[test]
fn a_table_has_a_row_for_each_first_argument() {
    let values = [(Symbol::Function("f", 2), vec![0, 1, 0, 0]), (Symbol::List("xs"), vec![1, 0])].into();
    let expected = "  xs = [a2, a1]\n\n   f | a1 a2\n  ---+------\n  a1 | a1 a2\n  a2 | a1 a1\n";
    assert_eq!(Counterexample { size: 2, values }.to_string(), expected);
}

fn random_term(random: &mut Random) -> Term {
    let named = Term::Named(random.pick(&["x", "y"]));
    if random.chance(30) { Term::Apply("f", vec![named]) } else { named }
}

fn random_list(random: &mut Random, depth: usize) -> List {
    match random.below(if depth == 0 { 3 } else { 7 }) {
        0 => List::Nil,
        1 | 2 => List::Named(random.pick(&["xs", "ys"])),
        3 => random_term(random).cons(random_list(random, depth - 1)),
        4 => random_list(random, depth - 1).append(random_list(random, depth - 1)),
        5 => random_list(random, depth - 1).rev(),
        _ => random_list(random, depth - 1).map("f"),
    }
}

fn random_prop(random: &mut Random, depth: usize) -> Prop {
    match random.below(if depth == 0 { 4 } else { 10 }) {
        0 => Prop::Holds("P", (0..random.below(2)).map(|_| random_term(random)).collect()),
        1 => random_term(random).equals(random_term(random)),
        2 | 3 => random_list(random, 2).equals(random_list(random, 2)),
        4 => Prop::Not(random_prop(random, depth - 1).into()),
        5 => random_prop(random, depth - 1).and(random_prop(random, depth - 1)),
        6 | 7 => random_prop(random, depth - 1).implies(random_prop(random, depth - 1)),
        8 => Prop::ForAll("x", random_prop(random, depth - 1).into()),
        _ => Prop::Exists(random.pick(&["x", "y"]), random_prop(random, depth - 1).into()),
    }
}

/// Every meaning of the free names of `conjecture` at this size.
fn worlds(conjecture: &Prop, size: usize) -> Vec<Counterexample> {
    let words = |letters: usize, length: usize| {
        let word = move |code: usize| (0..length as u32).map(|place| code / letters.pow(place) % letters).collect();
        (0..letters.pow(length as u32)).map(word)
    };
    let mut compiler = Compiler::new();
    let _ = compiler.prop(conjecture);
    let mut worlds = vec![Counterexample { size, values: [].into() }];
    for &symbol in compiler.symbols.keys() {
        let meanings: Vec<Vec<usize>> = match symbol {
            Symbol::Function(_, arity) => words(size, size.pow(arity as u32)).collect(),
            Symbol::Predicate(_, arity) => words(2, size.pow(arity as u32)).collect(),
            Symbol::List(_) => (0..=size).flat_map(|length| words(size, length)).collect(),
        };
        for world in std::mem::take(&mut worlds) {
            for meaning in &meanings {
                let mut extended = world.clone();
                extended.values.insert(symbol, meaning.clone());
                worlds.push(extended);
            }
        }
    }
    worlds
}

#[test]
fn random_conjectures_are_refuted_at_the_size_that_brute_force_finds() {
    for_seeds(300, |seed| {
        let conjecture = random_prop(&mut Random::new(seed), 2);
        let least = (1..=2).find(|&size| worlds(&conjecture, size).iter().any(|world| falsifies(world, &conjecture)));
        let found = refute(&conjecture, 2).unwrap();
        assert_eq!(found.as_ref().map(|found| found.size), least, "{conjecture}");
        assert!(found.is_none_or(|found| falsifies(&found, &conjecture)), "{conjecture}");
    });
}
