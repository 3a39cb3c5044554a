//! Links the binary statically on Linux with glibc.
//!
//! A host starts the hook for every call, and loading shared libraries and applying relocations
//! would take longer than judging the call. `-C target-feature=+crt-static` is the usual way, but
//! stable Cargo cannot give that flag to one package, and given to all it breaks procedural macros.
//! So the libraries that `rustc` asks for are shadowed by linker scripts that name their archives.
//!
//! Every profile is linked so, in order that the tests run what is shipped.
//!
//! Where the archives are not installed, or with `JACKSTAY_DYNAMIC_LINK` set, nothing is changed.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

/// Each shared library of a default link, with the archives that take its place.
const REPLACEMENTS: &[(&str, &[&str])] = &[
    ("c", &["c", "gcc_eh", "gcc"]),
    ("gcc_s", &["gcc_eh", "gcc"]),
    ("m", &["m"]),
    ("dl", &["dl"]),
    ("pthread", &["pthread"]),
    ("rt", &["rt"]),
    ("util", &["util"]),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=JACKSTAY_DYNAMIC_LINK");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_wanted = variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("sanitizer")
        && variable("JACKSTAY_DYNAMIC_LINK").is_empty();
    if !is_wanted {
        return Ok(());
    }
    let scripts = REPLACEMENTS.iter().map(|(library, archives)| {
        let paths = archives.iter().map(|name| Some(format!("\"{}\"", archive(name)?)));
        Some((library, format!("GROUP({})\n", paths.collect::<Option<Vec<_>>>()?.join(" "))))
    });
    let Some(scripts) = scripts.collect::<Option<Vec<_>>>() else { return Ok(()) };

    let folder = PathBuf::from(variable("OUT_DIR"));
    for (library, script) in scripts {
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    for argument in [&format!("-L{}", folder.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// The path of a static library, if the linker's driver has it.
fn archive(name: &str) -> Option<String> {
    let driver = env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into());
    let output = Command::new(driver).arg(format!("-print-file-name=lib{name}.a")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    path.starts_with('/').then_some(path)
}
