//! The values that each cell of each table may still take, with a trail to undo changes.
//!
//! A table is laid out with one more value than there are atoms, which stands for "unknown". A cell
//! with an unknown argument is itself unknown for ever, so evaluating a term takes no branch.

use super::injectivity::injective_arguments;
use super::theory::{MOST_ARGUMENTS, TableId, Theory, Value, Values, tuples};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cell(pub(super) u32);

/// No solution extends the current choices.
pub(super) struct Conflict;

/// Where a table's cells are.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub(super) start: u32,
    pub(super) arity: usize,
    /// Zero past the arity.
    strides: [u32; MOST_ARGUMENTS],
    /// For each argument, whether the cells along it all differ, and whether they take every value.
    pub(super) differ: [bool; MOST_ARGUMENTS],
    pub(super) cover: [bool; MOST_ARGUMENTS],
}

impl Layout {
    #[inline]
    pub(super) fn cell(&self, arguments: impl IntoIterator<Item = Value>) -> Cell {
        Cell(
            arguments
                .into_iter()
                .zip(self.strides)
                .fold(self.start, |cell, (value, stride)| cell + u32::from(value) * stride),
        )
    }
}

/// The cells that differ only in one argument.
#[derive(Clone, Copy)]
pub(super) struct Line {
    first: u32,
    stride: u32,
    position: usize,
}

impl Line {
    /// The line through `cell`, whose argument at `position` is `value`.
    #[inline]
    pub(super) fn through(cell: Cell, layout: &Layout, position: usize, value: Value) -> Self {
        let stride = layout.strides[position];
        Self { first: cell.0 - u32::from(value) * stride, stride, position }
    }

    #[inline]
    pub(super) fn cell(self, argument: Value) -> Cell {
        Cell(self.first + u32::from(argument) * self.stride)
    }

    /// A number for this line together with a value.
    #[inline]
    pub(super) fn key(self, value: Value) -> usize {
        self.cell(value).0 as usize * MOST_ARGUMENTS + self.position
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) table: u32,
    pub(super) arguments: [Value; MOST_ARGUMENTS],
}

pub(super) struct Cells {
    pub(super) unknown: Value,
    pub(super) layouts: Vec<Layout>,
    pub(super) places: Vec<Place>,
    pub(super) options: Vec<Values>,
    /// A cell gets its value when propagation comes to its last change.
    pub(super) values: Vec<Value>,
    /// For each [`Line::key`], the arguments at which the value may stand. It lags as `values` does.
    pub(super) supports: Vec<Values>,
    /// Each cell that lost options, with those options.
    pub(super) trail: Vec<(Cell, Values)>,
}

impl Cells {
    pub(super) fn count(theory: &Theory) -> usize {
        theory.tables.iter().map(|table| (theory.atoms + 1).pow(table.domains.len() as u32)).sum()
    }

    pub(super) fn new(theory: &Theory) -> Self {
        let (count, unknown) = (Self::count(theory), theory.atoms as Value);
        let mut cells = Self {
            unknown,
            layouts: Vec::new(),
            places: vec![Place::default(); count],
            options: vec![Values::NONE; count],
            values: vec![unknown; count],
            supports: vec![Values::NONE; count * MOST_ARGUMENTS],
            trail: Vec::new(),
        };
        let mut start = 0;
        for (index, table) in theory.tables.iter().enumerate() {
            let (mut layout, mut size) = (Layout { start, arity: table.domains.len(), ..Layout::default() }, 1);
            for stride in layout.strides[..layout.arity].iter_mut().rev() {
                (*stride, size) = (size, size * (u32::from(unknown) + 1));
            }
            start += size;
            cells.layouts.push(layout);
            for (arguments, &options) in tuples(&table.domains).zip(&table.options) {
                let cell = layout.cell(arguments.iter().copied());
                let place = &mut cells.places[cell.0 as usize];
                place.table = index as u32;
                place.arguments[..layout.arity].copy_from_slice(&arguments);
                cells.restore(cell, options);
                cells.trail.extend((options.size() <= 1).then_some((cell, Values::NONE)));
            }
        }
        for (TableId(index), position) in injective_arguments(theory) {
            let (layout, table) = (&mut cells.layouts[index], &theory.tables[index]);
            layout.differ[position] = true;
            layout.cover[position] = table.range.size() <= table.domains[position].size();
        }
        cells
    }

    #[inline]
    pub(super) fn options(&self, cell: Cell) -> Values {
        self.options[cell.0 as usize]
    }

    #[inline]
    pub(super) fn restrict(&mut self, cell: Cell, allowed: Values) -> Result<(), Conflict> {
        let options = &mut self.options[cell.0 as usize];
        let (kept, lost) = (*options & allowed, *options & !allowed);
        if kept == Values::NONE {
            return Err(Conflict);
        }
        if lost != Values::NONE {
            *options = kept;
            self.trail.push((cell, lost));
        }
        Ok(())
    }

    /// Undoes all but the first `kept` changes. Supports have followed only the first `propagated`.
    pub(super) fn undo(&mut self, kept: usize, propagated: usize) {
        for (cell, lost) in self.trail.drain(propagated..) {
            self.options[cell.0 as usize] = self.options[cell.0 as usize] | lost;
            self.values[cell.0 as usize] = self.unknown;
        }
        while let Some((cell, lost)) = (self.trail.len() > kept).then(|| self.trail.pop()).flatten() {
            self.values[cell.0 as usize] = self.unknown;
            self.restore(cell, lost);
        }
    }

    #[inline]
    fn restore(&mut self, cell: Cell, options: Values) {
        self.options[cell.0 as usize] = self.options(cell) | options;
        let Place { table, arguments } = self.places[cell.0 as usize];
        let layout = &self.layouts[table as usize];
        for (position, &argument) in arguments[..layout.arity].iter().enumerate() {
            let line = Line::through(cell, layout, position, argument);
            for value in options.iter() {
                let support = &mut self.supports[line.key(value)];
                *support = *support | Values::only(argument);
            }
        }
    }
}
