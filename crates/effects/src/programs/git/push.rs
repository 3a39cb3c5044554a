//! `git push`.

use jackstay_model::{GitChange, Hazard};

use super::Git;
use crate::marks;

const LONG_OPTIONS: &str =
    "--force-with-lease --force --force-if-includes --delete --mirror --prune --dry-run --all";

impl Git<'_, '_> {
    pub(super) fn push(&mut self) {
        let args = self.args("-o --push-option --repo --receive-pack --exec", LONG_OPTIONS);
        if args.has("-n --dry-run") {
            return;
        }
        let remote = args.operands.first().copied().unwrap_or("origin");
        let configured =
            self.setting(&format!("remote.{remote}.push")).filter(|_| args.operands.len() < 2);
        let refspecs = [args.operands_from(1), &Vec::from_iter(configured.as_deref())].concat();
        let has_lease = args.has("--force-with-lease");
        let is_mirror =
            self.setting(&format!("remote.{remote}.mirror")).is_some_and(|it| it == "true");
        let what = if args.has("--mirror --prune") || is_mirror {
            "makes a git remote match this repository, deleting what is only there"
        } else if args.has("-d --delete")
            || refspecs.iter().any(|it| it.len() > 1 && it.starts_with(':'))
        {
            "deletes a branch or tag on a git remote"
        } else if args.has("-f --force")
            || refspecs.iter().any(|it| it.starts_with('+'))
            || has_lease && args.has("--all --tags")
        {
            let branch =
                self.current_branch().filter(|_| refspecs.iter().all(|it| it.ends_with("HEAD")));
            let what = format!(
                "overwrites history on a git remote, from {}",
                branch.unwrap_or(refspecs.join(" "))
            );
            return self.machine.hazard(Hazard::RemoteGit, what);
        } else if args.operands.len() == 1 && remote.chars().all(marks::is_mark) {
            "pushes with options that are only known at run time"
        } else {
            return self.push_with_lease(
                remote,
                if refspecs.is_empty() { &["HEAD"] } else { &refspecs },
                has_lease,
            );
        };
        self.machine.hazard(Hazard::RemoteGit, what);
    }

    fn push_with_lease(&mut self, remote: &str, refspecs: &[&str], has_lease: bool) {
        self.machine.changes_remote(format!("pushes to {remote}"));
        for source in
            refspecs.iter().filter_map(|it| it.split(':').next()).filter(|it| *it != "HEAD")
        {
            self.keep_if_it_succeeds(source);
        }
        for refspec in refspecs.iter().filter(|_| has_lease) {
            let branch = match refspec.rsplit(':').next().unwrap_or(refspec) {
                "HEAD" | "@" => self.current_branch().unwrap_or(marks::UNKNOWN.into()),
                name => name.trim_start_matches("refs/heads/").to_owned(),
            };
            let [remote, branch] = [remote, &branch].map(|text| marks::shown(text).into_owned());
            self.emit(GitChange::PushWithLease { remote, branch });
        }
    }
}
