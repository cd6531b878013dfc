//! Relational operators and predicates, each by its definition.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::graph::Graph;
use super::integer::bit_weights;
use super::plan::NodeId;
use super::run::{Computed, Run};
use super::set::Set;
use super::watch::{Fits, Watch};
use crate::logic::bounds::{AtomId, Rows};
use crate::logic::syntax::{Op, Relation};

type Sets = SmallVec<[Set; 3]>;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn expression(&mut self, id: NodeId) -> Computed<Set> {
        let node = &self.plan[id];
        match node.term.op() {
            _ if node.operands.is_empty() => self.leaf(id),
            Op::IntToAtom | Op::IntToBits { .. } => self.cast(id),
            Op::Project => self.project(id),
            op => {
                let sets = self.operand_sets(id)?;
                self.apply(op, &sets).map_err(|why| self.refused(id, why))
            }
        }
    }

    #[inline(never)]
    pub(super) fn predicate(&mut self, id: NodeId) -> Computed<bool> {
        let sets = self.operand_sets(id)?;
        decide(self.plan[id].term.op(), &sets, &self.watch).map_err(|why| self.refused(id, why))
    }

    fn operand_sets(&mut self, id: NodeId) -> Computed<Sets> {
        let mut sets = Sets::new();
        for &operand in &self.plan[id].operands {
            sets.push(self.set(operand)?);
        }
        Ok(sets)
    }

    #[inline(never)]
    fn leaf(&self, id: NodeId) -> Computed<Set> {
        let (term, universe) = (self.plan[id].term, self.instance.universe());
        if let Some(relation) = Relation::of(term) {
            return Ok(Set::given(self.instance.tuples(&relation)?, &self.watch));
        }
        Ok(match term.op() {
            Op::Atoms(atoms) => self.unary(atoms.iter().map(|atom| universe.id(atom)).collect::<Result<Vec<_>, _>>()?),
            Op::Univ => self.univ.get_or_init(|| self.unary(universe.ids())).clone(),
            Op::Ints => self.ints.get_or_init(|| self.unary(self.instance.integers.values().copied())).clone(),
            Op::Iden => self.iden().clone(),
            Op::None { arity } => self.listed(Rows::new(*arity)),
            op => unreachable!("`{}` is no constant", op.symbol()),
        })
    }

    fn unary(&self, atoms: impl IntoIterator<Item = AtomId>) -> Set {
        self.listed(Rows::from_unsorted(1, &Vec::from_iter(atoms)))
    }

    fn iden(&self) -> &Set {
        self.iden
            .get_or_init(|| self.listed(Rows::from_sorted(2, self.instance.universe().ids().map(|atom| [atom, atom]))))
    }

    #[inline(never)]
    fn cast(&mut self, id: NodeId) -> Computed<Set> {
        let node = &self.plan[id];
        let value = self.integer(node.operands[0])?;
        let tied = |value: BigInt| self.instance.integers.get(&value).copied();
        Ok(match node.term.op() {
            Op::IntToBits { width } => self.unary(bit_weights(&value, *width).filter_map(tied)),
            _ => self.unary(tied(value)),
        })
    }

    #[inline(never)]
    fn project(&mut self, id: NodeId) -> Computed<Set> {
        let operands = &self.plan[id].operands;
        let (set, arity) = (self.set(operands[0])?, operands.len() - 1);
        let mut columns = Vec::new();
        for &column in &operands[1..] {
            match self.integer(column)?.to_usize() {
                Some(column) if column < set.arity() => columns.push(column),
                _ => return Ok(self.listed(Rows::new(arity))),
            }
        }
        set.rows()
            .and_then(|rows| Ok(self.listed(self.watch.project(rows, &columns)?)))
            .map_err(|why| self.refused(id, why))
    }

    #[inline(never)]
    fn apply(&self, op: &Op, sets: &[Set]) -> Fits<Set> {
        match (op, sets) {
            (Op::Union, _) => fold_halves(sets, Set::union),
            (Op::Intersection, _) => fold_halves(sets, Set::intersection),
            (Op::Difference, [left, right]) => left.difference(right),
            (Op::Override, [old, new]) => {
                let replacing = new.rows()?;
                old.filter(|row| Ok(replacing.starting_with(row[0]).is_empty()))?.union(new)
            }
            (Op::Join, [left, right]) => left.join(right),
            (Op::Product, [left, right]) => left.product(right),
            (Op::Transpose, [pairs]) => pairs.transpose(),
            (Op::Closure, [steps]) => steps.closure(),
            (Op::ReflexiveClosure, [steps]) => steps.closure()?.union(self.iden()),
            _ => unreachable!("`{}` makes no set from sets", op.symbol()),
        }
    }
}

#[inline(never)]
fn decide(op: &Op, sets: &[Set], watch: &Rc<Watch>) -> Fits<bool> {
    Ok(match (op, sets) {
        (Op::Subset, [left, right]) => left.is_subset(right)?,
        (Op::Equal, [left, right]) => left.equals(right)?,
        (Op::No, [set]) => set.is_empty()?,
        (Op::Some, [set]) => !set.is_empty()?,
        (Op::Lone, [set]) => set.count()?.to_u8().is_some_and(|count| count <= 1),
        (Op::One, [set]) => set.count()?.to_u8() == Some(1),
        (Op::Acyclic, [steps]) => Graph::new(steps.rows()?, watch)?.is_acyclic()?,
        (Op::Function { total }, [pairs, domain, range]) => {
            let pairs = pairs.rows()?;
            is_function(pairs, domain, range, watch)? && (!total || pairs.len() == domain.rows()?.len())
        }
        (Op::TotalOrder, [successor, set]) => {
            // Disjoint paths, with so many steps that there is room for only one.
            let steps = successor.rows()?;
            steps.len() == set.rows()?.len().saturating_sub(1)
                && is_function(steps, set, set, watch)?
                && is_function(successor.transpose()?.rows()?, set, set, watch)?
                && Graph::new(steps, watch)?.is_acyclic()?
        }
        _ => unreachable!("`{}` is no predicate on sets", op.symbol()),
    })
}

/// Whether `pairs` is a partial function from `domain` to `range`.
fn is_function(pairs: &Rows, domain: &Set, range: &Set, watch: &Watch) -> Fits<bool> {
    Ok(watch.all(pairs, |pair| Ok(domain.contains(&pair[..1])? && range.contains(&pair[1..])?))?
        && pairs.iter().is_sorted_by(|before, after| before[0] < after[0]))
}

/// Combines one or more sets in a balanced tree, so that no tuple is copied once for each set.
fn fold_halves(sets: &[Set], combine: fn(&Set, &Set) -> Fits<Set>) -> Fits<Set> {
    match sets.split_at(sets.len() / 2) {
        ([], only) => Ok(only[0].clone()),
        (left, right) => combine(&fold_halves(left, combine)?, &fold_halves(right, combine)?),
    }
}
