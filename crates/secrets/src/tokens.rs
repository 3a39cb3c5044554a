//! Secrets that are known by their own shape: provider tokens, JWTs and PEM private keys.

use std::ops::Range;

/// A provider's prefix, and the fewest characters that follow it in a real token.
const PREFIXES: &[(&str, usize)] = &[
    ("AGE-SECRET-KEY-1", 40),
    ("AIza", 35),
    ("AKIA", 16),
    ("ASIA", 16),
    ("ATATT", 40),
    ("GOCSPX-", 20),
    ("SG.", 40),
    ("dapi", 32),
    ("dckr_pat_", 20),
    ("doo_v1_", 40),
    ("dop_v1_", 40),
    ("dp.pt.", 30),
    ("dp.st.", 30),
    ("figd_", 30),
    ("gho_", 20),
    ("ghp_", 20),
    ("ghr_", 20),
    ("ghs_", 20),
    ("ghu_", 20),
    ("github_pat_", 20),
    ("gldt-", 20),
    ("glpat-", 20),
    ("glrt-", 20),
    ("glsa_", 30),
    ("gsk_", 30),
    ("hf_", 30),
    ("hvs.", 24),
    ("lin_api_", 30),
    ("npm_", 30),
    ("ntn_", 30),
    ("pplx-", 30),
    ("pul-", 40),
    ("pypi-", 50),
    ("r8_", 30),
    ("rk_live_", 16),
    ("rk_test_", 16),
    ("rubygems_", 40),
    ("sb_secret_", 20),
    ("sbp_", 40),
    ("shpat_", 30),
    ("shpss_", 30),
    ("sk-", 20),
    ("sk_live_", 16),
    ("sk_test_", 16),
    ("sntrys_", 40),
    ("sntryu_", 40),
    ("sq0atp-", 20),
    ("sq0csp-", 30),
    ("tskey-", 20),
    ("whsec_", 24),
    ("xai-", 40),
    ("xapp-", 20),
    ("xoxa-", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("xoxr-", 20),
    ("xoxs-", 20),
    ("ya29.", 20),
];

/// No token is shorter, so most words are passed over by their length alone.
const SHORTEST: usize = 20;

/// Whether `text` holds a provider token, a JWT or a PEM private key that looks real, as opposed
/// to a placeholder from documentation.
pub fn holds_token(text: &str) -> bool {
    find(text).into_iter().any(|span| !is_placeholder(&text[span]))
}

/// The places of all that is shaped like a token, placeholders included.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut spans: Vec<_> = private_keys(text).collect();
    let mut at = 0;
    while at < bytes.len() {
        let length = bytes[at..].iter().take_while(|byte| is_word_byte(**byte)).count();
        if length >= SHORTEST {
            spans.extend(token_in(text, at..at + length));
        }
        at += length + 1;
    }
    spans
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// The token that fills the rest of a word, from its start or from just after a separator.
fn token_in(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let letters = text[word.clone()].trim_end_matches('.');
    let after_separators = letters.match_indices(['_', '-', '.']).map(|(at, _)| at + 1);
    // An escape such as `\n` or `%3D` runs into the word that follows it.
    let after_escape = match text[..word.start].bytes().next_back() {
        Some(b'\\') => 1,
        Some(b'%') => 2,
        _ => 0,
    };
    // The cap keeps a long run of separators linear.
    let mut starts = [0, after_escape].into_iter().chain(after_separators.take(8));
    let start = starts.find(|start| letters.get(*start..).is_some_and(is_token))?;
    Some(word.start + start..word.start + letters.len())
}

fn is_token(word: &str) -> bool {
    if word.len() < SHORTEST {
        return false;
    }
    if word.starts_with("eyJ") {
        return word.split('.').filter(|part| part.len() >= 2).count() >= 3;
    }
    let first = word.as_bytes()[0];
    PREFIXES.iter().filter(|(prefix, _)| prefix.as_bytes()[0] == first).any(|(prefix, least)| {
        word.strip_prefix(prefix).is_some_and(|body| body.len() >= *least && looks_random(body))
    })
}

/// Tells a token's body from a long identifier such as `npm_package_config_server_port_number`.
fn looks_random(body: &str) -> bool {
    body.split(['_', '-', '.']).any(|part| {
        let has = |test: fn(&u8) -> bool| part.as_bytes().iter().any(test);
        part.len() >= 20
            || (part.len() >= 10 && (has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase)))
    })
}

/// Each PEM private key, up to its end line or else to the end of the text.
fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    const BEGIN: &str = "-----BEGIN ";
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[from..];
            // `contains` is vectorised where `find` is not, and most text holds no key.
            let start = from + rest.contains(BEGIN).then(|| rest.find(BEGIN))??;
            from = start + BEGIN.len();
            let label = text[from..].split('-').next().unwrap_or_default();
            if label.len() <= 40 && label.contains("PRIVATE KEY") {
                let footer = format!("-----END {label}-----");
                from = text[from..].find(&footer).map_or(text.len(), |at| from + at + footer.len());
                return Some(start..from);
            }
        }
    })
}

fn is_placeholder(token: &str) -> bool {
    if token.starts_with("-----") {
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
        return !token.split(|c| !is_base64(c)).any(|run| run.len() >= 40);
    }
    // The payload of the sample JWT that most tutorials copy: {"sub":"1234567890"...
    if token.contains("eyJzdWIiOiIxMjM0NTY3ODkw") {
        return true;
    }
    let lower = token.to_ascii_lowercase();
    let marks = ["example", "xxxxx", "your_", "your-", "placeholder", "redacted", "changeme"];
    marks.iter().any(|mark| lower.contains(mark))
        || token.as_bytes().windows(12).any(|run| run.iter().all(|byte| *byte == run[0]))
}
