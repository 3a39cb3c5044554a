//! The plan of `uninstall`. It goes by what the files hold, so it needs no record; with one it
//! also gives back the exact bytes.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_hosts::{BINARY_LINK, INSTALLERS, Installer, Places, Scope, SettingsError};
use jackstay_hosts::{holds_our_hook, status_line};
use jackstay_rules::STARTER_POLICY;
use jackstay_worktree::{Environment, Site};

use super::draft::{Draft, Edit};
use super::instructions::Level;
use super::record::{Entry, Origin, Record};
use super::{Change, FileReport, Role, SetupError, SetupReport};
use super::{
    block, disk, holds_anything_of_ours, ignore, locate, project_policy, user_policy, with_places,
};

/// What the state folder holds of the user's, besides backups.
const USER_STATE: [&str; 5] = ["projects", "waiting", "callers", "last-good", "pause.json"];

pub struct UninstallRequest {
    pub hosts: Vec<&'static dyn Installer>,
    pub scope: Scope,
    pub cwd: PathBuf,
    /// Also delete the policy, the journal and all else that is the user's.
    pub purge: bool,
}

pub struct UninstallPlan {
    site: Site,
    request: UninstallRequest,
    record: Record,
    draft: Draft,
    /// True if no hook that we know of is left, in any project.
    is_last: bool,
}

impl UninstallPlan {
    /// Works out what would change, and changes nothing.
    pub fn new(request: UninstallRequest, env: &Environment) -> Result<Self, SetupError> {
        let site = locate(env, &request.cwd)?;
        let record = Record::load(&site)?;
        let (mut draft, is_last) = with_places(&site, |places| {
            let mut planner = Planner { places, record: &record, draft: Draft::default() };
            let is_last = planner.plan(&request, &site)?;
            Ok((planner.draft, is_last))
        })?;
        draft.edits.iter_mut().for_each(|edit| settle(edit, record.entry(&edit.real)));
        Ok(Self { site, request, record, draft, is_last })
    }

    pub fn report(&self) -> SetupReport {
        let edit_report = |edit: &Edit| match edit.report() {
            file if self.restores(edit) => FileReport { change: Change::Restore, ..file },
            file => file,
        };
        let link = self.link().map(|link| {
            let role = if link.is_symlink() { Role::Link } else { Role::Copy };
            FileReport::of(&link, Change::Remove, role)
        });
        let data =
            self.purged().into_iter().map(|it| FileReport::of(&it, Change::Remove, Role::Data));
        SetupReport {
            applied: false,
            scope: self.request.scope,
            hosts: self.request.hosts.iter().map(|host| host.name()).collect(),
            files: self.draft.edits.iter().map(edit_report).chain(link).chain(data).collect(),
            trust: Vec::new(),
            warnings: Vec::from_iter(self.left_in_main_checkout()),
        }
    }

    /// A linked worktree has the committed files on a branch of its own.
    fn left_in_main_checkout(&self) -> Option<String> {
        let (main, own) = (self.site.main_checkout(), self.site.project());
        let stays = |file: &Path| {
            file.starts_with(main)
                && !file.starts_with(own)
                && self.draft.edits.iter().all(|edit| edit.real != file)
                && super::text_of(file).is_some_and(|text| holds_anything_of_ours(&text))
        };
        (self.request.scope.covers_project() && self.record.files().any(stays)).then(|| {
            format!("the files of `{}` stay as they are; run this there too", main.display())
        })
    }

    pub fn apply(mut self) -> Result<SetupReport, SetupError> {
        let report = SetupReport { applied: true, ..self.report() };
        self.draft.check_current()?;
        for edit in &self.draft.edits {
            edit.write()?;
            let known = self.record.entry(&edit.real).cloned();
            if edit.after.is_none() && known.as_ref().is_none_or(|it| it.origin == Origin::Found) {
                disk::remove_empty_parents(
                    &edit.path,
                    &[self.site.project(), self.site.main_checkout()],
                );
            }
            let Some(known) = known else { continue };
            match edit.after.as_deref().filter(|text| holds_anything_of_ours(text)) {
                // The rest of ours comes out later, and the backup must still fit then.
                Some(after) if edit.before.as_deref().is_some_and(|it| known.is_as_written(it)) => {
                    self.record.set(&edit.real, known.rewritten(after));
                }
                Some(_) => {}
                None => {
                    if self.restores(edit) {
                        known.backup.iter().for_each(|backup| drop(fs::remove_file(backup)));
                    }
                    self.record.forget(&edit.real);
                }
            }
        }
        for path in self.link().into_iter().chain(self.purged()) {
            // This removes a link, and leaves what it points to.
            let removed =
                if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.map_err(|source| SetupError::Write { path, source })?;
        }
        if self.is_last
            && self
                .record
                .files()
                .all(|file| !super::text_of(file).is_some_and(|text| holds_anything_of_ours(&text)))
        {
            self.record.delete();
        } else if report.has_changes() && self.record.exists() {
            self.record.remove_empty_folders();
            self.record.save()?;
        }
        Ok(report)
    }

    fn restores(&self, edit: &Edit) -> bool {
        edit.after.is_some()
            && self.record.entry(&edit.real).and_then(Entry::original) == edit.after
    }

    fn link(&self) -> Option<PathBuf> {
        Some(self.site.home().join(BINARY_LINK))
            .filter(|link| self.is_last && (link.is_symlink() || link.is_file()))
    }

    /// The state folder may be one that the user named, so only our own names in it go.
    fn purged(&self) -> Vec<PathBuf> {
        let (site, scope) = (&self.site, self.request.scope);
        let mut folders = Vec::new();
        if self.request.purge && scope.covers_project() {
            folders.push(site.project().join(".jackstay"));
            folders.extend(site.existing_state_dirs().into_iter().filter(|_| !scope.covers_user()));
        }
        if self.request.purge && scope.covers_user() {
            folders.extend([site.config_dir(), site.cache_root()]);
            folders.extend(USER_STATE.map(|name| site.state_root().join(name)));
            folders.extend(self.is_last.then(|| site.state_root().join("backups")));
        }
        folders.retain(|folder| folder.exists());
        folders
    }
}

/// Turns the text that is left into the original bytes, or into no file at all.
fn settle(edit: &mut Edit, known: Option<&Entry>) {
    let rest = edit.after.take().unwrap_or_default();
    let is_untouched =
        |known: &&Entry| edit.before.as_deref().is_some_and(|it| known.is_as_written(it));
    let original = known.filter(is_untouched).and_then(Entry::original);
    let original =
        original.filter(|text| !holds_anything_of_ours(text) && !holds_anything_of_ours(&rest));
    let must_stay = match known.map(|known| known.origin) {
        Some(Origin::Made) => false,
        Some(Origin::Changed) => true,
        // Removing a link's target would leave it dangling.
        Some(Origin::Found) | None => edit.path.is_symlink(),
    };
    edit.after = match original {
        Some(original) => Some(original),
        None if !rest.is_empty() => Some(rest),
        None if !must_stay => None,
        None if edit.path.extension().is_some_and(|it| it == "json") => Some("{}\n".to_owned()),
        None => Some(rest),
    };
}

struct Planner<'a> {
    places: &'a Places<'a>,
    record: &'a Record,
    draft: Draft,
}

impl Planner<'_> {
    /// True if no hook is left.
    fn plan(&mut self, request: &UninstallRequest, site: &Site) -> Result<bool, SetupError> {
        let scope = request.scope;
        for &host in &request.hosts {
            self.remove_settings(host, scope)?;
        }
        for &host in &request.hosts {
            self.remove_server(host, scope)?;
        }
        let stays = |host: &&&dyn Installer| {
            request.hosts.iter().all(|it| it.name() != host.name())
                && self.is_hooked(**host, &[Scope::All])
        };
        let staying: Vec<_> = INSTALLERS.iter().filter(stays).map(|host| host.name()).collect();
        if request.purge && !staying.is_empty() {
            return Err(SetupError::StillInUse(staying));
        }
        if scope.covers_project() {
            self.remove_blocks(Level::Project, &request.hosts)?;
        }
        if scope.covers_user() {
            self.remove_blocks(Level::User, &request.hosts)?;
        }
        let is_hooked = |scope| INSTALLERS.iter().any(|host| self.is_hooked(*host, &[scope]));
        let is_last =
            !is_hooked(Scope::All) && !self.record.files().any(|file| self.holds_hook(file));
        if matches!(scope, Scope::Repo | Scope::All) && !is_hooked(Scope::Repo) {
            self.remove_starter(&project_policy(site))?;
        }
        if is_last {
            self.remove_starter(&user_policy(site))?;
        }
        Ok(is_last)
    }

    fn remove_settings(
        &mut self,
        host: &'static dyn Installer,
        scope: Scope,
    ) -> Result<(), SetupError> {
        for file in host.settings_files(scope, self.places) {
            self.strip(&file.path, Role::Hook, Some(host), |text| {
                host.hook_for(&file.path).remove(text)
            })?;
            self.strip(&file.path, Role::StatusLine, Some(host), status_line::remove)?;
            let list = ignore::list_for(&file.path);
            let is_ours = self.record.entry(&disk::real(&list)).is_some()
                || self.draft.text(&list).is_some_and(|text| ignore::is_our_list(&text));
            if file.scope() == Scope::Local && is_ours {
                self.strip(&list, Role::Ignore, None, |text| Ok(ignore::remove(text, &file.path)))?;
            }
        }
        let file = host.status_line_file(scope, self.places);
        file.map_or(Ok(()), |file| {
            self.strip(&file, Role::StatusLine, Some(host), status_line::remove)
        })
    }

    /// A file keeps the server while another host that reads it is still guarded.
    fn remove_server(
        &mut self,
        host: &'static dyn Installer,
        scope: Scope,
    ) -> Result<(), SetupError> {
        for file in host
            .server_files(self.places)
            .into_iter()
            .filter(|it| it.scope == scope || scope == Scope::All)
        {
            let needs_it = |other: &&dyn Installer| {
                self.is_hooked(*other, &[file.scope])
                    && other.server_files(self.places).iter().any(|it| it.path == file.path)
            };
            if !INSTALLERS.iter().any(needs_it) {
                self.strip(&file.path, Role::Server, Some(host), |text| file.remove(text))?;
            }
        }
        Ok(())
    }

    /// A file keeps its block while a host that loads it is still guarded.
    fn remove_blocks(
        &mut self,
        level: Level,
        hosts: &[&'static dyn Installer],
    ) -> Result<(), SetupError> {
        let scopes: &[Scope] = match level {
            Level::Project => &[Scope::Repo, Scope::Local],
            Level::User => &[Scope::Global],
        };
        let guarded = INSTALLERS.iter().filter(|host| self.is_hooked(**host, scopes));
        let loaded = guarded.flat_map(|host| level.loaded(*host, self.places, Path::exists));
        let needed: Vec<_> = loaded.map(|path| disk::real(&path)).collect();
        for &host in hosts {
            for path in level.files(host, self.places) {
                if !needed.contains(&disk::real(&path)) {
                    self.strip(&path, Role::Instructions, Some(host), block::remove)?;
                }
            }
        }
        Ok(())
    }

    fn remove_starter(&mut self, path: &Path) -> Result<(), SetupError> {
        let known = self.record.entry(&disk::real(path));
        let is_starter = |text: &str| {
            text.lines().eq(STARTER_POLICY.lines())
                || known.is_some_and(|it| it.is_as_written(text))
        };
        self.strip(path, Role::Policy, None, |text| {
            Ok(if is_starter(text) { String::new() } else { text.to_owned() })
        })
    }

    /// Drafts a removal, if there is anything to remove.
    fn strip(
        &mut self,
        path: &Path,
        role: Role,
        host: Option<&'static dyn Installer>,
        remove: impl Fn(&str) -> Result<String, SettingsError>,
    ) -> Result<(), SetupError> {
        let has_ours = match self.draft.text(path) {
            Some(text) => remove(&text).ok() != Some(text),
            // A file that we cannot read is an error only if it may hold something of ours.
            None => disk::may_mention_us(path),
        };
        if has_ours { self.draft.edit(path, role, host, remove) } else { Ok(()) }
    }

    fn is_hooked(&self, host: &dyn Installer, scopes: &[Scope]) -> bool {
        let mut files = scopes.iter().flat_map(|scope| host.settings_files(*scope, self.places));
        files.any(|file| self.holds_hook(&file.path))
    }

    fn holds_hook(&self, path: &Path) -> bool {
        self.draft.text(path).is_some_and(|text| holds_our_hook(&text))
    }
}
