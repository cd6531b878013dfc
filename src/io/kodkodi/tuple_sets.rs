//! The notation of tuples and tuple sets, with their registers.

use std::ops::Range;

use super::error::{Fault, Offset, Parsed};
use super::lexer::{Lexer, Token};
use super::set_store::{Budget, SetId, SetStore};
use crate::control::hash::HashMap;
use crate::control::stack::descend;
use crate::logic::bounds::{AtomId, Row, Rows, TupleSet, Universe};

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
                let mut atoms = Vec::new();
                self.tuple_of(lexer, arity, &mut atoms)?;
                self.tuple_registers.insert(name, atoms.into());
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
                let rows = self.braced(lexer)?;
                return lexer.expect("}").map(|()| self.insert(rows));
            }
            _ => return Err(lexer.expected("a tuple set")),
        };
        lexer.advance();
        Ok(set)
    }

    fn insert(&mut self, rows: Rows) -> SetId {
        self.store.insert(TupleSet::new(&self.universe, rows))
    }

    /// Every tuple of this arity over these atoms.
    fn power(&mut self, at: Offset, atoms: Range<usize>, arity: usize) -> Parsed<SetId> {
        if let Some(&known) = self.powers.get(&(atoms.clone(), arity)) {
            return Ok(known);
        }
        let corner = |atom| Row::from_elem(AtomId::new(atom), arity);
        let rows = if atoms.is_empty() {
            Rows::new(arity)
        } else {
            self.area(at, &corner(atoms.start), &corner(atoms.end - 1))?
        };
        let set = self.insert(rows);
        self.powers.insert((atoms, arity), set);
        Ok(set)
    }

    #[inline(never)]
    fn braced(&mut self, lexer: &mut Lexer<'t>) -> Parsed<Rows> {
        if lexer.is_at("}") {
            return Ok(Rows::new(self.arity));
        }
        let (first, mut atoms) = (lexer.offset(), Vec::new());
        self.tuple(lexer, &mut atoms)?;
        let arity = atoms.len();
        first.blame(self.universe.none(arity))?;
        if let Token::Fixed(".." | "#") = lexer.token() {
            let (at, symbol) = (lexer.offset(), lexer.take());
            self.tuple_of(lexer, arity, &mut atoms)?;
            let (low, high) = atoms.split_at(arity);
            return if symbol == "#" { self.area(at, low, high) } else { self.range(at, low, high) };
        }
        while lexer.eat(",") {
            self.tuple_of(lexer, arity, &mut atoms)?;
        }
        Budget::default().spend(first, arity, Some(atoms.len() / arity))?;
        Ok(Rows::from_unsorted(arity, &atoms))
    }

    /// The tuples from `low` to `high` in the universe's order.
    fn range(&mut self, at: Offset, low: &[AtomId], high: &[AtomId]) -> Parsed<Rows> {
        if low > high {
            return Err(at.fault("the range descends"));
        }
        let size = self.universe.size();
        let distance = low.iter().zip(high).try_fold(0usize, |distance, (low, high)| {
            Some(distance.checked_mul(size)?.checked_add(high.index())? - low.index())
        });
        self.count_up(at, low, distance.and_then(|distance| distance.checked_add(1)), |_| (0, size - 1))
    }

    /// The tuples whose every column lies between those of `low` and `high`.
    fn area(&mut self, at: Offset, low: &[AtomId], high: &[AtomId]) -> Parsed<Rows> {
        if let Some(column) = low.iter().zip(high).position(|(low, high)| low > high) {
            return Err(at.fault(format!("column {column} of the box descends")));
        }
        let mut sides = low.iter().zip(high).map(|(low, high)| high.index() - low.index() + 1);
        self.count_up(at, low, sides.try_fold(1, usize::checked_mul), |column| {
            (low[column].index(), high[column].index())
        })
    }

    /// `count` rows from `first`, as on an odometer whose wheels have these least and greatest atoms.
    fn count_up(
        &mut self,
        at: Offset,
        first: &[AtomId],
        count: Option<usize>,
        wheel: impl Fn(usize) -> (usize, usize),
    ) -> Parsed<Rows> {
        self.store.budget.spend(at, first.len(), count)?;
        let count = count.unwrap_or_default();
        let (mut rows, mut row) = (Rows::with_capacity(first.len(), count), first.to_vec());
        for _ in 0..count {
            rows.push(&row, &[]);
            for (column, atom) in row.iter_mut().enumerate().rev() {
                let (least, greatest) = wheel(column);
                if atom.index() < greatest {
                    *atom = AtomId::new(atom.index() + 1);
                    break;
                }
                *atom = AtomId::new(least);
            }
        }
        Ok(rows)
    }

    #[inline]
    fn tuple_of(&self, lexer: &mut Lexer<'t>, arity: usize, atoms: &mut Vec<AtomId>) -> Parsed<()> {
        let (at, before) = (lexer.offset(), atoms.len());
        self.tuple(lexer, atoms)?;
        expect_arity(at, "this tuple", atoms.len() - before, arity)
    }

    /// Appends the atoms of one tuple.
    #[inline]
    fn tuple(&self, lexer: &mut Lexer<'t>, atoms: &mut Vec<AtomId>) -> Parsed<()> {
        match lexer.token() {
            Token::Tuple { arity, index } => self.by_index(lexer, arity, index, atoms),
            Token::TupleRegister { .. } => {
                atoms.extend(self.tuple_registers.get(lexer.text()).ok_or_else(|| unset_register(lexer))?);
                lexer.advance();
                Ok(())
            }
            Token::Fixed("[") => loop {
                lexer.advance();
                let Token::Tuple { arity: 1, index } = lexer.token() else {
                    return Err(lexer.expected("an atom"));
                };
                self.by_index(lexer, 1, index, atoms)?;
                if !lexer.is_at(",") {
                    return lexer.expect("]");
                }
            },
            _ => Err(lexer.expected("a tuple")),
        }
    }

    /// Appends the digits of `index`, in the base that is the universe's size.
    #[inline]
    fn by_index(&self, lexer: &mut Lexer<'t>, arity: usize, mut index: u64, atoms: &mut Vec<AtomId>) -> Parsed<()> {
        let (size, start) = (self.universe.size() as u64, atoms.len());
        for _ in 1..arity {
            atoms.push(AtomId::new((index % size.max(1)) as usize));
            index /= size.max(1);
        }
        if index >= size {
            let what = if arity == 1 { "atom" } else { "tuple" };
            return Err(lexer.offset().fault(format!("there is no {what} {} in a universe of {size}", lexer.text())));
        }
        atoms.push(AtomId::new(index as usize));
        atoms[start..].reverse();
        lexer.advance();
        Ok(())
    }
}
