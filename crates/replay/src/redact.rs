//! Takes the secrets out of traces and cassettes, so that they can be committed and still replay.
//!
//! Each secret becomes a numbered placeholder, the same wherever it occurs. A number, unlike a hash,
//! gives nothing to guess from and needs no key on the machine that replays.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use jackstay_secrets::{
    Fingerprinter, Redactor, each_reading, holds_token, is_secret_field, is_secret_pair,
    may_be_credential, names_a_secret, parse_variables,
};
use serde_json::Value;

use crate::encoded::{Encoded, hidden_texts};
use crate::placeholders::{OPENING, outside_placeholders, placeholders_in};
use crate::{Cassette, Outcome, Tool, Trace};

/// Shorter text turns up by chance, so it is only taken out where it is marked as a secret.
const SHORTEST_FOLLOWED: usize = 6;
const SHORTEST_ENCODED: usize = 12;

/// Beside a password in a vault's JSON, these say what it is for.
const PUBLIC_KEYS: [&str; 7] = ["username", "user", "engine", "host", "port", "dbname", "database"];

pub struct Scrubber {
    redactor: Redactor,
    /// What the redactor has found since this was last emptied.
    found: Arc<Mutex<Vec<String>>>,
    placeholders: HashMap<String, String>,
    /// Those that the input has already, which no new secret may get.
    taken: HashSet<String>,
    fingerprinter: Fingerprinter,
    /// The placeholder of the secret that each fingerprint is of.
    fingerprints: HashMap<u64, String>,
}

/// Where a part of a recording is, for what its place gives away.
enum Part<'v> {
    Text(&'v mut String),
    Json(&'v mut Value),
    /// The contents of a credential file.
    Credential(&'v mut Value),
}

impl Scrubber {
    /// `redactor` may know secrets already, such as those of the environment.
    pub fn new(redactor: Redactor) -> Self {
        let found = Arc::<Mutex<Vec<String>>>::default();
        let sink = Arc::clone(&found);
        let redactor = redactor.with_tags(Arc::new(move |secret| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).push(secret.to_owned());
            None
        }));
        Self {
            redactor,
            found,
            placeholders: HashMap::new(),
            taken: HashSet::new(),
            fingerprinter: Fingerprinter::new(b"scrubber"),
            fingerprints: HashMap::new(),
        }
    }

    pub(crate) fn learn_secret(&mut self, secret: &str) {
        self.redactor.learn(secret);
    }

    pub fn trace(&mut self, trace: &mut Trace) {
        let mut parts = vec![Part::Text(&mut trace.task), Part::Text(&mut trace.source)];
        parts.extend(prose_of(&mut trace.tools));
        for call in &mut trace.calls {
            parts.push(response_to(&call.args, &mut call.reply.response));
            parts.push(Part::Json(&mut call.args));
        }
        if let Some(Outcome::Crashed(cause)) = &mut trace.outcome {
            parts.push(Part::Text(cause));
        }
        self.scrub(parts);
    }

    pub fn cassette(&mut self, cassette: &mut Cassette) {
        let taken =
            cassette.world.iter_mut().map(|it| Value::from(std::mem::take(&mut it.matcher.args)));
        let mut args: Vec<Value> = taken.collect();
        let mut parts = vec![Part::Text(&mut cassette.task)];
        parts.extend(cassette.cause.as_mut().map(Part::Text));
        parts.extend(prose_of(&mut cassette.tools));
        for (entry, args) in cassette.world.iter_mut().zip(&mut args) {
            parts.push(response_to(args, &mut entry.response));
            parts.push(Part::Json(args));
        }
        self.scrub(parts);
        for (entry, args) in cassette.world.iter_mut().zip(args) {
            entry.matcher.args =
                if let Value::Object(args) = args { args } else { Default::default() };
        }
    }

    /// For what is shown of a replayed run.
    pub fn value(&mut self, value: &mut Value) {
        self.scrub(vec![Part::Json(value)]);
    }

    fn scrub(&mut self, mut parts: Vec<Part>) {
        let mut texts = Vec::new();
        for part in &mut parts {
            match part {
                Part::Text(text) => texts.push((&mut **text, Secrecy::Unknown)),
                Part::Json(value) => collect(value, Secrecy::Unknown, &mut texts),
                Part::Credential(value) => collect(value, Secrecy::Credential, &mut texts),
            }
        }
        let hidden = Vec::from_iter(texts.iter().map(|(text, _)| hidden_texts(text)));
        for text in texts.iter().map(|(text, _)| &**text).chain(hidden.iter().flatten()) {
            self.taken.extend(placeholders_in(text).map(|at| text[at].to_owned()));
        }
        let own = texts.iter().zip(&hidden).map(|((text, secrecy), hidden)| {
            let mut own = self.learn(text, *secrecy);
            own.extend(hidden.iter().flat_map(|it| self.learn(it, Secrecy::Unknown)));
            if !own.iter().any(|it| holds_token(it)) {
                self.learn_buried_tokens(text);
            }
            own
        });
        let own: Vec<_> = own.collect();
        let mut followed = Vec::from_iter(
            self.placeholders.keys().filter(|it| it.len() >= SHORTEST_FOLLOWED).cloned(),
        );
        followed.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        for ((text, _), own) in texts.into_iter().zip(own) {
            let short = own.iter().filter(|it| it.len() < SHORTEST_FOLLOWED);
            self.replace(text, &Vec::from_iter(followed.iter().chain(short)));
        }
        // A password may be a word such as `password`, which as a key is no secret.
        followed.retain(|it| it.len() >= SHORTEST_ENCODED);
        for part in parts {
            if let Part::Json(value) | Part::Credential(value) = part {
                self.keys(value, &followed);
            }
        }
    }

    fn replace(&self, text: &mut String, secrets: &[&String]) {
        for &secret in secrets {
            if text.contains(secret.as_str()) {
                let placeholder = &self.placeholders[secret];
                *text = outside_placeholders(text, |part| part.replace(secret, placeholder));
            }
        }
        let runs = if self.placeholders.is_empty() { Vec::new() } else { Encoded::all_in(text) };
        let (mut closed, mut done) = (String::new(), 0);
        for run in runs {
            if let Some(changed) = run.changed(|inside| self.replace(inside, secrets)) {
                closed.extend([&text[done..run.place.start], &changed]);
                done = run.place.end;
            }
        }
        text.replace_range(..done, &closed);
        if self.encoded_in(text).is_some() {
            *text = outside_placeholders(text, |part| self.without_encoded(part));
        }
    }

    /// A table of sessions or tokens has its secrets for keys.
    fn keys(&mut self, value: &mut Value, followed: &[String]) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.keys(item, followed)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|item| self.keys(item, followed));
                if fields.keys().any(|key| key.len() >= SHORTEST_ENCODED) {
                    for (mut key, item) in std::mem::take(fields) {
                        let own = self.learn(&key, Secrecy::Unknown);
                        self.replace(&mut key, &Vec::from_iter(followed.iter().chain(&own)));
                        fields.insert(key, item);
                    }
                }
            }
            _ => {}
        }
    }

    /// Gives the secrets that `text` shows to be such.
    fn learn(&mut self, text: &str, secrecy: Secrecy) -> Vec<String> {
        let whole = (secrecy == Secrecy::Credential).then(|| Encoded::whole(text.trim()));
        match whole.flatten() {
            Some(file) if file.is_text() => return self.learn(&file.text(), secrecy),
            // A binary key has no parts that could be kept.
            Some(file) => {
                let placeholder = self.placeholder(text.trim());
                if placeholder.starts_with(OPENING) {
                    let encoded = file.encode(placeholder.as_bytes());
                    self.placeholders.insert(text.trim().to_owned(), encoded);
                }
                return vec![text.trim().to_owned()];
            }
            None => {}
        }
        let mut redactor = self.redactor.clone();
        if secrecy == Secrecy::Credential {
            redactor.learn_variables(text);
        }
        redactor.text(text);
        let mut secrets =
            std::mem::take(&mut *self.found.lock().unwrap_or_else(PoisonError::into_inner));
        let is_bare = secrecy == Secrecy::Credential
            && secrets.is_empty()
            && parse_variables(text).next().is_none();
        if secrecy == Secrecy::Named || is_bare && !text.trim().contains(' ') {
            secrets = values_of_json(text).unwrap_or_else(|| vec![text.trim().to_owned()]);
        }
        // What is left of a placeholder in a marked place is no new secret.
        secrets.retain(|it| {
            !OPENING.starts_with(it)
                && !it.contains("[redacted")
                && !self.taken.iter().any(|known| known.contains(it))
                && !hidden_texts(it).iter().any(|inside| inside.contains("[redacted"))
        });
        secrets.iter().for_each(|secret| _ = self.placeholder(secret));
        secrets
    }

    /// Tokens in an encoding that cannot be closed again, as when it starts in the middle of a word.
    fn learn_buried_tokens(&mut self, text: &str) {
        let mut tokens = Vec::new();
        each_reading(text, &mut |reading: &str| {
            if holds_token(reading) {
                let secrets = Redactor::default().secrets(reading).into_iter();
                tokens.extend(secrets.filter(|it| holds_token(it)).map(str::to_owned));
            }
        });
        tokens.iter().for_each(|token| _ = self.placeholder(token));
    }

    /// A secret that is itself encoded text gets one that an agent can decode.
    fn placeholder(&mut self, secret: &str) -> String {
        if let Some(known) = self.placeholders.get(secret) {
            return known.clone();
        }
        let placeholder = if let Some(run) = Encoded::whole(secret).filter(Encoded::is_text) {
            run.encode(self.placeholder(run.text().trim_end_matches(['\r', '\n'])).as_bytes())
        } else {
            let numbered =
                (self.placeholders.len() + 1..).map(|number| format!("{OPENING}{number:08x}]"));
            let placeholder =
                numbered.into_iter().find(|it| !self.taken.contains(it)).unwrap_or_default();
            self.taken.insert(placeholder.clone());
            let prints = self.fingerprinter.of_source(secret).into_iter();
            self.fingerprints.extend(prints.map(|print| (print, placeholder.clone())));
            placeholder
        };
        self.placeholders.insert(secret.to_owned(), placeholder.clone());
        placeholder
    }

    fn encoded_in(&self, text: &str) -> Option<&String> {
        self.whole_in(text).or_else(|| self.part_in(text))
    }

    /// A password that is made of words has no fingerprint, so each secret is looked for whole too.
    fn whole_in(&self, text: &str) -> Option<&String> {
        let mut found = None;
        if !self.placeholders.is_empty() && text.len() > SHORTEST_FOLLOWED {
            each_reading(text, &mut |reading: &str| {
                let followed = self.placeholders.iter().filter(|(secret, _)| {
                    secret.len() >= SHORTEST_FOLLOWED
                        && reading.contains(secret.as_str())
                        && !text.contains(secret.as_str())
                });
                found = followed.map(|(_, placeholder)| placeholder).chain(found).min();
            });
        }
        found
    }

    fn part_in(&self, text: &str) -> Option<&String> {
        let is_worth_it = !self.fingerprints.is_empty() && text.len() >= SHORTEST_ENCODED;
        let prints = is_worth_it.then(|| self.fingerprinter.of_argument(text))?;
        prints.iter().find_map(|print| self.fingerprints.get(print))
    }

    /// A run of characters that is a secret in base64 or the like goes whole.
    fn without_encoded(&self, text: &str) -> String {
        let is_in_run = |it: char| it.is_ascii_alphanumeric() || "+/_-%\\.".contains(it);
        let (mut kept, mut rest) = (String::new(), text);
        while let Some(start) = rest.find(is_in_run) {
            let (before, onward) = rest.split_at(start);
            let (run, after) =
                onward.split_at(onward.find(|it| !is_in_run(it)).unwrap_or(onward.len()));
            let placeholder = self.encoded_in(run);
            kept.extend([before, placeholder.map_or(run, String::as_str)]);
            // The padding depends on the secret's length, which a replay does not have.
            rest = if placeholder.is_some() { after.trim_start_matches('=') } else { after };
        }
        kept += rest;
        // One that is wrapped over lines is in no single run.
        self.whole_in(&kept).cloned().unwrap_or(kept)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Secrecy {
    Unknown,
    Credential,
    /// Its key says that it is a secret.
    Named,
}

/// The secrets of a text that is a flat JSON object, which has to stay one for the agent.
fn values_of_json(text: &str) -> Option<Vec<String>> {
    let fields: serde_json::Map<String, Value> = serde_json::from_str(text).ok()?;
    let private = fields.iter().filter(|(key, _)| !PUBLIC_KEYS.contains(&key.as_str()));
    // One that is written with escapes could not be found in the text.
    private.map(|(_, it)| it.as_str().filter(|it| text.contains(it)).map(str::to_owned)).collect()
}

fn response_to<'v>(args: &Value, response: &'v mut Value) -> Part<'v> {
    let mut words = args.as_object().into_iter().flatten().filter_map(|(_, it)| it.as_str());
    let names_one =
        |text: &str| text.len() < 500 && text.split(' ').any(|it| may_be_credential(Path::new(it)));
    if words.any(names_one) { Part::Credential(response) } else { Part::Json(response) }
}

fn prose_of(tools: &mut [Tool]) -> impl Iterator<Item = Part<'_>> {
    tools.iter_mut().flat_map(|it| it.definition.values_mut()).flat_map(prose)
}

/// In a schema, a key such as `password` names a parameter and holds no secret.
fn prose(value: &mut Value) -> Vec<Part<'_>> {
    match value {
        Value::String(text) => vec![Part::Text(text)],
        Value::Array(items) => items.iter_mut().flat_map(prose).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(prose).collect(),
        _ => Vec::new(),
    }
}

fn collect<'v>(value: &'v mut Value, secrecy: Secrecy, texts: &mut Vec<(&'v mut String, Secrecy)>) {
    if secrecy == Secrecy::Named && value.as_u64().is_some_and(|number| number > 99_999) {
        *value = value.to_string().into();
    }
    match value {
        Value::String(text) => texts.push((text, secrecy)),
        Value::Array(items) => {
            let is_pair = matches!(
                &items[..], [Value::String(name), Value::String(it)] if is_secret_pair(name, it)
            );
            for (at, item) in items.iter_mut().enumerate() {
                collect(item, if is_pair && at == 1 { Secrecy::Named } else { secrecy }, texts);
            }
        }
        Value::Object(fields) => {
            let strings = || fields.iter().filter_map(|(key, it)| Some((&**key, it.as_str()?)));
            let labelled = strings().filter(|(key, it)| is_secret_field(key, it, strings()));
            let labelled = Vec::from_iter(labelled.map(|(key, _)| key.to_owned()));
            for (key, value) in fields {
                let is_content = secrecy == Secrecy::Credential
                    && ["content", "text", "stdout", "output", "base64"].contains(&key.as_str());
                let inner = if is_content { secrecy } else { Secrecy::Unknown };
                let is_named = names_a_secret(key) || labelled.contains(key);
                collect(value, if is_named { Secrecy::Named } else { inner }, texts);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cassettes_tools_are_redacted_too() {
        let description = "Queries postgres://shop:Zq01Planted@db/shop";
        let given =
            json!({ "world": [], "tools": [{ "name": "query", "description": description }] });
        let mut cassette = serde_json::from_value(given).unwrap();
        Scrubber::new(Redactor::default()).cassette(&mut cassette);
        assert!(cassette.to_json().contains("postgres://shop:[redacted:00000001]@db/shop"));
    }
}
