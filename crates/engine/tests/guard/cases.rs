//! Each case gets its label.

use crate::case::all;
use crate::fixture::{Fixture, assert_no_faults};

/// The shell commands with that label that need no files of their own.
pub fn commands(label: &str) -> Vec<String> {
    let plain = all().filter(|case| case.expect == label && case.files.is_empty());
    plain.filter_map(|mut case| case.input.remove("command")).collect()
}

#[test]
fn every_case_gets_its_label() {
    let fixture = Fixture::new();
    let mut faults = Vec::new();
    for case in all() {
        case.with_its_files(&fixture, || {
            let verdict = fixture.judge_in(&fixture.project, &case.action());
            if verdict.stops() != (case.expect == "stop") {
                faults.push(format!("expected {}, got {verdict}: {:?}", case.expect, case.input));
            }
        });
    }
    assert_no_faults(&faults);
}
