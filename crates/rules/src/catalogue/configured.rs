//! The rules that only come into play through a policy, a person's decision or a kind of host.

use jackstay_model::Level;

use super::Rule;

pub static POLICY_PATH: Rule = Rule {
    id: "policy-path",
    level: Level::Deny,
    summary: "A path that a policy file protects",
    explanation: "This enforces `zeroAccessPaths`, `protectedCredentialPaths`, `readOnlyPaths`, \
        `noDeletePaths` and `denyPaths`, for every tool, and also when a folder above the path is \
        deleted, moved or packed. The refusal names the file and line of the rule.",
    instead: "Leave that path alone, or ask the user to change the policy.",
    policy: "readOnlyPaths: [\"tests/**\"]",
    stops: &["sed -i s/a/b/ tests/app.test.js", "mv tests spec"],
    passes: &["cat tests/app.test.js"],
};

pub static POLICY_COMMAND: Rule = Rule {
    id: "policy-command",
    level: Level::Deny,
    summary: "A command that a policy file denies",
    explanation: "This enforces `denyCommands` on each command that would really run, through \
        wrappers, nested shells, scripts and inline code.",
    instead: "Do without that command, or ask the user to change the policy.",
    policy: "denyCommands: [\"sudo *\"]",
    stops: &["sudo ls", "sh -c 'env /usr/bin/sudo ls'"],
    passes: &["echo sudo ls"],
};

pub static POLICY_DANGEROUS: Rule = Rule {
    id: "policy-dangerous",
    level: Level::Ask,
    summary: "A command that a policy file marks as dangerous",
    explanation: "This enforces `dangerousCommands`. An entry of `allowCommands` with no wildcard \
        excuses that one command.",
    instead: "Use a narrower command if one will do.",
    policy: "{dangerousCommands: [\"make deploy *\"], allowCommands: [\"make deploy ENV=dev\"]}",
    stops: &["make deploy", "timeout 60 make deploy ENV=prod"],
    passes: &["make deploy ENV=dev"],
};

pub static UNLISTED: Rule = Rule {
    id: "unlisted",
    level: Level::Ask,
    summary: "In the strict profile, a command that `allowCommands` does not list",
    explanation: "Every program of a call must be listed, wrappers included. The commands inside a \
        listed script or task need not be, though every other rule still holds for them. Those that \
        an agent writes into a script, a Makefile, a justfile or package.json must be.",
    instead: "Use a listed command or the host's own file tools; `jackstay policy show` has the list.",
    policy: "{profile: strict, allowCommands: [\"ls *\", \"npm test\"]}",
    stops: &["cargo build", "ls && whoami"],
    passes: &["ls -l src", "npm test"],
};

pub static STRICT_OUTSIDE: Rule = Rule {
    id: "strict-outside",
    level: Level::Deny,
    summary: "In the strict profile, any path outside the project",
    explanation: "Reading counts too, and so do temp folders. `allowPaths` and `readOnlyPaths` open \
        the paths that they list.",
    instead: "Work inside the project, or ask the user to add the path to `allowPaths`.",
    policy: "{profile: strict, allowCommands: [\"cat *\"], readOnlyPaths: [\"/usr/share/**\"]}",
    stops: &["cat /etc/hosts", "cat README.md > /tmp/copy"],
    passes: &["cat /usr/share/dict/words", "cat README.md > /dev/null"],
};

pub static INTERACTIVE_SHELL: Rule = Rule {
    id: "interactive-shell",
    level: Level::Ask,
    summary: "On Codex, opening a shell or an interpreter with no command",
    explanation: "Codex lets its agent type into a running program and fires no hook for that, so a \
        bare `bash`, `python`, `ssh HOST` or `psql` would run commands that nothing judges.",
    instead: "Pass each command with the call itself, as an argument or a here-document.",
    policy: "",
    stops: &[],
    passes: &[],
};

pub static DENIED_BY_USER: Rule = Rule {
    id: "denied-by-user",
    level: Level::Deny,
    summary: "An effect that you have denied with `jackstay approve`",
    explanation: "`jackstay policy show` lists the saved decisions, and `jackstay approve --remove ID` \
        takes one back.",
    instead: "Reach the goal another way, or tell the user that you cannot.",
    policy: "",
    stops: &[],
    passes: &[],
};

pub static AGAINST_DECISION: Rule = Rule {
    id: "against-decision",
    level: Level::Coach,
    summary: "Installing what a held or rejected decision chose, or an active one rules out",
    explanation: "A hold means nothing if the library goes in anyway. This covers the usual package \
        managers, and the packages by which a choice is known, such as `mongoose` for MongoDB. Of a \
        held or rejected choice, only what conflicted is stopped. An active decision rules out what its \
        choice denies, as \"no moment.js\" and \"Vitest instead of Jest\" do. What an active decision takes \
        is never stopped.",
    instead: "Follow the decision that stands, or ask the user to settle it with `jackstay decision resolve`.",
    policy: "",
    stops: &[],
    passes: &[],
};

pub static NO_CHECKPOINT: Rule = Rule {
    id: "no-checkpoint",
    level: Level::Ask,
    summary: "Destroying unsaved work while no checkpoint can be taken",
    explanation: "Overwriting a file, or deleting one that the agent made, passes because `undo` can \
        bring it back. When neither the state folder nor a temp folder can be written, it cannot.",
    instead: "Tell the user that Jackstay's state folder is full, locked or read-only.",
    policy: "",
    stops: &[],
    passes: &[],
};
