//! Listing scars, and what only a person may do with them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jackstay_model::SCAR_PREFIX;
use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{Damaged, Known, Origin, Scar, Scars, Status, check_file, files_in};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use super::ScarError;
use super::backtest::{ScarBacktest, backtest};
use super::hits::{self, HitCount};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedScar {
    #[serde(flatten)]
    pub known: Known,
    #[serde(flatten)]
    pub count: HitCount,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScarList {
    /// Proposals first, then those in force with the busiest first, then the retired.
    pub scars: Vec<ListedScar>,
    pub damaged: Vec<Damaged>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScarDetail {
    #[serde(flatten)]
    pub scar: ListedScar,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScarChange {
    pub id: String,
    /// None for a damaged file.
    pub rule: Option<String>,
    /// None once it is removed.
    pub status: Option<Status>,
    /// Those that were written or deleted, apart from our own state.
    pub files: Vec<PathBuf>,
}

pub fn list_scars(site: &Site) -> ScarList {
    list(Scars::load(site), site)
}

/// Those of one file or folder, which need not be in force.
pub fn list_scars_at(path: &Path, site: &Site) -> Result<ScarList, ScarError> {
    Ok(list(scars_at(path, site)?, site))
}

/// Each file's scar or problem. None if there is no such file or folder.
pub(crate) fn read_files(
    path: &Path,
    site: &Site,
) -> Option<Vec<(PathBuf, Result<Scar, Problem>)>> {
    let files = if path.is_dir() { files_in(path) } else { vec![path.to_owned()] };
    let read = |file: PathBuf| {
        let gone = || Err(Problem::new(1, "it is a link to nothing", "mend or remove it"));
        let scar = check_file(site, &file).unwrap_or_else(gone);
        (file, scar)
    };
    path.exists().then(|| files.into_iter().map(read).collect())
}

fn scars_at(path: &Path, site: &Site) -> Result<Scars, ScarError> {
    let files =
        read_files(&std::path::absolute(path)?, site).ok_or_else(|| ScarError::Unusable {
            message: format!("`{}` does not exist", path.display()),
            fix: "name a scar's file, or a folder of them",
        })?;
    let (mut scars, origin) = (Scars::default(), Origin::Repository);
    for (file, scar) in files {
        match scar {
            Ok(scar) => scars.all.push(Known { scar, origin, file, shared_file: None, note: None }),
            Err(problem) => scars.damaged.push(Damaged { file, problem, is_covered: false }),
        }
    }
    Ok(scars)
}

fn list(Scars { all, damaged }: Scars, site: &Site) -> ScarList {
    let counts = hits::counts(site);
    let listed = |known: Known| ListedScar {
        count: counts.get(&known.scar.id).cloned().unwrap_or_default(),
        known,
    };
    let mut scars: Vec<_> = all.into_iter().map(listed).collect();
    scars.sort_by_key(|it| (it.known.scar.status as u8, std::cmp::Reverse(it.count.hits)));
    ScarList { scars, damaged }
}

/// The whole id, from itself or from any part that only it has.
fn whole_id(typed: &str, scars: &Scars) -> Result<String, ScarError> {
    let wanted = typed.trim().trim_start_matches(SCAR_PREFIX).to_lowercase();
    let ids =
        scars.all.iter().map(|it| it.scar.id.clone()).chain(scars.damaged.iter().map(Damaged::id));
    let mut ids = Vec::from_iter(ids.collect::<BTreeSet<_>>());
    if let Some(exact) = ids.iter().find(|id| id.to_lowercase() == wanted) {
        return Ok(exact.clone());
    }
    let fits = |id: &&String| !wanted.is_empty() && id.to_lowercase().contains(&wanted);
    match Vec::from_iter(ids.iter().filter(fits).take(10).cloned()) {
        mut all if all.len() == 1 => Ok(all.remove(0)),
        all if all.is_empty() => {
            let likeness = |id: &String| crate::names::likeness(id, &wanted);
            ids.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
            ids.truncate(3);
            Err(ScarError::NotFound { id: typed.to_owned(), nearest: ids })
        }
        all => Err(ScarError::Ambiguous { id: typed.to_owned(), all }),
    }
}

/// Of those with that id, the first that is `preferred`, or else the first.
fn find<'s>(
    typed: &str,
    scars: &'s Scars,
    preferred: fn(&Known) -> bool,
) -> Result<&'s Known, ScarError> {
    let id = whole_id(typed, scars)?;
    let named = scars.all.iter().filter(|known| known.scar.id == id);
    named.min_by_key(|known| !preferred(known)).ok_or_else(|| {
        let damaged = scars.damaged.iter().filter(|it| it.id() == id);
        let message = damaged
            .map(|it| format!("{}:{}: {}", it.file.display(), it.problem.line, it.problem.message));
        ScarError::Unusable {
            message: message.collect(),
            fix: "`jackstay policy lint` says how to mend it",
        }
    })
}

pub fn show_scar(id: &str, site: &Site) -> Result<ScarDetail, ScarError> {
    show(id, &Scars::load(site), site)
}

pub fn show_scar_at(id: &str, path: &Path, site: &Site) -> Result<ScarDetail, ScarError> {
    show(id, &scars_at(path, site)?, site)
}

fn show(id: &str, scars: &Scars, site: &Site) -> Result<ScarDetail, ScarError> {
    let known = find(id, scars, |it| it.scar.status != Status::Retired)?.clone();
    let remarks = known.scar.rule.remarks().into_iter().map(|remark| remark.message);
    let notes = known.note.iter().cloned().chain(remarks).collect();
    let count = hits::counts(site).remove(&known.scar.id).unwrap_or_default();
    Ok(ScarDetail { scar: ListedScar { known, count }, notes })
}

/// What it would have stopped in the journal as that is now.
pub fn backtest_scar(id: &str, site: &Site) -> Result<ScarBacktest, ScarError> {
    Ok(backtest(&find(id, &Scars::load(site), Known::is_proposal)?.scar.rule, site))
}

fn change(known: &Known, status: Status, files: Vec<PathBuf>) -> ScarChange {
    let (id, rule) = (known.scar.id.clone(), Some(known.scar.rule.to_string()));
    ScarChange { id, rule, status: Some(status), files }
}

/// Also brings back a retired scar, and takes on an edit of its file. A proposal replaces the
/// scars in force that have its rule.
pub fn accept_scar(id: &str, is_global: bool, site: &Site) -> Result<ScarChange, ScarError> {
    let scars = Scars::load(site);
    let known = find(id, &scars, Known::is_proposal)?;
    let mut files = vec![scars.accept(site, known, is_global)?];
    let older = scars.versions_of(&known.scar, is_global || known.is_global());
    for old in older.filter(|old| known.is_proposal() && old.scar.id != known.scar.id) {
        files.splice(..0, remove_scar(&old.scar.id, site)?.files);
    }
    let now = Scars::load(site);
    Ok(change(find(&known.scar.id, &now, |_| true)?, Status::Active, files))
}

pub fn retire_scar(id: &str, site: &Site) -> Result<ScarChange, ScarError> {
    let scars = Scars::load(site);
    let known = find(id, &scars, |it| it.scar.status == Status::Active)?;
    Ok(change(known, Status::Retired, scars.retire(site, known)?))
}

/// Leaves alone a scar in force that has the same id.
pub fn dismiss_proposal(id: &str, site: &Site) -> Result<(), ScarError> {
    let scars = Scars::load(site);
    Ok(scars.remove_proposals(&whole_id(id, &scars)?)?)
}

pub fn remove_scar(id: &str, site: &Site) -> Result<ScarChange, ScarError> {
    let scars = Scars::load(site);
    let id = whole_id(id, &scars)?;
    let rule = scars.all.iter().find(|it| it.scar.id == id).map(|it| it.scar.rule.to_string());
    let mut files = scars.remove(site, &id)?;
    files.retain(|file| !site.existing_state_dirs().iter().any(|state| file.starts_with(state)));
    Ok(ScarChange { id, rule, status: None, files })
}
