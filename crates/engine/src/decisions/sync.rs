//! Exchanges decisions with other machines, through a ref on a git remote.

use std::ffi::OsStr;

use jackstay_decisions::{Exchanged, Parcel};
use jackstay_worktree::Site;
use serde::Serialize;

use super::{Book, DecisionError, judge, unusable};

const REF: &str = "refs/jackstay/decisions";
const FILE: &str = "decisions.json";

/// Others may push between our fetch and our push.
const TRIES: usize = 8;

#[derive(Debug, Serialize)]
pub struct Synced {
    pub sent: usize,
    #[serde(flatten)]
    pub exchanged: Exchanged,
}

struct Remote<'a> {
    site: &'a Site,
    name: &'a str,
}

impl Remote<'_> {
    fn git(&self, words: &[&str]) -> Result<String, String> {
        let words = Vec::from_iter(words.iter().map(OsStr::new));
        crate::git::git(self.site, self.site.project(), &words)
            .map(|it| String::from_utf8_lossy(&it).trim().to_owned())
    }

    /// Its commit and what that holds, unless nobody has pushed yet.
    fn fetch(&self) -> Result<Option<(String, String)>, String> {
        let listed = self.git(&["ls-remote", "--", self.name, REF])?;
        let Some(commit) = listed.split_whitespace().next() else { return Ok(None) };
        self.git(&[
            "fetch",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--refmap=",
            "--",
            self.name,
            REF,
        ])?;
        Ok(Some((commit.to_owned(), self.git(&["cat-file", "blob", &format!("{commit}:{FILE}")])?)))
    }

    fn store(&self, kind: &str, bytes: &[u8]) -> Result<String, String> {
        let file =
            tempfile::NamedTempFile::new().and_then(|it| std::fs::write(&it, bytes).map(|()| it));
        let file = file.map_err(|error| error.to_string())?;
        self.git(&["hash-object", "-w", "--no-filters", "-t", kind, &file.path().to_string_lossy()])
    }

    fn push(&self, parcel: &Parcel, parent: Option<&str>) -> Result<(), String> {
        let blob = hex::decode(self.store("blob", &parcel.to_bytes())?)
            .map_err(|error| error.to_string())?;
        let tree = self.store("tree", &[format!("100644 {FILE}\0").as_bytes(), &blob].concat())?;
        let mut words = vec!["-c", "user.name=Jackstay", "-c", "user.email=jackstay@localhost"];
        words.extend(["commit-tree", "--no-gpg-sign", "-m", "Decisions", &tree]);
        words.extend(parent.into_iter().flat_map(|it| ["-p", it]));
        let commit = self.git(&words)?;
        self.git(&[
            "push",
            "--no-verify",
            "--no-follow-tags",
            "--",
            self.name,
            &format!("{commit}:{REF}"),
        ])
        .map(drop)
    }
}

pub fn sync_decisions(book: &mut Book, remote: &str) -> Result<Synced, DecisionError> {
    let (site, mut earlier) = (book.site(), None::<Exchanged>);
    let (remote, judge) = (Remote { site, name: remote }, judge(site)?);
    let failure = |why: &str| {
        unusable(
            why,
            &format!("check that `git ls-remote {}` works, and that you may push", remote.name),
        )
    };
    let mut refusal = String::new();
    for _ in 0..TRIES {
        let fetched = remote.fetch().map_err(|why| failure(&why))?;
        let theirs = fetched
            .as_ref()
            .map(|(_, text)| Parcel::from_bytes(text.as_bytes()))
            .transpose()?
            .unwrap_or_default();
        let mut exchanged = book.receive(&theirs, &judge)?;
        if let Some(earlier) = earlier.take() {
            exchanged.received.extend(earlier.received);
            exchanged.audit.conflicts.extend(earlier.audit.conflicts);
        }
        let (ours, parent) = (book.parcel(), fetched.as_ref().map(|(commit, _)| commit.as_str()));
        let sent = ours.count_beyond(&theirs);
        match (sent > 0).then(|| remote.push(&ours, parent)) {
            Some(Err(why)) => (earlier, refusal) = (Some(exchanged), why),
            _ => return Ok(Synced { sent, exchanged }),
        }
    }
    Err(failure(&refusal))
}
