//! Installs the test runners that `jackstay test` is tried with, in `target/runners`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::tools::{self, run};

pub const PYTEST: [&str; 2] = ["pytest==8.4.2", "pytest-xdist==3.8.0"];
pub const VITEST: [&str; 2] = ["vitest@4.0.18", "vite@7.1.12"];
const SCRIPT: [&str; 3] = [VITEST[0], VITEST[1], "jest@30.2.0"];

/// Python is traced in one way from 3.12 on, and in another before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Python {
    New,
    Old,
}

pub fn folder() -> PathBuf {
    tools::target_dir().join("runners")
}

pub fn install() -> Result<()> {
    if tools::find("cargo-nextest").is_none() {
        run(tools::cargo().args(["install", "--locked", "cargo-nextest"]))?;
    }
    tools::install_once(&folder(), &[&PYTEST[..], &SCRIPT].concat(), || {
        Python::New.make_environment(&folder().join("new-python"), &PYTEST)?;
        Python::Old.make_environment(&folder().join("old-python"), &PYTEST)?;
        tools::npm_install(&folder(), &SCRIPT)
    })
}

impl Python {
    pub fn make_environment(self, folder: &Path, packages: &[&str]) -> Result<()> {
        run(Command::new(self.find()?).args(["-m", "venv", "--clear"]).arg(folder))?;
        let mut pip = Command::new(folder.join("bin/python"));
        pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
        run(pip.args(packages))
    }

    /// On the PATH, among pyenv's, or else from conda-forge.
    fn find(self) -> Result<PathBuf> {
        let minors: &[u8] = match self {
            Self::New => &[12, 13, 14],
            Self::Old => &[11, 10, 9],
        };
        let pyenv = std::env::home_dir().unwrap_or_default().join(".pyenv/versions");
        let pyenv = pyenv.read_dir().into_iter().flatten().flatten();
        let pyenv = Vec::from_iter(pyenv.map(|it| it.path().join("bin")));
        let places = |name: String| {
            Vec::from_iter(pyenv.iter().map(|it| it.join(&name)).chain(tools::find(&name)))
        };
        let works = |python: &PathBuf| {
            let output = Command::new(python).args(["-c", "import ensurepip"]).output();
            output.is_ok_and(|it| it.status.success())
        };
        if let Some(found) =
            minors.iter().flat_map(|it| places(format!("python3.{it}"))).find(works)
        {
            return Ok(found);
        }
        let package = format!("python=3.{}", minors[0]);
        let prefix = folder().join(package.replace('=', "-"));
        tools::conda_install(&prefix, &[package])?;
        Ok(prefix.join("bin/python3"))
    }
}
