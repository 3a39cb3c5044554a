//! Programs that pack and unpack archives.

use std::path::Path;

use jackstay_model::WriteMode;

use super::{Args, Invocation};
use crate::machine::{Machine, Stream, has_wildcard, join, matches_path};
use crate::marks;

const TAR_VALUED: &str = "-f -C -T -X -I -b --file --directory --exclude --files-from --exclude-from \
    --strip-components --transform --owner --group --mtime --to-command";

pub fn tar(machine: &mut Machine, call: &Invocation) {
    let arguments = with_dashes(call.arguments);
    let args = Args::parse(&arguments, TAR_VALUED);
    let archive = args.value("-f --file").filter(|path| *path != "-");
    let dir = args.value("-C --directory");
    if args.has("-c -r -u --create --append --update") {
        let mut excluded = args.values("--exclude");
        excluded.extend(args.has("--exclude-vcs-ignores").then_some(".env*"));
        let listed =
            args.value("-T --files-from").map(|list| machine.read_all(&[list]).text(machine));
        let members =
            [args.operands.clone(), listed.iter().flat_map(|it| it.split(['\n', '\0'])).collect()]
                .concat();
        let mut packed = Stream::default();
        machine.in_dir(dir, |machine| {
            packed = pack(machine, &members, &excluded, args.has("--remove-files"));
        });
        match archive {
            Some(path) => machine.write(path, packed),
            None => machine.print(packed),
        }
    } else if args.has("-x --extract --get") {
        let input = machine.read_all(&Vec::from_iter(archive));
        if args.has("-O --to-stdout") {
            machine.print(input.opaque(marks::DECODED));
        } else {
            unpack(machine, dir.unwrap_or("."), input.sources().contains(marks::OLD_VERSION));
            if !args.has("--strip-components --transform") {
                unpack_members(machine, dir.unwrap_or("."), &args.operands);
            }
        }
    } else {
        machine.print_unknown();
    }
}

/// In `tar czf out.tgz`, each letter that takes a value takes the next word.
fn with_dashes(arguments: &[String]) -> Vec<String> {
    let Some((letters, rest)) =
        arguments.split_first().filter(|(first, _)| !first.starts_with('-'))
    else {
        return arguments.to_vec();
    };
    let mut rest = rest.iter().cloned();
    let mut words = Vec::new();
    for letter in letters.chars() {
        words.push(format!("-{letter}"));
        if "fCTXIb".contains(letter) {
            words.extend(rest.next());
        }
    }
    words.extend(rest);
    words
}

/// Whether one of `patterns`, as tar, zip or rsync take them, leaves `path` out.
pub fn is_excluded(patterns: &[&str], path: &Path) -> bool {
    let path = format!("/{}", path.display());
    patterns.iter().any(|pattern| {
        let pattern = pattern.trim_end_matches("/**").trim_end_matches("/*").trim_end_matches('/');
        let pattern =
            pattern.trim_start_matches("./").trim_start_matches("*/").trim_start_matches('/');
        matches_path(&format!("**/{pattern}"), &path)
    })
}

/// As [`is_excluded`], where `--exclude '*'` may come with patterns for the files that are wanted.
pub fn is_filtered_out(excluded: &[&str], included: &[&str], path: &Path) -> bool {
    if included.is_empty() || !excluded.contains(&"*") {
        return is_excluded(excluded, path);
    }
    let names_file = |pattern: &&str| !pattern.ends_with('/') && is_excluded(&[pattern], path);
    !path.is_dir() && !included.iter().any(names_file)
}

fn pack(machine: &mut Machine, members: &[&str], excluded: &[&str], removes: bool) -> Stream {
    let mut packed = Stream::from(marks::derived([]));
    for member in members.iter().filter(|member| !is_excluded(excluded, Path::new(member))) {
        // An archive may be kept with a secret in it, but not sent or shown.
        let contents = machine.read_tree(member, &|path| is_excluded(excluded, path));
        if contents.sources().contains([marks::SECRET, marks::ENVIRONMENT]) {
            packed.append(String::from(marks::PACKED_SECRET).into());
        }
        packed.append(marks::traced(contents.sources()).into());
        if removes {
            machine.delete(member, true);
        }
    }
    packed
}

fn unpack(machine: &mut Machine, dir: &str, is_old_version: bool) {
    machine.blind = true;
    if machine.is_dir(dir) {
        machine.touch(dir, if is_old_version { WriteMode::Erase } else { WriteMode::Edit });
    } else {
        machine.make_tree(dir);
    }
}

/// Members that are asked for by name are known to be written.
fn unpack_members(machine: &mut Machine, dir: &str, members: &[&str]) {
    for member in members {
        let fixed: Vec<&str> = member.split('/').take_while(|it| !has_wildcard(it)).collect();
        machine.touch(&join(dir, &fixed.join("/")), WriteMode::Edit);
    }
}

pub fn zip(machine: &mut Machine, call: &Invocation) {
    let own =
        call.arguments.iter().take_while(|word| *word != "-x" && *word != "--exclude").count();
    let excluded: Vec<&str> = call.arguments.iter().skip(own + 1).map(String::as_str).collect();
    let args = Args::parse(&call.arguments[..own], "-P -b -n");
    let is_seven_zip = call.name != "zip";
    if is_seven_zip && matches!(args.operand(0), "x" | "e") {
        let dir = call.arguments.iter().find_map(|word| word.strip_prefix("-o"));
        return unpack(machine, dir.unwrap_or("."), false);
    }
    if is_seven_zip && args.operand(0) != "a" {
        return machine.run_unknown(call);
    }
    let Some((archive, members)) = args.operands_from(usize::from(is_seven_zip)).split_first()
    else {
        return;
    };
    let removes =
        !is_seven_zip && args.has("-m --move") || call.arguments.iter().any(|it| it == "-sdel");
    let listed = if args.has("-@") { machine.stdin_text() } else { String::new() };
    let members: Vec<&str> = members.iter().copied().chain(listed.lines()).collect();
    let packed = pack(machine, &members, &excluded, removes);
    if *archive == "-" {
        return machine.print(packed);
    }
    // zip gives an archive with no ending its own.
    let has_ending = is_seven_zip || crate::machine::base_name(archive).contains('.');
    machine.write(&format!("{archive}{}", if has_ending { "" } else { ".zip" }), packed)
}

pub fn unzip(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-d -P");
    let input = machine.read(args.operand(0));
    if args.has("-p -c") {
        machine.print(input.opaque(marks::DECODED));
    } else if args.has("-l -t -v -Z") {
        machine.print_unknown();
    } else {
        unpack(machine, args.value("-d").unwrap_or("."), false);
        if !args.has("-x -j") {
            unpack_members(machine, args.value("-d").unwrap_or("."), args.operands_from(1));
        }
    }
}

/// `cpio` and `pax`, which take their members from standard input or as operands.
pub fn cpio(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-f -F -O -H -x -s --file");
    let is_pax = call.name == "pax";
    let copies =
        if is_pax { args.has("-r") && args.has("-w") } else { args.has("-p --pass-through") };
    if !copies && !args.has(if is_pax { "-w" } else { "-o --create" }) {
        return machine.run_unknown(call);
    }
    let mut members = args.operands.clone();
    let destination = members.pop_if(|_| copies);
    let listed = if members.is_empty() { machine.stdin_text() } else { String::new() };
    members.extend(listed.lines());
    let packed = pack(machine, &members, &[], false);
    match (destination, args.value("-f -F -O --file")) {
        (Some(dir), _) => unpack(machine, dir, false),
        (None, Some(archive)) => machine.write(archive, packed),
        (None, None) => machine.print(packed),
    }
}
