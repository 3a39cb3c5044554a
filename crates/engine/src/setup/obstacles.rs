//! What keeps a host from running a hook that is in its settings.

use std::path::Path;

use jackstay_hosts::{Files, Installer, Places, silencing_switches, silencing_variables};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "HealthFinding")]
pub struct Finding {
    pub problem: String,
    pub next_step: String,
}

impl Finding {
    pub(crate) fn new(problem: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { problem: problem.into(), next_step: next_step.into() }
    }
}

/// A switch in any of the host's files silences the hook in all of them.
pub(crate) fn switches(host: &dyn Installer, places: &Places, read: Files) -> Vec<Finding> {
    let mut paths = host.all_settings(places);
    paths.dedup();
    let mut found = Vec::new();
    for path in paths {
        for switch in silencing_switches(&read(&path).unwrap_or_default()) {
            let problem =
                format!("`{}` sets `{switch}`, so the hook does not guard", path.display());
            found.push(Finding::new(problem, "remove that setting"));
        }
    }
    found
}

pub(crate) fn variables(places: &Places) -> Vec<Finding> {
    let finding = |name| {
        let problem = format!(
            "`{name}` is set here, which switches hooks off in a host started from this shell"
        );
        Finding::new(problem, format!("run `unset {name}`"))
    };
    silencing_variables(places.env).into_iter().map(finding).collect()
}

pub(crate) fn flaw(host: &dyn Installer, path: &Path, read: Files) -> Option<Finding> {
    if let Some(other) = host.hidden_by(path, read) {
        let (other, path) = (other.display(), path.display());
        let problem = format!("{} reads `{other}` in place of `{path}`", host.title());
        return Some(Finding::new(
            problem,
            "move its hooks into the latter, or use `--scope global`",
        ));
    }
    let flaw = host.hook_for(path).flaw(&read(path)?)?;
    let (path, title) = (path.display(), host.title());
    let problem = format!("`{path}` has {flaw}, and {title} loads no hook from such a file");
    Some(Finding::new(problem, "save it as plain JSON"))
}
