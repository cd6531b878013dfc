//! Reads as laws the facts that are such.
//!
//! An expression is read as a term only if it has one atom in every instance: a variable, or a
//! function whose arguments stay in its domains. An existential becomes a new function of the
//! variables around it. The laws so have a solution exactly when their facts have an instance.

use smallvec::{SmallVec, smallvec};

use super::declarations::{Declarations, Domains};
use super::theory::{
    Apply, Law, Literal, MOST_ATOMS, MOST_SLOTS, MOST_VARIABLES, Slot, Table, TableId, Theory, Values,
};
use crate::control::hash::{HashMap, IndexSet};
use crate::logic::bounds::Bounds;
use crate::logic::syntax::Multiplicity;
use crate::translate::lower::{Arena, Kind, Ref, RelationId, VarId};

/// Limits on a fact, which is walked as a tree and on the stack.
const LARGEST_FACT: u32 = 1 << 13;
const HIGHEST_FACT: u32 = 64;
/// The laws that one disjunction may be multiplied out to, and the laws in all.
const MOST_PRODUCTS: usize = 64;
const MOST_LAWS: usize = 1 << 12;
/// No table is added past this many cells.
const MOST_CELLS: usize = 1 << 17;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TermId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    /// Each universal has one of its own, with this domain.
    Variable(usize, Values),
    Apply(TableId, SmallVec<[TermId; 4]>),
}

/// Two terms, and whether they are equal.
type Equation = ([TermId; 2], bool);
/// A conjunction of disjunctions.
type Clauses = Vec<Vec<Equation>>;

struct Reader<'a> {
    declarations: Declarations<'a>,
    arena: &'a Arena,
    tables: Vec<Table>,
    relations: HashMap<RelationId, Option<TableId>>,
    /// The tables of constants, by their value and whether it is a truth value.
    constants: HashMap<(Values, bool), TableId>,
    terms: IndexSet<Term>,
    scope: Vec<(VarId, TermId)>,
    /// The cells of all tables so far.
    cells: usize,
}

pub(super) fn read(arena: &Arena, facts: &[Ref], bounds: &Bounds) -> Option<Theory> {
    let atoms = bounds.universe().size();
    if !(2..=MOST_ATOMS).contains(&atoms) || facts.len() > MOST_LAWS {
        return None;
    }
    let is_small = |fact: Ref| arena[fact].size <= LARGEST_FACT && arena[fact].height <= HIGHEST_FACT;
    let mut declarations = Declarations::new(arena, bounds);
    let facts: Vec<Ref> =
        facts.iter().copied().filter(|&fact| !(is_small(fact) && declarations.absorb(fact))).collect();
    if !declarations.has_function() {
        return None;
    }
    let (tables, relations, constants, terms, scope) = Default::default();
    let mut reader = Reader { declarations, arena, tables, relations, constants, terms, scope, cells: 0 };
    let (mut laws, mut is_complete) = (Vec::new(), true);
    for fact in facts {
        let clauses = (is_small(fact) && laws.len() < MOST_LAWS).then(|| reader.clauses(fact)).flatten();
        let more =
            clauses.and_then(|clauses| clauses.iter().map(|clause| reader.law(clause)).collect::<Option<Vec<_>>>());
        is_complete &= more.is_some();
        laws.extend(more.into_iter().flatten());
    }
    Some(Theory { atoms, tables: reader.tables, laws, is_complete })
}

/// An equivalence of no more levels than this is read.
const HIGHEST_DOUBLED: u32 = 12;

impl Reader<'_> {
    fn clauses(&mut self, formula: Ref) -> Option<Clauses> {
        let (node, negated) = (&self.arena[formula], formula.is_negated());
        let operands = node.operands.iter().map(|operand| operand.negated_if(negated));
        match node.kind {
            Kind::And if negated => self.any(operands),
            Kind::And => Some(operands.map(|part| self.clauses(part)).collect::<Option<Vec<_>>>()?.concat()),
            // Each side is read twice, which must not multiply far.
            Kind::Iff if node.size <= MOST_SLOTS as u32 && node.height <= HIGHEST_DOUBLED => {
                let (left, right) = (node.operands[0], node.operands[1].negated_if(negated));
                Some([self.any([!left, right])?, self.any([left, !right])?].concat())
            }
            Kind::ForAll(variable, Multiplicity::One) => {
                let domain = self.declarations.known_set(node.operands[0]).filter(|&set| set != Values::NONE)?;
                let term =
                    if negated { self.witness(domain)? } else { self.intern(Term::Variable(self.terms.len(), domain)) };
                self.scope.push((variable, term));
                let clauses = self.clauses(node.operands[1].negated_if(negated));
                self.scope.pop();
                clauses
            }
            _ => self.atomic(formula),
        }
    }

    fn any(&mut self, disjuncts: impl IntoIterator<Item = Ref>) -> Option<Clauses> {
        disjuncts.into_iter().try_fold(vec![Vec::new()], |so_far: Clauses, disjunct| {
            let more = self.clauses(disjunct).filter(|more| more.len() * so_far.len() <= MOST_PRODUCTS)?;
            Some(so_far.iter().flat_map(|a| more.iter().map(move |b| [&a[..], b].concat())).collect())
        })
    }

    fn atomic(&mut self, formula: Ref) -> Option<Clauses> {
        let (node, holds) = (&self.arena[formula], !formula.is_negated());
        let constant = |is_true: bool| if is_true { Vec::new() } else { vec![Vec::new()] };
        let comparison = match (node.kind, &node.operands[..]) {
            (Kind::Lone | Kind::No, &[set]) if self.term(set).is_some() => {
                return Some(constant(holds == (node.kind == Kind::Lone)));
            }
            (Kind::Equal, &[left, right]) => self.term(left).zip(self.term(right)).map(|sides| (sides.into(), holds)),
            (Kind::Subset, &[part, whole]) => self.inside(part, whole, holds),
            (Kind::No, &[common]) => {
                let [a, b] = self.arena.operands_of(common, Kind::Intersection)?;
                self.inside(a, b, !holds).or_else(|| self.inside(b, a, !holds))
            }
            _ => None,
        };
        let equation = comparison.or_else(|| {
            self.arena.memberships(formula).find_map(|membership| {
                let table = self.table(membership.relation)?;
                let mut terms =
                    membership.arguments.iter().map(|&set| self.term(set)).collect::<Option<SmallVec<_>>>()?;
                if self.tables[table.0].is_predicate {
                    return Some(([self.apply(table, terms)?, self.truth(!membership.is_denied)?], true));
                }
                Some(([terms.pop()?, self.apply(table, terms)?], !membership.is_denied))
            })
        })?;
        Some(vec![vec![equation]])
    }

    /// Whether a term is in a term or in a known set.
    fn inside(&mut self, part: Ref, whole: Ref, holds: bool) -> Option<Equation> {
        let part = self.term(part)?;
        if let Some(whole) = self.term(whole) {
            return Some(([part, whole], holds));
        }
        let (set, domains) = (self.declarations.known_set(whole)?, smallvec![self.range(part)]);
        if self.range(part).is_within(set) {
            return Some(([part, part], holds));
        }
        let has = |atom: &[_]| Values::only(set.has(atom[0]).into());
        let table = self.add(|declarations| declarations.tabulate(None, true, domains, has))?;
        Some(([self.apply(table, smallvec![part])?, self.truth(holds)?], true))
    }

    fn term(&mut self, expr: Ref) -> Option<TermId> {
        if let Kind::Variable(variable) = self.arena[expr].kind {
            return self.scope.iter().rfind(|entry| entry.0 == variable).map(|entry| entry.1);
        }
        if let Some(set) = self.declarations.known_set(expr) {
            return set.single().and_then(|_| self.constant(set, false));
        }
        let (relation, arguments) = self.arena.application(expr)?.of_function()?;
        let table = self.table(relation).filter(|table| !self.tables[table.0].is_predicate)?;
        let arguments = arguments.iter().map(|&argument| self.term(argument)).collect::<Option<_>>()?;
        self.apply(table, arguments)
    }

    fn witness(&mut self, range: Values) -> Option<TermId> {
        let scope = self.scope.iter().map(|entry| entry.1);
        let variables: SmallVec<_> = scope.filter(|term| matches!(self.terms[term.0], Term::Variable(..))).collect();
        let domains: Domains = variables.iter().map(|&variable| self.range(variable)).collect();
        let table = self.add(|declarations| declarations.tabulate(None, false, domains, |_| range))?;
        self.apply(table, variables)
    }

    fn truth(&mut self, holds: bool) -> Option<TermId> {
        self.constant(Values::only(holds.into()), true)
    }

    fn constant(&mut self, value: Values, is_truth: bool) -> Option<TermId> {
        if !self.constants.contains_key(&(value, is_truth)) {
            let table = self.add(|declarations| declarations.tabulate(None, is_truth, Domains::new(), |_| value))?;
            self.constants.insert((value, is_truth), table);
        }
        self.apply(self.constants[&(value, is_truth)], SmallVec::new())
    }

    fn table(&mut self, relation: RelationId) -> Option<TableId> {
        if !self.relations.contains_key(&relation) {
            let table = self.add(|declarations| declarations.table(relation));
            self.relations.insert(relation, table);
        }
        self.relations[&relation]
    }

    fn add(&mut self, make: impl FnOnce(&Declarations) -> Option<Table>) -> Option<TableId> {
        let table = (self.cells < MOST_CELLS).then(|| make(&self.declarations))??;
        self.cells += table.options.len();
        self.tables.push(table);
        Some(TableId(self.tables.len() - 1))
    }

    fn apply(&mut self, table: TableId, arguments: SmallVec<[TermId; 4]>) -> Option<TermId> {
        let mut domains = arguments.iter().zip(&self.tables[table.0].domains);
        domains
            .all(|(&term, &domain)| self.range(term).is_within(domain))
            .then(|| self.intern(Term::Apply(table, arguments)))
    }

    fn intern(&mut self, term: Term) -> TermId {
        TermId(self.terms.insert_full(term).0)
    }

    fn range(&self, term: TermId) -> Values {
        match self.terms[term.0] {
            Term::Variable(_, domain) => domain,
            Term::Apply(table, _) => self.tables[table.0].range,
        }
    }

    fn law(&self, clause: &[Equation]) -> Option<Law> {
        let (mut used, mut pending) = (Vec::new(), Vec::from_iter(clause.iter().flat_map(|equation| equation.0)));
        while let Some(term) = pending.pop() {
            if !used.contains(&term) {
                used.push(Some(term).filter(|_| used.len() < MOST_SLOTS)?);
                if let Term::Apply(_, arguments) = &self.terms[term.0] {
                    pending.extend(arguments);
                }
            }
        }
        used.sort_by_key(|term| (matches!(self.terms[term.0], Term::Apply(..)), term.0));
        let slot = |term: &TermId| -> Slot { used.iter().take_while(|&other| other != term).count() };
        let mut law = Law::default();
        for term in &used {
            match &self.terms[term.0] {
                Term::Variable(_, domain) => law.variables.push(*domain),
                Term::Apply(table, arguments) => {
                    law.applications.push(Apply { table: *table, arguments: arguments.iter().map(slot).collect() });
                }
            }
        }
        law.literals.extend(
            clause
                .iter()
                .map(|(sides, are_equal)| Literal { sides: sides.each_ref().map(slot), are_equal: *are_equal }),
        );
        (law.variables.len() <= MOST_VARIABLES).then_some(law)
    }
}
