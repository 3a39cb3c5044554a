//! `jackstay ui`: the viewer, a page that is served on loopback and calls the engine's operations.
//!
//! Invariant: the page does what only a person may, so its token goes to stdout and nowhere else.

mod access;
mod drawing;
mod operations;
mod server;
#[cfg(test)]
mod typings;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jackstay_engine::{Environment, Site, host_behind};

use self::access::Keys;
use crate::commands::site;
use crate::error::Error;
use crate::loopback;
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[group(id = "viewer")]
pub struct Arguments {
    /// The port on 127.0.0.1 to serve on [default: any that is free]
    #[arg(long, short, value_name = "N")]
    port: Option<u16>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_browser: bool,
}

pub fn run(
    arguments: &Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let site = site(env)?;
    // The guard stops an agent that starts us. This holds where it has not seen that.
    if let Some(host) = host_behind(&site).filter(|_| !io::stdin().is_terminal()) {
        return Err(Error::bad_input(
            format!("`jackstay ui` is for a person, and this is the shell of {host}"),
            "run it in a terminal of your own",
        ));
    }
    let stop = Arc::new(AtomicBool::new(false));
    terminal.interrupt_through(&stop)?;
    serve(arguments, &site, &stop, terminal).map(|()| ExitCode::SUCCESS)
}

/// Until `stop` is set.
pub fn serve(
    arguments: &Arguments,
    site: &Site,
    stop: &AtomicBool,
    terminal: &Terminal,
) -> Result<(), Error> {
    let (listener, origin) = loopback::listen(arguments.port)?;
    let keys = Keys::new().map_err(Error::internal)?;
    loopback::announce(&format!("{origin}/#token={}", keys.token()), terminal)?;
    if rustix::fs::fstat(io::stdout()).is_ok_and(is_file) {
        terminal.warn("the address has gone to a file; an agent that reads it can approve calls");
    }
    terminal.hint("whoever has this address can act as you; Ctrl-C ends the viewer");
    // Every process can read a browser's arguments, so those get a ticket that works once.
    if !arguments.no_browser
        && open::that_detached(format!("{origin}/#ticket={}", keys.issue_ticket())).is_err()
    {
        terminal.hint("no browser could be started; open the address in one");
    }
    server::serve(listener, keys, site, stop).map_err(Error::internal)
}

fn is_file(stat: rustix::fs::Stat) -> bool {
    rustix::fs::FileType::from_raw_mode(stat.st_mode).is_file()
}
