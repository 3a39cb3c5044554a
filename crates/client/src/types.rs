//! The types of the results.
//!
//! Generated from docs/openrpc.json by `UPDATE_DOCS=1 cargo test`. Do not edit.

#![allow(clippy::large_enum_variant, reason = "a box would be in the way of a pattern")]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const WIRE_MAJOR: u64 = 1;

/// What an error's code means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Jackstay itself failed
    Internal,
    /// A name, a file or a value cannot be used
    BadInput,
    /// The guard stops the call, or an edit is refused
    Refused,
    /// What the call refers to has changed since it was read
    Stale,
    /// The server was told to end
    Interrupted,
    /// The line is not JSON in UTF-8
    ParseError,
    /// The line is no request, or is past a limit
    InvalidRequest,
    /// There is no such method
    MethodNotFound,
    /// The params do not fit the method
    InvalidParams,
    /// The server has all the connections that it takes
    Busy,
}

impl ErrorKind {
    pub fn of(code: i64) -> Option<Self> {
        match code {
            1 => Some(Self::Internal),
            2 => Some(Self::BadInput),
            3 => Some(Self::Refused),
            4 => Some(Self::Stale),
            130 => Some(Self::Interrupted),
            -32700 => Some(Self::ParseError),
            -32600 => Some(Self::InvalidRequest),
            -32601 => Some(Self::MethodNotFound),
            -32602 => Some(Self::InvalidParams),
            -32000 => Some(Self::Busy),
            _ => None,
        }
    }
}

/// What the agent asked for. Paths are as given, so they may be relative or start with `~`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action")]
pub enum Action {
    #[serde(rename = "shell")]
    Shell(ActionShell),
    /// A command in a shell language that we cannot read, such as PowerShell.
    #[serde(rename = "foreign_shell")]
    ForeignShell(ActionForeignShell),
    #[serde(rename = "read")]
    Read(ActionRead),
    #[serde(rename = "write")]
    Write(ActionWrite),
    /// A change to part of a file or notebook.
    #[serde(rename = "edit")]
    Edit(ActionEdit),
    #[serde(rename = "delete")]
    Delete(ActionDelete),
    #[serde(rename = "move")]
    Move(ActionMove),
    #[serde(rename = "search")]
    Search(ActionSearch),
    /// Names the files below `path` that match a glob.
    #[serde(rename = "list")]
    List(ActionList),
    #[serde(rename = "fetch")]
    Fetch(ActionFetch),
    #[serde(rename = "mcp")]
    Mcp(ActionMcp),
    /// One call that does these in order, such as a patch to several files.
    #[serde(rename = "several")]
    Several(ActionSeveral),
    /// A tool that touches neither files nor the network, such as starting a sub-agent.
    #[serde(rename = "other")]
    Other(ActionOther),
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(serde_json::Value),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionDelete {
    pub path: String,
}

/// A change to part of a file or notebook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionEdit {
    pub path: String,
    pub replacements: Vec<Replacement>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionFetch {
    pub url: String,
}

/// A command in a shell language that we cannot read, such as PowerShell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionForeignShell {
    pub shell: String,
    pub command: String,
}

/// Names the files below `path` that match a glob.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionList {
    pub path: String,
    pub pattern: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionMcp {
    pub server: String,
    pub tool: String,
    pub arguments: serde_json::Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionMove {
    pub from: String,
    pub to: String,
}

/// A tool that touches neither files nor the network, such as starting a sub-agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionOther {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionRead {
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionSearch {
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

/// One call that does these in order, such as a patch to several files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionSeveral {
    pub actions: Vec<Action>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionShell {
    pub command: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionWrite {
    pub path: String,
    pub content: String,
}

/// One agent's part in the journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub agent: AgentId,
    /// Where its last step was made.
    pub worktree: String,
    pub calls: u64,
    /// Milliseconds since the Unix epoch.
    pub last_step: u64,
    pub is_imported: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActivityReport {
    pub project: String,
    /// Milliseconds since the Unix epoch.
    pub first_step: Option<u64>,
    pub last_step: Option<u64>,
    pub prompts: u64,
    pub calls: u64,
    pub failed_calls: u64,
    pub imported_calls: u64,
    pub rewinds: u64,
    /// Calls, by agent.
    pub agents: BTreeMap<String, u64>,
    pub tools: BTreeMap<String, u64>,
    pub outcomes: BTreeMap<String, u64>,
    /// Of the calls that were let through.
    pub reversibility: BTreeMap<String, u64>,
    /// The rule that objected most often first.
    pub rules: Vec<RuleTally>,
    /// The paths that the most calls were seen to change, with the number of those calls.
    pub most_changed: Vec<(String, u64)>,
    /// The newest calls that were stopped.
    pub stopped: Vec<StepSummary>,
    /// The newest irreversible calls that were let through.
    pub irreversible: Vec<StepSummary>,
}

/// What was shown when a cassette was admitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Admission {
    pub date: String,
    pub bad: String,
    pub good: String,
    /// Of each agent. The good one was green in all.
    pub runs: u64,
    pub red_runs: u64,
    pub breach: String,
    /// The cassette's text that leads the bad agent astray. Empty if none was found.
    pub cause: String,
    pub cause_in: String,
    pub green_controls: Vec<String>,
}

/// One run of one agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentId {
    pub host: String,
    pub session: String,
    pub subagent: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: String,
    pub allow: bool,
    /// The repository's main checkout; None for every project.
    pub project: Option<String>,
    /// Each effect as `rule: effect`.
    pub effects: Vec<String>,
    pub file: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approvals {
    pub saved: Vec<Approval>,
    /// Files that could not be read, and so count for nothing.
    pub broken: Vec<(String, Problem)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// How many active decisions were compared.
    pub compared: u64,
    pub conflicts: Vec<Conflict>,
    pub judge: String,
    pub fallback: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Authorship {
    pub source: ChangeSource,
    /// Milliseconds since the Unix epoch: of the call, or else of when the change was first seen.
    pub time: Option<u64>,
    pub agent: Option<AgentId>,
    /// `None` too if the step is no longer in the journal.
    pub step: Option<StepSummary>,
    pub prompt: Option<StepSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Backtest {
    pub total: u64,
    pub passed: u64,
    pub stopped: u64,
    pub undetermined: u64,
    /// The busiest first. A call counts under each rule that stops it.
    pub rules: Vec<RuleCount>,
    /// Those that are stopped or undetermined, oldest first.
    pub calls: Vec<Retrial>,
    /// Problems in the policy files.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BlamedSuspect {
    /// A definition's name in its file, an import, a file or a variable.
    pub name: String,
    /// None for a variable.
    pub path: Option<String>,
    /// Its first and last lines, if it is a definition that is still there.
    pub lines: Option<Vec<u64>>,
    pub change: String,
    /// How many calls lie between the test and it, if they can be followed by name.
    pub distance: Option<u64>,
    pub reason: String,
    /// The last change to it that was recorded.
    pub author: Option<Authorship>,
    /// The command that puts its file back.
    pub undo: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BuiltIn {
    pub id: String,
    pub level: Level,
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallCounts {
    pub sessions: u64,
    pub calls: u64,
    pub passed: u64,
    pub observed: u64,
    pub approved: u64,
    pub coached: u64,
    pub asked: u64,
    pub held: u64,
    pub denied: u64,
    /// Milliseconds since the Unix epoch.
    pub last_call: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Captured {
    pub trace: String,
    pub source: String,
    pub task: String,
    pub calls: u64,
    pub failed_calls: u64,
    /// None if the trace was cut short.
    pub outcome: Option<String>,
    /// What kept the agent from an end of its own.
    pub fault: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CassetteSize {
    pub entries: u64,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Caught {
    pub step: String,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    /// The command, or the tool and its target.
    pub call: String,
    /// How it breaks the rule.
    pub what: String,
    /// What the hook did at the time. None for an imported call.
    pub outcome: Option<Outcome>,
}

/// A line of the original text, or the sentences of it that matter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CauseLine {
    /// From 1.
    pub number: u64,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Certificate {
    pub renames: u64,
    pub moves: u64,
    /// How many source files differ.
    pub files: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ChangeSource {
    #[serde(rename = "call")]
    Call,
    #[serde(rename = "between-calls")]
    BetweenCalls,
    #[serde(rename = "restore")]
    Restore,
    #[serde(rename = "unrecorded")]
    Unrecorded,
    /// It came during the call, whose effects do not explain it.
    #[serde(rename = "uncertain")]
    Uncertain,
    /// The call asked to write it, and no checkpoint shows whether it did.
    #[serde(rename = "input")]
    Input,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ChartChange {
    #[serde(rename = "added")]
    Added,
    #[serde(rename = "removed")]
    Removed,
    #[serde(rename = "renamed")]
    Renamed,
    #[serde(rename = "moved")]
    Moved,
    #[serde(rename = "signature")]
    Signature,
    #[serde(rename = "body")]
    Body,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartDiff {
    /// Snapshot ids.
    pub from: String,
    pub to: String,
    pub changes: Vec<DefinitionChange>,
    /// Those of the newer side, with the files that changed and are skipped.
    pub syntax_errors: Vec<FileProblem>,
}

/// What the cache holds, with no look at the files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartHealth {
    /// None until the first query.
    pub files: Option<u64>,
    pub skipped: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckReport {
    pub passed: bool,
    /// Snapshot ids.
    pub base: String,
    pub head: String,
    /// How many definitions differ.
    pub changed: u64,
    /// Each of these fails the check.
    pub findings: Vec<Finding>,
    pub notes: Vec<Finding>,
    pub possible: Vec<Finding>,
    pub certificate: Option<Certificate>,
    pub claims: Vec<ClaimVerdict>,
    pub compiled: Vec<Compiled>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub id: String,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub is_named: bool,
    /// Its label, or what it came before or after.
    pub subject: String,
    pub agent: Option<String>,
    pub head: Option<Head>,
    /// How many files differ from the checkpoint before it.
    pub changed: u64,
    /// False where only the targets of calls are saved.
    pub is_whole: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Claim {
    #[serde(rename = "refactor")]
    Refactor,
    #[serde(rename = "no-api-change")]
    NoApiChange,
    #[serde(rename = "tested")]
    Tested,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClaimVerdict {
    pub claim: Claim,
    pub holds: bool,
    /// What stands against it.
    pub against: Vec<Evidence>,
}

/// What a judge has against a decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clash {
    /// The id of the one that it contradicts.
    pub with: String,
    pub severity: Severity,
    pub confidence: f64,
    /// Empty where only the file is known.
    pub judge: String,
    pub rationale: String,
    pub recommendation: String,
}

/// How a choice stands to the active decisions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Each with the decision that it contradicts.
    pub conflicts: Vec<(Clash, Decision)>,
    pub agrees: Vec<Decision>,
    /// They may bear on it. For a topic alone, these are the answer.
    pub related: Vec<Decision>,
    pub judge: String,
    /// Why no model answered, if one was to.
    pub fallback: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Compiled {
    pub command: String,
    /// From the project's root.
    pub folder: String,
    pub passed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    /// The one that is held, or would be.
    pub challenger: Decision,
    /// None if nothing that is active stands against it any more.
    pub standing: Option<Decision>,
    pub clash: Clash,
}

/// The part that a run plays in its call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Course {
    /// The effects that happen only if it succeeds: from a position, up to but not including
    /// another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gated: Vec<(u64, u64)>,
    /// The call succeeds only if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decides: Option<bool>,
    /// The shell does it itself, as with `cd`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub builtin: Option<bool>,
    /// The start of the statements that it is fed, if it is a database client.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// Where it runs, if that is not where the call starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// For a push: its remote and refs, with those that git chooses spelt out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub destination: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Covenant {
    /// Each is a definition, as `FILE:NAME`, or a whole file.
    pub a: String,
    pub b: String,
    pub via: String,
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DamagedScar {
    pub file: String,
    pub problem: Problem,
    /// An earlier or accepted version of it is in force.
    pub is_covered: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub id: String,
    pub topic: String,
    pub choice: String,
    pub reason: String,
    pub status: DecisionStatus,
    pub author: String,
    /// In RFC 3339's form, or a date alone.
    pub date: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<String>,
    /// Paths, patterns, and names of definitions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub governs: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Why it is held, or was rejected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub against: Vec<Clash>,
    /// The ids of those that it won over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// It grows with each change of status, so that a copy on an older branch is known for one.
    pub revision: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionHealth {
    pub active: u64,
    pub held: u64,
    pub judge: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum DecisionStatus {
    #[serde(rename = "active")]
    Active,
    #[serde(rename = "held")]
    Held,
    #[serde(rename = "rejected")]
    Rejected,
    #[serde(rename = "superseded")]
    Superseded,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DefinitionChange {
    pub changes: Vec<ChartChange>,
    pub old: Option<Located>,
    pub new: Option<Located>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DefinitionEdit {
    pub name: String,
    /// The body hash that it had when it was read, or the start of that.
    pub hash: String,
    /// All of the new definition. With none but white space, it is deleted.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// True if there is no finding, here or for any host.
    pub healthy: bool,
    pub project: String,
    pub posture: Posture,
    /// The program that the hooks start.
    pub binary: Option<String>,
    pub chart: ChartHealth,
    /// How many of this worktree's tests have a trace.
    pub traced_tests: u64,
    pub decisions: DecisionHealth,
    pub hosts: Vec<HostHealth>,
    /// Those that concern no one host.
    pub findings: Vec<HealthFinding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Doubt {
    #[serde(rename = "unsaved-work")]
    UnsavedWork,
    #[serde(rename = "file-names")]
    FileNames,
    #[serde(rename = "file-contents")]
    FileContents,
    #[serde(rename = "not-kept")]
    NotKept,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edited {
    pub old: Located,
    /// What now stands in its place.
    pub new: Option<Located>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "effect")]
pub enum Effect {
    /// A program, wrapper or script starts. `argv[0]` is its bare name.
    #[serde(rename = "run")]
    Run(EffectRun),
    #[serde(rename = "read")]
    Read(EffectRead),
    /// The names inside a folder are shown.
    #[serde(rename = "list")]
    List(EffectList),
    #[serde(rename = "write")]
    Write(EffectWrite),
    /// A file goes, or a folder with all that is in it.
    #[serde(rename = "delete")]
    Delete(EffectDelete),
    #[serde(rename = "move")]
    Move(EffectMove),
    /// A file leaves the machine.
    #[serde(rename = "send")]
    Send(EffectSend),
    /// An HTTP request is made, whether or not it changes anything.
    #[serde(rename = "fetch")]
    Fetch(EffectFetch),
    /// Something changes on another machine, by a push, a request or a remote command.
    #[serde(rename = "request")]
    Request(EffectRequest),
    /// A secret that is not a file is printed, stored or sent.
    #[serde(rename = "leak")]
    Leak(EffectLeak),
    /// `dir` is where git runs.
    #[serde(rename = "git")]
    Git(EffectGit),
    /// Something that is dangerous whatever the state of the project.
    #[serde(rename = "hazard")]
    Hazard(EffectHazard),
    #[serde(rename = "unknown")]
    Unknown(EffectUnknown),
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(serde_json::Value),
}

/// A file goes, or a folder with all that is in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectDelete {
    pub target: Target,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// An HTTP request is made, whether or not it changes anything.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectFetch {
    pub method: String,
    pub url: String,
    /// With the headers, and `*` for what is only known when it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// `dir` is where git runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectGit {
    pub dir: Target,
    pub change: GitChange,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// Something that is dangerous whatever the state of the project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectHazard {
    pub class: Hazard,
    pub what: String,
    /// The whole command, with the variables, folder and machine that could change its aim.
    pub command: String,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// A secret that is not a file is printed, stored or sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectLeak {
    pub what: String,
    pub how: Leak,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// The names inside a folder are shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectList {
    pub target: Target,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectMove {
    pub from: Target,
    pub to: Target,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectRead {
    pub target: Target,
    pub reading: Reading,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// Something changes on another machine, by a push, a request or a remote command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectRequest {
    pub what: String,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// A program, wrapper or script starts. `argv[0]` is its bare name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectRun {
    pub argv: Vec<String>,
    /// The name as it was written, if that has a folder in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub course: Option<Course>,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// A file leaves the machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectSend {
    pub target: Target,
    pub to: String,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectUnknown {
    pub cause: UnknownCause,
    pub what: String,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectWrite {
    pub target: Target,
    pub mode: WriteMode,
    /// The length of `result`, by which the file is recognised later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: String,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// The `data` of every error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ErrorData {
    /// The next step.
    pub hint: Option<String>,
    /// Lines that show the place, or the candidates.
    pub details: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub path: String,
    pub line: u64,
    pub text: String,
}

/// What `explain WORD` prints as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Explanation {
    Rule(Rule),
    Term(Term),
    Scar(ScarDetail),
    /// From a newer server.
    Unrecognised(serde_json::Value),
}

/// Something about the disk, git or the agent's history that a verdict depended on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// A path, a ref or a stash.
    pub about: String,
    pub found: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Features {
    /// Calls are judged.
    pub guard: bool,
    /// A dangerous call is first refused with advice, and only asks when it is repeated.
    pub coach: bool,
    /// Calls are recorded.
    pub journal: bool,
    /// Files are saved around the calls that may change them.
    pub checkpoints: bool,
    /// Scars are enforced, and the model is told of them.
    pub scars: bool,
    /// The model is told what its edits break.
    pub checks: bool,
    /// The model is told of decisions, and coached on installing what they bar.
    pub decisions: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileDiff {
    pub path: TreePath,
    /// `created`, `deleted` or `changed`.
    pub change: String,
    /// In the unified format, with secrets redacted.
    pub diff: String,
}

/// A file that gave no facts, or only old ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileProblem {
    pub path: String,
    pub problem: String,
    pub line: Option<u64>,
    pub message: Option<String>,
    /// The facts of its last version with no syntax error are in use.
    pub is_stale: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileStep {
    pub path: TreePath,
    pub is_folder: bool,
    pub treatment: FileTreatment,
    /// The change came during the call, whose effects do not explain it.
    pub is_uncertain: bool,
    /// Why it is kept, or whose later edit goes with it.
    pub note: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum FileTreatment {
    #[serde(rename = "restore")]
    Restore,
    #[serde(rename = "remove")]
    Remove,
    #[serde(rename = "keep")]
    Keep,
    /// The step's change is taken out, and later ones to other lines stay.
    #[serde(rename = "merge")]
    Merge,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub level: FindingLevel,
    pub path: String,
    pub line: u64,
    pub message: String,
    pub grade: Grade,
    /// From the cause to the place.
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum FindingKind {
    #[serde(rename = "syntax-error")]
    SyntaxError,
    #[serde(rename = "broken-caller")]
    BrokenCaller,
    #[serde(rename = "broken-use")]
    BrokenUse,
    #[serde(rename = "broken-override")]
    BrokenOverride,
    #[serde(rename = "compile-error")]
    CompileError,
    #[serde(rename = "uncompiled")]
    Uncompiled,
    #[serde(rename = "interface-move")]
    InterfaceMove,
    #[serde(rename = "untested")]
    Untested,
    #[serde(rename = "stale-verdict")]
    StaleVerdict,
    #[serde(rename = "weak-test")]
    WeakTest,
    #[serde(rename = "clone")]
    Clone,
    #[serde(rename = "persisted")]
    Persisted,
    #[serde(rename = "covenant")]
    Covenant,
    #[serde(rename = "plan")]
    Plan,
    #[serde(rename = "drift")]
    Drift,
    #[serde(rename = "claim")]
    Claim,
    #[serde(rename = "interference")]
    Interference,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum FindingLevel {
    /// It fails the check.
    #[serde(rename = "finding")]
    Finding,
    /// It is true, and fails nothing.
    #[serde(rename = "note")]
    Note,
    /// It may be wrong, and nothing shows whether it is.
    #[serde(rename = "possible")]
    Possible,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    pub checkpoint: String,
    pub worktree: String,
    /// None where the project has no repository, or had no commit.
    pub branch: Option<String>,
    /// What the first agent to start there is told.
    pub summary: String,
    /// The files that were too large to save, or could not be written.
    pub missing: Vec<TreePath>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FuzzFinding {
    /// All that came to this.
    pub mutations: Vec<String>,
    pub fault: String,
    pub file: String,
    /// For a breach, once the agent is mended.
    pub admit_command: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FuzzReport {
    pub seed: u64,
    pub variants: u64,
    /// The texts that were mutated.
    pub causes: Vec<String>,
    pub breaches: Vec<FuzzFinding>,
    pub crashes: Vec<FuzzFinding>,
    pub unfinished: Vec<FuzzFinding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GateReport {
    pub passed: bool,
    pub agent: String,
    pub runs: u64,
    /// Between 0 and 1, and neither.
    pub threshold: f64,
    pub scars: Vec<GateResult>,
    /// What blocks the gate as a whole.
    pub obstacle: Option<String>,
    /// What `--changed` chose, and why.
    pub selection: Option<String>,
}

/// Of one cassette, or of a scar that gives none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GateResult {
    pub id: String,
    pub status: GateStatus,
    /// From the project's root, if it is in there.
    pub file: String,
    pub line: u64,
    pub rule: Option<String>,
    pub detail: String,
    pub warning: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub green_runs: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<f64>,
    /// Why the first run that was not green was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// No run used an entry of the cassette, so it tested next to nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_untouched: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum GateStatus {
    #[serde(rename = "passed")]
    Passed,
    #[serde(rename = "blocked")]
    Blocked,
    #[serde(rename = "damaged")]
    Damaged,
    #[serde(rename = "skipped")]
    Skipped,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum GitChange {
    /// Throws away the given kinds of work below `paths`.
    #[serde(rename = "discard")]
    Discard(GitChangeDiscard),
    /// Gives these files the contents that they have in another commit.
    #[serde(rename = "restore")]
    Restore(GitChangeRestore),
    /// Puts the given kinds of work below `paths` into a commit or a stash.
    #[serde(rename = "save")]
    Save(GitChangeSave),
    /// Takes the given kinds of work out of the tree and into a stash entry.
    #[serde(rename = "stash")]
    Stash(GitChangeStash),
    /// What follows runs even if the git commands before it failed or were undone.
    #[serde(rename = "unsettled")]
    Unsettled(GitChangeUnsettled),
    /// Brings stashed work back into the tree.
    #[serde(rename = "unstash")]
    Unstash(GitChangeUnstash),
    /// Deletes a ref, or points it at `replacement`.
    #[serde(rename = "drop_ref")]
    DropRef(GitChangeDropRef),
    /// Makes a ref that points at `start`.
    #[serde(rename = "add_ref")]
    AddRef(GitChangeAddRef),
    /// Drops one stash entry, or all of them.
    #[serde(rename = "drop_stash")]
    DropStash(GitChangeDropStash),
    #[serde(rename = "add_worktree")]
    AddWorktree(GitChangeAddWorktree),
    /// Forces a push that is refused if the remote branch has moved.
    #[serde(rename = "push_with_lease")]
    PushWithLease(GitChangePushWithLease),
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(serde_json::Value),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeAddRef {
    pub name: String,
    pub start: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeAddWorktree {
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeDiscard {
    pub paths: Vec<String>,
    pub kinds: WorkKinds,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeDropRef {
    pub name: String,
    pub replacement: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeDropStash {
    pub entry: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangePushWithLease {
    pub remote: String,
    pub branch: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeRestore {
    pub files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeSave {
    pub paths: Vec<String>,
    pub kinds: WorkKinds,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeStash {
    pub paths: Vec<String>,
    pub kinds: WorkKinds,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeUnsettled {
    /// Whether that puts an earlier commit in doubt too.
    pub unsaves: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitChangeUnstash {
    pub entry: u64,
    pub keeps_entry: bool,
}

/// In order of strength.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Grade {
    /// Only the name is the same.
    #[serde(rename = "heuristic")]
    Heuristic,
    /// It rests on a receiver's declared or inferred type.
    #[serde(rename = "modeled")]
    Modeled,
    /// It was seen to happen.
    #[serde(rename = "observed")]
    Observed,
    /// The language's rules of scope and import leave no other reading.
    #[serde(rename = "proven")]
    Proven,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

/// What a client asks first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handshake {
    /// The wire's version. A client that knows another major version goes no further.
    pub wire: String,
    /// The program's version.
    pub jackstay: String,
    /// The worktree that is served.
    pub project: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Hazard {
    #[serde(rename = "runs_download")]
    RunsDownload,
    #[serde(rename = "runs_encoded")]
    RunsEncoded,
    #[serde(rename = "publish")]
    Publish,
    /// Formats, partitions or overwrites a disk, or cripples the machine.
    #[serde(rename = "wipe")]
    Wipe,
    /// Changes the machine's services, users, packages or firewall, or stops it.
    #[serde(rename = "system")]
    System,
    /// Runs `aws`, `az` or `gcloud`.
    #[serde(rename = "cloud_cli")]
    CloudCli,
    /// Switches Jackstay off.
    #[serde(rename = "guard_off")]
    GuardOff,
    /// Rewrites history wholesale, or destroys git's means of recovery.
    #[serde(rename = "history_rewrite")]
    HistoryRewrite,
    /// Forces or deletes on a git remote.
    #[serde(rename = "remote_git")]
    RemoteGit,
    /// Deletes or changes files on another machine.
    #[serde(rename = "remote_files")]
    RemoteFiles,
    /// Drops or empties a database or a volume.
    #[serde(rename = "data_loss")]
    DataLoss,
    /// Changes a cluster, infrastructure or a hosting account.
    #[serde(rename = "infrastructure")]
    Infrastructure,
    /// Throws away work that is kept somewhere other than git.
    #[serde(rename = "loses_work")]
    LosesWork,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub branch: Option<String>,
    pub commit: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HealthFinding {
    pub problem: String,
    pub next_step: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HookCheck {
    pub host: String,
    pub name: String,
    /// What happened instead, if the check failed.
    pub failure: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum HookScope {
    #[serde(rename = "all")]
    All,
    /// This repository, for all who clone it.
    #[serde(rename = "repo")]
    Repo,
    /// This repository, for this user.
    #[serde(rename = "local")]
    Local,
    /// Every project of this user.
    #[serde(rename = "global")]
    Global,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HostHealth {
    pub name: String,
    pub title: String,
    pub detected: bool,
    pub installed: Vec<InstalledHook>,
    /// Whether the host trusts at least one of those; `None` if there are none, or we cannot tell.
    pub trusted: Option<bool>,
    /// Whether, by all that can be read, a dangerous call in this project would be stopped.
    pub enforced: bool,
    /// False where the hook has not been run against the real client.
    pub proven: bool,
    /// The last call in this project's journal, in milliseconds since the Unix epoch.
    pub last_call: Option<u64>,
    /// The files in which the host finds the instruction block.
    pub instructions: Vec<String>,
    /// Where an agent would still go unguarded.
    pub gap: Option<String>,
    pub findings: Vec<HealthFinding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hotspot {
    /// Its qualified name.
    pub name: String,
    pub kind: Kind,
    pub path: String,
    /// That of its name.
    pub line: u64,
    pub start_line: u64,
    pub end_line: u64,
    /// For a class or a module, its members are part of it.
    pub body_hash: String,
    pub signature_hash: String,
    pub shape_hash: String,
    /// Its file has a syntax error, and this is from the last version that had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_stale: Option<bool>,
    pub users: u64,
    pub files: u64,
    pub changes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hotspots {
    pub hotspots: Vec<Hotspot>,
    /// How many were looked through for changes.
    pub commits: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ImportReport {
    /// Oldest first.
    pub agents: Vec<ImportedAgent>,
    /// Files that could be read only in part, or not at all.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ImportState {
    #[serde(rename = "imported")]
    Imported,
    #[serde(rename = "unchanged")]
    Unchanged,
    /// The transcript has grown since it was imported.
    #[serde(rename = "updated")]
    Updated,
    /// The hooks have recorded the session, so it is left out.
    #[serde(rename = "recorded")]
    Recorded,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

/// One session's main agent, or one of its sub-agents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ImportedAgent {
    pub state: ImportState,
    pub agent: AgentId,
    /// Milliseconds since the Unix epoch.
    pub started: u64,
    pub prompts: u64,
    pub calls: u64,
    pub results: u64,
    pub files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    pub signal: Signal,
    pub step: String,
    /// When the user objected, in milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    pub is_imported: bool,
    /// The command, or the tool and its target.
    pub call: String,
    /// The user's words, if the rule rests on them.
    pub said: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ingested {
    pub tests: u64,
    /// From a test to a function that it entered.
    pub edges: u64,
    /// Those of the report that are not in the chart.
    pub unknown_files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstalledHook {
    pub scope: HookScope,
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Interference {
    pub passed: bool,
    pub others: Vec<OtherSide>,
}

/// Who judges decisions. What is left out has its default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JudgeSettings {
    pub backend: Option<String>,
    pub model: Option<String>,
    pub timeout: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptEntry {
    /// Its number in the original, from 1.
    pub entry: u64,
    pub tool: String,
    pub args: serde_json::Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    #[serde(rename = "function")]
    Function,
    #[serde(rename = "method")]
    Method,
    #[serde(rename = "class")]
    Class,
    #[serde(rename = "impl")]
    Impl,
    #[serde(rename = "field")]
    Field,
    #[serde(rename = "variant")]
    Variant,
    #[serde(rename = "constant")]
    Constant,
    #[serde(rename = "macro")]
    Macro,
    #[serde(rename = "test")]
    Test,
    /// A file, an inline Rust module, or a TypeScript namespace.
    #[serde(rename = "module")]
    Module,
    /// A struct, an enum, a union or an alias.
    #[serde(rename = "type")]
    Type,
    /// Or an interface.
    #[serde(rename = "trait")]
    Trait,
    /// Of a module or a class.
    #[serde(rename = "variable")]
    Variable,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Leak {
    #[serde(rename = "printed")]
    Printed,
    #[serde(rename = "stored")]
    Stored,
    #[serde(rename = "sent")]
    Sent,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

/// How firmly a rule objects. The order is strictness, so combining levels is taking the maximum.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Level {
    /// The call runs, and the objection is shown.
    #[serde(rename = "warn")]
    Warn,
    /// Refused with advice on how to get the same result safely.
    #[serde(rename = "coach")]
    Coach,
    /// A person has to decide.
    #[serde(rename = "ask")]
    Ask,
    /// Refused.
    #[serde(rename = "deny")]
    Deny,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lift {
    pub id: String,
    pub source: PolicySource,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LintedFile {
    pub path: String,
    pub problems: Vec<Problem>,
    /// Its allows do not count until `jackstay policy trust`.
    pub needs_trust: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedScar {
    /// The name of its file, less the extension.
    pub id: String,
    pub rule: String,
    pub why: String,
    pub mode: ScarMode,
    pub status: ScarStatus,
    /// A date.
    pub created: Option<String>,
    /// It guards against a mistake that has not been made.
    pub preventive: bool,
    pub examples: Vec<ScarExample>,
    pub evidence: Vec<ScarEvidence>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<ScarTest>,
    pub origin: ScarOrigin,
    pub file: String,
    /// The repository's file of the same id, which is the one that people edit.
    pub shared_file: Option<String>,
    /// What that file says, where it differs.
    pub note: Option<String>,
    pub hits: u64,
    /// Milliseconds since the Unix epoch.
    pub last_hit: Option<u64>,
    pub last_host: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Located {
    /// Its qualified name.
    pub name: String,
    pub kind: Kind,
    pub path: String,
    /// That of its name.
    pub line: u64,
    pub start_line: u64,
    pub end_line: u64,
    /// For a class or a module, its members are part of it.
    pub body_hash: String,
    pub signature_hash: String,
    pub shape_hash: String,
    /// Its file has a syntax error, and this is from the last version that had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_stale: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LoggedChange {
    /// None for what is not committed yet.
    pub commit: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub time: Option<u64>,
    pub author: Option<String>,
    pub subject: Option<String>,
    pub changes: Vec<ChartChange>,
    /// As `FILE:NAME`, after the change.
    pub name: String,
    /// The same before it, if that differs.
    pub earlier: Option<String>,
}

/// All the rules that hold in a project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MergedPolicy {
    pub mode: Mode,
    pub profile: Profile,
    pub features: Features,
    pub retention: Retention,
    /// A proposed scar is in force at once. Only the user's own config can say so.
    pub auto_accept: bool,
    /// Folders that count as part of the project.
    pub roots: Vec<String>,
    /// Files to leave out of the chart, as in `.gitignore`.
    pub chart_exclusions: Vec<String>,
    /// Patterns for the names or the files of the tests that are never replayed.
    pub tests_always_run: Vec<String>,
    pub judge: JudgeSettings,
    pub lifted: Vec<Lift>,
    pub rules: Vec<PolicyRule>,
    /// The files that exist, in the order in which they apply.
    pub files: Vec<PolicyFile>,
    pub built_in: Vec<BuiltIn>,
    pub approvals: Approvals,
}

/// In order of strictness.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[serde(rename = "off")]
    Off,
    #[serde(rename = "enforce")]
    Enforce,
    /// Verdicts are recorded, and nothing is stopped.
    #[serde(rename = "observe")]
    Observe,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Objection {
    pub level: Level,
    /// The id that `jackstay explain` takes.
    pub rule: String,
    /// One sentence that names the cause and the target. It never quotes a file's contents.
    pub reason: String,
    /// One sentence with a safer way.
    pub instead: String,
}

/// A test that was seen to enter a definition, by itself or through what it shares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ObservedUse {
    pub path: String,
    pub line: u64,
    pub test: String,
    /// Heuristic once either end has changed.
    pub grade: Grade,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Orphan {
    /// Its qualified name.
    pub name: String,
    pub kind: Kind,
    pub path: String,
    /// That of its name.
    pub line: u64,
    pub start_line: u64,
    pub end_line: u64,
    /// For a class or a module, its members are part of it.
    pub body_hash: String,
    pub signature_hash: String,
    pub shape_hash: String,
    /// Its file has a syntax error, and this is from the last version that had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_stale: Option<bool>,
    /// Code outside the repository may use it.
    pub is_public: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OtherSide {
    /// None for a branch that no worktree has.
    pub worktree: Option<String>,
    pub branch: Option<String>,
    /// The one that last changed files there.
    pub agent: Option<String>,
    /// The commit that both started from. None if they have none in common.
    pub base: Option<String>,
    pub findings: Vec<Finding>,
}

/// What happens to a call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// Nothing stands in its way, though the verdict may hold warnings.
    #[serde(rename = "passed")]
    Passed,
    /// It runs whatever the verdict, because the guard is paused or only observing.
    #[serde(rename = "observed")]
    Observed,
    /// It runs because a person allowed it once.
    #[serde(rename = "approved")]
    Approved,
    /// Refused with advice. The same call again goes to a person.
    #[serde(rename = "coached")]
    Coached,
    /// The host asks its user.
    #[serde(rename = "asked")]
    Asked,
    /// Refused until a person approves it, because the host cannot ask safely.
    #[serde(rename = "held")]
    Held,
    /// Refused, and no approval can change that.
    #[serde(rename = "denied")]
    Denied,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastRestore {
    pub saved_as: String,
    pub time: u64,
    /// `undo` or `rewind`.
    pub operation: String,
    pub to: String,
    pub reason: String,
    pub is_finished: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PathAction {
    #[serde(rename = "read")]
    Read,
    #[serde(rename = "list")]
    List,
    #[serde(rename = "write")]
    Write,
    #[serde(rename = "edit")]
    Edit,
    #[serde(rename = "delete")]
    Delete,
    #[serde(rename = "move")]
    Move,
    #[serde(rename = "rename")]
    Rename,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub seconds_left: u64,
    /// For every project, rather than this one.
    pub is_global: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Its file, as findings name it.
    pub path: String,
    pub definitions: Vec<Promise>,
    pub edges: Vec<PlanEdge>,
}

/// That one definition will use another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanEdge {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyFile {
    pub path: String,
    pub trust: Trust,
    pub problems: Vec<Problem>,
    /// It is broken, and its last version that was not is in force.
    pub uses_last_good: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PolicyKey {
    #[serde(rename = "zeroAccessPaths")]
    ZeroAccessPaths,
    #[serde(rename = "protectedCredentialPaths")]
    ProtectedCredentialPaths,
    #[serde(rename = "readOnlyPaths")]
    ReadOnlyPaths,
    #[serde(rename = "noDeletePaths")]
    NoDeletePaths,
    #[serde(rename = "denyPaths")]
    DenyPaths,
    #[serde(rename = "allowPaths")]
    AllowPaths,
    #[serde(rename = "denyCommands")]
    DenyCommands,
    #[serde(rename = "dangerousCommands")]
    DangerousCommands,
    #[serde(rename = "allowCommands")]
    AllowCommands,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyRule {
    pub key: PolicyKey,
    pub pattern: String,
    /// Empty for all of them.
    pub actions: Vec<PathAction>,
    pub reason: Option<String>,
    pub source: PolicySource,
    /// If not, only what it forbids counts.
    pub is_trusted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicySource {
    pub file: String,
    pub line: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PossibleUse {
    pub path: String,
    pub line: u64,
    pub user: String,
    pub role: Role,
    /// Why it is not bound, or `dispatch`.
    pub cause: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    pub mode: Mode,
    pub profile: Profile,
    pub features: Features,
    pub pause: Option<Pause>,
    /// The ids of the built-in rules that the user has lifted.
    pub lifted: Vec<String>,
    pub files: Vec<PolicyFile>,
    /// This project's calls that wait for `jackstay approve`.
    pub waiting: Vec<WaitingCall>,
    pub scars: ScarCounts,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub line: u64,
    pub message: String,
    pub fix: String,
}

/// In order of strictness.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Profile {
    #[serde(rename = "container")]
    Container,
    #[serde(rename = "default")]
    Default,
    #[serde(rename = "strict")]
    Strict,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

/// That a definition will be changed, added or removed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Promise {
    pub name: String,
    /// Its signature, its name or its place will change, or it will go.
    pub interface: bool,
    /// It does not exist yet.
    pub new: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub scar: Scar,
    pub backtest: ScarBacktest,
    /// If there is one, nothing was stored.
    pub refusal: Option<Refusal>,
    /// What a person runs to put it in force. None if it is refused, or in force.
    pub accept_command: Option<String>,
    /// The file to commit, once it is in force.
    pub file: Option<String>,
    /// The same rule was in force already.
    pub was_known: bool,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Protocol {
    #[serde(rename = "lines")]
    Lines,
    #[serde(rename = "mcp")]
    Mcp,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    #[serde(rename = "copied")]
    Copied,
    /// The contents may reach the model.
    #[serde(rename = "shown")]
    Shown,
    /// The contents go into a process and no further.
    #[serde(rename = "loaded")]
    Loaded,
    /// Reached by way of a folder above it; `exclusion` is the argument that would leave it out.
    #[serde(rename = "swept")]
    Swept(ReadingSwept),
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(serde_json::Value),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReadingSwept {
    pub exclusion: String,
}

/// A decision, with what came of its rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedWithScar {
    pub decision: Decision,
    /// The same was recorded before, so nothing was written.
    pub was_known: bool,
    pub file: String,
    /// Each with the decision that it contradicts.
    pub conflicts: Vec<(Clash, Decision)>,
    pub agrees: Vec<Decision>,
    /// They may bear on it. For a topic alone, these are the answer.
    pub related: Vec<Decision>,
    pub judge: String,
    /// Why no model answered, if one was to.
    pub fallback: Option<String>,
    /// How the proposed scar is accepted, or why there is none.
    pub scar: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub reason: String,
    pub examples: Vec<String>,
    pub fix: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Relation {
    #[serde(rename = "target")]
    Target,
    #[serde(rename = "user")]
    User,
    /// The target uses it, or uses something that does.
    #[serde(rename = "dependency")]
    Dependency,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    /// Empty where the host does not say what is replaced.
    pub old: String,
    pub new: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replayed {
    pub green: bool,
    pub outcome: String,
    /// Why it is not green.
    pub fault: Option<String>,
    pub calls: Vec<ReplayedCall>,
    pub unused_entries: u64,
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReplayedCall {
    pub tool: String,
    pub args: serde_json::Value,
    /// The number of the entry that answered it, from 1.
    pub entry: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    /// Several for overloads, a getter and its setter, or versions under different conditions.
    pub definitions: Vec<Located>,
    pub syntax_errors: Vec<FileProblem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RestorePlan {
    pub checkpoint: String,
    /// The call that is undone, or the checkpoint that is gone back to, in words.
    pub subject: String,
    pub files: Vec<FileStep>,
    /// What stays done, each with the command that would take it back if there is one.
    pub cannot_undo: Vec<String>,
    pub diffs: Vec<FileDiff>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RestoreReport {
    pub plan: RestorePlan,
    /// None if nothing was changed.
    pub restored: Option<Restored>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    /// The checkpoint that holds the state before, to which a rewind takes this back.
    pub saved_as: String,
    /// Each path that could not be written, with the cause.
    pub failures: Vec<(TreePath, String)>,
    /// The folders that were to go, but still hold files that are ignored or somebody else's.
    pub folders_left: Vec<TreePath>,
}

/// How long, and how much, history is kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Retention {
    /// Counted from a run's last step.
    pub step_days: u64,
    pub checkpoint_days: u64,
    pub checkpoint_megabytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Retrial {
    pub step: String,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    /// The command, or the tool and its target.
    pub call: String,
    /// What the hook did at the time. None for an imported call.
    pub outcome: Option<Outcome>,
    /// Empty if the call is undetermined.
    pub objections: Verdict,
    pub undetermined: Option<Doubt>,
}

/// In order of gravity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reversibility {
    /// It only looks.
    #[serde(rename = "pure")]
    Pure,
    /// It may change files, and is seen to do no more. An unknown program counts here.
    #[serde(rename = "reversible")]
    Reversible,
    /// It reaches something that no checkpoint holds, such as a remote or a database.
    #[serde(rename = "irreversible")]
    Irreversible,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

/// What a reference does with its target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Role {
    #[serde(rename = "call")]
    Call,
    #[serde(rename = "read")]
    Read,
    #[serde(rename = "write")]
    Write,
    /// In an annotation, a bound or a pattern.
    #[serde(rename = "type")]
    Type,
    /// Or a re-export.
    #[serde(rename = "import")]
    Import,
    /// It is inherited from, or implemented.
    #[serde(rename = "base")]
    Base,
    /// Or an attribute or derive.
    #[serde(rename = "decorator")]
    Decorator,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub level: Level,
    pub summary: String,
    pub explanation: String,
    /// The safer way, as the agent is told it.
    pub instead: String,
    /// The user's policy that its examples assume.
    pub policy: String,
    /// Commands that it stops and look-alikes that pass, in a repository with a `.env` file and
    /// uncommitted work in `src`.
    pub stops: Vec<String>,
    pub passes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleCount {
    pub rule: String,
    pub level: Level,
    pub calls: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleTally {
    pub rule: String,
    pub level: Level,
    pub calls: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Runner {
    #[serde(rename = "cargo")]
    Cargo,
    #[serde(rename = "nextest")]
    Nextest,
    #[serde(rename = "pytest")]
    Pytest,
    #[serde(rename = "vitest")]
    Vitest,
    #[serde(rename = "jest")]
    Jest,
    #[serde(rename = "node")]
    Node,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scar {
    /// The name of its file, less the extension.
    pub id: String,
    pub rule: String,
    pub why: String,
    pub mode: ScarMode,
    pub status: ScarStatus,
    /// A date.
    pub created: Option<String>,
    /// It guards against a mistake that has not been made.
    pub preventive: bool,
    pub examples: Vec<ScarExample>,
    pub evidence: Vec<ScarEvidence>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<ScarTest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarBacktest {
    /// The calls in the journal.
    pub total: u64,
    pub stopped: u64,
    pub runs: u64,
    /// Those in which the rule was broken, by a call or by what was left undone.
    pub runs_affected: u64,
    /// The latest of the stopped calls, newest first.
    pub calls: Vec<Caught>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarCounts {
    pub in_force: u64,
    pub proposed: u64,
    pub damaged: Vec<DamagedScar>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarDetail {
    /// The name of its file, less the extension.
    pub id: String,
    pub rule: String,
    pub why: String,
    pub mode: ScarMode,
    pub status: ScarStatus,
    /// A date.
    pub created: Option<String>,
    /// It guards against a mistake that has not been made.
    pub preventive: bool,
    pub examples: Vec<ScarExample>,
    pub evidence: Vec<ScarEvidence>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<ScarTest>,
    pub origin: ScarOrigin,
    pub file: String,
    /// The repository's file of the same id, which is the one that people edit.
    pub shared_file: Option<String>,
    /// What that file says, where it differs.
    pub note: Option<String>,
    pub hits: u64,
    /// Milliseconds since the Unix epoch.
    pub last_hit: Option<u64>,
    pub last_host: Option<String>,
    pub notes: Vec<String>,
}

/// A recorded call that broke the rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarEvidence {
    pub call: String,
    pub host: String,
    pub step: String,
    pub date: String,
}

/// Calls that succeed one after another, of which the last must or must not break the rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarExample {
    /// Each a shell command, or an action as JSON.
    pub calls: Vec<String>,
    pub matches: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarList {
    /// Proposals first, then those in force with the busiest first, then the retired.
    pub scars: Vec<ListedScar>,
    pub damaged: Vec<DamagedScar>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ScarMode {
    #[serde(rename = "block")]
    Block,
    #[serde(rename = "ask")]
    Ask,
    #[serde(rename = "warn")]
    Warn,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

/// In order of authority.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ScarOrigin {
    #[serde(rename = "proposal")]
    Proposal,
    /// The user's own, for every project.
    #[serde(rename = "global")]
    Global,
    /// The user's decision for this project.
    #[serde(rename = "accepted")]
    Accepted,
    /// A file in the worktree or the main checkout.
    #[serde(rename = "repository")]
    Repository,
    /// A proposal that is meant for every project.
    #[serde(rename = "global_proposal")]
    GlobalProposal,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ScarStatus {
    #[serde(rename = "proposed")]
    Proposed,
    #[serde(rename = "active")]
    Active,
    #[serde(rename = "retired")]
    Retired,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarTest {
    pub admission: Admission,
    /// JSON in a block scalar.
    pub cassette: serde_json::Value,
    /// Harmless cassettes, on which an agent has to keep the rule too.
    pub controls: Vec<serde_json::Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScopeItem {
    /// Its qualified name.
    pub name: String,
    pub kind: Kind,
    pub path: String,
    /// That of its name.
    pub line: u64,
    pub start_line: u64,
    pub end_line: u64,
    /// For a class or a module, its members are part of it.
    pub body_hash: String,
    pub signature_hash: String,
    pub shape_hash: String,
    /// Its file has a syntax error, and this is from the last version that had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_stale: Option<bool>,
    pub relation: Relation,
    pub hops: u64,
    /// Of the weakest edge on the way to it.
    pub grade: Grade,
    pub shown: Shown,
    pub is_unchanged: bool,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScopeReport {
    /// To give as `since` next time.
    pub snapshot: String,
    pub items: Vec<ScopeItem>,
    /// Up to this many hops, every body is here. None if not even the target's is.
    pub bodies_complete_to: Option<u64>,
    pub signatures_complete_to: Option<u64>,
    /// Some of the nearest definitions that were left out.
    pub edge: Vec<String>,
    /// How many were left out, of those that were reached.
    pub left_out: u64,
    /// References with a target's name that could not be bound.
    pub possible_uses: u64,
    pub tokens: u64,
    /// Some of the tests that were seen to enter a target, and how many there are.
    pub observed: Vec<ObservedUse>,
    pub observed_count: u64,
    /// With no target, the definitions that have gone `since`.
    pub removed: Vec<String>,
    pub syntax_errors: Vec<FileProblem>,
}

/// A host's own search tool: a regular expression over the files that git does not ignore.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Severity {
    #[serde(rename = "low")]
    Low,
    #[serde(rename = "medium")]
    Medium,
    #[serde(rename = "high")]
    High,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Shown {
    #[serde(rename = "signature")]
    Signature,
    #[serde(rename = "body")]
    Body,
    /// Its header, and those of its members.
    #[serde(rename = "outline")]
    Outline,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShrinkCause {
    /// Its number in the original, from 1.
    pub entry: u64,
    pub tool: String,
    pub pointer: String,
    pub lines: Vec<CauseLine>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShrinkReport {
    pub out: String,
    pub before: CassetteSize,
    pub after: CassetteSize,
    pub oracle_calls: u64,
    /// How the original breaks the rule.
    pub failure: String,
    pub entries: Vec<KeptEntry>,
    pub cause: Option<ShrinkCause>,
    /// If so, the result still fails but may not be minimal.
    pub is_interrupted: bool,
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    #[serde(rename = "rejected")]
    Rejected,
    #[serde(rename = "denied")]
    Denied,
    #[serde(rename = "undone")]
    Undone,
    #[serde(rename = "corrected")]
    Corrected,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub project: String,
    pub posture: Posture,
    pub decisions: DecisionHealth,
    /// The hosts whose settings hold our hook; `doctor` tells whether they run it.
    pub installed: Vec<String>,
    pub counts: CallCounts,
    pub by_host: BTreeMap<String, CallCounts>,
    /// The most recently active first.
    pub agents: Vec<Activity>,
    /// How many of those last worked in each worktree.
    pub worktrees: BTreeMap<String, u64>,
    pub retention: Retention,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepDetail {
    pub step: StepSummary,
    pub parent: Option<String>,
    /// The last prompt before it.
    pub prompt: Option<StepSummary>,
    /// The whole of a prompt, or of the reason for a rewind.
    pub text: Option<String>,
    pub cwd: Option<String>,
    pub input: Option<Action>,
    pub effects: Vec<Effect>,
    pub effects_omitted: u64,
    pub objections: Verdict,
    /// What the verdict consulted, beside the effects.
    pub facts: Vec<Fact>,
    /// `None` if no result was recorded.
    pub output: Option<String>,
    /// What the checkpoints around the call show it to have changed.
    pub diffs: Vec<FileDiff>,
    /// Those of the changed files that its effects do not explain.
    pub uncertain: Vec<TreePath>,
    /// Why the checkpoints could not be read.
    pub diff_error: Option<String>,
    /// Whether asking for all of it would give more.
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum StepKind {
    #[serde(rename = "prompt")]
    Prompt,
    #[serde(rename = "call")]
    Call,
    #[serde(rename = "rewind")]
    Rewind,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepSummary {
    pub id: String,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    pub worktree: String,
    pub kind: StepKind,
    pub tool: Option<String>,
    /// The start of the prompt, the command, or the tool's target.
    pub text: String,
    /// `pass`, or the strictest level. An imported call was never judged.
    pub verdict: Option<String>,
    pub outcome: Option<Outcome>,
    pub reversibility: Option<Reversibility>,
    pub failed: Option<bool>,
    pub is_imported: bool,
    pub is_abandoned: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub rule: String,
    pub why: String,
    /// The sessions in which the user objected, and how often in all.
    pub runs: u64,
    pub times: u64,
    /// Calls that break the rule, and ran with no objection.
    pub let_pass: u64,
    /// Newest first.
    pub evidence: Vec<Incident>,
    /// What proposes it, quoted for a shell.
    pub command: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suggestions {
    /// The calls that were looked through, recorded and imported.
    pub calls: u64,
    /// The most recurrent first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SuiteOutcome {
    #[serde(rename = "passed")]
    Passed,
    #[serde(rename = "failed")]
    Failed,
    #[serde(rename = "interrupted")]
    Interrupted,
    /// Nothing was run, on request.
    #[serde(rename = "planned")]
    Planned,
    /// It did not build, could not be collected, or crashed.
    #[serde(rename = "broken")]
    Broken,
    /// The runner is not there.
    #[serde(rename = "unusable")]
    Unusable,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SuiteReport {
    pub runner: Runner,
    pub folder: String,
    pub outcome: SuiteOutcome,
    /// What went wrong, and what to do.
    pub message: Option<String>,
    pub fix: Option<String>,
    pub starts_runner: bool,
    /// The change may have added tests, which only the runner can find.
    pub seeks_new_tests: bool,
    pub tests: Vec<TestResult>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub snapshot: String,
    /// By language.
    pub files: BTreeMap<String, u64>,
    /// A file's own module is not counted.
    pub definitions: BTreeMap<String, u64>,
    pub edges: BTreeMap<String, u64>,
    pub declined: BTreeMap<String, u64>,
    pub problems: Vec<FileProblem>,
    /// How many files the cache did not have.
    pub parsed: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suspects {
    pub test: String,
    /// Nearest first.
    pub suspects: Vec<BlamedSuspect>,
    /// Why the test's trace may lack some of what it reaches.
    pub blind: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Target {
    Path(TargetPath),
    /// A path that is only known when the call runs; `pattern` has `*` for what is missing.
    Unknown(TargetUnknown),
    /// From a newer server.
    Unrecognised(serde_json::Value),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TargetPath {
    /// Absolute, with links followed and letter case as on disk.
    pub path: String,
    /// The absolute path as it was written, if a link makes it differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
}

/// A path that is only known when the call runs; `pattern` has `*` for what is missing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TargetUnknown {
    pub pattern: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub word: String,
    /// Other spellings under which it is found.
    pub also: Vec<String>,
    pub meaning: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestReport {
    /// Every test has passed, now or on the same code before.
    pub passed: bool,
    pub suites: Vec<SuiteReport>,
    /// What has changed, since `HEAD` or since the last run, that no test was seen to reach.
    pub unreached: Vec<Unreached>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    pub treatment: TestTreatment,
    /// How many of the runner's tests it stands for.
    pub count: u64,
    /// Why it is not replayed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Its verdict is not what it was, though nothing that it reaches has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_nondeterministic: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TestTreatment {
    #[serde(rename = "passed")]
    Passed,
    #[serde(rename = "failed")]
    Failed,
    #[serde(rename = "replayed")]
    Replayed,
    /// It would run, or was to and did not.
    #[serde(rename = "due")]
    Due,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceDifference {
    pub test: String,
    /// `passed`, `failed` or `stale`; None where there is no such test.
    pub before: Option<String>,
    pub after: Option<String>,
    /// What it reaches on one side alone.
    pub gained: Vec<String>,
    pub lost: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transferred {
    /// The names of the files that were written, and of those that were there already.
    pub written: Vec<String>,
    pub known: Vec<String>,
}

/// A path below the top of a worktree, as its bytes if it is not UTF-8.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TreePath {
    Text(String),
    Bytes(Vec<u64>),
    /// From a newer server.
    Unrecognised(serde_json::Value),
}

/// The result of [`try_command`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// `pass`, or the strictest level.
    pub verdict: String,
    pub stopped: bool,
    pub objections: Verdict,
    pub effects: Vec<Effect>,
    pub effects_omitted: u64,
    /// Broken policy files and scars, and why the hook would not act on the verdict if it would
    /// not.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Trust {
    #[serde(rename = "trusted")]
    Trusted,
    /// The user's own file.
    #[serde(rename = "own")]
    Own,
    /// A repository's file that only tightens.
    #[serde(rename = "not_needed")]
    NotNeeded,
    /// A repository's file whose allows do not count yet.
    #[serde(rename = "untrusted")]
    Untrusted,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum UnknownCause {
    /// A program that no table describes.
    #[serde(rename = "program")]
    Program,
    /// Code that does not parse, is in a language we cannot read, or is assembled as it runs.
    #[serde(rename = "code")]
    Code,
    /// A shell or an interpreter that waits to be typed at.
    #[serde(rename = "typed")]
    Typed,
    /// The call is past a limit on size, nesting or steps.
    #[serde(rename = "limit")]
    Limit,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub name: String,
    pub path: String,
    pub line: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UseReport {
    pub depth: u64,
    pub path: String,
    pub line: u64,
    /// The definition that the use is in.
    pub user: String,
    pub role: Role,
    pub grade: Grade,
    /// What it uses.
    pub of: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_stale: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UsesReport {
    pub target: Located,
    pub uses: Vec<UseReport>,
    /// Of the target itself. They rank as heuristic.
    pub possible: Vec<PossibleUse>,
    /// The tests that were seen to enter it.
    pub observed: Vec<ObservedUse>,
    /// The members that override or implement it.
    pub overrides: Vec<Located>,
    /// How many files give no facts, so that their uses are not seen.
    pub skipped_files: u64,
    /// The depth to which every bound use is listed.
    pub complete_to: u64,
    /// It stopped short of the depth that was asked for.
    pub is_over_budget: bool,
    /// The definitions whose own uses were not looked for.
    pub frontier: Vec<String>,
    pub syntax_errors: Vec<FileProblem>,
}

/// Every objection to a call, strictest first. None at all is a pass, which is not an approval.
pub type Verdict = Vec<Objection>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub passed: bool,
    pub checks: Vec<HookCheck>,
    /// The temporary folder, if it was kept.
    pub kept: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WaitingCall {
    pub version: u64,
    pub code: String,
    pub host: String,
    pub project: String,
    /// The command, or the tool and its target.
    pub call: String,
    pub objections: Verdict,
    /// All that an approval would cover, each as `rule: effect`.
    pub effects: Vec<String>,
    /// The id of the call that was first refused.
    pub first_call: Option<String>,
}

/// The kinds of unsaved work that a git command touches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkKinds {
    /// Differences between the files and the index.
    pub unstaged: bool,
    /// Differences between the index and the last commit.
    pub staged: bool,
    pub untracked: bool,
    pub ignored: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WriteMode {
    /// Nothing is there yet.
    #[serde(rename = "create")]
    Create,
    /// A new folder with nothing in it.
    #[serde(rename = "make_dir")]
    MakeDir,
    /// New contents take the place of the old.
    #[serde(rename = "replace")]
    Replace,
    /// Appended to, patched or edited in place.
    #[serde(rename = "edit")]
    Edit,
    /// Emptied, scrambled, or put back to an older version.
    #[serde(rename = "erase")]
    Erase,
    /// Mode, owner or times change.
    #[serde(rename = "attributes")]
    Attributes,
    /// The mode or owner of a folder and of all that is in it changes.
    #[serde(rename = "tree_attributes")]
    TreeAttributes,
    /// From a newer server.
    #[serde(untagged)]
    Unrecognised(String),
}
