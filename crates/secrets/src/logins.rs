//! The secrets in what an HTTP client and server send about who is asking.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;

use crate::names_a_secret;

/// A shorter value, such as `none`, would blot out ordinary text.
const SHORTEST: usize = 8;

/// A part of a path that is this long, and mixes letters and digits, may be a key.
const SHORTEST_IN_PATH: usize = 20;

/// `name` is that of a header, in lower case, or of a field in a query.
pub fn logins_in_field(name: &str, value: &str) -> Vec<String> {
    let is_secret = matches!(name, "sig" | "signature")
        || names_a_secret(&name.to_uppercase().replace('-', "_"));
    let cookies = value.split(';').filter_map(|it| Some(it.split_once('=')?.1));
    let written = match name {
        "cookie" => cookies.collect(),
        "set-cookie" => cookies.take(1).collect(),
        // A scheme such as `Bearer` may come first.
        _ => Vec::from_iter(value.rsplit(' ').next().filter(|_| is_secret)),
    };
    let spellings = |it| [it, &percent_decode_str(it).decode_utf8_lossy()].map(str::to_owned);
    let mut found = Vec::from_iter(written.into_iter().flat_map(spellings));
    found.extend(basic_password(value).filter(|_| is_secret));
    found.retain(|it| it.len() >= SHORTEST);
    found
}

/// With no password, the user's name is the key.
fn basic_password(value: &str) -> Option<String> {
    let login =
        String::from_utf8(BASE64_STANDARD.decode(value.strip_prefix("Basic ")?).ok()?).ok()?;
    let (user, password) = login.split_once(':')?;
    Some(if password.is_empty() { user } else { password }.to_owned())
}

/// `target` is a path with its query.
pub fn logins_in_target(target: &str) -> Vec<String> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let is_key = |part: &&str| {
        part.len() >= SHORTEST_IN_PATH
            && part.contains(|it: char| it.is_ascii_digit())
            && part.contains(|it: char| it.is_ascii_alphabetic())
    };
    let fields = query.split('&').filter_map(|it| it.split_once('='));
    let in_query = fields.flat_map(|(name, value)| logins_in_field(name, value));
    path.split('/').filter(is_key).map(str::to_owned).chain(in_query).collect()
}
