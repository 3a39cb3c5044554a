//! Measures `check` on real projects: its false alarms over their history, and what it finds of seeded breaks.

mod alarms;
mod breaks;
mod checkers;
mod edits;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use jackstay_chart::Dialect;
use jackstay_worktree::{Environment, Site};

pub const EXIT_MISSED: u8 = 3;

/// How many commits, or confirmed breaks, a figure rests on.
const SAMPLE: usize = 200;

struct Language {
    name: &'static str,
    dialect: Dialect,
    /// A repository that merges only what passes its checks, and the commit to go back from.
    history: (&'static str, &'static str),
    /// A release in the language's registry.
    release: &'static str,
}

const LANGUAGES: [Language; 3] = [
    Language {
        name: "python",
        dialect: Dialect::Python,
        history: ("https://github.com/pytest-dev/pytest", "df87db7b0462"),
        release: "rich@13.9.4",
    },
    Language {
        name: "rust",
        dialect: Dialect::Rust,
        history: ("https://github.com/tokio-rs/tokio", "ea91b33ca57f"),
        release: "indicatif@0.18.6",
    },
    Language {
        name: "typescript",
        dialect: Dialect::TypeScript,
        history: ("https://github.com/honojs/hono", "28a9c128912d"),
        release: "rxjs@7.8.2",
    },
];

#[derive(Default)]
struct Options<'a> {
    only: &'a str,
    project: Option<&'a str>,
    from: Option<&'a str>,
    seed: u64,
}

pub fn run(task: &str, arguments: &[String]) -> Result<ExitCode> {
    let mut options = Options::default();
    for pair in arguments.chunks(2) {
        match pair {
            [flag, name] if flag == "--only" => options.only = name,
            [flag, name] if flag == "--project" => options.project = Some(name),
            [flag, commit] if flag == "--from" => options.from = Some(commit),
            [flag, seed] if flag == "--seed" => options.seed = seed.parse()?,
            _ => bail!(
                "expected `--only LANGUAGE`, `--project PROJECT`, `--from COMMIT` or `--seed N`"
            ),
        }
    }
    let languages = Vec::from_iter(
        LANGUAGES.iter().filter(|it| options.only.is_empty() || it.name == options.only),
    );
    if languages.is_empty() || options.project.is_some() && options.only.is_empty() {
        bail!("name one of python, rust and typescript with `--only`");
    }
    let mut is_met = true;
    for language in languages {
        is_met &= if task == "alarms" { alarms::run } else { breaks::run }(language, &options)?;
    }
    Ok(if is_met { ExitCode::SUCCESS } else { EXIT_MISSED.into() })
}

pub fn site_of(project: &Path, home: &Path) -> Site {
    Site::locate(Environment::from_iter([("HOME".into(), home.to_string_lossy().into())]), project)
}
