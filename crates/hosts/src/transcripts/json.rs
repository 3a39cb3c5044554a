//! Gets what can be had out of JSON that may be cut off, or not quite valid.

use std::fmt;

use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::payload::without_lone_surrogates;

pub(super) fn row<T: DeserializeOwned>(line: &str) -> Option<T> {
    match serde_json::from_str(line) {
        Err(error) if error.is_syntax() => {
            serde_json::from_str(&without_lone_surrogates(line)).ok()
        }
        parsed => parsed.ok(),
    }
}

/// One JSON object with a list of `messages`, as far as it goes.
#[derive(Default)]
pub(super) struct Document {
    /// The other fields.
    pub(super) head: Value,
    pub(super) messages: Vec<Value>,
    pub(super) is_cut: bool,
    wants_messages: bool,
}

/// The fields of the first object in `text`, up to its messages.
pub(super) fn head(text: &str) -> Value {
    Document::default().fill(text).head
}

impl Document {
    pub(super) fn read(text: &str) -> Self {
        let read = |text: &str| Self { wants_messages: true, ..Self::default() }.fill(text);
        let document = read(text);
        if document.is_cut { read(&without_lone_surrogates(text)) } else { document }
    }

    fn fill(mut self, text: &str) -> Self {
        self.is_cut = serde_json::Deserializer::from_str(text).deserialize_map(&mut self).is_err();
        self
    }
}

/// It writes through a reference, so that an error leaves what came before it.
impl<'de> Visitor<'de> for &mut Document {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object with a list of messages")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            if key != "messages" {
                self.head[key] = fields.next_value()?;
            } else if self.wants_messages {
                fields.next_value_seed(&mut *self)?;
            } else if self.head.is_null() {
                fields.next_value::<serde::de::IgnoredAny>()?;
            } else {
                break;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut messages: A) -> Result<(), A::Error> {
        while let Some(message) = messages.next_element()? {
            self.messages.push(message);
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Document {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

/// Lookups that never fail: a field that is missing, or of another type, is empty.
pub(super) trait Loose {
    fn word(&self, name: &str) -> &str;
    /// Moves a field out.
    fn pull(&mut self, name: &str) -> Value;
    fn into_items(self) -> Vec<Value>;
    /// A string, or the `text` of each block that has one.
    fn into_text(self) -> String;
}

impl Loose for Value {
    fn word(&self, name: &str) -> &str {
        self[name].as_str().unwrap_or_default()
    }

    fn pull(&mut self, name: &str) -> Value {
        self.get_mut(name).map(Value::take).unwrap_or_default()
    }

    fn into_items(self) -> Vec<Value> {
        match self {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            one => vec![one],
        }
    }

    fn into_text(mut self) -> String {
        match self {
            Value::String(text) => text,
            Value::Object(_) => self.pull("text").into_text(),
            Value::Array(blocks) => {
                let texts = blocks.into_iter().map(Value::into_text).filter(|it| !it.is_empty());
                texts.reduce(|all, next| all + "\n" + &next).unwrap_or_default()
            }
            _ => String::new(),
        }
    }
}
