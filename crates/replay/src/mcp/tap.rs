//! Picks the tools and the calls out of what a client and a server say to each other.
//!
//! An id is unique only within a channel, such as one of several sessions with the server.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::to_reply;
use crate::{Exchange, Tool};

const INTERNAL_ERROR: i64 = -32603;

/// The codes for headers or a protocol version that do not fit. The client mends that and asks again.
const TRANSPORT_ERRORS: [i64; 2] = [-32020, -32022];

#[derive(Default)]
pub struct Tap {
    /// Every tool that has been listed, on any page.
    pub tools: Vec<Tool>,
    /// The client's open requests, by [`key`]. The server numbers its own apart from these.
    open: HashMap<String, Request>,
}

enum Request {
    Tools,
    Call { tool: String, args: Value, is_cancelled: bool },
}

/// A line may hold a batch.
fn messages(line: &[u8]) -> Vec<Value> {
    match serde_json::from_str(String::from_utf8_lossy(line).trim_start_matches('\u{FEFF}')) {
        Ok(Value::Array(batch)) => batch,
        other => Vec::from_iter(other),
    }
}

fn key(channel: &str, id: &Value) -> String {
    format!("{id} {channel}")
}

impl Tap {
    pub fn hear_client(&mut self, channel: &str, line: &[u8]) {
        for message in messages(line) {
            let params = &message["params"];
            let request = match message["method"].as_str() {
                Some("tools/list") => Request::Tools,
                Some("tools/call") => Request::Call {
                    tool: params["name"].as_str().unwrap_or_default().to_owned(),
                    args: params
                        .get("arguments")
                        .filter(|it| !it.is_null())
                        .cloned()
                        .unwrap_or(json!({})),
                    is_cancelled: false,
                },
                Some("notifications/cancelled") => {
                    if let Some(Request::Call { is_cancelled, .. }) =
                        self.open.get_mut(&key(channel, &params["requestId"]))
                    {
                        *is_cancelled = true;
                    }
                    continue;
                }
                _ => continue,
            };
            self.open.extend(message.get("id").map(|id| (key(channel, id), request)));
        }
    }

    /// The calls that this line answers.
    pub fn hear_server(&mut self, channel: &str, line: &[u8]) -> Vec<Exchange> {
        let answers = messages(line).into_iter().filter(|it| it.get("method").is_none());
        answers.filter_map(|answer| self.take(channel, &answer)).collect()
    }

    /// The client's `line` will get no answer. Its calls end in `error`, or else are forgotten.
    pub fn hear_refusal(
        &mut self,
        channel: &str,
        line: &[u8],
        error: Option<&str>,
    ) -> Vec<Exchange> {
        let requests = messages(line).into_iter().filter(|it| it.get("method").is_some());
        let failure = json!({ "code": INTERNAL_ERROR, "message": error });
        let answers =
            requests.filter_map(|it| Some(json!({ "id": it.get("id")?, "error": failure })));
        let calls = answers.filter_map(|answer| self.take(channel, &answer));
        calls.filter(|_| error.is_some()).collect()
    }

    fn take(&mut self, channel: &str, answer: &Value) -> Option<Exchange> {
        let (id, result) = (key(channel, &answer["id"]), &answer["result"]);
        match self.open.remove(&id)? {
            Request::Tools => {
                let listed = result["tools"].as_array()?.iter().cloned();
                for tool in listed.flat_map(serde_json::from_value::<Tool>) {
                    match self.tools.iter_mut().find(|it| it.name == tool.name) {
                        Some(known) => *known = tool,
                        None => self.tools.push(tool),
                    }
                }
                None
            }
            // The client is to ask again, with more.
            _ if result["resultType"] == "input_required" => None,
            _ if TRANSPORT_ERRORS.iter().any(|code| answer["error"]["code"] == *code) => None,
            // Its result goes another way, so the call stays open and the trace counts as cut short.
            call if result.get("task").is_some() || result["resultType"] == "task" => {
                self.open.insert(id, call);
                None
            }
            Request::Call { tool, args, .. } => {
                let reply = to_reply(answer, self.tools.iter().find(|it| it.name == tool));
                Some(Exchange { tool, args, reply })
            }
        }
    }

    pub fn has_calls_in_flight(&self) -> bool {
        self.open.values().any(|it| matches!(it, Request::Call { is_cancelled: false, .. }))
    }
}
