//! What our HTTP servers share: they listen on loopback, and answer only to its names.

use std::net::{Ipv4Addr, TcpListener};

use axum::http::HeaderMap;
use axum::http::header::HOST;

use crate::error::Error;
use crate::terminal::{BOLD, Format, Terminal};

/// Gives the origin too. With no `port`, any that is free is taken.
pub fn listen(port: Option<u16>) -> Result<(TcpListener, String), Error> {
    let port = port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        Error::bad_input(
            format!("cannot listen on port {port}: {error}"),
            "choose another with --port, or leave that out",
        )
    })?;
    listener.set_nonblocking(true).map_err(Error::internal)?;
    let origin = format!("http://{}", listener.local_addr().map_err(Error::internal)?);
    Ok((listener, origin))
}

pub fn announce(address: &str, terminal: &Terminal) -> Result<(), Error> {
    match terminal.format() {
        Format::Json => terminal.json(&serde_json::json!({ "address": address })),
        Format::Records | Format::Person => terminal.verbatim(terminal.paint(BOLD, address)),
    }
}

pub fn is_name(name: &str) -> bool {
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// The request's `Host`, unless it is another name, as it is after DNS rebinding. Any port will
/// do, since a tunnel may have one of its own.
pub fn host(headers: &HeaderMap) -> Option<&str> {
    let host = headers.get(HOST)?.to_str().ok()?;
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    is_name(name.map_or(host, |(name, _)| name)).then_some(host)
}
