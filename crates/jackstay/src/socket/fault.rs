//! JSON-RPC's error object. A command's failure has its exit code for a code.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{BAD_INPUT, Error, FINDING, INTERNAL, INTERRUPTED, STALE};

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const BUSY: i32 = -32000;

/// Each code, with its name and meaning.
pub const CODES: [(i32, &str, &str); 10] = [
    (INTERNAL as i32, "internal", "Jackstay itself failed"),
    (BAD_INPUT as i32, "bad_input", "A name, a file or a value cannot be used"),
    (FINDING as i32, "refused", "The guard stops the call, or an edit is refused"),
    (STALE as i32, "stale", "What the call refers to has changed since it was read"),
    (INTERRUPTED as i32, "interrupted", "The server was told to end"),
    (PARSE_ERROR, "parse_error", "The line is not JSON in UTF-8"),
    (INVALID_REQUEST, "invalid_request", "The line is no request, or is past a limit"),
    (METHOD_NOT_FOUND, "method_not_found", "There is no such method"),
    (INVALID_PARAMS, "invalid_params", "The params do not fit the method"),
    (BUSY, "busy", "The server has all the connections that it takes"),
];

#[derive(Debug, Serialize)]
pub struct Fault {
    pub code: i32,
    pub message: String,
    data: ErrorData,
}

/// The `data` of every error.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ErrorData {
    /// The next step.
    hint: Option<String>,
    /// Lines that show the place, or the candidates.
    details: Vec<String>,
}

impl Fault {
    pub fn new(code: i32, message: impl Display, hint: &str) -> Self {
        let data = ErrorData { hint: Some(hint.to_owned()), details: Vec::new() };
        Self { code, message: message.to_string(), data }
    }

    pub fn params(message: impl Display) -> Self {
        Self::new(INVALID_PARAMS, message, "`rpc.discover` lists the params of each method")
    }
}

impl From<Error> for Fault {
    fn from(Error { code, message, excerpt, hint }: Error) -> Self {
        Self { code: code.into(), message, data: ErrorData { hint, details: excerpt } }
    }
}
