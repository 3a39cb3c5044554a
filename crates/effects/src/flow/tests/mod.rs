//! Tables of calls, one a line. `⏎` is a line break, and a line in braces is an action as JSON.

mod changes;
mod passages;
mod requests;
mod text;

use std::fs;
use std::path::Path;

use jackstay_model::{Action, EffectKind};
use jackstay_worktree::{Environment, Site};

struct Project {
    _home: tempfile::TempDir,
    site: Site,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        for (name, text) in files {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        let variables = [("HOME".to_owned(), root.parent().unwrap().display().to_string())];
        Self { site: Site::locate(Environment::from_iter(variables), &root), _home: home }
    }

    fn root(&self) -> &Path {
        self.site.project()
    }

    fn effects(&self, action: &Action) -> Vec<EffectKind> {
        let effects = crate::analyse(action, self.root(), &self.site, Default::default());
        effects.into_iter().map(|effect| effect.kind).collect()
    }
}

fn action(line: &str) -> Action {
    if line.starts_with("{\"") {
        serde_json::from_str(line).unwrap()
    } else {
        Action::Shell { command: line.replace('⏎', "\n") }
    }
}

/// Fails with every line of `table` for which `fault` has something to say.
#[track_caller]
fn check(table: &str, fault: impl Fn(&str) -> Option<String>) {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty());
    let faults: Vec<String> =
        lines.filter_map(|line| Some(format!("{line}\n    {}", fault(line)?))).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
