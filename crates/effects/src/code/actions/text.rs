//! Methods of strings, and encodings.

use jackstay_syntax::Language;

use super::patterns;
use crate::code::Sought;
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

/// Changes the known parts of a text and keeps its holes.
fn change(m: &mut Machine, call: &Call, change: impl FnOnce(&str) -> String) -> Value {
    let text = m.text(&call.arg(0));
    m.built(change(&text))
}

pub fn to_text(m: &mut Machine, call: &Call) -> Value {
    match (call.args.first(), call.arg(1).as_text()) {
        (None, _) => Value::text(""),
        (_, Some("base64" | "hex" | "base64url")) => super::derived(m, call),
        (Some(value), _) => Value::Text(m.text(value)),
    }
}

pub fn to_number(m: &mut Machine, call: &Call) -> Value {
    m.text(&call.arg(0))
        .trim()
        .parse()
        .ok()
        .filter(|_| call.args.len() == 1)
        .map_or_else(Value::word, Value::Int)
}

pub fn lower(m: &mut Machine, call: &Call) -> Value {
    change(m, call, str::to_lowercase)
}

pub fn upper(m: &mut Machine, call: &Call) -> Value {
    change(m, call, str::to_uppercase)
}

/// Trims the start, the end or both, as the call's name says.
pub fn trim(m: &mut Machine, call: &Call) -> Value {
    let set = m.given(&call.arg(1));
    let is_trimmed = |it: char| {
        set.as_ref().map_or(it.is_whitespace(), |set| set.len() < 256 && set.contains(it))
    };
    change(m, call, |text| match &*call.name {
        "lstrip" | "ltrim" | "trimStart" => text.trim_start_matches(is_trimmed).to_owned(),
        "rstrip" | "rtrim" | "trimEnd" | "chomp" => text.trim_end_matches(is_trimmed).to_owned(),
        _ => text.trim_matches(is_trimmed).to_owned(),
    })
}

pub fn remove_affix(m: &mut Machine, call: &Call) -> Value {
    let affix = m.text(&call.arg(1));
    change(m, call, |text| {
        let rest = if call.name.ends_with("prefix") {
            text.strip_prefix(&*affix)
        } else {
            text.strip_suffix(&*affix)
        };
        rest.unwrap_or(text).to_owned()
    })
}

pub fn replace(m: &mut Machine, call: &Call) -> Value {
    let (text, old, new) = (m.text(&call.arg(0)), call.arg(1), call.arg(2));
    if let Some((regex, new)) = old.as_handle("<regex>").zip(new.as_text())
        && let Some(result) = m.substituted(&text, Sought::Regex(&regex.text), new, true)
    {
        return result;
    }
    let (Some(old), Some(new)) = (old.known_text().filter(|old| !old.is_empty()), new.as_text())
    else {
        return m.call_unknown(None, call);
    };
    let replaces_one =
        &*call.name == "sub" || (&*call.name == "replace" && m.is(Language::JavaScript));
    let count = call.arg(3).as_int().and_then(|count| usize::try_from(count).ok());
    let count = count.unwrap_or(if replaces_one { 1 } else { usize::MAX });
    if !marks::is_known(&text)
        && let Some(result) = m.substituted(&text, Sought::Text(old), new, count > 1)
    {
        return result;
    }
    if text.matches(old).take(count).count().saturating_mul(new.len())
        > jackstay_model::limits::CODE_BYTES
    {
        return super::derived(m, call);
    }
    m.built(text.replacen(old, new, count))
}

pub fn split(m: &mut Machine, call: &Call) -> Value {
    let text = m.text(&call.arg(0));
    let limit = call.get(2, "maxsplit").as_int().and_then(|limit| usize::try_from(limit).ok());
    let pieces = limit.filter(|_| m.is(Language::Python)).map_or(usize::MAX, |limit| limit + 1);
    match call.get(1, "sep") {
        Value::Null if limit.is_none() => m.pieces(&text, text.split_whitespace()),
        Value::Text(separator) if separator.is_empty() => {
            m.pieces(&text, text.split_inclusive(|_| true))
        }
        Value::Text(separator) if marks::is_known(&separator) && &*call.name == "rsplit" => {
            let from_end: Vec<_> = text.rsplitn(pieces, &*separator).collect();
            m.pieces(&text, from_end.into_iter().rev())
        }
        Value::Text(separator) if marks::is_known(&separator) => {
            m.pieces(&text, text.splitn(pieces, &*separator))
        }
        _ => m.heap.list(vec![Value::text(marks::derived([&*text]))], false),
    }
}

pub fn split_lines(m: &mut Machine, call: &Call) -> Value {
    let text = m.text(&call.arg(0));
    m.pieces(&text, text.lines())
}

/// Splits as a shell does, by spaces outside quotes.
pub fn split_words(m: &mut Machine, call: &Call) -> Value {
    let text = m.text(&call.arg(0));
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\'' | '"', None) => (quote, _) = (Some(character), word.get_or_insert_default()),
            _ if quote == Some(character) => quote = None,
            ('\\', None | Some('"')) => word.get_or_insert_default().extend(characters.next()),
            (_, None) if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    m.pieces(&text, words.iter().map(String::as_str))
}

/// The items of a list with `separator` between them.
pub fn joined(m: &mut Machine, list: &Value, separator: &str) -> String {
    let mut text = String::new();
    let (items, is_exact) = m.items(list);
    for (position, item) in items.iter().enumerate() {
        let item = m.text(item);
        m.spend_on(item.len() + separator.len());
        if m.is_running() {
            text.extend([if position == 0 { "" } else { separator }, &item]);
        }
    }
    // A command is best judged with all the words that it may have, but contents must not pass for known.
    if !is_exact && separator != " " && marks::is_known(&text) {
        text.push(marks::UNKNOWN);
    }
    text
}

/// Joins a list, whether it comes before the separator or after.
pub fn join(m: &mut Machine, call: &Call) -> Value {
    let is_list_first = matches!(call.arg(0), Value::List(_))
        || matches!(m.language, Language::JavaScript | Language::Ruby);
    let (list, separator) = match (is_list_first, m.is(Language::Perl)) {
        (true, _) => (call.arg(0), call.arg(1)),
        (false, true) if !matches!(call.arg(1), Value::List(_)) => {
            (m.heap.list(call.rest(1).to_vec(), true), call.arg(0))
        }
        (false, _) => (call.arg(1), call.arg(0)),
    };
    let default = if m.is(Language::JavaScript) { "," } else { "" };
    let separator = m.given(&separator).unwrap_or(default.into());
    let text = joined(m, &list, &separator);
    m.built(text)
}

pub fn concatenate(m: &mut Machine, call: &Call) -> Value {
    call.args.iter().fold(Value::text(""), |text, part| m.concatenate(&text, part))
}

pub fn slice(m: &mut Machine, call: &Call) -> Value {
    match call.arg(3) {
        Value::Null => m.slice(&call.arg(0), &call.arg(1), &call.arg(2)),
        Value::Int(-1) if call.arg(1).is_null() && call.arg(2).is_null() => reverse(m, call),
        _ => m.slice(&call.arg(0), &Value::unknown(), &Value::Null),
    }
}

pub fn reverse(m: &mut Machine, call: &Call) -> Value {
    if call.arg(0).as_text().is_some() {
        return change(m, call, |text| text.chars().rev().collect());
    }
    let (items, is_exact) = m.items(&call.arg(0));
    m.heap.list(items.into_iter().rev().collect(), is_exact)
}

/// Whether a text starts, or ends, with any of the others.
pub fn has_affix(m: &mut Machine, call: &Call) -> Value {
    let (text, is_start) = (m.text(&call.arg(0)), call.name.contains("start"));
    let mut known = text.split(marks::is_mark);
    let known = if is_start { known.next() } else { known.next_back() }.unwrap_or_default();
    let mut answer = Some(false);
    for affix in m.texts(call.rest(1)) {
        if (is_start && known.starts_with(&*affix)) || (!is_start && known.ends_with(&*affix)) {
            return Value::Bool(true);
        }
        let is_ruled_out =
            marks::is_known(&affix) && (known.len() == text.len() || known.len() >= affix.len());
        answer = answer.filter(|_| is_ruled_out);
    }
    Value::maybe(answer)
}

pub fn contains(m: &mut Machine, call: &Call) -> Value {
    Value::maybe(m.contains(&call.arg(0), &call.arg(1)))
}

pub fn matches_wildcard(m: &mut Machine, call: &Call) -> Value {
    let (text, pattern) = (m.text(&call.arg(0)), m.text(&call.arg(1)));
    Value::maybe(patterns::wildcard(&pattern, &text))
}

pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

pub fn quote(m: &mut Machine, call: &Call) -> Value {
    let words: Vec<_> = m.texts(&call.args).iter().map(|word| quoted(word)).collect();
    m.built(words.join(" "))
}

/// A value as source code or JSON, which is only followed for a plain string.
pub fn literal(m: &mut Machine, call: &Call) -> Value {
    match call.arg(0) {
        Value::Text(text) if marks::is_known(&text) => {
            m.built(serde_json::Value::from(&*text).to_string())
        }
        _ => super::derived(m, call),
    }
}

pub fn from_codes(m: &mut Machine, call: &Call) -> Value {
    let codes = m.texts(&call.args);
    let characters = codes.iter().map(|code| code.parse().ok().and_then(char::from_u32));
    characters.collect::<Option<String>>().map_or_else(|| super::derived(m, call), Value::text)
}

pub fn decode(m: &mut Machine, call: &Call) -> Value {
    let mut text = m.derived_text(&call.args);
    if !text.contains(marks::DECODED) {
        text.insert(0, marks::DECODED);
    }
    Value::text(text)
}

/// Bytes from a text, a list of codes, or a text in the encoding that follows it.
pub fn bytes(m: &mut Machine, call: &Call) -> Value {
    let encoding = m.text(&call.get(1, "encoding")).to_lowercase();
    match call.arg(0) {
        _ if ["base64", "hex", "rot", "zlib", "bz2"].iter().any(|it| encoding.starts_with(it)) => {
            decode(m, call)
        }
        Value::List(_) => from_codes(m, &call.pick([0])),
        _ => to_text(m, &call.pick([0])),
    }
}

pub fn parse_json(m: &mut Machine, call: &Call) -> Value {
    /// Larger documents are data rather than settings.
    const MAX_BYTES: usize = 64 << 10;
    let text = m.contents(&call.arg(0));
    let is_plain = text.len() <= MAX_BYTES && marks::is_known(&text);
    match is_plain.then(|| serde_json::from_str(&text).ok()).flatten() {
        Some(json) => from_json(m, &json),
        None => m.derive(&[Value::Text(text)]),
    }
}

fn from_json(m: &mut Machine, json: &serde_json::Value) -> Value {
    use serde_json::Value as Json;
    m.spend(1);
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => number.as_i64().map_or_else(Value::word, Value::Int),
        Json::String(text) => Value::text(text),
        Json::Array(items) => {
            let items = items.iter().map(|item| from_json(m, item)).collect();
            m.heap.list(items, true)
        }
        Json::Object(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|(key, it)| (key.as_str(), from_json(m, it))).collect();
            m.heap.map(entries)
        }
    }
}
