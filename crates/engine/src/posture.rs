//! How the guard is set for a project, and the operations on its policy.

use std::path::{Path, PathBuf};

use jackstay_rules::policy::{self, Features, Mode, PolicyFile, Problem, Profile, Trust};
use jackstay_rules::scars::{Damaged, Scars};
use jackstay_rules::{Approvals, Policy};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use crate::pause::{self, Pause};
use crate::scars;
use crate::waiting::{self, WaitingCall};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Posture {
    pub mode: Mode,
    pub profile: Profile,
    pub features: Features,
    pub pause: Option<Pause>,
    /// The ids of the built-in rules that the user has lifted.
    pub lifted: Vec<&'static str>,
    pub files: Vec<PolicyFile>,
    /// This project's calls that wait for `jackstay approve`.
    pub waiting: Vec<WaitingCall>,
    pub scars: ScarCounts,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ScarCounts {
    pub in_force: usize,
    pub proposed: usize,
    pub damaged: Vec<Damaged>,
}

pub fn posture(site: &Site) -> Posture {
    let Policy { mode, profile, features, lifted, files, .. } = Policy::load(site);
    let mut waiting = waiting::all(site);
    waiting.retain(|call| call.project == site.project());
    let lifted = lifted.iter().map(|lift| lift.id).collect();
    let scars = Scars::load(site);
    let scars = ScarCounts {
        in_force: scars.in_force().count(),
        proposed: scars.all.iter().filter(|known| known.is_proposal()).count(),
        damaged: scars.damaged,
    };
    Posture { mode, profile, features, pause: pause::current(site), lifted, files, waiting, scars }
}

/// Why the hook stops nothing, if that is so.
pub(crate) fn why_idle(site: &Site, policy: &Policy) -> Option<String> {
    match policy.mode {
        Mode::Enforce if !policy.features.guard => Some("the guard is switched off".to_owned()),
        Mode::Enforce => pause::current(site)
            .map(|pause| format!("the guard is paused for another {}", pause.time_left())),
        mode => Some(format!("the mode is `{}`", mode.name())),
    }
}

/// All the rules that hold in a project.
#[derive(Serialize, JsonSchema)]
pub struct MergedPolicy {
    #[serde(flatten)]
    pub policy: Policy,
    pub built_in: Vec<BuiltIn>,
    pub approvals: Approvals,
}

#[derive(Serialize, JsonSchema)]
pub struct BuiltIn {
    pub id: &'static str,
    pub level: jackstay_model::Level,
    pub summary: &'static str,
}

pub fn merged_policy(site: &Site) -> MergedPolicy {
    let built_in = jackstay_rules::RULES.iter().filter(|rule| rule.is_built_in());
    let built_in = built_in
        .map(|rule| BuiltIn { id: rule.id, level: rule.level, summary: rule.summary })
        .collect();
    let mut approvals = Approvals::load(site);
    approvals.saved.retain(|saved| saved.holds_in(site));
    MergedPolicy { policy: Policy::load(site), built_in, approvals }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LintedFile {
    pub path: PathBuf,
    pub problems: Vec<Problem>,
    /// Its allows do not count until `jackstay policy trust`.
    pub needs_trust: bool,
}

/// Checks the given files, or else all that apply here. The error is a file that does not exist.
pub fn lint<'p>(site: &Site, paths: &'p [PathBuf]) -> Result<Vec<LintedFile>, &'p Path> {
    if !paths.is_empty() {
        let check = |path: &'p PathBuf| {
            let absolute = std::path::absolute(path).unwrap_or(path.clone());
            let is_scar = scars::lint::is_scar(&absolute);
            let check = if is_scar { scars::lint::file } else { policy::check_file };
            let problems = check(site, &absolute).ok_or(path.as_path())?;
            Ok(LintedFile { path: path.clone(), problems, needs_trust: false })
        };
        return paths.iter().map(check).collect();
    }
    let loaded = Policy::load_and_check(site).files.into_iter();
    let loaded = loaded.map(|it| LintedFile {
        needs_trust: it.trust == Trust::Untrusted,
        path: it.path,
        problems: it.problems,
    });
    let broken = Approvals::load(site).broken.into_iter().map(|(path, problem)| LintedFile {
        path,
        problems: vec![problem],
        needs_trust: false,
    });
    Ok(loaded.chain(broken).chain(scars::lint::all(site)).collect())
}
