//! git commands that delete or move refs, or destroy the means of getting commits back.

use jackstay_model::{GitChange, Hazard};

use super::Git;
use crate::marks;

const BRANCH_VALUED: &str = "-u --set-upstream-to --contains --no-contains --merged --no-merged \
    --points-at --format --sort";

impl Git<'_, '_> {
    pub(super) fn current_branch(&mut self) -> Option<String> {
        self.machine.memory.git.branch.clone().or_else(|| self.repo()?.current_branch())
    }

    pub(super) fn branch(&mut self, verb: &str) {
        let args = self.args(BRANCH_VALUED, "--delete --force --move --copy --show-current");
        if args.has("--show-current")
            || verb == "symbolic-ref" && args.has("--short") && args.operands == ["HEAD"]
        {
            return self.print_branch();
        }
        self.machine.print_unknown();
        let is_forced = args.has("-f --force -D -M -C");
        if verb != "branch"
            || args.has("-r --remotes -l --list -a --all -u --set-upstream-to --contains")
        {
            return;
        }
        match args.operands[..] {
            ref names if args.has("-d -D --delete") => {
                for name in names.iter().filter(|_| is_forced) {
                    self.drop_ref(format!("refs/heads/{name}"), None);
                }
            }
            [new] if args.has("-m -M --move -c -C --copy") => {
                self.point_branch(new, "HEAD", is_forced)
            }
            [old, new] if args.has("-m -M --move -c -C --copy") => {
                self.point_branch(new, old, is_forced)
            }
            [name] => self.point_branch(name, "HEAD", is_forced),
            [name, start] => self.point_branch(name, start, is_forced),
            _ => {}
        }
    }

    /// Makes a branch, in place of any of that name if `is_forced`.
    pub(super) fn point_branch(&mut self, name: &str, start: &str, is_forced: bool) {
        let name = format!("refs/heads/{name}");
        if is_forced && marks::is_known(&name) {
            self.drop_ref(name, Some(start));
        } else {
            self.add_ref(name, start);
        }
    }

    /// What is merged stays reachable from the present branch.
    pub(super) fn merge(&mut self) {
        self.give_up("merge");
        let args = self.args("-m -s -X -F", "--no-commit");
        for branch in args.operands.iter().filter(|_| !args.has("--no-commit")) {
            self.keep_if_it_succeeds(branch);
        }
    }

    /// A merge or a push keeps `revision` alive under no ref that we can name.
    pub(super) fn keep_if_it_succeeds(&mut self, revision: &str) {
        self.add_ref("HEAD".to_owned(), revision);
        self.rely_on_success(false);
    }

    /// A forced refspec moves a local branch.
    pub(super) fn fetch(&mut self) {
        let args = self.args("--depth -j --filter", "--force");
        for (from, to) in args.operands_from(1).iter().filter_map(|refspec| refspec.split_once(':'))
        {
            let start =
                if args.operand(0) == "." { from.trim_start_matches('+') } else { "FETCH_HEAD" };
            let is_forced = from.starts_with('+') || args.has("-f --force");
            if is_forced && !to.contains('*') && !to.starts_with("refs/remotes/") {
                self.point_branch(to.trim_start_matches("refs/heads/"), start, true);
            }
        }
    }

    fn add_ref(&mut self, name: String, start: &str) {
        if !self.machine.in_doubt && marks::is_known(start) {
            self.emit(GitChange::AddRef {
                name: marks::shown(&name).into_owned(),
                start: start.to_owned(),
            });
        }
    }

    fn drop_ref(&mut self, name: String, replacement: Option<&str>) {
        for name in name.lines().filter(|name| !name.ends_with(marks::NOTHING)) {
            let replacement = replacement.map(|start| marks::shown(start).into_owned());
            self.emit(GitChange::DropRef { name: marks::shown(name).into_owned(), replacement });
        }
    }

    pub(super) fn change_ref(&mut self, verb: &str) {
        let args = self
            .args("-m -F -u --message --contains --points-at --sort --format", "--delete --force");
        let start = args.operands.get(1).copied();
        match (verb, args.has("-d --delete")) {
            ("tag", true) => args
                .operands
                .iter()
                .for_each(|name| self.drop_ref(format!("refs/tags/{name}"), None)),
            ("tag", false) if !args.operands.is_empty() && !args.has("-l --list") => {
                self.add_ref(format!("refs/tags/{}", args.operand(0)), start.unwrap_or("HEAD"));
            }
            ("update-ref", _) if args.has("--stdin") => {
                self.drop_ref(format!("refs/{}", marks::UNKNOWN), None)
            }
            ("update-ref", true) if matches!(args.operand(0), "refs/stash" | "stash") => {
                self.emit(GitChange::DropStash { entry: None });
            }
            ("update-ref", deletes) => {
                let current = self.current_branch().map(|name| format!("refs/heads/{name}"));
                let name = current
                    .filter(|_| args.operand(0) == "HEAD")
                    .unwrap_or(args.operand(0).to_owned());
                self.drop_ref(name, start.filter(|_| !deletes));
            }
            _ => {}
        }
    }

    pub(super) fn rewrite(&mut self, verb: &str) {
        let args = self.args("", "--prune --dry-run --analyze");
        let prunes_now = args.value("--prune").is_some_and(|it| it == "now" || it == "all")
            || self
                .machine
                .memory
                .git
                .settings
                .keys()
                .any(|key| key.starts_with("gc.") && key.contains("expire"));
        let what = match (verb, args.operand(0)) {
            _ if args.has("-n --dry-run --analyze") => return,
            ("filter-branch" | "filter-repo", _) => "rewrites history",
            ("lfs", "migrate") if matches!(args.operand(1), "import" | "export") => {
                "rewrites history"
            }
            ("reflog", "expire" | "delete" | "drop") => {
                "erases the log that brings lost commits back"
            }
            ("gc", _) if prunes_now => "deletes every unreachable commit",
            ("prune", _) => "deletes every unreachable commit",
            _ => return,
        };
        let (site, dir) =
            (self.machine.site, self.machine.locate(".", crate::machine::Follow::Links));
        if !dir.is_some_and(|dir| site.zone(&dir) == jackstay_worktree::Zone::Temp) {
            self.machine.hazard(Hazard::HistoryRewrite, format!("{what} with `git {verb}`"));
        }
    }
}
