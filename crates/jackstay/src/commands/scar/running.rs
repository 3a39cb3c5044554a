//! The options that every command which runs an agent has.

use std::time::Duration;

use jackstay_engine::{AgentSpec, Environment, Limits, Protocol, Stage};

use crate::commands::{current_dir, own_binary, site};
use crate::error::Error;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct AgentOptions {
    /// A Python module with run_agent(world), found from this folder
    #[arg(long, short, value_name = "MODULE", conflicts_with = "agent_cmd")]
    pub agent: Option<String>,
    /// Any program; its tools are served over the line protocol or MCP
    #[arg(long, value_name = "COMMAND")]
    pub agent_cmd: Option<String>,
}

#[derive(clap::Args)]
pub struct RunOptions {
    /// How a command gets its tools [default: mcp if it mentions $JACKSTAY_MCP_..., else lines]
    #[arg(long, value_parser = ["lines", "mcp"])]
    protocol: Option<String>,
    /// End a run at the first call that no entry answers
    #[arg(long)]
    strict: bool,
    /// The longest that one run may take, such as 30 or 5m
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = duration)]
    timeout: Duration,
    /// The most calls that one run may make
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    max_steps: usize,
    /// How many runs may go on at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
}

fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok()).filter(|it| !it.is_zero());
    time.ok_or_else(|| "write a time such as 30, 500ms or 5m".to_owned())
}

impl AgentOptions {
    pub fn spec(self, options: &RunOptions) -> Option<AgentSpec> {
        options.spec(self.agent, self.agent_cmd)
    }

    pub fn required(self, options: &RunOptions) -> Result<AgentSpec, Error> {
        let fix = "add `--agent MODULE` or `--agent-cmd 'COMMAND'`";
        self.spec(options).ok_or_else(|| Error::bad_input("no agent is named", fix))
    }
}

impl RunOptions {
    pub fn spec(&self, module: Option<String>, command: Option<String>) -> Option<AgentSpec> {
        let named = |name: &str| if name == "mcp" { Protocol::Mcp } else { Protocol::Lines };
        let protocol = self.protocol.as_deref().map(named);
        module.map(AgentSpec::Module).or(command.map(|line| AgentSpec::Command(line, protocol)))
    }

    /// From here on, a signal ends the agents and their children before it ends us.
    pub fn stage(&self, terminal: &Terminal, env: &Environment) -> Result<Stage, Error> {
        let usual = Limits::default();
        let jobs = self.jobs.map_or(usual.jobs, usize::from);
        let limits = Limits {
            time: self.timeout,
            steps: self.max_steps,
            is_strict: self.strict,
            jobs,
            ..usual
        };
        terminal.interrupt_through(&limits.interrupt)?;
        Ok(Stage::new(site(env)?, current_dir()?, own_binary()?, limits))
    }
}

pub fn warn_if_cut_short(is_cut_short: bool, terminal: &Terminal) {
    if is_cut_short {
        terminal.warn("the trace was cut short: it has no end, so its last calls may be missing");
    }
}
