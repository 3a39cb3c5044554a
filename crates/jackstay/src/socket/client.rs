//! What a command has of a client, in place of stdin, stdout and signals.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::error::Error;

/// For one call.
pub struct Client {
    input: Option<String>,
    result: OnceLock<String>,
    presence: Arc<Presence>,
}

impl Client {
    pub(super) fn new(input: Option<String>, presence: Arc<Presence>) -> Self {
        Self { input, result: OnceLock::new(), presence }
    }

    pub fn input(&self) -> Option<&str> {
        self.input.as_deref()
    }

    pub fn keep(&self, result: String) -> Result<(), Error> {
        self.result.set(result).map_err(|_| Error::internal("the command gave two results"))
    }

    pub(super) fn result(&self) -> Option<&str> {
        self.result.get().map(String::as_str)
    }

    pub fn interrupt_through(&self, flag: &Arc<AtomicBool>) {
        self.presence.change(|state| state.interrupt = flag.clone());
    }
}

/// Whether anyone still waits for the work of a connection.
#[derive(Default)]
pub(super) struct Presence(Mutex<State>);

#[derive(Default)]
struct State {
    is_over: bool,
    /// That of the latest call. Work may set its own flag too, so calls cannot share one.
    interrupt: Arc<AtomicBool>,
}

impl Presence {
    /// Interrupts the call that runs, and any that follows.
    pub fn end(&self) {
        self.change(|state| state.is_over = true);
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut state);
        state.interrupt.fetch_or(state.is_over, Ordering::Relaxed);
    }
}
