//! Throwaway projects and homes.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::oracle;
use crate::tools::{self, write};

const DJANGO_VERSION: &str = "5.2";
pub const TOKIO: Project = Project::Release("rust", "tokio@1.55.1");
pub const EFFECT: Project = Project::Release("typescript", "effect@3.22.0");

/// All that a timed process finds on its `PATH`, so that it cannot start an agent.
const PROGRAMS: [&str; 3] = ["git", "node", "sh"];

const SMALL_PROJECT: [(&str, &str); 4] = [
    (".gitignore", "node_modules/\n"),
    ("package.json", r#"{"name": "small", "scripts": {"test": "eslint src && vitest run"}}"#),
    ("README.md", "# Small\n"),
    ("src/index.js", "export const answer = 42;\n"),
];

const USER_POLICY: &str = include_str!("policies/user.yaml");
const REPOSITORY_POLICY: &str = include_str!("policies/repository.yaml");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Project {
    Small,
    /// The same with a policy of its own and one of the user's, 100 rules in all.
    SmallWithPolicies,
    /// A copy that a row fills with scars.
    SmallWithScars,
    /// And one for decisions.
    SmallWithDecisions,
    /// And one in which that peer is set up.
    SmallWithRiftguard,
    /// Django's source release, committed.
    Django,
    /// The same with one tracked file edited.
    EditedDjango,
    /// A copy that a row may change.
    ScratchDjango,
    /// Another, for the chart's rows.
    ChartedDjango,
    /// And one for those of the check.
    CheckedDjango,
    /// And one that is given tests to select from.
    TestedDjango,
    /// Ten copies, each under a name of its own.
    TenDjangos,
    /// A language, and a release in its registry.
    Release(&'static str, &'static str),
    /// 300,000 small files.
    Huge,
}

/// A temp folder with the projects, each made when it is first needed.
pub struct Fixtures {
    _guard: TempDir,
    top: PathBuf,
    homes: usize,
}

/// A project, and a home that nothing else uses.
pub struct Place {
    pub project: PathBuf,
    pub home: PathBuf,
    programs: PathBuf,
    calls: Cell<u64>,
}

impl Fixtures {
    pub fn new() -> Result<Self> {
        let guard = tempfile::tempdir()?;
        let top = guard.path().canonicalize()?;
        fs::create_dir(top.join("bin"))?;
        for name in PROGRAMS {
            if let Some(program) = tools::find(name) {
                std::os::unix::fs::symlink(program, top.join("bin").join(name))?;
            }
        }
        // The one on the PATH may be a shim, which needs more programs than these.
        let python = tools::output(
            Command::new("python3").args(["-c", "import sys; print(sys.executable)"]),
        )?;
        std::os::unix::fs::symlink(python.trim_end(), top.join("bin/python3"))?;
        Ok(Self { _guard: guard, top, homes: 0 })
    }

    pub fn place(&mut self, project: Project) -> Result<Place> {
        self.homes += 1;
        let place = Place {
            project: self.top.join(match project {
                Project::Release(_, release) => release.to_owned(),
                _ => format!("{project:?}"),
            }),
            home: self.top.join(format!("home-{}", self.homes)),
            programs: self.top.join("bin"),
            calls: Cell::new(0),
        };
        fs::create_dir(&place.home)?;
        if project == Project::SmallWithPolicies {
            write(&place.home.join(".config/jackstay/policy.yaml"), USER_POLICY)?;
        }
        if !place.project.exists() {
            place.make(project).with_context(|| format!("cannot make the project {project:?}"))?;
        }
        Ok(place)
    }
}

impl Place {
    /// A command that starts in the project with a cleared environment.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear();
        command.env("HOME", &self.home).env("PATH", &self.programs);
        command.env("CLAUDE_PROJECT_DIR", &self.project).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn jackstay(&self) -> Command {
        self.command(&tools::target_dir().join("release/jackstay"))
    }

    /// A number that no earlier call here had, so that a hook takes none for a second delivery.
    pub fn next_call(&self) -> u64 {
        self.calls.replace(self.calls.get() + 1)
    }

    /// The size of everything in Jackstay's state folder.
    pub fn state_bytes(&self) -> Result<u64> {
        let state = self.home.join(".local/state/jackstay");
        bytes_below(&state)
            .with_context(|| format!("the hook kept no state in {}", state.display()))
    }

    pub fn commit(&self) -> Result<()> {
        // Packed now, as in a clone, and not by a background job while we measure.
        let settings =
            "-c gc.auto=0 -c maintenance.auto=false -c user.name=A -c user.email=a@example.com";
        let init = (!self.project.join(".git").exists()).then_some("init -q -b main");
        for step in init.into_iter().chain(["add -A", "commit -q -m Start", "repack -adq"]) {
            let mut git = self.command(&self.programs.join("git"));
            tools::run(git.args(settings.split(' ')).args(step.split(' ')))?;
        }
        Ok(())
    }

    fn make(&self, project: Project) -> Result<()> {
        fs::create_dir(&self.project)?;
        if project == Project::SmallWithPolicies {
            write(&self.project.join(".jackstay/policy.yaml"), REPOSITORY_POLICY)?;
        }
        match project {
            Project::Small
            | Project::SmallWithPolicies
            | Project::SmallWithScars
            | Project::SmallWithRiftguard
            | Project::SmallWithDecisions => {
                for (name, content) in SMALL_PROJECT {
                    write(&self.project.join(name), content)?;
                }
            }
            Project::Huge => {
                for number in 0..300_000 {
                    let name = format!("p{}/m{}/f{number}.js", number / 3000, number / 30);
                    write(&self.project.join(name), "0;\n")?;
                }
            }
            Project::Release(language, release) => {
                fs::remove_dir(&self.project)?;
                oracle::fetch(language, release, &self.project)?;
            }
            Project::TenDjangos => {
                for number in 0..10 {
                    let copy = self.project.join(format!("copy{number}"));
                    unpack_django(&copy)?;
                    let name = format!("django{number}");
                    fs::rename(copy.join("django"), copy.join(&name))?;
                    rename_django(&copy, &name)?;
                }
            }
            _ => unpack_django(&self.project)?,
        }
        self.commit()?;
        if let Project::EditedDjango = project {
            let file = self.project.join("django/utils/text.py");
            fs::write(&file, fs::read_to_string(&file)? + "# Work in progress.\n")?;
        }
        // Otherwise the kernel writes the new files out during the first rows.
        tools::run(&mut Command::new("sync"))
    }
}

fn unpack_django(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut tar = Command::new("tar");
    tar.arg("-xzf").arg(django_archive()?).args(["--strip-components=1", "--no-same-owner"]);
    tools::run(tar.current_dir(folder))
}

/// Every Python file gets bytes of its own, so that no copy is answered from another's facts.
fn rename_django(path: &Path, name: &str) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| rename_django(&entry?.path(), name));
    }
    match fs::read_to_string(path) {
        Ok(text) if path.extension().is_some_and(|it| it == "py") => {
            write(path, text.replace("django", name) + &format!("# {name}\n"))
        }
        _ => Ok(()),
    }
}

fn django_archive() -> Result<PathBuf> {
    let folder = tools::target_dir().join(format!("bench/django-{DJANGO_VERSION}"));
    let downloaded = || Some(fs::read_dir(&folder).ok()?.next()?.ok()?.path());
    if downloaded().is_none() {
        tools::require(&["python3"])?;
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", "Django"]);
        tools::run(pip.arg(format!("Django=={DJANGO_VERSION}")).arg("--dest").arg(&folder))?;
    }
    downloaded().with_context(|| format!("pip left nothing in {}", folder.display()))
}

fn bytes_below(folder: &Path) -> Result<u64> {
    let sizes = fs::read_dir(folder)?.map(|entry| {
        let entry = entry?;
        let found = entry.metadata()?;
        if found.is_dir() { bytes_below(&entry.path()) } else { Ok(found.len()) }
    });
    sizes.sum()
}
