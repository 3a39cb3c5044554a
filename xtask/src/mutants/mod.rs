//! Edits real projects in seeded ways, and holds what `jackstay test` would skip to what fails in a full run.
//!
//! Invariant: neither the edit nor the full run depends on a trace.

mod edits;
mod full_run;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use jackstay_chart::Store;
use serde_json::Value;

use self::edits::{BODY, Editor, KINDS, Spot, data_spot, spots_in};
use crate::runners::Python;
use crate::subjects::{Ready, Runner, Subject, ZOD, subject};
use crate::{tools, trials};

const EDITS_IN_A_LANGUAGE: usize = 100;
const MOST_MEDIAN_SHARE: f64 = 0.3;
const MOST_OF_TESTMON: f64 = 1.25;

const PYTEST: Runner = Runner::Pytest(Python::New);
const SUBJECTS: [Subject; 5] = [
    Subject { packages: &["simplejson"], ..subject(PYTEST, "marshmallow@4.0.0") },
    subject(PYTEST, "sqlparse@0.5.3"),
    subject(Runner::Cargo, "humantime@2.3.0"),
    subject(Runner::Cargo, "strsim@0.11.1"),
    ZOD,
];

/// What came of one edit.
struct Trial {
    kind: &'static str,
    breaks_tests: bool,
    is_missed: bool,
    /// How many tests would run, of how many.
    due: u64,
    all: u64,
    /// How many pytest-testmon would run, and whether it would skip one that fails.
    testmon: Option<(u64, bool)>,
}

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    let (mut only, mut project, mut seed, mut count) = ("", None, 0, EDITS_IN_A_LANGUAGE);
    for pair in arguments.chunks(2) {
        match pair {
            [flag, name] if flag == "--only" => only = name,
            [flag, name] if flag == "--project" => project = Some(name.as_str()),
            [flag, number] if flag == "--seed" => seed = number.parse()?,
            [flag, number] if flag == "--edits" => count = number.parse()?,
            _ => {
                bail!("expected `--only LANGUAGE`, `--project PROJECT`, `--seed N` or `--edits N`")
            }
        }
    }
    let subjects = match (project, only) {
        (None, _) => {
            Vec::from_iter(SUBJECTS.into_iter().filter(|it| it.runner.language().starts_with(only)))
        }
        (Some(release), "python") => vec![subject(PYTEST, release)],
        (Some(release), "rust") => vec![subject(Runner::Cargo, release)],
        (Some(release), "typescript") => vec![subject(Runner::Vitest, release)],
        (Some(release), "node") => vec![subject(Runner::Node, release)],
        _ => Vec::new(),
    };
    ensure!(
        !subjects.is_empty(),
        "`--only` takes python, rust or typescript; or node, with a project"
    );
    tools::build_release()?;
    let mut is_met = true;
    for alike in subjects.chunk_by(|a, b| a.runner == b.runner) {
        let mut all = Vec::new();
        for subject in alike {
            let trials = try_edits(&subject.prepare()?, count.div_ceil(alike.len()), seed)?;
            report(subject.release, &trials);
            all.extend(trials);
        }
        is_met &= report(alike[0].runner.language(), &all);
    }
    Ok(if is_met { ExitCode::SUCCESS } else { trials::EXIT_MISSED.into() })
}

fn tests(report: &Value) -> impl Iterator<Item = &Value> {
    let suites = report["suites"].as_array().into_iter().flatten();
    suites.flat_map(|it| it["tests"].as_array()).flatten()
}

fn spots(ready: &Ready) -> Result<Vec<Spot>> {
    let site = trials::site_of(&ready.project, ready.home());
    let chart = Store::open(&site, &[]).worktree()?;
    let is_aside = |path: &str| {
        path.split('/').any(|it| ["benches", "benchmarks", "docs", "examples"].contains(&it))
    };
    let mut all = Vec::from_iter(chart.files().flat_map(|it| spots_in(&chart, it)));
    let listed = String::from_utf8(ready.command("git").arg("ls-files").output()?.stdout)?;
    all.extend(listed.lines().filter_map(data_spot));
    all.retain(|it| it.path.starts_with(ready.subject.folder) && !is_aside(&it.path));
    Ok(all)
}

fn try_edits(ready: &Ready, count: usize, seed: u64) -> Result<Vec<Trial>> {
    ready.git("checkout -q .")?;
    let started = Instant::now();
    let before = full_run::run(ready, 3600, false)?.map(|it| it.failed).unwrap_or_default();
    let seconds = 10 + 3 * started.elapsed().as_secs();
    let traced = ready.test("")?;
    ensure!(tests(&traced).any(|it| it["treatment"] == "passed"), "no test passed: {traced}");
    let has_testmon = ready.subject.runner.language() == "python";
    if has_testmon {
        full_run::prime_testmon(ready)?;
    }
    let (spots, editor, mut random) =
        (spots(ready)?, Editor::new()?, fastrand::Rng::with_seed(seed));
    let (mut trials, mut tried) = (Vec::new(), BTreeSet::new());
    for kind in KINDS.into_iter().cycle().take(20 * count) {
        let own = Vec::from_iter(spots.iter().filter(|it| it.kind == kind));
        let attempt = |_| {
            let spot = *random.choice(&own)?;
            let text = fs::read_to_string(ready.project.join(&spot.path)).ok()?;
            let new =
                editor.edit(spot, &text, &mut random).filter(|it| tried.insert(it.clone()))?;
            Some((&spot.path, text, new))
        };
        let Some((path, text, new)) = (0..200).find_map(attempt) else { continue };
        let line = text.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
        let label = format!(
            "{kind} at {path}:{} `{}`",
            line + 1,
            new.lines().nth(line).unwrap_or_default().trim()
        );
        write(ready, path, &new)?;
        let trial = judge(ready, kind, &label, &before, seconds);
        write(ready, path, &text)?;
        trials.extend(trial?);
        if trials.len() == count {
            return Ok(trials);
        }
    }
    bail!("only {} edits could be made; take a larger project", trials.len())
}

/// Python would go on using the bytecode of a file that was changed within the same second.
fn write(ready: &Ready, path: &str, text: &str) -> Result<()> {
    let path = ready.project.join(path);
    let start = format!("{}.", path.file_stem().unwrap_or_default().display());
    let cached = path.with_file_name("__pycache__").read_dir().into_iter().flatten().flatten();
    let mut own = cached.filter(|it| it.file_name().to_string_lossy().starts_with(&start));
    own.try_for_each(|it| fs::remove_file(it.path()))?;
    Ok(fs::write(path, text)?)
}

/// `before` are the tests that fail with no edit.
fn judge(
    ready: &Ready,
    kind: &'static str,
    label: &str,
    before: &BTreeSet<String>,
    seconds: u64,
) -> Result<Option<Trial>> {
    let plan = ready.test("--dry-run")?;
    let count = |is_it: &dyn Fn(&Value) -> bool| {
        tests(&plan).filter(|it| is_it(it)).filter_map(|it| it["count"].as_u64()).sum()
    };
    let is_due = |it: &Value| it["treatment"] == "due";
    let known =
        BTreeMap::from_iter(tests(&plan).filter_map(|it| Some((it["name"].as_str()?, is_due(it)))));
    let mut full = full_run::run(ready, seconds, true)?;
    if full.iter().flat_map(|it| &it.failed).any(|it| known.get(it.as_str()) == Some(&false)) {
        full = full_run::run(ready, seconds, false)?;
    }
    let Some(full) = full else { return Ok(None) };
    let broken = Vec::from_iter(full.failed.difference(before));
    let mut skipped = Vec::from_iter(
        broken.iter().filter(|it| known.get(it.as_str()) == Some(&false)).map(|it| it.to_string()),
    );
    // A crash, an error in collecting or a test that is new has no name to look up, so it is run for real.
    let is_named = broken.iter().any(|it| known.contains_key(it.as_str()));
    let breaks_tests = !broken.is_empty() || !full.has_passed && before.is_empty();
    if breaks_tests && !is_named {
        tools::run(&mut ready.shell("cp -a ~/.cache ~/kept"))?;
        skipped.extend((ready.test("")?["passed"] == true).then(|| "what failed".to_owned()));
        tools::run(&mut ready.shell("rm -r ~/.cache && mv ~/kept ~/.cache"))?;
    }
    let chosen =
        (ready.subject.runner.language() == "python").then(|| full_run::chosen_by_testmon(ready));
    let testmon = chosen
        .transpose()?
        .map(|it| (it.len() as u64, broken.iter().any(|name| !it.contains(*name))));
    let (due, all) = (count(&is_due), count(&|_| true));
    let reason = tests(&plan).filter_map(|it| it["reason"].as_str()).last().unwrap_or_default();
    let peer = testmon.map(|(count, _)| format!(" (testmon {count})")).unwrap_or_default();
    eprintln!("{label}: {} fail, {due} of {all} run{peer}; {reason}", broken.len());
    if let Some(first) = skipped.first() {
        println!("MISSED: {label} skips {} that fail, such as {first}", skipped.len());
    }
    Ok(Some(Trial { kind, breaks_tests, is_missed: !skipped.is_empty(), due, all, testmon }))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Whether every aim is met.
fn report(name: &str, trials: &[Trial]) -> bool {
    let count = |is_it: &dyn Fn(&Trial) -> bool| trials.iter().filter(|it| is_it(it)).count();
    let kinds =
        BTreeSet::from_iter(KINDS).into_iter().map(|kind| (count(&|it| it.kind == kind), kind));
    let kinds = Vec::from_iter(
        kinds.filter(|(count, _)| *count > 0).map(|(count, kind)| format!("{kind} {count}")),
    );
    let (breaking, missed) = (count(&|it| it.breaks_tests), count(&|it| it.is_missed));
    let bodies = || trials.iter().filter(|it| it.kind == BODY);
    let share = median(bodies().map(|it| it.due as f64 / it.all as f64)).unwrap_or(1.0);
    println!("{name}: {} edits ({})", trials.len(), kinds.join(", "));
    println!("  {breaking} make tests fail, and {missed} have a failing test skipped");
    println!("  the median edit of a body runs {:.1}% of the tests", share * 100.0);
    let theirs = median(bodies().filter_map(|it| Some(it.testmon?.0 as f64)));
    let ours = median(bodies().map(|it| it.due as f64)).unwrap_or_default();
    if let Some(theirs) = theirs {
        let missed = count(&|it| it.testmon.is_some_and(|(_, is_missed)| is_missed));
        println!(
            "  that is {ours}, and pytest-testmon runs {theirs}; it skips a failing test in {missed} edits"
        );
    }
    let ratios = bodies().filter_map(|it| Some(it.due.max(1) as f64 / it.testmon?.0.max(1) as f64));
    let ratio =
        median(ratios).inspect(|it| println!("  edit by edit, the median is {it:.2} x testmon's"));
    missed == 0 && share < MOST_MEDIAN_SHARE && ratio.is_none_or(|it| it <= MOST_OF_TESTMON)
}
