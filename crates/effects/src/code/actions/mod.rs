//! What library calls do. Each action serves every language; the tables map names to them.
//!
//! An action takes a method's receiver as its first argument, so `Path.unlink` and `os.remove` are
//! the same action.

pub mod collections;
pub mod databases;
pub mod files;
pub mod formatting;
pub mod git;
pub mod imports;
pub mod listing;
pub mod network;
pub mod options;
pub mod paths;
pub mod patterns;
pub mod processes;
pub mod runtime;
pub mod streams;
pub mod text;

use super::interpreter::{Call, Machine, Value};

/// Gives its first argument.
pub fn same(_: &mut Machine, call: &Call) -> Value {
    call.args.first().or(call.named.first().map(|(_, value)| value)).cloned().unwrap_or(Value::Null)
}

/// Gives something that shows nothing of its arguments, such as a size or a hash.
pub fn word(_: &mut Machine, _: &Call) -> Value {
    Value::word()
}

/// Gives something that is computed from its arguments, and leaves them alone.
pub fn derived(m: &mut Machine, call: &Call) -> Value {
    m.derive(&call.values().cloned().collect::<Vec<_>>())
}
