//! Make's references and functions.

use super::Makefile;
use crate::machine::{Machine, base_name};
use crate::marks;
use crate::programs::listing::dir_name;

impl Makefile {
    pub(super) fn expand(&mut self, machine: &mut Machine, mut text: &str) -> String {
        let mut out = String::new();
        while let Some((before, after)) = text.split_once('$') {
            out += before;
            let (inside, rest) = match after.chars().next() {
                Some('(' | '{') => match find_outside_references(&after[1..], &[')', '}']) {
                    Some(end) => (&after[1..=end], &after[end + 2..]),
                    None => return out,
                },
                first => after.split_at(first.map_or(0, char::len_utf8)),
            };
            text = rest;
            let mut value = String::new();
            machine.nested(|machine| value = self.reference(machine, inside));
            if !machine.spend_on(&value) {
                return String::new();
            }
            out += &value;
        }
        out + text
    }

    fn reference(&mut self, machine: &mut Machine, inside: &str) -> String {
        match find_outside_references(inside, &[' ', ':']).map(|position| inside.split_at(position))
        {
            _ if inside == "$" => "$".to_owned(),
            Some((function, arguments)) if arguments.starts_with(' ') => {
                self.function(machine, function, arguments.trim_start())
            }
            Some((name, substitution)) => {
                let (from, to) = substitution[1..].split_once('=').unwrap_or_default();
                let wildcard = if from.contains('%') { "" } else { "%" };
                self.function(
                    machine,
                    "patsubst",
                    &format!("{wildcard}{from},{wildcard}{to},$({name})"),
                )
            }
            None => {
                let name = self.expand(machine, inside);
                // Taking it out meanwhile ends a variable that refers to itself.
                let Some(written) = self.variables.remove(&name) else {
                    return built_in(machine, &name);
                };
                let value = self.expand(machine, &written);
                self.variables.insert(name, written);
                value
            }
        }
    }

    fn function(&mut self, machine: &mut Machine, name: &str, written: &str) -> String {
        let written_arguments =
            if name == "shell" { vec![written] } else { split_arguments(written) };
        if let ("foreach", [variable, items, body]) = (name, written_arguments.as_slice()) {
            let items = self.expand(machine, items);
            let each = items.split_whitespace().map(|item| {
                self.variables.insert(variable.trim().to_owned(), item.to_owned());
                self.expand(machine, body)
            });
            return each.collect::<Vec<_>>().join(" ");
        }
        let arguments: Vec<String> =
            written_arguments.iter().map(|it| self.expand(machine, it)).collect();
        let argument = |position: usize| arguments.get(position).map_or("", String::as_str);
        let last = argument(arguments.len().saturating_sub(1));
        if !machine
            .spend_on_bytes(last.len() * (1 + argument(0).len() + argument(1).len().min(256)) / 16)
        {
            return String::new();
        }
        let each = |change: &dyn Fn(&str) -> Option<String>| {
            last.split_whitespace().filter_map(change).collect::<Vec<_>>().join(" ")
        };
        let is_picked = |word: &str| {
            argument(0).split_whitespace().any(|it| it == word || stem(it, word).is_some())
        };
        match name {
            "shell" => machine
                .capture(|machine| machine.run_shell_unheeded(last))
                .text(machine)
                .trim()
                .replace('\n', " "),
            "wildcard" => {
                let paths =
                    last.split_whitespace().flat_map(|pattern| machine.glob(pattern, false));
                paths.map(|path| marks::of_path(&path)).collect::<Vec<_>>().join(" ")
            }
            "call" => {
                for (position, value) in arguments.iter().enumerate() {
                    self.variables.insert(position.to_string(), value.clone());
                }
                self.reference(machine, argument(0).trim())
            }
            "patsubst" => each(&|word| {
                Some(
                    stem(argument(0), word)
                        .map_or(word.to_owned(), |it| argument(1).replacen('%', it, 1)),
                )
            }),
            "subst" if !argument(0).is_empty() => last.replace(argument(0), argument(1)),
            "addprefix" => each(&|word| Some(format!("{}{word}", argument(0)))),
            "addsuffix" => each(&|word| Some(format!("{word}{}", argument(0)))),
            "filter" | "filter-out" => {
                each(&|word| (is_picked(word) == (name == "filter")).then(|| word.to_owned()))
            }
            "dir" => each(&|word| Some(format!("{}/", dir_name(word)))),
            "notdir" => each(&|word| Some(base_name(word).to_owned())),
            "basename" => {
                each(&|word| Some(word.rsplit_once('.').map_or(word, |it| it.0).to_owned()))
            }
            "abspath" | "realpath" => each(&|word| Some(machine.absolute(word))),
            "strip" | "sort" => last.trim().to_owned(),
            "firstword" => last.split_whitespace().next().unwrap_or_default().to_owned(),
            "lastword" => last.split_whitespace().last().unwrap_or_default().to_owned(),
            "if" => argument(if argument(0).trim().is_empty() { 2 } else { 1 }).to_owned(),
            "or" => arguments.iter().find(|it| !it.trim().is_empty()).cloned().unwrap_or_default(),
            "info" | "warning" | "error" | "eval" => String::new(),
            _ => marks::derived(arguments.iter().map(String::as_str)),
        }
    }
}

fn built_in(machine: &Machine, name: &str) -> String {
    match name {
        "MAKE" => "make".to_owned(),
        "RM" => "rm -f".to_owned(),
        "CC" | "CXX" => "cc".to_owned(),
        "CURDIR" => machine.cwd(),
        "MAKEFILE_LIST" => "Makefile".to_owned(),
        _ => machine.variable(name).unwrap_or_default(),
    }
}

/// What `%` stands for, if `pattern` has one and matches `word`.
pub fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    let (start, end) = pattern.trim().split_once('%')?;
    word.strip_prefix(start)?.strip_suffix(end)
}

/// The first of `wanted` that is not inside brackets.
pub fn find_outside_references(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    text.char_indices().find_map(|(position, character)| {
        match character {
            _ if depth == 0 && wanted.contains(&character) => return Some(position),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        None
    })
}

pub fn split_arguments(mut text: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    while let Some(comma) = find_outside_references(text, &[',']) {
        arguments.push(&text[..comma]);
        text = &text[comma + 1..];
    }
    arguments.push(text);
    arguments
}
