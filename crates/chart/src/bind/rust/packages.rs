//! What `Cargo.toml` says: a package's targets, its edition and its dependencies.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use toml::{Table, Value};

use crate::paths::{folder_of, join, upwards};
use crate::{Chart, FileId};

const DEPENDENCY_TABLES: [&str; 5] = [
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "dev_dependencies",
    "build_dependencies",
];

pub struct Package<'c> {
    /// Empty at the top of the tree.
    pub folder: &'c str,
    /// As code spells it.
    pub name: String,
    pub library: Option<FileId>,
    pub is_2015: bool,
    /// The targets whose path is written out.
    listed: Vec<FileId>,
    /// By the name in the manifest, with the folder of those that have one, and whether it is renamed.
    dependencies: FxHashMap<String, (Option<String>, bool)>,
}

pub enum Dependency {
    Inside(FileId),
    Outside,
}

pub struct Packages<'c> {
    chart: &'c Chart,
    manifests: FxHashMap<FileId, Option<Rc<Table>>>,
    packages: FxHashMap<FileId, Option<Rc<Package<'c>>>>,
    nearest: FxHashMap<&'c str, Option<Rc<Package<'c>>>>,
}

/// None if it leads out of the tree.
pub fn joined(folder: &str, relative: &str) -> Option<String> {
    let path = join(folder, relative);
    (!relative.starts_with('/') && path.split('/').next() != Some("..")).then_some(path)
}

fn at<'t>(table: &'t Table, keys: &[&str]) -> Option<&'t Value> {
    keys[1..].iter().try_fold(table.get(keys[0])?, |value, key| value.get(key))
}

impl Package<'_> {
    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        path.get(self.folder.len()..).unwrap_or(path).trim_start_matches('/')
    }

    pub fn is_target(&self, file: FileId, path: &str) -> bool {
        let names = Vec::from_iter(self.relative(path).split('/'));
        let is_found = matches!(
            names[..],
            ["build.rs"]
                | ["src", "main.rs"]
                | ["src", "bin", _]
                | ["src", "bin", _, "main.rs"]
                | ["tests" | "examples" | "benches", _]
                | ["tests" | "examples" | "benches", _, "main.rs"]
        );
        is_found || self.library == Some(file) || self.listed.contains(&file)
    }
}

impl<'c> Packages<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        Self {
            chart,
            manifests: FxHashMap::default(),
            packages: FxHashMap::default(),
            nearest: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, file: FileId) -> Option<Rc<Package<'c>>> {
        let folder = folder_of(self.chart.path(file));
        if !self.nearest.contains_key(folder) {
            let found = upwards(folder).find_map(|it| self.in_folder(it));
            self.nearest.insert(folder, found);
        }
        self.nearest.get(folder)?.clone()
    }

    /// The crate that code in `package` calls `name`.
    pub fn dependency(&mut self, package: &Package<'c>, name: &str) -> Option<Dependency> {
        let library = |it: &Package| it.library.map_or(Dependency::Outside, Dependency::Inside);
        if let Some((folder, _)) = package.dependencies.get(name) {
            let inside = folder.as_ref().and_then(|it| self.in_folder(it));
            return Some(inside.map_or(Dependency::Outside, |it| library(&it)));
        }
        if package.name == name {
            return package.library.map(Dependency::Inside);
        }
        // A library may have another name than its package.
        let folders =
            package.dependencies.values().filter(|it| !it.1).filter_map(|it| it.0.as_ref());
        let named = folders.filter_map(|it| self.in_folder(it)).find(|it| it.name == name);
        let is_alike = |key: &String| key.replace('_', "").contains(&name.replace('_', ""));
        named.map(|it| library(&it)).or(package
            .dependencies
            .iter()
            .any(|(key, it)| it.0.is_none() && is_alike(key))
            .then_some(Dependency::Outside))
    }

    fn manifest(&mut self, folder: &str) -> Option<(FileId, Rc<Table>)> {
        let (chart, file) = (self.chart, self.chart.file_at(&joined(folder, "Cargo.toml")?)?);
        let parse = || chart.manifest(file)?.parse().ok().map(Rc::new);
        Some((file, self.manifests.entry(file).or_insert_with(parse).clone()?))
    }

    fn in_folder(&mut self, folder: &str) -> Option<Rc<Package<'c>>> {
        let (file, manifest) = self.manifest(folder)?;
        if !self.packages.contains_key(&file) {
            let package = self.read(folder_of(self.chart.path(file)), &manifest);
            self.packages.insert(file, package.map(Rc::new));
        }
        self.packages.get(&file)?.clone()
    }

    fn read(&mut self, folder: &'c str, manifest: &Table) -> Option<Package<'c>> {
        let text = |keys: &[&str]| at(manifest, keys).and_then(Value::as_str);
        let name = text(&["lib", "name"]).or(text(&["package", "name"]))?.replace('-', "_");
        let start = text(&["package", "workspace"]).and_then(|it| joined(folder, it));
        let workspace = upwards(start.as_deref().unwrap_or(folder)).find_map(|it| {
            Some((it, self.manifest(it).filter(|it| it.1.contains_key("workspace"))?.1))
        });
        let (top, shared) = workspace.as_ref().map_or((folder, manifest), |(top, it)| (*top, it));

        let platforms =
            manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        let sections = [manifest].into_iter().chain(platforms.filter_map(Value::as_table));
        let tables = sections.flat_map(|it| DEPENDENCY_TABLES.map(|key| it.get(key)?.as_table()));
        let mut dependencies = FxHashMap::default();
        for (key, written) in tables.flatten().flatten() {
            let inherited =
                written.get("workspace").and(at(shared, &["workspace", "dependencies", key]));
            let (base, entry) = inherited.map_or((folder, written), |it| (top, it));
            let renamed = entry.get("package").and_then(Value::as_str);
            let patch = at(shared, &["patch", "crates-io", renamed.unwrap_or(key)]);
            let path = |base, entry: &Value| joined(base, entry.get("path")?.as_str()?);
            let place = path(base, entry).or_else(|| path(top, patch?));
            dependencies.entry(key.replace('-', "_")).or_insert((place, renamed.is_some()));
        }

        let file = |relative: &str| self.chart.file_at(&joined(folder, relative)?);
        let targets =
            ["bin", "test", "example", "bench"].map(|kind| manifest.get(kind)?.as_array());
        let paths =
            targets.into_iter().flatten().flatten().filter_map(|it| it.get("path")?.as_str());
        Some(Package {
            folder,
            name,
            library: file(text(&["lib", "path"]).unwrap_or("src/lib.rs")),
            is_2015: match at(manifest, &["package", "edition"]) {
                Some(Value::Table(_)) => at(shared, &["workspace", "package", "edition"])
                    .is_some_and(|it| it.as_str() == Some("2015")),
                edition => edition.is_none_or(|it| it.as_str() == Some("2015")),
            },
            listed: paths.chain(text(&["package", "build"])).filter_map(file).collect(),
            dependencies,
        })
    }
}
