//! The plan of `setup`.

use std::path::{Path, PathBuf};

use jackstay_hosts::status_line::{self, StatusLine};
use jackstay_hosts::{Installer, Places, Scope, SettingsFile, holds_our_hook};
use jackstay_rules::STARTER_POLICY;
use jackstay_worktree::{Environment, Site};

use super::draft::{Draft, Edit};
use super::instructions::{self, Level};
use super::link::Link;
use super::obstacles::{self, Finding};
use super::record::{Entry, Origin, Record};
use super::{Role, SetupError, SetupReport, TrustStep};
use super::{
    disk, holds_anything_of_ours, ignore, locate, name_of, project_policy, user_policy, with_places,
};

pub struct SetupRequest {
    pub hosts: Vec<&'static dyn Installer>,
    pub scope: Scope,
    pub cwd: PathBuf,
    /// The program that the hooks are to run.
    pub binary: PathBuf,
}

pub struct SetupPlan {
    site: Site,
    record: Record,
    draft: Draft,
    link: Link,
    /// Without its files.
    report: SetupReport,
}

impl SetupPlan {
    /// Works out what would change, and changes nothing.
    pub fn new(request: SetupRequest, env: &Environment) -> Result<Self, SetupError> {
        let site = locate(env, &request.cwd)?;
        let report = SetupReport {
            applied: false,
            scope: request.scope,
            hosts: Vec::new(),
            files: Vec::new(),
            trust: Vec::new(),
            warnings: Vec::new(),
        };
        let mut planner = Planner { site: &site, draft: Draft::default(), report };
        with_places(&site, |places| planner.plan(&request.hosts, places))?;
        let Planner { draft, mut report, .. } = planner;
        let link = Link::plan(&site, &request.binary);
        report.warnings.extend(link.warning());
        Ok(Self { record: Record::load(&site)?, site, draft, link, report })
    }

    pub fn report(&self) -> SetupReport {
        let files = self.draft.edits.iter().map(Edit::report).chain([self.link.report()]).collect();
        SetupReport { files, ..self.report.clone() }
    }

    pub fn apply(mut self) -> Result<SetupReport, SetupError> {
        let mut report = SetupReport { applied: true, ..self.report() };
        self.draft.check_current()?;
        // A link's own folders are wanted, not those of its target.
        self.record.expect_folders(&self.link.path.with_extension("new"));
        // The record goes first: a crash may leave an entry too many, but no change without one.
        self.record.save()?;
        for (edit, file) in self.draft.edits.iter().zip(&mut report.files) {
            file.backup = remember(edit, &mut self.record, &self.site)?;
        }
        self.record.save()?;
        // Settings that name the link would be silent without it.
        self.link
            .write()
            .map_err(|source| SetupError::Write { path: self.link.path.clone(), source })?;
        self.draft.edits.iter().filter(|edit| edit.is_change()).try_for_each(Edit::write)?;
        Ok(report)
    }
}

/// Records an edit that is about to be made. Gives the backup's path, if one was needed.
fn remember(edit: &Edit, record: &mut Record, site: &Site) -> Result<Option<String>, SetupError> {
    let known = record.entry(&edit.real).cloned();
    let after = edit.after.as_deref().unwrap_or_default();
    let (entry, new_backup) = match (&edit.before, known) {
        (None, _) => (Entry::new(Origin::Made, None, after), None),
        (Some(before), Some(known)) if known.is_as_written(before) => {
            (known.rewritten(after), None)
        }
        (Some(_), Some(_)) if !edit.is_change() => return Ok(None),
        (Some(_), None) if !edit.is_change() => (Entry::new(Origin::Found, None, after), None),
        (Some(before), known) => {
            let backup = disk::backup_path(&site.state_root(), &edit.real);
            record.expect_folders(&backup);
            disk::replace_private(&backup, before)
                .map_err(|source| SetupError::Backup { path: edit.path.clone(), source })?;
            let is_users = !holds_anything_of_ours(before);
            let origin = if is_users {
                Origin::Changed
            } else {
                known.map_or(Origin::Found, |it| it.origin)
            };
            (Entry::new(origin, Some(name_of(&backup)), after), Some(name_of(&backup)))
        }
    };
    record.expect_folders(&edit.real);
    record.set(&edit.real, entry);
    Ok(new_backup)
}

struct Planner<'a> {
    site: &'a Site,
    draft: Draft,
    report: SetupReport,
}

impl Planner<'_> {
    fn plan(
        &mut self,
        asked: &[&'static dyn Installer],
        places: &Places,
    ) -> Result<(), SetupError> {
        let scope = self.report.scope;
        let mut hosts: Vec<&'static dyn Installer> = Vec::new();
        for &host in asked {
            let files = host.settings_files(scope, places);
            if files.is_empty() {
                self.warn(format!(
                    "{} has no {} scope, so it stays unguarded; use `--scope global`",
                    host.title(),
                    scope.name()
                ));
            } else if !self.report.hosts.contains(&host.name()) {
                self.add_hook(host, &files)?;
                for file in host.server_files_for(scope, places) {
                    self.draft.edit(&file.path, Role::Server, Some(host), |text| file.add(text))?;
                }
                self.add_status_line(host, places)?;
                self.inspect(host, &files, places);
                self.report.hosts.push(host.name());
                hosts.push(host);
            }
        }
        if hosts.is_empty() {
            return Err(SetupError::NoSuchScope(scope.name()));
        }
        for (level, is_wanted) in
            [(Level::Project, scope.covers_project()), (Level::User, scope.covers_user())]
        {
            if is_wanted {
                let warnings = instructions::add(&mut self.draft, &hosts, level, places);
                self.report.warnings.extend(warnings);
            }
        }
        if self.site.repo().is_none() && !scope.covers_user() {
            self.warn(format!(
                "`{}` is not in a git repository, so its settings guard only an agent started in \
                 that very folder; `--scope global` covers all folders",
                self.site.project().display()
            ));
        }
        self.warn_of(obstacles::variables(places));
        self.add_policy()
    }

    fn add_hook(
        &mut self,
        host: &'static dyn Installer,
        files: &[SettingsFile],
    ) -> Result<(), SetupError> {
        for file in files {
            self.draft.edit(&file.path, Role::Hook, Some(host), |text| {
                host.hook_for(&file.path).add(text)
            })?;
            if file.scope() == Scope::Local && ignore::is_needed(self.site, &file.path) {
                let add = |list: &str| Ok(ignore::add(list, &file.path));
                self.draft.edit(&ignore::list_for(&file.path), Role::Ignore, None, add)?;
            }
        }
        Ok(())
    }

    fn add_status_line(
        &mut self,
        host: &'static dyn Installer,
        places: &Places,
    ) -> Result<(), SetupError> {
        let scope = self.report.scope;
        let Some(target) = host.status_line_file(scope, places) else { return Ok(()) };
        // One project's status line is no reason to go without in all the others.
        let competes =
            |path: &PathBuf| !scope.covers_user() || path.starts_with(host.user_folder(places));
        let is_foreign = |path: &PathBuf| {
            let found = self.draft.text(path).and_then(|text| status_line::find(&text));
            found.is_some_and(|line| line != StatusLine::Ours)
        };
        if host.all_settings(places).iter().any(|path| competes(path) && is_foreign(path)) {
            return Ok(());
        }
        self.draft.edit(&target, Role::StatusLine, Some(host), status_line::add)
    }

    fn add_policy(&mut self) -> Result<(), SetupError> {
        let path = match self.report.scope {
            Scope::Repo => project_policy(self.site),
            _ => user_policy(self.site),
        };
        if path.symlink_metadata().is_ok()
            && self.draft.text(&path).as_deref() != Some(STARTER_POLICY)
        {
            return Ok(());
        }
        self.draft.edit(&path, Role::Policy, None, |_| Ok(STARTER_POLICY.to_owned()))
    }

    /// Finds what will still stand between the host and the hook.
    fn inspect(&mut self, host: &'static dyn Installer, files: &[SettingsFile], places: &Places) {
        let read = |path: &Path| self.draft.text(path);
        let flaws = files.iter().filter_map(|file| obstacles::flaw(host, &file.path, &read));
        let findings: Vec<_> = flaws.chain(obstacles::switches(host, places, &read)).collect();
        let step = files.iter().find_map(|file| {
            host.trust_step(file, places, &read)
                .or_else(|| host.recording_step(file, places, &read))
        });
        let is_global = host
            .settings_files(Scope::Global, places)
            .iter()
            .any(|file| read(&file.path).is_some_and(|text| holds_our_hook(&text)));

        self.report.trust.extend(step.map(|step| TrustStep { host: host.name(), step }));
        self.warn_of(findings);
        if let Some(gap) = host.gap().filter(|_| !is_global) {
            self.warn(format!("{} {gap}; `--scope global` has no such gap", host.title()));
        }
        if !host.is_proven() {
            self.warn(format!(
                "the hook for {} follows its documentation, and has not been run against the \
                 real client",
                host.title()
            ));
        }
    }

    fn warn_of(&mut self, findings: Vec<Finding>) {
        findings.into_iter().for_each(|it| self.warn(format!("{}; {}", it.problem, it.next_step)));
    }

    fn warn(&mut self, warning: String) {
        self.report.warnings.push(warning);
    }
}
