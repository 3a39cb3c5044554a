//! Which scars a change can affect. Any doubt means all of them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use jackstay_worktree::real_path;

use super::cases::is_yaml;
use super::{AgentSpec, Stage};
use crate::git::git;

/// Parts of the names of files that say which libraries or which interpreter an agent gets.
const ENVIRONMENT_NAMES: [&str; 14] = [
    ".lock",
    "-lock.",
    "requirements",
    "constraints",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pipfile",
    "environment.y",
    "package.json",
    ".python-version",
    ".tool-versions",
    "dockerfile",
    ".env",
];

/// The files that git knows to be as they were.
pub(super) struct Unchanged(BTreeSet<PathBuf>);

impl Unchanged {
    /// The error is why every scar has to run.
    pub fn since(base: &str, agent: &AgentSpec, stage: &Stage) -> Result<Self, String> {
        let root = stage.site.project();
        let ask = |arguments: &[&str]| {
            git(&stage.site, root, &Vec::from_iter(arguments.iter().map(OsStr::new)))
        };
        let list = |arguments: &[&str]| {
            let names = ask(arguments)?;
            let names = names.split(|byte| *byte == 0).filter(|name| !name.is_empty());
            Ok::<BTreeSet<_>, String>(names.map(|it| root.join(OsStr::from_bytes(it))).collect())
        };
        let commit =
            ask(&["rev-parse", "--verify", "--end-of-options", &format!("{base}^{{commit}}")])
                .map_err(|_| {
                    format!("git knows no commit `{base}` here, as may be in a shallow clone")
                })?;
        let commit = String::from_utf8_lossy(&commit);
        let mut changed =
            list(&["diff", "--name-only", "--no-renames", "-z", commit.trim(), "--"])?;
        changed.extend(list(&["ls-files", "--others", "--exclude-standard", "-z"])?);
        let unchanged = Self(&list(&["ls-files", "-z"])? - &changed);

        let sources = stage.sources(agent).filter(|sources| !sources.is_empty());
        let sources = sources.ok_or("the agent's files are not known")?;
        let sources = Vec::from_iter(sources.iter().map(|it| real_path(&stage.cwd.join(it))));
        let shown = |file: &Path| file.strip_prefix(root).unwrap_or(file).display().to_string();
        // The sources include each place where an import would look, be there a file or not.
        let is_new = |it: &&PathBuf| changed.contains(*it) || it.exists() && !unchanged.has(it);
        if let Some(source) = sources.iter().find(is_new) {
            let state = if changed.contains(source) { "changed" } else { "is not tracked here" };
            return Err(format!("the agent's {} {state}", shown(source)));
        }
        let code: String = sources.iter().flat_map(std::fs::read_to_string).collect();
        let packages = sources.iter().filter(|it| it.exists()).filter_map(|source| source.parent());
        let packages = BTreeSet::from_iter(packages.filter(|it| !stage.cwd.starts_with(it)));
        let may_matter = |file: &&PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let path = shown(file).to_lowercase();
            if ENVIRONMENT_NAMES.iter().any(|part| path.contains(part)) || file.is_dir() {
                return true;
            } else if name.ends_with(".py") {
                // A module that is gone is in no list of sources.
                return !file.exists();
            }
            // Prompts and settings are not imported, but the code names them or their folder.
            let folder = file.parent().filter(|it| *it != root).and_then(Path::file_name);
            let folder = folder.unwrap_or_default().to_string_lossy();
            let names_folder = !folder.is_empty()
                && ["\"", "'", "/"].iter().any(|end| code.contains(&format!("{folder}{end}")));
            let is_scar = is_yaml(file) && folder == "scars";
            let is_beside = packages.iter().any(|package| file.starts_with(package));
            !is_scar && (code.contains(&*name) || names_folder || is_beside)
        };
        match changed.iter().find(may_matter) {
            Some(file) => Err(format!("{} changed, and the agent may depend on it", shown(file))),
            None => Ok(unchanged),
        }
    }

    pub fn has(&self, file: &Path) -> bool {
        self.0.contains(&real_path(file))
    }
}
