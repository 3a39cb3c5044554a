//! `cargo xtask oracle`: scores the chart's bindings against each language's own tools.
//!
//! Invariant: an oracle's answer is never filtered by what the chart can do. All that it finds in the
//! project's own files counts, apart from local variables, parameters and type parameters.

mod python;
mod rust;
mod scip;
mod score;
pub mod script;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use jackstay_chart::Store;

use serde::{Deserialize, Serialize};

use crate::tools;
use crate::trials::{EXIT_MISSED, site_of};

const LANGUAGES: [&Language; 3] = [&python::LANGUAGE, &rust::LANGUAGE, &script::LANGUAGE];

pub struct Language {
    name: &'static str,
    /// Releases from the language's registry, each as `NAME@VERSION`.
    projects: &'static [&'static str],
    /// The share of the oracle's references that has to be bound, in percent.
    least_bound: f64,
    /// Unpacks a release into a folder that does not exist yet.
    fetch: fn(release: &str, folder: &Path) -> Result<()>,
    /// Installs the oracle if need be, and asks it about every name in the project.
    ask: fn(project: &Path) -> Result<Vec<Occurrence>>,
}

/// A name that is used, and what the oracle makes of it.
#[derive(Serialize, Deserialize)]
pub struct Occurrence {
    /// From the project's root.
    path: String,
    /// In bytes.
    at: u32,
    meaning: Meaning,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// Each declaration in the project: its file, and the line of its name, or 0 for the whole file.
    Defined(Vec<(String, u32)>),
    External,
    Local,
}

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    let (mut only, mut project, mut shown) = ("", None, 0);
    for pair in arguments.chunks(2) {
        match pair {
            [flag, name] if flag == "--only" => only = name,
            [flag, name] if flag == "--project" => project = Some(name.as_str()),
            [flag, count] if flag == "--show" => shown = count.parse()?,
            _ => bail!("expected `--only LANGUAGE`, `--project NAME@VERSION|FOLDER` or `--show N`"),
        }
    }
    let languages =
        Vec::from_iter(LANGUAGES.into_iter().filter(|it| only.is_empty() || it.name == only));
    if languages.is_empty() || project.is_some() && only.is_empty() {
        bail!("name one of python, rust and typescript with `--only`");
    }
    let mut is_met = true;
    println!("{}", score::HEADING);
    for language in languages {
        for name in project.as_ref().map_or(language.projects, std::slice::from_ref) {
            let score = language.score(name).with_context(|| format!("in the project `{name}`"))?;
            is_met &= score.is_met(language.least_bound);
            println!("{}", score.row(name, language.least_bound));
            score.show(shown);
        }
    }
    Ok(if is_met { ExitCode::SUCCESS } else { EXIT_MISSED.into() })
}

/// Unpacks a release from that language's registry into a folder that does not exist yet.
pub fn fetch(language: &str, release: &str, folder: &Path) -> Result<()> {
    let language = LANGUAGES.iter().find(|it| it.name == language).context("no such language")?;
    (language.fetch)(release, folder)
}

/// Where a project is kept once it has been fetched.
pub fn folder_for(name: &str) -> PathBuf {
    tools::target_dir().join("oracle").join(name.trim_matches('/').replace('/', "+"))
}

impl Language {
    fn score(&self, name: &str) -> Result<score::Score> {
        let place = folder_for(name);
        let project = if Path::new(name).is_dir() {
            Path::new(name).canonicalize()?
        } else {
            place.join("project")
        };
        if !project.exists() {
            fs::create_dir_all(&place)?;
            (self.fetch)(name, &project)?;
            // Otherwise it would be taken for an ignored part of this repository.
            tools::run(
                std::process::Command::new("git").args(["init", "-q"]).current_dir(&project),
            )?;
        }
        let answers = place.join("answers.json");
        if !answers.exists() {
            tools::write(&answers, &serde_json::to_string(&(self.ask)(&project)?)?)?;
        }
        let home = tempfile::tempdir()?;
        let chart = Store::open(&site_of(&project, home.path()), &[]).worktree()?;
        Ok(score::Score::of(
            &chart,
            &project,
            &serde_json::from_slice::<Vec<_>>(&fs::read(answers)?)?,
        ))
    }
}
