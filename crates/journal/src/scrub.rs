//! Redacts and caps every string in a value, whatever its type, so that a new field is safe too.

use jackstay_model::text::{shorten, with_cut_note};
use jackstay_secrets::{Redactor, names_a_secret, redact};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::limits::{LIST_ITEMS, PART_BYTES};

/// Text this far past the cap is still scanned, so that a secret astride the cut is seen whole.
const OVERHANG_BYTES: usize = 16 << 10;

/// Fields that hold the name of an enum's variant, which has to stay as it is.
pub(crate) const TAGS: &[&str] = &[
    "action",
    "effect",
    "reading",
    "mode",
    "how",
    "class",
    "cause",
    "change",
    "level",
    "outcome",
    "reversibility",
];

pub(crate) struct Scrubber {
    redactor: Redactor,
    text_bytes: usize,
    bytes_left: usize,
}

impl Scrubber {
    pub(crate) fn new(redactor: Redactor) -> Self {
        Self { redactor, text_bytes: 0, bytes_left: 0 }
    }

    /// Starts on another part of the step, with a fresh allowance.
    pub(crate) fn start_part(&mut self, text_bytes: usize) {
        (self.text_bytes, self.bytes_left) = (text_bytes, PART_BYTES);
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.bytes_left == 0
    }

    /// `None` if the value has no JSON form, as a path that is not UTF-8 has none.
    pub(crate) fn copy<T: Serialize + DeserializeOwned>(&mut self, original: &T) -> Option<T> {
        let mut value = serde_json::to_value(original).ok()?;
        self.field("", &mut value);
        serde_json::from_value(value).ok()
    }

    pub(crate) fn text(&mut self, text: &str) -> String {
        let (scanned, unscanned) =
            text.split_at(text.floor_char_boundary(self.text_bytes + OVERHANG_BYTES));
        let redacted = self.redactor.text(scanned);
        // Redaction may have pulled the end of the scanned text, and half a secret, into the cap.
        let unsafe_tail = if unscanned.is_empty() { 0 } else { OVERHANG_BYTES };
        let kept = self.text_bytes.min(redacted.len().saturating_sub(unsafe_tail));
        let kept = &redacted[..redacted.floor_char_boundary(kept)];
        let cut = redacted.len() - kept.len() + unscanned.len();
        self.spend(with_cut_note(kept, cut).into_owned())
    }

    fn spend(&mut self, text: String) -> String {
        self.bytes_left = self.bytes_left.saturating_sub(text.len() + 1);
        text
    }

    fn field(&mut self, key: &str, value: &mut Value) {
        match value {
            _ if key == "arguments" => self.foreign(value),
            Value::String(_) if TAGS.contains(&key) => {}
            // A weak password such as `test` must not blot out the paths that rules look up later.
            Value::String(path) if matches!(key, "path" | "paths" | "written") => {
                *path = self.spend(shorten(&redact(path), self.text_bytes).into_owned());
            }
            Value::String(text) => *text = self.text(text),
            Value::Array(words) if key == "argv" => {
                let argv: Vec<_> =
                    words.iter().take(LIST_ITEMS).filter_map(Value::as_str).collect();
                let argv = self.redactor.arguments(&argv).into_iter();
                let keep = |word: String| {
                    (!self.is_spent())
                        .then(|| self.spend(shorten(&word, self.text_bytes).into()).into())
                };
                *words = argv.map_while(keep).collect();
            }
            Value::Array(items) => self.list(items, |scrubber, item| scrubber.field(key, item)),
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(key, value)| self.field(key, value))
            }
            _ => {}
        }
    }

    /// JSON of the agent's own shape, where keys are text like any other and may name a secret.
    fn foreign(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => self.list(items, Self::foreign),
            Value::Object(fields) => {
                for (key, mut value) in std::mem::take(fields).into_iter().take(LIST_ITEMS) {
                    if self.is_spent() {
                        break;
                    }
                    if names_a_secret(&key) {
                        self.redactor.learn(value.as_str().unwrap_or_default());
                        let secret = value.as_str().map_or_else(|| value.to_string(), Into::into);
                        value = self.redactor.placeholder(&secret).into();
                    } else {
                        self.foreign(&mut value);
                    }
                    fields.insert(self.text(&key), value);
                }
            }
            _ => {}
        }
    }

    fn list(&mut self, items: &mut Vec<Value>, scrub: impl Fn(&mut Self, &mut Value)) {
        items.truncate(LIST_ITEMS);
        items.retain_mut(|item| {
            let is_kept = !self.is_spent();
            if is_kept {
                self.bytes_left -= 1;
                scrub(self, item);
            }
            is_kept
        });
    }
}
