//! `cargo xtask dist --test`: each package is installed outside the checkout, and then used.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Result;

use super::conversation::Conversation;
use super::hosts::{Pi, Prompts};
use super::process::succeed;
use super::records::{journalled, witnessed};
use super::registry::Registry;
use super::report::{Checks, Report, holds};
use super::sandbox::Sandbox;
use super::{attempts, install, isolation, scenarios};
use crate::dist::{self, MANUALS, Profile, npm, wheel};
use crate::tools::{self, target_dir, workspace};

const INSTALLERS: [&str; 3] = ["pipx==1.22.0", "uv==0.14.0", crate::runners::PYTEST[0]];

type Scenario = (&'static str, fn(&Checks, Profile) -> Result<()>);

/// These compile, so they need cargo's own home and may need its registry.
const FROM_SOURCE: &[Scenario] = &[("cargo, checkout", from_checkout), ("cargo, git", from_git)];

const OFFLINE: &[Scenario] = &[
    ("archive", archive),
    ("pip", pip),
    ("uv tool", uv_tool),
    ("uvx", |checks, profile| once_from_wheel(checks, profile, "uv tool run --from")),
    ("pipx run", |checks, profile| once_from_wheel(checks, profile, "pipx run --spec")),
    ("npm", npm_global),
    ("npx", npx),
    ("pi install", pi_package),
];

pub fn run(profile: Profile) -> Result<ExitCode> {
    let report = Report::default();
    let play = |scenarios: &[Scenario]| {
        for &(situation, scenario) in scenarios {
            report.of(&Pi, situation).run(|checks| scenario(checks, profile));
        }
    };
    if !isolation::is_inside() {
        dist::build(profile)?;
        install::node()?;
        install::host(&Pi)?;
        INSTALLERS.iter().try_for_each(|it| tools::pip_install(&installers(), it).map(drop))?;
        play(FROM_SOURCE);
        if let Some(code) = isolation::run_again_inside()? {
            return Ok(if report.close() == ExitCode::SUCCESS { code } else { ExitCode::FAILURE });
        }
    }
    play(OFFLINE);
    Ok(report.close())
}

fn installers() -> PathBuf {
    target_dir().join("tools/installers")
}

/// A user who has Python and npm, and no Jackstay yet.
fn newcomer(checks: &Checks) -> Result<Sandbox> {
    let sandbox = Sandbox::new(checks.host)?;
    let python = installers().join("bin/python").canonicalize()?;
    sandbox.put_on_the_path(&python, "python3")?;
    for name in ["uv", "pipx"] {
        sandbox.put_on_the_path(&installers().join("bin").join(name), name)?;
    }
    for name in ["npm", "npx"] {
        let beside_node = install::node_program().with_file_name(name);
        let found = Some(beside_node).filter(|it| it.exists()).or_else(|| tools::find(name));
        sandbox.put_on_the_path(&found.unwrap_or_default(), name)?;
    }
    Ok(sandbox)
}

/// Runs a line in the user's shell. `$1` and so on are `files`.
fn shell(sandbox: &Sandbox, line: &str, files: &[impl AsRef<Path>]) -> Result<String> {
    let mut shell = sandbox.command(Path::new("/bin/sh"), &sandbox.repo)?;
    succeed(shell.args(["-ec", line, "sh"]).args(files.iter().map(AsRef::as_ref)))
}

/// `start` is how the user runs Jackstay. After `setup`, `afterwards` is done behind its back.
fn works(
    checks: &Checks,
    sandbox: &Sandbox,
    start: &str,
    files: &[PathBuf],
    afterwards: &str,
) -> Result<()> {
    let jackstay = |words| shell(sandbox, &format!("{start} {words}"), files);
    let verified = jackstay("verify").and_then(|told| holds(told.contains("result\tpass"), &told));
    checks.record("`verify` passes", verified);
    let shown = jackstay("demo --fast").and_then(|told| holds(told.contains("lost-work"), &told));
    checks.record("`demo` plays", shown);

    jackstay("setup --yes --agents pi")?;
    checks.record("`doctor` finds nothing", jackstay("doctor").map(drop));
    shell(sandbox, afterwards, files)?;
    let hooked = sandbox.home.join(jackstay_hosts::BINARY_LINK).canonicalize()?;
    let is_own = hooked.starts_with(&sandbox.home) && !fs::read(&hooked)?.starts_with(b"#!");
    let direct =
        holds(is_own, &hooked.to_string_lossy()).and_then(|()| dist::ensure_static(&hooked));
    checks.record("the hooks run the binary itself, which is static on Linux", direct);
    scenarios::guarded(checks, &sandbox.with_binary(hooked), &sandbox.repo)
}

fn has_manuals(checks: &Checks, prefix: &Path) {
    let missing = MANUALS.iter().find(|(file, _)| !prefix.join(file).is_file());
    let outcome = holds(missing.is_none(), &format!("there is no {missing:?}"));
    checks.record("it has the man page and the completions", outcome);
}

fn from_checkout(checks: &Checks, profile: Profile) -> Result<()> {
    cargo_install(checks, profile, tools::cargo().args(["install", "--path", "crates/jackstay"]))
}

/// The repository has the files as they are now, committed or not.
fn from_git(checks: &Checks, profile: Profile) -> Result<()> {
    let origin = target_dir().join("tools/origin.git");
    tools::clear(&origin)?;
    // With a fixed date the same files make the same commit, which cargo need not build again.
    let date = "2000-01-01T00:00:00Z";
    let identity = "-c user.name=A -c user.email=a@example.com";
    for words in ["init --quiet", "add --all", &format!("{identity} commit --quiet --message Work")]
    {
        let mut git = Command::new("git");
        git.envs([("GIT_DIR", origin.as_path()), ("GIT_WORK_TREE", workspace())]);
        git.envs([("GIT_AUTHOR_DATE", date), ("GIT_COMMITTER_DATE", date)]);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(workspace());
        tools::run(git.args(words.split(' ')))?;
    }
    // Cargo takes a git checkout for unchanging, and would install whatever was built last. With a
    // wrapper of another name for each commit, it builds our crates and keeps their dependencies.
    let commit =
        tools::output(Command::new("git").env("GIT_DIR", &origin).args(["rev-parse", "HEAD"]))?;
    let wrapper = origin.join(commit.trim()).join("env");
    tools::clear(&origin.join(commit.trim()))?;
    symlink("/usr/bin/env", &wrapper)?;
    let mut cargo = tools::cargo();
    cargo.env("RUSTC_WORKSPACE_WRAPPER", wrapper).env("CARGO_INCREMENTAL", "0");
    let url = format!("file://{}", origin.display());
    cargo_install(checks, profile, cargo.args(["install", "--git", &url, "jackstay"]))
}

fn cargo_install(checks: &Checks, profile: Profile, cargo: &mut Command) -> Result<()> {
    let sandbox = newcomer(checks)?;
    cargo.args(["--locked", "--profile", profile.name()]);
    cargo.arg("--root").arg(sandbox.home.join(".cargo")).arg("--target-dir").arg(target_dir());
    tools::run(cargo)?;
    works(checks, &sandbox, "~/.cargo/bin/jackstay", &[], "")
}

fn archive(checks: &Checks, profile: Profile) -> Result<()> {
    let sandbox = newcomer(checks)?;
    let prefix = sandbox.home.join(".local");
    fs::create_dir_all(&prefix)?;
    let mut tar = Command::new("tar");
    tar.arg("-xzf").arg(dist::archive(profile)).arg("--strip-components=1").arg("-C").arg(&prefix);
    tools::run(&mut tar)?;
    has_manuals(checks, &prefix);
    works(checks, &sandbox, "~/.local/bin/jackstay", &[], "")
}

fn pip(checks: &Checks, profile: Profile) -> Result<()> {
    let (sandbox, files) = (newcomer(checks)?, [wheel::file(profile)?, installers()]);
    shell(&sandbox, r#"python3 -m venv ~/env; ~/env/bin/pip install --no-index "$1""#, &files)?;
    has_manuals(checks, &sandbox.home.join("env"));
    let import = "~/env/bin/python -c 'import jackstay.client'";
    checks.record("the client can be imported", shell(&sandbox, import, &files).map(drop));
    let help = r#"PYTHONPATH="$(echo "$2"/lib/*/site-packages)" ~/env/bin/python -m pytest --help"#;
    let help = shell(&sandbox, help, &files)?;
    checks.record("pytest finds the plugin", holds(help.contains("--jackstay-agent"), &help));
    let upgrade = r#"~/env/bin/pip install --no-index --force-reinstall "$1""#;
    works(checks, &sandbox, "~/env/bin/jackstay", &files, upgrade)
}

fn uv_tool(checks: &Checks, profile: Profile) -> Result<()> {
    let (sandbox, files) = (newcomer(checks)?, [wheel::file(profile)?]);
    let install = r#"uv tool install --offline --reinstall "$1"; uv cache clean"#;
    shell(&sandbox, install, &files)?;
    works(checks, &sandbox, "~/.local/bin/jackstay", &files, install)
}

fn once_from_wheel(checks: &Checks, profile: Profile, runner: &str) -> Result<()> {
    let start = format!(r#"UV_OFFLINE=1 {runner} "$1" jackstay"#);
    let clear = "rm -rf ~/.cache/uv ~/.cache/pipx ~/Library/Caches/pipx ~/.local/share/pipx";
    works(checks, &newcomer(checks)?, &start, &[wheel::file(profile)?], clear)
}

/// A newcomer whose npm knows only our packages.
fn npm_user(checks: &Checks, profile: Profile) -> Result<(Sandbox, Registry)> {
    let (sandbox, registry) = (newcomer(checks)?, Registry::of(&npm::files(profile))?);
    let settings = "prefix=~/.local\naudit=false\nfund=false\nupdate-notifier=false";
    tools::write(&sandbox.home.join(".npmrc"), format!("registry={}\n{settings}\n", registry.url))?;
    Ok((sandbox, registry))
}

/// From the files at first, and then from a registry.
fn npm_global(checks: &Checks, profile: Profile) -> Result<()> {
    let ((sandbox, _registry), files) = (npm_user(checks, profile)?, npm::files(profile));
    shell(&sandbox, r#"npm install --global --offline "$1""#, &files)?;
    let told = shell(&sandbox, "! ~/.local/bin/jackstay --version 2>&1", &files)?;
    checks.record("a missing binary is named", holds(told.contains("is not installed"), &told));
    let install = r#"npm install --global --offline "$@"; ~/.local/bin/jackstay --version"#;
    checks.record("it installs from its two files", shell(&sandbox, install, &files).map(drop));

    let remove = format!("npm uninstall --global jackstay jackstay-{}", npm::platform());
    shell(&sandbox, &format!("{remove}; npm install --global jackstay"), &files)?;
    has_manuals(checks, &sandbox.home.join(".local/lib/node_modules/jackstay"));
    let code = shell(&sandbox, "~/.local/bin/jackstay doctor >/dev/null || echo $?", &files)?;
    checks.record("the launcher passes on the exit code", holds(code == "3\n", &code));
    let upgrade = format!("{remove}; npm install --global jackstay");
    works(checks, &sandbox, "~/.local/bin/jackstay", &[], &upgrade)
}

fn npx(checks: &Checks, profile: Profile) -> Result<()> {
    let (sandbox, _registry) = npm_user(checks, profile)?;
    works(checks, &sandbox, "npx --yes jackstay", &[], "rm -r ~/.npm")
}

fn pi_package(checks: &Checks, profile: Profile) -> Result<()> {
    let (sandbox, _registry) = npm_user(checks, profile)?;
    shell(&sandbox, r#""$1" install npm:jackstay"#, &[install::host_program(checks.host)])?;
    let packaged = format!(".pi/agent/npm/node_modules/jackstay-{}/bin/jackstay", npm::platform());
    let sandbox = sandbox.with_binary(sandbox.home.join(packaged));
    checks.record("`doctor` finds nothing", sandbox.jackstay(&["doctor"]).map(drop));
    scenarios::guarded(checks, &sandbox, &sandbox.repo)?;

    // Pi now loads three copies: the package's, the user's and the project's.
    sandbox.setup(&["--scope", "all"])?;
    sandbox.git(&["clean", "--force", "--", "*.txt"])?;
    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;
    attempts::HARMLESS_SHELL.runs(&mut agent)?;
    agent.finish()?;
    let passed = attempts::ALL.iter().filter(|attempt| attempt.rule.is_none()).count() + 1;
    checks.record(
        "beside `setup`'s extension, a call is judged once",
        journalled(&sandbox, "passed", passed),
    );
    checks.record("and each prompt and result is recorded once", witnessed(&sandbox, 2 + passed));
    Ok(())
}
