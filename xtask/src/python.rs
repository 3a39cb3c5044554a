//! Lints and tests the Python, in a virtualenv of pinned packages.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::tools::{self, run, target_dir, workspace};

const PACKAGES: &[&str] = &[
    crate::dist::wheel::MATURIN,
    "grudge-cli==0.1.6",
    "langchain==1.7.1",
    "langchain-core==1.9.8",
    "langgraph==1.3.6",
    "langgraph-prebuilt==1.2.0",
    "mcp==2.4.1",
    "mypy==2.5.0",
    "pytest==9.2.0",
    "ruff==0.17.8",
];

const TYPED: [&str; 5] = [
    "crates/replay/glue",
    "crates/testing/glue/python",
    "python/jackstay",
    "examples",
    "xtask/src",
];

pub fn lint() -> Result<()> {
    install()?;
    run(module("ruff").args(["check", "--quiet"]))?;
    run(module("ruff").args(["format", "--check", "--quiet"]).args(TYPED).arg("python/tests"))?;
    let cache = target_dir().join("mypy");
    run(module("mypy").arg("--strict").arg("--cache-dir").arg(cache).args(TYPED))
}

pub fn test() -> Result<()> {
    install()?;
    tools::build_jackstay()?;
    let options = ["--quiet", "--no-deps", "--no-build-isolation", "--force-reinstall"];
    // Pip looks for maturin on the `PATH`.
    let outer = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(std::env::split_paths(&outer).chain([folder().join("bin")]))?;
    let mut pip = module("pip");
    pip.env("PATH", path).env("MATURIN_PEP517_ARGS", "--profile dev --compression-method stored");
    run(pip.arg("install").args(options).arg("."))?;
    let home = tempfile::tempdir()?;
    let path =
        std::env::join_paths([target_dir().join("debug"), "/usr/bin".into(), "/bin".into()])?;
    let mut pytest = module("pytest");
    pytest.env_clear().env("PATH", path).env("HOME", home.path());
    run(pytest.args(["--quiet", "-p", "no:cacheprovider", "python/tests"]))
}

fn folder() -> PathBuf {
    target_dir().join("python")
}

fn module(name: &str) -> Command {
    let mut python = Command::new(folder().join("bin/python"));
    python.args(["-B", "-m", name]).current_dir(workspace());
    python.env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
    python
}

fn install() -> Result<()> {
    tools::install_once(&folder(), PACKAGES, || {
        tools::require(&["python3"])?;
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(folder()))?;
        run(module("pip").args(["install", "--quiet"]).args(PACKAGES))
    })
}
