//! Chooses values for cells, and takes them back. It learns nothing else from a conflict.
//!
//! Symmetry is broken by the least number heuristic. Permuting the atoms of a class that no choice
//! in force names maps the solutions that extend those choices to each other. So when a value is
//! refuted for a cell, so is each image of the two. Nothing but refuted values is ever removed, so
//! this needs no lexicographic order. It does need a scope in which no symmetry has been broken.

use super::cells::{Cell, Cells, Conflict, Place};
use super::declarations::{row_of, values_of};
use super::propagation::{Case, Mark, Program, Propagator};
use super::reading::read;
use super::theory::{MOST_VARIABLES, Theory, Tuple, Value, Values, count_tuples, tuples};
use crate::control::{Account, Charge, Interrupted, Pulse};
use crate::logic::bounds::{Bound, Rows, TupleSet};
use crate::translate::lower::{Arena, Ref};
use crate::translate::scope::Scope;

/// What a cell, each of its options, and an application in one case of a law are taken to cost in bytes.
const CELL_BYTES: usize = 160;
const OPTION_BYTES: usize = 32;
const APPLICATION_BYTES: usize = 40;
/// Applications in all cases of all laws.
const MOST_APPLICATIONS: usize = 1 << 25;

/// How far the search has come.
pub(crate) enum Filling {
    Found,
    Impossible,
    Undecided,
}

struct Choice {
    cell: Cell,
    value: Value,
    before: Mark,
    /// The atoms that were named before it.
    named: Values,
}

pub(crate) struct TableSearch {
    theory: Theory,
    programs: Vec<Program>,
    propagator: Propagator,
    /// The cells to fill, each with its arguments, by their greatest argument.
    agenda: Vec<(Cell, Values)>,
    /// For each atom, its class.
    classes: Vec<Values>,
    /// The atoms of the choices in force, and those alone in their classes.
    named: Values,
    choices: Vec<Choice>,
    has_started: bool,
    _charge: Charge,
}

impl TableSearch {
    /// A search among `facts`, if some are laws that nest functions, and it fits the account.
    pub(crate) fn new(
        arena: &Arena,
        facts: &[Ref],
        Scope { bounds, partition, .. }: &Scope,
        account: &Account,
    ) -> Option<Self> {
        let theory = read(arena, facts, bounds)?;
        let sizes =
            theory.laws.iter().map(|law| count_tuples(&law.variables).saturating_mul(law.applications.len() + 1));
        let applications = sizes.fold(0, usize::saturating_add);
        if applications > MOST_APPLICATIONS || theory.cost_of_nesting() == 0 {
            return None;
        }
        let mut charge = account.open();
        let cells = Cells::count(&theory).saturating_mul(CELL_BYTES + theory.atoms * OPTION_BYTES);
        charge.set(cells.saturating_add(applications * APPLICATION_BYTES)).ok()?;

        let (propagator, mut agenda) = (Propagator::new(&theory), Vec::new());
        for (table, layout) in theory.tables.iter().zip(&propagator.cells.layouts) {
            agenda.extend(
                tuples(&table.domains).map(|tuple| (layout.cell(tuple.iter().copied()), Values::from_iter(tuple))),
            );
        }
        agenda.sort_by_key(|(_, arguments)| arguments.iter().last());
        let class = |atom| values_of(partition.members(partition.class_of(atom)).iter().copied());
        let classes: Vec<Values> = bounds.universe().ids().map(class).collect();
        Some(Self {
            programs: theory.laws.iter().map(|law| Program::new(law, &propagator.cells)).collect(),
            named: classes.iter().filter_map(|class| class.single()).collect(),
            theory,
            propagator,
            agenda,
            classes,
            choices: Vec::new(),
            has_started: false,
            _charge: charge,
        })
    }

    /// About how many clauses the nesting in the laws would take.
    pub(crate) fn saving(&self) -> usize {
        self.theory.cost_of_nesting()
    }

    /// Whether no fact was left out.
    pub(crate) fn is_complete(&self) -> bool {
        self.theory.is_complete
    }

    /// Searches on for about `work` more look-ups of a cell. Only an undecided search may be run again.
    pub(crate) fn run(&mut self, work: usize, pulse: &mut Pulse) -> Result<Filling, Interrupted> {
        let mut state = if std::mem::replace(&mut self.has_started, true) { Ok(()) } else { self.start(pulse)? };
        let end = self.propagator.work.saturating_add(work);
        loop {
            let before = self.propagator.work;
            state = match state {
                Ok(()) if before >= end => return Ok(Filling::Undecided),
                Ok(()) if !self.propagator.is_settled() => self.propagator.advance(&self.programs),
                Ok(()) => match self.most_constrained() {
                    Some(cell) => self.choose(cell),
                    None => return Ok(Filling::Found),
                },
                Err(Conflict) => match self.choices.pop() {
                    Some(choice) => self.refute(choice),
                    None => return Ok(Filling::Impossible),
                },
            };
            pulse.beat(1 + (self.propagator.work - before) / 16)?;
        }
    }

    /// Fixes the relations of `scope` to the solution that was found.
    pub(crate) fn impose(&self, scope: &mut Scope) {
        let (cells, universe) = (&self.propagator.cells, scope.bounds.universe().clone());
        for (table, layout) in self.theory.tables.iter().zip(&cells.layouts) {
            let Some(relation) = table.relation else { continue };
            let filled = tuples(&table.domains)
                .map(|tuple| layout.cell(tuple))
                .map(|cell| (cell, cells.values[cell.0 as usize]));
            let present = filled.filter(|&(_, value)| !table.is_predicate || value == 1);
            let Bound { lower, upper } = &mut scope.bounds.relations[relation.0];
            let rows =
                Rows::from_sorted(lower.arity(), present.map(|(cell, value)| row_of(self.atoms_of(cell, value))));
            *lower = TupleSet::new(&universe, lower.rows().combine(&rows, |old, new| old || new));
            *upper = lower.clone();
        }
        scope.partition.isolate(universe.ids());
    }

    /// Visits every case of every law. Laws with few cases go first, as what they force shortens the others.
    fn start(&mut self, pulse: &mut Pulse) -> Result<Result<(), Conflict>, Interrupted> {
        let mut laws = Vec::from_iter(self.theory.laws.iter().enumerate());
        laws.sort_by_key(|(_, law)| count_tuples(&law.variables));
        for (index, law) in laws {
            for tuple in tuples(&law.variables) {
                pulse.beat(law.applications.len() + 1)?;
                let mut case = Case { law: index as u32, values: [0; MOST_VARIABLES] };
                case.values[..tuple.len()].copy_from_slice(&tuple);
                if self.propagator.visit(&self.programs[index], case, None).is_err() {
                    return Ok(Err(Conflict));
                }
            }
        }
        Ok(Ok(()))
    }

    /// The unknown cell that names the fewest new atoms, and then has the fewest options up to symmetry.
    fn most_constrained(&mut self) -> Option<Cell> {
        self.propagator.work += self.agenda.len() / 4;
        let cells = &self.propagator.cells;
        let open = self.agenda.iter().filter(|(cell, _)| cells.values[cell.0 as usize] == cells.unknown);
        let rank = |&&(cell, arguments): &&(Cell, Values)| {
            let (options, named) = (cells.options(cell), self.named | arguments);
            ((arguments & !self.named).size(), (options & named).size() + usize::from(!options.is_within(named)))
        };
        open.min_by_key(rank).map(|&(cell, _)| cell)
    }

    /// A new atom goes first: tables that stay among the old ones close up early, and seldom extend.
    fn choose(&mut self, cell: Cell) -> Result<(), Conflict> {
        let options = self.propagator.cells.options(cell);
        let value = (options & !self.named).iter().chain(options.iter()).next().ok_or(Conflict)?;
        self.choices.push(Choice { cell, value, before: self.propagator.mark(), named: self.named });
        self.named = self.named | self.atoms_of(cell, value).into_iter().collect();
        self.propagator.cells.restrict(cell, Values::only(value))
    }

    /// Undoes a choice, and rules it out with all its images.
    fn refute(&mut self, Choice { cell, value, before, named }: Choice) -> Result<(), Conflict> {
        self.propagator.undo(before);
        self.named = named;
        let atoms = self.atoms_of(cell, value);
        let moved: Tuple = (Values::from_iter(atoms.iter().copied()) & !named).iter().collect();
        let targets = Vec::from_iter(moved.iter().map(|&atom| self.classes[usize::from(atom)] & !named));
        let cells = &mut self.propagator.cells;
        let layout = cells.layouts[cells.places[cell.0 as usize].table as usize];
        self.propagator.work += count_tuples(&targets);
        for images in tuples(&targets).filter(|images| Values::from_iter(images.iter().copied()).size() == images.len())
        {
            let image =
                |atom: &Value| moved.iter().position(|other| other == atom).map_or(*atom, |index| images[index]);
            let value = atoms.get(layout.arity).map_or(value, image);
            cells.restrict(layout.cell(atoms[..layout.arity].iter().map(image)), !Values::only(value))?;
        }
        Ok(())
    }

    /// The arguments of `cell`, and then `value` unless it is a truth value.
    fn atoms_of(&self, cell: Cell, value: Value) -> Tuple {
        let Place { table, arguments } = self.propagator.cells.places[cell.0 as usize];
        let table = &self.theory.tables[table as usize];
        arguments[..table.domains.len()].iter().copied().chain((!table.is_predicate).then_some(value)).collect()
    }
}
