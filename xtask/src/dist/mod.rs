//! `cargo xtask dist`: one binary for this platform, packed as an archive, a wheel and npm packages.

mod notices;
pub mod npm;
pub mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{Endianness, elf};

use crate::e2e::packages;
use crate::tools::{self, target_dir, workspace};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

const MAN_PAGE: &str = "share/man/man1/jackstay.1";

/// Each file below a prefix, with the arguments that print it.
pub const MANUALS: [(&str, &[&str]); 4] = [
    (MAN_PAGE, &["man"]),
    ("share/bash-completion/completions/jackstay", &["completions", "bash"]),
    ("share/zsh/site-functions/_jackstay", &["completions", "zsh"]),
    ("share/fish/vendor_completions.d/jackstay.fish", &["completions", "fish"]),
];

const NOTICES: &str = "share/doc/jackstay/THIRD-PARTY-LICENSES";

/// Both are linked alike, so `Dev` tries the packaging without the wait for an optimised build.
#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Release => "release",
        }
    }

    fn folder(self) -> PathBuf {
        target_dir().join(match self {
            Self::Dev => "debug",
            Self::Release => "release",
        })
    }

    /// Where the packages go.
    pub fn output(self) -> PathBuf {
        self.folder().join("dist")
    }
}

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    let (mut profile, mut is_tested) = (Profile::Release, false);
    for argument in arguments {
        match argument.as_str() {
            "--debug" => profile = Profile::Dev,
            "--test" => is_tested = true,
            _ => bail!("expected `[--debug] [--test]`, not `{argument}`"),
        }
    }
    if is_tested {
        return packages::run(profile);
    }
    build(profile).map(|()| ExitCode::SUCCESS)
}

pub fn build(profile: Profile) -> Result<()> {
    let output = profile.output();
    tools::clear(&output)?;
    let stage = tempfile::tempdir()?;
    let prefix = stage.path().join(archive_name());
    lay_out(profile, &prefix)?;

    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(archive(profile)).arg("-C").arg(stage.path()).arg(archive_name());
    tools::run(&mut tar)?;
    wheel::build(profile, &prefix)?;
    npm::build(profile, &prefix)?;
    for file in fs::read_dir(&output)? {
        println!("{}", file?.path().display());
    }
    Ok(())
}

pub fn archive(profile: Profile) -> PathBuf {
    profile.output().join(format!("{}.tar.gz", archive_name()))
}

fn archive_name() -> String {
    format!("jackstay-{VERSION}-{}", npm::platform())
}

/// Builds the binary, and puts it in `prefix` with all that goes with it.
fn lay_out(profile: Profile, prefix: &Path) -> Result<()> {
    let mut cargo = tools::cargo();
    tools::run(cargo.args([
        "build",
        "--locked",
        "--package",
        "jackstay",
        "--profile",
        profile.name(),
    ]))?;
    let binary = prefix.join("bin/jackstay");
    tools::copy(&profile.folder().join("jackstay"), &binary)?;
    if matches!(profile, Profile::Dev) {
        // Its symbols would be most of what there is to compress.
        tools::run(Command::new("strip").arg(&binary))?;
    }
    ensure_static(&binary)?;
    for (file, arguments) in MANUALS {
        tools::write(&prefix.join(file), tools::output(Command::new(&binary).args(arguments))?)?;
    }
    tools::copy(&workspace().join("LICENSE"), &prefix.join("share/doc/jackstay/LICENSE"))?;
    tools::write(&prefix.join(NOTICES), notices::text()?)
}

/// The packages' tags promise that a Linux binary needs no library and no loader.
pub fn ensure_static(binary: &Path) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let bytes = fs::read(binary).with_context(|| format!("cannot read `{}`", binary.display()))?;
    let file = ElfFile64::<Endianness>::parse(&*bytes)?;
    let mut kinds = file.elf_program_headers().iter().map(|it| it.p_type(file.endian()));
    ensure!(
        !kinds.any(|kind| kind == elf::PT_INTERP),
        "`{}` is linked dynamically. Install glibc's static libraries (`libc6-dev` or \
         `glibc-static`), and unset JACKSTAY_DYNAMIC_LINK",
        binary.display()
    );
    Ok(())
}
