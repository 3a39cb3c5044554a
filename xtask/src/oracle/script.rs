//! Projects from npm, and the TypeScript compiler as their oracle.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::{Language, Occurrence, folder_for};
use crate::tools;

/// The last compiler that is a library, under a name that lets it lie beside a later one.
pub const COMPILER: &str = "typescript-api@npm:typescript@5.9.3";
const PACKAGES: [&str; 3] = [COMPILER, "@types/node@22.20.8", "@types/react@18.3.12"];

pub const LANGUAGE: Language = Language {
    name: "typescript",
    projects: &["effect@3.22.0", "@tldraw/editor@3.7.0"],
    least_bound: 85.0,
    fetch,
    ask,
};

/// Of a package that has its sources in `src`, what was built from them is left out.
fn fetch(release: &str, folder: &Path) -> Result<()> {
    tools::require(&["npm", "tar"])?;
    let scratch = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
    let mut pack = Command::new("npm");
    pack.args(["pack", "--ignore-scripts", "--loglevel=error", release]);
    tools::run(pack.current_dir(&scratch).stdout(Stdio::null()))?;
    let archive = fs::read_dir(&scratch)?.next().context("npm gave no archive")??.path();
    let unpacked = scratch.path().join("unpacked");
    fs::create_dir(&unpacked)?;
    let mut tar = Command::new("tar");
    tools::run(tar.arg("xzf").arg(archive).arg("--strip-components=1").current_dir(&unpacked))?;
    for entry in fs::read_dir(&unpacked)? {
        let path = entry?.path();
        if unpacked.join("src").is_dir() && path.is_dir() && !path.ends_with("src") {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(fs::rename(unpacked, folder)?)
}

fn ask(project: &Path) -> Result<Vec<Occurrence>> {
    let folder = folder_for("typescript");
    if !folder.join("node_modules/typescript-api").exists() {
        tools::npm_install(&folder, &PACKAGES)?;
    }
    // An import is resolved from its file's folder, so the script goes beside the packages.
    let (script, answers) = (folder.join("script.mjs"), tempfile::NamedTempFile::new()?);
    tools::write(&script, include_str!("script.mjs"))?;
    let mut node = Command::new("node");
    tools::run(node.arg("--max-old-space-size=4096").arg(script).arg(project).arg(answers.path()))?;
    Ok(serde_json::from_slice(&fs::read(answers)?)?)
}
