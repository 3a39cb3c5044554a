//! Puts our hook into Claude Code's settings.

use std::path::{Path, PathBuf};

use jackstay_model::limits::WATCHDOG;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::json;

use crate::claude_code::{BEFORE_TOOL, NAME};
use crate::settings::{
    JSON_WITH_COMMENTS, is_our_handler, is_plain_json, matches_all, off_switches,
};
use crate::{BINARY_LINK, Installed, Installer, Places, Scope, SettingsError, SettingsFile};

/// The host gives up well after our watchdog has answered.
const TIMEOUT_SECONDS: u64 = WATCHDOG.as_secs() + 22;

pub(super) struct ClaudeCode;

impl Installer for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn settings_files(&self, scope: Scope, places: &Places) -> Vec<SettingsFile> {
        files(scope, places)
    }

    fn install(&self, settings: &str) -> Result<Installed, SettingsError> {
        add_hook(settings)
    }
}

fn files(scope: Scope, places: &Places) -> Vec<SettingsFile> {
    let file = |path, is_personal| SettingsFile { path, is_personal };
    let shared = file(places.project.join(".claude/settings.json"), false);
    // Started in a sub-folder or a linked worktree, the host reads this file but not the shared one.
    let local = file(places.main_checkout.join(".claude/settings.local.json"), true);
    let chosen =
        (places.env)("CLAUDE_CONFIG_DIR").map(PathBuf::from).filter(|dir| dir.is_absolute());
    let user =
        file(chosen.unwrap_or_else(|| places.home.join(".claude")).join("settings.json"), false);
    match scope {
        Scope::Repo => vec![shared, local],
        Scope::Local => vec![local],
        Scope::Global => vec![user],
        Scope::All => vec![shared, local, user],
    }
}

/// The same in every file, because the host runs identical commands only once. It names no path of
/// this machine, forks nothing, and is silent for a teammate who lacks the binary.
fn command() -> String {
    let folder = Path::new(BINARY_LINK).parent().unwrap_or(Path::new("")).display();
    format!(
        "PATH=\"$HOME/{folder}:$PATH\"; command -v jackstay >/dev/null || exit 0; \
         exec jackstay hook {NAME}"
    )
}

/// `onFailure` stops the call if we are killed, where the host would otherwise let it run.
fn handler() -> CstInputValue {
    json!({
        "type": "command",
        "command": (command()),
        "timeout": (TIMEOUT_SECONDS),
        "onFailure": "block"
    })
}

fn add_hook(settings: &str) -> Result<Installed, SettingsError> {
    let json = settings.trim_start_matches('\u{feff}');
    let byte_order_mark = &settings[..settings.len() - json.len()];
    let json = if json.trim().is_empty() { "{}\n" } else { json };
    let root = CstRootNode::parse(json, &JSON_WITH_COMMENTS).map_err(|error| SettingsError {
        line: error.line_display(),
        cause: error.kind().to_string(),
    })?;

    let top = root.object_value_or_create();
    let top = top.ok_or_else(|| misshapen(root.value(), "the file is not a JSON object"))?;
    let hooks = child(&top, "hooks", "an object", CstObject::object_value_or_create)?;
    let groups = child(&hooks, BEFORE_TOOL, "a list", CstObject::array_value_or_create)?;
    if !keep_one_current_handler(&groups) {
        groups.append(json!({ "hooks": [(handler())] }));
    }

    let text = format!("{byte_order_mark}{root}");
    let switches = off_switches(&text)
        .iter()
        .filter(|switch| !switch.contains("JACKSTAY_STATE_DIR"))
        .map(|switch| format!("sets `{switch}`, so the hook will not guard until you remove that"))
        .collect();
    let flaw = "has a comment or a trailing comma, and Claude Code ignores such a file, hook \
                included, until you remove that";
    let flaw = (!is_plain_json(&text)).then(|| flaw.to_owned());
    Ok(Installed { text, switches, flaw })
}

/// The value of `key`, made if it is missing.
fn child<T>(
    parent: &CstObject,
    key: &str,
    shape: &str,
    get: fn(&CstObject, &str) -> Option<T>,
) -> Result<T, SettingsError> {
    let named = |property: &CstObjectProp| property.decoded_name().as_deref() == Some(key);
    // The host reads the last of two equal keys, and we would edit the first.
    if let Some(second) = parent.properties().into_iter().filter(named).nth(1) {
        return Err(misshapen(second.value(), &format!("`{key}` appears twice")));
    }
    get(parent, key).ok_or_else(|| {
        let value = parent.get(key).and_then(|property| property.value());
        misshapen(value, &format!("`{key}` is not {shape}"))
    })
}

/// Removes our handlers that are outdated, narrowed or repeated. True if one is left.
fn keep_one_current_handler(groups: &CstArray) -> bool {
    let current = CstRootNode::parse("{}", &JSON_WITH_COMMENTS).ok().and_then(|root| {
        root.set_value(handler());
        root.to_serde_value()
    });
    let mut is_kept = false;
    for group in groups.elements().iter().filter_map(CstNode::as_object) {
        let Some(handlers) = group.array_value("hooks") else { continue };
        let matcher = group.get("matcher").and_then(|matcher| matcher.to_serde_value());
        let is_wide = matcher.is_none_or(|matcher| matches_all(&matcher));
        for handler in handlers.elements() {
            let value = handler.to_serde_value();
            if !value.as_ref().and_then(|value| value.as_object()).is_some_and(is_our_handler) {
                continue;
            }
            if is_wide && !is_kept && value == current {
                is_kept = true;
            } else if handlers.elements().len() == 1 {
                group.clone().remove();
            } else {
                handler.remove();
            }
        }
    }
    is_kept
}

fn misshapen(node: Option<CstNode>, cause: &str) -> SettingsError {
    let upwards = std::iter::successors(node, |node| node.parent().map(CstNode::from));
    let before = upwards.flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
    let line_breaks: usize = before.map(|node| node.to_string().matches('\n').count()).sum();
    SettingsError { line: line_breaks + 1, cause: cause.to_owned() }
}
