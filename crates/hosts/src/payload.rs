//! Reads a hook's JSON so that we and the host cannot understand it differently.

use std::fmt;

use jackstay_model::limits::PAYLOAD_BYTES;
use jackstay_model::text::shorten;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The payload's fields or why they cannot be had; `None` if it is no JSON object at all.
pub(crate) fn object(payload: &[u8]) -> Option<Result<Fields, String>> {
    let json = payload.strip_prefix("\u{feff}".as_bytes()).unwrap_or(payload).trim_ascii_start();
    if json.first().is_some_and(|first| *first != b'{') {
        return None;
    }
    if payload.len() > PAYLOAD_BYTES {
        return Some(Err(format!("it is over the limit of {} MiB", PAYLOAD_BYTES >> 20)));
    }
    match serde_json::from_slice(json) {
        Ok(Unambiguous(Value::Object(fields))) => Some(Ok(Fields(fields))),
        Err(error) if !json.is_empty() => Some(Err(format!("its JSON does not decode ({error})"))),
        _ => None,
    }
}

/// For a payload that is only recorded. A host may cut a tool's output in the middle of a
/// character, and that must not cost the whole result.
pub(crate) fn mended_object(payload: &[u8]) -> Option<Result<Fields, String>> {
    match object(payload)? {
        Err(_) if payload.len() <= PAYLOAD_BYTES => {
            object(without_lone_surrogates(&String::from_utf8_lossy(payload)).as_bytes())
        }
        fields => Some(fields),
    }
}

/// JavaScript hosts cut long output in the middle of a surrogate pair, and write the half.
pub(crate) fn without_lone_surrogates(mut json: &str) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    while let Some(at) = json.find('\\') {
        let (plain, escaped) = json.split_at(at);
        let (kept, length) = match (unit(escaped), escaped.get(ESCAPE..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (None, 2 * ESCAPE),
            (Some(0xD800..0xE000), _) => (Some("\u{fffd}"), ESCAPE),
            _ => (None, if escaped.starts_with(r"\\") { 2 } else { 1 }),
        };
        mended.extend([plain, kept.unwrap_or(&escaped[..length])]);
        json = &escaped[length..];
    }
    mended + json
}

/// An object whose fields are taken out one by one. Each lookup lists a field's possible names.
#[derive(Default)]
pub(crate) struct Fields(pub(crate) Map<String, Value>);

impl Fields {
    pub(crate) fn of(value: Value, name: &str) -> Result<Self, String> {
        match value {
            Value::Object(fields) => Ok(Self(fields)),
            _ => Err(format!("`{name}` does not hold an object")),
        }
    }

    /// Leaves the field in place.
    pub(crate) fn peek(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub(crate) fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.0.get(*name).is_some_and(|value| !value.is_null()))
    }

    pub(crate) fn value(&mut self, names: &[&str]) -> Result<Option<Value>, String> {
        let mut given = names.iter().filter_map(|name| {
            self.0.remove(*name).filter(|value| !value.is_null()).map(|value| (name, value))
        });
        let Some((name, value)) = given.next() else { return Ok(None) };
        match given.find(|(_, other)| *other != value) {
            Some((other, _)) => Err(format!("`{name}` and `{other}` disagree")),
            None => Ok(Some(value)),
        }
    }

    pub(crate) fn optional(&mut self, names: &[&str]) -> Result<Option<String>, String> {
        match self.value(names)? {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(format!("`{}` is not a string", names[0])),
        }
    }

    /// A string or a list of them.
    pub(crate) fn strings(&mut self, names: &[&str]) -> Result<Vec<String>, String> {
        let values = match self.value(names)? {
            Some(Value::Array(values)) => values,
            other => Vec::from_iter(other),
        };
        let text = |value| match value {
            Value::String(text) => Ok(text),
            _ => Err(format!("`{}` is not a string", names[0])),
        };
        values.into_iter().map(text).collect()
    }

    /// Hosts differ on a value that is no boolean, so that counts as `in_doubt`.
    pub(crate) fn flag(&mut self, names: &[&str], in_doubt: bool) -> Result<Option<bool>, String> {
        Ok(self.value(names)?.map(|value| value.as_bool().unwrap_or(in_doubt)))
    }

    pub(crate) fn required(&mut self, names: &[&str]) -> Result<String, String> {
        self.optional(names)?.ok_or_else(|| format!("`{}` is missing", names[0]))
    }
}

/// A JSON value in which no key has two different values.
struct Unambiguous(Value);

impl<'de> Deserialize<'de> for Unambiguous {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UnambiguousVisitor).map(Self)
    }
}

struct UnambiguousVisitor;

impl<'de> Visitor<'de> for UnambiguousVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Unambiguous(item)) = access.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, Unambiguous(value))) = access.next_entry::<String, _>()? {
            if fields.get(&key).is_some_and(|earlier| *earlier != value) {
                let key = shorten(&key, 16);
                return Err(de::Error::custom(format!("`{key}` has two different values")));
            }
            fields.insert(key, value);
        }
        Ok(fields.into())
    }
}
