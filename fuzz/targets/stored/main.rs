//! A file's name on a line, and then its contents: source code to chart, or one of our stored files.
//!
//! After one of [`PATCHED`] come edits of four bytes each, to files that are made here.

#![no_main]

mod readers;
#[path = "../../../crates/jackstay/tests/formats/unpack.rs"]
mod unpack;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jackstay_chart::{Binder, Chart, Dialect};
use jackstay_fuzz::Sandbox;
use jackstay_model::limits::STACK_BYTES;
use jackstay_worktree::{SEAL_BYTES, seal};

/// Each with a part of the paths of its files.
const PATCHED: [(&str, &str); 4] = [
    ("@chart", "/charts/"),
    ("@scars", "/cache/jackstay/scars/"),
    ("@checkpoints", "/checkpoints/"),
    ("@trace", "/traces/"),
];

/// What Rust gives a new thread. The parsers see to their own stack.
const ORDINARY_STACK_BYTES: usize = 2 << 20;

struct World {
    sandbox: Sandbox,
    state: PathBuf,
    /// As each input is to find them.
    files: BTreeMap<PathBuf, Vec<u8>>,
}

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let sandbox = Sandbox::made_by("app", "git init -q");
    let state = sandbox.site().state_dir().unwrap();
    let recorded = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/jackstay/tests/formats/v1");
    unpack::unpack(Path::new(recorded), &sandbox.home, &state);
    readers::make_caches(&sandbox);
    let files = sandbox.files().into_iter().map(|it| (it.clone(), fs::read(it).unwrap()));
    World { files: files.collect(), sandbox, state }
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(2, |byte| *byte == b'\n');
    let (Some(Ok(name)), Some(bytes)) = (parts.next().map(str::from_utf8), parts.next()) else {
        return;
    };
    let World { sandbox, state, files } = &*WORLD;
    if Dialect::of(name.as_bytes()).is_some() {
        return sandbox.confine(input, ORDINARY_STACK_BYTES, || chart(name, bytes));
    }
    let (file, bytes) = match PATCHED.iter().find(|it| it.0 == name) {
        Some((_, part)) => patched(part, bytes),
        None => {
            let file = unpack::place_of(Path::new(name), &sandbox.home, state);
            (file, unpack::moved(bytes, &sandbox.home))
        }
    };
    if files.contains_key(&file) {
        fs::write(&file, bytes).unwrap();
        sandbox.confine(input, STACK_BYTES, || readers::read(&file, sandbox));
        put_back();
    }
});

fn chart(name: &str, source: &[u8]) {
    let chart = Chart::of_sources([(name, &*String::from_utf8_lossy(source))]);
    Binder::new(&chart).count();
}

/// The first byte picks the file. Each edit is a place, a byte, and how many times it goes there.
fn patched(part: &str, edits: &[u8]) -> (PathBuf, Vec<u8>) {
    let is_meant = |path: &Path| path.to_string_lossy().contains(part);
    let files = WORLD.files.iter().filter(|(path, bytes)| is_meant(path) && !bytes.is_empty());
    let (pick, edits) = edits.split_first().unwrap_or((&0, &[]));
    let (file, bytes) = files.cycle().nth(usize::from(*pick)).expect("there is such a file");
    let mut bytes = bytes.clone();
    for [low, high, byte, times] in edits.as_chunks().0 {
        let place = usize::from(u16::from_le_bytes([*low, *high])) % bytes.len();
        bytes[place..].iter_mut().take(usize::from(times % 16)).for_each(|it| *it = *byte);
    }
    // A trace may come from another machine, so its checksum is no defence.
    if file.extension().is_some_and(|it| it == "trace") {
        bytes = seal(bytes[..bytes.len() - SEAL_BYTES].to_vec());
    }
    (file.clone(), bytes)
}

fn put_back() {
    let new = WORLD.sandbox.files().into_iter().filter(|it| !WORLD.files.contains_key(it));
    new.for_each(|file| fs::remove_file(file).unwrap());
    for (file, bytes) in &WORLD.files {
        if !fs::read(file).is_ok_and(|now| now == *bytes) {
            jackstay_worktree::write_private(file, bytes).unwrap();
        }
    }
}
