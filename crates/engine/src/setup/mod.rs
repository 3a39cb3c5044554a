//! Installs the hook. A plan reads every file first, so one bad file changes none.

mod disk;

use std::path::{Path, PathBuf};
use std::{fs, io};

use jackstay_hosts::{BINARY_LINK, Installer, Places, Scope, SettingsError, SettingsFile};
use jackstay_worktree::{Environment, Site};
use serde::Serialize;

pub struct SetupRequest {
    pub hosts: Vec<&'static dyn Installer>,
    pub scope: Scope,
    pub cwd: PathBuf,
    /// The program that the hooks are to run.
    pub binary: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SetupReport {
    /// False for a plan that has not been carried out.
    pub applied: bool,
    pub files: Vec<FileReport>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FileReport {
    pub path: String,
    pub change: Change,
    /// The host whose settings these are; none for the link to the binary.
    pub host: Option<&'static str>,
    /// Where the earlier contents were saved.
    pub backup: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Create,
    Update,
    Keep,
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("{}:{source}", path.display())]
    Malformed { path: PathBuf, source: SettingsError },
    #[error("cannot read `{}`: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write `{}`: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot back up `{}`: {source}", path.display())]
    Backup { path: PathBuf, source: io::Error },
    #[error("`{}` changed while setup was waiting", path.display())]
    Changed { path: PathBuf },
    #[error("the home folder is unknown, or does not exist")]
    NoHome,
}

pub struct SetupPlan {
    site: Site,
    edits: Vec<Edit>,
    link: PathBuf,
    binary: PathBuf,
    warnings: Vec<String>,
}

struct Edit {
    host: &'static dyn Installer,
    path: PathBuf,
    before: Option<String>,
    after: String,
}

impl SetupPlan {
    /// Works out what would change, and changes nothing.
    pub fn new(request: SetupRequest, env: &Environment) -> Result<Self, SetupError> {
        let site = Site::locate(env.clone(), &request.cwd);
        if !site.home().is_dir() {
            return Err(SetupError::NoHome);
        }
        let places = Places {
            home: site.home(),
            project: site.project(),
            main_checkout: site.main_checkout(),
            env: &|name| env.get(name).map(str::to_owned),
        };
        let (mut edits, mut warnings) = (Vec::<Edit>::new(), Vec::new());
        for &host in &request.hosts {
            let wanted = host.settings_files(request.scope, &places);
            // A switch in any of the host's files silences the hook in all of them.
            for file in host.settings_files(Scope::All, &places) {
                if edits.iter().any(|edit| edit.path == file.path) {
                    continue;
                }
                let is_wanted = wanted.contains(&file);
                let (before, installed) = match disk::read_and_install(host, &file.path) {
                    Ok(found) => found,
                    Err(error) if is_wanted => return Err(error),
                    Err(_) => continue,
                };
                let flaw = installed.flaw.filter(|_| is_wanted);
                let obstacles = installed.switches.into_iter().chain(flaw);
                warnings.extend(obstacles.map(|what| format!("`{}` {what}", file.path.display())));
                if is_wanted {
                    let ignoring = ignore(&site, host, &file)?;
                    edits.push(Edit { host, path: file.path, before, after: installed.text });
                    edits.extend(ignoring);
                }
            }
        }
        if site.repo().is_none() && request.scope != Scope::Global {
            warnings.push(format!(
                "`{}` is not in a git repository, so its settings guard only an agent started in \
                 that very folder; `--scope global` covers all folders",
                site.project().display()
            ));
        }
        let link = site.home().join(BINARY_LINK);
        Ok(Self { site, edits, link, binary: request.binary, warnings })
    }

    pub fn report(&self) -> SetupReport {
        let file =
            |path: &Path, change, host| FileReport { path: text(path), change, host, backup: None };
        let edits =
            self.edits.iter().map(|edit| file(&edit.path, edit.change(), Some(edit.host.name())));
        let files = edits.chain([file(&self.link, self.link_change(), None)]).collect();
        SetupReport { applied: false, files, warnings: self.warnings.clone() }
    }

    pub fn apply(self) -> Result<SetupReport, SetupError> {
        let mut report = SetupReport { applied: true, ..self.report() };
        // The link goes first: settings that name it would be silent without it.
        if self.link_change() != Change::Keep {
            disk::link(&self.link, &self.binary)
                .map_err(|source| SetupError::Write { path: self.link.clone(), source })?;
        }
        for (edit, file) in self.edits.iter().zip(&mut report.files) {
            if edit.change() != Change::Keep {
                file.backup = edit.apply(&self.site)?.as_deref().map(text);
            }
        }
        Ok(report)
    }

    fn link_change(&self) -> Change {
        let real = |path: &Path| fs::canonicalize(path).ok();
        if self.link.symlink_metadata().is_err() {
            Change::Create
        } else if real(&self.link) == real(&self.binary) {
            Change::Keep
        } else {
            Change::Update
        }
    }
}

impl Edit {
    fn change(&self) -> Change {
        match &self.before {
            None => Change::Create,
            Some(before) if *before == self.after => Change::Keep,
            Some(_) => Change::Update,
        }
    }

    /// Gives the backup's path, if there was anything to back up.
    fn apply(&self, site: &Site) -> Result<Option<PathBuf>, SetupError> {
        let path = || self.path.clone();
        let now = disk::read(&self.path)?;
        // Two of the paths may be links to one file.
        if now.as_ref() == Some(&self.after) {
            return Ok(None);
        }
        if now != self.before {
            return Err(SetupError::Changed { path: path() });
        }
        let backup = now.map(|before| disk::back_up(&site.state_root(), &self.path, &before));
        let backup =
            backup.transpose().map_err(|source| SetupError::Backup { path: path(), source })?;
        disk::replace(&self.path, &self.after)
            .map_err(|source| SetupError::Write { path: path(), source })?;
        Ok(backup)
    }
}

/// Has git ignore a personal file. That keeps it out of commits, and keeps `git stash -u` and
/// `git clean` from taking the hook away with it.
fn ignore(
    site: &Site,
    host: &'static dyn Installer,
    file: &SettingsFile,
) -> Result<Option<Edit>, SetupError> {
    let repo = site.repo_at(&file.path).filter(|_| file.is_personal);
    if repo.is_none_or(|repo| repo.is_ignored(&file.path, false) || repo.is_tracked(&file.path)) {
        return Ok(None);
    }
    let path = file.path.with_file_name(".gitignore");
    let before = disk::read(&path)?;
    let old = before.as_deref().unwrap_or("# For this checkout alone.\n/.gitignore\n");
    let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { end };
    let after = format!("{old}{gap}/{}{end}", file.path.file_name().unwrap_or_default().display());
    Ok(Some(Edit { host, path, before, after }))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
