//! Couplings that no compiler sees, each a file in `.jackstay/covenants/`.

use std::path::{Path, PathBuf};

use jackstay_chart::{Binder, Dialect, Grade, Store};
use jackstay_model::text::quoted;
use jackstay_review::{Evidence, Finding, FindingKind, Review};
use jackstay_rules::policy::yaml;
use jackstay_secrets::{digest, redact};
use jackstay_worktree::{LaterVersion, Site, files_of_kind, real_path};
use schemars::JsonSchema;
use serde::Serialize;

use super::declared::{Declared, EXTENSIONS, Named, VERSION, named};
use super::span::Span;
use crate::chart::{ChartError, ask, find};

const FOLDER: &str = ".jackstay/covenants";

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Covenant {
    /// Each is a definition, as `FILE:NAME`, or a whole file.
    pub a: String,
    pub b: String,
    pub via: String,
    pub path: String,
}

/// What a change did to one side.
enum Fate {
    Same(Evidence),
    Changed(Evidence),
    Lost(String),
}

pub fn covenants(site: &Site) -> Result<Vec<Covenant>, ChartError> {
    let read = |path: PathBuf| {
        let file = Declared::read(&path, site, &["a", "b", "via"])?;
        let [a, b, via] = ["a", "b", "via"].map(|key| file.text(&file.root, key));
        Ok(Covenant { a: a?, b: b?, via: via?, path: file.path })
    };
    files_of_kind(&site.project().join(FOLDER), EXTENSIONS).into_iter().map(read).collect()
}

pub fn declare_covenant(
    names: [&str; 2],
    via: &str,
    site: &Site,
    cwd: &Path,
) -> Result<Covenant, ChartError> {
    let [a, b] = ask(site, |store| {
        let chart = store.worktree()?;
        let [a, b] = names.map(|name| {
            let file = Some(real_path(&cwd.join(name)))
                .filter(|it| it.is_file() && Dialect::of(name.as_bytes()).is_none());
            match file.as_ref().and_then(|it| it.strip_prefix(site.project()).ok()) {
                Some(path) => Ok(path.to_string_lossy().into_owned()),
                None => find(&mut Binder::new(&chart), name, site, cwd)
                    .map(|it| chart.place_name(it[0])),
            }
        });
        Ok([a?, b?])
    })?;
    let via = redact(via.trim()).into_owned();
    if a == b || via.is_empty() {
        let message = "a covenant needs two different sides, and what joins them".to_owned();
        return Err(ChartError::Unusable { message, fix: "such as `--via 'the wire format'`" });
    }
    let sides = [a.as_str().min(&b), a.as_str().max(&b)];
    let path = format!("{FOLDER}/{}.yaml", &digest(sides.map(str::as_bytes))[..10]);
    let text = format!(
        "version: {VERSION}\na: {}\nb: {}\nvia: {}\n",
        quoted(&a),
        quoted(&b),
        quoted(&via)
    );
    std::fs::create_dir_all(site.project().join(FOLDER))?;
    LaterVersion::spare(&site.project().join(&path), yaml::VERSION)?;
    std::fs::write(site.project().join(&path), text)?;
    Ok(Covenant { a, b, via, path })
}

fn fate(name: &str, review: &mut Review, span: &Span, store: &Store) -> Result<Fate, ChartError> {
    let is_file = |name: &&str| {
        name.split(':').all(|it| Dialect::of(it.as_bytes()).is_none())
            && review.new.resolve(name, "").is_err()
    };
    let file = Some(name).filter(is_file).and_then(|it| span.followed(it));
    if let Some((path, [before, after])) = file.filter(|(_, blobs)| *blobs != [None, None]) {
        let at = Evidence { path: path.clone(), line: 1, text: path };
        return Ok(match after {
            None => Fate::Lost("has vanished".to_owned()),
            _ if before == after || before.is_none() => Fate::Same(at),
            _ => Fate::Changed(at),
        });
    }
    let defs = match named(name, review, span, store)? {
        Named::Old(defs) => Vec::from_iter(defs.into_iter().filter_map(|def| review.newer(def))),
        Named::New => review.new.resolve(name, "").unwrap_or_default(),
        Named::Lost(_) if span.site.project().join(name).is_file() => {
            return Ok(Fate::Same(Evidence {
                path: name.to_owned(),
                line: 1,
                text: name.to_owned(),
            }));
        }
        Named::Lost(cause) => return Ok(Fate::Lost(cause)),
    };
    let Some(&first) = defs.first() else { return Ok(Fate::Lost("has vanished".to_owned())) };
    let at = Evidence::at_def(review.new.chart, first, review.new.qualified_name(first));
    Ok(if defs.iter().any(|def| review.is_reshaped(*def)) {
        Fate::Changed(at)
    } else {
        Fate::Same(at)
    })
}

/// In a certified refactoring a side changes only by the names that it uses.
pub(super) fn check(
    review: &mut Review,
    span: &Span,
    store: &Store,
    is_refactoring: bool,
) -> Result<Vec<Finding>, ChartError> {
    let mut found = Vec::new();
    for Covenant { a, b, via, path } in covenants(span.site)? {
        let declared = |text: String| Evidence { path: path.clone(), line: 1, text };
        let finding = |at| Finding::new(FindingKind::Covenant, at).graded(Grade::Modeled);
        match (fate(&a, review, span, store)?, fate(&b, review, span, store)?) {
            (Fate::Lost(cause), _) => {
                found.push(finding(declared(format!("`{a}`, which is bound to `{b}`, {cause}"))))
            }
            (_, Fate::Lost(cause)) => {
                found.push(finding(declared(format!("`{b}`, which is bound to `{a}`, {cause}"))))
            }
            (Fate::Changed(one), Fate::Same(other)) | (Fate::Same(other), Fate::Changed(one))
                if !is_refactoring =>
            {
                let (place, name) = (format!("{}:{}", other.path, other.line), &other.text);
                let text = format!(
                    "`{}` changed, and `{name}` ({place}) did not; they are bound via {via}",
                    one.text
                );
                let chain = [
                    declared(format!("the covenant, via {via}")),
                    Evidence { text: "this side is as it was".into(), ..other },
                ];
                found.push(finding(Evidence { text, ..one }).because(chain));
            }
            _ => {}
        }
    }
    Ok(found)
}
