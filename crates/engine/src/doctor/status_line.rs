//! Finds another tool's status line that can no longer run, and that keeps ours out.

use std::path::PathBuf;

use jackstay_hosts::status_line::{StatusLine, find};
use jackstay_hosts::{Installer, Places, Scope};

use crate::setup::obstacles::Finding;
use crate::setup::{on_search_path, text_of};

const INTERPRETERS: &[&str] =
    &["sh", "bash", "zsh", "fish", "node", "bun", "python", "python3", "ruby", "perl", "pwsh"];

pub(super) fn missing_scripts(host: &dyn Installer, places: &Places) -> Vec<Finding> {
    if host.status_line_file(Scope::All, places).is_none() {
        return Vec::new();
    }
    let finding = |path: PathBuf| {
        let StatusLine::Foreign(command) = find(&text_of(&path)?)? else { return None };
        let missing = missing_script(&command, places)?;
        Some(Finding::new(
            format!("the status line in `{}` runs `{missing}`, which is missing", path.display()),
            "restore it, or remove `statusLine` there and run `jackstay setup` to get ours",
        ))
    };
    host.all_settings(places).into_iter().filter_map(finding).collect()
}

/// Only the program and an interpreter's script count: other arguments need not be files.
fn missing_script(command: &str, places: &Places) -> Option<String> {
    let words = shlex::split(command)?;
    let mut words = words.iter().skip_while(|word| word.contains('='));
    let program = words.next()?;
    let is_interpreter = INTERPRETERS.contains(&program.rsplit('/').next()?);
    let is_missing = |word: &str| resolve(word, places).is_some_and(|path| !path.exists());
    // A bare word may be the shell's own, unless it is plainly a file's name.
    let is_absent = if program.contains('/') {
        is_missing(program)
    } else {
        (is_interpreter || program.contains('.'))
            && program != "."
            && on_search_path(program, places).is_none()
    };
    if is_absent {
        return Some(program.clone());
    }
    let script = words
        .next()
        .filter(|word| is_interpreter && !word.starts_with('-') && word.contains(['/', '.']));
    script.filter(|script| is_missing(script)).cloned()
}

/// `None` if it takes a shell to tell.
fn resolve(word: &str, places: &Places) -> Option<PathBuf> {
    let (start, rest) = word.split_once('/').unwrap_or(("", word));
    let path = match start.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])) {
        None if start == "~" => places.home.join(rest),
        None => places.project.join(word),
        Some(name) if name.ends_with("_PROJECT_DIR") => places.project.join(rest),
        Some(name) => PathBuf::from((places.env)(name)?).join(rest),
    };
    (!rest.contains(['$', '`', '*', ';', '|', '&', '(']) && !start.contains(['`', '(']))
        .then_some(path)
}
