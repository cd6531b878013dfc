//! Gives the relational operators and predicates the values of their operands.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::plan::NodeId;
use super::run::{Computed, Run, Value};
use super::set::Set;
use super::watch::{Fits, Watch};
use crate::logic::atom::Atom;
use crate::logic::bounds::{AtomId, Rows};
use crate::logic::syntax::{Expr, Relation};

type Rule<'r, 'a, T> = &'r dyn Fn(&Run<'a>, &[Set]) -> Fits<T>;

impl<'a> Run<'a> {
    #[inline(never)]
    pub(super) fn of_sets(&mut self, id: NodeId, rule: Rule<'_, 'a, Set>) -> Computed<Value> {
        self.apply(id, rule).map(Value::Set)
    }

    #[inline(never)]
    pub(super) fn about_sets(&mut self, id: NodeId, rule: Rule<'_, 'a, bool>) -> Computed<Value> {
        self.apply(id, rule).map(Value::Truth)
    }

    fn apply<T>(&mut self, id: NodeId, rule: Rule<'_, 'a, T>) -> Computed<T> {
        let mut sets = SmallVec::<[Set; 3]>::new();
        for &operand in &self.plan[id].operands {
            sets.push(self.set(operand)?);
        }
        rule(self, &sets).map_err(|why| self.refused(id, why))
    }

    #[inline(never)]
    pub(super) fn relation(&self, id: NodeId) -> Computed<Value> {
        let relation = Relation(Expr::from(self.plan[id].term));
        Ok(Value::Set(Set::given(self.instance.tuples(&relation)?, &self.watch)))
    }

    #[inline(never)]
    pub(super) fn atoms(&self, atoms: &[Atom]) -> Computed<Value> {
        let ids = atoms.iter().map(|atom| self.instance.universe().id(atom));
        Ok(Value::Set(self.unary(ids.collect::<Result<Vec<_>, _>>()?)))
    }

    pub(super) fn unary(&self, atoms: impl IntoIterator<Item = AtomId>) -> Set {
        self.listed(Rows::from_unsorted(1, &Vec::from_iter(atoms)))
    }

    pub(super) fn iden(&self) -> &Set {
        self.iden
            .get_or_init(|| self.listed(Rows::from_sorted(2, self.instance.universe().ids().map(|atom| [atom, atom]))))
    }

    /// The atoms that are tied to the `parts` of the operand's value.
    #[inline(never)]
    pub(super) fn cast(&mut self, id: NodeId, parts: &dyn Fn(BigInt) -> Vec<BigInt>) -> Computed<Value> {
        let parts = parts(self.integer(self.plan[id].operands[0])?);
        Ok(Value::Set(self.unary(parts.iter().filter_map(|part| self.instance.integers.get(part).copied()))))
    }

    #[inline(never)]
    pub(super) fn project(&mut self, id: NodeId) -> Computed<Set> {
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
}

/// Whether `pairs` is a partial function from `domain` to `range`.
pub(super) fn is_function(pairs: &Rows, domain: &Set, range: &Set, watch: &Watch) -> Fits<bool> {
    Ok(watch.all(pairs, |pair| Ok(domain.contains(&pair[..1])? && range.contains(&pair[1..])?))?
        && pairs.iter().is_sorted_by(|before, after| before[0] < after[0]))
}

/// Combines one or more sets in a balanced tree, so that no tuple is copied once for each set.
pub(super) fn fold_halves(sets: &[Set], combine: fn(&Set, &Set) -> Fits<Set>) -> Fits<Set> {
    match sets.split_at(sets.len() / 2) {
        ([], only) => Ok(only[0].clone()),
        (left, right) => combine(&fold_halves(left, combine)?, &fold_halves(right, combine)?),
    }
}
