//! Each language's own judge of whether an edit broke something.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use jackstay_chart::Dialect;
use regex_lite::Regex;

use crate::tools;

const TY: &str = "ty==1.5.0";
const TYPESCRIPT: &str = "typescript@7.1.2";
const TSCONFIG: &str = r#"{"include": ["src"], "compilerOptions":
    {"noEmit": true, "strict": true, "target": "es2022", "module": "preserve", "jsx": "preserve", "types": []}}"#;

/// Each with its file, its line and its code.
pub(super) type Errors = Vec<(String, i64, String)>;

pub(super) struct Checker {
    project: PathBuf,
    program: PathBuf,
    arguments: &'static str,
    /// The part of the project that it reads.
    folder: &'static str,
}

impl Checker {
    pub fn new(dialect: Dialect, project: &Path) -> Result<Self> {
        let installed = tools::target_dir().join("breaks");
        let (program, arguments, folder) = match dialect {
            Dialect::Rust => (
                "cargo".into(),
                "check --quiet --lib --all-features --message-format=short",
                "src/",
            ),
            Dialect::Python => (
                tools::pip_install(&installed.join(TY), TY)?.with_file_name("ty"),
                "check --output-format=concise",
                "",
            ),
            _ => {
                let prefix = installed.join(TYPESCRIPT);
                if !prefix.exists() {
                    tools::npm_install(&prefix, &[TYPESCRIPT])?;
                }
                tools::write(&project.join("checked.json"), TSCONFIG)?;
                (
                    prefix.join("node_modules/.bin/tsc"),
                    "--project checked.json --pretty false",
                    "src/",
                )
            }
        };
        Ok(Self { project: project.to_owned(), program, arguments, folder })
    }

    pub fn covers(&self, path: &str) -> bool {
        path.starts_with(self.folder) && !path.contains("test")
    }

    pub fn errors(&self) -> Result<Errors> {
        let mut command = Command::new(&self.program);
        command
            .args(self.arguments.split(' '))
            .current_dir(&self.project)
            .env_remove("CARGO_TARGET_DIR");
        let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let error = Regex::new(r"(?m)^(\S+?)[:(](\d+)[:,]\d+\)?: error ?(\S*)")?;
        let errors = error
            .captures_iter(&text)
            .map(|it| Ok((it[1].to_owned(), it[2].parse()?, it[3].to_owned())));
        errors.collect()
    }
}
