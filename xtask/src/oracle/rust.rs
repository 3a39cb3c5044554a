//! Crates from the registry, and what `rust-analyzer scip` says of them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Language, Meaning, Occurrence, folder_for, scip};
use crate::tools;

pub const LANGUAGE: Language = Language {
    name: "rust",
    projects: &["tokio@1.55.1", "indicatif@0.18.6"],
    least_bound: 85.0,
    fetch,
    ask,
};

/// Every feature is on. Nothing is built, so no build script or procedural macro is run.
const SETTINGS: &str = r#"{"cargo":{"features":"all","cfgs":["debug_assertions"],
    "buildScripts":{"overrideCommand":["true"]}}}"#;

fn fetch(release: &str, folder: &Path) -> Result<()> {
    let (name, version) = release.split_once('@').context("expected `NAME@VERSION`")?;
    // Outside a workspace, or cargo would look for it there.
    let mut cargo = tools::cargo();
    cargo.args(["info", "--quiet", release]).current_dir(std::env::temp_dir());
    tools::run(cargo.stdout(std::process::Stdio::null()))?;
    let usual = || std::env::home_dir().unwrap_or_default().join(".cargo");
    let sources =
        std::env::var_os("CARGO_HOME").map_or_else(usual, Into::into).join("registry/src");
    let mut places =
        fs::read_dir(sources)?.flatten().map(|it| it.path().join(format!("{name}-{version}")));
    let source = places.find(|it| it.is_dir()).context("cargo has no such crate")?;
    tools::run(Command::new("cp").arg("-R").arg(source).arg(folder))?;
    // They may ask for versions that are not to be had, and few crates have both.
    for pin in ["Cargo.lock", "rust-toolchain.toml"] {
        let _ = fs::remove_file(folder.join(pin));
    }
    // Otherwise cargo would take it for a member of the workspace above.
    let manifest = folder.join("Cargo.toml");
    tools::write(&manifest, fs::read_to_string(&manifest)? + "\n[workspace]\n")
}

fn ask(project: &Path) -> Result<Vec<Occurrence>> {
    let place = match project.parent() {
        Some(place) if place.starts_with(folder_for("")) => place.to_owned(),
        _ => folder_for(&project.to_string_lossy()),
    };
    let (index, settings) = (place.join("index.scip"), place.join("settings.json"));
    if !index.exists() {
        // This pins it to the toolchain's own version.
        tools::run(Command::new("rustup").args([
            "-q",
            "component",
            "add",
            "rust-analyzer",
            "rust-src",
        ]))?;
        tools::write(&settings, SETTINGS)?;
        let mut analyzer = Command::new("rust-analyzer");
        analyzer.arg("scip").arg(project).arg("--config-path").arg(settings);
        let output = analyzer.arg("--output").arg(&index).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let bytes = fs::read(&index)?;
    let documents = scip::documents(&bytes).context("the index is damaged: delete it")?;
    let mut declared = HashMap::<&str, Vec<(String, u32)>>::new();
    for document in &documents {
        for it in document.occurrences.iter().filter(|it| it.is_definition) {
            let is_file = it.symbol.ends_with('/') && (it.line, it.column) == (0, 0);
            let line = if is_file { 0 } else { it.line + 1 };
            declared.entry(it.symbol).or_default().push((document.path.to_owned(), line));
        }
    }
    let package = |symbol: &str| symbol.splitn(5, ' ').take(4).collect::<String>();
    let own_packages: HashSet<String> = declared.keys().map(|it| package(it)).collect();
    let mut answers = Vec::new();
    for document in &documents {
        let text = fs::read_to_string(project.join(document.path))?;
        let starts =
            Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)));
        let mut seen = HashSet::new();
        for it in document.occurrences.iter().filter(|it| !it.is_definition) {
            let at = starts.get(it.line as usize).unwrap_or(&0) + it.column as usize;
            let meaning = match declared.get(it.symbol) {
                _ if !text.get(at..).is_some_and(starts_with_name) => continue,
                // In `Point { x }` it gives the variable, and says nothing of the field.
                _ if it.symbol.starts_with("local ") && is_shorthand(&text, at) => continue,
                _ if it.symbol.starts_with("local ") => Meaning::Local,
                Some(places) => Meaning::Defined(places.clone()),
                // It gives no place for a tuple's field, or for what a macro has made.
                None if own_packages.contains(&package(it.symbol)) => continue,
                None => Meaning::External,
            };
            if seen.insert(at) {
                answers.push(Occurrence { path: document.path.to_owned(), at: at as u32, meaning });
            }
        }
    }
    Ok(answers)
}

/// The index also has operators and keywords.
fn starts_with_name(text: &str) -> bool {
    let word = text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
    !["", "crate", "super", "self", "Self", "await"].contains(&word)
}

/// Whether the name at that place stands alone in a list between braces.
fn is_shorthand(text: &str, at: usize) -> bool {
    let after = text[at..].trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let mut depth = 0;
    let open = text[..at].bytes().rfind(|byte| {
        depth += i32::from(b")]}".contains(byte)) - i32::from(b"([{".contains(byte));
        depth < 0
    });
    open == Some(b'{')
        && after.trim_start().starts_with([',', '}'])
        && !text[..at].trim_end().ends_with(':')
}
