//! `jackstay completions` and `jackstay man`

use serde_json::Value;

use crate::user::{BINARY, User, shows};

#[test]
fn bash_completes_commands_options_and_values() {
    let user = User::new();
    for (typed, offered) in [
        ("unin", "uninstall"),
        ("scar prop", "propose"),
        ("setup --dry", "--dry-run"),
        ("setup --scope gl", "global"),
    ] {
        let script = format!(
            r#"eval "$("$0" completions bash)"; COMP_WORDS=(jackstay {typed})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _jackstay jackstay "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        let output = user.piped(&mut user.program("bash", &["-c", &script, BINARY]), "");
        assert_eq!(output, format!("{offered}\nexit 0"));
    }
}

#[test]
fn each_shell_has_a_script_and_an_unknown_one_is_told_which() {
    let user = User::new();
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let output = user.jackstay(&["completions", shell, "--json"]).output().unwrap();
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        shows(result["script"].as_str().unwrap(), &["jackstay", "print-instructions"]);
    }
    shows(&user.run(&["completions", "csh"]), &["bash, elvish, fish, powershell, zsh", "exit 2"]);
}

#[test]
fn the_man_page_has_each_command_with_its_options_and_examples() {
    let page = User::new().run(&["man"]);
    let headings = Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix(".SH ")));
    assert_eq!(headings, ["NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "OUTPUT", "COMMANDS"]);
    shows(&page, &[".TH jackstay 1", ".SS \"jackstay scar propose\"", r"\-\-print\-instructions"]);
    shows(&page, &["  jackstay pause 10m\n", "exit 0"]);
}
