//! Finds the file that a specifier names, among those of the chart.

mod packages;
mod tsconfig;

use std::rc::Rc;

use jackstay_syntax::outline::Dialect;
use rustc_hash::FxHashMap;
use serde_json::Value;

use self::tsconfig::Config;
use crate::paths::{folder_of, join, upwards};
use crate::{Cause, Chart, FileId, Grade};

/// For each extension that may be written, those that are tried in its place.
const EXTENSIONS: [(&str, &[&str]); 8] = [
    (".d.ts", &[".d.ts", ".ts", ".tsx"]),
    (".d.mts", &[".d.mts", ".mts"]),
    (".d.cts", &[".d.cts", ".cts"]),
    (".js", &[".ts", ".tsx", ".d.ts", ".js", ".jsx"]),
    (".jsx", &[".tsx", ".ts", ".d.ts", ".jsx", ".js"]),
    (".mjs", &[".mts", ".d.mts", ".mjs"]),
    (".cjs", &[".cts", ".d.cts", ".cjs"]),
    ("", &["", ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts"]),
];

#[derive(Clone)]
pub struct Module {
    /// One, or JavaScript together with its declarations.
    pub files: Rc<[FileId]>,
    pub grade: Grade,
}

pub struct Resolver<'c> {
    chart: &'c Chart,
    /// By the importer's folder, and whether it is JavaScript.
    modules: FxHashMap<(&'c str, bool, &'c str), Result<Module, Cause>>,
    manifests: FxHashMap<FileId, Rc<Value>>,
    configs: FxHashMap<FileId, Rc<Config>>,
    /// Every `package.json`.
    packages: Option<Rc<[FileId]>>,
    named: FxHashMap<String, Rc<[FileId]>>,
}

/// The value of the key that fits best, and what its `*` stands for.
fn best_match<'v, 't>(table: &'v Value, text: &'t str) -> Option<(&'v Value, &'t str)> {
    let table = table.as_object()?;
    let patterns = table.iter().filter_map(|(key, value)| {
        let (before, after) = key.split_once('*')?;
        Some(((before.len(), key.len()), (value, text.strip_prefix(before)?.strip_suffix(after)?)))
    });
    table.get(text).map(|it| (it, "")).or_else(|| Some(patterns.max_by_key(|it| it.0)?.1))
}

impl Module {
    fn of(files: Vec<FileId>) -> Option<Self> {
        (!files.is_empty()).then(|| Self { files: files.into(), grade: Grade::Proven })
    }
}

impl<'c> Resolver<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        let (modules, manifests, configs, named) = Default::default();
        Self { chart, modules, manifests, configs, packages: None, named }
    }

    pub fn resolve(&mut self, importer: FileId, specifier: &'c str) -> Result<Module, Cause> {
        let folder = folder_of(self.chart.path(importer));
        let is_javascript = self.chart.dialect(importer) == Dialect::JavaScript;
        let key = (folder, is_javascript, specifier);
        if let Some(known) = self.modules.get(&key) {
            return known.clone();
        }
        let found = self.search(folder, specifier).map(|module| {
            let mut files = module.files.to_vec();
            files.sort_by_key(|it| {
                (self.chart.dialect(*it) == Dialect::JavaScript) != is_javascript
            });
            Module { files: files.into(), ..module }
        });
        self.modules.entry(key).or_insert(found).clone()
    }

    fn search(&mut self, folder: &'c str, specifier: &str) -> Result<Module, Cause> {
        if matches!(specifier.split('/').next(), Some("." | "..")) {
            let path = join(folder, specifier);
            let is_folder = specifier.ends_with(['/', '.']);
            let found = if is_folder { self.folder(&path) } else { self.path(&path) };
            return found
                .or_else(|| self.source_of_built(&path))
                .ok_or_else(|| self.cause_of_absence(&path));
        }
        if let Some(module) = self.by_config(folder, specifier) {
            return Ok(module);
        }
        // No package has such a name, so it is an alias that only a bundler knows.
        let is_alias = specifier.starts_with(['~', '#', '/', '$']) || specifier.starts_with("@/");
        self.by_package(folder, specifier).unwrap_or(Err(if is_alias {
            Cause::Dynamic
        } else {
            Cause::External
        }))
    }

    /// A folder with no source in it may be one that is built or ignored.
    fn cause_of_absence(&self, path: &str) -> Cause {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_code = !name.contains('.')
            || Dialect::of(name.as_bytes()).is_some_and(|it| it != Dialect::Manifest);
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let is_built = ["dist", "build", "lib", "out", "generated", "package"].contains(&name);
        if is_code && !is_built && self.chart.files_below(&prefix).len() > 0 {
            Cause::Missing
        } else {
            Cause::Dynamic
        }
    }

    fn path(&mut self, path: &str) -> Option<Module> {
        self.file(path).or_else(|| self.folder(path))
    }

    fn file(&self, path: &str) -> Option<Module> {
        let is_script = |it: &FileId| self.chart.dialect(*it).is_script();
        EXTENSIONS.iter().find_map(|(written, tried)| {
            let stem = path.strip_suffix(written)?;
            let mut found = tried
                .iter()
                .filter_map(|it| self.chart.file_at(&format!("{stem}{it}")))
                .filter(is_script);
            let first = found.next()?;
            let is_described = |it: &FileId| self.chart.dialect(*it) == Dialect::JavaScript;
            let described = (self.chart.dialect(first) == Dialect::Declarations)
                .then(|| found.find(is_described));
            Module::of([first].into_iter().chain(described.flatten()).collect())
        })
    }

    fn folder(&mut self, folder: &str) -> Option<Module> {
        let package = self.chart.file_at(&join(folder, "package.json"));
        package.and_then(|it| self.main(it)).or_else(|| self.file(&join(folder, "index")))
    }

    /// Null for one that cannot be read.
    fn manifest(&mut self, file: FileId) -> Rc<Value> {
        let parse = |text| jsonc_parser::parse_to_serde_value(text, &Default::default()).ok();
        self.manifests
            .entry(file)
            .or_insert_with(|| {
                Rc::new(self.chart.manifest(file).and_then(parse).unwrap_or_default())
            })
            .clone()
    }

    fn nearest(&self, folder: &str, names: &[&str]) -> Option<FileId> {
        upwards(folder).find_map(|folder| {
            names.iter().find_map(|name| self.chart.file_at(&join(folder, name)))
        })
    }
}
