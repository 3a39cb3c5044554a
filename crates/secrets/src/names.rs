//! Variables that hold secrets.

use crate::{holds_token, names_a_secret};

const SECRET_ENDINGS: [&str; 12] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "API_KEY",
    "APIKEY",
    "SECRET_KEY",
    "ACCESS_KEY",
    "PRIVATE_KEY",
    "SECRET_KEY_BASE",
    "_PAT",
];

/// Longer values of a `.env` file are taken for secrets whatever their names.
const LONGEST_PLAIN_VALUE: usize = 19;

/// A strict test for environment variables, since a call is stopped on its word.
pub fn is_secret_name(name: &str) -> bool {
    SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending)) && !name.ends_with("PAGE_TOKEN")
}

/// Whether a line of a `.env` file may hold a secret, as against a port or a mode.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let is_plain_url =
        value.contains("://") && !value.contains(['@', '?']) && value.matches('/').count() <= 4;
    !value.is_empty()
        && (names_a_secret(name)
            || holds_token(value)
            || value.contains('@')
            || value.len() > LONGEST_PLAIN_VALUE && !is_plain_url)
}

/// The `NAME=value` lines of a `.env` file, without `export` and quotes.
pub fn parse_variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.trim_start_matches('\u{FEFF}').lines().filter_map(|line| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let name = name.trim();
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        // The padded last line of a key in base64 also has this shape.
        (is_name && !value.starts_with('=') && !name.is_empty())
            .then(|| (name, value.trim().trim_matches(['"', '\''])))
    })
}
