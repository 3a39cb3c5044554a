//! Changes to files that are worked out but not yet made. Links to one file share one edit.

use std::path::{Path, PathBuf};

use jackstay_hosts::{Installer, SettingsError};

use super::{Change, FileReport, Role, SetupError, disk, name_of, text_of};

#[derive(Default)]
pub(super) struct Draft {
    pub edits: Vec<Edit>,
}

pub(super) struct Edit {
    /// As the host knows it.
    pub path: PathBuf,
    /// With links followed.
    pub real: PathBuf,
    pub before: Option<String>,
    /// `None` removes the file.
    pub after: Option<String>,
    pub roles: Vec<Role>,
    hosts: Vec<&'static str>,
}

impl Draft {
    /// The text that `path` will have.
    pub fn text(&self, path: &Path) -> Option<String> {
        self.position(path).map_or_else(|| text_of(path), |at| self.edits[at].after.clone())
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.position(path).map_or_else(|| path.exists(), |at| self.edits[at].after.is_some())
    }

    /// `change` is given an empty text for a missing file.
    pub fn edit(
        &mut self,
        path: &Path,
        role: Role,
        host: Option<&'static dyn Installer>,
        change: impl FnOnce(&str) -> Result<String, SettingsError>,
    ) -> Result<(), SetupError> {
        let known = self.position(path);
        let now = known.map_or_else(|| disk::read(path), |at| Ok(self.edits[at].after.clone()))?;
        let text = now.as_deref().unwrap_or_default();
        let after = change(text).map_err(|source| SetupError::malformed(path, text, source))?;
        let at = known.unwrap_or_else(|| {
            let (path, real) = (path.to_owned(), disk::real(path));
            self.edits.push(Edit {
                path,
                real,
                before: now,
                after: None,
                roles: vec![],
                hosts: vec![],
            });
            self.edits.len() - 1
        });
        let edit = &mut self.edits[at];
        edit.after = Some(after);
        if !edit.roles.contains(&role) {
            edit.roles.push(role);
        }
        let host = host.map(Installer::name).filter(|name| !edit.hosts.contains(name));
        edit.hosts.extend(host);
        Ok(())
    }

    /// Fails if someone else has changed a file since it was read.
    pub fn check_current(&self) -> Result<(), SetupError> {
        for edit in &self.edits {
            if disk::read(&edit.real)? != edit.before {
                return Err(SetupError::Changed { path: edit.path.clone() });
            }
        }
        Ok(())
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let real = disk::real(path);
        self.edits.iter().position(|edit| edit.real == real)
    }
}

impl Edit {
    pub fn is_change(&self) -> bool {
        self.before != self.after
    }

    pub fn report(&self) -> FileReport {
        let change = match (&self.before, &self.after) {
            _ if !self.is_change() => Change::Keep,
            (None, _) => Change::Create,
            (_, None) => Change::Remove,
            _ => Change::Update,
        };
        let (roles, hosts) = (self.roles.clone(), self.hosts.clone());
        FileReport { path: name_of(&self.path), change, roles, hosts, backup: None }
    }

    pub fn write(&self) -> Result<(), SetupError> {
        match &self.after {
            Some(text) => disk::replace(&self.real, text),
            None => std::fs::remove_file(&self.real),
        }
        .map_err(|source| SetupError::Write { path: self.path.clone(), source })
    }
}
