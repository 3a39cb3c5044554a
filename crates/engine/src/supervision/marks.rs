//! Text with some of it marked: the words that a diff changes, or the cause in a cassette.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline};

use crate::FileDiff;

/// Past this, the words of one file's diff are compared only roughly.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Piece {
    pub text: String,
    pub is_marked: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MarkedDiff {
    pub path: String,
    /// `created`, `deleted`, `changed` or `asked for`.
    pub change: &'static str,
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DiffLine {
    pub kind: LineKind,
    /// Its number in the older file.
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub pieces: Vec<Piece>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    Same,
    Removed,
    Added,
    /// The head of a hunk, or a remark.
    Note,
}

/// Joins it to the last piece, if that is of its sort.
pub(super) fn append(pieces: &mut Vec<Piece>, text: &str, is_marked: bool) {
    match pieces.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.is_marked == is_marked => last.text += text,
        _ => pieces.push(Piece { text: text.to_owned(), is_marked }),
    }
}

impl MarkedDiff {
    pub(super) fn of(file: &FileDiff) -> Self {
        // A name may hold line breaks, so the heading's lines are counted by it.
        let path = file.path.to_string();
        let names = if file.change == "changed" { 2 } else { 1 };
        let body = file.diff.lines().skip(2 + names * path.matches('\n').count());
        Self::read(path, file.change, body)
    }

    /// Of two parts of a file, whose place in it is not known.
    pub(super) fn between(path: &str, old: &str, new: &str) -> Self {
        let [old, new] =
            [old, new].map(|it| String::from_iter(it.lines().flat_map(|it| [it, "\n"])));
        let patch = diffy::create_patch(&old, &new).to_string();
        let mut diff = Self::read(path.to_owned(), "asked for", patch.lines().skip(2));
        diff.lines.retain(|line| line.kind != LineKind::Note);
        diff.lines.iter_mut().for_each(|line| (line.old, line.new) = (None, None));
        diff
    }

    fn read<'t>(path: String, change: &'static str, body: impl Iterator<Item = &'t str>) -> Self {
        let (mut lines, mut next) = (Vec::new(), None::<[usize; 2]>);
        for line in body {
            next = starts_of(line).or(next);
            let (kind, text) = match line.split_at_checked(1).filter(|_| next.is_some()) {
                Some(("-", text)) => (LineKind::Removed, text),
                Some(("+", text)) => (LineKind::Added, text),
                Some((" ", text)) => (LineKind::Same, text),
                None if line.is_empty() => (LineKind::Same, line),
                _ => (LineKind::Note, line),
            };
            let [old, new] = [(0, LineKind::Removed), (1, LineKind::Added)].map(|(side, own)| {
                let number =
                    &mut next.as_mut().filter(|_| [own, LineKind::Same].contains(&kind))?[side];
                Some(std::mem::replace(number, *number + 1))
            });
            let pieces = vec![Piece { text: text.to_owned(), is_marked: false }];
            lines.push(DiffLine { kind, old, new, pieces });
        }
        let deadline = Instant::now() + PATIENCE;
        let is_change = |it: &DiffLine| matches!(it.kind, LineKind::Removed | LineKind::Added);
        for run in lines.chunk_by_mut(|a, b| is_change(a) && is_change(b)) {
            let (old, new) =
                run.split_at_mut(run.partition_point(|it| it.kind == LineKind::Removed));
            old.iter_mut().zip(new).for_each(|(old, new)| mark_words(old, new, deadline));
        }
        Self { path, change, lines }
    }
}

/// The first line on each side, from `@@ -3,4 +3,5 @@`.
fn starts_of(line: &str) -> Option<[usize; 2]> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" +")?;
    let [old, new] = [old, new].map(|it| it.split([',', ' ']).next()?.parse().ok());
    Some([old?, new?])
}

/// Lines that have little in common stay as they are, since marks all over them would say nothing.
fn mark_words(old: &mut DiffLine, new: &mut DiffLine, deadline: Instant) {
    let texts = [&*old, &*new].map(|line| line.pieces[0].text.clone());
    let [before, after] = [words(&texts[0]), words(&texts[1])];
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(deadline));
    let (mut sides, mut common) = ([Vec::new(), Vec::new()], 0);
    for change in steps.iter().flat_map(|step| step.iter_changes(&before, &after)) {
        let word = change.value();
        match change.tag() {
            ChangeTag::Delete => append(&mut sides[0], word, true),
            ChangeTag::Insert => append(&mut sides[1], word, true),
            ChangeTag::Equal => {
                common += word.trim().len();
                sides.iter_mut().for_each(|side| append(side, word, false));
            }
        }
    }
    if 3 * common >= texts[0].trim().len().max(texts[1].trim().len()) {
        [old.pieces, new.pieces] = sides;
    }
}

/// Each name or number, and each other character on its own.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_');
    let word_and_end = parts.flat_map(|part| {
        let word = part.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_');
        [word, &part[word.len()..]]
    });
    word_and_end.filter(|it| !it.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(body: &str) -> Vec<String> {
        let (path, diff) = (Default::default(), format!("--- a/x\n+++ b/x\n{body}"));
        let line = |it: DiffLine| {
            let [old, new] = [it.old, it.new].map(|it| it.map_or("_".into(), |it| it.to_string()));
            let piece = |it: Piece| if it.is_marked { format!("[{}]", it.text) } else { it.text };
            format!("{old} {new} {}", String::from_iter(it.pieces.into_iter().map(piece)))
        };
        MarkedDiff::of(&FileDiff { path, change: "changed", diff })
            .lines
            .into_iter()
            .map(line)
            .collect()
    }

    #[test]
    fn lines_are_numbered_and_changed_words_marked() {
        assert_eq!(
            shown("@@ -7,3 +9,4 @@\n keep\n\n-total(é, prices)\n+total(é, tax)\n+more\n"),
            [
                "_ _ @@ -7,3 +9,4 @@",
                "7 9 keep",
                "8 10 ",
                "9 _ total(é, [prices])",
                "_ 11 total(é, [tax])",
                "_ 12 more"
            ]
        );
    }

    #[test]
    fn unlike_lines_and_remarks_have_no_marks() {
        assert_eq!(
            shown("@@ -1 +1 @@\n-alpha beta\n+gamma delta\n")[1..],
            ["1 _ alpha beta", "_ 1 gamma delta"]
        );
        assert_eq!(shown("mode 644 becomes 755\n"), ["_ _ mode 644 becomes 755"]);
    }
}
