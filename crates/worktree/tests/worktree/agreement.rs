//! After random edits and git commands, the sweep says what `git status` says.

use fastrand::Rng;
use jackstay_worktree::Look;

use crate::sandbox::Sandbox;

/// Names that sort on both sides of a slash, and each of which may be a file or a folder.
const NAMES: [&str; 5] = ["a", "a.b", "a-", "a0", "o"];
const PATTERNS: [&str; 8] = ["o", "o/", "*.b", "!a.b", "/a0", "a/*", "!o", "**/a-/a"];

fn random_path(rng: &mut Rng) -> String {
    let names: Vec<_> = (0..rng.usize(1..4)).map(|_| rng.choice(NAMES).unwrap()).collect();
    names.join("/")
}

fn random_step(rng: &mut Rng) -> String {
    let path = random_path(rng);
    let patterns = [(); 2].map(|()| rng.choice(PATTERNS).unwrap()).join("\\n");
    let step = match rng.u8(..16) {
        0..5 => format!("put {path} {}", rng.u8(8..12)),
        5 => format!("rm -rf {path}"),
        6 => format!("rm -rf {path}; ln -s nowhere {path}"),
        7 => format!("test -f {path} && chmod +x {path}"),
        8 => format!("mv {path} {}", random_path(rng)),
        9 => format!("put $(dirname {path})/.gitignore '{patterns}'"),
        10 => format!("git add -f {path}"),
        11 => format!("git rm -rq --cached {path}"),
        12 => "git add -A; git write-tree".to_owned(),
        13 => "git reset -q --soft HEAD~".to_owned(),
        _ => "save".to_owned(),
    };
    format!("({step}) || true\n")
}

#[test]
fn the_sweep_agrees_with_git() {
    let mut compared = 0;
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let sandbox = Sandbox::new("");
        let mut history = String::new();
        for _ in 0..10 {
            let steps: String = (0..6).map(|_| random_step(&mut rng)).collect();
            sandbox.run(&steps);
            history += &steps;
            let status = sandbox.status();
            assert_eq!(sandbox.sweep(&[""], Look::ALL), status, "seed {seed}:\n{history}");
            compared += status.len();

            let part = random_path(&mut rng);
            let within = status.iter().filter(|line| {
                let (state, path) = line.split_once(' ').unwrap();
                state != "Ignored" && std::path::Path::new(path).starts_with(&part)
            });
            let swept = sandbox.sweep(&[&part], Look { ignored: false, ..Look::ALL });
            assert_eq!(swept, Vec::from_iter(within.cloned()), "seed {seed}, {part}:\n{history}");
        }
    }
    assert!(compared > 200, "only {compared} changes were compared");
}
