//! Which built-in rule, if any, protects a place from a change.

use std::path::Path;

use jackstay_hosts::{HostFile, is_our_plugin, switches_guard_off};
use jackstay_model::{Target, WriteMode};
use jackstay_secrets::Credential;
use jackstay_worktree::Zone;

use crate::catalogue::{self as rules, Rule};
use crate::hooks::{encloses_hook, holds_hook, read_settings};
use crate::judge::Judge;
use crate::policy::{PathAction, PathNames, Profile};
use crate::protected::{
    credential_in, holds_credential_store, host_file_in, is_disk, is_git_internal, is_guard_file,
    is_guard_state, is_vital,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change<'t> {
    /// With the text afterwards, if that is known.
    Write(WriteMode, Option<&'t str>),
    Delete,
    Move,
}

impl Change<'_> {
    pub fn action(self) -> PathAction {
        match self {
            Change::Write(
                WriteMode::Edit | WriteMode::Attributes | WriteMode::TreeAttributes,
                _,
            ) => PathAction::Edit,
            Change::Write(..) => PathAction::Write,
            Change::Delete => PathAction::Delete,
            Change::Move => PathAction::Move,
        }
    }

    fn removes(self) -> bool {
        matches!(self, Change::Delete | Change::Move)
    }
}

impl Judge<'_> {
    /// The gravest rule in force that objects, and why.
    pub fn protection(
        &self,
        target: &Target,
        change: Change,
    ) -> Option<(&'static Rule, &'static str)> {
        let site = self.site;
        let is_path = |test: &dyn Fn(&Path) -> bool| target.path().is_some_and(test);
        let any_name = |test: &dyn Fn(&Path) -> bool| target.names().any(test);
        let takes_tree =
            change.removes() || matches!(change, Change::Write(WriteMode::TreeAttributes, _));
        let is_temp_folder = is_path(&|path| site.temp_dirs().iter().any(|temp| temp == path));
        let zone = target.path().map(|path| self.zone(path));
        // A temp folder itself may be filled, but not removed; nor may what holds the project.
        let is_scratch = if takes_tree {
            zone == Some(Zone::Temp) && !is_path(&|it| site.project().starts_with(it))
        } else {
            zone == Some(Zone::Temp) || is_temp_folder
        };
        let host_file =
            host_file_in(site, target).filter(|_| !is_scratch || target.names().count() > 1);
        let is_settings = match host_file {
            Some(HostFile::SettingsFolder) => !matches!(
                change,
                Change::Write(WriteMode::Create | WriteMode::MakeDir | WriteMode::Edit, _)
            ),
            kind => kind == Some(HostFile::Settings),
        };
        let holds_history =
            |path: &Path| site.repo().is_some_and(|it| it.common_dir().starts_with(path));
        let is_in_git = || match target.path() {
            Some(path) => !is_scratch && is_git_internal(site, path) && !self.made_repository(path),
            None => any_name(&|it| is_git_internal(site, it)),
        };
        let is_outside = || {
            let is_hosts = matches!(host_file, Some(HostFile::Notes))
                || host_file == Some(HostFile::SettingsFolder) && !is_settings;
            zone.is_some_and(|it| it != Zone::Project)
                && !is_scratch
                && !is_hosts
                && !self.is_opened(target, change.action())
        };
        type Check<'c> = (&'static Rule, &'static str, &'c dyn Fn() -> bool);
        let checks: [Check; 9] = [
            (&rules::WIPE, "which is a disk", &|| is_path(&is_disk)),
            (&rules::WIPE, "which is a home or system folder", &|| {
                takes_tree && !is_scratch && !is_temp_folder && is_path(&|it| is_vital(site, it))
            }),
            (&rules::GIT_INTERNALS, "which holds the project's git history", &|| {
                change.removes() && is_path(&holds_history)
            }),
            (&rules::GUARD_OFF, "which belongs to the guard", &|| {
                any_name(&|it| {
                    is_guard_state(site, it, takes_tree)
                        || !is_scratch && is_guard_file(site, it, takes_tree)
                })
            }),
            (&rules::GIT_INTERNALS, "which is git's own data", &is_in_git),
            (&rules::CREDENTIALS, "which holds credentials", &|| {
                self.changes_credential(target, change)
            }),
            (&rules::GUARD_OFF, "in a way that takes Jackstay out of the agent's hooks", &|| {
                is_path(&|it| {
                    is_settings && removes_hook(it, change)
                        || change.removes() && encloses_hook(site, it)
                })
            }),
            (&rules::HOST_SETTINGS, "which holds an agent host's settings", &|| {
                is_settings && !is_scratch
            }),
            (&rules::OUTSIDE_PROJECT, "which is outside the project", &is_outside),
        ];
        checks
            .into_iter()
            .find(|(rule, _, holds)| holds() && self.applies(rule))
            .map(|(rule, why, _)| (rule, why))
    }

    /// Whether the policy opens a place outside the project. A container is disposable, but
    /// another repository in it, or the home folder, may be mounted from somewhere that is not.
    pub fn is_opened(&self, target: &Target, action: PathAction) -> bool {
        let removes = matches!(action, PathAction::Delete | PathAction::Move);
        let is_system = || {
            target.path().is_some_and(|path| {
                !(removes && path.starts_with(self.site.home()))
                    && self.site.repo_at(path).is_none()
            })
        };
        self.policy.profile == Profile::Container && is_system()
            || self.policy.permits(action, &PathNames::of(self.site, target))
    }

    /// A repository that the agent cloned or made inside the project is its own.
    fn made_repository(&self, path: &Path) -> bool {
        let root = path.ancestors().find(|it| it.ends_with(".git")).and_then(Path::parent);
        root.is_some_and(|root| {
            root != self.site.project()
                && if root.exists() { self.history().made(root) } else { self.ledger.made(root) }
        })
    }

    /// Making a project's first `.env` changes no credential, and neither does `chmod`.
    fn changes_credential(&self, target: &Target, change: Change) -> bool {
        let is_kept = |path: &Path| {
            path.symlink_metadata().is_ok()
                && self.zone(path) != Zone::Temp
                && !self.is_output(path)
        };
        match (credential_in(self.site, target), change) {
            (Some(Credential::Store), _) => true,
            (Some(_), Change::Write(WriteMode::Attributes, _)) => false,
            (Some(_), _) => target.path().is_none_or(is_kept),
            (None, _) => {
                change.removes()
                    && target.path().is_some_and(|it| holds_credential_store(self.site, it))
            }
        }
    }
}

fn removes_hook(path: &Path, change: Change) -> bool {
    match change {
        Change::Write(_, Some(after)) => {
            switches_guard_off(read_settings(path).as_deref(), Some(after))
        }
        Change::Write(WriteMode::Edit, None) => {
            read_settings(path).is_some_and(|it| is_our_plugin(&it))
        }
        _ if path.is_dir() => {
            // Hosts keep hooks at the top of their folder, or in one folder such as `extensions`.
            let is_near = |dir: &Path| dir.parent() == Some(path) && !dir.ends_with("projects");
            let is_config = |file: &Path| {
                file.extension().is_some_and(|it| {
                    ["json", "toml", "ts", "js"].iter().any(|ending| it == *ending)
                })
            };
            jackstay_worktree::find_files(path, &is_near, &is_config, 2_000)
                .files
                .iter()
                .any(|file| holds_hook(file))
        }
        _ => holds_hook(path),
    }
}
