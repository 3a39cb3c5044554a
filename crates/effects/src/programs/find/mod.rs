//! `find` and `fd`: which files they would pick, and what they would do to them.

mod expression;
mod fd;

use std::path::Path;
use std::rc::Rc;

use jackstay_worktree::is_build_output;

use super::Invocation;
use super::listing::dir_name;
use crate::machine::{Follow, Kind, Machine, Stream, base_name, join};
use crate::shell::condense;
use crate::{Consulted, marks};
use expression::{Action, Query};
pub use fd::fd;

/// Outside the project a walk stops after this many entries; an unknown name stands for the rest.
const MOST_ENTRIES_OUTSIDE: usize = 20_000;

/// A file that a walk comes to.
struct Entry {
    /// As the program would print it.
    path: String,
    kind: Kind,
    depth: usize,
}

pub fn find(machine: &mut Machine, call: &Invocation) {
    let is_global =
        |word: &&String| matches!(word.as_str(), "-H" | "-L" | "-P" | "-E" | "-x" | "-s");
    let words = &call.arguments[call.arguments.iter().take_while(is_global).count()..];
    let count = words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count();
    let (starts, expression) = words.split_at(count);
    let starts = if starts.is_empty() { vec![".".to_owned()] } else { starts.to_vec() };
    match Query::parse(expression) {
        Some(query) => run_query(machine, starts, query),
        None => machine.refuse_nesting(),
    }
}

fn run_query(machine: &mut Machine, starts: Vec<String>, query: Query) {
    starts.iter().for_each(|start| machine.list(start));
    if query.actions.iter().all(|action| *action == Action::Print) {
        let cwd = machine.cwd();
        return machine.print(Stream::deferred(move |machine| {
            let mut text = String::new();
            machine.in_dir(Some(&cwd), |machine| {
                text = walk(machine, &starts, &query)
                    .concat()
                    .iter()
                    .map(|it| format!("{}\n", it.path))
                    .collect();
            });
            text
        }));
    }
    for (action, entries) in query.actions.iter().zip(walk(machine, &starts, &query)) {
        act(machine, action, entries);
    }
}

/// For each of the query's actions, the entries that may reach it.
fn walk(machine: &mut Machine, starts: &[String], query: &Query) -> Vec<Vec<Rc<Entry>>> {
    machine.focus.note(Consulted::Names);
    let mut reached = vec![Vec::new(); query.actions.len()];
    for start in starts {
        let real = machine.locate(start, Follow::Links).filter(|_| marks::is_known(start));
        let is_ours = real.as_ref().is_some_and(|real| {
            real.starts_with(machine.site.project()) || machine.disk.is_changed(real)
        });
        let mut budget = if is_ours { usize::MAX } else { MOST_ENTRIES_OUTSIDE };
        let mut pending = Vec::from_iter(real.map(|real| (start.clone(), real, 0)));
        while let Some((path, real, depth)) = pending.pop() {
            let kind = machine.disk.kind(&real);
            if kind == Kind::Missing || budget == 0 || !machine.spend(1 + query.size / 8) {
                continue;
            }
            budget -= 1;
            let entry = Rc::new(Entry { path, kind, depth });
            let visit = query.visit(&entry, &real);
            visit.actions.iter().for_each(|action| reached[*action].push(Rc::clone(&entry)));
            if kind == Kind::Dir && visit.enters && enters(machine, query, &real, depth) {
                for name in machine.disk.names(&real).into_iter().rev() {
                    let child = real.join(&name);
                    if !query.skips(machine, &child) {
                        pending.push((
                            join(&entry.path, &marks::of_path(Path::new(&name))),
                            child,
                            depth + 1,
                        ));
                    }
                }
            }
        }
        // What lies outside may be there unseen, or past the budget.
        if !is_ours {
            let path =
                join(&join(start, marks::NAME.encode_utf8(&mut [0; 4])), &query.sample_name());
            let entry = Rc::new(Entry { path, kind: Kind::File, depth: 1 });
            reached.iter_mut().for_each(|entries| entries.push(Rc::clone(&entry)));
        }
    }
    reached
}

/// Ignored build output is large and holds nothing that a rule protects.
fn enters(machine: &Machine, query: &Query, dir: &Path, depth: usize) -> bool {
    let is_disposable = || {
        is_build_output(dir) && machine.site.repo_at(dir).is_some_and(|it| it.is_ignored(dir, true))
    };
    depth < query.max_depth && !(depth > 0 && is_disposable())
}

fn act(machine: &mut Machine, action: &Action, entries: Vec<Rc<Entry>>) {
    let paths = || entries.iter().map(|entry| entry.path.clone());
    match action {
        Action::Print => machine.print(paths().map(|path| path + "\n").collect::<String>()),
        Action::PrintFolder => {
            machine.print(paths().map(|it| format!("{}\n", dir_name(&it))).collect::<String>())
        }
        Action::Write(path) => machine.write_unknown(path),
        // A folder only goes if it is empty, so its files are all that can be lost.
        Action::Delete => {
            let files = entries.iter().filter(|entry| entry.kind != Kind::Dir);
            files.for_each(|entry| machine.delete(&entry.path, false));
        }
        // The command is judged even if nothing matches today.
        Action::Run { command, .. } if entries.is_empty() => run_for(machine, command, &[], None),
        Action::Run { command, in_dir: false, at_once: true } => {
            run_for(machine, command, &paths().collect::<Vec<_>>(), None);
        }
        Action::Run { command, in_dir, .. } => {
            for path in condense(paths().collect()) {
                let name = if *in_dir { format!("./{}", base_name(&path)) } else { path.clone() };
                run_for(machine, command, &[name], in_dir.then(|| dir_name(&path)));
            }
        }
    }
}

fn run_for(machine: &mut Machine, command: &[String], paths: &[String], dir: Option<&str>) {
    let sample = paths.first().cloned().unwrap_or(marks::NOTHING.into());
    let mut argv = Vec::new();
    for word in command {
        if word == "{}" && !paths.is_empty() {
            argv.extend_from_slice(paths);
        } else if machine.spend_on_bytes(word.len() * sample.len() / 2) {
            argv.push(word.replace("{}", &sample));
        }
    }
    machine.in_dir(dir, |machine| machine.run_program(&argv));
}
