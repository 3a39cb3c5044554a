//! Keeps `docs/reference.md` the same as the commands' own help.

use clap::CommandFactory;
use jackstay_model::is_person_only;

use crate::cli::{Cli, leaves};

const OPENING: &str = "\
<!-- Made from the commands' help; see contributing.md. -->

# Command reference

`jackstay COMMAND --help` prints the same. Every command also takes `--json`, `--ascii` and `--debug`; see
[Output](commands.md). The guard refuses an agent the commands that are for a person.

| Command | Does | For |
|---|---|---|
";

/// Fails unless the file at `path`, from the workspace's root, has this text.
pub fn keep_current(path: &str, text: &str) {
    let file = format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    let is_current = std::fs::read_to_string(file).is_ok_and(|it| it == text);
    assert!(is_current, "{path} is stale; run `UPDATE_DOCS=1 cargo xtask test`");
}

#[test]
fn the_reference_is_the_commands_help() {
    let (mut index, mut sections) = (OPENING.to_owned(), String::new());
    for (words, command) in leaves(&Cli::command(), "") {
        let is_closed = is_person_only(&Vec::from_iter(words.split(' ')));
        let who = if is_closed { "A person" } else { "Anyone" };
        let (anchor, about) = (words.replace(' ', "-"), command.get_about().unwrap());
        index += &format!("| [`{words}`](#{anchor}) | {about} | {who} |\n");
        let bare = command.bin_name(format!("jackstay {words}")).disable_help_flag(true);
        let help = bare.about(None).render_help().to_string();
        let lines = Vec::from_iter(help.trim().lines().map(str::trim_end));
        sections += &format!("\n## {words}\n\n```text\n{}\n```\n", lines.join("\n"));
    }
    keep_current("docs/reference.md", &(index + &sections));
}
