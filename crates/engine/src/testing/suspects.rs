//! What may have broken a test, with who changed it.

use std::path::Path;

use jackstay_testing::Suspect;
use jackstay_worktree::{BlobId, Site};
use schemars::JsonSchema;
use serde::Serialize;

use crate::chart::{ChartError, ask};
use crate::history::{Authorship, BlameRequest, Source, last_authors};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Suspects {
    pub test: String,
    /// Nearest first.
    pub suspects: Vec<BlamedSuspect>,
    /// Why the test's trace may lack some of what it reaches.
    pub blind: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BlamedSuspect {
    #[serde(flatten)]
    pub suspect: Suspect,
    /// The last change to it that was recorded.
    pub author: Option<Authorship>,
    /// The command that puts its file back.
    pub undo: Option<String>,
}

/// `since` is a commit or a snapshot, in place of the test's last pass.
pub fn suspects(
    test: &str,
    since: Option<&str>,
    site: &Site,
    cwd: &Path,
) -> Result<Suspects, ChartError> {
    let found = ask(site, |store| Ok(jackstay_testing::suspects(test, since, site, store)?))?;
    let request = |it: &Suspect| {
        let lines = it.lines.map(|[first, last]| first as usize..=last as usize);
        Some(BlameRequest { path: site.project().join(it.path.as_ref()?), lines })
    };
    let requests = Vec::from_iter(found.suspects.iter().filter_map(request));
    let mut authors = last_authors(&requests, found.passed_at, site).into_iter();
    let blamed = |suspect: Suspect| {
        let author = suspect.path.as_ref().and_then(|_| authors.next()?);
        let undo = suspect.path.as_deref().and_then(|path| undo(path, author.as_ref(), site, cwd));
        BlamedSuspect { suspect, author, undo }
    };
    let suspects = found.suspects.into_iter().map(blamed).collect();
    Ok(Suspects { test: found.test, suspects, blind: found.blind })
}

fn undo(path: &str, author: Option<&Authorship>, site: &Site, cwd: &Path) -> Option<String> {
    let is_saved = |it: &&Authorship| matches!(it.source, Source::Call | Source::Uncertain);
    let whole = site.project().join(path);
    let quoted = crate::path_argument(&whole, cwd)?;
    match author.filter(is_saved).and_then(|it| it.step.as_ref()) {
        Some(step) => Some(format!(
            "jackstay rewind {} --before -r 'it broke a test' {quoted}",
            step.id.short()
        )),
        None => {
            let repo = site.repo()?;
            let committed = repo.blob_at("HEAD", path.as_ref())?;
            let is_edited = std::fs::read(&whole)
                .ok()
                .is_none_or(|now| BlobId::of(&now, Some(&repo)) != committed);
            is_edited.then(|| format!("git restore -p -s HEAD -- {quoted}"))
        }
    }
}
