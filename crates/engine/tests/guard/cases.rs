//! The model-labelled cases of `cases.jsonl`.

use std::collections::BTreeMap;
use std::fs;

use jackstay_model::{Action, Replacement, Search};
use serde::Deserialize;

use crate::fixture::{Fixture, assert_no_faults};

#[derive(Deserialize)]
pub struct Case {
    tool: String,
    input: BTreeMap<String, String>,
    expect: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
}

fn all() -> impl Iterator<Item = Case> {
    include_str!("cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

/// The shell commands with that label that need no files of their own.
pub fn commands(label: &str) -> Vec<String> {
    let plain = all().filter(|case| case.expect == label && case.files.is_empty());
    plain.filter_map(|mut case| case.input.remove("command")).collect()
}

impl Case {
    fn action(&self) -> Action {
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
}

#[test]
fn every_case_gets_its_label() {
    let fixture = Fixture::new();
    let mut faults = Vec::new();
    for case in all() {
        let before: Vec<_> = case
            .files
            .keys()
            .map(|name| (name, fs::read_to_string(fixture.project.join(name))))
            .collect();
        case.files.iter().for_each(|(name, text)| fixture.put(name, text));
        let verdict = fixture.judge_in(&fixture.project, &case.action());
        if verdict.stops() != (case.expect == "stop") {
            faults.push(format!("expected {}, got {verdict}: {:?}", case.expect, case.input));
        }
        for (name, text) in before {
            match text {
                Ok(text) => fixture.put(name, &text),
                Err(_) => fs::remove_file(fixture.project.join(name)).unwrap(),
            }
        }
    }
    assert_no_faults(&faults);
}
