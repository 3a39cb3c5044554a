//! What a new document takes from the clients of the old one.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::model::{Field, Form, Shape, Type, Variant, Wire};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Sent,
    Received,
}

struct Comparison<'a> {
    old: &'a Wire,
    new: &'a Wire,
    seen: BTreeSet<(String, Direction)>,
    breaks: Vec<String>,
}

/// None if the major version has gone up.
pub fn breaks(old: &Wire, new: &Wire) -> Vec<String> {
    if new.major > old.major {
        return Vec::new();
    }
    let mut comparison = Comparison { old, new, seen: BTreeSet::new(), breaks: Vec::new() };
    for was in &old.methods {
        match new.methods.iter().find(|it| it.name == was.name) {
            Some(now) => {
                comparison.fields(&was.name, &was.params, &now.params, Direction::Sent);
                comparison.types(&was.name, &was.result, &now.result, Direction::Received);
            }
            None => comparison.note(&was.name, "is gone"),
        }
    }
    for was in &old.errors {
        if !new.errors.iter().any(|it| (&it.name, it.code) == (&was.name, was.code)) {
            comparison.note(&was.name, "is gone");
        }
    }
    // The errors' data belongs to no method.
    let data = Type::Named("ErrorData".to_owned());
    comparison.types("error", &data, &data, Direction::Received);
    comparison.breaks
}

impl Comparison<'_> {
    fn note(&mut self, place: &str, what: &str) {
        self.breaks.push(format!("{place} {what}"));
    }

    fn types(&mut self, place: &str, was: &Type, now: &Type, direction: Direction) {
        use Type::*;
        match (was, now) {
            (List(was), List(now)) | (Map(was), Map(now)) | (Nullable(was), Nullable(now)) => {
                self.types(place, was, now, direction)
            }
            (Tuple(was), Tuple(now)) if was.len() == now.len() => {
                was.iter().zip(now).for_each(|(was, now)| self.types(place, was, now, direction))
            }
            _ if was != now => self.note(place, "has another type"),
            (Named(name), _) if self.seen.insert((name.clone(), direction)) => {
                self.definitions(name, direction)
            }
            _ => {}
        }
    }

    fn definitions(&mut self, name: &str, direction: Direction) {
        let [was, now] = [self.old, self.new].map(|it| it.types.get(name).map(|it| &it.shape));
        match was.zip(now) {
            Some((Shape::Alias(was), Shape::Alias(now))) => self.types(name, was, now, direction),
            Some((Shape::Object(was), Shape::Object(now))) => {
                self.fields(name, was, now, direction)
            }
            Some((Shape::Union(was), Shape::Union(now))) => {
                self.variants(name, was, now, direction)
            }
            _ => self.note(name, "has another type"),
        }
    }

    fn fields(&mut self, owner: &str, old: &[Field], new: &[Field], direction: Direction) {
        let is_required =
            |all: &[Field], name| all.iter().any(|it| it.name == name && it.is_required);
        for was in old {
            let place = format!("{owner}.{}", was.name);
            match new.iter().find(|it| it.name == was.name) {
                None => self.note(&place, "is gone"),
                Some(now)
                    if direction == Direction::Received && was.is_required && !now.is_required =>
                {
                    self.note(&place, "may be missing")
                }
                Some(now) => self.types(&place, &was.of, &now.of, direction),
            }
        }
        for now in new.iter().filter(|it| direction == Direction::Sent && it.is_required) {
            if !is_required(old, now.name.as_str()) {
                self.note(&format!("{owner}.{}", now.name), "has become required");
            }
        }
    }

    fn variants(&mut self, owner: &str, old: &[Variant], new: &[Variant], direction: Direction) {
        use Form::*;
        for was in old {
            let place = format!("{owner}.{}", was.name);
            match (&was.form, new.iter().find(|it| it.name == was.name).map(|it| &it.form)) {
                (Word, Some(Word)) => {}
                (Tagged { of: was, .. }, Some(Tagged { of: now, .. }))
                | (Keyed(was), Some(Keyed(now)))
                | (Bare(was), Some(Bare(now))) => self.types(&place, was, now, direction),
                _ => self.note(&place, "is gone"),
            }
        }
    }
}

fn sample() -> Value {
    let to = |name| json!({ "$ref": format!("#/components/schemas/{name}") });
    json!({
        "info": { "version": "1.0.0" },
        "methods": [{
            "name": "log",
            "params": [
                { "name": "agent", "required": true, "schema": { "type": "string" } },
                { "name": "mode", "schema": { "type": "string", "enum": ["a", "b"] } },
            ],
            "result": { "schema": { "type": "array", "items": to("Step") } },
        }],
        "components": {
            "errors": { "stale": { "code": 4 } },
            "schemas": {
                "ErrorData": { "properties": {} },
                "Kind": { "enum": ["call", "prompt"] },
                "Step": {
                    "properties": { "id": { "type": "string" }, "kind": to("Kind"), "parent": to("Step") },
                    "required": ["id"],
                },
            },
        },
    })
}

/// The sample with one value replaced has just this break, and none in a new major version.
#[track_caller]
fn check(pointer: &str, value: Value, expected: &str) {
    let mut changed = sample();
    let pointer = pointer.replace("#", "/components/schemas").replace("log", "/methods/0");
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match changed.pointer_mut(parent).unwrap() {
        Value::Array(items) => items.push(value),
        object => object[key] = value,
    }
    assert_eq!(breaks(&Wire::of(&sample()), &Wire::of(&changed)).join("; "), expected);
    changed["info"]["version"] = json!("2.0.0");
    assert!(breaks(&Wire::of(&sample()), &Wire::of(&changed)).is_empty());
}

#[test]
fn the_wire_may_grow() {
    let text = json!({ "type": "string" });
    check("/methods/+", json!({ "name": "show", "result": { "schema": text } }), "");
    check("log/params/+", json!({ "name": "tool", "schema": text }), "");
    check("log/params/0/required", json!(false), "");
    check("log/params/1/schema/enum/+", json!("c"), "");
    check("#/Step/properties/text", text, "");
    check("#/Step/required/+", json!("kind"), "");
    check("#/Kind/enum/+", json!("rewind"), "");
    check("/components/errors/busy", json!({ "code": 5 }), "");
}

#[test]
fn nothing_may_go_or_narrow_within_a_major_version() {
    let required = json!({ "name": "tool", "required": true, "schema": { "type": "string" } });
    check("log/name", json!("steps"), "log is gone");
    check("log/params/1/name", json!("style"), "log.mode is gone");
    check("log/params/+", required, "log.tool has become required");
    check("log/params/1/required", json!(true), "log.mode has become required");
    check("log/params/0/schema/type", json!("integer"), "log.agent has another type");
    check("log/params/1/schema/enum", json!(["a"]), "Mode.b is gone");
    check("log/result/schema", json!({ "type": "string" }), "log has another type");
    check(
        "#/Step/properties",
        json!({ "id": { "type": "string" } }),
        "Step.kind is gone; Step.parent is gone",
    );
    check("#/Step/required", json!([]), "Step.id may be missing");
    check("#/Step/properties/id/type", json!(["string", "null"]), "Step.id has another type");
    check("#/Kind/enum", json!(["call"]), "Kind.prompt is gone");
    check("/components/errors/stale/code", json!(5), "stale is gone");
}
