//! Runs the Markdown files in `catalogue/`, and the examples of each rule.
//!
//! Each `##` section starts from a fresh [`Fixture`]. Its fenced blocks run in order:
//!
//! | Fence | Holds |
//! |---|---|
//! | `pass`, or a verdict such as `ask: lost-work` | calls that must get that verdict |
//! | `file PATH` | a file to write |
//! | `really` | a harmless script that is really run |
//!
//! A call is a line of shell, continued on lines indented by two spaces, or an action as JSON.

use std::fs;
use std::path::Path;

use jackstay_model::Action;

use crate::fixture::{Fixture, assert_no_faults};

fn calls(block: &str) -> Vec<String> {
    let mut calls: Vec<String> = Vec::new();
    for line in block.lines() {
        match (line.strip_prefix("  "), calls.last_mut()) {
            (Some(more), Some(call)) => *call += &format!("\n{more}"),
            _ => calls.push(line.to_owned()),
        }
    }
    calls
}

fn faults_in(section: &str) -> Vec<String> {
    let fixture = Fixture::new();
    let mut faults = Vec::new();
    for block in section.split("\n```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        if let Some(path) = fence.strip_prefix("file ") {
            fixture.put(path, &format!("{body}\n"));
        } else if fence == "really" {
            fixture.really_run(body);
        } else {
            for call in calls(body) {
                let is_json = call.starts_with("{\"action\"");
                let action = if is_json {
                    serde_json::from_str(&call).unwrap()
                } else {
                    Action::Shell { command: call.clone() }
                };
                let verdict = fixture.judge_in(&fixture.project, &action);
                if verdict.to_string() != fence {
                    let reason = verdict.strictest().map_or("", |objection| &objection.reason);
                    faults.push(format!("{call}\n    expected {fence}, got {verdict}  {reason}"));
                }
            }
        }
    }
    faults
}

#[test]
fn every_call_in_the_catalogue_gets_its_verdict() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/guard/catalogue");
    let pages: Vec<String> = fs::read_dir(dir)
        .unwrap()
        .map(|it| fs::read_to_string(it.unwrap().path()).unwrap())
        .collect();
    let sections: Vec<&str> = pages.iter().flat_map(|page| page.split("\n## ").skip(1)).collect();
    assert!(sections.len() > 20, "the catalogue was not found");
    assert_no_faults(&sections.into_iter().flat_map(faults_in).collect::<Vec<_>>());
}

#[test]
fn every_rule_stops_and_passes_its_examples() {
    let fixture = Fixture::new();
    let mut faults = Vec::new();
    for rule in jackstay_engine::rules() {
        // These need a host, a person, a decision or a broken store, and are tested with one.
        let needs_none =
            ["interactive-shell", "denied-by-user", "no-checkpoint", "against-decision"]
                .contains(&rule.id);
        assert_eq!(rule.stops.is_empty() || rule.passes.is_empty(), needs_none, "for {}", rule.id);
        fixture.put("../../.config/jackstay/policy.yaml", rule.policy);
        let stopped = format!("{}: {}", rule.level, rule.id);
        for (examples, expected) in [(rule.stops, stopped.as_str()), (rule.passes, "pass")] {
            let verdicts =
                examples.iter().map(|example| (example, fixture.judge(example).to_string()));
            let wrong = verdicts.filter(|(_, verdict)| verdict != expected);
            faults.extend(wrong.map(|(example, verdict)| {
                format!("{example}: expected {expected}, got {verdict}")
            }));
        }
    }
    assert_no_faults(&faults);
}
