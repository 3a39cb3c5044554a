//! Finds the file that a module's name stands for.
//!
//! What is on `sys.path` is not written down anywhere, so each folder above the importing file that is no
//! package counts as a root, the nearest first, and after those the roots of the tree's other projects.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::standard;
use crate::{Chart, FileId};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

/// Where in `pyproject.toml` tools are told of source roots. `*` is any key or element.
const ROOT_SETTINGS: [&str; 11] = [
    "setuptools.package-dir.",
    "setuptools.packages.find.where",
    "poetry.packages.*.from",
    "pdm.build.package-dir",
    "maturin.python-source",
    "uv.build-backend.module-root",
    "hatch.build.targets.wheel.sources",
    "pytest.ini_options.pythonpath",
    "pytest.pythonpath",
    "pyright.extraPaths",
    "mypy.mypy_path",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Module<'c> {
    File(FileId),
    /// A folder with no `__init__.py`. Its dotted name is what follows its root.
    Namespace {
        folder: &'c str,
        root_length: usize,
    },
}

#[derive(Clone, Copy)]
pub enum Search<'c> {
    Found(Module<'c>),
    /// Its package is the project's, and has no such module.
    Missing,
    External,
    Ambiguous,
}

/// Each folder here is empty or ends in a slash.
pub struct Modules<'c> {
    chart: &'c Chart,
    roots_above: FxHashMap<&'c str, Rc<[Rc<str>]>>,
    roots_in: FxHashMap<&'c str, Rc<[Rc<str>]>>,
    project_roots: Option<Rc<[Rc<str>]>>,
    under_root: FxHashMap<(Rc<str>, &'c str), Option<Module<'c>>>,
    searches: FxHashMap<(&'c str, &'c str), Search<'c>>,
}

pub fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

/// The folder itself, and then each one above it.
pub fn folders_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |it| it.strip_suffix('/').map(folder_of))
}

fn is_init(path: &str) -> bool {
    path[folder_of(path).len()..].starts_with("__init__.")
}

fn texts_at<'v>(value: &'v toml::Value, keys: &[&str], found: &mut Vec<&'v str>) {
    match (value, keys) {
        (toml::Value::String(text), []) => found.push(text),
        (toml::Value::Array(all), [] | ["*", ..]) => {
            all.iter().for_each(|it| texts_at(it, keys.get(1..).unwrap_or_default(), found));
        }
        (_, [key, rest @ ..]) => {
            value.get(key).into_iter().for_each(|it| texts_at(it, rest, found))
        }
        _ => {}
    }
}

impl<'c> Modules<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        Self {
            chart,
            roots_above: FxHashMap::default(),
            roots_in: FxHashMap::default(),
            project_roots: None,
            under_root: FxHashMap::default(),
            searches: FxHashMap::default(),
        }
    }

    /// Its path with dots, from the `src` folder if it lies in one.
    pub fn name(&self, file: FileId) -> String {
        let path = self.chart.path(file);
        let is_source =
            |it: &&str| (*it == "src/" || it.ends_with("/src/")) && !self.is_package(it);
        let inside = &path[folders_from(folder_of(path)).find(is_source).map_or(0, str::len)..];
        let stem = inside.rsplit_once('.').map_or(inside, |(stem, _)| stem);
        stem.strip_suffix("/__init__").unwrap_or(stem).replace('/', ".")
    }

    fn source(&self, stem: &str, ending: &str) -> Option<FileId> {
        let start = [stem, ending, ".py"].concat();
        let is_it = |file: &FileId| matches!(&self.chart.path(*file)[start.len()..], "" | "i");
        self.chart.files_below(&start).find(is_it)
    }

    fn is_package(&self, folder: &str) -> bool {
        self.source(folder, "__init__").is_some()
    }

    /// The `.pyi` beside a `.py`.
    pub fn stub_of(&self, file: FileId) -> Option<FileId> {
        let next = FileId(file.0 + 1);
        (self.chart.path(next).strip_suffix('i') == Some(self.chart.path(file))).then_some(next)
    }

    fn at(&self, root: &str, dotted: &str) -> Option<Module<'c>> {
        let stem = [root, &dotted.replace('.', "/")].concat();
        if let Some(file) = self.source(&stem, "/__init__").or_else(|| self.source(&stem, "")) {
            return Some(Module::File(file));
        }
        let mut paths =
            self.chart.files_below(&[&stem, "/"].concat()).map(|it| self.chart.path(it));
        let inside = paths.find(|path| path.ends_with(".py") || path.ends_with(".pyi"))?;
        Some(Module::Namespace { folder: &inside[..=stem.len()], root_length: root.len() })
    }

    pub fn submodule(&mut self, module: Module<'c>, name: &str) -> Option<Module<'c>> {
        match module {
            Module::File(file) => {
                let path = self.chart.path(file);
                is_init(path).then(|| self.at(folder_of(path), name)).flatten()
            }
            Module::Namespace { folder, root_length } => {
                let dotted = [&folder[root_length..], name].concat();
                self.at(&folder[..root_length], &dotted)
                    .or_else(|| self.project_roots().iter().find_map(|root| self.at(root, &dotted)))
            }
        }
    }

    /// `level` counts the leading dots.
    pub fn find(&mut self, importer: FileId, level: u32, dotted: &'c str) -> Search<'c> {
        let folder = folder_of(self.chart.path(importer));
        if level > 0 {
            let Some(base) = folders_from(folder).nth(level as usize - 1) else {
                return Search::External;
            };
            let package = Module::Namespace { folder: base, root_length: 0 };
            let found = match dotted {
                "" => Some(self.source(base, "__init__").map_or(package, Module::File)),
                _ => self.at(base, dotted),
            };
            return found.map_or(Search::Missing, Search::Found);
        }
        let search = self.searches.get(&(folder, dotted)).copied();
        let search = search.unwrap_or_else(|| self.search(folder, dotted));
        self.searches.insert((folder, dotted), search);
        match search {
            // A wrapper that is named after what it imports is not run from its own folder.
            Search::Found(Module::File(file))
                if file == importer && !dotted.contains('.') && !is_init(self.chart.path(file)) =>
            {
                Search::External
            }
            _ => search,
        }
    }

    fn under(&mut self, root: &Rc<str>, dotted: &'c str) -> Option<Module<'c>> {
        let key = (root.clone(), dotted);
        let found = self.under_root.get(&key).copied().unwrap_or_else(|| self.at(root, dotted));
        *self.under_root.entry(key).or_insert(found)
    }

    fn search(&mut self, folder: &'c str, dotted: &'c str) -> Search<'c> {
        let top = dotted.split('.').next().unwrap_or_default();
        let is_standard = standard::is_module(top);
        let (mut namespace, mut is_missing) = (None, false);
        for root in self.roots_above(folder).iter() {
            match self.under(root, top) {
                // Only a script's own folder and the top of the tree come before the standard library.
                Some(Module::File(_)) if is_standard && !root.is_empty() && **root != *folder => {}
                Some(Module::File(_)) => match self.under(root, dotted) {
                    Some(module) => return Search::Found(module),
                    None => is_missing = true,
                },
                Some(_) if !is_standard => match self.under(root, dotted) {
                    Some(module @ Module::File(_)) => return Search::Found(module),
                    portion => namespace = namespace.or(portion),
                },
                _ => {}
            }
        }
        if is_missing || is_standard {
            return if is_missing { Search::Missing } else { Search::External };
        }
        let mut files = Vec::new();
        for root in self.project_roots().iter() {
            match self.under(root, dotted) {
                Some(file @ Module::File(_)) if !files.contains(&file) => files.push(file),
                Some(Module::File(_)) => {}
                portion => namespace = namespace.or(portion),
            }
        }
        match files[..] {
            [] => namespace.map_or(Search::External, Search::Found),
            [only] => Search::Found(only),
            _ => Search::Ambiguous,
        }
    }

    fn roots_above(&mut self, folder: &'c str) -> Rc<[Rc<str>]> {
        if let Some(roots) = self.roots_above.get(folder) {
            return roots.clone();
        }
        let outer = folders_from(folder).nth(1).map(|it| self.roots_above(it));
        // A plain folder inside a package is a part of it, unless a project starts there.
        let is_root = folder.is_empty()
            || self.has_manifest(folder)
            || !folders_from(folder)
                .take_while(|it| !it.is_empty())
                .take(2)
                .any(|it| self.is_package(it))
            || !self.is_package(folder) && folder.ends_with("tests/");
        let own = if is_root { self.roots_in(folder) } else { Rc::default() };
        let roots: Rc<[_]> =
            own.iter().chain(outer.iter().flat_map(|it| it.iter())).cloned().collect();
        self.roots_above.insert(folder, roots.clone());
        roots
    }

    fn has_manifest(&self, folder: &str) -> bool {
        MANIFESTS.iter().any(|name| self.chart.file_at(&[folder, name].concat()).is_some())
    }

    /// The folder, and those that its manifest or custom makes roots.
    fn roots_in(&mut self, folder: &'c str) -> Rc<[Rc<str>]> {
        let chart = self.chart;
        let usual: &[&str] =
            if folder.is_empty() || self.has_manifest(folder) { &["src", "lib"] } else { &["src"] };
        let usual =
            usual.iter().map(|name| format!("{folder}{name}/")).filter(|it| !self.is_package(it));
        let usual = Vec::from_iter(usual);
        let read = || {
            let manifest =
                chart.file_at(&[folder, MANIFESTS[0]].concat()).and_then(|it| chart.manifest(it));
            let settings = manifest
                .and_then(|text| toml::from_str::<toml::Table>(text).ok())
                .unwrap_or_default();
            let mut named = Vec::new();
            for (tools, setting) in settings
                .get("tool")
                .iter()
                .flat_map(|it| ROOT_SETTINGS.map(|setting| (it, setting)))
            {
                texts_at(tools, &Vec::from_iter(setting.split('.')), &mut named);
            }
            let named = named.iter().map(|it| {
                format!("{folder}{}/", it.trim_start_matches("./").trim_end_matches('/'))
            });
            let others = named.chain(usual).filter(|it| chart.files_below(it).len() > 0);
            [folder.into()].into_iter().chain(others.map(Rc::from)).collect()
        };
        self.roots_in.entry(folder).or_insert_with(read).clone()
    }

    fn project_roots(&mut self) -> Rc<[Rc<str>]> {
        if self.project_roots.is_none() {
            let paths = self.chart.files().map(|file| self.chart.path(file));
            let manifests = paths.filter(|path| MANIFESTS.iter().any(|name| path.ends_with(name)));
            let mut folders = Vec::from_iter(manifests.map(folder_of));
            folders.dedup();
            folders.retain(|it| self.has_manifest(it) && !self.is_package(it));
            self.project_roots =
                Some(folders.iter().flat_map(|it| self.roots_in(it).to_vec()).collect());
        }
        self.project_roots.clone().unwrap_or_default()
    }
}
