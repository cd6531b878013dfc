//! Circuit literals, and flat lists of clauses over them.

/// A gate or its negation. A literal and its negation sort next to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    pub(crate) const TRUE: Self = Self(0);
    pub(crate) const FALSE: Self = Self(1);

    #[inline]
    pub(super) fn new(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        self.index() == 0
    }

    #[inline]
    pub(crate) fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    #[inline]
    pub(crate) fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    #[inline]
    pub(super) fn digest(lits: &[Self]) -> u64 {
        crate::hash::hash_words(lits.iter().map(|lit| lit.0))
    }
}

impl From<bool> for Lit {
    #[inline]
    fn from(value: bool) -> Self {
        Self::FALSE.negated_if(value)
    }
}

impl std::ops::Not for Lit {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// Clauses laid end to end.
#[derive(Clone, Debug)]
pub(crate) struct Clauses<L = Lit> {
    lits: Vec<L>,
    ends: Vec<usize>,
}

impl<L> Default for Clauses<L> {
    fn default() -> Self {
        Self { lits: Vec::new(), ends: Vec::new() }
    }
}

impl<L> Clauses<L> {
    #[inline]
    pub(crate) fn push(&mut self, clause: impl IntoIterator<Item = L>) {
        self.lits.extend(clause);
        self.close();
    }

    /// Adds a literal to the open clause, which counts once it is closed.
    #[inline]
    pub(crate) fn add(&mut self, lit: L) {
        self.lits.push(lit);
    }

    #[inline]
    pub(crate) fn open(&self) -> &[L] {
        &self.lits[self.ends.last().map_or(0, |&end| end)..]
    }

    #[inline]
    pub(crate) fn close(&mut self) {
        self.ends.push(self.lits.len());
    }

    pub(crate) fn discard_open(&mut self) {
        self.lits.truncate(self.lits.len() - self.open().len());
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[L] {
        &self.lits[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[L]> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(crate) fn clear(&mut self) {
        self.lits.clear();
        self.ends.clear();
    }
}
