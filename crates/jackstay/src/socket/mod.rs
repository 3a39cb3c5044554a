//! `jackstay serve`: the commands as JSON-RPC methods on a unix socket.
//!
//! A method's params are its command's arguments, and a call runs that command in this process
//! with a [`Terminal`] that keeps the JSON. So a result is what `--json` prints, and nothing
//! that a command reads is kept from one call to the next.

mod call;
mod client;
mod connections;
mod document;
mod fault;
mod listener;
mod methods;
mod params;
mod rpc;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::Environment;
use serde::Serialize;
use signal_hook::consts::SIGHUP;

use self::call::Service;
pub use self::client::Client;
use self::listener::Listener;
use crate::commands::{report, site};
use crate::error::Error;
use crate::terminal::{ENDING_SIGNALS, Terminal};

/// Within one major version the wire only grows.
const WIRE_VERSION: &str = "1.0.0";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to listen [default: a path of this worktree's own, in a private folder]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
}

#[derive(Serialize)]
struct Listening<'a> {
    socket: &'a str,
    wire: &'a str,
}

pub fn serve(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let path = match arguments.socket {
        Some(path) => std::path::absolute(path),
        None => site(env)?.socket_path(),
    };
    let path = path.map_err(|error| {
        Error::bad_input(format!("there is no place for the socket: {error}"), listener::ELSEWHERE)
    })?;
    let signals = prepare_process().map_err(Error::internal)?;
    let listener = Listener::claim(&path)?;
    let socket = path.to_string_lossy();
    report(terminal, &Listening { socket: &socket, wire: WIRE_VERSION }, "listening", &socket)?;
    terminal.hint("Ctrl-C ends it");
    connections::serve(listener, &signals, Service::new(env.clone())).map_err(Error::internal)?;
    Ok(ExitCode::SUCCESS)
}

/// Gives a stream that can be read once we are told to end.
fn prepare_process() -> io::Result<UnixStream> {
    // A test runner that a call starts would inherit it.
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    let (signals, sender) = UnixStream::pair()?;
    // `nohup` leaves neither on a terminal, and a handler would undo its work.
    let heeds_hangup = io::stdout().is_terminal() || io::stderr().is_terminal();
    for signal in ENDING_SIGNALS.into_iter().filter(|it| heeds_hangup || *it != SIGHUP) {
        signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
    }
    Ok(signals)
}
