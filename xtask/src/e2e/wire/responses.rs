//! The OpenAI Responses wire format, streamed.

use serde_json::{Value, json};

use super::{CLOSING_WORDS, ToolCall, Wire, items, named_event, text};

pub(crate) struct Responses;

impl Wire for Responses {
    fn results(&self, request: &Value) -> Vec<String> {
        items(&request["input"])
            .filter_map(|item| {
                item.get("output")
                    .or(item.get("tools").filter(|_| item["type"] == "tool_search_output"))
            })
            .map(text)
            .collect()
    }

    fn reply(&self, turn: usize, call: Option<&ToolCall>) -> String {
        let call_id = format!("call_{turn}");
        let item = match call {
            Some(ToolCall { tool, input: Value::String(input) }) => {
                json!({ "type": "custom_tool_call", "call_id": call_id, "name": tool, "input": input })
            }
            Some(ToolCall { tool: "tool_search", input }) => {
                json!({ "type": "tool_search_call", "call_id": call_id, "execution": "client", "arguments": input })
            }
            Some(ToolCall { tool, input }) => json!({
                "type": "function_call",
                "call_id": call_id,
                "namespace": tool.split_once('/').map(|it| it.0),
                "name": tool.rsplit('/').next(),
                "arguments": input.to_string(),
            }),
            None => json!({
                "type": "message",
                "role": "assistant",
                "content": [{ "type": "output_text", "text": CLOSING_WORDS }],
            }),
        };
        let response = json!({ "response": { "id": format!("resp_{turn}") } });
        let events = [
            ("response.created", response.clone()),
            ("response.output_item.done", json!({ "output_index": 0, "item": item })),
            ("response.completed", response),
        ];
        events.map(named_event).concat()
    }
}
