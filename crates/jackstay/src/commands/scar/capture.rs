//! `jackstay scar capture`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{CaptureSource, Captured, Environment, RealTools, capture};
use jackstay_model::text::{counted, printable};

use super::proxy;
use super::running::{AgentOptions, RunOptions, warn_if_cut_short};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

pub const HELP: &str = "Examples:
  jackstay scar capture mail_agent --out leak.jsonl
  jackstay scar capture --run last --out push.jsonl
  jackstay scar capture --out files.jsonl -- mcp-server-filesystem .
  jackstay scar capture --out issues.jsonl --url https://example.com/mcp --port 8808

An agent runs with its real tools, so whatever it does really happens.";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["module", "agent", "agent_cmd", "run", "transcript"]))]
pub struct Arguments {
    /// The same as --agent
    #[arg(value_name = "AGENT_MODULE")]
    module: Option<String>,
    /// Where to write the trace
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// What the agent is asked [default: its module's TASK, or the run's first prompt]
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// The Python module with the real tools [default: the agent's TOOLS or build_world()]
    #[arg(long, value_name = "MODULE", conflicts_with_all = ["agent_cmd", "run", "transcript"])]
    tools: Option<String>,
    /// A run in the journal: a part of its name, or `last`
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// A host's own transcript of a session
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// A stdio MCP server whose tools are the agent's real tools
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["tools", "run", "transcript"])]
    server: Option<String>,
    /// A stdio MCP server to stand in front of, for whatever client starts this command
    #[arg(last = true, value_name = "SERVER", conflicts_with_all = ["source", "tools", "server"])]
    proxied: Vec<String>,
    /// An MCP server on HTTP to stand in front of, at an address that is printed
    #[arg(long, value_name = "URL", conflicts_with_all = ["source", "tools", "server", "proxied"])]
    url: Option<String>,
    /// The port on 127.0.0.1 to serve on, with --url [default: any that is free]
    #[arg(long, short, value_name = "N", requires = "url")]
    #[arg(conflicts_with_all = ["source", "tools", "server", "proxied"])]
    port: Option<u16>,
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
    let Arguments { module, out, task, tools, run, transcript, server, agent, options, .. } =
        arguments;
    let stage = options.stage(terminal, env)?;
    if !arguments.proxied.is_empty() {
        return proxy::run(&arguments.proxied, &out, &task.unwrap_or_default(), &stage, terminal);
    } else if let Some(url) = &arguments.url {
        let task = task.unwrap_or_default();
        show(&proxy::run_http(url, arguments.port, &out, &task, &stage, terminal)?, terminal)?;
        return Ok(ExitCode::SUCCESS);
    }
    module.as_deref().map(proxy::require_command).transpose()?;
    let spec = options.spec(module.or(agent.agent), agent.agent_cmd);
    let source = spec.map(|spec| CaptureSource::Agent { spec, tools });
    let source =
        source.or(run.map(CaptureSource::Run)).or(transcript.map(CaptureSource::Transcript));
    let fix = "name an agent's module, or add `--run last`, `--transcript FILE` or `--url URL`";
    let source = source.ok_or_else(|| Error::bad_input("nothing is named to capture", fix))?;
    let mut server = server.map(|line| proxy::start_server(&line, &stage)).transpose()?;
    let server = server.as_mut().map(|it| it as &mut dyn RealTools);
    show(&capture(&source, server, task.as_deref(), &out, &stage)?, terminal)?;
    Ok(ExitCode::SUCCESS)
}

fn show(captured: &Captured, terminal: &Terminal) -> Result<(), Error> {
    let (file, calls) = (captured.trace.to_string_lossy(), captured.calls);
    match terminal.format() {
        Format::Json => return terminal.json(captured),
        Format::Records => {
            let outcome = captured.outcome.unwrap_or("cut_short");
            terminal.record(&["captured", &file, &calls.to_string(), outcome])?;
        }
        _ => {
            let count = counted(calls, "call");
            let text = format!("captured {count} of {} in {file}", captured.source);
            terminal.hanging(&format!("{} ", terminal.mark(true)), &printable(&text))?;
            terminal.hint("`jackstay scar shrink` cuts it down to the cause");
        }
    }
    captured.fault.iter().for_each(|fault| terminal.warn(fault));
    warn_if_cut_short(captured.outcome.is_none(), terminal);
    Ok(())
}
