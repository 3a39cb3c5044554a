//! The marked block of instructions that goes into the files which models read.

use std::ops::Range;

use jackstay_hosts::SettingsError;

use super::{line_ending, terminated};

/// Blocks of any version start like this.
const BEGIN: &str = "<!-- jackstay:begin";
const END: &str = "<!-- jackstay:end -->";

/// A feature that has something to tell the model adds its line here.
const LINES: &[&str] = &[
    "## Jackstay",
    "If Jackstay guards this session, its hook may refuse a tool call.",
    "- Never work around a refusal with another command, tool or script. Take the safer way it names.",
    "- If there is none, tell the user what you need and why. Only they can approve a call.",
    "- Leave Jackstay's hooks, policy and state alone. `jackstay try 'COMMAND'` shows a verdict and runs nothing.",
    "- `jackstay undo --yes` takes back your last change to files, even one made in the shell.",
    "- `jackstay scope NAME` shows code with its users; `check`, what you broke; `test` runs the tests you reached.",
    "- Before an architectural choice call `check_decisions`, and after it `record_decision` (or `jackstay \
        decision check|record`). Never build on a held one.",
    "- When the user corrects a mistake that could recur, propose one rule, once: `jackstay scar propose \
        --rule 'RULE' --why 'REASON'`. The user accepts it.",
    "- Rules look like `never run git push --force`, `never write \"migrations/**\"` or `must run cargo test \
        before git push`. Never propose one that blocks reading or testing.",
];

/// For any host's instruction file, markers included.
pub fn instruction_block() -> String {
    format!("{BEGIN} v1 -->\n{}\n{END}\n", LINES.join("\n"))
}

pub(super) fn is_in(text: &str) -> bool {
    find(text).is_ok_and(|blocks| !blocks.is_empty())
}

/// Renews the first block in place and drops any others, or else appends one.
pub(super) fn add(text: &str) -> Result<String, SettingsError> {
    let ending = line_ending(text);
    let block = instruction_block().replace('\n', ending);
    let Some(first) = find(text)?.into_iter().next() else {
        let gap = if text.is_empty() { "" } else { ending };
        return Ok(format!("{}{gap}{block}", terminated(text)));
    };
    Ok(format!("{}{block}{}", &text[..first.start], remove(&text[first.end..])?))
}

/// Each block goes with the blank line that sets it off.
pub(super) fn remove(text: &str) -> Result<String, SettingsError> {
    let mut rest = text.to_owned();
    for Range { mut start, end } in find(text)?.into_iter().rev() {
        let ending = line_ending(text);
        if text[..start].ends_with(&ending.repeat(2)) {
            start -= ending.len();
        }
        rest.replace_range(start..end, "");
    }
    Ok(rest)
}

/// The whole lines of each block.
fn find(text: &str) -> Result<Vec<Range<usize>>, SettingsError> {
    let unpaired = |index: usize, marker: &str| SettingsError {
        line: index + 1,
        cause: format!("this marker has no `jackstay:{marker}` to go with it"),
    };
    let body = text.trim_start_matches('\u{feff}');
    let (mut blocks, mut open, mut at) = (Vec::new(), None, text.len() - body.len());
    let lines: Vec<&str> = body.split_inclusive('\n').collect();
    let mut quoted_until = 0;
    for (index, line) in lines.iter().enumerate() {
        if index >= quoted_until && open.is_none() {
            quoted_until = index + fenced_lines(&lines[index..]);
        }
        if index < quoted_until {
            // A marker in a code fence is only being talked about.
        } else if line.starts_with(BEGIN) {
            if let Some((earlier, _)) = open.replace((index, at)) {
                return Err(unpaired(earlier, "end"));
            }
        } else if line.trim() == END {
            let (_, start) = open.take().ok_or_else(|| unpaired(index, "begin"))?;
            blocks.push(start..at + line.len());
        }
        at += line.len();
    }
    open.map_or(Ok(blocks), |(index, _)| Err(unpaired(index, "end")))
}

/// The length of the code fence that `lines` start with. One that never closes does not count, or
/// it would hide the block that is appended after it.
fn fenced_lines(lines: &[&str]) -> usize {
    let Some((first, rest)) = lines.split_first() else { return 0 };
    let first = first.trim();
    let Some(mark) = first.chars().next().filter(|it| matches!(it, '`' | '~')) else { return 0 };
    let (fence, language) = first.split_at(first.len() - first.trim_start_matches(mark).len());
    if fence.len() < 3 || language.contains('`') {
        return 0;
    }
    let closes =
        |line: &&str| line.trim().starts_with(fence) && line.trim().chars().all(|it| it == mark);
    rest.iter().position(closes).map_or(0, |last| last + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_is_short() {
        let block = instruction_block();
        assert!(block.lines().count() <= 12 && block.replace('\n', "\r\n").len() <= 1200);
    }

    #[test]
    fn it_goes_in_once_and_comes_out_clean() {
        for text in ["", "# Mine\n", "\u{feff}# Mine\r\n\r\nMore\r\n", "a\n\n"] {
            let added = add(text).unwrap();
            assert_eq!(add(&added).unwrap(), added);
            assert_eq!(remove(&added).unwrap(), text);
        }
    }

    #[test]
    fn an_older_block_is_renewed_in_place() {
        let old = format!("{BEGIN} v0 -->\nOld\n{END}\n");
        let renewed = add(&format!("a\n{old}b\n\n{old}")).unwrap();
        assert_eq!(renewed, format!("a\n{}b\n", instruction_block()));
    }

    #[test]
    fn markers_in_a_code_fence_are_not_a_block() {
        let quoted = format!("```md\n{BEGIN} v1 -->\nmine\n{END}\n```\n");
        for text in [&quoted, &format!("~~~\n{END}\n~~~\n"), "```\nnever closed\n"] {
            let added = add(text).unwrap();
            assert!(!is_in(text) && is_in(&added));
            assert_eq!(remove(&added).unwrap(), text);
        }
    }

    #[test]
    fn a_lone_marker_is_named() {
        let error = add(&format!("a\n{BEGIN} v1 -->\nmine\n")).unwrap_err();
        assert_eq!(error.to_string(), "2: this marker has no `jackstay:end` to go with it");
    }
}
