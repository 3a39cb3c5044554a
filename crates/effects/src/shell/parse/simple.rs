//! Simple commands and assignments.

use std::rc::Rc;

use super::{Parsed, Parser};
use crate::shell::tree::{Assigned, Assignment, CommandKind, Part, Redirect, Word, bare, is_name};

/// Builtins whose arguments are parsed as assignments.
const DECLARERS: [&str; 5] = ["declare", "export", "local", "readonly", "typeset"];

impl Parser<'_> {
    pub(super) fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<CommandKind> {
        if self.at_list_end() {
            return Err(self.unexpected());
        }
        let mut assignments = Vec::new();
        let mut words: Vec<Word> = Vec::new();
        loop {
            let program = words.first().and_then(|word| bare(word));
            let declares = program.is_some_and(|program| DECLARERS.contains(&program));
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if (words.is_empty() || declares)
                && let Some(assignment) = self.assignment()?
            {
                if declares {
                    words.push(vec![Part::Declaration(Rc::new(assignment))]);
                } else {
                    assignments.push(assignment);
                }
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else {
                break;
            }
        }
        let only_words = assignments.is_empty() && redirects.is_empty();
        match words.as_slice() {
            [] if only_words => Err(self.unexpected()),
            [name] if only_words && self.eat("(") => {
                self.expect(")")?;
                self.function(bare(name).unwrap_or_default().to_owned())
            }
            _ => Ok(CommandKind::Simple { assignments, words }),
        }
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let start = self.position;
        let name = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let index = if is_name(name) && self.at_assigned_index() { self.index()? } else { None };
        let append = self.eat("+=");
        if !is_name(name) || !(append || self.eat("=")) {
            if index.is_some() {
                return Err(self.expected("="));
            }
            self.position = start;
            return Ok(None);
        }
        let value = if self.eat("(") {
            let mut items = Vec::new();
            self.skip_lines()?;
            while let Some(item) = self.word()? {
                items.push(item);
                self.skip_lines()?;
            }
            self.expect(")")?;
            Assigned::Array(items)
        } else {
            Assigned::Word(self.adjacent_word()?)
        };
        Ok(Some(Assignment { name: name.to_owned(), index, append, value }))
    }

    /// Looks ahead for `[...]=` without parsing, so that nothing is ever parsed twice.
    fn at_assigned_index(&self) -> bool {
        const LONGEST_INDEX: usize = 512;
        let mut open = 0_usize;
        let rest = self.rest().as_bytes();
        for (offset, byte) in rest.iter().enumerate().take(LONGEST_INDEX) {
            match byte {
                b'[' => open += 1,
                _ if open == 0 => return false,
                b']' if open == 1 => {
                    let after = &rest[offset + 1..];
                    return after.starts_with(b"=") || after.starts_with(b"+=");
                }
                b']' => open -= 1,
                _ => {}
            }
        }
        false
    }
}
