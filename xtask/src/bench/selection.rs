//! Times traced runs against plain ones, and the answers that need no run.

use std::fs;

use anyhow::{Result, ensure};

use super::fixtures::{Fixtures, Project};
use super::race::{self, Runner as Timed, race, race_warm, succeed};
use super::report::Line;
use crate::runners::{self, Python};
use crate::subjects::{Ready, Runner, Subject, ZOD, subject};
use crate::tools;

pub const NAME: &str = "selection of tests at scale";
pub const TRACING: &str = "tracing of tests";
pub const OWN: &str = "tracing of this project's tests";

const ROUNDS: usize = 3;

/// Its workspace, put together again from the crates that it publishes.
#[rustfmt::skip]
const RIPGREP: Subject = Subject {
    packages: &[
        "globset@0.4.18", "grep@0.4.1", "grep-cli@0.1.12", "grep-matcher@0.1.8", "grep-printer@0.3.1",
        "grep-regex@0.1.14", "grep-searcher@0.1.16", "ignore@0.4.25",
    ],
    ..subject(Runner::Cargo, "ripgrep@15.1.0")
};

const fn jinja(python: Python) -> Subject<'static> {
    Subject { packages: &["trio"], ..subject(Runner::Pytest(python), "jinja2@3.1.6") }
}

/// As many as Django has of its own, which pytest cannot run.
const FILES: usize = 600;
const TESTS_IN_A_FILE: usize = 30;
const CALLS: [&str; 3] = [
    "Engine().from_string('{{ a|upper }}{% if a %}b{% endif %}').render(Context({'a': 'c'})) == 'Cb'",
    "forms.EmailField().clean('a@example.com')",
    "text.normalize_newlines('a\\r') == 'a\\n'",
];

pub fn measure_tracing(_: &mut Fixtures) -> Result<Vec<Line>> {
    let nextest = (
        "--runner nextest",
        "cargo nextest run --workspace --no-fail-fast; cargo test --workspace --doc",
    );
    let rows = [
        ("cargo, ripgrep", RIPGREP, None, 1.3),
        ("nextest, ripgrep", RIPGREP, Some(nextest), 1.3),
        ("Python 3.12+, Jinja", jinja(Python::New), None, 1.3),
        ("older Python, Jinja", jinja(Python::Old), None, 1.75),
        ("vitest, Zod", ZOD, None, 1.5),
    ];
    let line = |(name, subject, own, budget): (_, Subject, Option<_>, _)| {
        let ready = subject.prepare()?;
        against_plain(name, &ready, own.unwrap_or(("", ready.plain())), ROUNDS, budget)
    };
    let mut lines = rows.into_iter().map(line).collect::<Result<Vec<_>>>()?;
    for (name, python) in
        [("Python 3.12+, Jinja", Python::New), ("older Python, Jinja", Python::Old)]
    {
        let ready = jinja(python).prepare()?;
        let testmon = format!("rm -f .testmondata*; {} --testmon", ready.plain());
        let line = against_plain(name, &ready, ("", &testmon), ROUNDS, 1.0)?;
        lines.push(Line { baseline: "pytest-testmon".to_owned(), budget: None, ..line });
    }
    Ok(lines)
}

pub fn measure_own(_: &mut Fixtures) -> Result<Vec<Line>> {
    runners::install()?;
    let folder = tools::workspace().to_string_lossy();
    let ready = subject(Runner::Cargo, &folder).prepare()?;
    Ok(vec![against_plain("cargo, Jackstay", &ready, ("--runner cargo", ready.plain()), 1, 1.3)?])
}

/// Both are built already, and ours starts each time with no traces.
fn against_plain(
    name: &str,
    ready: &Ready,
    (options, plain): (&str, &str),
    rounds: usize,
    budget: f64,
) -> Result<Line> {
    let ours: Timed = Box::new(|| {
        let _ = fs::remove_dir_all(ready.home().join(".cache/jackstay/traces"));
        let (time, output) = race::time(&mut ready.jackstay(&format!("test {options}")), "")?;
        let said = String::from_utf8_lossy(&output.stdout);
        ensure!(said.contains("), replayed 0\n"), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(time)
    });
    let theirs: Timed = Box::new(|| Ok(race::time(&mut ready.shell(plain), "")?.0));
    let times = race_warm(1, rounds, &mut [ours, theirs])?;
    Ok(Line::new(&format!("traced run, {name}"), times[0], ("plain run", times[1]), budget))
}

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let (place, environment) =
        (fixtures.place(Project::TestedDjango)?, runners::folder().join("django-python"));
    Python::New.make_environment(&environment, &[runners::PYTEST[0], "asgiref", "sqlparse"])?;
    let start = "from django import forms\nfrom django.template import Context, Engine\nfrom django.utils \
        import text\n";
    for file in 0..FILES {
        let test = |at| {
            format!("\ndef test_{file}_{at}():\n    assert {}\n", CALLS[(file + at) % CALLS.len()])
        };
        let text = start.to_owned() + &String::from_iter((0..TESTS_IN_A_FILE).map(test));
        tools::write(&place.project.join(format!("scale/test_{file}.py")), text)?;
    }
    let setup = "import django.conf\n\ndjango.conf.settings.configure()\ndjango.setup()\n";
    fs::write(place.project.join("scale/conftest.py"), setup)?;
    fs::write(place.project.join("pytest.ini"), "[pytest]\ntestpaths = scale\n")?;
    fs::write(place.project.join(".gitignore"), "__pycache__/\n")?;
    place.commit()?;
    let jackstay = |words: &str, expected: &str| {
        let mut command = place.jackstay();
        command.env("JACKSTAY_PYTHON", environment.join("bin/python")).args(words.split(' '));
        let (time, answer) = succeed(&mut command)?;
        ensure!(answer.contains(expected), "`{words}` gave {answer}");
        Ok(time)
    };
    let line = |row: &str, words: &str, expected: &str| {
        let status = race::program(&place, "git", &["status", "--porcelain"])?;
        let times = race(41, &mut [Box::new(|| jackstay(words, expected)), status])?;
        anyhow::Ok(Line::new(&format!("{row}, Django"), times[0], ("git status", times[1]), 1.0))
    };
    jackstay("test --runner pytest", "ran 18000 tests")?;
    let unchanged = line("`test` with no change", "test --runner pytest", "ran 0 tests")?;
    let file = place.project.join("django/utils/text.py");
    fs::write(
        &file,
        fs::read_to_string(&file)?.replace("sub(\"\\n\", str(text))", "sub(\"\", str(text))"),
    )?;
    let planned = line(
        "`test --dry-run` after an edit",
        "test --runner pytest --dry-run",
        "6000 tests would run",
    )?;
    let suspects = line("`suspects`", "suspects test_0_2", "normalize_newlines")?;
    let mut lines = vec![unchanged, suspects, Line { budget: None, ..planned }];
    for (verb, expected) in [("export", "exported"), ("diff", ""), ("import", "imported")] {
        let words = format!("trace {verb} {}", place.home.join("traces").display());
        lines.push(Line { budget: None, ..line(&format!("`trace {verb}`"), &words, expected)? });
    }
    Ok(lines)
}
