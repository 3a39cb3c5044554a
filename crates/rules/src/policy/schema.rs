//! The JSON Schema of `policy.yaml`, for editors.

use serde_json::{Map, Value, json};

use super::{Key, PathAction, Profile};
use crate::catalogue::liftable;

pub fn schema() -> Value {
    let mut properties = Map::new();
    properties.insert("version".into(), json!({ "const": 1 }));
    properties.insert("profile".into(), json!({ "enum": Profile::ALL.map(Profile::name) }));
    let ids: Vec<_> = liftable().collect();
    let lift = "Built-in rules to switch off. Only in the user's own policy.";
    properties.insert(
        "lift".into(),
        json!({ "description": lift, "type": "array", "items": { "enum": ids } }),
    );
    for key in Key::ALL {
        let rule = if key.takes_actions() { "#/$defs/ruleWithActions" } else { "#/$defs/rule" };
        let list = json!({ "description": meaning(key), "type": ["array", "null"], "items": { "$ref": rule } });
        properties.insert(key.name().into(), list);
    }
    let text = json!({ "type": "string", "minLength": 1 });
    let rule = |fields: Value| {
        let long_form = json!({
            "type": "object",
            "properties": fields,
            "required": ["pattern"],
            "additionalProperties": false,
        });
        json!({ "oneOf": [text, long_form] })
    };
    let action = json!({ "enum": PathAction::ALL.map(PathAction::name) });
    let actions = json!({ "type": "array", "minItems": 1, "items": action });
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Jackstay policy",
        "type": ["object", "null"],
        "properties": properties,
        "additionalProperties": false,
        "$defs": {
            "rule": rule(json!({ "pattern": text, "reason": text })),
            "ruleWithActions": rule(json!({ "pattern": text, "reason": text, "actions": actions })),
        },
    })
}

fn meaning(key: Key) -> &'static str {
    match key {
        Key::ZeroAccessPaths | Key::ProtectedCredentialPaths => {
            "Paths that are never read, listed or changed."
        }
        Key::ReadOnlyPaths => {
            "Paths that are never changed, and may be read even in the strict profile."
        }
        Key::NoDeletePaths => {
            "Paths that are never deleted or moved, even with a folder above them."
        }
        Key::DenyPaths => "Paths for which the listed actions are refused.",
        Key::AllowPaths => "Paths for which the listed actions need not ask.",
        Key::DenyCommands => "Commands that are refused, however they are wrapped.",
        Key::DangerousCommands => "Commands that are refused with advice, then put to a person.",
        Key::AllowCommands => {
            "Commands that the strict profile admits. One with no wildcard also need not ask."
        }
    }
}
