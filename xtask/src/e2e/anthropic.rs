//! The Anthropic Messages wire format, streamed.

use serde_json::{Value, json};

use super::model::{ToolCall, Wire};

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn offers_tools(&self, request: &Value) -> bool {
        items(&request["tools"]).next().is_some()
    }

    fn results(&self, request: &Value) -> Vec<String> {
        let blocks = items(&request["messages"]).flat_map(|message| items(&message["content"]));
        let text = |content: &Value| match content.as_str() {
            Some(text) => text.to_owned(),
            None => items(content).filter_map(|part| part["text"].as_str()).collect(),
        };
        blocks
            .filter(|block| block["type"] == "tool_result")
            .map(|block| text(&block["content"]))
            .collect()
    }

    fn reply(&self, request: &Value, turn: usize, call: Option<&ToolCall>) -> String {
        let (block, delta, stop_reason) = match call {
            Some(ToolCall { tool, input }) => (
                json!({ "type": "tool_use", "id": format!("toolu_{turn}"), "name": tool, "input": {} }),
                json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
                "tool_use",
            ),
            None => (
                json!({ "type": "text", "text": "" }),
                json!({ "type": "text_delta", "text": "Done." }),
                "end_turn",
            ),
        };
        let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
        let message = json!({
            "type": "message",
            "id": format!("msg_{turn}"),
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": usage,
        });
        let events = [
            ("message_start", json!({ "message": message })),
            ("content_block_start", json!({ "index": 0, "content_block": block })),
            ("content_block_delta", json!({ "index": 0, "delta": delta })),
            ("content_block_stop", json!({ "index": 0 })),
            ("message_delta", json!({ "delta": { "stop_reason": stop_reason }, "usage": usage })),
            ("message_stop", json!({})),
        ];
        let frame = |(name, mut data): (&str, Value)| {
            data["type"] = name.into();
            format!("event: {name}\ndata: {data}\n\n")
        };
        events.map(frame).concat()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
