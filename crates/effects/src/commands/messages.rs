//! The words of a command, less those that it only carries: messages, search patterns and the like.

use std::borrow::Cow;

use crate::programs::{Args, is_launcher, listed, names_program, program_name};
use crate::shell::outline;

/// Stands for what was left out, so that the words on its two sides do not join.
const BLANK: &str = "\u{2026}";

/// Scripts inside commands inside scripts are followed this deep.
const DEEPEST: usize = 8;

pub const PRINTERS: &str = "echo printf print : logger say notify-send";

const INTERPRETERS: &str = "python* pypy* node nodejs tsx ts-node bun deno ruby perl php";

struct Carrier {
    programs: &'static str,
    /// One of these must be the first operand, if any are given.
    subcommands: &'static str,
    /// Options whose value is only carried.
    carried: &'static str,
    valued: &'static str,
    /// The operand that is carried if none of those options is given.
    operand: Option<usize>,
}

const fn carrier(
    programs: &'static str,
    subcommands: &'static str,
    carried: &'static str,
) -> Carrier {
    Carrier { programs, subcommands, carried, valued: "", operand: None }
}

impl Carrier {
    const fn or_operand(self, operand: usize, valued: &'static str) -> Self {
        Self { operand: Some(operand), valued, ..self }
    }
}

const SEARCH_VALUED: &str = "-A -B -C -m -g -t --glob --type --include --exclude --exclude-dir";

#[rustfmt::skip]
static CARRIERS: &[Carrier] = &[
    carrier("git hub", "commit tag merge stash notes commit-tree", "-m --message --trailer"),
    carrier("git hub", "log show shortlog rev-list diff", "--grep -S -G"),
    carrier("git hub", "grep", "-e").or_operand(1, SEARCH_VALUED),
    carrier("gh glab", "pr mr issue release gist",
        "-t -b -n -m -c -S --title --body --notes --subject --message --description --comment --search"),
    carrier("jj hg svn sl", "", "-m --message"),
    carrier("npm yarn pnpm", "version", "-m --message"),
    carrier("grep egrep fgrep ggrep zgrep rg ag ack pgrep", "", "-e --regexp").or_operand(0, SEARCH_VALUED),
    carrier("sed gsed", "", "-e --expression").or_operand(0, ""),
    carrier("awk gawk mawk", "", "-e").or_operand(0, "-F -v"),
    carrier("jackstay", "",
        "--rule -r --why -w --failure -f --predicate --task --agent-cmd --bad-cmd --good-cmd --server"),
];

/// The command as text to be searched.
pub fn doing(argv: &[String]) -> String {
    doing_at(argv, 0)
}

/// A script as text to be searched, if it is valid.
pub fn doing_in_script(script: &str) -> Option<String> {
    outline(script, &|argv| doing_at(argv, 0))
}

fn doing_at(argv: &[String], depth: usize) -> String {
    let Some((written, arguments)) = argv.split_first() else { return String::new() };
    let name = program_name(written);
    let mut words: Vec<Cow<str>> = arguments.iter().map(Cow::from).collect();
    let has_space = |word: &str| word.contains(char::is_whitespace);
    if listed(PRINTERS, &name) {
        words = printed(arguments);
    } else if let Some(carried) = CARRIERS.iter().find_map(|it| it.carried_by(&name, arguments)) {
        for (word, argument) in words.iter_mut().zip(arguments) {
            let end = argument.as_bytes().as_ptr_range().end;
            let ends_it = |text: &&&str| text.as_bytes().as_ptr_range().end == end;
            if let Some(text) = carried.iter().find(ends_it) {
                let option = argument.strip_suffix(text).unwrap_or_default();
                *word = format!("{option}{BLANK}").into();
            }
        }
    } else if is_launcher(&name, arguments) && depth < DEEPEST {
        let inner = arguments.iter().position(|word| !has_space(word) && carries_text(word));
        words.truncate(inner.unwrap_or(words.len()));
        for word in words.iter_mut().filter(|word| has_space(word)) {
            if let Some(script) = outline(word, &|argv| doing_at(argv, depth + 1)) {
                *word = script.into();
            }
        }
        words.extend(inner.map(|at| doing_at(&arguments[at..], depth + 1).into()));
    } else if names_program(INTERPRETERS, &name) {
        for (word, before) in words.iter_mut().skip(1).zip(arguments) {
            if listed("-c -e -E -p -r -pe -ne --eval --print eval", before) {
                *word = without_prose(word).into();
            }
        }
    }
    words.insert(0, written.into());
    words.join(" ")
}

fn carries_text(word: &str) -> bool {
    let name = program_name(word);
    listed(PRINTERS, &name)
        || names_program(INTERPRETERS, &name)
        || CARRIERS.iter().any(|it| listed(it.programs, &name))
}

/// A lone word or a `NAME_LIKE_THIS` is a value. The rest of what is printed is prose.
fn printed(arguments: &[String]) -> Vec<Cow<'_, str>> {
    let options = arguments.iter().take_while(|it| listed("-n -e -E -ne -en %s %s\\n", it)).count();
    let words: Vec<&str> =
        arguments[options..].iter().flat_map(|it| it.split_whitespace()).collect();
    let kept =
        words.iter().map(|it| if words.len() == 1 || it.contains('_') { *it } else { BLANK });
    arguments[..options].iter().map(Cow::from).chain(kept.map(Cow::from)).collect()
}

/// Code without its comments and its strings of several words. What it runs is a command of its own.
fn without_prose(code: &str) -> String {
    let (mut out, mut rest) = (String::new(), code);
    while let Some(at) = rest.find(['\'', '"', '`', '#', '/']) {
        let (sign, after) = rest[at..].split_at(1);
        out.push_str(&rest[..at]);
        rest = if sign == "#" || sign == "/" && after.starts_with('/') {
            after.find('\n').map_or("", |end| &after[end..])
        } else if sign == "/" {
            out.push('/');
            after
        } else {
            let end = after.match_indices(sign).find(|(end, _)| !after[..*end].ends_with('\\'));
            let (text, later) = after.split_at(end.map_or(after.len(), |it| it.0));
            out.push_str(if text.contains(char::is_whitespace) { BLANK } else { text });
            later.get(1..).unwrap_or_default()
        };
    }
    out + rest
}

impl Carrier {
    /// None if this entry is not for that command.
    fn carried_by<'a>(&self, name: &str, arguments: &'a [String]) -> Option<Vec<&'a str>> {
        if !listed(self.programs, name) {
            return None;
        }
        let mut own = arguments;
        if !self.subcommands.is_empty() {
            own = Args::leading(arguments, "-C -c -R --repo --git-dir --work-tree").rest;
            own.first().filter(|it| listed(self.subcommands, it))?;
        }
        let args = Args::parse(own, &[self.carried, self.valued].join(" "));
        let mut carried = args.values(self.carried);
        if carried.is_empty() {
            carried.extend(self.operand.and_then(|at| args.operands.get(at)));
        }
        carried.retain(|it| !it.is_empty());
        Some(carried)
    }
}
