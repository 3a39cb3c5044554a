//! Programs that build command lines from their input.

use super::listing::dir_name;
use super::{Args, Invocation};
use crate::machine::{Machine, Stream, base_name};
use crate::shell::{condense, quote};

const XARGS_VALUED: &str = "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args \
    --max-procs --max-chars";

pub fn xargs(machine: &mut Machine, call: &Invocation) {
    let args = Args::leading(call.arguments, XARGS_VALUED);
    let input = machine.read_all(&args.values("-a --arg-file")).text(machine);
    let echo = ["echo".to_owned()];
    let command = if args.rest.is_empty() { &echo } else { args.rest };
    let placeholder = args.value("-I -J --replace").or(args.has("-i --replace").then_some("{}"));
    let delimiter = args.value("-d --delimiter").filter(|it| !it.starts_with('\\')).unwrap_or("\n");
    let items = if placeholder.is_some() || args.has("-0 --null -d --delimiter") {
        input
            .split(['\n', '\0'])
            .flat_map(|it| it.split(delimiter))
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect()
    } else {
        split_words(&input)
    };
    machine.feeding(Stream::default(), |machine| {
        // A shell's script sees each item as its own `$0` or `$1`.
        let one_by_one = args.value("-n -L --max-args") == Some("1");
        if placeholder.is_none() && !one_by_one || items.is_empty() {
            let kept = command.iter().filter(|word| placeholder.is_none_or(|it| *word != it));
            return machine.run_program(&kept.cloned().chain(items).collect::<Vec<_>>());
        }
        for item in condense(items) {
            let argv: Vec<String> = match placeholder {
                Some(placeholder) => fill(machine, command, placeholder, &item),
                None => command.iter().cloned().chain([item]).collect(),
            };
            machine.run_program(&argv);
        }
    });
}

fn fill(machine: &mut Machine, command: &[String], placeholder: &str, item: &str) -> Vec<String> {
    let uses: usize = command.iter().map(|word| word.matches(placeholder).count()).sum();
    if !machine.spend_on_bytes(uses * item.len()) {
        return Vec::new();
    }
    command.iter().map(|word| word.replace(placeholder, item)).collect()
}

/// Splits at white space that is not quoted.
fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut open) = (Vec::new(), None::<String>, None);
    for character in text.chars() {
        match (character, open) {
            ('\n' | '\0', _) | (' ' | '\t', None) => {
                words.extend(word.take());
                open = None;
            }
            ('\'' | '"', None) => open = Some(character),
            (_, Some(quote)) if character == quote => open = None,
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

pub fn parallel(machine: &mut Machine, call: &Invocation) {
    let args = Args::leading(
        call.arguments,
        "-j -a -n -N -I -S --jobs --arg-file --colsep --halt --joblog",
    );
    let count = args.rest.iter().take_while(|word| !word.starts_with(":::")).count();
    let (command, given) = args.rest.split_at(count);
    let items: Vec<String> = match given.split_first() {
        Some((_, items)) => items.to_vec(),
        None => machine
            .read_all(&args.values("-a --arg-file"))
            .text(machine)
            .lines()
            .map(str::to_owned)
            .collect(),
    };
    let mut template = command.join(" ");
    if !command.is_empty() && !template.contains('{') {
        template += " {}";
    }
    for item in condense(items) {
        let stem = |path: &str| {
            path.rsplit_once('.')
                .filter(|it| !it.1.contains('/'))
                .map_or(path, |it| it.0)
                .to_owned()
        };
        let name = base_name(&item);
        let forms = [
            ("{}", item.clone()),
            ("{1}", item.clone()),
            ("{.}", stem(&item)),
            ("{/}", name.into()),
            ("{/.}", stem(name)),
            ("{//}", dir_name(&item).into()),
        ];
        let filled = forms.iter().fold(vec![template.clone()], |it, (form, text)| {
            fill(machine, &it, form, &quote(text))
        });
        let script = if command.is_empty() { item } else { filled.concat() };
        machine.feeding(Stream::default(), |machine| machine.run_shell(&script));
    }
}
