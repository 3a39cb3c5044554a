//! The files that a patch names, and the lines that it changes in them.

use jackstay_model::{Replacement, WriteMode};

use super::args::listed;
use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine, Placement};

pub fn patch(machine: &mut Machine, call: &Invocation) {
    let args =
        Args::parse(call.arguments, "-p -i -d -o -r -F -z --strip --input --directory --output");
    if args.has("--dry-run -C --check") {
        return machine.print_unknown();
    }
    if call.name == "apply_patch" {
        let text = call.arguments.first().cloned().unwrap_or_else(|| machine.stdin_text());
        return apply(machine, &text, 0, false);
    }
    let source = args.value("-i --input").or(args.operands.get(1).copied());
    let text = machine.read_all(&Vec::from_iter(source)).text(machine);
    let is_reversed = args.has("-R --reverse");
    if is_reversed {
        super::git::revert_fresh_diff(machine, &text);
    }
    let strip = args.value("-p --strip").and_then(|it| it.parse().ok()).unwrap_or(0);
    machine.in_dir(args.value("-d --directory"), |machine| match args.operands.first() {
        Some(path) => {
            for file in files_in(&text, strip, is_reversed) {
                machine.replace_in(path, &file.hunks);
            }
            machine.touch(path, WriteMode::Edit);
        }
        None => apply(machine, &text, strip, is_reversed),
    });
}

/// What a patch does to one file. It has no old name if it is added, and no new one if deleted.
#[derive(Default)]
struct FilePatch {
    old: Option<String>,
    new: Option<String>,
    is_move: bool,
    hunks: Vec<Replacement>,
}

/// Follows a unified diff or an `*** Update File:` patch. `strip` is `-p`.
pub fn apply(machine: &mut Machine, patch: &str, strip: usize, is_reversed: bool) {
    machine.blind = true;
    for file in files_in(patch, strip, is_reversed) {
        let Some(path) = &file.new else {
            file.old.iter().for_each(|path| machine.delete(path, false));
            continue;
        };
        if let Some(old) = file.old.as_ref().filter(|_| file.is_move) {
            machine.rename(old, path, Placement { exact: true, ..Placement::default() });
        }
        if file.old.is_none() && machine.follows_text() {
            let text: String = file.hunks.iter().map(|hunk| hunk.new.as_str()).collect();
            machine.write(path, text.into());
            continue;
        }
        if machine.kind_at(path, Follow::Links) == Kind::Missing {
            machine.write_unknown(path);
        } else {
            machine.touch(path, WriteMode::Edit);
        }
        machine.replace_in(path, &file.hunks);
    }
}

fn files_in(patch: &str, strip: usize, is_reversed: bool) -> Vec<FilePatch> {
    let name = |header: &str| {
        let path = header.split('\t').next().unwrap_or_default().trim_matches('"');
        (path != "/dev/null")
            .then(|| path.splitn(strip.saturating_add(1), '/').last().unwrap_or(path).to_owned())
    };
    let mut files: Vec<FilePatch> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let mut pair = |first: &str, second: &str| {
            let old = line.strip_prefix(first)?;
            Some((old, &lines.next_if(|next| next.starts_with(second))?[second.len()..]))
        };
        let directive = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": "));
        let (old, new, is_move) = if let Some((old, new)) = pair("--- ", "+++ ") {
            (name(old), name(new), false)
        } else if let Some((old, new)) = pair("rename from ", "rename to ") {
            (Some(old.to_owned()), Some(new.to_owned()), true)
        } else {
            match directive.map(|(verb, path)| (verb, Some(path.to_owned()))) {
                Some(("Delete File", path)) => (path, None, false),
                Some(("Add File", path)) => (None, path, false),
                Some(("Update File", path)) => (path.clone(), path, false),
                Some(("Move to", path)) => (files.pop().and_then(|it| it.old), path, true),
                _ => {
                    files.last_mut().into_iter().for_each(|file| file.take_line(line));
                    continue;
                }
            }
        };
        files.push(FilePatch { old, new, is_move, hunks: Vec::new() });
    }
    for file in files.iter_mut().filter(|_| is_reversed) {
        std::mem::swap(&mut file.old, &mut file.new);
        file.hunks.iter_mut().for_each(|hunk| std::mem::swap(&mut hunk.old, &mut hunk.new));
    }
    files
}

impl FilePatch {
    fn take_line(&mut self, line: &str) {
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        if line.starts_with("@@") || self.hunks.is_empty() && listed("+ -", sign) {
            self.hunks.push(Replacement { old: String::new(), new: String::new() });
        }
        let Some(hunk) = self.hunks.last_mut() else { return };
        if matches!(sign, " " | "-") {
            hunk.old.extend([text, "\n"]);
        }
        if matches!(sign, " " | "+") {
            hunk.new.extend([text, "\n"]);
        }
    }
}
