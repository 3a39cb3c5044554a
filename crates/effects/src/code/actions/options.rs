//! Follows option parsers, so that a script is judged by the options it is really given.
//!
//! The state of an `argparse` parser is a map of its `options`, its `defaults` and its `commands`.

use super::collections;
use crate::code::interpreter::{Call, Flow, Machine, Object, Shape, Value};
use crate::marks;

struct Declared {
    flags: Vec<String>,
    dest: Value,
    /// The named arguments of `add_argument`.
    settings: Call,
}

impl Declared {
    fn setting(&self, name: &str) -> Value {
        self.settings.by_name(name).unwrap_or(Value::Null)
    }

    fn takes_many(&self) -> bool {
        let count = self.setting("nargs");
        !count.is_null() && count.as_text() != Some("?")
    }

    /// The value of an option that takes none, when it is given and when it is not.
    fn switch(&self) -> Option<(Value, Value)> {
        match self.setting("action").as_text() {
            Some("store_true") => Some((Value::Bool(true), Value::Bool(false))),
            Some("store_false") => Some((Value::Bool(false), Value::Bool(true))),
            Some("store_const") => Some((self.setting("const"), Value::Null)),
            Some("store" | "append") => None,
            _ if self.setting("action").is_null() => None,
            _ => Some((Value::unknown(), Value::Null)),
        }
    }
}

fn field(m: &mut Machine, parser: &Value, name: &str) -> Value {
    let state = parser.as_handle("<parser>").map_or(Value::Null, |it| it.detail.clone());
    m.index(&state, &Value::text(name))
}

pub fn parser(m: &mut Machine, call: &Call) -> Value {
    let options = m.heap.list(Vec::new(), true);
    for parent in m.items(&call.by_name("parents").unwrap_or(Value::Null)).0 {
        let inherited = field(m, &parent, "options");
        collections::extend(m, &Call::with([options.clone(), inherited]));
    }
    let state = [
        ("options", options),
        ("defaults", m.heap.map::<&str>([])),
        ("commands", m.heap.map::<&str>([])),
    ];
    Value::handle("<parser>", "", m.heap.map(state))
}

pub fn add_argument(m: &mut Machine, call: &Call) -> Value {
    let option = vec![m.heap.list(call.rest(1).to_vec(), true), m.heap.map(call.named.clone())];
    let (options, option) = (field(m, &call.arg(0), "options"), m.heap.list(option, true));
    collections::push(m, &Call::with([options, option]));
    Value::unknown()
}

/// The choice of a subcommand is a positional argument.
pub fn add_commands(m: &mut Machine, call: &Call) -> Value {
    let name = call.by_name("dest").unwrap_or_else(|| Value::text("<command>"));
    let named = vec![("commands".into(), Value::Bool(true))];
    add_argument(m, &Call { named, ..Call::with([call.arg(0), name]) });
    call.arg(0)
}

pub fn add_command(m: &mut Machine, call: &Call) -> Value {
    let (commands, command) = (field(m, &call.arg(0), "commands"), parser(m, call));
    for name in m.texts(&[call.arg(1), call.by_name("aliases").unwrap_or(Value::Null)]) {
        m.set_index(&commands, &Value::Text(name), command.clone());
    }
    command
}

pub fn set_defaults(m: &mut Machine, call: &Call) -> Value {
    let defaults = field(m, &call.arg(0), "defaults");
    collections::update(m, &Call { args: vec![defaults], ..call.clone() })
}

/// The values of the options, which are all unknown if the command line is not understood.
pub fn parse(m: &mut Machine, call: &Call) -> Value {
    let words: Vec<String> = match call.get(1, "args") {
        Value::Null => m.script.args.to_vec(),
        given => m.texts(&[given]).iter().map(|word| word.to_string()).collect(),
    };
    if words.iter().any(|word| word == "--help") {
        return m.jump(Flow::Exit);
    }
    let values = Value::Map(m.heap.add(Object { shape: Shape::Instance, ..Object::default() }));
    let mut next = Some((call.arg(0), words.as_slice()));
    let mut is_understood = true;
    while let Some((parser, words)) = next {
        let outcome = read(m, &parser, words, &values);
        is_understood = outcome.is_some();
        next = outcome.flatten();
    }
    let values = if is_understood { values } else { Value::unknown() };
    if call.name.contains("known") {
        m.heap.list(vec![values, Value::unknown()], true)
    } else {
        values
    }
}

fn declared(m: &mut Machine, parser: &Value) -> Vec<Declared> {
    let options = field(m, parser, "options");
    let options = m.items(&options).0.into_iter().map(|option| {
        let mut settings = Call::default();
        m.items(&option).0.iter().for_each(|part| m.spread(&mut settings, part));
        let flags: Vec<_> = m.texts(&settings.args).iter().map(|flag| flag.to_string()).collect();
        let name = flags.iter().find(|flag| flag.starts_with("--")).or(flags.first());
        let name =
            name.map(|name| name.trim_start_matches('-').replace('-', "_")).unwrap_or_default();
        Declared {
            flags,
            dest: settings.by_name("dest").unwrap_or_else(|| Value::text(name)),
            settings,
        }
    });
    options.collect()
}

fn store(m: &mut Machine, option: &Declared, words: &[&str], values: &Value) {
    let convert = |word: &&str| match option.setting("type") {
        Value::Null => Value::text(word),
        kind => m.call(&kind, Call::with([Value::text(word)])),
    };
    let mut items: Vec<_> = words.iter().map(convert).collect();
    let value = if option.setting("action").as_text() == Some("append") {
        let earlier = m.index(values, &option.dest);
        items.splice(..0, m.items(&earlier).0);
        m.heap.list(items, true)
    } else if option.takes_many() {
        m.heap.list(items, true)
    } else {
        items.pop().unwrap_or_else(|| option.setting("const"))
    };
    m.set_index(values, &option.dest, value);
}

/// Reads one parser's words, and gives the subcommand that takes the rest, if there is one.
fn read<'w>(
    m: &mut Machine,
    parser: &Value,
    mut words: &'w [String],
    values: &Value,
) -> Option<Option<(Value, &'w [String])>> {
    let options = declared(m, parser);
    let is_positional = |option: &&Declared| option.flags.iter().all(|flag| !flag.starts_with('-'));
    for option in &options {
        match (option.settings.by_name("default"), option.switch()) {
            (Some(Value::Text(text)), None) if !option.takes_many() => {
                store(m, option, &[&text], values)
            }
            (Some(default), _) | (None, Some((_, default))) => {
                m.set_index(values, &option.dest, default)
            }
            (None, None) => m.set_index(values, &option.dest, Value::Null),
        }
    }
    let defaults = field(m, parser, "defaults");
    m.update(values, &defaults);
    let mut positionals = options.iter().filter(is_positional);
    while let [word, rest @ ..] = words {
        m.spend(options.len());
        let (flag, attached) =
            word.split_once('=').map_or((word.as_str(), None), |(a, b)| (a, Some(b)));
        let (option, given) = match word.starts_with('-') {
            true => (options.iter().find(|it| it.flags.iter().any(|it| it == flag))?, rest),
            // A word that is not known may be an option.
            false if word.starts_with(marks::UNKNOWN) => return None,
            false => (positionals.next()?, words),
        };
        let available = given.iter().take_while(|word| !word.starts_with('-')).count();
        let count = match (option.switch(), attached.filter(|_| word.starts_with('-'))) {
            (Some((value, _)), _) => {
                m.set_index(values, &option.dest, value);
                0
            }
            (None, Some(text)) => {
                store(m, option, &[text], values);
                0
            }
            (None, None) => {
                let wanted =
                    option.setting("nargs").as_int().and_then(|count| usize::try_from(count).ok());
                let count = wanted
                    .unwrap_or(if option.takes_many() { usize::MAX } else { 1 })
                    .min(available);
                store(
                    m,
                    option,
                    &given.iter().take(count).map(String::as_str).collect::<Vec<_>>(),
                    values,
                );
                count
            }
        };
        words = given.get(count..)?;
        if !option.setting("commands").is_null() {
            let commands = field(m, parser, "commands");
            let command = m.index(&commands, &Value::text(word));
            return command
                .as_handle("<parser>")
                .is_some()
                .then_some(Some((command.clone(), words)));
        }
    }
    Some(None)
}

/// A subcommand of commander or yargs. One that the command line does not name runs nothing.
pub fn choose_command(m: &mut Machine, call: &Call) -> Value {
    let usage = call.arg(1);
    let name = usage.known_text().and_then(|usage| usage.split_whitespace().next());
    let may_be_chosen = name.is_none_or(|name| {
        !name.starts_with(char::is_alphabetic)
            || m.flag(call, "isDefault")
            || m.script.args.iter().any(|word| word == name || !marks::is_known(word))
    });
    if may_be_chosen {
        m.call_unknown(None, &call.skip(1))
    } else {
        Value::handle("<idle>", "", Value::Null)
    }
}
