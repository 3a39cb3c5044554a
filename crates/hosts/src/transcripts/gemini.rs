//! Gemini CLI: one document of messages, or a header and rows that repeat as their state changes.

use std::collections::HashSet;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::json::{self, Loose};
use super::{Builder, Format};
use crate::gemini::typed;
use crate::gemini::{DIALECT, NAME};

pub(super) const FORMAT: Format =
    Format { host: NAME, dialect: &DIALECT, folder: Some("tmp"), claims: is_header, read };

fn is_header(row: &Value) -> bool {
    row["sessionId"].is_string() && row["projectHash"].is_string()
}

fn read(text: &str, out: &mut Builder) {
    let mut prompts = HashSet::new();
    let mut read_row = |mut row: Value, out: &mut Builder| {
        if is_header(&row) {
            header(&row, out);
        }
        let listed = [row.pull("messages"), row.pull("$set").pull("messages")];
        for one in listed.into_iter().flat_map(Value::into_items).chain([row]) {
            message(one, &mut prompts, out);
        }
    };
    if text.lines().next().and_then(json::row).is_some_and(|row| is_header(&row)) {
        out.each_row(text, read_row);
    } else {
        let document = out.document(text);
        [document.head].into_iter().chain(document.messages).for_each(|row| read_row(row, out));
    }
}

/// The folder is recorded only as the digest of its path.
fn header(row: &Value, out: &mut Builder) {
    out.session(row.word("sessionId"));
    out.at(&row["startTime"]);
    let mut folders = out.folders.iter().filter_map(|folder| folder.to_str());
    if let Some(dir) = folders.find(|dir| row["projectHash"] == hex::encode(Sha256::digest(dir))) {
        out.enter(dir);
    }
}

fn message(mut message: Value, prompts: &mut HashSet<String>, out: &mut Builder) {
    out.at(&message["timestamp"]);
    if message["type"] == "user" && prompts.insert(message.word("id").to_owned()) {
        out.prompt(typed(&message.pull("content").into_text()).to_owned());
    }
    for mut call in message.pull("toolCalls").into_items() {
        if !out.knows(call.word("id")) {
            let arguments = call.pull("args");
            out.at(&message["timestamp"]);
            out.call(call.word("id"), call.word("name"), arguments);
        }
        if matches!(call.word("status"), "success" | "error" | "cancelled") {
            let parts = call.pull("result").into_items().into_iter().flat_map(|mut part| {
                let mut response = part.pull("functionResponse").pull("response");
                [response.pull("output"), response.pull("error"), part]
            });
            let output = Value::from_iter(parts).into_text();
            let exited =
                call["name"] == DIALECT.names.shell
                    && output.lines().rev().take(6).any(|line| {
                        line.strip_prefix("Exit Code: ").is_some_and(|code| code != "0")
                    });
            out.at(&call["timestamp"]);
            out.result(call.word("id"), output, Some(exited || call["status"] != "success"));
        }
    }
}
