//! `cp`, `mv`, `ln` and their kin.

use std::path::Path;

use jackstay_model::{Reading, WriteMode};

use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine, Placement, has_wildcard};
use crate::marks;

const VALUED: &str = "-t -S --target-directory --suffix";

/// The sources, the destination and how to read it.
fn transfer<'a>(args: &Args<'a>) -> Option<(Vec<&'a str>, &'a str, Placement)> {
    let mut sources = args.operands.clone();
    let dir = args.value("-t --target-directory");
    let destination = dir.or_else(|| sources.pop())?;
    let placement = Placement {
        into_dir: dir.is_some() || sources.len() > 1,
        exact: args.has("-T --no-target-directory"),
        keeps_existing: args.has("-n --no-clobber") || args.value("--update") == Some("none"),
    };
    Some((sources, destination, placement))
}

pub fn cp(machine: &mut Machine, call: &Invocation) {
    let is_install = call.name == "install";
    let valued = if is_install {
        "-t -S -m -o -g --target-directory --mode --owner --group"
    } else {
        VALUED
    };
    let args = Args::parse(call.arguments, valued);
    if is_install && args.has("-d --directory") {
        return args.operands.iter().for_each(|dir| machine.make_dir(dir));
    }
    let Some((sources, destination, placement)) = transfer(&args) else { return };
    for source in sources {
        machine.copy(source, destination, placement);
    }
}

pub fn mv(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, VALUED);
    let Some((sources, destination, placement)) = transfer(&args) else { return };
    for source in sources {
        machine.rename(source, destination, placement);
    }
}

pub fn ln(machine: &mut Machine, call: &Invocation) {
    let mut args = Args::parse(call.arguments, VALUED);
    if args.operands.len() == 1 && !args.has("-t --target-directory") {
        args.operands.push(".");
    }
    let Some((targets, destination, mut placement)) = transfer(&args) else { return };
    placement.exact |=
        args.has("-n -h") && machine.kind_at(destination, Follow::NotLast) == Kind::Link;
    placement.keeps_existing = !args.has("-f --force");
    for target in targets {
        let Some(link) = machine.destination(target, destination, placement) else { continue };
        let is_symbolic = args.has("-s --symbolic");
        if !is_symbolic {
            // A hard link is a second name that nothing ties to the first.
            machine.read_as(target, Reading::Copied);
        }
        let from_here = !is_symbolic || args.has("-r --relative");
        machine
            .symlink(&if from_here { machine.absolute(target) } else { target.to_owned() }, &link);
    }
}

pub fn dd(machine: &mut Machine, call: &Invocation) {
    let setting = |name: &str| call.arguments.iter().rev().find_map(|word| word.strip_prefix(name));
    let input = machine.read_all(&Vec::from_iter(setting("if=")));
    match setting("of=") {
        None => machine.print(input),
        Some(path)
            if setting("if=").is_some_and(|it| it.starts_with("/dev/"))
                || path.starts_with(marks::is_mark) =>
        {
            machine.store(path, WriteMode::Erase, marks::derived([]).into());
        }
        Some(path) => machine.write(path, input),
    }
}

pub fn rmdir(machine: &mut Machine, call: &Invocation) {
    for dir in Args::parse(call.arguments, "").operands {
        if machine.is_dir(dir) && machine.children(Path::new(dir), true).is_empty() {
            machine.delete(dir, true);
        }
    }
}

/// These expand their own patterns.
pub fn rimraf(machine: &mut Machine, call: &Invocation) {
    for operand in
        Args::parse(call.arguments, "--cwd").operands.into_iter().filter(|it| !it.starts_with('!'))
    {
        for pattern in super::search::choices(operand) {
            machine.delete(&pattern, true);
            if has_wildcard(&pattern) {
                machine.glob(&pattern, false).iter().for_each(|path| machine.delete_found(path));
            }
        }
    }
}

/// Media converters, whose last argument is their output.
pub fn converter(machine: &mut Machine, call: &Invocation) {
    if let [_, .., before, output] = call.arguments
        && output.contains('.')
        && before != "-i"
        && call.arguments[0] != "identify"
    {
        machine.write_unknown(output);
    }
    machine.print_unknown();
}

/// `cmake -E` has portable forms of the file commands.
pub fn cmake(machine: &mut Machine, call: &Invocation) {
    let [option, verb, rest @ ..] = call.arguments else { return machine.run_unknown(call) };
    let command: &[&str] = match verb.as_str() {
        _ if option != "-E" => return machine.run_unknown(call),
        "remove" => &["rm"],
        "remove_directory" => &["rm", "-r"],
        "copy" | "copy_if_different" | "copy_directory" => &["cp"],
        "rename" => &["mv"],
        "make_directory" => &["mkdir"],
        "create_symlink" => &["ln", "-sf"],
        "chdir" => &["env", "-C"],
        "environment" => &["env"],
        same => &[same],
    };
    machine.run_words(&[command, &rest.iter().map(String::as_str).collect::<Vec<_>>()].concat());
}

/// A size that starts with `+` or `-` only adjusts the end.
pub fn truncate(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-s -r --size --reference");
    for path in &args.operands {
        if args.value("-s --size").is_some_and(|size| size.starts_with(['+', '-'])) {
            machine.touch(path, WriteMode::Edit);
        } else {
            machine.store(path, WriteMode::Erase, Default::default());
        }
    }
}
