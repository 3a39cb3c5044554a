//! Tests names against wildcards and the simplest regular expressions.
//!
//! A clean-up script picks its files with these, so not knowing the answer would mean assuming that
//! it deletes every file that it sees.

use gix_glob::wildmatch::Mode;

use super::text;
use crate::code::Sought;
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

/// Longer texts are contents rather than names.
const MAX_BYTES: usize = 512;

/// Wildcards that one regular expression may unfold into.
const MAX_WILDCARDS: usize = 32;

/// Whether `text` matches a pattern of `*` and `?`, if that can be told.
pub fn wildcard(pattern: &str, text: &str) -> Option<bool> {
    let is_plain = |it: &str| it.len() <= MAX_BYTES && it.is_ascii();
    let is_simple = is_plain(pattern) && is_plain(text) && !pattern.contains(['[', '{', '\\']);
    is_simple.then(|| gix_glob::wildmatch(pattern.into(), text.into(), Mode::empty()))
}

/// The wildcards that together match what `regex` finds, if it has only literals, anchors, `.`,
/// `.*`, `.+`, and choices between literals.
fn wildcards(regex: &str) -> Option<Vec<String>> {
    let (start, regex) = regex.strip_prefix('^').map_or(("*", regex), |rest| ("", rest));
    let (regex, end) = regex.strip_suffix('$').map_or((regex, "*"), |rest| (rest, ""));
    let mut all = vec![start.to_owned()];
    let mut rest = regex;
    while !rest.is_empty() {
        let (mut choices, after) = match rest.strip_prefix('(') {
            Some(group) => {
                let (group, after) = group.trim_start_matches("?:").split_once(')')?;
                (group.split('|').map(literal).collect::<Option<Vec<_>>>()?, after)
            }
            None => {
                let is_pair =
                    rest.starts_with('\\') || rest.starts_with(".*") || rest.starts_with(".+");
                let (atom, after) = rest.split_at_checked(1 + usize::from(is_pair))?;
                (vec![literal(atom)?], after)
            }
        };
        rest = after.strip_prefix('?').inspect(|_| choices.push(String::new())).unwrap_or(after);
        all = all
            .iter()
            .flat_map(|start| choices.iter().map(move |it| format!("{start}{it}")))
            .collect();
        if all.len() > MAX_WILDCARDS {
            return None;
        }
    }
    Some(all.into_iter().map(|wildcard| wildcard + end).collect())
}

fn literal(regex: &str) -> Option<String> {
    let mut wildcard = String::new();
    let mut characters = regex.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => wildcard.push(characters.next().filter(|it| "./-_+$()".contains(*it))?),
            '.' => wildcard.push_str(match characters.next_if(|it| "*+".contains(*it)) {
                Some('*') => "*",
                Some(_) => "?*",
                None => "?",
            }),
            _ if "^$*+?()[]{}|".contains(character) => return None,
            _ => wildcard.push(character),
        }
    }
    Some(wildcard)
}

pub fn regex(m: &mut Machine, call: &Call) -> Value {
    let flags = m.given(&call.get(1, "flags")).unwrap_or_default();
    let is_plain = flags.chars().all(|flag| "gu".contains(flag));
    let source = if is_plain { m.text(&call.arg(0)) } else { marks::UNKNOWN.to_string().into() };
    Value::handle("<regex>", &source, Value::Null)
}

/// Whether the regular expression that comes first finds something in the text that follows.
pub fn search(m: &mut Machine, call: &Call) -> Value {
    let source = match call.arg(0).as_handle("<regex>") {
        Some(regex) => regex.text.clone(),
        None => m.text(&call.arg(0)),
    };
    let (start, end) = match &*call.name {
        "match" if m.is(jackstay_syntax::Language::Python) => ("^", ""),
        "fullmatch" => ("^", "$"),
        _ => ("", ""),
    };
    let source = match (start, end) {
        ("", _) => source.to_string(),
        (_, "") => format!("{start}{}", source.trim_start_matches('^')),
        _ => format!("{start}{}{end}", source.trim_start_matches('^').trim_end_matches('$')),
    };
    let text = m.text(&call.arg(1));
    let is_simple = call.args.len() == 2
        && call.named.is_empty()
        && source.len() <= MAX_BYTES
        && !text.contains('\n');
    let answers = is_simple.then(|| wildcards(&source)).flatten().and_then(|wildcards| {
        m.spend(wildcards.len());
        wildcards.iter().map(|it| wildcard(it, &text)).collect::<Option<Vec<_>>>()
    });
    match answers.map(|answers| answers.contains(&true)) {
        Some(true) => Value::Bool(true),
        Some(false) => Value::Null,
        None => m.derive(&[call.arg(1)]),
    }
}

/// Python's `re.sub`, whose result is only worked out where the text of files is followed.
pub fn substitute(m: &mut Machine, call: &Call) -> Value {
    let (pattern, new, text) = (call.arg(0), call.get(1, "repl"), call.get(2, "string"));
    let source = pattern.as_handle("<regex>").map(|it| &*it.text).or(pattern.as_text());
    let (Some(source), Some(new), Some(text)) = (source, new.as_text(), text.as_text()) else {
        return m.call_unknown(None, call);
    };
    // Flags are constants that we do not know, and these two are the usual ones.
    let source = format!("{}{source}", if call.by_name("flags").is_some() { "(?ms)" } else { "" });
    let is_global = call.get(3, "count").as_int() != Some(1);
    let result = m.substituted(text, Sought::Regex(&source), new, is_global);
    result.unwrap_or_else(|| m.call_unknown(None, call))
}

/// The names in a list that match a wildcard.
pub fn filter_names(m: &mut Machine, call: &Call) -> Value {
    m.collect(&call.arg(0), &mut |m, name| {
        let answer = text::matches_wildcard(m, &Call::with([name.clone(), call.arg(1)]));
        (answer != Value::Bool(false)).then_some(name)
    })
}
