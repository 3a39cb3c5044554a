//! Recognises and redacts secrets.
//!
//! Invariant: every scan is linear and compiles no pattern, so it can run on each hook call.

mod context;
mod redact;
mod tokens;

pub use context::names_a_secret;
pub use redact::{REDACTED, Redactor, redact};
pub use tokens::holds_token;
