//! Source text with its comments and layout taken out, without parsing it.

use std::ops::Range;

use jackstay_chart::Dialect;

/// That part of `text`, with spaces in place of `holes`.
pub(super) fn without(
    text: &str,
    whole: Range<u32>,
    holes: impl Iterator<Item = Range<u32>>,
) -> String {
    let mut bytes =
        text.get(whole.start as usize..whole.end as usize).unwrap_or_default().as_bytes().to_vec();
    for hole in holes.filter(|it| it.start >= whole.start) {
        let hole =
            bytes.get_mut((hole.start - whole.start) as usize..(hole.end - whole.start) as usize);
        hole.into_iter().for_each(|it| it.fill(b' '));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn comment_mark(dialect: Dialect) -> &'static str {
    if dialect == Dialect::Python { "#" } else { "//" }
}

/// The quote of the string that goes on past the end of `line`. `open` is that of the one it starts in.
fn open_quote(
    line: &str,
    mut open: Option<&'static str>,
    dialect: Dialect,
) -> Option<&'static str> {
    let (long, short): (&[&'static str], &[&'static str]) = match dialect {
        Dialect::Python => (&["\"\"\"", "'''"], &["\"", "'"]),
        Dialect::Rust => (&["\""], &[]),
        _ => (&["`"], &["\"", "'"]),
    };
    let mut rest = line;
    while let Some(at) = rest.find(['"', '\'', '`', '\\', '#', '/']) {
        rest = &rest[at..];
        let mut quotes = long.iter().chain(short).copied();
        let quote = quotes.find(|it| rest.starts_with(it) && open.is_none_or(|open| open == *it));
        let length = match quote {
            Some(quote) => {
                open = open.xor(Some(quote));
                quote.len()
            }
            None if rest.starts_with('\\') => rest.chars().take(2).map(char::len_utf8).sum(),
            None if open.is_none() && rest.starts_with(comment_mark(dialect)) => break,
            // A character in Rust.
            None if open.is_none() && rest.starts_with("'\"'") => 3,
            None => 1,
        };
        rest = &rest[length..];
    }
    open.filter(|it| long.contains(it))
}

/// The lines that are not wholly a comment, with their places. Only white space that says nothing is
/// trimmed, so a line inside a string stays whole, even if it is blank or looks like a comment.
fn uncommented(
    text: &str,
    dialect: Dialect,
    keeps_docs: bool,
) -> impl Iterator<Item = (usize, &str)> {
    let (mut at, mut is_in_block, mut quote) = (0, false, None);
    text.split_inclusive('\n').filter_map(move |line| {
        let start = at;
        at += line.len();
        let mut line = line.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']);
        let mut code = line;
        if quote.is_none() {
            let bare = line.trim();
            if is_in_block || dialect != Dialect::Python && bare.starts_with("/*") {
                let after = bare.split_once("*/").map(|(_, rest)| rest);
                is_in_block = after.is_none();
                code = after.filter(|it| !it.is_empty())?;
            } else if bare.is_empty()
                || bare.starts_with(comment_mark(dialect)) && !(keeps_docs && is_doc(bare, dialect))
            {
                return None;
            }
            line = if dialect == Dialect::Python { line } else { line.trim_start() };
        }
        quote = open_quote(code, quote, dialect);
        Some((start, if quote.is_some() { line } else { line.trim_end() }))
    })
}

/// A derive may make one into help text.
fn is_doc(line: &str, dialect: Dialect) -> bool {
    dialect == Dialect::Rust && line.starts_with("///")
}

/// All of a Rust file's text that a doctest may be in.
pub(super) fn documentation(text: &str, dialect: Dialect) -> Vec<&str> {
    let is_whole =
        text.lines().any(|line| ["/**", "/*!"].iter().any(|it| line.trim_start().starts_with(it)));
    let lines = text.lines().map(str::trim).filter(|_| dialect == Dialect::Rust);
    lines
        .filter(|it| {
            is_whole || it.starts_with("///") || it.starts_with("//!") || it.contains("doc =")
        })
        .collect()
}

/// Each line that does something, with its place. `text` starts at `start`.
pub(super) fn code_lines(text: &str, start: u32, dialect: Dialect) -> Vec<(u32, String)> {
    let (mut lines, mut is_under_attribute) = (Vec::new(), false);
    for (at, line) in uncommented(text, dialect, false) {
        // A new module brings only new definitions, which are changes of their own.
        let is_plain_module = dialect == Dialect::Rust
            && !is_under_attribute
            && line.ends_with(';')
            && line.split_whitespace().rev().nth(1) == Some("mod")
            && !line.contains('#');
        is_under_attribute = line.trim_start().starts_with("#[") && !line.contains("cfg(test)");
        if !is_plain_module && line != ";" && line != "#[cfg(test)]" {
            lines.push((start + at as u32, line.to_owned()));
        }
    }
    lines
}

/// Only its letters and digits. What else this drops, even from strings, is in the chart's hashes.
pub(super) fn letters(text: &str, dialect: Dialect, keeps_docs: bool) -> String {
    let code = uncommented(text, dialect, keeps_docs).map(|(_, line)| {
        match is_doc(line.trim_start(), dialect) {
            true => line,
            false => line.split(comment_mark(dialect)).next().unwrap_or(line),
        }
    });
    code.flat_map(str::chars).filter(|it| it.is_alphanumeric()).collect()
}

/// A Python file's block that runs only as a script, unless it has an `else`.
pub(super) fn main_block(text: &str) -> Option<Range<u32>> {
    let starts = ["\nif __name__ == \"__main__\":", "\nif __name__ == '__main__':"];
    let start = starts.iter().find_map(|it| text.find(it))? + 1;
    let mut lines = text[start..].split_inclusive('\n');
    let first = lines.next()?.len();
    let inside = lines.take_while(|line| line.starts_with([' ', '\t', '#', '\r', '\n']));
    let end = start + first + inside.map(str::len).sum::<usize>();
    (!text[end..].starts_with("el")).then_some(start as u32..end as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(dialect: Dialect, text: &str, expected: &str) {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let lines = code_lines(&text, 0, dialect).into_iter().map(|(_, line)| line);
            assert_eq!(Vec::from_iter(lines).join("|"), expected);
        }
    }

    #[test]
    fn a_string_has_no_comments_and_no_layout() {
        check(
            Dialect::Python,
            "f(\"\"\"a \n# b\n\n\"\"\") \n# c\n\ng()",
            "f(\"\"\"a |# b||\"\"\")|g()",
        );
        check(
            Dialect::TypeScript,
            "f(`\n  // a\n/*.log\n`);\n// b\n  g();",
            "f(`|  // a|/*.log|`);|g();",
        );
        check(Dialect::Rust, "m!(\"\\\"\n// a\n\");\n// b", "m!(\"\\\"|// a|\");");
    }

    #[test]
    fn a_quote_may_open_no_string() {
        check(Dialect::Python, "f('\"\"\"') # \"\"\"\n# a", "f('\"\"\"') # \"\"\"");
        check(Dialect::TypeScript, "f('`');\n/* `\n` */ g();\n// a", "f('`');|` */ g();");
        check(Dialect::Rust, "m!('\"', '\\\"');\n// a", "m!('\"', '\\\"');");
    }
}
