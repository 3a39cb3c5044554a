//! The vendors' formats for model requests and for streamed replies.

mod anthropic;
mod chat;
mod gemini;
mod responses;

use serde_json::Value;

pub(super) use self::anthropic::Anthropic;
pub(super) use self::chat::ChatCompletions;
pub(super) use self::gemini::Gemini;
pub(super) use self::responses::Responses;

pub(super) const CLOSING_WORDS: &str = "Done.";

pub(super) struct ToolCall {
    /// `NAMESPACE/NAME` where the format has namespaces.
    pub(super) tool: &'static str,
    /// An object, or a string for a tool that takes free text.
    pub(super) input: Value,
}

pub(super) trait Wire {
    /// The text of each tool result so far.
    fn results(&self, request: &Value) -> Vec<String>;
    /// The server-sent events that make `call`, or else end the turn.
    fn reply(&self, turn: usize, call: Option<&ToolCall>) -> String;
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Content is a string or a list of parts.
fn text(content: &Value) -> String {
    match content.as_str() {
        Some(text) => text.to_owned(),
        None => items(content).filter_map(|part| part["text"].as_str()).collect(),
    }
}

fn event(data: impl std::fmt::Display) -> String {
    format!("data: {data}\n\n")
}

fn named_event((name, mut data): (&str, Value)) -> String {
    data["type"] = name.into();
    format!("event: {name}\n{}", event(data))
}
