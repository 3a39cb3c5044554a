//! From an agent as the user names it to one that can be run.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use jackstay_journal::redactor;
use jackstay_replay::process::{Launch, ProgramAgent, Transport, python_sources};
use jackstay_replay::{Agent, Limits, Recording, Scrubber};
use jackstay_secrets::Redactor;
use jackstay_worktree::Site;

use super::ReplayError;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AgentSpec {
    /// A Python module with `run_agent(world)`.
    Module(String),
    /// A line of shell. With no protocol given, it is MCP if the line mentions our variables for that.
    Command(String, Option<Protocol>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Lines,
    Mcp,
}

/// Where agents are run, and within which limits.
pub struct Stage {
    pub site: Site,
    pub cwd: PathBuf,
    /// Our own program, which agents start as their MCP server.
    pub binary: PathBuf,
    pub limits: Limits,
    /// Those in the agents' command lines, which the agents may repeat.
    secrets: Mutex<Vec<String>>,
}

impl AgentSpec {
    pub fn uses_mcp(&self) -> bool {
        match self {
            Self::Command(line, None) => line.contains("JACKSTAY_MCP_"),
            Self::Command(_, protocol) => *protocol == Some(Protocol::Mcp),
            Self::Module(_) => false,
        }
    }
}

/// The system would look for an interpreter whose name ends in a carriage return.
fn has_crlf_shebang(script: &Path) -> bool {
    let mut line = Vec::new();
    let read =
        File::open(script).and_then(|it| BufReader::new(it.take(256)).read_until(b'\n', &mut line));
    read.is_ok() && line.starts_with(b"#!") && line.ends_with(b"\r\n")
}

impl Stage {
    pub fn new(site: Site, cwd: PathBuf, binary: PathBuf, limits: Limits) -> Self {
        Self { site, cwd, binary, limits, secrets: Mutex::default() }
    }

    fn secrets(&self) -> MutexGuard<'_, Vec<String>> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn redactor(&self) -> Redactor {
        let mut redactor = redactor(&self.site);
        self.secrets().iter().for_each(|secret| redactor.learn(secret));
        redactor
    }

    pub(super) fn scrubbed(&self, text: &str) -> String {
        let mut value = text.into();
        Scrubber::new(self.redactor()).value(&mut value);
        value.as_str().unwrap_or_default().to_owned()
    }

    pub fn agent(&self, spec: &AgentSpec) -> Result<Box<dyn Agent>, ReplayError> {
        let line = match spec {
            AgentSpec::Module(name) => return Ok(self.python_agent(name, None)),
            AgentSpec::Command(line, _) => line,
        };
        let script = line.split_whitespace().next().filter(|it| it.contains('/'));
        if let Some(script) = script.filter(|it| has_crlf_shebang(&self.cwd.join(it))) {
            let message = format!("`{script}` cannot start, since its `#!` line ends in CRLF");
            return Err(ReplayError::unusable(message, "save it with LF line ends"));
        }
        self.secrets().extend(Redactor::default().secrets(line).into_iter().map(str::to_owned));
        let bridge =
            [&*self.binary.to_string_lossy(), "scar", "replay", "--bridge"].map(str::to_owned);
        Ok(Box::new(ProgramAgent::new(Launch {
            name: jackstay_secrets::redact(line).into_owned(),
            program: "sh".into(),
            arguments: vec!["-c".into(), line.into()],
            folder: self.cwd.clone(),
            env: self.site.env().clone(),
            transport: if spec.uses_mcp() {
                Transport::Bridge(bridge.into())
            } else {
                Transport::Lines
            },
        })))
    }

    pub(super) fn python_agent(&self, name: &str, tools: Option<&str>) -> Box<dyn Agent> {
        Box::new(ProgramAgent::new(Launch::python(name, tools, &self.cwd, &self.site)))
    }

    /// The absolute paths that an agent can depend on, whether or not they exist. None if unsure.
    pub fn sources(&self, spec: &AgentSpec) -> Option<Vec<PathBuf>> {
        let AgentSpec::Module(name) = spec else { return None };
        python_sources(name, &self.cwd, &self.site)
    }

    /// The same for each way to name one Python agent, by its module or by its file.
    pub(super) fn usual_name(&self, agent: &str) -> String {
        let target = agent.strip_suffix(":run_agent").unwrap_or(agent);
        let (target, function) = target.split_once(':').unwrap_or((target, ""));
        let path = Path::new(target.strip_suffix(".py").unwrap_or(target));
        let parts = path.strip_prefix(&self.cwd).unwrap_or(path).iter();
        let parts = parts.map(|it| it.to_string_lossy()).filter(|it| it != "." && it != "__init__");
        let module = Vec::from_iter(parts).join(".");
        format!("{}:{function}", module.strip_prefix("src.").unwrap_or(&module))
    }

    /// A trace or a cassette, redacted.
    pub fn load(&self, path: &Path) -> Result<Recording, ReplayError> {
        Ok(Recording::load(path, self.redactor())?)
    }
}
