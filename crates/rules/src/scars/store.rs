//! Where scars are kept, and which of them are in force.
//!
//! Accepting a scar writes it into the worktree, to be committed, and keeps a copy in the project's
//! state. That copy is what holds in every worktree and on every branch. A repository's file can add
//! to it, but only the user can take it away.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use jackstay_worktree::{LaterVersion, SCARS_FOLDER, Site, files_of_kind, write_private};
use schemars::JsonSchema;
use serde::Serialize;

use super::file::{Scar, Status, with_status};
use crate::policy::Problem;
use crate::policy::store::{keep_as_last_good, last_good, read_policy};
use crate::policy::yaml::VERSION;

const ACCEPTED: &str = "scars/accepted";
const PROPOSED: &str = "scars/proposed";
const PROPOSED_FOR_USER: &str = "scars/proposed-global";

/// In order of authority.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ScarOrigin")]
pub enum Origin {
    /// The user's own, for every project.
    Global,
    /// The user's decision for this project.
    Accepted,
    /// A file in the worktree or the main checkout.
    Repository,
    Proposal,
    /// A proposal that is meant for every project.
    GlobalProposal,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Known {
    #[serde(flatten)]
    pub scar: Scar,
    pub origin: Origin,
    pub file: PathBuf,
    /// The repository's file of the same id, which is the one that people edit.
    pub shared_file: Option<PathBuf>,
    /// What that file says, where it differs.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "DamagedScar")]
pub struct Damaged {
    pub file: PathBuf,
    pub problem: Problem,
    /// An earlier or accepted version of it is in force.
    pub is_covered: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Scars {
    /// Two may have one id, if the repository's file differs from what was accepted.
    pub all: Vec<Known>,
    pub damaged: Vec<Damaged>,
}

/// The folders whose scars can be in force.
pub(super) fn folders(site: &Site) -> Vec<(Origin, PathBuf)> {
    let mut folders = vec![(Origin::Global, site.config_dir().join("scars"))];
    folders.extend(site.state_path().map(|state| (Origin::Accepted, state.join(ACCEPTED))));
    let main = Some(site.main_checkout()).filter(|main| *main != site.project());
    let checkouts = [site.project()].into_iter().chain(main);
    folders.extend(checkouts.map(|root| (Origin::Repository, root.join(SCARS_FOLDER))));
    folders
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    files_of_kind(folder, &["yaml", "yml"])
}

fn id_at(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn read(site: &Site, path: &Path) -> Option<Result<(Scar, String), Problem>> {
    let (text, problem) = read_policy(site, path)?;
    Some(problem.map_or_else(|| Ok((Scar::read(&id_at(path), &text)?, text)), Err))
}

/// None if there is no such file.
pub fn check_file(site: &Site, path: &Path) -> Option<Result<Scar, Problem>> {
    Some(read(site, path)?.map(|(scar, _)| scar))
}

impl Scars {
    /// Every folder that [`Self::load`] reads.
    pub fn folders(site: &Site) -> impl Iterator<Item = (Origin, PathBuf)> {
        let proposals = site.existing_state_dirs().into_iter().flat_map(|state| {
            [
                (Origin::Proposal, state.join(PROPOSED)),
                (Origin::GlobalProposal, state.join(PROPOSED_FOR_USER)),
            ]
        });
        folders(site).into_iter().chain(proposals)
    }

    pub fn load(site: &Site) -> Self {
        let mut scars = Self::default();
        let mut places = std::collections::HashMap::new();
        for (origin, folder) in Self::folders(site) {
            for file in files_in(&folder) {
                let id = id_at(&file);
                let is_known = places.contains_key(&id);
                let Some(scar) = scars.read_or_recall(site, &file, origin, is_known) else {
                    continue;
                };
                let known = Known { scar, origin, file, shared_file: None, note: None };
                let first = *places.entry(id).or_insert(scars.all.len());
                if scars.all.get_mut(first).is_none_or(|first| first.stands_beside(&known)) {
                    scars.all.push(known);
                }
            }
        }
        scars
    }

    fn read_or_recall(
        &mut self,
        site: &Site,
        file: &Path,
        origin: Origin,
        is_known: bool,
    ) -> Option<Scar> {
        let is_proposal = matches!(origin, Origin::Proposal | Origin::GlobalProposal);
        match read(site, file)? {
            Ok((scar, _)) if is_proposal => Some(Scar { status: Status::Proposed, ..scar }),
            Ok((scar, text)) => {
                if !is_known && origin != Origin::Accepted {
                    keep_as_last_good(site, file, &text);
                }
                Some(scar)
            }
            Err(problem) => {
                let earlier = last_good(site, file).filter(|_| !is_known && !is_proposal);
                let earlier = earlier.and_then(|text| Scar::read(&id_at(file), &text).ok());
                let is_covered = is_known || earlier.is_some();
                self.damaged.push(Damaged { file: file.to_owned(), problem, is_covered });
                earlier
            }
        }
    }

    pub fn in_force(&self) -> impl Iterator<Item = &Known> {
        self.all.iter().filter(|known| known.scar.status == Status::Active)
    }

    /// Those in force that have the rule of `scar`, with whatever mode and reason.
    pub fn versions_of(&self, scar: &Scar, is_global: bool) -> impl Iterator<Item = &Known> {
        let words = |scar: &Scar| Vec::from_iter(scar.rule.as_str().split_whitespace()).join(" ");
        let rule = words(scar);
        self.in_force().filter(move |it| it.is_global() == is_global && words(&it.scar) == rule)
    }

    /// Gives its file. It is in force nowhere.
    pub fn propose(site: &Site, scar: &Scar, is_global: bool) -> io::Result<PathBuf> {
        let save = |state: io::Result<PathBuf>| {
            let state = state?;
            let [other, own] = if is_global {
                [PROPOSED, PROPOSED_FOR_USER]
            } else {
                [PROPOSED_FOR_USER, PROPOSED]
            }
            .map(|folder| file_in(&state.join(folder), &scar.id));
            LaterVersion::spare(&other, VERSION)?;
            write_own(&own, scar.to_yaml())?;
            remove(&other).map(|_| own)
        };
        save(site.state_dir()).or_else(|error| match error.kind() {
            ErrorKind::Unsupported => Err(error),
            _ => save(site.fallback_state_dir()),
        })
    }

    /// Puts the scar in force as its file has it, and gives the file that people may edit.
    pub fn accept(&self, site: &Site, known: &Known, is_global: bool) -> io::Result<PathBuf> {
        let id = &known.scar.id;
        let shared =
            known.shared_file.as_ref().filter(|file| matches!(read(site, file), Some(Ok(_))));
        let source = shared.unwrap_or(&known.file);
        let text = text_with(site, source, &known.scar, Status::Active);
        let own = file_in(&site.state_dir()?.join(ACCEPTED), id);
        // Nothing changes unless all of it can.
        let proposals = self.all.iter().filter(|it| it.scar.id == *id && it.is_proposal());
        proposals.map(|it| &it.file).chain([&own]).try_for_each(|file| check_writable(file))?;
        let file = if is_global || known.is_global() {
            let global = file_in(&site.config_dir().join("scars"), id);
            write_own(&global, &text)?;
            remove(&own)?;
            global
        } else {
            let file = file_in(&site.project().join(SCARS_FOLDER), id);
            let file = if source.starts_with(site.project()) && source.parent() == file.parent() {
                source.clone()
            } else {
                file
            };
            write_shared(site, &file, &text)?;
            write_own(&own, &text)?;
            file
        };
        self.remove_proposals(id)?;
        Ok(file)
    }

    /// Takes it out of force, and keeps it on record. Gives the files that changed.
    pub fn retire(&self, site: &Site, known: &Known) -> io::Result<Vec<PathBuf>> {
        let (mut changed, shared) = (Vec::new(), shared_files(site.project(), &known.scar.id));
        shared.iter().try_for_each(|file| LaterVersion::spare(file, VERSION))?;
        let retired = |file: &Path| text_with(site, file, &known.scar, Status::Retired);
        if known.origin == Origin::Global {
            write_own(&known.file, retired(&known.file))?;
            changed.push(known.file.clone());
        } else {
            write_own(
                &file_in(&site.state_dir()?.join(ACCEPTED), &known.scar.id),
                retired(&known.file),
            )?;
        }
        for file in shared {
            write_shared(site, &file, &retired(&file))?;
            changed.push(file);
        }
        self.remove_proposals(&known.scar.id)?;
        Ok(changed)
    }

    /// Deletes it from this worktree and from the user's folders. Gives the files that went.
    pub fn remove(&self, site: &Site, id: &str) -> io::Result<Vec<PathBuf>> {
        let own = self.all.iter().filter(|it| it.scar.id == id && it.origin != Origin::Repository);
        let damaged = self.damaged.iter().map(|it| &it.file).filter(|file| id_at(file) == id);
        let mut files = shared_files(site.project(), id);
        files.extend(own.map(|known| &known.file).chain(damaged).cloned());
        files.extend(site.state_path().map(|state| file_in(&state.join(ACCEPTED), id)));
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()) && file.symlink_metadata().is_ok());
        files.iter().try_for_each(|file| remove(file))?;

        // Another checkout's copy is not ours to delete, so it is overruled instead.
        let worktrees = site.repo().map(|repo| repo.worktrees().to_vec()).unwrap_or_default();
        let is_elsewhere = worktrees.iter().any(|root| !shared_files(root, id).is_empty());
        if let Some(known) = self.all.iter().find(|it| it.scar.id == id).filter(|_| is_elsewhere) {
            let retired = Scar { status: Status::Retired, ..known.scar.clone() };
            write_own(&file_in(&site.state_dir()?.join(ACCEPTED), id), retired.to_yaml())?;
        }
        Ok(files)
    }

    pub fn remove_proposals(&self, id: &str) -> io::Result<()> {
        let proposals = self.all.iter().filter(|it| it.scar.id == id && it.is_proposal());
        proposals.into_iter().try_for_each(|known| remove(&known.file))
    }
}

impl Known {
    pub fn is_global(&self) -> bool {
        matches!(self.origin, Origin::Global | Origin::GlobalProposal)
    }

    pub fn is_proposal(&self) -> bool {
        matches!(self.origin, Origin::Proposal | Origin::GlobalProposal)
    }

    /// Takes note of a later file with the same id, and says whether that counts on its own too.
    fn stands_beside(&mut self, other: &Known) -> bool {
        if other.origin != Origin::Repository {
            return true;
        } else if self.origin == Origin::Repository || self.shared_file.is_some() {
            return false;
        }
        self.shared_file = Some(other.file.clone());
        if self.scar.rule == other.scar.rule {
            // A test restricts no call, so the committed ones hold without being accepted.
            self.scar.tests.clone_from(&other.scar.tests);
        }
        let (ours, theirs, id) = (&self.scar, &other.scar, &self.scar.id);
        let is_edited = ours.rule != theirs.rule || ours.mode != theirs.mode;
        self.note = match (ours.status, theirs.status) {
            (Status::Active, Status::Retired) => Some(format!(
                "its file says that it is retired; `jackstay scar retire {id}` agrees"
            )),
            (Status::Active, Status::Active) if is_edited => Some(format!(
                "its file was edited, and both versions hold; `jackstay scar accept {id}` keeps the file's alone"
            )),
            _ => None,
        };
        ours.status == Status::Active && theirs.status == Status::Active && is_edited
    }
}

impl Damaged {
    pub fn is_proposal(&self) -> bool {
        let folder = self.file.parent().unwrap_or(&self.file);
        folder.ends_with(PROPOSED) || folder.ends_with(PROPOSED_FOR_USER)
    }

    pub fn id(&self) -> String {
        id_at(&self.file)
    }
}

impl fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, Problem { line, message, .. }) = (self.file.display(), &self.problem);
        let state = if self.is_covered {
            "Its last good version holds, as do"
        } else {
            "This scar is not in force, unlike"
        };
        write!(
            formatter,
            "{file}:{line}: {message}. {state} the others; see `jackstay policy lint`."
        )
    }
}

fn check_writable(file: &Path) -> io::Result<()> {
    LaterVersion::spare(file, VERSION)?;
    let probe = file.with_file_name(format!(".probe-{}", std::process::id()));
    write_private(&probe, "").and_then(|()| remove(&probe)).map_err(|error| {
        let (folder, kind) = (file.parent().unwrap_or(file).display(), error.kind());
        let message = format!("`{folder}`: {kind}. Nothing was changed; make that folder writable");
        io::Error::new(kind, message)
    })
}

fn file_in(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{id}.yaml"))
}

fn shared_files(root: &Path, id: &str) -> Vec<PathBuf> {
    files_in(&root.join(SCARS_FOLDER)).into_iter().filter(|file| id_at(file) == id).collect()
}

/// The file's own text with that status, if it then still says so. Else `scar` written afresh.
fn text_with(site: &Site, file: &Path, scar: &Scar, status: Status) -> String {
    let own = read(site, file).and_then(Result::ok).map(|(_, text)| with_status(&text, status));
    let says_so = |text: &String| Scar::read("", text).is_ok_and(|it| it.status == status);
    own.filter(says_so).unwrap_or_else(|| Scar { status, ..scar.clone() }.to_yaml())
}

fn write_own(file: &Path, text: impl AsRef<[u8]>) -> io::Result<()> {
    LaterVersion::spare(file, VERSION).and_then(|()| write_private(file, text))
}

/// A repository may have a link here, which must not lead our write elsewhere.
fn write_shared(site: &Site, file: &Path, text: &str) -> io::Result<()> {
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("`{}`: {error}", file.display()));
    if !jackstay_worktree::real_path(file).starts_with(site.project()) || file.is_symlink() {
        return Err(named(io::Error::other("it is reached through a link")));
    }
    LaterVersion::spare(file, VERSION)?;
    file.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(file, text))
        .map_err(named)
}

fn remove(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(io::Error::new(error.kind(), format!("`{}`: {error}", file.display())))
        }
        _ => Ok(()),
    }
}
