//! OpenCode: what `opencode export` prints. Its database also holds credentials, and is left alone.

use serde_json::Value;

use super::json::Loose;
use super::{Builder, Format};
use crate::opencode::{DIALECT, NAME};

pub(super) const FORMAT: Format = Format {
    host: NAME,
    dialect: &DIALECT,
    folder: None,
    claims: |head| head["info"]["id"].is_string() && head["info"]["directory"].is_string(),
    read,
};

fn read(text: &str, out: &mut Builder) {
    let document = out.document(text);
    out.session(document.head["info"].word("id"));
    out.enter(document.head["info"].word("directory"));
    for mut message in document.messages {
        let info = message.pull("info");
        out.at(&info["time"]["created"]);
        out.enter(info["path"].word("cwd"));
        let parts = message.pull("parts").into_items().into_iter();
        if info["role"] == "user" {
            let typed = parts.filter(|part| part["type"] == "text" && part["synthetic"] != true);
            out.prompt(Value::from_iter(typed).into_text());
        } else {
            parts.filter(|part| part["type"] == "tool").for_each(|part| call(part, out));
        }
    }
}

fn call(mut part: Value, out: &mut Builder) {
    let mut state = part.pull("state");
    out.at(&state["time"]["start"]);
    out.call(part.word("callID"), part.word("tool"), state.pull("input"));
    let exited = state["metadata"]["exit"].as_i64().is_some_and(|code| code != 0);
    let (output, failed) = match state.word("status") {
        "completed" => ("output", exited),
        "error" => ("error", true),
        _ => return,
    };
    out.at(&state["time"]["end"]);
    out.result(part.word("callID"), state.pull(output).into_text(), Some(failed));
}
