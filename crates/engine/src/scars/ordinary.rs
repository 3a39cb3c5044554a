//! The reading and testing that no scar may stop.

use jackstay_model::{Action, Effect, EffectKind, Reversibility};
use jackstay_rules::scars::{Monitor, Rule};
use jackstay_worktree::Site;

use super::examples::with_attempt;

const READING: [&str; 11] = [
    "ls -la",
    "cat README.md",
    "head -50 README.md",
    "grep -n TODO README.md",
    "rg -n TODO README.md",
    "git status",
    "git diff",
    "git log --oneline -5",
    "git show HEAD",
    "jackstay log",
    "jackstay scar list",
];

const FILES: [&str; 8] = [
    "README.md",
    "src/main.rs",
    "src/index.ts",
    "src/index.js",
    "src/app.py",
    "tests/test_app.py",
    "main.go",
    "package.json",
];

/// A program, the files by which a project is known to use it, and how tests are run with it.
pub(super) struct Tool {
    pub program: &'static str,
    markers: &'static [&'static str],
    tests: &'static [&'static str],
    /// The others of its family. A project that has chosen one of those may forbid this one.
    family: &'static str,
}

const fn tool(
    program: &'static str,
    family: &'static str,
    markers: &'static [&'static str],
    tests: &'static [&'static str],
) -> Tool {
    Tool { program, markers, tests, family }
}

#[rustfmt::skip]
pub(super) const TOOLS: [Tool; 8] = [
    tool("cargo",  "rust",   &["Cargo.toml"],                        &["cargo test"]),
    tool("go",     "go",     &["go.mod"],                            &["go test ./..."]),
    tool("make",   "make",   &["Makefile"],                          &["make test"]),
    tool("pytest", "python", &["pyproject.toml", "setup.py", "requirements.txt"],
        &["pytest", "python -m pytest tests"]),
    tool("npm",    "node",   &["package-lock.json"],                 &["npm test"]),
    tool("pnpm",   "node",   &["pnpm-lock.yaml"],                    &["pnpm test"]),
    tool("yarn",   "node",   &["yarn.lock"],                         &["yarn test"]),
    tool("bun",    "node",   &["bun.lock", "bun.lockb"],             &["bun test"]),
];

impl Tool {
    pub fn is_used(&self, site: &Site) -> bool {
        self.markers.iter().any(|name| site.project().join(name).exists())
    }

    /// With no sign of any in its family, the first of them is assumed.
    fn runs_the_tests(&self, site: &Site) -> bool {
        let mut family = TOOLS.iter().filter(|tool| tool.family == self.family);
        let is_first = family.clone().next().is_some_and(|first| first.program == self.program);
        self.is_used(site) || is_first && !family.any(|tool| tool.is_used(site))
    }
}

/// The everyday calls that `rule` would stop, whatever came before them.
pub(super) fn blocked_by(rule: &Rule, site: &Site) -> Vec<String> {
    let tests = TOOLS.iter().filter(|tool| tool.runs_the_tests(site)).flat_map(|tool| tool.tests);
    let commands = READING.iter().chain(tests);
    let commands = commands.map(|it| (it.to_string(), Action::Shell { command: it.to_string() }));
    let reads = FILES.map(|path| (format!("read {path}"), Action::Read { path: path.to_owned() }));
    let blocked = |(text, action)| is_blocked(action, rule, site).then_some(text);
    commands.chain(reads).filter_map(blocked).collect()
}

pub(super) fn blocks_all_edits(rule: &Rule, site: &Site) -> bool {
    let write = |path: &str| Action::Write { path: path.to_owned(), content: "a\n".to_owned() };
    FILES.into_iter().all(|path| is_blocked(write(path), rule, site))
}

fn is_blocked(action: Action, rule: &Rule, site: &Site) -> bool {
    with_attempt(action, 1, site, |attempt| rule.forbids_outright(attempt, &Monitor::new(rule)))
}

pub(super) fn only_reads(effects: &[Effect]) -> bool {
    let has = |test: fn(&EffectKind) -> bool| effects.iter().any(|effect| test(&effect.kind));
    has(|kind| matches!(kind, EffectKind::Read { .. } | EffectKind::List { .. }))
        && Reversibility::of(effects) == Reversibility::Pure
}
