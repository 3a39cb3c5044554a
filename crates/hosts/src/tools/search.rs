//! The tools that search or list files. Each host runs ripgrep, which skips what git ignores
//! unless a glob names it.

use jackstay_model::{Action, Search};

use super::{Dialect, several};
use crate::payload::Fields;

/// As a glob it names every file, the ignored ones too.
const EVERYTHING: &str = "*";

pub(super) fn contents(input: &mut Fields, dialect: &Dialect) -> Result<Action, String> {
    let names = &dialect.search;
    let mut pattern = input.required(&["pattern"])?;
    if input.flag(names.fixed_string, false)? == Some(true) {
        pattern = regex_lite::escape(&pattern);
    }
    let ignore_case = if names.match_case.is_empty() {
        input.flag(names.ignore_case, true)? == Some(true)
    } else {
        input.flag(names.match_case, false)? != Some(true)
    };
    let prints_lines = match input.optional(names.output_mode)?.as_deref() {
        Some(mode) => !matches!(mode, "files_with_matches" | "count"),
        None => names.prints_lines_by_default && input.flag(names.names_only, false)? != Some(true),
    };
    let glob = input.optional(names.glob)?.unwrap_or_default();
    let mut globs = if names.splits_globs { split_globs(&glob) } else { vec![glob] };
    globs.retain(|glob| !glob.is_empty());
    if input.flag(names.no_ignore, true)? == Some(true)
        && globs.iter().all(|glob| glob.starts_with('!'))
    {
        globs.insert(0, EVERYTHING.to_owned());
    }
    let file_type = input.optional(names.file_type)?.filter(|name| !name.is_empty());
    let search =
        Search { pattern, path: String::new(), globs, file_type, ignore_case, prints_lines };
    in_each_root(input, dialect, |path| Action::Search(Search { path, ..search.clone() }))
}

pub(super) fn names(input: &mut Fields, dialect: &Dialect) -> Result<Action, String> {
    let pattern = input.required(&["pattern", "glob_pattern"])?;
    in_each_root(input, dialect, |path| Action::List { path, pattern: pattern.clone() })
}

pub(super) fn folder(input: &mut Fields, dialect: &Dialect) -> Result<Action, String> {
    in_each_root(input, dialect, |path| Action::List { path, pattern: EVERYTHING.to_owned() })
}

/// Gemini CLI's `read_many_files` prints every line of the files, folders and globs it is given.
pub(super) fn read_many(input: &mut Fields) -> Result<Action, String> {
    let options = input.value(&["file_filtering_options"])?.unwrap_or_default();
    let skips_ignored = options.get("respect_git_ignore").is_none_or(|flag| flag == true);
    let excluded: Vec<_> = input.strings(&["exclude"])?.iter().map(|it| format!("!{it}")).collect();
    let mut included = input.strings(&["include"])?;
    included.extend(input.strings(&["paths"])?);
    Ok(several(included.iter().map(|included| {
        let (root, glob) = split_at_wildcard(included);
        let glob = match glob {
            "" | "**" | "**/*" => (!skips_ignored).then_some(EVERYTHING),
            glob => Some(glob),
        };
        Action::Search(Search {
            pattern: ".".to_owned(),
            path: root.to_owned(),
            globs: glob.map(str::to_owned).into_iter().chain(excluded.clone()).collect(),
            file_type: None,
            ignore_case: false,
            prints_lines: true,
        })
    })))
}

/// The fixed folder that a glob starts with, and the rest.
fn split_at_wildcard(glob: &str) -> (&str, &str) {
    let Some(wildcard) = glob.find(['*', '?', '[', '{']) else { return (glob, "") };
    glob[..wildcard].rfind('/').map_or((".", glob), |slash| glob.split_at(slash + 1))
}

/// Claude Code splits at spaces, and at commas in a glob that has no braces.
fn split_globs(text: &str) -> Vec<String> {
    let globs = text.split_whitespace().flat_map(|glob| {
        let has_braces = glob.contains('{') && glob.contains('}');
        glob.split(move |c| c == ',' && !has_braces)
    });
    globs.map(str::to_owned).collect()
}

fn in_each_root(
    input: &mut Fields,
    dialect: &Dialect,
    action: impl Fn(String) -> Action,
) -> Result<Action, String> {
    let mut roots = input.strings(dialect.search.root)?;
    if roots.is_empty() {
        roots.push(String::new());
    }
    let or_here = |root: String| if root.is_empty() { ".".to_owned() } else { root };
    Ok(several(roots.into_iter().map(or_here).map(action)))
}
