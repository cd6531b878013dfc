//! Sets of tuples as values. Products and closures are listed only when something needs the list.
//!
//! Invariant: a set has at most `MOST_PARTS` parts, counted by paths, so recursion on one is
//! shallow, and membership is cheap to test and cannot fail.

use std::cell::OnceCell;
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::Zero;

use super::graph::Graph;
use crate::control::limits::MAX_SET_ENTRIES;
use crate::logic::bounds::{AtomId, Rows, TupleSet};

const MOST_PARTS: usize = 128;

/// A list of tuples would pass `MAX_SET_ENTRIES`.
pub(super) struct TooManyTuples;

pub(super) type Fits<T> = Result<T, TooManyTuples>;

pub(super) fn check_size(arity: usize, len: usize) -> Fits<()> {
    if len.saturating_mul(arity) <= MAX_SET_ENTRIES { Ok(()) } else { Err(TooManyTuples) }
}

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

impl From<Rows> for Set {
    fn from(rows: Rows) -> Self {
        Self::new(rows.arity(), rows.len(), 1, Shape::Listed(rows))
    }
}

impl From<&TupleSet> for Set {
    fn from(tuples: &TupleSet) -> Self {
        Self::new(tuples.arity(), tuples.len(), 1, Shape::Given(tuples.clone()))
    }
}

impl Set {
    fn new(arity: usize, most: usize, parts: usize, shape: Shape) -> Self {
        Self(Rc::new(Inner { shape, arity, most, parts, listed: OnceCell::new(), by_last_atom: OnceCell::new() }))
    }

    /// The set `shape(self, other)`, unlisted unless it has too many parts.
    fn deferred(&self, other: &Self, shape: fn(Self, Self) -> Shape, arity: usize, most: usize) -> Fits<Self> {
        let set = Self::new(arity, most, self.0.parts + other.0.parts, shape(self.clone(), other.clone()));
        if set.0.parts <= MOST_PARTS { Ok(set) } else { set.list().map(Self::from) }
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
        Ok(self.0.listed.get_or_init(|| Box::new(rows)))
    }

    /// The indices of [`Self::rows`], ordered by each row's last atom.
    pub(super) fn by_last_atom(&self) -> Fits<&[u32]> {
        let rows = self.rows()?;
        Ok(self.0.by_last_atom.get_or_init(|| {
            let mut indices: Box<[u32]> = (0..rows.len() as u32).collect();
            indices.sort_by_key(|&index| rows.row(index as usize).last());
            indices
        }))
    }

    fn list(&self) -> Fits<Rows> {
        match self.shape() {
            Shape::Listed(_) | Shape::Given(_) => self.rows().cloned(),
            Shape::Product(heads, tails) => {
                let (heads, tails) = (heads.rows()?, tails.rows()?);
                check_size(self.arity(), heads.len().saturating_mul(tails.len()))?;
                Ok(heads.product(tails))
            }
            Shape::Union(left, right) => merged(left.rows()?, right.rows()?),
            Shape::Difference(left, right) => Ok(left.rows()?.filter(|row| !right.contains(row))),
            Shape::Closure(closure) => {
                let mut pairs = Rows::new(2);
                for &source in closure.graph.atoms() {
                    let reached = closure.graph.reached_from(&[source]);
                    check_size(2, pairs.len() + reached.len())?;
                    reached.iter().for_each(|&target| pairs.push(&[source], &[target]));
                }
                Ok(pairs)
            }
        }
    }

    pub(super) fn contains(&self, row: &[AtomId]) -> bool {
        match self.shape() {
            Shape::Listed(rows) => rows.contains(row),
            Shape::Given(tuples) => tuples.rows().contains(row),
            Shape::Product(heads, tails) => {
                let (head, tail) = row.split_at(heads.arity());
                heads.contains(head) && tails.contains(tail)
            }
            Shape::Union(left, right) => left.contains(row) || right.contains(row),
            Shape::Difference(left, right) => left.contains(row) && !right.contains(row),
            Shape::Closure(closure) => closure.graph.reached_from(&row[..1]).binary_search(&row[1]).is_ok(),
        }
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
            _ => self.rows()?.iter().all(|row| other.contains(row)),
        })
    }

    pub(super) fn equals(&self, other: &Self) -> Fits<bool> {
        match self.plain().zip(other.plain()) {
            Some((left, right)) => Ok(left == right),
            None => Ok(self.is_subset(other)? && other.is_subset(self)?),
        }
    }

    pub(super) fn union(&self, other: &Self) -> Fits<Self> {
        match self.plain().zip(other.plain()) {
            _ if other.most() == 0 => Ok(self.clone()),
            _ if self.most() == 0 => Ok(other.clone()),
            Some((left, right)) => merged(left, right).map(Self::from),
            None => self.deferred(other, Shape::Union, self.arity(), self.most().saturating_add(other.most())),
        }
    }

    pub(super) fn intersection(&self, other: &Self) -> Fits<Self> {
        match (self.shape(), other.shape()) {
            (Shape::Product(a, b), Shape::Product(c, d)) if a.arity() == c.arity() => {
                a.intersection(c)?.product(&b.intersection(d)?)
            }
            _ if self.most() > other.most() => other.intersection(self),
            _ => Ok(self.rows()?.filter(|row| other.contains(row)).into()),
        }
    }

    pub(super) fn difference(&self, other: &Self) -> Fits<Self> {
        match self.plain() {
            Some(rows) => Ok(rows.filter(|row| !other.contains(row)).into()),
            None => self.deferred(other, Shape::Difference, self.arity(), self.most()),
        }
    }

    pub(super) fn product(&self, other: &Self) -> Fits<Self> {
        let (arity, most) = (self.arity() + other.arity(), self.most().saturating_mul(other.most()));
        match most {
            0 => Ok(Rows::new(arity).into()),
            1 => Ok(self.rows()?.product(other.rows()?).into()),
            _ => self.deferred(other, Shape::Product, arity, most),
        }
    }

    pub(super) fn transpose(&self) -> Fits<Self> {
        match self.shape() {
            Shape::Product(heads, tails) => tails.product(heads),
            Shape::Union(left, right) => left.transpose()?.union(&right.transpose()?),
            Shape::Difference(left, right) => left.transpose()?.difference(&right.transpose()?),
            Shape::Closure(closure) => closure.reversed(),
            _ => {
                let atoms: Vec<AtomId> = self.rows()?.iter().flat_map(|pair| [pair[1], pair[0]]).collect();
                Ok(Rows::from_unsorted(2, &atoms).into())
            }
        }
    }

    pub(super) fn closure(&self) -> Fits<Self> {
        if matches!(self.shape(), Shape::Closure(_)) {
            return Ok(self.clone());
        }
        let steps = if self.plain().is_some() { self.clone() } else { self.rows()?.clone().into() };
        let graph = Graph::new(steps.rows()?);
        let most = graph.atoms().len().saturating_pow(2);
        Ok(Self::new(2, most, 1, Shape::Closure(Box::new(Closure { steps, graph, reversed: OnceCell::new() }))))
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

fn merged(left: &Rows, right: &Rows) -> Fits<Rows> {
    let rows = left.combine(right, |left, right| left || right);
    check_size(rows.arity(), rows.len()).map(|()| rows)
}
