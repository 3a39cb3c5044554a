//! Runs the scripts in `xtask/browser`, which drive the viewer in a headless Chromium.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::e2e::install;
use crate::tools;

const PLAYWRIGHT: &str = "1.66.1";
const AXE: &str = "4.14.1";

pub fn test() -> Result<()> {
    tools::require(&["git", "python3"])?;
    tools::build_jackstay()?;
    let mut node = node(&tools::target_dir().join("debug/jackstay"))?;
    node.env("SCREENSHOTS", tools::target_dir().join("screenshots"));
    tools::run(node.args(["--test", "--test-concurrency=2", "--test-reporter=spec", "*.test.mjs"]))
}

/// It starts in a folder that has the scripts, and the packages that they import.
pub fn node(jackstay: &Path) -> Result<Command> {
    install::node()?;
    let packages = [format!("playwright-core@{PLAYWRIGHT}"), format!("@axe-core/playwright@{AXE}")];
    let version = format!("{PLAYWRIGHT}-{AXE}");
    install::once("browser", &version, |it| tools::npm_install(it, &[&packages[0], &packages[1]]))?;
    let folder = install::folder("browser", &version);
    for script in fs::read_dir(tools::workspace().join("xtask/browser"))? {
        let script = script?;
        fs::copy(script.path(), folder.join(script.file_name()))?;
    }
    let mut node = Command::new(install::node_program());
    node.current_dir(folder).env("JACKSTAY", jackstay).env("CHROMIUM", chromium()?);
    Ok(node)
}

fn chromium() -> Result<PathBuf> {
    let find =
        || ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(tools::find);
    if let Some(found) = std::env::var_os("CHROMIUM").map(PathBuf::from).or_else(find) {
        return Ok(found);
    }
    tools::require(&["chromium"])?;
    find().context("no Chromium is on the PATH; set CHROMIUM to its program")
}
