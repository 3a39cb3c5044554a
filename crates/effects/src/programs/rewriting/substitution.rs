//! One replacement by regular expression, as sed, Perl and the libraries of other languages write it.

use jackstay_model::limits;
use regex_lite::Regex;

use crate::machine::Machine;
use crate::marks;
use crate::programs::regex::{Dialect, compile};

/// Matching costs this many times as much as copying.
const MATCHING_COST: usize = 4;

pub struct Substitution {
    pattern: String,
    regex: Option<Regex>,
    parts: Vec<Part>,
    is_global: bool,
}

enum Part {
    Character(char),
    Group(usize),
}

impl Substitution {
    /// `&` is the match, and `\1` a group.
    pub fn like_sed(pattern: &str, replacement: &str, flags: &str, dialect: Dialect) -> Self {
        Self {
            pattern: pattern.to_owned(),
            regex: compile(pattern, dialect, flags.contains(['i', 'I'])),
            parts: parts(replacement, true),
            is_global: flags.contains('g'),
        }
    }

    /// `$&` is the match, and `$1`, `${1}` or `\1` a group.
    pub fn like_perl(pattern: &str, replacement: &str, is_global: bool) -> Self {
        let replacement = replacement.replace("$&", "$0").replace("\\g<0>", "$0");
        let regex = compile(pattern, Dialect::Extended, false);
        Self { pattern: pattern.to_owned(), regex, parts: parts(&replacement, false), is_global }
    }

    /// None if we cannot run the expression, or the result is too long.
    pub fn apply(&self, machine: &mut Machine, text: &str) -> Option<String> {
        let regex =
            self.regex.as_ref().filter(|_| machine.spend_on_bytes(text.len() * MATCHING_COST))?;
        let (mut result, mut end) = (String::new(), 0);
        for groups in regex.captures_iter(text).take(if self.is_global { usize::MAX } else { 1 }) {
            let whole = groups.get(0)?;
            result += &text[end..whole.start()];
            self.expand(&mut result, |number| groups.get(number).map_or("", |it| it.as_str()));
            end = whole.end();
            if result.len() > 2 * limits::CODE_BYTES {
                return None;
            }
        }
        Some(result + &text[end..])
    }

    /// The real result where the text is known, and otherwise the text with a mark for the edit.
    pub fn apply_or_mark(&self, machine: &mut Machine, text: String, is_whole: bool) -> String {
        let result = match () {
            () if !marks::is_known(&text) => None,
            () if is_whole => self.apply(machine, &text),
            () if self.pattern.contains("\\n") => {
                text.split_inclusive('\n').map(|line| self.apply(machine, line)).collect()
            }
            () => text.lines().map(|line| Some(self.apply(machine, line)? + "\n")).collect(),
        };
        result.unwrap_or_else(|| text + &self.mark(machine))
    }

    pub fn mark(&self, machine: &mut Machine) -> String {
        let (old, new) = self.sides();
        machine.unplaced(&old, &new)
    }

    /// The pattern and the replacement as text.
    pub fn sides(&self) -> (String, String) {
        let (old, mut new) = (plain(&self.pattern), String::new());
        let hole = marks::derived([]);
        self.expand(&mut new, |number| if number == 0 { &old } else { &hole });
        (old, new)
    }

    fn expand<'t>(&self, result: &mut String, group: impl Fn(usize) -> &'t str) {
        for part in &self.parts {
            match part {
                Part::Character(character) => result.push(*character),
                Part::Group(number) => *result += group(*number),
            }
        }
    }
}

fn parts(replacement: &str, is_sed: bool) -> Vec<Part> {
    let mut characters = replacement.chars().peekable();
    let group = |digit: char| Part::Group(digit as usize - '0' as usize);
    let mut parts = Vec::new();
    while let Some(character) = characters.next() {
        parts.push(match character {
            '&' if is_sed => Part::Group(0),
            '$' if !is_sed => {
                let mut ahead = characters.clone();
                let is_braced = ahead.next_if_eq(&'{').is_some();
                match ahead.next_if(char::is_ascii_digit) {
                    Some(digit) => {
                        ahead.next_if(|it| is_braced && *it == '}');
                        characters = ahead;
                        group(digit)
                    }
                    None => Part::Character('$'),
                }
            }
            '\\' => match characters.next() {
                Some(digit @ '0'..='9') => group(digit),
                Some('n') => Part::Character('\n'),
                Some('t') => Part::Character('\t'),
                other => Part::Character(other.unwrap_or('\\')),
            },
            _ => Part::Character(character),
        });
    }
    parts
}

/// A pattern as the text that it most likely matches.
pub fn plain(pattern: &str) -> String {
    pattern.replace("\\s+", " ").replace("\\s*", " ").replace("\\b", "").replace('\\', "")
}

/// The text up to the first `delimiter` that is not escaped, and what follows that.
pub fn delimited(text: &str, delimiter: char) -> Option<(String, &str)> {
    let (mut inside, mut characters) = (String::new(), text.chars());
    loop {
        match characters.next()? {
            character if character == delimiter => return Some((inside, characters.as_str())),
            '\\' => match characters.next()? {
                next if next == delimiter => inside.push(next),
                next => inside.extend(['\\', next]),
            },
            character => inside.push(character),
        }
    }
}
