//! A world that writes down what it is told, over a few made-up files in `/p`.

use std::collections::HashMap;

use jackstay_model::{Hazard, Unknown, WriteMode, limits};

use crate::code::World;
use crate::code::actions::{paths, patterns};
use crate::marks;

const FILES: &[(&str, &str)] = &[
    ("/p/.env", "<secret>"),
    ("/p/a.txt", "one\ntwo\n"),
    ("/p/b.log", ""),
    (
        "/p/helper.js",
        "exports.wipe = p => fs.rmSync(p); if (require.main === module) fs.rmSync('main')",
    ),
    (
        "/p/helper.py",
        "import os\ndef wipe(p): os.remove(p)\nif __name__ == '__main__': wipe('main')",
    ),
    ("/p/lib.php", "<?php unlink('from-lib');"),
    ("/p/lib.pl", "unlink 'from-lib';"),
    ("/p/lib.rb", "File.delete 'from-lib'"),
    ("/p/src/x.py", "print('x')"),
    ("/p/src/y.pyc", ""),
];
const DIRS: &[&str] = &["/p", "/p/src"];

#[derive(Default)]
pub struct Recorder {
    pub events: Vec<String>,
    pub steps: usize,
    dir: Option<String>,
    variables: HashMap<String, String>,
}

impl Recorder {
    fn note(&mut self, event: String) {
        let names = [
            (marks::UNKNOWN, "?"),
            (marks::NAME, "#"),
            (marks::UNSET, "<unset>"),
            (marks::DOWNLOAD, "<net>"),
            (marks::DECODED, "<decoded>"),
            (marks::SECRET, "<secret>"),
            (marks::ENVIRONMENT, "<env>"),
            ('\n', " "),
        ];
        let event = names.iter().fold(event, |event, (mark, name)| event.replace(*mark, name));
        self.events.push(event.trim_end().to_owned());
    }

    fn absolute(&self, path: &str) -> String {
        paths::absolute(&self.current_dir(), path)
    }

    fn start(&mut self, command: String, dir: Option<&str>, stdin: &str) -> String {
        let dir = dir.map(|dir| format!(" in {dir}")).unwrap_or_default();
        self.note(format!("{command}{dir}{}{stdin}", if stdin.is_empty() { "" } else { " < " }));
        marks::UNKNOWN.into()
    }
}

impl World for Recorder {
    fn step(&mut self) -> bool {
        self.steps += 1;
        if self.steps == limits::STEPS {
            self.note("out of steps".to_owned());
        }
        self.steps < limits::STEPS
    }

    fn current_dir(&self) -> String {
        self.dir.clone().unwrap_or_else(|| "/p".to_owned())
    }

    fn change_dir(&mut self, path: &str) {
        self.dir = Some(self.absolute(path));
    }

    fn variable(&self, name: &str) -> String {
        self.variables.get(name).cloned().unwrap_or_else(|| match name {
            "HOME" => "/home/me".to_owned(),
            "TOKEN" => marks::SECRET.into(),
            _ => marks::UNSET.into(),
        })
    }

    fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    fn environment(&self) -> String {
        marks::ENVIRONMENT.into()
    }

    fn stdin(&mut self) -> String {
        "print('stdin')".to_owned()
    }

    fn print(&mut self, text: &str) {
        self.note(format!("print {text}"));
    }

    fn read(&mut self, path: &str) -> String {
        self.note(format!("read {path}"));
        self.module_source(path).unwrap_or_else(|| marks::UNKNOWN.into())
    }

    fn load_variables(&mut self, path: &str) {
        self.note(format!("load {path}"));
    }

    fn module_source(&mut self, path: &str) -> Option<String> {
        FILES
            .iter()
            .find(|file| file.0 == self.absolute(path))
            .map(|file| file.1.replace("<secret>", &marks::SECRET.to_string()))
    }

    fn glob(&mut self, pattern: &str, with_hidden: bool) -> Vec<String> {
        let absolute = self.absolute(pattern);
        let fits = |path: &&str| {
            let depth = |path: &str| path.matches('/').count();
            (pattern.contains("**") || depth(path) == depth(&absolute))
                && (with_hidden || !path.contains("/."))
                && patterns::wildcard(&absolute.replace("**/", "*"), path) == Some(true)
        };
        let paths = FILES.iter().map(|file| file.0).chain(DIRS.iter().copied()).filter(fits);
        let prefix =
            if pattern.starts_with('/') { String::new() } else { self.current_dir() + "/" };
        paths.map(|path| path.strip_prefix(&prefix).unwrap_or(path).to_owned()).collect()
    }

    fn is_dir(&mut self, path: &str) -> bool {
        DIRS.contains(&self.absolute(path).as_str())
    }

    fn write(&mut self, path: &str, mode: WriteMode, text: &str) {
        let verb = match mode {
            WriteMode::Replace => "write",
            WriteMode::Edit => "edit",
            WriteMode::Erase => "erase",
            _ => "touch",
        };
        self.note(format!("{verb} {path} {text}"));
    }

    fn make_dir(&mut self, path: &str) {
        self.note(format!("mkdir {path}"));
    }

    fn make_temp(&mut self, _: bool) -> String {
        "/tmp/new".to_owned()
    }

    fn delete(&mut self, path: &str, recursive: bool) {
        self.note(format!("delete {}{path}", if recursive { "-r " } else { "" }));
    }

    fn rename(&mut self, from: &str, to: &str) {
        self.note(format!("move {from} {to}"));
    }

    fn copy(&mut self, from: &str, to: &str) {
        self.note(format!("copy {from} {to}"));
    }

    fn symlink(&mut self, target: &str, link: &str) {
        self.note(format!("link {target} {link}"));
    }

    fn shell(&mut self, script: &str, dir: Option<&str>, stdin: &str) -> String {
        self.start(format!("shell {script}"), dir, stdin)
    }

    fn run(&mut self, argv: &[String], dir: Option<&str>, stdin: &str) -> String {
        self.start(format!("run {}", argv.join(",")), dir, stdin)
    }

    fn request(&mut self, method: &str, url: &str, _: &str, body: &str) -> String {
        self.note(format!("{method} {url} {body}"));
        marks::DOWNLOAD.into()
    }

    fn sql(&mut self, statements: &str, file: Option<&str>) {
        self.start(format!("sql {statements}"), file, "");
    }

    fn admit_code(&mut self, code: &str) -> bool {
        let is_plain = marks::sources([code]).is_empty() && !code.starts_with(marks::is_mark);
        if !is_plain {
            self.note(format!("admit {code}"));
        }
        is_plain
    }

    fn hazard(&mut self, class: Hazard, _: &str) {
        self.note(format!("{class:?}"));
    }

    fn unknown(&mut self, cause: Unknown, what: &str) {
        self.note(format!("{cause:?}: {what}"));
    }
}
