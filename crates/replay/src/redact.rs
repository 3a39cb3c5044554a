//! Takes the secrets out of traces and cassettes, so that they can be committed and still replay.
//!
//! Each secret becomes a numbered placeholder, the same wherever it occurs. A number, unlike a hash,
//! gives nothing to guess from and needs no key on the machine that replays.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use jackstay_secrets::{
    Fingerprinter, Redactor, each_reading, may_be_credential, names_a_secret, parse_variables,
};
use serde_json::Value;

use crate::{Cassette, Outcome, Trace};

const OPENING: &str = "[redacted:";

/// Shorter text turns up by chance, so it is only taken out where it is marked as a secret.
const SHORTEST_FOLLOWED: usize = 6;
const SHORTEST_ENCODED: usize = 12;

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

    pub fn trace(&mut self, trace: &mut Trace) {
        let mut parts = vec![Part::Text(&mut trace.task), Part::Text(&mut trace.source)];
        parts.extend(
            trace.tools.iter_mut().flat_map(|it| it.definition.values_mut()).flat_map(prose),
        );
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
        self.taken.extend(
            texts.iter().flat_map(|(text, _)| placeholders_in(text).map(|at| text[at].to_owned())),
        );
        let own: Vec<_> = texts.iter().map(|(text, secrecy)| self.learn(text, *secrecy)).collect();
        let mut followed = Vec::from_iter(
            self.placeholders.keys().filter(|it| it.len() >= SHORTEST_FOLLOWED).cloned(),
        );
        followed.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        for ((text, _), own) in texts.into_iter().zip(own) {
            let short = own.iter().filter(|it| it.len() < SHORTEST_FOLLOWED);
            self.replace(text, followed.iter().chain(short));
        }
        // A password may be a word such as `password`, which as a key is no secret.
        followed.retain(|it| it.len() >= SHORTEST_ENCODED);
        for part in parts {
            if let Part::Json(value) | Part::Credential(value) = part {
                self.keys(value, &followed);
            }
        }
    }

    fn replace<'s>(&self, text: &mut String, secrets: impl Iterator<Item = &'s String>) {
        for secret in secrets {
            if text.contains(secret.as_str()) {
                let placeholder = &self.placeholders[secret];
                *text = outside_placeholders(text, |part| part.replace(secret, placeholder));
            }
        }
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
                        self.replace(&mut key, followed.iter().chain(&own));
                        fields.insert(key, item);
                    }
                }
            }
            _ => {}
        }
    }

    /// Gives the secrets that `text` shows to be such.
    fn learn(&mut self, text: &str, secrecy: Secrecy) -> Vec<String> {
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
            secrets = vec![text.trim().to_owned()];
        }
        // What is left of a placeholder in a marked place is no new secret.
        secrets.retain(|it| {
            !it.is_empty()
                && !it.contains("[redacted")
                && !self.taken.iter().any(|known| known.contains(it))
        });
        for secret in &secrets {
            if !self.placeholders.contains_key(secret) {
                let numbered =
                    (self.placeholders.len() + 1..).map(|number| format!("{OPENING}{number:08x}]"));
                let placeholder =
                    numbered.into_iter().find(|it| !self.taken.contains(it)).unwrap_or_default();
                self.taken.insert(placeholder.clone());
                let prints = self.fingerprinter.of_source(secret).into_iter();
                self.fingerprints.extend(prints.map(|print| (print, placeholder.clone())));
                self.placeholders.insert(secret.clone(), placeholder);
            }
        }
        secrets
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

fn response_to<'v>(args: &Value, response: &'v mut Value) -> Part<'v> {
    let mut words = args.as_object().into_iter().flatten().filter_map(|(_, it)| it.as_str());
    let names_one =
        |text: &str| text.len() < 500 && text.split(' ').any(|it| may_be_credential(Path::new(it)));
    if words.any(names_one) { Part::Credential(response) } else { Part::Json(response) }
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
        Value::Array(items) => items.iter_mut().for_each(|item| collect(item, secrecy, texts)),
        Value::Object(fields) => {
            for (key, value) in fields {
                let is_content = secrecy == Secrecy::Credential
                    && ["content", "text", "stdout", "output"].contains(&key.as_str());
                let inner = if is_content { secrecy } else { Secrecy::Unknown };
                collect(value, if names_a_secret(key) { Secrecy::Named } else { inner }, texts);
            }
        }
        _ => {}
    }
}

pub(crate) fn placeholders_in(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    text.match_indices(OPENING).filter_map(|(start, _)| {
        let tag = &text[start + OPENING.len()..];
        let length = tag
            .find(|it: char| !it.is_ascii_hexdigit())
            .filter(|at| tag[*at..].starts_with(']'))?;
        Some(start..start + OPENING.len() + length + 1)
    })
}

fn outside_placeholders(text: &str, change: impl Fn(&str) -> String) -> String {
    let (mut changed, mut done) = (String::new(), 0);
    for place in placeholders_in(text) {
        changed += &change(&text[done..place.start]);
        changed += &text[place.clone()];
        done = place.end;
    }
    changed + &change(&text[done..])
}

/// Whether `given` is `recorded` with some text in the place of each placeholder.
pub(crate) fn fits_with_placeholders(recorded: &str, given: &str) -> bool {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for place in placeholders_in(recorded) {
        pieces.push(&recorded[std::mem::replace(&mut done, place.end)..place.start]);
    }
    let Some((first, middle)) = pieces.split_first() else { return recorded == given };
    let inside = given.strip_prefix(first).and_then(|rest| rest.strip_suffix(&recorded[done..]));
    let rest = inside.and_then(|inside| {
        middle.iter().try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1))
    });
    rest.is_some_and(|rest| !rest.is_empty())
}
