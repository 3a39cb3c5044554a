//! Architecture decision records, as MADR, Nygard's template, log4brains and Riftguard write them.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_model::text::shorten;
use serde::Serialize;

use crate::book::Book;
use crate::decision::{Decision, PERSON, Status, id_from, one_line};
use crate::error::{Result, unusable};
use crate::file::{normalised, parts};

const DEEPEST: usize = 4;

/// In bytes. The record itself has the rest.
const LONGEST_TITLE: usize = 250;
const LONGEST_PASSAGE: usize = 600;

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub added: Vec<Decision>,
    /// How many had been imported before.
    pub known: usize,
    /// The files that are no records, each with why.
    pub skipped: Vec<(PathBuf, String)>,
}

fn markdown_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut paths =
        Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
    paths.sort();
    let own = |path: PathBuf| match path.is_dir() {
        true if depth < DEEPEST && !path.is_symlink() => markdown_below(&path, depth + 1),
        _ => Vec::from_iter(Some(path).filter(|it| {
            it.is_file() && it.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"))
        })),
    };
    paths.into_iter().flat_map(own).collect()
}

/// Without comments, emphasis, and the targets of links.
fn plain(text: &str) -> String {
    let drop_between = |text: &str, start: &str, end: &str| {
        let mut pieces = text.split(start);
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |all, piece| all + piece.split_once(end).map_or(piece, |it| it.1))
    };
    drop_between(&drop_between(text, "<!--", "-->"), "](", ")")
        .replace(['[', '`'], "")
        .replace("**", "")
}

/// From a line such as `status: accepted` or `- Status: accepted`.
fn field<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let pairs =
        text.lines().filter_map(|it| it.trim_start_matches(['-', '*', ' ']).split_once(':'));
    let value = pairs.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1;
    Some(value.trim()).filter(|it| !it.is_empty())
}

/// The first paragraph below the first heading that `is_it`.
fn section(text: &str, is_it: impl Fn(&str) -> bool) -> Option<String> {
    let is_heading = |line: &str| {
        line.starts_with("##") && is_it(&line.trim_matches(['#', ' ', ':']).to_lowercase())
    };
    let lines =
        text.lines().skip_while(|it| !is_heading(it)).skip(1).skip_while(|it| it.trim().is_empty());
    let lines =
        Vec::from_iter(lines.take_while(|it| !it.trim().is_empty() && !it.starts_with('#')));
    Some(one_line(&lines.join(" "))).filter(|it| !it.is_empty())
}

/// What follows `Chosen option:`, as the option and the reason.
fn chosen(text: &str) -> Option<(&str, String)> {
    let rest = text.rsplit_once("\nChosen option:")?.1.split("\n#").next()?.trim_start();
    let (option, because) = rest.split_once(", because").unwrap_or((rest, ""));
    let option = option
        .lines()
        .next()?
        .trim()
        .trim_end_matches(['.', ','])
        .trim_matches(['"', '\'', '“', '”']);
    let numbered = option.strip_prefix("Option ").and_then(|it| it.split_once(": "));
    let because = because.trim_start().split("\n\n").next().unwrap_or_default();
    Some((numbered.map_or(option, |it| it.1), one_line(because)))
}

fn read(path: &Path) -> Result<Decision, String> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["readme", "index", "toc"].contains(&name.trim_start_matches('_'))
        || name.ends_with("template")
    {
        return Err("it is an index or a template".to_owned());
    }
    let whole = normalised(&fs::read_to_string(path).map_err(|error| error.to_string())?);
    let (head, body) = parts(&whole).unwrap_or(("", &whole));
    // Examples in fenced blocks have headings and fields of their own.
    let text = plain(&String::from_iter(body.split("\n```").step_by(2)));
    let opening = text.split("\n## ").next().unwrap_or_default();
    let property = |key| {
        field(head, key)
            .or_else(|| field(opening, key))
            .map(|it| it.trim_matches(['"', '\'']).to_owned())
    };
    let status = property("status").or_else(|| section(&text, |it| it == "status"));
    let mut decision = Decision {
        status: status.and_then(|it| Status::named(&it)).unwrap_or_default(),
        date: property("date").unwrap_or_default().replacen(' ', "T", 1),
        author: field(head, "agent").filter(|it| *it != "human").unwrap_or(PERSON).to_owned(),
        ..Decision::default()
    };
    if let Some((topic, choice)) = field(head, "topic").zip(field(head, "choice")) {
        let reason = body.trim_start().split_once('\n').map_or("", |it| it.1);
        return Ok(Decision {
            topic: topic.to_owned(),
            choice: choice.to_owned(),
            reason: reason.to_owned(),
            ..decision
        });
    }
    let title = text
        .lines()
        .find_map(|it| it.strip_prefix("# "))
        .or(field(head, "title"))
        .ok_or("it has no title")?;
    let unnumbered = title.trim_start_matches("ADR").trim_start_matches([' ', '-', '#']);
    let after = unnumbered.trim_start_matches(|it: char| it.is_ascii_digit());
    let is_numbered = after.len() < unnumbered.len() && after.starts_with(['.', ':', ' ']);
    let title =
        if is_numbered { after.trim_start_matches(['.', ':', ' ', '-', '–']) } else { title };
    let outcome = section(&text, |it| ["decision", "decision outcome", "outcome"].contains(&it));
    let (choice, because) = chosen(&text)
        .map(|(it, why)| (it.to_owned(), why))
        .or(outcome.map(|it| (it, String::new())))
        .ok_or("it has no decision")?;
    let is_telling = |it: &String| !it.is_empty() && !it.contains("see below");
    let reason =
        Some(because).filter(is_telling).or_else(|| section(&text, |it| it.starts_with("context")));
    decision.topic = shorten(title, LONGEST_TITLE).into_owned();
    decision.choice = shorten(&choice, LONGEST_PASSAGE).into_owned();
    let file = path.file_name().unwrap_or_default().display();
    decision.reason =
        format!("{}\n\nFrom {file}.", shorten(&reason.unwrap_or_default(), LONGEST_PASSAGE));
    Ok(decision)
}

impl Book<'_> {
    /// The records stay as they are, and are not judged.
    pub fn import(&mut self, folder: &Path) -> Result<Imported> {
        let files =
            if folder.is_file() { vec![folder.to_owned()] } else { markdown_below(folder, 0) };
        if files.is_empty() {
            return Err(unusable(
                format!("`{}` holds no Markdown files", folder.display()),
                "name a folder of records, such as `docs/adr` or `.riftguard/decisions`",
            ));
        }
        let (mut done, mut found) = (Imported::default(), Vec::new());
        for path in files {
            let identified = read(&path)
                .map(|it| Decision { id: id_from(&[&it.topic, &it.choice, &it.date]), ..it });
            match identified
                .and_then(|it| it.cleaned(&mut self.redactor()).map_err(|error| error.to_string()))
            {
                Ok(decision) => found.push(decision),
                Err(why) => done.skipped.push((path, why)),
            }
        }
        let worktree = self.site.project();
        self.change(|ledger| {
            let mut known =
                rustc_hash::FxHashSet::from_iter(ledger.decisions().map(|it| it.id.clone()));
            for decision in found {
                if known.insert(decision.id.clone()) {
                    ledger.add(decision.clone(), worktree)?;
                    done.added.push(decision);
                } else {
                    done.known += 1;
                }
            }
            Ok(done)
        })
    }
}
