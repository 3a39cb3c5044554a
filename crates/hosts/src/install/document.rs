//! A JSON settings file that can be edited without disturbing the rest of its bytes.

use std::fmt;

use jsonc_parser::cst::{CstNode, CstObject, CstObjectProp, CstRootNode};

use crate::settings::{BYTE_ORDER_MARK, JSON_WITH_COMMENTS};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {cause}")]
pub struct SettingsError {
    pub line: usize,
    pub cause: String,
}

pub(super) struct Document<'a> {
    byte_order_mark: &'a str,
    root: CstRootNode,
    pub top: CstObject,
}

impl<'a> Document<'a> {
    /// A blank file counts as an empty object.
    pub fn parse(text: &'a str) -> Result<Self, SettingsError> {
        let json = text.trim_start_matches(BYTE_ORDER_MARK);
        let byte_order_mark = &text[..text.len() - json.len()];
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        let root = CstRootNode::parse(json, &JSON_WITH_COMMENTS).map_err(|error| {
            SettingsError { line: error.line_display(), cause: error.kind().to_string() }
        })?;
        let top = root.object_value_or_create();
        let top = top.ok_or_else(|| misshapen(root.value(), "the file is not a JSON object"))?;
        Ok(Self { byte_order_mark, root, top })
    }

    /// The text after a removal: empty if no setting and no comment is left.
    pub fn remains(&self) -> String {
        let rest = self.root.to_string().replace(char::is_whitespace, "");
        if matches!(rest.as_str(), "{}" | r#"{"version":1}"#) {
            return String::new();
        }
        self.to_string()
    }
}

impl fmt::Display for Document<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.byte_order_mark, self.root)
    }
}

/// The value of `key`, as `get` finds or makes it.
pub(super) fn child<T>(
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

/// Removes a property whose list or object holds nothing, not even a comment.
pub(super) fn remove_if_empty(property: CstObjectProp) {
    let value = property.value().map(|value| value.to_string()).unwrap_or_default();
    if value.chars().all(|c| c.is_whitespace() || "[]{},".contains(c)) {
        property.remove();
    }
}

fn misshapen(node: Option<CstNode>, cause: &str) -> SettingsError {
    let upwards = std::iter::successors(node, |node| node.parent().map(CstNode::from));
    let before = upwards.flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
    let line_breaks: usize = before.map(|node| node.to_string().matches('\n').count()).sum();
    SettingsError { line: line_breaks + 1, cause: cause.to_owned() }
}
