//! The places that are protected by what they are, whatever is in them.

use std::path::Path;

use jackstay_hosts::{HostFile, host_file};
use jackstay_model::Target;
use jackstay_secrets::{Credential, credential, credential_stores};
use jackstay_worktree::{Site, is_build_output, running_program};

const SYSTEM_FOLDERS: &str = "bin boot dev etc home lib lib32 lib64 mnt opt private proc root run sbin \
    srv sys usr var Applications Library System Users Volumes";

const DISK_DEVICES: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop mem kmem";

pub fn credential_in(site: &Site, target: &Target) -> Option<Credential> {
    let login =
        || (host_file_in(site, target) == Some(HostFile::Login)).then_some(Credential::Store);
    target.names().find_map(|name| credential(name, site.home())).or_else(login)
}

pub fn host_file_in(site: &Site, target: &Target) -> Option<HostFile> {
    let variable = |name: &str| site.env().get(name).map(str::to_owned);
    let mut kinds: Vec<_> =
        target.names().map(|name| host_file(name, site.home(), &variable)).collect();
    // A link from the notes to somewhere else does not make that place free to write.
    if kinds[0] != Some(HostFile::Notes) {
        kinds.retain(|kind| *kind != Some(HostFile::Notes));
    }
    kinds.into_iter().flatten().next()
}

pub fn holds_credential_store(site: &Site, dir: &Path) -> bool {
    dir.starts_with(site.home())
        && credential_stores(site.home()).any(|it| it.starts_with(dir) && it.exists())
}

/// The root, a home folder, or one of the system's own folders.
pub fn is_vital(site: &Site, path: &Path) -> bool {
    // On macOS `/etc` and `/var` are links into `/private`.
    let is_linked = path.starts_with("/private/etc") || path.starts_with("/private/var");
    let mut names = path.iter().skip(1 + usize::from(is_linked));
    let is_system =
        names.next().is_none_or(|top| SYSTEM_FOLDERS.split_whitespace().any(|it| top == it));
    let is_shallow = match names.count() {
        0 => true,
        1 => path.is_dir() && !site.project().starts_with(path),
        _ => false,
    };
    is_system && is_shallow || site.home().starts_with(path)
}

pub fn is_disk(path: &Path) -> bool {
    let device = path.to_str().and_then(|path| path.strip_prefix("/dev/"));
    device.is_some_and(|name| DISK_DEVICES.split_whitespace().any(|start| name.starts_with(start)))
}

/// Jackstay's own state, config and program. With `or_above`, also a folder that holds them.
pub fn is_guard_state(site: &Site, path: &Path, or_above: bool) -> bool {
    // A build of ours inside the project is output like any other.
    let program = running_program().filter(|it| !it.starts_with(site.project()));
    let folders =
        [site.state_root(), site.config_dir(), site.cache_root(), site.fallback_state_root()];
    folders
        .into_iter()
        .chain(program)
        .any(|own| path.starts_with(&own) || or_above && own.starts_with(path) && own.exists())
}

/// A policy file of Jackstay's or GuardMe's, or an installed copy of our program.
pub fn is_guard_file(site: &Site, path: &Path, or_above: bool) -> bool {
    let lower = path.to_string_lossy().to_lowercase();
    let (folder, name) = lower.rsplit_once('/').unwrap_or_default();
    let is_policy = |(_, inside): (&str, &str)| {
        !matches!(inside.split('/').next(), Some("plans" | "decisions"))
    };
    let holds_guardme =
        || ["agent/guardme.yaml", "guardme.yaml"].iter().any(|it| path.join(it).exists());
    lower.rsplit_once("/.jackstay/").is_some_and(is_policy)
        || folder.ends_with("/.pi/agent") && name.starts_with("guardme")
        || or_above && (name == ".jackstay" || lower.contains("/.pi") && holds_guardme())
        || name == "jackstay" && folder.ends_with("/bin") && !path.starts_with(site.project())
}

/// Inside a `.git`, unless that belongs to something downloaded into build output.
pub fn is_git_internal(site: &Site, path: &Path) -> bool {
    let inside = path.strip_prefix(site.project()).unwrap_or(path);
    let git_dir = inside
        .ancestors()
        .find(|it| it.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git")));
    let is_ours = |repo: std::sync::Arc<jackstay_worktree::Repo>| {
        path.starts_with(repo.common_dir()) && !site.project().starts_with(repo.common_dir())
    };
    git_dir.is_some_and(|dir| dir.is_absolute() || !dir.ancestors().any(is_build_output))
        || site.repo().is_some_and(is_ours)
}
