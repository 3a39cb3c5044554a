//! What programs do.
//!
//! Four tables hold the knowledge, and every entry carries examples that the tests run:
//!
//! | Table | For a program that |
//! |---|---|
//! | [`dangers`] | is dangerous with certain subcommands or options |
//! | [`wrappers`] | runs another command |
//! | [`file_tools`] | reads, writes or deletes its operands |
//! | [`handlers`] | has a language or a command line of its own |

mod archives;
mod args;
mod awk;
mod buckets;
mod chmod;
mod comparing;
mod containers;
mod copying;
mod dangers;
mod databases;
mod file_tools;
mod find;
mod git;
mod handlers;
mod http;
mod interpreters;
mod launchers;
mod listing;
mod ours;
mod patches;
mod pattern;
mod regex;
mod remote;
mod rewriting;
mod scripts;
mod search;
mod sed;
mod sql;
mod tasks;
mod text;
mod unknown;
mod wrappers;
mod xargs;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use jackstay_model::{Course, EffectKind, Unknown};

use crate::machine::{COMMAND_STEPS, Machine, base_name};
use crate::marks;
use crate::shell::Gates;
pub use args::{Args, listed};
pub use databases::judge_query;
pub use http::{note_fetch, request, respond};
pub use interpreters::run as run_code;
pub use launchers::is_launcher;
pub use pattern::names_program;
pub use rewriting::Substitution;
pub use search::Search;
pub use search::names_file;
pub use sql::run_sql;
pub use text::format_text;

/// Gives a table's entries a `const` method for each text field, so that they read as a chain.
macro_rules! setters {
    ($entry:ty: $($field:ident),+) => {
        impl $entry {
            $(const fn $field(self, $field: &'static str) -> Self {
                Self { $field, ..self }
            })+
        }
    };
}
use setters;

/// This much of what a database client is fed is kept.
const INPUT_BYTES: usize = 16 << 10;

/// One run of a program.
pub struct Invocation<'a> {
    /// In lower case, without its folder.
    pub name: &'a str,
    pub arguments: &'a [String],
}

/// What the commands of one call leave for the later ones, apart from files and variables.
#[derive(Default)]
pub struct Memory {
    pub temp_files: usize,
    /// How many pieces of shell source are being evaluated, one inside another.
    pub open_sources: usize,
    /// The same for the arms of `if`.
    pub open_arms: usize,
    /// The functions, scripts and tasks now running, so that recursion ends.
    pub calls: Vec<String>,
    /// The effects of a pipeline's earlier commands, while its next one starts.
    pub upstream: std::ops::Range<usize>,
    pub gates: Gates,
    git: git::Memory,
    /// The programs whose lookup in the tables has been paid for.
    looked_up: HashSet<String>,
}

thread_local! {
    /// It outlives a call, since a backtest meets the same few programs again and again.
    static KNOWLEDGE: RefCell<HashMap<String, Rc<Knowledge>>> = RefCell::default();
}

/// The table entries for one program.
struct Knowledge {
    dangers: Vec<(&'static dangers::Group, &'static dangers::Danger)>,
    wrappers: Vec<&'static wrappers::Wrapper>,
    file_tools: Vec<&'static file_tools::FileTool>,
    handler: Option<&'static handlers::Handler>,
}

impl Knowledge {
    fn of(name: &str) -> Self {
        let is_for = |programs| pattern::names_program(programs, name);
        Self {
            dangers: dangers::all().filter(|(_, danger)| is_for(danger.programs)).collect(),
            wrappers: wrappers::WRAPPERS.iter().filter(|it| is_for(it.programs)).collect(),
            file_tools: file_tools::all().filter(|it| is_for(it.programs)).collect(),
            handler: handlers::HANDLERS.iter().find(|it| is_for(it.programs)),
        }
    }
}

impl Machine<'_> {
    pub fn run_program(&mut self, argv: &[String]) {
        let Some((written, arguments)) = argv.split_first() else { return };
        if !self.spend(COMMAND_STEPS + argv.len()) {
            return;
        }
        self.nested(|machine| {
            if written.chars().all(marks::is_mark) {
                return machine.run_unnamed(arguments);
            }
            let written = written.replace(marks::UNSET, "");
            if let Some(name) = machine.run_if_script(&written, arguments) {
                machine.run_named(&name, arguments);
            }
        });
    }

    /// `$SUDO rm x` runs `rm` whether or not the variable is set; `$RM -rf x` gives itself away.
    fn run_unnamed(&mut self, arguments: &[String]) {
        match arguments.first().map(String::as_str) {
            Some("-rf" | "-fr" | "-Rf") => self.run_named("rm", arguments),
            Some(first) if !first.starts_with('-') => self.run_program(arguments),
            _ => self.unknown(Unknown::Program, "which program runs"),
        }
    }

    /// Runs the installed program of that name.
    fn run_named(&mut self, written: &str, arguments: &[String]) {
        let name = program_name(written);
        // git's subcommands are also installed as programs of their own.
        if let Some(verb) = name.strip_prefix("git-").filter(|_| written.contains("git-core/")) {
            return self.run_program(&[&["git".to_owned(), verb.to_owned()], arguments].concat());
        }
        // An unset variable inside an option leaves the option as it is.
        let tidy = |word: &String| {
            if word.starts_with('-') { word.replace(marks::UNSET, "") } else { word.clone() }
        };
        let arguments: Vec<String> = arguments.iter().map(tidy).collect();
        let argv = self.note_run(written, &arguments);
        let call = Invocation { name: &name, arguments: &arguments };
        let is_wrapper =
            self.knowledge_of(&name).wrappers.iter().any(|it| it.is_for(&name, &arguments));
        self.heeding(launchers::heed(&call, is_wrapper), |machine| {
            machine.with(
                |machine| &mut machine.argv,
                argv,
                |it| it.run_known(&call, written.contains('/')),
            );
        });
    }

    /// Records that a program starts, and gives its command line.
    pub fn note_run(&mut self, written: &str, arguments: &[String]) -> Vec<String> {
        let words = std::iter::once(program_name(written)).chain(arguments.iter().cloned());
        let argv: Vec<String> = words.map(|word| marks::shown(&word).into_owned()).collect();
        let written = written.contains('/').then(|| marks::shown(written).into_owned());
        let mut course =
            Course { folder: self.moved_to().unwrap_or_default(), ..Course::default() };
        if launchers::obeys_input(&argv[0]) && !self.stdin.is_keyboard() {
            let input = self.stdin.known_text().unwrap_or_default();
            course.input = input[..input.floor_char_boundary(INPUT_BYTES)].to_owned();
        }
        self.number_run(&argv[0], self.effects().len());
        self.emit(EffectKind::Run { argv: argv.clone(), written, course });
        argv
    }

    fn run_known(&mut self, call: &Invocation, is_by_path: bool) {
        let knowledge = self.knowledge_of(call.name);
        let is_danger = self.note_dangers(call);
        if knowledge.wrappers.iter().any(|wrapper| wrapper.run(self, call)) {
            return;
        }
        if matches!(call.arguments, [only] if only == "--help" || only == "--version") {
            return self.print_unknown();
        }
        if knowledge.file_tools.iter().any(|tool| tool.run(self, call)) {
            return;
        }
        if self.run_our_command(call) {
            return;
        }
        match knowledge.handler {
            Some(handler) => (handler.run)(self, call),
            None if is_danger => self.blind = true,
            None => {
                // The project's own programs, and tools that we know in part, load their settings.
                if knowledge.dangers.is_empty() && knowledge.file_tools.is_empty() && !is_by_path {
                    self.note_credential_operands(call);
                }
                self.run_unknown(call);
            }
        }
    }

    fn knowledge_of(&mut self, name: &str) -> Rc<Knowledge> {
        /// About what a pass over the tables costs.
        const LOOKUP_STEPS: usize = 100;
        if self.memory.looked_up.insert(name.to_owned()) {
            self.spend(LOOKUP_STEPS);
        }
        KNOWLEDGE.with_borrow_mut(|known| {
            Rc::clone(known.entry(name.to_owned()).or_insert_with(|| Rc::new(Knowledge::of(name))))
        })
    }

    fn run_words(&mut self, words: &[&str]) {
        self.run_program(&words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>());
    }

    /// Runs a task or script, unless it is already running.
    fn unless_running(&mut self, key: String, inner: impl FnOnce(&mut Self)) {
        if !self.memory.calls.contains(&key) {
            self.memory.calls.push(key);
            self.nested(inner);
            self.memory.calls.pop();
        }
    }

    /// Runs `inner` as another process, started in `dir` if there is one.
    fn in_dir(&mut self, dir: Option<&str>, inner: impl FnOnce(&mut Self)) {
        self.in_process(|machine| {
            if let Some(dir) = dir {
                machine.change_dir(dir);
            }
            inner(machine);
        });
    }
}

/// `/usr/bin/RM`, `rimraf@5` and `git.exe` are `rm`, `rimraf` and `git`.
pub fn program_name(written: &str) -> String {
    let name = base_name(written).to_lowercase();
    let name = name
        .split_once('@')
        .filter(|(start, _)| !start.is_empty())
        .map_or(name.as_str(), |it| it.0);
    name.strip_suffix(".exe").unwrap_or(name).to_owned()
}

#[cfg(test)]
mod tests;
