//! Writes a script out again without its comments, quotes and here-documents, to be searched.

use super::parse::parse;
use super::tree::{
    Assigned, Assignment, Command, CommandKind, Connector, Part, Pipeline, Redirect, RedirectKind,
    Statement, Word,
};
use crate::marks;

/// `simple` writes the words of each simple command. None if the script is not valid.
pub fn outline(script: &str, simple: &dyn Fn(&[String]) -> String) -> Option<String> {
    Some(Outline { simple }.list(&parse(&marks::plain_lines(script)).ok()?))
}

struct Outline<'a> {
    simple: &'a dyn Fn(&[String]) -> String,
}

fn joined<T>(items: &[T], between: &str, write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(between)
}

impl Outline<'_> {
    fn list(&self, list: &[Statement]) -> String {
        joined(list, "; ", |statement| {
            let rest = joined(&statement.rest, "", |(connector, pipeline)| {
                let sign = if *connector == Connector::And { "&&" } else { "||" };
                format!(" {sign} {}", self.pipeline(pipeline))
            });
            self.pipeline(&statement.first) + &rest + if statement.background { " &" } else { "" }
        })
    }

    fn pipeline(&self, pipeline: &Pipeline) -> String {
        let sign = if pipeline.negated { "! " } else { "" };
        sign.to_owned() + &joined(&pipeline.commands, " | ", |it| self.command(it))
    }

    fn command(&self, command: &Command) -> String {
        let text = match &command.kind {
            CommandKind::Simple { assignments, words } => {
                let words: Vec<String> = words.iter().map(|it| self.word(it)).collect();
                joined(assignments, "", |it| self.assignment(it) + " ") + &(self.simple)(&words)
            }
            CommandKind::Subshell(body) => format!("({})", self.list(body)),
            CommandKind::Group(body) => format!("{{ {}; }}", self.list(body)),
            CommandKind::If { arms, otherwise } => {
                let arms = joined(arms, "; elif ", |(condition, body)| {
                    format!("{}; then {}", self.list(condition), self.list(body))
                });
                let keyword = if otherwise.is_empty() { "" } else { "; else " };
                format!("if {arms}{keyword}{}; fi", self.list(otherwise))
            }
            CommandKind::While { until, condition, body } => {
                let keyword = if *until { "until" } else { "while" };
                format!("{keyword} {}; do {}; done", self.list(condition), self.list(body))
            }
            CommandKind::For { name, items, body } => {
                let items = self.words(items.as_deref().unwrap_or_default());
                format!("for {name} in {items}; do {}; done", self.list(body))
            }
            CommandKind::CountedFor { header, body } => {
                format!("for (({})); do {}; done", self.word(header), self.list(body))
            }
            CommandKind::Case { subject, arms } => {
                let arms = joined(arms, ";; ", |arm| {
                    format!("{}) {}", self.words(&arm.patterns), self.list(&arm.body))
                });
                format!("case {} in {arms};; esac", self.word(subject))
            }
            CommandKind::Function { name, body } => format!("{name}() {}", self.command(body)),
            CommandKind::Test(words) => format!("[[ {} ]]", self.words(words)),
            CommandKind::Arithmetic(expression) => format!("(({}))", self.word(expression)),
        };
        text + &joined(&command.redirects, "", |it| self.redirect(it))
    }

    fn redirect(&self, redirect: &Redirect) -> String {
        let (sign, target) = match &redirect.kind {
            RedirectKind::Input(source) => ("< ", self.word(source)),
            RedirectKind::Output { target, append, both } => {
                let signs = [["> ", ">> "], ["&> ", "&>> "]];
                (signs[usize::from(*both)][usize::from(*append)], self.word(target))
            }
            RedirectKind::Duplicate { target, output } => {
                (if *output { ">&" } else { "<&" }, self.word(target))
            }
            RedirectKind::HereString(_) => ("<<<", String::new()),
            RedirectKind::HereDocument(_) => ("<<", String::new()),
        };
        let descriptor = redirect.descriptor.map(|it| it.to_string()).unwrap_or_default();
        format!(" {descriptor}{sign}{target}")
    }

    /// A value of several words is a message, unless it comes to be run.
    fn assignment(&self, assignment: &Assignment) -> String {
        let value = match &assignment.value {
            Assigned::Word(word) => self.word(word),
            Assigned::Array(words) => format!("({})", self.words(words)),
        };
        let is_prose = value.contains(char::is_whitespace) && !value.starts_with(['$', '-']);
        format!("{}={}", assignment.name, if is_prose { "\u{2026}" } else { &value })
    }

    fn words(&self, words: &[Word]) -> String {
        joined(words, " ", |it| self.word(it))
    }

    fn word(&self, word: &[Part]) -> String {
        joined(word, "", |part| match part {
            Part::Bare(text) | Part::Quoted(text) => text.clone(),
            Part::Double(inner) => self.word(inner),
            Part::Parameter(parameter) => format!("${}", parameter.name),
            Part::Substitution(body) => format!("$({})", self.list(body)),
            Part::Process { output, body } => {
                format!("{}({})", if *output { '>' } else { '<' }, self.list(body))
            }
            Part::Arithmetic(expression) => format!("$(({}))", self.word(expression)),
            Part::Declaration(assignment) => self.assignment(assignment),
        })
    }
}
