//! Takes architecture decision records into the ledger, and keeps up with them.

mod reading;

use std::path::{Path, PathBuf};

use jackstay_worktree::{is_file_of_kind, real_path};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::book::Book;
use crate::decision::{Decision, PERSON, Status, id_from};
use crate::error::{Result, unusable};
use crate::ledger::Ledger;

const DEEPEST: usize = 4;

/// It starts the last line of a reason, which names the record. So a clone knows where each came from.
const FROM: &str = "From ";

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub added: Vec<Decision>,
    /// Those that were imported before, and whose status has followed their record.
    pub changed: Vec<Decision>,
    /// How many had been imported before.
    pub known: usize,
    /// The files that are no records, each with why.
    pub skipped: Vec<(PathBuf, String)>,
}

fn markdown_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut paths =
        Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
    paths.sort();
    let own = |path: PathBuf| match path.is_dir() {
        true if depth < DEEPEST && !path.is_symlink() => markdown_below(&path, depth + 1),
        false if is_file_of_kind(&path, &["md"]) => vec![path],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(own).collect()
}

fn source_of(decision: &Decision) -> Option<&str> {
    decision.reason.lines().next_back()?.strip_prefix(FROM)
}

impl Book<'_> {
    /// The records stay as they are, and are not judged.
    pub fn import(&mut self, folder: &Path) -> Result<Imported> {
        let worktree = self.worktree_to_write()?;
        let files =
            if folder.is_file() { vec![folder.to_owned()] } else { markdown_below(folder, 0) };
        if files.is_empty() {
            return Err(unusable(
                format!("`{}` holds no Markdown files", folder.display()),
                "name a folder of records, such as `docs/adr` or `.riftguard/decisions`",
            ));
        }
        let (mut done, mut found) = (Imported::default(), Vec::new());
        for path in files {
            match self.read_record(&path) {
                Ok(decision) => found.push(decision),
                Err(why) => done.skipped.push((path, why)),
            }
        }
        self.change(|ledger| take(found, &mut done, ledger, worktree))?;
        Ok(done)
    }

    fn read_record(&self, path: &Path) -> Result<Decision, String> {
        let (it, whole) = (reading::read(path)?, real_path(path));
        // What lies above another project's folder of records is no business of this one.
        let top = Some(self.site.project()).filter(|it| whole.starts_with(it));
        let top = top.or(whole.ancestors().nth(2)).unwrap_or(Path::new("/"));
        let source = whole.strip_prefix(top).unwrap_or(&whole).display();
        let (id, reason) = (
            id_from(&[&it.topic, &it.choice, &it.date]),
            format!("{}\n\n{FROM}{source}.", it.reason.trim_end()),
        );
        Decision { id, reason, ..it }.cleaned(&mut self.redactor()).map_err(|it| it.to_string())
    }
}

/// What the user or a judge has ended or held here stays so, and so does what the user has kept.
fn follows_its_record(decision: &Decision, record: &Decision) -> bool {
    match (decision.status, record.status) {
        (Status::Rejected | Status::Superseded, _) => false,
        (_, Status::Rejected | Status::Superseded) => true,
        (Status::Held, _) => decision.against.is_empty(),
        (Status::Active, _) => decision.revision == 0,
    }
}

fn take(
    found: Vec<Decision>,
    done: &mut Imported,
    ledger: &mut Ledger,
    worktree: &Path,
) -> Result<()> {
    let current = FxHashSet::from_iter(found.iter().map(|it| it.id.clone()));
    let (mut places, mut by_source) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
    for (at, decision) in ledger.decisions().enumerate() {
        places.insert(decision.id.clone(), at);
        if let Some(source) = source_of(decision).filter(|_| !current.contains(&decision.id)) {
            by_source.entry(source.to_owned()).or_default().push(at);
        }
    }
    for mut record in found {
        // What the same file said before.
        let mut earlier =
            source_of(&record).and_then(|it| by_source.remove(it)).unwrap_or_default();
        let redated =
            earlier.iter().find(|at| ledger.entries[**at].decision.says_the_same_as(&record));
        let own = places.get(&record.id).or(redated).copied();
        earlier.retain(|at| Some(*at) != own && ledger.entries[*at].decision.is_live());
        let mut changes = Vec::from_iter(earlier.iter().map(|at| (*at, Status::Superseded)));
        if let Some(at) = own {
            let old = &ledger.entries[at].decision;
            let follows = !earlier.is_empty() || follows_its_record(old, &record);
            changes.extend((follows && old.status != record.status).then_some((at, record.status)));
            ledger.entries[at].catch_up(worktree)?;
            done.known += 1;
        } else {
            let at = ledger.entries.len();
            record.replaces =
                earlier.iter().map(|at| ledger.entries[*at].decision.id.clone()).collect();
            places.insert(record.id.clone(), at);
            ledger.add(record.clone(), worktree)?;
            ledger.announce_record(at, PERSON, false);
            done.added.push(record);
        }
        for (at, status) in changes {
            ledger.revise(at, worktree, |it| it.status = status)?;
            ledger.announce_change(at);
            done.changed.push(ledger.entries[at].decision.clone());
        }
    }
    Ok(())
}
