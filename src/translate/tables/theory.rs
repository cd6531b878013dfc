//! Laws about functions and predicates on a few atoms.

use smallvec::SmallVec;

use crate::translate::lower::RelationId;

/// An atom by its index or, in a predicate, 0 for false and 1 for true.
pub(super) type Value = u8;

pub(super) const MOST_ATOMS: usize = 64;
pub(super) const MOST_ARGUMENTS: usize = 4;
pub(super) const MOST_VARIABLES: usize = 8;
/// The variables and the applications of one law.
pub(super) const MOST_SLOTS: usize = 64;

/// A set of values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Values(u64);

impl Values {
    pub(super) const NONE: Self = Self(0);

    #[inline]
    pub(super) fn only(value: Value) -> Self {
        Self(1 << value)
    }

    #[inline]
    pub(super) fn with(self, value: Value, is_added: bool) -> Self {
        Self(self.0 | u64::from(is_added) << value)
    }

    #[inline]
    pub(super) fn has(self, value: Value) -> bool {
        self.0 >> value & 1 == 1
    }

    #[inline]
    pub(super) fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub(super) fn single(self) -> Option<Value> {
        self.0.is_power_of_two().then(|| self.0.trailing_zeros() as Value)
    }

    #[inline]
    pub(super) fn is_within(self, other: Self) -> bool {
        self & !other == Self::NONE
    }

    #[inline]
    pub(super) fn iter(mut self) -> impl Iterator<Item = Value> {
        std::iter::from_fn(move || {
            let least = (self.0 != 0).then(|| self.0.trailing_zeros() as Value);
            self.0 &= self.0.wrapping_sub(1);
            least
        })
    }
}

impl FromIterator<Value> for Values {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        values.into_iter().fold(Self::NONE, |all, value| all | Self::only(value))
    }
}

impl std::ops::BitAnd for Values {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::BitOr for Values {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::Not for Values {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

pub(super) type Tuple = SmallVec<[Value; MOST_VARIABLES]>;

/// The tuples with one value from each of `domains`, in order.
pub(super) fn tuples(domains: &[Values]) -> impl Iterator<Item = Tuple> {
    let first: Option<Tuple> = domains.iter().map(|domain| domain.iter().next()).collect();
    std::iter::successors(first, move |tuple| {
        let mut next = tuple.clone();
        for (value, domain) in next.iter_mut().zip(domains).rev() {
            match (*domain & Values(!1 << *value)).iter().next() {
                Some(later) => {
                    *value = later;
                    return Some(next);
                }
                None => *value = domain.iter().next()?,
            }
        }
        None
    })
}

pub(super) fn count_tuples(domains: &[Values]) -> usize {
    domains.iter().map(|domain| domain.size()).fold(1, usize::saturating_mul)
}

pub(super) struct Table {
    /// A witness or a constant has none.
    pub(super) relation: Option<RelationId>,
    pub(super) is_predicate: bool,
    /// For each argument, the values that laws may give it.
    pub(super) domains: SmallVec<[Values; MOST_ARGUMENTS]>,
    /// For each of the domains' [`tuples`], the values that the bounds allow.
    pub(super) options: Vec<Values>,
    /// The union of the options.
    pub(super) range: Values,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TableId(pub(super) usize);

/// A variable of a law or, after those, one of its applications.
pub(super) type Slot = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Apply {
    pub(super) table: TableId,
    pub(super) arguments: SmallVec<[Slot; MOST_ARGUMENTS]>,
}

#[derive(Clone, Copy)]
pub(super) struct Literal {
    pub(super) sides: [Slot; 2],
    pub(super) are_equal: bool,
}

/// Some literal holds, for all values of the variables.
#[derive(Clone, Default)]
pub(super) struct Law {
    pub(super) variables: Vec<Values>,
    /// Arguments come before their users.
    pub(super) applications: Vec<Apply>,
    pub(super) literals: Vec<Literal>,
}

impl Law {
    pub(super) fn application(&self, slot: Slot) -> Option<&Apply> {
        self.applications.get(slot.checked_sub(self.variables.len())?)
    }
}

pub(super) struct Theory {
    pub(super) atoms: usize,
    pub(super) tables: Vec<Table>,
    pub(super) laws: Vec<Law>,
    /// Whether the laws say all that the facts do.
    pub(super) is_complete: bool,
}

impl Theory {
    /// About how many clauses it takes to apply functions to unknown values that vary with a variable.
    pub(super) fn cost_of_nesting(&self) -> usize {
        let mut cost = 0_usize;
        for law in &self.laws {
            let mut uses: Vec<Values> = (0..law.variables.len() as Value).map(Values::only).collect();
            for Apply { table, arguments } in &law.applications {
                let variables = arguments.iter().fold(Values::NONE, |all, &slot| all | uses[slot]);
                let inner =
                    arguments.iter().filter_map(|&slot| Some((slot, &self.tables[law.application(slot)?.table.0])));
                let unknown = inner.filter(|(_, table)| table.options.iter().any(|options| options.size() > 1));
                if unknown.clone().any(|(slot, _)| uses[slot] != Values::NONE) {
                    let ranges = unknown.map(|(_, table)| table.range).chain([self.tables[table.0].range]);
                    let factors: Vec<_> =
                        variables.iter().map(|slot| law.variables[usize::from(slot)]).chain(ranges).collect();
                    cost = cost.saturating_add(count_tuples(&factors));
                }
                uses.push(variables);
            }
        }
        cost
    }
}
