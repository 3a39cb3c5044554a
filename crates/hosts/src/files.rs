//! Which files belong to a host, and what they hold.

use std::path::Path;

use HostFile::{Login, Notes, Settings, SettingsFolder};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostFile {
    /// A file, or anything in a folder, that configures hooks, permissions, MCP servers, plugins
    /// or extensions.
    Settings,
    /// A folder such as `.claude` that holds settings, so deleting or moving it removes them.
    SettingsFolder,
    /// The host's own plans, memory, todos and scratch files, which are free to write.
    Notes,
    /// The host's stored credentials.
    Login,
}

/// Where one host keeps its files. Each list is separated by `|` and in lower case.
struct Layout {
    /// The folder's name in a project.
    project: &'static str,
    /// The user's folders: below `~`, below a `$VARIABLE`, or the whole machine's.
    user: &'static str,
    /// Entries of those folders; `*` is any one name. An entry covers all that is below it.
    settings: &'static str,
    logins: &'static str,
    /// These count in the user's folders alone: in a project they are ordinary content.
    notes: &'static str,
}

const LAYOUTS: &[Layout] = &[
    Layout {
        project: ".claude",
        user: "~/.claude|$CLAUDE_CONFIG_DIR",
        settings: "settings.json|settings.local.json|remote-settings.json|.claude.json|\
                   .config.json|hooks|plugins",
        logins: ".credentials.json",
        notes: "plans|todos|tasks|memory|agent-memory|projects/*/memory|scratch|scratchpad",
    },
    Layout {
        project: ".codex",
        user: "~/.codex|$CODEX_HOME",
        settings: "config.toml|managed_config.toml|requirements.toml|hooks.json|hooks|rules|plugins",
        logins: "auth.json|.credentials.json",
        notes: "memories|plans|tmp",
    },
    Layout {
        project: ".gemini",
        user: "~/.gemini|$GEMINI_CLI_HOME/.gemini",
        settings: "settings.json|trustedfolders.json|trusted_hooks.json|hooks|policies|extensions",
        logins: "oauth_creds.json|mcp-oauth-tokens.json|gemini-credentials.json",
        notes: "gemini.md|tmp/*/plans|tmp/*/memory",
    },
    Layout {
        project: ".copilot",
        user: "~/.copilot|$COPILOT_HOME",
        settings: "config.json|settings.json|mcp-config.json|permissions-config.json|hooks|\
                   extensions|installed-plugins",
        logins: "mcp-oauth-config",
        notes: "session-state/*/plan.md|session-state/*/files",
    },
    Layout {
        project: "",
        user: "~/.config/github-copilot|$XDG_CONFIG_HOME/github-copilot",
        settings: "",
        logins: "apps.json|hosts.json",
        notes: "",
    },
    Layout {
        project: ".opencode",
        user: "~/.config/opencode|$XDG_CONFIG_HOME/opencode|$OPENCODE_CONFIG_DIR",
        settings: "config.json|package.json|plugin|plugins|tool|tools",
        logins: "",
        notes: "",
    },
    Layout {
        project: "",
        user: "~/.local/share/opencode|$XDG_DATA_HOME/opencode",
        settings: "",
        logins: "auth.json|mcp-auth.json|opencode.db",
        notes: "plans",
    },
    Layout {
        project: ".pi",
        user: "~/.pi/agent|$PI_CODING_AGENT_DIR",
        settings: "settings.json|mcp.json|models.json|trust.json|extensions|\
                   npm/node_modules/jackstay",
        logins: "auth.json",
        notes: "",
    },
    Layout {
        project: ".cursor",
        user: "~/.cursor|$CURSOR_CONFIG_DIR",
        settings: "hooks.json|hooks|mcp.json|cli.json|cli-config.json|permissions.json|\
                   sandbox.json|plugins|extensions",
        logins: "auth.json",
        notes: "plans",
    },
    Layout {
        project: ".windsurf",
        user: "~/.codeium/windsurf",
        settings: "hooks.json|hooks|mcp_config.json",
        logins: "",
        notes: "memories",
    },
    Layout {
        project: ".devin",
        user: "~/.config/devin|$XDG_CONFIG_HOME/devin",
        settings: "hooks.v1.json|hooks.json|hooks|config.json|config.local.json|mcp_config.json|\
                   mcp_config.local.json",
        logins: "credentials.toml",
        notes: "",
    },
];

/// Names that mean the same in any folder.
const ANYWHERE: &[(&str, HostFile)] = &[
    (
        ".claude.json|.mcp.json|opencode.json|opencode.jsonc|.github/hooks|.github/mcp.json|\
         .github/extensions|.github/copilot/settings.json|.github/copilot/settings.local.json",
        Settings,
    ),
    (".github/copilot", SettingsFolder),
];

/// Managed settings, files that a variable names, and the link by which hooks find our binary.
const SETTINGS_PLACES: &str = "/etc/claude-code|/etc/codex|/etc/gemini-cli|/etc/github-copilot|\
    /etc/opencode|/etc/cursor|/etc/windsurf|/etc/devin|\
    /library/application support/claudecode|/library/application support/geminicli|\
    /library/application support/opencode|/library/application support/cursor|\
    /library/application support/windsurf|~/.codeium/hooks.json|\
    $GEMINI_CLI_SYSTEM_SETTINGS_PATH|$GEMINI_CLI_SYSTEM_DEFAULTS_PATH|\
    $GEMINI_CLI_TRUSTED_FOLDERS_PATH|$OPENCODE_CONFIG|~/.local/state/jackstay/bin";

/// What the absolute `path` is to any host. Ordinary project content, such as instructions,
/// commands, skills and the worktrees that a host makes, is `None`.
pub fn host_file(
    path: &Path,
    home: &Path,
    env: &dyn Fn(&str) -> Option<String>,
) -> Option<HostFile> {
    let path = path.to_string_lossy().to_lowercase();
    let home = home.to_string_lossy().to_lowercase();
    let inside = |place: &str| inside_place(&path, place, &home, env);

    if list(SETTINGS_PLACES).any(|place| inside(place).is_some()) {
        return Some(Settings);
    }
    if inside("~/.codeium") == Some("") {
        return Some(SettingsFolder);
    }
    let of_user = LAYOUTS.iter().find_map(|layout| {
        list(layout.user).filter_map(inside).find_map(|rest| {
            layout.classify(rest).or_else(|| covers(layout.notes, rest).then_some(Notes))
        })
    });
    of_user.or_else(|| path.match_indices('/').find_map(|(at, _)| of_project(&path[at + 1..])))
}

/// Classifies `tail`, a path from some folder downwards.
fn of_project(tail: &str) -> Option<HostFile> {
    let by_name = ANYWHERE.iter().find(|(entries, kind)| match kind {
        SettingsFolder => tail == *entries,
        _ => covers(entries, tail),
    });
    by_name.map(|(_, kind)| *kind).or_else(|| {
        let mut layouts = LAYOUTS.iter().filter(|layout| !layout.project.is_empty());
        layouts.find_map(|layout| layout.classify(below(tail, layout.project)?))
    })
}

impl Layout {
    fn classify(&self, rest: &str) -> Option<HostFile> {
        if rest.is_empty() {
            (!self.settings.is_empty()).then_some(SettingsFolder)
        } else if covers(self.logins, rest) {
            Some(Login)
        } else {
            covers(self.settings, rest).then_some(Settings)
        }
    }
}

fn list(entries: &str) -> impl Iterator<Item = &str> {
    entries.split('|').filter(|entry| !entry.is_empty())
}

fn covers(entries: &str, path: &str) -> bool {
    list(entries).any(|entry| {
        let mut names = path.split('/');
        entry.split('/').all(|part| names.next().is_some_and(|name| part == "*" || part == name))
    })
}

/// The rest of `path` below `folder`; empty for the folder itself.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn inside_place<'a>(
    path: &'a str,
    place: &str,
    home: &str,
    env: &dyn Fn(&str) -> Option<String>,
) -> Option<&'a str> {
    if let Some(folder) = place.strip_prefix("~/") {
        return below(below(path, home)?, folder);
    }
    let Some(place) = place.strip_prefix('$') else {
        // On macOS `/etc` is a link into `/private`.
        return below(path.strip_prefix("/private").unwrap_or(path), place);
    };
    let (variable, folder) = place.split_once('/').unwrap_or((place, ""));
    let value = env(variable)?.to_lowercase();
    let rest = match value.strip_prefix("~/") {
        Some(relative) => below(below(path, home)?, relative)?,
        None if value.starts_with('/') => below(path, &value)?,
        None => return None,
    };
    if folder.is_empty() { Some(rest) } else { below(rest, folder) }
}
