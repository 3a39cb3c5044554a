//! Runs the part of sed's language that edits are written in: addresses, blocks, `s a i c d p`.

use jackstay_model::limits;
use regex_lite::Regex;

use super::substitution::{Substitution, delimited, plain};
use crate::machine::Machine;
use crate::marks;
use crate::programs::regex::{Dialect, compile};

pub struct Script {
    commands: Vec<Command>,
    /// All of the script was understood.
    is_exact: bool,
}

struct Command {
    from: Option<Address>,
    to: Option<Address>,
    is_negated: bool,
    verb: Verb,
}

enum Address {
    Line(usize),
    Last,
    Matching(String, Option<Regex>),
}

enum Verb {
    Substitute(Substitution),
    Append(String),
    Insert(String),
    Change(String),
    Delete,
    Print,
    /// The position of the first command after the block.
    Block(usize),
}

impl Script {
    pub fn parse(mut text: &str, dialect: Dialect) -> Self {
        let mut script = Self { commands: Vec::new(), is_exact: true };
        let mut open_blocks: Vec<usize> = Vec::new();
        loop {
            text = text.trim_start_matches([' ', '\t', '\n', ';']);
            if text.is_empty() {
                script.is_exact &= open_blocks.is_empty();
                return script;
            } else if let Some(rest) = text.strip_prefix('}') {
                if let Some(start) = open_blocks.pop() {
                    script.commands[start].verb = Verb::Block(script.commands.len());
                }
                text = rest;
            } else if let Some(command) = script.command(&mut text, dialect) {
                if matches!(command.verb, Verb::Block(_)) {
                    open_blocks.push(script.commands.len());
                }
                script.commands.push(command);
            } else {
                script.is_exact = false;
                text = text.split_once([';', '\n']).map_or("", |it| it.1);
            }
        }
    }

    fn command(&mut self, text: &mut &str, dialect: Dialect) -> Option<Command> {
        let from = self.address(text, dialect);
        let to = if skip(text, ',') { self.address(text, dialect) } else { None };
        let is_negated = skip(text, '!');
        let verb = match take(text)? {
            's' => {
                let delimiter = take(text)?;
                let (pattern, rest) = delimited(text, delimiter)?;
                let (replacement, rest) = delimited(rest, delimiter)?;
                let flags;
                (flags, *text) = rest.split_at(rest.find([';', '\n', '}']).unwrap_or(rest.len()));
                self.is_exact &= !pattern.is_empty() && flags.chars().all(|it| "giI ".contains(it));
                Verb::Substitute(Substitution::like_sed(&pattern, &replacement, flags, dialect))
            }
            'a' => Verb::Append(lines_to_add(text)),
            'i' => Verb::Insert(lines_to_add(text)),
            'c' => Verb::Change(lines_to_add(text)),
            'd' => Verb::Delete,
            'p' => Verb::Print,
            '{' => Verb::Block(usize::MAX),
            _ => return None,
        };
        Some(Command { from, to, is_negated, verb })
    }

    fn address(&mut self, text: &mut &str, dialect: Dialect) -> Option<Address> {
        if skip(text, '$') {
            return Some(Address::Last);
        }
        if let Some((pattern, rest)) = text.strip_prefix('/').and_then(|it| delimited(it, '/')) {
            *text = rest;
            let regex = compile(&pattern, dialect, false);
            self.is_exact &= regex.is_some();
            return Some(Address::Matching(pattern, regex));
        }
        let is_in_number =
            |it: char| it.is_ascii_digit() || "+~".contains(it) || marks::is_mark(it);
        let number;
        (number, *text) = text.split_at(text.find(|it| !is_in_number(it)).unwrap_or(text.len()));
        let line = number.parse().ok().filter(|line| *line > 0 && !number.starts_with('+'));
        self.is_exact &= number.is_empty() || line.is_some();
        line.map(Address::Line)
    }

    /// What each command takes away and adds, as far as the script alone says.
    pub fn edits(&self) -> impl Iterator<Item = (String, String)> {
        self.commands.iter().filter_map(|command| match (&command.verb, &command.from) {
            (Verb::Substitute(substitution), _) => Some(substitution.sides()),
            (Verb::Change(new), Some(Address::Matching(old, _))) => Some((plain(old), new.clone())),
            (Verb::Append(new) | Verb::Insert(new) | Verb::Change(new), _) => {
                Some((String::new(), new.clone()))
            }
            _ => None,
        })
    }

    /// None if the script or the text is not known well enough.
    pub fn run(
        &self,
        machine: &mut Machine,
        text: &str,
        is_quiet: bool,
        is_whole: bool,
    ) -> Option<String> {
        if !self.is_exact || !marks::is_known(text) {
            return None;
        }
        let lines: Vec<&str> = if is_whole { vec![text] } else { text.lines().collect() };
        let (mut output, mut in_range) = (String::new(), vec![false; self.commands.len()]);
        for (index, line) in lines.iter().enumerate() {
            let (mut line, mut appended, mut shows) =
                ((*line).to_owned(), String::new(), !is_quiet);
            let mut next = 0;
            while let Some(command) = self.commands.get(next) {
                if !machine.spend_on(&line) || output.len() > 2 * limits::CODE_BYTES {
                    return None;
                }
                let is_chosen = command.chooses(&line, index + 1, lines.len(), &mut in_range[next]);
                let range_goes_on = in_range[next];
                next += 1;
                match &command.verb {
                    Verb::Block(end) if !is_chosen => next = *end,
                    Verb::Block(_) => {}
                    _ if !is_chosen => {}
                    Verb::Substitute(substitution) => line = substitution.apply(machine, &line)?,
                    Verb::Append(new) => appended += new,
                    Verb::Insert(new) => output += new,
                    Verb::Print => output.extend([&line, "\n"]),
                    Verb::Change(new) if !range_goes_on => {
                        output += new;
                        (shows, next) = (false, usize::MAX);
                    }
                    Verb::Change(_) | Verb::Delete => (shows, next) = (false, usize::MAX),
                }
            }
            if shows {
                output.extend([&line, "\n"]);
            }
            output += &appended;
        }
        Some(output)
    }
}

impl Command {
    fn chooses(&self, line: &str, number: usize, last: usize, in_range: &mut bool) -> bool {
        let fits = |address: &Address| match address {
            Address::Line(wanted) => number == *wanted,
            Address::Last => number == last,
            Address::Matching(_, regex) => regex.as_ref().is_some_and(|it| it.is_match(line)),
        };
        let is_chosen = *in_range || self.from.as_ref().is_none_or(fits);
        *in_range = is_chosen
            && match &self.to {
                None => false,
                Some(Address::Line(end)) => number < *end,
                Some(end @ Address::Matching(..)) => !*in_range || !fits(end),
                Some(Address::Last) => number < last,
            };
        is_chosen != self.is_negated
    }
}

fn take(text: &mut &str) -> Option<char> {
    let first = text.chars().next()?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

/// Passes over spaces, and over `wanted` if it comes next.
fn skip(text: &mut &str, wanted: char) -> bool {
    *text = text.trim_start_matches(' ');
    text.strip_prefix(wanted).map(|rest| *text = rest.trim_start_matches(' ')).is_some()
}

/// The text of `a`, `i` or `c`, on the same line or after a backslash on the next.
fn lines_to_add(text: &mut &str) -> String {
    *text = text.trim_start_matches(' ');
    *text = text.strip_prefix("\\\n").or(text.strip_prefix('\\')).unwrap_or(text);
    let mut lines = String::new();
    while let Some(character) = take(text).filter(|it| *it != '\n') {
        lines.extend(match character {
            '\\' => take(text).map(|next| match next {
                'n' => '\n',
                't' => '\t',
                _ => next,
            }),
            _ => Some(character),
        });
    }
    lines + "\n"
}
