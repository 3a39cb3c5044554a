//! The questions that the chart answers, each from the files as they are now.

mod context;
mod editing;
mod fitting;
mod overview;
mod versions;

use std::path::Path;

use jackstay_chart::{Binder, Chart, Located, Problem, Store, StoreError, Target, Unresolved};
use jackstay_rules::Policy;
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::context::{PossibleUse, ScopeQuery, ScopeReport, UseReport, UsesReport, scope, uses};
pub use self::editing::{DefinitionEdit, Edited, edit_definitions};
pub use self::overview::{Hotspot, Hotspots, Orphan, Survey, hotspots, orphans, survey};
pub use self::versions::{
    ChartDiff, DefinitionChange, LoggedChange, Watcher, chart_diff, definition_log,
};

/// An ambiguous name lists this many of its candidates.
const MOST_CANDIDATES: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum ChartError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("no definition is named `{name}`")]
    Unknown { name: String, nearest: Vec<Located> },
    #[error("`{name}` could be any of {count} definitions")]
    Ambiguous { name: String, count: usize, candidates: Vec<Located> },
    #[error("{message}")]
    Unusable { message: String, fix: &'static str },
    #[error("{message}")]
    Untestable { message: String, fix: String },
    #[error("{place}: {message}")]
    Declaration { place: String, message: String, fix: String },
    #[error("`{name}` has changed: its body hash is now {hash}")]
    Stale { name: String, hash: String },
    #[error("the edit is refused: {0}")]
    Refused(String),
    #[error("nothing was changed: {0}")]
    Write(#[from] std::io::Error),
}

/// A file that gave no facts, or only old ones.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FileProblem {
    pub path: String,
    pub problem: &'static str,
    pub line: Option<usize>,
    pub message: Option<String>,
    /// The facts of its last version with no syntax error are in use.
    pub is_stale: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Resolved {
    /// Several for overloads, a getter and its setter, or versions under different conditions.
    pub definitions: Vec<Located>,
    pub syntax_errors: Vec<FileProblem>,
}

impl std::fmt::Display for FileProblem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some((line, message)) = self.line.zip(self.message.as_ref()) else {
            return write!(formatter, "{} is skipped as {}", self.path, self.problem);
        };
        let facts =
            if self.is_stale { "its last good facts are used" } else { "it gives no facts" };
        write!(formatter, "{}:{line}: syntax error ({message}); {facts}", self.path)
    }
}

fn problems(chart: &Chart) -> impl Iterator<Item = FileProblem> {
    chart.problems().map(|(file, problem)| {
        let (line, message) = match problem {
            Problem::Syntax { line, message } => (Some(*line), Some(message.clone())),
            _ => (None, None),
        };
        let is_stale = !chart.facts(file).definitions.is_empty();
        FileProblem {
            path: chart.path(file).to_owned(),
            problem: problem.name(),
            line,
            message,
            is_stale,
        }
    })
}

fn syntax_errors(chart: &Chart) -> Vec<FileProblem> {
    problems(chart).filter(|problem| problem.line.is_some()).collect()
}

pub(crate) fn no_repository() -> ChartError {
    ChartError::Unusable {
        message: "this folder is no git repository, so there is no `HEAD` to compare with"
            .to_owned(),
        fix: "give in its place a snapshot id that `jackstay chart survey` printed here",
    }
}

fn open(site: &Site) -> Store<'_> {
    Store::open(site, &Policy::load(site).chart_exclusions)
}

/// Binders recurse, so the question gets a deep stack.
pub(crate) fn ask<T>(
    site: &Site,
    question: impl FnMut(&Store) -> Result<T, ChartError>,
) -> Result<T, ChartError> {
    crate::worker::on_deep_stack(|| open(site).ask(question))
}

pub(crate) fn find(
    binder: &mut Binder,
    name: &str,
    site: &Site,
    cwd: &Path,
) -> Result<Target, ChartError> {
    let (chart, root) = (binder.chart, site.project());
    let inside =
        |path: &Path| path.strip_prefix(root).ok().map(|it| it.to_string_lossy().into_owned());
    let (folder, query) = match inside(Path::new(name)) {
        Some(query) => (String::new(), query),
        None => (inside(&jackstay_worktree::real_path(cwd)).unwrap_or_default(), name.to_owned()),
    };
    let name = name.to_owned();
    Err(match binder.resolve(&query, &folder) {
        Ok(target) => return Ok(target),
        Err(Unresolved::Unknown) => ChartError::Unknown {
            name,
            nearest: binder.nearest(&query).into_iter().map(|def| binder.locate(def)).collect(),
        },
        Err(Unresolved::Ambiguous(all)) => {
            let candidates =
                all.iter().take(MOST_CANDIDATES).map(|def| binder.locate(*def)).collect();
            ChartError::Ambiguous { name, count: all.len(), candidates }
        }
        Err(Unresolved::Skipped(file)) => ChartError::Unusable {
            message: problems(chart)
                .filter(|it| it.path == chart.path(file))
                .map(|it| it.to_string())
                .collect(),
            fix: "`jackstay explain skipped` gives the limits",
        },
        Err(Unresolved::NoSuchLine(_)) => ChartError::Unusable {
            message: format!("there is no line `{name}`"),
            fix: "lines count from 1",
        },
    })
}

/// What the cache holds, with no look at the files.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct ChartHealth {
    /// None until the first query.
    pub files: Option<usize>,
    pub skipped: usize,
    #[serde(skip)]
    pub(crate) is_read_only: bool,
}

pub(crate) fn health(site: &Site) -> ChartHealth {
    if !Store::folder_of(site).exists() {
        return ChartHealth::default();
    }
    let store = open(site);
    let chart = store.last_worktree_at(site.project());
    let sources = |it: &Chart| it.files().filter_map(|file| it.dialect(file).language()).count();
    ChartHealth {
        files: chart.as_ref().map(sources),
        skipped: chart.map_or(0, |chart| chart.problems().count()),
        is_read_only: !store.is_writable(),
    }
}

pub fn resolve(name: &str, site: &Site, cwd: &Path) -> Result<Resolved, ChartError> {
    ask(site, |store| {
        let chart = store.worktree()?;
        let mut binder = Binder::new(&chart);
        let definitions =
            find(&mut binder, name, site, cwd)?.into_iter().map(|def| binder.locate(def));
        Ok(Resolved { definitions: definitions.collect(), syntax_errors: syntax_errors(&chart) })
    })
}
