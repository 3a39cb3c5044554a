//! Plays a bash script on the imagined machine.
//!
//! Every branch that could be taken is followed, and the variables are merged afterwards. A branch
//! is skipped only if its test is decided by values that the call itself supplies.

mod braces;
mod builtins;
mod compound;
mod ending;
mod escapes;
mod expand;
mod gates;
mod lists;
mod outline;
mod parameter;
mod parse;
mod redirect;
mod simple;
mod state;
mod test;
mod tree;
mod variables;

use std::rc::Rc;

use jackstay_model::{Hazard, Unknown, limits};

use crate::machine::{Machine, Place};
use crate::marks;
pub use compound::condense;
pub use escapes::{quote, quote_all, unescape};
pub use gates::{Gates, Heed};
pub use outline::outline;
use parse::ParseError;
use state::Flow;
pub use state::{CWD, State, Status};

impl Machine<'_> {
    /// Runs `script` in a new shell.
    pub fn run_shell(&mut self, script: &str) {
        self.run_shell_with(script, "sh", &[]);
    }

    pub fn run_shell_with(&mut self, script: &str, name: &str, arguments: &[String]) {
        let is_local = self.place == Place::Here;
        let mut child =
            self.state.for_child(|name| is_local && self.site.env().get(name).is_some());
        child.script_name = name.to_owned();
        child.arguments = Rc::new(arguments.to_vec());
        self.spend(self.state.size());
        self.with(
            |machine| &mut machine.state,
            child,
            |machine| {
                machine.as_shell(|machine| {
                    machine.evaluate(script);
                    machine.run_traps();
                });
            },
        );
    }

    /// Runs `script` in the present shell, as `eval` does.
    fn evaluate(&mut self, script: &str) {
        if !self.is_within_size(script) || !self.spend_on_bytes(script.len() * 4) {
            return;
        }
        match parse::parse(&marks::plain_lines(script)) {
            Ok(list) => {
                self.memory.open_sources += 1;
                self.nested(|machine| machine.run_list(&list));
                self.memory.open_sources -= 1;
            }
            Err(ParseError::TooDeep) => self.refuse_nesting(),
            Err(ParseError::Syntax { line, problem }) => {
                let place = self.script.as_deref().unwrap_or("the command");
                self.unknown(
                    Unknown::Code,
                    format!("line {line} of {place} is not valid bash: {problem}"),
                );
            }
        }
    }

    /// Whether the commands now running are the call's own, rather than from text that it runs.
    fn is_in_call(&self) -> bool {
        self.memory.open_sources == 1
            && self.script.is_none()
            && !self.typed.is_empty()
            && self.memory.calls.is_empty()
    }

    fn run_traps(&mut self) {
        let ending = self.take_ending();
        for trap in std::mem::take(&mut self.state.traps) {
            self.state.flow = Flow::Onward;
            self.evaluate(&trap);
        }
        self.end_with(ending);
    }

    pub fn is_within_size(&mut self, code: &str) -> bool {
        let fits = code.len() <= limits::CODE_BYTES;
        if !fits {
            let place = self.script.as_deref().unwrap_or("the command");
            self.refuse(format!("{place} is longer than {} MiB", limits::CODE_BYTES >> 20));
        }
        fits
    }

    /// Notes where `code`, which is about to run, came from. True if there is something to parse.
    ///
    /// A hole inside a line is taken for a value; a line that starts with one is unseen code.
    pub fn admit_code(&mut self, code: &str) -> bool {
        if marks::is_known(code) {
            return true;
        }
        let leading = code.lines().map(|line| {
            let line = line.trim_start();
            &line[..line.len() - line.trim_start_matches(marks::is_mark).len()]
        });
        let sources = marks::sources(leading);
        if sources.contains(marks::DOWNLOAD) {
            self.hazard(Hazard::RunsDownload, "runs code straight from the network");
        } else if sources.contains(marks::DECODED) {
            self.hazard(Hazard::RunsEncoded, "runs code that is decoded as it starts");
        } else if sources.contains(marks::REWRITTEN) && !sources.contains(marks::SECRET) {
            self.unknown(
                Unknown::Code,
                "it runs text that a filter only puts together at run time",
            );
        } else if code.contains(|it: char| !marks::is_mark(it) && !it.is_whitespace()) {
            return true;
        } else {
            self.unknown(Unknown::Program, "what the generated code does");
        }
        false
    }
}
