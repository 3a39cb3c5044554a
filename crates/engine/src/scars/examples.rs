//! Checks the examples that scars carry.

use std::path::Path;

use jackstay_effects::{Focus, analyse};
use jackstay_model::text::shorten;
use jackstay_model::{Action, Call};
use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{Attempt, Ending, Example, Monitor, Origin, Scar, Scars, check_file};
use jackstay_worktree::Site;

use super::admitted;
use crate::LintedFile;
use crate::worker::on_deep_stack;

/// Shows `action` to `work` as a call from the project's root, on which today's files have no say.
pub(super) fn with_attempt<T>(
    action: Action,
    time: u64,
    site: &Site,
    work: impl FnOnce(&Attempt) -> T,
) -> T {
    let effects = analyse(&action, site.project(), site, Focus::default());
    let call = Call { id: None, tool: String::new(), action };
    work(&Attempt::new(site, &call, site.project(), &effects, time).made_in(site.project()))
}

fn is_matched(scar: &Scar, example: &Example, site: &Site) -> Result<bool, serde_json::Error> {
    let (mut monitor, mut is_broken) = (Monitor::new(&scar.rule), false);
    for (time, text) in (1..).step_by(2).zip(&example.calls) {
        let is_json = text.starts_with("{\"");
        let action = if is_json {
            serde_json::from_str(text)?
        } else {
            Action::Shell { command: text.clone() }
        };
        with_attempt(action, time, site, |attempt| {
            is_broken = monitor.judge(attempt).is_some();
            monitor.note(
                attempt,
                Some(&Ending { output: &"".into(), failed: Some(false), time: time + 1 }),
            );
        });
    }
    Ok(is_broken)
}

/// The examples that the rule gets wrong.
pub(super) fn problems(scar: &Scar, site: &Site) -> Vec<Problem> {
    let check = |example: &Example| {
        let shown = shorten(&example.calls.join("`, then `"), 200).into_owned();
        let (message, fix) = match is_matched(scar, example, site) {
            Ok(is_matched) if is_matched == example.matches => return None,
            Ok(true) => (
                format!("the rule matches `{shown}`, and must not"),
                "narrow the rule, or drop the example",
            ),
            Ok(false) => (
                format!("the rule does not match `{shown}`, and must"),
                "widen the rule, or drop the example",
            ),
            Err(error) => {
                (format!("`{shown}` is no action: {error}"), "write it as a shell command")
            }
        };
        Some(Problem { line: example.line, message, fix: fix.to_owned() })
    };
    if scar.examples.is_empty() {
        return Vec::new();
    }
    on_deep_stack(|| scar.examples.iter().filter_map(check).collect())
}

pub(crate) mod lint {
    use super::*;

    /// Whether a file that a person names is meant as a scar.
    pub(crate) fn is_scar(path: &Path) -> bool {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        path.parent().is_some_and(|it| it.ends_with("scars"))
            || text.lines().any(|it| it.starts_with("rule:"))
    }

    /// None if there is no such file.
    pub(crate) fn file(site: &Site, path: &Path) -> Option<Vec<Problem>> {
        let all = |scar| [problems(&scar, site), admitted::problems(&scar, site)].concat();
        Some(check_file(site, path)?.map_or_else(|problem| vec![problem], all))
    }

    /// The files that people edit, and any other that is damaged.
    pub(crate) fn all(site: &Site) -> Vec<LintedFile> {
        let Scars { all, damaged } = Scars::load(site);
        let own = all.iter().filter(|it| matches!(it.origin, Origin::Global | Origin::Repository));
        let shared = all.iter().filter_map(|known| known.shared_file.as_ref());
        let files =
            own.map(|known| &known.file).chain(shared).chain(damaged.iter().map(|it| &it.file));
        let files: std::collections::BTreeSet<_> = files.collect();
        let check = |path: &std::path::PathBuf| {
            Some(LintedFile { path: path.clone(), problems: file(site, path)?, needs_trust: false })
        };
        files.into_iter().filter_map(check).collect()
    }
}
