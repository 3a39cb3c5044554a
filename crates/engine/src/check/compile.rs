//! Runs the project's compilers, and remembers what they have accepted.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use jackstay_chart::{Chart, Def, Dialect, FileId, Store};
use jackstay_review::{Evidence, Finding, FindingKind, Review};
use jackstay_worktree::Site;
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::chart::ChartError;

const LANGUAGES: [Dialect; 3] = [Dialect::Rust, Dialect::TypeScript, Dialect::Python];

/// Each with the files that configure it, its table in `pyproject.toml`, and its usual arguments.
const PYTHON_CHECKERS: [(&str, &[&str], &str, &[&str]); 3] = [
    ("mypy", &["mypy.ini", ".mypy.ini"], "[tool.mypy", &["."]),
    ("pyright", &["pyrightconfig.json"], "[tool.pyright", &[]),
    ("ty", &["ty.toml"], "[tool.ty", &["check", "--output-format", "concise"]),
];

const MOST_ERRORS: usize = 50;
const LINES_OF_OUTPUT: usize = 10;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Compiled {
    pub command: String,
    /// From the project's root.
    pub folder: String,
    pub passed: bool,
}

struct Compiler {
    language: Dialect,
    folder: String,
    program: &'static str,
    /// Always given.
    fixed: &'static [&'static str],
    /// Given unless the user gives others.
    usual: &'static [&'static str],
}

/// The folders that have such a manifest, with none above them that does.
fn outermost(chart: &Chart, name: &str) -> Vec<(String, FileId)> {
    let folder = |file| Some((chart.path(file).strip_suffix(name)?.to_owned(), file));
    let all = chart.files().filter_map(folder).filter(|(it, _)| it.is_empty() || it.ends_with('/'));
    let all = Vec::from_iter(all);
    let is_inner =
        |folder: &str| all.iter().any(|(outer, _)| folder != outer && folder.starts_with(outer));
    all.iter().filter(|(folder, _)| !is_inner(folder)).cloned().collect()
}

fn configured(language: Dialect, chart: &Chart, root: &Path) -> Vec<Compiler> {
    let compiler =
        |folder, program, fixed, usual| Compiler { language, folder, program, fixed, usual };
    match language {
        Dialect::Rust => {
            Vec::from_iter(outermost(chart, "Cargo.toml").into_iter().map(|(folder, _)| {
                compiler(
                    folder,
                    "cargo",
                    &["check", "--message-format=short"],
                    &["--workspace", "--all-targets"],
                )
            }))
        }
        Dialect::Python => {
            let settings = ["pyproject.toml", "setup.cfg"]
                .map(|name| chart.file_at(name).and_then(|it| chart.manifest(it)));
            let [project, setup] = settings.map(Option::unwrap_or_default);
            let found = PYTHON_CHECKERS.iter().find(|(name, files, table, _)| {
                [']', '.'].iter().any(|end| project.contains(&format!("{table}{end}")))
                    || setup.contains(&format!("[{name}]"))
                    || files.iter().any(|it| root.join(it).exists())
            });
            Vec::from_iter(found.map(python))
        }
        _ => Vec::from_iter(outermost(chart, "tsconfig.json").into_iter().map(|(folder, file)| {
            let has_parts = chart.manifest(file).is_some_and(|it| it.contains("\"references\""));
            let usual: &[_] = if has_parts { &["--build"] } else { &["--noEmit"] };
            compiler(folder, "tsc", &[], usual)
        })),
    }
}

fn python(
    &(program, _, _, arguments): &(&'static str, &[&str], &str, &'static [&'static str]),
) -> Compiler {
    let (fixed, usual) =
        if program == "mypy" { (&[][..], arguments) } else { (arguments, &[][..]) };
    Compiler { language: Dialect::Python, folder: String::new(), program, fixed, usual }
}

/// The project's own copy, before the one on the `PATH`.
fn installed(it: &Compiler, site: &Site) -> Option<PathBuf> {
    let (root, env) = (site.project(), site.env());
    let folder = root.join(&it.folder);
    let own = folder.ancestors().take_while(|it| it.starts_with(root));
    let own =
        own.flat_map(|it| ["node_modules/.bin", ".venv/bin", "venv/bin"].map(|bin| it.join(bin)));
    let others = std::env::split_paths(env.get("PATH").unwrap_or_default());
    own.chain(others).map(|bin| bin.join(it.program)).find(|program| program.is_file())
}

fn record_name(language: Dialect) -> String {
    format!("compiled-{}", language.family())
}

/// Whether a definition's signature is one that its compiler has not accepted. None if it has no compiler.
pub(super) fn unseen<'a>(
    chart: &'a Chart,
    store: &'a Store,
    site: &'a Site,
) -> impl Fn(Def) -> Option<bool> + 'a {
    let known = LANGUAGES.map(|language| {
        LazyLock::new(move || {
            (
                !configured(language, chart, site.project()).is_empty(),
                store.pinned(&record_name(language)),
            )
        })
    });
    move |def| {
        let dialect = chart.dialect(def.file);
        let (has_compiler, accepted) =
            &*known[LANGUAGES.iter().position(|it| it.family() == dialect.family())?];
        let hash = |chart: &Chart, def| chart.definition(def).map(|it| it.signature_hash);
        let is_seen = accepted.as_ref().is_some_and(|then| {
            then.all_at(&chart.address(def)).any(|was| hash(then, was) == hash(chart, def))
        });
        (is_seen || *has_compiler && dialect != Dialect::JavaScript).then_some(!is_seen)
    }
}

pub(super) fn run(
    arguments: &[String],
    review: &Review,
    store: &Store,
    site: &Site,
) -> Result<(Vec<Compiled>, Vec<Finding>), ChartError> {
    let (chart, unusable) = (review.new.chart, |message: &str, fix| ChartError::Unusable {
        message: message.to_owned(),
        fix,
    });
    if store.worktree()?.snapshot() != chart.snapshot() {
        return Err(unusable(
            "the head is not what is checked out",
            "check it out, or leave out --compile",
        ));
    }
    if arguments.iter().any(|it| ["-h", "--help", "-V", "--version"].contains(&it.as_str())) {
        return Err(unusable(
            "with these arguments nothing is compiled",
            "ask the compiler itself",
        ));
    }
    let is_changed = |language: &Dialect| review.changed_languages() & language.family() != 0;
    let languages =
        LANGUAGES.into_iter().filter(|it| is_changed(it) || review.changed_languages() == 0);
    let mut compilers =
        Vec::from_iter(languages.flat_map(|it| configured(it, chart, site.project())));
    if compilers.is_empty() && chart.files().any(|it| chart.dialect(it) == Dialect::Python) {
        compilers
            .extend(PYTHON_CHECKERS.iter().map(python).find(|it| installed(it, site).is_some()));
    }
    if compilers.is_empty() {
        let fix = "it looks for a `Cargo.toml`, a `tsconfig.json`, and mypy, pyright or ty";
        return Err(unusable("no compiler or type checker was found for this change", fix));
    } else if !arguments.is_empty() && compilers.iter().any(|it| it.program != compilers[0].program)
    {
        return Err(unusable(
            "this change needs several compilers",
            "leave out the arguments after `--`",
        ));
    }

    let (mut compiled, mut errors) = (Vec::new(), Vec::new());
    for compiler in &compilers {
        let (outcome, found) = compiler.run(arguments, site)?;
        compiled.push(outcome);
        errors.extend(found);
    }
    // What was edited while they ran has not been compiled.
    let is_unedited = store.worktree()?.snapshot() == chart.snapshot();
    for language in LANGUAGES.into_iter().filter(|_| is_unedited) {
        let mut own =
            compilers.iter().zip(&compiled).filter(|(it, _)| it.language == language).peekable();
        if own.peek().is_some() && own.all(|(_, it)| it.passed) {
            store.pin(&record_name(language), chart);
        }
    }
    Ok((compiled, errors))
}

impl Compiler {
    fn run(
        &self,
        arguments: &[String],
        site: &Site,
    ) -> Result<(Compiled, Vec<Finding>), ChartError> {
        let unusable = |cause: String| ChartError::Unusable {
            message: format!("`{}` {cause}", self.program),
            fix: "install it in the project, or on the PATH",
        };
        let program =
            installed(self, site).ok_or_else(|| unusable("is not installed".to_owned()))?;
        let given = Vec::from_iter(arguments.iter().map(String::as_str));
        let words = [self.fixed, if given.is_empty() { self.usual } else { &given }].concat();
        let (folder, mut command) = (site.project().join(&self.folder), Command::new(program));
        command
            .args(&words)
            .current_dir(&folder)
            .env_clear()
            .envs(site.env().iter())
            .env("NO_COLOR", "1");
        let output = command
            .stdin(Stdio::null())
            .output()
            .map_err(|error| unusable(format!("does not start: {error}")))?;
        let (command, passed) =
            (format!("{} {}", self.program, words.join(" ")), output.status.success());

        let text = [output.stdout, output.stderr].concat();
        let text = jackstay_secrets::redact(&String::from_utf8_lossy(&text)).into_owned();
        let mut errors = Vec::from_iter(
            text.lines().filter_map(|line| error_in(line, &folder, site)).take(MOST_ERRORS),
        );
        if errors.is_empty() {
            let last = Vec::from_iter(text.lines().rev().take(LINES_OF_OUTPUT).map(str::trim));
            let text =
                format!("`{command}` failed: {}", Vec::from_iter(last.into_iter().rev()).join(" "));
            errors.push(Evidence { path: format!("{}.", self.folder), line: 1, text });
        }
        let errors = errors
            .into_iter()
            .filter(|_| !passed)
            .map(|at| Finding::new(FindingKind::CompileError, at));
        Ok((
            Compiled {
                command: command.trim_end().to_owned(),
                folder: self.folder.clone(),
                passed,
            },
            errors.collect(),
        ))
    }
}

/// Reads `a.rs:1:2: error...`, `a.py:1:2 - error...` and `a.ts(1,2): error...`.
fn error_in(line: &str, folder: &Path, site: &Site) -> Option<Evidence> {
    static ERROR: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^\s*(.+?)[:(](\d+)(?:[:,]\d+)?\)?(?::| -) (error.*)").ok());
    let (_, [path, line, text]) = ERROR.as_ref()?.captures(line)?.extract();
    let path = folder.join(path);
    let path = path.strip_prefix(site.project()).unwrap_or(&path).to_string_lossy().into_owned();
    Some(Evidence { path, line: line.parse().ok()?, text: text.to_owned() })
}
