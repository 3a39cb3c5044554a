//! Work on many files at once.

use std::sync::LazyLock;

use rayon::ThreadPool;

/// Parsers and binders recurse. Only the pages that are touched cost anything.
const STACK_BYTES: usize = 256 << 20;

static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

/// The parallel iterators in `work` run on threads with deep stacks.
pub(crate) fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
