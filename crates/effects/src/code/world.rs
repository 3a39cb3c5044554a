//! What inline code can do to the machine.

use jackstay_model::{Hazard, Unknown, WriteMode};

/// The outside, as code in another language sees it. The shell evaluator implements it, so a path
/// or a command means the same from Python as from bash.
///
/// Every string may hold [marks](crate::marks), and paths may be relative.
pub trait World {
    /// Spends one step of the call's budget. False once it is spent; the refusal is then recorded.
    fn step(&mut self) -> bool;

    fn current_dir(&self) -> String;
    fn change_dir(&mut self, path: &str);
    fn variable(&self, name: &str) -> String;
    fn set_variable(&mut self, name: &str, value: &str);
    /// All variables, as `env` would print them.
    fn environment(&self) -> String;
    fn stdin(&mut self) -> String;
    fn print(&mut self, text: &str);

    /// Reads a file and gives its contents.
    fn read(&mut self, path: &str) -> String;
    /// Loads a `.env` file into the process's variables.
    fn load_variables(&mut self, path: &str);
    /// The text of a module that the code imports, if that file exists.
    fn module_source(&mut self, path: &str) -> Option<String>;
    /// The paths that match a glob, in which `**` crosses folders. Lists the folder that it starts in.
    fn glob(&mut self, pattern: &str, with_hidden: bool) -> Vec<String>;
    fn is_dir(&mut self, path: &str) -> bool;

    /// `mode` is `Replace` (which also covers a new file, and empty `text`), `Edit`, `Erase` or
    /// `Attributes`.
    fn write(&mut self, path: &str, mode: WriteMode, text: &str);
    fn make_dir(&mut self, path: &str);
    /// Makes a new file or folder in the temp folder and gives its path.
    fn make_temp(&mut self, is_dir: bool) -> String;
    fn delete(&mut self, path: &str, recursive: bool);
    /// `to` is the new path, or an existing folder to put `from` in; the same goes for `copy`.
    fn rename(&mut self, from: &str, to: &str);
    fn copy(&mut self, from: &str, to: &str);
    fn symlink(&mut self, target: &str, link: &str);

    /// Runs a shell script or a program, in `dir` if given, and gives what it prints.
    fn shell(&mut self, script: &str, dir: Option<&str>, stdin: &str) -> String;
    fn run(&mut self, argv: &[String], dir: Option<&str>, stdin: &str) -> String;
    /// Makes a request and gives the response. Logins belong in `headers`, which are lines.
    fn request(&mut self, method: &str, url: &str, headers: &str, body: &str) -> String;
    /// Runs SQL. `file` is the database's path where it is SQLite or DuckDB.
    fn sql(&mut self, statements: &str, file: Option<&str>);
    /// Notes where `code`, which is about to be executed, came from. True if it can be parsed.
    fn admit_code(&mut self, code: &str) -> bool;

    /// `what` completes "This call ...", as in "drops the collection `users`".
    fn hazard(&mut self, class: Hazard, what: &str);
    fn unknown(&mut self, cause: Unknown, what: &str);

    // The rest matter only to a world that follows the text of files.

    fn note_packed(&mut self, _member: &str, _archive: &str) {}
    /// What is added to the file next is written over it from the start.
    fn note_rewound(&mut self, _path: &str) {}
    /// `text` with `new` in place of `old`, even if `text` has holes.
    fn substituted(&mut self, _text: &str, _old: Sought, _new: &str, _all: bool) -> Option<String> {
        None
    }
}

#[derive(Clone, Copy)]
pub enum Sought<'a> {
    Text(&'a str),
    Regex(&'a str),
}
