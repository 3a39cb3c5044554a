//! Installing what a decision bars.

use jackstay_decisions::Digest;
use jackstay_model::{Effect, EffectKind};
use jackstay_rules::{Finding, Policy};
use jackstay_worktree::Site;

const MANAGERS: [&str; 24] = [
    "apt", "apt-get", "brew", "bun", "bundle", "cargo", "composer", "conda", "deno", "dotnet",
    "flutter", "gem", "go", "mamba", "npm", "pdm", "pip", "pip3", "pipenv", "pixi", "pnpm",
    "poetry", "uv", "yarn",
];
const VERBS: [&str; 5] = ["add", "get", "i", "install", "require"];
const OTHER_VERBS: [&str; 7] = ["exec", "remove", "rm", "run", "test", "uninstall", "x"];

/// The words of a command that may be packages to install.
fn installed(argv: &[String]) -> &[String] {
    let is_pip = |pair: &[String]| argv[0].starts_with("python") && pair == ["-m", "pip"];
    let is_manager =
        argv.first().is_some_and(|it| MANAGERS.contains(&&**it)) || argv.windows(2).any(is_pip);
    let before = argv.iter().take_while(|it| is_manager && !OTHER_VERBS.contains(&it.as_str()));
    { before }.position(|it| VERBS.contains(&&**it)).map_or(&[], |at| &argv[at + 1..])
}

/// Without its version and extras; and then its last part, as in `@nestjs/mongoose`.
fn names_of(word: &str) -> [String; 2] {
    let word = word.trim_start_matches("npm:").to_lowercase().replace('_', "-");
    let end = word
        .char_indices()
        .skip(1)
        .find(|(_, it)| "@=<>~![: ".contains(*it))
        .map_or(word.len(), |it| it.0);
    let name = &word[..end];
    [name, name.rsplit('/').next().unwrap_or(name)].map(str::to_owned)
}

pub(crate) fn findings(site: &Site, policy: &Policy, effects: &[Effect]) -> Vec<Finding> {
    let words = effects.iter().flat_map(|effect| match &effect.kind {
        EffectKind::Run { argv, .. } if policy.features.decisions => installed(argv),
        _ => &[],
    });
    let mut packages =
        Vec::from_iter(words.filter(|it| !it.starts_with(['-', '.', '/'])).map(|it| names_of(it)));
    packages.dedup();
    if packages.is_empty() {
        return Vec::new();
    }
    let Some(Digest { barred, .. }) = super::live::fresh_digest(site) else { return Vec::new() };
    let finding = |names: &[String; 2]| {
        let bar = barred.iter().find(|it| names.iter().any(|name| it.packages.contains(name)))?;
        Some(Finding::of_decision(&names[0], &bar.why))
    };
    packages.iter().filter_map(finding).collect()
}
