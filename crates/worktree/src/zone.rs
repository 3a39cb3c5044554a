//! Whose a path is: the project's, nobody's, or the rest of the machine's.

use std::path::{Path, PathBuf};

use crate::Site;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    /// In the project or one of its worktrees, even where that lies in a temp folder.
    Project,
    /// Inside a temp folder.
    Temp,
    Outside,
}

impl Site {
    /// `path` must be absolute, with its links followed.
    pub fn zone(&self, path: &Path) -> Zone {
        if self.root_of(path).is_some() {
            Zone::Project
        } else if self.is_in_temp(path) {
            Zone::Temp
        } else {
            Zone::Outside
        }
    }

    /// The project or worktree that `path` belongs to.
    pub fn root_of(&self, path: &Path) -> Option<PathBuf> {
        let owns = |root: &Path| path.starts_with(root) && self.may_own(root, path);
        if owns(self.project()) {
            return Some(self.project().to_owned());
        }
        let configured = self.roots.iter().find(|root| owns(root)).cloned();
        configured.or_else(|| self.repo()?.worktrees().iter().find(|root| owns(root)).cloned())
    }

    /// An agent started in or above the home folder does not get the system or the dotfiles with it.
    fn may_own(&self, root: &Path, path: &Path) -> bool {
        !self.home().starts_with(root)
            || path
                .strip_prefix(self.home())
                .is_ok_and(|inside| !inside.as_os_str().as_encoded_bytes().starts_with(b"."))
    }

    fn is_in_temp(&self, path: &Path) -> bool {
        // A home folder inside a temp folder is still home, and so is what holds it.
        let is_homes = |temp: &Path| {
            let holds_home = self.home() != temp && self.home().starts_with(temp);
            holds_home && (path.starts_with(self.home()) || self.home().starts_with(path))
        };
        let is_inside = |temp: &Path| path != temp && path.starts_with(temp) && !is_homes(temp);
        self.temp_dirs().iter().any(|temp| is_inside(temp)) || is_in_macos_temp(path)
    }
}

/// macOS gives each user a folder such as `/var/folders/ab/cdef/T`.
fn is_in_macos_temp(path: &Path) -> bool {
    let inside = path.strip_prefix("/private/var/folders").or(path.strip_prefix("/var/folders"));
    inside.is_ok_and(|inside| {
        inside.iter().nth(2).is_some_and(|name| name == "T") && inside.iter().count() > 3
    })
}
