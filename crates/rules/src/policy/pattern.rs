//! GuardMe's patterns. `*` and `?` are the only wildcards, and a pattern must match the whole.

use std::borrow::Cow;
use std::path::Path;

use gix_glob::wildmatch::Mode;
use jackstay_effects::commands::without_version;
use jackstay_model::Target;
use jackstay_worktree::{Site, without_parents};

use super::spans::{self, Join};

#[derive(Debug, Clone, Default)]
pub struct Matcher {
    /// Any of these may match.
    globs: Vec<String>,
    /// Text that every match holds, which is much quicker to look for.
    needle: String,
    /// For a command: the globs with the program's bare name.
    bare_globs: Vec<String>,
    /// For a path: what is in a folder of that name.
    inside: Option<String>,
    /// For a command: options that must be arguments of their own, and not words inside one.
    options: Vec<String>,
    join: Join,
}

/// The names that a path is matched by.
pub struct PathNames<'p> {
    /// With links followed: absolute, and relative to the project.
    real: Vec<Cow<'p, str>>,
    /// The same as it was written, where a link makes that differ.
    written: Vec<Cow<'p, str>>,
}

/// The ways in which one command can be spelt.
#[derive(Default)]
pub struct CommandLine {
    /// With the program's bare name, and the arguments as it gets them.
    pub bare: String,
    /// The same with `pip` for `pip3`, if the name has such a version.
    unversioned: Option<String>,
    /// The same with the program's path, if it was run by one.
    pub by_path: Option<String>,
    /// As it stands in the call, if it is the outermost program there.
    pub typed: Option<String>,
    arguments: Vec<String>,
    join: Join,
}

impl<'p> PathNames<'p> {
    pub fn of(site: &Site, target: &'p Target) -> Self {
        let mut names = target.names().map(|path| forms(site, path));
        Self { real: names.next().unwrap_or_default(), written: names.next().unwrap_or_default() }
    }

    pub fn of_path(site: &Site, path: &'p Path) -> Self {
        Self { real: forms(site, path), written: Vec::new() }
    }
}

fn forms<'p>(site: &Site, path: &'p Path) -> Vec<Cow<'p, str>> {
    let inside = path
        .strip_prefix(site.project())
        .ok()
        .or_else(|| path.strip_prefix(site.root_of(path)?).ok());
    let relative = inside.map(|it| if it.as_os_str().is_empty() { Path::new(".") } else { it });
    [path].into_iter().chain(relative).map(Path::to_string_lossy).collect()
}

impl Matcher {
    pub fn for_paths(pattern: &str, home: &Path, project: &Path) -> Self {
        let is_folder = pattern.len() > 1 && pattern.ends_with('/');
        let pattern = if is_folder { format!("{pattern}**") } else { pattern.to_owned() };
        let whole = match below_home(&pattern) {
            Some(rest) => format!("{}{rest}", home.display()),
            _ if pattern.starts_with("../") => {
                without_parents(&project.join(&pattern)).display().to_string()
            }
            _ => pattern.trim_start_matches("./").to_owned(),
        };
        // `docs/**` covers the folder itself too.
        let folder = whole.strip_suffix("/**");
        let needle = longest_literal(
            folder.unwrap_or(&whole).split(['*', '?']).map(|it| it.trim_matches('/')),
        );
        Self {
            globs: [whole.as_str()].into_iter().chain(folder).map(glob).collect(),
            needle,
            inside: folder.is_none().then(|| glob(&format!("{whole}/**"))),
            ..Self::default()
        }
    }

    pub fn for_commands(pattern: &str) -> Self {
        let (spaced, join) = spans::respace(pattern);
        let words: Vec<&str> = pattern.split_whitespace().collect();
        let options = words.windows(2).filter_map(|pair| match pair {
            ["*", word] if word.starts_with('-') && !pattern.contains(['"', '\'']) => {
                Some(glob(word))
            }
            _ => None,
        });
        let options = options.collect();
        let pattern = spelling(pattern);
        let (program, rest) = pattern.split_at(pattern.find(' ').unwrap_or(pattern.len()));
        let bare =
            format!("{}{rest}", program.rsplit('/').next().unwrap_or(program).to_lowercase());
        // A last ` *` also matches no arguments at all.
        let globs = |pattern: &str| -> Vec<String> {
            [pattern].into_iter().chain(pattern.strip_suffix(" *")).map(glob).collect()
        };
        // `scripts/*` says nothing about a program's own name.
        let has_name = !program.contains('/') || !program.ends_with('*');
        Self {
            globs: if join == Join::None {
                globs(&pattern)
            } else {
                [globs(&pattern), globs(&spelling(&spaced))].concat()
            },
            bare_globs: if has_name { globs(&bare) } else { Vec::new() },
            options,
            join,
            ..Self::default()
        }
    }

    pub fn spans_commands(&self) -> bool {
        self.join != Join::None
    }

    /// For a rule that forbids: by any name, and by any folder above it.
    pub fn matches_path(&self, path: &PathNames) -> bool {
        [&path.real, &path.written]
            .into_iter()
            .any(|names| self.matches_any(names) || self.holds(names))
    }

    /// `**/work` is not about a folder of that name which the whole project happens to be in.
    fn holds(&self, names: &[Cow<str>]) -> bool {
        let Some(inside) = &self.inside else { return false };
        let name = if inside.starts_with('/') { names.first() } else { names.last() };
        name.is_some_and(|name| {
            name.contains(&self.needle)
                && matches(std::slice::from_ref(inside), name, Mode::NO_MATCH_SLASH_LITERAL)
        })
    }

    /// A link out of an allowed folder does not take the permission with it.
    pub fn matches_real_path(&self, path: &PathNames) -> bool {
        self.matches_any(&path.real)
    }

    fn matches_any(&self, names: &[Cow<str>]) -> bool {
        names.iter().any(|name| {
            name.contains(&self.needle) && matches(&self.globs, name, Mode::NO_MATCH_SLASH_LITERAL)
        })
    }

    /// For a rule that forbids: any spelling will do.
    pub fn catches(&self, command: &CommandLine) -> bool {
        let mut spellings = command.by_path.iter().chain(&command.typed);
        let is_given = |option: &String| {
            command
                .arguments
                .iter()
                .any(|it| matches(std::slice::from_ref(option), it, Mode::empty()))
        };
        let mut bare = std::iter::once(&command.bare).chain(&command.unversioned);
        command.join <= self.join
            && (bare.any(|it| matches(&self.bare_globs, it, Mode::empty()))
                || spellings.any(|it| matches(&self.globs, it, Mode::empty())))
            && (command.join != Join::None || self.options.iter().all(is_given))
    }

    /// For a rule that allows: `ls *` is not for a script of the project's that is called `ls`.
    pub fn admits(&self, command: &CommandLine, exactly: bool) -> bool {
        if exactly && self.globs.iter().any(|glob| glob.contains(['*', '?'])) {
            return false;
        }
        let is_installed = command
            .by_path
            .as_ref()
            .is_none_or(|it| it.starts_with("/usr/") || it.starts_with("/bin/"));
        let mut spellings = is_installed
            .then_some(&command.bare)
            .into_iter()
            .chain(&command.by_path)
            .chain(&command.typed);
        spellings.any(|spelling| matches(&self.globs, spelling, Mode::empty()))
    }
}

impl CommandLine {
    pub fn new(argv: &[String], written: Option<&str>, typed: Option<&str>) -> Self {
        let (name, arguments) = argv.split_first().map_or(("", argv), |(it, rest)| (it, rest));
        let run_as = |program: &str| spelling(&format!("{program} {}", arguments.join(" ")));
        Self {
            bare: spelling(&argv.join(" ")),
            unversioned: Some(without_version(name)).filter(|it| *it != name).map(run_as),
            by_path: written.map(run_as),
            typed: typed.map(spelling),
            arguments: argv.to_vec(),
            join: Join::None,
        }
    }

    /// Each run of two or more commands in `script`.
    pub fn spans_of(script: &str) -> impl Iterator<Item = Self> {
        spans::all(script).into_iter().map(|(text, join)| Self {
            typed: Some(spelling(&text)),
            join,
            ..Self::default()
        })
    }
}

/// What follows the home folder in a pattern that starts there.
pub fn below_home(pattern: &str) -> Option<&str> {
    let rest = ["~", "$HOME", "${HOME}"].iter().find_map(|home| pattern.strip_prefix(home));
    rest.filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// With white space collapsed, and without quotes or a leading `./`.
fn spelling(command: &str) -> String {
    command
        .trim_start()
        .trim_start_matches("./")
        .replace(['"', '\''], "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

fn glob(pattern: &str) -> String {
    pattern.replace('\\', r"\\").replace('[', r"\[")
}

fn matches(globs: &[String], text: &str, mode: Mode) -> bool {
    globs.iter().any(|glob| gix_glob::wildmatch(glob.as_str().into(), text.into(), mode))
}

pub fn longest_literal<'t>(pieces: impl Iterator<Item = &'t str>) -> String {
    pieces.max_by_key(|piece| piece.len()).unwrap_or_default().to_owned()
}
