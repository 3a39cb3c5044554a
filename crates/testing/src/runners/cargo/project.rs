//! A cargo workspace, and how it is built with counters.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::error::{Result, unusable};
use crate::log::{At, Line, Read};
use crate::present::Present;
use crate::runners::Launch;
use crate::text::{folder_of, hash_of};

/// With this the counters live in their file, so a process that is killed has written them.
const CONTINUOUS: &str = if cfg!(target_os = "linux") { "%c" } else { "" };

pub(super) struct Project {
    pub root: PathBuf,
    pub host: String,
    /// Apart from the user's, whose programs must not write profiles.
    target: PathBuf,
    packages: Vec<Value>,
    pub has_doctests: bool,
    pub is_for_another_target: bool,
    /// The user's own.
    pub runner: Vec<String>,
    wrapper: Option<String>,
    /// What changes when the toolchain does.
    pub toolchain: Vec<(Read, PathBuf)>,
}

pub(super) fn profile_pattern(folder: &Path) -> PathBuf {
    folder.join(format!("{CONTINUOUS}%m.profraw"))
}

pub(super) fn doctest_flags() -> Vec<&'static str> {
    let linux = cfg!(target_os = "linux").then_some("-Cllvm-args=-runtime-counter-relocation");
    ["-Cinstrument-coverage"].into_iter().chain(linux).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn has_kind(target: &Value, kind: &str) -> bool {
    list(&target["kind"]).iter().any(|it| it == kind)
}

/// The files that a rule of rustc's depends on, and the variables that it read as it compiled.
pub(super) fn dependencies_in(rule: &str) -> (Vec<String>, Vec<&str>) {
    let files = rule
        .lines()
        .next()
        .and_then(|it| it.split_once(": "))
        .map_or("", |(_, files)| files)
        .replace("\\ ", "\0");
    let variables = rule.lines().filter_map(|it| it.strip_prefix("# env-dep:")?.split('=').next());
    (files.split_whitespace().map(|it| it.replace('\0', " ")).collect(), variables.collect())
}

impl Project {
    /// The inner error is cargo's, about the workspace.
    pub fn of(launch: &Launch) -> Result<Result<Self, String>> {
        let (env, rustc) = (
            launch.present.site.env(),
            Path::new(launch.present.site.env().get("RUSTC").unwrap_or("rustc")),
        );
        let metadata: Value = match launch
            .ask(launch.program, &["metadata", "--no-deps", "--format-version", "1"])?
        {
            Ok(text) => serde_json::from_str(&text).unwrap_or_default(),
            Err(message) => return Ok(Err(format!("cargo cannot read the workspace: {message}"))),
        };
        let facts = launch
            .ask(rustc, &["--print", "sysroot", "--print", "host-tuple"])
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default();
        let (sysroot, host) = facts.split_once('\n').ok_or_else(|| {
            unusable("`rustc --print host-tuple` fails", "it needs Rust 1.84 or later")
        })?;
        let home = |variable, usual| {
            env.get(variable).map_or(launch.present.site.home().join(usual), PathBuf::from)
        };
        let folder = launch.present.root().join(&launch.suite.folder);
        let files =
            folder.ancestors().map(|it| it.join(".cargo")).chain([home("CARGO_HOME", ".cargo")]);
        let files = Vec::from_iter(
            files
                .flat_map(|it| [it.join("config.toml"), it.join("config")])
                .filter(|it| it.is_file()),
        );
        let settings = Vec::from_iter(files.iter().filter_map(|it| {
            Some((
                it.parent()?.parent()?,
                toml::from_str::<Value>(&fs::read_to_string(it).ok()?).ok()?,
            ))
        }));
        let setting = |variable: &str, find: &dyn Fn(&Value) -> Option<&Value>| {
            let given = env.get(variable).map(|it| (folder.as_path(), Value::from(it)));
            let (base, value) = given.or_else(|| {
                settings.iter().find_map(|(base, it)| Some((*base, find(it)?.clone())))
            })?;
            let mut words = Vec::from_iter(
                text(&value)
                    .split_whitespace()
                    .chain(list(&value).iter().map(text))
                    .map(str::to_owned),
            );
            words
                .first_mut()
                .filter(|it| it.contains('/'))
                .into_iter()
                .for_each(|it| *it = base.join(&it).to_string_lossy().into_owned());
            Some(words)
        };
        let is_host = |key: &str| {
            key == host
                || ["cfg(all())", "cfg(unix)", "cfg(true)"].contains(&key)
                || key == format!("cfg(target_os = \"{}\")", std::env::consts::OS)
        };
        let runner = setting(
            &format!("CARGO_TARGET_{}_RUNNER", host.to_uppercase().replace('-', "_")),
            &|it| {
                it["target"]
                    .as_object()?
                    .iter()
                    .filter(|(key, _)| is_host(key))
                    .find_map(|(_, it)| it.get("runner"))
            },
        );
        let wrapper =
            setting("RUSTC_WORKSPACE_WRAPPER", &|it| it["build"].get("rustc-workspace-wrapper"));
        let packages = list(&metadata["packages"]).to_vec();
        let toolchain = [
            (Read::Folder, Path::new(sysroot).join("lib")),
            (Read::File, home("RUSTUP_HOME", ".rustup").join("settings.toml")),
        ];
        Ok(Ok(Self {
            root: text(&metadata["workspace_root"]).into(),
            target: Path::new(text(&metadata["target_directory"])).join("jackstay"),
            has_doctests: packages
                .iter()
                .flat_map(|it| list(&it["targets"]))
                .any(|it| it["doctest"] == true),
            is_for_another_target: setting("CARGO_BUILD_TARGET", &|it| it["build"].get("target"))
                .is_some(),
            runner: runner.unwrap_or_default(),
            wrapper: wrapper
                .map(|it| it.join(" "))
                .filter(|it| !it.is_empty() && !it.contains("/jackstay/rustc-")),
            toolchain: toolchain
                .into_iter()
                .chain(files.iter().map(|it| (Read::File, it.clone())))
                .collect(),
            host: host.to_owned(),
            packages,
        }))
    }

    pub fn strays(&self) -> PathBuf {
        self.target.join("strays")
    }

    fn script(&self) -> (PathBuf, String) {
        let quote = |it: &str| shlex::try_quote(it).unwrap_or_default().into_owned();
        let object = quote(&format!("link-arg={}", self.target.join("strays.o").display()));
        let linux = "-C llvm-args=-runtime-counter-relocation \
            -C link-arg=-Wl,--defsym=__llvm_profile_filename=jackstay_strays";
        let text = format!(
            "#!/bin/sh\nexec {} \"$@\" -C instrument-coverage -C {object} {}\n",
            self.wrapper.as_deref().map(quote).unwrap_or_default(),
            if cfg!(target_os = "linux") { linux } else { "" }
        );
        // Cargo builds afresh when the wrapper's path changes, and not when its text does.
        (self.target.join(format!("rustc-{:016x}", hash_of(&text))), text)
    }

    /// A child that is started with no environment would drop its profile in its folder, unseen. So each
    /// program is linked with a place of ours to put it.
    pub fn prepare(&self, launch: &Launch) -> Result<()> {
        let _ = fs::remove_dir_all(self.strays());
        let (script, text) = self.script();
        if script.is_file() {
            return Ok(());
        }
        fs::create_dir_all(&self.target)?;
        fs::write(self.target.join(".gitignore"), "*\n")?;
        let mut pattern = profile_pattern(&self.strays()).into_os_string().into_encoded_bytes();
        pattern.push(0);
        let (name, source) = (
            if cfg!(target_os = "linux") { "jackstay_strays" } else { "__llvm_profile_filename" },
            self.target.join("strays.rs"),
        );
        fs::write(
            &source,
            format!(
                "#![no_std]\n#[no_mangle]\npub static {name}: [u8; {}] = {pattern:?};\n",
                pattern.len()
            ),
        )?;
        let (source, object) = (source.to_string_lossy(), self.target.join("strays.o"));
        let rustc = launch.present.site.env().get("RUSTC").unwrap_or("rustc");
        let built = launch.ask(
            rustc.as_ref(),
            &["--crate-type=lib", "--emit=obj", &source, "-o", &object.to_string_lossy()],
        )?;
        built.map_err(|message| {
            unusable(format!("rustc does not work: {message}"), "check the toolchain")
        })?;
        fs::write(&script, text)?;
        Ok(fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?)
    }

    pub fn instrument(&self, command: &mut Command) {
        command.env("CARGO_TARGET_DIR", &self.target).env("CARGO_BUILD_BUILD_DIR", &self.target);
        // Build scripts and macros have counters too, which nothing reads.
        command
            .env("RUSTC_WORKSPACE_WRAPPER", self.script().0)
            .env("LLVM_PROFILE_FILE", "/dev/null");
    }

    fn rules(&self) -> Vec<String> {
        let profiles = self.target.read_dir().into_iter().flatten().flatten();
        let files = profiles
            .flat_map(|it| it.path().join("deps").read_dir())
            .flatten()
            .flatten()
            .map(|it| it.path());
        let rules = files
            .filter(|it| it.extension().is_some_and(|it| it == "d"))
            .filter_map(|it| fs::read_to_string(it).ok());
        rules
            .filter(|it| {
                !it.lines().next().is_some_and(|it| {
                    it.contains("/registry/src/") || it.contains("/git/checkouts/")
                })
            })
            .collect()
    }

    /// The folders of the packages whose code is run by the compiler, and each build script.
    fn built_with(&self) -> Vec<PathBuf> {
        let targets = self.packages.iter().flat_map(|it| list(&it["targets"]));
        let scripts = targets
            .filter(|it| has_kind(it, "custom-build"))
            .map(|it| PathBuf::from(text(&it["src_path"])));
        let folder =
            |package: &Value| Path::new(text(&package["manifest_path"])).with_file_name("");
        let macros = self
            .packages
            .iter()
            .filter(|it| list(&it["targets"]).iter().any(|it| has_kind(it, "proc-macro")));
        let mut folders = BTreeSet::from_iter(macros.map(folder));
        let mut known = None;
        while known.replace(folders.len()) != Some(folders.len()) {
            for package in &self.packages {
                let is_run = |it: &&Value| {
                    it["kind"] == "build"
                        || it["kind"].is_null() && folders.contains(&folder(package))
                };
                let used = list(&package["dependencies"])
                    .iter()
                    .filter(is_run)
                    .filter_map(|it| it["path"].as_str());
                folders.extend(Vec::from_iter(used.map(PathBuf::from)));
            }
        }
        let beside = Vec::from_iter(scripts.flat_map(|it| [it.with_file_name("build"), it]));
        folders.into_iter().map(|it| it.join("src")).chain(beside).collect()
    }

    /// Which files are compiled, and what all tests depend on: what is included, or run by the compiler.
    pub fn inputs(&self, present: &Present) -> Line {
        let (rules, mut line, built_with) = (self.rules(), Line::default(), self.built_with());
        let (mut files, mut variables) = (BTreeSet::new(), BTreeSet::new());
        for (own_files, own_variables) in rules.iter().map(|it| dependencies_in(it)) {
            files.extend(
                own_files
                    .iter()
                    .map(|it| self.root.join(it))
                    .filter(|it| !it.starts_with(&self.target)),
            );
            variables.extend(
                own_variables.into_iter().filter(|it| !it.starts_with("CARGO_")).map(str::to_owned),
            );
        }
        let listed = present.files.listed.iter().map(|(path, _)| present.root().join(path));
        files.extend(listed.filter(|path| built_with.iter().any(|it| path.starts_with(it))));
        for file in files {
            let path = present.relative(&file.to_string_lossy());
            let outline = path
                .ends_with(".rs")
                .then(|| present.outline(&path, &Default::default()))
                .flatten();
            let Some(outline) =
                outline.filter(|_| !built_with.iter().any(|it| file.starts_with(it)))
            else {
                line.reads.push((Read::File, path, None));
                continue;
            };
            variables.extend(
                outline
                    .pieces
                    .iter()
                    .filter(|it| !it.is_callable())
                    .flat_map(|it| it.variables.clone()),
            );
            line.watched.push(line.places.len() as u32);
            line.places.push((path, At::Line(0)));
        }
        line.reads.extend(variables.into_iter().map(|it| (Read::Variable, it, None)));
        line
    }

    /// The sources of the workspace's libraries.
    pub fn library_files(&self, present: &Present) -> Vec<String> {
        let targets = self.packages.iter().flat_map(|it| list(&it["targets"]));
        let libraries = targets.filter(|it| {
            !["bin", "test", "example", "bench", "custom-build"]
                .iter()
                .any(|kind| has_kind(it, kind))
        });
        let roots = Vec::from_iter(libraries.map(|it| present.relative(text(&it["src_path"]))));
        let paths =
            present.files.listed.iter().map(|(path, _)| path).filter(|it| it.ends_with(".rs"));
        paths
            .filter(|path| roots.iter().any(|root| path.starts_with(folder_of(root))))
            .cloned()
            .collect()
    }
}
