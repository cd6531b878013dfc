//! The meaning of each operator, by its definition.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::graph::Graph;
use super::integer::{bit_weights, shift_left};
use super::plan::NodeId;
use super::relation::{fold_halves, is_function};
use super::run::{Computed, Run, Value};
use super::set::Set;
use crate::logic::bounds::Rows;
use crate::logic::syntax::Op;

impl Run<'_> {
    /// The functions called here stay out of line, so that a level of recursion pays only for what it uses.
    pub(super) fn meaning(&mut self, id: NodeId) -> Computed<Value> {
        let (node, instance) = (&self.plan[id], self.instance);
        let operands = &node.operands[..];
        let each_is = |truth| operands.iter().map(move |&operand| (operand, truth));
        match node.term.op() {
            Op::Invalid(_) | Op::Temporal(_) => unreachable!("no plan has these"),
            Op::Bind(binder) => self.binder(*binder, id),
            Op::IfElse => {
                let branch = if self.truth(operands[0])? { 1 } else { 2 };
                self.value(operands[branch])
            }

            Op::Relation { .. } => self.relation(id),
            Op::Variable { .. } => Ok(Value::Set(self.memo.value_of(id))),
            Op::Atoms(atoms) => self.atoms(atoms),
            Op::Univ => {
                self.of_sets(id, &|run, _| Ok(run.univ.get_or_init(|| run.unary(instance.universe().ids())).clone()))
            }
            Op::Ints => self.of_sets(id, &|run, _| {
                Ok(run.ints.get_or_init(|| run.unary(instance.integers.values().copied())).clone())
            }),
            Op::Iden => self.of_sets(id, &|run, _| Ok(run.iden().clone())),
            Op::None { arity } => self.of_sets(id, &|run, _| Ok(run.listed(Rows::new(*arity)))),
            Op::Union => self.of_sets(id, &|_, sets| fold_halves(sets, Set::union)),
            Op::Intersection => self.of_sets(id, &|_, sets| sets[0].intersection(&sets[1])),
            Op::Difference => self.of_sets(id, &|_, sets| sets[0].difference(&sets[1])),
            Op::Override => self.of_sets(id, &|_, sets| {
                let replacing = sets[1].rows()?;
                sets[0].filter(|row| Ok(replacing.starting_with(row[0]).is_empty()))?.union(&sets[1])
            }),
            Op::Join => self.of_sets(id, &|_, sets| sets[0].join(&sets[1])),
            Op::Product => self.of_sets(id, &|_, sets| sets[0].product(&sets[1])),
            Op::Transpose => self.of_sets(id, &|_, sets| sets[0].transpose()),
            Op::Closure => self.of_sets(id, &|_, sets| sets[0].closure()),
            Op::ReflexiveClosure => self.of_sets(id, &|run, sets| sets[0].closure()?.union(run.iden())),
            Op::Project => self.project(id).map(Value::Set),
            Op::IntToAtom => self.cast(id, &|value| vec![value]),
            Op::IntToBits { width } => self.cast(id, &|value| bit_weights(&value, *width).collect()),

            Op::And => self.any_is(each_is(false)).map(|refuted| Value::Truth(!refuted)),
            Op::Or => self.any_is(each_is(true)).map(Value::Truth),
            Op::Implies => self.any_is([(operands[0], false), (operands[1], true)]).map(Value::Truth),
            Op::Not => Ok(Value::Truth(!self.truth(operands[0])?)),
            Op::Iff => Ok(Value::Truth(self.truth(operands[0])? == self.truth(operands[1])?)),
            Op::Label(_) => self.value(operands[0]),
            Op::Subset => self.about_sets(id, &|_, sets| sets[0].is_subset(&sets[1])),
            Op::Equal => self.about_sets(id, &|_, sets| sets[0].equals(&sets[1])),
            Op::No => self.about_sets(id, &|_, sets| sets[0].is_empty()),
            Op::Some => self.about_sets(id, &|_, sets| Ok(!sets[0].is_empty()?)),
            Op::Lone => self.about_sets(id, &|_, sets| Ok(sets[0].count()?.to_u8().is_some_and(|count| count <= 1))),
            Op::One => self.about_sets(id, &|_, sets| Ok(sets[0].count()?.is_one())),
            Op::Acyclic => self.about_sets(id, &|run, sets| Graph::new(sets[0].rows()?, &run.watch)?.is_acyclic()),
            Op::Function { total } => self.about_sets(id, &|run, sets| {
                let (pairs, domain, range) = (sets[0].rows()?, &sets[1], &sets[2]);
                Ok(is_function(pairs, domain, range, &run.watch)? && (!total || pairs.len() == domain.rows()?.len()))
            }),
            Op::TotalOrder => self.about_sets(id, &|run, sets| {
                // Disjoint paths, with so many steps that there is room for only one.
                let (steps, set) = (sets[0].rows()?, &sets[1]);
                Ok(steps.len() == set.rows()?.len().saturating_sub(1)
                    && is_function(steps, set, set, &run.watch)?
                    && is_function(sets[0].transpose()?.rows()?, set, set, &run.watch)?
                    && Graph::new(steps, &run.watch)?.is_acyclic()?)
            }),
            Op::IntEqual => self.comparison(id, Ordering::is_eq),
            Op::Less => self.comparison(id, Ordering::is_lt),
            Op::LessOrEqual => self.comparison(id, Ordering::is_le),

            Op::Number(value) => self.of_integers(id, &|_| value.clone()),
            Op::Count => self.measure(id, |_, set| set.count()),
            Op::SumOfAtoms => self.measure(id, |run, set| {
                let atoms = set.rows()?.atoms();
                run.watch.beat(atoms.len())?;
                Ok(atoms.iter().filter_map(|atom| run.weights().get(atom)).sum())
            }),
            Op::Add => self.of_integers(id, &|n| n.iter().sum()),
            Op::Subtract => self.of_integers(id, &|n| &n[0] - &n[1]),
            Op::Multiply => self.of_integers(id, &|n| &n[0] * &n[1]),
            Op::Divide => self.of_integers(id, &|n| if n[1].is_zero() { BigInt::ZERO } else { &n[0] / &n[1] }),
            Op::Remainder => self.of_integers(id, &|n| if n[1].is_zero() { n[0].clone() } else { &n[0] % &n[1] }),
            Op::Negate => self.of_integers(id, &|n| -&n[0]),
            Op::Abs => self.of_integers(id, &|n| n[0].abs()),
            Op::Sign => self.of_integers(id, &|n| n[0].signum()),
            Op::BitNot => self.of_integers(id, &|n| !&n[0]),
            Op::BitAnd => self.of_integers(id, &|n| &n[0] & &n[1]),
            Op::BitOr => self.of_integers(id, &|n| &n[0] | &n[1]),
            Op::BitXor => self.of_integers(id, &|n| &n[0] ^ &n[1]),
            Op::ShiftLeft => self.of_integers(id, &|n| shift_left(&n[0], &n[1])),
            Op::ShiftRight => self.of_integers(id, &|n| shift_left(&n[0], &-&n[1])),
            Op::Wrap { width } => self.of_integers(id, &|n| {
                let half = BigInt::one() << (width - 1);
                ((&n[0] + &half) & (&half * 2 - 1)) - half
            }),
        }
    }
}
