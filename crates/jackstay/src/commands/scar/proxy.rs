//! `jackstay scar capture` with a real MCP server.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use jackstay_engine::{Captured, ProxyTrace, Stage};

use crate::error::Error;
use crate::loopback;
use crate::mcp::{RealServer, ServerUrl, relay, relay_http};
use crate::terminal::Terminal;

const CHECK: &str = "check that the server's command runs in this folder, and speaks MCP on stdio";

pub fn require_command(line: &str) -> Result<(), Error> {
    if line.starts_with("http://") || line.starts_with("https://") {
        let fix = "record it with `jackstay scar capture --out FILE --url URL`";
        return Err(Error::bad_input("an address is neither a command nor a module", fix));
    }
    Ok(())
}

pub fn start_server(line: &str, stage: &Stage) -> Result<RealServer, Error> {
    require_command(line)?;
    let unusable = |cause| Error::bad_input(format!("the server cannot be used: {cause}"), CHECK);
    RealServer::start(line, &stage.limits).map_err(unusable)
}

/// Stands in for the server, down to its exit code.
pub fn run(
    words: &[String],
    out: &Path,
    task: &str,
    stage: &Stage,
    terminal: &Terminal,
) -> Result<ExitCode, Error> {
    let (program, arguments) =
        words.split_first().ok_or_else(|| Error::bad_input("no server is named", CHECK))?;
    require_command(program)?;
    let trace = ProxyTrace::start(out, task, &words.join(" "), &stage.site)?;
    let server =
        Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let server = server.map_err(|cause| {
        Error::bad_input(format!("`{program}` cannot be started: {cause}"), CHECK)
    })?;
    let status = relay(server, trace, &stage.limits, terminal)?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Serves in the place of the server at `url`, until it is interrupted.
pub fn run_http(
    url: &str,
    port: Option<u16>,
    out: &Path,
    task: &str,
    stage: &Stage,
    terminal: &Terminal,
) -> Result<Captured, Error> {
    let server = ServerUrl::parse(url)?;
    if server.is_on_loopback_at(port) {
        let fix = "give --url the server's own address, and --port another port";
        return Err(Error::bad_input("--url is the proxy's own address", fix));
    }
    let (client, (listener, origin)) = (server.client()?, loopback::listen(port)?);
    // The rest of an address may be a key.
    let trace = ProxyTrace::start(out, task, &server.origin(), &stage.site)?;
    loopback::announce(&format!("{origin}{}", server.target()), terminal)?;
    terminal.hint("give the client this address for the server; Ctrl-C ends the recording");
    let captured = relay_http(listener, server, client, trace, &stage.limits, terminal)?;
    if captured.calls == 0 && captured.outcome.is_some() {
        let fix = "check that the client has the printed address, with the server's right path";
        return Err(Error::bad_input("no call was answered, so nothing is recorded", fix));
    }
    Ok(captured)
}
