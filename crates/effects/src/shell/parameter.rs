//! `$name` and `${name...}`.

use jackstay_secrets::is_secret_name;

use super::expand::Piece;
use super::tree::{Parameter, Part, Word, bare};
use crate::machine::{self, Machine};
use crate::marks;

/// A pattern is only tried on a value this short, since each try is a pass over it.
const LONGEST_TRIMMED: usize = 1024;

/// So few characters of a secret give nothing away.
const HARMLESS_PREFIX: usize = 8;

impl Machine<'_> {
    pub(super) fn expand_parameter(&mut self, parameter: &Parameter, quoted: bool) -> Vec<Piece> {
        let index = parameter.index.as_ref().map(|index| self.expand_text(index));
        let name = match parameter.prefix {
            Some('!') if index.is_none() => self.expansion_of(&parameter.name),
            _ => parameter.name.clone(),
        };
        let mut items = self.items_of(&name, index.as_deref());
        let is_list = matches!(index.as_deref().unwrap_or(&name), "@" | "*");
        if parameter.prefix == Some('#') || parameter.prefix.is_some() && is_list {
            let count = items.filter(|items| is_list && items.iter().all(|it| marks::is_known(it)));
            let count =
                count.filter(|_| parameter.prefix == Some('#')).map(|it| it.len().to_string());
            return vec![Piece::Quoted(count.unwrap_or_else(|| marks::NAME.into()))];
        }
        if let Some((operator, operand)) = &parameter.operation {
            let is_empty = |items: &Vec<String>| items.iter().all(String::is_empty);
            let is_missing = items
                .as_ref()
                .is_none_or(|it| it.is_empty() || operator.starts_with(':') && is_empty(it));
            match operator.trim_start_matches(':') {
                "-" if is_missing => return self.operand_pieces(operand, quoted),
                "=" if is_missing => {
                    let value = self.expand_text(operand);
                    self.assign_text(&name, &value);
                    items = Some(vec![value]);
                }
                "+" if !is_missing => return self.operand_pieces(operand, quoted),
                "+" => items = Some(vec![String::new()]),
                "?" if is_missing => items = Some(vec![marks::UNKNOWN.into()]),
                "-" | "=" | "?" => drop(self.expand_text(operand)),
                _ => items = items.map(|items| self.transform(items, is_list, operator, operand)),
            }
        }
        let items = items.unwrap_or_else(|| vec![marks::UNSET.into()]);
        if !quoted {
            return vec![Piece::Expanded(items.join(" "))];
        }
        if index.as_deref().unwrap_or(&name) != "@" {
            return vec![Piece::Quoted(items.join(" "))];
        }
        items.into_iter().flat_map(|item| [Piece::Gap, Piece::Quoted(item)]).skip(1).collect()
    }

    fn operand_pieces(&mut self, operand: &Word, quoted: bool) -> Vec<Piece> {
        let split =
            |piece| if let Piece::Bare(text) = piece { Piece::Expanded(text) } else { piece };
        let mut pieces: Vec<Piece> = self.pieces(operand, quoted).into_iter().map(split).collect();
        pieces.extend((quoted && operand.is_empty()).then(|| Piece::Quoted(String::new())));
        pieces
    }

    /// None for a variable that we do not see set.
    fn items_of(&self, name: &str, index: Option<&str>) -> Option<Vec<String>> {
        let arguments = &self.state.arguments;
        let are_counted = arguments.iter().all(|argument| marks::is_known(argument));
        let item = match name {
            "@" | "*" => return Some(arguments.to_vec()),
            "0" | "BASH_SOURCE" => self.state.script_name.clone(),
            "#" if are_counted => arguments.len().to_string(),
            "#" | "?" | "$" | "!" | "-" | "_" => marks::NAME.into(),
            _ if name.is_empty() || !marks::is_known(name) => marks::UNKNOWN.into(),
            _ if let Ok(position) = name.parse::<usize>() => {
                return Some(Vec::from_iter(arguments.get(position.wrapping_sub(1)).cloned()));
            }
            _ if let (Some(index), Some(items)) = (index, self.state.value(name)) => {
                match (index, index.parse::<usize>()) {
                    ("@" | "*", _) => {
                        let without_key = |item: &String| {
                            item.split_once("]=").map_or(item.as_str(), |it| it.1).to_owned()
                        };
                        return Some(items.iter().map(without_key).collect());
                    }
                    (_, Ok(position)) => items.get(position).or(items.last()).cloned()?,
                    _ => {
                        let keyed = items
                            .iter()
                            .filter_map(|item| item.strip_prefix('[')?.split_once("]="));
                        let values = keyed
                            .filter(|(key, _)| *key == index || !marks::is_known(index))
                            .map(|it| it.1);
                        let plain =
                            items.iter().map(String::as_str).filter(|it| !it.starts_with('['));
                        values.chain(plain).collect::<Vec<_>>().join("\n")
                    }
                }
            }
            // Set on another branch only, or unset.
            _ if self.state.value(name).is_some_and(|it| it.is_empty())
                && self.site.env().get(name).is_none() =>
            {
                return Some(Vec::new());
            }
            _ => self.variable(name).or(is_secret_name(name).then(|| marks::SECRET.into()))?,
        };
        Some(vec![item])
    }

    fn transform(
        &mut self,
        items: Vec<String>,
        is_list: bool,
        operator: &str,
        operand: &Word,
    ) -> Vec<String> {
        if operator == ":" {
            let range = self.expand_text(operand);
            return if is_list {
                slice_items(items, &range)
            } else {
                vec![slice(&items.concat(), &range)]
            };
        }
        let (pattern, replacement) = split_replacement(operator, operand);
        let pattern = self.expand_pattern(&pattern);
        let replacement = self.expand_text(&replacement);
        let apply = |item: String| match operator {
            "^^" => item.to_uppercase(),
            ",," => item.to_lowercase(),
            _ if item.len() > LONGEST_TRIMMED || !marks::is_known(&pattern) => {
                marks::derived([item.as_str()])
            }
            "#" | "##" | "%" | "%%" => trim(&item, operator, &pattern).to_owned(),
            "/" | "//" if !machine::has_wildcard(&pattern) && !pattern.is_empty() => {
                let most = if operator == "/" { 1 } else { LONGEST_TRIMMED };
                item.replacen(&pattern.replace('\\', ""), &replacement, most)
            }
            _ => marks::derived([item.as_str()]),
        };
        let work: usize = items.iter().map(|it| it.len().min(LONGEST_TRIMMED)).sum();
        if self.spend(work + work * replacement.len() / 64) {
            items.into_iter().map(apply).collect()
        } else {
            Vec::new()
        }
    }
}

/// Splits `pattern/replacement` at its first unquoted slash.
fn split_replacement(operator: &str, operand: &Word) -> (Word, Word) {
    let found = operand.iter().enumerate().find_map(|(position, part)| {
        Some((position, bare(std::slice::from_ref(part))?.split_once('/')?))
    });
    match found.filter(|_| operator.starts_with('/')) {
        Some((position, (before, after))) => (
            [&operand[..position], &[Part::Bare(before.to_owned())]].concat(),
            [&[Part::Quoted(after.to_owned())], &operand[position + 1..]].concat(),
        ),
        None => (operand.clone(), Word::new()),
    }
}

fn trim<'t>(text: &'t str, operator: &str, pattern: &str) -> &'t str {
    let mut cuts: Vec<usize> = (0..=text.len()).filter(|cut| text.is_char_boundary(*cut)).collect();
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    let kept = |cut| {
        let (start, end) = text.split_at(cut);
        let (removed, kept) = if operator.starts_with('#') { (start, end) } else { (end, start) };
        machine::matches(pattern, removed).then_some(kept)
    };
    cuts.into_iter()
        .find_map(kept)
        .filter(|kept| marks::is_known(text) || !kept.is_empty())
        .unwrap_or(text)
}

fn offset_and_length(range: &str) -> Option<(usize, usize)> {
    let (offset, length) = range.split_once(':').map_or((range, None), |(a, b)| (a, Some(b)));
    let offset = if offset.is_empty() { 0 } else { offset.trim().parse().ok()? };
    Some((offset, length.map_or(Some(usize::MAX), |it| it.trim().parse().ok())?))
}

fn slice(text: &str, range: &str) -> String {
    match offset_and_length(range) {
        Some((offset, length)) if marks::is_known(text) => {
            text.chars().skip(offset).take(length).collect()
        }
        Some((0, length)) if length <= HARMLESS_PREFIX => marks::NAME.into(),
        _ => marks::derived([text]),
    }
}

/// Arguments count from one and arrays from zero; keeping one more covers both.
fn slice_items(items: Vec<String>, range: &str) -> Vec<String> {
    let skipped = offset_and_length(range).map_or(0, |(offset, _)| offset.saturating_sub(1));
    items.into_iter().skip(skipped).collect()
}
