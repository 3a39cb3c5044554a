//! `test`, `[` and `[[`, decided only where the answer cannot change before the call runs.

use super::compound::{is_settled_value, pattern_outcome};
use super::tree::{Word, bare};
use crate::machine::{self, Follow, Kind, Machine};
use crate::marks;

/// A longer test is left undecided.
const MOST_WORDS: usize = 64;

impl Machine<'_> {
    pub(super) fn extended_test(&mut self, words: &[Word]) -> Option<bool> {
        let mut expanded = Vec::new();
        for (position, word) in words.iter().enumerate() {
            let operator = position.checked_sub(1).and_then(|before| bare(&words[before]));
            let is_pattern = matches!(operator, Some("=" | "==" | "!="));
            expanded.push(if is_pattern {
                self.expand_pattern(word)
            } else {
                self.expand_text(word)
            });
        }
        self.decide(&expanded, ["||", "&&"])
    }

    pub(super) fn plain_test(&mut self, arguments: &[String]) -> Option<bool> {
        let mut words = arguments.to_vec();
        for position in 1..words.len() {
            if matches!(words[position - 1].as_str(), "=" | "==" | "!=") {
                words[position] = machine::escape(&words[position]);
            }
        }
        self.decide(&words, ["-o", "-a"])
    }

    fn decide(&mut self, words: &[String], [or, and]: [&str; 2]) -> Option<bool> {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        if words.contains(&"(") || words.len() > MOST_WORDS {
            return None;
        }
        let mut any = Vec::new();
        for alternative in words.split(|word| *word == or) {
            let all: Vec<_> =
                alternative.split(|word| *word == and).map(|it| self.primary(it)).collect();
            any.push(combine(&all, false));
        }
        combine(&any, true)
    }

    fn primary(&mut self, words: &[&str]) -> Option<bool> {
        match *words {
            ["!", ref rest @ ..] if !rest.is_empty() => self.primary(rest).map(|holds| !holds),
            [] | ["-z"] => Some(!words.is_empty()),
            [text] | ["-n", text] => is_filled(text),
            ["-z", text] => is_filled(text).map(|filled| !filled),
            [text, "=" | "==", pattern] => pattern_outcome(pattern, text),
            [text, "!=", pattern] => pattern_outcome(pattern, text).map(|matches| !matches),
            [operator @ ("-e" | "-f" | "-d"), path] => self.file_test(operator, path),
            [left, operator, right] => {
                let order = left.trim().parse::<i64>().ok()?.cmp(&right.trim().parse().ok()?);
                match operator {
                    "-eq" => Some(order.is_eq()),
                    "-ne" => Some(order.is_ne()),
                    "-lt" => Some(order.is_lt()),
                    "-le" => Some(order.is_le()),
                    "-gt" => Some(order.is_gt()),
                    "-ge" => Some(order.is_ge()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// A missing file decides nothing: something that we cannot see may make it.
    fn file_test(&mut self, operator: &str, path: &str) -> Option<bool> {
        let kind = self.kind_at(path, Follow::Links);
        let is_real = self.locate(path, Follow::Links).is_some_and(|it| !self.disk.is_changed(&it));
        (is_settled_value(path) && is_real && matches!(kind, Kind::File | Kind::Dir))
            .then(|| operator == "-e" || (operator == "-d") == (kind == Kind::Dir))
    }
}

fn is_filled(text: &str) -> Option<bool> {
    let has_known_part = text.contains(|character| !marks::is_mark(character));
    (text.is_empty() || has_known_part && !text.contains('\n')).then_some(has_known_part)
}

/// `or` if `decisive` is true, `and` if it is false, over outcomes that may be unknown.
fn combine(outcomes: &[Option<bool>], decisive: bool) -> Option<bool> {
    if outcomes.contains(&Some(decisive)) {
        Some(decisive)
    } else {
        (!outcomes.contains(&None)).then_some(!decisive)
    }
}
