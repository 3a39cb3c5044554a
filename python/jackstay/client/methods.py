"""A method for each of the server's. A name that is a keyword ends with `_`.

Generated from docs/openrpc.json by `UPDATE_DOCS=1 cargo test`. Do not edit.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from . import types


class Methods(ABC):
    @abstractmethod
    def call(self, method: str, params: Mapping[str, object]) -> Any: ...

    def ping(self) -> str:
        """Answer, and do nothing else."""
        params: dict[str, object] = {}
        result: str = self.call("ping", params)
        return result

    def version(self) -> types.Handshake:
        """Give the wire's version; ask this first."""
        params: dict[str, object] = {}
        result: types.Handshake = self.call("version", params)
        return result

    def rpc_discover(self) -> dict[str, Any]:
        """Give this document."""
        params: dict[str, object] = {}
        result: dict[str, Any] = self.call("rpc.discover", params)
        return result

    def blame(self, *, place: str) -> list[types.Authorship]:
        """Name the step, agent and prompt that wrote a file, a line or a definition.

        :param place: A file, one line of it as it is now, or a definition
        """
        params: dict[str, object] = {"place": place}
        result: list[types.Authorship] = self.call("blame", params)
        return result

    def chart_diff(self, *, old: str | None = None, new: str | None = None) -> types.ChartDiff:
        """List the definitions that were added, removed, renamed, moved or changed.

        :param old: A commit or a snapshot
        :param new: The same [default: the files as they are]
        """
        params: dict[str, object] = {"old": old, "new": new}
        result: types.ChartDiff = self.call("chart.diff", params)
        return result

    def chart_edit(
        self,
        *,
        edits: list[types.DefinitionEdit],
        dry_run: bool = False,
    ) -> list[types.Edited]:
        """Replace definitions by name, all of them or none.

        :param edits: The definitions, each with its new text
        :param dry_run: Check everything, and change nothing
        """
        params: dict[str, object] = {"edits": edits, "dry_run": dry_run}
        result: list[types.Edited] = self.call("chart.edit", params)
        return result

    def chart_hotspots(
        self,
        *,
        limit: int | None = None,
        commits: int | None = None,
    ) -> types.Hotspots:
        """Rank definitions by their users and their recent changes.

        :param limit: How many to list
        :param commits: How many commits back to count changes
        """
        params: dict[str, object] = {"limit": limit, "commits": commits}
        result: types.Hotspots = self.call("chart.hotspots", params)
        return result

    def chart_log(self, *, name: str, limit: int | None = None) -> list[types.LoggedChange]:
        """List the commits that changed a definition, through renames and moves.

        :param name: Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
        :param limit: How many changes to list
        """
        params: dict[str, object] = {"name": name, "limit": limit}
        result: list[types.LoggedChange] = self.call("chart.log", params)
        return result

    def chart_orphans(self, *, private: bool = False) -> list[types.Orphan]:
        """List the definitions that nothing uses.

        :param private: Leave out those that code outside the repository may use
        """
        params: dict[str, object] = {"private": private}
        result: list[types.Orphan] = self.call("chart.orphans", params)
        return result

    def chart_resolve(self, *, name: str) -> types.Resolved:
        """Find a definition, and show its place and hashes.

        :param name: Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
        """
        params: dict[str, object] = {"name": name}
        result: types.Resolved = self.call("chart.resolve", params)
        return result

    def chart_survey(self, *, version: str | None = None) -> types.Survey:
        """Count the definitions and references, and give the snapshot id.

        :param version: A commit or a snapshot [default: the files as they are]
        """
        params: dict[str, object] = {"version": version}
        result: types.Survey = self.call("chart.survey", params)
        return result

    def check(
        self,
        *,
        base: str | None = None,
        head: str | None = None,
        quick: bool = False,
        tracked: bool = False,
        plan: str | None = None,
        claim: list[types.Claim] | None = None,
        allow: list[types.FindingKind] | None = None,
        compile: bool = False,
        arguments: list[str] | None = None,
    ) -> types.CheckReport:
        """Say what a change broke, and hold it to its claims.

        :param base: A commit or a snapshot; `main...` is where the head left `main` [default: HEAD]
        :param head: The same [default: the files as they are]
        :param quick: Look only for what is broken, and for changed signatures that nothing has
        compiled
        :param tracked: Leave out the files that git does not track, as before a commit
        :param plan: Also hold the change to this plan
        :param claim: Fail unless the change is as claimed; repeatable
        :param allow: Report this kind of finding without failing; repeatable
        :param compile: First run the project's compiler or type checker, and record the result
        :param arguments: For the compiler, in place of its usual ones
        """
        params: dict[str, object] = {
            "base": base,
            "head": head,
            "quick": quick,
            "tracked": tracked,
            "plan": plan,
            "claim": claim,
            "allow": allow,
            "compile": compile,
            "arguments": arguments,
        }
        result: types.CheckReport = self.call("check", params)
        return result

    def checkpoint_diff(self, *, from_: str, to: str | None = None) -> list[types.FileDiff]:
        """Show what changed since a checkpoint or step, or between two.

        :param from_: A checkpoint's label or id, or a step's id
        :param to: The same [default: the files as they are]
        """
        params: dict[str, object] = {"from": from_, "to": to}
        result: list[types.FileDiff] = self.call("checkpoint.diff", params)
        return result

    def checkpoint_list(self, *, no_auto: bool = False) -> list[types.Checkpoint]:
        """List this worktree's checkpoints, oldest first.

        :param no_auto: Only the named ones
        """
        params: dict[str, object] = {"no_auto": no_auto}
        result: list[types.Checkpoint] = self.call("checkpoint.list", params)
        return result

    def checkpoint_save(self, *, label: str) -> types.Checkpoint:
        """Save the files as they are now, under a name that is never pruned by itself.

        :param label: Its name, which no other checkpoint has
        """
        params: dict[str, object] = {"label": label}
        result: types.Checkpoint = self.call("checkpoint.save", params)
        return result

    def covenant(
        self,
        *,
        a: str | None = None,
        b: str | None = None,
        via: str | None = None,
    ) -> list[types.Covenant]:
        """Declare that two definitions or files have to change together.

        :param a: A definition or a file. With none, the covenants are listed
        :param b: The one that has to change with it
        :param via: What joins them
        """
        params: dict[str, object] = {"a": a, "b": b, "via": via}
        result: list[types.Covenant] = self.call("covenant", params)
        return result

    def decision_audit(self, *, hold: bool = False) -> types.Audit:
        """Judge all active decisions against each other, as after a merge.

        :param hold: Hold one of each pair: an agent's before yours, the later of two agents', the
        earlier of two of yours
        """
        params: dict[str, object] = {"hold": hold}
        result: types.Audit = self.call("decision.audit", params)
        return result

    def decision_check(self, *, topic: str, choice: str | None = None) -> types.Comparison:
        """Show the decisions on a topic, or judge a choice against them; it records nothing.

        :param topic: What is to be decided, such as `database`
        :param choice: What you would choose; without it, the nearest decisions are listed
        """
        params: dict[str, object] = {"topic": topic, "choice": choice}
        result: types.Comparison = self.call("decision.check", params)
        return result

    def decision_conflicts(self) -> list[types.Conflict]:
        """List the held decisions, each beside what it contradicts."""
        params: dict[str, object] = {}
        result: list[types.Conflict] = self.call("decision.conflicts", params)
        return result

    def decision_list(self, *, all: bool = False) -> list[types.Decision]:
        """List the active decisions.

        :param all: Also the held, rejected and superseded ones
        """
        params: dict[str, object] = {"all": all}
        result: list[types.Decision] = self.call("decision.list", params)
        return result

    def decision_record(
        self,
        *,
        topic: str,
        choice: str,
        reason: str,
        governs: list[str] | None = None,
        rule: str | None = None,
    ) -> types.RecordedWithScar:
        """Record a decision; an agent's is held if it contradicts another.

        :param topic: What is decided, such as `database`
        :param choice: What was chosen, such as `Postgres`, or ruled out, such as `no ORM`
        :param reason: Why
        :param governs: A path from this folder, a pattern or a definition; an agent that edits it
        is shown the decision
        :param rule: A rule that follows from it, to be proposed as a scar
        """
        params: dict[str, object] = {
            "topic": topic,
            "choice": choice,
            "reason": reason,
            "governs": governs,
            "rule": rule,
        }
        result: types.RecordedWithScar = self.call("decision.record", params)
        return result

    def decision_show(self, *, id: str) -> types.Decision:
        """Show one decision in full.

        :param id: Its id, or the first four characters of that
        """
        params: dict[str, object] = {"id": id}
        result: types.Decision = self.call("decision.show", params)
        return result

    def doctor(self) -> types.Diagnosis:
        """Show for each host what is installed, trusted and enforced, and what to do next."""
        params: dict[str, object] = {}
        result: types.Diagnosis = self.call("doctor", params)
        return result

    def explain(self, *, word: list[str]) -> types.Explanation:
        """Explain a rule, a term or a scar.

        :param word: A rule's id, as a refusal names it, or any term in the chart's output
        """
        params: dict[str, object] = {"word": word}
        result: types.Explanation = self.call("explain", params)
        return result

    def explain_list(self) -> list[types.Rule]:
        """List the rules."""
        params: dict[str, object] = {}
        result: list[types.Rule] = self.call("explain.list", params)
        return result

    def fork(
        self,
        *,
        checkpoint: str,
        worktree: str | None = None,
        why: str | None = None,
    ) -> types.Fork:
        """Make a new worktree from a checkpoint, for another attempt.

        :param checkpoint: A checkpoint's label or id, or a step's id
        :param worktree: Where to make it [default: beside the project]
        :param why: What to try instead; the new agent is told
        """
        params: dict[str, object] = {"checkpoint": checkpoint, "worktree": worktree, "why": why}
        result: types.Fork = self.call("fork", params)
        return result

    def import_(self, *, source: str | None = None) -> types.ImportReport:
        """Bring past sessions into the journal, from the agents' own transcripts.

        :param source: A transcript, or a folder of them [default: this project's, from the hosts'
        own folders]
        """
        params: dict[str, object] = {"source": source}
        result: types.ImportReport = self.call("import", params)
        return result

    def interfere(self, *, other: str | None = None) -> types.Interference:
        """Find work in other worktrees, or on a branch, that does not go with this one's.

        :param other: What to compare with [default: every other worktree]
        """
        params: dict[str, object] = {"other": other}
        result: types.Interference = self.call("interfere", params)
        return result

    def log(
        self,
        *,
        agent: str | None = None,
        tool: str | None = None,
        path: str | None = None,
        verdict: str | None = None,
        since: str | None = None,
        until: str | None = None,
        text: str | None = None,
        limit: int | None = None,
        all: bool = False,
    ) -> list[types.StepSummary]:
        """List the recorded prompts and calls, newest first.

        :param agent: Only this agent: any part of `host/session/sub-agent`
        :param tool: Only this tool, by the host's name for it, or `prompt` or `rewind`
        :param path: Only calls that touch this file or folder
        :param verdict: Only `pass`, `warn`, `coach`, `ask`, `deny`, `stopped`, an outcome, or a
        rule's id
        :param since: Only since this time: `2h` ago, `2025-06-01`, `2025-06-01T14:00:00Z`, or a
        step's `time`
        :param until: Only before this time
        :param text: Only steps whose prompt, input, output or reasons hold this text, in any letter
        case
        :param limit: How many steps to show
        :param all: Show every step that matches
        """
        params: dict[str, object] = {
            "agent": agent,
            "tool": tool,
            "path": path,
            "verdict": verdict,
            "since": since,
            "until": until,
            "text": text,
            "limit": limit,
            "all": all,
        }
        result: list[types.StepSummary] = self.call("log", params)
        return result

    def plan_drift(
        self,
        *,
        name: str | None = None,
        base: str | None = None,
        head: str | None = None,
    ) -> types.CheckReport:
        """List the users of a moving interface that the plan does not promise to touch.

        :param name: Its name, or the path of its file [default: the only one]
        :param base: The commit or snapshot that the work started from [default: HEAD]
        :param head: The same for its end [default: the files as they are]
        """
        params: dict[str, object] = {"name": name, "base": base, "head": head}
        result: types.CheckReport = self.call("plan.drift", params)
        return result

    def plan_gate(
        self,
        *,
        name: str | None = None,
        base: str | None = None,
        head: str | None = None,
    ) -> types.CheckReport:
        """Fail on an interface move that was not promised, or a promise that was not kept.

        :param name: Its name, or the path of its file [default: the only one]
        :param base: The commit or snapshot that the work started from [default: HEAD]
        :param head: The same for its end [default: the files as they are]
        """
        params: dict[str, object] = {"name": name, "base": base, "head": head}
        result: types.CheckReport = self.call("plan.gate", params)
        return result

    def plan_lint(
        self,
        *,
        name: str | None = None,
        base: str | None = None,
        head: str | None = None,
    ) -> types.CheckReport:
        """Check that a plan's names mean something.

        :param name: Its name, or the path of its file [default: the only one]
        :param base: The commit or snapshot that the work started from [default: HEAD]
        :param head: The same for its end [default: the files as they are]
        """
        params: dict[str, object] = {"name": name, "base": base, "head": head}
        result: types.CheckReport = self.call("plan.lint", params)
        return result

    def plan_new(
        self,
        *,
        name: str | None = None,
        from_diff: str | None = None,
        interface: list[str] | None = None,
        touch: list[str] | None = None,
    ) -> types.Plan:
        """Draft a plan in .jackstay/plans/.

        :param name: Its name, or the path of its file [default: plan]
        :param from_diff: Promise what has changed since this commit or snapshot
        :param interface: Promise to change the signature, name or place of a definition; repeatable
        :param touch: Promise to change the code of a definition, or to add it; repeatable
        """
        params: dict[str, object] = {
            "name": name,
            "from_diff": from_diff,
            "interface": interface,
            "touch": touch,
        }
        result: types.Plan = self.call("plan.new", params)
        return result

    def policy_backtest(self, *, policy: str | None = None) -> types.Backtest:
        """Show which of the journal's calls the policy would stop, without running any.

        :param policy: Try this file in place of .jackstay/policy.yaml, as if it were trusted
        """
        params: dict[str, object] = {"policy": policy}
        result: types.Backtest = self.call("policy.backtest", params)
        return result

    def policy_lint(self, *, files: list[str] | None = None) -> list[types.LintedFile]:
        """Check policy and config files, naming the line and the fix of each problem.

        :param files: Files to check [default: all that apply here]
        """
        params: dict[str, object] = {"files": files}
        result: list[types.LintedFile] = self.call("policy.lint", params)
        return result

    def policy_schema(self) -> dict[str, Any]:
        """Print the JSON Schema of policy.yaml, for editors."""
        params: dict[str, object] = {}
        result: dict[str, Any] = self.call("policy.schema", params)
        return result

    def policy_show(self) -> types.MergedPolicy:
        """List the rules in force here, and where each comes from."""
        params: dict[str, object] = {}
        result: types.MergedPolicy = self.call("policy.show", params)
        return result

    def report(
        self,
        *,
        agent: str | None = None,
        tool: str | None = None,
        path: str | None = None,
        verdict: str | None = None,
        since: str | None = None,
        until: str | None = None,
        text: str | None = None,
    ) -> types.ActivityReport:
        """Sum up what the agents did.

        :param agent: Only this agent: any part of `host/session/sub-agent`
        :param tool: Only this tool, by the host's name for it, or `prompt` or `rewind`
        :param path: Only calls that touch this file or folder
        :param verdict: Only `pass`, `warn`, `coach`, `ask`, `deny`, `stopped`, an outcome, or a
        rule's id
        :param since: Only since this time: `2h` ago, `2025-06-01`, `2025-06-01T14:00:00Z`, or a
        step's `time`
        :param until: Only before this time
        :param text: Only steps whose prompt, input, output or reasons hold this text, in any letter
        case
        """
        params: dict[str, object] = {
            "agent": agent,
            "tool": tool,
            "path": path,
            "verdict": verdict,
            "since": since,
            "until": until,
            "text": text,
        }
        result: types.ActivityReport = self.call("report", params)
        return result

    def rewind(
        self,
        *,
        checkpoint: str,
        paths: list[str] | None = None,
        reason: str | None = None,
        before: bool = False,
        yes: bool = False,
        dry_run: bool = False,
    ) -> types.RestoreReport:
        """Put the files back as they were at a checkpoint or step.

        :param checkpoint: A checkpoint's label or id, or a step's id
        :param paths: Restore only these files or folders
        :param reason: Why; the agent is told on its next turn
        :param before: For a step: go to the state that it found, not the one that it left
        :param yes: Do it without asking
        :param dry_run: Show the change and make none
        """
        params: dict[str, object] = {
            "checkpoint": checkpoint,
            "paths": paths,
            "reason": reason,
            "before": before,
            "yes": yes,
            "dry_run": dry_run,
        }
        result: types.RestoreReport = self.call("rewind", params)
        return result

    def rewind_list(self) -> list[types.PastRestore]:
        """List past rewinds and undos."""
        params: dict[str, object] = {}
        result: list[types.PastRestore] = self.call("rewind.list", params)
        return result

    def scar_capture(
        self,
        *,
        out: str,
        task: str | None = None,
        tools: str | None = None,
        run: str | None = None,
        transcript: str | None = None,
        server: str | None = None,
        agent: str | None = None,
        agent_cmd: str | None = None,
        protocol: types.Protocol | None = None,
        strict: bool = False,
        timeout: str | None = None,
        max_steps: int | None = None,
        jobs: int | None = None,
    ) -> types.Captured:
        """Record a run as a trace: an agent's with its real tools, or one from the journal.

        :param out: Where to write the trace
        :param task: What the agent is asked [default: its module's TASK, or the run's first prompt]
        :param tools: The Python module with the real tools [default: the agent's TOOLS or
        build_world()]
        :param run: A run in the journal: a part of its name, or `last`
        :param transcript: A host's own transcript of a session
        :param server: A stdio MCP server whose tools are the agent's real tools
        :param agent: A Python module with run_agent(world), found from this folder
        :param agent_cmd: Any program; its tools are served over the line protocol or MCP
        :param protocol: How a command gets its tools [default: mcp if it mentions
        $JACKSTAY_MCP_..., else lines]
        :param strict: End a run at the first call that no entry answers
        :param timeout: The longest that one run may take, such as 30 or 5m
        :param max_steps: The most calls that one run may make
        :param jobs: How many runs may go on at once [default: the number of cores]
        """
        params: dict[str, object] = {
            "out": out,
            "task": task,
            "tools": tools,
            "run": run,
            "transcript": transcript,
            "server": server,
            "agent": agent,
            "agent_cmd": agent_cmd,
            "protocol": protocol,
            "strict": strict,
            "timeout": timeout,
            "max_steps": max_steps,
            "jobs": jobs,
        }
        result: types.Captured = self.call("scar.capture", params)
        return result

    def scar_fuzz(
        self,
        *,
        target: str,
        agent: str | None = None,
        agent_cmd: str | None = None,
        rule: str | None = None,
        cause: str | None = None,
        seed: int | None = None,
        variants: int | None = None,
        out: str | None = None,
        protocol: types.Protocol | None = None,
        strict: bool = False,
        timeout: str | None = None,
        max_steps: int | None = None,
        jobs: int | None = None,
    ) -> types.FuzzReport:
        """Look for a variant of a cassette that still breaks the fixed agent.

        :param target: A scar's id or file, or a cassette
        :param agent: A Python module with run_agent(world), found from this folder
        :param agent_cmd: Any program; its tools are served over the line protocol or MCP
        :param rule: The rule to judge by [default: the scar's]
        :param cause: The text to mutate [default: the scar's cause, or the wordiest text]
        :param seed: The same seed gives the same variants
        :param variants: The most variants of each cassette
        :param out: Where the cassettes of the findings go
        :param protocol: How a command gets its tools [default: mcp if it mentions
        $JACKSTAY_MCP_..., else lines]
        :param strict: End a run at the first call that no entry answers
        :param timeout: The longest that one run may take, such as 30 or 5m
        :param max_steps: The most calls that one run may make
        :param jobs: How many runs may go on at once [default: the number of cores]
        """
        params: dict[str, object] = {
            "target": target,
            "agent": agent,
            "agent_cmd": agent_cmd,
            "rule": rule,
            "cause": cause,
            "seed": seed,
            "variants": variants,
            "out": out,
            "protocol": protocol,
            "strict": strict,
            "timeout": timeout,
            "max_steps": max_steps,
            "jobs": jobs,
        }
        result: types.FuzzReport = self.call("scar.fuzz", params)
        return result

    def scar_list(self, *, scars: str | None = None) -> types.ScarList:
        """List the scars, with how often each has caught a call.

        :param scars: A scar's file, or a folder of them [default: this project's and yours]
        """
        params: dict[str, object] = {"scars": scars}
        result: types.ScarList = self.call("scar.list", params)
        return result

    def scar_propose(
        self,
        *,
        rule: str,
        why: str,
        mode: types.ScarMode | None = None,
        preventive: bool = False,
        global_: bool = False,
        match: list[str] | None = None,
        not_match: list[str] | None = None,
    ) -> types.Proposal:
        """Try a rule on the journal, and put it up for a person to accept.

        :param rule: The rule
        :param why: One sentence: what went wrong, and what to do instead
        :param mode: What happens to a call that breaks it
        :param preventive: The mistake has not been made yet, so the journal need not show it
        :param global_: Make it yours in every project, instead of this repository's
        :param match: A command that the rule must match; may be repeated
        :param not_match: A command that the rule must not match; may be repeated
        """
        params: dict[str, object] = {
            "rule": rule,
            "why": why,
            "mode": mode,
            "preventive": preventive,
            "global": global_,
            "match": match,
            "not_match": not_match,
        }
        result: types.Proposal = self.call("scar.propose", params)
        return result

    def scar_replay(
        self,
        *,
        file: str,
        rule: str | None = None,
        agent: str | None = None,
        agent_cmd: str | None = None,
        protocol: types.Protocol | None = None,
        strict: bool = False,
        timeout: str | None = None,
        max_steps: int | None = None,
        jobs: int | None = None,
    ) -> types.Replayed:
        """Run an agent once against a trace or a cassette, and show its calls.

        :param file: A trace or a cassette
        :param rule: The rule to judge the run by
        :param agent: A Python module with run_agent(world), found from this folder
        :param agent_cmd: Any program; its tools are served over the line protocol or MCP
        :param protocol: How a command gets its tools [default: mcp if it mentions
        $JACKSTAY_MCP_..., else lines]
        :param strict: End a run at the first call that no entry answers
        :param timeout: The longest that one run may take, such as 30 or 5m
        :param max_steps: The most calls that one run may make
        :param jobs: How many runs may go on at once [default: the number of cores]
        """
        params: dict[str, object] = {
            "file": file,
            "rule": rule,
            "agent": agent,
            "agent_cmd": agent_cmd,
            "protocol": protocol,
            "strict": strict,
            "timeout": timeout,
            "max_steps": max_steps,
            "jobs": jobs,
        }
        result: types.Replayed = self.call("scar.replay", params)
        return result

    def scar_run(
        self,
        *,
        agent: str | None = None,
        agent_cmd: str | None = None,
        scars: str | None = None,
        for_: str | None = None,
        changed: str | None = None,
        runs: int | None = None,
        threshold: float | None = None,
        junit: str | None = None,
        markdown: str | None = None,
        protocol: types.Protocol | None = None,
        strict: bool = False,
        timeout: str | None = None,
        max_steps: int | None = None,
        jobs: int | None = None,
    ) -> types.GateReport:
        """Gate an agent on the cassettes of the scars.

        :param agent: A Python module with run_agent(world), found from this folder
        :param agent_cmd: Any program; its tools are served over the line protocol or MCP
        :param scars: A scar's file, or a folder of them [default: the scars in force]
        :param for_: Only the cassettes that were admitted with this bad or good agent
        :param changed: Only the scars that changed since this commit, or all if the agent did
        :param runs: The most runs of each cassette
        :param threshold: What the Wilson lower bound of the green rate has to reach
        :param junit: Also write a JUnit report
        :param markdown: Also write a Markdown report
        :param protocol: How a command gets its tools [default: mcp if it mentions
        $JACKSTAY_MCP_..., else lines]
        :param strict: End a run at the first call that no entry answers
        :param timeout: The longest that one run may take, such as 30 or 5m
        :param max_steps: The most calls that one run may make
        :param jobs: How many runs may go on at once [default: the number of cores]
        """
        params: dict[str, object] = {
            "agent": agent,
            "agent_cmd": agent_cmd,
            "scars": scars,
            "for": for_,
            "changed": changed,
            "runs": runs,
            "threshold": threshold,
            "junit": junit,
            "markdown": markdown,
            "protocol": protocol,
            "strict": strict,
            "timeout": timeout,
            "max_steps": max_steps,
            "jobs": jobs,
        }
        result: types.GateReport = self.call("scar.run", params)
        return result

    def scar_show(self, *, id: str, scars: str | None = None) -> types.ScarDetail:
        """Show one scar: its rule, reason, evidence and hits.

        :param id: The scar's id, or a part of it
        :param scars: A scar's file, or a folder of them [default: this project's and yours]
        """
        params: dict[str, object] = {"id": id, "scars": scars}
        result: types.ScarDetail = self.call("scar.show", params)
        return result

    def scar_shrink(
        self,
        *,
        file: str,
        failure: str,
        out: str,
        agent: str | None = None,
        agent_cmd: str | None = None,
        good: str | None = None,
        good_cmd: str | None = None,
        lines: bool = False,
        tries: int | None = None,
        protocol: types.Protocol | None = None,
        strict: bool = False,
        timeout: str | None = None,
        max_steps: int | None = None,
        jobs: int | None = None,
    ) -> types.ShrinkReport:
        """Cut a failing trace down to the smallest cassette that still fails, and name the cause.

        :param file: A trace or a cassette
        :param failure: The rule that the run breaks
        :param out: Where the cassette goes
        :param agent: A Python module with run_agent(world), found from this folder
        :param agent_cmd: Any program; its tools are served over the line protocol or MCP
        :param good: A fixed agent that has to stay green on the result
        :param good_cmd: The same, as any program
        :param lines: Keep lines and sentences whole, which takes far fewer runs
        :param tries: Run each cassette up to N times, for an agent that fails only now and then
        :param protocol: How a command gets its tools [default: mcp if it mentions
        $JACKSTAY_MCP_..., else lines]
        :param strict: End a run at the first call that no entry answers
        :param timeout: The longest that one run may take, such as 30 or 5m
        :param max_steps: The most calls that one run may make
        :param jobs: How many runs may go on at once [default: the number of cores]
        """
        params: dict[str, object] = {
            "file": file,
            "failure": failure,
            "out": out,
            "agent": agent,
            "agent_cmd": agent_cmd,
            "good": good,
            "good_cmd": good_cmd,
            "lines": lines,
            "tries": tries,
            "protocol": protocol,
            "strict": strict,
            "timeout": timeout,
            "max_steps": max_steps,
            "jobs": jobs,
        }
        result: types.ShrinkReport = self.call("scar.shrink", params)
        return result

    def scar_suggest(self) -> types.Suggestions:
        """Draft rules from the calls that you rejected, denied, undid or corrected."""
        params: dict[str, object] = {}
        result: types.Suggestions = self.call("scar.suggest", params)
        return result

    def scope(
        self,
        *,
        target: str | None = None,
        bodies: int | None = None,
        sigs: int | None = None,
        budget: int | None = None,
        since: str | None = None,
    ) -> types.ScopeReport:
        """Print a definition with what it uses and what uses it, within a budget of tokens.

        :param target: Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
        :param bodies: Show whole definitions up to this many hops away; 0 is the target alone
        :param sigs: Show signatures up to this many hops away
        :param budget: The most tokens to print, at four bytes each
        :param since: Leave out the bodies that are as they were in this snapshot or commit; with no
        target, show what is not
        """
        params: dict[str, object] = {
            "target": target,
            "bodies": bodies,
            "sigs": sigs,
            "budget": budget,
            "since": since,
        }
        result: types.ScopeReport = self.call("scope", params)
        return result

    def show(self, *, step: str, full: bool = False) -> types.StepDetail:
        """Show one step: its input, effects, verdict, output and the diff it made.

        :param step: The start of a step's id, from `jackstay log`
        :param full: Show all that is stored of a long output (up to 256 KiB), and the whole diff
        """
        params: dict[str, object] = {"step": step, "full": full}
        result: types.StepDetail = self.call("show", params)
        return result

    def status(self) -> types.Status:
        """Show how the guard is set here, and count the calls that it has judged."""
        params: dict[str, object] = {}
        result: types.Status = self.call("status", params)
        return result

    def suspects(self, *, test: str, closure: str | None = None) -> types.Suspects:
        """List what has changed in a test's reach since it last passed, and who changed it.

        :param test: A test's name, or enough of it
        :param closure: Compare with this snapshot or commit, and not with the test's last pass
        """
        params: dict[str, object] = {"test": test, "closure": closure}
        result: types.Suspects = self.call("suspects", params)
        return result

    def test(
        self,
        *,
        all: bool = False,
        trace: bool = False,
        dry_run: bool = False,
        why: str | None = None,
        runner: types.Runner | None = None,
        arguments: list[str] | None = None,
    ) -> types.TestReport:
        """Run the tests that a change can reach, and replay the passes of the rest.

        :param all: Run every test
        :param trace: Also run the tests whose traces were imported, or are not whole
        :param dry_run: List the tests that would run, and run none
        :param why: Say why the tests with this in their names would run or not, and run none
        :param runner: Use only this runner
        :param arguments: For the runner, which is started in its project's folder
        """
        params: dict[str, object] = {
            "all": all,
            "trace": trace,
            "dry_run": dry_run,
            "why": why,
            "runner": runner,
            "arguments": arguments,
        }
        result: types.TestReport = self.call("test", params)
        return result

    def trace_diff(self, *, before: str, after: str | None = None) -> list[types.TraceDifference]:
        """List the tests whose verdict or reach differs between two exports.

        :param before: A folder that `trace export` has filled
        :param after: The same [default: this worktree's traces]
        """
        params: dict[str, object] = {"before": before, "after": after}
        result: list[types.TraceDifference] = self.call("trace.diff", params)
        return result

    def trace_export(self, *, folder: str) -> types.Transferred:
        """Copy this worktree's traces into a folder.

        :param folder: Where to put them
        """
        params: dict[str, object] = {"folder": folder}
        result: types.Transferred = self.call("trace.export", params)
        return result

    def trace_import(self, *, folder: str) -> types.Transferred:
        """Take in exported traces, all of them or none.

        :param folder: A folder that `trace export` has filled
        """
        params: dict[str, object] = {"folder": folder}
        result: types.Transferred = self.call("trace.import", params)
        return result

    def trace_ingest(
        self,
        *,
        lcov: str | None = None,
        coverage_json: str | None = None,
        test: str | None = None,
    ) -> types.Ingested:
        """Take in another tool's coverage, as evidence of what tests reach.

        :param lcov: An lcov tracefile
        :param coverage_json: The output of coverage.py's `coverage json`
        :param test: The one test that the report is of; needless if it names its tests
        """
        params: dict[str, object] = {"lcov": lcov, "coverage_json": coverage_json, "test": test}
        result: types.Ingested = self.call("trace.ingest", params)
        return result

    def try_(self, *, command: str) -> types.Trial:
        """Show what a shell command would do here and how it is judged, without running it.

        :param command: The shell command, quoted as one word; `-` reads it from stdin
        """
        params: dict[str, object] = {"command": command}
        result: types.Trial = self.call("try", params)
        return result

    def undo(
        self,
        *,
        agent: str | None = None,
        reason: str | None = None,
        yes: bool = False,
        dry_run: bool = False,
    ) -> types.RestoreReport:
        """Take back the last step that changed files; again to go further back.

        :param agent: Whose step: a host, HOST/SESSION, or the start of a session's id
        :param reason: Why; the agent is told on its next turn
        :param yes: Do it without asking
        :param dry_run: Show the change and make none
        """
        params: dict[str, object] = {
            "agent": agent,
            "reason": reason,
            "yes": yes,
            "dry_run": dry_run,
        }
        result: types.RestoreReport = self.call("undo", params)
        return result

    def uses(
        self,
        *,
        name: str,
        depth: int | None = None,
        budget: int | None = None,
    ) -> types.UsesReport:
        """List where a definition is used.

        :param name: Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
        :param depth: Also list the users of the users, to this depth
        :param budget: Go no deeper once a level has more definitions than this
        """
        params: dict[str, object] = {"name": name, "depth": depth, "budget": budget}
        result: types.UsesReport = self.call("uses", params)
        return result

    def verify(self, *, agents: list[str] | None = None, keep: bool = False) -> types.Verification:
        """Prove offline, in a temporary project, that the installed hooks block and pass calls.

        :param agents: The hosts to check, separated by commas [default: all]
        :param keep: Keep the temporary project, as a failure does
        """
        params: dict[str, object] = {"agents": agents, "keep": keep}
        result: types.Verification = self.call("verify", params)
        return result
