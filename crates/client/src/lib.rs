//! A typed client for the socket of `jackstay serve`.
//!
//! ```no_run
//! use jackstay_client::{Client, methods};
//!
//! let mut client = Client::connect("/tmp/app.sock")?;
//! let found = client.call(&methods::Uses { name: "Cart.total".into(), ..Default::default() })?;
//! for it in found.uses {
//!     println!("{}:{} in {}", it.path, it.line, it.user);
//! }
//! # Ok::<(), jackstay_client::Error>(())
//! ```
//!
//! [`methods`] and [`types`] are generated from the server's OpenRPC document. A newer server may
//! send more than they know: a field is ignored, and a value becomes `Unrecognised`.
//!
//! Invariant: each call is sent once. The client starts no server, and has no cache, reconnect or
//! retry, since some methods write.

mod connection;
mod error;
pub mod methods;
pub mod types;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::connection::Connection;
pub use self::error::{Error, Fault, RemoteError};
pub use self::types::{ErrorKind, WIRE_MAJOR};

/// The params of a method, which also name it and its result.
pub trait Method: Serialize {
    const NAME: &'static str;
    type Result: DeserializeOwned;
}

/// One connection, with one call at a time. Calls on several connections run side by side.
#[derive(Debug)]
pub struct Client {
    /// None after a fault.
    connection: Option<Connection>,
}

impl Client {
    /// Connects to a server that is running, and refuses one of another major version.
    pub fn connect(socket: impl AsRef<Path>) -> Result<Self, Error> {
        let path = socket.as_ref();
        let connection = Connection::open(path)
            .map_err(|cause| Error::Connect { path: path.to_owned(), cause })?;
        let mut client = Self { connection: Some(connection) };
        // Another major version may have changed the rest of this result.
        let handshake: Value = client.call_by_name(methods::Version::NAME, &methods::Version {})?;
        let wire = handshake["wire"].as_str().unwrap_or_default();
        match wire.split('.').next().and_then(|major| major.parse().ok()) {
            Some(WIRE_MAJOR) => Ok(client),
            _ => Err(Error::Version { server: wire.to_owned() }),
        }
    }

    pub fn call<M: Method>(&mut self, params: &M) -> Result<M::Result, Error> {
        self.call_by_name(M::NAME, params)
    }

    /// For a method that is newer than this crate.
    pub fn call_by_name<R: DeserializeOwned>(
        &mut self,
        method: &str,
        params: &impl Serialize,
    ) -> Result<R, Error> {
        let params = serde_json::to_value(params).map_err(Error::Params)?;
        let mut connection = self.connection.take().ok_or(Error::Closed)?;
        let outcome = match connection.exchange(method, params)? {
            Ok(result) => Ok(serde_json::from_value(result).map_err(Fault::UnexpectedResult)?),
            Err(error) => Err(Error::Remote(error)),
        };
        self.connection = Some(connection);
        outcome
    }
}
