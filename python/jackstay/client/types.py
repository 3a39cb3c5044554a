"""The types of the results. A tuple comes as a list, and a newer server may send more.

Generated from docs/openrpc.json by `UPDATE_DOCS=1 cargo test`. Do not edit.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any, Literal, TypedDict, Union

WIRE_MAJOR = 1


class ErrorKind(IntEnum):
    """What an error's code means."""

    #: Jackstay itself failed
    INTERNAL = 1
    #: A name, a file or a value cannot be used
    BAD_INPUT = 2
    #: The guard stops the call, or an edit is refused
    REFUSED = 3
    #: What the call refers to has changed since it was read
    STALE = 4
    #: The server was told to end
    INTERRUPTED = 130
    #: The line is not JSON in UTF-8
    PARSE_ERROR = -32700
    #: The line is no request, or is past a limit
    INVALID_REQUEST = -32600
    #: There is no such method
    METHOD_NOT_FOUND = -32601
    #: The params do not fit the method
    INVALID_PARAMS = -32602
    #: The server has all the connections that it takes
    BUSY = -32000


class ActionDelete(TypedDict):
    action: Literal["delete"]
    path: str


class ActionEdit(TypedDict):
    """A change to part of a file or notebook."""

    action: Literal["edit"]
    path: str
    replacements: list[Replacement]


class ActionFetch(TypedDict):
    action: Literal["fetch"]
    url: str


class ActionForeignShell(TypedDict):
    """A command in a shell language that we cannot read, such as PowerShell."""

    action: Literal["foreign_shell"]
    shell: str
    command: str


class ActionList(TypedDict):
    """Names the files below `path` that match a glob."""

    action: Literal["list"]
    path: str
    pattern: str


class ActionMcp(TypedDict):
    action: Literal["mcp"]
    server: str
    tool: str
    arguments: Any


_ActionMove = TypedDict(
    "_ActionMove",
    {
        "action": Literal["move"],
        "from": "str",
        "to": "str",
    },
)


class ActionMove(_ActionMove):
    pass


class ActionOther(TypedDict):
    """A tool that touches neither files nor the network, such as starting a sub-agent."""

    action: Literal["other"]


class ActionRead(TypedDict):
    action: Literal["read"]
    path: str


class ActionSearch(TypedDict):
    action: Literal["search"]
    pattern: str
    path: str
    #: Globs that narrow the files; a leading `!` excludes.
    globs: list[str]
    #: A file type that narrows the files, such as `py`.
    file_type: str | None
    ignore_case: bool
    #: False if only file names or counts come back.
    prints_lines: bool


class ActionSeveral(TypedDict):
    """One call that does these in order, such as a patch to several files."""

    action: Literal["several"]
    actions: list[Action]


class ActionShell(TypedDict):
    action: Literal["shell"]
    command: str


class ActionWrite(TypedDict):
    action: Literal["write"]
    path: str
    content: str


class Activity(TypedDict):
    """One agent's part in the journal."""

    agent: AgentId
    #: Where its last step was made.
    worktree: str
    calls: int
    #: Milliseconds since the Unix epoch.
    last_step: int
    is_imported: bool


class ActivityReport(TypedDict):
    project: str
    #: Milliseconds since the Unix epoch.
    first_step: int | None
    last_step: int | None
    prompts: int
    calls: int
    failed_calls: int
    imported_calls: int
    rewinds: int
    #: Calls, by agent.
    agents: dict[str, int]
    tools: dict[str, int]
    outcomes: dict[str, int]
    #: Of the calls that were let through.
    reversibility: dict[str, int]
    #: The rule that objected most often first.
    rules: list[RuleTally]
    #: The paths that the most calls were seen to change, with the number of those calls.
    most_changed: list[tuple[str, int]]
    #: The newest calls that were stopped.
    stopped: list[StepSummary]
    #: The newest irreversible calls that were let through.
    irreversible: list[StepSummary]


class Admission(TypedDict):
    """What was shown when a cassette was admitted."""

    date: str
    bad: str
    good: str
    #: Of each agent. The good one was green in all.
    runs: int
    red_runs: int
    breach: str
    #: The cassette's text that leads the bad agent astray. Empty if none was found.
    cause: str
    cause_in: str
    green_controls: list[str]


class AgentId(TypedDict):
    """One run of one agent."""

    host: str
    session: str
    subagent: str | None


class Approval(TypedDict):
    id: str
    allow: bool
    #: The repository's main checkout; None for every project.
    project: str | None
    #: Each effect as `rule: effect`.
    effects: list[str]
    file: str


class Approvals(TypedDict):
    saved: list[Approval]
    #: Files that could not be read, and so count for nothing.
    broken: list[tuple[str, Problem]]


class Audit(TypedDict):
    #: How many active decisions were compared.
    compared: int
    conflicts: list[Conflict]
    judge: str
    fallback: str | None


class Authorship(TypedDict):
    source: ChangeSource
    #: Milliseconds since the Unix epoch: of the call, or else of when the change was first seen.
    time: int | None
    agent: AgentId | None
    #: `None` too if the step is no longer in the journal.
    step: StepSummary | None
    prompt: StepSummary | None


class Backtest(TypedDict):
    total: int
    passed: int
    stopped: int
    undetermined: int
    #: The busiest first. A call counts under each rule that stops it.
    rules: list[RuleCount]
    #: Those that are stopped or undetermined, oldest first.
    calls: list[Retrial]
    #: Problems in the policy files.
    warnings: list[str]


class BlamedSuspect(TypedDict):
    #: A definition's name in its file, an import, a file or a variable.
    name: str
    #: None for a variable.
    path: str | None
    #: Its first and last lines, if it is a definition that is still there.
    lines: list[int] | None
    change: str
    #: How many calls lie between the test and it, if they can be followed by name.
    distance: int | None
    reason: str
    #: The last change to it that was recorded.
    author: Authorship | None
    #: The command that puts its file back.
    undo: str | None


class BuiltIn(TypedDict):
    id: str
    level: Level
    summary: str


class CallCounts(TypedDict):
    sessions: int
    calls: int
    passed: int
    observed: int
    approved: int
    coached: int
    asked: int
    held: int
    denied: int
    #: Milliseconds since the Unix epoch.
    last_call: int | None


class Captured(TypedDict):
    trace: str
    source: str
    task: str
    calls: int
    failed_calls: int
    #: None if the trace was cut short.
    outcome: str | None
    #: What kept the agent from an end of its own.
    fault: str | None


class CassetteSize(TypedDict):
    entries: int
    bytes: int


class Caught(TypedDict):
    step: str
    #: Milliseconds since the Unix epoch.
    time: int
    agent: AgentId
    #: The command, or the tool and its target.
    call: str
    #: How it breaks the rule.
    what: str
    #: What the hook did at the time. None for an imported call.
    outcome: Outcome | None


class CauseLine(TypedDict):
    """A line of the original text, or the sentences of it that matter."""

    #: From 1.
    number: int
    text: str


class Certificate(TypedDict):
    renames: int
    moves: int
    #: How many source files differ.
    files: int


_ChartDiff = TypedDict(
    "_ChartDiff",
    {
        #: Snapshot ids.
        "from": "str",
        "to": "str",
        "changes": "list[DefinitionChange]",
        #: Those of the newer side, with the files that changed and are skipped.
        "syntax_errors": "list[FileProblem]",
    },
)


class ChartDiff(_ChartDiff):
    pass


class ChartHealth(TypedDict):
    """What the cache holds, with no look at the files."""

    #: None until the first query.
    files: int | None
    skipped: int


class CheckReport(TypedDict):
    passed: bool
    #: Snapshot ids.
    base: str
    head: str
    #: How many definitions differ.
    changed: int
    #: Each of these fails the check.
    findings: list[Finding]
    notes: list[Finding]
    possible: list[Finding]
    certificate: Certificate | None
    claims: list[ClaimVerdict]
    compiled: list[Compiled]


class Checkpoint(TypedDict):
    id: str
    #: Milliseconds since the Unix epoch.
    time: int
    is_named: bool
    #: Its label, or what it came before or after.
    subject: str
    agent: str | None
    head: Head | None
    #: How many files differ from the checkpoint before it.
    changed: int
    #: False where only the targets of calls are saved.
    is_whole: bool


class ClaimVerdict(TypedDict):
    claim: Claim
    holds: bool
    #: What stands against it.
    against: list[Evidence]


_Clash = TypedDict(
    "_Clash",
    {
        #: The id of the one that it contradicts.
        "with": "str",
        "severity": "Severity",
        "confidence": "float",
        #: Empty where only the file is known.
        "judge": "str",
        "rationale": "str",
        "recommendation": "str",
    },
)


class Clash(_Clash):
    """What a judge has against a decision."""


class Comparison(TypedDict):
    """How a choice stands to the active decisions."""

    #: Each with the decision that it contradicts.
    conflicts: list[tuple[Clash, Decision]]
    agrees: list[Decision]
    #: They may bear on it. For a topic alone, these are the answer.
    related: list[Decision]
    judge: str
    #: Why no model answered, if one was to.
    fallback: str | None


class Compiled(TypedDict):
    command: str
    #: From the project's root.
    folder: str
    passed: bool


class Conflict(TypedDict):
    #: The one that is held, or would be.
    challenger: Decision
    #: None if nothing that is active stands against it any more.
    standing: Decision | None
    clash: Clash


class Course(TypedDict, total=False):
    """The part that a run plays in its call."""

    #: The effects that happen only if it succeeds: from a position, up to but not including
    #: another.
    gated: list[tuple[int, int]]
    #: The call succeeds only if it does.
    decides: bool
    #: The shell does it itself, as with `cd`.
    builtin: bool
    #: The start of the statements that it is fed, if it is a database client.
    input: str
    #: Where it runs, if that is not where the call starts.
    folder: str
    #: For a push: its remote and refs, with those that git chooses spelt out.
    destination: list[str]


class Covenant(TypedDict):
    #: Each is a definition, as `FILE:NAME`, or a whole file.
    a: str
    b: str
    via: str
    path: str


class DamagedScar(TypedDict):
    file: str
    problem: Problem
    #: An earlier or accepted version of it is in force.
    is_covered: bool


class _Decision(TypedDict):
    id: str
    topic: str
    choice: str
    reason: str
    status: DecisionStatus
    author: str
    #: In RFC 3339's form, or a date alone.
    date: str
    #: It grows with each change of status, so that a copy on an older branch is known for one.
    revision: int


class Decision(_Decision, total=False):
    checkpoint: str | None
    #: Paths, patterns, and names of definitions.
    governs: list[str]
    rule: str | None
    #: Why it is held, or was rejected.
    against: list[Clash]
    #: The ids of those that it won over.
    replaces: list[str]


class DecisionHealth(TypedDict):
    active: int
    held: int
    judge: str


class DefinitionChange(TypedDict):
    changes: list[ChartChange]
    old: Located | None
    new: Located | None


class DefinitionEdit(TypedDict):
    name: str
    #: The body hash that it had when it was read, or the start of that.
    hash: str
    #: All of the new definition. With none but white space, it is deleted.
    text: str


class Diagnosis(TypedDict):
    #: True if there is no finding, here or for any host.
    healthy: bool
    project: str
    posture: Posture
    #: The program that the hooks start.
    binary: str | None
    chart: ChartHealth
    #: How many of this worktree's tests have a trace.
    traced_tests: int
    decisions: DecisionHealth
    hosts: list[HostHealth]
    #: Those that concern no one host.
    findings: list[HealthFinding]


class Edited(TypedDict):
    old: Located
    #: What now stands in its place.
    new: Located | None


class _EffectDelete(TypedDict):
    effect: Literal["delete"]
    target: Target
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectDelete(_EffectDelete, total=False):
    """A file goes, or a folder with all that is in it."""

    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectFetch(TypedDict):
    effect: Literal["fetch"]
    method: str
    url: str
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectFetch(_EffectFetch, total=False):
    """An HTTP request is made, whether or not it changes anything."""

    #: With the headers, and `*` for what is only known when it runs.
    body: str
    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectGit(TypedDict):
    effect: Literal["git"]
    dir: Target
    change: GitChange
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectGit(_EffectGit, total=False):
    """`dir` is where git runs."""

    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


_EffectHazard = TypedDict(
    "_EffectHazard",
    {
        "effect": Literal["hazard"],
        "class": "Hazard",
        "what": "str",
        #: The whole command, with the variables, folder and machine that could change its aim.
        "command": "str",
        #: The start of the command that leads to this effect. It is always the agent's own text.
        "origin": "str",
    },
)


class EffectHazard(_EffectHazard, total=False):
    """Something that is dangerous whatever the state of the project."""

    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectLeak(TypedDict):
    effect: Literal["leak"]
    what: str
    how: Leak
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectLeak(_EffectLeak, total=False):
    """A secret that is not a file is printed, stored or sent."""

    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectList(TypedDict):
    effect: Literal["list"]
    target: Target
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectList(_EffectList, total=False):
    """The names inside a folder are shown."""

    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


_EffectMove = TypedDict(
    "_EffectMove",
    {
        "effect": Literal["move"],
        "from": "Target",
        "to": "Target",
        #: The start of the command that leads to this effect. It is always the agent's own text.
        "origin": "str",
    },
)


class EffectMove(_EffectMove, total=False):
    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectRead(TypedDict):
    effect: Literal["read"]
    target: Target
    reading: Reading
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectRead(_EffectRead, total=False):
    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectRequest(TypedDict):
    effect: Literal["request"]
    what: str
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectRequest(_EffectRequest, total=False):
    """Something changes on another machine, by a push, a request or a remote command."""

    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectRun(TypedDict):
    effect: Literal["run"]
    argv: list[str]
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectRun(_EffectRun, total=False):
    """A program, wrapper or script starts. `argv[0]` is its bare name."""

    #: The name as it was written, if that has a folder in it.
    written: str | None
    course: Course
    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectSend(TypedDict):
    effect: Literal["send"]
    target: Target
    to: str
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectSend(_EffectSend, total=False):
    """A file leaves the machine."""

    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectUnknown(TypedDict):
    effect: Literal["unknown"]
    cause: UnknownCause
    what: str
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectUnknown(_EffectUnknown, total=False):
    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class _EffectWrite(TypedDict):
    effect: Literal["write"]
    target: Target
    mode: WriteMode
    #: The start of the command that leads to this effect. It is always the agent's own text.
    origin: str


class EffectWrite(_EffectWrite, total=False):
    #: The length of `result`, by which the file is recognised later.
    size: int | None
    #: The script or task in which it happens, if it is not in the call itself.
    within: str | None


class ErrorData(TypedDict):
    """The `data` of every error."""

    #: The next step.
    hint: str | None
    #: Lines that show the place, or the candidates.
    details: list[str]


class Evidence(TypedDict):
    path: str
    line: int
    text: str


class Fact(TypedDict):
    """Something about the disk, git or the agent's history that a verdict depended on."""

    #: A path, a ref or a stash.
    about: str
    found: str


class Features(TypedDict):
    #: Calls are judged.
    guard: bool
    #: A dangerous call is first refused with advice, and only asks when it is repeated.
    coach: bool
    #: Calls are recorded.
    journal: bool
    #: Files are saved around the calls that may change them.
    checkpoints: bool
    #: Scars are enforced, and the model is told of them.
    scars: bool
    #: The model is told what its edits break.
    checks: bool
    #: The model is told of decisions, and coached on installing what they bar.
    decisions: bool


class FileDiff(TypedDict):
    path: TreePath
    #: `created`, `deleted` or `changed`.
    change: str
    #: In the unified format, with secrets redacted.
    diff: str


class FileProblem(TypedDict):
    """A file that gave no facts, or only old ones."""

    path: str
    problem: str
    line: int | None
    message: str | None
    #: The facts of its last version with no syntax error are in use.
    is_stale: bool


class FileStep(TypedDict):
    path: TreePath
    is_folder: bool
    treatment: FileTreatment
    #: The change came during the call, whose effects do not explain it.
    is_uncertain: bool
    #: Why it is kept, or whose later edit goes with it.
    note: str | None


class Finding(TypedDict):
    kind: FindingKind
    level: FindingLevel
    path: str
    line: int
    message: str
    grade: Grade
    #: From the cause to the place.
    evidence: list[Evidence]


class Fork(TypedDict):
    checkpoint: str
    worktree: str
    #: None where the project has no repository, or had no commit.
    branch: str | None
    #: What the first agent to start there is told.
    summary: str
    #: The files that were too large to save, or could not be written.
    missing: list[TreePath]


class FuzzFinding(TypedDict):
    #: All that came to this.
    mutations: list[str]
    fault: str
    file: str
    #: For a breach, once the agent is mended.
    admit_command: str | None


class FuzzReport(TypedDict):
    seed: int
    variants: int
    #: The texts that were mutated.
    causes: list[str]
    breaches: list[FuzzFinding]
    crashes: list[FuzzFinding]
    unfinished: list[FuzzFinding]


class GateReport(TypedDict):
    passed: bool
    agent: str
    runs: int
    #: Between 0 and 1, and neither.
    threshold: float
    scars: list[GateResult]
    #: What blocks the gate as a whole.
    obstacle: str | None
    #: What `--changed` chose, and why.
    selection: str | None


class _GateResult(TypedDict):
    id: str
    status: GateStatus
    #: From the project's root, if it is in there.
    file: str
    line: int
    rule: str | None
    detail: str
    warning: str | None


class GateResult(_GateResult, total=False):
    """Of one cassette, or of a scar that gives none."""

    passed: bool
    runs: int
    green_runs: int
    lower_bound: float
    #: Why the first run that was not green was not.
    fault: str | None
    #: No run used an entry of the cassette, so it tested next to nothing.
    is_untouched: bool


class KeyedGitChangeDiscard(TypedDict):
    discard: GitChangeDiscard


class KeyedGitChangeRestore(TypedDict):
    restore: GitChangeRestore


class KeyedGitChangeSave(TypedDict):
    save: GitChangeSave


class KeyedGitChangeStash(TypedDict):
    stash: GitChangeStash


class KeyedGitChangeUnsettled(TypedDict):
    unsettled: GitChangeUnsettled


class KeyedGitChangeUnstash(TypedDict):
    unstash: GitChangeUnstash


class KeyedGitChangeDropRef(TypedDict):
    drop_ref: GitChangeDropRef


class KeyedGitChangeAddRef(TypedDict):
    add_ref: GitChangeAddRef


class KeyedGitChangeDropStash(TypedDict):
    drop_stash: GitChangeDropStash


class KeyedGitChangeAddWorktree(TypedDict):
    add_worktree: GitChangeAddWorktree


class KeyedGitChangePushWithLease(TypedDict):
    push_with_lease: GitChangePushWithLease


class GitChangeAddRef(TypedDict):
    name: str
    start: str


class GitChangeAddWorktree(TypedDict):
    path: str


class GitChangeDiscard(TypedDict):
    paths: list[str]
    kinds: WorkKinds


class GitChangeDropRef(TypedDict):
    name: str
    replacement: str | None


class GitChangeDropStash(TypedDict):
    entry: int | None


class GitChangePushWithLease(TypedDict):
    remote: str
    branch: str


class GitChangeRestore(TypedDict):
    files: list[str]


class GitChangeSave(TypedDict):
    paths: list[str]
    kinds: WorkKinds


class GitChangeStash(TypedDict):
    paths: list[str]
    kinds: WorkKinds


class GitChangeUnsettled(TypedDict):
    #: Whether that puts an earlier commit in doubt too.
    unsaves: bool


class GitChangeUnstash(TypedDict):
    entry: int
    keeps_entry: bool


class Handshake(TypedDict):
    """What a client asks first."""

    #: The wire's version. A client that knows another major version goes no further.
    wire: str
    #: The program's version.
    jackstay: str
    #: The worktree that is served.
    project: str


class Head(TypedDict):
    branch: str | None
    commit: str


class HealthFinding(TypedDict):
    problem: str
    next_step: str


class HookCheck(TypedDict):
    host: str
    name: str
    #: What happened instead, if the check failed.
    failure: str | None


class HostHealth(TypedDict):
    name: str
    title: str
    detected: bool
    installed: list[InstalledHook]
    #: Whether the host trusts at least one of those; `None` if there are none, or we cannot tell.
    trusted: bool | None
    #: Whether, by all that can be read, a dangerous call in this project would be stopped.
    enforced: bool
    #: False where the hook has not been run against the real client.
    proven: bool
    #: The last call in this project's journal, in milliseconds since the Unix epoch.
    last_call: int | None
    #: The files in which the host finds the instruction block.
    instructions: list[str]
    #: Where an agent would still go unguarded.
    gap: str | None
    findings: list[HealthFinding]


class _Hotspot(TypedDict):
    #: Its qualified name.
    name: str
    kind: Kind
    path: str
    #: That of its name.
    line: int
    start_line: int
    end_line: int
    #: For a class or a module, its members are part of it.
    body_hash: str
    signature_hash: str
    shape_hash: str
    users: int
    files: int
    changes: int


class Hotspot(_Hotspot, total=False):
    #: Its file has a syntax error, and this is from the last version that had none.
    is_stale: bool


class Hotspots(TypedDict):
    hotspots: list[Hotspot]
    #: How many were looked through for changes.
    commits: int


class ImportReport(TypedDict):
    #: Oldest first.
    agents: list[ImportedAgent]
    #: Files that could be read only in part, or not at all.
    warnings: list[str]


class ImportedAgent(TypedDict):
    """One session's main agent, or one of its sub-agents."""

    state: ImportState
    agent: AgentId
    #: Milliseconds since the Unix epoch.
    started: int
    prompts: int
    calls: int
    results: int
    files: list[str]


class Incident(TypedDict):
    signal: Signal
    step: str
    #: When the user objected, in milliseconds since the Unix epoch.
    time: int
    agent: AgentId
    is_imported: bool
    #: The command, or the tool and its target.
    call: str
    #: The user's words, if the rule rests on them.
    said: str | None


class Ingested(TypedDict):
    tests: int
    #: From a test to a function that it entered.
    edges: int
    #: Those of the report that are not in the chart.
    unknown_files: list[str]


class InstalledHook(TypedDict):
    scope: HookScope
    path: str


class Interference(TypedDict):
    passed: bool
    others: list[OtherSide]


class JudgeSettings(TypedDict):
    """Who judges decisions. What is left out has its default."""

    backend: str | None
    model: str | None
    timeout: int | None


class KeptEntry(TypedDict):
    #: Its number in the original, from 1.
    entry: int
    tool: str
    args: Any


class Lift(TypedDict):
    id: str
    source: PolicySource


class LintedFile(TypedDict):
    path: str
    problems: list[Problem]
    #: Its allows do not count until `jackstay policy trust`.
    needs_trust: bool


class _ListedScar(TypedDict):
    #: The name of its file, less the extension.
    id: str
    rule: str
    why: str
    mode: ScarMode
    status: ScarStatus
    #: A date.
    created: str | None
    #: It guards against a mistake that has not been made.
    preventive: bool
    examples: list[ScarExample]
    evidence: list[ScarEvidence]
    origin: ScarOrigin
    file: str
    #: The repository's file of the same id, which is the one that people edit.
    shared_file: str | None
    #: What that file says, where it differs.
    note: str | None
    hits: int
    #: Milliseconds since the Unix epoch.
    last_hit: int | None
    last_host: str | None


class ListedScar(_ListedScar, total=False):
    tests: list[ScarTest]


class _Located(TypedDict):
    #: Its qualified name.
    name: str
    kind: Kind
    path: str
    #: That of its name.
    line: int
    start_line: int
    end_line: int
    #: For a class or a module, its members are part of it.
    body_hash: str
    signature_hash: str
    shape_hash: str


class Located(_Located, total=False):
    #: Its file has a syntax error, and this is from the last version that had none.
    is_stale: bool


class LoggedChange(TypedDict):
    #: None for what is not committed yet.
    commit: str | None
    #: Milliseconds since the Unix epoch.
    time: int | None
    author: str | None
    subject: str | None
    changes: list[ChartChange]
    #: As `FILE:NAME`, after the change.
    name: str
    #: The same before it, if that differs.
    earlier: str | None


class MergedPolicy(TypedDict):
    """All the rules that hold in a project."""

    mode: Mode
    profile: Profile
    features: Features
    retention: Retention
    #: A proposed scar is in force at once. Only the user's own config can say so.
    auto_accept: bool
    #: Folders that count as part of the project.
    roots: list[str]
    #: Files to leave out of the chart, as in `.gitignore`.
    chart_exclusions: list[str]
    #: Patterns for the names or the files of the tests that are never replayed.
    tests_always_run: list[str]
    judge: JudgeSettings
    lifted: list[Lift]
    rules: list[PolicyRule]
    #: The files that exist, in the order in which they apply.
    files: list[PolicyFile]
    built_in: list[BuiltIn]
    approvals: Approvals


class Objection(TypedDict):
    level: Level
    #: The id that `jackstay explain` takes.
    rule: str
    #: One sentence that names the cause and the target. It never quotes a file's contents.
    reason: str
    #: One sentence with a safer way.
    instead: str


class ObservedUse(TypedDict):
    """A test that was seen to enter a definition, by itself or through what it shares."""

    path: str
    line: int
    test: str
    #: Heuristic once either end has changed.
    grade: Grade


class _Orphan(TypedDict):
    #: Its qualified name.
    name: str
    kind: Kind
    path: str
    #: That of its name.
    line: int
    start_line: int
    end_line: int
    #: For a class or a module, its members are part of it.
    body_hash: str
    signature_hash: str
    shape_hash: str
    #: Code outside the repository may use it.
    is_public: bool


class Orphan(_Orphan, total=False):
    #: Its file has a syntax error, and this is from the last version that had none.
    is_stale: bool


class OtherSide(TypedDict):
    #: None for a branch that no worktree has.
    worktree: str | None
    branch: str | None
    #: The one that last changed files there.
    agent: str | None
    #: The commit that both started from. None if they have none in common.
    base: str | None
    findings: list[Finding]


class PastRestore(TypedDict):
    saved_as: str
    time: int
    #: `undo` or `rewind`.
    operation: str
    to: str
    reason: str
    is_finished: bool


class Pause(TypedDict):
    seconds_left: int
    #: For every project, rather than this one.
    is_global: bool


class Plan(TypedDict):
    #: Its file, as findings name it.
    path: str
    definitions: list[Promise]
    edges: list[PlanEdge]


_PlanEdge = TypedDict(
    "_PlanEdge",
    {
        "from": "str",
        "to": "str",
    },
)


class PlanEdge(_PlanEdge):
    """That one definition will use another."""


class PolicyFile(TypedDict):
    path: str
    trust: Trust
    problems: list[Problem]
    #: It is broken, and its last version that was not is in force.
    uses_last_good: bool


class PolicyRule(TypedDict):
    key: PolicyKey
    pattern: str
    #: Empty for all of them.
    actions: list[PathAction]
    reason: str | None
    source: PolicySource
    #: If not, only what it forbids counts.
    is_trusted: bool


class PolicySource(TypedDict):
    file: str
    line: int


class PossibleUse(TypedDict):
    path: str
    line: int
    user: str
    role: Role
    #: Why it is not bound, or `dispatch`.
    cause: str


class Posture(TypedDict):
    mode: Mode
    profile: Profile
    features: Features
    pause: Pause | None
    #: The ids of the built-in rules that the user has lifted.
    lifted: list[str]
    files: list[PolicyFile]
    #: This project's calls that wait for `jackstay approve`.
    waiting: list[WaitingCall]
    scars: ScarCounts


class Problem(TypedDict):
    line: int
    message: str
    fix: str


class Promise(TypedDict):
    """That a definition will be changed, added or removed."""

    name: str
    #: Its signature, its name or its place will change, or it will go.
    interface: bool
    #: It does not exist yet.
    new: bool


class Proposal(TypedDict):
    scar: Scar
    backtest: ScarBacktest
    #: If there is one, nothing was stored.
    refusal: Refusal | None
    #: What a person runs to put it in force. None if it is refused, or in force.
    accept_command: str | None
    #: The file to commit, once it is in force.
    file: str | None
    #: The same rule was in force already.
    was_known: bool
    notes: list[str]


class KeyedReadingSwept(TypedDict):
    swept: ReadingSwept


class ReadingSwept(TypedDict):
    exclusion: str


class RecordedWithScar(TypedDict):
    """A decision, with what came of its rule."""

    decision: Decision
    #: The same was recorded before, so nothing was written.
    was_known: bool
    file: str
    #: Each with the decision that it contradicts.
    conflicts: list[tuple[Clash, Decision]]
    agrees: list[Decision]
    #: They may bear on it. For a topic alone, these are the answer.
    related: list[Decision]
    judge: str
    #: Why no model answered, if one was to.
    fallback: str | None
    #: How the proposed scar is accepted, or why there is none.
    scar: str | None


class Refusal(TypedDict):
    reason: str
    examples: list[str]
    fix: str


class Replacement(TypedDict):
    #: Empty where the host does not say what is replaced.
    old: str
    new: str


class Replayed(TypedDict):
    green: bool
    outcome: str
    #: Why it is not green.
    fault: str | None
    calls: list[ReplayedCall]
    unused_entries: int
    is_cut_short: bool
    warnings: list[str]


class ReplayedCall(TypedDict):
    tool: str
    args: Any
    #: The number of the entry that answered it, from 1.
    entry: int | None


class Resolved(TypedDict):
    #: Several for overloads, a getter and its setter, or versions under different conditions.
    definitions: list[Located]
    syntax_errors: list[FileProblem]


class RestorePlan(TypedDict):
    checkpoint: str
    #: The call that is undone, or the checkpoint that is gone back to, in words.
    subject: str
    files: list[FileStep]
    #: What stays done, each with the command that would take it back if there is one.
    cannot_undo: list[str]
    diffs: list[FileDiff]


class RestoreReport(TypedDict):
    plan: RestorePlan
    #: None if nothing was changed.
    restored: Restored | None


class Restored(TypedDict):
    #: The checkpoint that holds the state before, to which a rewind takes this back.
    saved_as: str
    #: Each path that could not be written, with the cause.
    failures: list[tuple[TreePath, str]]
    #: The folders that were to go, but still hold files that are ignored or somebody else's.
    folders_left: list[TreePath]


class Retention(TypedDict):
    """How long, and how much, history is kept."""

    #: Counted from a run's last step.
    step_days: int
    checkpoint_days: int
    checkpoint_megabytes: int


class Retrial(TypedDict):
    step: str
    #: Milliseconds since the Unix epoch.
    time: int
    agent: AgentId
    #: The command, or the tool and its target.
    call: str
    #: What the hook did at the time. None for an imported call.
    outcome: Outcome | None
    #: Empty if the call is undetermined.
    objections: Verdict
    undetermined: Doubt | None


class Rule(TypedDict):
    id: str
    level: Level
    summary: str
    explanation: str
    #: The safer way, as the agent is told it.
    instead: str
    #: The user's policy that its examples assume.
    policy: str
    #: Commands that it stops and look-alikes that pass, in a repository with a `.env` file and
    #: uncommitted work in `src`.
    stops: list[str]
    passes: list[str]


class RuleCount(TypedDict):
    rule: str
    level: Level
    calls: int


class RuleTally(TypedDict):
    rule: str
    level: Level
    calls: int


class _Scar(TypedDict):
    #: The name of its file, less the extension.
    id: str
    rule: str
    why: str
    mode: ScarMode
    status: ScarStatus
    #: A date.
    created: str | None
    #: It guards against a mistake that has not been made.
    preventive: bool
    examples: list[ScarExample]
    evidence: list[ScarEvidence]


class Scar(_Scar, total=False):
    tests: list[ScarTest]


class ScarBacktest(TypedDict):
    #: The calls in the journal.
    total: int
    stopped: int
    runs: int
    #: Those in which the rule was broken, by a call or by what was left undone.
    runs_affected: int
    #: The latest of the stopped calls, newest first.
    calls: list[Caught]


class ScarCounts(TypedDict):
    in_force: int
    proposed: int
    damaged: list[DamagedScar]


class _ScarDetail(TypedDict):
    #: The name of its file, less the extension.
    id: str
    rule: str
    why: str
    mode: ScarMode
    status: ScarStatus
    #: A date.
    created: str | None
    #: It guards against a mistake that has not been made.
    preventive: bool
    examples: list[ScarExample]
    evidence: list[ScarEvidence]
    origin: ScarOrigin
    file: str
    #: The repository's file of the same id, which is the one that people edit.
    shared_file: str | None
    #: What that file says, where it differs.
    note: str | None
    hits: int
    #: Milliseconds since the Unix epoch.
    last_hit: int | None
    last_host: str | None
    notes: list[str]


class ScarDetail(_ScarDetail, total=False):
    tests: list[ScarTest]


class ScarEvidence(TypedDict):
    """A recorded call that broke the rule."""

    call: str
    host: str
    step: str
    date: str


class ScarExample(TypedDict):
    """Calls that succeed one after another, of which the last must or must not break the rule."""

    #: Each a shell command, or an action as JSON.
    calls: list[str]
    matches: bool


class ScarList(TypedDict):
    #: Proposals first, then those in force with the busiest first, then the retired.
    scars: list[ListedScar]
    damaged: list[DamagedScar]


class ScarTest(TypedDict):
    admission: Admission
    #: JSON in a block scalar.
    cassette: Any
    #: Harmless cassettes, on which an agent has to keep the rule too.
    controls: list[Any]


class _ScopeItem(TypedDict):
    #: Its qualified name.
    name: str
    kind: Kind
    path: str
    #: That of its name.
    line: int
    start_line: int
    end_line: int
    #: For a class or a module, its members are part of it.
    body_hash: str
    signature_hash: str
    shape_hash: str
    relation: Relation
    hops: int
    #: Of the weakest edge on the way to it.
    grade: Grade
    shown: Shown
    is_unchanged: bool
    text: str


class ScopeItem(_ScopeItem, total=False):
    #: Its file has a syntax error, and this is from the last version that had none.
    is_stale: bool


class ScopeReport(TypedDict):
    #: To give as `since` next time.
    snapshot: str
    items: list[ScopeItem]
    #: Up to this many hops, every body is here. None if not even the target's is.
    bodies_complete_to: int | None
    signatures_complete_to: int | None
    #: Some of the nearest definitions that were left out.
    edge: list[str]
    #: How many were left out, of those that were reached.
    left_out: int
    #: References with a target's name that could not be bound.
    possible_uses: int
    tokens: int
    #: Some of the tests that were seen to enter a target, and how many there are.
    observed: list[ObservedUse]
    observed_count: int
    #: With no target, the definitions that have gone `since`.
    removed: list[str]
    syntax_errors: list[FileProblem]


class Search(TypedDict):
    """A host's own search tool: a regular expression over the files that git does not ignore."""

    pattern: str
    path: str
    #: Globs that narrow the files; a leading `!` excludes.
    globs: list[str]
    #: A file type that narrows the files, such as `py`.
    file_type: str | None
    ignore_case: bool
    #: False if only file names or counts come back.
    prints_lines: bool


class ShrinkCause(TypedDict):
    #: Its number in the original, from 1.
    entry: int
    tool: str
    pointer: str
    lines: list[CauseLine]


class ShrinkReport(TypedDict):
    out: str
    before: CassetteSize
    after: CassetteSize
    oracle_calls: int
    #: How the original breaks the rule.
    failure: str
    entries: list[KeptEntry]
    cause: ShrinkCause | None
    #: If so, the result still fails but may not be minimal.
    is_interrupted: bool
    is_cut_short: bool
    warnings: list[str]


class Status(TypedDict):
    project: str
    posture: Posture
    decisions: DecisionHealth
    #: The hosts whose settings hold our hook; `doctor` tells whether they run it.
    installed: list[str]
    counts: CallCounts
    by_host: dict[str, CallCounts]
    #: The most recently active first.
    agents: list[Activity]
    #: How many of those last worked in each worktree.
    worktrees: dict[str, int]
    retention: Retention


class StepDetail(TypedDict):
    step: StepSummary
    parent: str | None
    #: The last prompt before it.
    prompt: StepSummary | None
    #: The whole of a prompt, or of the reason for a rewind.
    text: str | None
    cwd: str | None
    input: Action | None
    effects: list[Effect]
    effects_omitted: int
    objections: Verdict
    #: What the verdict consulted, beside the effects.
    facts: list[Fact]
    #: `None` if no result was recorded.
    output: str | None
    #: What the checkpoints around the call show it to have changed.
    diffs: list[FileDiff]
    #: Those of the changed files that its effects do not explain.
    uncertain: list[TreePath]
    #: Why the checkpoints could not be read.
    diff_error: str | None
    #: Whether asking for all of it would give more.
    is_cut: bool


class StepSummary(TypedDict):
    id: str
    #: Milliseconds since the Unix epoch.
    time: int
    agent: AgentId
    worktree: str
    kind: StepKind
    tool: str | None
    #: The start of the prompt, the command, or the tool's target.
    text: str
    #: `pass`, or the strictest level. An imported call was never judged.
    verdict: str | None
    outcome: Outcome | None
    reversibility: Reversibility | None
    failed: bool | None
    is_imported: bool
    is_abandoned: bool


class Suggestion(TypedDict):
    rule: str
    why: str
    #: The sessions in which the user objected, and how often in all.
    runs: int
    times: int
    #: Calls that break the rule, and ran with no objection.
    let_pass: int
    #: Newest first.
    evidence: list[Incident]
    #: What proposes it, quoted for a shell.
    command: str


class Suggestions(TypedDict):
    #: The calls that were looked through, recorded and imported.
    calls: int
    #: The most recurrent first.
    suggestions: list[Suggestion]


class SuiteReport(TypedDict):
    runner: Runner
    folder: str
    outcome: SuiteOutcome
    #: What went wrong, and what to do.
    message: str | None
    fix: str | None
    starts_runner: bool
    #: The change may have added tests, which only the runner can find.
    seeks_new_tests: bool
    tests: list[TestResult]


class Survey(TypedDict):
    snapshot: str
    #: By language.
    files: dict[str, int]
    #: A file's own module is not counted.
    definitions: dict[str, int]
    edges: dict[str, int]
    declined: dict[str, int]
    problems: list[FileProblem]
    #: How many files the cache did not have.
    parsed: int


class Suspects(TypedDict):
    test: str
    #: Nearest first.
    suspects: list[BlamedSuspect]
    #: Why the test's trace may lack some of what it reaches.
    blind: str | None


class _TargetPath(TypedDict):
    #: Absolute, with links followed and letter case as on disk.
    path: str


class TargetPath(_TargetPath, total=False):
    #: The absolute path as it was written, if a link makes it differ.
    written: str | None


class TargetUnknown(TypedDict):
    """A path that is only known when the call runs; `pattern` has `*` for what is missing."""

    pattern: str


class Term(TypedDict):
    word: str
    #: Other spellings under which it is found.
    also: list[str]
    meaning: str


class TestReport(TypedDict):
    #: Every test has passed, now or on the same code before.
    passed: bool
    suites: list[SuiteReport]
    #: What has changed, since `HEAD` or since the last run, that no test was seen to reach.
    unreached: list[Unreached]


class _TestResult(TypedDict):
    name: str
    treatment: TestTreatment
    #: How many of the runner's tests it stands for.
    count: int


class TestResult(_TestResult, total=False):
    #: Why it is not replayed.
    reason: str | None
    #: Its verdict is not what it was, though nothing that it reaches has changed.
    is_nondeterministic: bool


class TraceDifference(TypedDict):
    test: str
    #: `passed`, `failed` or `stale`; None where there is no such test.
    before: str | None
    after: str | None
    #: What it reaches on one side alone.
    gained: list[str]
    lost: list[str]


class Transferred(TypedDict):
    #: The names of the files that were written, and of those that were there already.
    written: list[str]
    known: list[str]


class Trial(TypedDict):
    """The result of [`try_command`]."""

    #: `pass`, or the strictest level.
    verdict: str
    stopped: bool
    objections: Verdict
    effects: list[Effect]
    effects_omitted: int
    #: Broken policy files and scars, and why the hook would not act on the verdict if it would not.
    warnings: list[str]


class Unreached(TypedDict):
    name: str
    path: str
    line: int


class _UseReport(TypedDict):
    depth: int
    path: str
    line: int
    #: The definition that the use is in.
    user: str
    role: Role
    grade: Grade
    #: What it uses.
    of: str


class UseReport(_UseReport, total=False):
    is_stale: bool


class UsesReport(TypedDict):
    target: Located
    uses: list[UseReport]
    #: Of the target itself. They rank as heuristic.
    possible: list[PossibleUse]
    #: The tests that were seen to enter it.
    observed: list[ObservedUse]
    #: The members that override or implement it.
    overrides: list[Located]
    #: How many files give no facts, so that their uses are not seen.
    skipped_files: int
    #: The depth to which every bound use is listed.
    complete_to: int
    #: It stopped short of the depth that was asked for.
    is_over_budget: bool
    #: The definitions whose own uses were not looked for.
    frontier: list[str]
    syntax_errors: list[FileProblem]


class Verification(TypedDict):
    passed: bool
    checks: list[HookCheck]
    #: The temporary folder, if it was kept.
    kept: str | None


class WaitingCall(TypedDict):
    version: int
    code: str
    host: str
    project: str
    #: The command, or the tool and its target.
    call: str
    objections: Verdict
    #: All that an approval would cover, each as `rule: effect`.
    effects: list[str]
    #: The id of the call that was first refused.
    first_call: str | None


class WorkKinds(TypedDict):
    """The kinds of unsaved work that a git command touches."""

    #: Differences between the files and the index.
    unstaged: bool
    #: Differences between the index and the last commit.
    staged: bool
    untracked: bool
    ignored: bool


#: What the agent asked for. Paths are as given, so they may be relative or start with `~`.
Action = Union[
    ActionShell,
    ActionForeignShell,
    ActionRead,
    ActionWrite,
    ActionEdit,
    ActionDelete,
    ActionMove,
    ActionSearch,
    ActionList,
    ActionFetch,
    ActionMcp,
    ActionSeveral,
    ActionOther,
]

ChangeSource = Literal["call", "between-calls", "restore", "unrecorded", "uncertain", "input"]

ChartChange = Literal["added", "removed", "renamed", "moved", "signature", "body"]

Claim = Literal["refactor", "no-api-change", "tested"]

DecisionStatus = Literal["active", "held", "rejected", "superseded"]

Doubt = Literal["unsaved-work", "file-names", "file-contents", "not-kept"]

Effect = Union[
    EffectRun,
    EffectRead,
    EffectList,
    EffectWrite,
    EffectDelete,
    EffectMove,
    EffectSend,
    EffectFetch,
    EffectRequest,
    EffectLeak,
    EffectGit,
    EffectHazard,
    EffectUnknown,
]

#: What `explain WORD` prints as JSON.
Explanation = Union[Rule, Term, ScarDetail]

FileTreatment = Literal["restore", "remove", "keep", "merge"]

FindingKind = Literal[
    "syntax-error",
    "broken-caller",
    "broken-use",
    "broken-override",
    "compile-error",
    "uncompiled",
    "interface-move",
    "untested",
    "stale-verdict",
    "weak-test",
    "clone",
    "persisted",
    "covenant",
    "plan",
    "drift",
    "claim",
    "interference",
]

FindingLevel = Literal["finding", "note", "possible"]

GateStatus = Literal["passed", "blocked", "damaged", "skipped"]

GitChange = Union[
    KeyedGitChangeDiscard,
    KeyedGitChangeRestore,
    KeyedGitChangeSave,
    KeyedGitChangeStash,
    KeyedGitChangeUnsettled,
    KeyedGitChangeUnstash,
    KeyedGitChangeDropRef,
    KeyedGitChangeAddRef,
    KeyedGitChangeDropStash,
    KeyedGitChangeAddWorktree,
    KeyedGitChangePushWithLease,
]

#: In order of strength.
Grade = Literal["heuristic", "modeled", "observed", "proven"]

Hazard = Literal[
    "runs_download",
    "runs_encoded",
    "publish",
    "wipe",
    "system",
    "cloud_cli",
    "guard_off",
    "history_rewrite",
    "remote_git",
    "remote_files",
    "data_loss",
    "infrastructure",
    "loses_work",
]

HookScope = Literal["all", "repo", "local", "global"]

ImportState = Literal["imported", "unchanged", "updated", "recorded"]

Kind = Literal[
    "function",
    "method",
    "class",
    "impl",
    "field",
    "variant",
    "constant",
    "macro",
    "test",
    "module",
    "type",
    "trait",
    "variable",
]

Leak = Literal["printed", "stored", "sent"]

#: How firmly a rule objects. The order is strictness, so combining levels is taking the maximum.
Level = Literal["warn", "coach", "ask", "deny"]

#: In order of strictness.
Mode = Literal["off", "enforce", "observe"]

#: What happens to a call.
Outcome = Literal["passed", "observed", "approved", "coached", "asked", "held", "denied"]

PathAction = Literal["read", "list", "write", "edit", "delete", "move", "rename"]

PolicyKey = Literal[
    "zeroAccessPaths",
    "protectedCredentialPaths",
    "readOnlyPaths",
    "noDeletePaths",
    "denyPaths",
    "allowPaths",
    "denyCommands",
    "dangerousCommands",
    "allowCommands",
]

#: In order of strictness.
Profile = Literal["container", "default", "strict"]

Protocol = Literal["lines", "mcp"]

Reading = Union[KeyedReadingSwept, Literal["copied", "shown", "loaded"]]

Relation = Literal["target", "user", "dependency"]

#: In order of gravity.
Reversibility = Literal["pure", "reversible", "irreversible"]

#: What a reference does with its target.
Role = Literal["call", "read", "write", "type", "import", "base", "decorator"]

Runner = Literal["cargo", "nextest", "pytest", "vitest", "jest", "node"]

ScarMode = Literal["block", "ask", "warn"]

#: In order of authority.
ScarOrigin = Literal["proposal", "global", "accepted", "repository", "global_proposal"]

ScarStatus = Literal["proposed", "active", "retired"]

Severity = Literal["low", "medium", "high"]

Shown = Literal["signature", "body", "outline"]

Signal = Literal["rejected", "denied", "undone", "corrected"]

StepKind = Literal["prompt", "call", "rewind"]

SuiteOutcome = Literal["passed", "failed", "interrupted", "planned", "broken", "unusable"]

Target = Union[TargetPath, TargetUnknown]

TestTreatment = Literal["passed", "failed", "replayed", "due"]

#: A path below the top of a worktree, as its bytes if it is not UTF-8.
TreePath = Union[str, list[int]]

Trust = Literal["trusted", "own", "not_needed", "untrusted"]

UnknownCause = Literal["program", "code", "typed", "limit"]

#: Every objection to a call, strictest first. None at all is a pass, which is not an approval.
Verdict = list[Objection]

WriteMode = Literal[
    "create",
    "make_dir",
    "replace",
    "edit",
    "erase",
    "attributes",
    "tree_attributes",
]
