//! Finds a project's test runners from its files, without starting any.

use std::collections::BTreeSet;

use jackstay_chart::Dialect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::is_output;
use crate::present::Present;
use crate::record::Key;
use crate::script_line;
use crate::text::{file_name, folder_of, is_listed};

/// A project below one of these is there to be tested on, not to be tested.
const SAMPLES: &str =
    "__fixtures__ example examples fixture fixtures templates testdata third_party vendor";

const PYTEST_SETTINGS: [(&str, &str); 7] = [
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Cargo,
    Nextest,
    Pytest,
    Vitest,
    Jest,
    Node,
}

#[derive(Debug, Clone)]
pub struct Suite {
    pub runner: Runner,
    /// From the project's root, with a final slash unless it is empty.
    pub folder: String,
    /// What its package's `test` script gives the runner.
    pub(crate) arguments: Vec<String>,
    pub(crate) variables: Vec<(String, String)>,
    /// A type error fails its tests.
    pub(crate) checks_types: bool,
}

impl Runner {
    pub const ALL: [Self; 6] =
        [Self::Cargo, Self::Nextest, Self::Pytest, Self::Vitest, Self::Jest, Self::Node];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cargo => "cargo",
            Self::Nextest => "nextest",
            Self::Pytest => "pytest",
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Node => "node",
        }
    }

    pub fn dialect(self) -> Dialect {
        match self {
            Self::Cargo | Self::Nextest => Dialect::Rust,
            Self::Pytest => Dialect::Python,
            Self::Vitest | Self::Jest | Self::Node => Dialect::TypeScript,
        }
    }
}

impl Key {
    /// Whether it is code in the language of the record's tests.
    pub fn covers(&self, path: &str) -> bool {
        let family = Dialect::of(path.as_bytes()).map_or(0, Dialect::family);
        family != 0 && self.runner.is_none_or(|it| it.dialect().family() == family)
    }
}

impl std::fmt::Display for Suite {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.folder.trim_end_matches('/') {
            "" => write!(formatter, "{}", self.runner.name()),
            folder => write!(formatter, "{} in {folder}", self.runner.name()),
        }
    }
}

impl Suite {
    pub fn new(runner: Runner, folder: &str) -> Self {
        let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
        Self {
            runner,
            folder: format!("{folder}{slash}"),
            arguments: Vec::new(),
            variables: Vec::new(),
            checks_types: false,
        }
    }

    /// That of a record, as far as it can be found again.
    pub(crate) fn of_key(key: &Key, present: &Present) -> Option<Self> {
        let runner = key.runner?;
        let found = script_suite(&key.folder, present).filter(|it| it.runner == runner);
        Some(found.unwrap_or_else(|| Self::new(runner, &key.folder)))
    }

    /// Whether the runner or the toolchain reads it: a manifest, a lock file or a setting.
    pub(crate) fn is_setting(&self, path: &str) -> bool {
        let (name, folder) = (file_name(path), folder_of(path));
        let is_near = folder.starts_with(&self.folder)
            || self.folder.starts_with(folder.trim_end_matches(".cargo/"));
        let starts = |all: &str| all.split(' ').any(|it| name.starts_with(it));
        is_near
            && match self.runner.dialect() {
                Dialect::Rust => {
                    is_listed(
                        "Cargo.toml Cargo.lock rust-toolchain rust-toolchain.toml nextest.toml",
                        name,
                    ) || folder.ends_with(".cargo/")
                }
                Dialect::Python => {
                    PYTEST_SETTINGS.iter().any(|(it, _)| *it == name)
                        || is_listed(
                            "conftest.py .python-version Pipfile.lock pdm.lock poetry.lock uv.lock",
                            name,
                        )
                }
                _ => starts(
                    "package.json package-lock. pnpm- yarn.lock bun.lock tsconfig jsconfig \
                     vite. vitest. jest. babel.config .babelrc .swcrc .env",
                ),
            }
    }
}

/// The folders of the files that have that name, outer ones first.
fn folders_with<'p>(name: &str, present: &'p Present) -> Vec<&'p str> {
    let paths = present.files.listed.iter().map(|(path, _)| path.as_str());
    let paths = paths.filter(|it| it.ends_with(name) && file_name(it) == name && !is_output(it));
    let mut folders = Vec::from_iter(paths.map(folder_of).filter(|it| !is_sample(it)));
    folders.sort_unstable();
    folders
}

fn is_sample(folder: &str) -> bool {
    folder.split('/').any(|it| is_listed(SAMPLES, it))
}

fn is_below_any(folder: &str, suites: &[Suite]) -> bool {
    suites.iter().any(|it| folder.starts_with(&it.folder))
}

pub fn find_suites(present: &Present) -> Vec<Suite> {
    [cargo_suites(present), python_suites(present), script_suites(present)].concat()
}

fn cargo_suites(present: &Present) -> Vec<Suite> {
    let mut suites = Vec::new();
    for folder in folders_with("Cargo.toml", present) {
        if !is_below_any(folder, &suites) {
            let is_set_up = present.root().join(folder).join(".config/nextest.toml").is_file();
            let has_nextest =
                is_set_up && crate::runners::on_the_path("cargo-nextest", present).is_some();
            suites.push(Suite::new(
                if has_nextest { Runner::Nextest } else { Runner::Cargo },
                folder,
            ));
        }
    }
    suites
}

fn python_suites(present: &Present) -> Vec<Suite> {
    let has = |folder: &str, name: &str| {
        present.files.listed_content(&format!("{folder}{name}")).is_some()
    };
    let is_set_up = |folder: &str| {
        PYTEST_SETTINGS.iter().any(|(name, sign)| {
            has(folder, name) && present.text(&format!("{folder}{name}")).contains(sign)
        })
    };
    let names = PYTEST_SETTINGS.iter().map(|(name, _)| *name).chain(["setup.py"]);
    let marked = BTreeSet::from_iter(names.flat_map(|name| folders_with(name, present)));
    let is_test = |path: &&str| {
        path.ends_with(".py") && (file_name(path).starts_with("test") || path.ends_with("_test.py"))
    };
    let tests = present.files.listed.iter().map(|(path, _)| path.as_str()).filter(is_test);
    let is_pytests =
        |path: &&str| file_name(path).starts_with("test_") || path.ends_with("_test.py");
    let folders = BTreeSet::from_iter(tests.filter(is_pytests).map(folder_of));
    let mut homes = BTreeSet::from_iter(marked.iter().copied().filter(|it| is_set_up(it)));
    for folder in folders {
        if !homes.iter().any(|it| folder.starts_with(it))
            && !is_sample(folder)
            && !is_output(folder)
        {
            homes.insert(
                marked.iter().copied().rfind(|it| folder.starts_with(it)).unwrap_or_default(),
            );
        }
    }
    let mut suites = Vec::new();
    for home in homes {
        if !is_below_any(home, &suites) {
            suites.push(Suite::new(Runner::Pytest, home));
        }
    }
    suites
}

fn script_suites(present: &Present) -> Vec<Suite> {
    let (folders, mut suites) = (folders_with("package.json", present), Vec::new());
    for folder in &folders {
        if !is_below_any(folder, &suites) {
            suites.extend(script_suite(folder, present));
        }
    }
    // With no script to go by, a runner that is installed is taken as it comes.
    for folder in folders {
        if !suites.iter().any(|it| it.folder.starts_with(folder) || folder.starts_with(&it.folder))
        {
            let manifest = manifest(folder, present);
            let has = |name: &str| {
                ["devDependencies", "dependencies"]
                    .iter()
                    .any(|it| manifest[it].get(name).is_some())
            };
            let runner = [Runner::Vitest, Runner::Jest].into_iter().find(|it| has(it.name()));
            suites.extend(runner.map(|it| with_types(Suite::new(it, folder), present)));
        }
    }
    let is_test = |path: &str| {
        [".test.js", ".test.mjs", ".test.cjs"].iter().any(|it| path.ends_with(it))
            && !is_output(path)
            && !is_sample(path)
    };
    let mut tests = present.files.listed.iter().filter(|(path, _)| is_test(path));
    if suites.is_empty()
        && tests.next().is_some_and(|(path, _)| present.text(path).contains("node:test"))
    {
        suites.push(Suite::new(Runner::Node, ""));
    }
    suites
}

fn manifest(folder: &str, present: &Present) -> serde_json::Value {
    let text = present.text(&format!("{folder}package.json"));
    serde_json::from_str(text.trim_start_matches('\u{FEFF}')).unwrap_or_default()
}

fn with_types(suite: Suite, present: &Present) -> Suite {
    let mut settings =
        present.files.listed.iter().map(|(path, _)| path).filter(|it| {
            it.starts_with(&suite.folder) && suite.is_setting(it) && !it.contains("lock")
        });
    let is_asked = suite.arguments.iter().any(|it| it.contains("ts-node"));
    let checks_types = is_asked
        || suite.runner == Runner::Jest && settings.any(|it| present.text(it).contains("ts-jest"));
    Suite { checks_types, ..suite }
}

/// What the package's `test` script runs, through any other scripts that it names.
fn script_suite(folder: &str, present: &Present) -> Option<Suite> {
    let (scripts, mut names) =
        (manifest(folder, present)["scripts"].take(), vec!["test".to_owned()]);
    let mut next = 0;
    while let Some(name) = names.get(next).cloned() {
        next += 1;
        for command in &script_line::commands(scripts[name].as_str().unwrap_or_default()) {
            if let Some(suite) = command_suite(command, folder) {
                return Some(with_types(suite, present));
            }
            names.extend(Vec::from_iter(
                command
                    .iter()
                    .filter(|it| scripts.get(it).is_some() && !names.contains(it))
                    .cloned(),
            ));
        }
    }
    None
}

fn command_suite(words: &[String], folder: &str) -> Option<Suite> {
    let runner_at = |(at, word): (usize, &String)| match file_name(word) {
        "vitest" => Some((at, Runner::Vitest)),
        "jest" | "jest.js" => Some((at, Runner::Jest)),
        "node" if words.iter().any(|it| it == "--test") => Some((at, Runner::Node)),
        _ => None,
    };
    let (at, runner) = words.iter().enumerate().find_map(runner_at)?;
    let assigned = words[..at]
        .iter()
        .filter_map(|it| it.split_once('='))
        .filter(|(name, _)| !name.starts_with('-'));
    let mut variables =
        Vec::from_iter(assigned.map(|(name, value)| (name.to_owned(), value.to_owned())));
    if words[..at].iter().any(|it| it == "--experimental-vm-modules") {
        variables.push(("NODE_OPTIONS".to_owned(), "--experimental-vm-modules".to_owned()));
    }
    Some(Suite {
        arguments: script_line::for_one_run(&words[at + 1..]),
        variables,
        ..Suite::new(runner, folder)
    })
}
