//! Rules that load, but can hardly match what their author meant.

use std::path::Path;

use jackstay_worktree::{Site, find_files, is_build_output};
use unicode_normalization::UnicodeNormalization;

use super::pattern::below_home;
use super::{PolicyRule, Problem};

/// A name is looked for among this many entries of the project.
const MOST_ENTRIES: usize = 200_000;

pub const TIGHT_DASH: &str = "put a space after the `-` that starts an item";

/// A slip that the pattern alone shows.
pub fn slip(rule: &PolicyRule) -> Option<Problem> {
    let (message, fix) = match rule.pattern.chars().next()? {
        '-' => ("the `-` is read as part of the pattern", TIGHT_DASH),
        '“' | '”' | '„' | '‘' | '’' => {
            ("curly quotes are read as part of the pattern", "use straight quotes")
        }
        _ if rule.pattern.contains('\\') && !rule.key.is_for_commands() => {
            ("a backslash is read as part of a name", "put `/` between folders, and escape nothing")
        }
        _ => return None,
    };
    Some(Problem::new(rule.source.line, message, fix))
}

pub const ROOTED_FIX: &str = "for a path in the project, start with `./` instead";

/// What to say of a path from the root of the disk, given without its `/`, that only the project has.
pub fn misrooted(site: &Site, path: &str) -> Option<String> {
    let is_ours = |it: &Path| site.project().join(it).exists() && !Path::new("/").join(it).exists();
    Path::new(path)
        .ancestors()
        .any(is_ours)
        .then(|| format!("`/{path}` starts at the root of the disk, not of the project"))
}

/// A slip that takes a look at the disk.
pub fn slip_on_disk(site: &Site, rule: &PolicyRule) -> Option<Problem> {
    let from_root = rule.pattern.strip_prefix('/').filter(|_| !rule.key.is_for_commands());
    match from_root.and_then(|path| misrooted(site, path)) {
        Some(message) => Some(Problem::new(rule.source.line, message, ROOTED_FIX)),
        None => foreign_wildcard(site, rule).or_else(|| other_spelling(site, rule)),
    }
}

/// A name that the disk has only in another letter case, or with its accents composed otherwise.
fn other_spelling(site: &Site, rule: &PolicyRule) -> Option<Problem> {
    let pattern = Some(&rule.pattern).filter(|_| !rule.key.is_for_commands())?;
    let (mut folder, path) = match below_home(pattern) {
        Some(rest) => (site.home().to_owned(), rest),
        None if pattern.starts_with('/') => ("/".into(), pattern.as_str()),
        None => (site.project().to_owned(), pattern.as_str()),
    };
    let folded = |name: &str| String::from_iter(name.to_lowercase().nfc());
    for name in path.split('/').filter(|it| !matches!(*it, "" | ".")) {
        let entries = folder.read_dir().ok()?.flatten().flat_map(|it| it.file_name().into_string());
        let alike = Vec::from_iter(entries.filter(|it| folded(it) == folded(name)));
        if !alike.iter().any(|it| it == name) {
            let message = format!("`{name}` is spelled `{}` on disk", alike.first()?);
            let fix = "a path matches letter for letter, so copy the name from a listing";
            return Some(Problem::new(rule.source.line, message, fix));
        }
        folder.push(name);
    }
    None
}

/// Another tool's wildcard, unless something really has that name, as `app/[id]` may.
fn foreign_wildcard(site: &Site, rule: &PolicyRule) -> Option<Problem> {
    let between =
        |name: &'_ str, open, close| Some(name.split_once(open)?.1.split_once(close)?.0.to_owned());
    let pattern = Some(&rule.pattern).filter(|_| !rule.key.is_for_commands())?;
    let (name, literal) = pattern.split('/').find_map(|name| {
        let choice =
            between(name, '{', '}').filter(|it| it.contains(',')).map(|it| format!("{{{it}}}"));
        Some((name, choice.or_else(|| between(name, '[', ']').map(|it| format!("[{it}]")))?))
    })?;
    let start = pattern.get(..pattern.find(name)? + name.len())?;
    let exists = if start.contains(['*', '?']) {
        let enters = |dir: &Path| !dir.ends_with(".git") && !is_build_output(dir);
        let has_it = |file: &Path| file.to_string_lossy().contains(&literal);
        !find_files(site.project(), &enters, &has_it, MOST_ENTRIES).files.is_empty()
    } else {
        let in_home = below_home(start).map(|rest| site.home().join(rest.trim_start_matches('/')));
        in_home.unwrap_or_else(|| site.project().join(start)).exists()
    };
    let message = format!("`{literal}` is no wildcard here, and nothing has that name");
    (!exists).then(|| {
        Problem::new(rule.source.line, message, "write one rule for each name, or use `*` or `?`")
    })
}
