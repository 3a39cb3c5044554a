//! MCP on stdio: our own tools; and for replay a server, a recording proxy and a client.
//!
//! Invariant: an async runtime exists only in here.

mod client;
mod ours;
mod proxy;
mod sdk;
mod server;
mod tools;

pub use client::RealServer;
pub use ours::serve;
pub use proxy::relay;
pub use server::{Session, StdioClient};
