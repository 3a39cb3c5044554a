//! Programs that make or reshape text, followed so that we know what a later command is given.

use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine, Stream};
use crate::marks;
use crate::shell::{quote, unescape};

pub fn echo(machine: &mut Machine, call: &Invocation) {
    let is_option = |word: &&String| {
        word.len() > 1 && word.starts_with('-') && word[1..].chars().all(|it| "neE".contains(it))
    };
    let options: Vec<&str> =
        call.arguments.iter().take_while(is_option).map(String::as_str).collect();
    let mut text = call.arguments[options.len()..].join(" ");
    let options = options.concat();
    if options.contains('e') {
        text = unescape(&text);
    }
    if !options.contains('n') {
        text.push('\n');
    }
    machine.print(text);
}

pub fn printf(machine: &mut Machine, call: &Invocation) {
    let arguments = call.arguments.strip_prefix(&["--".to_owned()]).unwrap_or(call.arguments);
    if machine.spend_on_bytes(arguments.first().map_or(0, String::len) * arguments.len()) {
        machine.print(format_text(arguments));
    }
}

/// What `printf` makes of a format and its arguments, leaving out padding.
pub fn format_text(arguments: &[String]) -> String {
    /// The format is used again for further arguments only while the text is shorter than this.
    const LONGEST: usize = 1 << 24;
    let Some((format, values)) = arguments.split_first() else { return String::new() };
    let mut values = values.iter().peekable();
    let mut text = String::new();
    loop {
        let mut rest = format.as_str();
        let mut took_any = false;
        while let Some((before, after)) = rest.split_once('%') {
            text += &unescape(before);
            let after =
                after.trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #.*".contains(it));
            let conversion = after.chars().next().unwrap_or('%');
            rest = after.get(conversion.len_utf8()..).unwrap_or_default();
            took_any |= conversion != '%';
            let mut value = || values.next().map_or("", String::as_str);
            match conversion {
                '%' => text.push('%'),
                'b' => text += &unescape(value()),
                'q' => text += &quote(value()),
                _ => text += value(),
            }
        }
        text += &unescape(rest);
        if !took_any || values.peek().is_none() || text.len() > LONGEST {
            return text;
        }
    }
}

pub fn yes(machine: &mut Machine, call: &Invocation) {
    let line = if call.arguments.is_empty() { "y".to_owned() } else { call.arguments.join(" ") };
    machine.print(line + "\n");
}

pub fn tr(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "");
    let (from, to) = (character_set(args.operand(0)), character_set(args.operand(1)));
    let deletes = args.has("-d --delete");
    let input = machine.input();
    if args.has("-c -C --complement") {
        return machine.print(input.rewritten());
    }
    machine.print(input.filtered(move |text| {
        let translate = |character| match from.iter().position(|it| *it == character) {
            Some(_) if deletes => None,
            Some(position) => to.get(position).or(to.last()).copied().or(Some(character)),
            None => Some(character),
        };
        text.chars().filter_map(translate).collect()
    }));
}

fn character_set(written: &str) -> Vec<char> {
    const LARGEST_SET: usize = 256;
    let classes = [
        ("[:upper:]", "A-Z"),
        ("[:lower:]", "a-z"),
        ("[:digit:]", "0-9"),
        ("[:space:]", " \t\n\r"),
        ("[:blank:]", " \t"),
    ];
    let plain =
        classes.iter().fold(unescape(written), |text, (name, range)| text.replace(name, range));
    let written: Vec<char> = plain.chars().collect();
    let (mut set, mut rest) = (Vec::new(), written.as_slice());
    while set.len() < LARGEST_SET {
        rest = match rest {
            [first, '-', last, rest @ ..] => {
                set.extend((*first..=*last).take(LARGEST_SET));
                rest
            }
            [single, rest @ ..] => {
                set.push(*single);
                rest
            }
            [] => break,
        };
    }
    set
}

pub fn cut(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-d -f -c -b --delimiter --fields --characters");
    // The names in a `.env` file are no secret.
    let takes_names =
        args.value("-d --delimiter") == Some("=") && args.value("-f --fields") == Some("1");
    let loading = machine.loading || takes_names;
    let input =
        machine.with(|machine| &mut machine.loading, loading, |it| it.read_all(&args.operands));
    let delimiter = args.value("-d --delimiter").unwrap_or("\t").to_owned();
    let fields = args.value("-f --fields").unwrap_or_default();
    let (to_end, first) = (fields.ends_with('-'), fields.trim_end_matches('-').parse::<usize>());
    let output = match first {
        Ok(first @ 1..) if !delimiter.is_empty() => map_lines(input, move |line| {
            let wanted =
                line.split(&delimiter).skip(first - 1).take(if to_end { usize::MAX } else { 1 });
            if line.contains(&delimiter) {
                wanted.collect::<Vec<_>>().join(&delimiter)
            } else {
                line.to_owned()
            }
        }),
        _ => input.rewritten(),
    };
    machine.print(output);
}

pub fn map_lines(input: Stream, change: impl Fn(&str) -> String + 'static) -> Stream {
    input.filtered(move |text| text.lines().map(|line| change(line) + "\n").collect())
}

pub fn tee(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "");
    for path in &args.operands {
        if args.has("-a --append") {
            machine.append(path, machine.input());
        } else {
            machine.write_under(machine.memory.upstream.clone(), path, machine.input());
        }
    }
    machine.print(machine.input());
}

pub fn printenv(machine: &mut Machine, call: &Invocation) {
    let names = Args::parse(call.arguments, "").operands;
    if names.is_empty() {
        machine.print(machine.environment());
    }
    for name in names {
        machine.print(machine.expansion_of(name) + "\n");
    }
}

/// For programs whose output is fit to be part of a file's name.
pub fn some_name(machine: &mut Machine, _: &Invocation) {
    machine.print(format!("{}\n", marks::NAME));
}

/// `jq` and `yq`, whose filters can also reach files and the environment.
pub fn jq(machine: &mut Machine, call: &Invocation) {
    let (mut rest, mut extra) = (Vec::new(), Stream::default());
    let mut words = call.arguments.iter();
    while let Some(word) = words.next() {
        match word.as_str() {
            "--arg" | "--argjson" => extra.append(words.nth(1).map_or("", String::as_str).into()),
            "--rawfile" | "--slurpfile" => {
                extra.append(machine.read(words.nth(1).map_or("", String::as_str)))
            }
            _ => rest.push(word.clone()),
        }
    }
    let args = Args::parse(&rest, "--indent -o -p -I -f --from-file");
    let operands =
        args.operands_from(usize::from(matches!(args.operand(0), "e" | "eval" | "eval-all")));
    // To `yq`, a lone operand may be the file.
    let is_file =
        |first: &&str| call.name == "yq" && machine.kind_at(first, Follow::Links) == Kind::File;
    let has_filter = !args.has("-f --from-file") && !operands.first().is_some_and(is_file);
    let (filter, files) = operands.split_first().filter(|_| has_filter).unwrap_or((&"", operands));
    for name in filter
        .split(['|', ' ', '(', ')', '{', '}', ':', ','])
        .filter_map(|it| it.strip_prefix("env").or(it.strip_prefix("$ENV")))
    {
        match name.strip_prefix('.') {
            Some(name) => extra.append(machine.expansion_of(name).into()),
            None if name.is_empty() => extra.append(machine.environment().into()),
            None => {}
        }
    }
    if !args.has("-n --null-input") {
        extra.append(machine.read_all(files));
    }
    machine.print(extra.rewritten());
}
