//! Which files `node --test` would run, and how it is given only some.

use gix_glob::wildmatch;

use super::Launch;
use crate::files::is_output;
use crate::text::{file_name, is_listed};

/// Node's options whose value may be the next word.
const WITH_VALUES: &str = "--import --require -r --loader --experimental-loader --env-file --conditions -C \
    --test-reporter --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency \
    --test-timeout --test-shard --test-global-setup";

/// From this version on, Node takes each argument for a pattern, and skips one that matches nothing.
const FIRST_WITH_PATTERNS: u32 = 21;

/// What the installed Node does.
pub(super) struct Abilities {
    strips_types: bool,
    takes_patterns: bool,
}

impl Abilities {
    pub fn of(launch: &Launch) -> Self {
        let question = "`${parseInt(process.versions.node)} ${!!process.features.typescript}`";
        let answer = launch.ask(launch.program, &["-p", question]).ok().and_then(Result::ok);
        // Whatever `NODE_OPTIONS` loads may print first.
        let last = answer.as_deref().and_then(|it| it.lines().next_back()?.split_once(' '));
        let (version, strips_types) = last.unwrap_or_default();
        Self {
            strips_types: strips_types == "true",
            takes_patterns: version.parse().is_ok_and(|it: u32| it >= FIRST_WITH_PATTERNS),
        }
    }

    /// The argument that names a file, such as `[id].test.js`, from the suite's folder.
    pub fn argument(&self, path: &str) -> String {
        let literal = |character: char| match character {
            '[' | '(' | '*' | '?' if self.takes_patterns => format!("[{character}]"),
            // Braces are expanded even inside brackets, and a backslash is read as a slash.
            '{' | '\\' if self.takes_patterns => "?".to_owned(),
            _ => character.to_string(),
        };
        format!("./{}", String::from_iter(path.chars().map(literal)))
    }
}

/// By Node's own rules, for a file that it is not given by name.
fn is_test(path: &str, extensions: &str) -> bool {
    let Some((stem, _)) =
        file_name(path).rsplit_once('.').filter(|(_, it)| is_listed(extensions, it))
    else {
        return false;
    };
    stem == "test"
        || stem.starts_with("test-")
        || [".test", "-test", "_test"].iter().any(|it| stem.ends_with(it))
        || path.split('/').rev().skip(1).any(|it| it == "test")
}

/// As a shell or Node would: `*` stays within a name, and `{a,b}` is either.
fn fits(pattern: &str, path: &str) -> bool {
    if let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(it, rest)| Some((it, rest.split_once('}')?)))
    {
        return choices.split(',').any(|it| fits(&format!("{before}{it}{after}"), path));
    }
    wildmatch(pattern.into(), path.into(), wildmatch::Mode::NO_MATCH_SLASH_LITERAL)
}

/// Takes `--test-shard` out of `options`, and leaves the files that Node would give that shard.
/// Node deals out only the files that it is given, so shards that skip other files would leave some unrun.
pub(super) fn keep_own_shard(options: &mut Vec<String>, files: Vec<String>) -> Vec<String> {
    let shard = |(at, option): (usize, &String)| {
        let (value, words) = match option.strip_prefix("--test-shard")? {
            "" => (options.get(at + 1)?.as_str(), at..at + 2),
            rest => (rest.strip_prefix('=')?, at..at + 1),
        };
        let (number, count) = value.split_once('/')?;
        let (number, count) = (number.parse::<usize>().ok()?, count.parse().ok()?);
        (1..=count).contains(&number).then_some((words, number, count))
    };
    let Some((words, number, count)) = options.iter().enumerate().find_map(shard) else {
        return files;
    };
    options.drain(words);
    files.into_iter().skip(number - 1).step_by(count).collect()
}

/// The options, and the test files from the project's root.
pub(super) fn split(
    arguments: &[String],
    launch: &Launch,
    node: &Abilities,
) -> (Vec<String>, Vec<String>) {
    let (mut options, mut patterns, mut words) = (Vec::new(), Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        match word.starts_with('-') {
            true => options.extend(
                [word]
                    .into_iter()
                    .chain(is_listed(WITH_VALUES, word).then(|| words.next()).flatten())
                    .cloned(),
            ),
            false => patterns.push(word.trim_start_matches("./").trim_end_matches('/')),
        }
    }
    let extensions = if node.strips_types || options.iter().any(|it| it.contains("strip-types")) {
        "js cjs mjs ts cts mts"
    } else {
        "js cjs mjs"
    };
    let is_meant = |path: &str| {
        let is_below = |folder: &str| {
            path.strip_prefix(folder).is_some_and(|it| it.starts_with('/')) || folder == "."
        };
        let is_named = patterns.iter().any(|it| fits(it, path));
        is_named
            || is_test(path, extensions)
                && (patterns.is_empty() || patterns.iter().any(|it| is_below(it)))
    };
    let paths = launch.present.files.listed.iter().map(|(path, _)| path);
    let files = paths
        .filter(|it| it.strip_prefix(&launch.suite.folder).is_some_and(is_meant) && !is_output(it));
    (options, files.cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stays_within_a_name() {
        let paths = ["t/a.js", "t/ba.js", "t/u/a.js"];
        assert_eq!(paths.map(|it| fits("t/**/a.{js,ts}", it)), [true, false, true]);
        assert_eq!(paths.map(|it| fits("t/*.js", it)), [true, true, false]);
    }

    #[test]
    fn a_name_is_no_pattern() {
        let path = "app/(shop)/[id]/{a,b}.test.js";
        let argument =
            |takes_patterns| Abilities { strips_types: false, takes_patterns }.argument(path);
        assert_eq!(argument(true), "./app/[(]shop)/[[]id]/?a,b}.test.js");
        assert_eq!(argument(false), format!("./{path}"));
    }
}
