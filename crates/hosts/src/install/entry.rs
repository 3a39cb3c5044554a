//! Our entries under `hooks` in a host's JSON settings.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

use super::document::{Document, SettingsError, child, remove_if_empty};
use crate::moment::{Events, Moment};
use crate::settings::{BYTE_ORDER_MARK, JSON_WITH_COMMENTS, is_our_handler, matches_all};

pub(super) struct Entry {
    pub events: &'static Events,
    /// The handler of a call.
    pub guard: CstInputValue,
    /// The handler of each other moment.
    pub witness: fn(Moment) -> CstInputValue,
    pub layout: Layout,
    pub dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// An event lists groups, and a group has a matcher and handlers.
    Groups,
    /// The same, with the events at the top of the file and not under `hooks`.
    BareGroups,
    /// An event lists handlers.
    Flat,
    /// The same, in a file that says `"version": 1`.
    FlatVersioned,
}

/// What a host reads beyond plain JSON. No host takes a trailing comma.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Plain,
    WithByteOrderMark,
    WithComments,
}

impl Entry {
    pub fn add(&self, settings: &str) -> Result<String, SettingsError> {
        let document = Document::parse(settings)?;
        if self.layout == Layout::FlatVersioned && document.top.get("version").is_none() {
            document.top.insert(0, "version", json!(1));
        }
        let hooks = match self.layout {
            Layout::BareGroups => document.top.clone(),
            _ => child(&document.top, "hooks", "an object", CstObject::object_value_or_create)?,
        };
        for moment in Moment::ALL {
            let handler = match moment {
                Moment::Call => self.guard.clone(),
                _ => (self.witness)(moment),
            };
            for event in self.events.at(moment) {
                self.put(
                    &handler,
                    &child(&hooks, event, "a list", CstObject::array_value_or_create)?,
                );
            }
        }
        Ok(document.to_string())
    }

    /// Leaves `handler` as the only one of ours in an event's list.
    fn put(&self, handler: &CstInputValue, list: &CstArray) {
        let mut ours = our_handlers(list);
        // Staying in place keeps Codex's trust in the hooks that follow ours.
        match ours.iter().position(|found| found.is_wide).map(|at| ours.remove(at)) {
            Some(kept) if kept.handler.to_serde_value() == value_of(handler) => {}
            Some(outdated) => drop(outdated.handler.replace_with(handler.clone())),
            None if matches!(self.layout, Layout::Groups | Layout::BareGroups) => {
                list.append(json!({ "hooks": [(handler.clone())] }));
            }
            None => drop(list.append(handler.clone())),
        }
        ours.into_iter().for_each(Found::remove);
    }

    /// What the host cannot read in settings that we can.
    pub fn flaw(&self, settings: &str) -> Option<&'static str> {
        let json = settings.trim_start_matches(BYTE_ORDER_MARK);
        let needs = |options| {
            CstRootNode::parse(json, &options).is_err()
                && CstRootNode::parse(json, &JSON_WITH_COMMENTS).is_ok()
        };
        if json != settings && self.dialect != Dialect::WithByteOrderMark {
            Some("a byte-order mark")
        } else if self.dialect != Dialect::WithComments
            && needs(ParseOptions { allow_comments: false, ..JSON_WITH_COMMENTS })
        {
            Some("a comment")
        } else {
            needs(ParseOptions { allow_trailing_commas: false, ..JSON_WITH_COMMENTS })
                .then_some("a trailing comma")
        }
    }
}

fn value_of(handler: &CstInputValue) -> Option<Value> {
    let root = CstRootNode::parse("{}", &JSON_WITH_COMMENTS).ok()?;
    root.set_value(handler.clone());
    root.to_serde_value()
}

/// Takes our handlers out of every event, with the lists and objects that held nothing else.
pub(super) fn remove(settings: &str) -> Result<String, SettingsError> {
    let document = Document::parse(settings)?;
    let mut is_changed = false;
    let events = document.top.object_value("hooks").unwrap_or_else(|| document.top.clone());
    for event in events.properties() {
        let ours = event.array_value().map(|list| our_handlers(&list)).unwrap_or_default();
        if !ours.is_empty() {
            is_changed = true;
            ours.into_iter().for_each(Found::remove);
            remove_if_empty(event);
        }
    }
    if !is_changed {
        return Ok(settings.to_owned());
    }
    document.top.get("hooks").into_iter().for_each(remove_if_empty);
    Ok(document.remains())
}

struct Found {
    handler: CstObject,
    group: Option<CstObject>,
    /// Whether it fires for every tool.
    is_wide: bool,
}

impl Found {
    fn remove(self) {
        self.handler.remove();
        let is_empty = |group: &CstObject| {
            group.array_value("hooks").is_some_and(|handlers| handlers.elements().is_empty())
        };
        self.group.filter(is_empty).into_iter().for_each(CstObject::remove);
    }
}

fn our_handlers(list: &CstArray) -> Vec<Found> {
    let objects = |list: &CstArray| -> Vec<CstObject> {
        list.elements().iter().filter_map(CstNode::as_object).collect()
    };
    let is_ours = |handler: &CstObject| {
        handler.to_serde_value().as_ref().and_then(Value::as_object).is_some_and(is_our_handler)
    };
    let mut found = Vec::new();
    for item in objects(list) {
        let matcher = item.get("matcher").and_then(|matcher| matcher.to_serde_value());
        let is_wide = matcher.is_none_or(|matcher| matches_all(&matcher));
        let (handlers, group) = match item.array_value("hooks") {
            Some(handlers) => (objects(&handlers), Some(item)),
            None => (vec![item], None),
        };
        let ours = handlers.into_iter().filter(is_ours);
        found.extend(ours.map(|handler| Found { handler, group: group.clone(), is_wide }));
    }
    found
}
