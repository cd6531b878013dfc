//! The optimisations, each of which tests and benchmarks can switch off and see fire.

/// What a question needs of the instances, and what a technique leaves of them. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keep {
    /// One instance, if there is any.
    Existence,
    /// An instance of each isomorphism class.
    Classes,
    Everything,
}

macro_rules! techniques {
    ($($(#[$doc:meta])+ $name:ident keeps $keep:ident,)+) => {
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

            fn keeps(self) -> Keep {
                match self {
                    $(Self::$name => Keep::$keep,)+
                }
            }
        }
    };
}

techniques! {
    /// Joins with a set move inside unions, products, transposes and other joins.
    JoinPushing keeps Everything,
    /// Quantified statements about a closure become one statement about all paths.
    ClosurePatterns keeps Everything,
    /// Two choices between the same values are compared by their conditions.
    SharedBranches keeps Everything,
    /// Recursive rules for an irreflexive relation show its steps to be acyclic.
    Recursion keeps Classes,
    /// The cells of a function that no formula can read are left empty.
    UnusedCells keeps Existence,
    /// Columns whose atoms are never compared have separate symmetries.
    Sorts keeps Existence,
    /// An acyclic expression is laid out along the atoms' own order.
    Ascents keeps Classes,
    /// Laws about functions are decided by filling in their tables, with no clauses.
    Tables keeps Existence,
    /// The facts that cost little are tried before the rest is translated.
    CheapFacts keeps Existence,
    /// Lex-leader predicates order interchangeable atoms.
    Symmetry keeps Classes,
    /// An order or an acyclic relation is laid out along the atoms' own order.
    OrderedBounds keeps Classes,
    /// Outermost witnesses keep to the first atoms of their classes.
    ConfinedWitnesses keeps Existence,
    /// An existential under a universal gets a witness where that is smaller than its cases.
    NestedWitnesses keeps Everything,
    /// Narrower bounds are tried before the real ones.
    SmallScopes keeps Existence,
    /// The clauses of a universal reach the back end for an atom only once a solution breaks them.
    OnDemand keeps Everything,
    /// Cheap facts go first, and the tuples that they decide leave the matrices.
    FactsFirst keeps Everything,
    /// Asserted implications between tuples simplify later gates and clauses.
    Implications keeps Everything,
    /// Sets known to hold at most one tuple get multiplexers and cheaper comparisons.
    LoneSets keeps Everything,
    /// Counts are compared in unary.
    Totalizer keeps Everything,
    /// A bound on a sum that proves hard also gets a decision diagram, where that is small.
    Diagrams keeps Everything,
    /// Sums are also searched by branch and bound, on their linear relaxation.
    LinearSearch keeps Everything,
    /// A gate with one user gets no variable.
    Inlining keeps Everything,
    /// Enumeration permutes one instance into its whole orbit.
    Orbits keeps Everything,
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
    /// Whether problems that are small enough for brute force are treated as large ones.
    pub(crate) is_eager: bool,
}

impl Switchboard {
    /// Without the techniques that keep less than this.
    pub(crate) fn keeping(mut self, keep: Keep) -> Self {
        Technique::ALL.iter().filter(|it| it.keeps() < keep).for_each(|&technique| self.off.insert(technique));
        self
    }

    /// Without the techniques that lose instances for good. A smaller scope only comes before the real one.
    pub(crate) fn without_symmetry(self) -> Self {
        let mut plain = self.keeping(Keep::Everything);
        plain.off.0 &= self.off.0 | !(1 << Technique::SmallScopes as u32);
        plain
    }

    /// Whether a technique that does not keep every instance has fired while it was on.
    pub(crate) fn has_lost_instances(&self) -> bool {
        Technique::ALL.iter().any(|&it| it.keeps() < Keep::Everything && self.allows(it) && self.used.contains(it))
    }

    pub(crate) fn allows(&self, technique: Technique) -> bool {
        !self.off.contains(technique)
    }

    /// The size from which something is worth doing.
    pub(crate) fn threshold<T: Default>(&self, size: T) -> T {
        if self.is_eager { T::default() } else { size }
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
