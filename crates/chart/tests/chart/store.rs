//! The cache: whatever happened to it or to the files before, an answer is that of a first look.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use jackstay_chart::{Binder, Chart, Store, StoreError};
use jackstay_worktree::{Environment, Site};
use tempfile::TempDir;

use crate::fixture;

const PROJECT: &str = r#"
--- shop/cart.py
from shop.tax import rate
def total(items): return sum(items) * rate()
--- shop/tax.py
def rate(): return 1.2
--- shop/__init__.py
--- Cargo.toml
[package]
name = "shop"
--- src/lib.rs
mod tax;
pub fn total() -> u32 { tax::rate() }
--- src/tax.rs
pub fn rate() -> u32 { 2 }
--- web/cart.ts
import { rate } from "./tax";
export const total = () => rate();
--- web/tax.ts
export function rate() { return 2; }
"#;

struct Project {
    top: TempDir,
    root: PathBuf,
}

/// All that a chart says, but for stale facts, which depend on what came before.
#[derive(Debug, PartialEq)]
struct Answer {
    snapshot: String,
    lines: Vec<String>,
}

impl Project {
    fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let top = TempDir::new().unwrap();
        let project = Self { root: top.path().canonicalize().unwrap().join("app"), top };
        files.into_iter().for_each(|(path, text)| project.write(path, text));
        project.git("init -q -b main");
        project.git("add -A");
        project.git("commit -qm Start");
        project
    }

    fn new() -> Self {
        Self::of(fixture::files(PROJECT))
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), bytes).unwrap();
    }

    fn git(&self, words: &str) {
        let mut git = Command::new("git");
        git.args("-c user.name=A -c user.email=a@example.com".split(' ')).args(words.split(' '));
        git.current_dir(&self.root).env("HOME", self.top.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        assert!(git.output().unwrap().status.success(), "git {words}");
    }

    fn site(&self, home: &str, folder: &Path) -> Site {
        let path = |name: &str| self.top.path().join(name).to_string_lossy().into_owned();
        let variables = [("HOME".into(), path(home)), ("TMPDIR".into(), path(""))];
        Site::locate(Environment::from_iter(variables), folder)
    }

    /// Also how many files were parsed for it.
    fn look_from(&self, home: &str, folder: &Path) -> (Answer, usize) {
        let site = self.site(home, folder);
        let ask = |store: &Store| Ok::<_, StoreError>((answer(&store.worktree()?), store.parsed()));
        Store::open(&site, &[]).ask(ask).unwrap()
    }

    fn look(&self) -> (Answer, usize) {
        self.look_from("home", &self.root)
    }

    fn chart(&self, exclusions: &[String]) -> Chart {
        Store::open(&self.site("home", &self.root), exclusions).worktree().unwrap()
    }

    fn cache_files(&self) -> Vec<PathBuf> {
        let mut found = vec![self.top.path().join("home/.cache")];
        while let Some(at) = found.iter().position(|path| path.is_dir()) {
            let folder = found.swap_remove(at);
            found.extend(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        }
        found.sort();
        found
    }
}

fn answer(chart: &Chart) -> Answer {
    let (mut binder, mut lines) = (Binder::new(chart), Vec::new());
    for file in chart.files() {
        lines.push(format!("{} {:?}", chart.path(file), chart.problem(file)));
    }
    for file in chart.files().filter(|_| chart.problems().next().is_none()) {
        let facts = chart.facts(file);
        lines.extend(facts.definitions.iter().map(|it| format!("{it:?}")));
        lines.extend(facts.references.iter().map(|it| format!("{:?}", binder.bind(file, it))));
    }
    Answer { snapshot: chart.snapshot(), lines }
}

fn paths(chart: &Chart) -> String {
    Vec::from_iter(chart.files().map(|file| chart.path(file))).join(" ")
}

#[test]
fn incremental_equals_full_after_any_edits() {
    let files = fixture::files(PROJECT);
    let names = Vec::from_iter(files.iter().map(|(path, _)| *path).chain(["new/a.py", "web/b.js"]));
    for seed in 0..4 {
        let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(seed));
        for step in 0..30 {
            let [name, other] = [(); 2].map(|()| *random.choice(&names).unwrap());
            let (path, digit) = (project.root.join(name), random.digit(10).to_string());
            let text = fs::read_to_string(&path).unwrap_or_default();
            match random.u8(..11) {
                // The size stays, and so may the time.
                0..=2 => project.write(name, text.replace(char::is_numeric, &digit)),
                3 => project.write(name, text.replace("rate", "duty")),
                4 => project.write(name, text + "\n(("),
                5 => _ = fs::remove_file(path),
                6 => _ = fs::rename(path, project.root.join(other)),
                7 => project.write(".gitignore", name),
                8 => project.git("add -A"),
                _ => project.git("checkout -q HEAD -- ."),
            }
            if random.u8(..4) > 0 {
                let full = project.look_from(&format!("home-{step}"), &project.root).0;
                assert_eq!(project.look().0, full, "seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn the_snapshot_depends_on_neither_order_nor_place() {
    let (mut files, first) = (fixture::files(PROJECT), Project::new());
    let id = first.look().0.snapshot;
    for seed in 0..5 {
        fastrand::Rng::with_seed(seed).shuffle(&mut files);
        assert_eq!(Project::of(files.clone()).look().0.snapshot, id);
        assert_eq!(Chart::of_sources(files.clone()).snapshot(), id);
    }
    let site = first.site("home", &first.root);
    assert_eq!(Store::open(&site, &[]).version("main").unwrap().snapshot(), id);
    for (path, text) in files {
        first.write(path, format!("\u{FEFF}\r\n{}\r\n\r\n", text.replace('\n', "\r\n")));
    }
    assert_eq!(first.look().0.snapshot, id);
    first.write("shop/tax.py", "def rate(): return 1.3");
    assert_ne!(first.look().0.snapshot, id);
}

#[test]
fn only_what_differs_is_parsed() {
    let project = Project::new();
    assert_eq!([project.look().1, project.look().1], [8, 0]);
    project.git("worktree add -q ../other");
    assert_eq!(project.look_from("home", &project.root.with_file_name("other")).1, 0);
    project.write("shop/tax.py", "def rate(): return 2");
    assert_eq!(project.look().1, 1);
    project.git("stash -q");
    assert_eq!(project.look().1, 0);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(1));
    let right = project.look().0;
    for round in 0..120 {
        let path = random.choice(project.cache_files()).unwrap();
        let mut bytes = fs::read(&path).unwrap();
        let at = random.usize(..=bytes.len());
        match random.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
            2 => random.fill(&mut bytes[at..]),
            _ => bytes[..at].fill(0),
        }
        fs::write(&path, bytes).unwrap();
        if round % 2 == 0 {
            project.write("shop/__init__.py", "");
        }
        assert_eq!(project.look().0, right, "round {round}, in {}", path.display());
    }
}

#[test]
fn it_answers_with_no_cache_at_all() {
    let project = Project::new();
    let right = project.look().0;
    project.write("../blocked/.cache", "a file");
    assert_eq!(project.look_from("blocked", &project.root).0, right);
}

#[test]
fn the_cache_is_private_and_holds_no_secret() {
    let project = Project::new();
    let token = concat!("ghp_", "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lz9Xc8");
    project.write("package.json", format!(r#"{{"repository": "https://{token}@example.com/a"}}"#));
    project.look();
    let read = |path: &PathBuf| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let all = String::from_iter(project.cache_files().iter().map(read));
    assert!(all.contains("example.com") && !all.contains(token));
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(Vec::from_iter(project.cache_files().iter().map(mode)), [0o600; 4]);
}

#[test]
fn queries_side_by_side_agree() {
    let project = Project::new();
    let right = project.look_from("alone", &project.root).0;
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(project.look().0, right)));
        }
    });
}

#[test]
fn a_syntax_error_keeps_the_last_good_facts() {
    let project = Project::new();
    let defines = |name: &str| !project.chart(&[]).definitions_named(name).is_empty();
    project.write("shop/cart.py", "def (");
    assert_eq!(project.chart(&[]).definitions_named("total").len(), 3, "from HEAD");
    project.write("shop/cart.py", "def subtotal(): pass");
    assert!(defines("subtotal"));
    for broken in ["def (", "class :"] {
        project.write("shop/cart.py", broken);
        assert!(defines("subtotal"));
    }
}

#[test]
fn odd_files_are_skipped_by_name() {
    let project = Project::new();
    let nested = |open: &str, close: &str| open.repeat(50_000) + "1" + &close.repeat(50_000);
    let cases = [
        ("big.py", "x = 1\n".repeat(1 << 20).into_bytes(), "too-large"),
        ("latin.py", b"name = '\xe9'".to_vec(), "not-utf8"),
        ("made.rs", b"// Code generated by a tool. DO NOT EDIT.\nfn f() {}".to_vec(), "generated"),
        ("small.js", "f();".repeat(5000).into_bytes(), "minified"),
        ("deep.py", format!("x = {}", nested("[\n", "]")).into_bytes(), "too-deep"),
        ("deep.rs", format!("const X: u8 = {};", nested("(\n", ")")).into_bytes(), "too-deep"),
        ("deep.ts", format!("let x = {};", nested("[\n", "]")).into_bytes(), "too-deep"),
    ];
    cases.iter().for_each(|(path, bytes, _)| project.write(path, bytes));
    let chart = project.chart(&[]);
    for (path, _, name) in cases {
        let problem = chart.problem(chart.file_at(path).unwrap());
        assert_eq!(problem.map(|it| it.name()), Some(name), "{path}");
    }
}

#[test]
fn its_files_are_gits_less_the_exclusions() {
    let project = Project::of([("kept.py", ""), ("build/tracked.py", ""), ("vendor/a/b.js", "")]);
    project.write(".gitignore", "build/\n");
    for path in ["build/made.py", "new.RS", "notes.md"] {
        project.write(path, "");
    }
    std::os::unix::fs::symlink("kept.py", project.root.join("link.py")).unwrap();
    assert_eq!(paths(&project.chart(&[])), "build/tracked.py kept.py new.RS vendor/a/b.js");
    let exclusions = ["vendor/", "*.py", "!kept.py"].map(str::to_owned);
    assert_eq!(paths(&project.chart(&exclusions)), "kept.py new.RS");
}
