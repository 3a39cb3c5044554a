//! The regular expressions of grep, sed and ripgrep, as far as one engine can stand for them all.

use regex_lite::{Regex, RegexBuilder};

/// Larger patterns are not compiled, which counts as "may match".
const LARGEST_PROGRAM: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Fixed,
    Basic,
    Extended,
}

/// None if we cannot tell what the pattern matches.
pub fn compile(pattern: &str, dialect: Dialect, ignore_case: bool) -> Option<Regex> {
    let source = match dialect {
        _ if !crate::marks::is_known(pattern) => return None,
        Dialect::Fixed => regex_lite::escape(pattern),
        Dialect::Basic => from_basic(pattern),
        Dialect::Extended => pattern.to_owned(),
    };
    RegexBuilder::new(&source)
        .case_insensitive(ignore_case)
        .size_limit(LARGEST_PROGRAM)
        .build()
        .ok()
}

/// In a basic expression these are operators only after a backslash.
fn from_basic(pattern: &str) -> String {
    let is_swapped = |character| "(){}|+?".contains(character);
    let mut extended = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some(next) if is_swapped(next) => extended.push(next),
                next => extended.extend(['\\', next.unwrap_or('\\')]),
            },
            _ if is_swapped(character) => extended.extend(['\\', character]),
            _ => extended.push(character),
        }
    }
    extended
}
