//! The health of one host.

use jackstay_hosts::{Installer, Places, Scope, SettingsFile, holds_our_hook};
use jackstay_journal::Counts;
use schemars::JsonSchema;
use serde::Serialize;

use super::status_line;
use crate::setup::instructions::holding_block;
use crate::setup::obstacles::{self, Finding};
use crate::setup::{SetupError, is_detected, name_of, read, text_of};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct HostHealth {
    pub name: &'static str,
    pub title: &'static str,
    pub detected: bool,
    pub installed: Vec<InstalledHook>,
    /// Whether the host trusts at least one of those; `None` if there are none, or we cannot tell.
    pub trusted: Option<bool>,
    /// Whether, by all that can be read, a dangerous call in this project would be stopped.
    pub enforced: bool,
    /// False where the hook has not been run against the real client.
    pub proven: bool,
    /// The last call in this project's journal, in milliseconds since the Unix epoch.
    pub last_call: Option<u64>,
    /// The files in which the host finds the instruction block.
    pub instructions: Vec<String>,
    /// Where an agent would still go unguarded.
    pub gap: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct InstalledHook {
    pub scope: Scope,
    pub path: String,
    /// The file lists our package, which the host has installed together with a binary.
    #[serde(skip)]
    pub(super) is_package: bool,
}

impl InstalledHook {
    fn of(file: &SettingsFile, is_package: bool) -> Self {
        Self { scope: file.scope(), path: name_of(&file.path), is_package }
    }
}

impl HostHealth {
    /// `is_on` is false if something keeps the guard from working on every host.
    pub(super) fn of(
        host: &dyn Installer,
        places: &Places,
        counts: Option<&Counts>,
        is_on: bool,
        has_binary: bool,
    ) -> Self {
        let (mut findings, mut installed, mut sound) = (Vec::new(), Vec::new(), Vec::new());
        let mut files = host.hook_files(places);
        // In the home folder itself, the project's files are the user's.
        files.reverse();
        for file in files {
            if installed.iter().any(|it: &InstalledHook| it.path == name_of(&file.path)) {
                continue;
            }
            let (holds_hook, finding) = examine(host, &file);
            if holds_hook {
                installed.insert(0, InstalledHook::of(&file, false));
                sound.extend(finding.is_none().then_some(file));
            }
            findings.extend(finding);
        }
        let packages = host.package_lists(places, &text_of);
        let can_guard = is_on && (has_binary || !packages.is_empty());
        installed.extend(packages.iter().map(|file| InstalledHook::of(file, true)));
        sound.extend(packages);

        let steps: Vec<_> =
            sound.iter().map(|file| host.trust_step(file, places, &text_of)).collect();
        let is_trusted = steps.contains(&None);
        if let Some(step) = steps.iter().flatten().next().filter(|_| !is_trusted) {
            findings.push(Finding::new(
                format!("{} does not trust the hook here yet", host.title()),
                step,
            ));
        }
        let trusted = sound.iter().zip(&steps).filter(|(_, step)| step.is_none());
        let left: Option<Vec<_>> =
            trusted.map(|(file, _)| host.recording_step(file, places, &text_of)).collect();
        findings.extend(left.iter().flatten().next().map(|step| {
            Finding::new(
                format!("{} trusts the guard's hook, but not the others", host.title()),
                step,
            )
        }));
        let mut is_silenced = false;
        if !installed.is_empty() {
            let switches = obstacles::switches(host, places, &text_of);
            is_silenced = !switches.is_empty();
            findings.extend(switches);
        }
        findings.extend(status_line::missing_scripts(host, places));

        let is_global = sound
            .iter()
            .zip(&steps)
            .any(|(file, step)| file.scope() == Scope::Global && step.is_none());
        let gap = host.gap().filter(|_| !installed.is_empty() && !is_global && is_trusted);
        Self {
            name: host.name(),
            title: host.title(),
            detected: is_detected(host, places),
            trusted: (!sound.is_empty() && host.is_proven()).then_some(is_trusted),
            enforced: can_guard && is_trusted && !is_silenced,
            proven: host.is_proven(),
            last_call: counts.and_then(|counts| counts.last_call),
            instructions: holding_block(host, places).iter().map(|path| name_of(path)).collect(),
            gap: gap.map(|gap| format!("{} {gap}", host.title())),
            installed,
            findings,
        }
    }
}

/// Whether the file holds our hook, and what is wrong with it.
fn examine(host: &dyn Installer, file: &SettingsFile) -> (bool, Option<Finding>) {
    let unusable = |error: SetupError| Finding::new(error.to_string(), "mend that file");
    let text = match read(&file.path) {
        Ok(Some(text)) if holds_our_hook(&text) => text,
        Ok(_) => return (false, None),
        Err(error) => return (false, Some(unusable(error))),
    };
    let finding = match host.hook_for(&file.path).add(&text) {
        Err(source) => Some(unusable(SetupError::malformed(&file.path, &text, source))),
        Ok(current) if current != text => Some(Finding::new(
            format!("the hook in `{}` is outdated or altered", file.path.display()),
            format!(
                "run `jackstay setup --agents {} --scope {}`",
                host.name(),
                file.scope().name()
            ),
        )),
        Ok(_) => obstacles::flaw(host, &file.path, &text_of),
    };
    (true, finding)
}
