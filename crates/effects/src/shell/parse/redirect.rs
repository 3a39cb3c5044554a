//! Redirections and the bodies of here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Parsed, Parser};
use crate::shell::tree::{Part, Redirect, RedirectKind, Word};

/// Longest first, so that the first match is the whole operator.
const OPERATORS: [&str; 12] =
    ["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", ">>", ">&", ">|", "<", ">"];

/// The lowest descriptor that bash picks for `{name}>file`.
const NAMED_DESCRIPTOR: u32 = 10;

/// A here-document whose body starts at the next line.
pub(super) struct PendingDocument {
    delimiter: String,
    quoted: bool,
    strip_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    /// The redirection that starts here, if one does.
    pub(super) fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        self.skip_blanks();
        let start = self.position;
        let descriptor = if self.eat("{") {
            let name = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if name.is_empty() || !self.eat("}") {
                self.position = start;
            }
            Some(NAMED_DESCRIPTOR)
        } else {
            self.take_while(|byte| byte.is_ascii_digit()).parse().ok()
        };
        let is_process = self.at("<(") || self.at(">(");
        let operator = OPERATORS.into_iter().find(|operator| self.at(operator));
        let Some(operator) =
            operator.filter(|it| !(is_process || descriptor.is_some() && it.starts_with('&')))
        else {
            self.position = start;
            return Ok(None);
        };
        self.position += operator.len();
        self.skip_blanks();
        let word_start = self.position;
        let target = self.required_word()?;
        let kind = match operator {
            "<" => RedirectKind::Input(target),
            "<<<" => RedirectKind::HereString(target),
            "<&" | ">&" => RedirectKind::Duplicate { target, output: operator == ">&" },
            "<<" | "<<-" => {
                let body = Rc::new(OnceCell::new());
                let written = self.source[word_start..self.position].replace("\\\n", "");
                self.documents.push(PendingDocument {
                    delimiter: unquote(&written),
                    quoted: written.contains(['\'', '"', '\\']),
                    strip_tabs: operator == "<<-",
                    body: Rc::clone(&body),
                });
                RedirectKind::HereDocument(body)
            }
            "<>" if descriptor.is_none_or(|number| number == 0) => RedirectKind::Input(target),
            _ => RedirectKind::Output {
                target,
                append: operator.ends_with(">>") || operator == "<>",
                both: operator.starts_with('&'),
            },
        };
        Ok(Some(Redirect { descriptor, kind }))
    }

    pub(super) fn read_documents(&mut self) -> Parsed<()> {
        for document in std::mem::take(&mut self.documents) {
            let text = self.document_text(&document);
            let body = if document.quoted {
                vec![Part::Quoted(text)]
            } else {
                Parser::new(&text, self.depth).document_word()?
            };
            document.body.get_or_init(|| body);
        }
        Ok(())
    }

    fn document_text(&mut self, document: &PendingDocument) -> String {
        let mut text = String::new();
        let mut joined_from = None;
        for raw in self.rest().split_inclusive('\n') {
            let line = if document.strip_tabs { raw.trim_start_matches('\t') } else { raw };
            let closes_substitution = self.open_substitutions > 0
                && line.strip_prefix(&document.delimiter).is_some_and(|it| it.starts_with(')'));
            if closes_substitution {
                self.position += raw.len() - line.len() + document.delimiter.len();
                break;
            }
            self.position += raw.len();
            let line_start = joined_from.take().unwrap_or(text.len());
            let content = line.strip_suffix('\n').unwrap_or(line);
            text.push_str(content);
            let backslashes = content.len() - content.trim_end_matches('\\').len();
            if !document.quoted && backslashes % 2 == 1 {
                text.pop();
                joined_from = Some(line_start);
            } else if text[line_start..] == document.delimiter {
                text.truncate(line_start);
                break;
            } else {
                text.push('\n');
            }
        }
        text
    }
}

/// Removes quotes and expands nothing, as bash does for a delimiter.
fn unquote(written: &str) -> String {
    let mut text = String::new();
    let mut quote = None;
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('$', None) if matches!(characters.peek(), Some('\'' | '"')) => {}
            ('\'' | '"', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            ('\\', None) => text.extend(characters.next()),
            ('\\', Some('"')) if matches!(characters.peek(), Some('"' | '\\' | '$' | '`')) => {
                text.extend(characters.next());
            }
            _ => text.push(character),
        }
    }
    text
}
