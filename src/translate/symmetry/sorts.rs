//! Infers sorts: the columns whose atoms the formulas can compare with each other.
//!
//! Every operator commutes with permuting each sort in a way of its own, as it matches atoms only
//! within a sort. The bounds do too, if each permutation keeps to the classes of the partition: the
//! columns of a bound that is not a product are given one sort. So types that share their atoms
//! have separate symmetries. These keep a verdict, but do not lead to isomorphic instances.

use smallvec::{SmallVec, smallvec};

use crate::control::hash::HashMap;
use crate::control::stack::descend;
use crate::logic::bounds::{Bounds, Rows};
use crate::translate::lower::{Arena, Kind, Ref, RelationId, VarId};

/// Visits for each node, after which all columns get one sort.
const MOST_VISITS: usize = 16;
/// A smaller open node is visited again faster than it is looked up.
const LEAST_REMEMBERED: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SortId(u32);

type Binders = SmallVec<[Option<Ref>; 4]>;
type Columns = SmallVec<[SortId; 4]>;

/// By default all columns have one sort.
#[derive(Default)]
pub(crate) struct Sorts {
    /// A forest in which each sort is a tree.
    parents: Vec<SortId>,
    relations: HashMap<RelationId, Columns>,
    /// The columns of each closed expression, by node.
    closed: Vec<Option<Columns>>,
    /// The columns of each binder's variable.
    binders: HashMap<Ref, Columns>,
}

impl Sorts {
    pub(crate) fn infer(arena: &Arena, bounds: &Bounds) -> Self {
        let sorts = Self { closed: vec![None; arena.len()], ..Self::default() };
        let mut inference =
            Inference { arena, sorts, scope: Vec::new(), open: HashMap::default(), visits: MOST_VISITS * arena.len() };
        if arena.nodes().filter(|&node| arena[node].free.is_empty()).any(|node| inference.columns(node).is_none()) {
            return Self::default();
        }
        let mut sorts = inference.sorts;
        for relation in arena.mentioned() {
            let Some(columns) = sorts.relations.get(&relation).cloned() else { continue };
            let bound = &bounds.relations[relation.0];
            if columns.iter().any(|&column| sorts.root(column) != sorts.root(columns[0]))
                && !(is_product(bound.upper.rows()) && is_product(bound.lower.rows()))
            {
                sorts.merge_all(&columns);
            }
        }
        sorts.parents = (0..sorts.parents.len() as u32).map(|sort| sorts.root(SortId(sort))).collect();
        sorts
    }

    pub(crate) fn of_column(&self, relation: RelationId, column: usize) -> SortId {
        self.settled(self.relations.get(&relation), column)
    }

    /// The sort of the first column of a closed expression.
    pub(crate) fn of_expression(&self, expr: Ref) -> SortId {
        self.settled(self.closed.get(expr.index()).and_then(Option::as_ref), 0)
    }

    /// The sort of the first column of a quantifier's variable.
    pub(crate) fn of_variable(&self, quantifier: Ref) -> SortId {
        self.settled(self.binders.get(&quantifier.positive()), 0)
    }

    fn settled(&self, columns: Option<&Columns>, column: usize) -> SortId {
        columns.map_or(SortId(u32::MAX), |columns| self.parents[columns[column].0 as usize])
    }

    fn fresh(&mut self, count: usize) -> Columns {
        let start = self.parents.len();
        self.parents.extend((start..start + count).map(|sort| SortId(sort as u32)));
        self.parents[start..].into()
    }

    fn root(&mut self, mut sort: SortId) -> SortId {
        while self.parents[sort.0 as usize] != sort {
            let grandparent = self.parents[self.parents[sort.0 as usize].0 as usize];
            self.parents[sort.0 as usize] = grandparent;
            sort = grandparent;
        }
        sort
    }

    fn merge(&mut self, left: &[SortId], right: &[SortId]) {
        for (&a, &b) in left.iter().zip(right) {
            let (a, b) = (self.root(a), self.root(b));
            self.parents[a.0.max(b.0) as usize] = SortId(a.0.min(b.0));
        }
    }

    fn merge_all(&mut self, columns: &[SortId]) {
        self.merge(columns, &columns[1..]);
    }
}

fn is_product(rows: &Rows) -> bool {
    let atoms_in = |column: usize| Rows::from_unsorted(1, &Vec::from_iter(rows.iter().map(|row| row[column]))).len();
    (0..rows.arity()).map(atoms_in).fold(1, usize::saturating_mul) == rows.len()
}

struct Inference<'a> {
    arena: &'a Arena,
    sorts: Sorts,
    /// The innermost open binder of each variable. One variable may serve binders of many sorts.
    scope: Vec<Option<Ref>>,
    /// The columns of open nodes, by the binders of their free variables.
    open: HashMap<(Ref, Binders), Columns>,
    visits: usize,
}

impl Inference<'_> {
    fn columns(&mut self, node: Ref) -> Option<Columns> {
        let (node, arena) = (node.positive(), self.arena);
        if let Some(columns) = &self.sorts.closed[node.index()] {
            return Some(columns.clone());
        }
        let key = (!arena[node].free.is_empty() && arena[node].size >= LEAST_REMEMBERED)
            .then(|| (node, arena[node].free.iter().map(|&variable| *self.binder(variable)).collect()));
        if let Some(columns) = key.as_ref().and_then(|key| self.open.get(key)) {
            return Some(columns.clone());
        }
        self.visits = self.visits.checked_sub(1)?;
        let columns = descend(arena[node].height, || self.operate(node))?;
        // A constant is of any sort, and may be of another at each use.
        if arena[node].free.is_empty() && !matches!(arena[node].kind, Kind::Constant(_) | Kind::Iden) {
            self.sorts.closed[node.index()] = Some(columns.clone());
        }
        self.open.extend(key.map(|key| (key, columns.clone())));
        Some(columns)
    }

    fn binder(&mut self, variable: VarId) -> &mut Option<Ref> {
        self.scope.resize(self.scope.len().max(variable.index() + 1), None);
        &mut self.scope[variable.index()]
    }

    fn operate(&mut self, id: Ref) -> Option<Columns> {
        let node = &self.arena[id];
        let mut parts = SmallVec::<[Columns; 3]>::new();
        for &operand in &node.operands {
            if let (Some(variable), [domain]) = (node.kind.bound_variable(), &parts[..]) {
                let earlier = self.sorts.binders.entry(id).or_insert_with(|| domain.clone()).clone();
                self.sorts.merge(&earlier, domain);
                let outer = self.binder(variable).replace(id);
                parts.push(self.columns(operand)?);
                *self.binder(variable) = outer;
            } else {
                parts.push(self.columns(operand)?);
            }
        }
        if let Kind::Variable(variable) = node.kind {
            return self.binder(variable).and_then(|binder| self.sorts.binders.get(&binder).cloned());
        }
        let sorts = &mut self.sorts;
        Some(match node.kind {
            Kind::Relation(relation) => {
                let columns = sorts.fresh(node.arity);
                sorts.relations.insert(relation, columns.clone());
                columns
            }
            // Atoms that stand for integers are alone in their classes.
            Kind::Variable(_) | Kind::Constant(_) | Kind::IntToAtom | Kind::IntToBits { .. } => sorts.fresh(node.arity),
            Kind::Iden => smallvec![sorts.fresh(1)[0]; 2],
            Kind::Union | Kind::Intersection | Kind::Difference | Kind::Override | Kind::Subset | Kind::Equal => {
                parts[1..].iter().for_each(|part| sorts.merge(&parts[0], part));
                parts[0][..node.arity].into()
            }
            Kind::IfElse => {
                sorts.merge(&parts[1], &parts[2]);
                parts.swap_remove(1)
            }
            Kind::Join => {
                let (head, last) = parts[0].split_at(parts[0].len() - 1);
                sorts.merge(last, &parts[1]);
                head.iter().chain(&parts[1][1..]).copied().collect()
            }
            Kind::Product | Kind::Comprehension(_) => parts.iter().flatten().copied().collect(),
            Kind::Transpose => smallvec![parts[0][1], parts[0][0]],
            Kind::Closure | Kind::Project | Kind::Acyclic => {
                let all: Columns = parts.iter().flatten().copied().collect();
                sorts.merge_all(&all);
                smallvec![all[0]; node.arity]
            }
            Kind::And
            | Kind::Iff
            | Kind::ForAll(..)
            | Kind::No
            | Kind::Lone
            | Kind::TotalOrder
            | Kind::Shortcut
            | Kind::Less
            | Kind::IntEqual
            | Kind::Number(_)
            | Kind::Count
            | Kind::SumOfAtoms
            | Kind::Sum(_)
            | Kind::Add
            | Kind::Multiply
            | Kind::Divide
            | Kind::Remainder
            | Kind::Abs
            | Kind::BitAnd
            | Kind::BitOr
            | Kind::BitXor
            | Kind::ShiftLeft
            | Kind::ShiftRight
            | Kind::Wrap { .. } => Columns::new(),
        })
    }
}
