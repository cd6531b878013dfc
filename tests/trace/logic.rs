//! Random temporal formulas, each paired with its meaning: the textbook definition over real times,
//! which uses no part of the library.

use std::ops::Range;
use std::rc::Rc;

use relfind::{Expr, Formula, IntExpr, Variable};

use crate::common::Random;
use crate::world::{ATOMS, Lasso, Mask, World};

/// A time on a lasso, and the values of the variables in scope, the outermost first.
#[derive(Clone, Copy)]
struct Point<'a> {
    lasso: &'a Lasso,
    time: usize,
    values: [Mask; 8],
}

impl Point<'_> {
    fn at(self, time: usize) -> Self {
        Self { time, ..self }
    }

    /// This point with the variable at `level` given each atom of `domain`.
    fn each(self, level: usize, domain: Mask) -> impl Iterator<Item = Self> {
        ATOMS.into_iter().filter(move |atom| atom & domain != 0).map(move |atom| {
            let mut values = self.values;
            values[level] = atom;
            Self { values, ..self }
        })
    }

    /// The times from now on, until a term with this many past operators has shown all that it can.
    fn future(self, past_operators: usize) -> Range<usize> {
        let length = self.lasso.states.len();
        self.time..self.time.max(length * (past_operators + 1)) + length
    }
}

pub struct Meant<T, V> {
    pub syntax: T,
    meaning: Rc<dyn Fn(Point) -> V>,
}

pub type Claim = Meant<Formula, bool>;

impl<T, V> Meant<T, V> {
    fn new(syntax: T, meaning: impl Fn(Point) -> V + 'static) -> Self {
        Self { syntax, meaning: Rc::new(meaning) }
    }

    fn of(&self, point: Point) -> V {
        (self.meaning)(point)
    }

    pub fn on(&self, lasso: &Lasso, time: usize) -> V {
        self.of(Point { lasso, time, values: [0; 8] })
    }
}

impl Claim {
    pub fn and(self, other: Self) -> Self {
        Self::new(&self.syntax & &other.syntax, move |p| self.of(p) && other.of(p))
    }
}

/// How much of time a formula may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    State,
    Step,
    Trace,
}

pub struct Logic<'a> {
    random: &'a mut Random,
    world: &'a World,
    reach: Reach,
    scope: Vec<Variable>,
    past_operators: usize,
}

impl<'a> Logic<'a> {
    pub fn new(random: &'a mut Random, world: &'a World, reach: Reach) -> Self {
        Self { random, world, reach, scope: Vec::new(), past_operators: 0 }
    }

    pub fn formula(&mut self, depth: usize) -> Claim {
        if depth == 0 {
            return self.comparison(1);
        }
        if self.reach == Reach::Trace && self.random.chance(60) {
            return self.temporal(depth - 1);
        }
        let kind = self.random.below(9);
        if kind < 2 {
            return self.comparison(depth);
        }
        if kind < 4 {
            let (variable, domain, level, f) = self.binder(|logic| logic.formula(depth - 1));
            let decls = [variable.one_of(&domain.syntax)];
            return match kind {
                2 => {
                    Meant::new(Formula::forall(decls, &f.syntax), move |p| p.each(level, domain.of(p)).all(|p| f.of(p)))
                }
                _ => {
                    Meant::new(Formula::exists(decls, &f.syntax), move |p| p.each(level, domain.of(p)).any(|p| f.of(p)))
                }
            };
        }
        let (f, g) = (self.formula(depth - 1), self.formula(depth - 1));
        match kind {
            4 => Meant::new(!f.syntax.labelled("denied"), move |p| !f.of(p)),
            5 => f.and(g),
            6 => Meant::new(&f.syntax | &g.syntax, move |p| f.of(p) || g.of(p)),
            7 => Meant::new(f.syntax.implies(&g.syntax), move |p| !f.of(p) || g.of(p)),
            _ => Meant::new(f.syntax.iff(&g.syntax), move |p| f.of(p) == g.of(p)),
        }
    }

    fn temporal(&mut self, depth: usize) -> Claim {
        let (kind, outside) = (self.random.below(10), self.past_operators);
        let f = self.formula(depth);
        let right_depth = if [3, 4, 8, 9].contains(&kind) { depth } else { 0 };
        let g = self.formula(right_depth);
        let past = self.past_operators - outside;
        self.past_operators += usize::from(kind >= 5);
        match kind {
            0 => Meant::new(f.syntax.after(), move |p| f.of(p.at(p.time + 1))),
            1 => Meant::new(f.syntax.always(), move |p| p.future(past).all(|t| f.of(p.at(t)))),
            2 => Meant::new(f.syntax.eventually(), move |p| p.future(past).any(|t| f.of(p.at(t)))),
            3 => Meant::new(f.syntax.until(&g.syntax), move |p| {
                p.future(past).find(|&t| g.of(p.at(t))).is_some_and(|end| (p.time..end).all(|t| f.of(p.at(t))))
            }),
            4 => Meant::new(f.syntax.releases(&g.syntax), move |p| {
                p.future(past).find(|&t| !g.of(p.at(t))).is_none_or(|end| (p.time..end).any(|t| f.of(p.at(t))))
            }),
            5 => Meant::new(f.syntax.before(), move |p| p.time > 0 && f.of(p.at(p.time - 1))),
            6 => Meant::new(f.syntax.historically(), move |p| (0..=p.time).all(|t| f.of(p.at(t)))),
            7 => Meant::new(f.syntax.once(), move |p| (0..=p.time).any(|t| f.of(p.at(t)))),
            8 => Meant::new(f.syntax.since(&g.syntax), move |p| {
                (0..=p.time).rfind(|&t| g.of(p.at(t))).is_some_and(|start| (start..p.time).all(|t| f.of(p.at(t + 1))))
            }),
            _ => Meant::new(f.syntax.triggered(&g.syntax), move |p| {
                (0..=p.time).rfind(|&t| !g.of(p.at(t))).is_none_or(|start| (start..p.time).any(|t| f.of(p.at(t + 1))))
            }),
        }
    }

    fn comparison(&mut self, depth: usize) -> Claim {
        let (a, b) = (self.set(depth), self.set(depth - 1));
        match self.random.below(6) {
            0 => Meant::new(a.syntax.some(), move |p| a.of(p) != 0),
            1 => Meant::new(a.syntax.one(), move |p| a.of(p).count_ones() == 1),
            2 => Meant::new(a.syntax.is_in(&b.syntax), move |p| a.of(p) & !b.of(p) == 0),
            3 => Meant::new(!b.syntax.is_in(&a.syntax), move |p| b.of(p) & !a.of(p) != 0),
            4 => Meant::new(a.syntax.equals(&b.syntax), move |p| a.of(p) == b.of(p)),
            _ => {
                let n = self.integer(depth);
                Meant::new(a.syntax.count().lt(&n.syntax), move |p| a.of(p).count_ones() < n.of(p))
            }
        }
    }

    pub fn integer(&mut self, depth: usize) -> Meant<IntExpr, u32> {
        if depth < 2 {
            let a = self.set(depth);
            return Meant::new(a.syntax.count(), move |p| a.of(p).count_ones());
        }
        let (variable, domain, level, f) = self.binder(|logic| logic.formula(depth - 1));
        let sum = IntExpr::sum_over([variable.one_of(&domain.syntax)], f.syntax.then_int(2, 0));
        Meant::new(sum, move |p| p.each(level, domain.of(p)).map(|p| 2 * u32::from(f.of(p))).sum())
    }

    pub fn set(&mut self, depth: usize) -> Meant<Expr, Mask> {
        if depth == 0 {
            return self.leaf();
        }
        let a = self.set(depth - 1);
        match self.random.below(if depth < 2 { 4 } else { 7 }) {
            0 | 1 if self.reach == Reach::Trace => Meant::new(a.syntax.prime(), move |p| a.of(p.at(p.time + 1))),
            2 => {
                let b = self.set(depth - 1);
                Meant::new(&a.syntax - &b.syntax, move |p| a.of(p) & !b.of(p))
            }
            4 | 5 => {
                let (variable, domain, level, f) = self.binder(|logic| logic.formula(depth - 1));
                Meant::new(Expr::comprehension([variable.one_of(&domain.syntax)], &f.syntax), move |p| {
                    p.each(level, domain.of(p)).filter(|&p| f.of(p)).map(|p| p.values[level]).sum()
                })
            }
            6 => {
                let (f, b) = (self.formula(depth - 1), self.leaf());
                Meant::new(f.syntax.then_expr(&a.syntax, &b.syntax), move |p| if f.of(p) { a.of(p) } else { b.of(p) })
            }
            _ => a,
        }
    }

    fn leaf(&mut self) -> Meant<Expr, Mask> {
        if !self.scope.is_empty() && self.random.chance(45) {
            let level = self.random.below(self.scope.len());
            return Meant::new((&self.scope[level]).into(), move |p| p.values[level]);
        }
        let (index, primed) =
            (usize::from(self.random.chance(30)), self.reach == Reach::Step && self.random.chance(50));
        let set = &self.world.sets[index];
        let syntax = if primed { set.prime() } else { set.into() };
        Meant::new(syntax, move |p| p.lasso.at(p.time + usize::from(primed))[index])
    }

    /// A new variable, its domain, its level, and a body in its scope.
    fn binder(&mut self, body: impl FnOnce(&mut Self) -> Claim) -> (Variable, Meant<Expr, Mask>, usize, Claim) {
        let domain = if self.random.chance(40) { Meant::new(Expr::univ(), |_| 0b11) } else { self.set(1) };
        let level = self.scope.len();
        self.scope.push(Variable::unary(format!("x{level}")));
        let body = body(self);
        (self.scope.pop().unwrap(), domain, level, body)
    }
}
