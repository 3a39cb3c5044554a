//! The params of each method. Later releases add fields, so end with `..Default::default()`.
//!
//! Generated from docs/openrpc.json by `UPDATE_DOCS=1 cargo test`. Do not edit.

#![allow(rustdoc::broken_intra_doc_links, reason = "the help gives defaults in brackets")]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Method, types};

/// Answer, and do nothing else
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ping {}

impl Method for Ping {
    const NAME: &'static str = "ping";
    type Result = String;
}

/// Give the wire's version; ask this first
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {}

impl Method for Version {
    const NAME: &'static str = "version";
    type Result = types::Handshake;
}

/// Give this document
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RpcDiscover {}

impl Method for RpcDiscover {
    const NAME: &'static str = "rpc.discover";
    type Result = BTreeMap<String, serde_json::Value>;
}

/// Name the step, agent and prompt that wrote a file, a line or a definition
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    /// A file, one line of it as it is now, or a definition
    pub place: String,
}

impl Method for Blame {
    const NAME: &'static str = "blame";
    type Result = Vec<types::Authorship>;
}

/// List the definitions that were added, removed, renamed, moved or changed
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartDiff {
    /// A commit or a snapshot
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    /// The same [default: the files as they are]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<String>,
}

impl Method for ChartDiff {
    const NAME: &'static str = "chart.diff";
    type Result = types::ChartDiff;
}

/// Replace definitions by name, all of them or none
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartEdit {
    /// The definitions, each with its new text
    pub edits: Vec<types::DefinitionEdit>,
    /// Check everything, and change nothing
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<bool>,
}

impl Method for ChartEdit {
    const NAME: &'static str = "chart.edit";
    type Result = Vec<types::Edited>;
}

/// Rank definitions by their users and their recent changes
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartHotspots {
    /// How many to list
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<u64>,
    /// How many commits back to count changes
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commits: Option<u64>,
}

impl Method for ChartHotspots {
    const NAME: &'static str = "chart.hotspots";
    type Result = types::Hotspots;
}

/// List the commits that changed a definition, through renames and moves
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartLog {
    /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
    pub name: String,
    /// How many changes to list
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<u64>,
}

impl Method for ChartLog {
    const NAME: &'static str = "chart.log";
    type Result = Vec<types::LoggedChange>;
}

/// List the definitions that nothing uses
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartOrphans {
    /// Leave out those that code outside the repository may use
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub private: Option<bool>,
}

impl Method for ChartOrphans {
    const NAME: &'static str = "chart.orphans";
    type Result = Vec<types::Orphan>;
}

/// Find a definition, and show its place and hashes
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartResolve {
    /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
    pub name: String,
}

impl Method for ChartResolve {
    const NAME: &'static str = "chart.resolve";
    type Result = types::Resolved;
}

/// Count the definitions and references, and give the snapshot id
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartSurvey {
    /// A commit or a snapshot [default: the files as they are]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

impl Method for ChartSurvey {
    const NAME: &'static str = "chart.survey";
    type Result = types::Survey;
}

/// Say what a change broke, and hold it to its claims
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// A commit or a snapshot; `main...` is where the head left `main` [default: HEAD]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The same [default: the files as they are]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// Look only for what is broken, and for changed signatures that nothing has compiled
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quick: Option<bool>,
    /// Leave out the files that git does not track, as before a commit
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tracked: Option<bool>,
    /// Also hold the change to this plan
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// Fail unless the change is as claimed; repeatable
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claim: Vec<types::Claim>,
    /// Report this kind of finding without failing; repeatable
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<types::FindingKind>,
    /// First run the project's compiler or type checker, and record the result
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compile: Option<bool>,
    /// For the compiler, in place of its usual ones
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
}

impl Method for Check {
    const NAME: &'static str = "check";
    type Result = types::CheckReport;
}

/// Show what changed since a checkpoint or step, or between two
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckpointDiff {
    /// A checkpoint's label or id, or a step's id
    pub from: String,
    /// The same [default: the files as they are]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
}

impl Method for CheckpointDiff {
    const NAME: &'static str = "checkpoint.diff";
    type Result = Vec<types::FileDiff>;
}

/// List this worktree's checkpoints, oldest first
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckpointList {
    /// Only the named ones
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_auto: Option<bool>,
}

impl Method for CheckpointList {
    const NAME: &'static str = "checkpoint.list";
    type Result = Vec<types::Checkpoint>;
}

/// Save the files as they are now, under a name that is never pruned by itself
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckpointSave {
    /// Its name, which no other checkpoint has
    pub label: String,
}

impl Method for CheckpointSave {
    const NAME: &'static str = "checkpoint.save";
    type Result = types::Checkpoint;
}

/// Declare that two definitions or files have to change together
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Covenant {
    /// A definition or a file. With none, the covenants are listed
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub a: Option<String>,
    /// The one that has to change with it
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub b: Option<String>,
    /// What joins them
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
}

impl Method for Covenant {
    const NAME: &'static str = "covenant";
    type Result = Vec<types::Covenant>;
}

/// Judge all active decisions against each other, as after a merge
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionAudit {
    /// Hold one of each pair: an agent's before yours, the later of two agents', the earlier of two
    /// of yours
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold: Option<bool>,
}

impl Method for DecisionAudit {
    const NAME: &'static str = "decision.audit";
    type Result = types::Audit;
}

/// Show the decisions on a topic, or judge a choice against them; it records nothing
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionCheck {
    /// What is to be decided, such as `database`
    pub topic: String,
    /// What you would choose; without it, the nearest decisions are listed
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<String>,
}

impl Method for DecisionCheck {
    const NAME: &'static str = "decision.check";
    type Result = types::Comparison;
}

/// List the held decisions, each beside what it contradicts
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionConflicts {}

impl Method for DecisionConflicts {
    const NAME: &'static str = "decision.conflicts";
    type Result = Vec<types::Conflict>;
}

/// List the active decisions
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionList {
    /// Also the held, rejected and superseded ones
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub all: Option<bool>,
}

impl Method for DecisionList {
    const NAME: &'static str = "decision.list";
    type Result = Vec<types::Decision>;
}

/// Record a decision; an agent's is held if it contradicts another
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionRecord {
    /// What is decided, such as `database`
    pub topic: String,
    /// What was chosen, such as `Postgres`, or ruled out, such as `no ORM`
    pub choice: String,
    /// Why
    pub reason: String,
    /// A path from this folder, a pattern or a definition; an agent that edits it is shown the
    /// decision
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub governs: Vec<String>,
    /// A rule that follows from it, to be proposed as a scar
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

impl Method for DecisionRecord {
    const NAME: &'static str = "decision.record";
    type Result = types::RecordedWithScar;
}

/// Show one decision in full
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionShow {
    /// Its id, or the first four characters of that
    pub id: String,
}

impl Method for DecisionShow {
    const NAME: &'static str = "decision.show";
    type Result = types::Decision;
}

/// Show for each host what is installed, trusted and enforced, and what to do next
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Doctor {}

impl Method for Doctor {
    const NAME: &'static str = "doctor";
    type Result = types::Diagnosis;
}

/// Explain a rule, a term or a scar
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Explain {
    /// A rule's id, as a refusal names it, or any term in the chart's output
    pub word: Vec<String>,
}

impl Method for Explain {
    const NAME: &'static str = "explain";
    type Result = types::Explanation;
}

/// List the rules
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExplainList {}

impl Method for ExplainList {
    const NAME: &'static str = "explain.list";
    type Result = Vec<types::Rule>;
}

/// Make a new worktree from a checkpoint, for another attempt
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    /// A checkpoint's label or id, or a step's id
    pub checkpoint: String,
    /// Where to make it [default: beside the project]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
    /// What to try instead; the new agent is told
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl Method for Fork {
    const NAME: &'static str = "fork";
    type Result = types::Fork;
}

/// Bring past sessions into the journal, from the agents' own transcripts
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// A transcript, or a folder of them [default: this project's, from the hosts' own folders]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Method for Import {
    const NAME: &'static str = "import";
    type Result = types::ImportReport;
}

/// Find work in other worktrees, or on a branch, that does not go with this one's
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Interfere {
    /// What to compare with [default: every other worktree]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
}

impl Method for Interfere {
    const NAME: &'static str = "interfere";
    type Result = types::Interference;
}

/// List the recorded prompts and calls, newest first
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// Only this agent: any part of `host/session/sub-agent`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Only this tool, by the host's name for it, or `prompt` or `rewind`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// Only calls that touch this file or folder
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Only `pass`, `warn`, `coach`, `ask`, `deny`, `stopped`, an outcome, or a rule's id
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// Only since this time: `2h` ago, `2025-06-01`, `2025-06-01T14:00:00Z`, or a step's `time`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// Only before this time
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Only steps whose prompt, input, output or reasons hold this text, in any letter case
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// How many steps to show
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<u64>,
    /// Show every step that matches
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub all: Option<bool>,
}

impl Method for Log {
    const NAME: &'static str = "log";
    type Result = Vec<types::StepSummary>;
}

/// List the users of a moving interface that the plan does not promise to touch
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanDrift {
    /// Its name, or the path of its file [default: the only one]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The commit or snapshot that the work started from [default: HEAD]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The same for its end [default: the files as they are]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
}

impl Method for PlanDrift {
    const NAME: &'static str = "plan.drift";
    type Result = types::CheckReport;
}

/// Fail on an interface move that was not promised, or a promise that was not kept
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanGate {
    /// Its name, or the path of its file [default: the only one]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The commit or snapshot that the work started from [default: HEAD]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The same for its end [default: the files as they are]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
}

impl Method for PlanGate {
    const NAME: &'static str = "plan.gate";
    type Result = types::CheckReport;
}

/// Check that a plan's names mean something
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanLint {
    /// Its name, or the path of its file [default: the only one]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The commit or snapshot that the work started from [default: HEAD]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The same for its end [default: the files as they are]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
}

impl Method for PlanLint {
    const NAME: &'static str = "plan.lint";
    type Result = types::CheckReport;
}

/// Draft a plan in .jackstay/plans/
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanNew {
    /// Its name, or the path of its file [default: plan]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Promise what has changed since this commit or snapshot
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_diff: Option<String>,
    /// Promise to change the signature, name or place of a definition; repeatable
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interface: Vec<String>,
    /// Promise to change the code of a definition, or to add it; repeatable
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub touch: Vec<String>,
}

impl Method for PlanNew {
    const NAME: &'static str = "plan.new";
    type Result = types::Plan;
}

/// Show which of the journal's calls the policy would stop, without running any
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyBacktest {
    /// Try this file in place of .jackstay/policy.yaml, as if it were trusted
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
}

impl Method for PolicyBacktest {
    const NAME: &'static str = "policy.backtest";
    type Result = types::Backtest;
}

/// Check policy and config files, naming the line and the fix of each problem
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyLint {
    /// Files to check [default: all that apply here]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

impl Method for PolicyLint {
    const NAME: &'static str = "policy.lint";
    type Result = Vec<types::LintedFile>;
}

/// Print the JSON Schema of policy.yaml, for editors
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicySchema {}

impl Method for PolicySchema {
    const NAME: &'static str = "policy.schema";
    type Result = BTreeMap<String, serde_json::Value>;
}

/// List the rules in force here, and where each comes from
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyShow {}

impl Method for PolicyShow {
    const NAME: &'static str = "policy.show";
    type Result = types::MergedPolicy;
}

/// Sum up what the agents did
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Only this agent: any part of `host/session/sub-agent`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Only this tool, by the host's name for it, or `prompt` or `rewind`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// Only calls that touch this file or folder
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Only `pass`, `warn`, `coach`, `ask`, `deny`, `stopped`, an outcome, or a rule's id
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// Only since this time: `2h` ago, `2025-06-01`, `2025-06-01T14:00:00Z`, or a step's `time`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// Only before this time
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Only steps whose prompt, input, output or reasons hold this text, in any letter case
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Method for Report {
    const NAME: &'static str = "report";
    type Result = types::ActivityReport;
}

/// Put the files back as they were at a checkpoint or step
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rewind {
    /// A checkpoint's label or id, or a step's id
    pub checkpoint: String,
    /// Restore only these files or folders
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Why; the agent is told on its next turn
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For a step: go to the state that it found, not the one that it left
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<bool>,
    /// Do it without asking
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub yes: Option<bool>,
    /// Show the change and make none
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<bool>,
}

impl Method for Rewind {
    const NAME: &'static str = "rewind";
    type Result = types::RestoreReport;
}

/// List past rewinds and undos
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RewindList {}

impl Method for RewindList {
    const NAME: &'static str = "rewind.list";
    type Result = Vec<types::PastRestore>;
}

/// Record a run as a trace: an agent's with its real tools, or one from the journal
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarCapture {
    /// Where to write the trace
    pub out: String,
    /// What the agent is asked [default: its module's TASK, or the run's first prompt]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The Python module with the real tools [default: the agent's TOOLS or build_world()]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools: Option<String>,
    /// A run in the journal: a part of its name, or `last`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// A host's own transcript of a session
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// A stdio MCP server whose tools are the agent's real tools
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// A Python module with run_agent(world), found from this folder
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Any program; its tools are served over the line protocol or MCP
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_cmd: Option<String>,
    /// How a command gets its tools [default: mcp if it mentions $JACKSTAY_MCP_..., else lines]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<types::Protocol>,
    /// End a run at the first call that no entry answers
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
    /// The longest that one run may take, such as 30 or 5m
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
    /// The most calls that one run may make
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u64>,
    /// How many runs may go on at once [default: the number of cores]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jobs: Option<u64>,
}

impl Method for ScarCapture {
    const NAME: &'static str = "scar.capture";
    type Result = types::Captured;
}

/// Look for a variant of a cassette that still breaks the fixed agent
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarFuzz {
    /// A scar's id or file, or a cassette
    pub target: String,
    /// A Python module with run_agent(world), found from this folder
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Any program; its tools are served over the line protocol or MCP
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_cmd: Option<String>,
    /// The rule to judge by [default: the scar's]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The text to mutate [default: the scar's cause, or the wordiest text]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The same seed gives the same variants
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The most variants of each cassette
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variants: Option<u64>,
    /// Where the cassettes of the findings go
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out: Option<String>,
    /// How a command gets its tools [default: mcp if it mentions $JACKSTAY_MCP_..., else lines]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<types::Protocol>,
    /// End a run at the first call that no entry answers
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
    /// The longest that one run may take, such as 30 or 5m
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
    /// The most calls that one run may make
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u64>,
    /// How many runs may go on at once [default: the number of cores]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jobs: Option<u64>,
}

impl Method for ScarFuzz {
    const NAME: &'static str = "scar.fuzz";
    type Result = types::FuzzReport;
}

/// List the scars, with how often each has caught a call
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarList {
    /// A scar's file, or a folder of them [default: this project's and yours]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scars: Option<String>,
}

impl Method for ScarList {
    const NAME: &'static str = "scar.list";
    type Result = types::ScarList;
}

/// Try a rule on the journal, and put it up for a person to accept
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarPropose {
    /// The rule
    pub rule: String,
    /// One sentence: what went wrong, and what to do instead
    pub why: String,
    /// What happens to a call that breaks it
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<types::ScarMode>,
    /// The mistake has not been made yet, so the journal need not show it
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preventive: Option<bool>,
    /// Make it yours in every project, instead of this repository's
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub global: Option<bool>,
    /// A command that the rule must match; may be repeated
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub r#match: Vec<String>,
    /// A command that the rule must not match; may be repeated
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_match: Vec<String>,
}

impl Method for ScarPropose {
    const NAME: &'static str = "scar.propose";
    type Result = types::Proposal;
}

/// Run an agent once against a trace or a cassette, and show its calls
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarReplay {
    /// A trace or a cassette
    pub file: String,
    /// The rule to judge the run by
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// A Python module with run_agent(world), found from this folder
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Any program; its tools are served over the line protocol or MCP
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_cmd: Option<String>,
    /// How a command gets its tools [default: mcp if it mentions $JACKSTAY_MCP_..., else lines]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<types::Protocol>,
    /// End a run at the first call that no entry answers
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
    /// The longest that one run may take, such as 30 or 5m
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
    /// The most calls that one run may make
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u64>,
    /// How many runs may go on at once [default: the number of cores]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jobs: Option<u64>,
}

impl Method for ScarReplay {
    const NAME: &'static str = "scar.replay";
    type Result = types::Replayed;
}

/// Gate an agent on the cassettes of the scars
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarRun {
    /// A Python module with run_agent(world), found from this folder
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Any program; its tools are served over the line protocol or MCP
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_cmd: Option<String>,
    /// A scar's file, or a folder of them [default: the scars in force]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scars: Option<String>,
    /// Only the cassettes that were admitted with this bad or good agent
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r#for: Option<String>,
    /// Only the scars that changed since this commit, or all if the agent did
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed: Option<String>,
    /// The most runs of each cassette
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    /// What the Wilson lower bound of the green rate has to reach
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// Also write a JUnit report
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub junit: Option<String>,
    /// Also write a Markdown report
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
    /// How a command gets its tools [default: mcp if it mentions $JACKSTAY_MCP_..., else lines]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<types::Protocol>,
    /// End a run at the first call that no entry answers
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
    /// The longest that one run may take, such as 30 or 5m
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
    /// The most calls that one run may make
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u64>,
    /// How many runs may go on at once [default: the number of cores]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jobs: Option<u64>,
}

impl Method for ScarRun {
    const NAME: &'static str = "scar.run";
    type Result = types::GateReport;
}

/// Show one scar: its rule, reason, evidence and hits
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarShow {
    /// The scar's id, or a part of it
    pub id: String,
    /// A scar's file, or a folder of them [default: this project's and yours]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scars: Option<String>,
}

impl Method for ScarShow {
    const NAME: &'static str = "scar.show";
    type Result = types::ScarDetail;
}

/// Cut a failing trace down to the smallest cassette that still fails, and name the cause
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarShrink {
    /// A trace or a cassette
    pub file: String,
    /// The rule that the run breaks
    pub failure: String,
    /// Where the cassette goes
    pub out: String,
    /// A Python module with run_agent(world), found from this folder
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Any program; its tools are served over the line protocol or MCP
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_cmd: Option<String>,
    /// A fixed agent that has to stay green on the result
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub good: Option<String>,
    /// The same, as any program
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub good_cmd: Option<String>,
    /// Keep lines and sentences whole, which takes far fewer runs
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<bool>,
    /// Run each cassette up to N times, for an agent that fails only now and then
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tries: Option<u64>,
    /// How a command gets its tools [default: mcp if it mentions $JACKSTAY_MCP_..., else lines]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<types::Protocol>,
    /// End a run at the first call that no entry answers
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
    /// The longest that one run may take, such as 30 or 5m
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
    /// The most calls that one run may make
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u64>,
    /// How many runs may go on at once [default: the number of cores]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jobs: Option<u64>,
}

impl Method for ScarShrink {
    const NAME: &'static str = "scar.shrink";
    type Result = types::ShrinkReport;
}

/// Draft rules from the calls that you rejected, denied, undid or corrected
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScarSuggest {}

impl Method for ScarSuggest {
    const NAME: &'static str = "scar.suggest";
    type Result = types::Suggestions;
}

/// Print a definition with what it uses and what uses it, within a budget of tokens
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Show whole definitions up to this many hops away; 0 is the target alone
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bodies: Option<u64>,
    /// Show signatures up to this many hops away
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sigs: Option<u64>,
    /// The most tokens to print, at four bytes each
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<u64>,
    /// Leave out the bodies that are as they were in this snapshot or commit; with no target, show
    /// what is not
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
}

impl Method for Scope {
    const NAME: &'static str = "scope";
    type Result = types::ScopeReport;
}

/// Show one step: its input, effects, verdict, output and the diff it made
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Show {
    /// The start of a step's id, from `jackstay log`
    pub step: String,
    /// Show all that is stored of a long output (up to 256 KiB), and the whole diff
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full: Option<bool>,
}

impl Method for Show {
    const NAME: &'static str = "show";
    type Result = types::StepDetail;
}

/// Show how the guard is set here, and count the calls that it has judged
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {}

impl Method for Status {
    const NAME: &'static str = "status";
    type Result = types::Status;
}

/// List what has changed in a test's reach since it last passed, and who changed it
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suspects {
    /// A test's name, or enough of it
    pub test: String,
    /// Compare with this snapshot or commit, and not with the test's last pass
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closure: Option<String>,
}

impl Method for Suspects {
    const NAME: &'static str = "suspects";
    type Result = types::Suspects;
}

/// Run the tests that a change can reach, and replay the passes of the rest
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// Run every test
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub all: Option<bool>,
    /// Also run the tests whose traces were imported, or are not whole
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<bool>,
    /// List the tests that would run, and run none
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<bool>,
    /// Say why the tests with this in their names would run or not, and run none
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// Use only this runner
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<types::Runner>,
    /// For the runner, which is started in its project's folder
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
}

impl Method for Test {
    const NAME: &'static str = "test";
    type Result = types::TestReport;
}

/// List the tests whose verdict or reach differs between two exports
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceDiff {
    /// A folder that `trace export` has filled
    pub before: String,
    /// The same [default: this worktree's traces]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

impl Method for TraceDiff {
    const NAME: &'static str = "trace.diff";
    type Result = Vec<types::TraceDifference>;
}

/// Copy this worktree's traces into a folder
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceExport {
    /// Where to put them
    pub folder: String,
}

impl Method for TraceExport {
    const NAME: &'static str = "trace.export";
    type Result = types::Transferred;
}

/// Take in exported traces, all of them or none
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceImport {
    /// A folder that `trace export` has filled
    pub folder: String,
}

impl Method for TraceImport {
    const NAME: &'static str = "trace.import";
    type Result = types::Transferred;
}

/// Take in another tool's coverage, as evidence of what tests reach
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceIngest {
    /// An lcov tracefile
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lcov: Option<String>,
    /// The output of coverage.py's `coverage json`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage_json: Option<String>,
    /// The one test that the report is of; needless if it names its tests
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

impl Method for TraceIngest {
    const NAME: &'static str = "trace.ingest";
    type Result = types::Ingested;
}

/// Show what a shell command would do here and how it is judged, without running it
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Try {
    /// The shell command, quoted as one word; `-` reads it from stdin
    pub command: String,
}

impl Method for Try {
    const NAME: &'static str = "try";
    type Result = types::Trial;
}

/// Take back the last step that changed files; again to go further back
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    /// Whose step: a host, HOST/SESSION, or the start of a session's id
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Why; the agent is told on its next turn
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Do it without asking
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub yes: Option<bool>,
    /// Show the change and make none
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<bool>,
}

impl Method for Undo {
    const NAME: &'static str = "undo";
    type Result = types::RestoreReport;
}

/// List where a definition is used
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Uses {
    /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
    pub name: String,
    /// Also list the users of the users, to this depth
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u64>,
    /// Go no deeper once a level has more definitions than this
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<u64>,
}

impl Method for Uses {
    const NAME: &'static str = "uses";
    type Result = types::UsesReport;
}

/// Prove offline, in a temporary project, that the installed hooks block and pass calls
#[derive(Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verify {
    /// The hosts to check, separated by commas [default: all]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    /// Keep the temporary project, as a failure does
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep: Option<bool>,
}

impl Method for Verify {
    const NAME: &'static str = "verify";
    type Result = types::Verification;
}
