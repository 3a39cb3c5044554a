//! Wildcard patterns, and the files that they name.

use std::path::{Path, PathBuf};

use gix_glob::wildmatch::Mode;

use super::{Follow, Kind, Machine};
use crate::Consulted;

/// Whether `pattern` matches all of `text`; here `*` crosses `/`.
pub fn matches(pattern: &str, text: &str) -> bool {
    matches_in_mode(pattern, text, Mode::empty())
}

/// Whether `pattern` matches all of `path`; here only `**` crosses `/`.
pub fn matches_path(pattern: &str, path: &str) -> bool {
    matches_in_mode(pattern, path, Mode::NO_MATCH_SLASH_LITERAL)
}

fn matches_in_mode(pattern: &str, text: &str, mode: Mode) -> bool {
    let plain = |pattern: &str| gix_glob::wildmatch(pattern.into(), text.into(), mode);
    let Some((before, operator, choices, after)) = extended_group(pattern) else {
        return plain(pattern);
    };
    let anything = || plain(&format!("{before}*{after}"));
    let a_choice = || choices.split('|').any(|choice| plain(&format!("{before}{choice}{after}")));
    match operator {
        _ if choices.contains('(') || after.contains('(') => plain(&format!("{before}*")),
        '@' => a_choice(),
        '!' => anything() && !a_choice(),
        _ => anything(),
    }
}

/// Splits a pattern around its first `!(a|b)` or the like.
fn extended_group(pattern: &str) -> Option<(&str, char, &str, &str)> {
    let (head, tail) = pattern.split_once('(')?;
    let operator = head.chars().last().filter(|last| "?*+@!".contains(*last))?;
    let (choices, after) = tail.split_once(')')?;
    Some((&head[..head.len() - 1], operator, choices, after))
}

pub fn has_wildcard(pattern: &str) -> bool {
    let (mut characters, mut may_close) = (pattern.chars(), true);
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '*' | '?' | '(' => return true,
            '[' if may_close && characters.as_str().contains(']') => return true,
            '[' => may_close = false,
            _ => {}
        }
    }
    false
}

/// A pattern that matches only `text`.
pub fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '\\' | '*' | '?' | '[' | '(') {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

fn unescape(pattern: &str) -> String {
    let mut characters = pattern.chars();
    let mut next =
        || characters.next().and_then(|it| if it == '\\' { characters.next() } else { Some(it) });
    std::iter::from_fn(&mut next).collect()
}

impl Machine<'_> {
    /// The existing paths that `pattern` matches, relative if it is.
    pub fn glob(&mut self, pattern: &str, with_hidden: bool) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::from(if pattern.starts_with('/') { "/" } else { "" })];
        let mut segments = pattern.split('/').filter(|segment| !segment.is_empty()).peekable();
        while let Some(segment) = segments.next() {
            let mut next = Vec::new();
            for dir in found {
                if segment == "**" {
                    let with_files = segments.peek().is_none();
                    self.descend(dir, with_hidden, with_files, &mut next);
                } else if has_wildcard(segment) {
                    let shows_hidden = with_hidden || segment.starts_with('.');
                    let names = self.children(&dir, shows_hidden);
                    next.extend(names.into_iter().filter(|path| {
                        matches(segment, &path.file_name().unwrap_or_default().to_string_lossy())
                    }));
                } else if self.spend(1) {
                    next.push(dir.join(unescape(segment)));
                }
            }
            found = next;
        }
        found.retain(|path| {
            if pattern.ends_with('/') {
                self.kind_at(path, Follow::Links) == Kind::Dir
            } else {
                self.kind_at(path, Follow::NotLast) != Kind::Missing
            }
        });
        found
    }

    /// The entries of a folder, each joined to `dir` as it was given.
    pub fn children(&mut self, dir: &Path, with_hidden: bool) -> Vec<PathBuf> {
        self.focus.note(Consulted::Names);
        let Some(real) = self.locate(dir, Follow::Links) else { return Vec::new() };
        let names = self.disk.names(&real);
        if !self.spend(1 + names.len()) {
            return Vec::new();
        }
        let shown =
            |name: &std::ffi::OsString| with_hidden || !name.as_encoded_bytes().starts_with(b".");
        names.into_iter().filter(shown).map(|name| dir.join(name)).collect()
    }

    fn descend(&mut self, dir: PathBuf, hidden: bool, with_files: bool, found: &mut Vec<PathBuf>) {
        let mut pending = vec![dir.clone()];
        found.extend((!with_files).then_some(dir));
        while let Some(dir) = pending.pop() {
            for path in self.children(&dir, hidden) {
                let is_dir = self.kind_at(&path, Follow::NotLast) == Kind::Dir;
                if is_dir {
                    pending.push(path.clone());
                }
                if is_dir || with_files {
                    found.push(path);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extended_patterns_choose_and_exclude() {
        assert!(matches("@(a|b).txt", "b.txt"));
        assert!(!matches("@(a|b).txt", "c.txt"));
        assert!(matches("!(keep|*.md)", "src"));
        assert!(!matches("!(keep|*.md)", "README.md"));
    }

    #[test]
    fn escaped_text_matches_only_itself() {
        let name = r"app/(auth)/[id]*\.tsx";
        assert!(!has_wildcard(&escape(name)));
        assert!(matches(&escape(name), name));
        assert_eq!(unescape(&escape(name)), name);
    }
}
