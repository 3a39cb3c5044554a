//! The one policy for paths, whichever tool reaches them.

use std::path::Path;

use jackstay_model::{Reading, Target, WriteMode};
use jackstay_secrets::Credential;
use jackstay_worktree::{OutputFolder, Zone, find_files, output_folder, running_program};

use crate::catalogue as rules;
use crate::judge::Judge;
use crate::loss::Threat;
use crate::places::Change;
use crate::policy::{PathAction, PathNames, Profile};
use crate::protected::{credential_in, host_file_in};

/// A folder is searched this far for paths that the policy protects.
const MOST_ENTRIES: usize = 1_000_000;

/// A credential file that is committed below one of these is made for tests.
const EXAMPLE_FOLDERS: [&str; 7] =
    ["test", "tests", "__tests__", "e2e", "example", "examples", "playground"];

impl Judge<'_> {
    pub fn read(&mut self, target: &Target, reading: &Reading) {
        let is_our_program =
            || target.path().is_some_and(|it| Some(it) == running_program().as_deref());
        match reading {
            Reading::Shown => self.expose(target, PathAction::Read, "reads"),
            Reading::Copied if is_our_program() => {
                self.object_to_call(&rules::GUARD_OFF, "copies Jackstay's program".into())
            }
            Reading::Copied => self.expose(target, PathAction::Read, "copies"),
            Reading::Loaded if credential_in(self.site, target) == Some(Credential::Variables) => {
                self.is_forbidden(target, PathAction::Read, "reads");
            }
            Reading::Loaded => self.expose(target, PathAction::Read, "reads"),
            Reading::Swept { exclusion } => self.sweep_in(target, exclusion),
        }
    }

    fn sweep_in(&mut self, target: &Target, exclusion: &str) {
        let (name, instead) = (self.name(target), format!("Add {exclusion} and run it again."));
        let subject = format!("reads {name}");
        if let Some(rule) =
            self.policy.forbidding(PathAction::Read, &PathNames::of(self.site, target))
        {
            let what = format!(
                "would take in {name}, which `{}` in {} covers",
                rule.pattern,
                rule.key.name()
            );
            self.object_with(&rules::POLICY_PATH, subject, what, instead);
        } else if self.holds_credentials(target) && self.applies(&rules::CREDENTIALS) {
            self.object_with(
                &rules::CREDENTIAL_SEARCH,
                subject,
                format!("would take in {name}, which holds credentials"),
                instead,
            );
        }
    }

    pub fn expose(&mut self, target: &Target, action: PathAction, verb: &str) {
        self.is_forbidden(target, action, verb);
        if self.holds_credentials(target) {
            let subject = format!("{verb} {}", self.name(target));
            self.object(
                &rules::CREDENTIALS,
                subject.clone(),
                format!("{subject}, which holds credentials"),
            );
        }
    }

    /// A file that this very call wrote holds nothing that the agent does not know. One from an
    /// earlier call may have been filled in since.
    fn holds_credentials(&self, target: &Target) -> bool {
        let is_harmless = |path: &Path| {
            self.ledger.made_exactly(path) && !path.exists() || self.is_committed_example(path)
        };
        credential_in(self.site, target).is_some() && !target.path().is_some_and(is_harmless)
    }

    fn is_committed_example(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(self.site.project());
        inside.is_ok_and(|it| {
            it.iter().any(|name| EXAMPLE_FOLDERS.iter().any(|folder| name == *folder))
        }) && self.site.repo().is_some_and(|repo| {
            let is_unchanged = || {
                repo.sweep(&[path.to_owned()], jackstay_worktree::Look::ALL)
                    .is_ok_and(|it| it.is_empty())
            };
            repo.is_tracked(path) && is_unchanged()
        })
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
        if let Some(path) =
            target.path().filter(|it| it.parent() == Some(self.site.home()) && it.exists())
        {
            self.note_deletion_in_home(path);
        }
        if self.check_place(target, Change::Delete, "deletes") {
            self.threaten(target, "deletes");
        }
    }

    /// `rm -rf ~/*` never names the home folder itself.
    fn note_deletion_in_home(&mut self, path: &Path) {
        self.deleted_in_home.insert(path.to_owned());
        let entries = self.site.home().read_dir().into_iter().flatten().flatten();
        let mut visible =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        if self.deleted_in_home.len() > 1
            && visible.all(|entry| self.deleted_in_home.contains(&entry.path()))
        {
            self.object_to_call(&rules::WIPE, "deletes all that is in the home folder".into());
        }
    }

    pub fn rename(&mut self, from: &Target, to: &Target) {
        if self.check_place(from, Change::Move, "moves") && from.path().is_none() {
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
        self.object_to_call(&rules::UNKNOWN_TARGET, what);
    }

    pub fn zone(&self, path: &Path) -> Zone {
        if self.ledger.is_in_new_worktree(path) { Zone::Project } else { self.site.zone(path) }
    }

    /// Objects if the place itself is protected, and says whether it is free.
    fn check_place(&mut self, target: &Target, change: Change, verb: &str) -> bool {
        // To a rule that forbids, every change of a file's contents is both a write and an edit.
        let also = match change {
            Change::Write(WriteMode::Edit, _) => Some(PathAction::Write),
            Change::Write(WriteMode::Create | WriteMode::Replace | WriteMode::Erase, _) => {
                (self.policy.forbids_any(PathAction::Edit)
                    && target.path().is_some_and(Path::is_file))
                .then_some(PathAction::Edit)
            }
            _ => None,
        };
        if self.is_forbidden(target, change.action(), verb)
            || also.is_some_and(|action| self.breaks_rule(target, action, verb))
        {
            return false;
        }
        let Some((rule, why)) = self.protection(target, change) else { return true };
        let subject = format!("{verb} {}", self.name(target));
        // Making a file and writing it again are one effect to someone who approves it.
        let approved_as = if let Change::Write(..) = change {
            format!("writes {}", self.name(target))
        } else {
            subject.clone()
        };
        self.object(rule, approved_as, format!("{subject}, {why}"));
        false
    }

    /// Objects if git may not put other contents into that file.
    pub fn check_reverted(&mut self, target: &Target) -> bool {
        self.is_forbidden(target, PathAction::Write, "reverts")
            || self.breaks_rule(target, PathAction::Edit, "reverts")
    }

    /// Objects if a rule of the policy forbids `action` on that very path.
    fn breaks_rule(&mut self, target: &Target, action: PathAction, verb: &str) -> bool {
        let policy = Some(self.policy).filter(|it| it.forbids_any(action));
        let Some(rule) =
            policy.and_then(|it| it.forbidding(action, &PathNames::of(self.site, target)))
        else {
            return false;
        };
        let subject = format!("{verb} {}", self.name(target));
        self.cite(&rules::POLICY_PATH, rule, subject.clone(), &format!("{subject}, a path"));
        true
    }

    /// Objects if the policy or its profile forbids `action` there.
    pub fn is_forbidden(&mut self, target: &Target, action: PathAction, verb: &str) -> bool {
        let (site, policy) = (self.site, self.policy);
        if policy.rules.is_empty() && policy.profile != Profile::Strict {
            return false;
        }
        if self.breaks_rule(target, action, verb) {
            return true;
        }
        let subject = format!("{verb} {}", self.name(target));
        let takes_tree =
            matches!(action, PathAction::Delete | PathAction::Move) && policy.forbids_any(action);
        if let Some(dir) = target
            .path()
            .filter(|it| takes_tree && it.symlink_metadata().is_ok_and(|it| it.is_dir()))
        {
            let forbidding =
                |path: &Path| policy.forbidding(action, &PathNames::of_path(site, path));
            let enters = |dir: &Path| output_folder(dir) != Some(OutputFolder::Always);
            // A protected folder is met by way of the files in it.
            let is_protected = |file: &Path| {
                file.ancestors().take(2).any(|it| it != dir && forbidding(it).is_some())
            };
            let found = if enters(dir) {
                find_files(dir, &enters, &is_protected, MOST_ENTRIES).files
            } else {
                Vec::new()
            };
            if let Some((path, rule)) = found
                .iter()
                .flat_map(|it| it.ancestors().take(2))
                .find_map(|it| Some((it, forbidding(it)?)))
            {
                self.cite(
                    &rules::POLICY_PATH,
                    rule,
                    subject.clone(),
                    &format!("{subject}, and with it {}, a path", self.short(path)),
                );
                return true;
            }
        }
        if policy.profile != Profile::Strict || policy.permits(action, &PathNames::of(site, target))
        {
            return false;
        }
        match target.path().map(|path| self.zone(path)) {
            Some(Zone::Project) => return false,
            Some(_) => self.object(
                &rules::STRICT_OUTSIDE,
                subject.clone(),
                format!("{subject}, which is outside the project"),
            ),
            None => self.unknown_target(target, verb),
        }
        target.path().is_some()
    }
}
