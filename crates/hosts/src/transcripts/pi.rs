//! Pi: a header, then a tree of rows. Calls on an abandoned branch ran too, so all are read.

use serde_json::Value;

use super::json::Loose;
use super::{Builder, Format};
use crate::pi::{DIALECT, NAME};

pub(super) const FORMAT: Format = Format {
    host: NAME,
    dialect: &DIALECT,
    folder: Some("sessions"),
    claims: |row| row["type"] == "session" && row["id"].is_string() && row["cwd"].is_string(),
    read: |text, out| out.each_row(text, read),
};

fn read(mut row: Value, out: &mut Builder) {
    out.at(&row["timestamp"]);
    if row["type"] == "session" {
        out.session(row.word("id"));
        out.enter(row.word("cwd"));
    }
    let mut message = row.pull("message");
    let content = message.pull("content");
    match message.word("role") {
        "user" => out.prompt(content.into_text()),
        "assistant" => {
            for mut block in content.into_items().into_iter().filter(|it| it["type"] == "toolCall")
            {
                let arguments = block.pull("arguments");
                out.call(block.word("id"), block.word("name"), arguments);
            }
        }
        "toolResult" => {
            out.result(
                message.word("toolCallId"),
                content.into_text(),
                message["isError"].as_bool(),
            );
        }
        _ => {}
    }
}
