//! From words as written to the arguments that a program gets.

use super::braces::{expand_braces, has_braces};
use super::tree::{CommandKind, List, Part, Redirect, RedirectKind, Word, is_name};
use crate::machine::{self, Machine};
use crate::marks;

/// A piece of an expanded word.
pub(super) enum Piece {
    Quoted(String),
    /// Unquoted in the source: wildcards are live.
    Bare(String),
    /// The result of an unquoted expansion: it is also split into fields.
    Expanded(String),
    /// The gap between two items of `"$@"`.
    Gap,
}

#[derive(Default)]
struct Field {
    text: String,
    /// The stretches of `text` that were unquoted and hold a wildcard.
    live: Vec<std::ops::Range<usize>>,
}

impl Field {
    fn push_live(&mut self, text: &str) {
        if text.contains(['*', '?', '[', '(']) {
            self.live.push(self.text.len()..self.text.len() + text.len());
        }
        self.text.push_str(text);
    }

    fn pattern(&self) -> String {
        let (mut pattern, mut done) = (String::new(), 0);
        for range in &self.live {
            pattern += &machine::escape(&self.text[done..range.start]);
            pattern += &self.text[range.clone()];
            done = range.end;
        }
        pattern + &machine::escape(&self.text[done..])
    }
}

impl Machine<'_> {
    pub(super) fn expand_words(&mut self, words: &[Word]) -> Vec<String> {
        let mut arguments = Vec::with_capacity(words.len());
        for word in words {
            if !has_braces(word) {
                self.expand_fields(word, &mut arguments);
            } else if let Some(words) = expand_braces(word) {
                words.iter().for_each(|word| self.expand_fields(word, &mut arguments));
            } else {
                self.refuse("its braces expand to too many words".to_owned());
            }
        }
        arguments
    }

    /// The file that a redirection names.
    pub(super) fn expand_target(&mut self, word: &Word) -> String {
        self.expand_words(std::slice::from_ref(word)).join("\n")
    }

    /// One string, neither split nor matched against files.
    pub(super) fn expand_text(&mut self, word: &[Part]) -> String {
        self.expand_whole(word).text
    }

    pub(super) fn expand_pattern(&mut self, word: &[Part]) -> String {
        self.expand_whole(word).pattern()
    }

    /// Numbers are never worked out: what is assigned here becomes some unknown number.
    pub(super) fn expand_arithmetic(&mut self, expression: &Word) {
        let text = self.expand_text(expression);
        self.forget_numbers(&text);
    }

    pub(super) fn forget_numbers(&mut self, expression: &str) {
        if expression.contains(['=', '+', '-']) {
            let words = expression.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
            for name in words.filter(|word| is_name(word)) {
                self.assign_text(name, marks::NAME.encode_utf8(&mut [0; 4]));
            }
        }
    }

    fn expand_whole(&mut self, word: &[Part]) -> Field {
        let mut field = Field::default();
        for piece in self.pieces(word, false) {
            match piece {
                Piece::Quoted(text) if field.text.is_empty() => field.text = text,
                Piece::Quoted(text) => field.text.push_str(&text),
                Piece::Bare(text) | Piece::Expanded(text) => field.push_live(&text),
                Piece::Gap => field.text.push(' '),
            }
        }
        field
    }

    fn expand_fields(&mut self, word: &Word, arguments: &mut Vec<String>) {
        let mut fields = Vec::new();
        let mut current: Option<Field> = None;
        for piece in self.pieces(word, false) {
            match piece {
                Piece::Quoted(text) => current.get_or_insert_default().text.push_str(&text),
                Piece::Bare(text) => current.get_or_insert_default().push_live(&text),
                Piece::Gap => fields.extend(current.take()),
                Piece::Expanded(text) => {
                    let separators = self.variable("IFS").unwrap_or_default() + "\n";
                    for (position, part) in text.split(|it| separators.contains(it)).enumerate() {
                        if position > 0 {
                            fields.extend(current.take());
                        }
                        if !part.is_empty() {
                            current.get_or_insert_default().push_live(part);
                        }
                    }
                }
            }
        }
        for field in fields.into_iter().chain(current) {
            if self.spend(1) {
                self.match_files(field, arguments);
            }
        }
    }

    fn match_files(&mut self, field: Field, arguments: &mut Vec<String>) {
        let pattern = if field.live.is_empty() { String::new() } else { field.pattern() };
        if !machine::has_wildcard(&pattern) || !marks::is_known(&self.absolute(&pattern)) {
            return arguments.push(field.text);
        }
        let found = self.glob(&pattern, self.state.has_option("dotglob"));
        if found.is_empty() && !self.state.has_option("nullglob") {
            return arguments.push(field.text);
        }
        if let Some(dir) = found.first().and_then(|path| path.parent()).map(marks::of_path) {
            self.list_if_credential(&dir);
        }
        let end = if pattern.ends_with('/') { "/" } else { "" };
        arguments.extend(found.iter().map(|path| marks::of_path(path) + end));
    }

    pub(super) fn pieces(&mut self, word: &[Part], quoted: bool) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(word.len());
        let expanded = |text| if quoted { Piece::Quoted(text) } else { Piece::Expanded(text) };
        for (position, part) in word.iter().enumerate() {
            let start = pieces.len();
            match part {
                Part::Bare(text) if position == 0 => {
                    self.expand_tilde(text, word.len(), &mut pieces)
                }
                Part::Bare(text) => pieces.push(Piece::Bare(text.clone())),
                Part::Quoted(text) => pieces.push(Piece::Quoted(text.clone())),
                Part::Double(inside) if inside.is_empty() => {
                    pieces.push(Piece::Quoted(String::new()))
                }
                Part::Double(inside) => pieces.extend(self.pieces(inside, true)),
                Part::Parameter(parameter) => {
                    pieces.extend(self.expand_parameter(parameter, quoted))
                }
                Part::Substitution(body) => pieces.push(expanded(self.substitute(body))),
                Part::Process { output, body } => {
                    pieces.push(Piece::Quoted(self.process(*output, body)))
                }
                Part::Arithmetic(expression) => {
                    self.expand_arithmetic(expression);
                    pieces.push(Piece::Quoted(marks::NAME.into()));
                }
                Part::Declaration(assignment) => {
                    pieces.push(Piece::Quoted(self.declaration(assignment)))
                }
            }
            let bytes = pieces[start..].iter().map(|piece| match piece {
                Piece::Quoted(text) | Piece::Bare(text) | Piece::Expanded(text) => text.len(),
                Piece::Gap => 8,
            });
            if !self.spend_on_bytes(bytes.sum()) {
                return Vec::new();
            }
        }
        pieces
    }

    /// `~` is live at the start of a word, and after the `=` of one such as `of=~/disk`.
    fn expand_tilde(&mut self, text: &str, parts: usize, pieces: &mut Vec<Piece>) {
        let start =
            text.split_once("=~").filter(|(name, _)| is_name(name)).map_or(0, |it| it.0.len() + 1);
        let end = text[start..].find('/').map_or(text.len(), |slash| start + slash);
        let dir = match text[start..end].strip_prefix('~') {
            None => None,
            Some(_) if end == text.len() && parts > 1 => None,
            Some("") => self.variable("HOME"),
            Some("+") => Some(self.cwd()),
            Some("-") => Some(self.expansion_of("OLDPWD")),
            Some(user) if self.site.env().get("USER") == Some(user) => self.variable("HOME"),
            Some("root") => Some("/root".to_owned()),
            Some(user) if is_name(user) => Some(format!("/home/{user}")),
            Some(_) => None,
        };
        match dir {
            Some(dir) => pieces.extend([
                Piece::Quoted(format!("{}{dir}", &text[..start])),
                Piece::Bare(text[end..].to_owned()),
            ]),
            None => pieces.push(Piece::Bare(text.to_owned())),
        }
    }

    fn substitute(&mut self, body: &List) -> String {
        let output = self.capture(|machine| {
            machine.nested(|machine| machine.in_subshell(|machine| machine.run_substitution(body)));
        });
        let mut text = output.text(self);
        text.truncate(text.trim_end_matches('\n').len());
        text
    }

    /// `$(<file)` prints the file.
    fn run_substitution(&mut self, body: &List) {
        if let [statement] = body.as_slice()
            && let ([command], []) =
                (statement.first.commands.as_slice(), statement.rest.as_slice())
            && matches!(&command.kind, CommandKind::Simple { words, .. } if words.is_empty())
            && let [Redirect { kind: RedirectKind::Input(word), .. }] = command.redirects.as_slice()
        {
            let path = self.expand_target(word);
            let contents = self.read(&path);
            self.print(contents);
        } else {
            // bash switches `set -e` off in here.
            self.testing(true, |machine| machine.run_list(body));
        }
    }

    fn process(&mut self, is_output: bool, body: &List) -> String {
        let run = |machine: &mut Self| machine.nested(|it| it.in_subshell(|it| it.run_list(body)));
        let contents = if is_output {
            run(self);
            machine::Stream::default()
        } else {
            self.capture(run)
        };
        self.pipe_file(contents)
    }
}
