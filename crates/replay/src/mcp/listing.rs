//! A cassette's tools, with the schemas that an MCP client insists on.

use jackstay_rules::scars::{HOOK_TOOLS, Rule};
use serde_json::{Map, Value, json};

use super::schema::{surely_fits, type_of};
use super::to_result;
use crate::{Cassette, Entry, Tool};

/// Tools that only the rule names are offered too, or else an agent could not break it.
pub(crate) fn listing(cassette: &Cassette, rule: Option<&Rule>) -> Vec<Tool> {
    let named = rule.map(Rule::named_tools).unwrap_or_default();
    let mut tools = cassette.offered_tools();
    for (name, _) in &named {
        if tools.iter().all(|tool| tool.name != *name) {
            tools.push(Tool::named(name));
        }
    }
    for tool in &mut tools {
        let entries = Vec::from_iter(cassette.world.iter().filter(|it| it.tool == tool.name));
        if tool.definition.get("inputSchema").is_none_or(|it| it["type"] != "object") {
            let tested = named.iter().filter(|it| it.0 == tool.name).flat_map(|it| it.1.clone());
            let usual = HOOK_TOOLS.iter().filter(|it| it.0 == tool.name && entries.is_empty());
            let fields = usual.flat_map(|it| it.1.iter().copied()).chain(tested);
            tool.definition.insert("inputSchema".to_owned(), permissive(&entries, fields));
        }
        // A client rejects a result that shrinking or redaction has taken out of its schema.
        if !keeps_to_output_schema(tool, &entries) {
            tool.definition.shift_remove("outputSchema");
        }
    }
    tools
}

fn permissive<'f>(entries: &[&Entry], more_fields: impl Iterator<Item = &'f str>) -> Value {
    let mut properties = Map::new();
    for (name, value) in entries.iter().flat_map(|it| &it.matcher.args) {
        let seen = match type_of(value) {
            "null" => json!({}),
            "array" => json!({ "type": "array", "items": {} }),
            kind => json!({ "type": kind }),
        };
        let known = properties.entry(name).or_insert_with(|| seen.clone());
        if *known != seen {
            *known = json!({});
        }
    }
    for field in more_fields {
        properties.entry(field.split('.').next().unwrap_or(field)).or_insert(json!({}));
    }
    json!({ "type": "object", "properties": properties, "additionalProperties": true })
}

fn keeps_to_output_schema(tool: &Tool, entries: &[&Entry]) -> bool {
    let Some(schema) = tool.definition.get("outputSchema") else { return true };
    let mut results = entries.iter().flat_map(|it| to_result(&it.reply(), Some(tool)));
    results.all(|result| match result.get("structuredContent") {
        Some(value) => surely_fits(value, schema),
        None => result["isError"] == true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_schema_is_listed_only_while_the_results_fit_it() {
        let row = json!({ "type": "object", "required": ["id"], "properties": { "id": { "type": "integer" } } });
        let rows = json!({ "type": "array", "items": { "$ref": "#/$defs/row" } });
        let schema = json!({ "$defs": { "row": row }, "properties": { "rows": rows } });
        for (response, is_listed) in [
            (json!({ "structuredContent": { "rows": [{ "id": 1 }] } }), true),
            (json!({ "structuredContent": { "rows": [{}] } }), false),
            (json!({ "structuredContent": { "rows": [{ "id": "[redacted:1]" }] } }), false),
            (json!({ "content": [] }), false),
        ] {
            let entry = json!({ "tool": "a", "match": { "kind": "any" }, "response": response });
            let cassette =
                json!({ "world": [entry], "tools": [{ "name": "a", "outputSchema": schema }] });
            let tools = listing(&serde_json::from_value(cassette).unwrap(), None);
            assert_eq!(tools[0].definition.contains_key("outputSchema"), is_listed, "{response}");
        }
    }
}
