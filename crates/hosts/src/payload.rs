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

/// An object whose fields are taken out one by one. Each lookup lists a field's possible names.
#[derive(Default)]
pub(crate) struct Fields(pub(crate) Map<String, Value>);

impl Fields {
    pub(crate) fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.0.get(*name).is_some_and(|value| !value.is_null()))
    }

    pub(crate) fn value(&mut self, names: &[&str]) -> Result<Option<Value>, String> {
        let mut values = names.iter().filter_map(|name| self.0.remove(*name));
        let first = values.find(|value| !value.is_null());
        if values.any(|other| !other.is_null() && Some(&other) != first.as_ref()) {
            return Err(format!("`{}` disagree", names.join("` and `")));
        }
        Ok(first)
    }

    pub(crate) fn optional(&mut self, names: &[&str]) -> Result<Option<String>, String> {
        match self.value(names)? {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(format!("`{}` is not a string", names[0])),
        }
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
