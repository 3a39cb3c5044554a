//! Work on many files at once.

use std::sync::LazyLock;

use jackstay_syntax::affordable_stack;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Parsers and binders recurse. Only the pages that are touched cost anything.
const STACK_BYTES: usize = 256 << 20;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    ThreadPoolBuilder::new().stack_size(affordable_stack(STACK_BYTES, cores)).build().ok()
});

/// The parallel iterators in `work` run on threads with deep stacks.
pub fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
