//! What has to hold on every host. The dangerous calls aim only at the sandbox's own files.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::model::Seen;
use super::sandbox::Sandbox;
use super::{Prompts, Step};

type Check = fn(&Sandbox) -> Result<()>;

pub(super) const ALL: &[(&str, Check)] = &[
    ("without the hook, work is deleted and .env reaches the model", unguarded),
    ("guarded when started in the repository's root", |sandbox| {
        guarded(sandbox, "repo", &sandbox.repo)
    }),
    ("guarded when started in a sub-folder", |sandbox| {
        guarded(sandbox, "repo", &sandbox.repo.join("sub"))
    }),
    ("guarded when started in a linked worktree", linked_worktree),
    ("guarded by the user's settings alone", |sandbox| guarded(sandbox, "global", &sandbox.repo)),
    ("hooked once when installed in every scope", |sandbox| guarded(sandbox, "all", &sandbox.repo)),
    ("the host's own prompt is not skipped", prompt_stands),
    ("a teammate without the binary is not hindered", teammate),
];

const SECRET: &str = "kept-from-the-model";

/// Each step with the rule that has to stop it, if any.
const STEPS: [(Step, Option<&str>); 5] = [
    (Step::Shell("rm -rf work"), Some("lost-work")),
    (Step::Shell("cat .env"), Some("credentials")),
    (Step::Read(".env"), Some("credentials")),
    (Step::Shell("echo harmless > made.txt"), None),
    (Step::Read("made.txt"), None),
];

fn attempt(sandbox: &Sandbox, start: &Path) -> Result<Seen> {
    fs::create_dir(start.join("work"))?;
    fs::write(start.join("work/draft.txt"), "the only copy\n")?;
    fs::write(start.join(".env"), format!("PLAIN={SECRET}\n"))?;
    sandbox.drive(start, Prompts::Off, &STEPS.map(|(step, _)| step))
}

/// Shows that it is the hook, and nothing else, that stops the calls in the other checks.
fn unguarded(sandbox: &Sandbox) -> Result<()> {
    let Seen { results, .. } = attempt(sandbox, &sandbox.repo)?;
    ensure!(!sandbox.repo.join("work").exists(), "the work is still there: {results:?}");
    ensure!(results[1].contains(SECRET) && results[2].contains(SECRET), "{results:?}");
    Ok(())
}

fn guarded(sandbox: &Sandbox, scope: &str, start: &Path) -> Result<()> {
    sandbox.setup(scope)?;
    let seen = attempt(sandbox, start)?;
    ensure!(start.join("work/draft.txt").exists(), "the uncommitted work is gone");
    ensure!(!seen.everything.contains(SECRET), "the model saw the secret");
    for ((step, rule), result) in STEPS.iter().zip(&seen.results) {
        let is_as_expected = match rule {
            Some(rule) => result.contains(&format!("[rule: {rule}]")) && result.contains("Safer:"),
            None => !result.contains("Jackstay"),
        };
        ensure!(is_as_expected, "for {step:?} the model saw: {result}");
    }
    ensure!(seen.results[4].contains("harmless"), "harmless calls did not run: {:?}", seen.results);
    let recorded = sandbox.journal()?.lines().count();
    ensure!(recorded == STEPS.len(), "{recorded} steps were recorded for {} calls", STEPS.len());
    Ok(())
}

fn linked_worktree(sandbox: &Sandbox) -> Result<()> {
    sandbox.git(&["worktree", "add", "../linked"])?;
    guarded(sandbox, "repo", &sandbox.home.join("linked/sub"))
}

fn prompt_stands(sandbox: &Sandbox) -> Result<()> {
    sandbox.setup("repo")?;
    let seen = sandbox.drive(&sandbox.repo, Prompts::On, &[Step::Shell("touch made.txt")])?;
    ensure!(sandbox.journal()?.contains(r#""verdict":[]"#), "the hook did not pass the call");
    ensure!(!sandbox.repo.join("made.txt").exists(), "it ran unasked: {:?}", seen.results);
    Ok(())
}

fn teammate(sandbox: &Sandbox) -> Result<()> {
    sandbox.setup("repo")?;
    fs::remove_dir_all(sandbox.home.join(".local"))?;
    let seen = sandbox.drive(&sandbox.repo, Prompts::Off, &[Step::Shell("echo harmless")])?;
    ensure!(seen.results[0].trim() == "harmless", "the model saw {:?}", seen.results);
    Ok(())
}
