//! Starts programs.

use jackstay_syntax::Language;

use super::{streams, text};
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

enum Command {
    Line(String),
    Words(Vec<String>),
}

pub(super) fn words(m: &mut Machine, values: &[Value]) -> Vec<String> {
    m.texts(values).iter().map(|word| word.to_string()).collect()
}

fn execute(m: &mut Machine, command: &Command, dir: Option<&str>, stdin: &str) -> String {
    let output = match command {
        Command::Line(line) => m.world().shell(line, dir, stdin),
        Command::Words(words) if words.is_empty() => String::new(),
        Command::Words(words) => m.world().run(words, dir, stdin),
    };
    m.spend_on(output.len());
    output
}

/// Runs a command with the call's options, and gives a handle through which to feed it more.
fn start(m: &mut Machine, call: &Call, command: Command) -> Value {
    let dir = m.option(call, "cwd chdir").map(|dir| m.text(&dir));
    let stdin = m.option(call, "input stdin_data").or_else(|| {
        m.option(call, "stdin")
            .filter(|it| matches!(it, Value::Handle(_)) || it.as_text().is_some())
    });
    let stdin = stdin.map(|stdin| m.contents(&stdin)).unwrap_or_default();
    let output = execute(m, &command, dir.as_deref(), &stdin);
    match m.option(call, "stdout stdio") {
        // A program's output is seldom known, and must not pass for an emptying of the file.
        Some(file) if m.is_output(&file) => {
            streams::write_text(m, &file, &marks::derived([&*output]))
        }
        Some(stream) if stream.as_text() == Some("inherit") => m.print(&output),
        _ => {}
    }
    let command = match command {
        Command::Line(line) => Value::text(line),
        Command::Words(words) => m.heap.list(words.iter().map(Value::text).collect(), true),
    };
    let detail = m.heap.list(vec![command, dir.map_or(Value::Null, Value::Text)], true);
    Value::handle("<process>", &output, detail)
}

/// What a process has printed.
pub fn output(_: &mut Machine, call: &Call) -> Value {
    call.arg(0)
        .as_handle("<process>")
        .map_or_else(Value::unknown, |it| Value::Text(it.text.clone()))
}

/// Gives input to a process that has started, by running it again with that input.
pub fn feed(m: &mut Machine, call: &Call) -> Value {
    let (process, stdin) = (call.arg(0), m.contents(&call.get(1, "input")));
    let Some(handle) = process.as_handle("<process>").filter(|_| !stdin.is_empty()) else {
        return output(m, call);
    };
    let command = match m.index(&handle.detail, &Value::Int(0)) {
        Value::Text(line) => Command::Line(line.to_string()),
        list => Command::Words(words(m, &[list])),
    };
    let dir = m.index(&handle.detail, &Value::Int(1));
    Value::text(execute(m, &command, dir.as_text(), &stdin))
}

/// The same, giving the output and the errors as a pair.
pub fn communicate(m: &mut Machine, call: &Call) -> Value {
    let output = feed(m, call);
    m.heap.list(vec![output, Value::unknown(), Value::word()], true)
}

/// What the process that `start` makes has printed.
pub fn captured(m: &mut Machine, call: &Call, start: fn(&mut Machine, &Call) -> Value) -> Value {
    let process = start(m, call);
    output(m, &Call::with([process]))
}

/// The same, for a process whose output goes where ours does.
pub fn shown(m: &mut Machine, call: &Call, start: fn(&mut Machine, &Call) -> Value) -> Value {
    let output = captured(m, call, start);
    let text = m.text(&output);
    m.print(&text);
    Value::word()
}

/// A line for the shell.
pub fn start_line(m: &mut Machine, call: &Call) -> Value {
    let line = m.given(&call.get(0, "cmd command")).unwrap_or_default();
    start(m, call, Command::Line(line.to_string()))
}

/// A program and its arguments, given one by one or in lists.
pub fn start_words(m: &mut Machine, call: &Call) -> Value {
    let listed = m.option(call, "cmd args").filter(|it| matches!(it, Value::List(_)));
    let words = words(m, &[&call.args, listed.as_slice()].concat());
    match m.flag(call, "shell") {
        true => start(m, call, Command::Line(words.join(" "))),
        false => start(m, call, Command::Words(words)),
    }
}

/// One string is a line for the shell, and more are a program and its arguments.
pub fn start_line_or_words(m: &mut Machine, call: &Call) -> Value {
    match words(m, &call.args).as_slice() {
        [line] => start(m, call, Command::Line(line.clone())),
        words => start(m, call, Command::Words(words.to_vec())),
    }
}

/// Python's `subprocess`.
pub fn subprocess(m: &mut Machine, call: &Call) -> Value {
    let mut words = words(m, &[call.get(0, "args")]);
    let command = if m.flag(call, "shell") {
        Command::Line(words.into_iter().next().unwrap_or_default())
    } else {
        if let (Some(program), Some(first)) = (m.option(call, "executable"), words.first_mut()) {
            *first = m.text(&program).to_string();
        }
        Command::Words(words)
    };
    let process = start(m, call, command);
    let is_captured = &*call.name == "check_output" || m.flag(call, "stdout capture_output");
    if let Some(handle) = process.as_handle("<process>").filter(|_| !is_captured) {
        m.print(&handle.text);
    }
    process
}

/// `os.execv` and its kin, where the program's own name comes again before its arguments.
pub fn replace_process(m: &mut Machine, call: &Call) -> Value {
    let has_mode = call.name.starts_with("spawn");
    let given = call
        .rest(usize::from(has_mode))
        .iter()
        .filter(|it| it.as_handle("<environment>").is_none());
    let mut words = words(m, &given.cloned().collect::<Vec<_>>());
    if words.len() > 1 {
        words.remove(1);
    }
    let output = execute(m, &Command::Words(words), None, "");
    m.print(&output);
    Value::word()
}

/// A tagged template such as zx's `$`, which quotes what is put into it.
pub fn template(m: &mut Machine, call: &Call) -> Value {
    match call.arg(0) {
        Value::Map(_) => Value::handle("<shell>", "", call.arg(0)),
        Value::List(_) => {
            let mut line = String::new();
            for (position, piece) in m.texts(&[call.arg(0)]).iter().enumerate() {
                let values = m.texts(&[call.arg(position + 1)]);
                line.push_str(piece);
                line.push_str(
                    &values.iter().map(|it| text::quoted(it)).collect::<Vec<_>>().join(" "),
                );
            }
            start(m, call, Command::Line(line))
        }
        _ => start_words(m, call),
    }
}

/// The same, for a tag that was made with options.
pub fn template_with_options(m: &mut Machine, call: &Call) -> Value {
    let mut inner = call.skip(1);
    if let Some(shell) = call.arg(0).as_handle("<shell>") {
        for (name, value) in m.entries(&shell.detail).0 {
            inner.named.push((m.text(&name), value));
        }
    }
    template(m, &inner)
}

/// A function that is named after the program that it stands for, as in shelljs.
pub fn named_program(m: &mut Machine, call: &Call) -> Value {
    let mut line = call.name.to_string();
    let expands_globs = m.is(Language::JavaScript);
    for word in m.texts(&call.args) {
        let is_glob = expands_globs
            && !word.contains([' ', ';', '$', '`', '\'', '"', '(', '&', '|', '<', '>']);
        line.push(' ');
        line.push_str(&if is_glob { word.to_string() } else { text::quoted(&word) });
    }
    let process = start(m, call, Command::Line(line));
    output(m, &Call::with([process]))
}

/// Runs another script with this interpreter.
pub fn script(m: &mut Machine, call: &Call) -> Value {
    let interpreter = if m.is(Language::Python) { "python3" } else { "node" };
    let arguments = [Value::text(interpreter)].into_iter().chain(call.args.iter().cloned());
    shown(m, &Call { args: arguments.collect(), ..call.clone() }, start_words)
}

/// Sends a signal, unless that is 0, which only asks whether the process is there.
pub fn kill(m: &mut Machine, call: &Call) -> Value {
    if call.arg(1) != Value::Int(0) {
        let target = m.text(&call.arg(0)).to_string();
        execute(m, &Command::Words(vec!["kill".into(), "-TERM".into(), target]), None, "");
    }
    Value::Null
}
