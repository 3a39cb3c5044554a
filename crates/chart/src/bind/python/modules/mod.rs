//! Finds the file that a module's name stands for.

mod roots;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::standard;
use crate::{Chart, FileId};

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

pub fn is_init(path: &str) -> bool {
    path[folder_of(path).len()..].starts_with("__init__.")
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
}
