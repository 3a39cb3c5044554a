//! Secrets that are known by what stands before them: a name, an option, a header or a URL's user.

use std::ops::Range;

use crate::{code, labels, tables};

/// A name is taken for a secret's if it ends with one of these, whatever its case and separators.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "pass",
    "pwd",
    "secret",
    "secrets",
    "token",
    "credential",
    "credentials",
    "auth",
    "authorization",
    "cookie",
    "apikey",
    "accesskey",
    "accountkey",
    "secretkey",
    "privatekey",
    "keybase",
    "keydata",
    "dsn",
    "salt",
];

/// For each letter, as bits, those that come before it at the end of an ending. This rules out most names.
const LAST_LETTERS: [u32; 32] = {
    let (mut table, mut at) = ([0; 32], 0);
    while at < SECRET_ENDINGS.len() {
        if let [.., before, last] = SECRET_ENDINGS[at].as_bytes() {
            table[(*last & 31) as usize] |= 1 << (*before & 31);
        }
        at += 1;
    }
    table
};

/// Short options that take a password, with the programs for which they do.
const PASSWORD_OPTIONS: &[(&str, &[&str])] = &[
    ("-p", &["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore"]),
    ("-a", &["redis-cli", "valkey-cli"]),
    ("-P", &["sqlcmd", "bcp", "zip", "unzip", "mosquitto_pub", "mosquitto_sub"]),
    ("-w", &["ldapsearch", "ldapadd", "ldapmodify", "add-generic-password"]),
    ("-k", &["openssl"]),
    ("-b", &["secret"]),
    ("--body", &["secret"]),
];

/// Programs whose `-p` is a password only with the value attached.
const ATTACHED_PASSWORD: &[&str] = &["mysql", "mariadb", "7z"];

/// Names that a value follows after a mere space, without being options.
const SPACED_NAMES: &[&str] = &["password", "requirepass", "identified by"];

pub(crate) const SCHEMES: [&str; 4] = ["Bearer ", "Basic ", "Token ", "token "];

/// The ends of hosts' names, each with the start of the paths whose rest is a secret.
const WEBHOOKS: &[(&str, &[&str])] = &[
    ("hooks.slack.com", &["services/", "workflows/", "triggers/"]),
    ("discord.com", &["api/webhooks/", "api/v9/webhooks/", "api/v10/webhooks/"]),
    ("discordapp.com", &["api/webhooks/"]),
    (".office.com", &["webhook/", "webhookb2/"]),
];

/// How far from an option its program's name or its login is looked for. The cap keeps the scan linear.
const COMMAND_REACH: usize = 300;

/// The places of the values in `text` that their context marks as secret.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut spans = Vec::new();
    let (mut at, mut table_end) = (0, 0);
    while at < bytes.len() {
        let end = at + bytes[at..].iter().take_while(|byte| is_name_byte(**byte)).count();
        if end == at {
            at += 1;
            continue;
        }
        if at >= table_end && tables::may_name_column(text, at..end) {
            table_end = tables::read(text, at, &mut spans);
        }
        // Nothing marks a secret after a word that is followed by anything else.
        let leads_on = bytes[at] == b'-'
            || matches!(
                bytes.get(end),
                Some(b' ' | b'\t' | b'=' | b':' | b'>' | b'"' | b'\'' | b'\\' | b']')
            );
        let after = || secret_after(text, at..end).or_else(|| labels::secret_after(text, at..end));
        let found = leads_on.then(after).flatten();
        at = found.as_ref().map_or(end + 1, |span| span.end.max(end));
        spans.extend(found.filter(|span| !is_reference(&text[span.clone()])));
    }
    spans
}

/// A loose test: redacting too much costs little.
pub fn names_a_secret(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let ends_with = |ending: &str| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        ending.bytes().rev().all(|wanted| letters.next().map(|b| b | 0x20) == Some(wanted))
    };
    let mut tail = name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte & 31);
    let (last, before) = (tail.next().unwrap_or_default(), tail.next().unwrap_or_default());
    let may_end_so = LAST_LETTERS[usize::from(last)] >> before & 1 == 1;
    let is_variable = || !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let has_part = |parts: &[&str]| name.split('_').any(|part| parts.contains(&part));
    name.len() >= 3
        && !matches!(name, "PWD" | "OLDPWD" | "bypass")
        && (may_end_so && SECRET_ENDINGS.iter().any(|ending| ends_with(ending))
            || (ends_with("key") && name.len() > 4 && name.contains(['_', '-']))
            || (is_variable() && has_part(&["SECRET", "PASSWORD", "TOKEN", "KEY", "PAT", "PW"])))
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn secret_after(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    if rest.starts_with("://") {
        return url_password(text, word.end + 3).or_else(|| webhook(text, word.end + 3));
    }
    // The signature of a Teams workflow's URL, or of a shared Azure one.
    if name == "sig" && rest.starts_with('=') && text[..word.start].ends_with(['?', '&']) {
        return url_part(text, word.end + 1);
    }
    if let Some(value) = assigned_value(text, word.end).filter(|_| names_a_secret(name)) {
        let operator = text[word.end..value].trim_start_matches(['\\', '"', '\'', ']']);
        return code::secret_in(text, operator, value)
            .or_else(|| Some(named_value(text, &word, value)));
    }
    // As Go declares it.
    if let Some(value) = rest.strip_prefix(" string = ").filter(|_| names_a_secret(name)) {
        return code::secret_in(text, " = ", text.len() - value.len());
    }
    if name.starts_with('-') {
        return option_value(text, word);
    }
    if !rest.starts_with(' ') {
        return None;
    }
    let value = word.end + 1;
    if name.eq_ignore_ascii_case("bearer") {
        // In `"Bearer " + token`, the quote ends a string.
        let is_code = rest.starts_with(" \" ") || rest.starts_with(" ' ");
        return (!is_code).then(|| value_at(text, value)).filter(|span| span.len() >= 8);
    }
    let before = &text.as_bytes()[..word.end];
    let last = before[word.end - 1] | 0x20;
    let mut spaced_names = SPACED_NAMES.iter().filter(|it| it.as_bytes().ends_with(&[last]));
    let is_spaced_name = spaced_names.any(|spaced| {
        let start = before.len().saturating_sub(spaced.len());
        before[start..].eq_ignore_ascii_case(spaced.as_bytes())
    });
    // SQL quotes its passwords; `.netrc` and `config set` have other words that give them away.
    let is_secret = (is_spaced_name
        && (rest.starts_with(" '") || has_word(text, &word, &["login"])))
        || (text[..word.start].ends_with("set ") && names_a_secret(name))
        || name == "_authToken";
    is_secret.then(|| value_at(text, value))
}

/// Where the value starts, if `=`, `:`, `:=` or `=>` follows a name that may be quoted.
pub(crate) fn assigned_value(text: &str, name_end: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let skip = |from: usize, is_in: fn(&&u8) -> bool| {
        from + bytes[from..].iter().take(32).take_while(is_in).count()
    };
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
    let operator = skip(skip(name_end, |it| matches!(it, b'\\' | b'"' | b'\'' | b']')), is_blank);
    let length = match bytes[operator..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => 2,
        [b'=' | b':', ..] => 1,
        _ => return None,
    };
    Some(skip(operator + length, is_blank))
}

fn named_value(text: &str, name: &Range<usize>, start: usize) -> Range<usize> {
    let rest = &text[start..];
    let is_header = text[name.end..].starts_with(':') && !rest.starts_with(['"', '\'', '\\']);
    if !is_header {
        return value_at(text, start);
    }
    if rest.starts_with(['|', '>']) {
        return yaml_block(text, name.start, start);
    }
    // A header or a YAML value may hold spaces, so it runs to the end of its line or string.
    let scheme = SCHEMES.iter().find(|s| rest.starts_with(**s));
    let end = rest.find(['\n', '\r', '"', '\'']).unwrap_or(rest.len());
    start + scheme.map_or(0, |scheme| scheme.len())..start + end
}

/// The lines after `start` that are indented more deeply than the name at `name_start`.
fn yaml_block(text: &str, name_start: usize, start: usize) -> Range<usize> {
    let depth = text[..name_start].bytes().rev().take_while(|byte| *byte == b' ').count();
    let mut lines = text[start..].split('\n');
    let first = lines.next().map_or(0, str::len);
    let deeper = lines.take_while(|line| line.len() - line.trim_start().len() > depth);
    start..start + first + deeper.map(|line| line.len() + 1).sum::<usize>()
}

/// The word at `start`, or the inside of the string there.
pub(crate) fn value_at(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    let Some(quote) = ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) else {
        let end = rest.find(|c: char| c.is_whitespace() || "\"'`".contains(c));
        return start..start + rest[..end.unwrap_or(rest.len())].trim_end_matches(';').len();
    };
    let inside = &rest[quote.len()..];
    let close = inside.match_indices(quote).find(|(at, _)| !inside[..*at].ends_with('\\'));
    let end = close.map_or_else(|| inside.find('\n').unwrap_or(inside.len()), |(at, _)| at);
    start + quote.len()..start + quote.len() + end
}

fn option_value(text: &str, option: Range<usize>) -> Option<Range<usize>> {
    let name = &text[option.clone()];
    let is_spaced = text[option.end..].starts_with([' ', '=']);
    let next = |text: &str| {
        let rest = text[option.end + 1..].trim_start_matches(' ');
        let is_value = !rest.starts_with(['-', '<', '|', '&', '>']);
        is_value.then(|| value_at(text, text.len() - rest.len()))
    };
    let attached = |text: &str| value_at(text, option.start + 2);

    if is_spaced
        && (names_a_secret(name) || matches!(name, "-passin" | "-passout" | "--secret-string"))
    {
        return next(text);
    }
    if is_spaced && name == "--value" && has_word(text, &option, &["put-parameter"]) {
        return next(text);
    }
    let takes_login = matches!(name, "--user" | "--proxy-user")
        || (!name.starts_with("--") && (name.ends_with(['u', 'U']) || name.starts_with("-u")));
    if takes_login && has_word(text, &option, &["curl", "wget", "http"]) {
        let is_attached = name.starts_with("-u") && (name.len() > 2 || !is_spaced);
        let near = &text[..text.floor_char_boundary(option.end + COMMAND_REACH)];
        let login = if is_attached { attached(near) } else { is_spaced.then(|| next(near))?? };
        let colon = login.start + text[login.clone()].find(':')?;
        // With no password, the user's name is the key.
        return Some(if colon + 1 == login.end {
            login.start..colon
        } else {
            colon + 1..login.end
        });
    }
    if name.starts_with("-p") && has_word(text, &option, ATTACHED_PASSWORD) {
        return Some(attached(text));
    }
    let (short, programs) = PASSWORD_OPTIONS.iter().find(|(short, _)| name.starts_with(short))?;
    if !has_word(text, &option, programs) {
        None
    } else if name == *short && is_spaced {
        next(text)
    } else {
        Some(value_at(text, option.start + short.len()))
    }
}

/// Whether a word of the same command, before `place`, starts with one of `words`.
fn has_word(text: &str, place: &Range<usize>, words: &[&str]) -> bool {
    let reach = text.ceil_char_boundary(place.start.saturating_sub(COMMAND_REACH));
    let command = text[reach..place.start].rsplit([';', '|', '&']).next().unwrap_or_default();
    command
        .split([' ', '\t', '\n', '/', '(', '"', '\''])
        .any(|word| words.iter().any(|known| word.starts_with(known)))
}

/// The password in the `user:password@host` that starts at `start`.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let end = rest.find(|c: char| c.is_whitespace() || "/\"'".contains(c)).unwrap_or(rest.len());
    // A quoted command may have been cut short before the `@`.
    let is_cut = rest[end..].starts_with(" ...") && rest[..end].contains(':');
    let login = &rest[..rest[..end].rfind('@').or(is_cut.then_some(end))?];
    match login.find(':') {
        Some(colon) => Some(start + colon + 1..start + login.len()),
        // A long user name with no password is a token.
        None => (login.len() >= 20).then_some(start..start + login.len()),
    }
}

/// The secret part of the webhook's URL whose host starts at `start`.
fn webhook(text: &str, start: usize) -> Option<Range<usize>> {
    let length =
        text[start..].find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '-')?;
    let (host, path) = (&text[start..start + length], text[start + length..].strip_prefix('/')?);
    let (_, routes) = WEBHOOKS.iter().find(|(known, _)| host.ends_with(known))?;
    let rest = routes.iter().find_map(|route| path.strip_prefix(route))?;
    url_part(text, text.len() - rest.len())
}

/// The path or the parameter at `start`, if it is long enough to be a secret.
fn url_part(text: &str, start: usize) -> Option<Range<usize>> {
    let is_part = |byte: &u8| is_name_byte(*byte) || b"/@%+".contains(byte);
    let length = text[start..].bytes().take_while(is_part).count();
    (length >= 20).then_some(start..start + length)
}

/// Whether a value only points at a secret, or is too plain to be one.
fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let name = name.trim_start_matches('{').trim_end_matches('}');
        name.starts_with("(cat") || name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_')
    });
    is_variable || matches!(value, "" | "true" | "false" | "null" | "None" | "{" | "[")
}
