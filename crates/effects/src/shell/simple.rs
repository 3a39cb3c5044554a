//! Simple commands: assignments, then a function, a builtin or a program.

use std::rc::Rc;

use jackstay_model::Hazard;

use super::ending::Ending;
use super::escapes::quote_all;
use super::gates::Heed;
use super::state::{Flow, Status};
use super::tree::{Assignment, Command, CommandKind, Part, Redirect, Word, bare};
use crate::machine::Machine;
use crate::marks;

/// Commands that turn their arguments into variables without showing them.
const LOADERS: [&str; 9] =
    [".", "declare", "env", "eval", "export", "local", "readonly", "source", "typeset"];

/// A function is followed into itself this many times.
const MOST_RECURSION: usize = 3;

impl Machine<'_> {
    pub(super) fn run_simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        redirects: &[Redirect],
    ) {
        let written_name = words.first().and_then(|word| bare(word));
        let loads = self.loading || written_name.is_some_and(|name| LOADERS.contains(&name));
        let argv = self.with(|machine| &mut machine.loading, loads, |it| it.expand_words(words));
        let Some(name) = argv.first() else {
            assignments.iter().for_each(|assignment| self.assign(assignment));
            self.redirected(redirects, Some(":"), |_| {});
            self.state.status = Status::Presumed;
            return self.end_with(Ending::default());
        };
        if self.state.has_option("xtrace") {
            self.show(&marks::sources(argv.iter().map(String::as_str)).into());
        }
        // A rewritten name that comes out of a variable is a path to some program, not code.
        let is_in_source =
            matches!(words[0].first(), Some(Part::Bare(text)) if !marks::is_known(text));
        let is_foreign = name.contains([marks::DOWNLOAD, marks::DECODED]) && !name.contains('/');
        if (is_in_source || is_foreign) && !self.admit_code(name) && argv.len() == 1 {
            return self.end_with(Ending::default());
        }
        let outer: Vec<_> =
            assignments.iter().map(|it| (&it.name, self.state.saved(&it.name))).collect();
        for assignment in assignments {
            self.assign(assignment);
            self.state.export(&assignment.name);
        }
        let mut ending = Ending::default();
        self.redirected(redirects, Some(name), |machine| {
            machine.state.status = Status::Presumed;
            let alias = written_name.and_then(|name| machine.state.aliases.get(name).cloned());
            let started = machine.started_by(Heed::Reports, |machine| {
                ending = machine.ending_of(|machine| match alias {
                    Some(alias) => machine.run_alias(&alias, &argv),
                    None => machine.run_argv(&argv),
                });
            });
            ending.onward.ok |= started;
        });
        if name == "exec" && argv.len() > 1 {
            ending = Ending { exit: ending.onward, ..Ending::NEVER };
        }
        self.end_with(ending);
        // `false && ...` typed out is no reason to let the rest through; a flag in a variable is.
        if matches!(written_name, Some("true" | ":" | "false")) {
            let is_false = written_name == Some("false");
            self.state.status = if is_false { Status::Undecided } else { Status::Presumed };
        }
        for (name, value) in outer.into_iter().rev() {
            self.state.restore(name, value);
        }
    }

    fn run_alias(&mut self, alias: &str, argv: &[String]) {
        let mut others = Rc::clone(&self.state.aliases);
        Rc::make_mut(&mut others).remove(&argv[0]);
        let script = format!("{alias} {}", quote_all(&argv[1..]));
        self.with(|machine| &mut machine.state.aliases, others, |it| it.evaluate(&script));
    }

    pub(super) fn run_argv(&mut self, argv: &[String]) {
        match argv.first().and_then(|name| self.state.functions.get(name).cloned()) {
            Some(body) => self.call_function(&argv[0], &body, &argv[1..]),
            None => self.run_builtin_or_program(argv),
        }
    }

    pub(super) fn run_builtin_or_program(&mut self, argv: &[String]) {
        if let Some((name, arguments)) = argv.split_first()
            && !self.run_builtin(name, arguments)
        {
            self.run_program(argv);
        }
    }

    fn call_function(&mut self, name: &str, body: &Command, arguments: &[String]) {
        let recursion = self.memory.calls.iter().filter(|caller| *caller == name).count();
        if recursion > 0 && is_fork_bomb(name, body) {
            return self.hazard(Hazard::Wipe, "starts processes without end");
        }
        if recursion > MOST_RECURSION {
            return self.print_unknown();
        }
        self.memory.calls.push(name.to_owned());
        let outer_arguments =
            std::mem::replace(&mut self.state.arguments, Rc::new(arguments.to_vec()));
        let outer_hidden = std::mem::take(&mut self.state.hidden);
        let ending = self.ending_of(|it| it.nested(|it| it.run_command(body)));
        self.end_with(ending.of_function());
        for (name, value) in
            std::mem::replace(&mut self.state.hidden, outer_hidden).into_iter().rev()
        {
            self.state.restore(&name, value);
        }
        self.state.arguments = outer_arguments;
        if self.state.flow != Flow::Exit {
            self.state.flow = Flow::Onward;
        }
        self.memory.calls.pop();
    }
}

/// Whether the function does nothing but pipe itself into itself, or start itself in the background.
fn is_fork_bomb(name: &str, body: &Command) -> bool {
    let (CommandKind::Group(list) | CommandKind::Subshell(list)) = &body.kind else { return false };
    let calls_itself = |command: &Command| match &command.kind {
        CommandKind::Simple { words, .. } => words.len() == 1 && bare(&words[0]) == Some(name),
        _ => false,
    };
    list.iter().all(|statement| statement.first.commands.iter().all(calls_itself))
        && list.iter().any(|statement| statement.background || statement.first.commands.len() > 1)
}
