//! GitHub Copilot CLI: one event a row.

use serde_json::Value;

use super::json::Loose;
use super::{Builder, Format};
use crate::copilot::{DIALECT, NAME};

pub(super) const FORMAT: Format = Format {
    host: NAME,
    dialect: &DIALECT,
    folder: Some("session-state"),
    claims: |row| row["type"] == "session.start" && row["data"]["sessionId"].is_string(),
    read: |text, out| out.each_row(text, read),
};

fn read(mut row: Value, out: &mut Builder) {
    let mut data = row.pull("data");
    out.at(&row["timestamp"]);
    out.subagent(row["agentId"].as_str().unwrap_or(data.word("parentToolCallId")));
    match row.word("type") {
        "session.start" | "session.resume" => {
            out.session(data.word("sessionId"));
            out.enter(data["context"].word("cwd"));
        }
        "session.context_changed" => out.enter(data.word("cwd")),
        "user.message" => out.prompt(data.pull("content").into_text()),
        "tool.execution_start" => {
            let arguments = data.pull("arguments");
            out.call(data.word("toolCallId"), data.word("toolName"), arguments);
        }
        "tool.execution_complete" => {
            let output = [data.pull("result").pull("content"), data.pull("error").pull("message")];
            let exited = data["shellExecution"]["exitCode"].as_i64().is_some_and(|code| code != 0);
            let failed = data["success"].as_bool().map(|success| exited || !success);
            out.result(data.word("toolCallId"), Value::from(output).into_text(), failed);
        }
        _ => {}
    }
}
