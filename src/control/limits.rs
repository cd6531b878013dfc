//! The sizes past which relfind answers with an error instead of exhausting the host.

/// The most atoms in a universe.
pub const MAX_ATOMS: usize = 1 << 22;

/// The most columns in a relation or an expression.
pub const MAX_ARITY: usize = 1024;

/// The most entries (tuples times columns) in one tuple set.
pub const MAX_SET_ENTRIES: usize = 1 << 27;

/// The most bits that the range of an integer expression may need.
pub const MAX_INTEGER_BITS: usize = 4096;

/// The most variables that one subformula may use from the binders around it.
pub const MAX_FREE_VARIABLES: usize = 4096;

/// The most alternations between universals and existentials over sets, one inside the other.
pub const MAX_ALTERNATIONS: usize = 64;

/// The most levels of brackets and operands that may be open at one place in a Kodkodi text.
pub const MAX_NESTING: usize = 100_000;

/// The most entries that the ranges, products and set operations of one Kodkodi problem may compute.
pub const MAX_COMPUTED_ENTRIES: usize = 1 << 28;

/// The most that a job's memory budget is by default, in bytes. It is never more than half of the
/// machine's or the container's memory.
pub const DEFAULT_MEMORY_BUDGET: usize = if usize::BITS > 32 { 8 } else { 2 } << 30;
