//! git can take a host's settings or the policy out of the tree too, and either counts at once.

use std::path::{Path, PathBuf};

use jackstay_hosts::{INSTALLERS, Installer, Places, holds_our_hook};
use jackstay_model::{Target, WorkKinds};
use jackstay_worktree::{Repo, Site, Zone};

use crate::catalogue as rules;
use crate::judge::Judge;
use crate::loss::look_for;
use crate::protected::is_guard_file;

impl Judge<'_> {
    /// Objects if stashing or discarding these `kinds` of work would leave no hook in force, or
    /// change the policy.
    pub fn keep_hooks(&mut self, repo: &Repo, paths: &[PathBuf], kinds: WorkKinds) {
        let look = look_for([kinds]);
        let is_taken = |file: &PathBuf| {
            paths.iter().any(|path| file.starts_with(path))
                && repo
                    .sweep(std::slice::from_ref(file), look)
                    .is_ok_and(|changes| !changes.is_empty())
        };
        let lost = INSTALLERS.iter().find_map(|host| {
            let hooked: Vec<PathBuf> =
                hook_files(*host, self.site).filter(|it| holds_hook(it)).collect();
            hooked.last().filter(|_| hooked.iter().all(is_taken)).cloned()
        });
        if let Some(file) = lost {
            self.object_to_taking(&file, "hook");
        }
        for file in self.policy.files.iter().filter(|it| it.says_anything() && is_taken(&it.path)) {
            self.object_to_taking(&file.path, "policy");
        }
    }

    /// git puts another commit's version in the place of each of these files.
    pub fn check_restored(&mut self, files: &[PathBuf]) {
        for file in files {
            if is_guard_file(self.site, file, false) && self.zone(file) == Zone::Project {
                self.object_to_taking(file, "policy");
            }
            self.check_reverted(&Target::at(file));
        }
    }

    fn object_to_taking(&mut self, file: &Path, what: &str) {
        let name = self.short(file);
        self.object_with(
            &rules::GUARD_OFF,
            format!("takes {name} away"),
            format!("takes {name} away, and Jackstay's {what} with it"),
            format!("Leave it out by adding `-- . ':!{name}'`."),
        );
    }
}

/// Whether `folder` has a file with our hook in it, at any depth.
pub fn encloses_hook(site: &Site, folder: &Path) -> bool {
    let mut files = INSTALLERS.iter().flat_map(|host| hook_files(*host, site));
    folder.is_dir() && files.any(|file| file.starts_with(folder) && holds_hook(&file))
}

pub fn holds_hook(path: &Path) -> bool {
    read_settings(path).is_some_and(|text| holds_our_hook(&text))
}

fn hook_files(host: &dyn Installer, site: &Site) -> impl Iterator<Item = PathBuf> + use<> {
    with_places(site, |places| host.hook_files(places)).into_iter().map(|file| file.path)
}

/// Calls `work` with the folders below which hosts keep their files.
pub fn with_places<T>(site: &Site, work: impl FnOnce(&Places) -> T) -> T {
    work(&Places {
        home: site.home(),
        project: site.project(),
        main_checkout: site.main_checkout(),
        env: &|name| site.env().get(name).map(str::to_owned),
    })
}

pub fn read_settings(path: &Path) -> Option<String> {
    path.is_file().then(|| std::fs::read_to_string(path).ok()).flatten()
}
