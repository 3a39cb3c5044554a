//! Text as a row of words, so that spacing, quoting and line ends do not matter.

use std::ops::Range;

use super::shape::is_filler;

const PHRASE_BYTES: usize = 24;
const PASSAGE_BYTES: usize = 36;

/// Bytes of each neighbour in a joint.
const JOINT_REACH: usize = 3;

pub(super) struct Words<'a> {
    text: &'a str,
    /// All the words, with nothing between them.
    letters: Vec<u8>,
    /// Each word's place in the text, and its start in the letters.
    words: Vec<(Range<usize>, usize)>,
}

impl<'a> Words<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let (mut letters, mut words) = (Vec::new(), Vec::<(Range<usize>, usize)>::new());
        let mut open_end = None;
        for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
            let end = at + c.len_utf8();
            // These scripts put no spaces between words, so each sign counts as one.
            let stands_alone = matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..);
            match words.last_mut() {
                Some((word, _)) if open_end == Some(at) && !stands_alone => word.end = end,
                _ => words.push((at..end, letters.len())),
            }
            open_end = (!stands_alone).then_some(end);
            letters.extend_from_slice(&text.as_bytes()[at..end]);
        }
        Self { text, letters, words }
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn word(&self, at: usize) -> &'a str {
        &self.text[self.words[at].0.clone()]
    }

    /// How many bytes of words come before this one.
    pub(super) fn offset(&self, at: usize) -> usize {
        self.words[at].1
    }

    fn gap_before(&self, at: usize) -> &'a [u8] {
        &self.text.as_bytes()[self.words[at - 1].0.end..self.words[at].0.start]
    }

    /// How many fields these words make. A name such as `max_retry.count` is one.
    pub(super) fn fields(&self, words: Range<usize>) -> usize {
        let parts = |at: &usize| !matches!(self.gap_before(*at), b"_" | b"-" | b"." | b"::" | b"/");
        1 + words.skip(1).filter(parts).count()
    }

    /// The letters from a word on, and the words that they reach into.
    fn run(&self, at: usize, bytes: usize) -> Option<(&[u8], Range<usize>)> {
        let start = self.offset(at);
        let letters = self.letters.get(start..start + bytes)?;
        let reached = self.words[at..].iter().take_while(|(_, it)| *it < start + bytes).count();
        Some((letters, at..at + reached))
    }

    pub(super) fn passage(&self, at: usize) -> Option<(&[u8], Range<usize>)> {
        self.run(at, PASSAGE_BYTES)
    }

    /// None where the words are code, a path or a name.
    pub(super) fn phrase(&self, at: usize) -> Option<(&[u8], Range<usize>)> {
        let (letters, words) = self.run(at, PHRASE_BYTES).filter(|_| !is_filler(self.word(at)))?;
        let is_code = |at| self.gap_before(at).iter().any(|byte| b"(){}[]<>/\\=&".contains(byte));
        (!words.clone().skip(1).any(is_code) && self.fields(words.clone()) >= 3)
            .then_some((letters, words))
    }

    /// The outer ends of the neighbours are left out, since other text may be hard against them.
    pub(super) fn joint(&self, at: usize) -> Option<&'a [u8]> {
        let (before, after) = (&self.words.get(at.checked_sub(1)?)?.0, &self.words.get(at + 1)?.0);
        let is_joined = match (self.gap_before(at), self.gap_before(at + 1)) {
            ([b',' | b';' | b'|' | b'\t'], [_]) | ([_], [b',' | b';' | b'|' | b'\t']) => true,
            ([left], [right]) => left == right && b" _-.".contains(left),
            ([], []) => true,
            _ => false,
        };
        let start = before.end.saturating_sub(JOINT_REACH).max(before.start);
        let end = after.end.min(after.start + JOINT_REACH);
        (is_joined && !is_filler(self.word(at))).then(|| &self.text.as_bytes()[start..end])
    }
}
