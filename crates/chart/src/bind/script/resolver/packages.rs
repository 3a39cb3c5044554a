//! The repository's own packages: workspaces, self-reference, `exports` and `imports`.

use std::rc::Rc;

use gix_glob::wildmatch::Mode;
use jackstay_syntax::outline::Dialect;
use saphyr_parser::{Event, Parser};
use serde_json::Value;

use super::{Module, Resolver, best_match};
use crate::paths::{folder_of, join, upwards};
use crate::{Cause, FileId};

const DEPENDENCIES: [&str; 3] = ["dependencies", "devDependencies", "peerDependencies"];

/// Every path that a target of `exports` or `imports` has under any condition, in order.
fn targets<'v>(target: &'v Value, found: &mut Vec<&'v str>) {
    match target {
        Value::String(path) => found.push(path),
        Value::Array(all) => all.iter().for_each(|it| targets(it, found)),
        Value::Object(conditions) => {
            let is_usual =
                |name: &str| ["types", "import", "require", "node", "default"].contains(&name);
            for usual in [true, false] {
                conditions
                    .iter()
                    .filter(|it| is_usual(it.0) == usual)
                    .for_each(|it| targets(it.1, found));
            }
        }
        _ => {}
    }
}

impl<'c> Resolver<'c> {
    /// None if it is no package of the repository's.
    pub(super) fn by_package(
        &mut self,
        folder: &'c str,
        specifier: &str,
    ) -> Option<Result<Module, Cause>> {
        if specifier.starts_with('#') {
            let package = self.nearest(folder, &["package.json"])?;
            let manifest = self.manifest(package);
            let (target, star) = best_match(&manifest["imports"], specifier)?;
            return self.entry(package, target, star).map(Ok);
        }
        let (package, rest) = self.package_of(folder, specifier)?;
        let (manifest, top) = (self.manifest(package), folder_of(self.chart.path(package)));
        let exports = &manifest["exports"];
        let has_paths =
            exports.as_object().is_some_and(|it| it.keys().any(|key| key.starts_with('.')));
        let exported = if has_paths {
            best_match(exports, &rest)
        } else {
            (rest == ".").then_some((exports, ""))
        };
        let path = join(top, &rest);
        let found = exported.and_then(|(target, star)| self.entry(package, target, star));
        let found = found.or_else(|| {
            if rest == "." {
                self.folder(top)
            } else {
                self.path(&path).or_else(|| self.source_of_built(&path))
            }
        });
        Some(found.ok_or(Cause::Dynamic))
    }

    /// The nearest `package.json` above a file.
    pub fn package_around(&self, file: FileId) -> Option<FileId> {
        self.nearest(folder_of(self.chart.path(file)), &["package.json"])
    }

    /// The files that others are meant to import. None if a pattern or a build hides any of them.
    pub fn entry_points(&mut self, package: FileId) -> Option<Vec<FileId>> {
        let manifest = self.manifest(package);
        let exports = &manifest["exports"];
        let paths = exports.as_object().filter(|it| it.keys().any(|key| key.starts_with('.')));
        let all = match paths {
            Some(paths) => Vec::from_iter(paths.values()),
            None if exports.is_null() => return Some(self.main(package)?.files.to_vec()),
            None => vec![exports],
        };
        let mut files = Vec::new();
        for target in all {
            let mut paths = Vec::new();
            targets(target, &mut paths);
            if paths.iter().any(|it| it.contains('*') || it.ends_with('/')) {
                return None;
            } else if paths.iter().all(|it| it.ends_with(".json") || it.ends_with(".css")) {
                continue;
            }
            // Each condition may lead to a source of its own.
            let modules = paths.into_iter().filter_map(|it| self.entry(package, &it.into(), ""));
            let found = Vec::from_iter(modules.flat_map(|it| it.files.to_vec()));
            files.extend(Some(found).filter(|it| !it.is_empty())?);
        }
        Some(files)
    }

    pub(super) fn main(&mut self, package: FileId) -> Option<Module> {
        let manifest = self.manifest(package);
        let fields =
            ["types", "typings", "main", "module", "source"].map(|it| manifest[it].clone());
        self.entry(package, &Value::Array(fields.into()), "")
    }

    /// The first target that is there, or whose source is, with the JavaScript that it may describe.
    fn entry(&mut self, package: FileId, target: &Value, star: &str) -> Option<Module> {
        let (top, mut paths) = (folder_of(self.chart.path(package)), Vec::new());
        targets(target, &mut paths);
        let chart = self.chart;
        let mut modules =
            paths.into_iter().map(|it| join(top, &it.replace('*', star))).filter_map(|path| {
                self.file(&path)
                    .or_else(|| self.file(&join(&path, "index")))
                    .or_else(|| self.source_of_built(&path))
            });
        let first = modules.next()?;
        let [only] = first.files[..] else { return Some(first) };
        let mut others = modules
            .flat_map(|it| it.files.to_vec())
            .take_while(|_| chart.dialect(only) == Dialect::Declarations);
        let described = others.find(|it| chart.dialect(*it) == Dialect::JavaScript);
        Some(Module { files: [only].into_iter().chain(described).collect(), ..first })
    }

    /// Its `package.json`, and the rest of the specifier as `.` or `./path`.
    pub(super) fn package_of(
        &mut self,
        folder: &'c str,
        specifier: &str,
    ) -> Option<(FileId, String)> {
        let slashes = usize::from(specifier.starts_with('@'));
        let (name, rest) = specifier
            .split_at(specifier.match_indices('/').nth(slashes).map_or(specifier.len(), |it| it.0));
        let rest = format!(".{rest}");
        if let Some(own) = self.nearest(folder, &["package.json"]) {
            let manifest = self.manifest(own);
            let version = DEPENDENCIES.iter().find_map(|it| manifest[it][name].as_str());
            if manifest["name"] == name && version.is_none() {
                return Some((own, rest));
            }
            if let Some(path) =
                version.and_then(|it| it.strip_prefix("file:").or(it.strip_prefix("link:")))
            {
                let folder = join(folder_of(self.chart.path(own)), path);
                return Some((self.chart.file_at(&join(&folder, "package.json"))?, rest));
            }
        }
        let named = self.packages_named(name);
        upwards(folder).take_while(|_| !named.is_empty()).find_map(|top| {
            let patterns = self.workspaces(top);
            let mut members = named
                .iter()
                .filter(|it| is_member(top, &patterns, folder_of(self.chart.path(**it))));
            members.next().filter(|_| members.next().is_none()).map(|it| (*it, rest.clone()))
        })
    }

    fn packages_named(&mut self, name: &str) -> Rc<[FileId]> {
        if let Some(known) = self.named.get(name) {
            return known.clone();
        }
        let chart = self.chart;
        let is_package = |it: &FileId| chart.path(*it).rsplit('/').next() == Some("package.json");
        let all =
            self.packages.get_or_insert_with(|| chart.files().filter(is_package).collect()).clone();
        // As a dependency the name is a key, so only a file that has it as a value is parsed.
        let quoted = format!("\"{name}\"");
        let has_value = |text: &str| {
            text.match_indices(&quoted).any(|(at, _)| text[..at].trim_end().ends_with(':'))
        };
        let likely = all.iter().copied().filter(|it| chart.manifest(*it).is_some_and(has_value));
        let named: Rc<[FileId]> = likely.filter(|it| self.manifest(*it)["name"] == name).collect();
        self.named.entry(name.to_owned()).or_insert(named).clone()
    }

    /// The patterns of the members of a workspace at `top`.
    fn workspaces(&mut self, top: &str) -> Vec<String> {
        if let Some(text) = self
            .chart
            .file_at(&join(top, "pnpm-workspace.yaml"))
            .and_then(|it| self.chart.manifest(it))
        {
            return pnpm_packages(text);
        }
        let Some(manifest) =
            self.chart.file_at(&join(top, "package.json")).map(|it| self.manifest(it))
        else {
            return Vec::new();
        };
        let listed =
            manifest["workspaces"].as_array().or(manifest["workspaces"]["packages"].as_array());
        listed.into_iter().flatten().filter_map(|it| Some(it.as_str()?.to_owned())).collect()
    }
}

/// The list under `packages:`.
fn pnpm_packages(text: &str) -> Vec<String> {
    let events = Parser::new_from_str(text).map_while(Result::ok).map(|(event, _)| event);
    let list = events.skip_while(|it| !matches!(it, Event::Scalar(key, ..) if key == "packages"));
    let item = |it| if let Event::Scalar(text, ..) = it { Some(text.into_owned()) } else { None };
    list.skip(2).map_while(item).collect()
}

fn is_member(top: &str, patterns: &[String], folder: &str) -> bool {
    let fits = |pattern: &str| {
        gix_glob::wildmatch(
            join(top, pattern).as_str().into(),
            folder.into(),
            Mode::NO_MATCH_SLASH_LITERAL,
        )
    };
    let is_excluded = patterns.iter().filter_map(|it| it.strip_prefix('!')).any(fits);
    !is_excluded && (patterns.iter().any(|it| fits(it)) || folder == top && !patterns.is_empty())
}
