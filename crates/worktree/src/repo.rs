//! One worktree of a git repository, and the parts of it that have been loaded so far.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix_ignore::glob::pattern::Case;

use crate::config::Config;
use crate::ignore::IgnoreCache;
use crate::index::Index;
use crate::layout::{Layout, real_path};
use crate::objects::Objects;
use crate::{Environment, Error};

type Lazy<T> = OnceLock<Result<T, Error>>;

/// One worktree of a git repository, read lazily and never written.
///
/// The config, the index and the ignore rules are read once, so a `Repo` serves one call.
pub struct Repo {
    layout: Layout,
    env: Environment,
    worktrees: OnceLock<Vec<PathBuf>>,
    config: Lazy<Config>,
    index: Lazy<Index>,
    refs: Lazy<gix_ref::file::Store>,
    objects: Lazy<Arc<gix_odb::Store>>,
    pub(crate) ignores: IgnoreCache,
}

impl Repo {
    pub(crate) fn new(layout: Layout, env: Environment) -> Self {
        Self {
            layout,
            env,
            worktrees: OnceLock::new(),
            config: OnceLock::new(),
            index: OnceLock::new(),
            refs: OnceLock::new(),
            objects: OnceLock::new(),
            ignores: IgnoreCache::default(),
        }
    }

    /// The real path of the top of this worktree.
    pub fn root(&self) -> &Path {
        &self.layout.root
    }

    /// The folder of this worktree's `HEAD` and index.
    pub fn git_dir(&self) -> &Path {
        &self.layout.git_dir
    }

    /// The folder of the refs, objects and config that all worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.layout.common_dir
    }

    /// The real roots of the main and all linked worktrees, sorted.
    pub fn worktrees(&self) -> &[PathBuf] {
        self.worktrees.get_or_init(|| self.layout.worktrees())
    }

    /// The value of a key such as `alias.co`, as written, from whichever layer sets it last.
    pub fn config(&self, key: &str) -> Option<String> {
        self.settings().ok()?.string(key)
    }

    /// The names of the configured remotes, sorted.
    pub fn remotes(&self) -> Vec<String> {
        self.settings().map(|config| config.subsections("remote")).unwrap_or_default()
    }

    pub(crate) fn settings(&self) -> Result<&Config, Error> {
        load_once(&self.config, || Config::load(&self.env, Some(self)))
    }

    pub(crate) fn index(&self) -> Result<&Index, Error> {
        load_once(&self.index, || Index::load(self))
    }

    pub(crate) fn ref_store(&self) -> Result<&gix_ref::file::Store, Error> {
        load_once(&self.refs, || crate::refs::open(self))
    }

    pub(crate) fn objects(&self) -> Result<Objects, Error> {
        load_once(&self.objects, || Objects::open_store(self)).map(Objects::new)
    }

    pub(crate) fn hash_kind(&self) -> Result<gix_hash::Kind, Error> {
        match self.settings()?.string("extensions.objectFormat").as_deref() {
            None | Some("sha1") => Ok(gix_hash::Kind::Sha1),
            Some("sha256") => Ok(gix_hash::Kind::Sha256),
            Some(other) => Err(self.unsupported(format!("the object format `{other}`"))),
        }
    }

    pub(crate) fn case(&self) -> Case {
        let folds = self.settings().is_ok_and(|config| config.flag("core.ignoreCase", false));
        if folds { Case::Fold } else { Case::Sensitive }
    }

    pub(crate) fn unsupported(&self, feature: String) -> Error {
        Error::Unsupported { feature, path: self.root().to_owned() }
    }

    /// `path` as git spells it, empty for the root, or `None` outside the worktree.
    pub(crate) fn relative(&self, path: &Path) -> Option<Vec<u8>> {
        let below_root = |path: &Path| {
            let parts = path.strip_prefix(self.root()).ok()?.components().map(|part| match part {
                Component::Normal(name) => Some(name.as_bytes()),
                _ => None,
            });
            Some(parts.collect::<Option<Vec<_>>>()?.join(&b'/'))
        };
        below_root(path)
            .or_else(|| below_root(&real_path(path.parent()?).join(path.file_name()?)))
            .or_else(|| below_root(&real_path(path)))
    }

    pub(crate) fn absolute(&self, relative: &[u8]) -> PathBuf {
        match relative.strip_suffix(b"/").unwrap_or(relative) {
            b"" => self.root().to_owned(),
            relative => self.root().join(OsStr::from_bytes(relative)),
        }
    }
}

impl fmt::Debug for Repo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Repo").field(&self.root()).finish()
    }
}

fn load_once<T>(cell: &Lazy<T>, load: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    cell.get_or_init(load).as_ref().map_err(Error::clone)
}
