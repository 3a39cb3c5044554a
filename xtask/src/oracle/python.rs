//! Python's projects, and Pyright as its oracle.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Language, Occurrence, folder_for};
use crate::tools;

const PYRIGHT: &str = "pyright@1.1.414";

pub const LANGUAGE: Language = Language {
    name: "python",
    projects: &["scrapy@2.13.0", "kombu@5.4.2"],
    least_bound: 75.0,
    fetch,
    ask,
};

/// The source release is taken, since a wheel has no tests.
fn fetch(release: &str, folder: &Path) -> Result<()> {
    tools::require(&["python3", "tar"])?;
    let (name, version) = release.split_once('@').context("expected `NAME@VERSION`")?;
    let downloads = tempfile::tempdir()?;
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "download", "-q", "--no-deps", "--no-binary", name]);
    tools::run(pip.arg(format!("{name}=={version}")).arg("--dest").arg(downloads.path()))?;
    let archive = fs::read_dir(downloads.path())?.next().context("pip gave no archive")??;
    fs::create_dir_all(folder)?;
    let mut tar = Command::new("tar");
    tools::run(tar.arg("-xf").arg(archive.path()).args(["--strip-components=1", "-C"]).arg(folder))
}

fn ask(project: &Path) -> Result<Vec<Occurrence>> {
    let folder = folder_for(PYRIGHT);
    let server = folder.join("node_modules/pyright/langserver.index.js");
    if !server.exists() {
        tools::npm_install(&folder, &[PYRIGHT])?;
    }
    let script = tools::workspace().join("xtask/src/oracle/ask_pyright.py");
    let mut python = Command::new("python3");
    Ok(serde_json::from_str(&tools::output(python.arg(script).arg(server).arg(project))?)?)
}
