//! Gives a project a past: scars, decisions, steps, checkpoints and a second worktree.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jackstay_model::{Action, Replacement};

use super::run;
use crate::bench::fixtures::{Place, Project};
use crate::bench::hook::{CLAUDE_CODE, Hook};
use crate::bench::rows::Verdict;
use crate::bench::{decisions, import, race, scars, store};
use crate::tools::{self, write};

pub struct Subject {
    pub name: &'static str,
    pub project: Project,
    file: &'static str,
    /// A function in it that much of the project uses.
    function: &'static str,
    /// This many scars, decisions and edits, and a hundred times as many steps.
    many: usize,
}

pub const SUBJECTS: [Subject; 3] = [
    Subject {
        name: "tomlkit",
        project: Project::Release("python", "tomlkit@0.13.2"),
        file: "tomlkit/api.py",
        function: "parse",
        many: 10,
    },
    Subject {
        name: "SymPy",
        project: Project::Release("python", "sympy@1.13.3"),
        file: "sympy/core/sympify.py",
        function: "sympify",
        many: 100,
    },
    Subject {
        name: "Home Assistant",
        project: Project::Release("python", "homeassistant@2024.3.3"),
        file: "homeassistant/core.py",
        function: "callback",
        many: 1000,
    },
];

pub struct Past<'a> {
    subject: &'a Subject,
    place: &'a Place,
}

impl<'a> Past<'a> {
    pub fn make(subject: &'a Subject, place: &'a Place) -> Result<Self> {
        scars::write_files(place, subject.many)?;
        decisions::write_files(place, subject.many)?;
        let mut copy = Command::new("cp");
        tools::run(copy.arg("-R").arg(tools::workspace().join("examples")).arg(&place.project))?;
        place.commit()?;
        let git = tools::find("git").context("git is not on the PATH")?;
        let git = |words: &[&str], folder| {
            tools::run(place.command(&git).args(words).arg(place.home.join(folder)))
        };
        git(&["worktree", "add", "-q", "--detach"], "other")?;
        git(&["init", "-q", "--bare"], "remote.git")?;
        let hits = String::from_iter((1..3000).map(|line| format!("DA:{line},1\n")));
        write(&place.home.join("lcov"), format!("SF:{}\n{hits}end_of_record\n", subject.file))?;
        write(&place.home.join("edit.py"), "def run_agent(world):\n    return True\n")?;

        let (past, hook) = (Self { subject, place }, Hook::jackstay(CLAUDE_CODE)?);
        let action = Action::Shell { command: "pytest -q tests 2>&1 | tail -30".to_owned() };
        hook.runner(place, &action, Some(Verdict::Pass))()?;
        store::fill(place, subject.many as u64 * 100)?;
        hook.end(place, &action, "")?;
        run("chart survey", place)?;
        run("checkpoint save start", place)?;
        (0..subject.many).try_for_each(|_| past.edit(&hook).map(drop))?;
        Ok(past)
    }

    /// Adds a constant.
    pub fn edit(&self, hook: &Hook) -> Result<Duration> {
        let imports = "from __future__ import annotations\n";
        self.replace(hook, imports, &format!("{imports}LINE{} = 0\n", self.place.next_call()))
    }

    pub fn break_callers(&self) -> Result<()> {
        let header = format!("\ndef {}(", self.subject.function);
        self.replace(&Hook::jackstay(CLAUDE_CODE)?, &header, &format!("{header}extra, "))?;
        run("plan new work --from-diff HEAD", self.place).map(drop)
    }

    fn replace(&self, hook: &Hook, old: &str, new: &str) -> Result<Duration> {
        let file = self.place.project.join(self.subject.file);
        let text = fs::read_to_string(&file)?;
        ensure!(text.contains(old), "`{}` does not hold `{old}`", self.subject.file);
        let replacements = vec![Replacement { old: old.into(), new: new.into() }];
        let action = Action::Edit { path: file.to_string_lossy().into_owned(), replacements };
        hook.around(self.place, &action, || write(&file, text.replacen(old, new, 1)))
    }

    /// Gives its path.
    pub fn write_transcript(&self, session: &str) -> Result<String> {
        let text = import::transcript(0, 10).replace("session-0", session);
        let text = text.replace("/home/user/app", &self.place.project.to_string_lossy());
        let path = self.place.home.join(format!("{session}.jsonl"));
        write(&path, text).map(|()| path.to_string_lossy().into_owned())
    }

    /// What the capitals in the table of commands stand for.
    pub fn names(&self) -> Result<[(&'static str, String); 6]> {
        let first_field = |words: &[&str]| {
            let output = race::succeed(self.place.jackstay().args(words))?.1;
            anyhow::Ok(output.split('\t').next().unwrap_or_default().to_owned())
        };
        let Subject { file, function, .. } = self.subject;
        Ok([
            ("FILE", (*file).to_owned()),
            ("NAME", format!("{}.{function}", file.trim_end_matches(".py").replace('/', "."))),
            ("STEP", first_field(&["log", "--limit", "1"])?),
            ("DECISION", first_field(&["decision", "list"])?),
            ("RULE", "never flow read_file to send_http field body".to_owned()),
            ("HOME", self.place.home.to_string_lossy().into_owned()),
        ])
    }
}
