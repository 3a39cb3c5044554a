//! Deletes, moves, copies and makes files and folders.

use jackstay_model::WriteMode;

use super::{listing, paths};
use crate::code::World;
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

/// Acts on the path, or list of paths, that is the first argument.
fn on_paths(m: &mut Machine, call: &Call, act: impl Fn(&mut dyn World, &str)) -> Value {
    for path in m.texts(&[call.get(0, "path name dir directory")]) {
        if !path.is_empty() {
            act(m.world(), &path);
        }
    }
    Value::word()
}

/// Acts on each path in the first argument together with the path that is the second.
fn on_pairs(m: &mut Machine, call: &Call, act: impl Fn(&mut dyn World, &str, &str)) -> Value {
    let Some(to) = m.given(&call.get(1, "dst target dest")) else { return Value::word() };
    for from in m.texts(&[call.get(0, "src")]) {
        act(m.world(), &from, &to);
    }
    Value::Path(to)
}

/// The call with all its arguments in one list, for functions that take any number of paths.
pub fn all(m: &mut Machine, call: &Call) -> Call {
    let paths = m.texts(&call.args).into_iter().map(Value::Text).collect();
    Call::with([m.heap.list(paths, true)])
}

/// The call with the globs in its first argument replaced by what they match.
pub fn globbed(m: &mut Machine, call: &Call) -> Call {
    let mut paths = Vec::new();
    for pattern in m.texts(&[call.arg(0)]).into_iter().filter(|it| !it.starts_with('!')) {
        match pattern.contains(['*', '?', '{']) {
            true => paths.extend(listing::matches(m, &pattern, false).into_iter().map(Value::text)),
            false => paths.push(Value::Text(pattern)),
        }
    }
    Call::with([m.heap.list(paths, true), call.arg(1)])
}

pub fn delete(m: &mut Machine, call: &Call) -> Value {
    let is_recursive = m.flag(call, "recursive");
    on_paths(m, call, |world, path| world.delete(path, is_recursive))
}

pub fn delete_all(m: &mut Machine, call: &Call) -> Value {
    let call = all(m, call);
    delete(m, &call)
}

pub fn delete_tree(m: &mut Machine, call: &Call) -> Value {
    if m.flag(call, "noop dry_run") {
        return Value::word();
    }
    on_paths(m, call, |world, path| world.delete(path, true))
}

pub fn delete_trees(m: &mut Machine, call: &Call) -> Value {
    let call = all(m, call);
    delete_tree(m, &call)
}

pub fn delete_matches(m: &mut Machine, call: &Call) -> Value {
    if m.flag(call, "dryRun") {
        return Value::word();
    }
    let call = globbed(m, call);
    delete_tree(m, &call)
}

pub fn empty_dir(m: &mut Machine, call: &Call) -> Value {
    on_paths(m, call, |world, path| {
        world.delete(path, true);
        world.make_dir(path);
    })
}

/// `path.unlink()` on a value of unknown type. With an argument, it is some other `unlink`.
pub fn delete_receiver(m: &mut Machine, call: &Call) -> Value {
    if call.args.len() > 1 { super::derived(m, call) } else { delete(m, call) }
}

pub fn rename(m: &mut Machine, call: &Call) -> Value {
    on_pairs(m, call, |world, from, to| world.rename(from, to))
}

pub fn copy(m: &mut Machine, call: &Call) -> Value {
    on_pairs(m, call, |world, from, to| world.copy(from, to))
}

/// Copies a folder so that the second path is the copy, even if it is a folder already.
pub fn copy_tree(m: &mut Machine, call: &Call) -> Value {
    on_pairs(m, call, |world, from, to| match world.is_dir(from) && world.is_dir(to) {
        true => world.copy(&format!("{from}/."), to),
        false => world.copy(from, to),
    })
}

/// Puts files in an archive, which counts as copying them to a place of no importance.
fn pack(m: &mut Machine, members: &Call, archive: &str) -> Value {
    on_paths(m, members, |world, path| {
        let aside = world.make_temp(true);
        world.copy(path, &aside);
        world.note_packed(path, archive);
    })
}

/// Adds to the open archive that is the first argument.
pub fn add_member(m: &mut Machine, call: &Call) -> Value {
    let archive = call.arg(0).as_handle("<archive>").map(|it| it.text.to_string());
    pack(m, &call.skip(1), &archive.unwrap_or_default())
}

/// Fills a folder with files whose names we do not know.
pub fn unpack(m: &mut Machine, call: &Call) -> Value {
    on_paths(m, call, |world, dir| {
        world.write(&format!("{dir}/{}", marks::NAME), WriteMode::Replace, &marks::derived([]));
    })
}

pub fn make_archive(m: &mut Machine, call: &Call) -> Value {
    let (name, format) = (m.text(&call.get(0, "base_name")), m.text(&call.get(1, "format")));
    let ending = match &*format {
        "gztar" => "tar.gz",
        "bztar" => "tar.bz2",
        "xztar" => "tar.xz",
        other => other,
    };
    let archive = format!("{name}.{ending}");
    pack(m, &Call::with([call.get(2, "root_dir")]), &archive);
    Value::text(archive)
}

pub fn symlink(m: &mut Machine, call: &Call) -> Value {
    on_pairs(m, call, |world, target, link| world.symlink(target, link))
}

pub fn make_dir(m: &mut Machine, call: &Call) -> Value {
    on_paths(m, call, |world, path| world.make_dir(path))
}

/// Changes a file's mode, owner or times.
pub fn touch(m: &mut Machine, call: &Call) -> Value {
    on_paths(m, call, |world, path| world.write(path, WriteMode::Attributes, ""))
}

/// The same, where the paths follow the new mode.
pub fn touch_rest(m: &mut Machine, call: &Call) -> Value {
    let call = all(m, &call.skip(1));
    touch(m, &call)
}

pub fn truncate(m: &mut Machine, call: &Call) -> Value {
    on_paths(m, call, |world, path| world.write(path, WriteMode::Erase, ""))
}

/// With a block, as in Ruby, the change lasts only while the block runs.
pub fn change_dir(m: &mut Machine, call: &Call) -> Value {
    let before = m.current_dir();
    m.anchor_files();
    on_paths(m, call, |world, path| world.change_dir(path));
    let Some(block) = call.callback() else { return Value::word() };
    let result = m.call(block, Call::with([call.arg(0)]));
    m.anchor_files();
    m.world().change_dir(&before);
    result
}

/// A folder that is not there now may be by then, so only what is there is surely no folder.
fn is_dir_at(m: &mut Machine, call: &Call) -> Option<bool> {
    let path = Some(m.text(&call.arg(0))).filter(|path| marks::is_known(path))?;
    let is_there = call.arg(0).as_handle("<entry>").is_some()
        || m.listed.contains(&paths::absolute(&m.current_dir(), &path));
    Some(m.world().is_dir(&path)).filter(|is_dir| *is_dir || is_there)
}

pub fn is_dir(m: &mut Machine, call: &Call) -> Value {
    Value::maybe(is_dir_at(m, call))
}

pub fn is_file(m: &mut Machine, call: &Call) -> Value {
    Value::maybe(is_dir_at(m, call).filter(|is_dir| *is_dir).map(|_| false))
}

pub fn stat(m: &mut Machine, call: &Call) -> Value {
    m.world();
    Value::handle("<entry>", &m.text(&call.arg(0)), Value::Null)
}
