//! What can go wrong.

use std::io;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::{ErrorKind, WIRE_MAJOR};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot connect to `{}`: {cause}; is `jackstay serve` running?", path.display())]
    Connect { path: PathBuf, cause: io::Error },
    #[error("the server's wire is `{server}`, not {WIRE_MAJOR}.x; use the client of its release")]
    Version { server: String },
    /// Nothing was sent.
    #[error("the params cannot be written as JSON: {0}")]
    Params(serde_json::Error),
    /// The call failed, and the connection can be used again.
    #[error(transparent)]
    Remote(RemoteError),
    /// The connection is closed now. The call may or may not have been carried out.
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error("an earlier fault closed this connection; connect again")]
    Closed,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("the socket failed: {0}")]
    Io(io::Error),
    #[error("the connection ended before a whole reply")]
    Truncated,
    #[error("the reply is not UTF-8")]
    NotUtf8,
    #[error("the reply is no JSON object: {0}")]
    NotJson(serde_json::Error),
    #[error("the reply is not JSON-RPC 2.0")]
    NotJsonRpc,
    #[error("the reply has both a result and an error, or neither")]
    NotOneOutcome,
    #[error("the reply's id is {found}, not {expected}")]
    ForeignId { expected: u64, found: String },
    /// An error with no id, as from a server that is busy, or for a request that is too long.
    #[error("the server did not take the request: {0}")]
    Rejected(RemoteError),
    #[error("the result is not of the method's type: {0}")]
    UnexpectedResult(serde_json::Error),
}

/// The server's error object.
#[derive(Debug, Clone, PartialEq, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct RemoteError {
    pub code: i64,
    pub message: String,
    /// From this version's server, an [`ErrorData`](crate::types::ErrorData).
    #[serde(default)]
    pub data: Box<Value>,
}

impl RemoteError {
    /// None for a code that this crate does not know.
    pub fn kind(&self) -> Option<ErrorKind> {
        ErrorKind::of(self.code)
    }

    /// The next step.
    pub fn hint(&self) -> Option<&str> {
        self.data["hint"].as_str()
    }
}
