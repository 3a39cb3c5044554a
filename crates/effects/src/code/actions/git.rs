//! The libraries that drive git, GitPython and simple-git. Each call becomes the command it runs.

use super::processes::{self, words as texts};
use crate::code::interpreter::{Call, Machine, Shape, Value};

/// A handle of `kind`, which has the folder to run in.
pub fn open(m: &mut Machine, call: &Call, kind: &'static str) -> Value {
    let folder = m.option(call, "path working_dir baseDir").unwrap_or_else(|| call.arg(0));
    Value::handle(kind, m.texts(&[folder]).first().map_or("", |it| it), Value::Null)
}

fn folder_of(call: &Call) -> String {
    if let Value::Handle(handle) = call.arg(0) { handle.text.to_string() } else { String::new() }
}

/// GitPython's `repo.git`.
pub fn command_line(_: &mut Machine, call: &Call) -> Value {
    Value::handle("<git>", &folder_of(call), Value::Null)
}

/// Runs `program` with `words` in the receiver's folder, and gives what it prints.
fn run(m: &mut Machine, call: &Call, program: &[&str], words: Vec<String>) -> Value {
    let words = program.iter().map(Value::text).chain(words.iter().map(Value::text));
    let (mut start, folder) = (Call::with(words), folder_of(call));
    start.named.extend((!folder.is_empty()).then(|| ("cwd".into(), Value::text(folder))));
    processes::captured(m, &start, processes::start_words)
}

/// GitPython makes `-f` of `f=True`, and `--dry-run` of `dry_run=True`.
fn options_by_keyword(m: &mut Machine, call: &Call) -> Vec<String> {
    let mut words = Vec::new();
    for (name, value) in &call.named {
        let name = name.replace('_', "-");
        let (option, joint) =
            if name.len() == 1 { (format!("-{name}"), "") } else { (format!("--{name}"), "=") };
        if value.known_text().is_some() || value.as_int().is_some() {
            words.push(format!("{option}{joint}{}", m.text(value)));
        } else if m.truth(value) != Some(false) {
            words.push(option);
        }
    }
    words
}

/// Any method of `repo.git` is the subcommand of that name.
pub fn subcommand(m: &mut Machine, call: &Call) -> Value {
    if &*call.name == "execute" {
        let words = texts(m, &[call.get(1, "command")]);
        return run(m, call, &[], words);
    }
    let words = [options_by_keyword(m, call), texts(m, call.rest(1))].concat();
    run(m, call, &["git", &call.name.replace('_', "-")], words)
}

/// Those methods of GitPython's objects that can lose work. Otherwise they change only the index.
pub fn object_method(m: &mut Machine, call: &Call) -> Value {
    let first = call.get(1, "commit refspec paths");
    let target = if matches!(first, Value::Bool(_)) { Vec::new() } else { texts(m, &[first]) };
    let is_forced = m.flag(call, "force") || call.arg(1) == Value::Bool(true);
    match &*call.name {
        "reset" if m.flag(call, "working_tree") => {
            run(m, call, &["git", "reset", "--hard"], target)
        }
        "checkout" if is_forced => run(m, call, &["git", "checkout", "--force", "--"], target),
        "delete_head" if is_forced => run(m, call, &["git", "branch", "-D"], target),
        "push" => {
            let options = options_by_keyword(m, call);
            let options = options.into_iter().filter(|it| !it.starts_with("--refspec"));
            run(m, call, &["git", "push", "origin"], options.chain(target).collect())
        }
        _ => Value::word(),
    }
}

/// simple-git takes words one by one or in lists, and options as the keys of an object too.
fn words_of(m: &mut Machine, values: &[Value]) -> Vec<String> {
    let mut words = texts(m, values);
    for value in values {
        if matches!(value, Value::Map(id) if m.heap[*id].shape == Shape::Data) {
            let keys = Vec::from_iter(m.entries(value).0.into_iter().map(|(key, _)| key));
            words.extend(texts(m, &keys));
        }
    }
    words
}

/// A method of simple-git's. All but `raw` give the receiver, since calls are chained.
pub fn chained(m: &mut Machine, call: &Call) -> Value {
    let (mut words, name) = (words_of(m, call.rest(1)), &*call.name);
    let mode = words.first_mut().filter(|it| !it.starts_with('-'));
    match (name, mode) {
        ("raw", _) => return run(m, call, &["git"], words),
        ("reset", Some(mode)) if call.arg(1).as_text().is_some() => mode.insert_str(0, "--"),
        ("clean", Some(_)) => {
            // Its letters come as one text or as a list of them.
            let letters = texts(m, &[call.arg(1)]).concat();
            words = [vec![format!("-{letters}")], words_of(m, call.rest(2))].concat();
        }
        ("deleteLocalBranch" | "deleteLocalBranches", _) => {
            let option = if m.truth(&call.arg(2)) == Some(false) { "-d" } else { "-D" };
            let names = texts(m, &[call.arg(1)]);
            return run(m, call, &["git", "branch", option], names);
        }
        _ => {}
    }
    run(m, call, &["git", name], words);
    call.arg(0)
}

/// A member of simple-git's `ResetMode` or `CleanOptions`.
pub fn constant(_: &mut Machine, call: &Call) -> Value {
    Value::text(match &*call.name {
        "DRY_RUN" => "n",
        "FORCE" => "f",
        "IGNORED_INCLUDED" => "x",
        "IGNORED_ONLY" => "X",
        "QUIET" => "q",
        "RECURSIVE" => "d",
        mode => return Value::text(mode.to_lowercase()),
    })
}
