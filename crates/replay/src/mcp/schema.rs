//! Whether a value surely fits a JSON Schema. A keyword that is not known here is a doubt, and so a no.

use serde_json::Value;

const DEEPEST: usize = 64;

const NOTES: [&str; 9] = [
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "definitions",
    "title",
    "description",
    "default",
    "examples",
];

pub(super) fn surely_fits(value: &Value, schema: &Value) -> bool {
    Check { root: schema, steps_left: 1_000_000 }.fits(value, schema, 0)
}

pub(super) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

struct Check<'s> {
    root: &'s Value,
    /// References can make a small schema endless.
    steps_left: usize,
}

impl Check<'_> {
    fn fits(&mut self, value: &Value, schema: &Value, depth: usize) -> bool {
        let Some(keywords) = schema.as_object() else { return *schema == true };
        self.steps_left = self.steps_left.saturating_sub(1);
        if depth > DEEPEST || self.steps_left == 0 {
            return false;
        }
        let root = self.root;
        let mut fits = |value: &Value, schema: &Value| self.fits(value, schema, depth + 1);
        let is_a = |name: &Value| name == type_of(value) || name == "integer" && value.is_i64();
        keywords.iter().all(|(keyword, wanted)| {
            let mut listed = wanted.as_array().into_iter().flatten();
            let mut fields = value.as_object().into_iter().flatten();
            match keyword.as_str() {
                "type" => is_a(wanted) || listed.any(is_a),
                "const" => value == wanted,
                "enum" => listed.any(|it| it == value),
                "anyOf" => listed.any(|it| fits(value, it)),
                "allOf" => listed.all(|it| fits(value, it)),
                "required" => listed.all(|it| it.as_str().and_then(|it| value.get(it)).is_some()),
                "properties" => {
                    fields.all(|(name, it)| wanted.get(name).is_none_or(|own| fits(it, own)))
                }
                "additionalProperties" => fields
                    .all(|(name, it)| schema["properties"].get(name).is_some() || fits(it, wanted)),
                "items" => value.as_array().into_iter().flatten().all(|it| fits(it, wanted)),
                "minimum" => !value.is_number() || value.as_f64() >= wanted.as_f64(),
                "maximum" => !value.is_number() || value.as_f64() <= wanted.as_f64(),
                "$ref" => {
                    let target = wanted.as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
                    target.is_some_and(|it| fits(value, it))
                }
                other => NOTES.contains(&other) || other.starts_with("x-"),
            }
        })
    }
}
