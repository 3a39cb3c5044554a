//! Open files, whole-file reads and writes, and the standard streams.

use std::path::Path;

use jackstay_model::WriteMode;
use jackstay_syntax::Language;

use super::paths;
use crate::code::World;
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

/// A file that is open for writing. Its text is gathered, so that the world sees one write of the
/// new contents rather than an emptying and then some appends.
pub struct OpenFile {
    path: String,
    /// How the next write counts.
    mode: WriteMode,
    text: String,
    /// It was opened to be read and then written over.
    rewinds: bool,
}

impl OpenFile {
    pub fn flush(&mut self, world: &mut dyn World) {
        if self.mode == WriteMode::Replace || !self.text.is_empty() {
            if std::mem::take(&mut self.rewinds) {
                world.note_rewound(&self.path);
            }
            world.write(&self.path, self.mode, &std::mem::take(&mut self.text));
            self.mode = WriteMode::Edit;
        }
    }
}

impl Machine<'_> {
    fn position_of(&self, file: &Value) -> Option<usize> {
        usize::try_from(file.as_handle("<file>")?.detail.as_int()?).ok()
    }

    pub fn is_output(&self, file: &Value) -> bool {
        self.position_of(file).is_some()
    }

    pub fn close_files(&mut self) {
        self.unflushed = (0..self.files.len()).collect();
        self.world();
    }

    /// A file that is read between being opened for writing and being written is empty by then.
    pub fn flush_emptied(&mut self, path: &str) {
        if !self.emptied.is_empty() {
            let position = self.emptied.remove(&Path::new(&self.current_dir()).join(path));
            self.unflushed.extend(position);
        }
    }

    /// Keeps open files where they are when the working folder changes.
    pub fn anchor_files(&mut self) {
        let dir = self.current_dir();
        self.spend(self.files.len() / 8);
        for file in self.files.iter_mut().filter(|file| !file.path.starts_with('/')) {
            file.path = format!("{dir}/{}", file.path);
        }
    }
}

pub fn open(m: &mut Machine, call: &Call) -> Value {
    let path = call.get(0, "file filename name path");
    let mode = m.option(call, "mode flags flag").unwrap_or_else(|| call.arg(1));
    let mode = match &mode {
        Value::Null | Value::Map(_) | Value::Function(_) => "r".into(),
        _ => m.text(&mode),
    };
    match path {
        Value::Int(0) => stdin(m, call),
        Value::Int(_) => stdout(m, call),
        Value::Handle(ref handle) if handle.kind == "<file>" => path,
        _ => m.given(&path).map_or_else(Value::unknown, |path| open_as(m, &path, &mode)),
    }
}

pub fn open_as(m: &mut Machine, path: &str, mode: &str) -> Value {
    m.world();
    let mode = mode.split(':').next().unwrap_or(mode);
    let rewinds = mode.contains('r') && mode.contains('+');
    let mode = match mode {
        _ if path.is_empty() => return Value::unknown(),
        _ if mode.contains('w') && !mode.contains('x') => WriteMode::Replace,
        _ if mode.contains(['a', 'x', 'c', '+']) || !marks::is_known(mode) => WriteMode::Edit,
        _ => return Value::handle("<file>", path, Value::Null),
    };
    if mode == WriteMode::Replace && marks::is_known(path) {
        m.emptied.insert(Path::new(&m.current_dir()).join(path), m.files.len());
    }
    m.files.push(OpenFile { path: path.to_owned(), mode, text: String::new(), rewinds });
    Value::handle("<file>", path, Value::count(m.files.len() - 1))
}

/// Opens a file for writing unless its options say otherwise.
pub fn create(m: &mut Machine, call: &Call) -> Value {
    let mode = m.option(call, "flags").unwrap_or_else(|| Value::text("w"));
    open(m, &Call::with([call.arg(0), mode]))
}

/// An archive is never empty, even with nothing in it.
pub fn open_archive(m: &mut Machine, call: &Call) -> Value {
    let file = open(m, call);
    write_text(m, &file, &marks::UNKNOWN.to_string());
    Value::handle("<archive>", file.as_handle("<file>").map_or("", |it| &it.text), Value::Null)
}

/// `os.open`, whose flags are constants that the tables turn into mode letters.
pub fn open_with_flags(m: &mut Machine, call: &Call) -> Value {
    let flags = m.text(&call.get(1, "flags")).replace(marks::UNKNOWN, "");
    open(m, &Call::with([call.arg(0), Value::text(flags)]))
}

/// Perl's `open`, which gives the handle to assign. Its mode may share a string with the path.
pub fn open_like_perl(m: &mut Machine, call: &Call) -> Value {
    let words = m.texts(&call.args);
    let Some((first, rest)) = words.split_first() else { return Value::unknown() };
    let first = first.trim();
    let command = match first {
        "-|" | "|-" => Some(rest.iter().map(Value::text).collect()),
        _ if first.starts_with('|') || first.ends_with('|') => {
            Some(vec![Value::text(first.trim_matches('|'))])
        }
        _ => None,
    };
    if let Some(command) = command {
        return super::processes::start_line_or_words(m, &Call::with(command));
    }
    if first.contains(">&") {
        return stdout(m, call);
    }
    let path = rest.first().map_or(first.trim_start_matches(['<', '>', '+', ' ']), |path| path);
    let mode = [(">>", "a"), (">", "w"), ("+>", "w"), ("+<", "r+")]
        .iter()
        .find(|it| first.starts_with(it.0));
    open_as(m, path, mode.map_or("r", |it| it.1))
}

pub fn stdin(_: &mut Machine, _: &Call) -> Value {
    Value::handle("<stdin>", "", Value::Null)
}

pub fn stdout(_: &mut Machine, _: &Call) -> Value {
    Value::handle("<stdout>", "", Value::Null)
}

pub fn input(m: &mut Machine, _: &Call) -> Value {
    Value::text(marks::derived([m.world().stdin().as_str()]))
}

/// All that is in a file, which is given open or by its path.
pub fn read(m: &mut Machine, call: &Call) -> Value {
    match call.get(0, "path filepath_or_buffer") {
        Value::Int(0) => Value::text(m.world().stdin()),
        file @ Value::Handle(_) => Value::Text(m.contents(&file)),
        path => match m.given(&path) {
            Some(path) if matches!(&*path, "php://stdin" | "/dev/stdin") => {
                Value::text(m.world().stdin())
            }
            Some(url) if url.contains("://") => Value::text(m.world().request("GET", &url, "", "")),
            Some(path) => Value::text(m.read(&path)),
            None => Value::unknown(),
        },
    }
}

/// Some of what is in a file, or something made from it.
pub fn read_some(m: &mut Machine, call: &Call) -> Value {
    let text = read(m, call);
    m.derive(&[text])
}

pub fn read_lines(m: &mut Machine, call: &Call) -> Value {
    let text = read(m, call);
    let text = m.text(&text);
    m.lines(&text)
}

/// Writes the other arguments to the stream that is the first.
pub fn write(m: &mut Machine, call: &Call) -> Value {
    let data = if m.is(Language::JavaScript) { call.args.get(1..2) } else { call.args.get(1..) };
    let mut text = String::new();
    for value in data.unwrap_or_default().iter().filter(|it| !matches!(it, Value::Function(_))) {
        match value {
            Value::List(_) => text.push_str(&super::text::joined(m, value, "")),
            _ => text.push_str(&m.contents(value)),
        }
    }
    write_text(m, &call.arg(0), &text);
    call.arg(0)
}

pub fn write_text(m: &mut Machine, stream: &Value, text: &str) {
    m.spend_on(text.len());
    if let Some(position) = m.position_of(stream) {
        let written = &mut m.files[position].text;
        if !(written.ends_with(text) && text.chars().all(marks::is_mark)) {
            written.push_str(text);
        }
        if !text.is_empty() && m.unflushed.last() != Some(&position) {
            m.unflushed.push(position);
        }
    } else if stream.as_handle("<process>").is_some() {
        super::processes::feed(m, &Call::with([stream.clone(), Value::text(text)]));
    } else if stream.as_handle("<request>").is_some() {
        super::network::send(m, &Call::with([stream.clone(), Value::text(text)]));
    } else if stream.as_handle("<stdout>").is_some() {
        m.print(text);
    }
}

/// Copies the first stream into the second.
pub fn pipe(m: &mut Machine, call: &Call) -> Value {
    write(m, &call.pick([1, 0]))
}

/// Writes some form of the first argument to the stream that is the second, or else gives it.
pub fn dump(m: &mut Machine, call: &Call) -> Value {
    let text = m.derive(&[call.arg(0)]);
    write(m, &Call::with([call.get(1, "fp stream file"), text.clone()]));
    text
}

pub fn close(m: &mut Machine, call: &Call) -> Value {
    write(m, call);
    let position = m.position_of(&call.arg(0));
    m.unflushed.extend(position);
    m.world();
    Value::word()
}

/// Cuts an open file short. After a write, that only drops what is left of the old contents.
pub fn truncate(m: &mut Machine, call: &Call) -> Value {
    let file = m.position_of(&call.arg(0)).and_then(|position| m.files.get_mut(position));
    if let Some(file) = file.filter(|file| file.text.is_empty()) {
        file.mode = WriteMode::Replace;
    }
    Value::word()
}

/// Writes a whole file.
pub fn save(m: &mut Machine, call: &Call) -> Value {
    let mode = m.option(call, "flag mode").unwrap_or_else(|| call.arg(2));
    let appends =
        mode.known_text().is_some_and(|mode| mode.starts_with('a')) || m.flag(call, "append");
    write_whole(m, call, if appends { WriteMode::Edit } else { WriteMode::Replace })
}

pub fn append(m: &mut Machine, call: &Call) -> Value {
    write_whole(m, call, WriteMode::Edit)
}

fn write_whole(m: &mut Machine, call: &Call, mode: WriteMode) -> Value {
    if matches!(call.arg(0), Value::Int(_)) || call.arg(0).as_handle("<stdout>").is_some() {
        return write(m, &Call::with([Value::handle("<stdout>", "", Value::Null), call.arg(1)]));
    }
    let text = m.contents(&call.get(1, "data"));
    if let Some(path) = m.given(&call.arg(0)) {
        m.world().write(&path, mode, &text);
    }
    Value::word()
}

/// Saves the receiver in the file that the next argument names, as `frame.to_csv(path)` does.
pub fn export(m: &mut Machine, call: &Call) -> Value {
    let text = m.derive(&[call.arg(0)]);
    match call.arg(1) {
        path @ (Value::Text(_) | Value::Path(_)) => save(m, &Call::with([path, text.clone()])),
        stream => write(m, &Call::with([stream, text.clone()])),
    };
    text
}

/// Python's `fileinput`, which may rewrite the files that it reads.
pub fn read_each(m: &mut Machine, call: &Call) -> Value {
    let mut paths = m.texts(&[call.get(0, "files")]);
    if paths.is_empty() {
        paths = m.script.args.iter().map(|path| path.as_str().into()).collect();
    }
    let mut texts = Vec::new();
    for path in &paths {
        let text = marks::derived([m.read(path).as_str()]);
        if m.truth(&call.get(1, "inplace")) != Some(false) {
            m.world().write(path, WriteMode::Edit, &text);
        }
        texts.push(Value::text(text));
    }
    if paths.is_empty() { input(m, call) } else { m.derive(&texts) }
}

/// Prints the arguments on one line.
pub fn print_line(m: &mut Machine, call: &Call) -> Value {
    let default = if m.is(Language::Ruby) { "\n" } else { " " };
    let mut option = |name, default: &str| {
        call.by_name(name).and_then(|it| m.given(&it)).unwrap_or(default.into())
    };
    let (separator, end) = (option("sep", default), option("end", "\n"));
    print_joined(m, call, &separator, &end)
}

/// Prints the arguments with nothing between or after them.
pub fn print(m: &mut Machine, call: &Call) -> Value {
    print_joined(m, call, "", "")
}

fn print_joined(m: &mut Machine, call: &Call, separator: &str, end: &str) -> Value {
    let texts = call.args.iter().map(|value| match value {
        Value::List(_) if m.is(Language::Ruby) || m.is(Language::Perl) => {
            super::text::joined(m, value, separator).into()
        }
        _ => m.text(value),
    });
    let text = texts.collect::<Vec<_>>().join(separator) + end;
    match call.by_name("file").filter(|file| !file.is_null()) {
        Some(file) => write_text(m, &file, &text),
        None => m.print(&text),
    }
    Value::word()
}

/// Writes a line to the stream that is the first argument.
pub fn write_line(m: &mut Machine, call: &Call) -> Value {
    let mut line = call.skip(1);
    line.named.push(("file".into(), call.arg(0)));
    print_line(m, &line)
}

pub fn temp_file(m: &mut Machine, call: &Call) -> Value {
    let path = paths::temp_name(m, call);
    let path = m.text(&path);
    open_as(m, &path, "w")
}

pub fn temp_file_and_path(m: &mut Machine, call: &Call) -> Value {
    let file = temp_file(m, call);
    let path = Value::Text(m.text(&file));
    m.heap.list(vec![file, path], true)
}

pub fn read_json(m: &mut Machine, call: &Call) -> Value {
    let json = read(m, call);
    super::text::parse_json(m, &Call::with([json]))
}

pub fn read_aloud(m: &mut Machine, call: &Call) -> Value {
    let contents = read(m, call);
    print(m, &Call::with([contents]))
}
