//! The notation of tuples and tuple sets, with their registers.

use std::ops::Range;

use smallvec::SmallVec;

use super::error::{Fault, Offset, Parsed};
use super::lexer::{Lexer, Token};
use super::set_store::{Budget, SetId, SetStore};
use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::control::stack::descend;
use crate::logic::bounds::{TupleSet, Universe};

/// The positions of a tuple's atoms.
type Row = SmallVec<[usize; 4]>;

pub(super) struct SetParser<'t> {
    universe: Universe,
    store: SetStore,
    tuple_registers: HashMap<&'t str, Row>,
    set_registers: HashMap<&'t str, SetId>,
    /// The sets that `uk@j` and `all` have stood for, by their atoms and arity.
    powers: HashMap<(Range<usize>, usize), SetId>,
    /// The arity of what is being defined, which `{}`, `none` and `all` take.
    arity: usize,
}

/// The positions of the `count` atoms from `start`, which must all exist.
pub(super) fn atom_range(at: Offset, universe: &Universe, start: usize, count: usize) -> Parsed<Range<usize>> {
    match start.checked_add(count) {
        _ if count == 0 => Ok(0..0),
        Some(end) if end <= universe.size() => Ok(start..end),
        _ => Err(at.fault(format!(
            "there is no atom A{} in a universe of {}",
            start.max(universe.size()),
            universe.size()
        ))),
    }
}

pub(super) fn unset_register(lexer: &Lexer) -> Fault {
    lexer.offset().fault(format!("the register `{}` is not set", lexer.text()))
}

fn expect_arity(at: Offset, what: &str, found: usize, expected: usize) -> Parsed<()> {
    if found == expected {
        Ok(())
    } else {
        Err(at.fault(format!("{what} has arity {found}, where {expected} is needed")))
    }
}

impl<'t> SetParser<'t> {
    pub(super) fn new(universe: &Universe) -> Self {
        Self {
            universe: universe.clone(),
            store: SetStore::default(),
            tuple_registers: HashMap::default(),
            set_registers: HashMap::default(),
            powers: HashMap::default(),
            arity: 1,
        }
    }

    pub(super) fn budget(&mut self) -> &mut Budget {
        &mut self.store.budget
    }

    /// Any assignments to tuple and tuple-set registers.
    pub(super) fn definitions(&mut self, lexer: &mut Lexer<'t>) -> Parsed<()> {
        while let register @ (Token::TupleRegister { arity } | Token::SetRegister { arity }) = lexer.token() {
            let name = lexer.take();
            lexer.expect(":=")?;
            if let Token::SetRegister { .. } = register {
                let set = self.whole(lexer, arity)?;
                self.set_registers.insert(name, set);
            } else {
                let tuple = self.tuple_of(lexer, arity)?;
                self.tuple_registers.insert(name, tuple);
            }
        }
        Ok(())
    }

    pub(super) fn tuple_set(&mut self, lexer: &mut Lexer<'t>, arity: usize) -> Parsed<TupleSet> {
        let (at, set) = (lexer.offset(), self.whole(lexer, arity)?);
        self.store.build(at, set)
    }

    fn whole(&mut self, lexer: &mut Lexer<'t>, arity: usize) -> Parsed<SetId> {
        self.arity = arity;
        let (at, set) = (lexer.offset(), self.sum(lexer)?);
        expect_arity(at, "this tuple set", self.store.arity(set), arity).map(|()| set)
    }

    fn sum(&mut self, lexer: &mut Lexer<'t>) -> Parsed<SetId> {
        let mut left = self.meet(lexer)?;
        while let Token::Fixed("+" | "-") = lexer.token() {
            let (at, symbol, right) = (lexer.offset(), lexer.take(), self.meet(lexer)?);
            self.expect_alike(at, left, right)?;
            left =
                if symbol == "+" { self.store.union(at, left, right) } else { self.store.difference(at, left, right) }?;
        }
        Ok(left)
    }

    fn meet(&mut self, lexer: &mut Lexer<'t>) -> Parsed<SetId> {
        let mut left = self.product(lexer)?;
        while let (at, true) = (lexer.offset(), lexer.eat("&&") || lexer.eat("&")) {
            let right = self.product(lexer)?;
            self.expect_alike(at, left, right)?;
            left = self.store.intersection(at, left, right)?;
        }
        Ok(left)
    }

    fn expect_alike(&self, at: Offset, left: SetId, right: SetId) -> Parsed<()> {
        expect_arity(at, "the right operand", self.store.arity(right), self.store.arity(left))
    }

    fn product(&mut self, lexer: &mut Lexer<'t>) -> Parsed<SetId> {
        let mut left = self.column(lexer)?;
        while let (at, true) = (lexer.offset(), lexer.eat("->")) {
            let right = self.column(lexer)?;
            left = self.store.product(at, left, right)?;
        }
        Ok(left)
    }

    fn column(&mut self, lexer: &mut Lexer<'t>) -> Parsed<SetId> {
        let mut set = self.base(lexer)?;
        while let (at, true) = (lexer.offset(), lexer.eat("[")) {
            let column = lexer.number("a column", 0..=self.store.arity(set) as i32 - 1)?;
            lexer.expect("]")?;
            set = self.store.column(at, set, column as usize)?;
        }
        Ok(set)
    }

    fn base(&mut self, lexer: &mut Lexer<'t>) -> Parsed<SetId> {
        let at = lexer.offset();
        let set = match lexer.token() {
            Token::Atoms { count, start } => self.power(at, atom_range(at, &self.universe, start, count)?, 1)?,
            Token::SetRegister { .. } => *self.set_registers.get(lexer.text()).ok_or_else(|| unset_register(lexer))?,
            Token::Fixed("none") => self.power(at, 0..0, self.arity)?,
            Token::Fixed("all") => self.power(at, 0..self.universe.size(), self.arity)?,
            Token::Fixed("(") => {
                lexer.advance();
                let set = descend(lexer.enter()?, || self.sum(lexer))?;
                lexer.leave();
                return lexer.expect(")").map(|()| set);
            }
            Token::Fixed("{") => {
                lexer.advance();
                let set = self.braced(lexer)?;
                return lexer.expect("}").map(|()| self.store.insert(set));
            }
            _ => return Err(lexer.expected("a tuple set")),
        };
        lexer.advance();
        Ok(set)
    }

    /// Every tuple of this arity over these atoms.
    fn power(&mut self, at: Offset, atoms: Range<usize>, arity: usize) -> Parsed<SetId> {
        if let Some(&known) = self.powers.get(&(atoms.clone(), arity)) {
            return Ok(known);
        }
        let set = self.area(at, vec![atoms.clone(); arity])?;
        Ok(*self.powers.entry((atoms, arity)).or_insert(self.store.insert(set)))
    }

    #[inline(never)]
    fn braced(&mut self, lexer: &mut Lexer<'t>) -> Parsed<TupleSet> {
        let start = lexer.offset();
        if lexer.is_at("}") {
            return start.blame(self.universe.none(self.arity));
        }
        let first = self.tuple(lexer)?;
        let arity = start.blame(self.universe.none(first.len()))?.arity();
        if let Token::Fixed(".." | "#") = lexer.token() {
            let (at, symbol, last) = (lexer.offset(), lexer.take(), self.tuple_of(lexer, arity)?);
            if symbol == ".." {
                return self.range(at, first, &last);
            }
            return match first.iter().zip(&last).position(|(low, high)| low > high) {
                Some(column) => Err(at.fault(format!("column {column} of the box descends"))),
                None => self.area(at, first.into_iter().zip(last).map(|(low, high)| low..high + 1).collect()),
            };
        }
        // Tuples go into the set as they are read, since a list may hold millions.
        let mut fault = None;
        let later = std::iter::from_fn(|| {
            lexer.eat(",").then(|| self.tuple_of(lexer, arity))?.map_err(|found| fault = Some(found)).ok()
        });
        let set = self.universe.tuples_by_index(arity, std::iter::once(first).chain(later));
        fault.map_or_else(|| start.blame(set), Err)
    }

    /// The tuples from `low` to `high` in the universe's order.
    fn range(&mut self, at: Offset, low: Row, high: &Row) -> Parsed<TupleSet> {
        if low > *high {
            return Err(at.fault("the range descends"));
        }
        let size = self.universe.size();
        let distance = low
            .iter()
            .zip(high)
            .try_fold(0usize, |distance, (low, high)| Some(distance.checked_mul(size)?.checked_add(*high)? - low));
        self.store.budget.spend(at, low.len(), distance.and_then(|distance| distance.checked_add(1)))?;
        let rows = std::iter::successors(Some(low), |row| {
            let column = row.iter().rposition(|&atom| atom + 1 < size).filter(|_| row != high)?;
            let mut next = row.clone();
            next[column] += 1;
            next[column + 1..].fill(0);
            Some(next)
        });
        at.blame(self.universe.tuples_by_index(high.len(), rows))
    }

    /// The tuples that have an atom of each of `sides` in turn.
    fn area(&mut self, at: Offset, sides: Vec<Range<usize>>) -> Parsed<TupleSet> {
        self.store.budget.spend(at, sides.len(), sides.iter().map(Range::len).try_fold(1, usize::checked_mul))?;
        at.blame(product_of(&self.universe, &sides))
    }

    #[inline]
    fn tuple_of(&self, lexer: &mut Lexer<'t>, arity: usize) -> Parsed<Row> {
        let (at, tuple) = (lexer.offset(), self.tuple(lexer)?);
        expect_arity(at, "this tuple", tuple.len(), arity).map(|()| tuple)
    }

    #[inline]
    fn tuple(&self, lexer: &mut Lexer<'t>) -> Parsed<Row> {
        let mut row = Row::new();
        match lexer.token() {
            Token::Tuple { arity, index } => self.by_index(lexer, arity, index, &mut row)?,
            Token::TupleRegister { .. } => {
                row.clone_from(self.tuple_registers.get(lexer.text()).ok_or_else(|| unset_register(lexer))?);
                lexer.advance();
            }
            Token::Fixed("[") => {
                while row.is_empty() || lexer.is_at(",") {
                    lexer.advance();
                    let Token::Tuple { arity: 1, index } = lexer.token() else {
                        return Err(lexer.expected("an atom"));
                    };
                    self.by_index(lexer, 1, index, &mut row)?;
                }
                lexer.expect("]")?;
            }
            _ => return Err(lexer.expected("a tuple")),
        }
        Ok(row)
    }

    /// Appends the digits of `index`, in the base that is the universe's size.
    #[inline]
    fn by_index(&self, lexer: &mut Lexer<'t>, arity: usize, mut index: u64, atoms: &mut Row) -> Parsed<()> {
        let (size, start) = (self.universe.size() as u64, atoms.len());
        for _ in 1..arity {
            atoms.push((index % size.max(1)) as usize);
            index /= size.max(1);
        }
        if index >= size {
            let what = if arity == 1 { "atom" } else { "tuple" };
            return Err(lexer.offset().fault(format!("there is no {what} {} in a universe of {size}", lexer.text())));
        }
        atoms.push(index as usize);
        atoms[start..].reverse();
        lexer.advance();
        Ok(())
    }
}

/// Multiplies in halves, so that a wide tuple is not copied once for each column.
fn product_of(universe: &Universe, sides: &[Range<usize>]) -> Result<TupleSet> {
    match sides.split_at(sides.len() / 2) {
        ([], only) => universe.range(only[0].clone()),
        (left, right) => product_of(universe, left)?.product(&product_of(universe, right)?),
    }
}
