//! Windsurf's two agents: Cascade, and Devin, whose payloads are shaped like Claude Code's.

use jackstay_model::{Action, CallResult, Event, HostTraits, Prompt, Ruling};
use serde_json::{Value, json};

use crate::answer::{self, Reply};
use crate::channel::{ToModel, ToUser};
use crate::envelope::{self, Caller, Delivery};
use crate::moment::Events;
use crate::payload::Fields;
use crate::tools::{self, Dialect, SearchArguments};
use crate::{Answer, Heard, Host, Moment, Request, Variables, claude_code};

pub(crate) const NAME: &str = "windsurf";

const RUN: &str = "pre_run_command";
const READ: &str = "pre_read_code";
const WRITE: &str = "pre_write_code";
const MCP: &str = "pre_mcp_tool_use";
const PROMPT: &str = "pre_user_prompt";

pub(crate) const CASCADE_EVENTS: Events = Events {
    call: &[RUN, READ, WRITE, MCP],
    prompt: &[PROMPT],
    result: &["post_run_command", "post_read_code", "post_write_code", "post_mcp_tool_use"],
    start: &[],
    // `post_cascade_response` can show the user nothing.
    end: &[],
};

/// The only answer that Cascade takes for a refusal.
const BLOCKING_EXIT: u8 = 2;

const DEVIN_DIALECT: Dialect = Dialect {
    workdir: &["workdir"],
    search: SearchArguments {
        glob: &["glob_pattern"],
        ignore_case: &["case_insensitive"],
        output_mode: &["output_mode"],
        ..Dialect::PLAIN.search
    },
    ..Dialect::PLAIN
};

pub(crate) const DEVIN: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: false, types_unseen: false },
    start_variable: Some("DEVIN_PROJECT_DIR"),
    events: &[claude_code::BEFORE_TOOL],
    fill: fill_devin,
    keeps_id: true,
    has_failed: |ending| ending.lacks_success(),
    to_model: claude_code::borrowed_context,
    sends_back: ToModel::Block,
    to_user: ToUser::Stderr,
};

// A workspace's hooks run at its root, while the model chooses a command's `cwd`.
const CASCADE: Caller = Caller {
    start_variable: Some("PWD"),
    fill: fill_cascade,
    to_model: |_| ToModel::Never,
    sends_back: ToModel::Never,
    ..DEVIN
};

pub(crate) struct Windsurf;

impl Host for Windsurf {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        Delivery::open(event, payload, |delivery| {
            let Some(name) = delivery.peek("agent_action_name") else {
                return DEVIN.read(delivery, env);
            };
            let witnessed = delivery.witnessed.or_else(|| Moment::witnessed(name));
            if witnessed.is_none() && !CASCADE_EVENTS.call.contains(&name) {
                return Request::OtherEvent;
            }
            CASCADE.read(Delivery { witnessed, ..delivery }, env)
        })
    }

    /// Cascade reads the exit code and stderr; Devin reads stdout too.
    fn answer(&self, ruling: &Ruling) -> Answer {
        let Reply { stop, notice, .. } = Reply::never_asking(ruling);
        let reason = stop.map(|stop| stop.reason);
        let block = reason.as_ref().map(|reason| json!({ "decision": "block", "reason": reason }));
        Answer {
            exit_code: if reason.is_some() { BLOCKING_EXIT } else { 0 },
            stdout: answer::lines(block),
            stderr: answer::lines(reason.into_iter().chain(notice)),
        }
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        Some(imitate(event)?.to_string())
    }

    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String> {
        let payload = json!({
            "agent_action_name": PROMPT,
            "trajectory_id": prompt.agent.session,
            "tool_info": { "user_prompt": prompt.text, "cwd": prompt.cwd.to_str()? },
        });
        Some(payload.to_string())
    }

    fn imitate_result(&self, result: &CallResult) -> Option<String> {
        let mut payload = imitate(&result.event)?;
        let name = payload["agent_action_name"].as_str()?.replacen("pre_", "post_", 1);
        payload["agent_action_name"] = name.into();
        if matches!(result.event.call.action, Action::Mcp { .. }) {
            payload["tool_info"]["mcp_result"] = result.output.as_str().into();
        }
        Some(payload.to_string())
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear_flat(answer).filter(|_| answer.exit_code == BLOCKING_EXIT)
    }
}

fn imitate(event: &Event) -> Option<Value> {
    let cwd = event.cwd.to_str()?;
    let edit = |old: &str, new: &str| json!({ "old_string": old, "new_string": new });
    let (name, mut info) = match &event.call.action {
        Action::Read { path } => (READ, json!({ "file_path": path })),
        Action::Write { path, content } => {
            (WRITE, json!({ "file_path": path, "edits": [edit("", content)] }))
        }
        Action::Edit { path, replacements } => {
            let edits: Value = replacements.iter().map(|it| edit(&it.old, &it.new)).collect();
            (WRITE, json!({ "file_path": path, "edits": edits }))
        }
        Action::Mcp { server, tool, arguments } => (
            MCP,
            json!({
                "mcp_server_name": server,
                "mcp_tool_name": tool,
                "mcp_tool_arguments": arguments,
            }),
        ),
        other => (RUN, json!({ "command_line": tools::as_command(other)? })),
    };
    info["cwd"] = cwd.into();
    Some(json!({
        "agent_action_name": name,
        "trajectory_id": event.agent.session,
        "execution_id": event.call.id,
        "tool_info": info,
    }))
}

fn fill_devin(event: &mut Event, fields: &mut Fields) -> Result<(), String> {
    envelope::fill(event, fields, &DEVIN_DIALECT)?;
    if event.call.id.is_none() {
        identify_by_turn(event, fields.optional(&["prompt_id"])?);
    }
    Ok(())
}

fn fill_cascade(event: &mut Event, fields: &mut Fields) -> Result<(), String> {
    event.agent.session = fields.optional(&["trajectory_id"])?.unwrap_or_default();
    event.call.tool = fields.required(&["agent_action_name"])?.replacen("post_", "pre_", 1);
    let mut info = Fields::of(fields.value(&["tool_info"])?.unwrap_or_default(), "tool_info")?;
    envelope::enter(event, &info.optional(&["cwd"])?.unwrap_or_default());
    // Other hosts have these beside the tool. Of results, Cascade gives only an MCP call's.
    for (own, usual) in [("user_prompt", "prompt"), ("mcp_result", "tool_response")] {
        fields.0.extend(info.value(&[own])?.map(|value| (usual.to_owned(), value)));
    }
    event.call.action = match event.call.tool.as_str() {
        RUN => Action::Shell { command: info.required(&["command_line"])? },
        READ => Action::Read { path: info.required(&["file_path"])? },
        WRITE => as_write_if_whole(tools::edit(&mut info)?),
        _ => Action::Mcp {
            server: info.required(&["mcp_server_name"])?,
            tool: info.required(&["mcp_tool_name"])?,
            arguments: info.value(&["mcp_tool_arguments"])?.unwrap_or_default(),
        },
    };
    identify_by_turn(event, fields.optional(&["execution_id"])?);
    Ok(())
}

/// Nothing finer than the turn is known to be shared by two hooks, and a second delivery must
/// never look like a retry. So within one turn, a retry looks like a second delivery.
fn identify_by_turn(event: &mut Event, turn: Option<String>) {
    event.call.id = turn.map(|turn| envelope::derived_id(&turn, &event.call.action));
}

/// Cascade gives a whole file as one edit that replaces nothing.
fn as_write_if_whole(edit: Action) -> Action {
    match edit {
        Action::Edit { path, mut replacements }
            if replacements.len() == 1 && replacements[0].old.is_empty() =>
        {
            Action::Write { path, content: replacements.remove(0).new }
        }
        edit => edit,
    }
}
