//! Runs jobs that give rise to more jobs, with threads only once there prove to be many.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Starting a thread costs about as much as visiting this many folders.
const JOBS_BEFORE_THREADS: usize = 32;

/// Beyond this, threads mostly wait for the file system's locks.
const MAX_THREADS: usize = 8;

/// Runs `first` and every job that `work` adds, and returns each thread's output.
///
/// The newest job goes first, so a walk is depth-first and keeps few folders open.
pub(crate) fn run<Job: Send, Output: Default + Send>(
    first: Job,
    work: impl Fn(Job, &mut Vec<Job>, &mut Output) + Sync,
) -> Vec<Output> {
    let (mut jobs, mut output) = (vec![first], Output::default());
    for _ in 0..JOBS_BEFORE_THREADS {
        let Some(job) = jobs.pop() else { return vec![output] };
        work(job, &mut jobs, &mut output);
    }

    let pool = Pool::new();
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    thread::scope(|scope| {
        let own_share = Share::join(&pool, jobs);
        let help = || Share::join(&pool, Vec::new()).drain(&work, Output::default());
        // If a thread cannot be started, the others do its part.
        let spawned: Vec<_> =
            (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, help)).collect();
        let mut outputs = vec![own_share.drain(&work, output)];
        for thread in spawned {
            outputs.push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outputs
    })
}

/// Where busy threads leave jobs for idle ones.
struct Pool<Job> {
    state: Mutex<PoolState<Job>>,
    changed: Condvar,
    /// A hint that saves busy threads from taking the lock after every job.
    wanted: AtomicBool,
}

struct PoolState<Job> {
    spare: Vec<Job>,
    busy_threads: usize,
}

impl<Job> Pool<Job> {
    fn new() -> Self {
        let state = Mutex::new(PoolState { spare: Vec::new(), busy_threads: 0 });
        Self { state, changed: Condvar::new(), wanted: false.into() }
    }

    fn lock(&self) -> MutexGuard<'_, PoolState<Job>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One thread's jobs. The thread counts as busy while this exists, except as it waits for more.
struct Share<'a, Job> {
    pool: &'a Pool<Job>,
    jobs: Vec<Job>,
}

impl<'a, Job> Share<'a, Job> {
    fn join(pool: &'a Pool<Job>, jobs: Vec<Job>) -> Self {
        pool.lock().busy_threads += 1;
        Self { pool, jobs }
    }

    fn drain<Output>(
        mut self,
        work: &impl Fn(Job, &mut Vec<Job>, &mut Output),
        mut output: Output,
    ) -> Output {
        while let Some(job) = self.jobs.pop().or_else(|| self.wait_for_job()) {
            if !self.jobs.is_empty() && self.pool.wanted.load(Relaxed) {
                self.give_half();
            }
            work(job, &mut self.jobs, &mut output);
        }
        output
    }

    /// Gives away the oldest jobs, which are nearest the top and so tend to be the largest.
    fn give_half(&mut self) {
        let mut state = self.pool.lock();
        self.pool.wanted.store(false, Relaxed);
        state.spare.extend(self.jobs.drain(..self.jobs.len().div_ceil(2)));
        self.pool.changed.notify_all();
    }

    fn wait_for_job(&mut self) -> Option<Job> {
        let mut state = self.pool.lock();
        state.busy_threads -= 1;
        while state.spare.is_empty() && state.busy_threads > 0 {
            self.pool.wanted.store(true, Relaxed);
            state = self.pool.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state.busy_threads += 1;
        self.jobs = std::mem::take(&mut state.spare);
        self.jobs.pop()
    }
}

/// Also runs on a panic, so that the other threads never wait for ever.
impl<Job> Drop for Share<'_, Job> {
    fn drop(&mut self) {
        self.pool.lock().busy_threads -= 1;
        self.pool.changed.notify_all();
    }
}
