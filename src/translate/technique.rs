//! The optimisations, each of which tests and benchmarks can switch off and see fire.

macro_rules! techniques {
    ($($(#[$doc:meta])+ $name:ident,)+) => {
        /// An optimisation. None changes an answer.
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Technique {
            $($(#[$doc])+ $name,)+
        }

        impl Technique {
            /// Every technique.
            pub const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}

techniques! {
    /// Joins with a set move inside unions, products, transposes and other joins.
    JoinPushing,
    /// What does not use a quantified variable moves out of its quantifier.
    Miniscoping,
    /// Quantified statements about a closure become one statement about all paths.
    ClosurePatterns,
    /// Lex-leader predicates order interchangeable atoms.
    Symmetry,
    /// An order or an acyclic relation is laid out along the atoms' own order.
    OrderedBounds,
    /// Outermost witnesses keep to the first atoms of their classes.
    ConfinedWitnesses,
    /// An existential under a universal gets a witness where that is smaller than its cases.
    NestedWitnesses,
    /// Narrower bounds are tried before the real ones.
    SmallScopes,
    /// The clauses about the witnesses are solved before the rest is encoded.
    Focus,
    /// Cheap facts go first, and the tuples that they decide leave the matrices.
    FactsFirst,
    /// Asserted implications between tuples simplify later gates and clauses.
    Implications,
    /// Sets known to hold at most one tuple get multiplexers and cheaper comparisons.
    LoneSets,
    /// Counts are compared in unary.
    Totalizer,
    /// A gate with one user gets no variable.
    Inlining,
    /// Enumeration permutes one instance into its whole orbit.
    Orbits,
}

/// A set of techniques.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Techniques(u32);

impl Techniques {
    pub(crate) fn contains(self, technique: Technique) -> bool {
        self.0 & 1 << technique as u32 != 0
    }

    pub(crate) fn insert(&mut self, technique: Technique) {
        self.0 |= 1 << technique as u32;
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Which techniques are off, and which have fired.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Switchboard {
    pub(crate) off: Techniques,
    pub(crate) used: Techniques,
}

impl Switchboard {
    pub(crate) fn allows(&self, technique: Technique) -> bool {
        !self.off.contains(technique)
    }

    /// Ask last, once the technique is known to apply: a yes records it as used.
    #[inline]
    pub(crate) fn fire(&mut self, technique: Technique) -> bool {
        let allowed = self.allows(technique);
        if allowed {
            self.used.insert(technique);
        }
        allowed
    }
}
