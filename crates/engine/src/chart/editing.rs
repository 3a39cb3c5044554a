//! `chart edit`: replaces definitions by name, all of them or none.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use jackstay_chart::facts::{DefId, Definition, Kind};
use jackstay_chart::{Binder, Chart, Located, Problem};
use jackstay_model::{Action, Replacement};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fitting::fitted;
use super::{ChartError, ask, find};

const SHORTEST_HASH: usize = 6;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DefinitionEdit {
    pub name: String,
    /// The body hash that it had when it was read, or the start of that.
    pub hash: String,
    /// All of the new definition. With none but white space, it is deleted.
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Edited {
    pub old: Located,
    /// What now stands in its place.
    pub new: Option<Located>,
}

#[derive(Default)]
struct FileEdit {
    before: String,
    /// Each span's new text, with the number of its edit.
    parts: Vec<(Range<usize>, String, usize)>,
}

/// A whole file, before and after its edits.
struct Rewrite {
    path: String,
    before: String,
    after: String,
}

fn unusable(message: String, fix: &'static str) -> ChartError {
    ChartError::Unusable { message, fix }
}

pub fn edit_definitions(
    edits: &[DefinitionEdit],
    is_dry_run: bool,
    site: &Site,
    cwd: &Path,
) -> Result<Vec<Edited>, ChartError> {
    // Two edits that start from one hash must not both succeed.
    let turn = fs::File::open(site.project())?;
    turn.lock()?;
    let (olds, files) = ask(site, |store| {
        let chart = store.worktree()?;
        let (mut binder, mut olds, mut files) =
            (Binder::new(&chart), Vec::new(), BTreeMap::<String, FileEdit>::new());
        for (number, edit) in edits.iter().enumerate() {
            let target = find(&mut binder, &edit.name, site, cwd)?;
            let hash = edit.hash.trim().to_lowercase();
            if hash.len() < SHORTEST_HASH || !hash.bytes().all(|it| it.is_ascii_hexdigit()) {
                return Err(unusable(
                    format!("`{hash}` is no body hash"),
                    "`jackstay chart resolve NAME` prints it",
                ));
            }
            let has_hash =
                |def: &&_| format!("{:016x}", chart.whole_hash(**def)).starts_with(&hash);
            let def = target.iter().find(has_hash).copied();
            let old = binder.locate(def.unwrap_or(target[target.len() - 1]));
            let current = def.and_then(|def| {
                Some((def, chart.definition(def)?, store.source(&chart, def.file)?))
            });
            let (def, definition, source) = match current {
                _ if old.is_stale => {
                    return Err(unusable(
                        format!("{} has a syntax error", old.path),
                        "mend that first",
                    ));
                }
                Some(current) => current,
                None => return Err(ChartError::Stale { name: old.name, hash: old.body_hash }),
            };
            let span = definition.start as usize..definition.end as usize;
            let (span, text) = if def.id == DefId::MODULE {
                (span, edit.text.clone())
            } else {
                fitted(&old.path, &source, span, &edit.text)
            };
            let file = files.entry(old.path.clone()).or_default();
            file.parts.push((span, text, number));
            // A setter or an overload cannot stay behind.
            let twins = target.iter().filter(|twin| **twin != def && edit.text.trim().is_empty());
            for twin in twins.filter_map(|twin| chart.definition(*twin)) {
                let span = fitted(&old.path, &source, twin.start as usize..twin.end as usize, "").0;
                file.parts.push((span, String::new(), number));
            }
            file.before = source;
            olds.push(old);
        }
        Ok((olds, files))
    })?;

    let (mut rewritten, mut starts) = (Vec::new(), BTreeMap::new());
    for (path, mut file) in files {
        let after = file.apply(&path, &mut starts)?;
        rewritten.push(Rewrite { path, before: file.before, after });
    }
    judge(&rewritten, site)?;
    if !is_dry_run {
        replace_all(&rewritten, site.project())?;
    }
    let chart = Chart::of_sources(rewritten.iter().map(|it| (it.path.as_str(), it.after.as_str())));
    let edited = |(number, old): (usize, Located)| {
        let (file, span) = chart.file_at(&old.path).zip(starts.get(&number))?;
        let is_there = |(id, it): &(DefId, &Definition)| match *id {
            DefId::MODULE => old.kind == Kind::Module && old.start_line == 1 && span.start == 0,
            _ => span.contains(&(it.name_at as usize)),
        };
        let (id, _) = chart.facts(file).ids().find(is_there)?;
        let new = Binder::new(&chart).locate(jackstay_chart::Def { file, id });
        // One file alone does not say what its module is called.
        if id == DefId::MODULE {
            return Some(Located { name: old.name, ..new });
        }
        let stem = old.name.trim_end_matches(|it| it != '.' && it != ':');
        Some(Located {
            name: format!("{stem}{}", new.name.rsplit(['.', ':']).next().unwrap_or_default()),
            ..new
        })
    };
    Ok(olds
        .into_iter()
        .enumerate()
        .map(|(number, old)| Edited { new: edited((number, old.clone())), old })
        .collect())
}

impl FileEdit {
    /// `places` gets the span of each edit's text in the result.
    fn apply(
        &mut self,
        path: &str,
        places: &mut BTreeMap<usize, Range<usize>>,
    ) -> Result<String, ChartError> {
        self.parts.sort_by_key(|(span, ..)| span.start);
        let (mut after, mut done) = (String::new(), 0);
        for (span, text, number) in &self.parts {
            let overlap = || {
                unusable(
                    format!("two of the edits overlap in {path}"),
                    "edit the outer definition alone",
                )
            };
            after += self.before.get(done..span.start).ok_or_else(overlap)?;
            places.insert(*number, after.len()..after.len() + text.len());
            (after, done) = (after + text, span.end);
        }
        after += &self.before[done..];
        let chart = Chart::of_sources([(path, after.as_str())]);
        match chart.problems().next() {
            Some((_, Problem::Syntax { line, message })) => {
                let message =
                    format!("the result would have a syntax error at {path}:{line}: {message}");
                Err(unusable(
                    message,
                    "nothing was changed; give the whole definition, or edit the one around it",
                ))
            }
            _ => Ok(after),
        }
    }
}

/// The hook cannot tell from the command which files a name leads to, so the rules are applied here.
fn judge(files: &[Rewrite], site: &Site) -> Result<(), ChartError> {
    let edit = |Rewrite { path, before, after }: &Rewrite| Action::Edit {
        path: path.clone(),
        replacements: vec![Replacement { old: before.clone(), new: after.clone() }],
    };
    let action = Action::Several { actions: files.iter().map(edit).collect() };
    let verdict = crate::assess(&action, site.env(), site.project()).verdict;
    let is_enforced = crate::posture::why_idle(site, &jackstay_rules::Policy::load(site)).is_none();
    match verdict.strictest().filter(|_| verdict.stops() && is_enforced) {
        Some(objection) => {
            Err(ChartError::Refused(format!("{} [rule: {}]", objection.reason, objection.rule)))
        }
        None => Ok(()),
    }
}

/// Every file is written out before any takes its place, and a failure puts the earlier ones back.
fn replace_all(files: &[Rewrite], root: &Path) -> Result<(), ChartError> {
    let stage = |path: &PathBuf, text: &str| {
        let mut file = tempfile::Builder::new()
            .prefix(".jackstay-")
            .tempfile_in(path.parent().unwrap_or(root))?;
        file.write_all(text.as_bytes())?;
        file.as_file().set_permissions(fs::metadata(path)?.permissions())?;
        io::Result::Ok(file)
    };
    let named = |path: &Path, error: io::Error| {
        io::Error::new(error.kind(), format!("`{}`: {error}", path.display()))
    };
    let mut staged = Vec::new();
    for Rewrite { path: name, before, after } in files {
        let path = root.join(name);
        let both = stage(&path, after)
            .and_then(|new| Ok((new, stage(&path, before)?)))
            .map_err(|it| named(&path, it))?;
        if fs::read(&path)? != before.as_bytes() {
            return Err(ChartError::Stale { name: name.clone(), hash: "another".to_owned() });
        }
        staged.push((path, both));
    }
    let mut done = Vec::new();
    for (path, (new, old)) in staged {
        if let Err(error) = new.persist(&path) {
            done.into_iter()
                .for_each(|(path, old): (PathBuf, tempfile::NamedTempFile)| _ = old.persist(path));
            return Err(named(&path, error.error).into());
        }
        done.push((path, old));
    }
    Ok(())
}
