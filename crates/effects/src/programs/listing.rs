//! Programs that print paths.

use std::path::Path;

use super::{Args, Invocation};
use crate::machine::{Follow, Machine, Stream, base_name};
use crate::marks;
use crate::shell::Status;

pub fn pwd(machine: &mut Machine, _: &Invocation) {
    machine.print(machine.cwd() + "\n");
}

pub fn dirname(machine: &mut Machine, call: &Invocation) {
    for path in Args::parse(call.arguments, "").operands {
        machine.print(format!("{}\n", dir_name(path)));
    }
}

pub fn dir_name(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((dir, _)) => dir,
        None if path.starts_with('/') => "/",
        None if path.starts_with(|first| marks::is_mark(first) && first != marks::NAME) => path,
        None => ".",
    }
}

pub fn basename(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-s");
    let name = base_name(args.operand(0));
    let name = name.strip_suffix(args.value("-s").unwrap_or(args.operand(1))).unwrap_or(name);
    machine
        .print(format!("{}\n", name.replace(marks::UNKNOWN, marks::NAME.encode_utf8(&mut [0; 4]))));
}

pub fn realpath(machine: &mut Machine, call: &Invocation) {
    for path in Args::parse(call.arguments, "--relative-to").operands {
        let real = machine.locate(path, Follow::Links).map(|real| marks::of_path(&real));
        machine.print(real.unwrap_or_else(|| machine.absolute(path)) + "\n");
    }
}

pub fn which(machine: &mut Machine, call: &Invocation) {
    for name in Args::parse(call.arguments, "").operands {
        let name = name.to_owned();
        machine.print(Stream::deferred(move |machine| machine.which(&name) + "\n"));
    }
    machine.state.status = Status::Undecided;
}

pub fn mktemp(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-p --suffix");
    let in_temp = args.has("-t --tmpdir") || args.operands.is_empty();
    let beside_template = (!in_temp).then(|| dir_name(args.operand(0)));
    let path = machine
        .make_temp(args.value("-p --tmpdir").or(beside_template), args.has("-d --directory"));
    machine.print(path + "\n");
}

pub fn ls(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-I -w -T --ignore --hide");
    let paths = if args.operands.is_empty() { vec!["."] } else { args.operands.clone() };
    let (enters, with_hidden) = (!args.has("-d --directory"), args.has("-a -A --all --almost-all"));
    for path in paths {
        if enters {
            machine.list(path);
        }
        if args.has("-l -R") || !marks::is_known(&machine.absolute(path)) {
            machine.print_unknown();
        } else if enters && machine.is_dir(path) {
            let dir = machine.absolute(path);
            machine.print(Stream::deferred(move |machine| {
                let entries = machine.children(Path::new(&dir), with_hidden);
                entries
                    .iter()
                    .map(|entry| format!("{}\n", base_name(&marks::of_path(entry))))
                    .collect()
            }));
        } else {
            machine.print(format!("{path}\n"));
        }
    }
}
