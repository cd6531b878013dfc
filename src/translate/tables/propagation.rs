//! Draws from the laws what they force on the cells.
//!
//! Each instance of a law watches the unknown cells whose arguments it knows, and is evaluated again
//! when one of them gets its value. So with all cells known, every instance has been found true.
//! Where one literal is left, it also removes values: `f(a, b) = g(c)` ties the options of two cells,
//! and `f(a, g(b)) = c` keeps `g(b)` to the places in the row of `a` that can hold `c`.

use smallvec::SmallVec;

use super::cells::{Cell, Cells, Conflict, Layout, Line, Place};
use super::theory::{Law, Literal, MOST_ARGUMENTS, MOST_SLOTS, MOST_VARIABLES, Slot, Theory, Value, Values};

/// A law with values for its variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Case {
    pub(super) law: u32,
    pub(super) values: [Value; MOST_VARIABLES],
}

/// Many lists, which grow at their fronts and shrink together, latest first.
struct Lists<T> {
    /// One more than the index of each list's first entry, or 0.
    fronts: Vec<u32>,
    /// Each item with its list, and that list's earlier front.
    entries: Vec<(T, u32, u32)>,
}

impl<T: Copy + PartialEq> Lists<T> {
    fn new(count: usize) -> Self {
        Self { fronts: vec![0; count], entries: Vec::new() }
    }

    #[inline]
    fn push(&mut self, list: usize, item: T) {
        let front = &mut self.fronts[list];
        self.entries.push((item, list as u32, *front));
        *front = self.entries.len() as u32;
    }

    /// The item at `cursor`, which starts as a list's front, and moves on.
    #[inline]
    fn next(&self, cursor: &mut u32) -> Option<T> {
        let (item, _, next) = self.entries[cursor.checked_sub(1)? as usize];
        *cursor = next;
        Some(item)
    }

    fn truncate(&mut self, kept: usize) {
        self.entries.drain(kept..).rev().for_each(|(_, list, front)| self.fronts[list as usize] = front);
    }
}

struct Step {
    layout: Layout,
    arguments: [u8; MOST_ARGUMENTS],
    /// The same slots, as a set.
    inputs: Values,
}

/// A law, laid out for evaluation.
pub(super) struct Program {
    variables: usize,
    steps: Vec<Step>,
    literals: SmallVec<[Literal; 2]>,
}

impl Program {
    pub(super) fn new(law: &Law, cells: &Cells) -> Self {
        let steps = law.applications.iter().map(|application| Step {
            layout: cells.layouts[application.table.0],
            arguments: std::array::from_fn(|position| {
                application.arguments.get(position).map_or(0, |&slot| slot as u8)
            }),
            inputs: application.arguments.iter().map(|&slot| slot as u8).collect(),
        });
        Self { variables: law.variables.len(), steps: steps.collect(), literals: law.literals[..].into() }
    }
}

/// What is known of the slots of one case.
struct Evaluation {
    values: [Value; MOST_SLOTS],
    cells: [Cell; MOST_SLOTS],
    unknown: Values,
    /// The unknown slots whose arguments are known.
    ready: Values,
}

/// The state to which a choice returns when it is undone.
#[derive(Clone, Copy)]
pub(super) struct Mark([usize; 4]);

pub(super) struct Propagator {
    pub(super) cells: Cells,
    propagated: usize,
    /// For each cell, the cases that wait for it.
    watchers: Lists<Case>,
    /// For each cell, the cells that equal it.
    twins: Lists<Cell>,
    /// For each [`Line::key`], the cells whose value is an argument at which the line has that value.
    pointers: Lists<Cell>,
    latest: Evaluation,
    /// Applications evaluated and options removed so far.
    pub(super) work: usize,
}

impl Propagator {
    pub(super) fn new(theory: &Theory) -> Self {
        let cells = Cells::new(theory);
        let (count, keys) = (cells.values.len(), cells.supports.len());
        let (unknown, ready) = Default::default();
        let latest = Evaluation { values: [0; MOST_SLOTS], cells: [Cell(0); MOST_SLOTS], unknown, ready };
        let (watchers, twins, pointers) = (Lists::new(count), Lists::new(count), Lists::new(keys));
        Self { cells, propagated: 0, watchers, twins, pointers, latest, work: 0 }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark([
            self.cells.trail.len(),
            self.watchers.entries.len(),
            self.twins.entries.len(),
            self.pointers.entries.len(),
        ])
    }

    /// `mark` was taken when all had been propagated.
    pub(super) fn undo(&mut self, Mark([trail, watchers, twins, pointers]): Mark) {
        self.cells.undo(trail, std::mem::replace(&mut self.propagated, trail));
        self.watchers.truncate(watchers);
        self.twins.truncate(twins);
        self.pointers.truncate(pointers);
    }

    pub(super) fn is_settled(&self) -> bool {
        self.propagated == self.cells.trail.len()
    }

    /// Follows up the oldest change that has not been.
    pub(super) fn advance(&mut self, programs: &[Program]) -> Result<(), Conflict> {
        let (cell, lost) = self.cells.trail[self.propagated];
        self.propagated += 1;
        let (index, options) = (cell.0 as usize, self.cells.options(cell));
        let value = options.single().filter(|_| self.cells.values[index] == self.cells.unknown);
        if options == Values::NONE {
            return Err(Conflict);
        }
        let Place { table, arguments } = self.cells.places[index];
        let layout = self.cells.layouts[table as usize];
        for (position, &argument) in arguments[..layout.arity].iter().enumerate() {
            let (line, elsewhere) = (Line::through(cell, &layout, position, argument), !Values::only(argument));
            for lost in lost.iter() {
                self.work += 1;
                let support = self.cells.supports[line.key(lost)] & elsewhere;
                self.cells.supports[line.key(lost)] = support;
                if layout.cover[position] && support.size() <= 1 {
                    self.cells.restrict(line.cell(support.single().ok_or(Conflict)?), Values::only(lost))?;
                }
                let mut cursor = self.pointers.fronts[line.key(lost)];
                while let Some(pointer) = self.pointers.next(&mut cursor) {
                    self.work += 1;
                    self.cells.restrict(pointer, elsewhere)?;
                }
            }
            if let Some(value) = value.filter(|_| layout.differ[position]) {
                let others = self.cells.supports[line.key(value)] & elsewhere;
                others.iter().try_for_each(|other| self.cells.restrict(line.cell(other), !options))?;
            }
        }
        let mut cursor = self.twins.fronts[index];
        while let Some(twin) = self.twins.next(&mut cursor) {
            self.work += 1;
            self.cells.restrict(twin, options)?;
        }
        if let Some(value) = value {
            self.cells.values[index] = value;
            let (mut cursor, mut previous) = (self.watchers.fronts[index], None);
            while let Some(case) = self.watchers.next(&mut cursor) {
                if previous.replace(case) != Some(case) {
                    self.visit(&programs[case.law as usize], case, Some(cell))?;
                }
            }
        }
        Ok(())
    }

    /// Evaluates `case` for the first time, or because the cell `cause` has got its value.
    #[inline]
    pub(super) fn visit(&mut self, program: &Program, case: Case, cause: Option<Cell>) -> Result<(), Conflict> {
        let changed = self.evaluate(program, case, cause);
        let (mut open, mut last) = (0, None);
        for &literal in &program.literals {
            match self.are_equal(literal.sides) {
                Some(are_equal) if are_equal == literal.are_equal => return Ok(()),
                Some(_) => {}
                None => (open, last) = (open + 1, Some(literal)),
            }
        }
        let literal = last.ok_or(Conflict)?;
        if open > 1 || !self.enforce(program, literal)? {
            for slot in (self.latest.ready & changed).iter() {
                self.watchers.push(self.latest.cells[usize::from(slot)].0 as usize, case);
            }
        }
        Ok(())
    }

    /// Fills in `latest`, and gives the slots that depend on `cause`.
    #[inline]
    fn evaluate(&mut self, program: &Program, case: Case, cause: Option<Cell>) -> Values {
        let Evaluation { values, cells, .. } = &mut self.latest;
        values[..MOST_VARIABLES].copy_from_slice(&case.values);
        let (mut unknown, mut ready) = (Values::NONE, Values::NONE);
        let mut changed = if cause.is_some() { Values::NONE } else { !Values::NONE };
        for (step, slot) in program.steps.iter().zip(program.variables..) {
            let cell = step.layout.cell(step.arguments.map(|argument| values[usize::from(argument) % MOST_SLOTS]));
            let value = self.cells.values[cell.0 as usize];
            (values[slot % MOST_SLOTS], cells[slot % MOST_SLOTS]) = (value, cell);
            let is_unknown = value == self.cells.unknown;
            ready = ready.with(slot as u8, is_unknown & (unknown & step.inputs == Values::NONE));
            unknown = unknown.with(slot as u8, is_unknown);
            changed = changed.with(slot as u8, (Some(cell) == cause) | (changed & step.inputs != Values::NONE));
        }
        (self.latest.unknown, self.latest.ready) = (unknown, ready);
        self.work += program.steps.len() + 1;
        changed
    }

    #[inline]
    fn are_equal(&self, sides: [Slot; 2]) -> Option<bool> {
        let Evaluation { values, cells, unknown, ready } = &self.latest;
        let [left, right] = sides.map(|slot| match slot as u8 {
            known if !unknown.has(known) => Values::only(values[slot]),
            waiting if ready.has(waiting) => self.cells.options(cells[slot]),
            _ => !Values::NONE,
        });
        match left & right {
            _ if sides[0] == sides[1] => Some(true),
            Values::NONE => Some(false),
            _ => (left | right).single().map(|_| true),
        }
    }

    /// Removes the values that would make `literal` false, and says whether it must then hold.
    #[inline]
    fn enforce(&mut self, program: &Program, Literal { sides, are_equal }: Literal) -> Result<bool, Conflict> {
        let Evaluation { values, cells, unknown, ready } = &self.latest;
        let [other, open] = if unknown.has(sides[1] as u8) { sides } else { [sides[1], sides[0]] };
        match (unknown.has(other as u8), ready.has(open as u8)) {
            (false, true) => {
                let value = Values::only(values[other]);
                self.cells.restrict(cells[open], if are_equal { value } else { !value }).map(|()| true)
            }
            (true, true) if are_equal && ready.has(other as u8) => {
                for [cell, twin] in [[cells[open], cells[other]], [cells[other], cells[open]]] {
                    self.cells.restrict(twin, self.cells.options(cell))?;
                    self.twins.push(cell.0 as usize, twin);
                }
                Ok(true)
            }
            (false, false) if are_equal => {
                let Step { layout, arguments, .. } = &program.steps[open - program.variables];
                let mut waiting = (0..layout.arity).filter(|&position| unknown.has(arguments[position]));
                if let (Some(position), None) = (waiting.next(), waiting.next())
                    && ready.has(arguments[position])
                {
                    let key = Line::through(cells[open], layout, position, self.cells.unknown).key(values[other]);
                    let pointer = cells[usize::from(arguments[position])];
                    self.cells.restrict(pointer, self.cells.supports[key])?;
                    self.pointers.push(key, pointer);
                }
                Ok(false)
            }
            _ => Ok(false),
        }
    }
}
