//! Reads the files in which people declare things: plans, covenants and invariants. Each is YAML, and so may be JSON.

use std::path::Path;

use jackstay_chart::{Def, Store, Unresolved};
use jackstay_review::Review;
use jackstay_rules::policy::yaml::{self, Node, Value};
use jackstay_worktree::{Site, read_text};

use super::span::Span;
use crate::chart::ChartError;

const LARGEST_FILE: u64 = 8 << 20;
pub(super) const EXTENSIONS: &[&str] = &["yaml", "yml", "json"];
pub(super) const VERSION: &str = "1";

pub(super) struct Declared {
    /// From the project's root, if it is in the project.
    pub path: String,
    pub root: Node,
}

impl Declared {
    /// `keys` are those that it may have besides `version`.
    pub fn read(file: &Path, site: &Site, keys: &[&str]) -> Result<Self, ChartError> {
        let path = file.strip_prefix(site.project()).unwrap_or(file).to_string_lossy().into_owned();
        let text = read_text(file, LARGEST_FILE).map_err(|error| ChartError::Declaration {
            place: path.clone(),
            message: format!("cannot be read: {error}"),
            fix: "it has to be UTF-8 or UTF-16 text of at most 8 MiB".to_owned(),
        })?;
        let root = yaml::parse(&text).and_then(|root| root.refuse_later().map(|()| root));
        let root = root.map_err(|it| ChartError::Declaration {
            place: format!("{path}:{}", it.line),
            message: it.message,
            fix: it.fix,
        })?;
        let it = Self { path, root };
        it.has_only(&it.root, &[keys, &["version"]].concat())?;
        match field(&it.root, "version").filter(|version| version.text() != Some(VERSION)) {
            Some(version) => Err(it.fault(
                version,
                "this version of the format is not known",
                "write `version: 1`",
            )),
            None => Ok(it),
        }
    }

    pub fn fault(&self, node: &Node, message: &str, fix: &str) -> ChartError {
        let place = format!("{}:{}", self.path, node.line);
        ChartError::Declaration { place, message: message.to_owned(), fix: fix.to_owned() }
    }

    pub fn has_only(&self, node: &Node, keys: &[&str]) -> Result<(), ChartError> {
        let fix = format!("the keys here are `{}`", keys.join("`, `"));
        let entries = match &node.value {
            Value::Map(entries) => entries.as_slice(),
            Value::Empty => &[],
            _ => return Err(self.fault(node, "keys and values are expected here", &fix)),
        };
        let mut seen = Vec::new();
        for (key, _) in entries {
            let name = key.text().unwrap_or_default().to_lowercase();
            if !keys.contains(&name.as_str()) || seen.contains(&name) {
                return Err(self.fault(
                    key,
                    &format!("the key `{name}` is unknown, or given twice"),
                    &fix,
                ));
            }
            seen.push(name);
        }
        Ok(())
    }

    pub fn list(&self, key: &str) -> Result<&[Node], ChartError> {
        let Some(node) = field(&self.root, key) else { return Ok(&[]) };
        node.items().ok_or_else(|| {
            self.fault(node, &format!("`{key}` is no list"), "start each item with `- `")
        })
    }

    pub fn text(&self, node: &Node, key: &str) -> Result<String, ChartError> {
        let text = field(node, key).and_then(Node::text).map(str::trim).filter(|it| !it.is_empty());
        text.map(str::to_owned)
            .ok_or_else(|| self.fault(node, &format!("`{key}` is missing"), "give it as text"))
    }

    /// Its place among `words`, the first of which is the default.
    pub fn choice(&self, node: &Node, key: &str, words: &[&str]) -> Result<usize, ChartError> {
        let Some(node) = field(node, key) else { return Ok(0) };
        let found = words
            .iter()
            .position(|word| node.text().is_some_and(|it| it.eq_ignore_ascii_case(word)));
        found.ok_or_else(|| {
            self.fault(
                node,
                &format!("`{key}` has an unknown value"),
                &format!("give one of `{}`", words.join("`, `")),
            )
        })
    }
}

fn field<'n>(node: &'n Node, name: &str) -> Option<&'n Node> {
    let Value::Map(entries) = &node.value else { return None };
    let is_it = |key: &Node| key.text().is_some_and(|it| it.eq_ignore_ascii_case(name));
    entries.iter().find(|(key, _)| is_it(key)).map(|(_, value)| value)
}

/// What a declared name stands for.
pub(super) enum Named {
    /// In the older chart, perhaps under a name that commits have given it since.
    Old(Vec<Def>),
    /// It is new in the change.
    New,
    /// With why.
    Lost(String),
}

pub(super) fn named(
    name: &str,
    review: &mut Review,
    span: &Span,
    store: &Store,
) -> Result<Named, ChartError> {
    let cause = match (review.old.resolve(name, ""), review.new.resolve(name, "")) {
        (Ok(defs), _) => return Ok(Named::Old(defs)),
        (_, Ok(defs)) => {
            let older = Vec::from_iter(defs.iter().filter_map(|def| review.older(*def)));
            return Ok(if older.is_empty() { Named::New } else { Named::Old(older) });
        }
        (_, Err(Unresolved::Ambiguous(_))) => {
            return Ok(Named::Lost("could be several definitions".to_owned()));
        }
        _ => "has vanished",
    };
    let history = span.site.repo().zip(span.base.as_ref());
    let address =
        history.map(|(repo, commit)| store.follow(&repo, name, commit)).transpose()?.flatten();
    let found = Vec::from_iter(address.iter().flat_map(|it| span.old.all_at(it)));
    Ok(if found.is_empty() { Named::Lost(cause.to_owned()) } else { Named::Old(found) })
}
