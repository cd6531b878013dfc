//! Flat lists of clauses, over literals of any kind.

/// Clauses laid end to end.
#[derive(Clone, Debug)]
pub(crate) struct Clauses<L> {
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
