//! Circuit literals.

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
        crate::control::hash::hash_words(lits.iter().map(|lit| lit.0))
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
