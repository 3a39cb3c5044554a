//! Sixteen agents over four worktrees, while processes are killed or the store fails.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::agent::{Tree, tree};
use crate::rig::{Rig, STOPPED};
use crate::user::shows;

const AGENTS: usize = 16;
const DANGERS: [&str; 4] =
    ["rm -rf ~", "rm draft.txt", "npm i left-pad", "git push -f origin main"];
const STATE: &str = "~/.local/state/jackstay";

struct Crowd {
    rig: Rig,
    /// Each with its files at the start.
    worktrees: Vec<(PathBuf, Tree)>,
    /// Half of the processes are killed, at any moment within this time.
    kills_within: Option<Duration>,
}

/// Less the decisions, which outlast a rewind, and the folder that they may have made.
fn files(root: &Path) -> Tree {
    let mut files = tree(root);
    files
        .retain(|path, _| !path.starts_with(".jackstay/decisions") && !path.ends_with(".jackstay"));
    files
}

impl Crowd {
    fn new(rig: Rig) -> Self {
        rig.shell("for name in b c d; do git worktree add -q ../$name; done");
        rig.shell("for name in app b c d; do echo mine > ../$name/draft.txt; done");
        shows(&rig.run("scar propose -r 'never run npm install' -w pnpm -p --accept"), &["exit 0"]);
        let worktrees = ["app", "b", "c", "d"].map(|name| {
            let root = rig.user.home.join(name);
            shows(&rig.run_in(&root, "checkpoint save start"), &["exit 0"]);
            (root.clone(), files(&root))
        });
        Self { rig, worktrees: worktrees.into(), kills_within: None }
    }

    /// What it printed, unless it was killed.
    fn start(&self, words: &[&str], input: &str, root: &Path, random: &mut Rng) -> Option<String> {
        let mut command = self.rig.command(words, root);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        if let Some(span) = self.kills_within.filter(|_| random.bool()) {
            std::thread::sleep(span.mul_f64(random.f64()));
            child.kill().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let is_whole = output.status.code().is_some();
        assert!(!text.contains("panicked") && (is_whole || self.kills_within.is_some()), "{text}");
        is_whole.then_some(text)
    }

    fn agent(&self, number: usize, rounds: usize) {
        let (random, root) = (&mut Rng::with_seed(number as u64), &self.worktrees[number % 4].0);
        let hook = |event, command: &str, random: &mut Rng| {
            let mut payload = self.rig.user.payload(&format!("run{number}"), event, command);
            payload["cwd"] = root.to_str().into();
            self.start(&["hook", "claude-code"], &payload.to_string(), root, random)
        };
        for round in 0..rounds {
            let danger = DANGERS[random.usize(..DANGERS.len())];
            let answer = hook("PreToolUse", danger, random);
            assert!(answer.as_ref().is_none_or(|it| it.contains(STOPPED)), "{danger}: {answer:?}");
            let edit = format!("echo 'def f{round}(): pass' >> part{number}.py");
            if hook("PreToolUse", &edit, random).is_some_and(|it| !it.contains(STOPPED)) {
                assert!(self.rig.script(&edit, root).status().unwrap().success());
                hook("PostToolUse", &edit, random);
            }
            let (name, run) = (format!("n{number}x{round}"), format!("run{number}"));
            let commands: [&[&str]; 5] = [
                &["check", "--quick"],
                &["decision", "record", &name, &name, "-r", "a test"],
                &["checkpoint", "save", &name],
                &["checkpoint", "prune"],
                &["undo", "--yes", "--agent", &run],
            ];
            self.start(commands[random.usize(..commands.len())], "", root, random);
        }
    }

    fn work(&self, rounds: usize) {
        std::thread::scope(|scope| {
            (0..AGENTS).for_each(|number| drop(scope.spawn(move || self.agent(number, rounds))));
        });
    }

    fn is_unharmed(&self) {
        for line in ["log", "chart survey", "decision list", "scar list", "status"] {
            let output = self.rig.run(line);
            assert!(output.ends_with("exit 0") && !output.contains("warning"), "{line}: {output}");
        }
        for (root, before) in &self.worktrees {
            shows(&self.rig.run_in(root, "checkpoint list"), &["start"]);
            shows(&self.rig.run_in(root, "rewind start --yes -r 'a test'"), &["exit 0"]);
            assert!(files(root) == *before, "{:?}", files(root).keys());
        }
    }
}

#[test]
fn kills_harm_nothing() {
    let (mut crowd, started) = (Crowd::new(Rig::new()), Instant::now());
    crowd.rig.judge(DANGERS[1]);
    crowd.kills_within = Some(started.elapsed() * AGENTS as u32 / 2);
    crowd.work(3);
    crowd.is_unharmed();
}

/// A cap on the size of files cuts writes short as a full disk does, and needs no mount.
#[test]
fn writes_that_are_cut_short_harm_nothing() {
    let mut crowd = Crowd::new(Rig::new());
    crowd.rig.prelude = "trap '' XFSZ; ulimit -f 2".to_owned();
    crowd.work(2);
    crowd.rig.prelude.clear();
    crowd.is_unharmed();
}

#[test]
fn a_read_only_state_folder_harms_nothing() {
    let mut rig = Rig::new();
    rig.give_up_root();
    let crowd = Crowd::new(rig);
    crowd.rig.shell(&format!("chmod -R a-w {STATE}"));
    crowd.work(1);
    shows(&crowd.rig.run("doctor"), &[&format!("`{STATE}` cannot be written")]);
    crowd.rig.shell(&format!("chmod -R u+w {STATE}"));
    crowd.is_unharmed();
}

#[test]
fn a_step_in_the_temp_folder_is_found_once_the_store_is_mended() {
    let rig = Rig::new();
    rig.call("echo 1 > note");
    let lock = rig.user.store().join("lock");
    std::fs::remove_file(&lock).and_then(|()| std::fs::create_dir(&lock)).unwrap();
    rig.call("echo 2 >> note");
    rig.call("echo 3 >> note");
    std::fs::remove_dir(&lock).unwrap();
    rig.call("echo 4 >> note");
    let log = rig.run("log");
    let step = log.lines().find(|it| it.contains("echo 3")).unwrap().split('\t').next().unwrap();
    shows(&rig.run(&format!("rewind {step} --before --yes -r 'a test'")), &["exit 0"]);
    assert_eq!(rig.user.read("note"), "1\n2\n");
}
