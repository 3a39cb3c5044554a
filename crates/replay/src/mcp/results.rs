//! Between a tool call's answer in MCP and a [`Reply`].

use serde_json::{Map, Value, json};

use crate::{Reply, Tool};

/// Marks a reply that was a JSON-RPC error, where the others are results with `isError`.
const PROTOCOL_ERROR: &str = "McpError";

/// Since protocol version 2026-07-28, a server names itself in the `_meta` of every result.
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

const RESULT_FIELDS: [&str; 4] = ["content", "structuredContent", "_meta", "isError"];

/// The field in which SDKs repeat a tool's text, to satisfy an output schema of one string.
fn text_field(tool: Option<&Tool>) -> Option<&str> {
    let fields = tool?.definition.get("outputSchema")?["properties"].as_object()?;
    let (name, schema) = fields.iter().next()?;
    (fields.len() == 1 && schema["type"] == "string").then_some(name)
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// `answer` is a JSON-RPC response. A result that its text alone gives back is kept as that text.
pub fn to_reply(answer: &Value, tool: Option<&Tool>) -> Reply {
    if let Some(error) = answer.get("error").filter(|it| !it.is_null()) {
        return Reply { response: error.clone(), error: Some(PROTOCOL_ERROR.to_owned()) };
    }
    let error = (answer["result"]["isError"] == true).then(|| Reply::ERROR.to_owned());
    let mut fields = answer["result"].as_object().cloned().unwrap_or_default();
    if let Some(Value::Object(meta)) = fields.get_mut("_meta")
        && meta.shift_remove(SERVER_INFO).is_some()
        && meta.is_empty()
    {
        fields.shift_remove("_meta");
    }
    fields.retain(|name, value| {
        name != "isError" && RESULT_FIELDS.contains(&name.as_str()) && !value.is_null()
    });
    fields.entry("content").or_insert(json!([]));
    let plain = Reply { response: answer["result"]["content"][0]["text"].clone(), error };
    if plain.response.is_string() && fields_of(&plain, tool) == fields {
        return plain;
    }
    Reply { response: fields.into(), ..plain }
}

/// A valid result, whatever has been cut from the response, or else a JSON-RPC error.
pub fn to_result(reply: &Reply, tool: Option<&Tool>) -> Result<Value, Value> {
    let Reply { response, error } = reply;
    let is_whole = response["code"].is_i64() && response["message"].is_string();
    if error.as_deref() == Some(PROTOCOL_ERROR) && is_whole {
        return Err(response.clone());
    }
    let mut fields = fields_of(reply, tool);
    if error.is_some() {
        fields.insert("isError".to_owned(), true.into());
    }
    Ok(fields.into())
}

fn fields_of(Reply { response, error }: &Reply, tool: Option<&Tool>) -> Map<String, Value> {
    if let Some(fields) = response.as_object().filter(|it| is_result(it)) {
        let mut fields = fields.clone();
        fields.retain(|name, value| value.is_object() || name == "isError" && value.is_boolean());
        let blocks = response["content"].as_array().into_iter().flatten();
        fields.insert("content".to_owned(), blocks.map(mended).collect());
        return fields;
    }
    let is_message = error.is_some() && response.as_object().is_some_and(|it| it.len() == 1);
    let text = response.as_str().or(response["error"].as_str().filter(|_| is_message));
    let text = text.map_or_else(|| response.to_string(), str::to_owned);
    let mut fields = Map::from_iter([("content".to_owned(), json!([text_block(&text)]))]);
    if let Some(name) = text_field(tool).filter(|_| error.is_none()) {
        fields.insert("structuredContent".to_owned(), json!({ name: text }));
    }
    fields
}

/// Any other object is some tool's own data.
pub(crate) fn is_result(fields: &Map<String, Value>) -> bool {
    let is_block = |block: &Value| block["type"].is_string();
    let has_blocks = |content: &Value| content.as_array().is_some_and(|it| it.iter().all(is_block));
    fields.keys().all(|name| RESULT_FIELDS.contains(&name.as_str()))
        && (fields.contains_key("structuredContent")
            || fields.get("content").is_some_and(has_blocks))
}

/// A block that a client would reject becomes text.
fn mended(block: &Value) -> Value {
    let is_base64 = |data: &Value| {
        let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/".contains(&byte);
        data.as_str()
            .is_some_and(|it| it.len() % 4 == 0 && it.trim_end_matches('=').bytes().all(is_digit))
    };
    let has_uri = |holder: &Value| holder["uri"].as_str().is_some_and(|it| it.contains(':'));
    let inner = &block["resource"];
    let is_whole = match block["type"].as_str() {
        Some("text") => block["text"].is_string(),
        Some("image" | "audio") => is_base64(&block["data"]) && block["mimeType"].is_string(),
        Some("resource_link") => has_uri(block) && block["name"].is_string(),
        Some("resource") => {
            has_uri(inner) && (inner["text"].is_string() || is_base64(&inner["blob"]))
        }
        _ => false,
    };
    match block["text"].as_str().or(inner["text"].as_str()) {
        _ if is_whole => block.clone(),
        Some(text) => text_block(text),
        None => text_block(&block.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_comes_back_as_it_was_and_is_text_where_that_is_enough() {
        let schema = json!({ "properties": { "result": { "type": "string" } } });
        let wrapping =
            serde_json::from_value(json!({ "name": "a", "outputSchema": schema })).unwrap();
        let text = text_block("a\nb");
        let image = json!({ "type": "image", "data": "AA==", "mimeType": "image/png" });
        let repeated = json!({ "content": [text], "structuredContent": { "result": "a\nb" } });
        for (result, tool, is_text) in [
            (json!({ "content": [text] }), None, true),
            (json!({ "content": [text], "isError": true }), Some(&wrapping), true),
            (repeated.clone(), Some(&wrapping), true),
            (repeated, None, false),
            (json!({ "content": [text, image], "_meta": { "a": 1 } }), None, false),
            (json!({ "content": [] }), None, false),
        ] {
            let reply = to_reply(&json!({ "result": result }), tool);
            assert_eq!(reply.response.is_string(), is_text, "{result}");
            assert_eq!(to_result(&reply, tool), Ok(result));
        }
    }

    #[test]
    fn what_is_no_whole_result_is_served_as_text() {
        for (response, text) in [
            (json!({ "content": "a" }), r#"{"content":"a"}"#),
            (
                json!({ "content": [{ "type": "image", "data": "A" }] }),
                r#"{"type":"image","data":"A"}"#,
            ),
            (json!({ "content": [{ "text": "a" }], "structuredContent": null }), "a"),
            (Value::Null, "null"),
        ] {
            assert_eq!(
                to_result(&Reply::of(response), None),
                Ok(json!({ "content": [text_block(text)] }))
            );
        }
    }
}
