//! The Gemini `streamGenerateContent` wire format.

use serde_json::{Value, json};

use super::{CLOSING_WORDS, ToolCall, Wire, event, items, text};

pub(crate) struct Gemini;

impl Wire for Gemini {
    fn results(&self, request: &Value) -> Vec<String> {
        let parts = items(&request["contents"]).flat_map(|content| items(&content["parts"]));
        let responses = parts.filter_map(|part| part["functionResponse"]["response"].as_object());
        responses.map(|response| response.values().map(text).collect()).collect()
    }

    fn reply(&self, _turn: usize, call: Option<&ToolCall>) -> String {
        let part = match call {
            Some(ToolCall { tool, input }) => {
                json!({ "functionCall": { "name": tool, "args": input } })
            }
            None => json!({ "text": CLOSING_WORDS }),
        };
        let content = json!({ "role": "model", "parts": [part] });
        event(json!({ "candidates": [{ "index": 0, "content": content, "finishReason": "STOP" }] }))
    }
}
