//! The folders from which absolute imports start.
//!
//! What is on `sys.path` is not written down anywhere, so each folder above the importing file that is no
//! package counts as a root, the nearest first, and after those the roots of the tree's other projects.

use std::rc::Rc;

use super::{Modules, folder_of, folders_from};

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
    pub(super) fn roots_above(&mut self, folder: &'c str) -> Rc<[Rc<str>]> {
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

    pub(super) fn project_roots(&mut self) -> Rc<[Rc<str>]> {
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
