//! Quantifiers, sums and comprehensions, by trying each value of the variable.
//!
//! A witness only changes the order of the trials: it is checked like any other value.

use num_bigint::BigInt;

use super::Evaluator;
use super::plan::NodeId;
use super::run::{Computed, Run, Value};
use super::set::Set;
use crate::logic::bounds::{AtomId, Rows};
use crate::logic::syntax::{Binder, Multiplicity};

#[derive(Clone, Copy)]
struct Scope {
    binder: NodeId,
    variable: NodeId,
    body: NodeId,
}

impl Run<'_> {
    #[inline(never)]
    pub(super) fn binder(&mut self, binder: Binder, id: NodeId) -> Computed<Value> {
        let operands = &self.plan[id].operands;
        let scope = Scope { binder: id, variable: operands[0], body: operands[2] };
        let domain = self.set(operands[1])?;
        match binder {
            Binder::ForAll(multiplicity) => Ok(Value::Truth(!self.find(scope, multiplicity, &domain, false)?)),
            Binder::Exists(multiplicity) => Ok(Value::Truth(self.find(scope, multiplicity, &domain, true)?)),
            Binder::Sum => self.sum(scope, &domain).map(Value::Integer),
            Binder::Comprehension => self.comprehension(scope, &domain).map(Value::Set),
        }
    }

    fn with<T>(&mut self, scope: Scope, value: Rows, read: impl FnOnce(&mut Self, NodeId) -> T) -> T {
        let hidden = self.memo.bind(scope.variable, value);
        let result = read(self, scope.body);
        self.memo.restore(scope.variable, hidden);
        result
    }

    /// Whether some value of the variable gives the body the truth value `sought`.
    fn find(&mut self, scope: Scope, multiplicity: Multiplicity, domain: &Set, sought: bool) -> Computed<bool> {
        let may_be_empty = matches!(multiplicity, Multiplicity::Lone | Multiplicity::Set);
        let may_be_many = matches!(multiplicity, Multiplicity::Some | Multiplicity::Set);
        if !self.plan[scope.body].depends_on(scope.variable) {
            let has_value = may_be_empty || !domain.is_empty().map_err(|why| self.refused(scope.binder, why))?;
            return Ok(has_value && self.truth(scope.body)? == sought);
        }
        let witnesses = self.witnesses.get(self.plan[scope.variable].term).cloned().unwrap_or_default();
        let mut declared = Vec::new();
        for rows in witnesses.iter().map(|witness| witness.rows()) {
            let within =
                self.watch.all(rows, |row| domain.contains(row)).map_err(|why| self.refused(scope.binder, why))?;
            declared.extend(
                (within && (may_be_empty || !rows.is_empty()) && (may_be_many || rows.len() <= 1)).then_some(rows),
            );
        }
        let empty = may_be_empty.then(|| Rows::new(domain.arity()));
        if self.find_among(scope, &mut declared.into_iter().cloned().chain(empty), sought)? {
            return Ok(true);
        }
        let rows = domain.rows().map_err(|why| self.refused(scope.binder, why))?;
        if may_be_many {
            self.find_subset(scope, rows, sought)
        } else {
            self.find_among(scope, &mut rows.iter().map(singleton), sought)
        }
    }

    #[inline(never)]
    fn find_subset(&mut self, scope: Scope, domain: &Rows, sought: bool) -> Computed<bool> {
        if self.subset_tuples + domain.len() > Evaluator::MAX_SUBSET_TUPLES {
            return Err(self.too_large(scope.binder, Evaluator::MAX_SUBSET_TUPLES, "tuples whose subsets are tried"));
        }
        let mut subsets = (1..1_u32 << domain.len()).map(|members| {
            let chosen = (0..domain.len()).filter(|index| members >> index & 1 == 1);
            Rows::from_sorted(domain.arity(), chosen.map(|index| domain.row(index)))
        });
        self.subset_tuples += domain.len();
        let found = self.find_among(scope, &mut subsets, sought);
        self.subset_tuples -= domain.len();
        found
    }

    fn find_among(&mut self, scope: Scope, values: &mut dyn Iterator<Item = Rows>, sought: bool) -> Computed<bool> {
        for value in values {
            if self.with(scope, value, Self::truth)? == sought {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn sum(&mut self, scope: Scope, domain: &Set) -> Computed<BigInt> {
        let mut total = BigInt::ZERO;
        for row in domain.rows().map_err(|why| self.refused(scope.binder, why))?.iter() {
            total += self.with(scope, singleton(row), Self::integer)?;
        }
        self.within_limit(scope.binder, total)
    }

    #[inline(never)]
    fn comprehension(&mut self, scope: Scope, domain: &Set) -> Computed<Set> {
        let mut found = Rows::new(self.plan[scope.binder].term.arity());
        for head in domain.rows().map_err(|why| self.refused(scope.binder, why))?.iter() {
            match self.with(scope, singleton(head), Self::value)? {
                Value::Truth(true) => found.push(head, &[]),
                Value::Set(tails) => tails
                    .rows()
                    .and_then(|tails| {
                        self.watch.afford(found.arity(), found.len() + tails.len())?;
                        tails.iter().for_each(|tail| found.push(head, tail));
                        self.watch.beat(tails.len())
                    })
                    .map_err(|why| self.refused(scope.binder, why))?,
                _ => {}
            }
        }
        Ok(self.listed(found))
    }
}

fn singleton(row: &[AtomId]) -> Rows {
    Rows::from_sorted(row.len(), [row])
}

#[cfg(test)]
mod tests {
    use crate::{Bounds, Error, Expr, Formula, Result, Universe, Variable};

    #[test]
    fn a_witness_settles_a_large_domain_only_if_it_meets_the_declaration_and_the_body() -> Result<()> {
        let (universe, x) = (Universe::new(0..100)?, Variable::unary("x"));
        let mut instance = Bounds::new(&universe).least_instance();
        instance.witnesses.push((x.clone(), universe.range(0..50)?));
        let (univ, half) = (Expr::univ(), x.count().equals(50));
        assert!(instance.satisfies(&Formula::exists([x.set_of(&univ)], &half))?);
        assert!(!instance.satisfies(&Formula::forall([x.some_of(&univ)], !&half))?);

        assert!(!instance.satisfies(&Formula::exists([x.lone_of(&univ)], &half))?);
        assert!(!instance.satisfies(&Formula::exists([x.set_of(Expr::atoms(0..5))], &half))?);
        let unsettled = instance.satisfies(&Formula::exists([x.set_of(&univ)], x.count().equals(51)));
        assert!(matches!(unsettled, Err(Error::TooLarge { .. })));
        Ok(())
    }
}
