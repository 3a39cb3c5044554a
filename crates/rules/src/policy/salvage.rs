//! What can still be read of a policy that is not YAML: each key by itself, or else each item.

use super::Key;
use super::yaml::{self, Node, Value};

/// The keys that can be read, with their values.
pub fn entries(text: &str) -> Vec<(Node, Node)> {
    let lines: Vec<&str> = text.trim_start_matches('\u{FEFF}').lines().collect();
    let (mut entries, mut above) = (Vec::new(), 0);
    for section in lines.chunk_by(|_, next| !starts_section(next)) {
        let whole = section.join("\n");
        let whole = whole.trim_start_matches([' ', '\t']);
        let parsed = parse_at(whole, above).or_else(|| parse_at(&format!("{whole}\n]"), above));
        match parsed.map(|node| node.value) {
            Some(Value::Map(found)) => entries.extend(found),
            _ => entries.extend(item_by_item(section, above)),
        }
        above += section.len();
    }
    entries
}

fn starts_section(line: &str) -> bool {
    line.starts_with(char::is_alphabetic)
        || Key::ALL.iter().any(|key| line.trim_start().starts_with(key.name()))
}

fn item_by_item(section: &[&str], mut above: usize) -> Option<(Node, Node)> {
    let (heading, mut rest) = section.split_first()?;
    let name = heading.trim_start().split([':', ' ']).next()?;
    above += 1;
    let (line, mut items) = (above, Vec::new());
    while !rest.is_empty() {
        let item;
        (item, rest) = rest.split_at(item_length(rest));
        if let Some(Value::List(found)) = parse_at(&tidied(item), above).map(|node| node.value) {
            items.extend(found);
        }
        above += item.len();
    }
    Some((
        Node { line, value: Value::Text(name.to_owned()) },
        Node { line, value: Value::List(items) },
    ))
}

/// Up to the next dash, unless that is in the item's own list of actions.
fn item_length(lines: &[&str]) -> usize {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let own_depth = lines.first().map_or(0, |line| depth(line));
    let mut has_list = false;
    let next = lines.iter().enumerate().position(|(index, line)| {
        let is_next = index > 0
            && line.trim_start().starts_with('-')
            && !(has_list && depth(line) > own_depth);
        has_list |= line.contains("actions:");
        is_next
    });
    next.unwrap_or(lines.len())
}

/// With even indentation, and without the reason, where most mistakes are and no verdict is.
fn tidied(item: &[&str]) -> String {
    let mut in_reason = false;
    let lines = item.iter().map(|line| line.trim()).enumerate().map(|(index, line)| {
        let field = line.trim_start_matches(['-', ' ']);
        in_reason = field.starts_with("reason:")
            || in_reason && !field.starts_with("pattern") && !field.starts_with("action");
        match (index, in_reason) {
            (0, true) => "-\n".to_owned(),
            (_, true) => "\n".to_owned(),
            (0, false) => format!("{line}\n"),
            (_, false) => format!("  {line}\n"),
        }
    });
    lines.collect()
}

/// Parses a piece of a file that has `above` lines before it.
fn parse_at(text: &str, above: usize) -> Option<Node> {
    fn lower(node: &mut Node, by: usize) {
        node.line += by;
        match &mut node.value {
            Value::List(items) => items.iter_mut().for_each(|item| lower(item, by)),
            Value::Map(entries) => entries
                .iter_mut()
                .flat_map(|(key, value)| [key, value])
                .for_each(|it| lower(it, by)),
            Value::Empty | Value::Text(_) => {}
        }
    }
    let mut node = yaml::parse(text).ok()?;
    lower(&mut node, above);
    Some(node)
}
