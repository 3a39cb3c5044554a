//! Git's config, layered as git would for the given environment.

use std::path::{Path, PathBuf};

use gix_config::file::{Metadata, includes, init};
use gix_config::path::interpolate;
use gix_config::{File, Source};

use crate::{Environment, Error, Repo};

pub(crate) struct Config {
    file: File,
    env: Environment,
}

impl Config {
    /// System, global, the repository's and the environment's values; later ones win.
    pub fn load(env: &Environment, repo: Option<&Repo>) -> Result<Self, Error> {
        let branch = repo.and_then(Repo::head_ref);
        let branch = branch.and_then(|name| gix_ref::FullName::try_from(name).ok());
        let conditions = includes::conditional::Context {
            git_dir: repo.map(Repo::git_dir),
            branch_name: branch.as_ref().map(AsRef::as_ref),
        };
        let mut includes = includes::Options::follow(interpolation(env), conditions);
        includes.err_on_missing_config_path = false;
        let options = init::Options { includes, lossy: true, ignore_io_errors: false };

        let mut config = Self { file: File::default(), env: env.clone() };
        for (source, path) in user_files(env) {
            config.append(source, &path, options)?;
        }
        if let Some(repo) = repo {
            config.append(Source::Local, &repo.common_dir().join("config"), options)?;
            if config.flag("extensions.worktreeConfig", false) {
                let path = repo.git_dir().join("config.worktree");
                config.append(Source::Worktree, &path, options)?;
            }
        }
        config.append_environment();
        Ok(config)
    }

    /// The last value of `key`. A key without a value is git's way to write `true`.
    pub fn string(&self, key: &str) -> Option<String> {
        let value =
            self.file.string_implicit(gix_config::KeyRef::parse_unvalidated(key.into())?)?;
        Some(value.map_or_else(|| "true".to_owned(), |value| value.to_string()))
    }

    pub fn flag(&self, key: &'static str, default: bool) -> bool {
        self.file.boolean(key).ok().flatten().unwrap_or(default)
    }

    /// The file that `key` names, else the one called `default` in the user's git folder.
    pub fn user_file(&self, key: &'static str, default: &str) -> Option<PathBuf> {
        match self.file.path(key) {
            Some(path) => path.interpolate(interpolation(&self.env)).ok(),
            None => Some(user_git_dir(&self.env)?.join(default)),
        }
    }

    /// Every `NAME` for which there is a `[section "NAME"]`, sorted.
    pub fn subsections(&self, section: &str) -> Vec<String> {
        let sections = self.file.sections_by_name(section).into_iter().flatten();
        let mut names: Vec<String> = sections
            .filter_map(|found| Some(found.header().subsection_name()?.to_string()))
            .collect();
        names.sort();
        names.dedup();
        names
    }

    fn append(&mut self, source: Source, path: &Path, options: init::Options) -> Result<(), Error> {
        if !path.is_file() {
            return Ok(());
        }
        let failed = |cause| Error::unreadable("git's config", path, cause);
        let layer = File::from_paths_metadata([Metadata::from(source).at(path)], options);
        if let Some(layer) = layer.map_err(failed)? {
            self.file.append(layer).map_err(failed)?;
        }
        Ok(())
    }

    fn append_environment(&mut self) {
        let count = self.env.get("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok());
        let pairs = (0..count.unwrap_or(0_usize)).map_while(|number| {
            let key = self.env.get(&format!("GIT_CONFIG_KEY_{number}"))?;
            let value = self.env.get(&format!("GIT_CONFIG_VALUE_{number}"))?;
            Some((gix_config::KeyRef::parse_unvalidated(key.into())?, value))
        });
        for (key, value) in pairs {
            // Git refuses to run with an invalid key, so skipping one hides nothing.
            let _ = self.file.set_raw_value(key, value);
        }
    }
}

fn user_files(env: &Environment) -> Vec<(Source, PathBuf)> {
    let mut files = Vec::new();
    let no_system = env.get("GIT_CONFIG_NOSYSTEM").map(std::ffi::OsString::from);
    if !no_system.is_some_and(|text| gix_config::Boolean::try_from(text).is_ok_and(bool::from)) {
        files.push((
            Source::System,
            env.get("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig").into(),
        ));
    }
    if let Some(global) = env.get("GIT_CONFIG_GLOBAL") {
        files.push((Source::User, global.into()));
    } else {
        files.extend(user_git_dir(env).map(|dir| (Source::Git, dir.join("config"))));
        files.extend(env.absolute_path("HOME").map(|home| (Source::User, home.join(".gitconfig"))));
    }
    files
}

fn user_git_dir(env: &Environment) -> Option<PathBuf> {
    match env.absolute_path("XDG_CONFIG_HOME") {
        Some(dir) => Some(dir.join("git")),
        None => Some(env.absolute_path("HOME")?.join(".config/git")),
    }
}

fn interpolation(env: &Environment) -> interpolate::Context<'_> {
    let home_dir = env.absolute_path("HOME");
    interpolate::Context { home_dir, git_install_dir: None, home_for_user: None }
}
