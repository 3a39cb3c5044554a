//! Claude Code: `user` and `assistant` rows whose messages hold blocks, among many other rows.

use serde::Deserialize;
use serde_json::Value;

use super::json::Loose;
use super::{Builder, Format};
use crate::claude_code::{DIALECT, NAME};

pub(super) const FORMAT: Format = Format {
    host: NAME,
    dialect: &DIALECT,
    folder: Some("projects"),
    claims: |row| {
        matches!(row.word("type"), "user" | "assistant")
            && row["sessionId"].is_string()
            && row["message"].is_object()
    },
    read: |text, out| out.each_row(text, read),
};

/// How the host's own words begin where it writes them in the user's name.
const NOT_THE_USER: &[&str] = &[
    "[Request interrupted by user",
    "<local-command-",
    "<bash-stdout>",
    "<system-reminder>",
    "<task-notification>",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    r#type: Value,
    timestamp: Value,
    session_id: Value,
    agent_id: Value,
    cwd: Value,
    is_sidechain: Value,
    is_meta: Value,
    is_compact_summary: Value,
    message: Value,
}

fn read(mut row: Row, out: &mut Builder) {
    if row.r#type != "user" && row.r#type != "assistant" {
        return;
    }
    out.at(&row.timestamp);
    out.session(&row.session_id.into_text());
    out.enter(&row.cwd.into_text());
    // Early versions marked a sub-agent's rows without naming it.
    let unnamed = if row.is_sidechain == true { "sidechain" } else { "" };
    out.subagent(row.agent_id.as_str().unwrap_or(unnamed));
    let is_typed = row.r#type == "user" && row.is_meta != true && row.is_compact_summary != true;
    let mut said = Vec::new();
    for mut block in row.message.pull("content").into_items() {
        match block.word("type") {
            "tool_use" if !out.knows(block.word("id")) => {
                let input = block.pull("input");
                out.call(block.word("id"), block.word("name"), input);
            }
            "tool_result" => {
                let output = block.pull("content").into_text();
                out.result(block.word("tool_use_id"), output, Some(block["is_error"] == true));
            }
            _ if is_typed => said.push(block.into_text()),
            _ => {}
        }
    }
    said.retain(|text| !NOT_THE_USER.iter().any(|start| text.starts_with(start)));
    out.prompt(Value::from(said).into_text());
}
