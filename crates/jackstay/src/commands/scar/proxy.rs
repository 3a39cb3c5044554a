//! `jackstay scar capture` with a real MCP server.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use jackstay_engine::{ProxyTrace, Stage};

use crate::error::Error;
use crate::mcp::{RealServer, relay};
use crate::terminal::Terminal;

const CHECK: &str = "check that the server's command runs in this folder, and speaks MCP on stdio";

pub fn start_server(line: &str, stage: &Stage) -> Result<RealServer, Error> {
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
    let trace = ProxyTrace::start(out, task, words, &stage.site)?;
    let server =
        Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let server = server.map_err(|cause| {
        Error::bad_input(format!("`{program}` cannot be started: {cause}"), CHECK)
    })?;
    let status = relay(server, trace, &stage.limits, terminal)?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
