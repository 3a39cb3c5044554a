//! A report in SARIF 2.1.0, for code scanning.

use jackstay_engine::{CheckFinding, CheckReport, FindingKind, FindingLevel, term_for};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Square brackets would make a link of it, and curly ones a placeholder.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({ "text": escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)) })
}

fn place(path: &str, line: u32) -> Value {
    let uri = utf8_percent_encode(path, IN_PATHS).to_string();
    json!({ "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": { "startLine": line.max(1) } })
}

fn result(it: &CheckFinding) -> Value {
    let related = it.evidence.iter().enumerate().map(|(id, it)| {
        json!({ "id": id, "physicalLocation": place(&it.path, it.line), "message": message(&it.text) })
    });
    json!({
        "ruleId": it.kind.name(),
        "level": if it.level == FindingLevel::Finding { "error" } else { "note" },
        "message": message(&it.message),
        "locations": [{ "physicalLocation": place(&it.path, it.line) }],
        "relatedLocations": Value::from_iter(related),
        "properties": { "grade": it.grade },
    })
}

/// What is only possible is left out, as each result becomes an alert.
pub(super) fn log(report: &CheckReport) -> Value {
    let rule = |kind: &FindingKind| {
        let meaning = term_for(kind.name()).map_or("", |it| it.meaning);
        json!({ "id": kind.name(), "shortDescription": { "text": meaning } })
    };
    let rules = Value::from_iter(FindingKind::ALL.iter().map(rule));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "jackstay", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": Value::from_iter(report.findings.iter().chain(&report.notes).map(result)),
        }],
    })
}
