//! The npm packages: `jackstay`, and the one with this platform's binary, on which it depends.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::{Value, json};

use super::{MAN_PAGE, MANUALS, NOTICES, Profile, VERSION};
use crate::tools::{self, workspace};

const PLATFORMS: [&str; 4] = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];

/// The package's code: each file's name in it, and its source.
pub const SCRIPTS: [(&str, &str); 4] = [
    ("bin/jackstay.js", "npm/bin/jackstay.js"),
    ("binary.js", "npm/binary.js"),
    ("pi/extension.js", "npm/pi/extension.js"),
    ("pi/pi.ts", "crates/hosts/glue/pi.ts"),
];

/// As npm's packages of native programs spell it, such as `linux-x64`.
pub fn platform() -> String {
    format!("{}-{}", os(), cpu())
}

fn os() -> &'static str {
    if OS == "macos" { "darwin" } else { OS }
}

fn cpu() -> &'static str {
    if ARCH == "aarch64" { "arm64" } else { "x64" }
}

pub fn files(profile: Profile) -> [PathBuf; 2] {
    ["jackstay".to_owned(), format!("jackstay-{}", platform())]
        .map(|name| profile.output().join(format!("{name}-{VERSION}.tgz")))
}

pub(super) fn build(profile: Profile, prefix: &Path) -> Result<()> {
    tools::require(&["npm"])?;
    let source = |name: &'static str| (name, workspace().join(name));
    let built = |name: &'static str| (name, prefix.join(name));

    let mut main: Value = serde_json::from_slice(&fs::read(workspace().join("npm/package.json"))?)?;
    let binaries = PLATFORMS.map(|platform| (format!("jackstay-{platform}"), VERSION));
    main["optionalDependencies"] = Value::from_iter(binaries);
    (main["version"], main["man"]) = (VERSION.into(), json!([MAN_PAGE]));
    let scripts = SCRIPTS.map(|(name, path)| (name, workspace().join(path)));
    let pages = ["LICENSE", "README.md", "CHANGELOG.md"].map(source);
    let manuals = MANUALS.map(|(name, _)| built(name));
    pack(profile, &main, &[&scripts[..], &pages, &manuals].concat())?;

    // It has no `libc`, since the binary is static.
    let native = json!({
        "name": format!("jackstay-{}", platform()),
        "version": VERSION,
        "description": format!("Jackstay's binary for {}", platform()),
        "license": main["license"],
        "os": [os()],
        "cpu": [cpu()],
        "preferUnplugged": true,
    });
    pack(profile, &native, &[built("bin/jackstay"), built(NOTICES), source("LICENSE")])
}

fn pack(profile: Profile, manifest: &Value, files: &[(&str, PathBuf)]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    tools::write(&folder.path().join("package.json"), format!("{manifest:#}\n"))?;
    files.iter().try_for_each(|(name, source)| tools::copy(source, &folder.path().join(name)))?;
    let mut npm = Command::new("npm");
    npm.args(["pack", "--loglevel=error", "--pack-destination"]).arg(profile.output());
    tools::run(npm.current_dir(folder.path()).stdout(Stdio::null()))
}
