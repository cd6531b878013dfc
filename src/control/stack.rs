//! Recursion whose depth costs heap, not the caller's stack.

/// Trees up to this height recurse unchecked, because finding the stack's end costs a system call.
const SHALLOW: u32 = 32;
/// Room for `SHALLOW` levels of the largest unoptimised frames.
const RED_ZONE: usize = 768 << 10;
const SEGMENT: usize = 16 << 20;

/// Runs one level of a recursion that has at most `height` levels left.
#[inline]
pub(crate) fn descend<T>(height: u32, level: impl FnOnce() -> T) -> T {
    if height <= SHALLOW { level() } else { stacker::maybe_grow(RED_ZONE, SEGMENT, level) }
}
