//! Says where a command is, when its word is typed in another place or is another tool's.

use clap::error::{ContextKind, ErrorKind};

use crate::error::Error;

/// These are only hints. As aliases they would be ways around the person-only commands.
const OTHER_WORDS: [(&str, &str); 8] = [
    ("checkpoints", "checkpoint list"),
    ("decide", "decision record"),
    ("decisions", "decision list"),
    ("init", "setup"),
    ("rewinds", "rewind --list"),
    ("scars", "scar list"),
    ("stats", "status"),
    ("viewer", "ui"),
];

/// None where the parser's own message is the better one, as for a slip of the finger.
pub fn explain(error: &clap::Error, top: &clap::Command) -> Option<Error> {
    let read_so_far = top.clone().ignore_errors(true).try_get_matches();
    let is_try = read_so_far.is_ok_and(|it| it.subcommand_name() == Some("try"));
    if error.kind() == ErrorKind::UnknownArgument && is_try {
        let word = error.get(ContextKind::InvalidArg)?.to_string();
        let hint = "quote the whole command, as in `jackstay try 'git reset --hard'`";
        let is_a_slip = error.get(ContextKind::SuggestedArg).is_some();
        return (!is_a_slip)
            .then(|| Error::bad_input(format!("`try` does not take `{word}`"), hint));
    }
    let is_unknown = error.kind() == ErrorKind::InvalidSubcommand;
    let typed = error.get(ContextKind::InvalidSubcommand).filter(|_| is_unknown)?.to_string();
    let other = OTHER_WORDS.iter().filter(|(word, _)| *word == typed);
    let at_top = top.find_subcommand(&typed).map(|_| typed.clone());
    let groups = top.get_subcommands().filter(|it| it.find_subcommand(&typed).is_some());
    let meant = other
        .map(|(_, ours)| (*ours).to_owned())
        .chain(at_top)
        .chain(groups.map(|group| format!("{} {typed}", group.get_name())));
    let meant = Vec::from_iter(meant.map(|words| format!("`jackstay {words}`")));
    let hint = format!("did you mean {}?", meant.join(" or "));
    (!meant.is_empty()).then(|| Error::bad_input(format!("`{typed}` is no command here"), hint))
}
