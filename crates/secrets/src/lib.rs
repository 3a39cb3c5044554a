//! Recognises and redacts secrets.
//!
//! Invariant: every scan is linear and compiles no pattern, so it can run on each hook call.

mod code;
mod context;
mod digest;
mod escaped;
mod files;
mod labels;
mod logins;
mod names;
mod recall;
mod redact;
mod tables;
mod taint;
mod tokens;

pub use context::names_a_secret;
pub use digest::digest;
pub use files::{Credential, credential, credential_stores, may_be_credential};
pub use labels::{is_secret_field, is_secret_pair};
pub use logins::{logins_in_field, logins_in_target};
pub use names::{is_secret_name, is_secret_variable, parse_variables};
pub use recall::Recogniser;
pub use redact::{REDACTED, Redactor, Tagger, redact};
pub use taint::{Fingerprinter, each_reading};
pub use tokens::holds_token;
