//! Records as files that can be taken to another machine. Each is named after its key and its contents.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use jackstay_worktree::{LaterVersion, Site, write_private};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Result, unusable};
use crate::record::{Packed, Part, Record, Source, later_version};
use crate::shelf::{EXTENSION, Shelf, records_in};
use crate::traces::Traces;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Transferred {
    /// The names of the files that were written, and of those that were there already.
    pub written: Vec<String>,
    pub known: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TraceDifference {
    pub test: String,
    /// `passed`, `failed` or `stale`; None where there is no such test.
    pub before: Option<&'static str>,
    pub after: Option<&'static str>,
    /// What it reaches on one side alone.
    pub gained: Vec<String>,
    pub lost: Vec<String>,
}

fn name_of(record: &Record, bytes: &[u8]) -> String {
    format!("{}-{}.{EXTENSION}", record.key.id(), &jackstay_secrets::digest([bytes])[..32])
}

/// Writes all of them or, if one of their names is taken by other contents, none.
fn put(
    files: Vec<(String, Vec<u8>)>,
    folder: &Path,
    write: impl Fn(&Path, &[u8]) -> std::io::Result<()>,
) -> Result<Transferred> {
    let (mut done, mut new) = (Transferred::default(), Vec::new());
    for (name, bytes) in files {
        match fs::read(folder.join(&name)) {
            Ok(held) if held == bytes => done.known.push(name),
            Ok(_) => {
                let path = folder.join(name);
                return Err(unusable(
                    format!(
                        "`{}` is there already with other contents, so nothing was copied",
                        path.display()
                    ),
                    "delete it, and try again",
                ));
            }
            Err(_) => new.push((name, bytes)),
        }
    }
    for (name, bytes) in new {
        write(&folder.join(&name), &bytes)?;
        done.written.push(name);
    }
    Ok(done)
}

pub fn export(folder: &Path, site: &Site) -> Result<Transferred> {
    let files = Vec::from_iter(Shelf::of(site).all_with_imports().into_iter().map(|record| {
        // Its history is of use only beside the journal.
        let mut units = record.units.get();
        units.iter_mut().for_each(|it| {
            (it.last_green, it.passed_at, it.is_imported) = (it.is_green().then_some(0), 0, false)
        });
        let record = Record {
            past: Packed::default(),
            absorbed: Vec::new(),
            generation: 0,
            units: Packed::of(&units),
            ..record
        };
        let bytes = record.to_bytes();
        (name_of(&record, &bytes), bytes)
    }));
    if files.is_empty() {
        return Err(unusable("there are no traces here", "`jackstay test` makes them"));
    }
    fs::create_dir_all(folder).map_err(|error| {
        unusable(
            format!("`{}` cannot be made: {error}", folder.display()),
            "name a folder that you can write to",
        )
    })?;
    put(files, folder, |path, bytes| fs::write(path, bytes))
}

/// A file, or those in a folder and in the folders just below it, where artifacts are often put.
fn read(path: &Path) -> Result<Vec<(String, Vec<u8>, Record)>> {
    let below = path.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let mut files: Vec<PathBuf> =
        [path.to_owned()].into_iter().chain(below).flat_map(|it| records_in(&it)).collect();
    files.extend(path.is_file().then(|| path.to_owned()));
    if !path.exists() {
        return Err(unusable(
            format!("`{}` does not exist", path.display()),
            "name the folder that `jackstay trace export` wrote",
        ));
    }
    let read = |file: PathBuf| {
        let refuse = |why| {
            unusable(
                format!("`{}` {why}, so nothing was taken", file.display()),
                "delete it, or export it again",
            )
        };
        let bytes = fs::read(&file)?;
        if let Some(later) = later_version(&bytes) {
            let message = format!("`{}`: {later}, so nothing was taken", file.display());
            return Err(unusable(message, LaterVersion::FIX));
        }
        let record =
            Record::from_bytes(&bytes.clone().into()).ok_or_else(|| refuse("is damaged"))?;
        let name = Some(name_of(&record, &bytes)).filter(|it| file.ends_with(it));
        Ok((
            name.ok_or_else(|| refuse("does not have the contents that its name stands for"))?,
            bytes,
            record,
        ))
    };
    files.into_iter().map(read).collect()
}

pub fn import(path: &Path, site: &Site) -> Result<Transferred> {
    let files = BTreeMap::from_iter(read(path)?.into_iter().map(|(name, bytes, _)| (name, bytes)));
    let folder = Shelf::of(site).imports_folder();
    let done = put(files.into_iter().collect(), &folder, |path, bytes| write_private(path, bytes))?;
    Shelf::prune(&folder, done.written.len());
    Ok(done)
}

/// Each test's verdict, and all that it reaches by itself.
fn summarise(records: Vec<Record>) -> BTreeMap<String, (&'static str, BTreeSet<String>)> {
    let mut all = BTreeMap::new();
    for traces in records.iter().rev().map(Traces::of) {
        let spell = |at: &u32| match &traces.subjects[*at as usize] {
            (Source::Variable(name), _) => format!("${name}"),
            (source, Part::Piece(name)) if !name.is_empty() => format!("{}:{name}", source.name()),
            (source, _) => source.name().to_owned(),
        };
        all.extend(traces.all.values().filter(|it| it.unit.is_test).map(|it| {
            let verdict = if it.unit.has_failed {
                "failed"
            } else if it.unit.is_green() {
                "passed"
            } else {
                "stale"
            };
            (it.unit.name.clone(), (verdict, it.subjects.iter().map(spell).collect()))
        }));
    }
    all
}

/// Between two exports, or between one and this worktree's records.
pub fn diff_traces(
    before: &Path,
    after: Option<&Path>,
    site: &Site,
) -> Result<Vec<TraceDifference>> {
    let exported =
        |path| read(path).map(|all| Vec::from_iter(all.into_iter().map(|(.., record)| record)));
    let (before, after) = (
        exported(before)?,
        after.map_or_else(|| Ok(Shelf::of(site).all_with_imports()), exported)?,
    );
    let (before, after, nothing) = (summarise(before), summarise(after), BTreeSet::new());
    let difference = |test: &String| {
        let [was, now] = [before.get(test), after.get(test)];
        let [old, new] = [was, now].map(|it| it.map_or(&nothing, |(_, reach)| reach));
        let (gained, lost) =
            (new.difference(old).cloned().collect(), old.difference(new).cloned().collect());
        (was != now).then(|| TraceDifference {
            test: test.clone(),
            before: was.map(|it| it.0),
            after: now.map(|it| it.0),
            gained,
            lost,
        })
    };
    Ok(BTreeSet::from_iter(before.keys().chain(after.keys()))
        .into_iter()
        .filter_map(difference)
        .collect())
}
