//! Whatever the calls do, every point can be gone back to, and git's data is left alone.

use crate::agent::tree;
use crate::user::User;

const PATHS: [&str; 9] =
    ["a", "b.txt", "d", "d/a", "d/e", "d/e/f", "'x y'", "$'bad\\xff'", "d/$'line\\nbreak'"];

fn start(seed: u64) -> (User, fastrand::Rng) {
    let user = User::unguarded();
    user.shell("mkdir -p d/e; echo 1 | tee a b.txt d/a d/e/f; git add -A; git commit -qm files");
    (user, fastrand::Rng::with_seed(seed))
}

fn command(random: &mut fastrand::Rng) -> String {
    let [one, other] = [(); 2].map(|()| PATHS[random.usize(..PATHS.len())]);
    let number = random.u32(..);
    match random.u8(..18) {
        0..=2 => format!("mkdir -p \"$(dirname {one})\"; echo {number} > {one}"),
        3 => format!("printf '\\0\\xfe{number}\\r\\n' >> {one}"),
        4 => format!("rm -rf {one}"),
        5 | 6 => format!("mv {one} {other}"),
        7 => format!("cp -a {one} {other}"),
        8 => format!("chmod {} {one}", ["700", "755", "751"][random.usize(..3)]),
        9 => format!("rm -rf {one}; ln -s missing{number} {one}"),
        10 => format!("rm -f {one}; mkdir -p {one}"),
        11 | 12 => "git add -A; git commit -qm more".to_owned(),
        13 => "git stash -u".to_owned(),
        14 => "git stash pop".to_owned(),
        15 => "git reset --hard; git clean -fd".to_owned(),
        16 => format!("git checkout -b b{number} HEAD~1"),
        _ => format!("git rm -rf {one}"),
    }
}

#[test]
fn a_rewind_to_any_point_gives_that_tree() {
    for seed in 0..4 {
        let (user, mut random) = start(seed);
        let mut points = Vec::new();
        let mut script = String::new();
        for _ in 0..30 {
            let command = command(&mut random);
            script += &format!("{command}\n");
            match random.u8(..6) {
                0 => drop(user.shell(&command)),
                1 => drop(user.call_as("one", "some-tool", &command)),
                _ => user.call(&command),
            }
            user.call_as("one", "some-tool", "true");
            points.push((user.last_checkpoint(), tree(&user.repo)));
        }
        let git_data = tree(&user.repo.join(".git"));
        random.shuffle(&mut points);
        for (checkpoint, expected) in &points {
            user.rewind(checkpoint);
            assert_eq!(tree(&user.repo), *expected, "seed {seed}:\n{script}");
        }
        assert!(tree(&user.repo.join(".git")) == git_data, "seed {seed}");
    }
}

#[test]
fn undo_again_and_again_walks_back_through_every_tree() {
    for seed in 10..13 {
        let (user, mut random) = start(seed);
        let mut trees = vec![tree(&user.repo)];
        for _ in 0..40 {
            user.call(&command(&mut random));
            trees.push(tree(&user.repo));
        }
        trees.dedup();
        assert!(trees.len() > 5);
        for expected in trees.iter().rev().skip(1) {
            user.succeed(&["undo", "--yes"]);
            assert_eq!(tree(&user.repo), *expected, "seed {seed}");
        }
        assert!(user.run(&["undo", "--yes"]).contains("no step that changed files is left"));
    }
}
