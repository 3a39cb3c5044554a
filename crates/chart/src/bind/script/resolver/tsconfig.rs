//! What `tsconfig.json` and `jsconfig.json` say of where modules are.

use std::rc::Rc;

use serde_json::Value;

use super::{EXTENSIONS, Module, Resolver, best_match};
use crate::paths::{folder_of, join};
use crate::{FileId, Grade};

/// This also ends a cycle of `extends`.
const MOST_EXTENDED: usize = 16;

/// Where bundlers put what they make of `src`, longest first.
const USUAL_OUTPUT: [&str; 9] =
    ["dist/esm", "dist/cjs", "dist/types", "dist/src", "build/src", "dist", "build", "lib", "out"];

/// Folders are from the top of the tree.
#[derive(Default)]
pub struct Config {
    base_url: Option<String>,
    /// With the folder of the file that has them.
    paths: Option<(Value, String)>,
    out_dir: Option<String>,
    declaration_dir: Option<String>,
    root_dir: Option<String>,
}

impl<'c> Resolver<'c> {
    fn config(&mut self, file: FileId) -> Rc<Config> {
        if let Some(known) = self.configs.get(&file) {
            return known.clone();
        }
        let (mut config, mut waiting) = (Config::default(), vec![file]);
        let own_folder = folder_of(self.chart.path(file));
        for _ in 0..MOST_EXTENDED {
            let Some(file) = waiting.pop() else { break };
            let (manifest, folder) = (self.manifest(file), folder_of(self.chart.path(file)));
            let options = &manifest["compilerOptions"];
            let Config { base_url, paths, out_dir, declaration_dir, root_dir } = &mut config;
            for (key, slot) in [
                ("baseUrl", base_url),
                ("outDir", out_dir),
                ("declarationDir", declaration_dir),
                ("rootDir", root_dir),
            ] {
                let place = |path: &str| {
                    path.strip_prefix("${configDir}")
                        .map_or_else(|| join(folder, path), |it| join(own_folder, it))
                };
                *slot = slot.take().or_else(|| options[key].as_str().map(place));
            }
            *paths =
                paths.take().or_else(|| Some((options.get("paths")?.clone(), folder.to_owned())));
            let extended = &manifest["extends"];
            let extended =
                extended.as_array().map_or(std::slice::from_ref(extended), Vec::as_slice);
            waiting
                .extend(extended.iter().filter_map(|it| self.config_named(folder, it.as_str()?)));
        }
        self.configs.entry(file).or_insert(Rc::new(config)).clone()
    }

    fn config_named(&mut self, folder: &'c str, name: &str) -> Option<FileId> {
        let path = match name.starts_with('.') {
            true => join(folder, name),
            false => self
                .package_of(folder, name)
                .map(|(package, rest)| join(folder_of(self.chart.path(package)), &rest))?,
        };
        [path.clone(), format!("{path}.json"), join(&path, "tsconfig.json")]
            .iter()
            .find_map(|it| self.chart.file_at(it))
    }

    pub(super) fn by_config(&mut self, folder: &'c str, specifier: &str) -> Option<Module> {
        let nearest = self.nearest(folder, &["tsconfig.json", "jsconfig.json"])?;
        let (manifest, top) = (self.manifest(nearest), folder_of(self.chart.path(nearest)));
        // A file that only lists others leaves the options to those beside it.
        let references = manifest["references"].as_array().into_iter().flatten();
        let mut files = vec![nearest];
        files.extend(
            references
                .filter_map(|it| self.config_named(top, &format!("./{}", it["path"].as_str()?))),
        );
        files.retain(|it| folder_of(self.chart.path(*it)) == top);
        files.into_iter().find_map(|file| {
            let config = self.config(file);
            let mapped = config.paths.as_ref().and_then(|(paths, folder)| {
                let (targets, star) = best_match(paths, specifier)?;
                let place = |target: &str| match target.strip_prefix("${configDir}") {
                    Some(rest) => join(top, rest),
                    None => join(config.base_url.as_ref().unwrap_or(folder), target),
                };
                targets.as_array()?.iter().find_map(|it| {
                    let path = place(&it.as_str()?.replace('*', star));
                    self.path(&path).or_else(|| self.source_of_built(&path))
                })
            });
            mapped.or_else(|| self.path(&join(config.base_url.as_ref()?, specifier)))
        })
    }

    /// The source of a file that a build would make.
    pub(super) fn source_of_built(&mut self, path: &str) -> Option<Module> {
        let package = folder_of(self.chart.path(self.nearest(path, &["package.json"])?));
        let stem = EXTENSIONS.iter().find_map(|(written, _)| path.strip_suffix(written))?;
        let source = |this: &Self, output: &str, root: &str| {
            let rest =
                stem.strip_prefix(output).filter(|it| it.is_empty() || it.starts_with('/'))?;
            this.file(&join(root, rest)).or_else(|| this.file(&join(&join(root, rest), "index")))
        };
        for file in self.chart.files_below(&join(package, "tsconfig")) {
            let config = self.config(file);
            let roots = config
                .root_dir
                .clone()
                .map_or_else(|| vec![join(package, "src"), package.to_owned()], |it| vec![it]);
            let mut outputs = config.out_dir.iter().chain(&config.declaration_dir);
            if let Some(module) =
                outputs.find_map(|output| roots.iter().find_map(|root| source(self, output, root)))
            {
                return Some(module);
            }
        }
        let usual = USUAL_OUTPUT
            .iter()
            .find_map(|output| source(self, &join(package, output), &join(package, "src")))?;
        Some(Module { grade: Grade::Modeled, ..usual })
    }
}
