//! Sets of tuples as values. Products and closures are listed only when something needs the list.
//!
//! Invariant: a set has at most `MOST_PARTS` parts, counted by paths, so recursion on one is
//! shallow, and membership is cheap to test and cannot fail.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::Zero;

use super::graph::Graph;
use super::watch::{Fits, Watch};
use crate::control::sort::sort_by;
use crate::logic::bounds::{AtomId, Rows, TupleSet};

const MOST_PARTS: usize = 128;

#[derive(Clone)]
pub(super) struct Set(Rc<Inner>);

struct Inner {
    shape: Shape,
    arity: usize,
    /// No fewer than the number of tuples, or `usize::MAX`.
    most: usize,
    parts: usize,
    listed: OnceCell<Box<Rows>>,
    by_last_atom: OnceCell<Box<[u32]>>,
    watch: Rc<Watch>,
    /// The bytes of the lists that this set owns.
    held: Cell<usize>,
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.watch.release(self.held.get());
    }
}

pub(super) enum Shape {
    Listed(Rows),
    Given(TupleSet),
    Product(Set, Set),
    Union(Set, Set),
    Difference(Set, Set),
    Closure(Box<Closure>),
}

pub(super) struct Closure {
    steps: Set,
    pub(super) graph: Graph,
    reversed: OnceCell<Set>,
}

impl Set {
    pub(super) fn listed(rows: Rows, watch: &Rc<Watch>) -> Self {
        let bytes = size_of_val(rows.atoms());
        let set = Self::new(rows.arity(), rows.len(), 1, Shape::Listed(rows), watch);
        set.hold(bytes);
        set
    }

    pub(super) fn given(tuples: &TupleSet, watch: &Rc<Watch>) -> Self {
        Self::new(tuples.arity(), tuples.len(), 1, Shape::Given(tuples.clone()), watch)
    }

    fn new(arity: usize, most: usize, parts: usize, shape: Shape, watch: &Rc<Watch>) -> Self {
        let (listed, by_last_atom, held) = Default::default();
        Self(Rc::new(Inner { shape, arity, most, parts, listed, by_last_atom, watch: watch.clone(), held }))
    }

    /// Another set of the same evaluation.
    pub(super) fn sibling(&self, rows: Rows) -> Self {
        Self::listed(rows, self.watch())
    }

    pub(super) fn watch(&self) -> &Rc<Watch> {
        &self.0.watch
    }

    fn hold(&self, bytes: usize) {
        self.0.held.set(self.0.held.get() + bytes);
        self.watch().hold(bytes);
    }

    /// The set `shape(self, other)`, unlisted unless it has too many parts.
    fn deferred(&self, other: &Self, shape: fn(Self, Self) -> Shape, arity: usize, most: usize) -> Fits<Self> {
        let set =
            Self::new(arity, most, self.0.parts + other.0.parts, shape(self.clone(), other.clone()), self.watch());
        if set.0.parts <= MOST_PARTS { Ok(set) } else { Ok(self.sibling(set.list()?)) }
    }

    pub(super) fn shape(&self) -> &Shape {
        &self.0.shape
    }

    pub(super) fn arity(&self) -> usize {
        self.0.arity
    }

    pub(super) fn most(&self) -> usize {
        self.0.most
    }

    /// The tuples, if the set was made as a list.
    pub(super) fn plain(&self) -> Option<&Rows> {
        match self.shape() {
            Shape::Listed(rows) => Some(rows),
            Shape::Given(tuples) => Some(tuples.rows()),
            _ => None,
        }
    }

    pub(super) fn rows(&self) -> Fits<&Rows> {
        if let Some(rows) = self.plain().or_else(|| self.0.listed.get().map(Box::as_ref)) {
            return Ok(rows);
        }
        let rows = self.list()?;
        self.hold(size_of_val(rows.atoms()));
        Ok(self.0.listed.get_or_init(|| Box::new(rows)))
    }

    /// The indices of [`Self::rows`], ordered by each row's last atom.
    pub(super) fn by_last_atom(&self) -> Fits<&[u32]> {
        if let Some(indices) = self.0.by_last_atom.get() {
            return Ok(indices);
        }
        let rows = self.rows()?;
        let (mut indices, last) =
            (Box::from_iter(0..rows.len() as u32), |index: &u32| rows.row(*index as usize).last());
        sort_by(&mut indices, &|a, b| last(a).cmp(&last(b)), &mut |work| self.watch().beat(work))?;
        self.hold(size_of_val(&*indices));
        Ok(self.0.by_last_atom.get_or_init(|| indices))
    }

    pub(super) fn filter(&self, keep: impl FnMut(&[AtomId]) -> Fits<bool>) -> Fits<Self> {
        Ok(self.sibling(self.watch().filter(self.arity(), self.rows()?.iter(), keep)?))
    }

    fn list(&self) -> Fits<Rows> {
        let watch = self.watch();
        match self.shape() {
            Shape::Listed(_) | Shape::Given(_) => self.rows().cloned(),
            Shape::Product(heads, tails) => {
                let (heads, tails) = (heads.rows()?, tails.rows()?);
                watch.afford(self.arity(), heads.len().saturating_mul(tails.len()))?;
                let mut product = Rows::with_capacity(self.arity(), heads.len() * tails.len());
                for head in heads.iter() {
                    tails.iter().try_for_each(|tail| watch.beat(1).map(|()| product.push(head, tail)))?;
                }
                Ok(product)
            }
            Shape::Union(left, right) => merged(left.rows()?, right.rows()?, watch),
            Shape::Difference(left, right) => {
                watch.filter(self.arity(), left.rows()?.iter(), |row| Ok(!right.contains(row)?))
            }
            Shape::Closure(closure) => {
                let mut pairs = Rows::new(2);
                for &source in closure.graph.atoms() {
                    let reached = closure.graph.reached_from(&[source])?;
                    watch.beat(reached.len())?;
                    watch.afford(2, pairs.len() + reached.len())?;
                    reached.iter().for_each(|&target| pairs.push(&[source], &[target]));
                }
                Ok(pairs)
            }
        }
    }

    pub(super) fn contains(&self, row: &[AtomId]) -> Fits<bool> {
        Ok(match self.shape() {
            Shape::Listed(rows) => rows.contains(row),
            Shape::Given(tuples) => tuples.rows().contains(row),
            Shape::Product(heads, tails) => {
                let (head, tail) = row.split_at(heads.arity());
                heads.contains(head)? && tails.contains(tail)?
            }
            Shape::Union(left, right) => left.contains(row)? || right.contains(row)?,
            Shape::Difference(left, right) => left.contains(row)? && !right.contains(row)?,
            Shape::Closure(closure) => closure.graph.reached_from(&row[..1])?.binary_search(&row[1]).is_ok(),
        })
    }

    pub(super) fn count(&self) -> Fits<BigInt> {
        Ok(match self.shape() {
            Shape::Product(heads, tails) => heads.count()? * tails.count()?,
            Shape::Union(left, right) => left.count()? + right.count()? - left.intersection(right)?.count()?,
            Shape::Difference(left, right) => left.count()? - left.intersection(right)?.count()?,
            _ => self.rows()?.len().into(),
        })
    }

    pub(super) fn is_empty(&self) -> Fits<bool> {
        Ok(match self.shape() {
            Shape::Product(heads, tails) => heads.is_empty()? || tails.is_empty()?,
            Shape::Union(left, right) => left.is_empty()? && right.is_empty()?,
            Shape::Difference(..) => self.count()?.is_zero(),
            Shape::Closure(closure) => closure.steps.is_empty()?,
            _ => self.rows()?.is_empty(),
        })
    }

    pub(super) fn is_subset(&self, other: &Self) -> Fits<bool> {
        Ok(match (self.shape(), other.shape()) {
            (Shape::Union(left, right), _) => left.is_subset(other)? && right.is_subset(other)?,
            (Shape::Product(a, b), Shape::Product(c, d)) if a.arity() == c.arity() => {
                self.is_empty()? || a.is_subset(c)? && b.is_subset(d)?
            }
            (Shape::Product(..), _) if other.most() < usize::MAX && self.count()? > other.most().into() => false,
            _ => self.watch().all(self.rows()?, |row| other.contains(row))?,
        })
    }

    pub(super) fn equals(&self, other: &Self) -> Fits<bool> {
        match self.plain().zip(other.plain()) {
            Some((left, right)) => self.watch().beat(left.len()).map(|()| left == right),
            None => Ok(self.is_subset(other)? && other.is_subset(self)?),
        }
    }

    pub(super) fn union(&self, other: &Self) -> Fits<Self> {
        match self.plain().zip(other.plain()) {
            _ if other.most() == 0 => Ok(self.clone()),
            _ if self.most() == 0 => Ok(other.clone()),
            Some((left, right)) => Ok(self.sibling(merged(left, right, self.watch())?)),
            None => self.deferred(other, Shape::Union, self.arity(), self.most().saturating_add(other.most())),
        }
    }

    pub(super) fn intersection(&self, other: &Self) -> Fits<Self> {
        match (self.shape(), other.shape()) {
            (Shape::Product(a, b), Shape::Product(c, d)) if a.arity() == c.arity() => {
                a.intersection(c)?.product(&b.intersection(d)?)
            }
            _ if self.most() > other.most() => other.intersection(self),
            _ => self.filter(|row| other.contains(row)),
        }
    }

    pub(super) fn difference(&self, other: &Self) -> Fits<Self> {
        match self.plain() {
            Some(_) => self.filter(|row| Ok(!other.contains(row)?)),
            None => self.deferred(other, Shape::Difference, self.arity(), self.most()),
        }
    }

    pub(super) fn product(&self, other: &Self) -> Fits<Self> {
        let (arity, most) = (self.arity() + other.arity(), self.most().saturating_mul(other.most()));
        match most {
            0 => Ok(self.sibling(Rows::new(arity))),
            1 => Ok(self.sibling(self.rows()?.product(other.rows()?))),
            _ => self.deferred(other, Shape::Product, arity, most),
        }
    }

    pub(super) fn transpose(&self) -> Fits<Self> {
        match self.shape() {
            Shape::Product(heads, tails) => tails.product(heads),
            Shape::Union(left, right) => left.transpose()?.union(&right.transpose()?),
            Shape::Difference(left, right) => left.transpose()?.difference(&right.transpose()?),
            Shape::Closure(closure) => closure.reversed(),
            _ => Ok(self.sibling(self.watch().project(self.rows()?, &[1, 0])?)),
        }
    }

    pub(super) fn closure(&self) -> Fits<Self> {
        if matches!(self.shape(), Shape::Closure(_)) {
            return Ok(self.clone());
        }
        let steps = if self.plain().is_some() { self.clone() } else { self.sibling(self.rows()?.clone()) };
        let graph = Graph::new(steps.rows()?, self.watch())?;
        let most = graph.atoms().len().saturating_pow(2);
        let bytes = size_of_val(steps.rows()?.atoms());
        let shape = Shape::Closure(Box::new(Closure { steps, graph, reversed: OnceCell::new() }));
        let closure = Self::new(2, most, 1, shape, self.watch());
        closure.hold(bytes);
        Ok(closure)
    }
}

impl Closure {
    /// The closure of the transposed steps.
    pub(super) fn reversed(&self) -> Fits<Set> {
        if let Some(reversed) = self.reversed.get() {
            return Ok(reversed.clone());
        }
        let reversed = self.steps.transpose()?.closure()?;
        Ok(self.reversed.get_or_init(|| reversed).clone())
    }
}

fn merged(left: &Rows, right: &Rows, watch: &Watch) -> Fits<Rows> {
    watch.filter(left.arity(), left.merge(right).map(|(row, ..)| row), |_| Ok(true))
}
