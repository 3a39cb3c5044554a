//! Installing what a decision bars.

use jackstay_decisions::Digest;
use jackstay_model::{Effect, EffectKind};
use jackstay_rules::{AGAINST_DECISION, Finding, Policy};
use jackstay_worktree::Site;

const MANAGERS: [&str; 32] = [
    "apk",
    "apt",
    "apt-get",
    "brew",
    "bun",
    "bundle",
    "cargo",
    "composer",
    "conda",
    "dart",
    "deno",
    "dnf",
    "dotnet",
    "flutter",
    "gem",
    "go",
    "mamba",
    "micromamba",
    "npm",
    "nuget",
    "pdm",
    "pip",
    "pip3",
    "pipenv",
    "pipx",
    "pixi",
    "pnpm",
    "poetry",
    "uv",
    "yarn",
    "yum",
    "zypper",
];
const VERBS: [&str; 5] = ["add", "get", "i", "install", "require"];
const OTHER_VERBS: [&str; 7] = ["exec", "remove", "rm", "run", "test", "uninstall", "x"];

/// What follows one of these is a part of the project.
const PLACE_OPTIONS: [&str; 7] =
    ["--cwd", "--filter", "--group", "--package", "--prefix", "--project", "--workspace"];
const FILE_ENDINGS: [&str; 4] = [".csproj", ".fsproj", ".in", ".txt"];

/// The words of a command after the one that asks to install.
fn operands(argv: &[String]) -> &[String] {
    let is_pip = |pair: &[String]| argv[0].starts_with("python") && pair == ["-m", "pip"];
    let is_manager =
        argv.first().is_some_and(|it| MANAGERS.contains(&&**it)) || argv.windows(2).any(is_pip);
    let mut before = argv.iter().take_while(|it| is_manager && !OTHER_VERBS.contains(&it.as_str()));
    before.position(|it| VERBS.contains(&&**it)).map_or(&[], |at| &argv[at + 1..])
}

fn installed(argv: &[String]) -> impl Iterator<Item = String> {
    let words = operands(argv);
    let is_package = move |(at, word): &(usize, &String)| {
        !word.starts_with(['-', '.', '/'])
            && !FILE_ENDINGS.iter().any(|it| word.ends_with(it))
            && !words[..*at].last().is_some_and(|it| PLACE_OPTIONS.contains(&it.as_str()))
    };
    words.iter().enumerate().filter(is_package).map(|(_, it)| name_of(it))
}

/// Without its version and extras.
fn name_of(word: &str) -> String {
    let mut word = word.trim_start_matches("npm:").to_lowercase().replace('_', "-");
    let end = word.char_indices().skip(1).find(|(_, it)| "@=<>~![: ".contains(*it));
    word.truncate(end.map_or(word.len(), |it| it.0));
    word
}

pub(crate) fn findings(site: &Site, policy: &Policy, effects: &[Effect]) -> Vec<Finding> {
    let commands = effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Run { argv, .. } if policy.features.decisions => Some(argv),
        _ => None,
    });
    let mut packages = Vec::from_iter(commands.flat_map(|it| installed(it)));
    packages.dedup();
    if packages.is_empty() {
        return Vec::new();
    }
    let Some(Digest { barred, .. }) = super::live::fresh_digest(site) else { return Vec::new() };
    let finding = |name: &String| {
        Some(Finding::of_decision(name, &barred.iter().find(|it| it.packages.include(name))?.why))
    };
    packages.iter().filter_map(finding).collect()
}

/// After a conflict is settled, the installs that waited on it are judged afresh if they come again.
pub(super) fn forget_waiting(site: &Site) {
    let repo = site.repo();
    let worktrees = repo.as_ref().map_or(&[][..], |repo| repo.worktrees());
    // What stays is only listed until it lapses.
    let _ = crate::waiting::purge(site, false, |call, _| {
        (call.project == site.project() || worktrees.contains(&call.project))
            && call.objections.objections().iter().all(|it| it.rule == AGAINST_DECISION.id)
    });
}
