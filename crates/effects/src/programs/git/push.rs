//! `git push`.

use std::collections::BTreeSet;

use jackstay_model::{GitChange, Hazard};

use super::Git;
use crate::marks;
use crate::programs::Args;

/// Options that add to the refs which a push changes.
const WIDENING: &str = "--all --branches --tags --mirror --prune";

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
        let argv = self.plain_push(&args, &refspecs);
        let start = self.machine.argv.len().saturating_sub(self.arguments.len());
        if let Some(course) = self.machine.course() {
            course.destination =
                argv[start..].iter().filter(|it| !it.starts_with('-')).cloned().collect();
        }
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
            "overwrites history on a git remote"
        } else if args.operands.len() == 1 && remote.chars().all(marks::is_mark) {
            "pushes with options that are only known at run time"
        } else {
            return self.push_with_lease(
                remote,
                if refspecs.is_empty() { &["HEAD"] } else { &refspecs },
                has_lease,
            );
        };
        self.machine.with(
            |machine| &mut machine.argv,
            argv,
            |it| it.hazard(Hazard::RemoteGit, what),
        );
    }

    /// One spelling for all the pushes that do the same to the same refs, to be approved as one.
    fn plain_push(&mut self, args: &Args, refspecs: &[&str]) -> Vec<String> {
        let branch = self.current_branch().unwrap_or("HEAD".to_owned());
        let keys = [
            format!("branch.{branch}.pushRemote"),
            "remote.pushDefault".to_owned(),
            format!("branch.{branch}.remote"),
        ];
        let given = args.operands.first().copied().or(args.value("--repo")).map(str::to_owned);
        let remote = given.or_else(|| keys.iter().find_map(|key| self.setting(key)));
        let all =
            |start: char| !refspecs.is_empty() && refspecs.iter().all(|it| it.starts_with(start));
        let (forces, deletes) =
            (args.has("-f --force") || all('+'), args.has("-d --delete") || all(':'));
        let name = |it: &str| {
            if it == "HEAD" || it == "@" {
                branch.clone()
            } else {
                it.trim_start_matches("refs/heads/").to_owned()
            }
        };
        let plain = |refspec: &&str| {
            let refspec = if forces { refspec.trim_start_matches('+') } else { refspec };
            match refspec.split_once(':') {
                Some((from, to)) if !deletes && name(from) != name(to) => {
                    format!("{}:{}", name(from), name(to))
                }
                Some((_, to)) => name(to),
                None => name(refspec),
            }
        };
        let mut refs: BTreeSet<String> = refspecs.iter().map(plain).collect();
        let mut options: Vec<&str> = WIDENING.split(' ').filter(|it| args.has(it)).collect();
        if refs.is_empty() && options.is_empty() {
            // Any other mode may push this branch under another name, or other branches too.
            let mode = self.setting("push.default").filter(|it| it != "simple" && it != "current");
            refs.insert(mode.map_or(branch.clone(), |mode| format!("{branch} ({mode})")));
        }
        options
            .extend(forces.then_some("--force").into_iter().chain(deletes.then_some("--delete")));
        let start = self.machine.argv.len().saturating_sub(self.arguments.len());
        let words = options
            .into_iter()
            .map(str::to_owned)
            .chain([remote.unwrap_or("origin".to_owned())])
            .chain(refs);
        self.machine
            .argv
            .iter()
            .take(start)
            .cloned()
            .chain(words.map(|it| marks::shown(&it).into_owned()))
            .collect()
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
