//! Breaks a project in seeded ways, keeps the edits that its checker confirms, and asks what we find of each.
//!
//! Invariant: which definition is edited does not depend on what the chart has bound.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, ensure};
use jackstay_chart::facts::{Flags, Kind, hash_of};
use jackstay_chart::{Def, Store};
use jackstay_review::{Finding, Review};

use super::checkers::{Checker, Errors};
use super::edits::EDITS;
use super::{Language, Options, SAMPLE, site_of};
use crate::{oracle, tools};

const MOST_TRIES: usize = 20_000;

/// Of one kind of edit.
#[derive(Default, Clone, Copy)]
struct Tally {
    confirmed: usize,
    found: usize,
    listed: usize,
}

pub(super) fn run(language: &Language, options: &Options) -> Result<bool> {
    let release = options.project.unwrap_or(language.release);
    let place = tools::target_dir().join("breaks").join(release.replace('/', "+"));
    let (project, home) = (place.join("project"), tempfile::tempdir()?);
    if !project.exists() {
        fs::create_dir_all(&place)?;
        oracle::fetch(language.name, release, &project)?;
        tools::write(&project.join(".gitignore"), "target/\n")?;
    }
    let commit = "-c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Start";
    let steps: &[&str] = if project.join(".git").exists() {
        &["checkout -q ."]
    } else {
        &["init -q", "add -A", commit]
    };
    for step in steps {
        tools::run(std::process::Command::new("git").args(step.split(' ')).current_dir(&project))?;
    }
    let (checker, site) =
        (Checker::new(language.dialect, &project)?, site_of(&project, home.path()));
    let store = Store::open(&site, &[]);
    let (old, before) = (store.worktree()?, checker.errors()?);

    let is_checked = |file: &_| {
        old.dialect(*file).family() == language.dialect.family() && checker.covers(old.path(*file))
    };
    let defs = old.files().filter(is_checked).flat_map(|file| {
        let all = old
            .facts(file)
            .ids()
            .skip(1)
            .filter(|(_, it)| it.kind() != Kind::Test && !it.flags.contains(Flags::LOCAL));
        all.map(move |(id, _)| Def { file, id })
    });
    let (defs, mut random) = (Vec::from_iter(defs), fastrand::Rng::with_seed(options.seed));
    let (mut tallies, mut tried) = (BTreeMap::<&str, Tally>::new(), BTreeSet::new());
    for (name, edit) in EDITS.iter().cycle().take(MOST_TRIES) {
        let attempt = |_| {
            let def = *random.choice(&defs)?;
            let (it, text) = (old.definition(def)?, store.source(&old, def.file)?);
            Some((def, it, edit(&old, def, &text).filter(|new| tried.insert(hash_of(new)))?, text))
        };
        let Some((def, it, edited, text)) = (0..50).find_map(attempt) else { continue };
        let (path, record) =
            (old.path(def.file), place.join(format!("errors/{:016x}.json", hash_of(&edited))));
        fs::write(project.join(path), &edited)?;
        let new = store.worktree()?;
        if !record.exists() {
            tools::write(&record, serde_json::to_string(&checker.errors()?)?)?;
        }
        // An error in the definition itself, or in its other overloads, shows nothing about its users.
        let grown = edited.lines().count() as i64 - text.lines().count() as i64;
        let twins =
            Vec::from_iter(old.all_at(&old.address(def)).filter_map(|twin| old.definition(twin)));
        let (first, last) = (twins.first().unwrap_or(&it), twins.last().unwrap_or(&it));
        let own = i64::from(first.start_line)..=i64::from(last.end_line) + grown;
        let after: Errors = serde_json::from_slice(&fs::read(record)?)?;
        let broken = newly_wrong(&before, after, |file, line| file == path && own.contains(&line));

        let sources = |chart: &_, file| store.source(chart, file);
        let all = Review::new(&old, &new, &sources).breakages(&BTreeSet::new());
        fs::write(project.join(path), text)?;
        if broken.is_empty() || new.problems().count() > old.problems().count() {
            continue;
        }
        let is_there = |it: &Finding| broken.contains(&it.path);
        let is_found = all.found.iter().any(|it| is_there(&it.finding));
        let is_listed = is_found
            || all.possible.iter().chain(all.unproven.iter().flat_map(|it| &it.1)).any(is_there);
        if !is_found {
            eprintln!(
                "{}: {name} at {path}:{}, which breaks {broken:?}",
                if is_listed { "possible" } else { "missed" },
                it.line
            );
        }
        for key in [name, "all"] {
            let tally = tallies.entry(key).or_default();
            *tally = Tally {
                confirmed: tally.confirmed + 1,
                found: tally.found + usize::from(is_found),
                listed: tally.listed + usize::from(is_listed),
            };
        }
        if tallies["all"].confirmed == SAMPLE {
            break;
        }
    }
    for (name, Tally { confirmed, found, listed }) in &tallies {
        println!(
            "{}, {release}, {name}: of {confirmed}, {found} are findings and {listed} at least possible",
            language.name
        );
    }
    let all = tallies.remove("all").unwrap_or_default();
    ensure!(
        all.confirmed == SAMPLE,
        "only {} edits were confirmed; take a larger project",
        all.confirmed
    );
    Ok(all.found * 100 >= 70 * SAMPLE && all.listed * 100 >= 90 * SAMPLE)
}

/// The files that have an error which they did not have before.
fn newly_wrong(
    before: &Errors,
    after: Errors,
    is_left_out: impl Fn(&str, i64) -> bool,
) -> BTreeSet<String> {
    let mut known = Vec::from_iter(before.iter().map(|(path, _, code)| (path, code)));
    let mut is_new = |path: &String, code: &String| {
        known.iter().position(|it| *it == (path, code)).map(|at| known.swap_remove(at)).is_none()
    };
    after
        .into_iter()
        .filter(|(path, line, code)| !is_left_out(path, *line) && is_new(path, code))
        .map(|it| it.0)
        .collect()
}
