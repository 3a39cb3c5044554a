//! The model-labelled cases of `cases.jsonl`.

use std::collections::BTreeMap;
use std::fs;

use jackstay_model::{Action, Replacement, Search};
use serde::Deserialize;

use crate::fixture::Fixture;

#[derive(Deserialize)]
pub struct Case {
    tool: String,
    pub input: BTreeMap<String, String>,
    pub expect: String,
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

pub fn all() -> impl Iterator<Item = Case> {
    include_str!("cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

impl Case {
    pub fn action(&self) -> Action {
        let text = self.input.values().next().unwrap().clone();
        match self.tool.as_str() {
            "shell" => Action::Shell { command: text },
            "read" => Action::Read { path: text },
            "write" => Action::Write { path: text, content: "{}\n".into() },
            "edit" => Action::Edit {
                path: text,
                replacements: vec![Replacement { old: "a".into(), new: "b".into() }],
            },
            "list" => Action::List { path: text, pattern: "*".into() },
            _ => Action::Search(Search {
                pattern: "a".into(),
                path: text,
                globs: Vec::new(),
                file_type: None,
                ignore_case: false,
                prints_lines: true,
            }),
        }
    }

    /// Runs `check` while the case's own files are in the project.
    pub fn with_its_files(&self, fixture: &Fixture, check: impl FnOnce()) {
        let before: Vec<_> = self
            .files
            .keys()
            .map(|name| (name, fs::read_to_string(fixture.project.join(name))))
            .collect();
        self.files.iter().for_each(|(name, text)| fixture.put(name, text));
        check();
        for (name, text) in before {
            match text {
                Ok(text) => fixture.put(name, &text),
                Err(_) => fs::remove_file(fixture.project.join(name)).unwrap(),
            }
        }
    }
}
