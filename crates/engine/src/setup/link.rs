//! The one place where hooks look for the binary: a link to a path that outlasts an upgrade, or a
//! copy where the binary has no such path.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jackstay_hosts::BINARY_LINK;
use jackstay_worktree::{Site, real_path};

use super::{Change, FileReport, Role, disk};

/// How the folders start that hold a program for one run or one shell: those of `npx`, `bunx`,
/// `pnpm dlx`, `uvx`, `pipx run` and fnm, wherever their caches have been moved.
const PASSING_FOLDERS: [&str; 7] =
    ["_npx", "bunx-", "dlx", "archive-v", ".cache", "Caches", "fnm_multishells"];

const PASSING_VARIABLES: [&str; 4] =
    ["TMPDIR", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "UV_CACHE_DIR"];

pub(super) struct Link {
    pub path: PathBuf,
    /// With links followed.
    binary: PathBuf,
    /// `None` if it has to be a copy.
    target: Option<PathBuf>,
    change: Change,
}

impl Link {
    pub fn plan(site: &Site, binary: &Path) -> Self {
        let (path, binary) = (site.home().join(BINARY_LINK), real_path(binary));
        let present = path.read_link().ok();
        let target = lasting_name(site, &binary, &path, present.clone());
        let is_current = present == target && is_same_build(&path, &binary);
        let change = match path.symlink_metadata() {
            Err(_) => Change::Create,
            Ok(_) if is_current => Change::Keep,
            Ok(_) => Change::Update,
        };
        Self { path, binary, target, change }
    }

    pub fn report(&self) -> FileReport {
        let role = if self.target.is_some() { Role::Link } else { Role::Copy };
        FileReport::of(&self.path, self.change, role)
    }

    pub fn warning(&self) -> Option<String> {
        (self.target.is_none() && self.change != Change::Keep).then(|| {
            format!(
                "`{}` may not last, so the hooks run a copy of it; run `jackstay setup` again \
                 after an upgrade",
                self.binary.display()
            )
        })
    }

    pub fn write(&self) -> io::Result<()> {
        match &self.target {
            _ if self.change == Change::Keep => Ok(()),
            Some(target) => disk::link(&self.path, target),
            None => disk::copy(&self.path, &self.binary),
        }
    }
}

/// Whether these are one file, or have the same bytes.
pub(crate) fn is_same_build(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    size(one).is_some_and(|it| size(other) == Some(it))
        && (real_path(one) == real_path(other) || fs::read(one).ok() == fs::read(other).ok())
}

/// Package managers keep each release in a folder of its own, and move a link from one to the
/// next. So a name that leads to the binary is better than its real path.
fn lasting_name(
    site: &Site,
    binary: &Path,
    link: &Path,
    present: Option<PathBuf>,
) -> Option<PathBuf> {
    if is_passing(site, binary) {
        return None;
    }
    let mut names = site.env().program_names().chain(present).chain([binary.to_owned()]);
    names.find(|name| {
        real_path(name) == binary
            && !is_passing(site, name)
            && !name.to_string_lossy().contains(env!("CARGO_PKG_VERSION"))
            && !leads_through(name, link)
    })
}

/// In a cache or a temp folder, or among a repository's own packages, which anyone may clear.
fn is_passing(site: &Site, path: &Path) -> bool {
    let chosen = PASSING_VARIABLES.iter().filter_map(|name| site.env().get(name)).map(Path::new);
    let repository = site.repo().map(|_| site.project());
    let folders = chosen.chain([Path::new("/tmp")]).chain(repository).filter(|it| it.is_absolute());
    let mut folders = folders.flat_map(|folder| [folder.to_owned(), real_path(folder)]);
    let mut names = path.strip_prefix(site.home()).unwrap_or(path).iter();
    folders.any(|folder| path.starts_with(&folder) && !site.home().starts_with(&folder))
        || names.any(|name| PASSING_FOLDERS.iter().any(|it| name.to_string_lossy().starts_with(it)))
}

/// A link to such a name would lead to itself.
fn leads_through(name: &Path, link: &Path) -> bool {
    let place = |path: &Path| Some(real_path(path.parent()?).join(path.file_name()?));
    disk::hops(name).any(|hop| place(&hop) == place(link))
}
