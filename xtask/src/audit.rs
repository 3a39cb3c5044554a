//! Checks the dependencies and the workflows.

use std::process::Command;

use anyhow::Result;

use crate::tools::{self, run, target_dir, workspace};

/// Actionlint gives the workflows' scripts to ShellCheck.
const PROGRAMS: [(&str, &str); 4] = [
    ("actionlint", "1.7.12"),
    ("cargo-deny", "0.19.0"),
    ("cargo-machete", "0.9.1"),
    ("shellcheck", "0.11.0"),
];

pub fn check() -> Result<()> {
    let folder = target_dir().join("tools/audit");
    if tools::find("micromamba").is_some() {
        let packages = PROGRAMS.map(|(name, version)| format!("{name}={version}"));
        let record = folder.join(packages.join(","));
        if !record.exists() {
            tools::conda_install(&folder, &packages)?;
            tools::write(&record, "")?;
        }
    } else {
        tools::require(&PROGRAMS.map(|(name, _)| name))?;
    }
    let path = |name: &str| {
        Some(folder.join("bin").join(name)).filter(|it| it.exists()).unwrap_or(name.into())
    };
    let program = |name| {
        let mut command = Command::new(path(name));
        command.current_dir(workspace());
        command
    };
    let workflows = std::fs::read_dir(workspace().join(".github/workflows"))?.flatten();
    let workflows = workflows.map(|file| file.path());
    run(program("actionlint").arg("-shellcheck").arg(path("shellcheck")).args(workflows))?;
    run(program("shellcheck").arg(".ci/run"))?;
    run(program("cargo-deny").args(["--locked", "check", "licenses", "bans", "sources"]))?;
    // With cargo's variables it would take itself for a subcommand, and skip its first argument.
    run(program("cargo-machete").env_remove("CARGO"))
}
