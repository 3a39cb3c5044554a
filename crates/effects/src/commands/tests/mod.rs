mod gates;
mod patterns;
mod summaries;
mod texts;

use std::fs;

use jackstay_model::{Action, Effect};
use jackstay_worktree::{Environment, Site};

use super::{Command, CommandPattern, commands};

const FILES: [(&str, &str); 4] = [
    ("scripts/deploy.sh", "#!/bin/sh\ngit push --force\n"),
    ("scripts/ship.sh", "#!/bin/bash -e\ncargo test\ngit push\n"),
    ("package.json", r#"{"scripts": {"check": "cargo test"}}"#),
    ("Makefile", "test:\n\t@cargo test\nship: test\n\tgit push\nlax:\n\t-cargo test\n\tgit push\n"),
];

struct Project {
    _home: tempfile::TempDir,
    site: Site,
}

impl Project {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().join("project");
        fs::create_dir_all(root.join("scripts")).unwrap();
        FILES.iter().for_each(|(name, text)| fs::write(root.join(name), text).unwrap());
        let variables = [("HOME".to_owned(), home.path().display().to_string())];
        Self { site: Site::locate(Environment::from_iter(variables), &root), _home: home }
    }

    /// The effects go through JSON first, as they do in the journal.
    fn with<R>(&self, line: &str, look: impl FnOnce(&[Command]) -> R) -> R {
        let action = Action::Shell { command: line.to_owned() };
        let effects = crate::analyse(&action, self.site.project(), &self.site, Default::default());
        let stored: Vec<Effect> =
            serde_json::from_str(&serde_json::to_string(&effects).unwrap()).unwrap();
        look(&commands(&action, &stored))
    }

    /// Checks examples of the forms `rule => line`, which must hold, and `rule /> line`.
    fn check<'a>(
        &self,
        examples: impl IntoIterator<Item = &'a str>,
        holds: impl Fn(&str, &Command) -> bool,
    ) {
        let is_wrong = |example: &&str| {
            let (rule, line) = example.split_once(" => ").or(example.split_once(" /> ")).unwrap();
            self.with(line, |all| all.iter().any(|it| holds(rule, it))) != example.contains(" => ")
        };
        let wrong: Vec<&str> = examples.into_iter().filter(is_wrong).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn pattern(text: &str) -> CommandPattern {
    CommandPattern::new(&words(text)).unwrap()
}
