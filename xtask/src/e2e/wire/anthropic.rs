//! The Anthropic Messages wire format, streamed.

use serde_json::{Value, json};

use super::{CLOSING_WORDS, ToolCall, Wire, items, named_event, text};

pub(crate) struct Anthropic;

impl Wire for Anthropic {
    fn results(&self, request: &Value) -> Vec<String> {
        let blocks = items(&request["messages"]).flat_map(|message| items(&message["content"]));
        blocks
            .filter(|block| block["type"] == "tool_result")
            .map(|block| text(&block["content"]))
            .collect()
    }

    fn reply(&self, turn: usize, call: Option<&ToolCall>) -> String {
        let (block, delta, stop_reason) = match call {
            Some(ToolCall { tool, input }) => (
                json!({ "type": "tool_use", "id": format!("toolu_{turn}"), "name": tool, "input": {} }),
                json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
                "tool_use",
            ),
            None => (
                json!({ "type": "text", "text": "" }),
                json!({ "type": "text_delta", "text": CLOSING_WORDS }),
                "end_turn",
            ),
        };
        let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
        let message = json!({
            "type": "message",
            "id": format!("msg_{turn}"),
            "role": "assistant",
            "model": "scripted",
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
        events.map(named_event).concat()
    }
}
