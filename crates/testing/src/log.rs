//! What the tracers write: a file of JSON lines for each process.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// A scope that starts so is a test's. The empty one is what all tests share.
pub(crate) const TEST: &str = "test:";

/// The scope that all doctests share.
pub(crate) const DOCTESTS: &str = "doctests";

/// Any field may be left out, and a scope may have many lines, in several processes.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Line {
    pub scope: String,
    /// They are numbered on from those of the file's earlier lines.
    pub places: Vec<(String, At)>,
    pub entered: Vec<u32>,
    /// The places that would have been seen had they been entered.
    pub watched: Vec<u32>,
    /// Files that were first loaded during a test.
    pub late: Vec<String>,
    /// Each with the place that read it, if that is known.
    pub reads: Vec<(Read, String, Option<u32>)>,
    pub wrote: Vec<String>,
    /// One for each program that was started, less one for each that was traced to its end.
    pub children: i32,
    pub network: bool,
    /// Why the trace is not whole.
    pub blind: Option<String>,
    pub passed: Option<bool>,
    /// One of the test's failures does not count.
    pub is_retried: bool,
    pub file: Option<String>,
    pub count: Option<u32>,
    pub shares: Vec<String>,
    /// Names of tests that the runner has found.
    pub listed: Vec<String>,
    /// Why no verdict of this run can be trusted.
    pub trouble: Option<String>,
    /// In Rust, the hashed names of the functions that were entered, and the test's binary.
    pub functions: Vec<u64>,
    pub binary: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum At {
    /// 0 for the loading of the file, and -1 for running it as a script.
    Line(i64),
    /// A function's own name, its place among the file's functions of that name, and their number.
    Name(String, usize, usize),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Read {
    File,
    Folder,
    Variable,
}

impl Line {
    pub fn test(&self) -> Option<&str> {
        self.scope.strip_prefix(TEST)
    }
}

/// As [`read_all`], and the files are gone afterwards.
pub(crate) fn take_all(folder: &Path) -> Vec<Vec<Line>> {
    let all = read_all(folder);
    logs_in(folder).iter().for_each(|it| _ = std::fs::remove_file(it));
    all
}

fn logs_in(folder: &Path) -> Vec<std::path::PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let mut paths =
        Vec::from_iter(paths.filter(|it| it.extension().is_some_and(|it| it == "jsonl")));
    paths.sort();
    paths
}

/// Each file's lines. One that was cut short is left out, and its test then lacks a verdict or a child.
pub(crate) fn read_all(folder: &Path) -> Vec<Vec<Line>> {
    let read = |path: std::path::PathBuf| {
        let bytes = std::fs::read(path).unwrap_or_default();
        serde_json::Deserializer::from_slice(&bytes).into_iter().map_while(Result::ok).collect()
    };
    logs_in(folder).into_iter().map(read).collect()
}
