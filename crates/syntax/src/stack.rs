//! Stacks for deep recursion. Only the pages that are touched cost memory, but all of a stack counts
//! against a cap such as `ulimit -v`.

use std::sync::LazyLock;

use rustix::process::{Resource, getrlimit};

/// A stack, or those of one pool together, may take this part of a cap.
const PARTS_OF_A_CAP: u64 = 8;

/// What a main thread usually has.
const SMALLEST_BYTES: usize = 8 << 20;

static SHARE: LazyLock<usize> = LazyLock::new(|| {
    let caps = [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current);
    caps.min().and_then(|cap| usize::try_from(cap / PARTS_OF_A_CAP).ok()).unwrap_or(usize::MAX)
});

/// `bytes` for each of so many threads, or as much as a cap on memory leaves them. What is asked
/// for covers the worst input, so ordinary input does with far less.
pub fn affordable_stack(bytes: usize, threads: usize) -> usize {
    bytes.min((*SHARE / threads.max(1)).max(SMALLEST_BYTES))
}

/// Runs `work` with at least `bytes` of stack left, or with what is [affordable](affordable_stack).
pub fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    let size = affordable_stack(bytes, 1);
    // Otherwise each nested call would reserve a share of its own.
    let enough = if size < bytes { size / 2 } else { bytes };
    stacker::maybe_grow(enough, size, work)
}
