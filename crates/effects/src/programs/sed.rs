//! `sed`: edits in place, and the commands that reach other files or a shell.

use jackstay_model::WriteMode;

use super::regex::{Dialect, compile};
use super::text::map_lines;
use super::{Args, Invocation, rewriting};
use crate::machine::{Machine, Stream};
use crate::marks;

/// Scripts that leave nothing of a file, with their spaces removed.
const ERASERS: [&str; 9] =
    ["d", "1,$d", "/.*/d", "/^/d", "/./d", "s/.*//", "s/.*//g", "s/^.*$//", "Q"];

pub fn sed(machine: &mut Machine, call: &Invocation) {
    let (arguments, backup) = without_in_place(call.arguments);
    let args = Args::parse(&arguments, "-e -f -l --expression --file");
    let mut scripts = args.values("-e --expression");
    let has_script = !scripts.is_empty() || args.has("-f --file");
    scripts.extend((!has_script).then(|| args.operand(0)));
    let files = args.operands_from(usize::from(!has_script));
    let script = scripts.join("\n");
    let mut output = reach_out(machine, &script);
    let is_quiet = args.has("-n --quiet --silent");
    let change = |machine: &mut Machine, text| rewriting::sed(machine, text, &script, &args);
    let Some(backup) = backup else {
        let dialect = if args.has("-E -r") { Dialect::Extended } else { Dialect::Basic };
        let input = machine.read_all(files);
        let plain = substitute(&input, &script, dialect);
        output.append(match plain.filter(|_| !is_quiet && !machine.follows_text()) {
            Some(result) => result,
            None => machine.edited(input, change),
        });
        return machine.print(output);
    };
    let erases = ERASERS.contains(&script.replace(' ', "").as_str())
        || is_quiet && !script.contains(['p', 'P']);
    for path in files {
        if !backup.is_empty() {
            machine.copy(path, &format!("{path}{backup}"), Default::default());
        }
        machine.revise(path, change);
        machine.touch(
            path,
            if erases && backup.is_empty() { WriteMode::Erase } else { WriteMode::Edit },
        );
    }
}

/// Takes out `-i`, whose suffix is attached in GNU sed and a word of its own in BSD sed.
fn without_in_place(arguments: &[String]) -> (Vec<String>, Option<String>) {
    let (mut rest, mut backup) = (Vec::new(), None);
    let mut words = arguments.iter().peekable();
    while let Some(word) = words.next() {
        let flags =
            word.strip_prefix('-').map(|it| it.trim_start_matches(['n', 'E', 'r', 's', 'u', 'z']));
        if word.starts_with("--i") {
            backup = Some(word.split_once('=').map_or("", |it| it.1).to_owned());
        } else if let Some(suffix) = flags.and_then(|flags| flags.strip_prefix('i')) {
            let own_word =
                words.next_if(|it| suffix.is_empty() && (it.is_empty() || it.as_str() == ".bak"));
            backup = Some(own_word.map_or(suffix, String::as_str).to_owned());
            rest.extend(
                word.get(..word.len() - suffix.len() - 1)
                    .filter(|it| it.len() > 1)
                    .map(str::to_owned),
            );
        } else {
            rest.push(word.clone());
        }
    }
    (rest, backup)
}

/// Follows `w FILE`, `r FILE` and `e COMMAND` where one starts the script or follows a plain
/// address, and gives what they add to the output.
fn reach_out(machine: &mut Machine, script: &str) -> Stream {
    let command = script.trim_start_matches(|it: char| it.is_ascii_digit() || ",$ ".contains(it));
    let argument =
        command.get(1..).and_then(|rest| rest.strip_prefix(' ')).and_then(|it| it.lines().next());
    match (command.chars().next(), argument) {
        (Some('w' | 'W'), Some(path)) => machine.write_unknown(path),
        (Some('r' | 'R'), Some(path)) => return machine.read(path),
        (Some('e'), Some(shell)) => machine.run_shell(shell),
        _ => {}
    }
    Stream::default()
}

/// The result of a script that is one `s` command with a plain replacement.
fn substitute(input: &Stream, script: &str, dialect: Dialect) -> Option<Stream> {
    let body = script.strip_prefix('s')?;
    let mut parts = body.split(body.chars().next()?).skip(1).map(str::to_owned);
    let (pattern, replacement, flags) = (parts.next()?, parts.next()?, parts.next()?);
    let is_plain =
        !pattern.ends_with('\\') && !replacement.contains(['\\', '&']) && parts.next().is_none();
    let most = [("", 1), ("g", 0)]
        .into_iter()
        .find(|it| it.0 == flags && is_plain && replacement.len() < 256)?
        .1;
    let regex = std::cell::LazyCell::new(move || compile(&pattern, dialect, false));
    Some(map_lines(input.clone(), move |line| match &*regex {
        Some(regex) if marks::is_known(line) && line.len() < 4096 => {
            regex.replacen(line, most, regex_lite::NoExpand(&replacement)).into_owned()
        }
        _ => format!("{}{}", marks::REWRITTEN, marks::sources([line])),
    }))
}
