//! Takes a given text out of every stored line.
//!
//! A line is overwritten where it lies, at its old length and with its old ids. So hooks can go on
//! appending without a lock, and no older copy of the file is left behind.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;

use jackstay_model::text::{has_cut_note, quoted};
use jackstay_worktree::Site;
use memchr::memmem::Finder;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Step;
use crate::counts::drop_cache;
use crate::layout::chains;
use crate::record::{Asked, Kind, LINK_BYTES, Link, Note, Output, Record, Rewound};
use crate::scrub::TAGS;

const FORGOTTEN: &str = "[forgotten]";

/// Less of a text than this tells nothing, and could be chance.
const FEWEST_BYTES: usize = 4;

/// A line that has only the start of the text, before a cut, is found by this much of it.
const START_BYTES: usize = 8;

/// A text to take out of JSON.
pub struct Eraser<'a> {
    text: &'a str,
    /// Never longer than the text.
    filler: String,
    escaped: Finder<'static>,
    escaped_start: Finder<'static>,
}

fn finder_in_json(text: &str) -> Finder<'static> {
    let quoted = quoted(text);
    Finder::new(&quoted.as_bytes()[1..quoted.len() - 1]).into_owned()
}

impl<'a> Eraser<'a> {
    pub fn new(text: &'a str) -> Self {
        let fits = text.len() >= FORGOTTEN.len();
        Self {
            text,
            filler: if fits { FORGOTTEN.into() } else { "*".repeat(text.len()) },
            escaped: finder_in_json(text),
            escaped_start: finder_in_json(&text[..text.floor_char_boundary(START_BYTES)]),
        }
    }

    pub fn occurs_in(&self, json: &[u8]) -> bool {
        self.escaped.find(json).is_some()
    }

    pub fn without(&self, text: &str) -> String {
        let mut text = text.replace(self.text, &self.filler);
        // A text that was cut short may end in the start of ours.
        let cut = text
            .rfind("... [")
            .filter(|_| has_cut_note(&text))
            .or(text.strip_suffix(" ...").map(str::len));
        if let Some(cut) = cut {
            let mut starts = (FEWEST_BYTES..=cut.min(self.text.len()))
                .rev()
                .filter_map(|length| self.text.get(..length));
            if let Some(start) = starts.find(|start| text[..cut].ends_with(start)) {
                text.replace_range(cut - start.len()..cut, &"*".repeat(start.len()));
            }
        }
        text
    }

    /// Gives the number of lines that held the text. With `is_dry_run` they stay as they are.
    pub fn erase_steps(&self, site: &Site, is_dry_run: bool) -> io::Result<u64> {
        let mut count = 0;
        for chain in chains(site) {
            let bytes = fs::read(&chain.path)?;
            let mut changes = Vec::new();
            let mut offset = 0;
            for line in bytes.split(|byte| *byte == b'\n') {
                changes.extend(self.rewrite(line).map(|new| (offset, new)));
                offset += line.len() as u64 + 1;
            }
            count += changes.len() as u64;
            if !is_dry_run && !changes.is_empty() {
                let file = OpenOptions::new().write(true).open(&chain.path)?;
                changes.iter().try_for_each(|(offset, new)| file.write_all_at(new, *offset))?;
                file.sync_data()?;
                drop_cache(&chain, site);
            }
        }
        Ok(count)
    }

    /// `None` if the line may stay. One that holds the text and cannot be read is blanked whole.
    fn rewrite(&self, line: &[u8]) -> Option<Vec<u8>> {
        self.escaped_start.find(line)?;
        let content = match Link::of(line).and(Kind::of(line)) {
            Some(Kind::Call) => self.content::<Step>(line),
            Some(Kind::Result) => self.content::<Note<Output>>(line),
            Some(Kind::Prompt) => self.content::<Note<Asked>>(line),
            Some(Kind::Rewind) => self.content::<Note<Rewound>>(line),
            None => None,
        };
        let (old, link) = line.split_at(line.len().saturating_sub(LINK_BYTES));
        let Some(mut new) = content.filter(|new| new.len() <= old.len()) else {
            return self.occurs_in(line).then(|| vec![b' '; line.len()]);
        };
        new.resize(old.len(), b' ');
        new.extend(link);
        (new != line).then_some(new)
    }

    fn content<T: Record + DeserializeOwned>(&self, line: &[u8]) -> Option<Vec<u8>> {
        let mut value = serde_json::from_slice(line).ok()?;
        self.erase("", &mut value, false);
        let mut content = Vec::new();
        serde_json::from_value::<T>(value).ok()?.write_unlinked(&mut content).ok()?;
        Some(content)
    }

    /// In JSON of the agent's own shape, keys and numbers are text like any other.
    fn erase(&self, key: &str, value: &mut Value, is_foreign: bool) {
        let is_foreign = is_foreign || key == "arguments";
        match value {
            Value::String(_) if !is_foreign && TAGS.contains(&key) => {}
            Value::String(text) => *text = self.without(text),
            Value::Number(it) if is_foreign && it.to_string().contains(self.text) => {
                *value = 0.into()
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.erase(key, it, is_foreign)),
            Value::Object(fields) => {
                for (key, mut value) in std::mem::take(fields) {
                    self.erase(&key, &mut value, is_foreign);
                    fields.insert(if is_foreign { self.without(&key) } else { key }, value);
                }
            }
            _ => {}
        }
    }
}
