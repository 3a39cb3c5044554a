//! The hosts' own command lines that leave hooks out or change settings.

use crate::settings::switches_guard_off;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostCommand {
    /// Starts an agent that our hooks would not see.
    WithoutHooks,
    EditsSettings,
}

struct Program {
    /// The program's names, and those of its packages, which `npx` takes.
    names: &'static [&'static str],
    /// Whether an option, given the word that may be its value, leaves hooks out.
    drops_hooks: fn(option: &str, value: &str) -> bool,
    /// Subcommands that change settings; `|` separates the choices for a word.
    edits: &'static [&'static str],
}

const PROGRAMS: &[Program] = &[
    Program {
        names: &["claude", "claude-code"],
        drops_hooks: |option, value| match option {
            "--bare" | "--safe-mode" => true,
            "--settings" => switches_guard_off(None, Some(value)),
            // We cannot tell which scope holds the hook, so each one has to stay.
            "--setting-sources" => !["user", "project", "local"].iter().all(|s| value.contains(s)),
            _ => false,
        },
        edits: &[
            "mcp add|add-json|add-from-claude-desktop|remove|reset-project-choices",
            "config set|add|remove|rm",
            "plugin|plugins install|i|uninstall|remove|enable|disable|update",
            "plugin|plugins marketplace add|remove|rm|update",
        ],
    },
    Program {
        names: &["codex"],
        drops_hooks: |option, value| match option {
            "--disable" => matches!(value, "hooks" | "codex_hooks"),
            "-c" | "--config" => switches_guard_off(None, Some(value)),
            "--ignore-user-config" => true,
            "disable" => matches!(value, "hooks" | "codex_hooks"),
            _ => false,
        },
        edits: &[
            "mcp add|remove",
            "features enable|disable",
            "plugin add|install|remove|uninstall",
            "plugin marketplace add|remove|upgrade",
        ],
    },
    Program {
        names: &["gemini", "gemini-cli"],
        drops_hooks: |_, _| false,
        edits: &[
            "mcp add|remove|enable|disable",
            "extensions|extension install|uninstall|enable|disable|link|update|config",
            "hooks migrate",
        ],
    },
    Program {
        names: &["copilot"],
        drops_hooks: |_, _| false,
        edits: &[
            "mcp add|remove",
            "plugin install|uninstall|update|enable|disable",
            "plugin marketplace add|remove",
        ],
    },
    Program {
        names: &["pi", "pi-coding-agent"],
        drops_hooks: |option, _| matches!(option, "--no-extensions" | "-ne"),
        edits: &["install|remove|uninstall", "mcp add|remove"],
    },
    Program {
        names: &["opencode", "opencode-ai"],
        drops_hooks: |option, _| option == "--pure",
        edits: &["mcp add", "plugin|plug"],
    },
    Program {
        names: &["cursor-agent", "devin"],
        drops_hooks: |_, _| false,
        edits: &["mcp add|remove|enable|disable"],
    },
    Program {
        names: &["cursor", "windsurf"],
        drops_hooks: |_, _| false,
        edits: &["--add-mcp|--install-extension|--uninstall-extension"],
    },
];

/// What a command line does to a host, if anything. `argv[0]` is a bare name.
pub fn host_command(argv: &[String]) -> Option<HostCommand> {
    let (name, arguments) = argv.split_first()?;
    let program = PROGRAMS
        .iter()
        .find(|program| program.names.iter().any(|known| known.eq_ignore_ascii_case(name)))?;
    let words: Vec<&str> =
        arguments.iter().map(String::as_str).take_while(|word| *word != "--").collect();
    if matches!(words.last(), Some(&("--help" | "-h"))) && !follows_option(&words) {
        return None;
    }

    let drops_hooks = words.iter().enumerate().any(|(at, word)| {
        let joined = word.split_once('=').filter(|_| word.starts_with("--"));
        let (option, value) = joined.unwrap_or((word, words.get(at + 1).unwrap_or(&"")));
        (program.drops_hooks)(option, value)
    });
    if drops_hooks {
        return Some(HostCommand::WithoutHooks);
    }
    // Options with values may come first, so a subcommand can start at any word.
    let edits = (0..words.len())
        .any(|at| program.edits.iter().any(|pattern| starts_with(&words[at..], pattern)));
    edits.then_some(HostCommand::EditsSettings)
}

/// Whether the last word may be the value of the option before it.
fn follows_option(words: &[&str]) -> bool {
    words.iter().rev().nth(1).is_some_and(|word| word.starts_with('-'))
}

fn starts_with(words: &[&str], pattern: &str) -> bool {
    pattern.split(' ').enumerate().all(|(at, choices)| {
        words.get(at).is_some_and(|word| choices.split('|').any(|choice| choice == *word))
    })
}
