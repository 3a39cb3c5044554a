//! A decision's Markdown file.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use jackstay_model::text::quoted;
use jackstay_rules::policy::yaml::{self, Node};

use crate::decision::{Clash, Decision, PERSON, Status};

/// From a worktree's top.
pub const FOLDER: &str = ".jackstay/decisions";

const LARGEST_FILE: u64 = 256 << 10;

const SLUG_CHARACTERS: usize = 40;

/// A change of status rewrites these, and leaves all other lines as they are.
const STATUS_KEYS: [&str; 4] = ["status", "against", "replaces", "revision"];

pub(crate) fn name_for(decision: &Decision) -> String {
    let words = decision.topic.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    let slug = String::from_iter(
        Vec::from_iter(words).join("-").to_lowercase().chars().take(SLUG_CHARACTERS),
    );
    format!("{slug}-{}.md", decision.id).replace("--", "-").trim_start_matches('-').to_owned()
}

fn list<'a>(key: &str, items: impl Iterator<Item = &'a String>) -> String {
    let items = Vec::from_iter(items.map(|it| quoted(it)));
    if items.is_empty() { String::new() } else { format!("{key}: [{}]\n", items.join(", ")) }
}

fn status_lines(it: &Decision) -> String {
    let against = list("against", it.against.iter().map(|it| &it.with));
    let replaces = list("replaces", it.replaces.iter());
    format!("status: {}\n{against}{replaces}revision: {}\n", it.status.name(), it.revision)
}

pub(crate) fn text_of(it: &Decision) -> String {
    let fields = [
        ("id", Some(&it.id)),
        ("topic", Some(&it.topic)),
        ("choice", Some(&it.choice)),
        ("author", Some(&it.author)),
        ("date", Some(&it.date)),
        ("checkpoint", it.checkpoint.as_ref()),
        ("rule", it.rule.as_ref()),
    ];
    let fields =
        fields.into_iter().filter_map(|(key, text)| Some(format!("{key}: {}\n", quoted(text?))));
    let (fields, governs) = (String::from_iter(fields), list("governs", it.governs.iter()));
    let Decision { topic, choice, reason, .. } = it;
    format!(
        "---\nversion: 1\n{fields}{governs}{}---\n\n# {topic}: {choice}\n\n{reason}\n",
        status_lines(it)
    )
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    jackstay_worktree::read_text(path, LARGEST_FILE)
}

/// However an editor or git has saved it.
pub(crate) fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{FEFF}').trim().replace("\r\n", "\n") + "\n"
}

/// Its front matter, and the rest.
pub(crate) fn parts(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.split_once('\n').filter(|(first, _)| first.trim_end() == "---")?;
    let head: usize =
        rest.split_inclusive('\n').take_while(|it| it.trim_end() != "---").map(str::len).sum();
    let (head, rest) = text[first.len() + 1..].split_at(head);
    Some((head, rest.split_once('\n')?.1))
}

pub(crate) fn with_status(text: &str, decision: &Decision) -> Option<String> {
    let (clean, mut is_dropped) = (normalised(text), false);
    let (head, body) = parts(&clean)?;
    let kept = head.split_inclusive('\n').filter(|line| {
        if !line.starts_with([' ', '-']) {
            is_dropped = STATUS_KEYS.iter().any(|key| {
                line.split(':').next().is_some_and(|it| it.trim().eq_ignore_ascii_case(key))
            });
        }
        !is_dropped
    });
    let new = format!("---\n{}{}---\n{body}", String::from_iter(kept), status_lines(decision));
    Some(if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new })
}

/// `text` is [`normalised`]. The id is empty if it has none. An error has the line and what is wrong.
pub(crate) fn parse(text: &str) -> Result<Decision, (usize, String)> {
    let lacks = |what: &str| (1, format!("it lacks {what}"));
    let (head, body) =
        parts(text).ok_or_else(|| lacks("front matter between two lines of `---`"))?;
    let root = yaml::parse(head).and_then(|root| root.refuse_later().map(|()| root));
    let root = root.map_err(|it| (it.line + 1, format!("{}; {}", it.message, it.fix)))?;
    let field = |key: &str| {
        let yaml::Value::Map(all) = &root.value else { return None };
        all.iter()
            .find(|(name, _)| name.text().is_some_and(|it| it.eq_ignore_ascii_case(key)))
            .map(|it| &it.1)
    };
    let text = |key| field(key).and_then(Node::text).map(str::to_owned);
    let texts = |key| {
        Vec::from_iter(
            field(key)
                .and_then(Node::items)
                .into_iter()
                .flatten()
                .filter_map(Node::text)
                .map(str::to_owned),
        )
    };
    let wrong = |key, fix: &str| {
        (field(key).map_or(1, |it| it.line + 1), format!("this `{key}` is not known; {fix}"))
    };
    if text("version").is_some_and(|it| it != "1") {
        return Err(wrong("version", "write `version: 1`"));
    }
    if texts("governs").iter().any(|it| it.split('/').any(|it| it == "..")) {
        return Err(wrong("governs", "write it from the worktree's top, with no `..`"));
    }
    let status = text("status").map_or(Some(Status::Active), |it| Status::named(&it));
    let body = body.trim_start();
    let reason =
        if body.starts_with("# ") { body.split_once('\n').map_or("", |it| it.1) } else { body };
    Ok(Decision {
        id: text("id").unwrap_or_default().to_lowercase(),
        topic: text("topic").ok_or_else(|| lacks("`topic:`"))?,
        choice: text("choice").ok_or_else(|| lacks("`choice:`"))?,
        reason: reason.to_owned(),
        status: status
            .ok_or_else(|| wrong("status", "write active, held, rejected or superseded"))?,
        author: text("author").unwrap_or(PERSON.to_owned()),
        date: text("date").unwrap_or_default(),
        checkpoint: text("checkpoint"),
        governs: texts("governs"),
        rule: text("rule"),
        against: texts("against")
            .into_iter()
            .map(|with| Clash { with, ..Clash::default() })
            .collect(),
        replaces: texts("replaces"),
        revision: text("revision").and_then(|it| it.parse().ok()).unwrap_or_default(),
    })
}

/// In one step, so that a kill leaves it whole.
pub(crate) fn write(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let write = || {
        fs::create_dir_all(folder)?;
        let mut new = tempfile::Builder::new()
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        new.write_all(text.as_bytes())?;
        new.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| io::Error::new(error.kind(), format!("`{}`: {error}", path.display())))
}
