//! Architecture decision records, as MADR, Nygard's template, log4brains and Riftguard write them.

use std::path::Path;

use jackstay_model::text::shorten;
use jackstay_worktree::read_text;

use crate::decision::{Decision, PERSON, Status, one_line};
use crate::file::{normalised, parts};

/// Some have pictures in them.
const LARGEST_RECORD: u64 = 16 << 20;

/// In bytes. The record itself has the rest.
const LONGEST_TITLE: usize = 250;
const LONGEST_PASSAGE: usize = 600;
const LONGEST_OUTCOME: usize = 4 * LONGEST_PASSAGE;

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
const BECAUSE: &str = " because";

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

/// Fenced examples have headings and fields of their own, so each becomes one indented line.
fn prose(body: &str) -> String {
    let piece = |(at, text): (usize, &str)| match at % 2 {
        0 => plain(text),
        _ => format!("\n\n\t{}\n", Vec::from_iter(text.lines().skip(1)).join("; ")),
    };
    body.split("\n```").enumerate().map(piece).collect()
}

/// The first paragraph below the first heading that `is_it`, with the list or example that it leads up to.
fn section(text: &str, is_it: impl Fn(&str) -> bool) -> Option<String> {
    let is_heading = |line: &str| {
        line.starts_with("##") && is_it(&line.trim_matches(['#', ' ', '\t', ':']).to_lowercase())
    };
    let below = text.lines().skip_while(|it| !is_heading(it)).skip(1);
    let mut passage = String::new();
    for line in below.take_while(|it| !it.starts_with('#')).map(str::trim) {
        if !line.is_empty() {
            passage.extend([" ", line]);
        } else if !passage.is_empty() && !passage.ends_with(':') {
            break;
        }
    }
    Some(one_line(&passage)).filter(|it| !it.is_empty())
}

/// Where the quotation that `text` opens with ends. An apostrophe inside a word does not end it.
fn end_of_quotation(text: &str) -> Option<usize> {
    let (open, close) = QUOTES.into_iter().find(|(open, _)| text.starts_with(*open))?;
    let mut ends = text.match_indices(close).map(|(at, it)| at + it.len());
    ends.find(|end| *end > open.len_utf8() && !text[*end..].starts_with(char::is_alphanumeric))
}

/// At the first "because" that is outside quotes, and follows a comma or a quotation.
fn split_at_because(text: &str) -> (&str, &str) {
    let (mut quoted_until, mut previous) = (0, ' ');
    for (at, character) in text.char_indices() {
        let is_due = previous == ',' && at >= quoted_until || at == quoted_until;
        if let Some(reason) = text[at..].strip_prefix(BECAUSE).filter(|_| is_due) {
            return (&text[..at], reason);
        } else if at >= quoted_until && previous.is_whitespace() {
            let line = text[at..].lines().next().unwrap_or_default();
            quoted_until = end_of_quotation(line).map_or(quoted_until, |it| at + it);
        }
        previous = character;
    }
    (text, "")
}

/// What follows `Chosen option:`, as the option and the reason.
fn chosen(text: &str) -> Option<(String, String)> {
    let rest = text.rsplit_once("\nChosen option:")?.1.split("\n#").next()?.trim_start();
    let rest = shorten(rest, LONGEST_OUTCOME);
    let (option, because) = split_at_because(&rest);
    let mut option = option.lines().next()?.trim().trim_end_matches(['.', ',']);
    if end_of_quotation(option) == Some(option.len()) {
        let mut inside = option.chars();
        (_, _) = (inside.next(), inside.next_back());
        option = inside.as_str();
    }
    let numbered = option.strip_prefix("Option ").and_then(|it| it.split_once(": "));
    let because = because.trim_start().split("\n\n").next().unwrap_or_default();
    Some((numbered.map_or(option, |it| it.1).to_owned(), one_line(because)))
}

pub(super) fn read(path: &Path) -> Result<Decision, String> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["readme", "index", "toc"].contains(&name.trim_start_matches('_'))
        || name.ends_with("template")
    {
        return Err("it is an index or a template".to_owned());
    }
    let whole = normalised(&read_text(path, LARGEST_RECORD).map_err(|error| error.to_string())?);
    let (head, body) = parts(&whole).unwrap_or(("", &whole));
    let text = prose(body);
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
    let (choice, because) =
        chosen(&text).or(outcome.map(|it| (it, String::new()))).ok_or("it has no decision")?;
    let is_telling = |it: &String| !it.is_empty() && !it.contains("see below");
    let reason =
        Some(because).filter(is_telling).or_else(|| section(&text, |it| it.starts_with("context")));
    decision.topic = shorten(title, LONGEST_TITLE).into_owned();
    decision.choice = shorten(&choice, LONGEST_PASSAGE).into_owned();
    decision.reason = shorten(&reason.unwrap_or_default(), LONGEST_PASSAGE).into_owned();
    Ok(decision)
}
