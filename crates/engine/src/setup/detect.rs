//! Tells which hosts this machine has, without starting any.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use jackstay_hosts::{INSTALLERS, Installer, Places};
use jackstay_worktree::{Environment, Site};

use super::with_places;

pub fn detected_hosts(env: &Environment, cwd: &Path) -> Vec<&'static dyn Installer> {
    with_places(&Site::locate(env.clone(), cwd), |places| {
        INSTALLERS.iter().copied().filter(|host| is_detected(*host, places)).collect()
    })
}

pub(crate) fn is_detected(host: &dyn Installer, places: &Places) -> bool {
    host.user_folder(places).is_dir()
        || host.programs().iter().any(|program| on_search_path(program, places).is_some())
}

pub(crate) fn on_search_path(program: &str, places: &Places) -> Option<PathBuf> {
    std::env::split_paths(&(places.env)("PATH")?)
        .map(|dir| dir.join(program))
        .find(|it| is_program(it))
}

pub(crate) fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}
