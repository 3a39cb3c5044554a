//! The secrets that a run has met in its results, kept as keyed fingerprints beside its marks.
//!
//! A later call may hold one with nothing to mark it, or encoded. The file is a list of records,
//! each a fingerprint and the tag of its secret's placeholder. A run that has met none has no file.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use jackstay_model::AgentId;
use jackstay_secrets::{Fingerprinter, Redactor, digest};
use jackstay_worktree::{Environment, Site};

use crate::layout::{open_private, run_name};
use crate::redactor::project_key;

pub(crate) const FOLDER: &str = "marks/secrets-v1";

const TAG_DIGITS: usize = 8;
const RECORD_BYTES: usize = 8 + TAG_DIGITS;

/// Enough for some five hundred keys. Every hook of the run reads them all.
const MOST_RECORDS: usize = 16 << 10;

type Tag = [u8; TAG_DIGITS];

pub(crate) struct MetSecrets {
    env: Environment,
    project: PathBuf,
    /// Read at the first secret.
    key: OnceLock<Option<Vec<u8>>>,
    tags: RwLock<HashMap<u64, Tag>>,
}

impl MetSecrets {
    pub(crate) fn none(site: &Site) -> Arc<Self> {
        Self::with(HashMap::new(), site)
    }

    pub(crate) fn load(agent: &AgentId, site: &Site) -> Arc<Self> {
        let read = |state: PathBuf| fs::read(state.join(FOLDER).join(run_name(agent)));
        let files: Vec<_> = site.existing_state_dirs().into_iter().flat_map(read).collect();
        let records = files.iter().flat_map(|bytes| bytes.as_chunks::<RECORD_BYTES>().0);
        let parse = |record: &[u8; RECORD_BYTES]| {
            Some((u64::from_le_bytes(*record.first_chunk()?), *record.last_chunk()?))
        };
        Self::with(records.filter_map(parse).collect(), site)
    }

    fn with(tags: HashMap<u64, Tag>, site: &Site) -> Arc<Self> {
        let (env, project) = (site.env().clone(), site.project().to_owned());
        Arc::new(Self { env, project, key: OnceLock::new(), tags: RwLock::new(tags) })
    }

    fn key(&self) -> Option<&[u8]> {
        let load = || project_key(&Site::locate(self.env.clone(), &self.project)).ok();
        self.key.get_or_init(load).as_deref()
    }

    pub(crate) fn tag_of(&self, secret: &str) -> Option<String> {
        digest([self.key()?, secret.as_bytes()]).get(..TAG_DIGITS).map(str::to_owned)
    }

    /// Makes `redactor` take these out too, with those that are learnt later.
    pub(crate) fn teach(self: &Arc<Self>, redactor: Redactor) -> Redactor {
        let met = Arc::clone(self);
        redactor.recognising(Arc::new(move |text| met.carried_by(text).unwrap_or_default()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tags.read().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    fn carried_by(&self, text: &str) -> Option<Vec<String>> {
        let prints = Fingerprinter::new(self.key()?).of_argument(text);
        let tags = self.tags.read().unwrap_or_else(PoisonError::into_inner);
        let found: BTreeSet<&Tag> = prints.iter().filter_map(|it| tags.get(it)).collect();
        let plain = found.into_iter().filter(|tag| tag.iter().all(u8::is_ascii_hexdigit));
        Some(plain.map(|tag| String::from_utf8_lossy(tag).into_owned()).collect())
    }

    /// Gives the records that are new, for [`store`].
    pub(crate) fn learn(&self, secrets: &[&str]) -> Vec<u8> {
        let mut records = Vec::new();
        let mut tags = self.tags.write().unwrap_or_else(PoisonError::into_inner);
        for secret in secrets {
            let tag = self.tag_of(secret).and_then(|it| Tag::try_from(it.as_bytes()).ok());
            let Some((key, tag)) = self.key().zip(tag) else { break };
            for print in Fingerprinter::new(key).of_secret(secret) {
                if tags.len() < MOST_RECORDS && !tags.contains_key(&print) {
                    tags.insert(print, tag);
                    records.extend(print.to_le_bytes().into_iter().chain(tag));
                }
            }
        }
        records
    }
}

pub(crate) fn store(records: &[u8], agent: &AgentId, site: &Site) -> io::Result<()> {
    let append_in = |state: &Path| {
        let path = state.join(FOLDER).join(run_name(agent));
        open_private(&path, File::options().append(true))?.write_all(records)
    };
    if records.is_empty() {
        return Ok(());
    }
    let appended = site.state_dir().and_then(|state| append_in(&state));
    appended.or_else(|_| append_in(&site.fallback_state_dir()?))
}
