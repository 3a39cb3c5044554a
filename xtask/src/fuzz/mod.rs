//! Runs the targets in `fuzz/` under libFuzzer, one after another.

mod seeds;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};

use crate::tools;

const CARGO_FUZZ: &str = "cargo-fuzz@0.13.2";

/// Each with the length of its longest input.
const TARGETS: [(&str, usize); 5] = [
    ("shell", 2 << 10),
    ("rules", 2 << 10),
    ("payloads", 4 << 10),
    ("transcripts", 16 << 10),
    ("stored", 8 << 10),
];

/// Without a sanitizer, the stable compiler will do. Overflow checks come with the assertions.
const BUILD: &str = "--sanitizer none --debug-assertions --codegen-units 16";

/// The work is done by a child process, which is replaced after each finding.
const RUN: &str = "-fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1 \
    -timeout=10 -rss_limit_mb=1024 -entropic_scale_per_exec_time=1";

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    let (mut targets, mut seconds) = (Vec::new(), 600_u32);
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        if argument == "--seconds" {
            let number = arguments.next().and_then(|it| it.parse().ok()).filter(|it| *it > 0);
            seconds = number.context("`--seconds` takes a number above 0")?;
        } else if let Some(target) = TARGETS.iter().find(|(name, _)| name == argument) {
            targets.push(*target);
        } else {
            bail!("`{argument}` is none of the targets: {}", TARGETS.map(|it| it.0).join(", "));
        }
    }
    if targets.is_empty() {
        targets.extend(TARGETS);
    }
    let program = install()?;
    let mut findings = Vec::new();
    for (target, longest) in targets {
        findings.extend(fuzz(&program, target, longest, seconds)?);
    }
    findings.iter().for_each(|file| println!("finding: {}", file.display()));
    Ok(ExitCode::from(if findings.is_empty() { 0 } else { 3 }))
}

/// So that the targets keep compiling. It shares the workspace's build of their dependencies.
pub fn lint() -> Result<()> {
    tools::require(&["g++"])?;
    let manifest = ["--manifest-path", "fuzz/Cargo.toml"];
    tools::run(tools::cargo().args(["fmt", "--check"]).args(manifest))?;
    let mut clippy = tools::cargo();
    clippy.arg("clippy").args(manifest).arg("--target-dir").arg(tools::target_dir());
    tools::run(clippy.args(["--", "-D", "warnings"]))
}

fn install() -> Result<PathBuf> {
    tools::require(&["git", "bash", "g++"])?;
    let root = tools::target_dir().join("fuzz").join(CARGO_FUZZ);
    let program = root.join("bin/cargo-fuzz");
    if !program.exists() {
        let install = ["install", "--locked", "--debug", CARGO_FUZZ, "--root"];
        tools::run(tools::cargo().args(install).arg(&root))?;
    }
    Ok(program)
}

/// Gives the inputs that failed.
fn fuzz(program: &Path, target: &str, longest: usize, seconds: u32) -> Result<Vec<PathBuf>> {
    let folder = tools::workspace().join("fuzz");
    let cargo_fuzz = |verb: &str| {
        let mut command = Command::new(program);
        command.args([verb, target]).args(BUILD.split_whitespace()).current_dir(tools::workspace());
        command.arg("--target-dir").arg(tools::target_dir().join("fuzz/build"));
        command
    };
    seeds::write(target, &folder.join("corpus").join(target))?;
    tools::run(&mut cargo_fuzz("build"))?;

    // A child that dies leaves its throwaway tree behind.
    let scratch = tempfile::tempdir()?;
    let mut run = cargo_fuzz("run");
    run.arg("--").args(RUN.split_whitespace()).env("TMPDIR", scratch.path());
    run.args([format!("-max_len={longest}"), format!("-max_total_time={seconds}")]);
    run.arg(format!("-dict=fuzz/dictionaries/{target}.dict"));
    let status = run.status().with_context(|| format!("cannot start {run:?}"))?;

    let left = fs::read_dir(folder.join("artifacts").join(target))?.flatten();
    let findings = Vec::from_iter(left.map(|it| it.path()));
    ensure!(status.success() || !findings.is_empty(), "{run:?} failed with {status}");
    Ok(findings)
}
