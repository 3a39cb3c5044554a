//! Times the chart on a large project in each language, beside codegraph, and on ten Djangos.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::fixtures::{EFFECT, Fixtures, Place, Project, TOKIO};
use super::race::{self, Runner, race, succeed};
use super::report::{Figure, Line};
use crate::tools;

pub const NAME: &str = "chart";

const CODEGRAPH: &str = "@colbymchenry/codegraph@1.6.1";

/// The share of codegraph's time that we may take.
const PEER_BUDGET: f64 = 0.1;
const MOST_MEMORY: Figure = Figure::Bytes(250_000_000);

struct Subject {
    name: &'static str,
    project: Project,
    /// A function with a few dozen users, the file that it is in, and a definition to add there.
    target: &'static str,
    file: &'static str,
    addition: &'static str,
}

const SUBJECTS: [Subject; 3] = [
    Subject {
        name: "Django",
        project: Project::ChartedDjango,
        target: "utils.text.capfirst",
        file: "django/utils/text.py",
        addition: "def added_#():\n    return capfirst('a')\n",
    },
    Subject {
        name: "tokio",
        project: TOKIO,
        target: "fs::asyncify",
        file: "src/fs/mod.rs",
        addition: "fn added_#() { asyncify(|| Ok(())); }\n",
    },
    Subject {
        name: "effect",
        project: EFFECT,
        target: "Duration.toMillis",
        file: "src/Duration.ts",
        addition: "export const added_# = () => toMillis(1)\n",
    },
];

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let (codegraph, mut lines) = (install_codegraph()?, Vec::new());
    for subject in &SUBJECTS {
        let place = fixtures.place(subject.project)?;
        lines.extend(subject.alone(&place)?);
        lines.extend(subject.beside(&codegraph, &place)?);
    }
    let (large, small) = (fixtures.place(Project::TenDjangos)?, fixtures.place(Project::Django)?);
    let times = race(3, &mut [cold_survey(&large), cold_survey(&small)])?;
    let sizes = [survey_memory(&large)?, survey_memory(&small)?];
    lines.push(Line::new("cold survey of ten Djangos", times[0], ("Django", times[1]), 12.0));
    lines.push(Line::new("its memory", sizes[0], ("Django", sizes[1]), 12.0));
    Ok(lines)
}

impl Subject {
    /// Against the budgets, which are set for Django.
    fn alone(&self, place: &Place) -> Result<Vec<Line>> {
        let (name, is_django) = (self.name, self.project == Project::ChartedDjango);
        let memory = survey_memory(place)?;
        let row = format!("memory of a cold survey, {name}");
        let mut lines = vec![Line::new(&row, memory, ("250 MB", MOST_MEMORY), 1.0)];
        if is_django {
            let parse = || Ok(Duration::from_secs_f64(python(place, "parse_all.py", &[])?));
            let times = race(3, &mut [cold_survey(place), Box::new(parse)])?;
            lines.push(Line::new("cold survey, Django", times[0], ("ast.parse", times[1]), 0.33));
        }
        for verb in ["uses", "scope"] {
            let status = race::program(place, "git", &["status", "--porcelain"])?;
            let times = race(21, &mut [self.after_an_edit(verb, place), status])?;
            let row = format!("`{verb}` after an edit, {name}");
            let line = Line::new(&row, times[0], ("git status", times[1]), 0.6);
            lines.push(Line { budget: line.budget.filter(|_| is_django), ..line });
        }
        Ok(lines)
    }

    /// The peer takes seconds, so it is timed once.
    fn beside(&self, codegraph: &Path, place: &Place) -> Result<[Line; 2]> {
        let peer = |arguments: &[&str]| {
            let mut command = place.command(codegraph);
            command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
            succeed(command.args(arguments).env("DO_NOT_TRACK", "1"))
        };
        let cold = [race(3, &mut [cold_survey(place)])?[0], peer(&["init", "--yes"])?.0];
        let ours = race(5, &mut [self.after_an_edit("uses", place)])?[0];
        let name = self.target.rsplit(['.', ':']).next().unwrap_or_default();
        let (synced, (asked, callers)) = (peer(&["sync"])?.0, peer(&["callers", name])?);
        ensure!(callers.lines().count() > 5, "codegraph found no callers: {callers}");
        fs::remove_dir_all(place.project.join(".codegraph"))?;
        let line = |row: &str, [ours, theirs]: [Duration; 2]| {
            Line::new(&format!("{row}, {}", self.name), ours, ("codegraph", theirs), PEER_BUDGET)
        };
        Ok([line("cold survey", cold), line("`uses` after an edit", [ours, synced + asked])])
    }

    /// Each round adds a user to the target's file, which the answer has to take in.
    fn after_an_edit<'a>(&'a self, verb: &'a str, place: &'a Place) -> Runner<'a> {
        Box::new(move || {
            let (file, number) = (place.project.join(self.file), place.next_call().to_string());
            fs::write(&file, fs::read_to_string(&file)? + &self.addition.replace('#', &number))?;
            let (time, answer) = succeed(place.jackstay().args([verb, self.target]))?;
            let wanted = if verb == "uses" { format!("added_{number}") } else { "Complete".into() };
            ensure!(answer.contains(&wanted), "`{verb}` gave {answer}");
            Ok(time)
        })
    }
}

fn forget(place: &Place) {
    let _ = fs::remove_dir_all(place.home.join(".cache"));
}

fn cold_survey(place: &Place) -> Runner<'_> {
    Box::new(move || {
        forget(place);
        let (time, counts) = succeed(place.jackstay().args(["chart", "survey"]))?;
        ensure!(counts.contains("edges\tproven"), "the survey gave {counts}");
        Ok(time)
    })
}

fn survey_memory(place: &Place) -> Result<Figure> {
    forget(place);
    let jackstay = place.jackstay().get_program().to_string_lossy().into_owned();
    Ok(Figure::Bytes(python(place, "peak_memory.py", &[&jackstay, "chart", "survey"])? as u64))
}

/// The number that one of the scripts beside this file prints.
fn python(place: &Place, script: &str, arguments: &[&str]) -> Result<f64> {
    let mut python = place.command(Path::new("python3"));
    python.arg(tools::workspace().join("xtask/src/bench").join(script)).args(arguments);
    succeed(&mut python)?.1.trim().parse().with_context(|| format!("{script} gave no number"))
}

fn install_codegraph() -> Result<PathBuf> {
    let prefix = tools::target_dir().join("bench").join(CODEGRAPH.replace('/', "+"));
    let program = prefix.join("node_modules/.bin/codegraph");
    if !program.exists() {
        tools::npm_install(&prefix, &[CODEGRAPH])?;
    }
    Ok(program)
}
