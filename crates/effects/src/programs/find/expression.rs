//! `find`'s expressions, in a logic with "maybe" for the tests that we do not make.

use std::path::Path;

use jackstay_model::limits;
use regex_lite::Regex;

use super::Entry;
use crate::machine::{Kind, Machine, base_name, matches};
use crate::marks;
use crate::programs::args::listed;
use crate::programs::regex::{Dialect, compile};

const TESTS_WITH_A_VALUE: &str = "-amin -anewer -atime -cmin -cnewer -ctime -fstype -gid -group \
    -ilname -inum -links -lname -mmin -mtime -newer -perm -samefile -size -uid -used -user -xtype";
const SETTINGS: &str = "-depth -d -follow -xdev -mount -noleaf -daystart -true -nowarn -quit";

#[derive(Default)]
pub struct Query {
    pub expression: Option<Expression>,
    pub actions: Vec<Action>,
    pub min_depth: usize,
    pub max_depth: usize,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    /// The number of words in it.
    pub size: usize,
    pub first_name: Option<String>,
}

#[derive(PartialEq, Eq)]
pub enum Action {
    Print,
    PrintFolder,
    Delete,
    Write(String),
    Run { command: Vec<String>, in_dir: bool, at_once: bool },
}

pub enum Expression {
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Not(Box<Expression>),
    Glob { pattern: String, whole_path: bool, ignore_case: bool },
    Regex { regex: Regex, whole_path: bool },
    Type(String),
    Empty,
    Prune,
    Act(usize),
    Maybe,
}

#[derive(Default)]
pub struct Visit {
    pub actions: Vec<usize>,
    pub enters: bool,
}

impl Query {
    /// None if it nests too deeply.
    pub fn parse(mut words: &[String]) -> Option<Self> {
        let mut query = Self { max_depth: usize::MAX, size: words.len(), ..Self::default() };
        let mut all = Vec::new();
        while !words.is_empty() {
            all.push(query.any(&mut words, 0)?);
            take(&mut words);
        }
        if query.actions.is_empty() {
            all.push(query.action(Action::Print));
        }
        query.expression = Some(Expression::All(all));
        Some(query)
    }

    fn any(&mut self, words: &mut &[String], depth: usize) -> Option<Expression> {
        let (mut any, mut all) = (Vec::new(), Vec::new());
        while let Some(word) = words.first().filter(|word| *word != ")") {
            match word.as_str() {
                "-o" | "-or" | "," => any.push(Expression::All(std::mem::take(&mut all))),
                "-a" | "-and" => {}
                _ => {
                    all.push(self.primary(words, depth + 1)?);
                    continue;
                }
            }
            take(words);
        }
        any.push(Expression::All(all));
        Some(Expression::Any(any))
    }

    fn primary(&mut self, words: &mut &[String], depth: usize) -> Option<Expression> {
        let word = take(words);
        Some(match word {
            _ if depth > limits::NESTING => return None,
            "!" | "-not" => Expression::Not(Box::new(self.primary(words, depth + 1)?)),
            "(" => {
                let inside = self.any(words, depth)?;
                take(words);
                inside
            }
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                let (pattern, whole_path) = (take(words), !matches!(word, "-name" | "-iname"));
                if !whole_path {
                    self.first_name.get_or_insert_with(|| pattern.to_owned());
                }
                let ignore_case = word.starts_with("-i");
                let pattern = if ignore_case { pattern.to_lowercase() } else { pattern.to_owned() };
                if marks::is_known(&pattern) {
                    Expression::Glob { pattern, whole_path, ignore_case }
                } else {
                    Expression::Maybe
                }
            }
            "-regex" | "-iregex" => {
                // Which operators need a backslash depends on the dialect, so either reading counts.
                let pattern =
                    take(words).replace("\\(", "(").replace("\\)", ")").replace("\\|", "|");
                let regex =
                    compile(&format!("^(?:{pattern})$"), Dialect::Extended, word == "-iregex");
                regex.map_or(Expression::Maybe, |regex| Expression::Regex {
                    regex,
                    whole_path: true,
                })
            }
            "-type" => Expression::Type(take(words).to_owned()),
            "-empty" => Expression::Empty,
            "-prune" => Expression::Prune,
            "-maxdepth" | "-mindepth" | "-regextype" => {
                match (word, take(words).parse()) {
                    ("-maxdepth", Ok(most)) => self.max_depth = most,
                    ("-mindepth", Ok(least)) => self.min_depth = least,
                    _ => {}
                }
                Expression::All(Vec::new())
            }
            "-delete" => self.action(Action::Delete),
            "-print" | "-print0" | "-ls" => self.action(Action::Print),
            "-printf" if take(words).contains("%h") => self.action(Action::PrintFolder),
            "-printf" => self.action(Action::Print),
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                self.action(Action::Write(take(words).to_owned()))
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let length = words.iter().take_while(|word| *word != ";" && *word != "+").count();
                let command = words[..length].to_vec();
                *words = &words[length..];
                let at_once = take(words) == "+";
                self.action(Action::Run { command, in_dir: word.ends_with("dir"), at_once })
            }
            _ if listed(SETTINGS, word) => Expression::All(Vec::new()),
            _ => {
                if listed(TESTS_WITH_A_VALUE, word) || word.starts_with("-newer") {
                    take(words);
                }
                Expression::Maybe
            }
        })
    }

    pub fn action(&mut self, action: Action) -> Expression {
        self.actions.push(action);
        Expression::Act(self.actions.len() - 1)
    }

    /// The kind of name that it looks for, with holes for its wildcards.
    pub fn sample_name(&self) -> String {
        self.first_name
            .as_deref()
            .unwrap_or("*")
            .replace(['*', '?'], marks::NAME.encode_utf8(&mut [0; 4]))
    }

    pub(super) fn visit(&self, entry: &Entry, real: &Path) -> Visit {
        let mut visit = Visit { actions: Vec::new(), enters: true };
        if let Some(expression) = self.expression.as_ref().filter(|_| entry.depth >= self.min_depth)
        {
            self.holds(expression, (entry, real), true, &mut visit);
        }
        visit
    }

    pub fn skips(&self, machine: &mut Machine, path: &Path) -> bool {
        let is_hidden =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_dir = machine.disk.kind(path) == Kind::Dir;
        self.skips_hidden && is_hidden
            || self.skips_ignored
                && machine.site.repo().is_some_and(|it| it.is_ignored(path, is_dir))
    }

    /// `surely` says whether evaluation is certain to come this far.
    fn holds(
        &self,
        expression: &Expression,
        file: (&Entry, &Path),
        surely: bool,
        visit: &mut Visit,
    ) -> Option<bool> {
        let (entry, real) = file;
        let subject =
            |whole_path| if whole_path { entry.path.as_str() } else { base_name(&entry.path) };
        match expression {
            Expression::All(parts) | Expression::Any(parts) => {
                let decisive = matches!(expression, Expression::Any(_));
                let mut outcome = Some(!decisive);
                for part in parts {
                    match self.holds(part, file, surely && outcome.is_some(), visit) {
                        Some(holds) if holds == decisive => return Some(decisive),
                        Some(_) => {}
                        None => outcome = None,
                    }
                }
                outcome
            }
            Expression::Not(inner) => self.holds(inner, file, surely, visit).map(|holds| !holds),
            Expression::Glob { pattern, whole_path, ignore_case: true } => {
                Some(matches(pattern, &subject(*whole_path).to_lowercase()))
            }
            Expression::Glob { pattern, whole_path, .. } => {
                Some(matches(pattern, subject(*whole_path)))
            }
            Expression::Regex { regex, whole_path } => Some(regex.is_match(subject(*whole_path))),
            Expression::Type(letters) => Some(letters.contains(match entry.kind {
                Kind::Dir => 'd',
                Kind::Link => 'l',
                Kind::Special => 's',
                Kind::File | Kind::Missing => 'f',
            })),
            Expression::Empty if entry.kind == Kind::Dir => {
                real.read_dir().ok().map(|mut it| it.next().is_none())
            }
            Expression::Empty => real.metadata().ok().map(|metadata| metadata.len() == 0),
            Expression::Prune => {
                visit.enters &= !surely;
                Some(true)
            }
            Expression::Act(action) => {
                visit.actions.push(*action);
                (!matches!(self.actions[*action], Action::Run { .. })).then_some(true)
            }
            Expression::Maybe => None,
        }
    }
}

fn take<'w>(words: &mut &'w [String]) -> &'w str {
    words.split_off_first().map_or("", String::as_str)
}
