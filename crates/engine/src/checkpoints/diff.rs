//! Shows how a file changed. The contents of a credential file are never shown.

use std::os::unix::ffi::OsStringExt;
use std::{fs, io};

use jackstay_journal::checkpoints::Timeline;
use jackstay_rules::{Policy, unreadable_paths};
use jackstay_secrets::{Redactor, credential, may_be_credential};
use jackstay_worktree::{ContentId, Contents, Entry, Kind, Site, TreePath};
use schemars::JsonSchema;
use serde::Serialize;

/// The time that a diff takes grows with the square of the lines that differ.
pub(super) const TEXT_BYTES: u64 = 512 << 10;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct FileDiff {
    pub path: TreePath,
    /// `created`, `deleted` or `changed`.
    pub change: &'static str,
    /// In the unified format, with secrets redacted.
    pub diff: String,
}

pub(crate) struct Differ<'a> {
    site: &'a Site,
    timeline: &'a Timeline,
    contents: Contents,
    redactor: Redactor,
    policy: Policy,
}

impl<'a> Differ<'a> {
    pub fn new(site: &'a Site, timeline: &'a Timeline) -> io::Result<Self> {
        Ok(Self {
            site,
            timeline,
            contents: timeline.contents()?,
            redactor: jackstay_journal::redactor(site),
            policy: Policy::load(site),
        })
    }

    /// From the store, or from the tree if that version is there and has not been saved yet.
    pub fn bytes(&self, path: &TreePath, entry: Entry) -> Option<Vec<u8>> {
        let file = self.timeline.root().join(path.as_path());
        let on_disk = || match entry.kind {
            Kind::Link => fs::read_link(&file).ok().map(|to| to.into_os_string().into_vec()),
            _ => file.is_file().then(|| fs::read(&file).ok()).flatten(),
        };
        let stored = self.contents.read(entry.content).ok();
        stored.or_else(|| on_disk().filter(|bytes| ContentId::of(bytes) == entry.content))
    }

    /// Empty for no file. None unless it is text that can be compared.
    pub fn text(&self, path: &TreePath, entry: Option<Entry>) -> Option<String> {
        let Some(entry) = entry.filter(|it| it.kind != Kind::Folder) else {
            return Some(String::new());
        };
        let bytes = (entry.size <= TEXT_BYTES).then(|| self.bytes(path, entry)).flatten()?;
        String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
    }

    /// None for a folder that only comes or goes.
    pub fn of(
        &mut self,
        path: &TreePath,
        before: Option<Entry>,
        after: Option<Entry>,
    ) -> Option<FileDiff> {
        let texts = self.text(path, before).zip(self.text(path, after));
        self.between(path, before, after, texts)
    }

    pub(super) fn between(
        &mut self,
        path: &TreePath,
        before: Option<Entry>,
        after: Option<Entry>,
        texts: Option<(String, String)>,
    ) -> Option<FileDiff> {
        let change = match (before, after) {
            (None, Some(only)) | (Some(only), None) if only.kind == Kind::Folder => return None,
            (None, _) => "created",
            (_, None) => "deleted",
            _ => "changed",
        };
        let name = |side, entry: Option<Entry>| {
            entry.map_or("/dev/null".to_owned(), |_| format!("{side}/{path}"))
        };
        let mut diff = format!("--- {}\n+++ {}\n", name("a", before), name("b", after));
        if let Some((old, new)) =
            before.zip(after).filter(|(old, new)| old.mode != new.mode && old.kind == new.kind)
        {
            diff += &format!("mode {:o} becomes {:o}\n", old.mode, new.mode);
        }
        let file = self.timeline.root().join(path.as_path());
        match texts {
            _ if before.map(|it| it.content) == after.map(|it| it.content) => {}
            _ if may_be_credential(&file) || credential(&file, self.site.home()).is_some() => {
                diff += "the contents are withheld: this may hold credentials\n";
            }
            // An agent may ask for a diff too.
            _ if unreadable_paths(&self.policy, self.site).is_some_and(|test| test(&file)) => {
                diff += "the contents are withheld: the policy protects this path\n";
            }
            None => diff += "the contents differ: binary, large or not saved\n",
            Some((old, new)) => {
                // Whole texts, since a hunk may start in the middle of a key.
                let [old, new] = [old, new].map(|text| self.redactor.text(&text).into_owned());
                diff.extend(
                    diffy::create_patch(&old, &new).to_string().split_inclusive('\n').skip(2),
                );
            }
        }
        Some(FileDiff { path: path.clone(), change, diff })
    }
}
