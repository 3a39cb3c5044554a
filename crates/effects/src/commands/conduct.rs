//! What a command means for a check that must come first, and how it is quoted as evidence.

use std::path::{Path, PathBuf};

use super::reading::{Reading, is_verb};
use super::{Command, Source, forms};
use crate::programs::listed;

/// These aim a build tool or a test runner at another folder.
const AIMING: &str = "--manifest-path --directory --prefix --dir --cwd --project-dir --rootdir";

/// Programs with a subcommand that changes files which only running it would name.
const REWRITERS: [(&str, &str); 6] = [
    ("git", "pull merge rebase checkout switch cherry-pick revert am"),
    ("cargo", "fmt fix update add remove"),
    ("go", "fmt fix generate get"),
    ("deno", "fmt"),
    ("dotnet", "format"),
    ("terraform", "fmt"),
];

/// With one of these a rewriter only reports.
const REPORTING: &str = "--check -check --dry-run --verify-no-changes --help";

const LEFT_OUT: &str = "...";

impl Command<'_> {
    /// Where it does its work, if that is not `start`, where the call starts.
    pub fn folder(&self, start: &Path) -> Option<PathBuf> {
        let Source::Run { course, .. } = self.source else { return None };
        let options = self.readings().iter().flat_map(|it| &it.options);
        let aimed = options.filter(|it| listed(AIMING, &it.name)).find_map(|it| it.value.as_ref());
        let aimed = aimed.filter(|it| !it.contains('*')).map_or("", |it| it);
        (!aimed.is_empty() || !course.folder.is_empty())
            .then(|| start.join(&course.folder).join(aimed))
    }

    /// Whether it may change source files that are not among its effects.
    pub fn rewrites_files(&self) -> bool {
        self.readings().iter().any(rewrites)
    }

    /// Its program, subcommands, options, paths and hosts, with no other value. None for a wrapper.
    pub fn outline(&self, is_path: &dyn Fn(&str) -> bool) -> Option<String> {
        let Source::Run { argv, .. } = self.source else { return None };
        let reading = self.readings().last().filter(|_| !self.is_wrapper())?;
        let has_names = forms::of(&reading.program).is_some() && reading.subcommands > 0;
        let named = if has_names { reading.words.len() } else { reading.subcommands };
        let is_name = |word: &str| {
            let mut names = reading.words.iter().take(named).filter(|it| it.follows.is_none());
            let is_alias = has_names && word.len() <= 2;
            is_verb(word)
                && !word.contains(|it: char| it.is_ascii_digit())
                && !listed("echo printf", &argv[0])
                && (is_alias || names.any(|it| it.text == word))
        };
        let keep = |word: &String| match word.split_once("://") {
            _ if word.starts_with('-') => option_name(word),
            _ if is_name(word) || is_path(word) => word.clone(),
            Some((scheme, rest)) if is_verb(scheme) => {
                let authority = rest.split(['/', '?', '#', ' ']).next().unwrap_or_default();
                format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
            }
            _ => LEFT_OUT.to_owned(),
        };
        let words = [argv[0].clone()].into_iter().chain(argv[1..].iter().map(keep));
        Some(Vec::from_iter(words).join(" "))
    }
}

fn rewrites(command: &Reading) -> bool {
    let Some(verb) = command.words.first() else { return false };
    let only_names_branch =
        command.has("-b -B --create --force-create") && command.words.len() == 1;
    let only_reports =
        command.has(REPORTING) || command.words.iter().any(|it| it.text == "--check");
    let is_listed =
        |(program, verbs): &(&str, &str)| *program == command.program && listed(verbs, &verb.text);
    (REWRITERS.iter().any(is_listed) || command.program == "cargo" && command.has("--fix"))
        && !only_names_branch
        && !only_reports
}

/// A short option may have its value hard against it.
fn option_name(word: &str) -> String {
    let is_in_name = |it: char| it.is_ascii_alphabetic() || it == '-';
    let end = match word.find(|it| !is_in_name(it)).unwrap_or(word.len()) {
        end if word.starts_with("--") || end == word.len() && end <= 5 => end,
        end => end.min(2),
    };
    if end == word.len() { word.to_owned() } else { format!("{}={LEFT_OUT}", &word[..end]) }
}
