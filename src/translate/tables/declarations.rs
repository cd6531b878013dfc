//! Finds which relations are total functions, and makes a table of each relation.

use smallvec::SmallVec;

use super::theory::{MOST_ARGUMENTS, Table, Value, Values, count_tuples, tuples};
use crate::control::hash::HashMap;
use crate::logic::bounds::{AtomId, Bounds, Row, Rows};
use crate::logic::syntax::Multiplicity;
use crate::translate::lower::{Arena, Kind, Ref, RelationId, VarId};

/// Cells of one table, which is laid out for the whole universe.
const LARGEST_TABLE: usize = 1 << 17;

pub(super) type Domains = SmallVec<[Values; MOST_ARGUMENTS]>;

pub(super) struct Declarations<'a> {
    pub(super) arena: &'a Arena,
    pub(super) bounds: &'a Bounds,
    /// The arguments for which a relation has at most one value, and those for which it has some.
    lone: HashMap<RelationId, Domains>,
    some: HashMap<RelationId, Domains>,
    /// The atoms that each column is confined to.
    types: HashMap<RelationId, Domains>,
}

pub(super) fn values_of(atoms: impl IntoIterator<Item = AtomId>) -> Values {
    atoms.into_iter().map(|atom| atom.index() as Value).collect()
}

pub(super) fn row_of(values: impl IntoIterator<Item = Value>) -> Row {
    values.into_iter().map(|value| AtomId::new(value.into())).collect()
}

impl<'a> Declarations<'a> {
    pub(super) fn new(arena: &'a Arena, bounds: &'a Bounds) -> Self {
        Self { arena, bounds, lone: HashMap::default(), some: HashMap::default(), types: HashMap::default() }
    }

    /// Takes note of what `fact` declares, and says whether the tables then make it true.
    pub(super) fn absorb(&mut self, fact: Ref) -> bool {
        self.note_multiplicities(fact, &mut Vec::new());
        let Some((relation, columns)) = self.typing(fact) else { return false };
        let known = self.types.entry(relation).or_insert_with(|| columns.clone());
        known.iter_mut().zip(columns).for_each(|(known, column)| *known = *known & column);
        true
    }

    pub(super) fn has_function(&self) -> bool {
        self.lone.iter().any(|(relation, domains)| !domains.is_empty() && self.some.get(relation) == Some(domains))
    }

    /// `fact` as `relation in a -> b`, for known sets that admit the lower bound.
    fn typing(&self, fact: Ref) -> Option<(RelationId, Domains)> {
        let [part, whole] = self.arena.operands_of(fact, Kind::Subset)?;
        let Kind::Relation(relation) = self.arena[part].kind else { return None };
        let columns: Domains =
            self.arena.columns_of_product(whole)?.into_iter().map(|set| self.known_set(set)).collect::<Option<_>>()?;
        let mut required = self.bounds.relations[relation.0].lower.rows().iter();
        required.all(|row| fits(row, &columns)).then_some((relation, columns))
    }

    fn note_multiplicities(&mut self, formula: Ref, scope: &mut Vec<(VarId, Values)>) -> Option<()> {
        let node = &self.arena[formula];
        match (node.kind, formula.is_negated()) {
            (Kind::And, false) => {
                for &conjunct in &node.operands {
                    self.note_multiplicities(conjunct, scope);
                }
            }
            (Kind::ForAll(variable, Multiplicity::One), false) => {
                scope.push((variable, self.known_set(node.operands[0]).filter(|&set| set != Values::NONE)?));
                self.note_multiplicities(node.operands[1], scope);
                scope.pop();
            }
            (Kind::Lone, false) | (Kind::No, true) => {
                let (relation, arguments) = self.arena.application(node.operands[0])?.of_function()?;
                let domain = |(position, argument): (usize, &Ref)| {
                    let kind = (!arguments[..position].contains(argument)).then(|| self.arena[*argument].kind)?;
                    scope.iter().rfind(|entry| Kind::Variable(entry.0) == kind).map(|entry| entry.1)
                };
                let domains = arguments.iter().enumerate().map(domain).collect::<Option<_>>()?;
                if node.kind == Kind::Lone { &mut self.lone } else { &mut self.some }
                    .entry(relation)
                    .or_insert(domains);
            }
            _ => {}
        }
        Some(())
    }

    /// The atoms of a set that is the same in every instance.
    pub(super) fn known_set(&self, set: Ref) -> Option<Values> {
        let node = Some(&self.arena[set]).filter(|node| node.arity == 1)?;
        let mut parts = node.operands.iter().map(|&part| self.known_set(part));
        match node.kind {
            Kind::Union => parts.try_fold(Values::NONE, |all, part| Some(all | part?)),
            Kind::Intersection => Some(parts.next()?? & parts.next()??),
            Kind::Difference => Some(parts.next()?? & !parts.next()??),
            _ => self.arena.known_atoms(set, self.bounds).map(|atoms| values_of(atoms.iter().copied())),
        }
    }

    /// A function if `relation` is known to be one, and otherwise a predicate.
    pub(super) fn table(&self, relation: RelationId) -> Option<Table> {
        let bound = &self.bounds.relations[relation.0];
        let (lower, upper) = (bound.lower.rows(), bound.upper.rows());
        let upper = self.types.get(&relation).map_or(upper.clone(), |columns| upper.filter(|row| fits(row, columns)));
        let declared = self.lone.get(&relation).filter(|&domains| self.some.get(&relation) == Some(domains));
        if let Some(domains) = declared.cloned().or_else(|| bound.is_exact().then(|| domains_of_function(lower))?) {
            let values = |rows: &Rows, arguments: &[Value]| -> Values {
                self.atoms()
                    .iter()
                    .filter(|&value| rows.contains(&row_of(arguments.iter().copied().chain([value]))))
                    .collect()
            };
            return self.tabulate(Some(relation), false, domains, |arguments| match values(lower, arguments) {
                Values::NONE => values(&upper, arguments),
                required => required.single().map_or(Values::NONE, Values::only),
            });
        }
        self.tabulate(Some(relation), true, Domains::from_elem(self.atoms(), upper.arity()), |arguments| {
            let row = row_of(arguments.iter().copied());
            (lower.contains(&row).into()..=upper.contains(&row).into()).collect()
        })
    }

    pub(super) fn atoms(&self) -> Values {
        values_of(self.bounds.universe().ids())
    }

    /// A table with these options for each tuple of arguments, unless it would be too large.
    pub(super) fn tabulate(
        &self,
        relation: Option<RelationId>,
        is_predicate: bool,
        domains: Domains,
        options: impl Fn(&[Value]) -> Values,
    ) -> Option<Table> {
        if domains.len() > MOST_ARGUMENTS || (self.atoms().size() + 1).pow(domains.len() as u32) > LARGEST_TABLE {
            return None;
        }
        let options: Vec<Values> = tuples(&domains).map(|arguments| options(&arguments)).collect();
        let range = options.iter().fold(Values::NONE, |all, &more| all | more);
        Some(Table { relation, is_predicate, domains, options, range })
    }
}

fn fits(row: &[AtomId], columns: &[Values]) -> bool {
    row.iter().zip(columns).all(|(atom, column)| column.has(atom.index() as Value))
}

/// The domains on whose product `rows` is a total function, if there are such.
fn domains_of_function(rows: &Rows) -> Option<Domains> {
    let last = rows.arity() - 1;
    let domains: Domains = (0..last).map(|column| values_of(rows.iter().map(|row| row[column]))).collect();
    let is_single_valued = rows.iter().zip(rows.iter().skip(1)).all(|(row, next)| row[..last] != next[..last]);
    (is_single_valued && count_tuples(&domains) == rows.len()).then_some(domains)
}
