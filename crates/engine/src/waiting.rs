//! Calls that wait for a person, and what the person decides.
//!
//! A waiting call is a file named by its code. A one-time decision is a second file, which the
//! call that uses it renames, so that of two racing calls only one can. Two deliveries of the same
//! call are told from a repeat by the call's id.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use jackstay_model::text::shorten;
use jackstay_model::{Choice, Event, Reach, Verdict};
use jackstay_rules::{Approval, Finding};
use jackstay_secrets::digest;
use jackstay_worktree::{Environment, LaterVersion, Site, write_private};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// After this a call counts as new again, and an unused one-time decision lapses.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Without the letters and digits that are mistaken for each other.
const CODE_LETTERS: &[u8] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";
const CODE_LENGTH: usize = 6;

const CALL_BYTES: usize = 2000;

const DENIALS: &str = jackstay_journal::DENIALS_FOLDER;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WaitingCall {
    version: u32,
    pub code: String,
    pub host: String,
    pub project: PathBuf,
    /// The command, or the tool and its target.
    pub call: String,
    pub objections: Verdict,
    /// All that an approval would cover, each as `rule: effect`.
    pub effects: Vec<String>,
    /// The id of the call that was first refused.
    first_call: Option<String>,
    #[serde(skip)]
    file: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum ApprovalError {
    #[error("no call is waiting under the code `{0}`")]
    NoSuchCode(String),
    #[error("no saved decision has the id `{0}`")]
    NoSuchDecision(String),
    #[error("the waiting call cannot be read: {0}")]
    Later(LaterVersion),
    #[error("cannot save the decision: {0}")]
    Store(#[from] io::Error),
}

pub(crate) enum Standing {
    New(String),
    Repeated(String),
    Allowed,
    Denied,
}

pub(crate) fn folders(site: &Site) -> impl Iterator<Item = PathBuf> {
    // Anyone can make a folder of the fallback's name, so it only counts once it proves to be ours.
    let has_fallback = site.fallback_state_root().exists() && site.fallback_state_dir().is_ok();
    let roots =
        [site.state_root()].into_iter().chain(has_fallback.then(|| site.fallback_state_root()));
    roots.map(|root| root.join("waiting"))
}

fn is_fresh(file: &Path) -> bool {
    let written = file.metadata().and_then(|metadata| metadata.modified());
    written.is_ok_and(|time| time.elapsed().unwrap_or_default() < LIFETIME)
}

fn read(file: &Path) -> Option<WaitingCall> {
    let call: WaitingCall = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    (call.version == VERSION && is_fresh(file))
        .then(|| WaitingCall { file: file.to_owned(), ..call })
}

/// Notes a call that needs a person, and says where it stands.
pub(crate) fn standing(
    site: &Site,
    event: &Event,
    verdict: &Verdict,
    findings: &[Finding],
) -> io::Result<Standing> {
    let mut redactor = jackstay_journal::run_redactor(&event.agent, site);
    // Two effects that differ only in a secret must not share an approval.
    let effect = |finding: &Finding| {
        let whole = finding.effect();
        let kept = redactor.recalled(whole.as_str().into());
        if kept == whole {
            return whole;
        }
        let key = jackstay_journal::project_key(site).unwrap_or_default();
        format!("{kept} ({})", &digest([&key[..], whole.as_bytes()])[..16])
    };
    let mut effects: Vec<String> = findings.iter().map(effect).collect();
    effects.sort();
    effects.dedup();
    let call_id =
        event.call.id.as_ref().map(|id| digest([event.agent.session.as_bytes(), id.as_bytes()]));
    // The call goes first: it shows in context the secrets that a reason may hold bare.
    let quoted = shorten(&redactor.text(&event.call.to_string()), CALL_BYTES).into_owned();
    let mut call = WaitingCall {
        version: VERSION,
        code: String::new(),
        host: event.agent.host.clone(),
        project: site.project().to_string_lossy().as_ref().into(),
        call: quoted,
        objections: verdict.map_text(|text| redactor.clone().text(text).into_owned()),
        effects,
        first_call: call_id.clone(),
        file: PathBuf::new(),
    };
    let identity = call.decision_name();
    call.code = code(&identity);
    for folder in folders(site) {
        // The decision is named by the whole identity: a call with the same short code cannot use it.
        if let Some(standing) = use_decision(&folder, &identity, call_id.as_deref()) {
            let _ = fs::remove_file(folder.join(format!("{}.json", call.code)));
            return Ok(standing);
        }
        while let Some(earlier) = read(&folder.join(format!("{}.json", call.code))) {
            if (&earlier.effects, &earlier.project) == (&call.effects, &call.project) {
                let is_same_call = call_id.is_some() && earlier.first_call == call_id;
                return Ok(if is_same_call {
                    Standing::New(call.code)
                } else {
                    Standing::Repeated(call.code)
                });
            }
            call.code = code(&digest([identity.as_bytes(), call.code.as_bytes()]));
        }
    }
    let text = serde_json::to_string(&call)?;
    let save = |root: PathBuf| {
        forget_old(&root.join("waiting"));
        let file = root.join(format!("waiting/{}.json", call.code));
        LaterVersion::spare(&file, VERSION).and_then(|()| write_private(&file, &text))
    };
    save(site.state_root())
        .or_else(|_| site.fallback_state_dir().and_then(|_| save(site.fallback_state_root())))?;
    Ok(Standing::New(call.code))
}

fn code(digest: &str) -> String {
    let letter = |pair: &[u8]| {
        char::from(
            CODE_LETTERS[(usize::from(pair[0]) * 103 + usize::from(pair[1])) % CODE_LETTERS.len()],
        )
    };
    digest.as_bytes().chunks_exact(2).take(CODE_LENGTH).map(letter).collect()
}

fn use_decision(folder: &Path, name: &str, call_id: Option<&str>) -> Option<Standing> {
    let uses = |word: &str| {
        let (open, used) = (
            folder.join(format!("{name}.{word}")),
            folder.join(format!("{name}.{word}-{}", call_id.unwrap_or("used"))),
        );
        is_fresh(&open) && fs::rename(&open, &used).is_ok() || call_id.is_some() && used.exists()
    };
    if uses("deny") { Some(Standing::Denied) } else { uses("allow").then_some(Standing::Allowed) }
}

fn forget_old(folder: &Path) {
    for entry in
        fs::read_dir(folder).into_iter().flatten().flatten().filter(|it| !is_fresh(&it.path()))
    {
        // Whatever stays is ignored as stale.
        let _ = fs::remove_file(entry.path());
    }
}

/// The waiting calls of every project, oldest first.
pub(crate) fn all(site: &Site) -> Vec<WaitingCall> {
    let entries =
        folders(site).flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
    let mut calls: Vec<WaitingCall> = entries.filter_map(|entry| read(&entry.path())).collect();
    calls.sort_by_cached_key(|call| call.file.metadata().and_then(|it| it.modified()).ok());
    calls
}

/// Removes the calls that `is_unwanted` picks, given each with its JSON. Stale files go too.
pub(crate) fn purge(
    site: &Site,
    is_dry_run: bool,
    is_unwanted: impl Fn(&WaitingCall, &[u8]) -> bool,
) -> io::Result<u64> {
    let mut calls = all(site);
    calls.retain(|call| is_unwanted(call, &fs::read(&call.file).unwrap_or_default()));
    if !is_dry_run {
        folders(site).for_each(|folder| forget_old(&folder));
        calls.iter().try_for_each(|call| fs::remove_file(&call.file))?;
    }
    Ok(calls.len() as u64)
}

/// An empty file, named by the time and a digest of the call, so that it holds no text to forget.
fn note_denial(site: &Site, call: &str) -> io::Result<()> {
    let name = format!("{}-{}", jackstay_journal::now(), denial_name(call));
    write_private(&site.state_dir()?.join(DENIALS).join(name), "")
}

pub(crate) fn denial_name(call: &str) -> String {
    digest([&call.as_bytes()[..call.len().min(CALL_BYTES / 2)]])
}

/// When a person denied a call in this project, and its [`denial_name`].
pub(crate) fn denials(site: &Site) -> Vec<(u64, String)> {
    let folders = site.existing_state_dirs().into_iter().map(|state| state.join(DENIALS));
    let read = |entry: fs::DirEntry| {
        let file = entry.file_name();
        let (time, name) = file.to_str()?.split_once('-')?;
        Some((time.parse().ok()?, name.to_owned()))
    };
    folders.flat_map(fs::read_dir).flatten().flatten().filter_map(read).collect()
}

fn anywhere(env: &Environment) -> Site {
    Site::locate(env.clone(), Path::new("/"))
}

pub fn waiting_calls(env: &Environment) -> Vec<WaitingCall> {
    all(&anywhere(env))
}

/// The call under `code`, in any letter case.
pub fn find(env: &Environment, code: &str) -> Result<WaitingCall, ApprovalError> {
    let found =
        waiting_calls(env).into_iter().find(|call| call.code.eq_ignore_ascii_case(code.trim()));
    let later = |folder: PathBuf| {
        let file = folder.join(format!("{}.json", code.trim().to_uppercase()));
        LaterVersion::of(&fs::read(file).ok()?, VERSION)
    };
    found.ok_or_else(|| match folders(&anywhere(env)).find_map(later) {
        Some(later) => ApprovalError::Later(later),
        None => ApprovalError::NoSuchCode(code.to_owned()),
    })
}

/// Takes a saved decision back.
pub fn remove_decision(env: &Environment, id: &str) -> Result<Approval, ApprovalError> {
    let saved = jackstay_rules::Approvals::load(&anywhere(env))
        .saved
        .into_iter()
        .find(|it| it.id.eq_ignore_ascii_case(id));
    let approval = saved.ok_or_else(|| ApprovalError::NoSuchDecision(id.to_owned()))?;
    fs::remove_file(&approval.file)?;
    Ok(approval)
}

impl WaitingCall {
    /// When it began to wait, in milliseconds since the Unix epoch.
    pub(crate) fn since(&self) -> Option<u64> {
        let written = self.file.metadata().and_then(|it| it.modified()).ok()?;
        Some(written.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as u64)
    }

    fn decision_name(&self) -> String {
        digest(
            self.effects
                .iter()
                .map(String::as_bytes)
                .chain([self.project.as_os_str().as_encoded_bytes()]),
        )
    }

    /// Gives the saved rule, unless the choice is for once.
    pub fn decide(
        &self,
        env: &Environment,
        Choice { allow, reach }: Choice,
    ) -> Result<Option<Approval>, ApprovalError> {
        let site = Site::locate(env.clone(), &self.project);
        let saved = if reach == Reach::Once {
            let name = format!("{}.{}", self.decision_name(), if allow { "allow" } else { "deny" });
            write_private(&self.file.with_file_name(name), "")?;
            None
        } else {
            let project = (reach == Reach::Project).then(|| site.main_checkout());
            Some(Approval::save(&site, allow, project, &self.effects)?)
        };
        if !allow {
            // The denial holds without this note, which only feeds `scar suggest`.
            let _ = note_denial(&site, &self.call);
        }
        // It is decided either way, and a file that stays only lists it as waiting.
        let _ = fs::remove_file(&self.file);
        Ok(saved)
    }
}
