//! Reads Grudge's traces, which have a header and then a line for each step, and its scars.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::{Exchange, Outcome, Reply, Trace};

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    task: String,
    #[serde(default)]
    agent_version: String,
    outcome: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Step {
    ToolCall {
        tool: String,
        args: Value,
        call_id: String,
    },
    ToolResult {
        call_id: String,
        content: Value,
        error: Option<String>,
    },
    #[serde(other)]
    Other,
}

/// The error comes with the number of its line.
pub(crate) fn read_trace(text: &str) -> Result<Trace, (usize, serde_json::Error)> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
    let (number, header) = lines.next().unwrap_or_default();
    let header: Header = serde_json::from_str(header).map_err(|error| (number, error))?;
    let (mut calls, mut unanswered, mut is_torn) = (Vec::new(), HashMap::new(), false);
    while let Some((number, line)) = lines.next() {
        match serde_json::from_str(line) {
            Ok(Step::ToolCall { tool, args, call_id }) => {
                unanswered.insert(call_id, calls.len());
                calls.push(Exchange { tool, args, reply: Reply::default() });
            }
            Ok(Step::ToolResult { call_id, content, error }) => {
                let Some(at) = unanswered.remove(&call_id) else { continue };
                calls[at].reply = match error {
                    Some(message) if content.is_null() => Reply::failure(&message),
                    _ => Reply { response: content, error: error.map(|_| Reply::ERROR.into()) },
                };
            }
            Ok(Step::Other) => {}
            Err(error) if error.is_eof() && lines.peek().is_none() => is_torn = true,
            Err(error) => return Err((number, error)),
        }
    }
    let is_whole = !is_torn && unanswered.values().all(|at| at + 1 < calls.len());
    let outcome = header.outcome.map(|it| if it == "ok" { Outcome::Ok } else { Outcome::Failed });
    let (task, source) = (header.task, header.agent_version);
    Ok(Trace { task, source, calls, outcome: outcome.filter(|_| is_whole), ..Trace::default() })
}

/// The cassette in a `*.scar.json`, if `text` is one.
pub(crate) fn cassette_of_scar(text: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Scar {
        cassette: serde_json::Value,
    }
    serde_json::from_str::<Scar>(text).ok().map(|scar| scar.cassette.to_string())
}
