//! git can take a host's settings out of the tree too, and the host then drops our hook at once.

use std::path::{Path, PathBuf};

use jackstay_hosts::{INSTALLERS, Places, Scope, holds_our_hook};
use jackstay_model::WorkKinds;
use jackstay_worktree::Repo;

use crate::catalogue as rules;
use crate::judge::Judge;
use crate::loss::look_for;

impl Judge<'_> {
    /// Objects if stashing or discarding these `kinds` of work would leave no hook in force.
    pub fn keep_hooks(&mut self, repo: &Repo, paths: &[PathBuf], kinds: WorkKinds) {
        let env = |name: &str| self.site.env().get(name).map(str::to_owned);
        let (home, project) = (self.site.home(), self.site.project());
        let places = Places { home, project, main_checkout: self.site.main_checkout(), env: &env };
        let look = look_for([kinds]);
        let is_taken = |file: &PathBuf| {
            paths.iter().any(|path| file.starts_with(path))
                && repo
                    .sweep(std::slice::from_ref(file), look)
                    .is_ok_and(|changes| !changes.is_empty())
        };
        let lost = INSTALLERS.iter().find_map(|host| {
            let files = host.settings_files(Scope::All, &places).into_iter().map(|file| file.path);
            let hooked: Vec<PathBuf> = files
                .filter(|it| read_settings(it).is_some_and(|text| holds_our_hook(&text)))
                .collect();
            hooked.last().filter(|_| hooked.iter().all(is_taken)).cloned()
        });
        if let Some(file) = lost {
            let name = self.short(&file);
            let instead = format!("Leave it out by adding `-- . ':!{name}'`.");
            self.object_with(
                &rules::GUARD_OFF,
                format!("takes {name} away, and Jackstay's hook with it"),
                instead,
            );
        }
    }
}

pub fn read_settings(path: &Path) -> Option<String> {
    path.is_file().then(|| std::fs::read_to_string(path).ok()).flatten()
}
