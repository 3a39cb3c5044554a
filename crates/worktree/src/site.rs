//! Where a call happens: home, project, temp folders and our own state.

use std::collections::BTreeMap;
use std::os::unix::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fmt, io};

use xxhash_rust::xxh3::xxh3_64;

use crate::config::Config;
use crate::layout::{Layout, real_path};
use crate::{Environment, Repo, state};

const SYSTEM_TEMP_DIRS: [&str; 5] =
    ["/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp"];

/// Where a worktree keeps its scars.
pub const SCARS_FOLDER: &str = ".jackstay/scars";

/// Where a call happens. Answers are cached, so make a new one for each call.
pub struct Site {
    env: Environment,
    home: PathBuf,
    project: PathBuf,
    /// Other folders that the user counts as part of the project.
    pub(crate) roots: Vec<PathBuf>,
    repo: Option<Arc<Repo>>,
    temp_dirs: OnceLock<Vec<PathBuf>>,
    git_config: OnceLock<Option<Config>>,
    /// The innermost repository around each folder that has been asked about.
    repos: Mutex<BTreeMap<PathBuf, Option<Arc<Repo>>>>,
}

/// What is in home, a temp folder or a folder above those belongs to no one project.
fn marked_folder<'a>(start: &'a Path, home: &Path, env: &Environment) -> Option<&'a Path> {
    let chosen = env.absolute_path("TMPDIR").map(real_path);
    let shared = SYSTEM_TEMP_DIRS.map(Path::new).into_iter().chain([home]).chain(chosen.as_deref());
    let mut own = start.ancestors().take_while(|dir| !shared.clone().any(|it| it.starts_with(dir)));
    own.find(|dir| dir.join(".jackstay").is_dir())
}

impl Site {
    /// Finds the project around `start_dir`, reading neither git's index nor its config.
    pub fn locate(env: Environment, start_dir: &Path) -> Self {
        let home = real_path(env.absolute_path("HOME").unwrap_or(Path::new("/nonexistent")));
        let start_dir = real_path(start_dir);
        let layout = start_dir.ancestors().find_map(Layout::at);
        let repo = layout.map(|layout| Arc::new(Repo::new(layout, env.clone())));
        let project = match &repo {
            Some(repo) => repo.root().to_owned(),
            None => marked_folder(&start_dir, &home, &env).unwrap_or(&start_dir).to_owned(),
        };
        let repos = Mutex::new(BTreeMap::from([(project.clone(), repo.clone())]));
        Self {
            env,
            home,
            project,
            roots: Vec::new(),
            repo,
            temp_dirs: OnceLock::new(),
            git_config: OnceLock::new(),
            repos,
        }
    }

    pub fn with_roots(self, roots: Vec<PathBuf>) -> Self {
        Self { roots, ..self }
    }

    pub fn env(&self) -> &Environment {
        &self.env
    }

    /// The real path of `$HOME`, or `/nonexistent` if that is unset or relative.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The real path of the worktree that holds the start folder, else of the nearest folder with a
    /// `.jackstay` in it, else of the start folder.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The same as the project, unless that is a linked worktree.
    pub fn main_checkout(&self) -> &Path {
        let git_dir =
            self.repo.as_ref().map(|repo| repo.common_dir()).filter(|it| it.ends_with(".git"));
        git_dir.and_then(Path::parent).unwrap_or(&self.project)
    }

    /// The project's repository.
    pub fn repo(&self) -> Option<Arc<Repo>> {
        self.repo.clone()
    }

    /// The innermost repository that holds `path`, which need not exist.
    ///
    /// A symlink in last place is not followed: it belongs to the folder that it is in.
    pub fn repo_at(&self, path: &Path) -> Option<Arc<Repo>> {
        let path = self.project.join(path);
        let is_dir = path.symlink_metadata().is_ok_and(|found| found.is_dir());
        let dir = if is_dir { &path } else { path.parent()? };
        let mut repos = self.repos.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = repos.get(dir) {
            return known.clone();
        }
        let real_dir = real_path(dir);
        let mut visited = vec![dir];
        let mut repo = None;
        for ancestor in real_dir.ancestors() {
            if let Some(known) = repos.get(ancestor) {
                repo = known.clone();
                break;
            }
            visited.push(ancestor);
            if let Some(layout) = Layout::at(ancestor) {
                repo = Some(Arc::new(Repo::new(layout, self.env.clone())));
                break;
            }
        }
        repos.extend(visited.into_iter().map(|dir| (dir.to_owned(), repo.clone())));
        repo
    }

    /// A value from git's system and global config, as seen outside any repository.
    pub fn git_config(&self, key: &str) -> Option<String> {
        self.git_config.get_or_init(|| Config::load(&self.env, None).ok()).as_ref()?.string(key)
    }

    /// The system's temp folders, and `$TMPDIR` unless it would make home count as one.
    pub fn temp_dirs(&self) -> &[PathBuf] {
        self.temp_dirs.get_or_init(|| {
            let mut dirs = Vec::from(SYSTEM_TEMP_DIRS.map(PathBuf::from));
            let chosen = self.env.absolute_path("TMPDIR").map(real_path);
            dirs.extend(chosen.filter(|dir| !self.home.starts_with(dir) && !dirs.contains(dir)));
            dirs
        })
    }

    /// The folder that holds the state of all projects.
    pub fn state_root(&self) -> PathBuf {
        match self.env.absolute_path("JACKSTAY_STATE_DIR") {
            Some(dir) => dir.to_owned(),
            None => self.user_dir("XDG_STATE_HOME", ".local/state"),
        }
    }

    /// The folder of the user's own policy and settings.
    pub fn config_dir(&self) -> PathBuf {
        self.user_dir("XDG_CONFIG_HOME", ".config")
    }

    /// The folder that holds the caches of all projects.
    pub fn cache_root(&self) -> PathBuf {
        self.user_dir("XDG_CACHE_HOME", ".cache")
    }

    /// This project's own folder under [`Self::state_root`], made if need be.
    ///
    /// All worktrees share it. It follows a moved repository and outlives a deleted one, and a
    /// copy gets another.
    pub fn state_dir(&self) -> io::Result<PathBuf> {
        state::project_dir(&self.state_root(), self.anchor())
    }

    /// This project's folder inside a private temp folder, for when [`Self::state_dir`] is unusable.
    pub fn fallback_state_dir(&self) -> io::Result<PathBuf> {
        let root = self.fallback_state_root();
        state::make_private(&root)?;
        state::project_dir(&root, self.anchor())
    }

    /// Where [`Self::state_dir`] is or would be, for a reader that must not make it.
    pub fn state_path(&self) -> io::Result<PathBuf> {
        state::project_path(&self.state_root(), self.anchor())
    }

    /// Why nothing more can be kept in [`Self::state_dir`], if so, as the end of a sentence about it.
    pub fn state_trouble(&self) -> Option<&'static str> {
        let path = self.state_path().ok()?;
        let nearest = path.ancestors().find(|it| it.exists())?;
        if !nearest.is_dir() || rustix::fs::access(nearest, rustix::fs::Access::WRITE_OK).is_err() {
            return Some("cannot be written");
        }
        let disk = rustix::fs::statvfs(nearest).ok()?;
        (disk.f_bavail == 0 && disk.f_blocks > 0).then_some("is on a full disk")
    }

    /// Those of [`Self::state_dir`] and [`Self::fallback_state_dir`] that exist. It makes neither.
    pub fn existing_state_dirs(&self) -> Vec<PathBuf> {
        let fallback = self.fallback_state_root();
        let is_ours = fallback.exists() && state::make_private(&fallback).is_ok();
        let roots = [self.state_root()].into_iter().chain(is_ours.then_some(fallback));
        roots
            .flat_map(|root| state::project_path(&root, self.anchor()))
            .filter(|dir| dir.is_dir())
            .collect()
    }

    /// The private temp folder that holds every project's [`Self::fallback_state_dir`].
    pub fn fallback_state_root(&self) -> PathBuf {
        let temp = self.env.absolute_path("TMPDIR").unwrap_or(Path::new("/tmp"));
        temp.join(format!("jackstay-{}", rustix::process::geteuid().as_raw()))
    }

    /// Where this worktree's server listens unless it is told otherwise: in the first private
    /// folder that can be made, and whose path leaves room for a socket's name.
    pub fn socket_path(&self) -> io::Result<PathBuf> {
        let name = format!("{:016x}.sock", xxh3_64(self.project.as_os_str().as_encoded_bytes()));
        let in_state = self.state_root().join("sockets");
        let prepare = |folder: &Path| {
            let path = folder.join(&name);
            SocketAddr::from_pathname(&path)?;
            folder.parent().map_or(Ok(()), state::make_folders)?;
            state::make_private(folder)?;
            rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?;
            Ok(path)
        };
        prepare(&in_state).or_else(|_: io::Error| prepare(&self.fallback_state_root()))
    }

    fn anchor(&self) -> &Path {
        self.repo.as_ref().map_or(&self.project, |repo| repo.common_dir())
    }

    fn user_dir(&self, variable: &str, default: &str) -> PathBuf {
        let base = self.env.absolute_path(variable);
        base.map_or_else(|| self.home.join(default), Path::to_owned).join("jackstay")
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Site").field(&self.project).finish()
    }
}
