//! Shells and interpreters: finds the code that each is given.

use jackstay_model::{Unknown, WriteMode};

use super::awk::run_shell_calls;
use super::{Args, Invocation, rewriting};
use crate::code::{self, Language, Script};
use crate::machine::{Follow, Kind, Machine, Stream};
use crate::marks;
use crate::shell::Heed;

const NODE_VALUED: &str = "-e -p -r -C -P --eval --print --require --import --loader --env-file \
    --experimental-loader --conditions --run --project --tsconfig --input-type";

pub fn shell(machine: &mut Machine, call: &Invocation) {
    let words: Vec<String> = call.arguments.iter().map(|word| as_dash_option(word)).collect();
    let args = Args::leading(&words, "-o -O --rcfile --init-file");
    let rest = &call.arguments[words.len() - args.rest.len()..];
    let switched_on =
        |option| call.arguments.windows(2).any(|it| it[0].starts_with('-') && it[1] == option);
    let exits = match (args.has("-e") || switched_on("errexit"), switched_on("pipefail")) {
        (true, true) => "set -eo pipefail; ",
        (true, false) => "set -e; ",
        (false, true) => "set -o pipefail; ",
        (false, false) => "",
    };
    match rest {
        _ if args.has("-n --version") => {}
        [script, rest @ ..] if args.has("-c") => {
            let (name, arguments) =
                rest.split_first().map_or((call.name, rest), |(a, b)| (a.as_str(), b));
            machine.run_shell_with(&format!("{exits}{script}"), name, arguments);
        }
        [path, arguments @ ..] if !args.has("-s") && path != "-" => {
            machine.run_script_file(path, arguments, |machine, text| {
                machine.run_shell_with(
                    &format!("{exits}{}", marks::plain_lines(text)),
                    path,
                    arguments,
                )
            });
        }
        arguments => {
            let script = machine.stdin_code(call.name);
            machine.feeding(Stream::default(), |machine| {
                machine.run_shell_with(&script, call.name, arguments)
            });
        }
    }
}

/// `+o name` and `+x` switch options off, and are still options.
fn as_dash_option(word: &str) -> String {
    match word {
        "+o" | "+O" => "-o".to_owned(),
        _ if word.starts_with('+') => "-v".to_owned(),
        _ => word.to_owned(),
    }
}

/// `at` and `batch` run their input later.
pub fn later(machine: &mut Machine, call: &Invocation) {
    let script = machine.read_all(&Args::parse(call.arguments, "-f").values("-f")).text(machine);
    machine.feeding(Stream::default(), |machine| machine.run_shell(&script));
}

pub fn foreign_shell(machine: &mut Machine, call: &Invocation) {
    let input = machine.stdin_text();
    if machine.admit_code(&input) {
        machine
            .unknown(Unknown::Code, format!("{} is a shell that Jackstay cannot read", call.name));
    }
}

pub fn python(machine: &mut Machine, call: &Invocation) {
    // Everything after `-c CODE` or `-m MODULE` belongs to the code.
    let is_last_option = |word: &String| {
        word.starts_with('-') && !word.starts_with("--") && word.ends_with(['c', 'm'])
    };
    let own =
        call.arguments.iter().position(is_last_option).map_or(call.arguments.len(), |it| it + 2);
    let (own, later) = call.arguments.split_at(own.min(call.arguments.len()));
    let args = Args::leading(own, "-c -m -W -X");
    let arguments = [args.rest, later].concat();
    let Some(module) = args.value("-m") else {
        return if args.has("-V") {
            machine.print_unknown()
        } else {
            run(machine, Language::Python, &args.values("-c"), &arguments, false)
        };
    };
    let stem = module.replace('.', "/");
    let mut own_files = [format!("{stem}.py"), format!("{stem}/__main__.py")].into_iter();
    match own_files.find(|path| machine.kind_at(path, Follow::Links) == Kind::File) {
        Some(path) => run(machine, Language::Python, &[], &[vec![path], arguments].concat(), false),
        None => machine.run_named(module, &arguments),
    }
}

pub fn node(machine: &mut Machine, call: &Invocation) {
    let words: Vec<String> =
        call.arguments.iter().map(|it| if it == "-pe" { "-p" } else { it }.to_owned()).collect();
    let args = Args::leading(&words, NODE_VALUED);
    machine.in_process(|machine| {
        for path in args.values("--env-file --env-file-if-exists") {
            machine.load_variables(path);
        }
        if let Some(script) = args.value("--run") {
            machine.run_words(&["npm", "run", "--ignore-scripts", script]);
        } else if args.has("--test -c --check -v") {
            machine.run_unknown(call);
        } else {
            let is_plain = call.name.starts_with("node") || call.name == "zx";
            let language = if is_plain { Language::JavaScript } else { Language::TypeScript };
            let rest = args.rest.strip_prefix(&["watch".to_owned()]).unwrap_or(args.rest);
            run(
                machine,
                language,
                &args.values("-e --eval -p --print"),
                rest,
                args.has("-p --print"),
            );
        }
    });
}

pub fn deno(machine: &mut Machine, call: &Invocation) {
    let mut args = Args::leading(call.arguments, "-c --config");
    let verb = args.rest.first().map_or("", String::as_str);
    if matches!(verb, "run" | "eval" | "task") {
        args.skip_operand("-c --config");
    }
    match (verb, args.rest) {
        ("eval", [code, rest @ ..]) => {
            run(machine, Language::TypeScript, &[code], rest, args.has("-p"))
        }
        ("task", [name, rest @ ..]) => super::tasks::deno_task(machine, name, rest),
        (_, [url, ..]) if url.starts_with("http") => {
            _ = machine.admit_code(&String::from(marks::DOWNLOAD))
        }
        (_, [path, ..]) if path.contains('.') || path == "-" => {
            run(machine, Language::TypeScript, &[], args.rest, false)
        }
        _ => machine.run_unknown(call),
    }
}

pub fn perl_or_ruby(machine: &mut Machine, call: &Invocation) {
    let language = if call.name == "perl" { Language::Perl } else { Language::Ruby };
    let (words, backup) = without_in_place(call.arguments);
    let args = Args::leading(
        &words,
        if call.name == "perl" { "-e -E -I -M -m -F" } else { "-e -r -I -F -C" },
    );
    let code = args.values("-e -E");
    if args.has("-c -v") {
        return machine.print_unknown();
    }
    let files: Vec<&str> =
        args.rest.iter().skip(usize::from(code.is_empty())).map(String::as_str).collect();
    let is_whole = args.has("-0 -g");
    let change = |machine: &mut Machine, text| {
        rewriting::line_loop(machine, text, &code.join(";"), is_whole)
    };
    if let Some(backup) = backup {
        for path in files {
            if !backup.is_empty() {
                machine.copy(path, &format!("{path}{backup}"), Default::default());
            }
            let erases =
                backup.is_empty() && !args.has("-p") && !code.concat().contains(['p', 'w']);
            machine.revise(path, change);
            machine.touch(path, if erases { WriteMode::Erase } else { WriteMode::Edit });
        }
        machine.capture(|machine| run(machine, language, &code, args.rest, false));
    } else {
        if args.has("-n -p -a") || code.iter().any(|it| it.contains("<>") || it.contains("ARGF")) {
            let input = machine.read_all(&files);
            let output =
                if args.has("-p") { machine.edited(input, change) } else { input.rewritten() };
            machine.print(output);
        }
        run(machine, language, &code, args.rest, false);
    }
}

/// Takes `-i` out of clusters such as `-pi.bak`, in which all that follows it is the suffix.
fn without_in_place(arguments: &[String]) -> (Vec<String>, Option<String>) {
    let mut backup = None;
    let mut split = |word: &String| {
        let flags = word
            .strip_prefix('-')?
            .trim_start_matches(|it: char| it.is_ascii_digit() || "nplaws".contains(it));
        let suffix = flags.strip_prefix('i')?;
        backup = Some(suffix.to_owned());
        Some(format!("{}w", &word[..word.len() - flags.len()]))
    };
    (arguments.iter().map(|word| split(word).unwrap_or_else(|| word.clone())).collect(), backup)
}

pub fn php(machine: &mut Machine, call: &Invocation) {
    let args = Args::leading(call.arguments, "-r -d -c -S -t");
    if args.has("-l -v -m -i -S") {
        return machine.run_unknown(call);
    }
    run(machine, Language::Php, &args.values("-r"), args.rest, false);
}

/// A jar is taken for the program of its name, less its version.
pub fn java(machine: &mut Machine, call: &Invocation) {
    let after_option =
        call.arguments.iter().position(|word| word == "-jar").map(|at| &call.arguments[at + 1..]);
    if let Some([jar, arguments @ ..]) = after_option {
        let name = crate::machine::base_name(jar).split(['-', '.']).next().unwrap_or_default();
        machine.note_dangers(&Invocation { name, arguments });
    }
    machine.run_unknown(call);
}

/// Languages of which we only follow the strings that they give to a shell.
pub fn other(machine: &mut Machine, call: &Invocation) {
    let args = Args::leading(call.arguments, "-e -c");
    let code = args.values("-e -c").join("\n");
    let code =
        if code.is_empty() && args.rest.is_empty() { machine.stdin_code(call.name) } else { code };
    if machine.admit_code(&code) {
        run_shell_calls(
            machine,
            &code,
            &["system(", "os.execute(", "io.popen(", "do shell script"],
        );
        machine.run_unknown(call);
    }
}

/// Runs the `inline` code, or else the file that `rest` starts with, or else standard input.
pub fn run(
    machine: &mut Machine,
    language: Language,
    inline: &[&str],
    rest: &[String],
    prints_result: bool,
) {
    let evaluate = |machine: &mut Machine, source: &str, file: Option<&str>, args: &[String]| {
        let is_typescript = file.is_some_and(|path| path.ends_with("ts") || path.ends_with(".tsx"));
        let language = if is_typescript && language == Language::JavaScript {
            Language::TypeScript
        } else {
            language
        };
        if machine.is_within_size(source) && machine.spend_on(source) && machine.admit_code(source)
        {
            let script = Script { language, source, file, args, prints_result };
            machine.heeding(Heed::Ignores, |it| it.in_process(|it| code::evaluate(&script, it)));
        }
        machine.blind = true;
    };
    match rest.split_first() {
        _ if !inline.is_empty() => evaluate(machine, &inline.join("\n"), None, rest),
        Some((path, arguments)) if path != "-" => {
            let absolute = machine.absolute(path);
            machine.run_script_file(path, arguments, |machine, text| {
                evaluate(machine, text, Some(&absolute), arguments)
            });
        }
        _ => {
            let source = machine.stdin_code("an interpreter");
            let arguments = rest.get(1..).unwrap_or_default();
            machine
                .feeding(Stream::default(), |machine| evaluate(machine, &source, None, arguments));
        }
    }
}
