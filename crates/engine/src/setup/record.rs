//! What `setup` remembers, so that `uninstall` can give back the original bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use jackstay_worktree::{LaterVersion, Site};
use serde::{Deserialize, Serialize};

use super::{SetupError, disk, name_of, text_of};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    /// By real path.
    files: BTreeMap<String, Entry>,
    /// The folders that we made.
    folders: BTreeSet<String>,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub origin: Origin,
    /// The file as it was before our first change since anyone else's.
    pub backup: Option<String>,
    /// A digest of the file as we left it.
    written: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    Made,
    /// The user's file, which we changed.
    Changed,
    /// It already held our entries, as in a clone.
    Found,
}

impl Entry {
    pub fn new(origin: Origin, backup: Option<String>, written: &str) -> Self {
        Self { origin, backup, written: digest(written) }
    }

    pub fn rewritten(self, text: &str) -> Self {
        Self { written: digest(text), ..self }
    }

    pub fn is_as_written(&self, text: &str) -> bool {
        self.written == digest(text)
    }

    pub fn original(&self) -> Option<String> {
        text_of(Path::new(self.backup.as_ref()?))
    }
}

impl Record {
    pub fn load(site: &Site) -> Result<Self, SetupError> {
        let path = site.state_root().join("setup.json");
        let Some(text) = disk::read(&path)? else {
            return Ok(Self {
                version: VERSION,
                files: BTreeMap::new(),
                folders: BTreeSet::new(),
                path,
            });
        };
        let record = match LaterVersion::of(text.as_bytes(), VERSION) {
            Some(later) => Err(later.to_string()),
            None => serde_json::from_str::<Self>(&text).map_err(|error| error.to_string()),
        };
        match record {
            Ok(record) => Ok(Self { path, ..record }),
            Err(cause) => Err(SetupError::Record { path, cause }),
        }
    }

    pub fn entry(&self, real: &Path) -> Option<&Entry> {
        self.files.get(&name_of(real))
    }

    pub fn set(&mut self, real: &Path, entry: Entry) {
        self.files.insert(name_of(real), entry);
    }

    pub fn forget(&mut self, real: &Path) {
        self.files.remove(&name_of(real));
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(Path::new)
    }

    /// Notes the folders that writing `file` will make.
    pub fn expect_folders(&mut self, file: &Path) {
        let file = disk::real(file);
        let missing = file.ancestors().skip(1).take_while(|folder| !folder.exists());
        self.folders.extend(missing.map(name_of));
    }

    /// Removes the folders that we made and that are empty, the deepest first.
    pub fn remove_empty_folders(&mut self) {
        for folder in self.folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
        self.folders.retain(|folder| Path::new(folder).exists());
    }

    pub fn save(&mut self) -> Result<(), SetupError> {
        self.expect_folders(&self.path.clone());
        let saved = serde_json::to_string_pretty(self).map_err(std::io::Error::from);
        saved
            .and_then(|text| disk::replace_private(&self.path, &text))
            .map_err(|source| SetupError::Write { path: self.path.clone(), source })
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn delete(mut self) {
        let _ = fs::remove_file(&self.path);
        self.remove_empty_folders();
    }
}

fn digest(text: &str) -> String {
    jackstay_secrets::digest([text.as_bytes()])
}
