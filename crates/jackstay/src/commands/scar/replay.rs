//! `jackstay scar replay`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jackstay_engine::{Environment, Limits, RemoteWorld, Replayed, replay_once};
use jackstay_model::text::{printable, shorten};

use super::running::{AgentOptions, RunOptions, warn_if_cut_short};
use crate::error::{Error, exit_code};
use crate::mcp::{Session, StdioClient};
use crate::terminal::{DIM, Format, Terminal};

const ARGUMENT_BYTES: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace or a cassette
    #[arg(required_unless_present = "bridge")]
    file: Option<PathBuf>,
    /// Serve it as an MCP server on stdio; the verdict goes to stderr when the client leaves
    #[arg(long, conflicts_with_all = ["agent", "agent_cmd"])]
    mcp: bool,
    /// Serve the run that listens on this socket
    #[arg(long, hide = true, value_name = "SOCKET", conflicts_with = "file")]
    bridge: Option<PathBuf>,
    /// The rule to judge the run by
    #[arg(long, short)]
    rule: Option<String>,
    #[command(flatten)]
    agent: AgentOptions,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Arguments { file, mcp, bridge, rule, agent, options } = arguments;
    let (file, stage) = (file.unwrap_or_default(), options.stage(terminal, env)?);
    if let Some(socket) = bridge {
        return serve_bridge(&socket, &stage.limits);
    }
    let agent =
        if mcp { Box::new(StdioClient) } else { stage.agent(&agent.required(&options)?)? };
    let run = replay_once(&file, &*agent, rule.as_deref(), &stage)?;
    let exit = exit_code(!run.green);
    if mcp {
        tell_verdict(&run, terminal);
        return Ok(exit);
    } else if terminal.format() == Format::Json {
        return terminal.json(&run).map(|()| exit);
    }
    warn(&run, terminal);
    for (number, call) in (1..).zip(&run.calls) {
        let entry = call.entry.map_or("no entry".to_owned(), |entry| format!("entry {entry}"));
        let args = shorten(&call.args.to_string(), ARGUMENT_BYTES).into_owned();
        if terminal.format() == Format::Records {
            terminal.record(&["call", &format!("{number}"), &entry, &call.tool, &args])?;
        } else {
            let label = terminal.paint(DIM, &format!("{number:>4}  {entry:10} "));
            terminal.hanging(&label, &printable(&format!("{} {args}", call.tool)))?;
        }
    }
    let (word, fault) = run.fault.as_ref().map_or(("green", ""), |fault| ("red", fault));
    match terminal.format() {
        Format::Records => terminal.record(&[word, run.outcome, fault])?,
        _ if run.green => terminal.line(format_args!("{} green", terminal.mark(true)))?,
        _ => terminal.hanging(&format!("{} red: ", terminal.mark(false)), &printable(fault))?,
    }
    Ok(exit)
}

fn warn(run: &Replayed, terminal: &Terminal) {
    warn_if_cut_short(run.is_cut_short, terminal);
    run.warnings.iter().for_each(|warning| terminal.warn(warning));
}

/// On stderr, since stdout is the client's.
fn tell_verdict(run: &Replayed, terminal: &Terminal) {
    warn(run, terminal);
    let misses = run.calls.iter().filter(|call| call.entry.is_none()).count();
    let counts = format!("calls: {}, with no entry: {misses}", run.calls.len());
    let line = match &run.fault {
        _ if terminal.format() == Format::Json => serde_json::to_string(run).unwrap_or_default(),
        Some(fault) => format!("red: {} ({counts})", printable(fault)),
        None => format!("green ({counts})"),
    };
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// The run hears of us only once a client has connected, which is how it knows that one has.
fn serve_bridge(socket: &Path, limits: &Limits) -> Result<ExitCode, Error> {
    if let Some(session) = Session::open(limits).map_err(Error::internal)? {
        let mut world = RemoteWorld::connect(socket).map_err(|error| {
            let cause = format!("no run can be reached at `{}`: {error}", socket.display());
            Error::bad_input(cause, "each run has its own $JACKSTAY_MCP_CONFIG; do not keep a copy")
        })?;
        session.serve(&mut world, limits);
    }
    Ok(ExitCode::SUCCESS)
}
