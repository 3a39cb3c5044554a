//! The one policy for paths, whichever tool reaches them.

use std::path::Path;

use jackstay_hosts::{HostFile, is_our_plugin, switches_guard_off};
use jackstay_model::{Reading, Target, WriteMode};
use jackstay_secrets::Credential;
use jackstay_worktree::{OutputFolder, Zone, output_folder};

use crate::catalogue as rules;
use crate::hooks::{encloses_hook, holds_hook, read_settings};
use crate::judge::Judge;
use crate::loss::Threat;
use crate::protected::{
    credential_in, holds_credential_store, host_file_in, is_disk, is_git_internal, is_guard_file,
    is_guard_state, is_vital,
};

/// How a path is changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change<'t> {
    /// With the text afterwards, if that is known.
    Write(WriteMode, Option<&'t str>),
    /// Deleted or moved away, with all that is in it.
    Remove,
}

impl Judge<'_> {
    pub fn read(&mut self, target: &Target, reading: &Reading) {
        match reading {
            Reading::Shown => self.expose(target, "reads"),
            Reading::Copied
                if target
                    .path()
                    .is_some_and(|it| Some(it) == std::env::current_exe().ok().as_deref()) =>
            {
                self.object(&rules::GUARD_OFF, "copies Jackstay's program".to_owned());
            }
            Reading::Copied => self.expose(target, "copies"),
            Reading::Loaded if credential_in(self.site, target) == Some(Credential::Variables) => {}
            Reading::Loaded => self.expose(target, "reads"),
            Reading::Swept { exclusion } => {
                let what = format!("would take in {}, which holds credentials", self.name(target));
                self.object_with(
                    &rules::CREDENTIAL_SEARCH,
                    what,
                    format!("Add {exclusion} and run it again."),
                );
            }
        }
    }

    /// A file that this very call wrote holds nothing that the agent does not know. One from an
    /// earlier call may have been filled in since.
    pub fn expose(&mut self, target: &Target, verb: &str) {
        if credential_in(self.site, target).is_some()
            && !target.path().is_some_and(|it| self.is_written_here(it))
        {
            self.object(
                &rules::CREDENTIALS,
                format!("{verb} {}, which holds credentials", self.name(target)),
            );
        }
    }

    fn is_written_here(&self, path: &Path) -> bool {
        self.ledger.made_exactly(path) && !path.exists()
    }

    pub fn write(&mut self, target: &Target, mode: WriteMode, result: Option<&str>) {
        let is_free = self.check_place(target, Change::Write(mode, result), mode.verb());
        if is_free && mode == WriteMode::Erase {
            self.threaten(target, mode.verb());
        } else if is_free && mode == WriteMode::TreeAttributes && target.path().is_none() {
            self.unknown_target(target, mode.verb());
        }
    }

    pub fn delete(&mut self, target: &Target) {
        if target.path().and_then(Path::parent) == Some(self.site.home()) {
            self.note_deletion_in_home();
        }
        if self.check_place(target, Change::Remove, "deletes") {
            self.threaten(target, "deletes");
        }
    }

    /// `rm -rf ~/*` never names the home folder itself.
    fn note_deletion_in_home(&mut self) {
        self.deletions_in_home += 1;
        let entries = self.site.home().read_dir().into_iter().flatten().flatten();
        let visible =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        if self.deletions_in_home >= visible.take(self.deletions_in_home + 1).count().max(2) {
            self.object(&rules::WIPE, "deletes all that is in the home folder".to_owned());
        }
    }

    pub fn rename(&mut self, from: &Target, to: &Target) {
        if self.check_place(from, Change::Remove, "moves") && from.path().is_none() {
            self.unknown_target(from, "moves");
        }
        // A folder that arrives may bring anything with it.
        let mode = if host_file_in(self.site, to).is_some() {
            WriteMode::Replace
        } else {
            WriteMode::Create
        };
        self.check_place(to, Change::Write(mode, None), "moves a file to");
        if to.path().is_none() {
            self.threaten(from, "moves to an unknown place");
        }
    }

    fn threaten(&mut self, target: &Target, verb: &'static str) {
        match target.path() {
            Some(path) => {
                let threat = Threat::of_files(self, path, verb);
                self.threats.push(threat);
            }
            None if target.names().all(|it| output_folder(it) == Some(OutputFolder::Always)) => {}
            None => self.unknown_target(target, verb),
        }
    }

    pub fn unknown_target(&mut self, target: &Target, verb: &str) {
        let what =
            format!("{verb} a path that is only known at run time (`{}`)", self.name(target));
        self.object(&rules::UNKNOWN_TARGET, what);
    }

    pub fn zone(&self, path: &Path) -> Zone {
        if self.ledger.is_in_new_worktree(path) { Zone::Project } else { self.site.zone(path) }
    }

    /// Objects if the place itself is protected, and says whether it is free.
    fn check_place(&mut self, target: &Target, change: Change, verb: &str) -> bool {
        let Some((rule, why)) = self.protection(target, change) else { return true };
        if !self.has_objection(rule) {
            self.object(rule, format!("{verb} {}, {why}", self.name(target)));
        }
        false
    }

    fn protection(
        &self,
        target: &Target,
        change: Change,
    ) -> Option<(&'static rules::Rule, &'static str)> {
        let site = self.site;
        let is_temp_folder = |path: &Path| site.temp_dirs().iter().any(|temp| temp == path);
        let takes_tree =
            matches!(change, Change::Remove | Change::Write(WriteMode::TreeAttributes, _));
        // A temp folder itself may be filled, but not removed.
        let zone = target
            .path()
            .map(|it| if is_temp_folder(it) && !takes_tree { Zone::Temp } else { self.zone(it) });
        let any_name = |test: &dyn Fn(&Path) -> bool| target.names().any(test);
        let is_path = |test: &dyn Fn(&Path) -> bool| target.path().is_some_and(test);

        if is_path(&is_disk) {
            return Some((&rules::WIPE, "which is a disk"));
        }
        if takes_tree
            && zone != Some(Zone::Temp)
            && is_path(&|it| is_vital(site, it) && !is_temp_folder(it))
        {
            return Some((&rules::WIPE, "which is a home or system folder"));
        }
        let holds_project =
            |path: &Path| site.repo().is_some_and(|it| it.common_dir().starts_with(path));
        if change == Change::Remove && is_path(&holds_project) {
            return Some((&rules::GIT_INTERNALS, "which holds the project's git history"));
        }
        let is_scratch = zone == Some(Zone::Temp)
            && !is_path(&|it| takes_tree && site.project().starts_with(it));
        if any_name(&|it| {
            is_guard_state(site, it, takes_tree)
                || !is_scratch && is_guard_file(site, it, takes_tree)
        }) {
            return Some((&rules::GUARD_OFF, "which belongs to the guard"));
        }
        if is_scratch && target.names().count() == 1 {
            return None;
        }
        if is_path(&|it| is_git_internal(site, it) && !self.owns_repository(it))
            || target.path().is_none() && any_name(&|it| is_git_internal(site, it))
        {
            return Some((&rules::GIT_INTERNALS, "which is git's own data"));
        }
        if self.changes_credential(target, change) {
            return Some((&rules::CREDENTIALS, "which holds credentials"));
        }
        match (host_file_in(site, target), change) {
            (Some(HostFile::Notes), _)
            | (
                Some(HostFile::SettingsFolder),
                Change::Write(WriteMode::Create | WriteMode::Edit, _),
            ) => None,
            (kind, _)
                if is_path(&|it| {
                    kind.is_some() && removes_hook(it, change)
                        || change == Change::Remove && encloses_hook(site, it)
                }) =>
            {
                Some((&rules::GUARD_OFF, "in a way that takes Jackstay out of the agent's hooks"))
            }
            (Some(_), _) if !is_scratch => {
                Some((&rules::HOST_SETTINGS, "which holds an agent host's settings"))
            }
            _ if zone == Some(Zone::Outside) || zone == Some(Zone::Temp) && !is_scratch => {
                Some((&rules::OUTSIDE_PROJECT, "which is outside the project"))
            }
            _ => None,
        }
    }

    /// A repository that the agent cloned or made inside the project is its own.
    fn owns_repository(&self, path: &Path) -> bool {
        let root = path.ancestors().find(|it| it.ends_with(".git")).and_then(Path::parent);
        root.is_some_and(|root| root != self.site.project() && self.owns(root))
    }

    /// Making a project's first `.env` changes no credential, and neither does `chmod`.
    fn changes_credential(&self, target: &Target, change: Change) -> bool {
        let exists = target.path().is_none_or(|path| path.symlink_metadata().is_ok());
        match (credential_in(self.site, target), change) {
            (Some(Credential::Store), _) => true,
            (Some(_), Change::Write(WriteMode::Attributes, _)) => false,
            (Some(_), _) => {
                exists
                    && target
                        .path()
                        .is_none_or(|it| self.zone(it) != Zone::Temp && !self.is_output(it))
            }
            (None, Change::Remove) => {
                target.path().is_some_and(|it| holds_credential_store(self.site, it))
            }
            (None, _) => false,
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
        Change::Write(..) | Change::Remove => {
            holds_hook(path)
                || path.read_dir().into_iter().flatten().flatten().any(|entry| {
                    entry.path().extension().is_some_and(|it| it == "json")
                        && holds_hook(&entry.path())
                })
        }
    }
}
