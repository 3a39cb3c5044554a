//! MCP: our own tools on stdio; and for replay a server, a client and two recording proxies.
//!
//! Invariant: no async runtime starts before one of these is asked for.

mod client;
mod ours;
mod proxy;
mod sdk;
mod server;
mod tools;
mod web;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use client::RealServer;
pub use ours::serve;
pub use proxy::relay;
pub use server::{Session, StdioClient};
pub use web::{ServerUrl, relay_http};

/// A longer message is not recorded.
const LONGEST_MESSAGE: usize = 64 << 20;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
