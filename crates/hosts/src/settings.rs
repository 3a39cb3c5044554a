//! Reads any host's settings for the two things that matter to us: our hook, and the switches
//! that would silence it.

use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

use crate::{INSTALLERS, OPENCODE_PLUGIN, PI_EXTENSION, Variables};

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// JSON with comments and trailing commas, as people save it, and nothing looser.
pub(crate) const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// JSON settings, by pointer, and the value with which each one silences hooks.
const SWITCHES: &[(&str, bool)] = &[
    ("/disableAllHooks", true),
    ("/allowManagedHooksOnly", true),
    ("/hooksConfig/enabled", false),
    ("/hooks/enabled", false),
    ("/tools/enableHooks", false),
];

/// Variables that silence hooks, or hide our state from them, whatever their value.
const VARIABLES: &[&str] = &[
    "JACKSTAY_DISABLE",
    jackstay_model::REPLAY_VARIABLE,
    "JACKSTAY_STATE_DIR",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SAFE_MODE",
];

/// Whether the text of a settings file, in any format, runs our hook.
pub fn holds_our_hook(settings: &str) -> bool {
    match parse(settings) {
        Some(json) => !our_hooks(&json).is_empty(),
        None => is_our_plugin(settings) || our_lines(settings).next().is_some(),
    }
}

/// Whether changing a settings file from `before` to `after` would keep a call from reaching us.
/// `None` stands for no file.
pub fn switches_guard_off(before: Option<&str>, after: Option<&str>) -> bool {
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let already_off = off_switches(before);
    off_switches(after).iter().any(|switch| !already_off.contains(switch))
        || loses_our_hook(before, after)
}

pub(crate) fn parse(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &JSON_WITH_COMMENTS).ok().filter(Value::is_object)
}

/// Whether this is a file that we wrote whole, in this release or another.
pub fn is_our_plugin(text: &str) -> bool {
    let first_line = text.trim_start_matches(BYTE_ORDER_MARK).lines().next();
    [PI_EXTENSION, OPENCODE_PLUGIN].iter().any(|source| source.lines().next() == first_line)
}

/// Whether a shell command, or a line of a script, starts `jackstay` with this subcommand.
pub(crate) fn runs_jackstay(command: &str, subcommand: &str) -> bool {
    let is_separator = |c: char| c.is_whitespace() || "\"'`[](),;\\".contains(c);
    let words: Vec<_> = command.split(is_separator).filter(|word| !word.is_empty()).collect();
    words
        .windows(2)
        .any(|pair| pair[0].rsplit('/').next() == Some("jackstay") && pair[1] == subcommand)
}

fn loses_our_hook(before: &str, after: &str) -> bool {
    // Any line of a program can disarm the rest.
    if is_our_plugin(before) {
        return !before.lines().eq(after.lines());
    }
    let Some(old) = parse(before) else {
        return our_lines(before).any(|line| !our_lines(after).any(|kept| kept == line));
    };
    let new = parse(after).unwrap_or_default();
    let kept = our_hooks(&new);
    let is_lost = |hook: &Hook| {
        !kept.iter().any(|other| other.covers(hook))
            || old.get("version") != new.get("version")
            || hook.is_unreadable_in(after) && !hook.is_unreadable_in(before)
    };
    our_hooks(&old).iter().any(is_lost)
}

/// One of our handlers, with all that decides when it fires.
struct Hook<'a> {
    /// The keys that lead to it, the event among them.
    keys: Vec<&'a str>,
    /// Its position in each list on the way.
    positions: Vec<usize>,
    /// The narrowest matcher above it; `None` is every tool.
    matcher: Option<&'a Value>,
    handler: &'a Map<String, Value>,
}

impl Hook<'_> {
    fn covers(&self, other: &Self) -> bool {
        // Codex's trust is tied to the handler's position and matcher, and it skips one without.
        let keeps_trust = !self.serves("codex")
            || self.positions == other.positions && self.matcher == other.matcher;
        self.keys == other.keys
            && self.handler == other.handler
            && (self.matcher.is_none_or(matches_all) || self.matcher == other.matcher)
            && keeps_trust
    }

    fn serves(&self, host: &str) -> bool {
        commands(self.handler).any(|command| command.contains(&format!("hook {host}")))
    }

    /// Hosts skip a whole file for one comment or trailing comma, and say nothing.
    fn is_unreadable_in(&self, text: &str) -> bool {
        INSTALLERS.iter().any(|host| self.serves(host.name()) && host.hook().flaw(text).is_some())
    }
}

fn our_hooks(settings: &Value) -> Vec<Hook<'_>> {
    let mut found = Vec::new();
    let mut pending = vec![(settings, Vec::new(), Vec::new(), None)];
    while let Some((value, keys, positions, matcher)) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items.iter().enumerate().map(|(at, item)| {
                (item, keys.clone(), [positions.as_slice(), &[at]].concat(), matcher)
            })),
            Value::Object(handler) if is_our_handler(handler) => {
                found.push(Hook { keys, positions, matcher, handler });
            }
            Value::Object(fields) => {
                let matcher = matcher.filter(|outer| !matches_all(outer)).or(fields.get("matcher"));
                pending.extend(fields.iter().map(|(key, value)| {
                    (value, [keys.as_slice(), &[key.as_str()]].concat(), positions.clone(), matcher)
                }));
            }
            _ => {}
        }
    }
    found
}

pub(crate) fn matches_all(matcher: &Value) -> bool {
    matches!(matcher.as_str(), Some("" | "*" | ".*"))
}

/// The shell commands of our handlers in JSON settings.
pub(crate) fn our_commands(settings: &str) -> Vec<String> {
    let json = parse(settings).unwrap_or_default();
    our_hooks(&json).iter().flat_map(|hook| commands(hook.handler)).map(str::to_owned).collect()
}

fn commands(handler: &Map<String, Value>) -> impl Iterator<Item = &str> {
    ["command", "bash", "powershell", "exec"].iter().filter_map(|key| handler.get(*key)?.as_str())
}

pub(crate) fn is_our_handler(handler: &Map<String, Value>) -> bool {
    let arguments = handler.get("args").map(Value::to_string).unwrap_or_default();
    commands(handler).any(|command| runs_jackstay(&format!("{command} {arguments}"), "hook"))
}

/// The lines of TOML or of a plugin that run our hook.
fn our_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
    text.lines().map(str::trim).filter(move |line| !is_comment(line) && runs_jackstay(line, "hook"))
}

/// The settings in `text` that are sure to silence our hook, by name. Moving our state does not,
/// and one of Codex's hooks that is switched off need not be ours.
pub fn silencing_switches(text: &str) -> Vec<String> {
    let is_idle = |switch: &str| {
        switch.contains("JACKSTAY_STATE_DIR")
            || switch.starts_with("hooks.state")
            || switch.starts_with("shell_environment_policy")
            || ["=0", "=\"0\"", "=\"\""].iter().any(|value| switch.ends_with(value))
    };
    off_switches(text).into_iter().filter(|switch| !is_idle(switch)).collect()
}

/// The variables that would silence the hook of a host started with them.
pub fn silencing_variables(env: Variables) -> Vec<&'static str> {
    let is_set = |name: &&str| env(name).is_some_and(|value| value == "1");
    VARIABLES.iter().copied().filter(is_set).collect()
}

/// The settings in `text` that may silence our hook, by name.
fn off_switches(text: &str) -> Vec<String> {
    let Some(json) = parse(text) else { return toml_off_switches(text) };
    let flags = SWITCHES
        .iter()
        .filter(|(pointer, off)| json.pointer(pointer) == Some(&Value::Bool(*off)))
        .map(|(pointer, _)| pointer[1..].replace('/', "."));
    let variables = VARIABLES
        .iter()
        .filter_map(|name| Some(format!("env.{name}={}", json.get("env")?.get(name)?)));
    let disabled_by_name = json
        .pointer("/hooksConfig/disabled")
        .filter(|names| names.to_string().contains("jackstay"))
        .map(|_| "hooksConfig.disabled".to_owned());
    flags.chain(variables).chain(disabled_by_name).collect()
}

/// Reads line by line, so that a fragment given on a command line is understood too.
fn toml_off_switches(text: &str) -> Vec<String> {
    let mut table = String::new();
    let mut found = Vec::new();
    for line in text.lines() {
        let code = line.split('#').next().unwrap_or_default();
        let code = code.replace(|c: char| c.is_whitespace() || c == '"' || c == '\'', "");
        if code.starts_with('[') {
            table = format!("{}.", code.trim_matches(['[', ']']));
            continue;
        }
        let setting = format!("{table}{code}");
        let is_off = (setting.contains("features") && setting.contains("hooks=false"))
            || (setting.starts_with("hooks.state") && setting.contains("enabled=false"))
            || setting == "allow_managed_hooks_only=true"
            || VARIABLES.iter().any(|name| setting.contains(&format!("{name}=")));
        if is_off {
            found.push(setting);
        }
    }
    found
}
