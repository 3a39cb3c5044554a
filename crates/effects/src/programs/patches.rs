//! The files that a patch names.

use jackstay_model::WriteMode;

use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine};
use crate::marks;

pub fn patch(machine: &mut Machine, call: &Invocation) {
    let args =
        Args::parse(call.arguments, "-p -i -d -o -r -F -z --strip --input --directory --output");
    if args.has("--dry-run -C --check") {
        return machine.print_unknown();
    }
    if call.name == "apply_patch" {
        let text = call.arguments.first().cloned().unwrap_or_else(|| machine.stdin_text());
        return apply(machine, &text, 0);
    }
    let source = args.value("-i --input").or(args.operands.get(1).copied());
    let text = machine.read_all(&Vec::from_iter(source)).text(machine);
    if args.has("-R --reverse") {
        super::git::revert_fresh_diff(machine, &text);
    }
    machine.in_dir(args.value("-d --directory"), |machine| match args.operands.first() {
        Some(path) => machine.touch(path, WriteMode::Edit),
        None => apply(
            machine,
            &text,
            args.value("-p --strip").and_then(|it| it.parse().ok()).unwrap_or(0),
        ),
    });
}

/// Follows a unified diff or an `*** Update File:` patch. `strip` is `-p`.
pub fn apply(machine: &mut Machine, patch: &str, strip: usize) {
    machine.blind = true;
    let name = |header: &str| {
        let path = header.split('\t').next().unwrap_or_default().trim_matches('"');
        (path != "/dev/null").then(|| path.splitn(strip + 1, '/').last().unwrap_or(path).to_owned())
    };
    let mut previous = "";
    for line in patch.lines() {
        let headers = previous.strip_prefix("--- ").zip(line.strip_prefix("+++ "));
        let directive = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": "));
        previous = line;
        let (path, deletes) = match (headers.map(|(old, new)| (name(old), name(new))), directive) {
            (Some((Some(old), None)), _) => (old, true),
            (Some((_, Some(new))), _) => (new, false),
            (_, Some(("Delete File", path))) => (path.to_owned(), true),
            (_, Some(("Add File" | "Update File" | "Move to", path))) => (path.to_owned(), false),
            _ => continue,
        };
        if deletes {
            machine.delete(&path, false);
        } else if machine.kind_at(&path, Follow::Links) == Kind::Missing {
            machine.write(&path, marks::derived([]).into());
        } else {
            machine.touch(&path, WriteMode::Edit);
        }
    }
}
