//! The wheel: the binary, the Python package and the manuals.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Profile;
use crate::tools::{self, target_dir, workspace};

pub const MATURIN: &str = "maturin==1.17.3";

const WHEEL: &str = "wheel==0.45.1";

/// The oldest tag that Rust supports. Maturin's audit is about shared libraries, and
/// `ensure_static` has shown that there are none.
const LINUX_OPTIONS: &str = "--auditwheel skip --compatibility manylinux2014";

pub(super) fn build(profile: Profile, prefix: &Path) -> Result<()> {
    let python = tools::pip_install(&target_dir().join("tools/maturin"), MATURIN)?;
    // Maturin packs a folder of this name if there is one, and installers unpack it in their prefix.
    let data = workspace().join("jackstay.data");
    tools::clear(&data.join("data"))?;
    tools::run(Command::new("cp").arg("-R").arg(prefix.join("share")).arg(data.join("data")))?;

    let mut maturin = Command::new(python.with_file_name("maturin"));
    maturin.args(["build", "--profile", profile.name(), "--out"]).arg(profile.output());
    if cfg!(target_os = "linux") {
        maturin.args(LINUX_OPTIONS.split(' '));
    }
    let built = tools::run(maturin.current_dir(workspace()));
    fs::remove_dir_all(data)?;
    built?;
    if cfg!(target_os = "linux") { tag_for_musl(profile) } else { Ok(()) }
}

/// A static binary runs with any C library, but maturin goes by the one that it was built with.
fn tag_for_musl(profile: Profile) -> Result<()> {
    let mut python = Command::new(tools::pip_install(&target_dir().join("tools/maturin"), WHEEL)?);
    python.args(["-m", "wheel", "tags", "--remove", "--platform-tag"]);
    tools::output(python.arg(format!("+musllinux_1_1_{ARCH}")).arg(file(profile)?)).map(drop)
}

pub fn file(profile: Profile) -> Result<PathBuf> {
    let mut files = fs::read_dir(profile.output())?.flatten().map(|file| file.path());
    files.find(|file| file.extension().is_some_and(|it| it == "whl")).context("no wheel was built")
}
