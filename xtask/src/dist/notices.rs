//! The licences of the crates in the binary, which ask to be passed on with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use crate::tools::{self, cargo};

const GLIBC: &str = "On Linux the binary includes the GNU C Library, which is under the LGPL, version \
    2.1 or later:\nhttps://www.gnu.org/software/libc/. To link another, build Jackstay from its source.\n";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    /// `None` for our own.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// Each crate with its licence, then each licence text once, with the crates that carry it.
pub(super) fn text() -> Result<String> {
    let tree = "tree --locked --package jackstay --edges normal,no-proc-macro --prefix none";
    let tree = tools::output(cargo().args(tree.split(' ')))?;
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));
    let metadata = tools::output(cargo().args(["metadata", "--locked", "--format-version", "1"]))?;
    let Metadata { packages } = serde_json::from_str(&metadata)?;

    let (mut all, mut texts) = (format!("{GLIBC}\n"), BTreeMap::<_, Vec<_>>::new());
    for package in packages.iter().filter(|it| it.source.is_some()) {
        let name = format!("{} v{}", package.name, package.version);
        if linked.contains(name.as_str()) {
            all += &format!("{name}: {}\n", package.license.as_deref().unwrap_or("see below"));
            for text in licence_files(&package.manifest_path.with_file_name(""))? {
                texts.entry(text).or_default().push(package.name.as_str());
            }
        }
    }
    for (text, names) in texts {
        all += &format!("\n==== {}\n\n{text}\n", names.join(", "));
    }
    Ok(all)
}

fn licence_files(folder: &Path) -> Result<Vec<String>> {
    let is_licence = |file: &fs::DirEntry| {
        let name = file.file_name().to_string_lossy().to_uppercase();
        ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start))
    };
    let files = fs::read_dir(folder)?.flatten().filter(is_licence);
    let texts = files.filter_map(|file| fs::read(file.path()).ok());
    Ok(texts.map(|text| String::from_utf8_lossy(&text).trim().to_owned()).collect())
}
