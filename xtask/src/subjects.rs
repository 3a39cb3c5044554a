//! Published projects with their tests ready to run, for `mutants` and the benchmark.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::runners::{PYTEST, Python, VITEST};
use crate::{oracle, tools};

const TESTMON: &str = "pytest-testmon==2.4.2";
const IGNORED: &str = "target/\nnode_modules/\n.venv/\n__pycache__/\n.testmondata*\n*.egg-info/\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Pytest(Python),
    Cargo,
    Vitest,
    Node,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub runner: Runner,
    /// `NAME@VERSION`, or a repository that is ready to run.
    pub release: &'a str,
    /// The packages that its tests need. For a crate, the other members of its workspace.
    pub packages: &'a [&'a str],
    /// For vitest, where the tests are.
    pub folder: &'a str,
}

/// A subject on disk, and a home that nothing else uses.
pub struct Ready<'a> {
    pub subject: Subject<'a>,
    pub project: PathBuf,
    home: TempDir,
}

pub const fn subject(runner: Runner, release: &str) -> Subject<'_> {
    Subject { runner, release, packages: &[], folder: "" }
}

pub const ZOD: Subject = Subject { folder: "src/v3", ..subject(Runner::Vitest, "zod@3.25.76") };

impl Runner {
    pub fn language(self) -> &'static str {
        match self {
            Self::Pytest(_) => "python",
            Self::Cargo => "rust",
            Self::Vitest | Self::Node => "typescript",
        }
    }
}

impl<'a> Subject<'a> {
    pub fn prepare(self) -> Result<Ready<'a>> {
        let age = if self.runner == Runner::Pytest(Python::Old) { "+old" } else { "" };
        let project = match Path::new(self.release) {
            own if own.is_dir() => own.canonicalize()?,
            _ => tools::target_dir().join("subjects").join(format!("{}{age}", self.release)),
        };
        let ready = Ready { subject: self, project, home: tempfile::tempdir()? };
        if !ready.project.join(".git").exists() {
            let _ = fs::remove_dir_all(&ready.project);
            fs::create_dir_all(tools::target_dir().join("subjects"))?;
            oracle::fetch(self.runner.language(), self.release, &ready.project)?;
            tools::write(&ready.project.join(".gitignore"), IGNORED)?;
            ready.install()?;
            for step in ["init -q", "add -A", "commit -q -m Start"] {
                ready.git(step)?;
            }
        }
        Ok(ready)
    }
}

impl Ready<'_> {
    fn install(&self) -> Result<()> {
        let (project, packages) = (&self.project, self.subject.packages);
        match self.subject.runner {
            Runner::Pytest(python) => {
                let own = [TESTMON, "--editable", project.to_str().unwrap_or_default()];
                python.make_environment(&project.join(".venv"), &[&PYTEST, packages, &own].concat())
            }
            Runner::Cargo => {
                let mut patches = "[patch.crates-io]\n".to_owned();
                fs::create_dir_all(project.join("members"))?;
                for (member, name) in
                    packages.iter().filter_map(|it| it.split('@').next().map(|name| (it, name)))
                {
                    let manifest = project.join("members").join(name).join("Cargo.toml");
                    oracle::fetch("rust", member, &manifest.with_file_name(""))?;
                    fs::write(
                        &manifest,
                        fs::read_to_string(&manifest)?.replace("[workspace]", ""),
                    )?;
                    patches += &format!("{name} = {{ path = 'members/{name}' }}\n");
                }
                let members = if packages.is_empty() { "" } else { "members = ['members/*']\n" };
                let manifest = project.join("Cargo.toml");
                fs::write(&manifest, fs::read_to_string(&manifest)? + members + &patches)?;
                tools::run(tools::cargo().arg("fetch").current_dir(project))
            }
            Runner::Vitest | Runner::Node => {
                // Its own scripts and packages are for linting and publishing too.
                let manifest = project.join("package.json");
                let mut all: serde_json::Value = serde_json::from_slice(&fs::read(&manifest)?)?;
                let is_vitest = self.subject.runner == Runner::Vitest;
                all["devDependencies"] = serde_json::json!({});
                all["scripts"] =
                    serde_json::json!({ "test": if is_vitest { "vitest" } else { "node --test" } });
                fs::write(manifest, all.to_string())?;
                if is_vitest {
                    let name = all["name"].as_str().unwrap_or_default();
                    let settings = serde_json::json!({
                        "resolve": { "alias": { name: project.join("src") } },
                        "test": { "dir": self.subject.folder },
                    });
                    fs::write(
                        project.join("vitest.config.mjs"),
                        format!("export default {settings}"),
                    )?;
                }
                tools::npm_install(
                    project,
                    &[packages, if is_vitest { &VITEST } else { &[] }].concat(),
                )
            }
        }
    }

    pub fn git(&self, words: &str) -> Result<()> {
        let identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
        tools::run(self.command("git").args(identity).args(words.split(' ')))
    }

    /// It starts in the project, with nothing in its environment but the toolchains.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let tools = ["cargo", "cargo-nextest", "node"].into_iter().filter_map(tools::find);
        let folders =
            tools.map(|it| it.with_file_name("")).chain(["/usr/bin".into(), "/bin".into()]);
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("HOME", self.home.path());
        command.env("PATH", std::env::join_paths(folders).unwrap_or_default());
        for (name, usual) in [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")] {
            let usual = std::env::home_dir().unwrap_or_default().join(usual);
            command.env(name, std::env::var_os(name).unwrap_or(usual.into()));
        }
        command
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn jackstay(&self, words: &str) -> Command {
        let mut command = self.command(tools::target_dir().join("release/jackstay"));
        command.args(words.split_whitespace());
        command
    }

    /// The words that run every test, with no Jackstay.
    pub fn plain(&self) -> &'static str {
        match self.subject.runner {
            Runner::Pytest(_) => ".venv/bin/python -m pytest",
            Runner::Cargo => "cargo test --workspace --no-fail-fast",
            Runner::Vitest => "node node_modules/vitest/vitest.mjs run",
            Runner::Node => "node --test",
        }
    }

    pub fn shell(&self, line: &str) -> Command {
        let mut command = self.command("sh");
        command.args(["-c", line]);
        command
    }

    /// The report of `jackstay test`.
    pub fn test(&self, options: &str) -> Result<serde_json::Value> {
        let output = self.jackstay(&format!("--json test {options}")).output()?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        ensure!(
            report["suites"].is_array(),
            "{report} {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(report)
    }
}
