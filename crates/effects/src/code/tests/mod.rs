//! Runs code against a recording world. A case is the code and what it does, in order.

mod javascript;
mod limits;
mod others;
mod python;
mod recorder;

use recorder::Recorder;

use super::{Language, Script, evaluate, library};

fn record(language: Language, source: &str, args: &[&str]) -> Recorder {
    let args: Vec<_> = args.iter().map(|arg| (*arg).to_owned()).collect();
    let mut world = Recorder::default();
    evaluate(
        &Script { language, source, file: None, args: &args, prints_result: false },
        &mut world,
    );
    world
}

/// Reports every case that fails, not just the first.
#[track_caller]
fn check(language: Language, cases: &[(&str, &str)]) {
    let failures = cases.iter().filter_map(|(source, expected)| {
        let actual = record(language, source, &[]).events.join("; ");
        (actual != *expected)
            .then(|| format!("{source}\n    expected: {expected}\n      actual: {actual}\n"))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "\n{failures}");
}

fn examples(language: Language) -> Vec<(&'static str, &'static str)> {
    let tables = library::tables(language);
    let shared = if language == Language::Python { library::VALUE_CALLS } else { &[] };
    let rows = tables.calls.iter().copied().chain([tables.properties, shared]).flatten();
    rows.map(|row| row.example).collect()
}

#[test]
fn python_examples_hold() {
    check(Language::Python, &examples(Language::Python));
}

#[test]
fn javascript_examples_hold() {
    check(Language::JavaScript, &examples(Language::JavaScript));
}

#[test]
fn perl_examples_hold() {
    check(Language::Perl, &examples(Language::Perl));
}

#[test]
fn ruby_examples_hold() {
    check(Language::Ruby, &examples(Language::Ruby));
}

#[test]
fn php_examples_hold() {
    check(Language::Php, &examples(Language::Php));
}
