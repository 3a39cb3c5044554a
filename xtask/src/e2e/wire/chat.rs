//! The OpenAI Chat Completions wire format, streamed.

use serde_json::{Value, json};

use super::{CLOSING_WORDS, ToolCall, Wire, event, items, text};

pub(crate) struct ChatCompletions;

impl Wire for ChatCompletions {
    fn results(&self, request: &Value) -> Vec<String> {
        let results = items(&request["messages"]).filter(|message| message["role"] == "tool");
        results.map(|message| text(&message["content"])).collect()
    }

    fn reply(&self, turn: usize, call: Option<&ToolCall>) -> String {
        let (delta, finish_reason) = match call {
            Some(ToolCall { tool, input }) => {
                let call = json!({
                    "index": 0,
                    "id": format!("call_{turn}"),
                    "type": "function",
                    "function": { "name": tool, "arguments": input.to_string() },
                });
                (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
            }
            None => (json!({ "role": "assistant", "content": CLOSING_WORDS }), "stop"),
        };
        let chunk = json!({
            "id": format!("chatcmpl-{turn}"),
            "object": "chat.completion.chunk",
            "created": 0,
            "model": "scripted",
            "choices": [{ "index": 0, "delta": delta, "finish_reason": finish_reason }],
            "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
        });
        event(chunk) + &event("[DONE]")
    }
}
