//! What has changed, among all that a test reaches, since it last passed.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use jackstay_chart::{Binder, Chart, Store};
use jackstay_worktree::Site;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::changes::{Change, What, between, changes, differing};
use crate::error::{Result, unusable};
use crate::outline::Outline;
use crate::present::Present;
use crate::record::{Part, Record, Source, Unit};
use crate::shelf::Shelf;
use crate::spread::Spread;
use crate::suites::Suite;

/// An ambiguous name lists this many tests.
const MOST_LISTED: usize = 5;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Suspect {
    /// A definition's name in its file, an import, a file or a variable.
    pub name: String,
    /// None for a variable.
    pub path: Option<String>,
    /// Its first and last lines, if it is a definition that is still there.
    pub lines: Option<[u32; 2]>,
    pub change: &'static str,
    /// How many calls lie between the test and it, if they can be followed by name.
    pub distance: Option<usize>,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct Suspicion {
    pub test: String,
    /// In milliseconds since the Unix epoch; 0 if that is not known, or not what was asked.
    pub passed_at: u64,
    /// Nearest first.
    pub suspects: Vec<Suspect>,
    /// Why its trace may lack some of what it reaches.
    pub blind: Option<String>,
}

/// A test by its whole name, the end of it, or a part of it, whichever first fits any.
fn find(query: &str, records: Vec<Record>) -> Result<(Record, Vec<Unit>, u32)> {
    let is_end =
        |name: &str| name.strip_suffix(query).is_some_and(|it| it.ends_with([':', '/', '.']));
    let ways: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == query, &is_end, &|name| name.contains(query)];
    let mut records = Vec::from_iter(
        records.into_iter().filter(|it| it.key.runner.is_some()).map(|it| (it.units.get(), it)),
    );
    for fits in ways {
        let tests = records
            .iter()
            .enumerate()
            .flat_map(|(at, (units, _))| (0..).zip(units).map(move |(id, it)| (at, id, it)));
        let mut found = Vec::from_iter(tests.filter(|(.., it)| it.is_test && fits(&it.name)));
        // Each setting has a record of its own, and the latest is meant.
        found.sort_by_key(|(.., it)| (!it.has_failed, std::cmp::Reverse(it.passed_at)));
        let mut names = FxHashSet::default();
        found.retain(|&(.., it)| names.insert(it.name.as_str()));
        // Of a test's several cases, one that failed is meant.
        if found.iter().any(|(.., it)| it.has_failed) {
            found.retain(|(.., it)| it.has_failed);
        }
        let function = |it: &Unit| it.name.split('[').next().unwrap_or_default().to_owned();
        let Some(&(at, id, first)) = found.first() else { continue };
        if found.iter().any(|(.., it)| function(it) != function(first)) {
            let names =
                Vec::from_iter(found.iter().take(MOST_LISTED).map(|(.., it)| it.name.as_str()));
            return Err(unusable(
                format!("`{query}` could be any of {} tests", found.len()),
                format!("give more of the name, such as `{}`", names.join("` or `")),
            ));
        }
        let (units, record) = records.swap_remove(at);
        return Ok((record, units, id));
    }
    Err(unusable(
        format!("no test named `{query}` has a trace"),
        "`jackstay test` traces them, and `jackstay test --dry-run --all` lists them",
    ))
}

fn since_green(record: &Record, test: &Unit, present: &Present) -> Result<Vec<Change>> {
    let past =
        if test.last_green == Some(record.generation) { Vec::new() } else { record.past.get() };
    let oldest = past.first().map_or(record.generation, |(it, _)| *it);
    let green = test.last_green.filter(|it| *it >= oldest).ok_or_else(|| {
        unusable(
            format!("no pass of `{}` is on record", test.name),
            "name a commit or a snapshot at which it passed, with `--closure`",
        )
    })?;
    let mut older = BTreeMap::new();
    let since = past.iter().rev().take_while(|(it, _)| *it >= green);
    older.extend(since.flat_map(|(_, all)| all).map(|(source, state)| (source, state)));
    let kept = record.entries.iter().filter(|it| !older.contains_key(&it.source));
    let mut states = Vec::from_iter(kept.map(|it| (&it.source, &it.state)));
    if !older.is_empty() {
        states.extend(older);
        states.sort_by_key(|(source, _)| *source);
    }
    changes(&differing(states.into_iter(), present), record, present)
}

fn since_chart(old: &Chart, record: &Record, present: &Present) -> Result<Vec<Change>> {
    let (new, mut all) = (present.chart()?, Vec::new());
    let mut paths = Vec::from_iter(
        [old, new]
            .into_iter()
            .zip(old.files_unlike(new))
            .flat_map(|(chart, files)| files.into_iter().map(|it| chart.path(it))),
    );
    paths.sort_unstable();
    paths.dedup();
    let mut binders = [old, new].map(Binder::new);
    for path in paths.into_iter().filter(|it| record.key.covers(it)) {
        let files = [old, new].map(|chart| chart.file_at(path));
        let texts = [(old, files[0]), (new, files[1])].map(|(chart, file)| {
            file.map_or(Some(String::new()), |it| present.store.source(chart, it))
        });
        // The text of a snapshot that was never committed is gone, and both sides have to be drawn alike.
        let has_texts = texts.iter().all(Option::is_some);
        let [was, now] = [0, 1].map(|side| {
            let text = texts[side].as_deref().filter(|_| has_texts).unwrap_or_default();
            files[side].map(|file| Outline::of(&mut binders[side], file, text)).unwrap_or_default()
        });
        all.extend(
            between(&Rc::new(was), &now)
                .into_iter()
                .map(|what| Change { source: Source::file(path), what }),
        );
    }
    Ok(all)
}

/// Follows names from the test through the functions that it entered, until it has come to all of `goals`.
fn distances(
    test: u32,
    units: &[Unit],
    record: &Record,
    goals: &[Rc<(String, String)>],
    present: &Present,
) -> Result<FxHashMap<(String, String), usize>> {
    let (chart, unit) = (present.chart()?, &units[test as usize]);
    let own = Vec::from_iter(unit.with_shared(test).filter(|it| *it != 0));
    let mut entered = FxHashMap::<&str, Vec<(&str, String)>>::default();
    let mut others =
        FxHashSet::from_iter(units.chunk_by(|a, b| a.file == b.file).map(|it| &*it[0].file));
    others.retain(|it| *it != unit.file && !it.ends_with(".rs"));
    let entries = record.entries.iter().filter(|it| !others.contains(it.source.name()));
    let names = Vec::from_iter(entries.flat_map(|entry| {
        let reach = entry
            .reach
            .get()
            .into_iter()
            .filter(|(_, it)| own.iter().any(|unit| it.contains(*unit as u32)));
        reach.filter_map(|(part, _)| {
            if let Part::Piece(name) = part { Some((entry.source.name(), name)) } else { None }
        })
    }));
    for (path, name) in &names {
        let mut words = name.rsplit('.').map(|it| it.split('(').next().unwrap_or(it));
        let word = words.next().unwrap_or_default();
        let word = if word.starts_with("__") || word == "constructor" {
            words.next().unwrap_or(word)
        } else {
            word
        };
        entered.entry(word).or_default().push((path, name.clone()));
    }
    let word = unit.own.as_ref().map_or("", |(word, _)| word);
    let starts =
        entered.remove(word).unwrap_or_default().into_iter().filter(|(path, _)| *path == unit.file);
    let mut queue = VecDeque::from_iter(
        starts
            .chain(word.is_empty().then(|| (unit.file.as_str(), String::new())))
            .map(|it| (it, 0)),
    );
    let mut found = FxHashMap::from_iter(
        queue.iter().map(|((path, name), _)| ((path.to_string(), name.clone()), 0)),
    );
    while let Some(((path, name), distance)) =
        queue.pop_front().filter(|_| goals.iter().any(|it| !found.contains_key(&**it)))
    {
        let Some((outline, file)) = present.outline(path, record).zip(chart.file_at(path)) else {
            continue;
        };
        let (spans, facts) =
            (outline.piece(&name).map_or(&[][..], |it| &it.spans), chart.facts(file));
        let references = facts
            .references
            .iter()
            .filter(|it| spans.iter().any(|span| span.bytes.contains(&it.at)));
        for (path, name) in
            references.filter_map(|it| entered.remove(facts.text(it.name))).flatten()
        {
            found.insert((path.to_owned(), name.clone()), distance + 1);
            queue.push_back(((path, name), distance + 1));
        }
    }
    Ok(found)
}

/// `since` is a commit or a snapshot, in place of the test's last pass.
pub fn suspects(query: &str, since: Option<&str>, site: &Site, store: &Store) -> Result<Suspicion> {
    let (shelf, mut found) = (Shelf::of(site), None);
    let present = std::thread::scope(|scope| {
        scope.spawn(|| found = Some(find(query, shelf.all_with_imports())));
        Present::new(site, store)
    });
    let (present, (record, units, id)) =
        (&present?, found.unwrap_or_else(|| find(query, Vec::new()))?);
    let (test, suite) = (&units[id as usize], Suite::of_key(&record.key, present));
    let suite =
        suite.ok_or_else(|| unusable("that test's trace was ingested", "run `jackstay test`"))?;
    let changes = match since {
        Some(name) => since_chart(&present.store.version(name)?, &record, present)?,
        None => since_green(&record, test, present)?,
    };
    let (mut spread, mut hits) = (Spread::new(present, &record, &units, &suite), Vec::new());
    spread.goal = Some(id);
    for change in &changes {
        spread.clear();
        spread.add(change)?;
        let is_told = matches!(change.what, What::Bytes { .. })
            && hits.iter().any(|(it, _): &(&Change, _)| it.source == change.source);
        hits.extend(spread.hit_on(id).filter(|_| !is_told).map(|it| (change, it.clone())));
    }
    let goals = Vec::from_iter(hits.iter().filter_map(|(_, it)| it.through.clone()));
    let distances = if goals.is_empty() {
        FxHashMap::default()
    } else {
        distances(id, &units, &record, &goals, present)?
    };
    let mut suspects = Vec::from_iter(hits.into_iter().map(|(change, hit)| {
        let now = if let What::Piece { now, .. } = &change.what { now.as_ref() } else { None };
        let distance = hit.through.and_then(|it| {
            Some(distances.get(&*it)? + usize::from(now.is_none_or(|now| now.name != it.1)))
        });
        Suspect {
            name: change.subject(),
            path: (!matches!(change.source, Source::Variable(_)))
                .then(|| change.source.name().to_owned()),
            lines: now.filter(|it| !it.name.is_empty()).and_then(|it| Some(it.spans.last()?.lines)),
            change: change.verb().trim_start_matches("was "),
            distance,
            reason: hit.reason.to_string(),
        }
    }));
    suspects.sort_by_key(|it| it.distance.unwrap_or(usize::MAX));
    Ok(Suspicion {
        test: test.name.clone(),
        passed_at: if since.is_some() { 0 } else { test.passed_at },
        suspects,
        blind: test.with_shared(id).find_map(|it| units.get(it)?.blind.clone()),
    })
}
