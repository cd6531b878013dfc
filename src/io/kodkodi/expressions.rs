//! Formulas, relational expressions and integers, read by precedence climbing.
//!
//! Invariant: every term that a method returns is valid, so a mistake is blamed where it is made.

use std::ops::Range;

use super::error::{Fault, Offset, Parsed};
use super::escape::unescape;
use super::integers::{Integers, WideTies};
use super::lexer::{Kind, Lexer, Token};
use super::operators::{self, Level, apply};
use super::ordering;
use super::scope::Scope;
use super::set_store::Budget;
use super::tuple_sets::{atom_range, unset_register};
use crate::control::hash::HashMap;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::control::stack::descend;
use crate::logic::atom::Atom;
use crate::logic::bounds::{Bounds, Universe};
use crate::logic::syntax::{Binder, Expr, Formula, Multiplicity, Op, Relation, Term};

pub(super) struct ExpressionParser<'p, 't> {
    lexer: &'p mut Lexer<'t>,
    universe: &'p Universe,
    scope: Scope<'t>,
    integers: Integers,
    wide_ties: WideTies,
    budget: Budget,
    registers: HashMap<&'t str, Term>,
    atom_sets: HashMap<Range<usize>, Term>,
}

struct Declaration<'t> {
    at: Offset,
    name: &'t str,
    variable: Term,
    binder: Binder,
    domain: Term,
}

impl<'p, 't> ExpressionParser<'p, 't> {
    pub(super) fn new(
        lexer: &'p mut Lexer<'t>,
        bounds: &'p Bounds,
        relations: HashMap<&'t str, Relation>,
        integers: Integers,
        budget: Budget,
    ) -> Self {
        let (registers, atom_sets) = Default::default();
        let (universe, wide_ties) = (bounds.universe(), WideTies::of(bounds, integers));
        Self { lexer, universe, scope: Scope::new(relations), integers, wide_ties, budget, registers, atom_sets }
    }

    /// The assignments and the formula that end a problem, and the place of `solve`.
    pub(super) fn goal(mut self) -> Parsed<(Formula, Offset)> {
        while let Token::Register(_) = self.lexer.token() {
            let (name, value) = self.assignment()?;
            self.registers.insert(name, value);
            self.lexer.eat(";");
        }
        let solve = self.lexer.offset();
        self.lexer.expect("solve")?;
        let formula = self.closed_by(Kind::Formula, ";")?;
        self.scope.check(solve, &formula)?;
        Ok((formula.into(), solve))
    }

    fn assignment(&mut self) -> Parsed<(&'t str, Term)> {
        let Token::Register(kind) = self.lexer.token() else {
            return Err(self.lexer.expected("a register such as `$f0`, `$e0` or `$i0`"));
        };
        let name = self.lexer.take();
        self.lexer.expect(":=")?;
        self.scope.open_assignments += 1;
        let value = self.typed(kind, Level::Binder)?;
        self.scope.open_assignments -= 1;
        Ok((name, value))
    }

    fn typed(&mut self, kind: Kind, loosest: Level) -> Parsed<Term> {
        let (at, term) = (self.lexer.offset(), self.term(loosest)?);
        match Kind::of(&term) {
            found if found == kind => Ok(term),
            found => Err(at.fault(format!("expected {}, found {}", kind.noun(), found.noun()))),
        }
    }

    fn closed_by(&mut self, kind: Kind, end: &'static str) -> Parsed<Term> {
        let term = self.typed(kind, Level::Binder)?;
        self.lexer.expect(end).map(|()| term)
    }

    /// One or more items with commas between them, and then `end`.
    fn list<T>(&mut self, end: &'static str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while items.is_empty() || self.lexer.eat(",") {
            items.push(item(self)?);
        }
        self.lexer.expect(end).map(|()| items)
    }

    /// The longest term that has no bare operator looser than `loosest`.
    fn term(&mut self, loosest: Level) -> Parsed<Term> {
        let term = descend(self.lexer.enter()?, || {
            let (mut left, mut left_level) = self.operand(loosest)?;
            while let Token::Fixed(symbol) = self.lexer.token()
                && let Some((level, right_level)) = operators::infix_levels(symbol)
                && level >= loosest
                && !(symbol == "->" && matches!(self.lexer.following(), Token::Fixed("one" | "lone")))
            {
                if level > left_level {
                    return Err(self.needs_parentheses("what stands before "));
                }
                (left, left_level) = (self.infix(left, symbol, right_level)?, level);
            }
            if self.lexer.token() == Token::Number && self.lexer.text().starts_with(['+', '-']) {
                return Err(self.lexer.expected("an operator (one that touches a number is read as its sign)"));
            }
            Ok(left)
        });
        self.lexer.leave();
        term
    }

    #[cold]
    fn needs_parentheses(&self, what: &str) -> Fault {
        self.lexer.offset().fault(format!("{what}`{}` needs parentheses here", self.lexer.text()))
    }

    #[inline(never)]
    fn infix(&mut self, left: Term, symbol: &'static str, right_level: Level) -> Parsed<Term> {
        let (at, kind) = (self.lexer.offset(), Kind::of(&left));
        if let Some(op) = operators::variadic(symbol, kind) {
            let mut operands = vec![left];
            while let (at, true) = (self.lexer.offset(), self.lexer.eat(symbol)) {
                let next = self.typed(kind, right_level)?;
                if next.sort() != operands[0].sort() {
                    return apply(at, op, [operands.swap_remove(0), next]);
                }
                operands.push(next);
            }
            let order = ordering::defined_by(&operands).filter(|_| matches!(op, Op::And));
            return order.map_or_else(|| apply(at, op, operands), Ok);
        }
        self.lexer.advance();
        match symbol {
            "(" | "[" if kind != Kind::Relation => Err(at.fault(format!("`{symbol}` cannot follow {}", kind.noun()))),
            "(" => {
                let arguments = self.list(")", |parser| parser.typed(Kind::Relation, right_level))?;
                arguments.into_iter().try_fold(left, |applied, argument| apply(at, Op::Join, [argument, applied]))
            }
            "[" => {
                let columns = self.list("]", |parser| parser.typed(Kind::Integer, right_level))?;
                apply(at, Op::Project, std::iter::once(left).chain(columns))
            }
            _ => operators::infix(at, symbol, left, self.term(right_level)?, self.integers),
        }
    }

    /// A term up to its first infix operator, and its level.
    fn operand(&mut self, loosest: Level) -> Parsed<(Term, Level)> {
        let (at, Token::Fixed(word)) = (self.lexer.offset(), self.lexer.token()) else {
            return Ok((self.leaf()?, Level::Prefix));
        };
        let (level, operand_level) = match word {
            "some" | "sum" if self.lexer.following() == Token::Fixed("[") => (Level::Binder, None),
            "all" | "let" | "if" => (Level::Binder, None),
            "!" => (Level::Not, Some(Level::Not)),
            "no" | "lone" | "one" | "some" => (Level::Comparison, Some(Level::Sum)),
            "^" | "*" | "~" | "-" | "abs" | "sgn" => (Level::Prefix, Some(Level::Prefix)),
            "(" => {
                self.lexer.advance();
                let inner = self.term(Level::Binder)?;
                return self.lexer.expect(")").map(|()| (inner, Level::Prefix));
            }
            _ => return Ok((self.primary(word)?, Level::Prefix)),
        };
        if level < loosest {
            return Err(self.needs_parentheses("the operand that starts with "));
        }
        self.lexer.advance();
        let term = match operand_level {
            Some(operand_level) => operators::prefix(at, word, self.term(operand_level)?, self.integers),
            None => self.open_ended(at, word),
        };
        Ok((term?, level))
    }

    #[inline(never)]
    fn leaf(&mut self) -> Parsed<Term> {
        let (at, text) = (self.lexer.offset(), self.lexer.text());
        let term = match self.lexer.token() {
            Token::Relation { arity } => self.scope.relation(at, text, arity)?,
            Token::Variable { arity } => self.scope.variable(at, text, arity)?,
            Token::Register(_) => self.registers.get(text).ok_or_else(|| unset_register(self.lexer))?.clone(),
            Token::Tuple { arity: 1, index } => self.atoms(at, index.try_into().unwrap_or(usize::MAX), 1)?,
            Token::Atoms { count, start } => self.atoms(at, start, count)?,
            Token::Number => return Ok(self.integers.wrap(Term::leaf(Op::Number(self.integers.number(self.lexer)?)))),
            Token::Fixed("true") => Formula::from(true).into(),
            Token::Fixed("false") => Formula::from(false).into(),
            Token::Fixed("univ") => Term::leaf(Op::Univ),
            Token::Fixed("none") => Expr::none(1).into(),
            Token::Fixed("iden") => Term::leaf(Op::Iden),
            Token::Fixed("ints") => Term::leaf(Op::Ints),
            _ => return Err(self.lexer.expected("an expression")),
        };
        self.lexer.advance();
        Ok(term)
    }

    fn atoms(&mut self, at: Offset, start: usize, count: usize) -> Parsed<Term> {
        let range = atom_range(at, self.universe, start, count)?;
        if let Some(known) = self.atom_sets.get(&range) {
            return Ok(known.clone());
        }
        self.budget.spend(at, 1, Some(count * (size_of::<Atom>() / size_of::<u32>())))?;
        let atoms = self.universe.atoms().skip(range.start).take(count).cloned();
        Ok(self.atom_sets.entry(range).or_insert(Term::leaf(Op::Atoms(atoms.collect()))).clone())
    }

    /// What follows the keyword of a form that reaches as far right as it can.
    #[inline(never)]
    fn open_ended(&mut self, at: Offset, word: &str) -> Parsed<Term> {
        match word {
            "all" => self.binder(Binder::ForAll, Kind::Formula),
            "some" => self.binder(Binder::Exists, Kind::Formula),
            "sum" => self.binder(|_| Binder::Sum, Kind::Integer).map(|sum| self.integers.wrap(sum)),
            "let" => self.let_body(),
            _ => {
                let (condition, then) = (self.closed_by(Kind::Formula, "then")?, self.term(Level::Binder)?);
                self.lexer.expect("else")?;
                let otherwise = self.typed(Kind::of(&then), Level::Binder)?;
                apply(at, Op::IfElse, [condition, then, otherwise])
            }
        }
    }

    fn let_body(&mut self) -> Parsed<Term> {
        self.lexer.expect("[")?;
        let values = self.list("]", Self::assignment)?;
        self.lexer.expect("|")?;
        let hidden: Vec<_> =
            values.into_iter().map(|(name, value)| (name, self.registers.insert(name, value))).collect();
        let body = self.term(Level::Binder)?;
        for (name, old) in hidden.into_iter().rev() {
            match old {
                Some(old) => self.registers.insert(name, old),
                None => self.registers.remove(name),
            };
        }
        Ok(body)
    }

    /// Declarations, `|` and a body of this type.
    fn binder(&mut self, binder: fn(Multiplicity) -> Binder, kind: Kind) -> Parsed<Term> {
        self.lexer.expect("[")?;
        let declarations = if is_quantifier(binder(Multiplicity::One)) && self.lexer.eat("]") {
            Vec::new()
        } else {
            self.list("]", |parser| parser.declaration(binder))?
        };
        self.lexer.expect("|")?;
        let body = self.typed(kind, Level::Binder)?;
        declarations.into_iter().try_rfold(body, |body, Declaration { at, name, variable, binder, domain }| {
            self.scope.undeclare(name);
            apply(at, Op::Bind(binder), [variable, domain, body])
        })
    }

    fn declaration(&mut self, binder: fn(Multiplicity) -> Binder) -> Parsed<Declaration<'t>> {
        let Token::Variable { arity } = self.lexer.token() else {
            return Err(self.lexer.expected("a variable"));
        };
        let (at, name) = (self.lexer.offset(), self.lexer.take());
        self.lexer.expect(":")?;
        let multiplicity = match self.lexer.token() {
            Token::Fixed("one") => Multiplicity::One,
            _ if !is_quantifier(binder(Multiplicity::One)) => return Err(self.lexer.expected("`one`")),
            Token::Fixed("lone") => Multiplicity::Lone,
            Token::Fixed("some") => Multiplicity::Some,
            Token::Fixed("set") => Multiplicity::Set,
            _ => return Err(self.lexer.expected("`one`, `lone`, `some` or `set`")),
        };
        self.lexer.advance();
        let domain = self.typed(Kind::Relation, Level::Binder)?;
        if domain.arity() != arity {
            return Err(at.fault(format!("`{name}` has arity {arity}, but its domain has arity {}", domain.arity())));
        }
        Ok(Declaration { at, name, variable: self.scope.declare(name, arity), binder: binder(multiplicity), domain })
    }

    /// A constant, or a form that ends with a bracket of its own.
    #[inline(never)]
    fn primary(&mut self, word: &'static str) -> Parsed<Term> {
        let (at, temporal) = (self.lexer.offset(), operators::temporal(word));
        let opening = match word {
            "{" => {
                self.lexer.advance();
                let comprehension = self.binder(|_| Binder::Comprehension, Kind::Formula)?;
                return self.lexer.expect("}").map(|()| comprehension);
            }
            "Int" | "Bits" => "[",
            "#" | "sum" | "ACYCLIC" | "FUNCTION" | "TOTAL_ORDERING" | "WRAP" | "LABEL" => "(",
            _ if temporal.is_some() => "(",
            _ => return self.leaf(),
        };
        self.lexer.advance();
        self.lexer.expect(opening)?;
        if let Some((operator, kind, count)) = temporal {
            let operands = (1..=count).map(|nth| self.closed_by(kind, if nth < count { "," } else { ")" }));
            return apply(at, Op::Temporal(operator), operands.collect::<Parsed<Vec<_>>>()?);
        }
        match word {
            "Int" => {
                let value = self.closed_by(Kind::Integer, "]")?;
                self.budget.spend(at, 1, self.wide_ties.entries())?;
                Ok(self.wide_ties.atoms_of(value))
            }
            "Bits" => {
                let value = self.typed(Kind::Integer, Level::Binder)?;
                let width = match self.integers {
                    Integers::Wrapping { width } if self.lexer.eat("]") => width,
                    _ => self.width("]")?,
                };
                apply(at, Op::IntToBits { width }, [value])
            }
            "WRAP" => {
                let value = self.typed(Kind::Integer, Level::Binder)?;
                apply(at, Op::Wrap { width: self.width(")")? }, [value])
            }
            "LABEL" => {
                let (at, label) = (self.lexer.offset(), unescape(self.lexer.quoted()?));
                let label = label.ok_or_else(|| at.fault("a backslash in a label must start `\\u{hex}`"))?;
                self.lexer.expect(",")?;
                apply(at, Op::Label(label.into()), [self.closed_by(Kind::Formula, ")")?])
            }
            "ACYCLIC" => apply(at, Op::Acyclic, [self.closed_by(Kind::Relation, ")")?]),
            "FUNCTION" => {
                let (relation, domain) = (self.closed_by(Kind::Relation, ",")?, self.closed_by(Kind::Relation, "->")?);
                // An arrow ends the domain only if `one` or `lone` follows it.
                let total = self.lexer.take() == "one";
                apply(at, Op::Function { total }, [relation, domain, self.closed_by(Kind::Relation, ")")?])
            }
            "TOTAL_ORDERING" => {
                total_ordering(at, &self.list(")", |parser| parser.typed(Kind::Relation, Level::Binder))?)
            }
            _ => operators::prefix(at, word, self.closed_by(Kind::Relation, ")")?, self.integers),
        }
    }

    /// A comma, a width and `end`.
    fn width(&mut self, end: &'static str) -> Parsed<usize> {
        if !self.lexer.eat(",") {
            return Err(self.lexer.expected("`,` and a width"));
        }
        let width = self.lexer.number("a width", 1..=MAX_INTEGER_BITS as i32)?;
        self.lexer.expect(end).map(|()| width as usize)
    }
}

fn is_quantifier(binder: Binder) -> bool {
    matches!(binder, Binder::ForAll(_) | Binder::Exists(_))
}

fn total_ordering(at: Offset, arguments: &[Term]) -> Parsed<Term> {
    match Vec::from_iter(arguments.iter().map(Expr::from)).as_slice() {
        [next, sets @ ..] if next.arity() != 2 || sets.iter().any(|set| set.arity() != 1) => {
            Err(at.fault("`TOTAL_ORDERING` needs a first argument of arity 2 and others of arity 1"))
        }
        [next, set] => Ok(next.total_order(set).into()),
        [next, set, first, last] => Ok(ordering::with_ends(next, set, first, last).into()),
        _ => Err(at.fault("`TOTAL_ORDERING` needs four arguments, or two")),
    }
}
