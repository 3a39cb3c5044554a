//! `cargo xtask e2e`: real agent hosts, a scripted model on loopback, and a real `jackstay setup`.
//!
//! A host is added as a [`Host`], with a [`model::Wire`] if it speaks a new format. The checks in
//! [`scenarios`] name no host.

mod anthropic;
mod claude_code;
mod model;
mod sandbox;
mod scenarios;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools;
use model::{ToolCall, Wire};

const HOSTS: &[&dyn Host] = &[&claude_code::ClaudeCode];

/// What the scripted model asks for.
#[derive(Debug, Clone, Copy)]
enum Step {
    Shell(&'static str),
    /// A path below the folder that the host starts in.
    Read(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Prompts {
    /// The host's defaults. With nobody to answer, a call that needs permission does not run.
    On,
    /// Every call is approved beforehand, so only a hook can stop one.
    Off,
}

trait Host {
    /// Jackstay's name for it.
    fn name(&self) -> &'static str;
    /// The npm package and its pinned version.
    fn package(&self) -> (&'static str, &'static str);
    fn program(&self, node_modules: &Path) -> PathBuf;
    fn wire(&self) -> &'static dyn Wire;
    fn call(&self, step: Step, start: &Path) -> ToolCall;
    /// Adds what makes one headless run against the model at `url`.
    fn configure(&self, command: &mut Command, url: &str, prompts: Prompts);
}

pub fn run() -> Result<()> {
    tools::require(&["git", "bash", "npm"])?;
    tools::run(tools::cargo().args(["build", "--locked", "--package", "jackstay"]))?;
    let jackstay = tools::target_dir().join("debug/jackstay");
    let mut failures = 0;
    for &host in HOSTS {
        let subject =
            sandbox::Subject { host, program: install(host)?, jackstay: jackstay.clone() };
        for (claim, check) in scenarios::ALL {
            let outcome = sandbox::Sandbox::new(&subject).and_then(|sandbox| check(&sandbox));
            println!("{:4} {}: {claim}", if outcome.is_ok() { "ok" } else { "FAIL" }, host.name());
            if let Err(error) = outcome {
                println!("     {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} end-to-end checks failed");
    Ok(())
}

fn install(host: &dyn Host) -> Result<PathBuf> {
    let (package, version) = host.package();
    let folder = tools::target_dir().join("e2e").join(format!("{}-{version}", host.name()));
    let finished = folder.join("installed");
    if !finished.exists() {
        eprintln!("installing {package}@{version} in {}", folder.display());
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("package.json"), r#"{"private":true}"#)?;
        let options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
        let mut npm = Command::new("npm");
        tools::run(
            npm.arg("install")
                .args(options)
                .arg(format!("{package}@{version}"))
                .current_dir(&folder),
        )?;
        fs::write(finished, "")?;
    }
    let program = host.program(&folder.join("node_modules"));
    program.canonicalize().with_context(|| format!("npm did not install `{}`", program.display()))
}
