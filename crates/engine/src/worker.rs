//! The thread on which a call is worked out. It has a deep stack, and whoever waits for it
//! outlives its panics and its stalls.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use jackstay_model::Verdict;
use jackstay_model::limits::{STACK_BYTES, WATCHDOG};
use jackstay_syntax::{affordable_stack, with_stack};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("it was not worked out within {} seconds", WATCHDOG.as_secs())]
    TimedOut,
    #[error("a bug in Jackstay struck at {0}")]
    Panicked(String),
    #[error("no thread could be started ({0})")]
    NoThread(io::Error),
}

impl Failure {
    pub(crate) fn verdict(&self) -> Verdict {
        unreadable(self)
    }
}

pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Verdict {
    jackstay_rules::unreadable(format!("This call could not be checked: {cause}."))
}

thread_local! {
    /// `Some` on a worker's thread, where it takes the place of a panic.
    static PANIC_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(crate) struct Worker<T>(Receiver<Result<T, Failure>>);

impl<T: Send + 'static> Worker<T> {
    /// `work` reports through the function that it is given, as often as it likes.
    pub(crate) fn start(work: impl FnOnce(&dyn Fn(T)) + Send + 'static) -> Self {
        silence_worker_panics();
        let (sender, receiver) = mpsc::channel();
        let spare = sender.clone();
        // A send fails only once nobody waits for it any more.
        let builder = thread::Builder::new().stack_size(affordable_stack(STACK_BYTES, 1));
        let started = builder.spawn(move || {
            PANIC_PLACE.set(Some(String::new()));
            let report = |progress| drop(sender.send(Ok(progress)));
            if panic::catch_unwind(AssertUnwindSafe(|| work(&report))).is_err() {
                drop(sender.send(Err(Failure::Panicked(PANIC_PLACE.take().unwrap_or_default()))));
            }
        });
        if let Err(error) = started {
            drop(spare.send(Err(Failure::NoThread(error))));
        }
        Self(receiver)
    }

    /// The next report. A worker that is given up on runs on until the process ends.
    pub(crate) fn next(&self, patience: Duration) -> Result<T, Failure> {
        self.0.recv_timeout(patience).unwrap_or_else(|error| match error {
            RecvTimeoutError::Timeout => Err(Failure::TimedOut),
            RecvTimeoutError::Disconnected => Err(Failure::Panicked("its thread's end".into())),
        })
    }
}

/// For analysis that nobody has to outlive.
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    with_stack(STACK_BYTES, work)
}

/// Only the place is kept: a panic's message may quote the contents of a file.
fn silence_worker_panics() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            PANIC_PLACE.with_borrow_mut(|place| match (place, panic.location()) {
                (Some(place), Some(location)) => *place = location.to_string(),
                _ => usual(panic),
            });
        }));
    });
}
