//! git: its global options and aliases, then each subcommand that can lose or leak something.
//!
//! What a command would throw away is described here; whether anything is really there to lose
//! is for the rules to find out.

mod index;
mod output;
mod push;
mod refs;
mod saving;
mod tree;
mod unfinished;
mod unreadable;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jackstay_model::{EffectKind, GitChange, Hazard, WorkKinds, WriteMode};
use jackstay_worktree::{Look, Repo};

use super::args::listed;
use super::{Args, Invocation};
use crate::machine::{Follow, Machine, base_name};
use crate::marks;
use crate::shell::{Status, quote_all};
pub use tree::revert_fresh_diff;

const GLOBAL_VALUED: &str = "-C -c --git-dir --work-tree --namespace --config-env";

/// Settings whose value git hands to a shell.
const COMMAND_SETTINGS: &str = "core.pager core.editor core.sshcommand core.fsmonitor \
    sequence.editor diff.external";

/// Subcommands that need nothing from us. No alias can replace one, so the config is not read.
const HARMLESS: &str = "pull remote describe shortlog \
    merge-base rev-list ls-tree ls-remote check-ignore for-each-ref show-ref name-rev fsck notes \
    count-objects help version range-diff diff-tree format-patch";

/// What earlier git commands in the same call have done.
#[derive(Default)]
pub struct Memory {
    settings: HashMap<String, String>,
    branch: Option<String>,
    /// What `git add` has staged.
    added: Vec<(Vec<PathBuf>, WorkKinds)>,
    /// What `git mv` has moved, and to where.
    moved: Vec<(PathBuf, PathBuf)>,
    /// A command has run on whose success later verdicts rely; true if it is a commit that a hook may refuse.
    relied_on: Option<bool>,
    /// The files that git does not track which `git stash` has taken.
    stashed: Option<Look>,
    /// The paths of the last `git diff` of the working tree.
    diffed: Option<Vec<String>>,
}

/// One git command, with its global options applied.
struct Git<'g, 'm> {
    machine: &'g mut Machine<'m>,
    arguments: &'g [String],
}

pub fn git(machine: &mut Machine, call: &Invocation) {
    let args = Args::leading(call.arguments, GLOBAL_VALUED);
    let Some((verb, arguments)) = args.rest.split_first() else { return machine.print_unknown() };
    if arguments.first().is_some_and(|first| first == "--help" || first == "-h") {
        return machine.print_unknown();
    }
    machine.in_process(|machine| {
        args.values("-C").iter().for_each(|dir| machine.change_dir(dir));
        let given =
            |option, variable| args.value(option).map(str::to_owned).or(machine.variable(variable));
        let git_dir = given("--git-dir", "GIT_DIR")
            .and_then(|dir| Some(dir.strip_suffix("/.git")?.to_owned()));
        if let Some(tree) = given("--work-tree", "GIT_WORK_TREE").or(git_dir) {
            machine.change_dir(&tree);
        }
        if machine.focus.is_unreadable.is_some()
            && machine.locate(".", Follow::Links).is_some_and(|dir| machine.is_unreadable(&dir))
        {
            machine.list(".");
        }
        for (key, value) in args.values("-c").iter().filter_map(|setting| setting.split_once('=')) {
            if listed(COMMAND_SETTINGS, &key.to_lowercase()) {
                machine.run_shell(value);
            }
            machine.memory.git.settings.insert(key.to_lowercase(), value.to_owned());
        }
        // So that a rule about `git push` need not know the options that may come before it.
        if !args.options.is_empty() {
            machine.note_run("git", args.rest);
        }
        Git { machine, arguments }.run(verb);
    });
    if listed("diff grep rev-parse show-ref ls-files merge-base check-ignore", verb) {
        machine.state.status = Status::Undecided;
    }
}

impl Machine<'_> {
    /// Called where the shell goes on whether or not the commands so far have succeeded.
    pub fn settle_git(&mut self, exits_on_failure: bool) {
        if let Some(unsaves) = self.memory.git.relied_on.take().filter(|_| !exits_on_failure) {
            Git { machine: self, arguments: &[] }.emit(GitChange::Unsettled { unsaves });
        }
    }
}

impl<'g> Git<'g, '_> {
    fn run(&mut self, verb: &str) {
        match verb {
            "rev-parse" => return self.rev_parse(),
            "ls-files" => return self.ls_files(),
            "status" => return self.status(),
            "diff" | "show" | "log" | "blame" | "cat-file" | "annotate" => return self.show(verb),
            "grep" => return self.grep(),
            "archive" => return self.archive(),
            "branch" | "symbolic-ref" => return self.branch(verb),
            "reset" | "read-tree" | "checkout-index" => self.reset(verb),
            "checkout" | "switch" => self.checkout(verb),
            "restore" => self.restore(),
            "clean" => self.clean(),
            "rm" => self.remove(),
            "mv" => self.rename(),
            "add" | "stage" => self.add(),
            "commit" => self.commit(),
            "stash" => self.stash(),
            "apply" | "am" => self.apply(),
            "worktree" => self.worktree(),
            "submodule" | "bisect" => self.run_nested(verb),
            "rebase" => {
                self.give_up(verb);
                self.run_nested(verb);
            }
            "cherry-pick" | "revert" => self.give_up(verb),
            "tag" | "update-ref" => self.change_ref(verb),
            "push" | "send-pack" => self.push(),
            "reflog" | "gc" | "prune" | "filter-branch" | "filter-repo" | "lfs" => {
                self.rewrite(verb)
            }
            "merge" => self.merge(),
            "fetch" => self.fetch(),
            "config" => self.config(),
            "clone" | "init" => self.create(verb),
            _ if listed(HARMLESS, verb) => {}
            _ if !marks::is_known(verb) => {
                self.machine.unknown(jackstay_model::Unknown::Program, "which git command runs")
            }
            _ => return self.alias(verb),
        }
        self.machine.blind |= !listed("add commit fetch push config", verb);
        self.machine.print_unknown();
    }

    fn rely_on_success(&mut self, saves: bool) {
        *self.machine.memory.git.relied_on.get_or_insert(false) |= saves;
    }

    fn args(&self, valued: &str, long_options: &str) -> Args<'g> {
        Args::parse(self.arguments, valued).completing(long_options)
    }

    fn repo(&mut self) -> Option<Arc<Repo>> {
        let dir = self.machine.locate(".", Follow::Links)?;
        // A repository that this call makes is not on disk yet; one above it would be the wrong one.
        let is_new = dir.ancestors().any(|above| self.machine.disk.is_changed(&above.join(".git")));
        self.machine.site.repo_at(&dir).filter(|_| !is_new)
    }

    fn setting(&mut self, key: &str) -> Option<String> {
        let remembered = self.machine.memory.git.settings.get(&key.to_lowercase()).cloned();
        remembered.or_else(|| {
            self.repo().map_or_else(|| self.machine.site.git_config(key), |it| it.config(key))
        })
    }

    fn emit(&mut self, change: GitChange) {
        if let Some(spot) = self.machine.spot(Path::new("."), Follow::Links) {
            self.machine.emit(EffectKind::Git { dir: spot.target, change });
        }
    }

    fn alias(&mut self, name: &str) {
        let Some(alias) = self.setting(&format!("alias.{name}")) else {
            return self.machine.run_named(&format!("git-{name}"), self.arguments);
        };
        let arguments = self.arguments;
        let root = self.repo().map(|repo| marks::of_path(repo.root()));
        self.machine.unless_running(format!("git {name}"), |machine| {
            match alias.strip_prefix('!') {
                Some(script) => machine.in_dir(root.as_deref(), |machine| {
                    let script = if arguments.is_empty() {
                        script.to_owned()
                    } else {
                        format!("{script} \"$@\"")
                    };
                    machine.run_shell_with(&script, name, arguments);
                }),
                None => machine.run_shell(&format!("git {alias} {}", quote_all(arguments))),
            }
        });
    }

    fn config(&mut self) {
        let args = self.args("-f --file --type --default", "");
        let verb = args.operand(0);
        let operands = args.operands_from(usize::from(listed("set unset get list", verb)));
        let reads = args.has("--get --get-all --get-regexp -l --list") || listed("get list", verb);
        let removes = args.has("--unset --unset-all --remove-section") || verb == "unset";
        if reads || operands.len() < 2 && !removes {
            return args.values("-f --file").iter().for_each(|path| drop(self.machine.read(path)));
        }
        if let [key, value, ..] = operands {
            self.machine.memory.git.settings.insert(key.to_lowercase(), (*value).to_owned());
        }
        let global = format!("{}/.gitconfig", self.machine.expansion_of("HOME"));
        let file = args
            .value("-f --file")
            .or(args.has("--global").then_some(&global))
            .or(args.has("--system").then_some("/etc/gitconfig"));
        file.into_iter().for_each(|path| self.machine.touch(path, WriteMode::Edit));
    }

    fn create(&mut self, verb: &str) {
        let valued = "-b -o -c -j --branch --origin --depth --config --filter --template \
            --initial-branch --reference";
        let args = self.args(valued, "");
        let named = base_name(args.operand(0))
            .rsplit(':')
            .next()
            .unwrap_or_default()
            .trim_end_matches(".git");
        let dir = args.operands.get(usize::from(verb == "clone")).copied();
        let dir = dir.unwrap_or(if verb == "clone" { named } else { "." });
        if verb == "clone" {
            self.machine.make_tree(dir)
        } else {
            self.machine.make_dir(dir)
        }
        let git_dir = self.machine.locate(format!("{dir}/.git"), Follow::Links);
        if let Some(git_dir) = git_dir.filter(|it| !it.exists()) {
            self.machine.disk.put(&git_dir, crate::machine::Node::Dir);
        }
    }

    /// Subcommands that run a command of the caller's.
    fn run_nested(&mut self, verb: &str) {
        let args = self.args("-x --exec --onto -s -X", "--force");
        args.values("-x --exec").iter().for_each(|script| self.machine.run_shell(script));
        let after = |word: &str| {
            let start = self.arguments.iter().position(|it| it == word).map_or(0, |it| it + 1);
            Args::leading(&self.arguments[start..], "").rest
        };
        match (verb, args.operand(0)) {
            ("rebase", _) if args.has("--root") => {
                self.machine.hazard(
                    Hazard::HistoryRewrite,
                    "rewrites every commit with `git rebase --root`",
                );
            }
            ("bisect", "run") => self.machine.run_program(after("run")),
            ("submodule", "foreach") => {
                let script = after("foreach").join(" ");
                for dir in self.submodules() {
                    self.machine.in_dir(Some(&dir), |machine| machine.run_shell(&script));
                }
            }
            ("submodule", action @ ("deinit" | "update")) if args.has("-f --force") => {
                let kinds = WorkKinds { untracked: action == "deinit", ..tree::TRACKED };
                for dir in self.submodules() {
                    self.machine.in_dir(Some(&dir), |machine| {
                        Git { machine, arguments: &[] }.discard(&[], kinds)
                    });
                }
            }
            _ => {}
        }
    }

    /// With none on record the command is judged as if it ran here.
    fn submodules(&mut self) -> Vec<String> {
        let root = self.repo().map(|repo| marks::of_path(repo.root())).unwrap_or(".".to_owned());
        let modules = self.machine.peek(format!("{root}/.gitmodules")).unwrap_or_default();
        let paths = modules
            .lines()
            .filter_map(|line| line.split_once('='))
            .filter(|it| it.0.trim() == "path");
        let dirs: Vec<String> = paths.map(|(_, path)| format!("{root}/{}", path.trim())).collect();
        if dirs.is_empty() { vec![root] } else { dirs }
    }
}
