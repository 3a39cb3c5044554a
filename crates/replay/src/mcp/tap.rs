//! Picks the tools and the calls out of what a client and a server say to each other.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::to_reply;
use crate::{Exchange, Tool};

#[derive(Default)]
pub struct Tap {
    /// Every tool that has been listed, on any page.
    pub tools: Vec<Tool>,
    /// The client's open requests, by id. The server numbers its own apart from these.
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

impl Tap {
    pub fn hear_client(&mut self, line: &[u8]) {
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
                        self.open.get_mut(&params["requestId"].to_string())
                    {
                        *is_cancelled = true;
                    }
                    continue;
                }
                _ => continue,
            };
            self.open.extend(message.get("id").map(|id| (id.to_string(), request)));
        }
    }

    /// The calls that this line answers.
    pub fn hear_server(&mut self, line: &[u8]) -> Vec<Exchange> {
        let answers = messages(line).into_iter().filter(|it| it.get("method").is_none());
        answers.filter_map(|answer| self.take(&answer)).collect()
    }

    fn take(&mut self, answer: &Value) -> Option<Exchange> {
        let (id, result) = (answer["id"].to_string(), &answer["result"]);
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
