//! A repository with tests, and the runners to run them.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::user::{User, installed};

pub const PYTHON: &str = include_str!("projects/python.txt");

/// A file, some text in it, what takes its place, and the tests that this reaches; `*` is all of them.
/// With no text to replace, the file is made anew.
pub type Edit<'a> = (&'a str, &'a str, &'a str, &'a str);

pub struct Project {
    pub user: User,
    pub variables: Vec<(&'static str, String)>,
}

/// The last part of each name, such as `total` of `tests/test_cart.py::test_total`.
fn names(report: &Value, is_wanted: impl Fn(&Value) -> bool) -> String {
    let suites = report["suites"].as_array().unwrap();
    let tests = suites.iter().flat_map(|it| it["tests"].as_array().unwrap());
    let short = |test: &Value| {
        let last = test["name"].as_str().unwrap().rsplit([':', '/']).next().unwrap();
        let last = last.trim_start_matches("test_").split('.').next().unwrap();
        last.replace(" (doctest ", "#").replace(')', "")
    };
    let mut names = Vec::from_iter(tests.filter(|it| is_wanted(it)).map(short));
    names.sort();
    names.join(" ")
}

impl Project {
    /// In `files`, each file follows a line such as `--- src/lib.rs`.
    pub fn new(files: &str) -> Self {
        let own = |name, usual| {
            let usual = std::env::home_dir().unwrap().join(usual).display().to_string();
            (name, std::env::var(name).unwrap_or(usual))
        };
        let folders = std::env::var("PATH").unwrap();
        let has_runner = |folder: &&str| {
            ["cargo", "cargo-nextest", "node"].iter().any(|it| Path::new(folder).join(it).exists())
        };
        let path =
            Vec::from_iter(folders.split(':').filter(has_runner).chain(["/usr/bin", "/bin"]));
        let python = installed("new-python/bin/python").display().to_string();
        let variables = vec![
            ("PATH", path.join(":")),
            own("RUSTUP_HOME", ".rustup"),
            ("JACKSTAY_PYTHON", python),
        ];
        let project = Self { user: User::new(), variables };
        project.add(files);
        project.user.commit("Add the project");
        project
    }

    pub fn add(&self, files: &str) {
        for file in format!("\n{files}").split("\n--- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            self.user.write(path, format!("{}\n", text.trim_end()));
        }
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = self.user.jackstay(&Vec::from_iter(words.split_whitespace()));
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Stdout, stderr and the exit code.
    pub fn run(&self, words: &str) -> String {
        self.user.piped(&mut self.command(words), "")
    }

    fn report(&self, options: &str) -> Value {
        let output = self.command(&format!("--json test {options}")).output().unwrap();
        // The test harness shows this only on a failure.
        println!("{}", String::from_utf8_lossy(&[&*output.stderr, &output.stdout].concat()));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The tests that really ran; then, after a `!`, those of them that failed.
    pub fn ran(&self, options: &str) -> String {
        let report = self.report(options);
        let is_run = |it: &Value| it["treatment"] == "passed" || it["treatment"] == "failed";
        let failed = names(&report, |it| it["treatment"] == "failed");
        assert_eq!(report["passed"], failed.is_empty());
        format!("{} ! {failed}", names(&report, is_run)).trim_end_matches([' ', '!']).to_owned()
    }

    pub fn due(&self) -> String {
        let report = self.report("--dry-run");
        let due = names(&report, |it| it["treatment"] == "due");
        if due == names(&report, |_| true) { "*".to_owned() } else { due }
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = if old.is_empty() { String::new() } else { self.user.read(path) };
        assert!(text.contains(old), "`{old}` is not in {path}");
        self.user.write(path, text.replacen(old, new, 1));
    }

    /// Makes each edit alone, and takes it back.
    #[track_caller]
    pub fn selects(&self, edits: &[Edit]) {
        let mut wrong = Vec::new();
        for (path, old, new, expected) in edits {
            let before = std::fs::read(self.user.repo.join(path));
            self.edit(path, old, new);
            let due = self.due();
            if due != *expected {
                wrong.push(format!("`{new}` in {path} reaches `{due}`, not `{expected}`"));
            }
            match before {
                Ok(bytes) => self.user.write(path, bytes),
                Err(_) => std::fs::remove_file(self.user.repo.join(path)).unwrap(),
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
