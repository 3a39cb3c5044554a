//! MCP on stdio: a server, a recording proxy, and a client of one server.
//!
//! Invariant: an async runtime exists only inside a [`Session`].

mod client;
mod proxy;
mod server;

pub use client::RealServer;
pub use proxy::relay;
pub use server::{Session, StdioClient};
