//! What a host tells us, in terms that belong to no host.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A tool call that an agent is about to make.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub agent: AgentId,
    /// Where the call runs. It follows the agent's earlier `cd`s.
    pub cwd: PathBuf,
    /// Where the agent was started, if the host says.
    pub start_dir: Option<PathBuf>,
    pub call: Call,
    pub traits: HostTraits,
}

/// What the user said to an agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prompt {
    pub agent: AgentId,
    pub cwd: PathBuf,
    /// Where the agent was started, if the host says.
    pub start_dir: Option<PathBuf>,
    pub text: String,
}

/// A session starts, or has lost its context to a resume, a clear or a compaction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionStart {
    pub agent: AgentId,
    pub cwd: PathBuf,
    /// Where the agent was started, if the host says.
    pub start_dir: Option<PathBuf>,
    /// The host's word for why, such as `resume`. Empty if it has none.
    pub source: String,
}

/// An agent has finished its answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TurnEnd {
    pub agent: AgentId,
    pub cwd: PathBuf,
    /// Where the agent was started, if the host says.
    pub start_dir: Option<PathBuf>,
    /// A hook has already sent the agent back to work in this turn.
    pub was_sent_back: bool,
}

/// Starts the output of a command that the host has left running.
pub const STILL_RUNNING: &str = "[still running in the background]";

/// How a tool call ended.
#[derive(Debug, Clone, PartialEq)]
pub struct CallResult {
    /// The call as it was announced: the same agent and action, and the same id or none.
    pub event: Event,
    /// What the tool gave back, or its error.
    pub output: String,
    /// None where the host does not say.
    pub failed: Option<bool>,
}

/// What the host that really made the call can do, whichever host's hook it came through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct HostTraits {
    /// It puts a call to its user, and refuses the call if nobody is there.
    pub can_ask: bool,
    /// The agent can type into a running program without any hook firing.
    pub types_unseen: bool,
}

/// One run of one agent.
#[derive(
    Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct AgentId {
    pub host: String,
    pub session: String,
    pub subagent: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The same for every delivery of one call, and different for a retry. None if we cannot tell.
    pub id: Option<String>,
    /// The host's name for the tool.
    pub tool: String,
    pub action: Action,
}

/// What the agent asked for. Paths are as given, so they may be relative or start with `~`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Shell {
        command: String,
    },
    /// A command in a shell language that we cannot read, such as PowerShell.
    ForeignShell {
        shell: String,
        command: String,
    },
    Read {
        path: String,
    },
    Write {
        path: String,
        content: String,
    },
    /// A change to part of a file or notebook.
    Edit {
        path: String,
        replacements: Vec<Replacement>,
    },
    Delete {
        path: String,
    },
    Move {
        from: String,
        to: String,
    },
    Search(Search),
    /// Names the files below `path` that match a glob.
    List {
        path: String,
        pattern: String,
    },
    Fetch {
        url: String,
    },
    Mcp {
        server: String,
        tool: String,
        arguments: serde_json::Value,
    },
    /// One call that does these in order, such as a patch to several files.
    Several {
        actions: Vec<Action>,
    },
    /// A tool that touches neither files nor the network, such as starting a sub-agent.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Replacement {
    /// Empty where the host does not say what is replaced.
    pub old: String,
    pub new: String,
}

/// A host's own search tool: a regular expression over the files that git does not ignore.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Search {
    pub pattern: String,
    pub path: String,
    /// Globs that narrow the files; a leading `!` excludes.
    pub globs: Vec<String>,
    /// A file type that narrows the files, such as `py`.
    pub file_type: Option<String>,
    pub ignore_case: bool,
    /// False if only file names or counts come back.
    pub prints_lines: bool,
}
