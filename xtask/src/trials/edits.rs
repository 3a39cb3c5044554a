//! The ways in which a definition is broken. Each gives its file's new text, or nothing where it does not apply.

use std::ops::Range;

use jackstay_chart::facts::{Definition, Kind};
use jackstay_chart::{Chart, Def, Dialect};

type Edit = fn(&Chart, Def, &str) -> Option<String>;

pub(super) const EDITS: [(&str, Edit); 10] = [
    ("add a required parameter", add_parameter),
    ("remove a parameter", remove_parameter),
    ("rename a parameter", rename_parameter),
    ("make a parameter required", require_parameter),
    ("change a parameter's type", retype_parameter),
    ("make it async", make_async),
    ("rename it", rename),
    ("remove it", remove),
    ("make it private", hide),
    ("add a required member", add_member),
];

fn splice(text: &str, range: Range<usize>, new: &str) -> Option<String> {
    Some([text.get(..range.start)?, new, text.get(range.end..)?].concat())
}

fn header(it: &Definition) -> Range<usize> {
    it.start as usize..it.name_at as usize
}

/// The span of each parameter but a receiver, and where the list closes.
fn parameters(chart: &Chart, def: Def, text: &str) -> Option<(Vec<Range<usize>>, usize)> {
    let it =
        chart.definition(def).filter(|it| matches!(it.kind(), Kind::Function | Kind::Method))?;
    let (mut depth, mut start, mut spans) = (0, None, Vec::new());
    for (at, letter) in text.char_indices().skip_while(|(at, _)| *at < it.name_at as usize) {
        let is_arrow = letter == '>' && text[..at].ends_with(['-', '=']);
        depth +=
            i32::from("([{<".contains(letter)) - i32::from(")]}>".contains(letter) && !is_arrow);
        match (letter, depth, start) {
            ('(', 1, None) => start = Some(at + 1),
            (',', 1, Some(from)) | (')', 0, Some(from)) => {
                let word = text[from..at].trim();
                let is_receiver = ["self", "cls"].iter().any(|it| word.ends_with(it))
                    || word.starts_with("this:");
                spans.extend((!word.is_empty() && !is_receiver).then_some(from..at));
                start = Some(at + 1);
                if letter == ')' {
                    return Some((spans, at));
                }
            }
            _ => {}
        }
    }
    None
}

fn is_optional(parameter: &str) -> bool {
    let name = parameter.split(':').next().unwrap_or_default();
    name.contains(['=', '*', '?']) || name.contains("...") || parameter.contains(" = ")
}

fn add_parameter(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let (spans, end) = parameters(chart, def, text)?;
    let new = match chart.dialect(def.file) {
        Dialect::Rust => "extra: u8",
        Dialect::Python => "extra: bytes",
        _ => "extra: symbol",
    };
    let is_rust = chart.dialect(def.file) == Dialect::Rust;
    match spans.iter().find(|it| !is_rust && is_optional(&text[(*it).clone()])) {
        Some(first) => splice(text, first.start..first.start, &format!("{new},")),
        None if text[..end].trim_end().ends_with(['(', ',']) => splice(text, end..end, new),
        None => splice(text, end..end, &format!(", {new}")),
    }
}

fn remove_parameter(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let (mut spans, end) = parameters(chart, def, text)?;
    let start = spans.pop()?.start;
    splice(text, start..end, &"\n".repeat(text[start..end].matches('\n').count()))
}

fn rename_parameter(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let last = parameters(chart, def, text)
        .filter(|_| chart.dialect(def.file) == Dialect::Python)?
        .0
        .pop()?;
    let at = last.start + text[last].find(char::is_alphabetic)?;
    splice(text, at..at, "new_")
}

fn require_parameter(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let (spans, _) =
        parameters(chart, def, text).filter(|_| chart.dialect(def.file) != Dialect::Rust)?;
    let first = spans.into_iter().find(|it| is_optional(&text[it.clone()]))?;
    let own = &text[first.clone()];
    let new = if own.split(':').next()?.ends_with('?') {
        own.replacen("?:", ":", 1)
    } else {
        own.split_once(" = ").or(own.split_once('='))?.0.to_owned()
    };
    splice(text, first, &new)
}

fn retype_parameter(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let first = parameters(chart, def, text)?
        .0
        .into_iter()
        .next()
        .filter(|it| !is_optional(&text[it.clone()]))?;
    let new = match chart.dialect(def.file) {
        Dialect::Rust => "std::net::Ipv6Addr",
        Dialect::Python => "memoryview",
        _ => "symbol",
    };
    splice(text, first.start + text[first.clone()].find(':')? + 1..first.end, new)
}

fn make_async(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let it = chart
        .definition(def)
        .filter(|it| matches!(it.kind(), Kind::Function | Kind::Method) && it.body_at < it.end)?;
    let before = Some(text[header(it)].trim_end())
        .filter(|it| !it.ends_with("get") && !it.contains("async "))?;
    let keyword = ["fn", "def", "function"].into_iter().find(|word| before.ends_with(word));
    let at =
        keyword.map_or(it.name_at as usize, |word| it.start as usize + before.len() - word.len());
    // The declared result would otherwise be the only error.
    let (_, end) = parameters(chart, def, text)?;
    let is_script = chart.dialect(def.file).family() == Dialect::TypeScript.family();
    let text =
        if is_script { splice(text, end + 1..it.body_at as usize, " ")? } else { text.to_owned() };
    splice(&text, at..at, "async ")
}

fn rename(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let it = chart.definition(def).filter(|it| it.kind() != Kind::Impl)?;
    let name = Some(chart.facts(def.file).text(it.name))
        .filter(|it| !it.starts_with("__") && *it != "constructor")?;
    let end = it.name_at as usize + name.len();
    splice(text, end..end, "2").filter(|_| text.get(it.name_at as usize..end) == Some(name))
}

fn remove(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let it = chart.definition(def).filter(|it| it.kind() != Kind::Impl)?;
    let end = it.end as usize + usize::from(text[it.end as usize..].starts_with(','));
    splice(text, it.start as usize..end, "")
}

fn hide(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let own = header(chart.definition(def)?);
    let line = own.start + text[own.clone()].rfind('\n').map_or(0, |at| at + 1);
    let line = line + text[line..].find(|it: char| !it.is_whitespace())?;
    let word = ["export ", "pub(crate) ", "pub(super) ", "pub "]
        .into_iter()
        .find(|it| text[line..].starts_with(it))?;
    splice(text, line..line + word.len(), "")
}

fn add_member(chart: &Chart, def: Def, text: &str) -> Option<String> {
    let it = chart.definition(def).filter(|it| text[it.body_at as usize..].starts_with('{'))?;
    let member = match (it.kind(), chart.dialect(def.file)) {
        (Kind::Trait, Dialect::Rust) => "fn extra(&self);",
        (Kind::Trait, _) => "extra(): void;",
        (Kind::Type, Dialect::Rust) if text[header(it)].ends_with("struct ") => "pub extra: u8,",
        _ => return None,
    };
    splice(text, it.body_at as usize + 1..it.body_at as usize + 1, member)
}
