//! Lists folders.

use jackstay_syntax::Language;

use super::paths::{absolute, join_two, name_of};
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

/// Folders that a walk visits one by one.
const MAX_FOLDERS: usize = 3_000;

/// The paths that match. Where the pattern is not known, one path stands for them all.
pub fn matches(m: &mut Machine, pattern: &str, with_hidden: bool) -> Vec<String> {
    if !marks::is_known(pattern) {
        return vec![pattern.replace("**/", "").replace(['*', '?'], &marks::UNKNOWN.to_string())];
    }
    let paths = m.world().glob(pattern, with_hidden);
    m.spend(paths.len() / 8);
    let dir = m.current_dir();
    m.listed.extend(paths.iter().map(|path| absolute(&dir, path)));
    paths
}

fn list(m: &mut Machine, patterns: &[String], hidden: bool, item: impl Fn(&str) -> Value) -> Value {
    let paths: Vec<_> = patterns.iter().flat_map(|pattern| matches(m, pattern, hidden)).collect();
    let is_exact = paths.iter().all(|path| marks::is_known(path));
    m.heap.list(paths.iter().map(|path| item(path)).collect(), is_exact)
}

fn dir(m: &mut Machine, call: &Call) -> String {
    m.given(&call.get(0, "path top")).as_deref().unwrap_or(".").to_owned()
}

pub fn glob(m: &mut Machine, call: &Call) -> Value {
    let base = m.option(call, "root_dir cwd base").map(|base| m.text(&base)).unwrap_or_default();
    let patterns = m.texts(&[call.get(0, "pathname")]);
    let patterns = patterns.iter().filter(|it| !it.starts_with('!')).map(|it| join_two(&base, it));
    let patterns: Vec<_> = patterns.collect();
    let prefix = if m.flag(call, "absolute") { String::new() } else { join_two(&base, "") };
    let with_hidden = m.flag(call, "dot include_hidden");
    list(m, &patterns, with_hidden, |path| Value::text(path.strip_prefix(&prefix).unwrap_or(path)))
}

/// The paths below the first argument that match the second; for `rglob`, at any depth.
pub fn glob_below(m: &mut Machine, call: &Call) -> Value {
    let pattern = m.given(&call.get(1, "pattern")).unwrap_or_else(|| "*".into());
    let depth = if matches!(&*call.name, "rglob" | "find") { "**/" } else { "" };
    let pattern = join_two(&dir(m, call), &format!("{depth}{pattern}"));
    let pattern = pattern.strip_prefix("./").unwrap_or(&pattern).to_owned();
    list(m, &[pattern], true, |path| Value::path(path))
}

pub fn names(m: &mut Machine, call: &Call) -> Value {
    if m.flag(call, "withFileTypes") {
        return entries(m, call);
    }
    let dir = join_two(&dir(m, call), "");
    if m.is(Language::JavaScript) && m.flag(call, "recursive") {
        let below = |path: &str| Value::text(path.strip_prefix(&dir).unwrap_or(path));
        return list(m, &[format!("{dir}**/*")], true, below);
    }
    list(m, &[format!("{dir}*")], true, |path| Value::text(name_of(path)))
}

pub fn entries(m: &mut Machine, call: &Call) -> Value {
    let pattern = join_two(&dir(m, call), if m.flag(call, "recursive") { "**/*" } else { "*" });
    list(m, &[pattern], true, |path| Value::handle("<entry>", path, Value::Null))
}

/// A walk is put off until a loop takes it, because the loop's body may prune it.
pub fn start_walk(m: &mut Machine, call: &Call) -> Value {
    let top = dir(m, call);
    Value::handle("<walk>", &top, Value::Null)
}

/// Gives `visit` each folder as `[path, folder names, file names]`, from the top down.
pub fn walk<'a>(m: &mut Machine<'a>, top: &str, visit: &mut dyn FnMut(&mut Machine<'a>, Value)) {
    let mut waiting = vec![top.to_owned()];
    let mut visited = 0;
    while let Some(mut dir) = waiting.pop().filter(|_| m.is_running()) {
        visited += 1;
        if visited > MAX_FOLDERS {
            dir = join_two(top, &marks::UNKNOWN.to_string());
            waiting.clear();
        }
        let is_known = marks::is_known(&dir);
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for path in matches(m, &join_two(&dir, "*"), true) {
            let group = if is_known && m.world().is_dir(&path) { &mut folders } else { &mut files };
            group.push(Value::text(name_of(&path)));
        }
        let (folders, files) = (m.heap.list(folders, is_known), m.heap.list(files, is_known));
        let folder = m.heap.list(vec![Value::text(&dir), folders.clone(), files], true);
        visit(m, folder);
        let kept = m.texts(&[folders]);
        waiting.extend(kept.iter().rev().filter(|_| is_known).map(|name| join_two(&dir, name)));
    }
}

/// Perl's `File::Find`, which calls its function with each path in `$_`.
pub fn find_like_perl(m: &mut Machine, call: &Call) -> Value {
    let wanted = m.option(call, "wanted").unwrap_or_else(|| call.arg(0));
    let patterns: Vec<_> = m
        .texts(call.rest(1))
        .iter()
        .filter(|dir| !dir.is_empty())
        .map(|dir| join_two(dir, "**/*"))
        .collect();
    let paths = list(m, &patterns, true, |path| Value::text(path));
    m.each(&paths, &mut |m, path| {
        for name in ["$_", "$File.Find.name"] {
            m.heap.set(m.module_scope(), name.into(), path.clone());
        }
        m.call(&wanted, Call::default());
    });
    Value::word()
}
