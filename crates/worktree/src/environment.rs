//! Environment variables as a value, so that tests can build their own.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::program::{running_program, started_as};

/// A set of environment variables. Clones are cheap.
#[derive(Clone, Default)]
pub struct Environment {
    variables: Arc<BTreeMap<String, String>>,
    is_of_process: bool,
}

impl Environment {
    /// This process's variables. Bytes that are not UTF-8 become replacement characters.
    pub fn of_process() -> Self {
        let text = |raw: std::ffi::OsString| {
            raw.into_string().unwrap_or_else(|raw| raw.to_string_lossy().into_owned())
        };
        let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        Self { is_of_process: true, ..variables.collect() }
    }

    /// The program that is running, or the one that an upgrade has put in its place. None in an
    /// environment that was made up.
    pub fn own_binary(&self) -> Option<PathBuf> {
        let running = self.is_of_process.then(running_program)?;
        running.into_iter().chain(self.program_names()).find(|path| path.is_file())
    }

    /// The paths by which this program may be known: the one that started it, then those on `PATH`.
    pub fn program_names(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.get("PATH").into_iter().flat_map(std::env::split_paths);
        let on_path = folders.filter(|it| it.is_absolute()).map(|it| it.join("jackstay"));
        self.is_of_process.then(started_as).flatten().into_iter().chain(on_path)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// Every variable, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The variable as a path, if it is absolute. A relative one would let the folder that we
    /// happen to start in decide where state goes.
    pub(crate) fn absolute_path(&self, name: &str) -> Option<&Path> {
        self.get(name).map(Path::new).filter(|path| path.is_absolute())
    }
}

impl FromIterator<(String, String)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(variables: I) -> Self {
        Self { variables: Arc::new(variables.into_iter().collect()), is_of_process: false }
    }
}

/// Shows names only, because values may be secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.variables.keys()).finish()
    }
}
