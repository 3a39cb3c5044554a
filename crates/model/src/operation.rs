//! Which of Jackstay's own commands an agent may not run.

/// Commands that loosen or bypass the guard, as the words that follow `jackstay`.
pub const PERSON_ONLY: &[&str] = &[
    "approve",
    "checkpoint prune",
    "decision import",
    "decision resolve",
    "decision supersede",
    "decision sync",
    "forget",
    "hook",
    "pause",
    "policy trust",
    "scar accept",
    "scar admit",
    "scar remove",
    "scar retire",
    "setup",
    "trace wrap",
    "ui",
    "uninstall",
];

/// Whether `words`, the arguments that are not options, start with a person-only command.
pub fn is_person_only(words: &[&str]) -> bool {
    PERSON_ONLY.iter().any(|command| {
        command.split(' ').enumerate().all(|(position, word)| words.get(position) == Some(&word))
    })
}

/// Set to 1 for the agent of a replay, whose hook then refuses every tool but the replay's own.
pub const REPLAY_VARIABLE: &str = "JACKSTAY_REPLAY";
