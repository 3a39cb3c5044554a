//! Codex: the model's calls under the model's names, and events for what a script went on to call.

use jackstay_model::Action;
use serde::Deserialize;
use serde_json::{Value, json};

use super::json::{self, Loose};
use super::{Builder, Format};
use crate::codex::{DIALECT, NAME};
use crate::tools::path_of_url;

pub(super) const FORMAT: Format = Format {
    host: NAME,
    dialect: &DIALECT,
    folder: Some("sessions"),
    claims: |row| row["type"] == "session_meta" && row["payload"].is_object(),
    read,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    r#type: Value,
    timestamp: Value,
    payload: Value,
}

fn read(text: &str, out: &mut Builder) {
    // Some versions announce a prompt in both ways, so only the way seen first counts.
    let mut prompt_kind = None;
    out.each_row(text, |Row { r#type, timestamp, mut payload }, out| {
        out.at(&timestamp);
        match r#type.as_str().unwrap_or_default() {
            // A forked thread repeats its parent's header after its own.
            "session_meta" if out.agent.session.is_empty() => header(&payload, out),
            "turn_context" => out.enter(payload.word("cwd")),
            "response_item" => model_item(payload, out),
            "event_msg" => {
                let is_item = payload["type"] == "item_completed";
                let mut event = if is_item { payload.pull("item") } else { payload };
                if !matches!(event.word("type"), "user_message" | "UserMessage") {
                    finished_call(event, out);
                } else if *prompt_kind.get_or_insert(is_item) == is_item {
                    out.prompt(event.pull(if is_item { "content" } else { "message" }).into_text());
                }
            }
            _ => {}
        }
    });
}

fn first_word<'a>(value: &'a Value, names: &[&str]) -> &'a str {
    names.iter().find_map(|name| value[name].as_str()).unwrap_or_default()
}

fn header(meta: &Value, out: &mut Builder) {
    let session = first_word(meta, &["session_id", "parent_thread_id", "id"]);
    out.session(session);
    out.subagent(if meta["id"] == session { "" } else { meta.word("id") });
    out.enter(meta.word("cwd"));
}

fn model_item(mut item: Value, out: &mut Builder) {
    let id = first_word(&item, &["call_id", "id"]).to_owned();
    let kind = item.pull("type").into_text();
    match kind.as_str() {
        "function_call" | "custom_tool_call" => {
            let input = item.pull(if kind == "function_call" { "arguments" } else { "input" });
            let name = match item.word("namespace").trim_end_matches('_') {
                server if server.starts_with("mcp__") => format!("{server}__{}", item.word("name")),
                _ => item.word("name").to_owned(),
            };
            match name.as_str() {
                "shell" | "shell_command" | "exec_command" | "container.exec" => {
                    shell(&id, &input.as_str().and_then(json::row).unwrap_or(input), out);
                }
                // JavaScript, whose own calls follow as events.
                "exec" => out.action(&id, &name, Action::Other, ""),
                _ => out.call(&id, &name, input),
            }
        }
        "local_shell_call" => shell(&id, &item["action"], out),
        _ if kind.ends_with("_output") => {
            let output = item.pull("output").into_text();
            let failed = exit_code(&output).map(|code| code != "0");
            out.result(&id, output, failed);
        }
        // The provider's own tools, such as its web search.
        _ => {
            if let Some(tool) = kind.strip_suffix("_call") {
                out.action(&id, tool, Action::Other, "");
            }
        }
    }
}

/// From the lines that Codex puts before a command's output.
fn exit_code(output: &str) -> Option<&str> {
    output.lines().take(4).take_while(|line| *line != "Output:").find_map(|line| {
        line.strip_prefix("Exit code: ").or_else(|| line.strip_prefix("Process exited with code "))
    })
}

/// Each of the shell tools reaches a hook as one line for the same tool.
fn shell(id: &str, input: &Value, out: &mut Builder) {
    let command = match input.get("cmd").unwrap_or(&input["command"]) {
        Value::String(line) => Some(line.clone()),
        Value::Array(words) => {
            match &words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
                [shell, "-c" | "-lc", line] if shell.ends_with("sh") => Some((*line).to_owned()),
                words => shlex::try_join(words.iter().copied()).ok(),
            }
        }
        _ => None,
    };
    let dir = first_word(input, &["workdir", "working_directory", "cwd"]);
    let action = command.map_or(Action::Other, |command| Action::Shell { command });
    out.action(id, DIALECT.names.shell, action, path_of_url(dir).as_deref().unwrap_or(dir));
}

/// The end of a call. If the model did not make it directly, this is all that tells of it.
fn finished_call(mut event: Value, out: &mut Builder) {
    let id = first_word(&event, &["call_id", "id"]).to_owned();
    let is_new = !out.knows(&id);
    let output = match event.word("type") {
        "CommandExecution" | "exec_command_end" => {
            if is_new {
                shell(&id, &event, out);
            }
            event.pull("aggregated_output")
        }
        "FileChange" | "patch_apply_end" => {
            if is_new {
                out.call(&id, "apply_patch", json!({ "command": patch(&event["changes"]) }));
            }
            event.pull(if event["status"] == "declined" { "stderr" } else { "stdout" })
        }
        "McpToolCall" | "mcp_tool_call_end" => {
            if is_new {
                let call = event.get("invocation").unwrap_or(&event);
                let name = format!("mcp__{}__{}", call.word("server"), call.word("tool"));
                out.call(&id, &name, call["arguments"].clone());
            }
            let result = &event["result"];
            result.get("Ok").unwrap_or(result)["content"].clone()
        }
        _ => return,
    };
    let failed = event["exit_code"].as_i64().is_some_and(|code| code != 0)
        || event["success"] == false
        || event["result"].get("Err").is_some()
        || matches!(event.word("status"), "failed" | "declined");
    out.result(&id, output.into_text(), Some(failed));
}

/// The patch that makes these changes.
fn patch(changes: &Value) -> String {
    let mut lines = vec!["*** Begin Patch".to_owned()];
    for (path, change) in changes.as_object().into_iter().flatten() {
        match change.word("type") {
            "add" => {
                lines.push(format!("*** Add File: {path}"));
                lines.extend(change.word("content").lines().map(|line| format!("+{line}")));
            }
            "delete" => lines.push(format!("*** Delete File: {path}")),
            _ => {
                lines.push(format!("*** Update File: {path}"));
                lines.extend(change["move_path"].as_str().map(|to| format!("*** Move to: {to}")));
                let hunks = change.word("unified_diff").lines();
                let hunks = hunks.skip_while(|line| !line.starts_with("@@"));
                lines.extend(hunks.map(|it| if it.starts_with("@@") { "@@" } else { it }.into()));
            }
        }
    }
    lines.join("\n") + "\n*** End Patch\n"
}
